"""Choosing the device for a torch fit: a GPU that is free and works, or the CPU."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import psutil
lazy import torch
lazy from filelock import FileLock, Timeout

from blendrec.errors import BlendrecError
from blendrec.runtime.progress import log

SECONDS_BETWEEN_TRIES = 0.2

Choice = Literal["auto", "cpu", "cuda"]


@contextmanager
def claim_gpu(uuids: Sequence[str]) -> Iterator[int]:
    """Hold the first GPU that no other job of this user holds, waiting if need be."""
    user = psutil.Process().username()  # The number, in a container that has no name for it.
    names = (f"blendrec-{user}-gpu-{uuid}.lock" for uuid in uuids)
    locks = [FileLock(Path(tempfile.gettempdir(), name), blocking=False) for name in names]
    announced = False
    while True:
        for index, lock in enumerate(locks):
            try:
                held = lock.acquire()
            except Timeout:
                continue
            with held:
                yield index
            return
        if not announced:
            log.info("Waiting for a GPU that another blendrec job holds.")
            announced = True
        time.sleep(SECONDS_BETWEEN_TRIES)


def _cards() -> dict[int, Any]:
    """The properties of each visible GPU, by its index."""
    if not torch.cuda.is_available():
        return {}
    torch.cuda.init()  # Until then torch counts the driver's cards, and not CUDA's devices.
    return {x: torch.cuda.get_device_properties(x) for x in range(torch.cuda.device_count())}


def _try_out(index: int) -> None:
    """Torch calls a card available even if it has no kernels for it, so run some."""
    ones = torch.ones(2, 2, device=torch.device("cuda", index))
    (ones @ ones).sum().item()


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")


@contextmanager
def _on_gpu(index: int, name: str) -> Iterator[torch.device]:
    log.info("Fitting on GPU %d, %s.", index, name)
    with torch.cuda.device(index):
        try:
            yield torch.device("cuda", index)
        except torch.OutOfMemoryError as error:
            raise BlendrecError(
                f"The {name} ran out of memory. Use a smaller model, or device: cpu."
            ) from error
        finally:
            torch.cuda.empty_cache()


@contextmanager
def chosen_device(choice: Choice) -> Iterator[torch.device]:
    """A card is tried only once it is ours, since trying takes memory on it."""
    cards, problems = {}, []
    try:
        if choice != "cpu":
            cards = _cards()
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        problems.append(f"CUDA does not start: {_first_line(error)}.")
    while cards:
        with claim_gpu([str(card.uuid) for card in cards.values()]) as place:
            index = list(cards)[place]
            name = cards.pop(index).name
            try:
                _try_out(index)
            except RuntimeError as error:
                problems.append(f"GPU {index}, {name}, fails: {_first_line(error)}.")
                continue
            with _on_gpu(index, name) as device:
                yield device
            return
    if choice == "cuda":
        found = f"can use no GPU. {' '.join(problems)}" if problems else "finds no CUDA GPU."
        raise BlendrecError(
            f"device is cuda, but torch {torch.__version__} {found} Set device to auto or cpu, or "
            "check the driver, CUDA_VISIBLE_DEVICES and that torch is a CUDA build for your card."
        )
    if problems:
        log.warning("%s Fitting on the CPU instead.", " ".join(problems))
    yield torch.device("cpu")
