"""What a saved model holds, as a tree of `blendrec.storage.store`.

catalogue   ids, titles, and what ranks items
blend       the method, its members' names and its fitted weights
score       the blend's row of the leaderboard, with its members'
members     by name: `family`, the fitted `model`, and its `support`
patterns    by key: the pattern stages that members read
uses        by member: the key of its pattern
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from blendrec.blend.ensemble import Ensemble
from blendrec.blend.fitting import Blend
from blendrec.errors import BlendrecError
from blendrec.models import FAMILIES
from blendrec.models.predictor import Predictor, Support
from blendrec.serving.catalogue import Catalogue
from blendrec.stages.pattern import Pattern
from blendrec.storage import store


class Parts(NamedTuple):
    catalogue: Catalogue
    ensemble: Ensemble
    blend: Blend
    score: dict[str, Any]


def _lean(pattern: Pattern) -> Pattern:
    """Only fits read the features of the known users and items."""
    unused = np.empty((0, 0), np.float32)
    return replace(pattern, user_features=unused, item_features=unused)


def to_tree(parts: Parts) -> dict[str, Any]:
    ensemble = parts.ensemble
    content = {
        "catalogue": parts.catalogue,
        "blend": parts.blend,
        "score": parts.score,
        "members": dict(ensemble.members),
        "patterns": {key: _lean(pattern) for key, pattern in ensemble.patterns.items()},
        "uses": dict(ensemble.uses),
    }
    return store.to_tree(content)


def _member(tree: dict[str, Any]) -> Predictor:
    family = tree["family"]
    if family not in FAMILIES:
        raise BlendrecError(f"The saved model needs the family `{family}`, which is not installed.")
    model = store.from_tree(FAMILIES[family].load(), tree["model"])
    return Predictor(family, model, store.from_tree(Support, tree["support"]))


def from_tree(tree: dict[str, Any]) -> Parts:
    ensemble = Ensemble(
        members={name: _member(own) for name, own in tree["members"].items()},
        patterns={key: store.from_tree(Pattern, own) for key, own in tree["patterns"].items()},
        uses=tree["uses"],
    )
    return Parts(
        catalogue=store.from_tree(Catalogue, tree["catalogue"]),
        ensemble=ensemble,
        blend=store.from_tree(Blend, tree["blend"]),
        score=tree["score"],
    )
