import json
import shutil

import pytest
from pandas.testing import assert_frame_equal

import blendrec
from blendrec import BlendrecError


def test_a_loaded_model_can_replace_its_own_folder(model, saved, tmp_path):
    shutil.copytree(saved, tmp_path / "model")
    (tmp_path / "link").symlink_to("model")
    blendrec.load(tmp_path / "link").save(tmp_path / "link")
    loaded = blendrec.load(tmp_path / "model")
    assert_frame_equal(loaded.recommend(), model.recommend())
    assert_frame_equal(loaded.leaderboard, model.leaderboard)


@pytest.mark.parametrize("name", ["out", "out/notes.txt", "out/model.json", "model/notes.txt"])
def test_saving_destroys_nothing_else(model, saved, name, tmp_path):
    shutil.copytree(saved, tmp_path / "model")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(BlendrecError, match="other than a saved model"):
        model.save(tmp_path / name.partition("/")[0])
    assert (tmp_path / name).read_text() == "mine"


def test_any_damage_is_noticed(saved, tmp_path):
    folder = shutil.copytree(saved, tmp_path / "model")
    for path in [folder / "model.json", *sorted(folder.rglob("*.*"))[::9]]:
        whole = path.read_bytes()
        for broken in b"[]", whole[:-1] + bytes([whole[-1] ^ 1]), None:
            path.unlink() if broken is None else path.write_bytes(broken)
            with pytest.raises(BlendrecError, match=r"is damaged|not a saved model"):
                blendrec.load(folder)
        path.write_bytes(whole)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format": 999}))
    with pytest.raises(BlendrecError, match=r"format 999.*Upgrade"):
        blendrec.load(tmp_path)
