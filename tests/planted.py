"""Ratings in which features, sittings, drift and a device each have a known effect."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from every_family import SHORT_CHAINS

DAY = 86_400
START = 1_600_000_000
GENRES = np.array(["Action", "Comedy", "Drama", "Horror"])
QUICK = {"models": SHORT_CHAINS, "blend": {"repeats": 1}}


class Planted(NamedTuple):
    ratings: pd.DataFrame
    users: pd.DataFrame
    items: pd.DataFrame


@cache
def planted(users=240, items=160, sittings=5, length=8, drift=0.0, seed=0):
    """A user's club decides their favourite genre, and an item's budget its quality.

    With `drift`, even items get better over the 400 days, and odd ones worse.
    """
    rng = np.random.default_rng(seed)
    club, genre, budget = (
        rng.integers(4, size=users),
        np.arange(items) // 2 % 4,
        rng.normal(size=items),
    )
    who = np.repeat(np.arange(users), sittings * length)
    what = np.concatenate([rng.permutation(items)[: sittings * length] for _ in range(users)])
    days, moods = (np.repeat(x, length) for x in rng.random((2, users * sittings)))
    phone = rng.random(len(who)) < 0.3
    latent = 1.2 * (club[who] == genre[what]) + 0.5 * budget[what] + 1.8 * (moods - 0.5)
    latent += drift * (2 * days - 1) * np.where(what % 2, -1, 1) - 0.8 * phone
    ratings = pd.DataFrame({"user": who.astype(str), "item": what.astype(str)})
    ratings["rating"] = np.round(3 + latent + 0.35 * rng.normal(size=len(who))).clip(1, 5)
    ratings["timestamp"] = START + (400 * DAY * days).astype(int) + rng.integers(300, size=len(who))
    ratings["device"] = np.where(phone, "Phone", "Desk")
    return Planted(
        ratings.sample(frac=1, random_state=0, ignore_index=True),
        pd.DataFrame({"user": np.arange(users).astype(str), "club": GENRES[club]}),
        pd.DataFrame(
            {
                "item": np.arange(items).astype(str),
                "title": [f"Film{number}" for number in range(items)],
                "genres": GENRES[genre],
                "budget": np.exp(budget).round(3),
            }
        ),
    )
