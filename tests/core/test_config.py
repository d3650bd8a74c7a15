import re

import pytest
import yaml

from blendrec import BlendrecError
from blendrec.config import WORKFLOW, Config, Sections, preset, read_yaml
from blendrec.reading.options import FileOptions, TableOptions
from blendrec.settings import Settings, merged


def config(override):
    return Config(merged(preset(None), override))


def knn(**settings):
    return {"models": {"m": {"family": "knn"} | settings}}


@pytest.mark.parametrize(
    ("override", "key", "hint"),
    [
        ({"spilt": {}}, "spilt", "Did you mean `split`"),
        ({"data": {"querys": "x"}}, "data.querys", "`queries`"),
        ({"data": {"ratings": None}}, "data.ratings", "string"),
        ({"data": {"queries_are_rated": "maybe"}}, "data.queries_are_rated", "'auto'"),
        ({"data": {"interactions": [1]}}, "data.interactions", "got 1"),
        ({"data": {"format": {"seperator": ";"}}}, "data.format.seperator", "`separator`"),
        ({"split": None}, "split", "dictionary"),
        ({"split": {"holdout": 20}}, "split.holdout", "less than 1"),
        ({"split": {"holdout": float("nan")}}, "split.holdout", "nan"),
        ({"split": {"method": "file"}}, "split", "go together"),
        ({"models": {"m": "knn"}}, "models.m", "dictionary"),
        ({"models": {1: {"family": "knn"}}}, "models.1", "string"),
        ({"models": {"m": {}}}, "models.m.family", "missing"),
        ({"models": {"m": {"family": "bmf"}}}, "models.m.family", "`bfm`"),
        ({"models": {"blend": {"family": "knn"}}}, "models.blend", "name of its own"),
        ({"models": {"a/b": {"family": "knn"}}}, "models.a/b", "letters"),
        (
            {"models": {"m": {"family": "bfm", "pattern": {"hed": 1}}}},
            "models.m.pattern.hed",
            "head",
        ),
        (knn(kk=3), "models.m.kk", "`k`"),
        (knn(k=0), "models.m.k", "greater than 0"),
        (knn(grid={"k": 3}), "models.m.grid", "a list"),
        (knn(grid={"k": []}), "models.m.grid", "a list"),
        (knn(grid={}), "models.m.grid", "a list"),
        (knn(grid=[]), "models.m.grid", "a list"),
        (knn(grid={"k": [3, 3]}), "models.m.grid", "`m_3`"),
        (knn(grid={"kk": [3]}), "models.m.kk", "`k`"),
        ({"blend": {"members": ["biasses"]}}, "blend.members", "`biases`"),
        ({"blend": {"members": []}}, "blend.members", "at least 1"),
        ({"blend": {"method": "best"}}, "blend.method", "linear"),
        ({"blend": {"fit_on": "test"}}, "blend.fit_on", "folds"),
        ({"evaluate": {"leaderboard": ["x"]}}, "evaluate.leaderboard", "no model `x`"),
        ({"evaluate": {"cv": []}}, "evaluate.cv", "at least 1"),
        ({"recommend": {"picker": {"head": 0}}}, "recommend.picker.head", "got 0"),
        ({"threads": 0}, "threads", "got 0"),
    ],
)
def test_a_mistake_names_its_key(override, key, hint):
    with pytest.raises(BlendrecError) as caught:
        config(override)
    (line,) = str(caught.value).splitlines()
    assert line.startswith(f"Config key `{key}`: ")
    assert hint in line


def test_a_grid_makes_named_models_and_stands_for_them():
    grid = [{"k": [5, "all"], "axis": ["user", "item"]}, {"k": [7]}]
    made = config(knn(grid=grid, zscore=True) | {"blend": {"members": ["m", "m_7", "biases"]}})
    names = ["biases", "m_7", "m_item_5", "m_item_all", "m_user_5", "m_user_all"]
    assert made.blend.members == names
    params = made.models["m_user_5"].params
    assert (params.axis, params.k, params.zscore) == ("user", 5, True)


def test_a_grid_of_lists():
    made = config(
        {"models": {"m": {"family": "bfm", "grid": {"implicit": [[], ["user", "item"]]}}}}
    )
    assert made.select(["m"], "") == ["m_none", "m_user+item"]


def test_values_on_snakemakes_command_line_mean_what_they_do_in_a_file():
    from snakemake.cli import parse_config

    lines = [
        "data={queries: null, queries_are_rated: false, format: {missing: [99], header: true}}",
        "split={holdout: 0.1, file: null}",
        "models={gone: null, m: {family: bfm, grid: {rank: [4, auto]}, noise_scales: true}}",
        "recommend={n: 3, picker: {like: ~}}",
        "threads=2",
    ]
    typed = config(yaml.safe_load("\n".join(line.replace("=", ": ") for line in lines)))
    text = config(parse_config(lines))
    assert text.sections.threads == 2
    assert vars(text) | {"sections": None} == vars(typed) | {"sections": None}


def test_null_may_be_a_files_word_for_no_rating():
    assert config({"data": {"format": {"missing": "null"}}}).data.format.missing == ["null"]


@pytest.mark.parametrize("name", [path.stem for path in sorted(WORKFLOW.glob("presets/*.yaml"))])
def test_every_preset_is_valid(name):
    assert vars(Config(preset(name))) != vars(Config(preset(None)))


def test_an_override_can_extend_a_preset():
    override = {"threads": 3}
    assert preset(None, {"extends": "paper"} | override) == merged(preset("paper"), override)


def test_an_unknown_preset():
    with pytest.raises(BlendrecError, match="Did you mean `demo`"):
        preset("dmeo")


@pytest.mark.parametrize("text", ["- a list", "split: {holdout: 0.1", "\0"])
def test_a_file_that_is_not_a_config(text, tmp_path):
    (tmp_path / "my.yaml").write_text(text)
    with pytest.raises(BlendrecError, match=r"my\.yaml"):
        read_yaml(tmp_path / "my.yaml")


def keys(kind, prefix=""):
    for name, field in kind.model_fields.items():
        inner = field.annotation
        if (
            isinstance(inner, type)
            and issubclass(inner, Settings)
            and not issubclass(inner, FileOptions)
        ):
            yield from keys(inner, f"{prefix}{name}.")
        else:
            yield prefix + name


@pytest.mark.parametrize(("page", "kind"), [("configuration", Sections), ("files", TableOptions)])
def test_the_manual_has_every_key_and_no_other(page, kind):
    text = (WORKFLOW / "docs" / f"{page}.md").read_text("utf-8")
    cells = re.findall(r"^\| (`[^|]*)\|", text, re.MULTILINE)
    assert set(re.findall(r"`([^`]+)`", "".join(cells))) == set(keys(kind))


def test_a_grid_past_the_limit_is_refused_before_it_is_expanded():
    grid = {key: list(range(1, 101)) for key in ("rank", "iterations", "seed", "burn_in")}
    with pytest.raises(BlendrecError, match=r"models.huge.grid.*100,000,000 models.*10,000"):
        Config(preset(None, {"models": {"huge": {"family": "bfm", "grid": grid}}}))


@pytest.mark.parametrize("family", ["als", "funksvd", "lightgcn"])
@pytest.mark.parametrize("key", ["regularisation", "regularization"])
def test_every_family_takes_either_spelling(family, key):
    def params(value):
        return Config(preset(None, {"models": {"m": {"family": family, key: value}}})).models["m"]

    assert params(0.25).params.regularisation == 0.25
    with pytest.raises(BlendrecError, match=r"`models\.m\.regularisation`.*got -1"):
        params(-1)
