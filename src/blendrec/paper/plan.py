"""What the rules that compare blends and redo the paper ask of the config."""

from blendrec.blend import BLENDERS
from blendrec.blend.base import BlendSettings
from blendrec.config import Config
from blendrec.errors import BlendrecError
from blendrec.paper.rows import BLENDS, MODELS
from blendrec.settings import validate
from blendrec.workflow.plan import job, stop

USE_THE_PRESET = "Add `--configfile presets/paper.yaml`, or `--preset paper` to `blendrec run`."


class PaperPlan:
    def __init__(self, config: Config) -> None:
        self.config, self.blends = config, config.sections.compare.blends()
        self.table_models = [name for name in MODELS if name in config.models]
        self.table_blends = [key for key in self.blends if key in BLENDS]

    def _blend(self, method: str, members: list[str]) -> BlendSettings:
        try:
            return validate(BlendSettings, self.config.sections.blend.of(method, members))
        except BlendrecError as error:
            stop(str(error).replace("`method`", "`compare`"))

    def blender_job(self, method: str, subset: str) -> str:
        blend = self._blend(method, self.config.subsets[subset])
        rows = self.config.blend_rows()
        return job("score_blender", BLENDERS[method].module, blend=blend, rows=rows)

    def selection_job(self) -> str:
        blend = self._blend("linear", self.config.candidates)
        most = self.config.sections.compare.max_members
        return job("select_members", blend=blend, most=most, rows=self.config.blend_rows())

    def table_job(self) -> str:
        if not self.table_models:
            stop(f"This config has none of the models of the paper's table. {USE_THE_PRESET}")
        return job("write_paper_table", models=self.table_models)

    def figure_job(self) -> str:
        """A series is a grid, or else a family."""
        if not self.config.sweep:
            stop(f"`paper.sweep` names no models for the paper's figure. {USE_THE_PRESET}")
        points = []
        for name in self.config.sweep:
            model = self.config.models[name]
            rank = getattr(model.params, "rank", None)
            if not isinstance(rank, int):
                stop(f"Config key `paper.sweep`: `{name}` has no number for its `rank`.")
            series = (model.grid or model.family).removesuffix("_rank")
            points.append({"model": name, "series": series, "rank": rank})
        return job("draw_paper_figure", points=points)
