"""Scoring other blends than the one in use."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from blendrec.blend.base import BlendSettings
from blendrec.evaluation.leaderboard import score_blend
from blendrec.runtime.progress import log
from blendrec.steps.blend import read_held_out
from blendrec.storage.files import PathLike, read_json, write_json
from blendrec.storage.parquet import write_csv

COLUMNS = [
    *("method", "subset", "rmse", "mae", "rmse_low", "rmse_high", "rows", "count"),
    *("best_member", "gain", "gain_low", "gain_high", "members"),
]


def score_blender(subset: str, given: dict[str, Any], inputs: Any, out: PathLike) -> None:
    settings = BlendSettings(**given["blend"])
    held = read_held_out(settings.members, inputs.predictions, inputs.truths, given["rows"])
    row = {"method": settings.method, "subset": subset, "members": " ".join(settings.members)}
    write_json(score_blend(held, settings)[0] | row, out)


def write_blenders(scores: Sequence[PathLike], out: PathLike) -> None:
    table = pd.DataFrame(map(read_json, scores), columns=COLUMNS)
    table = table.sort_values(["rmse", "method", "subset"])
    write_csv(table, out)
    log.info("%s", table[COLUMNS[:4]].to_string(index=False))
