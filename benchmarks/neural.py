"""Fit the neural families on the CIL holdout, and print each one's time and RMSE."""

import argparse
import logging
import sys
import time
from pathlib import Path

import numpy as np

from blendrec import parallel
from blendrec.data.dataset import Dataset
from blendrec.data.splits import SplitSettings, make_split
from blendrec.errors import BlendrecError
from blendrec.evaluation import metrics
from blendrec.models import FAMILIES
from blendrec.models.base import Context
from blendrec.models.predictor import Predictor
from blendrec.ratings import Ratings
from blendrec.reading.ratings import read_ratings
from blendrec.runtime.progress import Progress


def holdout(path: Path) -> tuple[Ratings, Ratings]:
    split = make_split("holdout", SplitSettings(), read_ratings(path).ratings)
    data = Dataset.of(split.train, split.extra, includes_queries=False)
    values = split.truth["rating"].to_numpy(np.float32)
    return data.train, data.pairs(split.truth).rated(values, data.users.slots, data.items.slots)


def measure(family: str, train: Ratings, test: Ratings, **settings: object) -> tuple[float, float]:
    """Wall seconds to fit and predict, and the RMSE."""
    params = FAMILIES[family].load().Params(**settings)
    start = time.perf_counter()
    model = Predictor.fit(family, params, train, Context(Progress(family)))
    errors = model.predict(test.pairs())["prediction"] - test.values
    return time.perf_counter() - start, metrics.rmse(errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratings", type=Path, help="Kaggle's data_train.csv, plain or zipped")
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    parser.add_argument("--seeds", type=int, default=1, help="fit with seeds 0, 1, ...")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    train, test = holdout(args.ratings)
    for family in ("deeprec", "lightgcn"):
        # An untimed epoch loads torch, its kernels and ours.
        measure(family, test, test, device=args.device, epochs=1)
        for seed in range(args.seeds):
            seconds, rmse = measure(family, train, test, device=args.device, seed=seed)
            print(f"{family:<9} {args.device}  seed {seed}  {seconds:6.1f} s  RMSE {rmse:.5f}")


if __name__ == "__main__":
    try:
        with parallel.threads(1):
            main()
    except BlendrecError as error:
        sys.exit(str(error))
