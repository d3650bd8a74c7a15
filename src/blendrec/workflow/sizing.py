"""What a job asks a cluster for, and refusing models that cannot fit in memory."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow.parquet as pq

from blendrec.data.splits import PERIODS
from blendrec.errors import BlendrecError
from blendrec.evaluation.differences import MOST_MODELS
from blendrec.models.base import Params
from blendrec.rankers.base import RankerParams
from blendrec.reading.parts import files_of
from blendrec.runtime.cost import Cost, Shape
from blendrec.runtime.memory import MIB, memory_limit, own_limit, require_memory
from blendrec.runtime.slurm import Destination, largest_node
from blendrec.stages.base import StageParams
from blendrec.storage.files import read_json
from blendrec.tuning.space import Budget

DATA = Path("results/data")
START = Cost(bytes=2.2e9, seconds=120)
"""Python, its libraries, compiling kernels, and the largest optional similarity matrix."""
TIME_MARGIN = 3
SMALL = 300_000  # Ratings.
DEFAULT_PARTITION = Destination()


def data_shape() -> Shape:
    """Of the ratings as last read; the smallest there is until then."""
    if not (DATA / "summary.json").exists():
        return Shape(1, 1, 1)
    summary = read_json(DATA / "summary.json")
    return Shape(summary["users"], summary["items"], summary["ratings"])


def known_shape() -> Shape:
    """With every further pair that a job may hold, counted as a rating."""
    paths = (DATA / f"{name}.parquet" for name in ("unrated", "queries", "interactions"))
    users, items, ratings = data_shape()
    more = sum(pq.read_metadata(path).num_rows for path in paths if path.exists())
    return Shape(users, items, ratings + more)


def reading_cost(paths: Iterable[str]) -> Cost:
    """From the files' sizes. Any but plain text is taken to be packed sixfold."""
    plain = ".csv", ".tsv", ".txt", ".dat", ".data"
    files = (*files_of(Path(path)) for path in paths)
    size = sum(x.stat().st_size * (1 if x.suffix in plain else 6) for x in files)
    return Cost(10 * size, 2e-7 * size)


def tables_cost(columns: int = 0) -> Cost:
    """Of holding the data, and `columns` models' predictions."""
    users, items, ratings = known_shape()
    return Cost(
        (100 + 50 * columns) * ratings + 500 * (users + items), 2e-6 * (4 + columns) * ratings
    )


def lists_cost() -> Cost:
    """Of scoring every item for every user."""
    users, items, _ = data_shape()
    return Cost(2000 * (users + items), 1e-2 * users + 1e-8 * (users + items) * items)


def examples_cost() -> Cost:
    """Of the candidates that a blend of rankers learns from, whose number is bounded."""
    return Cost(min(2e9, 2e5 * data_shape().users), min(300, 0.03 * data_shape().users))


def ranker_cost(params: RankerParams) -> Cost:
    return params.cost(known_shape())


def stage_cost(stage: StageParams) -> Cost:
    return stage.cost(known_shape() if stage.reads_known else data_shape())


def model_cost(params: Params) -> Cost:
    """A fit holds its stages, though it does not spend their time."""
    own = params.cost(data_shape())
    held = sum(stage_cost(stage).bytes for stage in params.stages().values())
    return Cost(own.bytes + held, own.seconds)


def differences_cost(models: int) -> Cost:
    return Cost(16 * min(models, MOST_MODELS) * data_shape().users, 0)


def search_cost(trials: Sequence[Cost], budget: Budget) -> Cost:
    """As if each trial were the dearest of these, and were fitted on every period of the lists."""
    each = PERIODS * max(own.seconds for own in trials)
    seconds = min(budget.trials * each, 60 * (budget.minutes or math.inf) + each)
    return Cost(max(own.bytes for own in trials), seconds)


def job_limit(on_cluster: bool, destination: Destination = DEFAULT_PARTITION) -> float:
    """The most bytes that a job can get."""
    if on_cluster:
        return min(largest_node(destination).bytes, own_limit() or math.inf)
    return memory_limit()


def job_threads(
    wanted: int, cores: int, on_cluster: bool, destination: Destination = DEFAULT_PARTITION
) -> int:
    """Slurm would keep a job that no node has the cores for waiting for ever.

    On small data, starting Python is much of a job, so two jobs side by side use the cores better.
    """
    if on_cluster:
        return int(min(wanted, largest_node(destination).cores))
    return wanted if data_shape().ratings > SMALL else max(1, min(wanted, cores // 2))


def megabytes(costs: Iterable[Cost], attempt: int, limit: float) -> int:
    """Never above the limit, so that the margin cannot make a job impossible to place."""
    return int(min(attempt * (START.bytes + sum(cost.bytes for cost in costs)), limit) / MIB)


def minutes(costs: Iterable[Cost], attempt: int) -> int:
    seconds = START.seconds + sum(cost.seconds for cost in costs)
    return math.ceil(attempt * TIME_MARGIN * seconds / 60)


def refusal(name: str, params: Params, limit: float) -> str:
    """Why a model is too large to run, or nothing."""
    shape = data_shape()
    try:
        require_memory(f"The model {name}", params.cost(shape).bytes, shape, limit)
        for own in params.stages().values():
            require_memory(f"The {own.stage} stage of {name}", own.cost(shape).bytes, shape, limit)
    except BlendrecError as error:
        return str(error)
    return ""
