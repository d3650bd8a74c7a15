"""The report through the real workflow, and in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
from project import BIASES_ONLY, Project

from blendrec.evaluation.differences import ndcg_differences
from blendrec.report.page import Results, render
from blendrec.settings import merged

REPORT = "results/report.html"
NAME = 'synthetic_<b id=mark>it\'s &amp; "ours".csv'
PROBE = """<iframe style="width:360px;height:600px;border:0" srcdoc="PAGE"></iframe><pre></pre>
<script>onload = () => {
  const page = frames[0].document, all = query => [...page.querySelectorAll(query)];
  document.querySelector("pre").textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    heading: all("h1")[0].innerText,
    warning: all(".warning").map(x => [x.innerText, x.getBoundingClientRect().bottom]),
    foreign: all("#mark, script, [src], link, [href]:not([href^='#'])").length,
    links: all("nav a").map(x => !!page.querySelector(x.getAttribute("href"))),
    board: all("#leaderboard > div tbody tr").map(x => [...x.cells].map(y => y.innerText)),
    points: all("#leaderboard > div .point").map(x => x.getBoundingClientRect().left),
    lines: all("polyline").map(x => x.getTotalLength()),
  });
};</script>"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """No queries, a file name that looks like markup, and models named like a gap and a number."""
    models = {"NA": {"family": "bfm", "iterations": 20}, "007": {"family": "baseline", "biases": 0}}
    config = {
        "data": {"ratings": f"data/{NAME}", "queries": None, "test": "data/test.csv"},
        "models": models,
        "blend": {"members": ["biases", "NA"]},
        "evaluate": {"cv": ["biases"]},
    }
    own = Project(tmp_path_factory.mktemp("report"), merged(BIASES_ONLY, config))
    shutil.copy(own.ratings, own.folder / "data" / NAME)
    (own.folder / "data/test.csv").write_text("user,item,rating\n998,1,5\n999,2,1\n1,999,5\n")
    own.run(REPORT, cores=2)
    return own


@pytest.fixture
def browse(tmp_path):
    """What Chromium makes of a page, on a phone's width."""
    browser = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not browser:
        pytest.skip("no Chromium on PATH")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update", "--dump-dom"]
    flags += [f"--user-data-dir={tmp_path / 'profile'}"] + ["--no-sandbox"] * (os.geteuid() == 0)

    def look(page):
        probe = tmp_path / "probe.html"
        probe.write_text("<meta charset=utf-8>" + PROBE.replace("PAGE", html.escape(page)), "utf-8")
        command = [browser, *flags, probe.as_uri()]
        dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
        return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1]))

    return look


def page_of(project):
    return (project.folder / REPORT).read_text("utf-8")


def test_the_page_in_a_browser(project, browse):
    seen = browse(page_of(project))
    board = pd.read_csv(project.results / "leaderboard.csv", keep_default_na=False)
    assert [row[:2] for row in seen["board"]] == [
        [name, f"{rmse:.4f}"] for name, rmse in zip(board["model"], board["rmse"], strict=True)
    ]
    assert {row[-1] for row in seen["board"]} == {"holdout"}
    assert seen["points"] == sorted(seen["points"]) and seen["points"][0] < seen["points"][-1]
    assert seen["heading"] == f"blendrec: {NAME}"
    [(warning, bottom)] = seen["warning"]
    assert warning.startswith("Synthetic data.") and bottom < 200
    assert seen["links"] == [True] * 13
    assert sum(length > 0 for length in seen["lines"]) >= 12
    assert seen["foreign"] == seen["overflow"] == 0


def test_figures_agree_with_the_predictions(project):
    truth = project.table("splits/holdout/truth.parquet")["rating"]
    ours, biases = (project.table(f"predictions/{x}/holdout.parquet") for x in ("NA", "biases"))
    errors = ours["prediction"] - truth
    r = np.corrcoef(errors, biases["prediction"] - truth)[0, 1]
    assert f">{r:.3f}<".replace("0.", ".") in page_of(project)
    groups = re.findall(r"<th>(\d+) to (\d+)</th><td>(\d+)</td>(.*?)</tr>", page_of(project), re.S)
    assert sum(int(group[2]) for group in groups) == 2 * len(truth)
    low, high, count, cells = groups[0]
    rows = ours["support_user"].between(int(low), int(high))
    assert rows.sum() == int(count) and f"{np.sqrt(np.mean(errors[rows] ** 2)):.4f}" in cells


def test_it_shows_the_differences_and_the_test_files_scores(project):
    sections = dict(re.findall(r'<section id="(\w+)">(.*?)</section>', page_of(project), re.S))
    for row in project.table("differences.csv").itertuples():
        text = re.sub(r"</?b>", "", sections["differences"])
        assert f"{row.gain:.4f} ± {row.gain_high - row.gain:.4f}" in text
    for error in project.table("test/leaderboard.csv")["rmse"]:
        assert f"<td>{error:.4f}</td>" in sections["test"]


def test_jobs_and_graph_are_snakemakes(project):
    summary = project.run(REPORT, "--dry-run", "--forceall")
    records = set(re.findall(r"results/records/(\S+)\.json", summary))
    assert set(project.table("report/jobs.csv")["job"]) == records - {"report"}
    dot = project.run(REPORT, "--rulegraph")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    needs = json.loads((project.results / "records/report.json").read_text())["settings"]["facts"][
        "needs"
    ]
    ours = {(parent, rule) for rule, parents in needs.items() for parent in parents}
    theirs = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", dot)}
    # The picture leaves out the report's reading of records, and the checks that a split waits for.
    checks = {("read_ratings", "check_memory"), ("check_memory", "split_ratings")}
    checks.add(("read_queries", "split_ratings"))
    assert ours <= theirs and {rule for _, rule in theirs - ours - checks} == {"write_report"}
    assert set(needs) == set(names.values()) - {"check_memory"}


def test_snakemakes_own_report(project):
    project.run(REPORT, "--report", "own.zip")
    names = zipfile.ZipFile(project.folder / "own.zip").namelist()
    assert {"jobs.csv", "correlations.csv"} <= {name.rpartition("/")[2] for name in names}


def test_it_reruns_when_it_must_and_only_then(project, tmp_path):
    own = Project(shutil.copytree(project.folder, tmp_path / "copy"), project.config)
    (own.results / "leaderboard.csv").touch()
    assert own.pending(REPORT, cores=2) == set()
    record = own.results / "records/data/ratings.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"seconds": 99}))
    assert own.pending(REPORT) == {"report"}

    own.configure({"report": {"cv": False}, "models": {"007": None}})
    own.run(REPORT)
    assert "report.cv" in page_of(own) and "report.cv" not in page_of(project)
    assert not own.table("report/jobs.csv")["job"].str.contains("fold|007").any()


@pytest.mark.parametrize("count", [0, 1, 160])
def test_any_number_of_plain_models(project, browse, count):
    """With long names, no curves, no probabilities, no CV and no liked ratings."""
    board = project.table("leaderboard.csv").assign(best_member="biases")
    frame = project.table("predictions/biases/holdout.parquet")
    names = [f"neighbours_both_{number}_pcc_significance_true" for number in range(count)]
    rows = [board[board["model"] == "biases"].assign(model=name) for name in names]
    record = json.loads((project.results / "records/models/biases/holdout.json").read_text())
    results = Results(
        name="ratings.csv",
        summary=json.loads((project.results / "data/summary.json").read_text()),
        split={"method": "time", "holdout": 0.2},
        members=names[-1:],
        leaderboard=pd.concat([board[board["model"] == "blend"], *rows]),
        differences=ndcg_differences(dict.fromkeys(names, np.arange(2.0)), "holdout"),
        list_differences=ndcg_differences({}, "holdout"),
        cv=None,
        weights=project.table("blend/weights.csv").dropna(),
        queries_are_rated=False,
        lists={"blend": "popularity", "table": [], "shown": []},
        records={f"models/{name}/holdout": record for name in [*names, "unlisted"]},
        needs={"write_report": []},
    )
    truth = project.table("splits/holdout/truth.parquet")["rating"].to_numpy()
    found = results.diagnose(lambda name: frame, truth, with_blend=count != 1)
    assert len(found.errors) <= 26 and set(results.members) <= set(found.errors)
    page = render(results, found)
    assert all(name in page for name in names) and not re.search(r"\bnan\b|[Ss]ynthetic", page)
    seen = browse(page)
    assert seen["overflow"] == 0 and len(seen["board"]) == min(count + 1, 30)
