"""The whole configuration, validated before any job starts."""

from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import Field

from blendrec.blend.base import BlendSettings
from blendrec.blend.comparing import CompareSettings
from blendrec.data.splits import INNER, SplitSettings
from blendrec.errors import BlendrecError
from blendrec.families import register
from blendrec.models import OUTSIDE
from blendrec.rankers.settings import RecommendSettings
from blendrec.reading.options import Feedback, FileOptions, TableOptions
from blendrec.settings import Settings, merged, suggestion, validate
from blendrec.specs import Spec, chosen_among, specs_of
from blendrec.tuning.space import TuneSettings

_PACKAGE = Path(__file__).parent
WORKFLOW = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]
"""The folder with the Snakefile, config.yaml and presets/: in the wheel, or else the checkout."""


class DataSettings(Settings):
    ratings: str
    feedback: Feedback = "auto"
    queries: str | None = None
    queries_are_rated: bool | Literal["auto"] = "auto"
    sample: str | None = None
    test: str | None = None
    interactions: list[str] = Field(default_factory=list)
    users: str | list[str] | None = None
    items: str | list[str] | None = None
    format: FileOptions = Field(default_factory=FileOptions)
    queries_format: FileOptions = Field(default_factory=FileOptions)
    sample_format: FileOptions = Field(default_factory=FileOptions)
    test_format: FileOptions = Field(default_factory=FileOptions)
    interactions_format: FileOptions = Field(default_factory=FileOptions)
    users_format: TableOptions = Field(default_factory=TableOptions)
    items_format: TableOptions = Field(default_factory=TableOptions)


class EvaluateSettings(Settings):
    leaderboard: list[str] | Literal["all"] = "all"
    cv: Annotated[list[str], Field(min_length=1)] | Literal["all"] = "all"


class ReportSettings(Settings):
    cv: bool = Field(True, description="Cross-validation in the report; it costs a fit per fold.")


class PaperSettings(Settings):
    sweep: list[str] = Field([], description="The models of Figure 1, which `all` leaves out.")


class Sections(Settings):
    data: DataSettings
    split: SplitSettings = Field(default_factory=SplitSettings)
    families: dict[str, str | type | None] = Field(default_factory=dict)
    models: dict[str, dict[str, Any] | None]
    rankers: dict[str, dict[str, Any] | None] = Field(default_factory=dict)
    blend: BlendSettings
    evaluate: EvaluateSettings = Field(default_factory=EvaluateSettings)
    compare: CompareSettings = Field(default_factory=CompareSettings)
    tune: TuneSettings = Field(default_factory=TuneSettings)
    paper: PaperSettings = Field(default_factory=PaperSettings)
    recommend: RecommendSettings = Field(default_factory=RecommendSettings)
    report: ReportSettings = Field(default_factory=ReportSettings)
    threads: int = Field(8, ge=1)


def _rankers(sections: Sections) -> dict[str, Spec]:
    shared = sections.recommend.picker.model_dump(include={"head", "ridge"}, exclude_none=True)
    entries = {
        name: shared | own if own and own.get("family") == "ease" else own
        for name, own in sections.rankers.items()
    }
    return specs_of("rankers", entries)


def _with_nulls(given: Any) -> Any:
    """`snakemake --config` passes nested values as text. In a file's options, text stays text."""
    if isinstance(given, Mapping):
        return {k: x if str(k).endswith("format") else _with_nulls(x) for k, x in given.items()}
    return None if isinstance(given, str) and given in ("null", "None", "~", "") else given


class Config:
    """Validated sections, with grids expanded and every list of models resolved."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.sections = sections = validate(Sections, _with_nulls(given))
        self.data, self.split, self.recommend = sections.data, sections.split, sections.recommend
        self.families = {name: own for name, own in sections.families.items() if own is not None}
        register(self.families)
        self.models, self.rankers = specs_of("models", sections.models), _rankers(sections)
        self.outside = [name for name, own in self.models.items() if own.family == OUTSIDE]
        self.searches = {
            f"{section}.{name}": own
            for section, specs in [("models", self.models), ("rankers", self.rankers)]
            for name, own in specs.items()
            if own.search
        }
        self.list_members = None  # They follow from the data.
        if (named := sections.recommend.members) != "auto":
            self.list_members = chosen_among(named, self.rankers, "recommend.members", "ranker")
        members = self.select(sections.blend.members, "blend.members")
        self.blend = BlendSettings(**sections.blend.of(sections.blend.method, members))
        # The future, or a list of pairs, has its own mix of users and items. Weights that were
        # learnt there would not suit other queries.
        self.blends_inside = self.blend.fit_on == "inner_folds" or not self.split.is_random
        self.sweep: list[str] = self.select(sections.paper.sweep, "paper.sweep")
        self.candidates = self.select(sections.compare.candidates, "compare.candidates")
        self.subsets = {"blend": members} | {
            name: self.select(own, f"compare.subsets.{name}")
            for name, own in sections.compare.subsets.items()
            if own is not None
        }
        self.leaderboard = self.select(sections.evaluate.leaderboard, "evaluate.leaderboard")
        self.cv = self.select(sections.evaluate.cv, "evaluate.cv")

    def select(self, names: list[str] | Literal["all"], key: str) -> list[str]:
        if names == "all":
            return sorted(set(self.models) - set(self.sweep))
        return chosen_among(names, self.models, key, "model")

    def blend_splits(self) -> list[str]:
        """The splits that the blend learns on, which may be inside the holdout's training rows."""
        names = ["holdout"] if self.blend.fit_on == "holdout" else self.split.fold_names()
        return [INNER + name for name in names] if self.blends_inside else names

    def blend_rows(self) -> str:
        """What tables call the rows of `blend_splits`."""
        rows = "holdout" if self.blend.fit_on == "holdout" else "out-of-fold"
        return f"inner {rows}" if self.blends_inside else rows

    def scoring_splits(self) -> list[str]:
        """The splits that score the fitted blend; none if cross-validation does."""
        return ["holdout"] if self.blends_inside else []


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except (OSError, yaml.YAMLError) as error:
        raise BlendrecError(f"{path} cannot be read: {error}") from None
    if not isinstance(content, dict):
        raise BlendrecError(f"{path} must hold keys and values, as config.yaml does.")
    return content


def preset_files(name: str | None) -> list[Path]:
    """A preset's file, after those of the presets that it `extends`."""
    if name is None:
        return []
    presets = {path.stem: path for path in sorted((WORKFLOW / "presets").glob("*.yaml"))}
    if name not in presets:
        raise BlendrecError(f"There is no preset `{name}`.{suggestion(name, presets)}")
    return [*preset_files(read_yaml(presets[name]).get("extends")), presets[name]]


def preset(name: str | None, *overrides: Mapping[str, Any]) -> dict[str, Any]:
    """config.yaml under a preset, which is named here or by an override's `extends`, if any."""
    name = name or next((str(own["extends"]) for own in overrides if "extends" in own), None)
    files = map(read_yaml, [WORKFLOW / "config.yaml", *preset_files(name)])
    config: dict[str, Any] = reduce(merged, [*files, *overrides], {})
    return {key: value for key, value in config.items() if key != "extends"}
