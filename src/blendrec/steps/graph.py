"""The steps from users' tables to a blend of ratings: what each is given, and by which other."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from blendrec.blend import BLENDERS
from blendrec.config import Config
from blendrec.data.splits import RANKING, includes_queries
from blendrec.errors import BlendrecError
from blendrec.models import FAMILIES
from blendrec.models.base import Params
from blendrec.reading.options import FileOptions, TableOptions
from blendrec.reading.traits import Traits
from blendrec.stages import STAGES
from blendrec.stages.base import StageParams
from blendrec.stages.features.stage import FeaturesParams
from blendrec.steps.step import Result, Step, step

KEPT_SPLITS = "holdout", RANKING, "test"
NO_RATINGS = (
    "The data is events without ratings, so there is no rating to predict or to score. Ask for "
    "results/ranking.csv, results/recommendations.csv or results/model, with no `data.queries`. "
    "If a column holds ratings, set the option `rating_column`."
)


class RatingSteps(ABC):
    """A step is given only what it needs, because the workflow reruns it when any of it changes."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.made: dict[tuple[str, ...], Step] = {}
        wanted = [*model.params.stages().values() for model in config.models.values()]
        self.stages = {stage.key(): stage for stage in (FeaturesParams(), *wanted)}

    @abstractmethod
    def sources(self, key: str) -> list[Any]:
        """The user's files or tables under a config key, such as `data.queries`."""

    @property
    @abstractmethod
    def queries_are_rated(self) -> bool: ...

    @property
    @abstractmethod
    def traits(self) -> Traits:
        """What the top of the ratings shows, which decides the steps that there are."""

    @property
    @abstractmethod
    def has_test(self) -> bool: ...

    def require_ratings(self) -> None:
        if self.traits.feedback == "events":
            raise BlendrecError(NO_RATINGS)

    @step
    def read_ratings(self) -> Step:
        data, sources = self.config.data, self.sources("data.ratings")
        return Step("reading:ratings", sources=sources, options=data.format, feedback=data.feedback)

    def read_beside_ratings(self, function: str, key: str, options: FileOptions) -> Step:
        rated, summary = self.read_ratings()["table"], self.read_ratings()["summary"]
        sources = self.sources(key)
        return Step(function, sources=sources, options=options, rated=rated, summary=summary)

    @step
    def read_queries(self) -> Step:
        options = self.config.data.queries_format
        return self.read_beside_ratings("reading:queries", "data.queries", options)

    @step
    def read_interactions(self) -> Step:
        options = self.config.data.interactions_format
        return self.read_beside_ratings("reading:pairs", "data.interactions", options)

    @step
    def read_holdout_pairs(self) -> Step:
        options = self.config.data.queries_format
        return self.read_beside_ratings("reading:pairs", "split.file", options)

    def _read_table(self, side: str, options: TableOptions) -> Step:
        sources, rated = self.sources(f"data.{side}s"), self.read_ratings()["table"]
        return Step("reading:attributes", side=side, sources=sources, options=options, rated=rated)

    @step
    def read_users(self) -> Step:
        return self._read_table("user", self.config.data.users_format)

    @step
    def read_items(self) -> Step:
        return self._read_table("item", self.config.data.items_format)

    def tables(self, wanted: bool = True) -> dict[str, Result]:
        """The tables of users and of items that there are, by side."""
        steps = {"user": self.read_users, "item": self.read_items} if wanted else {}
        return {x: read()["folder"] for x, read in steps.items() if self.sources(f"data.{x}s")}

    def stages_of(self, params: Params) -> dict[str, StageParams]:
        return params.stages_for(bool(self.tables()))

    @step
    def split_ratings(self, split: str) -> Step:
        settings = self.config.split.affecting(split)
        interactions = [self.read_ratings()["unrated"]]
        if self.sources("data.interactions"):
            interactions.append(self.read_interactions()["table"])
        return Step(
            "splitting:split",
            name=split,
            settings=settings,
            ratings=self.read_ratings()["table"],
            interactions=interactions,
            rated_queries=self.read_queries()["table"] if self.queries_are_rated else None,
            listed=self.read_holdout_pairs()["table"] if settings.file else None,
        )

    def training_rows(self, split: str) -> dict[str, Any]:
        """All of a split that a fit may see."""
        return {key: self.split_ratings(split)[key] for key in ("train", "extra")}

    def _includes_queries(self, params: StageParams, split: str) -> bool:
        return params.reads_known and includes_queries(split, self.queries_are_rated)

    @step
    def build_stage(self, stage: str, digest: str, split: str) -> Step:
        params = self.stages[f"{stage}/{digest}"]
        return Step(
            "fitting:build_stage",
            rule=f"build_{stage}",
            loads=STAGES[stage].module,
            stage=stage,
            params=params,
            includes_queries=self._includes_queries(params, split),
            tables=self.tables(params.reads_tables),
            **self.training_rows(split),
        )

    def built(self, params: StageParams, split: str) -> Result:
        """If held-out pairs are among the known ones, every split has those of the final refit."""
        shared = "test" if self._includes_queries(params, split) else split
        return self.build_stage(params.stage, params.digest(), shared)["folder"]

    def target(self, split: str) -> Result | None:
        """The pairs that a split's models predict, without their ratings."""
        return None if split == "test" else self.split_ratings(split)["target"]

    def fit_inputs(self, params: Params, split: str) -> dict[str, Any]:
        stages = self.stages_of(params)
        return self.training_rows(split) | {
            "stages": {name: self.built(own, split) for name, own in stages.items()},
            "tables": self.tables(any(own.reads_tables for own in stages.values())),
        }

    def taken(self, model: str, name: str, split: str, target: Result | None) -> Step:
        """An outside model's file of this name, by a fit on the split's training rows."""
        params = self.config.models[model].params
        return Step(
            "outside:take",
            rule="take_outside" if name == split else "",
            split=name,
            sources=[params.file(model, name)],
            options=params.format,
            summary=self.read_ratings()["summary"],
            train=self.split_ratings(split)["train"],
            target=target,
        )

    def _is_loaded_again(self, model: str, split: str) -> bool:
        """By the saved blend, by the ranking scores, or to predict a test file."""
        if split == "test" and self.has_test:
            return True
        is_single = self.config.models[model].grid is None
        return split in KEPT_SPLITS and (is_single or model in self.config.blend.members)

    @step
    def fit_model(self, model: str, split: str) -> Step:
        self.require_ratings()
        if model in self.config.outside:
            return self.taken(model, split, split, self.target(split))
        family, params, *_ = self.config.models[model]
        return Step(
            "fitting:fit_model",
            rule=f"fit_{family}",
            loads=FAMILIES[family].module,
            label=f"{model} on {split}",
            family=family,
            params=params,
            keep=self._is_loaded_again(model, split),
            held_out=split != "test",
            **self.fit_inputs(params, split),
            target=self.target(split),
        )

    def predictions(self, models: Sequence[str], split: str) -> dict[str, Result]:
        return {model: self.fit_model(model, split)["predictions"] for model in models}

    def held_out(self, models: Sequence[str], splits: Sequence[str]) -> dict[str, Any]:
        return {
            "predictions": {split: self.predictions(models, split) for split in splits},
            "truths": {split: self.split_ratings(split)["truth"] for split in splits},
        }

    @step
    def fit_blend(self) -> Step:
        settings = self.config.blend
        scoring = self.held_out(settings.members, self.config.scoring_splits())
        return Step(
            "blending:fit_blend",
            loads=BLENDERS[settings.method].module,
            settings=settings,
            rows=self.config.blend_rows(),
            **self.held_out(settings.members, self.config.blend_splits()),
            scoring_predictions=scoring["predictions"],
            scoring_truths=scoring["truths"],
        )

    def fitted_members(self) -> list[str]:
        """Those of the blend that are fitted here. Events have none."""
        members = self.config.blend.members if self.traits.feedback == "ratings" else []
        return [name for name in members if name not in self.config.outside]

    def why_not_served(self) -> str:
        """Empty if the blend can predict any pair."""
        outside = [name for name in self.config.blend.members if name in self.config.outside]
        if not outside or self.traits.feedback == "events":
            return ""
        return (
            f"The blend holds outside predictions ({', '.join(outside)}), so it cannot serve other "
            "pairs than their files have: it gives a submission and scores, but no saved model and "
            "no lists. For those, take them out of `blend.members`."
        )

    def ensemble(self, split: str) -> dict[str, Any]:
        """The blend's fitted members, and their stages."""
        if split == "test" and (reason := self.why_not_served()):
            raise BlendrecError(reason)
        members, stages = {}, {}
        for name in self.fitted_members():
            members[name] = self.fit_model(name, split)["fitted"]
            for params in self.stages_of(self.config.models[name].params).values():
                if params.needed_to_score:
                    stages[params.key()] = self.built(params, split)
        return {"members": members, "stages": stages}
