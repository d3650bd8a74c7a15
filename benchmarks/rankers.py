"""Time and score each ranker against those of implicit, irspack and RecTools, on the same rows."""

import json
import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from benchmarks import table
from benchmarks.bench import mean_ndcg, process
from benchmarks.protocols import PROTOCOLS, Protocol, tiny
from benchmarks.table import Row, ratio, seconds
from benchmarks.worker import Data, Found, clock
from blendrec import parallel
from blendrec.blend.lists.blend import ListBlend
from blendrec.blend.lists.panel import Panel
from blendrec.blend.lists.top import Lister, as_rows, top_lists
from blendrec.config import Config, preset
from blendrec.data.dataset import Dataset
from blendrec.data.histories import Histories
from blendrec.data.ids import stack_pairs
from blendrec.errors import BlendrecError
from blendrec.evaluation.relevant import Relevant
from blendrec.rankers import RANKERS
from blendrec.rankers.base import FittedRanker


class Peer(NamedTuple):
    ranker: str  # Ours.
    library: str
    model: str
    tried: list[dict[str, Any]]


def _each(key: str, values: list[Any], **fixed: Any) -> list[dict[str, Any]]:
    return [fixed | {key: value} for value in values]


ALS = {"factors": 64, "iterations": 8, "alpha": 10, "random_state": 0}
IALS = {"n_components": 64, "train_epochs": 8, "alpha0": 0.1, "nu": 0, "n_threads": 1}
SASREC = {"n_factors": 64, "n_heads": 2, "session_max_len": 20, "dropout_rate": 0.3, "epochs": 40}
PEERS = [
    Peer("ease", "irspack", "DenseSLIMRecommender", _each("reg", [100, 400, 1600])),
    Peer("ease", "rectools", "EASEModel", _each("regularization", [400])),
    Peer(
        "walk",
        "irspack",
        "RP3betaRecommender",
        _each("beta", [0.1, 0.3, 0.5], alpha=0.6, top_k=200),
    ),
    Peer("walk", "implicit", "bm25", _each("K", [20, 200])),
    Peer("neighbours", "irspack", "CosineUserKNNRecommender", _each("top_k", [50, 200, 500])),
    Peer("ials", "implicit", "als", _each("regularization", [3, 30, 100], **ALS)),
    Peer("ials", "irspack", "IALSRecommender", _each("reg", [0.3, 3, 10], **IALS)),
    Peer("graph", "irspack", "TruncatedSVDRecommender", _each("n_components", [16, 64, 256])),
    Peer("graph", "rectools", "PureSVDModel", _each("factors", [16, 64])),
    Peer("trending", "rectools", "PopularModel", _each("latest", [0.02, 0.1, 1])),
]
# With the full softmax, 40 epochs take over two hours on a core.
SASREC |= {"loss": "sampled_softmax", "n_negatives": 32, "lr": 0.003, "deterministic": True}
NEXT = Peer("next_item", "rectools", "SASRecModel", [SASREC])
MOST_DENSE = 10_000  # Items, for a peer's dense inverse.


def ours(data: Data, model: str, n: int, repeats: bool, settings: dict[str, Any]) -> Found:
    """As `peer_rankers` does it, with a default ranker. The first round loads the kernels."""
    family, params, _ = Config(preset(None, {"rankers": {model: {"family": model}}})).rankers[model]
    times = data.values if np.ptp(data.values) else None
    for rows in slice(2000), slice(None):
        when = None if times is None else times[rows]
        train = Histories.of(data.users[rows], data.items[rows], tuple(data.shape), when)
        with parallel.threads(1), clock() as found:
            fitted = FittedRanker(family, RANKERS[family].load().fit(params, train, None))
            lister = Lister(
                train, Panel.of({model: fitted}, train, None, repeats), ListBlend.of_one(model)
            )
            users = np.arange(len(train) if rows.stop is None else 9)
            lists = as_rows(top_lists(lister, None, users, n), len(users), train.n_items)
    top = np.full((len(lists), n), -1)
    top[lists.owners(), lists.ranks()] = lists.columns
    return found | {"lists": top}


class Contest:
    """One set's distinct training pairs, each at its last time, and the known users' test items."""

    def __init__(self, protocol: Protocol, scratch: Path, options: Any) -> None:
        self.protocol, self.scratch, self.options = protocol, scratch, options
        table = protocol.train.drop_duplicates(["user", "item"], keep="last")
        data = Dataset.of(table, stack_pairs([]))
        train, none = data.train, np.empty(0)
        times = np.zeros(len(train)) if train.times is None else train.times
        arrays = Data(train.users, train.items, times, none, none, np.array(train.shape[:2]))
        np.savez(scratch / "data.npz", **arrays._asdict())
        test = Relevant.of(protocol.test, data.users, data.items)
        test = test.where(test.open_to_lists(data.histories, protocol.repeats))
        self.test, self.n_items = (
            test.take(np.flatnonzero(test.users < len(data.users))),
            len(data.items),
        )

    def measure(
        self, python: Any, target: str, model: str, settings: dict[str, Any]
    ) -> tuple[float, float]:
        """nDCG and CPU seconds, in a process of its own on one core."""
        given = {"model": model, "n": self.protocol.n, "repeats": self.protocol.repeats}
        files = self.scratch / "data.npz", self.scratch / "found.npz"
        words = f"benchmarks.{target}", *files, json.dumps(given | {"settings": settings})
        files[1].unlink(missing_ok=True)  # A peer that is stopped may still exit with 0.
        process(python, "-m", "benchmarks.worker", *words, cores=1)
        with np.load(files[1]) as found:
            return mean_ndcg(found["lists"][self.test.users], self.test.items), float(found["cpu"])

    def row(self, peer: Peer) -> Row:
        python = self.options.rectools if peer.library == "rectools" else self.options.peers
        score, cpu = self.measure(sys.executable, "rankers:ours", peer.ranker, {})
        target = f"peer_rankers:{peer.library}"
        theirs, their_cpu = max(self.measure(python, target, peer.model, own) for own in peer.tried)
        return {
            "Ranker": f"`{peer.ranker}`",
            "Ours": seconds(cpu),
            "Peer": f"{peer.library} {re.sub('Recommender|Model', '', peer.model)}",
            "Tried": str(len(peer.tried)),
            "Peer's": seconds(their_cpu),
            "Peer ÷ ours": ratio(their_cpu / cpu),
            "Our nDCG": f"{score:.4f}",
            "Peer's nDCG": f"{theirs:.4f}",
        }


def _case(name: str, peers: list[Peer], options: Any) -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        contest = Contest(tiny() if options.quick else PROTOCOLS[name](), Path(scratch), options)
        for peer in peers:
            if peer.ranker != "ease" or contest.n_items <= MOST_DENSE:
                yield contest.row(peer)


def main() -> None:
    cases = {name: partial(_case, name, PEERS) for name in ("epinions", "retail", "gowalla")}
    cases["sasrec"] = partial(_case, "beauty", [NEXT])
    parser = table.parser("python -m benchmarks.rankers", __doc__, cases)
    for flag, file in ("--peers", "requirements.txt"), ("--rectools", "rectools.txt"):
        has = f"the interpreter that has benchmarks/{file}"
        parser.add_argument(flag, default=sys.executable, metavar="PYTHON", help=has)
    options = parser.parse_args()
    peers = table.versions(options.peers, "implicit", "irspack")
    more = table.versions(options.rectools, "rectools", "torch")
    machine = f"{table.machine()}. Peers: {peers}; {more}"
    table.run("rankers", cases, options.cases or list(cases), options, options, machine)


if __name__ == "__main__":
    try:
        main()
    except (BlendrecError, OSError) as error:
        sys.exit(str(error))
