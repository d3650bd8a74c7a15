"""Learning the blend of rankers."""

from collections.abc import Mapping, Sequence

from blendrec.blend.lists.examples import Examples
from blendrec.blend.lists.learning import learn
from blendrec.blend.lists.panel import Panel
from blendrec.data.histories import Histories
from blendrec.evaluation.relevant import Relevant
from blendrec.rankers.base import FittedRanker
from blendrec.runtime.progress import log
from blendrec.stages.base import BuiltStage
from blendrec.stages.features.stage import item_features
from blendrec.steps.step import Outputs


def gather_examples(
    rankers: Mapping[str, FittedRanker],
    histories: Histories,
    features: BuiltStage | None,
    repeats: bool,
    held_out: Relevant,
) -> Outputs:
    panel = Panel.of(rankers, histories, item_features(features), repeats)
    return {"folder": Examples.gather(panel, histories, held_out)}


def fit_list_blend(label: str, examples: Sequence[Examples], are_random: bool) -> Outputs:
    blend = learn(examples, are_random)
    log.info("%s: %s.", label, blend.describe())
    return {"fitted": blend}
