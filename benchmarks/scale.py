"""Run the real workflow on synthetic ratings of growing size, with time and memory per job."""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from benchmarks import table
from benchmarks.bench import process, workflow
from benchmarks.made_up import Tables, date, describe
from benchmarks.table import Row, megabytes, ratio, seconds
from benchmarks.worker import Found
from blendrec.config import preset
from blendrec.errors import BlendrecError
from blendrec.settings import merged


class Size(NamedTuple):
    users: int
    items: int
    ratings: int
    queries: int = 0


CIL = Size(10_000, 1_000, 1_200_000, 1_200_000)
TINY = Size(200, 60, 3_000, 600)
SPARSE = Size(1_000_000, 200_000, 5_000_000)
AS_EVENTS = {"data": {"feedback": "events"}}
SWEEPS = 5
MODEL = "results/model"


def _run(
    options: Any,
    size: Size,
    config: dict[str, Any],
    *targets: str,
    described: Tables | None = None,
    dated: bool = False,
) -> Found:
    with TemporaryDirectory() as scratch:
        out, flags = Path(scratch), (f"--{key}={value}" for key, value in size._asdict().items())
        process(sys.executable, "-m", "blendrec.synthetic", out / "data", *flags)
        queries = "data/synthetic_queries.csv" if size.queries else None
        files = {"data": {"ratings": "data/synthetic_ratings.csv", "queries": queries}}
        if described:
            files["data"] |= describe(out / "data", described)
        elif dated:
            date(out / "data", np.random.default_rng(0))
        return workflow(out, merged(config, files), options.cores, *targets)


def _measure(
    options: Any, size: Size, config: dict[str, Any], *targets: str, shrink: int = 1
) -> tuple[Size, Found]:
    """A tiny run comes first, to fill numba's cache. Under --quick it is the only one."""
    tiny = TINY._replace(ratings=TINY.ratings // shrink, queries=TINY.queries * bool(size.queries))
    found = _run(options, tiny, config, *targets)
    return (tiny, found) if options.quick else (size, _run(options, size, config, *targets))


def _rows(size: Size, found: Found, base: Found | None = None) -> Iterator[Row]:
    """The whole run, and then each job."""

    def figures(run: Found) -> dict[str, tuple[float, float, float]]:
        keys = "seconds", "cpu_seconds", "peak_bytes"
        jobs = {name: tuple(job[key] for key in keys) for name, job in run["jobs"].items()}
        return {"": (run["wall"], run["cpu"], run["bytes"])} | jobs

    whole = f"**{size.ratings:,} synthetic ratings, {size.users:,} × {size.items:,}**"
    before = figures(base) if base else {}
    for name, (wall, cpu, peak) in figures(found).items():
        growth = [
            ratio(now / then)
            for now, then in zip((wall, cpu, peak), before.get(name, ()), strict=False)
        ]
        yield {
            "Job": name or whole,
            "Wall": seconds(wall),
            "CPU": seconds(cpu),
            "Peak memory": megabytes(peak),
            "Growth of each": ", ".join(growth),
        }


def tenfold(options: Any) -> Iterator[Row]:
    """The default run at CIL's size, and at ten times its users, items and ratings."""
    size, base = _measure(options, CIL, {}, shrink=2)
    yield from _rows(size, base)
    yield from _rows(*_measure(options, Size(*(10 * count for count in CIL)), {}), base)


def netflix(options: Any) -> Iterator[Row]:
    """Reading, splitting, the pattern stage and a few sweeps of the first default member."""
    name = preset(None)["blend"]["members"][0]
    config = {"models": {name: {"iterations": SWEEPS}}}
    target = f"results/predictions/{name}/holdout.parquet"
    return _rows(*_measure(options, Size(480_000, 17_770, 100_000_000), config, target))


def sparse(options: Any) -> Iterator[Row]:
    """The default run on a very sparse catalogue."""
    return _rows(*_measure(options, SPARSE, {}))


def events(options: Any) -> Iterator[Row]:
    """The default run on dated events, and on ten times their users, items and number."""
    size = Size(*TINY[:3]) if options.quick else Size(12_000, 5_000, 300_000)
    base = _run(options, size, AS_EVENTS, dated=True)
    yield next(_rows(size, base))
    size = Size(*(10 * count for count in size))
    yield next(_rows(size, _run(options, size, AS_EVENTS, dated=True), base))


def sparse_events(options: Any) -> Iterator[Row]:
    """The default run on the very sparse catalogue, without its ratings."""
    size = Size(*TINY[:3]) if options.quick else SPARSE
    yield next(_rows(size, _run(options, size, AS_EVENTS)))


def signals(options: Any) -> Iterator[Row]:
    """The fit of the saved model, without and with times and features, at three sizes."""
    sizes = [Size(3_000, 1_000, 100_000), Size(*CIL[:3]), Size(*(10 * count for count in CIL[:3]))]
    _run(options, TINY, {}, MODEL, described=Tables(TINY.items, words=5))
    for size in [TINY] if options.quick else sizes:
        chains = {name: own for name, own in preset(None)["models"].items() if "iterations" in own}
        share = 4 if size is sizes[-1] else 1
        config = {
            "models": {x: {"iterations": own["iterations"] // share} for x, own in chains.items()}
        }
        plain = _run(options, size, config, MODEL)
        full = _run(options, size, config, MODEL, described=Tables(size.items, words=30))
        yield next(_rows(size, plain))
        yield next(_rows(size, full, plain)) | {"Job": "The same with times and features"}


def text(options: Any) -> Iterator[Row]:
    """The default run on a catalogue of a million items, each with 100 words."""
    size, listed = (TINY, 300) if options.quick else (Size(10_000, 50_000, 500_000), 1_000_000)
    return _rows(size, _run(options, size, {}, described=Tables(listed, words=100)))


def main() -> None:
    every = tenfold, netflix, sparse, events, sparse_events, signals, text
    cases = {case.__name__: case for case in every}
    parser = table.parser("python -m benchmarks.scale", __doc__, cases)
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    machine = f"{table.machine()}; `--cores {options.cores}`"
    table.run("scale", cases, options.cases or list(cases), options, options, machine)


if __name__ == "__main__":
    try:
        main()
    except (BlendrecError, OSError) as error:
        sys.exit(str(error))
