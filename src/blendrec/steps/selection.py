"""Forward selection of the blend's members."""

from typing import Any

from blendrec.blend.base import BlendSettings
from blendrec.blend.selection import forward_selection
from blendrec.runtime.progress import log
from blendrec.steps.blend import read_held_out
from blendrec.storage.files import PathLike
from blendrec.storage.parquet import write_csv


def write_selection(given: dict[str, Any], inputs: Any, out: PathLike) -> None:
    settings = BlendSettings(**given["blend"])
    held = read_held_out(settings.members, inputs.predictions, inputs.truths, given["rows"])
    table = forward_selection(held.members, held.ratings, settings, given["most"])
    log.info("%s", table[["step", "rmse", "added"]].to_string(index=False))
    how = f"nested {settings.folds}-fold CV repeated {settings.repeats} times"
    write_csv(table.assign(rows=f"{held.rows}, by {how}"), out)
