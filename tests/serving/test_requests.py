"""The path that a server takes, and the server of docs/serving.md."""

import json
import shutil
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pandas as pd
import pytest
import uvicorn
from pandas.testing import assert_frame_equal
from project import WORKFLOW

from blendrec.cli import main

WISHES = [{}, {"n": 3}, {"n": 25}, {"order": "rating"}, {"exclude": [1, "nothing"], "reasons": 2}]


@pytest.fixture(scope="module")
def updated(model):
    return model.update(pd.DataFrame({"user": [3, "ann"], "item": 1, "rating": 5}))


@pytest.mark.parametrize("wish", WISHES, ids=str)
def test_arrays_hold_what_tables_do_and_need_neither_pandas_nor_blas_settings(updated, wish):
    users, files = [2, 3, "ann", "nobody"], set()
    expected = updated.recommend(users, **wish)
    updated.waiting.remembered.clear()
    sys.setprofile(lambda frame, *_: files.add(frame.f_globals.get("__name__", "")))
    try:
        found = updated.recommend_arrays(users, **wish)
    finally:
        sys.setprofile(None)
    assert_frame_equal(pd.DataFrame(found), expected, atol=1e-5)
    assert "blendrec.serving.answers" in files
    assert not [own for own in files if own.startswith(("pandas", "threadpoolctl"))]


@pytest.mark.parametrize("n", [1, 10, 11])
def test_ready_lists_are_those_that_would_be_worked_out(model, n):
    users = [*range(1, 151), "nobody"]
    assert model.ready is not None
    found, expected = (own.recommend(users, n) for own in (model, replace(model, ready=None)))
    assert_frame_equal(found, expected, atol=1e-5)


def test_many_threads_get_the_answers_of_one(updated, monkeypatch):
    monkeypatch.setattr("blendrec.serving.person.MOST_REMEMBERED", 1)

    def answer(request):
        user, wish = request
        return updated.recommend_arrays(user, **wish)["score"].tolist()

    requests = [(user, wish) for wish in WISHES for user in (2, 3, "ann")]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(answer, requests * 5)) == list(map(answer, requests)) * 5


@pytest.fixture
def ask(saved, tmp_path, monkeypatch):
    """Sends a request to the docs' server, which runs on loopback."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(saved, "results/model")
    page, names = (WORKFLOW / "docs/serving.md").read_text("utf-8"), {}
    exec(page.split("```python")[1].split("```")[0], names)
    server = uvicorn.Server(uvicorn.Config(names["app"], log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        address = f"http://127.0.0.1:{listening.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listening],))
        thread.start()

        def ask(path, body=None):
            data = None if body is None else json.dumps(body).encode()
            request = Request(address + path, data, {"Content-Type": "application/json"})
            with build_opener(ProxyHandler({})).open(request, timeout=120) as answer:
                return json.load(answer)

        yield ask
        server.should_exit = True
        thread.join()


def test_the_docs_server_lists_updates_and_swaps(ask, model, tmp_path):
    first, second = before = ask("/lists/3?n=2")
    assert before == model.recommend(3, 2)["item"].tolist()
    assert ask("/rows", [{"user": 3, "item": first, "rating": 5}])["waiting"] == 1
    assert first not in ask("/lists/3")
    with pytest.raises(HTTPError, match="400") as refusal:
        ask("/rows", [{"user": 3, "item": first, "rating": 50}])
    assert "outside the model's scale" in json.load(refusal.value)["error"]
    (tmp_path / "today.csv").write_text(f"user,item,rating\n3,{first},5\n3,{second},4\n")
    assert main(["update", "results/model", "today.csv", "--refit"]) == 0
    ask("/reload", {})
    assert not {first, second} & {*ask("/lists/3")}
    arrived = ask("/rows", [{"user": 3, "item": first, "rating": 5}])
    assert (arrived["rows"], arrived["waiting"]) == (2, 0)
