"""Searches: their ranges, their budgets, and the rows that they see."""

import numpy as np
import pandas as pd
import pytest
from cheap import RATING

import blendrec
from blendrec import BlendrecError
from blendrec.config import Config, preset
from blendrec.data.splits import SplitSettings, make_split
from blendrec.settings import merged
from blendrec.tuning.search import search
from blendrec.tuning.space import Budget

SEARCHES = {
    "models": {"als": {"search": {"rank": {"low": 1, "high": 8}, "biases": [True, False]}}},
    "rankers": {"ease": {"family": "ease", "search": {"ridge": {"low": 1, "high": 1000}}}},
    "tune": {"trials": 10},
}


def space_of(family, ranges, **settings):
    entry = {"family": family, "search": ranges, **settings}
    return Config(preset(None, {"models": {"x": entry}})).models["x"].search


def bowl(settings):
    return np.log(settings["regularisation"] / 20) ** 2 + np.log(settings["rank"] / 8) ** 2 / 4


BOWL = {"regularisation": {"low": 1, "high": 100}, "rank": {"low": 1, "high": 64}}


def test_a_range_is_whole_or_logarithmic_as_its_setting_and_its_ends_suggest():
    ranges = space_of("als", BOWL | {"validation": {"low": 0.1, "high": 0.3}}).ranges
    found = {name: (own.whole, own.log) for name, own in ranges.items()}
    assert found == {
        "rank": (True, True),
        "regularisation": (False, True),
        "validation": (False, False),
    }


def test_pasting_the_result_leaves_the_search_as_it_was():
    ranges = {"pattern.ridge": {"low": 1, "high": 9}, "rank": [2, "auto"]}
    space = space_of("bfm", ranges, seed=3)
    assert space == space_of("bfm", ranges, seed=3, rank=2, pattern={"ridge": 4})
    assert space.settings({"pattern.ridge": 4}) == {"seed": 3, "pattern": {"ridge": 4}}


@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        ({"rnak": [1]}, "`models.x.search.rnak`: unknown key. Did you mean `rank`"),
        ({"rank": {"low": 0, "high": 5}}, "`models.x.search.rank`"),
        ({"rank": {"low": 5, "high": 2}}, "`low` must be below `high`"),
        ({"rank": {"low": 5}}, "`models.x.search.rank.high`"),
        ({"rank": 5}, "give each setting a list"),
        ({}, "give each setting a list"),
    ],
)
def test_a_mistake_names_its_key(ranges, message):
    with pytest.raises(BlendrecError, match=message):
        space_of("als", ranges)


@pytest.mark.parametrize("seed", range(3))
def test_thirty_trials_find_the_bottom_of_a_bowl(seed):
    trials = search("bowl", bowl, space_of("als", BOWL), Budget(), seed)
    assert len(trials) == 30 and min(own["loss"] for own in trials) < 0.03


def test_a_budget_may_grow_and_shrink_with_no_trial_made_twice(tmp_path):
    space, calls = space_of("als", BOWL), []

    def points(count, journal=None):
        trials = search(
            "x", lambda x: calls.append(x) or bowl(x), space, Budget(trials=count), 0, journal
        )
        return [own["point"] for own in trials]

    first, longer, shorter = (points(count, tmp_path / "j.json") for count in (10, 13, 4))
    assert len(calls) == 13 and first == longer[:10] and shorter == longer[:4]
    assert points(13) == longer


def test_a_search_ends_when_its_time_is_up_or_all_has_been_tried():
    assert len(search("x", bowl, space_of("als", BOWL), Budget(minutes=1e-9), 0)) == 1
    trials = search("x", lambda own: own["rank"], space_of("als", {"rank": [1, 2, 3]}), Budget(), 0)
    assert sorted(own["loss"] for own in trials) == [1, 2, 3]


def test_a_trial_that_the_family_refuses_is_noted(train):
    ranges = {"measure": ["pcc", "sigra"], "weighting": ["none", "sigmoid"], "k": [5, "all"]}
    config = merged(RATING, {"models": {"near": {"family": "knn", "search": ranges}}})
    trials = blendrec.tune(train, config).trials["models.near"]
    failed = trials[trials["rmse"].isna()]
    assert len(trials) == 8 and len(failed) == 2 and failed["problem"].str.contains("sigra").all()


def test_held_out_rows_change_no_trial(train):
    changed, held = train.copy(), make_split("holdout", SplitSettings(), train).truth.index
    changed.loc[held, "rating"] = 6 - changed["rating"]
    one, other = (blendrec.tune(own, merged(RATING, SEARCHES)) for own in (train, changed))
    for entry, measure, best in ("models.als", "rmse", min), ("rankers.ease", "ndcg", max):
        trials = one.trials[entry]
        pd.testing.assert_frame_equal(trials, other.trials[entry])
        section, name = entry.split(".")
        row, found = (
            trials[trials[measure] == best(trials[measure])].iloc[0],
            one.config[section][name],
        )
        assert trials[measure].nunique() > 5
        assert all(row[key] == value for key, value in found.items() if key != "family")


def test_a_trials_score_is_that_of_its_settings_on_the_inner_split(train):
    tuned = blendrec.tune(train, merged(RATING, SEARCHES | {"tune": {"trials": 2}}))
    inside = make_split("holdout", SplitSettings(), train).train
    table = blendrec.compare(inside, merged(RATING, tuned.config)).table.set_index("model")
    assert table["rmse"]["als"] == pytest.approx(tuned.trials["models.als"]["rmse"].min())
