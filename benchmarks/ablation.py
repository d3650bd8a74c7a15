"""What each part of the default blend is worth. Rewrites the table in docs/method.md."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.bench import LARGE, ROOT, SMALL, SPARSE, Bench
from benchmarks.table import publish
from blendrec import parallel
from blendrec.blend.scoring import HeldOut, score_blend
from blendrec.config import Config, preset
from blendrec.data.predictions import line_up
from blendrec.data.splits import Split, SplitSettings, make_split
from blendrec.errors import BlendrecError
from blendrec.evaluation import metrics
from blendrec.reading.pairs import read_pairs
from blendrec.reading.ratings import read_ratings
from blendrec.settings import merged
from blendrec.steps.fitting import build_stage, fit_model

ORDINAL, GAUSSIAN, NEIGHBOURS = "pattern_ordinal", "pattern_gaussian", "item_neighbours"
OPTIONS = ("pattern_priors", "pair_features", "noise_scales", "user_cutpoints")
DEFAULT = [ORDINAL, GAUSSIAN, NEIGHBOURS, "biases"]

# A label, the models, and the method that blends them, if any.
ROWS: list[tuple[str, list[str], str | None]] = [
    ("Probit with both implicit blocks, the paper's best model", ["implicit"], None),
    ("`pattern_priors` instead of the implicit blocks", [OPTIONS[0]], None),
    *((f"+ `{option}`", [option], None) for option in OPTIONS[1:-1]),
    (f"+ `{OPTIONS[-1]}`: this is `{ORDINAL}`", [ORDINAL], None),
    ("+ `neighbours`, weighed by the varying blend", [ORDINAL], "varying"),
    (f"+ `{GAUSSIAN}`", [ORDINAL, GAUSSIAN], "varying"),
    (f"+ `{NEIGHBOURS}`", DEFAULT[:3], "varying"),
    ("**+ `biases`: the default**", DEFAULT, "varying"),
    ("The default members with `method: linear`", DEFAULT, "linear"),
    ("The default + the first row + `als`", [*DEFAULT, "implicit", "als"], "varying"),
]


def _config(quick: bool) -> Config:
    given = preset(None)
    if quick:
        given = merged(given, {"models": {name: {"iterations": 10} for name in DEFAULT[:2]}})
    plain = {key: given["models"][ORDINAL][key] for key in ("family", "likelihood", "iterations")}
    steps = {
        name: plain | dict.fromkeys(OPTIONS[: at + 1], True) for at, name in enumerate(OPTIONS)
    }
    others = {"implicit": plain | {"implicit": ["user", "item"]}, "als": {"family": "als"}}
    return Config(merged(given, {"models": steps | others}))


def _splits(bench: Bench) -> Iterator[tuple[str, Split, bool]]:
    """A column's title, its split, and whether the queries are rated."""
    ratings, usual = read_ratings(bench.file(LARGE)).ratings, SplitSettings()
    queries = read_pairs(bench.file("queries")).pairs
    outer = make_split("holdout", usual, ratings, rated_queries=queries)
    inner = SplitSettings(holdout=0.15, seed=1)
    yield "CIL, inner split", make_split("holdout", inner, outer.train, (), outer.extra), True
    yield "CIL, holdout", outer, True
    yield "CIL, holdout, training pairs only", make_split("holdout", usual, ratings), False
    for name in SMALL, SPARSE:
        ratings = read_ratings(bench.file(name)).ratings.drop(columns="timestamp")
        yield f"{name}, holdout", make_split("holdout", usual, ratings), False


def _column(config: Config, split: Split, rated: bool) -> Iterator[float]:
    pattern = config.models[ORDINAL].params.stages()["pattern"]
    built = build_stage("pattern", pattern, rated, {}, split.train, split.extra)["folder"]
    frames: dict[str, Any] = {}
    for _, names, method in ROWS:
        for name in set(names) - set(frames):
            family, params, _ = config.models[name]
            stages = {"pattern": built} if "pattern" in params.stages() else {}
            frames[name] = fit_model(
                label=name,
                family=family,
                params=params,
                keep=False,
                held_out=True,
                tables={},
                train=split.train,
                extra=split.extra,
                stages=stages,
                target=split.truth[["user", "item"]],
            )["predictions"]
        members = line_up({name: frames[name] for name in names}, split.truth)
        if method:
            settings = config.blend.model_copy(update={"method": method})
            yield score_blend(HeldOut(members, split.truth, "holdout"), settings)[0]["rmse"]
        else:
            yield metrics.rmse(members[names[0]]["prediction"] - split.truth["rating"].to_numpy())


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="tiny synthetic data; nothing is kept")
    options = parser.parse_args()
    config, columns = _config(options.quick), {"Step": [row[0] for row in ROWS]}
    with tempfile.TemporaryDirectory() as scratch, parallel.threads():
        for title, split, rated in _splits(Bench(Path(scratch), options)):
            print(title, file=sys.stderr)
            columns[title] = [f"{score:.4f}" for score in _column(config, split, rated)]
    page = None if options.quick else ROOT / "docs/method.md"
    publish([columns, *zip(*columns.values(), strict=True)], page, "ablation")


if __name__ == "__main__":
    try:
        main()
    except BlendrecError as error:
        sys.exit(str(error))
