"""From a table's columns to groups of features, by scikit-learn's transformers."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csr_array
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import SplineTransformer, normalize
from sklearn.utils.extmath import randomized_svd

from blendrec.arrays import Floats, Ints
from blendrec.data.attributes import Attribute

MOST_GROUPS = 8
KNOTS = 8  # Of a number: it becomes as many overlapping bumps, at its quantiles.
DIMENSIONS = 32  # Kept of an embedding.
MOST_CHARACTERS = 600  # Of a text.
# Chinese and Japanese have no spaces, so each of their characters is a word.
WORD = r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]{2,}"
TOKENS = {"text": WORD, "list": r"[^|]+", "category": r"(?s).+"}
MOST_TOKENS = 100_000
BLOCK = 100_000  # Cells encoded at once, and cells that a vocabulary or directions come from.


class Group(NamedTuple):
    """Columns that share a strength. Each id's row has a length near 1, or is empty."""

    kind: str
    matrix: csr_array


def _by_owner(cells: Any, owners: Ints, count: int) -> csr_array:
    """The sum of each id's cells."""
    where = owners.astype(np.int32), np.arange(len(owners), dtype=np.int32)
    owned = csr_array((np.ones(len(owners), np.float32), where), (count, len(owners)))
    return owned @ csr_array(cells, dtype=np.float32)


def _sample(values: Any) -> Any:
    return values[:: 1 + values.shape[0] // BLOCK]


def _bumps(numbers: Floats) -> Any:
    knots = np.unique(np.quantile(numbers, np.linspace(0, 1, KNOTS)))
    if len(knots) < 2:
        return np.ones((len(numbers), 1))
    places = np.interp(numbers, knots, np.arange(len(knots)))
    bumps = SplineTransformer(len(knots), degree=1, sparse_output=True)
    return bumps.fit_transform(places[:, None])


def _components(vectors: Floats) -> Floats:
    width = min(DIMENSIONS, *_sample(vectors).shape)
    found = PCA(width, random_state=0).fit(_sample(vectors))
    return found.transform(vectors) / np.sqrt(found.explained_variance_.sum())


def _numbers(column: Attribute, count: int) -> csr_array:
    assert column.numbers is not None
    filled = np.isfinite(column.numbers.reshape(len(column.owners), -1)).all(axis=1)
    numbers = column.numbers[filled]
    if len(numbers) < 2 or (column.kind == "embedding" and not np.ptp(numbers, axis=0).any()):
        return csr_array((count, 0), dtype=np.float32)
    if column.kind != "embedding":
        return _unit_rows(_by_owner(_bumps(numbers), column.owners[filled], count))
    owners = column.owners[filled]
    return _by_owner(_components(numbers) / np.bincount(owners)[owners, None], owners, count)


def _counter(kind: str) -> CountVectorizer:
    return CountVectorizer(
        token_pattern=TOKENS[kind],
        stop_words="english" if kind == "text" else None,
        strip_accents="unicode",
        max_features=MOST_TOKENS,
        binary=True,
        dtype=np.float32,
    )


def _tokens(column: Attribute, count: int) -> csr_array:
    """Which words, entries or categories each id has."""
    assert column.texts is not None
    texts, counter = column.texts.index, _counter(column.kind)

    def cut(some: pd.Index) -> pd.Index:
        return some.str.slice(0, MOST_CHARACTERS) if column.kind == "text" else some

    try:
        cells = counter.fit_transform(cut(_sample(texts)))
    except ValueError:  # It has no token at all.
        return csr_array((count, 0), dtype=np.float32)
    if cells.shape[0] < len(texts):
        starts = range(0, len(texts), BLOCK)
        cells = sparse.vstack([counter.transform(cut(texts[at : at + BLOCK])) for at in starts])
    return _by_owner(cells, column.owners, count)


def _weighted(owned: csr_array) -> csr_array:
    """TF-IDF of the tokens that ids share."""
    owned.data[:] = 1
    owned = owned[:, np.flatnonzero(owned.sum(axis=0) > 1)]
    if not owned.shape[1]:
        return owned
    sample = owned[_sample(np.flatnonzero(np.diff(owned.indptr)))]
    return csr_array(TfidfTransformer().fit(sample).transform(owned, copy=False))


def _unit_rows(matrix: Any) -> csr_array:
    return csr_array(normalize(matrix, copy=False)) if matrix.shape[1] else matrix


def _joined(groups: dict[str, Group], names: list[str]) -> dict[str, Group]:
    matrix = _unit_rows(sparse.hstack([groups[name].matrix for name in names], "csr"))
    rest = {name: group for name, group in groups.items() if name not in names}
    return rest | {f"{names[0]} and {len(names) - 1} more": Group(groups[names[0]].kind, matrix)}


def encode(columns: Mapping[str, Attribute], count: int) -> dict[str, Group]:
    """A group for each column, and one for all flags. It is empty if no two ids share a value."""
    groups, flags = {}, []
    for name, column in columns.items():
        if column.kind == "flag":
            flags.append(_by_owner(np.ones((len(column.owners), 1)), column.owners, count))
        elif column.texts is None:
            groups[name] = Group(column.kind, _numbers(column, count))
        else:
            groups[name] = Group(column.kind, _weighted(_tokens(column, count)))
    if flags:
        groups["flags"] = Group("flag", _weighted(sparse.hstack(flags, "csr")))
    return groups


def fewer(groups: dict[str, Group]) -> dict[str, Group]:
    """Past `MOST_GROUPS`, columns of one kind share a group, the most numerous kind first."""
    while len(groups) > MOST_GROUPS:
        kinds = [group.kind for group in groups.values()]
        commonest = max(kinds, key=kinds.count)
        groups = _joined(groups, [name for name, own in groups.items() if own.kind == commonest])
    return groups


def directions(matrix: csr_array, rated: Ints, width: int) -> Floats:
    """Every row's place along the directions in which the `rated` rows are largest."""
    sample = matrix[_sample(rated)]
    if matrix.shape[1] <= width:
        table = matrix.toarray()
    else:
        table = matrix @ randomized_svd(sample, width, n_iter=4, random_state=0)[2].T
    # An id with no value gets the mean of those that have one.
    filled = np.diff(matrix.indptr) > 0
    if filled[rated].any():
        table[filled] -= table[rated[filled[rated]]].mean(axis=0)
    return table
