"""Rating prediction and recommendation by blending collaborative-filtering models."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from blendrec.errors import BlendrecError

if TYPE_CHECKING:
    from blendrec.api import fit
    from blendrec.serving.recommender import Recommender

    load = Recommender.load

__all__ = ["BlendrecError", "Recommender", "fit", "load"]

_LAZY = {
    "fit": "blendrec.api:fit",
    "load": "blendrec.serving.recommender:Recommender.load",
    "Recommender": "blendrec.serving.recommender:Recommender",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a job or a command loads only what it needs."""
    if name not in _LAZY:
        raise AttributeError(f"module 'blendrec' has no attribute {name!r}")
    return resolve_name(_LAZY[name])
