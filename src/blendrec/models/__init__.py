"""The table of rating families."""

from blendrec.runtime.registry import Entry

FAMILIES = {
    "baseline": Entry("blendrec.models.baseline:Baseline", threaded=False),
    "svd": Entry("blendrec.models.svd:SVD", threaded=False),
    "als": Entry("blendrec.models.als:ALS"),
    "funksvd": Entry("blendrec.models.funksvd:FunkSVD", threaded=False),
    "bfm": Entry("blendrec.models.bfm:BFM"),
    "myfm": Entry("blendrec.models.myfm:MyFM", threaded=False),
    "knn": Entry("blendrec.models.knn:KNN"),
    "scsr": Entry("blendrec.models.scsr:SCSR"),
    "deeprec": Entry("blendrec.models.deeprec:DeepRec", threaded=False, environment="torch"),
    "lightgcn": Entry("blendrec.models.lightgcn:LightGCN", threaded=False, environment="torch"),
}

OUTSIDE = "outside"
"""What a config calls the family of predictions that another program made. Nothing is fitted."""
