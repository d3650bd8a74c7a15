"""Blends by sums of regression trees: a random forest, and XGBoost."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
lazy import xgboost
lazy from sklearn.ensemble import RandomForestRegressor

from blendrec import parallel
from blendrec.arrays import Floats, Ints
from blendrec.blend.base import BlendSettings
from blendrec.blend.nonlinear import Nonlinear
from blendrec.kernels.trees import Tree, joined_trees, tree_sums


@dataclass(frozen=True)
class Trees(Nonlinear):
    """A constant, plus one leaf of each tree."""

    constant: float
    roots: Ints
    nodes: dict[str, Floats]  # The fields of `Tree`, one tree after another.

    @classmethod
    def of(cls, constant: float, trees: Sequence[Tree]) -> Self:
        return cls(constant, *joined_trees(trees))

    def apply(self, table: Floats) -> Floats:
        return tree_sums(table, self.roots, self.nodes, self.constant)


class Forest(Trees):
    @classmethod
    def learn(cls, table: Floats, ratings: Floats, settings: BlendSettings) -> Self:
        own = settings.forest
        forest = RandomForestRegressor(
            own.trees,
            max_depth=own.depth,
            max_samples=min(own.rows_per_tree, len(ratings)),
            random_state=settings.seed,
            n_jobs=parallel.thread_count(),
        )
        trees = []
        for x in (estimator.tree_ for estimator in forest.fit(table, ratings).estimators_):
            values = x.value.ravel() / own.trees
            trees.append(Tree(x.children_left, x.children_right, x.feature, x.threshold, values))
        return cls.of(0.0, trees)


class Boosted(Trees):
    @classmethod
    def learn(cls, table: Floats, ratings: Floats, settings: BlendSettings) -> Self:
        own, mean = settings.xgboost, float(ratings.mean())
        # One thread, because the sums of its histograms depend on the thread count.
        options = {"max_depth": own.depth, "eta": own.learning_rate, "nthread": 1}
        options |= {"base_score": mean, "seed": settings.seed}
        booster = xgboost.train(options, xgboost.DMatrix(table, ratings, nthread=1), own.trees)
        trees = []
        learner = json.loads(booster.save_raw("json"))["learner"]
        for x in learner["gradient_booster"]["model"]["trees"]:
            # A leaf's value, or the least prediction that goes right.
            numbers = np.array(x["split_conditions"], np.float32)
            limits = np.nextafter(numbers, np.float32(-np.inf))
            left, right = x["left_children"], x["right_children"]
            trees.append(Tree(left, right, x["split_indices"], limits, numbers))
        return cls.of(mean, trees)
