"""Propagation and its gradient in torch."""

import warnings
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, mse_loss

from blendrec.kernels.sparse import group
from blendrec.models.shared.neural import Training
from blendrec.ratings import Ratings

if TYPE_CHECKING:
    from blendrec.models.lightgcn import LightGCNParams

START_DEVIATION = 0.1


class Graph:
    """Users and then items as nodes, with an edge each way for each rating."""

    def __init__(self, ratings: Ratings, device: torch.device) -> None:
        self.n_users = ratings.n_users
        ratings = ratings.take(np.lexsort((ratings.items, ratings.users)))
        heads = np.concatenate([ratings.users, ratings.items + ratings.n_users])
        starts, order = group(heads, ratings.n_users + ratings.n_items)
        tails = np.roll(heads, len(ratings))[order]
        self.degrees = np.diff(starts)
        weights = (self.degrees[heads[order]] * self.degrees[tails]) ** -0.5
        self.starts = torch.tensor(starts, dtype=torch.int32, device=device)
        self.tails = torch.tensor(tails, dtype=torch.int32, device=device)
        self.weights = torch.tensor(weights, dtype=torch.float32, device=device)
        self.rating_of_edge = torch.tensor(order % len(ratings), device=device)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse ")  # Torch labels its CSR tensors as beta.
            self.rated = torch.sparse_csr_tensor(
                self.starts[: self.n_users + 1],
                self.tails[: len(ratings)] - self.n_users,
                torch.tensor(ratings.values, dtype=torch.float32, device=device),
                (ratings.n_users, ratings.n_items),
                check_invariants=True,
            )

    def gather(self, nodes: Tensor, weights: Tensor) -> Tensor:
        """For each node, the sum of its neighbours' rows, with one weight per edge."""
        return embedding_bag(
            self.tails,
            nodes,
            self.starts,
            mode="sum",
            per_sample_weights=weights,
            include_last_offset=True,
        )

    def propagate(self, nodes: Tensor, layers: int) -> Tensor:
        """The mean of layers 0 to `layers`."""
        total = nodes.clone()
        for _ in range(layers):
            nodes = self.gather(nodes, self.weights)
            total += nodes
        return total.div_(layers + 1)

    def errors(self, nodes: Tensor) -> Tensor:
        """e_u·e_i − z for each rating."""
        users, items = nodes[: self.n_users], nodes[self.n_users :]
        return torch.sparse.sampled_addmm(self.rated, users, items.T, beta=-1).values()


class GraphNetwork:
    """Each step uses all ratings, so the graph is propagated once an epoch.

    The gradient is written out: propagation is symmetric, so it is its own backward pass, and
    autograd would keep a ratings × rank array.
    """

    def __init__(self, params: LightGCNParams, data: Training, generator: torch.Generator) -> None:
        fit, aside, device = data.fit, data.aside, generator.device
        self.layers, self.graph = params.layers, Graph(fit, device)
        self.aside = [
            torch.tensor(column, device=device)
            for column in (aside.users, aside.items + fit.n_users, aside.values)
        ]
        sides = np.split(self.graph.degrees, [fit.n_users])
        noise = sum((len(fit) / np.count_nonzero(side)) ** 0.5 for side in sides)
        self.penalty = float(params.regularisation * noise / (params.layers + 1) ** 2)
        shape = len(self.graph.degrees), params.rank
        start = torch.randn(shape, generator=generator, dtype=torch.float32, device=device)
        start[torch.tensor(self.graph.degrees == 0)] = 0
        self.weights = [start.mul_(START_DEVIATION)]
        self._forward()

    def _forward(self) -> None:
        self.final = self.graph.propagate(self.weights[0], self.layers)
        self.errors = self.graph.errors(self.final)

    def gradient(self) -> Tensor:
        """Of half the penalised squared error, with respect to layer 0."""
        graph = self.graph
        slope = graph.gather(self.final, self.errors.index_select(0, graph.rating_of_edge))
        return graph.propagate(slope, self.layers).add_(self.weights[0], alpha=self.penalty)

    def epoch(self, optimiser: torch.optim.Optimizer) -> float:
        self.weights[0].grad = self.gradient()
        optimiser.step()
        self._forward()
        return self.errors.square().mean().item()

    def validation_error(self) -> float:
        users, items, values = self.aside
        return mse_loss(torch.linalg.vecdot(self.final[users], self.final[items]), values).item()
