"""A blend's fitted rankers, the candidates that they propose, and what they say of each."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from blendrec.arrays import Floats, Ints, Mask
from blendrec.blend.lists.candidates import HINT, POPULARITY, Candidates, Columns
from blendrec.data.histories import Histories
from blendrec.kernels.shortlists import Barred, first_open, joined
from blendrec.kernels.sparse import Rows
from blendrec.rankers.base import FittedRanker

RANKED_WHOLE = 200  # About as many items as the rankers propose together.


@dataclass(frozen=True)
class Panel:
    rankers: dict[str, FittedRanker]
    popular: Ints  # Every item that has events or features, the most picked first.
    item_counts: Ints
    item_ages: Floats  # Of each item's first event.
    repeats: bool  # Whether a list may hold what the user has had.

    @classmethod
    def of(
        cls,
        rankers: Mapping[str, FittedRanker],
        train: Histories,
        features: Rows | None,
        repeats: bool,
    ) -> Self:
        counts, ages = train.item_counts, np.zeros(train.n_items, np.float32)
        np.maximum.at(ages, train.events.columns, train.ages)
        popular = np.argsort(-counts, kind="stable").astype(np.int32)
        is_listable = counts > 0 if features is None else counts + features.counts > 0
        return cls(dict(rankers), popular[is_listable[popular]], counts, ages, repeats)

    def barred(self, asked: Histories, passing: Mask | None) -> Barred:
        seen = Rows.empty(len(asked), asked.n_items) if self.repeats else asked.pattern
        return Barred(seen, passing)

    def pool(self, asked: Histories, length: int, passing: Mask | None) -> Rows:
        """Each ranker's best `length`. Popular items join a pool that would have fewer.

        If few items pass a filter, all are in the pool.
        """
        barred = self.barred(asked, passing)
        if passing is not None and np.count_nonzero(passing) <= RANKED_WHOLE:
            return first_open(self.popular, barred, RANKED_WHOLE)
        parts = [own.ranker.propose(asked, barred, length) for own in self.rankers.values()]
        pool = joined(parts) if parts else Rows.empty(len(asked), asked.n_items)
        if (is_short := pool.counts < length).any():
            more = first_open(self.popular, barred, length)
            pool = joined([pool, more.where(more.spread(is_short))])
        return pool

    def scores(self, asked: Histories, items: Rows, with_hints: bool) -> Columns:
        scores = {}
        for name, fitted in self.rankers.items():
            scores[name] = fitted.ranker.score(asked, items)
            hints = fitted.ranker.hints(asked, items) if with_hints else {}
            scores |= {f"{name}{HINT}{hint}": own for hint, own in hints.items()}
        return scores

    def candidates(
        self, asked: Histories, length: int, with_hints: bool = True, passing: Mask | None = None
    ) -> Candidates:
        pool = self.pool(asked, length, passing)
        scores = self.scores(asked, pool, with_hints)
        return Candidates(pool, scores, self._facts(asked, pool), asked.events.counts == 0)

    def _facts(self, asked: Histories, pool: Rows) -> Columns:
        history, logs = asked.pattern, self._log_counts
        usual = history.sums(logs[history.columns]) / np.maximum(history.counts, 1)
        facts = {
            POPULARITY: logs[pool.columns],
            "popularity above usual": logs[pool.columns] - pool.spread(usual),
            "user items": pool.spread(history.counts),
        }
        if asked.is_timed:
            absences, is_known = np.ones(len(asked)), history.counts > 0
            absences[is_known] = asked.ages[asked.events.starts[:-1][is_known]]
            facts["user absence"] = pool.spread(absences)
            facts["item age"] = self.item_ages[pool.columns]
        return {name: own.astype(np.float32, copy=False) for name, own in facts.items()}

    @cached_property
    def _log_counts(self) -> Floats:
        return np.log(self.item_counts + 0.5).astype(np.float32)
