import numpy as np
import pytest

from blendrec.errors import BlendrecError
from blendrec.kernels.sparse import Rows
from blendrec.stages.pattern.ease import Ease


def alike(users, items):
    """Every user has every item."""
    columns = np.tile(np.arange(items, dtype=np.int32), users)
    return Rows(items * np.arange(users + 1), columns, np.ones(len(columns), np.float32), items)


@pytest.mark.parametrize("users", range(1, 9))
@pytest.mark.parametrize("items", [2, 5])
def test_a_singular_matrix_is_an_error(users, items):
    with pytest.raises(BlendrecError, match="`ridge` of 1e-30"):
        Ease.fit(alike(users, items), limit=10, ridge=1e-30)


def test_a_small_ridge_and_no_pairs_are_none():
    expected = np.linalg.inv(3 + 1e-6 * np.eye(4))
    np.testing.assert_allclose(Ease.fit(alike(3, 4), 10, 1e-6).inverse, expected, rtol=1e-5)
    assert Ease.fit(alike(0, 4), 10, 1.0).inverse.shape == (0, 0)
