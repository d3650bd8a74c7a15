"""Rating prediction and recommendation by blending collaborative-filtering models."""

from blendrec.errors import BlendrecError
lazy from blendrec.api.calls import compare, cross_validate, fit, tune
lazy from blendrec.api.regressor import Regressor
lazy from blendrec.serving.recommender import Recommender, load

__all__ = [
    "BlendrecError",
    "Recommender",
    "Regressor",
    "compare",
    "cross_validate",
    "fit",
    "load",
    "tune",
]
