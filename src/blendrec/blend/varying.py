"""A linear blend whose weights vary with support, uncertainty and the pair features.

    r̂ = m + Σ_k x_k · (w_k + Σ_c w_kc · z_c)

m is the members' mean. The inputs x are a constant, m, each member's distance from m, and their
hints. The conditions z are standardised. Weights shrink to zero, so with few rows the blend is m.
Inputs and conditions are clipped to what the fit saw, so the correction to m is never extrapolated.
"""

from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np
import pandas as pd

from blendrec import parallel
from blendrec.arrays import Floats, Mask
from blendrec.blend.base import Blender, BlendSettings
from blendrec.data.predictions import Members, predictions, take

BLOCK = 1 << 13
FARTHEST = 4.0  # Conditions are clipped at this many deviations, so weights never run away.
FIXED_PENALTIES = np.geomspace(3, 3000, 19)
VARYING_RATIOS = (3.0, 30.0, 300.0, 3e4)  # The penalty on a weight's changes, over that on itself.


def _terms(members: Members) -> tuple[Floats, dict[str, Floats], dict[str, Floats]]:
    """The members' mean, the inputs and the conditions."""
    mean = predictions(members).mean(axis=1)
    inputs = {":mean": mean} | {name: own["prediction"] - mean for name, own in members.items()}
    conditions = {"level": mean}
    for name, own in members.items():
        for key, column in own.items():
            if key.startswith("hint_"):
                inputs[f"{name}:{key}"] = column
            elif key == "std":
                conditions[f"{name}:{key}"] = column
            elif key.startswith("pair_"):
                conditions.setdefault(key, column)
            elif key.startswith("support_") and key not in conditions:
                conditions[key] = np.log1p(column, dtype=np.float32)
                conditions[f"no_{key}"] = (column == 0).astype(np.float32)
    return mean, inputs, conditions


@dataclass(frozen=True)
class Standard:
    """Named columns, centred and scaled, after a constant one."""

    names: list[str]
    means: Floats
    spreads: Floats
    ranges: Floats | None = None  # Each column's lowest and highest value in the fit.

    @classmethod
    def of(cls, columns: dict[str, Floats]) -> Self:
        means, spreads = np.array(
            [(x.mean(dtype=np.float64), x.std(dtype=np.float64)) for x in columns.values()]
        ).T
        # A column that never varied says nothing, whatever it does later.
        spreads[spreads <= 1e-6 * np.abs(means)] = np.inf
        ranges = np.array([(x.min(), x.max()) for x in columns.values()], np.float32)
        return cls(list(columns), means.astype(np.float32), spreads.astype(np.float32), ranges)

    @property
    def varied(self) -> Mask:
        """The rows of `table` that are not all zero."""
        return np.append(True, np.isfinite(self.spreads))

    def table(self, columns: dict[str, Floats], limit: float) -> Floats:
        """The final fit may lack a hint that the holdout's had, as when it drops a feature."""
        table = np.ones((1 + len(self.names), len(columns[self.names[0]])), np.float32)
        named = table[1:]
        for row, name in enumerate(self.names):
            named[row] = columns.get(name, 0)
        if self.ranges is not None:
            named.clip(self.ranges[:, :1], self.ranges[:, 1:], out=named)
        named -= self.means[:, None]
        named /= self.spreads[:, None]
        return table.clip(-limit, limit, out=table)


def _solve(gram: Floats, count: int, shape: tuple[int, int]) -> Floats:
    """Ridge weights, with the two penalties that generalised cross-validation prefers."""
    design, target, squares = gram[:-1, :-1], gram[:-1, -1], gram[-1, -1]
    varies = np.indices(shape)[1].ravel() > 0
    best, best_score = np.zeros(len(target)), squares / count**2
    for ratio in VARYING_RATIOS:
        scale = np.where(varies, ratio**-0.5, 1)
        values, vectors = np.linalg.eigh(design * scale * scale[:, None])
        moments = (target * scale) @ vectors
        for penalty in FIXED_PENALTIES:
            turned = moments / (values + penalty)
            used = np.sum(values / (values + penalty))
            free = count - 1.4 * used  # The 1.4 guards against overfitting.
            score = (squares - turned @ (2 * moments - values * turned)) / max(free, 1e-9) ** 2
            if score < best_score:
                best, best_score = scale * (vectors @ turned), score
    return best.reshape(shape)


@dataclass(frozen=True)
class Varying(Blender):
    inputs: Standard
    conditions: Standard
    matrix: Floats  # Inputs × conditions.

    @classmethod
    def fit(cls, members: Members, ratings: Floats, settings: BlendSettings) -> Self:
        mean, *terms = _terms(members)
        inputs, conditions = map(Standard.of, terms)
        x = inputs.table(terms[0], np.inf)[inputs.varied]
        z = conditions.table(terms[1], FARTHEST)[conditions.varied]

        def gram(a: int, b: int) -> Floats:
            design = np.empty((len(x) * len(z) + 1, b - a))
            np.multiply(x[:, None, a:b], z[:, a:b], out=design[:-1].reshape(len(x), len(z), -1))
            design[-1] = ratings[a:b] - mean[a:b]
            return design @ design.T

        total = reduce(np.add, parallel.in_turn(gram, parallel.blocks(len(mean), BLOCK)))
        matrix = np.zeros((len(inputs.varied), len(conditions.varied)))
        solved = _solve(total, len(mean), (len(x), len(z)))
        matrix[np.ix_(inputs.varied, conditions.varied)] = solved
        return cls(inputs, conditions, matrix)

    def predict(self, members: Members) -> Floats:
        def block(a: int, b: int) -> Floats:
            mean, inputs, conditions = _terms(take(members, slice(a, b)))
            weights = self.matrix @ self.conditions.table(conditions, FARTHEST)
            return mean + np.einsum("ij,ij->j", weights, self.inputs.table(inputs, np.inf))

        count = len(next(iter(members.values()))["prediction"])
        return np.concatenate([[], *parallel.run(block, parallel.blocks(count, BLOCK))])

    def weights(self) -> pd.DataFrame:
        """Each term's weight under average conditions, and its change per deviation of each."""
        raw = self.matrix[1:] / self.inputs.spreads[:, None]
        table = pd.DataFrame(raw, self.inputs.names, ["weight", *self.conditions.names])
        table.loc["intercept"] = self.matrix[0] - self.inputs.means @ raw
        members = [name for name in self.inputs.names[1:] if ":" not in name]
        level = table.iloc[0] + (table.columns == "weight")
        table = table.iloc[1:]
        table.loc[members] += (level - table.loc[members].sum()) / len(members)
        table = table.add_prefix("per_").rename(columns={"per_weight": "weight"})
        return table.reset_index(names="term")
