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


class _Files:
    def __init__(self, folder: Path, hashes: dict[str, str]) -> None:
        self.folder, self.hashes = folder, hashes

    def content(self, name: str) -> bytes:
        content = (self.folder / name).read_bytes()
        if hashlib.sha256(content).hexdigest() != self.hashes.get(name):
            raise DamageError(f"{name} has changed since it was saved.")
        return content

    def part(self, name: str) -> Any:
        def with_array(own: dict[str, Any]) -> Any:
            if own.keys() != {"array"}:
                return own
            return np.load(BytesIO(self.content(f"{name}/{own['array']}.npy")), allow_pickle=False)

        return json.loads(self.content(f"{name}/state.json"), object_hook=with_array)


def read(folder: Path, manifest: dict[str, Any]) -> dict[str, Any]:
    if not {"files", "score"} <= manifest.keys():
        raise DamageError("its manifest is incomplete.")
    files = _Files(folder, manifest["files"])
    facts = json.loads(files.content("members.json"))
    blend = json.loads(files.content("blend/blend.json"))
    members = {
        name: {
            "family": family,
            "model": files.part(f"members/{name}/model"),
            "support": files.part(f"members/{name}/support"),
        }
        for name, family in facts["families"].items()
    }
    return {
        "catalogue": files.part("catalogue"),
        "blend": blend | {"blender": files.part("blend/blender")},
        "score": manifest["score"],
        "members": members,
        "patterns": {key: files.part(f"patterns/{key}") for key in set(facts["uses"].values())},
        "uses": facts["uses"],
    }


def migrate(old: dict[str, Any]) -> dict[str, Any]:
    members, uses = old["members"], old["uses"]
    for name, member in members.items():
        member["stage_keys"] = {"pattern": f"pattern/{uses[name]}"} if name in uses else {}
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
