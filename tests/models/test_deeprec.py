from itertools import pairwise

import numpy as np
import pytest
from small_ratings import all_scores, as_ratings, small_matrix

from blendrec.models.base import Context
from blendrec.models.deeprec import DeepRec, DeepRecParams
from blendrec.models.shared import neural

torch = pytest.importorskip("torch")

from blendrec.models.deeprec.network import Autoencoder  # noqa: E402

MATRIX = small_matrix()
RATED = ~np.isnan(MATRIX)
TRAIN = as_ratings(MATRIX)


def one_batch(**settings):
    """Learn from all users at once. Returns each step's input, output and output gradient."""
    params = DeepRecParams(layers=(8, 4), **settings)
    data = neural.Training(TRAIN, TRAIN, 1.0)
    network = Autoencoder(params, data, torch.Generator().manual_seed(0))
    forward, steps = network.forward, []

    def watched(inputs, dropout):
        outputs = forward(inputs, dropout)
        outputs.retain_grad()
        steps.append((inputs, outputs))
        return outputs

    network.forward = watched
    batch = network.fit.take(torch.arange(len(MATRIX)))
    network.learn(batch, torch.optim.SGD(network.weights, lr=0.1))
    return [(x.numpy(), y.detach().numpy(), y.grad.numpy()) for x, y in steps]


def test_the_paper_architecture_is_the_default():
    assert DeepRecParams().widths(1000) == [1000, 512, 128, 1024, 128, 512, 1000]


def test_the_loss_covers_rated_entries_only():
    [(inputs, outputs, slope)] = one_batch(input_dropout=0, refeeds=0)
    np.testing.assert_allclose(inputs, np.nan_to_num(MATRIX + 0.5))
    np.testing.assert_allclose(slope, np.nan_to_num(2 * (outputs - MATRIX) / RATED.sum()), 1e-5)


def test_with_input_dropout_the_loss_covers_hidden_ratings_only():
    [(inputs, outputs, slope)] = one_batch(input_dropout=0.25, refeeds=0)
    hidden = RATED & (inputs == 0)
    assert 0.15 < hidden.sum() / RATED.sum() < 0.35
    np.testing.assert_allclose(inputs, np.where(RATED & ~hidden, (MATRIX + 0.5) / 0.75, 0), 1e-5)
    expected = np.where(hidden, 2 * (outputs - MATRIX) / hidden.sum(), 0)
    np.testing.assert_allclose(slope, expected, 1e-5)


def test_each_refeed_reconstructs_the_dense_output_before_it():
    steps = one_batch(refeeds=2)
    assert len(steps) == 3
    for (_, before, _), (inputs, outputs, slope) in pairwise(steps):
        np.testing.assert_allclose(inputs, before + 0.5)
        np.testing.assert_allclose(slope, 2 * (outputs - before) / MATRIX.size, 1e-4)
        assert slope[~RATED].any()


@pytest.mark.parametrize("layers", [(8,), (8, 4, 16)])
def test_numpy_scores_equal_the_torch_network(layers, monkeypatch):
    networks, export = [], Autoencoder.export
    monkeypatch.setattr(Autoencoder, "export", lambda self: networks.append(self) or export(self))
    params = DeepRecParams(layers=layers, learning_rate=0.03, validation=0, device="cpu")
    model = DeepRec.fit(params, TRAIN, Context())
    biases = all_scores(model.scale.baseline, MATRIX.shape)
    inputs = np.nan_to_num((MATRIX - biases) / model.scale.spread + params.offset)
    outputs = networks[0].forward(torch.tensor(inputs, dtype=torch.float32)).detach().numpy()
    assert outputs.std() > 0.01
    expected = biases + model.scale.spread * outputs
    np.testing.assert_allclose(all_scores(model, MATRIX.shape), expected, atol=1e-4)


def test_folding_in_a_known_user_gives_their_scores():
    model = DeepRec.fit(DeepRecParams(epochs=5, device="cpu"), TRAIN, Context())
    for user in (3, -1):  # The last has no ratings.
        row = MATRIX[[user]]
        folded = all_scores(model.fold_in(as_ratings(row), Context()), row.shape)
        np.testing.assert_allclose(folded[0], all_scores(model, MATRIX.shape)[user], atol=1e-4)
