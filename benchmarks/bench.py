"""Running measurements: the data sets, a process for each measurement, and the scores."""

import json
import os
import resource
import subprocess
import sys
import time
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from benchmarks.neural import holdout as indexed_holdout
from benchmarks.worker import Data, Found
from blendrec.data.histories import Histories
from blendrec.errors import BlendrecError
from blendrec.evaluation import metrics
from blendrec.evaluation.lists import user_scores
from blendrec.kernels.sparse import Rows
from blendrec.storage.files import read_json
from blendrec.synthetic import write_synthetic

ROOT = Path(__file__).parents[1]
SMALL, SPARSE, LARGE, TINY = "ml-latest-small", "MovieTweetings", "CIL", "synthetic"
FILES = {
    SMALL: "ml-latest-small/ml-latest-small.zip",
    SPARSE: "movietweetings/ratings.dat",
    LARGE: "cil/data_train.csv.zip",
    "queries": "cil/sampleSubmission.csv.zip",
}
POOLS = "OMP", "OPENBLAS", "MKL", "RAYON", "NUMBA", "LK"
ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in POOLS} | {"LK_NUM_BACKEND_THREADS": "1"}


def holdout(path: Path) -> tuple[Data, np.ndarray]:
    """The workflow's default split, and apart from it the held-out values."""
    train, test = indexed_holdout(path)
    shape = np.array([train.n_users, train.n_items])
    return Data(train.users, train.items, train.values, test.users, test.items, shape), test.values


def process(*command: object, cores: int | None = None) -> Found:
    """A command's wall time, and its CPU time with all its children's.

    With `cores`, it may use that many cores alone, whatever threads it starts.
    """
    allowed = sorted(os.sched_getaffinity(0))
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(
        list(map(str, command)),
        cwd=ROOT,
        env=os.environ | (ONE_THREAD if cores else {}),
        preexec_fn=lambda: os.sched_setaffinity(0, allowed[-(cores or 0) :]),
        capture_output=True,
        text=True,
    )
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise BlendrecError(f"{done.args} failed:\n{(done.stdout + done.stderr)[-3000:]}")
    return {"wall": wall, "cpu": sum(after[:2]) - sum(before[:2]), "output": done.stdout}


def workflow(out: Path, config: dict[str, Any], cores: int, *targets: str) -> Found:
    """Snakemake as a whole process, with the records that its jobs left."""
    out.mkdir(parents=True, exist_ok=True)
    (out / "given.yaml").write_text(yaml.safe_dump(config))
    options = "--directory", out, "--configfile", out / "given.yaml", "--cores", cores
    found = process(sys.executable, "-m", "snakemake", *targets, *options)
    return found | records(out)


def records(out: Path) -> Found:
    folder = out / "results/records"
    jobs = {
        str(path.relative_to(folder).with_suffix("")): read_json(path)
        for path in sorted(folder.rglob("*.json"))
    }
    return {"jobs": jobs, "bytes": max(job["peak_bytes"] for job in jobs.values())}


@dataclass
class Bench:
    scratch: Path
    options: Any  # The command line's.
    splits: dict[str, tuple[Data, np.ndarray]] = field(default_factory=dict)
    measured: dict[tuple, Found] = field(default_factory=dict)

    def __post_init__(self) -> None:
        write_synthetic(self.scratch, users=200, items=60, ratings=3000, queries=600)

    def sets(self, *names: str) -> list[str]:
        return [TINY] if self.options.quick else list(names)

    def count(self, full: int) -> int:
        """Iterations or epochs."""
        return min(full, 4) if self.options.quick else full

    def file(self, name: str) -> Path:
        if name == TINY or self.options.quick:
            return self.scratch / f"synthetic_{'queries' if name == 'queries' else 'ratings'}.csv"
        path = Path(os.environ.get("BLENDREC_DATA", ""), FILES[name]).absolute()
        if not path.is_file():
            raise BlendrecError(f"There is no {path}. Set BLENDREC_DATA, or try --quick.")
        if path.suffix != ".zip":
            return path
        with zipfile.ZipFile(path) as archive:
            member = next(x for x in archive.namelist() if x.endswith(("ratings.csv", path.stem)))
            if not (self.scratch / member).exists():
                archive.extract(member, self.scratch)
        return self.scratch / member

    def items(self, name: str) -> pd.DataFrame:
        """The table of items that goes with the ratings, with every cell as text."""
        if name == TINY:
            return pd.DataFrame({"item": range(1, 61), "genres": list("abc") * 20}).astype(str)
        names = ["item", "title", "genres"]
        if name == SPARSE:
            path = self.file(name).with_name("movies.dat")
            return pd.read_csv(path, sep="::", names=names, dtype=str, engine="python")
        with zipfile.ZipFile(Path(os.environ["BLENDREC_DATA"], FILES[name])) as archive:
            return pd.read_csv(archive.open(f"{name}/movies.csv"), dtype=str, header=0, names=names)

    def split(self, name: str) -> tuple[Data, np.ndarray]:
        if name not in self.splits:
            self.splits[name] = holdout(self.file(name))
            np.savez(self.scratch / f"{name}.npz", **self.splits[name][0]._asdict())
        return self.splits[name]

    def measure(self, target: str, data: str, **settings: Any) -> Found:
        """Call `module:function` of this package in a new process. Cases share equal calls."""
        key = target, data, json.dumps(settings, sort_keys=True, default=str)
        if key not in self.measured:
            self.split(data)
            python = sys.executable if target.startswith("ours:") else self.options.peers
            out = self.scratch / "found.npz"
            words = f"benchmarks.{target}", self.scratch / f"{data}.npz", out, key[2]
            process(python, "-m", "benchmarks.worker", *words, cores=settings.get("threads", 1))
            with np.load(out) as arrays:
                self.measured[key] = {name: array[()] for name, array in arrays.items()}
        return self.measured[key]

    def rmse(self, name: str, found: Found, rows: Any = slice(None)) -> str:
        """A pair that a peer cannot score gets the mean, and every score is clipped."""
        data, truth = self.split(name)
        scores = np.nan_to_num(found["predictions"], nan=data.values.mean())
        errors = scores.clip(data.values.min(), data.values.max()) - truth
        return f"RMSE {metrics.rmse(errors[rows]):.5f}"

    def ndcg(self, name: str, top: np.ndarray, liked: float) -> float:
        """Of a table with each user's list as a row, and -1 where a list is short."""
        data, truth = self.split(name)
        keep = (truth > liked) & (data.test_users < len(top))
        relevant = data.test_users[keep], data.test_items[keep]
        wanted = Histories.of(*relevant, tuple(data.shape)).pattern
        users = np.flatnonzero(wanted.counts)
        return mean_ndcg(top[users], wanted.take(users))


def mean_ndcg(top: np.ndarray, relevant: Rows) -> float:
    """`top` has a list for each row of `relevant`, with -1 where it is short."""
    count, n = top.shape
    ones = np.ones(top.size, np.float32)
    lists = Rows(n * np.arange(count + 1), top.astype(np.int32).ravel(), ones, relevant.width)
    return float(user_scores(lists.where(lists.columns >= 0), relevant, n)["ndcg"].mean())
