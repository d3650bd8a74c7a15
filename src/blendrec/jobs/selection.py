"""Forward selection of the blend's members."""

from typing import Any

from blendrec.blend.base import BlendSettings
from blendrec.blend.selection import forward_selection
from blendrec.files import PathLike
from blendrec.jobs.blend import read_members
from blendrec.leaderboard import blend_rows
from blendrec.progress import log
from blendrec.tables import write_csv


def write_selection(given: dict[str, Any], most: int, inputs: Any, out: PathLike) -> None:
    settings = BlendSettings(**given)
    members, truth = read_members(settings.members, inputs.predictions, inputs.truths)
    table = forward_selection(members, truth["rating"].to_numpy(), settings, most)
    log.info("%s", table[["step", "rmse", "added"]].to_string(index=False))
    how = f"nested {settings.folds}-fold CV repeated {settings.repeats} times"
    write_csv(table.assign(rows=f"{blend_rows(settings)}, by {how}"), out)
