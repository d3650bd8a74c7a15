"""The autoencoder in torch."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import mse_loss, selu

from blendrec.arrays import Floats
from blendrec.models.shared.neural import Training
from blendrec.ratings import Ratings

if TYPE_CHECKING:
    from blendrec.models.deeprec import DeepRecParams


class Batch(NamedTuple):
    """Some users' ratings, as cells of a flattened users × items array."""

    shape: tuple[int, int]
    cells: Tensor
    values: Tensor

    def dense(self, values: Tensor) -> Tensor:
        """Zeros, with one of `values` in each rated cell."""
        return values.new_zeros(self.shape).put_(self.cells, values)

    def squared_errors(self, outputs: Tensor) -> Tensor:
        """The masked loss: one term per rating, and none for the gaps."""
        return (outputs.flatten().gather(0, self.cells) - self.values).square()


class SparseRows:
    """Ratings by user, on a device."""

    def __init__(self, ratings: Ratings, device: torch.device) -> None:
        rows = ratings.by_user
        self.n_items = ratings.n_items
        self.starts = torch.tensor(rows.starts, device=device)
        self.items = torch.tensor(rows.columns, device=device)
        self.values = torch.tensor(rows.values, device=device)
        self.counts = self.starts.diff()
        self.rated_users = self.counts.nonzero()[:, 0]

    def take(self, users: Tensor) -> Batch:
        counts = self.counts[users]
        places = torch.repeat_interleave(counts)
        shifts = self.starts[users + 1] - counts.cumsum(0)
        entries = shifts[places] + torch.arange(len(places), device=users.device)
        cells = places * self.n_items + self.items[entries]
        return Batch((len(users), self.n_items), cells, self.values[entries])


class Autoencoder:
    def __init__(self, params: DeepRecParams, data: Training, generator: torch.Generator) -> None:
        self.params, self.generator, self.device = params, generator, generator.device
        self.fit, self.aside = (SparseRows(part, self.device) for part in (data.fit, data.aside))
        self.matrices = [
            torch.randn(shape, generator=generator, dtype=torch.float32, device=self.device)
            / math.sqrt(shape[0])  # The start at which SELU keeps unit variance.
            for shape in pairwise(params.widths(data.fit.n_items))
        ]
        self.matrices[-1].zero_()  # Start from the baseline's predictions.
        self.intercepts = [torch.zeros_like(matrix[0]) for matrix in self.matrices]
        self.weights = [weight.requires_grad_() for weight in self.matrices + self.intercepts]

    def _survivors(self, values: Tensor, dropout: float) -> Tensor:
        return torch.rand(values.shape, generator=self.generator, device=self.device) >= dropout

    def forward(self, values: Tensor, dropout: float = 0.0) -> Tensor:
        for depth, matrix in enumerate(self.matrices):
            if depth:
                values = selu(values)
            if dropout and depth == len(self.params.layers):
                values = values * self._survivors(values, dropout) / (1 - dropout)
            values = torch.addmm(self.intercepts[depth], values, matrix)
        return values

    def learn(self, batch: Batch, optimiser: torch.optim.Optimizer) -> Tensor:
        """One sparse step and its dense ones. Returns the sparse step's mean squared error."""
        params = self.params

        def descend(loss: Tensor) -> None:
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()

        shown = self._survivors(batch.values, params.input_dropout)
        inputs = (batch.values + params.offset) * shown / (1 - params.input_dropout)
        outputs = self.forward(batch.dense(inputs), params.dropout)
        scored = ~shown if params.input_dropout else shown
        error = (batch.squared_errors(outputs) * scored).sum() / scored.sum().clamp(min=1)
        descend(error)
        for _ in range(params.refeeds):
            targets = outputs.detach()
            outputs = self.forward(targets + params.offset, params.dropout)
            descend(mse_loss(outputs, targets))
        return error.detach()

    def epoch(self, optimiser: torch.optim.Optimizer) -> float:
        users = self.fit.rated_users
        users = users[torch.randperm(len(users), generator=self.generator, device=self.device)]
        groups = users.tensor_split(math.ceil(len(users) / self.params.batch_size))
        batches = map(self.fit.take, groups)
        total = sum(self.learn(batch, optimiser) * len(batch.values) for batch in batches)
        return float(total) / len(self.fit.values)

    @torch.no_grad()
    def validation_error(self) -> float:
        total = 0.0
        for users in self.aside.rated_users.split(self.params.batch_size):
            known = self.fit.take(users)
            outputs = self.forward(known.dense(known.values + self.params.offset))
            total += self.aside.take(users).squared_errors(outputs).sum().item()
        return total / len(self.aside.values)

    def export(self) -> list[Floats]:
        """Each layer's matrix, with its intercepts as a last row."""
        layers = zip(self.matrices, self.intercepts, strict=True)
        return [torch.vstack(layer).detach().cpu().numpy() for layer in layers]
