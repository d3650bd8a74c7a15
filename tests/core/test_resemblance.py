"""Telling queries that were really rated from lists of candidates."""

import numpy as np
import pandas as pd
import pytest

from blendrec.data.resemblance import judge_queries
from blendrec.reading.pairs import read_pairs
from blendrec.reading.ratings import read_ratings
from blendrec.synthetic import synthetic_ratings


def candidate_lists(ratings):
    rng = np.random.default_rng(0)
    users, items = (ratings[side].astype(str).to_numpy() for side in ("user", "item"))
    everyone, popular = pd.unique(users), pd.Series(items).value_counts().index
    count = len(ratings) // 4
    return {
        "the full matrix": pd.MultiIndex.from_product([everyone[:2000], popular]).to_frame(),
        "uniform": (rng.choice(everyone, count), rng.choice(popular, count)),
        "uniform items": (rng.choice(users, count), rng.choice(popular, count)),
        "a few for each user": (everyone.repeat(10), rng.choice(items, 10 * len(everyone))),
        "the top ten": (everyone.repeat(10), np.tile(popular[:10], len(everyone))),
        "the ratings' own pairs": (users, items),
        "by activity and popularity": (rng.choice(users, count), rng.choice(items, count)),
    }


def assert_no_candidates_pass(ratings):
    for name, pairs in candidate_lists(ratings).items():
        user, item = pairs.to_numpy().T if isinstance(pairs, pd.DataFrame) else pairs
        assert not judge_queries(pd.DataFrame({"user": user, "item": item}), ratings).rated, name


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("share", [0.05, 0.2, 0.5])
@pytest.mark.parametrize("size", [(30, 20, 120), (200, 60, 3600), (1500, 300, 50_000)])
def test_withheld_ratings_count_as_rated(size, share, seed):
    table = synthetic_ratings(*size, seed)
    count = int(share * len(table))
    assert judge_queries(table[:count], table[count:]).rated


def test_candidates_do_not():
    assert_no_candidates_pass(synthetic_ratings(1500, 300, 50_000))


def test_the_competitions_sample_does_and_candidates_for_its_users_do_not(real_data):
    ratings = read_ratings(real_data / "cil/data_train.csv.zip").ratings
    sample = read_pairs(real_data / "cil/sampleSubmission.csv.zip").pairs
    assert judge_queries(sample, ratings).rated
    assert_no_candidates_pass(ratings)
