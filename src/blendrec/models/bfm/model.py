"""The `bfm` family: running the chain, and scoring pairs from its averages."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.kernels.linalg import pair_dots
from blendrec.kernels.normal import chances_above
from blendrec.kernels.sparse import Rows
from blendrec.models.base import Context, Model, Pairs
from blendrec.models.bfm.average import Average, Posterior
from blendrec.models.bfm.chain import Chain
from blendrec.models.bfm.inputs import Features, Scale, observe, side_basis
from blendrec.models.bfm.neighbours import Neighbours
from blendrec.models.bfm.newcomer import Newcomer
from blendrec.models.bfm.params import BFMParams
from blendrec.models.bfm.strangers import Strangers
from blendrec.models.bfm.sweep import Layout
from blendrec.models.shared.ordinal import expectation
from blendrec.ratings import Ratings
from blendrec.stages.pattern.stage import PAIR_FEATURES

BLOCK = 1 << 20  # Pairs scored at once, which bounds the memory.


def _pattern_scores(pairs: Pairs) -> Floats:
    return pairs.stages["pattern"].pair_features(pairs)


def _pair_features(params: BFMParams, pairs: Pairs) -> Floats:
    if not params.pair_features:
        return np.empty((0, len(pairs)), np.float32)
    return pairs.once(_pattern_scores)


def start_chain(
    params: BFMParams, train: Ratings, context: Context
) -> tuple[Chain, Scale, Features]:
    pattern = context.stages.get("pattern")
    scale = Scale(train.mean, train.spread, params.levels(train))
    user_features, user_basis = side_basis(params, "user", train, pattern)
    _, item_basis = side_basis(params, "item", train, pattern)
    features = _pair_features(params, train.pairs(context.stages))
    gaps = max(len(scale.levels) - 2, 0) if params.user_cutpoints else 0
    layout = Layout(params.factors(train.shape), len(features), int(params.noise_scales), gaps)
    by_user = observe(train, scale, features, is_users=True)
    data = by_user, observe(train, scale, features, is_users=False)
    bases = user_basis, item_basis
    power = params.likelihood_power(train.shape)
    chain = Chain(data, bases, layout, len(scale.levels), params.warm_up(), params.seed, power)
    return chain, scale, user_features


@dataclass(frozen=True)
class BFM(Model):
    """z = b_u + b_i + p_u·q_i + (s_u + s_i)·x_ui + noise, with learned priors on every column.

    z is the standardised rating, or for probit a latent value that cutpoints turn into a level.
    """

    Params: ClassVar = BFMParams
    scores_unrated: ClassVar = True

    params: BFMParams
    scale: Scale
    users: Posterior
    items: Posterior
    noise_precision: float
    cuts: Floats  # Bounds of the levels, in one row or one per user; empty if gaussian.
    newcomer: Newcomer
    neighbours: Neighbours | None = None
    strangers: Strangers | None = None  # None leaves them to the prior.

    @classmethod
    def fit(cls, params: BFMParams, train: Ratings, context: Context) -> Self:
        pattern = context.stages.get("pattern")
        model = cls._sample(params, train, context)
        strangers = Strangers.of(train, model.scale, pattern if params.pattern_priors else None)
        model = replace(model, strangers=strangers)
        if pattern is None or not params.neighbours:
            return model
        residuals, variances = model._residuals(train, context)
        return replace(model, neighbours=Neighbours.fit(residuals, variances, pattern))

    @classmethod
    def _sample(cls, params: BFMParams, train: Ratings, context: Context) -> Self:
        chain, scale, features = start_chain(params, train, context)
        average = None
        for step in context.progress.steps(params.iterations):
            if step == chain.burn_in:
                average = Average(chain, params.iterations - step)
            chain.sweep()
            if average:
                average.add()
            if step % 5 == 0:
                context.progress.record(step, train=chain.training_error(scale))
        assert average
        users, items = average.posteriors()
        noise, cuts = float(average.noise_precision), average.cuts.astype(np.float32)
        return cls(params, scale, users, items, noise, cuts, Newcomer.of(average, features))

    def _strange(self, pairs: Pairs) -> tuple[Ints, Floats]:
        """The positions of the pairs that have a stranger, and the biases' predictions of them."""
        if self.strangers is None:
            return np.empty(0, np.intp), np.empty(0, np.float32)
        at = self.strangers.among(pairs)
        return at, self.strangers.biases.score(pairs.take(at))

    def _forecast(self, pairs: Pairs) -> tuple[Floats, Floats, Floats]:
        """The rating's mean and deviation, and for probit its chances of passing each level."""
        users, items, scale = pairs.users, pairs.items, self.scale
        terms = (self.users.terms.take(users, axis=0) + self.items.terms.take(items, axis=0)).T
        mean = pair_dots(self.users.factors, self.items.factors, users, items) + terms[0]
        for slope, feature in zip(terms[1:], _pair_features(self.params, pairs), strict=False):
            mean += slope * feature
        noise = (np.exp(-terms[-1]) if self.params.noise_scales else 1) / self.noise_precision
        spread = np.sqrt(self.users.variance[users] + self.items.variance[items] + noise)
        strange, usual = self._strange(pairs)
        if not len(scale.levels):
            mean, spread = scale.mean + scale.spread * mean, scale.spread * spread
            mean[strange], spread[strange] = usual, scale.spread
            return mean, spread, terms[:0]
        cuts = self.cuts[:, 1:-1].T
        above = chances_above(mean, spread, cuts if len(self.cuts) == 1 else cuts[:, users])
        if self.strangers and len(strange):
            above[:, strange] = self.strangers.chances_above(usual, scale)
        centred = scale.levels - np.float32(scale.mean)
        mean = expectation(centred, above)
        variance = expectation(centred**2, above) - mean**2
        return scale.mean + mean, np.sqrt(variance.clip(0)), above

    def _residuals(self, ratings: Ratings, context: Context) -> tuple[Rows, Floats]:
        """Standardised residuals by user, and their expected variances."""
        rows, (_, order) = ratings.by_user, ratings.user_order()
        pairs = ratings.pairs(context.stages)
        residuals, variances = rows.values.copy(), rows.values.copy()
        for start in range(0, len(pairs), BLOCK):
            part = slice(start, start + BLOCK)
            mean, spread, _ = self._forecast(pairs.take(order[part]))
            residuals[part] = (residuals[part] - mean) / self.scale.spread
            variances[part] = np.square(spread / self.scale.spread).clip(0.05)
        return replace(rows, values=residuals), variances

    def score(self, pairs: Pairs) -> Floats:
        return self._forecast(pairs)[0]

    def describe(self, pairs: Pairs) -> dict[str, Floats]:
        mean, spread, above = self._forecast(pairs)
        columns = {"prediction": mean, "std": spread}
        if len(above):
            chances = -np.diff(above, axis=0, prepend=np.float32(1), append=np.float32(0))
            names = (np.format_float_positional(level, trim="-") for level in self.scale.levels)
            columns |= {f"p_{name}": chance for name, chance in zip(names, chances, strict=True)}
        features = _pair_features(self.params, pairs)
        columns |= dict(zip(PAIR_FEATURES, features, strict=False))
        if self.neighbours:
            hints = self.neighbours.hints(pairs.users, pairs.items, pairs.stages["pattern"])
            columns |= {name: hint * spread**2 / self.scale.spread for name, hint in hints.items()}
        return columns

    def fold_in(self, history: Ratings, context: Context) -> Self:
        pattern, new, rows = context.stages.get("pattern"), self.newcomer, history.by_user
        features = _pair_features(self.params, history.pairs(context.stages))
        layout = Layout(len(new.item_root) - 1, len(features), int(self.params.noise_scales), 0)
        layout = layout._replace(gaps=len(new.precisions) - layout.width)
        data = observe(history, self.scale, features, is_users=True)
        table = new.features.table("user", rows, pattern)
        user, cuts = new.sample(data, table, layout, self.noise_precision, self.cuts)
        items = replace(self.items, factors=new.items[:, : layout.rank])
        strangers = self.strangers.fold_in(history) if self.strangers else None
        model = replace(self, users=user, items=items, cuts=cuts, strangers=strangers)
        if not (self.neighbours and pattern):
            return model
        residuals, variances = model._residuals(history, context)
        return replace(model, neighbours=self.neighbours.fold_in(residuals, variances, pattern))
