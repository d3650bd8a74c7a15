"""A blend by a network with one hidden layer."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
lazy from sklearn.exceptions import ConvergenceWarning
lazy from sklearn.neural_network import MLPRegressor

from blendrec.arrays import Floats
from blendrec.blend.base import BlendSettings
from blendrec.blend.nonlinear import Nonlinear


@dataclass(frozen=True)
class MLP(Nonlinear):
    """r̂ = μ + σ (b + relu(a + x W) v), for predictions x standardised as the ratings are."""

    mean: float
    spread: float
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: float

    @classmethod
    def learn(cls, table: Floats, ratings: Floats, settings: BlendSettings) -> Self:
        mean, spread = float(ratings.mean()), float(ratings.std()) or 1.0
        network = MLPRegressor(
            hidden_layer_sizes=[settings.mlp.hidden],
            max_iter=settings.mlp.epochs,
            random_state=settings.seed,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            # scikit-learn turns Ctrl-C into this warning, and returns a half-trained network.
            warnings.filterwarnings("error", "Training interrupted")
            try:
                network.fit((table - mean) / spread, (ratings - mean) / spread)
            except UserWarning as warning:
                raise warning.__context__ or warning from None
        (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
        return cls(mean, spread, hidden, hidden_bias, output[:, 0], float(output_bias[0]))

    def apply(self, table: Floats) -> Floats:
        units = ((table - self.mean) / self.spread) @ self.hidden + self.hidden_bias
        return self.mean + self.spread * (np.maximum(units, 0) @ self.output + self.output_bias)
