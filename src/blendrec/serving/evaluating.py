"""Scoring a recommender on true ratings or events."""

import pandas as pd

from blendrec.blend.fitting import Blend
from blendrec.blend.lists.scoring import score_test_lists
from blendrec.blend.scoring import score_test
from blendrec.data.dataset import index_pairs
from blendrec.data.ids import stack_pairs
from blendrec.data.matching import check_file
from blendrec.data.predictions import concatenate, prediction_table
from blendrec.errors import BlendrecError
from blendrec.evaluation.relevant import Relevant
from blendrec.evaluation.unseen import unseen_rows
from blendrec.models.predictor import BLOCK
from blendrec.reading.opening import Input
from blendrec.reading.options import FileOptions
from blendrec.reading.updates import read_test
from blendrec.serving.parts import Parts

FIRST = ["model", "family", "rmse", "mae", "ndcg", "recall", "rows"]


def _truth(parts: Parts, source: Input, options: FileOptions) -> tuple[pd.DataFrame, str]:
    """A model of format 1 does not hold its ratings, so all of its test rows count."""
    table = read_test(source, options, parts.catalogue.conventions, parts.blend is None)
    known = {"user": parts.catalogue.users, "item": parts.catalogue.items}
    check_file("test" if isinstance(source, pd.DataFrame) else source, table, known)
    if parts.training is None or parts.blend is None:
        return unseen_rows(table, stack_pairs([]))
    return unseen_rows(table, parts.training.as_fitted(parts.training.rows.table())[0])


def _of_ratings(parts: Parts, blend: Blend, truth: pd.DataFrame, rows: str) -> pd.DataFrame:
    pairs = index_pairs(truth, parts.catalogue.users, parts.catalogue.items)
    blocks = (pairs.take(slice(at, at + BLOCK)) for at in range(0, len(pairs), BLOCK))
    members = concatenate([*map(parts.ensemble.predict, blocks)])
    predictions = {name: prediction_table(truth, own) for name, own in members.items()}
    families = {name: own.family for name, own in parts.ensemble.members.items()}
    return score_test(blend, predictions, families, truth, rows)[0].table


def evaluated(parts: Parts, source: Input, n: int | None, options: FileOptions) -> pd.DataFrame:
    if parts.waiting.count or parts.catalogue.folded_in:
        raise BlendrecError(
            "This recommender has rows that its members were not fitted on. Score the whole "
            "model, after `update(refit=True)`."
        )
    if parts.blend is None and n is None:
        raise BlendrecError("A model of events has only lists to score, so `n` cannot be None.")
    truth, rows = _truth(parts, source, options)
    tables = [_of_ratings(parts, parts.blend, truth, rows)] if parts.blend else []
    if n is not None:
        lister = parts.lister
        held_out = Relevant.of(truth, parts.catalogue.users, parts.catalogue.items)
        lists = score_test_lists(lister, parts.rater, lister.panel.rankers, held_out, n, rows)
        tables.append(lists.table.rename(columns={"order": "model"}))
    filled = (own.dropna(axis="columns", how="all") for own in tables)
    table = pd.concat(filled, ignore_index=True)
    first = [name for name in FIRST if name in table]
    return table[[*first, *table.columns.drop(first)]]
