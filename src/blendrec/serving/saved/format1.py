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
    picks = {key: picker[key] for key in ("ease", "links", "strengths", "popular", "priors")}
    return {
        "catalogue": old["catalogue"] | {"conventions": scale, "folded_in": bool(picker["shared"])},
        "ensemble": {"members": members, "stages": stages},
        "blend": old["blend"],
        "score": old["score"],
        "ranker": {"seen": picker["seen"], "picks": picks, "liked": picker["liked"]},
        "similar": {
            "by_user": picker["shared"] or picker["seen"],
            "items": picker["links"],
            "scores": picker["likeness"],
            "support": picker["support"],
        },
    }
