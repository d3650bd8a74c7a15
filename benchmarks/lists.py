"""Run the workflow on each public set's training events, and score its saved model on the rest."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

import blendrec
from benchmarks import table
from benchmarks.bench import workflow
from benchmarks.protocols import PROTOCOLS, Protocol, tiny
from benchmarks.table import Row, megabytes, seconds
from benchmarks.worker import Found
from blendrec import parallel
from blendrec.blend.lists.scoring import score_test_lists
from blendrec.data.dataset import index_pairs
from blendrec.data.histories import Histories
from blendrec.errors import BlendrecError
from blendrec.evaluation.relevant import Relevant


def scores(model: blendrec.Recommender, protocol: Protocol) -> pd.DataFrame:
    """A row for the blend and each member, on every test user who has a training event."""
    lister, ids = model.lister, (model.catalogue.users, model.catalogue.items)
    if protocol.read_too is not None:
        read, shape = index_pairs(protocol.read_too, *ids), lister.histories.shape[:2]
        lister = replace(lister, histories=Histories.of(read.users, read.items, shape, read.times))
    held_out = Relevant.of(protocol.test, *ids)
    with parallel.threads():
        found = score_test_lists(lister, None, lister.panel.rankers, held_out, protocol.n, "test")
    return found.table.set_index("order")


def _run(protocol: Protocol, out: Path, cores: int) -> Found:
    protocol.train.to_parquet(out / "events.parquet", index=False)
    items = protocol.items and str(protocol.items)
    data = {"ratings": "events.parquet", "queries": None, "items": items}
    return workflow(out, {"data": data, "recommend": {"repeats": protocol.repeats}}, cores)


def _case(name: str, options: Any) -> Iterator[Row]:
    protocol = tiny() if options.quick else PROTOCOLS[name]()
    with TemporaryDirectory() as scratch:
        run = _run(protocol, Path(scratch), options.cores)
        model = blendrec.load(Path(scratch, "results/model"))
    found = scores(model, protocol)
    blend, best = found.iloc[0], found.iloc[1]
    yield {
        "Users": f"{blend['users']:,}",
        "nDCG": f"{blend['ndcg']:.4f} at {protocol.n}",
        "Best member": f"{best['ndcg']:.4f} `{best.name}`",
        "The blend's lead": f"{best['behind_low']:+.4f} to {best['behind_high']:+.4f}",
        "Popularity": f"{found['ndcg']['popularity']:.4f}",
        "Trees": str(len(own.roots) if (own := model.lister.blend.reranker) else 0),
        "CPU": seconds(run["cpu"]),
        "Largest job": megabytes(run["bytes"]),
    }


def main() -> None:
    cases = {name: partial(_case, name) for name in PROTOCOLS}
    parser = table.parser("python -m benchmarks.lists", __doc__, cases, page="docs/lists.md")
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    machine = f"{table.machine()}; `--cores {options.cores}`"
    table.run("lists", cases, options.cases or list(cases), options, options, machine)


if __name__ == "__main__":
    try:
        main()
    except (BlendrecError, OSError) as error:
        sys.exit(str(error))
