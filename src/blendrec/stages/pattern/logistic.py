"""A logistic model of the pattern: hide some of a user's items, and predict them from the rest.

    code = silu(A·x/√n + a·log n + b),    logit = W·code + c

The code is a nonlinear summary of the user, and one pass gives it for a new user too.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.kernels.linalg import pair_dots
from blendrec.kernels.sparse import Rows, most_popular, places_of, restricted
from blendrec.stages.pattern import spectral

HEAD = 1024
BATCH = 256
HIDDEN_SHARE = 0.4
INPUT_GAIN = 4.0
LEARNING_RATE = 6e-3
WEIGHT_DECAY = 0.02
CELLS_PER_PAIR = 4.5  # An epoch visits no more cells of the dense pattern than this per known pair.


def _sigmoid(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


class _Adam:
    def __init__(self, values: Floats, decay: float) -> None:
        self.values, self.decay = values, decay
        self.mean, self.square = np.zeros_like(values), np.zeros_like(values)

    def step(self, gradient: Floats, rate: float, number: int) -> None:
        self.mean *= 0.9
        self.mean += gradient
        self.square *= 0.999
        self.square += np.square(gradient, out=gradient)
        move = np.sqrt(self.square, out=gradient)
        move += 1e-4
        np.divide(self.mean, move, out=move)
        move *= rate * 0.1 / (1 - 0.9**number) * ((1 - 0.999**number) / 0.001) ** 0.5
        self.values *= 1 - rate * self.decay
        self.values -= move


@dataclass(frozen=True)
class Logistic:
    places: Ints
    encoder: Floats  # A row per head item, and a last one for the log count.
    code_bias: Floats
    decoder: Floats  # A row per head item.
    item_bias: Floats

    @classmethod
    def fit(cls, rows: Rows, hidden: int, epochs: int) -> Self:
        rng = np.random.default_rng(0)
        places = places_of(most_popular(rows, HEAD), rows.width)
        inside = restricted(rows, places)
        matrix, width = inside.matrix(), inside.width
        roots = np.maximum(inside.counts, 1).astype(np.float32) ** -0.5
        sizes = np.log1p(rows.counts, dtype=np.float32)
        centre = np.append(roots @ matrix / np.float32(len(rows)), sizes.mean())
        gain = np.append(np.full(width, INPUT_GAIN), 1 / (sizes.std() + 0.1)).astype(np.float32)
        share = (np.bincount(inside.columns, minlength=width) + 0.5) / (len(rows) + 1)

        encoder = rng.standard_normal((width + 1, hidden), np.float32) / (3 * width) ** 0.5
        decoder = rng.standard_normal((width, hidden), np.float32) / (3 * hidden) ** 0.5
        code_bias = np.zeros(hidden, np.float32)
        item_bias = np.log(share / (1 - share)).astype(np.float32)
        optimisers = [_Adam(values, WEIGHT_DECAY) for values in (encoder, decoder)]
        optimisers += [_Adam(values, 0) for values in (code_bias, item_bias)]

        batch = min(BATCH, len(rows))
        per_epoch = min(len(rows), CELLS_PER_PAIR * len(rows.columns) / width) / batch
        steps = int(epochs * max(per_epoch, 5))
        inputs = np.empty((batch, width + 1), np.float32)
        for step in range(steps):
            users = rng.choice(len(rows), batch, replace=False)
            seen = matrix[users].toarray()
            hide = rng.integers(256, size=seen.shape, dtype=np.uint8) < int(256 * HIDDEN_SHARE)
            np.multiply(seen * ~hide, roots[users, None] / (1 - HIDDEN_SHARE), out=inputs[:, :-1])
            inputs[:, -1] = sizes[users]
            inputs -= centre
            inputs *= gain
            before = inputs @ encoder + code_bias
            gate = _sigmoid(before)
            code = before * gate
            error = (_sigmoid(code @ decoder.T + item_bias) - seen) * hide
            back = (error @ decoder) * (gate + code * (1 - gate))
            gradients = inputs.T @ back, error.T @ code, back.sum(axis=0), error.sum(axis=0)
            done = (step + 1) / steps
            rate = LEARNING_RATE * min(10 * done, float(np.cos(np.pi / 2 * done) ** 2))
            for optimiser, gradient in zip(optimisers, gradients, strict=True):
                optimiser.step(gradient, rate, step + 1)

        encoder *= gain[:, None]
        return cls(places, encoder, code_bias - centre @ encoder, decoder, item_bias)

    def encode(self, rows: Rows) -> Floats:
        before = spectral.project(restricted(rows, self.places), self.encoder[:-1])
        before += np.log1p(rows.counts, dtype=np.float32)[:, None] * self.encoder[-1]
        before += self.code_bias
        before *= _sigmoid(before)
        return before

    def logits(self, codes: Floats, users: Ints, items: Ints) -> Floats:
        """NaN for items outside the head."""
        places = self.places[items]
        logits = pair_dots(codes, self.decoder, users, places.clip(0)) + self.item_bias[places]
        return np.where(places >= 0, logits, np.nan)
