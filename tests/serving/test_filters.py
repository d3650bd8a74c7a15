"""Filters, caps and reasons, in Python and on the command line."""

import io
import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import blendrec
from blendrec.cli import main

COUNT, USERS = 400, list(range(12))
NUMBERS = np.arange(COUNT)
GENRES = np.array(["Horror", "Comedy", "Sci-Fi", "Drama"])
ITEMS = pd.DataFrame(
    {
        "item": NUMBERS.astype(str),
        "title": [f"=Film {own} ({1950 + own % 50})" for own in NUMBERS],
        "genres": [GENRES[own % 4] + "|Short" * int(own % 7 == 0) for own in NUMBERS],
        "price": NUMBERS % 37 + 0.5,
        "in stock": np.where(NUMBERS % 3 == 0, "yes", "no"),
        "shop": "Zürich",
    }
)


@pytest.fixture(scope="module")
def events():
    """Each user keeps to the items around one place on a ring."""
    rng = np.random.default_rng(0)
    users = np.repeat(np.arange(500), 12)
    items = (rng.integers(0, COUNT, 500)[users] + rng.normal(0, 8, len(users))).astype(int) % COUNT
    return pd.DataFrame({"user": users, "item": items}).drop_duplicates().astype(str)


@pytest.fixture(scope="module")
def shop(events):
    return blendrec.fit(events, items=ITEMS)


@pytest.fixture(scope="module")
def folder(shop, tmp_path_factory):
    shop.save(found := tmp_path_factory.mktemp("shop") / "model")
    return found


@pytest.fixture
def run(folder, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, *words, status=0):
        assert main([command, str(folder), *map(str, words)]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


FILTERS = [
    ({"where": {"Genres": "horror"}}, NUMBERS % 4 == 0),
    ({"where": {"genres": ["Short", "Drama"]}}, (NUMBERS % 7 == 0) | (NUMBERS % 4 == 3)),
    ({"where": {"price": "..9.5", "in stock": True}}, (NUMBERS % 37 < 10) & (NUMBERS % 3 == 0)),
    ({"where": {"price": 2.5}}, NUMBERS % 37 == 2),
    ({"where": {"in stock": "No", "shop": "ZÜRICH"}}, NUMBERS % 3 > 0),
    ({"where": {"title (year)": "1990..1991"}}, np.isin(NUMBERS % 50, [40, 41])),
    ({"only": [5, "7", 9.0, "unheard of"], "exclude": 7}, np.isin(NUMBERS, [5, 9])),
    ({"exclude": range(150)}, NUMBERS >= 150),
    ({"only": ITEMS[100:]}, NUMBERS >= 100),
    ({"only": []}, NUMBERS < 0),
    ({"exclude": ITEMS[:0]}, NUMBERS >= 0),
]


@pytest.mark.parametrize(("filters", "passes"), FILTERS)
def test_a_filtered_list_is_full_and_holds_what_passes(shop, events, filters, passes):
    allowed = set(ITEMS["item"][passes])
    for n in 10, COUNT:
        lists = shop.recommend([*USERS, "nobody"], n, **filters)
        for user in map(str, [*USERS, "nobody"]):
            left = allowed - set(events["item"][events["user"] == user])
            listed = set(lists["item"][lists["user"] == user])
            assert listed <= left and len(listed) == min(n, len(left))
    similar = shop.similar(4, COUNT)["similar_item"]
    found = shop.similar(4, 5, **filters)["similar_item"]
    assert found.tolist() == similar[similar.isin(allowed)][:5].tolist()


def test_a_filter_keeps_the_best_items_that_pass(shop):
    whole = shop.recommend(n=COUNT)
    best = whole[whole["item"].astype(int) % 4 == 0].groupby("user").head(3)
    found = shop.recommend(n=5, where={"genres": "Horror"})
    assert len(best.merge(found, on=["user", "item"])) > 0.9 * len(best)


@pytest.mark.parametrize("order", ["chance", "rating"])
def test_a_model_of_ratings_ranks_just_the_given_items(model, order):
    unseen = model.recommend(3, 10**6, order)[-40::8]
    found = model.recommend(3, order=order, only=unseen["item"])
    both = found.merge(unseen, on="item")
    assert len(both) == len(found) == len(unseen) and found["score"].is_monotonic_decreasing
    np.testing.assert_allclose(both["prediction_x"], both["prediction_y"], atol=1e-5)


@pytest.mark.parametrize("cap", [{"genres": 1}, {"genres": 3}, {"price": 1, "genres": 9}])
def test_a_cap_skips_the_items_of_a_full_category(shop, cap):
    whole, found = shop.recommend(USERS, COUNT), shop.recommend(USERS, 30, cap=cap)
    for user, own in whole.groupby("user"):
        counts, kept = Counter(), []
        for item in own["item"]:
            labels = [(x, y) for x in cap for y in str(ITEMS[x][int(item)]).split("|")]
            if all(counts[label] < cap[label[0]] for label in labels):
                counts.update(labels)
                kept.append(item)
        assert found["item"][found["user"] == user].tolist() == kept[:30]
    assert (found["rank"] == found.groupby("user").cumcount() + 1).all()


@pytest.mark.parametrize(
    ("wish", "message"),
    [
        ({"where": {"colour": "red"}}, "no item column 'colour'. It has .*'genres'"),
        ({"where": {"genres": "Horor"}}, "closest are 'horror'"),
        ({"where": {"price": "cheap"}}, "holds a number, and 'cheap' is none"),
        ({"where": {"in stock": "maybe"}}, "true or false"),
        ({"where": "genres=Horror"}, "is a dict"),
        ({"only": ["sku1", "sku2"]}, "knows no item of `only`"),
        ({"exclude": ["1.0"]}, "1.0"),
        ({"cap": {"genres": 0}}, "1 or more"),
        ({"reasons": -1}, "0 or more"),
    ],
)
def test_a_wish_that_cannot_be_met_is_refused(shop, wish, message):
    with pytest.raises(blendrec.BlendrecError, match=message):
        shop.recommend(1, **wish)


def test_reasons_are_the_items_that_a_listed_one_depends_on(shop):
    history = [20, 22, 25, 220, 222, 225]
    lists = shop.fold_in(history).recommend(reasons=2)
    assert lists["item"].tolist() == shop.fold_in(history).recommend()["item"].tolist()
    for item, words, ids in lists[["item", "reason", "reason_items"]].to_numpy():
        assert 1 <= len(ids) <= 2 and abs(int(ids[0]) - int(item)) < 40
        assert words == "; ".join(ITEMS["title"][int(own)] for own in ids)
    assert set(shop.recommend("nobody", reasons=1)["reason"]) == {"trending"}
    assert shop.recommend(1, only=[], reasons=1).empty


def test_a_format_1_model_takes_filters_and_gives_reasons(old):
    model = blendrec.load(old)
    user = model.recommend(n=6)["user"].value_counts().index[0]
    items = model.recommend(user, 6)["item"].tolist()
    found = model.recommend(user, 5, exclude=items[0], reasons=1)
    assert found["item"].tolist() == items[1:] and found["reason_items"].map(len).any()
    with pytest.raises(blendrec.BlendrecError, match="Fit it with a table of items"):
        model.recommend(1, where={"genres": "Horror"})


@pytest.mark.parametrize(
    "text",
    [
        "5\n9\n",
        "5\r\n\r\n9",
        "\ufeffItemID\n5\n9\n",
        "In stock today\n\nitem\n 5\n9\n",
        "count;item\n7;5\n8;9\n",
        "5\tPen\n9\tInk\n",
        "sku,name\n5,Pen\n9,Ink\n",
    ],
)
def test_a_file_of_items_in_any_usual_form(run, tmp_path, text):
    (tmp_path / "items.txt").write_text(text, "utf-8")
    found = json.loads(run("recommend", "--user", "nobody", "--only", "items.txt", "--json"))
    assert {own["item"] for own in found} == {"5", "9"}


@pytest.mark.parametrize("text", ["5,9,11\n", "1,5\n1,9\n"])
def test_a_file_whose_items_are_unclear_is_refused(run, tmp_path, text):
    (tmp_path / "items.txt").write_text(text)
    assert "one id on each line" in run("recommend", "--user", 1, "--only", "items.txt", status=1)


def test_the_command_takes_all_that_python_does(run, shop, tmp_path):
    first, second = shop.recommend(1, 2, where={"genres": ["Horror", "Drama"]})["item"]
    for name, text in ("a", first), ("b", second), ("c", ""), ("d", "item,count\n"):
        (tmp_path / name).write_text(text)
    flags = "--user 1 2 --user 3 --where genres=Horror --where GENRES=Drama --cap price=1"
    flags += " --exclude a --exclude b --exclude c --exclude d --reasons 2"
    wishes = {"where": {"genres": ["Horror", "Drama"]}, "cap": {"price": 1}, "reasons": 2}
    expected = shop.recommend([1, 2, 3], exclude=[first, second], **wishes)
    found = pd.DataFrame(json.loads(run("recommend", *flags.split(), "--json")))
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)
    printed = pd.read_csv(io.StringIO(run("recommend", *flags.split())))
    assert printed["reason"].tolist() == ("'" + expected["reason"]).tolist()
    basket = json.loads(run("similar", "--item", 10, 200, "--together", "--json"))
    expected = shop.similar([10, 200], together=True)
    assert [own["similar_item"] for own in basket] == expected["similar_item"].tolist()


def test_the_folder_may_follow_the_ids(run, folder, capsys):
    expected = run("recommend", "--user", 1)
    assert main(["recommend", "--user", "1", str(folder)]) == 0
    assert capsys.readouterr().out == expected
