"""The settings of predictions that another program made."""

from pathlib import Path

from pydantic import Field

from blendrec.errors import BlendrecError
from blendrec.models.base import Params
from blendrec.reading.options import FileOptions


class OutsideParams(Params):
    folder: str = Field(description="With a file per split, such as holdout.csv and test.csv.")
    format: FileOptions = Field(default_factory=FileOptions)

    def files(self) -> list[Path]:
        return sorted(Path(self.folder).expanduser().glob("*.*"))

    def file(self, model: str, split: str) -> str:
        found = [path for path in self.files() if path.name.partition(".")[0].lower() == split]
        if len(found) > 1:
            raise BlendrecError(f"`{model}` has both {found[0]} and {found[1]}. Keep one of them.")
        if not found:
            raise BlendrecError(
                f"`{model}` needs the file {Path(self.folder, split)}.csv, or .parquet. The "
                f"target results/export/{split}/pairs.parquet has the pairs to predict, by a fit "
                "on the train.parquet beside it alone."
            )
        return str(found[0])
