import numpy as np
import pandas as pd
import pytest
from project import QUICK, Project

from blendrec.blend import base
from blendrec.config import WORKFLOW, Config, preset
from blendrec.errors import BlendrecError
from blendrec.paper.figure import rank_figure
from blendrec.paper.rows import BLENDS, MODELS
from blendrec.paper.table import markdown, table_one
from blendrec.reading.traits import Traits
from blendrec.settings import merged
from blendrec.workflow.plan import Plan

BAYESIAN = [name for name in MODELS if name.startswith(("bfm", "probit"))]


def project_on(folder, name, override):
    project = Project(folder)
    project.config = {"data": QUICK["data"], "extends": name}
    project.configure(override)
    return project


def fits(pending):
    return {name.split("/")[1] for name in pending if name.startswith("models/")}


def test_the_preset_is_the_papers_table_and_every_label_matches_its_members():
    config = Config(preset("paper"))
    assert set(config.leaderboard) == set(config.cv) == set(MODELS)
    assert set(config.sections.compare.blends()) >= set(BLENDS)
    assert config.data.queries_are_rated is False
    assert not any("pattern" in model.params.stages() for model in config.models.values())
    labels = {name: label.split()[0] for name, (label, _) in MODELS.items()}
    numbered = {int(x.strip("()")): name for name, x in labels.items() if x.startswith("(")}
    for (_, subset), (label, _) in BLENDS.items():
        spans = [
            [int(end.strip("() ")) for end in term.split("–")]
            for term in label.partition(",")[2].split("+")
        ]
        wanted = [numbered[number] for span in spans for number in range(span[0], span[-1] + 1)]
        assert config.subsets[subset] == sorted(wanted)


@pytest.mark.parametrize("name, family", [("paper", "bfm"), ("paper-myfm", "myfm")])
def test_the_eight_bayesian_rows_are_what_their_names_say(name, family):
    models = Config(preset(name)).models
    for row in BAYESIAN:
        kind, *blocks = row.split("_")
        assert models[row].family == family
        assert models[row].params.likelihood == {"bfm": "gaussian", "probit": "probit"}[kind]
        assert models[row].params.implicit == sorted(
            {"iu": "user", "ii": "item"}[x] for x in blocks
        )


def test_the_grid_has_162_different_models():
    config = Config(preset("paper-grid"))
    assert len({config.models[name].params.digest() for name in config.leaderboard}) == 162


@pytest.mark.parametrize(
    "override, message",
    [
        ({"compare": {"methods": ["rigde"]}}, "`compare.methods`: 'rigde' is not one of"),
        ({"compare": {"subsets": {"x": ["item_3"]}}}, "`compare.subsets.x`.*`item_30`"),
        ({"compare": {"subsets": {"blend": ["als"]}}}, "choose another name"),
        ({"compare": {"subsets": {"a/b": ["als"]}}}, "`compare.subsets.a/b`"),
        ({"blend": {"forest": {"dept": 3}}}, "`blend.forest.dept`.*`depth`"),
    ],
)
def test_mistakes_name_their_key(override, message):
    with pytest.raises(BlendrecError, match=message):
        Config(merged(preset("paper"), override))


def plan_of(*presets):
    plan = Plan(Config(preset(*presets)))
    plan.sources, plan.verdict = lambda key: [], (False, "")
    plan.traits = Traits()
    return plan


def test_a_methods_settings_reach_only_its_own_jobs():
    before, after = plan_of("paper"), plan_of("paper", {"blend": {"lasso": {"alpha": 1}}})
    for key in before.config.sections.compare.blends():
        one, other = (plan.score_blender(*key).arguments["blend"] for plan in (before, after))
        assert (one != other) == (key[0] == "lasso")
    assert before.config.blend == after.config.blend


def test_targets_that_cannot_run_say_what_to_do(monkeypatch):
    with pytest.raises(BlendrecError, match=r"presets/paper\.yaml"):
        plan_of(None).draw_paper_figure()
    with pytest.raises(BlendrecError, match="`scsr` has no number for its `rank`"):
        plan_of("paper", {"paper": {"sweep": ["scsr"]}}).draw_paper_figure()
    monkeypatch.setattr(base, "find_spec", lambda name: None)
    with pytest.raises(BlendrecError, match=r"`compare`.*\[xgboost\]"):
        plan_of("paper").score_blender("xgboost", "blend")


def test_the_table_and_the_figure_show_their_scores():
    lines = markdown(table_one({"als": {"rmse": 0.99, "rows": "holdout"}}, {})).splitlines()
    assert "| ALS | `als` | 0.98865 | 0.99000 | +0.00135 | holdout |" in lines
    assert "| SVD | `svd` | 1.01240 |  |  | not run |" in lines
    points = pd.DataFrame({"series": ["a", "b", "a"], "rank": [10, 2, 2], "rmse": [0.8, 0.7, 0.9]})
    drawn = {x.get_label(): x.get_xydata().tolist() for x in rank_figure(points).axes[0].lines}
    assert drawn == {"a": [[2, 0.9], [10, 0.8]], "b": [[2, 0.7]]}


def test_the_myfm_preset_works_alone_and_leaves_the_sweep_to_the_figure(tmp_path):
    project = Project(tmp_path)
    for path, name in (project.ratings, "data_train"), (project.queries, "sampleSubmission"):
        path.rename(path.with_stem(name))
    (tmp_path / "test.yaml").write_bytes((WORKFLOW / "presets/paper-myfm.yaml").read_bytes())
    assert fits(project.pending("results/leaderboard.csv", "results/submission.csv")) == set(MODELS)
    printed = project.run("paper", "--dry-run")
    assert printed.count("rule fit_myfm:") == 8
    assert "models/bfm_rank_50/holdout.log" in printed


def test_the_targets_write_the_table_the_figure_and_the_comparisons(tmp_path):
    """On a few of the rows, since each job starts a process."""
    kept = ["both_30", "probit_iu_ii", "svd"]
    models = dict.fromkeys({*MODELS, "als_rank", "funksvd_rank", "bfm_rank"} - set(kept))
    models |= {
        "probit_iu_ii": {"rank": 4, "iterations": 20},
        "svd_rank": {"grid": {"rank": [4]}},
    }
    subsets = dict.fromkeys({subset for _, subset in BLENDS} - {"blend", "5+15"})
    override = {
        "models": models,
        "blend": {"members": kept},
        "paper": {"sweep": ["svd_rank"]},
        "compare": {"methods": ["linear"], "subset_methods": ["linear"], "subsets": subsets},
    }
    project = project_on(tmp_path, "paper-myfm", override)
    tables = [f"results/{name}.csv" for name in ("leaderboard", "blenders", "selection")]
    project.run("paper", *tables, cores=2)

    table = project.table("paper/table1.csv").set_index("name")
    board = project.table("leaderboard.csv").set_index("model")
    assert len(table) == 37 and table["ours"].count() == 5
    assert list(table["ours"][[*kept, "linear/blend"]]) == list(board["rmse"][[*kept, "blend"]])
    assert board["family"]["probit_iu_ii"] == "myfm"
    blenders = project.table("blenders.csv").set_index("subset")
    assert blenders["members"]["5+15"] == "both_30 probit_iu_ii"
    assert blenders["rmse"]["5+15"] == table["ours"]["linear/5+15"] != board["rmse"]["blend"]
    selection = project.table("selection.csv")
    assert sorted(selection["added"][:3]) == sorted(kept)
    assert selection["rmse"][2] == pytest.approx(board["rmse"]["blend"], abs=1e-4)

    truth = project.table("splits/holdout/truth.parquet")["rating"]
    errors = project.table("predictions/svd_rank_4/holdout.parquet")["prediction"] - truth
    points = project.table("paper/figure1.csv").set_index("rank")
    assert points["rmse"][4] == pytest.approx(np.sqrt(np.mean(errors**2)), abs=1e-5)
    assert ">svd</text>" in (project.results / "paper/figure1.svg").read_text()
    project.configure({"models": {"svd_rank": {"grid": {"rank": [4, 6]}}}})
    assert project.pending("paper", *tables) == {"models/svd_rank_6/holdout", "paper/figure1"}
