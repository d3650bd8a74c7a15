"""The saved model, its lists, and their quality."""

from functools import partial
from typing import Any

from blendrec.blend.ensemble import Ensemble
from blendrec.blend.fitting import Blend
from blendrec.rankers.picker import Picker
from blendrec.rankers.settings import PickerSettings
from blendrec.reading.conventions import Conventions
from blendrec.reading.options import FileOptions
from blendrec.reading.titles import read_titles
from blendrec.runtime.progress import log
from blendrec.serving.catalogue import Catalogue
from blendrec.serving.quality import ranking_table
from blendrec.serving.recommender import Recommender
from blendrec.steps.fit import read_dataset
from blendrec.storage import store
from blendrec.storage.files import PathLike, read_json
from blendrec.storage.parquet import read_table, write_csv


def _ensemble(settings: dict[str, Any], inputs: Any) -> Ensemble:
    """Members and patterns come in the order of their names."""
    families, uses = settings["families"], settings["patterns"]
    members = dict(zip(sorted(families), inputs.members, strict=True))
    patterns = dict(zip(sorted(set(uses.values())), inputs.patterns, strict=True))
    return Ensemble.gather(families, members, patterns, uses)


def save_model(settings: dict[str, Any], inputs: Any, out: PathLike) -> None:
    options = FileOptions(**settings["items_format"])
    titles = read_titles(inputs.titles[0], options) if inputs.titles else None
    data = read_dataset(inputs.train, inputs.extra)
    conventions = Conventions(**read_json(inputs.summary)["conventions"])
    catalogue = Catalogue.of(data, PickerSettings(**settings["picker"]), titles, conventions)
    blend, score = store.load(Blend, inputs.blend), read_json(inputs.score)
    Recommender(catalogue, _ensemble(settings, inputs), blend, score).save(out)


def write_lists(settings: dict[str, Any], model: PathLike, out: PathLike) -> None:
    write_csv(Recommender.load(model).lists(None, settings["n"], settings["order"]), out)


def write_similar(settings: dict[str, Any], model: PathLike, out: PathLike) -> None:
    write_csv(Recommender.load(model).alike(None, settings["n"]), out)


def write_ranking(settings: dict[str, Any], inputs: Any, out: PathLike) -> None:
    """The blend's weights were fitted on the held-out ratings, so the members' mean stands in."""
    data, truth = read_dataset(inputs.train, inputs.extra), read_table(inputs.truth)
    picker = Picker.fit(PickerSettings(**settings["picker"]), data.known, data.train)
    describe = partial(_ensemble(settings, inputs).average, error=data.train.spread)
    held_out = *data.indices(truth), truth["rating"].to_numpy()
    table = ranking_table(picker, describe, *held_out, settings["n"])
    write_csv(table, out)
    log.info("%s", table.drop(columns="rows").to_string(index=False))
