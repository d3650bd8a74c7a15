"""What the torch families share: settings, the session, the rating scale and the training loop.

Torch is imported only inside a fit, so that checking a config or scoring does not need it.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import NamedTuple, Protocol, Self

import numpy as np
from pydantic import Field
lazy import torch

from blendrec.arrays import Floats
from blendrec.errors import BlendrecError
from blendrec.models.base import Context, Pairs, Params
from blendrec.models.baseline import Baseline, BaselineParams
from blendrec.models.shared.devices import Choice, chosen_device
from blendrec.ratings import Ratings
from blendrec.runtime.progress import Progress

TORCH_BYTES = 1.8e9  # Host memory of a process that has loaded torch and CUDA.
TORCH_SECONDS = 20.0
DIVERGED = 10.0  # A training RMSE this many times that of a network which outputs zero.


class NeuralParams(Params):
    epochs: int
    learning_rate: float
    validation: float = Field(
        0.02, ge=0, lt=1, description="Share of ratings that picks the epoch; 0 keeps the last."
    )
    device: Choice = Field("auto", description="auto prefers CUDA.")
    seed: int = Field(0, ge=0, lt=2**63)

    def check(self) -> None:
        if find_spec("torch") is None:
            raise BlendrecError(
                "deeprec and lightgcn need PyTorch. Install the torch extra: run "
                'pip install ".[torch]" in the blendrec checkout.'
            )

    def gpus(self) -> int:
        return int(self.device != "cpu")


@contextmanager
def session(params: NeuralParams) -> Iterator[torch.Generator]:
    """A seeded generator on the device to fit on. Torch's global random state is left alone.

    Torch runs on one thread meanwhile, because its sums depend on its thread count.
    """
    params.check()
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with chosen_device(params.device) as device, torch.enable_grad():
            yield torch.Generator(device).manual_seed(params.seed)
    finally:
        torch.set_num_threads(before)


@dataclass(frozen=True)
class ResidualScale:
    """Networks see z = (r − baseline) / spread, so their settings suit any rating scale."""

    baseline: Baseline
    spread: float

    @classmethod
    def of(cls, train: Ratings) -> Self:
        baseline = Baseline.fit(BaselineParams(), train, Context())
        return cls(baseline, cls(baseline, 1.0).standardise(train).spread)

    def standardise(self, ratings: Ratings) -> Ratings:
        rest = ratings.values - self.baseline.score(ratings.pairs())
        return replace(ratings, values=(rest / self.spread).astype(np.float32))

    def restore(self, pairs: Pairs, outputs: Floats) -> Floats:
        return self.baseline.score(pairs) + self.spread * outputs

    def fold_in(self, history: Ratings) -> Self:
        return replace(self, baseline=self.baseline.fold_in(history, Context()))


class Training(NamedTuple):
    """Standardised ratings to fit and to pick the epoch on, and the size of their unit."""

    fit: Ratings
    aside: Ratings  # May be empty.
    spread: float

    @classmethod
    def of(cls, train: Ratings, params: NeuralParams) -> Self:
        if params.validation and len(train) > 1:
            fit, aside = train.inner_split(params.validation, params.seed)
        else:
            fit, aside = train, train.take(np.zeros(len(train), bool))
        scale = ResidualScale.of(fit)
        return cls(scale.standardise(fit), scale.standardise(aside), scale.spread)


type Weights = list[torch.Tensor]  # A protocol reads its annotations, which would import torch.


class Network(Protocol):
    weights: Weights

    def epoch(self, optimiser: torch.optim.Optimizer) -> float:
        """Make one pass over the ratings, and return its mean squared error."""

    def validation_error(self) -> float:
        """The mean squared error on the ratings set aside."""


def optimise(
    network: Network, params: NeuralParams, data: Training, progress: Progress, decay: float = 0.0
) -> None:
    """Run AdamW with a rate that falls linearly to zero, and keep the best epoch's weights."""
    optimiser = torch.optim.AdamW(network.weights, weight_decay=decay, fused=True)
    best, kept = math.inf, network.weights
    for epoch in progress.steps(params.epochs):
        optimiser.param_groups[0]["lr"] = params.learning_rate * (1 - epoch / params.epochs)
        errors = {"train": math.sqrt(network.epoch(optimiser))}
        if not errors["train"] < DIVERGED:
            raise BlendrecError(
                f"{progress.label} diverged in epoch {epoch + 1}. "
                f"Lower learning_rate from {params.learning_rate:g}."
            )
        if len(data.aside):
            errors["validation"] = math.sqrt(network.validation_error())
            if errors["validation"] < best:
                best = errors["validation"]
                kept = [weight.detach().clone() for weight in network.weights]
        progress.record(epoch, **{name: data.spread * error for name, error in errors.items()})
    for weight, value in zip(network.weights, kept, strict=True):
        weight.detach().copy_(value.detach())
