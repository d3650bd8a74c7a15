"""Choosing among made-up GPUs. No kernel runs on any."""

import contextlib
import tempfile
from types import SimpleNamespace

import pytest

from blendrec.errors import BlendrecError
from blendrec.models.shared import devices

torch = pytest.importorskip("torch")

NO_KERNELS = "CUDA error: no kernel image is available for execution on the device\nSearch for…"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Cards by name, of which torch has no kernels for a V100. The driver lists one more."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(devices.log, "propagate", True)
    real_ones = torch.ones

    def install(*names):
        cards, started = [SimpleNamespace(name=x, uuid=n) for n, x in enumerate(names)], []

        def ones(*shape, device):
            if names[device.index] == "V100":
                raise torch.AcceleratorError(NO_KERNELS)
            return real_ones(*shape)

        monkeypatch.setattr(torch, "ones", ones)
        for name, function in {
            "is_available": lambda: True,
            "init": lambda: started.append(True),
            "device_count": lambda: len(cards) if started else len(cards) + 1,
            "get_device_properties": cards.__getitem__,
            "device": contextlib.nullcontext,
            "empty_cache": lambda: None,
        }.items():
            monkeypatch.setattr(torch.cuda, name, function)

    return install


def chosen(choice):
    with devices.chosen_device(choice) as device:
        return str(device)


@pytest.mark.parametrize("choice", ["auto", "cuda"])
def test_the_first_card_that_works_and_is_free_is_taken(machine, choice):
    machine("V100", "A100", "H100")
    with devices.chosen_device(choice) as first:
        assert (str(first), chosen(choice), chosen("cpu")) == ("cuda:1", "cuda:2", "cpu")


def test_with_no_card_that_works_auto_says_so_and_cuda_stops(machine, caplog):
    machine("V100")
    assert chosen("auto") == "cpu"
    assert "V100, fails: CUDA error: no kernel image" in caplog.text and "the CPU" in caplog.text
    with pytest.raises(BlendrecError, match=r"device is cuda.*V100, fails: CUDA error: no kernel"):
        chosen("cuda")


def test_so_too_if_cuda_does_not_start(machine, caplog, monkeypatch):
    def init():
        raise RuntimeError("The NVIDIA driver on your system is too old")

    machine("A100")
    monkeypatch.setattr(torch.cuda, "init", init)
    assert chosen("auto") == "cpu" and "too old" in caplog.text
    with pytest.raises(BlendrecError, match="too old"):
        chosen("cuda")


def test_an_error_in_the_fit_is_not_blamed_on_the_card(machine):
    machine("A100", "H100")
    with pytest.raises(RuntimeError, match="ours"), devices.chosen_device("auto"):
        raise RuntimeError("ours")
    with pytest.raises(BlendrecError, match="A100 ran out"), devices.chosen_device("auto"):
        raise torch.OutOfMemoryError


def test_a_user_without_a_name_can_claim_a_card(machine, monkeypatch):
    machine("A100")
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    for name in "LOGNAME", "USER", "LNAME", "USERNAME":
        monkeypatch.delenv(name, raising=False)
    assert chosen("cuda") == "cuda:0"
