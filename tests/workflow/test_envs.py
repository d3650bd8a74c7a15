"""Jobs can borrow the host's packages, so a passing run proves no environment complete."""

import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from blendrec.config import WORKFLOW, read_yaml
from blendrec.models import FAMILIES

PROJECT = tomllib.loads((WORKFLOW / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
NOT_IN_ENVS = {"snakemake"}  # It comes from the host.


def bounds(lines):
    needs = map(Requirement, lines)
    return {canonicalize_name(x.name): x.specifier for x in needs}


def environment(name):
    content = read_yaml(WORKFLOW / f"envs/{name}.yaml")
    assert content["channels"] == ["conda-forge"]
    python, _, libraries = content["dependencies"]
    assert python == "python" + PROJECT["requires-python"].removeprefix(">")
    return bounds(libraries["pip"])


def test_core_covers_the_dependencies():
    needed, core = bounds(PROJECT["dependencies"] + EXTRAS["xgboost"]), environment("core")
    for name in needed.keys() - NOT_IN_ENVS:
        assert core.get(name) == needed[name], name


def test_torch_covers_what_a_neural_fit_imports():
    modules = [entry.module for entry in FAMILIES.values() if entry.environment == "torch"]
    code = f"import sys, blendrec.steps.fitting, blendrec.workflow.job, {', '.join(modules)}"
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; print(*sys.modules)"])
    owners = packages_distributions()
    used = {canonicalize_name(x) for name in loaded.decode().split() for x in owners.get(name, [])}
    needed = {name: x for name, x in bounds(PROJECT["dependencies"]).items() if name in used}
    needed |= bounds(EXTRAS["torch"])
    assert "numba" in needed
    for name in needed.keys() - NOT_IN_ENVS:
        assert environment("torch").get(name) == needed[name], name


def test_every_dependency_is_pinned_within_its_bounds():
    lines = (WORKFLOW / "constraints.txt").read_text().splitlines()[1:]
    pins = bounds(lines)
    for name, bound in bounds(PROJECT["dependencies"] + EXTRAS["torch"]).items():
        assert next(iter(pins[name])).version in bound, name


def test_libraries_whose_private_parts_we_use_end_at_the_pinned_release():
    pins = bounds((WORKFLOW / "constraints.txt").read_text().splitlines()[1:])
    for name in "numba", "snakemake":
        pinned = Version(next(iter(pins[name])).version)
        assert f"{pinned.major}.{pinned.minor + 1}" not in bounds(PROJECT["dependencies"])[name]


def test_jobs_that_run_no_kernel_do_not_import_numba():
    steps = ", ".join(
        f"blendrec.steps.{x}" for x in ("reading", "splitting", "blending", "evaluating")
    )
    code = f"import sys, blendrec.workflow.job, {steps}; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
