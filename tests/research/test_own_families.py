"""Families from a user's file, package or notebook."""

import sys
from dataclasses import dataclass

import numpy as np
import pytest
from cheap import RATING

import blendrec
from blendrec import BlendrecError
from blendrec.cli import main
from blendrec.families import register
from blendrec.models import FAMILIES, base
from blendrec.settings import merged
from blendrec.workflow.fingerprint import own_code

CONSTANT = """
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from blendrec.models.base import Model, Params
from blendrec.rankers.walk import Walk

Path(__file__).with_name("imported").touch()


@dataclass(frozen=True)
class Constant(Model):
    Params = Params

    value: float

    @classmethod
    def fit(cls, params, train, context):
        return cls(2.5)

    def score(self, pairs):
        return np.full(len(pairs), self.value)


@dataclass(frozen=True)
class Stroll(Walk):
    pass


class Undecorated(Constant):
    other: float


@dataclass(frozen=True)
class Unfinished(Model):
    pass
"""


def using(target):
    own = {"families": {"mine": target}, "models": {"x": {"family": "mine"}}}
    return merged(RATING, own | {"blend": {"members": ["x"]}})


@pytest.fixture
def file(tmp_path):
    """Named like a module of Python's own."""
    (tmp_path / "random.py").write_text(CONSTANT)
    return tmp_path / "random.py"


def test_a_saved_model_imports_nothing_until_its_user_names_the_code(train, file, tmp_path, capsys):
    fitted, saved = blendrec.fit(train, using(f"{file}:Constant")), tmp_path / "model"
    fitted.save(saved)
    assert not any(b"random.py" in own.read_bytes() for own in saved.iterdir())
    del FAMILIES["mine"]
    (tmp_path / "imported").unlink()
    file.write_text(CONSTANT + "\n")
    with pytest.raises(BlendrecError, match=r"needs the family `mine`.*--family"):
        blendrec.load(saved)
    assert not (tmp_path / "imported").exists()
    assert not main(["recommend", str(saved), "--user", "1", "--family", f"mine={file}:Constant"])
    assert len(capsys.readouterr().out.splitlines()) == 11
    del FAMILIES["mine"]
    loaded = blendrec.load(saved, families={"mine": f"{file}:Constant"})
    assert loaded.recommend(1).equals(fitted.recommend(1))
    assert loaded.update(train[:1].assign(user=999), refit=True).predict(999, 1)["known"].item()


def test_an_edited_file_is_read_anew(train, file):
    for value in 2.5, 3.5:
        file.write_text(CONSTANT.replace("2.5", str(value)))
        table = blendrec.compare(train, using(f"{file}:Constant")).table.set_index("model")
        expected = np.sqrt(np.mean((train["rating"] - value) ** 2))
        assert table["rmse"]["x"] == pytest.approx(expected, abs=0.1)


def test_a_ranker_from_a_package(train, tmp_path, monkeypatch):
    (package := tmp_path / "their_package").mkdir()
    (package / "__init__.py").write_text("from .inner import Stroll")
    (package / "inner.py").write_text(CONSTANT)
    monkeypatch.syspath_prepend(tmp_path)
    rankers = {name: {"family": name} for name in ("stroll", "walk")}
    config = merged(RATING, {"families": {"stroll": "their_package:Stroll"}, "rankers": rankers})
    scores = blendrec.compare(train, config, lists=True).table.set_index("order")["ndcg"]
    assert scores["stroll"] == scores["walk"] != scores["popularity"]
    assert own_code("their_package") == sorted(package.glob("*.py"))
    del sys.modules["their_package"]


def test_a_files_code_is_it_and_the_neighbours_that_it_imports(tmp_path):
    (tmp_path / "tools").mkdir()
    texts = {"a": "import numpy, b", "b": "from tools.c import x", "tools/c": "from . import d"}
    for name, text in (texts | {"tools/d": "not python !", "unused": ""}).items():
        (tmp_path / f"{name}.py").write_text(text)
    assert [own.stem for own in own_code(str(tmp_path / "a.py"))] == ["a", "b", "c", "d"]


def test_a_class_from_a_notebook_may_hold_anything_until_it_is_saved(train, tmp_path):
    @dataclass(frozen=True)
    class Wrapper(base.Model):
        Params = base.Params
        inner: object

        @classmethod
        def fit(cls, params, train, context):
            return cls(np.ones)

        def score(self, pairs):
            return 3 * self.inner(len(pairs))

    with pytest.raises(BlendrecError, match="nothing is pickled"):
        blendrec.fit(train, using(Wrapper)).save(tmp_path / "model")


@pytest.mark.parametrize(
    ("name", "target", "message"),
    [
        ("als", "{}:Constant", "that blendrec does not use"),
        ("my family", "{}:Constant", "letters, digits"),
        ("mine", "{}", "file.py:Class"),
        ("mine", "{}:Konstant", "no attribute 'Konstant'"),
        ("mine", "{}:Path", "must be a subclass"),
        ("mine", "{}:Undecorated", "needs @dataclass"),
        ("mine", "{}:Unfinished", "must define fit, score, Params"),
        ("mine", "absent.py:Constant", "No such file"),
        ("mine", "absent:Constant", "No module named 'absent'"),
    ],
)
def test_a_mistake_is_named(file, name, target, message):
    with pytest.raises(BlendrecError, match=message):
        register({name: target.format(file)})


def test_an_error_in_the_file_has_its_line(file):
    file.write_text("\n1 / 0")
    with pytest.raises(BlendrecError, match=r"ZeroDivisionError.*random\.py, line 2"):
        register({"mine": f"{file}:Constant"})
