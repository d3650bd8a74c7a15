"""From results to the page. Jinja escapes every value, and nothing is marked as safe."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from blendrec.arrays import Floats
from blendrec.evaluation import metrics
from blendrec.report import TEMPLATES, analysis
from blendrec.report.drawing import Axis, line_chart, rule_graph

MOST_LINES = 5
FEWEST_FORECASTS = 30  # In a bin of level probabilities; fewer give noise.
CURVES = {"train": "training rows", "validation": "inner split of the training rows"}


@dataclass
class Diagnosis:
    """What the holdout predictions of the featured models show."""

    errors: dict[str, Floats] = field(default_factory=dict)
    activity: dict[str, analysis.Activity] = field(default_factory=dict)
    by_activity: dict[str, dict[str, pd.Series]] = field(default_factory=dict)
    means: dict[str, tuple[Floats, Floats]] = field(default_factory=dict)
    levels: dict[str, tuple[Floats, Floats]] = field(default_factory=dict)

    def add(self, name: str, frame: pd.DataFrame, ratings: Floats, drawn: bool) -> None:
        predicted = frame["prediction"].to_numpy()
        errors = (predicted - ratings).astype(np.float32)
        self.errors[name] = analysis.thinned(errors)
        for side in "user", "item":
            if side not in self.activity and f"support_{side}" in frame:
                self.activity[side] = analysis.Activity(frame[f"support_{side}"].to_numpy())
            if drawn and side in self.activity:
                self.by_activity.setdefault(side, {})[name] = self.activity[side].rmse(errors)
        if drawn:
            self.means[name] = analysis.observed_means(predicted, ratings)
        forecast, observed, counts = metrics.reliability(frame, ratings)
        enough = counts >= FEWEST_FORECASTS
        if enough.any() and len(self.levels) < MOST_LINES:
            self.levels[name] = forecast[enough], observed[enough]


@dataclass
class Results:
    name: str  # Of the ratings file.
    summary: dict[str, Any]
    split: dict[str, Any]
    members: list[str]
    queries_are_rated: bool
    lists: dict[str, Any]  # The summary of `steps.list_scoring`.
    records: Mapping[str, dict[str, Any]]  # By their place under results/records/.
    needs: Mapping[str, Sequence[str]]  # The rules that each rule reads from.
    list_differences: pd.DataFrame
    test_lists: pd.DataFrame | None = None
    leaderboard: pd.DataFrame | None = None  # Events have none of the rest.
    differences: pd.DataFrame | None = None
    test: pd.DataFrame | None = None
    weights: pd.DataFrame | None = None
    cv: pd.DataFrame | None = None

    def featured(self, most: int = analysis.MOST_MODELS) -> list[str]:
        if self.leaderboard is None:
            return []
        ranked = [name for name in self.leaderboard["model"] if name != "blend"]
        return analysis.featured(ranked, self.members, most)

    def diagnose(
        self, read: Callable[[str], pd.DataFrame], ratings: Floats, with_blend: bool
    ) -> Diagnosis:
        """`read` gives a model's holdout predictions, one model at a time."""
        found, blend = Diagnosis(), ["blend"] if with_blend else []
        drawn = self.featured(MOST_LINES - len(blend)) + blend
        for name in self.featured() + blend:
            found.add(name, read(name), ratings, name in drawn)
        return found

    def jobs(self) -> pd.DataFrame:
        columns = ["job", "rule", "threads", "seconds", "cpu_seconds", "peak_bytes"]
        rows = [record | {"job": name} for name, record in self.records.items()]
        return pd.DataFrame(rows, columns=columns).sort_values("seconds", ascending=False)

    def curves(self) -> dict[str, dict[str, Any]]:
        charts = {}
        for name in self.featured():
            points = pd.DataFrame(self.records[f"models/{name}/holdout"].get("curve", []))
            lines = {
                label: (points["step"], points[key])
                for key, label in CURVES.items()
                if key in points
            }
            if lines:
                charts[name] = line_chart(lines, "Epoch or sweep", "RMSE")
        return charts


def _activity(found: Diagnosis, side: str) -> dict[str, Any]:
    groups, scores = found.activity[side].table, found.by_activity[side]
    lines = {name: (range(len(groups)), own) for name, own in scores.items()}
    names = [f"{x // 1000}k+" if x >= 10_000 else f"{x}+" if x else "0" for x in groups["min"]]
    chart = line_chart(lines, f"Training ratings of the {side}", "Holdout RMSE", names)
    return {"chart": chart, "groups": groups, "scores": scores}


def _number(value: float, pattern: str = ".4f") -> str:
    return "–" if pd.isna(value) else format(value, pattern).replace("-", "−")


def render(results: Results, found: Diagnosis) -> str:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["n"] = _number
    environment.globals |= {"Axis": Axis, "line_chart": line_chart, "known": pd.notna}
    environment.globals["gain_matrix"] = analysis.gain_matrix
    jobs = results.jobs()
    totals = {"job": "count", "seconds": "sum", "cpu_seconds": "sum", "peak_bytes": "max"}
    return environment.get_template("page.html").render(
        vars(results),
        synthetic=results.name.startswith("synthetic_"),
        found=found,
        correlations=analysis.correlations(found.errors),
        activity={side: _activity(found, side) for side in found.by_activity},
        curves=results.curves(),
        jobs=jobs,
        rules=jobs.groupby("rule").agg(totals).sort_values("seconds", ascending=False),
        graph=rule_graph(results.needs),
        versions={k: v for own in results.records.values() for k, v in own["versions"].items()},
    )
