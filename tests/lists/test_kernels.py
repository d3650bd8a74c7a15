"""The kernels behind lists, against dense NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from blendrec.kernels.linalg import leading_directions
from blendrec.kernels.products import best_of_dense, best_of_product, product_at
from blendrec.kernels.shortlists import (
    Barred,
    best_first,
    first_open,
    joined,
    ranks_of,
    row_maxima,
    values_at,
)
from blendrec.kernels.sparse import Rows

CASES = given(st.integers(0, 999), st.sampled_from([0.02, 0.2, 0.9]), st.integers(1, 70))


def sparse(matrix):
    own = csr_array(matrix.astype(np.float32))
    return Rows(own.indptr.astype("i8"), own.indices.astype("i4"), own.data, matrix.shape[1])


def drawn(seed, density, *shapes):
    """Small whole numbers, so that sums are exact, and often tie or cancel."""
    rng = np.random.default_rng(seed)
    return [rng.integers(-2, 4, shape) * (rng.random(shape) < density) for shape in shapes]


def lines(rows, field="values"):
    return [own.tolist() for own in np.split(getattr(rows, field), rows.starts[1:-1])]


@CASES
def test_the_best_of_a_product(seed, density, keep):
    left, right, barred = drawn(seed, density, (9, 12), (12, 60), (9, 60))
    product = np.where(barred, 0, left @ right)
    found = best_of_product(sparse(left), sparse(right), keep, Barred(sparse(barred)))
    assert [sorted(own) for own in lines(found)] == [sorted(x[x > 0])[-keep:] for x in product]
    assert (product[found.owners(), found.columns] == found.values).all()
    assert len(joined([found]).columns) == len(found.columns)
    wanted = sparse(barred)
    at = product_at(sparse(left), sparse(right), wanted)
    assert (at == (left @ right)[wanted.owners(), wanted.columns]).all()


@CASES
def test_the_largest_in_size(seed, density, keep):
    (table,) = drawn(seed, density, (5, 60))
    found = best_of_dense(table, keep, by_size=True)
    sizes = [sorted(map(abs, own)) for own in lines(found)]
    assert sizes == [sorted(x[x > 0])[-keep:] for x in abs(table)]
    assert (table[found.owners(), found.columns] == found.values).all()


@CASES
def test_sorting_joining_and_reading_lists(seed, density, n):
    one, other, barred = drawn(seed, density, *[(7, 60)] * 3)
    rows = sparse(one)
    best, entries = best_first(rows, n)
    stable = [[at for at in np.argsort(-x, kind="stable") if x[at]][:n] for x in one]
    assert lines(best, "columns") == stable and (rows.values[entries] == best.values).all()
    both = joined([rows, sparse(other)], sparse(barred)).matrix().toarray()
    assert (both == ((one != 0) | (other != 0)) & (barred == 0)).all()
    assert (values_at(sparse(other), rows) == other[one != 0]).all()
    assert (row_maxima(rows, rows.values) == [max(x) for x in lines(rows) for _ in x]).all()
    order = np.arange(59, 9, -1)
    opened = first_open(order, Barred(sparse(barred)), n)
    assert lines(opened, "columns") == [[at for at in order if not x[at]][:n] for x in barred]


@pytest.mark.parametrize("n", [5, 128, 129, 400])
def test_inserting_sorting_and_counting_agree_on_ties(n):
    table = np.random.default_rng(n).integers(0, 9, (6, 300)).astype(np.float32)
    rows = sparse(table)
    best, entries = best_first(rows, n)
    stable = [[at for at in np.argsort(-x, kind="stable") if x[at]][:n] for x in table]
    assert lines(best, "columns") == stable
    rising = np.argsort(entries)
    assert (ranks_of(rows, entries[rising]).columns == best.ranks()[rising]).all()


@pytest.mark.parametrize("rank", [3, 40])
def test_leading_directions_hold_as_much_as_the_exact_ones(rank):
    (matrix,) = drawn(0, 0.2, (200, 90))
    found = leading_directions(sparse(matrix), rank)
    np.testing.assert_allclose(found.T @ found, np.eye(rank), atol=1e-3)
    exact = np.square(np.linalg.svd(matrix, compute_uv=False)[:rank]).sum()
    assert np.square(matrix @ found).sum() == pytest.approx(exact, rel=0.01)
