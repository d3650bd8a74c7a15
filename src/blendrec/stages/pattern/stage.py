"""The cached stage that turns known pairs into features of users, items and pairs."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels.linalg import principal_axes, sparse_product
from blendrec.kernels.sparse import Rows, restricted
from blendrec.ratings import KnownPairs, Pairs, Ratings
from blendrec.runtime.cost import Cost, Shape
from blendrec.stages.base import Stage, StageParams
from blendrec.stages.pattern import spectral
from blendrec.stages.pattern.ease import Ease
from blendrec.stages.pattern.logistic import Logistic
from blendrec.stages.pattern.partners import Partners

COUNT_WEIGHT = 0.3
PAIR_FEATURES = ("pair_ease", "pair_logit", "pair_partners")


class PatternParams(StageParams):
    stage: ClassVar = "pattern"
    reads_known: ClassVar = True

    directions: PositiveInt | Literal["auto"] = Field(
        "auto", description="Features per row. auto: 160, or down to 32 if rows are few or sparse."
    )
    epochs: int = Field(20, ge=1, description="Of the logistic model.")
    head: int = Field(2048, ge=1, description="How many of the most popular items EASE covers.")
    ridge: PositiveFloat | Literal["auto"] = Field("auto", description="auto: 1.3·√pairs.")

    def width(self, shape: Shape) -> int:
        if self.directions != "auto":
            return self.directions
        # Each sweep reads rows × width values, which should not dwarf its work on the ratings.
        affordable = max(8 * shape.ratings, 3_000_000) / (shape.users + shape.items)
        return 16 * int(np.clip(min(affordable, shape.users / 2) // 16, 2, 10))

    def cost(self, shape: Shape) -> Cost:
        rows, head = shape.users + shape.items, min(self.head, shape.items)
        memory = 70 * shape.ratings + 40 * rows * self.width(shape) + 32 * head**2
        return Cost(memory, 5 + 1e-6 * self.epochs * shape.ratings + 1e-10 * head**3)


def _size_terms(rows: Rows) -> Floats:
    size = np.log1p(rows.counts, dtype=np.float32)
    return np.column_stack([size, size * size / 4, np.sqrt(size)])


def _compress(groups: list[Floats], width: int) -> tuple[Floats, Floats]:
    """Give each group of columns its share of the variance, then keep the strongest directions.

    Returns the result, and the map that gives it from `[1, *groups]`. The last group is the sizes.
    """
    shares = [1.0] * (len(groups) - 1) + [COUNT_WEIGHT]
    scales = [
        np.full(group.shape[1], share / (group.var(axis=0, dtype=np.float64).sum() ** 0.5 + 1e-4))
        for group, share in zip(groups, shares, strict=True)
    ]
    table, scale = np.hstack(groups), np.concatenate(scales)
    means = table.mean(axis=0, dtype=np.float64)
    table -= means.astype(np.float32)
    table *= scale.astype(np.float32)
    _, axes = principal_axes(table, width)
    turn = axes * scale[:, None]
    features = parallel.matmul(table, axes.astype(np.float32))
    return features, np.vstack([-means @ turn, turn]).astype(np.float32)


@dataclass(frozen=True)
class Pattern(Stage):
    Params: ClassVar = PatternParams

    user_features: Floats
    item_features: Floats
    directions: Floats
    user_map: Floats
    logistic: Logistic
    codes: Floats
    ease: Ease
    partners: Partners
    inside: Rows  # Each user's pairs with the head of `ease`.
    leverages: Floats
    pair_means: Floats  # One per pair feature.
    pair_spreads: Floats
    user_sizes: Ints | None = None  # Each row's number of pairs. Only fits read them.
    item_sizes: Ints | None = None

    @classmethod
    def build(cls, params: PatternParams, known: KnownPairs) -> Self:
        by_user, by_item, width = known.by_user, known.by_item, params.width(known.shape)
        logistic = Logistic.fit(by_user, width * 8 // 5, params.epochs)
        codes = logistic.encode(by_user)
        directions = spectral.directions(by_user, width, standardise=True)
        user_features, user_map = _compress(
            [spectral.project(by_user, directions), codes, _size_terms(by_user)], width
        )
        raters = sparse_product(by_item, codes - codes.mean(axis=0))
        raters /= by_item.counts[:, None] + 5
        linear = spectral.project(by_item, spectral.directions(by_item, width, standardise=True))
        item_features, _ = _compress([linear, raters, _size_terms(by_item)], width)

        ridge = 1.3 * len(known) ** 0.5 if params.ridge == "auto" else params.ridge
        ease = Ease.fit(by_user, params.head, ridge)
        inside = restricted(by_user, ease.places)
        # A pair's own presence raises all but its EASE score. The others are fair features only if
        # the pairs to predict are present too.
        count = len(PAIR_FEATURES) if known.includes_queries else 1
        pattern = cls(
            user_features=user_features,
            item_features=item_features,
            directions=directions,
            user_map=user_map,
            logistic=logistic,
            codes=codes,
            ease=ease,
            partners=Partners.of(ease),
            inside=inside,
            leverages=ease.leverages(inside),
            pair_means=np.zeros(count, np.float32),
            pair_spreads=np.ones(count, np.float32),
            user_sizes=known.user_counts,
            item_sizes=known.item_counts,
        )
        sample = slice(None, None, 1 + len(known) // 200_000)
        raw = np.ma.masked_invalid(pattern._raw(known.users[sample], known.items[sample]))
        means, spreads = raw.mean(axis=1).filled(0), raw.std(axis=1).filled(1) + 1e-3
        return replace(pattern, pair_means=means.astype("f4"), pair_spreads=spreads.astype("f4"))

    def _raw(self, users: Ints, items: Ints) -> Floats:
        """In the order of `PAIR_FEATURES`; NaN where an item lies outside a score's head."""
        scores = np.full((len(self.pair_means), len(users)), np.nan, np.float32)
        chosen, runs, wanted = self.ease.grouped(users, items)
        scores[0, chosen] = self.ease.scores(self.inside, self.leverages, runs, wanted)
        if len(scores) > 1:
            scores[1] = self.logistic.logits(self.codes, users, items)
            shares = np.square(self.partners.strengths)
            shares /= shares.sum(axis=1, keepdims=True) + 1e-12
            scores[2, chosen] = self.partners.sums(self.inside, shares, runs, wanted)
        return scores

    def pair_features(self, pairs: Pairs) -> Floats:
        """How likely each pair was to be rated: standardised scores, a row per kind of score."""
        scores = self._raw(pairs.users, pairs.items)
        scores -= self.pair_means[:, None]
        scores /= self.pair_spreads[:, None]
        return np.nan_to_num(scores, copy=False)

    def for_serving(self) -> Self:
        unused = np.empty((0, 0), np.float32)
        return replace(self, user_features=unused, item_features=unused)

    def fold_in(self, history: Ratings) -> Self:
        row = replace(history, values=np.ones_like(history.values)).by_user
        codes = self.logistic.encode(row)
        terms = np.hstack([spectral.project(row, self.directions), codes, _size_terms(row)])
        return replace(
            self,
            user_features=self.user_map[0] + terms @ self.user_map[1:],
            codes=codes,
            inside=restricted(row, self.ease.places),
            leverages=np.zeros(1, np.float32),
        )
