"""What DeepRec and LightGCN share: devices, GPU locks, repeatability and the training loop."""

import subprocess
import sys
import tempfile
import threading

import numpy as np
import pytest
from small_ratings import SCALES, all_scores, as_ratings, small_matrix

from blendrec import parallel
from blendrec.errors import BlendrecError
from blendrec.models.base import Context, Pairs
from blendrec.models.baseline import Baseline, BaselineParams
from blendrec.models.deeprec import DeepRec
from blendrec.models.lightgcn import LightGCN
from blendrec.models.shared import devices, neural
from blendrec.runtime.progress import Progress
from blendrec.storage import store

torch = pytest.importorskip("torch")

MATRIX = small_matrix(60, 30)
both = pytest.mark.parametrize("family", [DeepRec, LightGCN])
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")


def fit(family, matrix=MATRIX, context=None, **settings):
    params = family.Params(**{"epochs": 3, "device": "cpu"} | settings)
    return family.fit(params, as_ratings(matrix), context or Context())


@both
def test_missing_torch_names_the_extra(family, monkeypatch):
    family.Params().check()
    monkeypatch.setitem(sys.modules, "torch", None)
    for action in (family.Params().check, lambda: fit(family)):
        with pytest.raises(BlendrecError, match=r'pip install "\.\[torch\]"'):
            action()


def test_checking_and_scoring_do_not_import_torch(tmp_path):
    for family in (DeepRec, LightGCN):
        store.save(fit(family), tmp_path / family.__name__)
    script = """
import sys
import numpy as np
from blendrec.storage import store
from blendrec.models.base import Pairs
from blendrec.models.deeprec import DeepRec
from blendrec.models.lightgcn import LightGCN
for family in (DeepRec, LightGCN):
    family.Params().check()
    store.load(family, family.__name__).score(Pairs(np.arange(2), np.arange(2)))
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@both
def test_a_gpu_is_requested_unless_the_device_is_cpu(family):
    assert [family.Params(device=name).gpus() for name in ("auto", "cuda", "cpu")] == [1, 1, 0]


@both
def test_without_a_gpu_cuda_is_an_error_and_auto_takes_the_cpu(family, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(BlendrecError, match="finds no CUDA GPU"):
        fit(family, device="cuda")
    auto, cpu = (all_scores(fit(family, device=name), MATRIX.shape) for name in ("auto", "cpu"))
    assert np.array_equal(auto, cpu)


@both
def test_only_the_seed_changes_a_result(family):
    matrix = small_matrix(300, 200)
    before, state = torch.get_num_threads(), torch.get_rng_state()
    scores = []
    for count, seed in [(1, 0), (2, 0), (2, 1)]:
        torch.set_num_threads(count)
        with parallel.threads(count):
            scores.append(all_scores(fit(family, matrix, seed=seed), matrix.shape))
        assert torch.get_num_threads() == count
    torch.set_num_threads(before)
    assert np.array_equal(scores[0], scores[1])
    assert not np.array_equal(scores[0], scores[2])
    assert torch.equal(state, torch.get_rng_state())


@both
@pytest.mark.parametrize("rate", [1e3, 1e30])
def test_divergence_stops_with_a_message(family, rate):
    with pytest.raises(BlendrecError, match=r"diverged in epoch \d.*learning_rate"):
        fit(family, learning_rate=rate)


@both
def test_predictions_follow_the_rating_scale(family):
    plain, moved = (all_scores(fit(family, m), MATRIX.shape) for m in (MATRIX, 20 * MATRIX - 70))
    np.testing.assert_allclose(moved, 20 * plain - 70, atol=0.1)


@both
@pytest.mark.parametrize("matrix", [0 * MATRIX + 4, np.array([[4, np.nan], [np.nan, np.nan]])])
def test_equal_ratings_and_a_single_rating(family, matrix):
    np.testing.assert_allclose(
        all_scores(fit(family, matrix, epochs=30), matrix.shape), 4, atol=0.1
    )


@both
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize("scale", SCALES)
def test_defaults_beat_the_biases_on_small_data(family, device, scale):
    test, train = as_ratings(small_matrix(120, 60, scale)).inner_split(0.8, seed=0)
    model = family.fit(family.Params(device=device), train, Context())
    biases = Baseline.fit(BaselineParams(), train, Context())
    pairs = Pairs(test.users, test.items)
    ours, theirs = (np.mean((m.score(pairs) - test.values) ** 2) for m in (model, biases))
    assert ours < 0.8 * theirs


class Counter:
    """A network whose one weight is its epoch, and whose validation error is least at 2."""

    def __init__(self):
        self.weights = [torch.zeros(1)]

    def epoch(self, optimiser):
        self.weights[0] += 1
        return 1.0

    def validation_error(self):
        return (self.weights[0].item() - 2) ** 2


@pytest.mark.parametrize(("validation", "kept"), [(0.1, 2), (0, 4)])
def test_the_best_epoch_is_kept(validation, kept):
    params = LightGCN.Params(epochs=4, validation=validation)
    data = neural.Training.of(as_ratings(MATRIX), params)._replace(spread=3.0)
    network, progress = Counter(), Progress()
    neural.optimise(network, params, data, progress)
    assert network.weights[0].item() == kept
    assert progress.curve[-1] == {"step": 4, "train": 3} | ({"validation": 6} if validation else {})


@pytest.fixture
def lock_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))


def test_gpus_are_claimed_by_uuid_and_freed_after_an_error(lock_folder):
    with pytest.raises(KeyError), devices.claim_gpu(["a", "b"]) as first:
        with devices.claim_gpu(["a", "b"]) as second, devices.claim_gpu(["b", "a", "c"]) as third:
            assert (first, second, third) == (0, 1, 2)
        raise KeyError
    with devices.claim_gpu(["a", "b"]) as again:
        assert again == 0


def test_a_job_waits_for_the_gpu_until_its_holder_is_killed(lock_folder):
    script = """
from blendrec.models.shared.devices import claim_gpu
with claim_gpu(["a"]):
    input("held\\n")
"""
    claimed = threading.Event()

    def wait():
        with devices.claim_gpu(["a"]):
            claimed.set()

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as holder:
        assert holder.stdout.readline() == "held\n"
        threading.Thread(target=wait, daemon=True).start()
        assert not claimed.wait(0.5)
        holder.kill()
    assert claimed.wait(30)


@needs_gpu
def test_a_full_gpu_is_a_message():
    with pytest.raises(BlendrecError, match="ran out of memory"):
        fit(LightGCN, device="cuda", rank=10**10)
