"""Rating prediction and recommendation by blending collaborative-filtering models."""

from blendrec.errors import BlendrecError
lazy from blendrec.api import fit
lazy from blendrec.serving.recommender import Recommender, load

__all__ = ["BlendrecError", "Recommender", "fit", "load"]
