"""Where things go in the charts. The templates turn these numbers into SVG."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import count
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

LEFT, RIGHT, TOP, BOTTOM = 46, 322, 10, 170  # The plot, in a picture of 340 × 210.
ROW, LANE = 26, 15  # The rule graph's grid.


class Axis:
    """Maps round limits that hold all `values` onto `start` to `end`."""

    def __init__(self, values: Iterable[float], start: float, end: float) -> None:
        known = np.array([value for value in values if np.isfinite(value)] or [0.0])
        low, high = known.min(), known.max()
        slack = 0.5 * (high - low < 1e-7 * max(abs(high), 1))
        locator = MaxNLocator(5, steps=[1, 2, 5, 10])
        ticks = np.round(locator.tick_values(low - slack, high + slack), 10) + 0.0
        self.limits, self.span = (ticks[0], ticks[-1]), (start, end)
        self.ticks = [(self(tick), f"{tick:g}") for tick in ticks]

    def __call__(self, value: float) -> float:
        return round(float(np.interp(value, self.limits, self.span)), 2)


def line_chart(
    series: Mapping[str, tuple[Any, Any]],
    x_label: str,
    y_label: str,
    names: Sequence[str] = (),
    diagonal: bool = False,
) -> dict[str, Any]:
    """`series` holds each line's x and y values. `names` label the x values 0, 1, …"""
    xs, ys = ([*line[k] for line in series.values()] for k in (0, 1))
    x = Axis(xs + ys * diagonal, LEFT, RIGHT)
    y = Axis(ys + xs * diagonal, BOTTOM, TOP)
    if names:
        x.limits = -0.3, len(names) - 0.7
        x.ticks = [(x(place), name) for place, name in enumerate(names)]
    lines = {
        name: [(x(a), y(b)) for a, b in zip(*line, strict=True) if np.isfinite(b)]
        for name, line in series.items()
    }
    return {"x": x, "y": y, "lines": lines, "labels": (x_label, y_label), "diagonal": diagonal}


def rule_graph(needs: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """A rule per row, each with a lane that runs down to the rules that read its output.

    An edge that a longer path implies is left out.
    """
    order = list(TopologicalSorter(needs).static_order())
    ancestors: dict[str, set[str]] = {}
    direct = {}
    for rule in order:
        indirect = set().union(*(ancestors[parent] for parent in needs[rule]))
        ancestors[rule] = indirect | set(needs[rule])
        direct[rule] = [parent for parent in needs[rule] if parent not in indirect]
    last_use = {parent: row for row, rule in enumerate(order) for parent in direct[rule]}
    nodes: dict[str, dict[str, int]] = {}
    for row, rule in enumerate(order):
        taken = {node["lane"] for name, node in nodes.items() if last_use.get(name, 0) > row}
        lane = next(lane for lane in count() if lane not in taken)
        nodes[rule] = {"lane": lane, "x": LANE * lane + 8, "y": ROW * row + ROW // 2}
    return {
        "nodes": nodes,
        "edges": [(nodes[parent], nodes[rule]) for rule in order for parent in direct[rule]],
        "text_x": max(node["x"] for node in nodes.values()) + LANE,
        "height": ROW * len(order),
    }
