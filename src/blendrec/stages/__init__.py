"""The table of stages: work that is cached per split, and shared by the models that ask for it."""

from blendrec.runtime.registry import Entry

STAGES = {
    "features": Entry("blendrec.stages.features.stage:Features", threaded=False),
    "pattern": Entry("blendrec.stages.pattern:Pattern", threaded=False),
    "similarity": Entry("blendrec.stages.similarity.stage:Similarity"),
}
