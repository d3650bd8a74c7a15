import io
import json
from pathlib import Path

import pandas as pd
import pytest

from blendrec.cli import main
from blendrec.reading.options import FileOptions


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder, and returns its output and its errors."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        assert main([str(word) for word in words]) == status
        return capsys.readouterr()

    return run


def assert_printed(text, expected):
    found = pd.read_csv(io.StringIO(text), dtype=expected.dtypes.to_dict())
    pd.testing.assert_frame_equal(found, expected, atol=1e-5)


def test_commands_print_what_the_api_returns(run, model, saved, tmp_path):
    assert_printed(run("recommend", saved, "--user", 3).out, model.recommend(3))
    printed = run("recommend", saved, "--user", 3, "-n", 2, "--order", "rating")
    assert_printed(printed.out, model.recommend(3, 2, "rating"))
    assert_printed(run("similar", saved, "--item", 3, "-n", 4).out, model.similar(3, 4))
    (tmp_path / "me.csv").write_text("movieId;rating\n1;4,5\n2;1\n3;?\n")
    printed = run("recommend", saved, "--ratings", "me.csv", "--missing", "?")
    assert_printed(printed.out, model.fold_in({1: 4.5, 2: 1, 3: None}).recommend())


def test_a_new_users_file_is_checked_against_the_scale_as_the_flags_say(run, model, saved):
    Path("me.csv").write_text("item,rating\n1,5\n2,0\n")
    words = "recommend", saved, "--ratings", "me.csv"
    assert "me.csv, line 3: the rating 0" in run(*words, status=1).err
    unrated = run(*words, "--zero-is-unrated").out
    assert_printed(unrated, model.fold_in({1: 5, 2: None}).recommend())
    assert run(*words, "--no-zero-is-unrated").out != unrated


def test_an_unknown_user_is_told_so(run, saved):
    printed = run("recommend", saved, "--user", "03")
    assert "'03' is unknown" in printed.err and len(printed.out.splitlines()) == 11


def test_inspect_takes_the_file_options(run, tmp_path):
    (tmp_path / "r.txt").write_text("junk\n1|2|9|0\n1|3|9|4\n2|3|9|2\n3|3|9|99\n3|4|9|?\n")
    flags = "--skip-lines 1 --no-header --separator | --skip-columns 3 --zero-is-unrated"
    words = "inspect", "r.txt", *flags.split(), "--missing", "99", "--missing", "?"
    facts = json.loads(run(*words, "--json").out)
    expected = {"ratings": 2, "users": 2, "items": 1, "min": 2, "max": 4, "mean": 3, "unrated": 3}
    assert expected.items() <= facts.items()
    assert "r.txt" in run(*words).out


@pytest.mark.parametrize("command", ["run", "inspect", "recommend"])
def test_every_file_option_is_a_flag(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    printed = capsys.readouterr().out
    assert all(f"--{name.replace('_', '-')}" in printed for name in FileOptions.model_fields)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("recommend . --user 1", "not a saved model"),
        ("inspect nowhere.csv", "nowhere.csv"),
        ("inspect r.csv --skip-lines few", "skip_lines"),
        ("run nowhere.csv", "nowhere.csv"),
        ("run r.csv --preset dmeo", "`demo`"),
        ("run r.csv --config nowhere.yaml", "nowhere.yaml"),
        ("run r.csv --config bad.yaml", "`split`"),
    ],
)
def test_a_mistake_is_a_message_and_writes_nothing(run, words, message, tmp_path):
    (tmp_path / "r.csv").write_text("1,2,3\n")
    (tmp_path / "bad.yaml").write_text("split:\n")
    printed = run(*words.split(), status=1)
    assert printed.err.startswith("blendrec error: ") and message in printed.err
    assert not printed.out and len(list(tmp_path.iterdir())) == 2


def test_update_saves_in_place_or_elsewhere_and_says_what_has_arrived(run, model, saved):
    Path("new.csv").write_text("Today's ratings\n\nUserId;MovieId;Rating\nann;1;4,5\n\nann;2;1\n")
    printed = run("update", saved, "new.csv", "--out", "later").out
    assert "2 rows, which is 0.1% of that fit's. Waiting for a refit: 2." in printed
    assert "'ann' is unknown" in run("recommend", saved, "--user", "ann").err
    printed = run("recommend", "later", "--user", "ann")
    assert_printed(printed.out, model.fold_in({1: 4.5, 2: 1}, "ann").recommend())
    assert not printed.err
    assert (
        "2 rows, which is 0.1% of that fit's. Waiting for a refit: 0."
        in run("update", "later", "--refit").out
    )
    assert "Name a file" in run("update", "later", status=1).err
