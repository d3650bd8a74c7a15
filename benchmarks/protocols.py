"""The public sets of events, each cut as its published or reference scores are."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from blendrec.errors import BlendrecError
from blendrec.reading.ratings import read_ratings
from blendrec.synthetic import synthetic_ratings


class Protocol(NamedTuple):
    """Tables have `user`, `item`, and any `timestamp` and `weight`. Ids are text."""

    train: pd.DataFrame
    test: pd.DataFrame
    n: int = 10
    items: Path | None = None
    repeats: bool = False
    read_too: pd.DataFrame | None = None  # Histories to ask with, if they hold more than `train`.


def data_file(name: str) -> Path:
    path = Path(os.environ.get("BLENDREC_DATA", ""), name).absolute()
    if not path.is_file():
        raise BlendrecError(f"There is no {path}. Set BLENDREC_DATA, or try --quick.")
    return path


def _events(name: str) -> pd.DataFrame:
    table = read_ratings(data_file(name), feedback="events").ratings
    return table.astype({"user": str, "item": str})


def _given(folder: str, **more: object) -> Protocol:
    train, test = (_events(f"{folder}/{part}.csv.gz") for part in ("train", "test"))
    return Protocol(train, test)._replace(**more)


def _latest_tenth(name: str, repeats: bool = False) -> Protocol:
    table = _events(name).sort_values("timestamp", kind="stable")
    cut = int(0.9 * len(table))
    return Protocol(table[:cut], table[cut:], repeats=repeats)


def _as_published() -> Protocol:
    """Published models read each user's second-last event, but are not fitted on it."""
    whole = PROTOCOLS["beauty"]()
    times = whole.train["timestamp"]
    is_earlier = times < times.groupby(whole.train["user"]).transform("max")
    return whole._replace(train=whole.train[is_earlier], read_too=whole.train)


def tiny() -> Protocol:
    table = synthetic_ratings(200, 60, 3000).drop(columns="rating").astype(str)
    table["timestamp"] = 1e9 + np.arange(len(table))
    return Protocol(table[:2700], table[2700:])


RETAIL = "online-retail/transactions.parquet"
PROTOCOLS: dict[str, Callable[[], Protocol]] = {
    "beauty": lambda: _given("beauty", items=data_file("beauty/items.csv.gz")),
    "beauty_as_published": _as_published,
    "epinions": lambda: _given("epinions"),
    "gowalla": lambda: _given("gowalla", n=20),
    "retail": lambda: _latest_tenth(RETAIL),
    "retail_repeats": lambda: _latest_tenth(RETAIL, repeats=True),
    "movietweetings": lambda: _latest_tenth("movietweetings/ratings.dat"),
}
