import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from pandas.testing import assert_frame_equal
from watching import content_of

import blendrec
from blendrec import BlendrecError
from blendrec.blend.fitting import Blend
from blendrec.serving.saved import folder as model_folder
from blendrec.serving.saved import format1
from blendrec.storage.files import read_json

FILES = {"model.json", "blendrec.npz"}


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}


def test_a_model_is_a_manifest_and_arrays_that_numpy_reads_without_pickle(saved):
    assert files_in(saved) == FILES
    assert read_json(saved / "model.json") == {"format": 2}
    with np.load(saved / "blendrec.npz") as archive:
        state = json.loads(archive["state.json"])
        parts = ["catalogue", "ensemble", "blend", "score", "lister", "similar"]
        assert list(state) == ["format", *parts, "training", "waiting", "ready"]
        assert archive[state["catalogue"]["users"]["utf8"]["@array"]].tobytes().startswith(b"123")


def test_a_loaded_model_can_replace_its_own_folder(model, saved, tmp_path):
    shutil.copytree(saved, tmp_path / "model")
    (tmp_path / "link").symlink_to("model")
    blendrec.load(tmp_path / "link").save(tmp_path / "link")
    loaded = blendrec.load(tmp_path / "model")
    assert_frame_equal(loaded.recommend(), model.recommend())
    assert_frame_equal(loaded.leaderboard, model.leaderboard)


@pytest.mark.parametrize("format_", [1, 2])
def test_a_loaded_model_does_not_depend_on_its_files(format_, old, saved, tmp_path):
    folder = old if format_ == 1 else shutil.copytree(saved, tmp_path / "model")
    expected = content_of(blendrec.load(folder))
    descriptors = psutil.Process().num_fds()
    loaded = blendrec.load(folder)
    assert psutil.Process().num_fds() <= descriptors
    for path in folder.rglob("*.np?"):
        path.write_bytes(bytes(path.stat().st_size))  # In place, as `cp` writes.
    assert content_of(loaded) == expected


def test_a_tilde_is_the_home_folder(model, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    model.save("~/x")
    assert files_in(tmp_path) == {"home", "home/x", *(f"home/x/{name}" for name in FILES)}
    assert content_of(blendrec.load("~/x")) == content_of(model)


def test_the_working_folder_may_hold_the_model(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        model.save(".")
        assert Path().samefile(tmp_path)
        assert content_of(blendrec.load(".")) == content_of(model)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("out", "mine"),
        ("out/notes.txt", "mine"),
        ("out/model.json", "mine"),
        ("out/model.json", '{"format": "layers-model"}'),
        ("out/.partial.notes", "mine"),
    ],
)
def test_saving_refuses_what_is_no_model(model, name, text, tmp_path):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    with pytest.raises(BlendrecError, match="other than a saved model"):
        model.save(tmp_path / "out")
    assert files_in(tmp_path) == {"out", name} and (tmp_path / name).read_text() == text


def test_saving_over_either_format_keeps_a_users_files(model, old):
    mine = {"notes.txt", "members/notes.txt"}
    for name in mine:
        (old / name).write_text("mine")
    for _ in range(2):
        model.save(old)
        assert files_in(old) == FILES | mine | {"members"}
        assert read_json(old / "model.json") == {"format": 2}
        assert content_of(blendrec.load(old)) == content_of(model)


def test_a_manifest_cannot_have_files_outside_its_folder_removed(model, old):
    (outside := old.with_name("mine.txt")).write_text("mine")
    manifest = read_json(old / "model.json")
    manifest["files"] |= {"../mine.txt": "", str(outside): ""}
    (old / "model.json").write_text(json.dumps(manifest))
    model.save(old)
    assert outside.exists()


def test_the_next_save_finishes_one_that_was_cut_short_over_format_1(model, old, monkeypatch):
    def interrupt(*args, **options):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(model_folder.files, "remove_and_prune", interrupt)
        model.save(old)
    assert content_of(blendrec.load(old)) == content_of(model)
    model.save(old)
    assert files_in(old) == FILES


def test_a_reader_of_format_1_goes_on_to_the_model_that_replaces_it(model, old, monkeypatch):
    read = format1.read
    monkeypatch.setattr(format1, "read", lambda *args: model.save(old) or read(*args))
    assert content_of(blendrec.load(old)) == content_of(model)


def test_a_failed_save_keeps_the_old_model(model, saved, tmp_path):
    folder = shutil.copytree(saved, tmp_path / "model")
    with pytest.raises(ValueError, match="pickle"):
        replace(model, score={"late": np.array([object()])}).save(folder)
    assert files_in(folder) == FILES and content_of(blendrec.load(folder)) == content_of(model)


@pytest.mark.parametrize("format_", [1, 2])
def test_any_damage_is_noticed(format_, old, saved, tmp_path):
    folder = old if format_ == 1 else shutil.copytree(saved, tmp_path / "model")
    data = sorted(path for path in folder.rglob("*.*") if path.name != "model.json")
    for path in [folder / "model.json", *data[::9]]:
        whole = path.read_bytes()
        places = [len(whole) - 1] if path.name == "model.json" else [0, 12, len(whole) // 2, -1]
        flipped = [bytearray(whole) for _ in places]
        for content, place in zip(flipped, places, strict=True):
            content[place] ^= 1
        for broken in b"[]", whole[: len(whole) // 2], *flipped, None:
            path.unlink() if broken is None else path.write_bytes(broken)
            with pytest.raises(BlendrecError, match=r"is damaged|not a saved model"):
                blendrec.load(folder)
        path.write_bytes(whole)


@pytest.mark.parametrize("kind", [AttributeError, KeyError, TypeError, ValueError])
def test_a_programming_error_is_no_damage(kind, saved, old, monkeypatch):
    def faulty(stored):
        raise kind("ours")

    monkeypatch.setattr(Blend, "stored_types", faulty)
    for folder in saved, old:
        with pytest.raises(kind, match="ours"):
            blendrec.load(folder)


def test_a_missing_family_is_named(saved, monkeypatch):
    monkeypatch.delitem(blendrec.models.FAMILIES, "bfm")
    with pytest.raises(BlendrecError, match="needs the family `bfm`"):
        blendrec.load(saved)


def test_a_later_format_asks_for_an_upgrade(model, tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format": 999}))
    for use in blendrec.load, model.save:
        with pytest.raises(BlendrecError, match=r"format 999.*Upgrade"):
            use(tmp_path)
