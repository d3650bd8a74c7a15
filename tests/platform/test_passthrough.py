"""What Snakemake's own parser makes of the command that `blendrec run … -- WORDS` builds."""

import json
import os
import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest
from project import BIASES_ONLY, Project
from snakemake import cli as snakemake_cli

from blendrec import cli
from blendrec.config import Config, read_yaml
from blendrec.runtime.memory import MIB
from blendrec.workflow import launch


@pytest.fixture
def started(tmp_path, monkeypatch):
    """Runs the command on 7 cores and 1,000 MiB, and stops where Snakemake has read its words."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BLENDREC_MEMORY_GB", str(1000.5 * MIB / 1e9))
    monkeypatch.delenv("SNAKEMAKE_PROFILE", raising=False)
    Path("ratings.csv").write_text("user,item,rating\n1,1,3\n")

    def keep_words(out, words, quiet):
        (out / "words.json").write_text(json.dumps(words))

    monkeypatch.setattr(launch, "run_snakemake", keep_words)

    def start(typed):
        command = ["run", "ratings.csv", "--out", "out", "--cores", "7", "--", *shlex.split(typed)]
        if cli.main(command):
            return None
        os.chdir("out")
        args = snakemake_cli.parse_args(json.loads(Path("words.json").read_text()))[1]
        (config_file,) = args.configfile
        assert not args.config
        return SimpleNamespace(**vars(args), settings=Config(read_yaml(config_file)))

    return start


def profile(name, text):
    Path(name).mkdir(parents=True)
    Path(name, "config.yaml").write_text(text)


@pytest.mark.parametrize(
    ("typed", "cores"),
    [
        ("", 7),
        ("-n", 7),
        *((typed, 1) for typed in ("-c 1", "-c1", "-nc1", "--cores 1", "--cores=1", "--core 1")),
        *((typed, 1) for typed in ("-j 1", "-j1", "--jobs=1")),
        ("-c 9", 9),
    ],
)
def test_the_users_cores_win(started, typed, cores):
    args = started(typed)
    assert (args.cores or args.jobs) == cores


@pytest.mark.parametrize(
    ("typed", "resources"),
    [
        ("-k", {"mem_mb": 1000}),
        ("--resources gpu=1", {"gpu": 1, "mem_mb": 1000}),
        ("--res=mem_mb=5000", {"mem_mb": 5000}),
        ("--resources mem=2G gpu=2", {"gpu": 2, "mem_mb": 2000}),
    ],
)
def test_the_users_resources_join_the_memory_bound(started, typed, resources):
    assert dict(started(typed).resources.unwrapped_items()) == resources


@pytest.mark.parametrize("typed", ["--profile slurm", "--profile=slurm", "--prof slurm -n"])
def test_the_slurm_profile_gets_nothing_of_the_login_nodes_size(started, typed):
    args = started(typed)
    assert (args.executor, args.cores, args.local_cores) == ("slurm", 16, 7)
    assert not args.resources and args.keep_going


@pytest.mark.parametrize("typed", ["--executor slurm -j 5", "-e slurm -j5", "--profile mine", ""])
def test_nor_does_any_other_way_to_a_cluster(started, typed, monkeypatch):
    profile("mine", "executor: slurm\njobs: 5\n")
    if not typed:
        monkeypatch.setenv("SNAKEMAKE_PROFILE", "mine")
    args = started(typed)
    assert (args.executor, args.jobs, args.local_cores) == ("slurm", 5, 7)
    assert args.cores == args.settings.sections.threads and not args.resources


def test_a_local_profile_keeps_its_settings(started):
    profile("mine", "cores: 3\nresources: {gpu: 1}\nconfig: {threads: 2}\n")
    args = started("--profile mine")
    assert (args.cores, args.settings.sections.threads) == (3, 2)
    assert dict(args.resources.unwrapped_items()) == {"gpu": 1, "mem_mb": 1000}


@pytest.mark.parametrize(
    "typed",
    [
        "--configfile own.yaml",
        "--configfile=own.yaml",
        "--configfiles other.yaml own.yaml",
        "--config 'split={seed: 5}' 'data={items: titles.csv}'",
        "-C 'split={seed: 5}' --configfile other.yaml",
    ],
)
def test_the_users_config_goes_over_ours(started, typed, tmp_path):
    Path("titles.csv").write_text("item,title\n1,One\n")
    Path("own.yaml").write_text("split: {seed: 5}\ndata: {items: titles.csv}\n")
    Path("other.yaml").write_text("split: {seed: 6}\ndata: {items: titles.csv}\n")
    settings = started(typed).settings
    assert settings.split.seed == 5
    assert settings.data.items == str(tmp_path / "titles.csv")
    assert (settings.data.ratings, settings.data.queries) == (str(tmp_path / "ratings.csv"), None)


def test_the_users_config_may_extend_a_preset(started, tmp_path):
    Path("own.yaml").write_text("extends: demo-neural\n")
    settings = started("--configfile own.yaml").settings
    assert "deeprec" in settings.models
    Path("../own.yaml").write_text("extends: demo\n")
    os.chdir(tmp_path)
    data = started("--configfile own.yaml").settings.data
    assert (data.ratings, data.queries) == (str(tmp_path / "ratings.csv"), None)


def test_paths_start_where_the_command_was_typed(started, tmp_path):
    profile("profiles/mine", "retries: 4\n")
    args = started("--report=r.html --conda-prefix envs --workflow-profile mine --slurm-logdir l")
    paths = map(Path, (args.report, args.conda_prefix, args.slurm_logdir))
    assert list(paths) == [tmp_path / "r.html", tmp_path / "envs", tmp_path / "l"]
    assert args.retries == 4


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("-c many", "number of cores"),
        ("--configfile absent.yaml", "absent.yaml"),
        ("--config 'split={sed: 1}'", "`split.sed`: unknown key"),
        ("--config seed", "name=value"),
    ],
)
def test_a_mistake_stops_before_anything_is_written(started, typed, message, capsys):
    assert started(typed) is None
    assert message in capsys.readouterr().err and not Path("out").exists()


def test_a_real_run_takes_the_users_words(tmp_path, monkeypatch, capfd):
    project = Project(tmp_path, BIASES_ONLY)
    monkeypatch.chdir(tmp_path)
    command = ["run", str(project.ratings), "--out", "out", "--"]
    assert cli.main([*command, "--configfile", "test.yaml", "-n", "-c1"]) == 0
    printed = "".join(capfd.readouterr())
    assert "fit_baseline" in printed and "fit_bfm" not in printed
