"""Combining members' predictions, and the table of ways to do so."""

from blendrec.runtime.registry import Entry

BLENDERS = {
    "varying": Entry("blendrec.blend.varying:Varying"),
    "linear": Entry("blendrec.blend.linear:Linear"),
    "ridge": Entry("blendrec.blend.penalised:Ridge"),
    "lasso": Entry("blendrec.blend.penalised:Lasso"),
    "mlp": Entry("blendrec.blend.mlp:MLP"),
    "xgboost": Entry("blendrec.blend.trees:Boosted"),
    "forest": Entry("blendrec.blend.trees:Forest"),
}
