"""What a fitted model leaves of its training ratings."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.kernels import Kernel
from blendrec.kernels.sparse import Rows, runs_of
from blendrec.ratings import Ratings

SHRINKAGE = 2.0  # In ratings of an item that counts in full.


class Residuals(NamedTuple):
    """In standard deviations of the ratings, from their mean. The rows are in order of user."""

    ratings: Ratings
    fitted: Floats
    errors: Floats
    variances: Floats  # That the model expects of each error.

    def pulls(self) -> Rows:
        """Each user's errors over their variances."""
        return replace(self.ratings.by_user, values=self.errors / self.variances)


@dataclass(frozen=True)
class Pulls:
    """All of each user's residuals, for means that weigh them by their items."""

    rows: Rows
    precisions: Floats
    shrinkage: float

    @classmethod
    def of(cls, found: Residuals, shrinkage: float | None = None) -> Self:
        precisions = 1 / found.variances
        return cls(found.pulls(), precisions, shrinkage or SHRINKAGE * float(precisions.mean()))

    def means(self, sums: Kernel, given: Any, users: Ints, items: Ints, *shape: int) -> Floats:
        """Shrunk means for each pair, from a kernel that sums the pulls and the precisions.

        It gets the residuals, what is `given`, each user's run of pairs, their items, and zeros.
        """
        runs, order = runs_of(users)
        wanted, out = items[order].astype(np.int32), np.zeros((len(users), *shape, 2), np.float32)

        def work(a: int, b: int) -> None:
            starts = self.rows.starts[runs.first + a :]
            rated = starts, self.rows.columns, self.rows.values, self.precisions
            sums(rated, given, runs.starts[a : b + 1], wanted, out)

        parallel.run(work, parallel.balanced(runs.starts))
        means = np.empty(out.shape[:-1], np.float32)
        means[order] = out[..., 0] / (out[..., 1] + self.shrinkage)
        return means
