"""The models of blendrec 0.1.0, and their migration to format 2.

Each part is a folder with a `state.json`, in which `{"array": NAME}` stands for `NAME.npy`. The
manifest has the score, and the SHA-256 of every other file.
"""

import hashlib
import json
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.serving.saved.archive import DamageError


def read(folder: Path, manifest: dict[str, Any]) -> dict[str, Any]:
    def content(name: str) -> bytes:
        found = (folder / name).read_bytes()
        if hashlib.sha256(found).hexdigest() != manifest["files"].get(name):
            raise DamageError(f"{name} has changed since it was saved.")
        return found

    def part(name: str) -> Any:
        def with_array(own: dict[str, Any]) -> Any:
            if own.keys() != {"array"}:
                return own
            return np.load(BytesIO(content(f"{name}/{own['array']}.npy")), allow_pickle=False)

        return json.loads(content(f"{name}/state.json"), object_hook=with_array)

    if not {"files", "score"} <= manifest.keys():
        raise DamageError("its manifest is incomplete.")
    facts, blend = json.loads(content("members.json")), json.loads(content("blend/blend.json"))
    members = {
        name: {
            "family": family,
            "model": part(f"members/{name}/model"),
            "support": part(f"members/{name}/support"),
        }
        for name, family in facts["families"].items()
    }
    return {
        "catalogue": part("catalogue"),
        "blend": blend | {"blender": part("blend/blender")},
        "score": manifest["score"],
        "members": members,
        "patterns": {key: part(f"patterns/{key}") for key in set(facts["uses"].values())},
        "uses": facts["uses"],
    }


def _links(targets: Ints, strengths: Floats, owners: Ints, count: int, damping: float) -> Any:
    """From two tables that have a line for each of the `owners`, who are sorted."""
    starts = targets.shape[1] * np.searchsorted(owners, np.arange(count + 1))
    columns, values = targets.astype(np.int32).ravel(), strengths.astype(np.float32).ravel()
    rows = {"starts": starts, "columns": columns, "values": values, "width": count}
    return {"links": rows, "fade": 0.0, "damping": damping}


def _lister(picker: dict[str, Any]) -> dict[str, Any]:
    """Its score was the sum of three parts, each of which is a ranker's, with the same values."""
    seen, head, inverse = picker["seen"], picker["ease"]["head"], picker["ease"]["inverse"]
    count, events, order = seen["width"], len(seen["columns"]), np.argsort(head)
    weights = (-inverse / inverse.diagonal())[order]
    rankers = {
        "ease": _links(np.tile(head, (len(head), 1)), weights, head[order], count, damping=0.0),
        "walk": _links(picker["links"], picker["strengths"], np.arange(count), count, damping=0.5),
        "trending": {"shares": picker["priors"], "other_spans": {}, "damping": 1.0},
    }
    return {
        "histories": {
            "events": seen | {"values": np.ones(events, np.float32)},
            "lags": np.zeros(events, np.int32),
            "ages": np.zeros(events, np.float32),
            "is_latest": np.ones(events, bool),
            "is_timed": False,
        },
        "panel": {
            "rankers": {name: {"family": name, "ranker": own} for name, own in rankers.items()},
            "popular": picker["popular"],
            "item_counts": np.bincount((picker["shared"] or seen)["columns"], minlength=count),
            "item_ages": np.zeros(count, np.float32),
            "repeats": False,
        },
        "blend": {key: dict.fromkeys(rankers, 1.0) for key in ("weights", "new_weights")},
        "liked": picker["liked"],
        "hit_damping": 0.0,
    }


def migrate(old: dict[str, Any]) -> dict[str, Any]:
    members, uses = old["members"], old["uses"]
    for name, member in members.items():
        member["stage_keys"] = {"pattern": f"pattern/{uses[name]}"} if name in uses else {}
        if member["family"] == "bfm" and (neighbours := member["model"].pop("neighbours", None)):
            member["model"]["hints"] = {"neighbours": neighbours}
    stages = {
        f"pattern/{digest}": {"name": "pattern", "stage": pattern}
        for digest, pattern in old["patterns"].items()
    }
    picker = old["catalogue"].pop("picker")
    support = next(iter(members.values()))["support"]
    scale = {"lowest": support["low"], "highest": support["high"]}
    return {
        "catalogue": old["catalogue"] | {"conventions": scale, "folded_in": bool(picker["shared"])},
        "ensemble": {"members": members, "stages": stages},
        "blend": old["blend"],
        "score": old["score"],
        "lister": _lister(picker),
        "similar": {
            "by_user": picker["shared"] or picker["seen"],
            "items": picker["links"],
            "scores": picker["likeness"],
            "support": picker["support"],
        },
    }
