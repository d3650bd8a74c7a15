"""Each moment of each history, as what came before it and what came at it."""

import numpy as np
from pydantic import Field

from blendrec.data.histories import RECENT, Histories
from blendrec.kernels.sparse import Rows
from blendrec.rankers.base import Need
from blendrec.rankers.shared.links import LinkParams, power
from blendrec.runtime.cost import Cost, Shape


class SequenceParams(LinkParams):
    fade: float = Field(0.9, gt=0, description="An event counts (1 + later events)^−fade.")
    backward: float = Field(0.3, ge=0, description="The weight of each step taken in reverse.")

    def needs(self) -> set[Need]:
        return {"times"}

    def cost(self, shape: Shape) -> Cost:
        entries = 2 * RECENT * shape.ratings
        return Cost(32 * entries, 2e-7 * entries).plus(super().cost(shape))


def steps(train: Histories, fade: float) -> tuple[Rows, Rows]:
    """Sources and targets, a row per moment: the faded events before it, and the events at it.

    A basket counts for less than its items would apart.
    """
    events, users = train.events, train.events.owners()
    # Latest first, so each moment's past follows it. This is where each event's moment starts.
    opens = (events.starts[users] + train.lags).astype(np.int32)
    starts = np.append(np.unique(opens), len(opens))
    at = Rows(starts, events.columns, np.ones(len(opens), np.float32), events.width)
    firsts, user_ends = starts[1:], events.starts[users[starts[:-1]] + 1]
    lasts = np.minimum(np.searchsorted(opens, firsts + RECENT), user_ends)
    past_starts = np.append(0, (lasts - firsts).cumsum())
    entries = np.arange(past_starts[-1]) + np.repeat(firsts - past_starts[:-1], lasts - firsts)
    lags = opens[entries] - np.repeat(firsts.astype(np.int32), lasts - firsts)
    before = Rows(past_starts, events.columns[entries], power(1 + lags, -fade), events.width)
    scales = power(at.counts, -0.25) * power(before.sums(before.values), -0.25) * (lasts > firsts)
    return before.scaled(rows=scales), at.scaled(rows=scales)


def both_ways(before: Rows, at: Rows, backward: float) -> tuple[Rows, Rows]:
    """The steps, and then the same in reverse with this weight."""
    reverse = np.full(len(at), backward**0.5)
    sources, targets = [before, at.scaled(rows=reverse)], [at, before.scaled(rows=reverse)]
    return Rows.stacked(sources), Rows.stacked(targets)
