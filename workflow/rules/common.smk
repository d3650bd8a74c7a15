import json
import re
import sys
import time
from pathlib import Path

from blendrec import families
from blendrec.blend import BLENDERS
from blendrec.config import Config
from blendrec.errors import ERROR_PREFIX, BlendrecError
from blendrec.models import FAMILIES
from blendrec.rankers import RANKERS
from blendrec.runtime.memory import own_limit
from blendrec.specs import MODEL_NAME
from blendrec.stages import STAGES
from blendrec.steps.score_graph import SCORED
from blendrec.tuning.space import require_optuna
from blendrec.workflow import guards, stale
from blendrec.workflow.console import plain_errors, repeat_errors
from blendrec.workflow.engine import Engine, unwatched
from blendrec.workflow.places import RuleFiles
from blendrec.workflow.plan import Plan
from blendrec.workflow.wiring import Wiring

with plain_errors():
    settings = Config(config)
    own_limit()
plan = Plan(settings)
engine = Engine(workflow)
wiring = Wiring()
STARTED = []


wildcard_constraints:
    model=MODEL_NAME,
    split="|".join(settings.split.names()),
    digest="[0-9a-f]+",


def files_of(results):
    files, folders = wiring.files(results)
    return files + [ancient(folder) for folder in folders]


def main_results(wildcards):
    with plain_errors():
        return files_of(plan.main_results())


def exports(wildcards):
    with plain_errors():
        return files_of(plan.exports())


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def runnable(wildcards):
    """An empty input that stops the run at once if a model's library is missing."""
    if not engine.has_environments:
        with plain_errors(f"models.{wildcards.model}: "):
            settings.models[wildcards.model].params.check()
    return []


def searchable(wildcards):
    """As `runnable`, for a search."""
    if not engine.has_environments:
        with plain_errors(f"{wildcards.entry}: "):
            require_optuna()
            if wildcards.entry.startswith("models."):
                settings.searches[wildcards.entry].params.check()
    return []


def environment_of(entry):
    table = FAMILIES if entry.startswith("models.") else RANKERS
    return table[settings.searches[entry].family].environment


def spellings(result):
    """Snakemake tidies a file's name on the command line, but not a rule's."""
    if result is None:
        return []
    names = [result] if Path(result).suffix else [result, f"{result}/"]
    return [start + name for name in names for start in ("", "./")]


def remake_if_needed(step):
    """For the reasons that Snakemake cannot see."""
    files, record = wiring.rules[step.rule], wiring.path(step["record"])
    if engine.is_main and Path(record).exists():
        forced = any(map(engine.is_forced, spellings(files.published)))
        deleted = not all(Path(file).exists() for file in files.published_files())
        if forced or deleted or not engine.remembers(record):
            engine.force(record)


def tidy_up():
    in_run = engine.records_in_run()
    if not in_run:
        return
    if removed := stale.remove_stale(plan, wiring, in_run):
        print(f"Removed stale results of earlier runs (jobs: {removed}).", file=sys.stderr)
    if kept := ", ".join(stale.outdated(plan, wiring, in_run)):
        print(f"From earlier data or settings, and not asked for: {kept}.", file=sys.stderr)


@plain_errors()
def start():
    """If the ratings are read already, no job need run to know that a model is too large."""
    STARTED.append(time.time())
    check_account_commands()
    if not engine.pending("read_ratings") and (reason := refusal()):
        raise BlendrecError(reason)
    if engine.pending("split_ratings") and (message := plan.verdict[1]):
        print(message, file=sys.stderr)
    if engine.pending("fit_blend") and (message := plan.why_not_served()):
        print(message, file=sys.stderr)
