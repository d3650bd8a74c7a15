"""Selecting cases, keeping their results, and writing their table into the docs."""

import argparse
import platform
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil

from benchmarks.bench import ROOT, process
from blendrec.errors import BlendrecError
from blendrec.parallel import usable_cores
from blendrec.storage.files import atomic, read_json, write_json

Row = dict[str, str]
Case = Callable[[Any], Iterable[Row]]
VERSIONS = (
    "import sys, importlib.metadata as m; "
    "have = {d.name.lower().replace('_', '-'): d.version for d in m.distributions()}; "
    "print('Python', sys.version.split()[0], end=''); "
    "print(*(f', {x} {have[x]}' for x in sys.argv[1:] if x in have), sep='', end='')"
)


def seconds(value: float) -> str:
    number, unit = (1000 * value, "ms") if value < 1 else (value, "s")
    return f"{number:,.0f} {unit}" if number >= 100 else f"{number:.3g} {unit}"


def megabytes(value: float) -> str:
    return f"{value / 1e6:,.0f} MB"


def ratio(value: float) -> str:
    return f"{value:,.0f}×" if value >= 100 else f"{value:#.3g}×"


def versions(python: object, *packages: str) -> str:
    return process(python, "-c", VERSIONS, *packages)["output"]


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    ours = versions(sys.executable, "blendrec", "numpy", "numba", "pandas", "snakemake", "torch")
    return (
        f"{next(names, platform.machine())}, {usable_cores()} cores, "
        f"{psutil.virtual_memory().total / 1e9:.0f} GB, {platform.system()}; {ours}"
    )


def markdown(results: Mapping[str, Any]) -> str:
    rows = [{"Case": name} | row for name, case in results.items() for row in case["rows"]]
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    places: dict[str, list[str]] = {}
    for name, case in results.items():
        places.setdefault(case["machine"], []).append(f"`{name}`")
    notes = (
        f"{'All cases' if len(places) == 1 else ', '.join(names)} ran on: {place}."
        for place, names in places.items()
    )
    return "\n\n".join(["\n".join(f"| {' | '.join(line)} |" for line in lines), *notes])


def splice(page: str, name: str, table: str) -> str:
    """The page with `table` between the markers of this name."""
    start, end = f"<!-- {name}:start -->", f"<!-- {name}:end -->"
    before, _, rest = page.partition(start)
    _, found, after = rest.partition(end)
    if not found:
        raise BlendrecError(f"The page needs the comments {start} and {end}.")
    return f"{before}{start}\n{table}\n{end}{after}"


def publish(lines: Sequence[Iterable[str]], page: Path | None, name: str) -> None:
    """Print a table whose first line is its header, and put it in the page if one is given."""
    header, *rows = map(list, lines)
    table = "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *rows])
    print(table)
    if page:
        with atomic(page) as partial:
            partial.write_text(splice(page.read_text("utf-8"), name, table), "utf-8")


def parser(
    prog: str, summary: str, cases: Iterable[str], page: str = "docs/performance.md"
) -> argparse.ArgumentParser:
    own = argparse.ArgumentParser(prog, description=summary)
    own.add_argument("cases", nargs="*", metavar="CASE", help=f"any of: {', '.join(cases)}")
    own.add_argument("--quick", action="store_true", help="tiny synthetic data; nothing is kept")
    own.add_argument("--page", type=Path, default=ROOT / page)
    own.add_argument("--results", type=Path, default=ROOT / "benchmarks/measured", metavar="DIR")
    return own


def run(
    name: str, cases: Mapping[str, Case], chosen: Sequence[str], given: Any, options: Any, on: str
) -> None:
    """Each case is saved as it ends, and one that fails does not stop the others."""
    if unknown := set(chosen) - set(cases):
        raise BlendrecError(f"There is no case {min(unknown)}. Choose from: {', '.join(cases)}.")
    path, failed = options.results / f"{name}.json", []
    if not options.quick:
        splice(options.page.read_text("utf-8"), name, "")
    for case in chosen:
        started = time.perf_counter()
        try:
            result = {case: {"machine": on, "rows": list(cases[case](given))}}
        except BlendrecError as error:
            print(f"{case}: {error}", file=sys.stderr)
            failed.append(case)
            continue
        table = markdown(result).partition("\n\n")[0]
        print(f"{table}\n({case} took {time.perf_counter() - started:.0f} s)\n", flush=True)
        if not options.quick:
            kept = (read_json(path) if path.exists() else {}) | result
            kept = {own: kept[own] for own in cases if own in kept}
            write_json(kept, path)
            page = splice(options.page.read_text("utf-8"), name, markdown(kept))
            with atomic(options.page) as partial:
                partial.write_text(page, "utf-8")
    if failed:
        raise BlendrecError(f"These cases failed: {', '.join(failed)}.")
