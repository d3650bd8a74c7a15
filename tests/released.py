"""A model as each release saved it, with its answers, for every later release to open.

At a release, run `python tests/released.py`, and commit the new zip. Never remake an older one.
"""

import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
from every_family import DEFAULTS, MODELS, NO_RANKERS

import blendrec
from blendrec.blend import BLENDERS
from blendrec.data.dataset import index_pairs
from blendrec.models import FAMILIES
from blendrec.synthetic import synthetic_ratings

FOLDER = Path(__file__).parent / "serving" / "released"
SMALL = {"mlp": {"hidden": 4}, "xgboost": {"trees": 5, "depth": 2}, "forest": {"trees": 5}}
BLENDS = {
    "default": {"members": list(DEFAULTS)},
    "families": {"members": [name for name in FAMILIES if name in MODELS]},
} | {method: {"members": ["baseline", "als"], "method": method} | SMALL for method in BLENDERS}
PAIRS = pd.MultiIndex.from_product([[1, 2, 3, 99], [*range(1, 9), 99]], names=["user", "item"])


def members_of(model, table):
    ids = model.catalogue
    return model.ensemble.predict(index_pairs(table, ids.users, ids.items))


def answers(model):
    """Old zips hold these tables, so a question may be added here but not changed."""
    if model.blend is None:
        return {
            "by_chance": model.recommend([1, 2, 99], 3),
            "similar": model.similar([1, 2], 3),
            "folded_in_list": model.fold_in([1, 2, 3]).recommend(n=3),
        }
    pairs = PAIRS.to_frame(index=False)
    members = members_of(model, pairs.astype(str))
    folded = model.fold_in({1: 5, 2: 1, 3: 4, 4: 4, 5: 2})
    return {
        "predictions": model.predict(pairs),
        "members": pd.DataFrame({name: own["prediction"] for name, own in members.items()}),
        "by_chance": model.recommend([1, 2, 99], 3),
        "by_rating": model.recommend([1, 2, 99], 3, "rating"),
        "similar": model.similar([1, 2], 3),
        "leaderboard": model.leaderboard[["model", "rmse", "mae"]],
        "folded_in": folded.predict(pairs[:8].assign(user="new")),
    }


def write(path):
    ratings = synthetic_ratings(24, 16, 220)
    titles = pd.DataFrame({"item": range(1, 17), "title": [f"Synthetic {n}" for n in range(16)]})
    with tempfile.TemporaryDirectory() as folder, ZipFile(path, "x", ZIP_DEFLATED) as archive:
        for name, blend in BLENDS.items():
            config = {"models": {own: MODELS[own] for own in blend["members"]}, "blend": blend}
            config |= {} if name == "default" else NO_RANKERS
            model = blendrec.fit(ratings[:200], config, rated_queries=ratings[200:], items=titles)
            model.save(Path(folder, name, "model"))
            for question, table in answers(model).items():
                table.to_csv(Path(folder, name, f"{question}.csv"), index=False)
        events = ratings.drop(columns="rating").assign(timestamp=1e9 + ratings.index)
        model = blendrec.fit(events, {"recommend": {"repeats": True}}, items=titles)
        model.save(Path(folder, "events", "model"))
        for question, table in answers(model).items():
            table.to_csv(Path(folder, "events", f"{question}.csv"), index=False)
        for file in sorted(own for own in Path(folder).rglob("*") if own.is_file()):
            archive.write(file, file.relative_to(folder))


if __name__ == "__main__":
    if missing := FAMILIES.keys() - MODELS.keys():
        sys.exit(f"Install the torch extra first: the zip needs {', '.join(sorted(missing))}.")
    FOLDER.mkdir(exist_ok=True)
    write(path := FOLDER / f"{version('blendrec')}.zip")
    print(f"Wrote {path}: {path.stat().st_size:,} bytes.")
