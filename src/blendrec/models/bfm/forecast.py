"""From both sides' posteriors to a rating's mean, its deviation and its levels' chances."""

from typing import NamedTuple

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.kernels.linalg import pair_dots
from blendrec.kernels.normal import chances_above
from blendrec.models.bfm.inputs import Scale
from blendrec.models.shared.ordinal import expectation
from blendrec.models.shared.windows import Posterior


class Forecast(NamedTuple):
    mean: Floats
    spread: Floats
    above: Floats  # For probit, the chances of passing each level; otherwise it has no rows.

    @classmethod
    def of_chances(cls, above: Floats, scale: Scale) -> Forecast:
        centred = scale.levels - np.float32(scale.mean)
        mean = expectation(centred, above)
        variance = expectation(centred**2, above) - mean**2
        return cls(scale.mean + mean, np.sqrt(variance.clip(0)), above)


class Forecaster(NamedTuple):
    scale: Scale
    users: Posterior
    items: Posterior
    noise_precision: float
    cuts: Floats
    noise_scales: bool

    def of(self, users: Ints, items: Ints, features: Floats | tuple = ()) -> Forecast:
        """Without `features`, each is at its mean."""
        terms = (self.users.terms.take(users, axis=0) + self.items.terms.take(items, axis=0)).T
        mean = pair_dots(self.users.factors, self.items.factors, users, items) + terms[0]
        for slope, feature in zip(terms[1:], features, strict=False):
            mean += slope * feature
        noise = (np.exp(-terms[-1]) if self.noise_scales else 1) / self.noise_precision
        spread = np.sqrt(self.users.variance[users] + self.items.variance[items] + noise)
        scale = self.scale
        if not len(scale.levels):
            return Forecast(scale.mean + scale.spread * mean, scale.spread * spread, terms[:0])
        cuts = self.cuts[:, 1:-1].T
        above = chances_above(mean, spread, cuts if len(self.cuts) == 1 else cuts[:, users])
        return Forecast.of_chances(above, scale)
