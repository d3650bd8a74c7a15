"""The preset `best` beside the default, through the workflow. Rewrites its table in the docs."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import table
from benchmarks.bench import LARGE, SMALL, SPARSE, Bench, workflow
from benchmarks.table import Row, megabytes, seconds
from blendrec.errors import BlendrecError
from blendrec.storage.files import read_json


def _data(bench: Bench, name: str, rated: bool) -> dict[str, Any]:
    data = {"ratings": str(bench.file(name)), "queries": None}
    if rated:
        return data | {"queries": str(bench.file("queries"))}
    if name == LARGE:
        return data
    bench.items(*bench.sets(name)).to_csv(bench.scratch / "items.csv", index=False)
    return data | {"items": str(bench.scratch / "items.csv")}


def _case(name: str, rated: bool, options: Any) -> Iterator[Row]:
    """With queries it makes the submission, and otherwise only the scored blend."""
    target = "results/submission.csv" if rated else "results/blend/score.json"
    with TemporaryDirectory() as scratch:
        data = _data(Bench(Path(scratch), options), name, rated)
        for label, preset in ("Default", {}), ("`best`", {"extends": "best"}):
            out = Path(scratch, label.strip("`"))
            run = workflow(out, {"data": data} | preset, options.cores, target)
            yield {
                "Config": label,
                "Holdout RMSE": f"{read_json(out / 'results/blend/score.json')['rmse']:.5f}",
                "Makes": "The submission" if rated else "The blend",
                "CPU": seconds(run["cpu"]),
                "Largest job": megabytes(run["bytes"]),
            }


CASES = {
    "cil": partial(_case, LARGE, True),
    "cil_unrated": partial(_case, LARGE, False),
    "movielens": partial(_case, SMALL, False),
    "movietweetings": partial(_case, SPARSE, False),
}


def main() -> None:
    parser = table.parser("python -m benchmarks.best", __doc__, CASES, page="docs/method.md")
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    machine = f"{table.machine()}; `--cores {options.cores}`"
    table.run("best", CASES, options.cases or list(CASES), options, options, machine)


if __name__ == "__main__":
    try:
        main()
    except (BlendrecError, OSError) as error:
        sys.exit(str(error))
