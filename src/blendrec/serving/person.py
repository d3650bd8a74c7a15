"""Serving one user from rows that the members were not fitted on."""

from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from blendrec.arrays import Floats, Ints
from blendrec.blend.lists.top import Lister, Predict
from blendrec.data.histories import Histories
from blendrec.data.ids import Ids
from blendrec.ratings import Pairs, Ratings
from blendrec.serving.nudge import Nudged, shift_for
from blendrec.serving.parts import Parts
from blendrec.serving.rows.log import VALUE, Cells, stacked_cells
from blendrec.serving.rows.waiting import PLACE, Waiting

MOST_REMEMBERED = 256  # Users.


class Person(NamedTuple):
    """Both know the user as number 0."""

    lister: Lister
    rater: Predict | None


def _lister(parts: Parts, rows: Ratings) -> Lister:
    """Rows with no times at all are a basket of now."""
    is_timed = parts.lister.histories.is_timed
    times = rows.times if is_timed else None
    clock = parts.training.clock if parts.training and times is not None else None
    history = Histories.of(rows.users, rows.items, (1, rows.n_items), times, rows.weights, clock)
    return replace(parts.lister, histories=replace(history, is_timed=is_timed))


def folded_in[P: Parts](parts: P, user: str, rows: Ratings) -> P:
    """For this new user alone. Their `rows` have known items, and NaN for what is not rated."""
    catalogue, ensemble = parts.catalogue, parts.ensemble
    if parts.blend:
        _, n_items = ensemble.sizes
        rated = rows.take(~np.isnan(rows.values) & (rows.items < n_items - 1))
        listed = catalogue.users.find([user]).repeat(len(rated))
        history = replace(rated, n_items=n_items, listed_users=listed, times=None)
        scores = sorted(parts.score["members"], key=itemgetter("rmse"))
        ensemble = ensemble.fold_in(history, [own["model"] for own in scores])
    return replace(
        parts,
        catalogue=replace(catalogue, users=Ids.of([user]), folded_in=True),
        ensemble=ensemble,
        lister=_lister(parts, rows),
        training=None,
        waiting=Waiting(),
        ready=None,
    )


def _surprises(parts: Parts, index: int, items: Ints, waiting: Cells) -> Floats:
    """Each rating less the one that it replaces, or else less its prediction."""
    assert parts.training is not None
    fitted = parts.training.rows.columns[VALUE].values
    expected = np.where(waiting[PLACE] < 0, np.nan, fitted[waiting[PLACE]])
    if len(first := np.flatnonzero(np.isnan(expected))):
        times = waiting["timestamp"][first] if "timestamp" in waiting else None
        pairs = Pairs(np.full(len(first), index, np.int32), items[first], times=times)
        expected[first] = parts.predict_indices(pairs)["prediction"]
    return waiting[VALUE] - expected


def _nudged(parts: Parts, index: int, rated: Ints, waiting: Cells) -> Predict:
    assert parts.blend is not None
    items, tastes = parts.catalogue.items.find(waiting["item"]), parts.ensemble.tastes
    surprises = _surprises(parts, index, items, waiting)
    usable = ~np.isnan(surprises) & (items != parts.catalogue.items.unknown)
    shift = shift_for(tastes, rated, items[usable], surprises[usable])
    limits = parts.blend.low, parts.blend.high
    fitted = replace(parts, waiting=Waiting())  # It is remembered there, and must not hold it.
    return Nudged(fitted.predict_indices, index, tastes, shift, limits)


def _person(parts: Parts, user: str) -> Person:
    training, known = parts.training, parts.catalogue.items
    assert training is not None
    fitted, waiting = parts.waiting.rows_of(user, training)
    cells = stacked_cells(fitted, waiting)
    items, values = known.find(cells["item"]), cells[VALUE]
    weights = np.nan_to_num(values, nan=training.usual_value) if training.are_events else None
    pairs = Pairs(np.zeros_like(items), items, times=cells.get("timestamp"), weights=weights)
    rows = pairs.rated(values, 1, known.slots).take(items != known.unknown)
    if parts.blend is None:
        return Person(_lister(parts, rows), None)
    (index,) = parts.catalogue.users.find([user])
    rated = rows.items[~np.isnan(rows.values)]
    if parts.ensemble.has_ratings_by(index) or not len(rated):
        return Person(_lister(parts, rows), _nudged(parts, index, rated, waiting))
    own = folded_in(parts, user, rows)
    return Person(own.lister, own.rater)


def person(parts: Parts, user: str) -> Person:
    """For a user with waiting rows. Those with items that the model lacks count after a refit."""
    remembered, key = parts.waiting.remembered, parts.waiting.key(user)
    if (found := remembered.get(key)) is None:
        if len(remembered) >= MOST_REMEMBERED:
            remembered.clear()
        found = remembered[key] = _person(parts, user)
    return found
