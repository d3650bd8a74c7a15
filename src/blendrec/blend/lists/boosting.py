"""Learning a reranker with LightGBM, which nothing needs afterwards."""

from typing import Any

import numpy as np

from blendrec.arrays import Floats
from blendrec.blend.lists.examples import Examples
from blendrec.blend.lists.reranker import Reranker, input_names, inputs, starts
from blendrec.errors import BlendrecError
from blendrec.kernels.trees import Tree, joined_trees

MOST_TREES = 180
PATIENCE = 20
OPTIONS = {
    "learning_rate": 0.15,
    "num_leaves": 16,
    "extra_trees": True,
    "min_sum_hessian_in_leaf": 20,
    "lambda_l2": 50,
    "feature_fraction": 0.4,
    "max_bin": 63,
    "bin_construct_sample_cnt": 20_000,
    "use_missing": False,
    "feature_pre_filter": False,
    "metric": "none",
    "verbose": -1,
    "force_col_wise": True,
    "num_threads": 1,  # Its sums may depend on the thread count.
}


class _Choice:
    """The loss of a user's picks as draws from a softmax over their candidates.

    Users weigh 1/√picks each pick, between counting users, as nDCG does, and counting picks.
    """

    def __init__(self, examples: Examples) -> None:
        self.items, weights = examples.candidates.items, examples.relevant**-0.5
        self.picks = (examples.picked * self.items.spread(weights / weights.mean())).astype("f4")
        self.totals = self.items.spread(self.items.sums(self.picks).astype("f4"))

    def _chances(self, logs: Floats) -> Floats:
        sizes = np.exp(logs.astype(np.float32))
        return sizes / self.items.spread(np.add.reduceat(sizes, self.items.starts[:-1]))

    def derivatives(self, logs: Floats, _: Any) -> tuple[Floats, Floats]:
        chances = self._chances(logs)
        expected = self.totals * chances
        return expected - self.picks, expected * (1 - chances)

    def loss(self, logs: Floats, _: Any) -> tuple[str, float, bool]:
        return "loss", -float((self.picks * np.log(self._chances(logs))).sum(dtype=float)), False


def _tree(root: dict[str, Any]) -> Tree:
    nodes, rows = [root], []
    for node in nodes:
        if "leaf_value" in node:
            rows.append((-1, -1, 0, 0.0, float(node["leaf_value"])))
        else:
            split = node["split_feature"], float(node["threshold"])
            rows.append((len(nodes), len(nodes) + 1, *split, 0.0))
            nodes += node["left_child"], node["right_child"]
    return Tree(*map(np.array, zip(*rows, strict=True)))


def boost(
    learning: Examples, trust: float, trees: int = MOST_TREES, stopping: Examples | None = None
) -> Reranker:
    """From shortlists that each hold a pick. It ends where the loss of `stopping` is least.

    The trees are then scaled by `trust`.
    """
    try:
        import lightgbm
    except OSError as error:
        raise BlendrecError(
            f"LightGBM cannot load: {error}. It needs the system's OpenMP library: "
            "`apt-get install libgomp1`, or `brew install libomp`."
        ) from None

    names = input_names(learning.candidates)

    def dataset(own: Examples, **more: Any) -> Any:
        table, start = inputs(own.candidates, names), starts(own.candidates)
        return lightgbm.Dataset(table, own.picked, init_score=start, **more)

    train = dataset(learning)
    watching: dict[str, Any] = {}
    if stopping is not None:
        watching = {
            "valid_sets": [dataset(stopping, reference=train)],
            "feval": _Choice(stopping).loss,
            "callbacks": [lightgbm.early_stopping(PATIENCE, verbose=False)],
        }
    options = OPTIONS | {"objective": _Choice(learning).derivatives}
    booster = lightgbm.train(options, train, trees, **watching)
    found = [_tree(own["tree_structure"]) for own in booster.dump_model()["tree_info"]]
    roots, nodes = joined_trees(found)
    return Reranker(names, roots, nodes | {"value": trust * nodes["value"]})
