import numpy as np
import pytest

from blendrec.synthetic import synthetic_ratings


@pytest.fixture(scope="session")
def whole():
    table = synthetic_ratings(120, 60, 3000).astype({"user": int, "item": int})
    return table.assign(timestamp=10**9 + 1000 * np.random.default_rng(0).permutation(len(table)))


@pytest.fixture(scope="session")
def test(whole):
    return whole.sample(500, random_state=0).drop(columns="timestamp")


@pytest.fixture(scope="session")
def train(whole, test):
    return whole.drop(test.index).drop(columns="timestamp")
