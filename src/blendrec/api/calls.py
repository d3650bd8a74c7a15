"""`blendrec.fit`, and the calls that only score or tune a config's models."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd
import yaml

from blendrec.api.tables import StepsOnTables, Tables
from blendrec.evaluation.differences import Scores
from blendrec.serving.recommender import Recommender
from blendrec.serving.requests import Table
from blendrec.tuning.space import require_optuna


class Tuned(NamedTuple):
    config: dict[str, Any]  # The best settings, shaped like config.yaml.
    trials: dict[str, pd.DataFrame]  # By key, such as `models.als`.


def fit(
    ratings: Table,
    config: Mapping[str, Any] | None = None,
    *,
    preset: str | None = None,
    interactions: Tables = (),
    rated_queries: Table | None = None,
    items: Tables = None,
    users: Tables = None,
    cores: int | None = None,
) -> Recommender:
    """Fit the blend as the workflow would, and return a `Recommender`. Nothing is written.

    Args:
        ratings: A DataFrame or a file with users, items, and perhaps ratings and times. With no
            rating, the rows are events, which may repeat and have a weight.
        config: Overrides of config.yaml, without the keys that name input files.
        preset: The name of a preset for `config` to override.
        interactions: A table of pairs without ratings, or several.
        rated_queries: Pairs that were truly rated, with only their values withheld.
        items: A table of titles and features, or several.
        users: A table of features, or several.
        cores: The number of threads; by default the `threads` key, or all cores if fewer.

    >>> model = blendrec.fit(ratings, {"blend": {"members": ["biases", "item_neighbours"]}})
    """
    steps = StepsOnTables(
        ratings,
        config,
        preset=preset,
        interactions=interactions,
        rated_queries=rated_queries,
        items=items,
        users=users,
        cores=cores,
    )
    steps.warn_of_unused()
    return steps.compute(steps.save_model()["published"], steps.config.blend.members)


def compare(
    ratings: Table,
    config: Mapping[str, Any] | None = None,
    *,
    test: Table | None = None,
    lists: bool = False,
    **more: Any,
) -> Scores:
    """Score each of a config's models and their blend, and return `table` and `differences`.

    `ratings`, `config` and `more` are as for `fit`. Nothing is fitted that only serving needs.

    Args:
        test: True ratings or events to score on, after fits on all of `ratings`. By default the
            scores are those of the holdout.
        lists: Whether to score the rankers instead, as is done for events anyway.

    >>> config = {"models": {"als": {"family": "als"}}, "blend": {"members": ["als", "biases"]}}
    >>> config["evaluate"] = {"leaderboard": ["als", "biases"]}
    >>> table, differences = blendrec.compare(ratings, config)
    >>> len(table), len(differences)
    (3, 3)
    """
    steps = StepsOnTables(ratings, config, test=test, **more)
    models = steps.fitted_members()
    if lists or steps.traits.feedback == "events":
        step = steps.score_test_lists() if steps.has_test else steps.score_ranking()
    else:
        step = steps.score_test() if steps.has_test else steps.write_leaderboard()
        models += steps.config.leaderboard
    return Scores(*steps.compute([step["table"], step["differences"]], models))


def cross_validate(
    ratings: Table, config: Mapping[str, Any] | None = None, **more: Any
) -> pd.DataFrame:
    """Score each of a config's models and their blend on `split.folds` folds, as in cv.csv.

    `ratings`, `config` and `more` are as for `fit`.

    >>> config = {"blend": {"members": ["biases"]}, "evaluate": {"cv": ["biases"]}}
    >>> sorted(blendrec.cross_validate(ratings, config)["model"])
    ['biases', 'blend']
    """
    steps = StepsOnTables(ratings, config, **more)
    return steps.compute(steps.cross_validate()["table"], steps.config.cv)


def tune(ratings: Table, config: Mapping[str, Any], **more: Any) -> Tuned:
    """Run each `search` in a config, and return the best `config` and each one's `trials`.

    `ratings`, `config` and `more` are as for `fit`.

    >>> search = {"user_shrinkage": {"low": 1, "high": 100}}
    >>> config = {"models": {"biases": {"search": search}}, "tune": {"trials": 3}}
    >>> list(blendrec.tune(ratings, config).config["models"]["biases"])
    ['family', 'user_shrinkage']
    """
    require_optuna()
    steps = StepsOnTables(ratings, config, **more)
    trials = {entry: steps.search(entry)["trials"] for entry in steps.config.searches}
    models = [name for name, own in steps.config.models.items() if own.search]
    text, tables = steps.compute([steps.write_tuned()["config"], trials], models)
    return Tuned(yaml.safe_load(text), tables)
