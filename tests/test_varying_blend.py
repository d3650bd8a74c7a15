import numpy as np
import pytest

from blendrec.blend.base import BlendSettings
from blendrec.blend.linear import Linear
from blendrec.blend.varying import Varying
from blendrec.data.predictions import take
from blendrec.evaluation.metrics import rmse

SETTINGS = BlendSettings(members=["a", "b"])


@pytest.fixture(scope="module")
def planted():
    """`a` deserves more weight the more ratings its user has, and its hint counts half."""
    rng = np.random.default_rng(0)
    support = rng.integers(1, 200, 30_000)
    a, b, hint = 3 + rng.standard_normal((3, 30_000), "f4") * 0.5
    size = np.log1p(support)
    weight = 0.6 + 0.25 * (size - size.mean()) / size.std()
    mean = weight * a + (1 - weight) * b + 0.5 * (hint - 3)
    members = {
        "a": {"prediction": a, "hint_x": hint - 3, "support_user": support},
        "b": {"prediction": b, "support_user": support},
    }
    return members, mean, mean + 0.5 * rng.standard_normal(30_000)


def test_recovers_weights_that_vary(planted):
    members, mean, ratings = planted
    blend = Varying.fit(members, ratings, SETTINGS)
    assert rmse(blend.predict(members) - mean) < 0.02
    assert rmse(Linear.fit(members, ratings, SETTINGS).predict(members) - mean) > 0.2
    table = blend.weights().set_index("term")
    assert table["weight"].to_dict() == pytest.approx(
        {"a": 0.6, "b": 0.4, "a:hint_x": 0.5, "intercept": 0}, abs=0.05
    )
    assert table.loc[["a", "b"], "per_support_user"].tolist() == pytest.approx(
        [0.25, -0.25], abs=0.02
    )


def test_few_rows_do_no_worse_than_the_plain_mean(planted):
    members, _, ratings = planted
    plain = rmse((members["a"]["prediction"] + members["b"]["prediction"]) / 2 - ratings)
    errors = [
        rmse(Varying.fit(take(members, rows), ratings[rows], SETTINGS).predict(members) - ratings)
        for rows in (slice(start, start + 20) for start in range(0, 200, 20))
    ]
    assert np.mean(errors) < 1.02 * plain


def test_the_correction_is_not_extrapolated(planted):
    members, _, ratings = planted
    blend = Varying.fit(members, ratings, SETTINGS)

    def predict(hint):
        some = take(members, slice(50))
        return blend.predict(some | {"a": some["a"] | {"hint_x": np.full(50, hint, "f4")}})

    np.testing.assert_array_equal(predict(1000), predict(members["a"]["hint_x"].max()))
    assert (predict(1) > predict(0) + 0.4).all()
