"""Pairs as tuples and arrays, and the scikit-learn regressor."""

import pickle

import numpy as np
import pandas as pd
import pytest
from cheap import RATING
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score

import blendrec
from blendrec import BlendrecError, Regressor
from blendrec.settings import merged

USERS, ITEMS = [1, 2], [10, 20]
DATED = merged(RATING, {"models": {"als": {"family": "bfm", "iterations": 10}}})


@pytest.fixture(scope="module")
def model(whole):
    return blendrec.fit(whole.rename(columns={"user": "userId"}), DATED)


@pytest.mark.parametrize(
    "arguments",
    [
        ([(1, 10), (2, 20)],),
        (((1, 10), (2, 20)),),
        ([["1", 10], [2, "20"]],),
        ([(1, 10, 4.0), (2, 20, 5.0)],),
        (np.array([[1.0, 10], [2, 20]]),),
        ((np.array(USERS), np.array(ITEMS)),),
        (USERS, ITEMS),
        (pd.Series(USERS, [1, 0]), pd.Series(ITEMS)),
    ],
)
def test_every_form_gives_the_tables_answer(model, arguments):
    expected = model.predict(pd.DataFrame({"user": USERS, "item": ITEMS}))
    pd.testing.assert_frame_equal(model.predict(*arguments), expected)


def test_one_id_goes_with_each_and_a_third_column_may_be_the_time(model, whole):
    assert model.predict("1", ITEMS).equals(model.predict([(1, 10), (1, 20)]))
    assert model.predict((1, 10)).equals(model.predict(1, 10)) and model.predict([]).empty
    assert model.predict(zip(USERS, ITEMS, strict=True)).equals(model.predict(USERS, ITEMS))
    dated = whole[["user", "item", "timestamp"]][:50]
    assert model.predict(dated.to_numpy()).equals(model.predict(dated))
    assert not model.predict(dated).equals(model.predict(dated.iloc[:, :2]))


@pytest.mark.parametrize("arguments", [([1, 10],), (5,), ([1, 2, 3], ITEMS), (np.ones((2, 2, 2)),)])
def test_other_shapes_are_refused(model, arguments):
    with pytest.raises(BlendrecError, match=r"Give pairs as|equally many"):
        model.predict(*arguments)


@pytest.mark.parametrize("form", [lambda x: x, np.asarray, lambda x: pd.DataFrame(np.asarray(x))])
def test_the_regressor_predicts_as_a_recommender_does(model, whole, form):
    pairs = whole.drop(columns="rating")
    regressor = Regressor(DATED).fit(form(pairs), whole["rating"].to_numpy())
    found = pickle.loads(pickle.dumps(regressor)).predict(form(pairs))
    np.testing.assert_array_equal(found, model.predict(pairs)["prediction"])


def test_cross_val_score_agrees_with_fits_of_its_folds(train):
    pairs, folds = train[["user", "item"]], KFold(2, shuffle=True, random_state=0)
    scores = cross_val_score(
        Regressor(RATING), pairs, train["rating"], cv=folds, scoring="neg_mean_absolute_error"
    )
    for score, (rest, held) in zip(scores, folds.split(train), strict=True):
        table = blendrec.compare(train.iloc[rest], RATING, test=train.iloc[held]).table
        assert -score == pytest.approx(table.set_index("model")["mae"]["blend"])


def test_a_grid_search_sets_config_keys_on_clones(train):
    regressor = Regressor(merged(RATING, {"blend": {"members": ["biases"]}}))
    before, key = clone(regressor).get_params(), "models__biases__item_shrinkage"
    search = GridSearchCV(regressor, {key: [1e6, 3]}, cv=KFold(2, shuffle=True, random_state=0))
    search.fit(train[["user", "item"]].astype(str).to_numpy(), train["rating"])
    assert search.best_estimator_.get_params()[key] == 3 and search.best_score_ > 0.05
    assert regressor.get_params() == before
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_).predict([(1, 10)])
    with pytest.raises(ValueError, match="Invalid parameter 'modles'"):
        regressor.set_params(modles__als__rank=3)
