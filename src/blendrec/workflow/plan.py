"""The workflow's steps: those of `blendrec.fit` on the user's files, and the tables besides."""

from functools import cached_property
from pathlib import Path
from typing import Any

from blendrec.blend import BLENDERS
from blendrec.blend.base import BlendSettings
from blendrec.errors import BlendrecError
from blendrec.paper.rows import BLENDS, MODELS
from blendrec.reading.traits import Traits
from blendrec.report import TEMPLATES
from blendrec.settings import validate
from blendrec.steps.score_graph import SCORED, Steps
from blendrec.steps.step import Result, Step, results_in, step, upstream
from blendrec.workflow.fingerprint import file_hash
from blendrec.workflow.inputs import user_files
from blendrec.workflow.verdict import traits, verdict

USE_THE_PRESET = "Add `--configfile presets/paper.yaml`, or `--preset paper` to `blendrec run`."


class Plan(Steps):
    def sources(self, key: str) -> list[str]:
        return user_files(self.config, key)

    @cached_property
    def verdict(self) -> tuple[bool, str]:
        data = self.config.data
        if data.queries_are_rated != "auto" or data.queries is None:
            return data.queries_are_rated is True, ""
        (ratings,), (queries,) = self.sources("data.ratings"), self.sources("data.queries")
        return verdict(queries, ratings, data)

    @property
    def queries_are_rated(self) -> bool:
        return self.verdict[0]

    @cached_property
    def traits(self) -> Traits:
        return traits(self.sources("data.ratings")[0], self.config.data)

    def target(self, split: str) -> Result | None:
        return self.read_queries()["table"] if split == "test" else super().target(split)

    @property
    def has_test(self) -> bool:
        return self.config.data.test is not None

    def score_tables(self) -> list[Step]:
        of_ratings, of_lists = self.traits.feedback == "ratings", not self.why_not_served()
        wanted = {
            self.write_leaderboard: of_ratings,
            self.score_ranking: of_lists,
            self.score_test: of_ratings and self.has_test,
            self.score_test_lists: of_lists and self.has_test,
        }
        return [describe() for describe, is_wanted in wanted.items() if is_wanted]

    def main_results(self) -> list[Result]:
        results = [own["table"] for own in self.score_tables()]
        if self.config.data.queries or self.config.data.sample:
            results.insert(0, self.write_submission()["submission"])
        if not self.why_not_served():
            published = self.save_model(), self.recommend_items(), self.find_similar_items()
            results += [own["published"] for own in published]
        if self.config.searches:
            results.append(self.write_tuned()["config"])
        return results

    @step
    def read_sample(self) -> Step:
        data = self.config.data
        if data.sample is None or data.queries is None:
            raise BlendrecError("It takes both `data.sample` (--sample) and `data.queries`.")
        return Step(
            "reading:sample",
            sources=self.sources("data.sample") + self.sources("data.queries"),
            options=data.sample_format,
            queries_options=data.queries_format,
            summary=self.read_ratings()["summary"],
        )

    @step
    def write_submission(self) -> Step:
        if self.config.data.queries is None:
            raise BlendrecError("A submission needs pairs: set `data.queries`, or give --queries.")
        sample = self.read_sample() if self.config.data.sample else None
        return Step(
            "blending:submit",
            blend=self.fit_blend()["fitted"],
            predictions=self.predictions(self.config.blend.members, "test"),
            queries=self.read_queries()["table"],
            layout=(sample or self.read_queries())["layout"],
            sample=sample["table"] if sample else None,
        )

    @step
    def export_split(self, split: str) -> Step:
        self.require_ratings()
        target = self.read_test()["target"] if split == SCORED else self.target(split)
        train = self.split_ratings("test" if split == SCORED else split)["train"]
        return Step("outside:export", train=train, target=target)

    def exports(self) -> list[Result]:
        """Every split that the main results and the report need an outside model's file for."""
        splits = {"holdout", *self.config.blend_splits()}
        splits |= {"test"} if self.config.data.queries else set()
        splits |= {SCORED} if self.has_test else set()
        if self.config.sections.report.cv:
            splits |= {*self.config.split.fold_names(), *self.inner_folds().values()}
        return [self.export_split(split)["pairs"] for split in sorted(splits)]

    @step
    def recommend_items(self) -> Step:
        model, settings = self.save_model()["published"], self.config.recommend
        return Step("recommending:all_lists", model=model, n=settings.n, order=settings.order)

    @step
    def find_similar_items(self) -> Step:
        model = self.save_model()["published"]
        return Step("recommending:all_similar", model=model, n=self.config.recommend.n)

    def _other_blend(self, method: str, members: list[str]) -> dict[str, Any]:
        try:
            blend = validate(BlendSettings, self.config.sections.blend.of(method, members))
        except BlendrecError as error:
            raise BlendrecError(str(error).replace("`method`", "`compare`")) from None
        held_out = self.held_out(members, self.config.blend_splits())
        return {"blend": blend, "rows": self.config.blend_rows()} | held_out

    @step
    def score_blender(self, method: str, subset: str) -> Step:
        blend = self._other_blend(method, self.config.subsets[subset])
        module = BLENDERS[method].module
        return Step("comparing:score_blender", loads=module, subset=subset, **blend)

    @step
    def compare_blenders(self) -> Step:
        blends = [self.score_blender(*key) for key in self.config.sections.compare.blends()]
        return Step("comparing:rank_blenders", scores=[own["score"] for own in blends])

    @step
    def select_members(self) -> Step:
        blend = self._other_blend("linear", self.config.candidates)
        most = self.config.sections.compare.max_members
        return Step("comparing:select_members", most=most, **blend)

    @step
    def write_paper_table(self) -> Step:
        models = [name for name in MODELS if name in self.config.models]
        if not models:
            raise BlendrecError(f"This config has none of the paper's models. {USE_THE_PRESET}")
        compared = self.config.sections.compare.blends()
        blends = [self.score_blender(*key)["score"] for key in compared if key in BLENDS]
        return Step("paper:table", blends=blends, **self.on_holdout(models))

    @step
    def draw_paper_figure(self) -> Step:
        """A series is a grid, or else a family."""
        if not self.config.sweep:
            raise BlendrecError(f"`paper.sweep` names no models to draw. {USE_THE_PRESET}")
        points = []
        for name in self.config.sweep:
            family, params, grid, _ = self.config.models[name]
            rank = getattr(params, "rank", None)
            if not isinstance(rank, int):
                raise BlendrecError(f"In `paper.sweep`, `{name}` has no number for its `rank`.")
            series = (grid or family).removesuffix("_rank")
            points.append({"model": name, "series": series, "rank": rank})
        return Step("paper:figure", points=points, **self.on_holdout(self.config.sweep))

    def _ratings_shown(self) -> dict[str, Any]:
        if self.traits.feedback == "events":
            return {"predictions": {}, "truth": None, "tables": {}}
        shown = self.on_holdout(self.config.leaderboard)
        shown["predictions"]["blend"] = self.fit_blend()["predictions"]
        shown["tables"] = {
            "leaderboard": self.write_leaderboard()["table"],
            "differences": self.write_leaderboard()["differences"],
            "weights": self.fit_blend()["weights"],
        }
        if self.config.sections.report.cv:
            shown["tables"]["cv"] = self.cross_validate()["table"]
        return shown

    @step
    def write_report(self) -> Step:
        """It reads the record of every step behind it, and so shows no leftover of another run."""
        shown = self._ratings_shown()
        if self.has_test:
            names = {"score_test": "test", "score_test_lists": "test_lists"}
            scored = (own for own in self.score_tables() if own.name in names)
            shown["tables"] |= {names[own.name]: own["table"] for own in scored}
        shown["tables"]["list_differences"] = self.score_ranking()["differences"]
        shown["summary"] = self.read_ratings()["summary"]
        shown["lists"] = self.score_ranking()["summary"]
        read = results_in(shown) + self.main_results()
        behind, needs = upstream(read), {"write_report": {source.rule for source, _ in read}}
        for own in behind:
            needs.setdefault(own.rule, set()).update(source.rule for source, _ in own.inputs)
        facts = {
            "name": Path(self.config.data.ratings).name,
            "split": self.config.split.affecting("holdout"),
            "members": self.config.blend.members,
            "queries_are_rated": self.queries_are_rated,
            "needs": {rule: sorted(sources) for rule, sources in needs.items()},
        }
        templates = [file_hash(path) for path in sorted(TEMPLATES.iterdir())]
        records = [own["record"] for own in behind]
        return Step("report:report", facts=facts, templates=templates, records=records, **shown)
