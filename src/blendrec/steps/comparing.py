"""Scoring other blends than the one in use, and selecting members."""

from collections.abc import Mapping, Sequence

import pandas as pd

from blendrec.blend.base import BlendSettings
from blendrec.blend.scoring import HeldOut, score_blend
from blendrec.blend.selection import forward_selection
from blendrec.data.predictions import Tables
from blendrec.evaluation.leaderboard import GAINS
from blendrec.runtime.progress import log
from blendrec.steps.step import Json, Outputs

SCORES = ["rmse", "mae", "rmse_low", "rmse_high", "rows", "count"]
COLUMNS = ["method", "subset", *SCORES, *GAINS, "members"]


def score_blender(
    subset: str, blend: BlendSettings, rows: str, predictions: Mapping[str, Tables], truths: Tables
) -> Outputs:
    score, _ = score_blend(HeldOut.of(predictions, truths, rows), blend)
    names = {"method": blend.method, "subset": subset, "members": " ".join(blend.members)}
    return {"score": score | names}


def rank_blenders(scores: Sequence[Json]) -> Outputs:
    table = pd.DataFrame(scores, columns=COLUMNS).sort_values(["rmse", "method", "subset"])
    log.info("%s", table[COLUMNS[:4]].to_string(index=False))
    return {"table": table}


def select_members(
    most: int, blend: BlendSettings, rows: str, predictions: Mapping[str, Tables], truths: Tables
) -> Outputs:
    held = HeldOut.of(predictions, truths, rows)
    table = forward_selection(held.members, held.ratings, blend, most)
    log.info("%s", table[["step", "rmse", "added"]].to_string(index=False))
    how = f"nested {blend.folds}-fold CV repeated {blend.repeats} times"
    return {"table": table.assign(rows=f"{rows}, by {how}")}
