"""The `bfm` family: fitting it, and scoring pairs from its averages."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.data.predictions import DATED
from blendrec.models.base import Context, Model, Pairs
from blendrec.models.bfm.average import Posterior
from blendrec.models.bfm.covariates import Covariates, pattern_features
from blendrec.models.bfm.forecast import Forecast, Forecaster
from blendrec.models.bfm.hints import Asked, Hints
from blendrec.models.bfm.inputs import Scale, observe
from blendrec.models.bfm.listing import with_looks
from blendrec.models.bfm.newcomer import Newcomer
from blendrec.models.bfm.params import BFMParams
from blendrec.models.bfm.residuals import Residuals
from blendrec.models.bfm.sampling import run_chain, start_chain
from blendrec.models.bfm.strangers import Strangers
from blendrec.models.bfm.sweep import Layout
from blendrec.ratings import Ratings
from blendrec.stages.pattern.stage import PAIR_FEATURES

BLOCK = 1 << 20  # Pairs scored at once, which bounds the memory.
TASTE_SAMPLE = 5_000  # Users, for the covariance of their factors.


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
    hints: Hints | None = None
    strangers: Strangers | None = None  # None leaves them to the prior.
    covariates: Covariates = field(default_factory=Covariates)
    described: bool = False  # Then the posteriors and the cuts have a row for each listed id.

    @classmethod
    def fit(cls, params: BFMParams, train: Ratings, context: Context) -> Self:
        model = cls._sample(params, train, context)
        if not params.neighbours:
            return model
        found, dated = model._residuals(train, context), model.covariates.period is not None
        return replace(model, hints=Hints.fit(found, model.items.factors, context.stages, dated))

    @classmethod
    def _sample(cls, params: BFMParams, train: Ratings, context: Context) -> Self:
        start = start_chain(params, train, context)
        average = run_chain(start, params.iterations, context.progress)
        pattern = context.stages["pattern"] if params.pattern_priors else None
        strangers, looks = Strangers.of(train, start.scale, pattern), None
        users, items = average.posteriors()
        noise, cuts = float(average.noise_precision), average.cuts.astype(np.float32)
        found = Forecaster(start.scale, users, items, noise, cuts, params.noise_scales)
        tables = context.stages.get("features")
        if tables and not tables.is_blank:
            found, strangers, looks = with_looks(found, strangers, tables, train)
        return cls(
            params=params,
            scale=start.scale,
            users=found.users,
            items=found.items,
            noise_precision=noise,
            cuts=found.cuts,
            newcomer=Newcomer.of(average, start.user_features, looks),
            strangers=strangers,
            covariates=start.covariates,
            described=looks is not None,
        )

    def _rows(self, pairs: Pairs) -> Pairs:
        """The pairs by their rows in this model's tables."""
        return Pairs(*pairs.listed()) if self.described else Pairs(pairs.users, pairs.items)

    def _strange(self, rows: Pairs) -> Ints:
        return self.strangers.among(rows) if self.strangers else np.empty(0, np.intp)

    def _forecast(self, pairs: Pairs) -> Forecast:
        parts = self.users, self.items, self.noise_precision, self.cuts, self.params.noise_scales
        rows, features = self._rows(pairs), self.covariates.table(self.params, pairs)
        found = Forecaster(self.scale, *parts).of(rows.users, rows.items, features)
        if self.strangers and len(at := self._strange(rows)):
            usual = self.strangers.forecast(rows.take(at), self.scale)
            for whole, part in zip(found, usual, strict=True):
                whole[..., at] = part
        return found

    def _residuals(self, ratings: Ratings, context: Context) -> Residuals:
        ratings, scale = ratings.take(ratings.user_order()[1]), self.scale
        pairs = ratings.pairs(context.stages)
        means, spreads = np.empty((2, len(pairs)), np.float32)
        for start in range(0, len(pairs), BLOCK):
            part = slice(start, start + BLOCK)
            means[part], spreads[part], _ = self._forecast(pairs.take(part))
        fitted, variances = scale.standard(means, spreads)
        errors = (ratings.values - means) / scale.spread
        return Residuals(ratings, fitted, errors, variances.clip(0.05))

    def score(self, pairs: Pairs) -> Floats:
        return self._forecast(pairs).mean

    def describe(self, pairs: Pairs) -> dict[str, Floats]:
        (mean, spread, above), scale = self._forecast(pairs), self.scale
        columns = {"prediction": mean, "std": spread}
        if len(above):
            chances = -np.diff(above, axis=0, prepend=np.float32(1), append=np.float32(0))
            names = (np.format_float_positional(level, trim="-") for level in scale.levels)
            columns |= {f"p_{name}": chance for name, chance in zip(names, chances, strict=True)}
        columns |= dict(zip(PAIR_FEATURES, pattern_features(self.params, pairs), strict=False))
        if period := self.covariates.period:
            columns[DATED] = period.moments(pairs).dated
        if self.hints:
            rows = self._rows(pairs)
            asked = Asked(pairs, rows.items, self._strange(rows), *scale.standard(mean, spread))
            hints = self.hints.of(asked, period)
            columns |= {name: hint * scale.spread for name, hint in hints.items()}
        return columns

    def tastes(self) -> Floats:
        users = self.users.factors[:: 1 + len(self.users.factors) // TASTE_SAMPLE]
        _, sizes, axes = np.linalg.svd(users - users.mean(axis=0), full_matrices=False)
        scale = np.sqrt(self.noise_precision / len(users))
        return (self.items.factors @ (axes.T * sizes * scale)).astype(np.float32)

    def fold_in(self, history: Ratings, context: Context) -> Self:
        new, covariates = self.newcomer, self.covariates.fold_in()
        features = covariates.table(self.params, history.pairs(context.stages))
        layout = Layout(len(new.item_root) - 1, len(features), int(self.params.noise_scales), 0)
        layout = layout._replace(gaps=len(new.precisions) - layout.width)
        data = observe(history, self.scale, features, is_users=True)
        table = new.features.table("user", history.by_user, context.stages.get("pattern"))
        if self.described:
            table = np.hstack([context.stages["features"].users.directions[:1], table])
        user, cuts = new.sample(data, table, layout, self.noise_precision, self.cuts)
        items = replace(self.items, factors=new.items[:, : layout.rank])
        strangers = self.strangers.fold_in(history) if self.strangers else None
        model = replace(
            self, users=user, items=items, cuts=cuts, strangers=strangers, covariates=covariates
        )
        if not self.hints:
            return model
        found = model._residuals(replace(history, listed_users=None), context)
        return replace(model, hints=self.hints.fold_in(found, context.stages))
