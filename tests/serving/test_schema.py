"""schema.yaml against what is really saved, for every family, stage and blender."""

import json
from dataclasses import dataclass

import numpy as np
import pytest
import released
from every_family import MODELS
from shopping import EVERY_RANKER, shopping

import blendrec
from blendrec.blend import BLENDERS
from blendrec.models import FAMILIES
from blendrec.rankers import RANKERS
from blendrec.serving.saved import folder, schema
from blendrec.stages import STAGES
from blendrec.storage import store

BY_NAME = {name.rpartition(".")[2]: record for name, record in schema.RECORDS.items()}
PLAIN = {
    "array": np.ndarray,
    "number": int | float,
    "text": str,
    "flag": bool,
    "settings": dict,
    "json": list | dict,
}
TABLES = {
    "Model": ("family", FAMILIES),
    "Stage": ("name", STAGES),
    "Blender": ("method", BLENDERS),
    "Ranker": ("family", RANKERS),
}


def check(value, stated, parent=None):
    word, _, rest = stated.partition(" in ")[0].partition(" ")
    if word == "maybe":
        return value is None or check(value, rest)
    if word == "named":
        return [check(own, rest) for own in value.values()]
    if word in PLAIN:
        assert isinstance(value, PLAIN[word]), stated
        return
    if word in TABLES:
        key, table = TABLES[word]
        word = table[parent[key]].load().__name__
    assert value.keys() <= BY_NAME[word].keys(), word
    for key, own in BY_NAME[word].items():
        check(value.get(key), own, value)


@pytest.mark.parametrize("blend", released.BLENDS.values(), ids=released.BLENDS)
def test_a_saved_model_is_as_the_schema_says(blend, ratings, tmp_path):
    models = {name: MODELS[name] for name in blend["members"]}
    blendrec.fit(ratings[:300], {"models": models, "blend": blend}).save(tmp_path)
    check(folder.read_tree(tmp_path), "Recommender")
    assert "blendrec" not in np.load(tmp_path / "blendrec.npz")["state.json"].decode()


def test_so_is_one_of_events_with_every_ranker(tmp_path):
    events, items = shopping()
    blendrec.fit(events, EVERY_RANKER, items=items).save(tmp_path)
    tree = folder.read_tree(tmp_path)
    check(tree, "Recommender")
    assert {own["family"] for own in tree["lister"]["panel"]["rankers"].values()} == set(RANKERS)


def test_so_is_a_migrated_one(old):
    check(folder.read_tree(old), "Recommender")


def test_records_have_names_of_their_own():
    assert len(BY_NAME) == len(schema.RECORDS)


def test_a_field_is_renamed_without_a_change_to_the_file_and_never_added_unstated(monkeypatch):
    @dataclass
    class Part:
        new_name: int

    label, keys = f"{Part.__module__}.Part", schema.schema_keys.__wrapped__
    monkeypatch.setitem(schema.RECORDS, label, {"old": "number in new_name"})
    assert store.to_tree(Part(1), keys) == {"old": 1}
    assert store.from_tree(Part, {"old": 1}, keys) == Part(1)
    monkeypatch.setitem(schema.RECORDS, label, {})
    with pytest.raises(TypeError, match="new_name"):
        store.to_tree(Part(1), keys)


def test_a_later_release_migrates_each_format_in_turn(old, saved, monkeypatch):
    assert json.loads((saved / "model.json").read_text()) == {"format": folder.FORMAT}
    monkeypatch.setattr(folder, "FORMAT", 3)
    monkeypatch.setitem(folder.MIGRATIONS, 2, lambda tree: tree | {"score": "migrated"})
    assert [blendrec.load(own).score for own in (old, saved)] == ["migrated"] * 2
