"""What `update` gains and costs beside a full fit, and what a server's requests take."""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import psutil

import blendrec
from benchmarks import table
from benchmarks.bench import FILES, LARGE, SMALL
from benchmarks.protocols import PROTOCOLS, data_file, tiny
from benchmarks.table import Row, megabytes, ratio, seconds
from blendrec import Recommender
from blendrec.data.splits import SplitSettings, make_split
from blendrec.errors import BlendrecError
from blendrec.evaluation.metrics import rmse
from blendrec.reading.ratings import read_ratings

MONTH = 30 * 86_400
REASONS, EXPLAINED_USERS = 3, 40
SINGLES, REQUESTS, MANY_REQUESTS = 1_000, 300, 100_000


class Case(NamedTuple):
    earlier: pd.DataFrame
    later: pd.DataFrame
    score: Callable[[Recommender], float]


def _of_ratings(name: str) -> Case:
    ratings = read_ratings(data_file(FILES[name])).ratings
    split = make_split("holdout", SplitSettings(), ratings)
    train = split.train.sample(frac=1, random_state=0).astype({"user": str, "item": str})
    asked, cut = split.truth.drop(columns="rating"), len(train) // 4

    def score(model: Recommender) -> float:
        return rmse((model.predict(asked)["prediction"] - split.truth["rating"]).to_numpy())

    return Case(train[cut:], train[:cut], score)


def _of_events(train: pd.DataFrame, test: pd.DataFrame, is_later: pd.Series) -> Case:
    """Every model is scored on the same users, and the items that none of them has seen."""
    seen = pd.MultiIndex.from_frame(train[["user", "item"]])
    wanted = test.set_index(["user", "item"]).index.unique().difference(seen)
    counts = wanted.to_frame(index=False)["user"].value_counts()
    counts = counts[counts.index.isin(train["user"])]
    discounts = 1 / np.log2(np.arange(10) + 2)
    best = pd.Series(discounts.cumsum()[np.minimum(counts, 10) - 1], counts.index)

    def score(model: Recommender) -> float:
        lists = model.recommend(counts.index)
        hits = lists[pd.MultiIndex.from_frame(lists[["user", "item"]]).isin(wanted)]
        return (discounts[hits["rank"] - 1] / best[hits["user"]].to_numpy()).sum() / len(best)

    return Case(train[~is_later], train[is_later], score)


def _retail(quick: bool) -> Case:
    protocol = tiny() if quick else PROTOCOLS["retail"]()
    times = protocol.train["timestamp"]
    return _of_events(
        protocol.train, protocol.test, times > times.max() - (300 if quick else MONTH)
    )


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def _row(what: str, found: str) -> Row:
    return {"Measured": what, "Result": found}


def _gains(case: Case, model: Recommender) -> Iterator[Row]:
    full, full_cpu = _timed(lambda: blendrec.fit(pd.concat([case.earlier, case.later])))
    updated, cpu = _timed(lambda: model.update(case.later, refit=True))
    before, after, best = map(case.score, (model, updated, full))
    yield _row("Before, updated, full fit", f"{before:.4f}, {after:.4f}, {best:.4f}")
    yield _row("Gained", f"{(after - before) / (best - before):.0%}")
    yield _row(
        "CPU: update, full fit", f"{seconds(cpu)}, {seconds(full_cpu)}: {cpu / full_cpu:.0%}"
    )
    rows, singly = case.later[:SINGLES], model
    for at in range(len(rows)):
        singly = singly.update(rows[at : at + 1])
    scores = map(case.score, (singly, model.update(rows, refit=True)))
    yield _row("One by one, as a batch", ", ".join(f"{own:.4f}" for own in scores))


def _median(work: Callable[[Any], Any], given: list[Any]) -> str:
    times = []
    for own in given:
        started = time.perf_counter()
        work(own)
        times.append(time.perf_counter() - started)
    return seconds(float(np.median(times)))


def _two_threads(work: Callable[[Any], Any], given: list[Any]) -> str:
    """How many times as many they serve."""
    times = []
    for threads in 1, 2:
        started = time.perf_counter()
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda part: [work(own) for own in part], [given] * 4))
        times.append(time.perf_counter() - started)
    return ratio(times[0] / times[1])


def _growth(model: Recommender, later: pd.DataFrame, count: int) -> str:
    """After the first tenth. Every twentieth is a new row and its list, and the rest are ready."""
    ready, changing = (model.catalogue.users.strings[start::2] for start in (0, 1))
    later, sizes = later[later["user"].isin(changing)], []
    for at in range(count):
        if at in (count // 10, count - 1):
            sizes.append(psutil.Process().memory_info().rss)
        user = ready[at % len(ready)]
        if at % 20 == 0:
            row = later.iloc[[at // 20 % len(later)]]
            model, user = model.update(row), row["user"].iloc[0]
        model.recommend_arrays(user)
    return megabytes(sizes[1] - sizes[0])


def _requests(model: Recommender, later: pd.DataFrame, quick: bool) -> Iterator[Row]:
    known = model.catalogue.users.strings
    users = np.random.default_rng(0).choice(known, REQUESTS).tolist()
    later = later[later["user"].isin(known) & later["item"].isin(model.catalogue.items.strings)]
    rows = [later[at : at + 1] for at in np.linspace(0, len(later) - 1, REQUESTS, dtype=int)]
    worked_out = partial(model.recommend_arrays, exclude=[])

    def update_and_list(row: pd.DataFrame) -> None:
        model.update(row).recommend_arrays(row["user"].iloc[0])

    times = (_median(work, users) for work in (model.recommend_arrays, worked_out))
    yield _row("A list: ready, worked out", ", ".join(times))
    speeds = (_two_threads(work, users) for work in (model.recommend_arrays, worked_out))
    yield _row("The same on two threads", ", ".join(speeds))
    times = (_median(update_and_list, x) for x in (rows, [x.assign(user="new") for x in rows]))
    yield _row("An update and its list: known user, new user", ", ".join(times))
    count = REQUESTS if quick else MANY_REQUESTS
    yield _row(f"Memory's growth over {count:,} requests", _growth(model, later, count))


def _reasons(model: Recommender, train: pd.DataFrame, count: int) -> Row:
    """How often an item's score falls further without its reasons than without as many others."""
    rng, wins = np.random.default_rng(0), []
    histories = [own for _, own in train.groupby("user") if own["item"].nunique() > 2 * REASONS]
    for at in rng.permutation(len(histories))[:count]:
        history = histories[at].drop(columns="user")

        def score(item: str, without: Any, history: pd.DataFrame = history) -> float:
            own = model.fold_in(history[~history["item"].isin(without)])
            found = own.recommend_arrays("new", n=200)
            return found["score"][found["item"] == item].sum()

        listed = model.fold_in(history).recommend_arrays("new", reasons=REASONS)
        for item, reasons in zip(listed["item"], listed["reason_items"], strict=True):
            if reasons:
                others = rng.permutation(sorted({*history["item"]} - {*reasons}))[: len(reasons)]
                wins.append(score(item, reasons) < score(item, others))
    return _row("Reasons that matter more than other items", f"{np.mean(wins):.0%} of {len(wins)}")


def _saved(model: Recommender) -> Recommender:
    with TemporaryDirectory() as scratch:
        model.save(Path(scratch))
        return blendrec.load(scratch)


def _case(make: Callable[[], Case], options: Any) -> Iterator[Row]:
    case = _retail(quick=True) if options.quick else make()
    blendrec.fit(case.earlier[:2000])  # It loads the kernels.
    model = _saved(blendrec.fit(case.earlier))
    yield from _gains(case, model)
    yield from _requests(model, case.later, options.quick)
    yield _reasons(model, case.earlier, 2 if options.quick else EXPLAINED_USERS)


def gowalla(options: Any) -> Iterator[Row]:
    protocol = tiny() if options.quick else PROTOCOLS["gowalla"]()
    return _requests(_saved(blendrec.fit(protocol.train)), protocol.test, options.quick)


def main() -> None:
    cases: dict[str, table.Case] = {
        "ml-latest-small": partial(_case, partial(_of_ratings, SMALL)),
        "cil": partial(_case, partial(_of_ratings, LARGE)),
        "retail": partial(_case, partial(_retail, quick=False)),
        "gowalla": gowalla,
    }
    parser = table.parser("python -m benchmarks.updates", __doc__, cases, page="docs/serving.md")
    options = parser.parse_args()
    table.run("updates", cases, options.cases or list(cases), options, options, table.machine())


if __name__ == "__main__":
    try:
        main()
    except (BlendrecError, OSError) as error:
        sys.exit(str(error))
