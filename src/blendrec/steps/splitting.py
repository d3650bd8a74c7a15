"""Making one split."""

from collections.abc import Sequence

import pandas as pd

from blendrec.data.splits import SplitSettings, make_split
from blendrec.steps.step import Outputs, PairTable


def split(
    name: str,
    settings: SplitSettings,
    ratings: pd.DataFrame,
    interactions: Sequence[PairTable],
    rated_queries: PairTable | None,
    listed: PairTable | None,
) -> Outputs:
    """Fits read `target`, which has no ratings; only scoring reads `truth`."""
    made = make_split(name, settings, ratings, interactions, rated_queries, listed)
    return vars(made) | {"target": made.truth.drop(columns="rating", errors="ignore")}
