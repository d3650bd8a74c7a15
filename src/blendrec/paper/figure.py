"""Figure 1: RMSE against rank."""

from io import StringIO
from itertools import cycle

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

# Text stays text, and equal scores give an equal file.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "blendrec", "font.family": "sans-serif"}


def rank_figure(points: pd.DataFrame) -> Figure:
    """A line per `series`, through its `rank` and `rmse`."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for (name, own), marker in zip(points.groupby("series"), cycle("os^Dv")):
        own = own.sort_values("rank")
        axes.plot(own["rank"], own["rmse"], marker=marker, markersize=4, label=name)
    ranks = sorted(set(points["rank"]))
    axes.set(xscale="log", xlabel="Rank", ylabel="Holdout RMSE")
    axes.set_xticks(ranks, map(str, ranks))
    axes.minorticks_off()
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def svg(points: pd.DataFrame) -> str:
    text = StringIO()
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        rank_figure(points).savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()
