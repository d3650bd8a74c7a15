"""The table of model families, and of the stages that they share.

Entries are text, so that a job imports only what it runs.
"""

from pkgutil import resolve_name
from typing import Any, NamedTuple


class Entry(NamedTuple):
    target: str  # module:class
    threaded: bool = True  # Whether a job can use more than one core.
    environment: str = "core"  # A file in envs/.

    @property
    def module(self) -> str:
        return self.target.partition(":")[0]

    def load(self) -> Any:
        return resolve_name(self.target)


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

# A stage is a storable dataclass with a `Params` class and a classmethod `build(params, train)`.
STAGES = {
    "pattern": Entry("blendrec.stages.pattern:Pattern", threaded=False),
    "similarity": Entry("blendrec.stages.similarity.stage:Similarity"),
}
