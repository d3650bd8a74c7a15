"""The steps that score and tune models, which follow those of `graph` and `list_graph`."""

from typing import Any

from blendrec.blend import BLENDERS
from blendrec.data.splits import IN_FOLD, TUNING, includes_queries
from blendrec.errors import BlendrecError
from blendrec.models import FAMILIES
from blendrec.rankers import RANKERS
from blendrec.steps.list_graph import ListSteps
from blendrec.steps.step import Step, step

SCORED = "scored"
"""What the export, and an outside model's folder, call the pairs of `data.test`."""


class Steps(ListSteps):
    def on_holdout(self, models: list[str]) -> dict[str, Any]:
        truth = self.split_ratings("holdout")["truth"]
        return {"predictions": self.predictions(models, "holdout"), "truth": truth}

    def _families(self) -> dict[str, str]:
        return {name: self.config.models[name].family for name in self.config.leaderboard}

    @step
    def write_leaderboard(self) -> Step:
        models, blend = self.config.leaderboard, self.fit_blend()
        is_on_holdout = "holdout" in [*self.config.blend_splits(), *self.config.scoring_splits()]
        return Step(
            "evaluating:rank_models",
            **self.on_holdout(models),
            records={name: self.fit_model(name, "holdout")["record"] for name in models},
            families=self._families(),
            blend=blend["score"],
            blend_record=blend["record"],
            blended=blend["predictions"] if is_on_holdout else None,
        )

    def has_cv_blend(self) -> bool:
        return set(self.config.blend.members) <= set(self.config.cv)

    def inner_folds(self) -> dict[str, str]:
        """By fold, the split that its blend learns on, where a fold is a later period."""
        is_needed = self.has_cv_blend() and self.config.split.method == "time"
        return {fold: fold + IN_FOLD for fold in self.config.split.fold_names() if is_needed}

    @step
    def cross_validate(self) -> Step:
        blend, inner = self.config.blend, self.inner_folds()
        return Step(
            "evaluating:cross_validate",
            loads=BLENDERS[blend.method].module,
            **self.held_out(self.config.cv, self.config.split.fold_names()),
            blend=blend if self.has_cv_blend() else None,
            inner_predictions={x: self.predictions(blend.members, own) for x, own in inner.items()},
            inner_truths={x: self.split_ratings(own)["truth"] for x, own in inner.items()},
        )

    @step
    def read_test(self) -> Step:
        if not self.has_test:
            raise BlendrecError("There is no test file to score: set `data.test`, or give --test.")
        return self.read_beside_ratings("reading:test", "data.test", self.config.data.test_format)

    @step
    def predict_test(self, model: str) -> Step:
        target = self.read_test()["target"]
        if model in self.config.outside:
            return self.taken(model, SCORED, "test", target)
        fitted = self.fit_model(model, "test")["fitted"]
        inputs = self.fit_inputs(self.config.models[model].params, "test")
        return Step("fitting:predict", model=fitted, target=target, **inputs)

    @step
    def score_test(self) -> Step:
        models = sorted({*self.config.leaderboard, *self.config.blend.members})
        return Step(
            "evaluating:rank_on_test",
            predictions={name: self.predict_test(name)["predictions"] for name in models},
            families=self._families(),
            blend=self.fit_blend()["fitted"],
            truth=self.read_test()["truth"],
            about=self.read_test()["about"],
        )

    @step
    def score_test_lists(self) -> Step:
        ensemble = self.ensemble("test")
        return Step(
            "list_scoring:score_on_test",
            blend=self.list_blend("test"),
            **self.panel("test"),
            others=self.other_rankers("test"),
            rating_blend=self.fit_blend()["fitted"] if ensemble["members"] else None,
            **ensemble,
            tables=self.tables(),
            **self.training_rows("test"),
            truth=self.read_test()["truth"],
            about=self.read_test()["about"],
            like=self.config.recommend.picker.like,
            n=self.config.recommend.n,
        )

    def _model_search(self, family: str) -> dict[str, Any]:
        self.require_ratings()
        return {
            "loads": FAMILIES[family].module,
            "rule": f"search_in_{FAMILIES[family].environment}",
            **self.training_rows(TUNING),
            "truth": self.split_ratings(TUNING)["truth"],
            "tables": self.tables(),
            "includes_queries": includes_queries(TUNING, self.queries_are_rated),
        }

    def _ranker_search(self, family: str) -> dict[str, Any]:
        """On every split that the scored lists' blend learns on, since one period has few users."""
        splits = self.list_splits()[1:]
        features = [self.item_features(own) for own in splits]
        return {
            "loads": RANKERS[family].module,
            "rule": f"search_in_{RANKERS[family].environment}",
            "trains": [self.split_ratings(own)["train"] for own in splits],
            "histories": [self.index_events(own)["histories"] for own in splits],
            "held_out": [self.index_events(own)["held_out"] for own in splits],
            "features": features if all(features) else [],
            "repeats": self.config.recommend.repeats,
            "like": self.config.recommend.picker.like,
            "n": self.config.recommend.n,
        }

    @step
    def search(self, entry: str) -> Step:
        """`entry` is a config key, such as `models.als`."""
        spec, settings = self.config.searches[entry], self.config.sections.tune
        of_model = entry.startswith("models.")
        return Step(
            "tuning:search_model" if of_model else "tuning:search_ranker",
            entry=entry,
            family=spec.family,
            space=spec.search,
            seed=settings.seed,
            budget=settings.budget(),
            **(self._model_search if of_model else self._ranker_search)(spec.family),
        )

    @step
    def write_tuned(self) -> Step:
        if not self.config.searches:
            raise BlendrecError("No model or ranker has a `search`, so there is nothing to tune.")
        found = [self.search(entry)["best"] for entry in self.config.searches]
        return Step("tuning:gather", found=found)
