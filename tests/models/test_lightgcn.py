import numpy as np
import pytest
from small_ratings import as_ratings, small_matrix

from blendrec.models.lightgcn import LightGCNParams
from blendrec.models.shared import neural

torch = pytest.importorskip("torch")

from blendrec.models.lightgcn.network import GraphNetwork  # noqa: E402

MATRIX = small_matrix()
RATED = ~np.isnan(MATRIX)
USERS, ITEMS = MATRIX.shape

pytestmark = [
    pytest.mark.parametrize("layers", [0, 1, 4]),
    pytest.mark.parametrize("device", ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]),
]


def network_of(layers, device):
    data = neural.Training(as_ratings(MATRIX), as_ratings(MATRIX), 1.0)
    params = LightGCNParams(rank=5, layers=layers, regularization=2)
    return GraphNetwork(params, data, torch.Generator(device).manual_seed(0))


def smoothing(layers):
    """The mean of the normalised adjacency matrix's powers."""
    weights = RATED / np.sqrt(np.maximum(np.outer(RATED.sum(1), RATED.sum(0)), 1))
    graph = np.block([[np.zeros((USERS, USERS)), weights], [weights.T, np.zeros((ITEMS, ITEMS))]])
    return np.mean([np.linalg.matrix_power(graph, k) for k in range(layers + 1)], axis=0)


def test_propagation_and_errors_equal_dense_numpy(layers, device):
    network = network_of(layers, device)
    final = smoothing(layers) @ network.weights[0].cpu().numpy()
    errors = (final[:USERS] @ final[USERS:].T - MATRIX)[RATED]
    np.testing.assert_allclose(network.final.cpu(), final, atol=1e-6)
    np.testing.assert_allclose(network.errors.cpu(), errors, atol=1e-5)
    assert network.validation_error() == pytest.approx(np.mean(errors**2), rel=1e-5)
    assert not network.final[[USERS - 1, -1]].any()  # These two have no ratings.


def test_the_written_gradient_equals_autograd(layers, device):
    network = network_of(layers, device)
    start = network.weights[0].cpu().double().requires_grad_()
    final = torch.tensor(smoothing(layers)) @ start
    errors = (final[:USERS] @ final[USERS:].T)[RATED] - torch.tensor(MATRIX[RATED])
    penalty = 2 * sum((RATED.sum() / (count - 1)) ** 0.5 for count in MATRIX.shape)
    loss = errors.square().sum() + penalty * (start / (layers + 1)).square().sum()
    (loss / 2).backward()
    np.testing.assert_allclose(network.gradient().cpu(), start.grad, atol=1e-5)
