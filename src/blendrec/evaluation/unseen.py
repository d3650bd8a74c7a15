"""The rows of a test file that count."""

import pandas as pd

from blendrec.data.joins import without_pairs
from blendrec.errors import BlendrecError
from blendrec.runtime.progress import log

TEST = "test file"


def unseen_rows(test: pd.DataFrame, rated: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """And what tables call them. Events may repeat a pair by right: lists deal with those."""
    rest = without_pairs(test, rated).reset_index(drop=True) if "rating" in test else test
    if rest.empty:
        raise BlendrecError("Every pair of the test file has a training rating, so none is a test.")
    if not (seen := len(test) - len(rest)):
        return rest, TEST
    log.warning("%s test pairs have a training rating, and are not scored.", f"{seen:,}")
    return rest, f"{TEST}, less {seen} training pairs"
