"""The steps from the splits to lists and a recommender, which follow those of `graph`."""

from typing import Any

from blendrec.data.splits import PERIODS, RANKING, ranking_splits
from blendrec.rankers import RANKERS
from blendrec.reading.options import LASTING
from blendrec.stages.features.stage import FeaturesParams
from blendrec.steps.graph import RatingSteps
from blendrec.steps.step import Result, Step, step


class ListSteps(RatingSteps):
    def suited_rankers(self) -> list[str]:
        """Those whose needs the data meets."""
        has = {
            "times": self.traits.times is not None,
            "repeats": self.config.recommend.repeats,
            "features": bool(self.sources("data.items")),
        }
        rankers = self.config.rankers.items()
        return [name for name, own in rankers if all(has[need] for need in own.params.needs())]

    def list_members(self) -> list[str]:
        if self.config.list_members is not None:
            return self.config.list_members
        return [name for name in self.suited_rankers() if not self.config.rankers[name].grid]

    def list_splits(self) -> list[str]:
        """The one that scores lists, and those inside it. One period alone misleads a blend."""
        by_time = self.traits.times == "dates" and self.config.split.method in (
            "auto",
            "time",
            "file",
        )
        return ranking_splits(PERIODS if by_time else 1)

    def item_features(self, split: str) -> Result | None:
        return self.built(FeaturesParams(), split) if self.sources("data.items") else None

    def _titles(self) -> Result | None:
        return self.read_items()["table"] if self.sources("data.items") else None

    @step
    def index_events(self, split: str) -> Step:
        rows, truth = self.training_rows(split), self.split_ratings(split)["truth"]
        return Step("ranking:index_events", **rows, tables=self.tables(), truth=truth)

    @step
    def fit_ranker(self, ranker: str, split: str) -> Step:
        family, params, *_ = self.config.rankers[ranker]
        return Step(
            "ranking:fit_ranker",
            rule=f"rank_{family}",
            loads=RANKERS[family].module,
            name=ranker,
            family=family,
            params=params,
            train=self.index_events(split)["histories"],
            features=self.item_features(split) if "features" in params.needs() else None,
        )

    def _fitted(self, rankers: list[str], split: str) -> dict[str, Result]:
        return {name: self.fit_ranker(name, split)["fitted"] for name in rankers}

    def panel(self, split: str) -> dict[str, Any]:
        return {
            "rankers": self._fitted(self.list_members(), split),
            "histories": self.index_events(split)["histories"],
            "features": self.item_features(split),
            "repeats": self.config.recommend.repeats,
        }

    @step
    def gather_examples(self, split: str) -> Step:
        held_out = self.index_events(split)["held_out"]
        return Step("list_blending:gather_examples", **self.panel(split), held_out=held_out)

    @step
    def fit_list_blend(self, split: str) -> Step:
        """For the rankers of `test` or of `ranking`, from the splits inside its training rows."""
        inside = self.list_splits()[1:] if split == RANKING else self.list_splits()
        return Step(
            "list_blending:fit_list_blend",
            label="The lists that are scored" if split == RANKING else "The saved lists",
            examples=[self.gather_examples(own)["folder"] for own in inside],
            are_random=not self.traits.times or self.config.split.method in ("random", "user"),
        )

    def list_blend(self, split: str) -> Result | None:
        """With no members, lists go by popularity."""
        return self.fit_list_blend(split)["fitted"] if self.list_members() else None

    def _rating_split(self) -> str:
        """The holdout's rating models serve where they were fitted on the same rows as lists."""
        method = self.config.split.method
        by_time = method == "time" or (method == "auto" and self.traits.times)
        return RANKING if by_time or self.queries_are_rated else "holdout"

    def other_rankers(self, split: str) -> dict[str, Result]:
        """Those that are scored, but not blended."""
        others = [name for name in self.suited_rankers() if name not in self.list_members()]
        return self._fitted(others, split)

    @step
    def score_ranking(self) -> Step:
        return Step(
            "list_scoring:score_ranking",
            blend=self.list_blend(RANKING),
            **self.panel(RANKING),
            others=self.other_rankers(RANKING),
            held_out=self.index_events(RANKING)["held_out"],
            **self.ensemble(self._rating_split()),
            tables=self.tables(),
            titles=self._titles(),
            **self.training_rows(RANKING),
            split=self.config.split.affecting(RANKING),
            like=self.config.recommend.picker.like,
            n=self.config.recommend.n,
        )

    def _recipe(self) -> dict[str, Any]:
        """The settings with which an update fits the members again, as plain values."""
        config, data, members = self.config, self.config.data, self.fitted_members()
        formats = {"user": data.users_format, "item": data.items_format}
        return {
            "models": {x: config.models[x].params.model_dump(mode="json") for x in members},
            "rankers": {
                x: config.rankers[x].params.model_dump(mode="json") for x in self.list_members()
            },
            "like": config.recommend.picker.like,
            "includes_queries": self.queries_are_rated,
            "tables": {side: own.model_dump(include=LASTING) for side, own in formats.items()},
        }

    @step
    def save_model(self) -> Step:
        has_ratings, ensemble = self.traits.feedback == "ratings", self.ensemble("test")
        return Step(
            "recommending:assemble",
            summary=self.read_ratings()["summary"],
            titles=self._titles(),
            blend=self.fit_blend()["fitted"] if has_ratings else None,
            score=self.fit_blend()["score"] if has_ratings else self.score_ranking()["summary"],
            **ensemble,
            tables=self.tables(),
            **self.training_rows("test"),
            list_blend=self.list_blend("test"),
            **self.panel("test"),
            recipe=self._recipe(),
        )
