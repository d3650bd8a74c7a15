"""Running averages of a chain: of its two tables, and of the parameters that they share."""

import numpy as np

from blendrec.models.bfm.chain import Chain
from blendrec.models.shared.windows import Posterior, Windows


class Average(Windows):
    """Call `add` after each of the chain's next `samples` sweeps."""

    def __init__(self, chain: Chain, samples: int) -> None:
        sides = chain.users, chain.items
        counts = [np.diff(side.data.starts) for side in sides]
        super().__init__([side.values for side in sides], counts, chain.layout.rank, samples)
        self.chain = chain
        self.noise_precision = 0.0
        self.cuts = np.zeros(chain.cuts.shape)
        self.coefficients = np.zeros(chain.users.prior.coefficients.shape)
        self.precisions = np.zeros(chain.users.prior.precisions.shape)

    def add(self) -> None:
        chain = self.chain
        self.add_sample(chain.users.values, chain.items.values)
        self.noise_precision += chain.noise_precision / self.samples
        self.cuts += chain.cuts / self.samples
        self.coefficients += chain.users.prior.coefficients / self.samples
        self.precisions += chain.users.prior.precisions / self.samples

    def posteriors(self) -> list[Posterior]:
        """Their terms are the bias, the slopes and the log noise precision, as in `Layout`."""
        return self.summarise(self.chain.layout.linear + self.chain.layout.noise)
