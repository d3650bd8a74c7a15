"""`help()` is enough for the public calls, and their examples are true."""

import doctest
import inspect
import shutil

import pandas as pd
import pytest

import blendrec

METHODS = "predict", "recommend", "recommend_arrays", "similar", "update", "fold_in", "save"
CALLS = [getattr(blendrec.Recommender, name) for name in (*METHODS, "evaluate")]
CALLS += [
    getattr(blendrec, x) for x in blendrec.__all__ if x not in ("BlendrecError", "Recommender")
]


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)
def test_it_names_each_argument_and_its_example_runs(
    call, model, saved, ratings, tmp_path, monkeypatch
):
    text = inspect.getdoc(call)
    for name in inspect.signature(call).parameters.keys() - {"self"}:
        assert f"{name}:" in text or f"`{name}`" in text
    monkeypatch.chdir(tmp_path)
    shutil.copytree(saved, "results/model")
    names = {"blendrec": blendrec, "pd": pd, "model": model, "ratings": ratings}
    example = doctest.DocTestParser().get_doctest(text, names, call.__name__, None, None)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed
