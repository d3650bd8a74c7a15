"""A recommender on disk."""

from pathlib import Path
from typing import Any, NamedTuple

from blendrec import store
from blendrec.blend import BLENDERS
from blendrec.blend.fitting import Blend
from blendrec.catalogue import Catalogue
from blendrec.ensemble import Ensemble
from blendrec.errors import BlendrecError
from blendrec.files import PathLike, atomic, read_json, write_json
from blendrec.fingerprint import file_hash

FORMAT = 1
MANIFEST = "model.json"
PARTS = {MANIFEST, "catalogue", "blend", "members", "members.json", "patterns"}
LITTER = {".snakemake_timestamp", ".DS_Store"}


class Parts(NamedTuple):
    catalogue: Catalogue
    ensemble: Ensemble
    blend: Blend
    score: dict[str, Any]


def _read_blend(folder: Path) -> Blend:
    if (folder / store.STATE).exists():
        return store.load(Blend, folder)
    facts = read_json(folder / "blend.json")
    return Blend(**facts, blender=store.load(BLENDERS[facts["method"]].load(), folder / "blender"))


def write(parts: Parts, folder: PathLike) -> None:
    path = Path(folder).resolve()
    held = {own.name for own in path.iterdir()} - LITTER if path.is_dir() else set()
    if path.is_file() or (held and not {MANIFEST, "members.json"} <= held <= PARTS):
        raise BlendrecError(f"{folder} holds something other than a saved model. Choose another.")
    with atomic(path) as partial:
        store.save(parts.catalogue, partial / "catalogue")
        store.save(parts.blend, partial / "blend")
        parts.ensemble.save(partial)
        files = sorted(own for own in partial.rglob("*") if own.is_file())
        hashes = {own.relative_to(partial).as_posix(): file_hash(own) for own in files}
        write_json({"format": FORMAT, "score": parts.score, "files": hashes}, partial / MANIFEST)


def read(folder: PathLike) -> Parts:
    path = Path(folder)
    if not (path / MANIFEST).is_file():
        raise BlendrecError(f"{path} is not a saved model, such as results/model.")
    try:
        facts = read_json(path / MANIFEST)
        if facts["format"] > FORMAT:
            raise BlendrecError(
                f"{path} has format {facts['format']}, and this blendrec reads formats up to "
                f"{FORMAT}. Upgrade blendrec."
            )
        for name, expected in facts["files"].items():  # Kernels trust the indices in them.
            if file_hash(path / name) != expected:
                raise ValueError(f"{name} has changed since it was saved.")
        catalogue = store.load(Catalogue, path / "catalogue")
        return Parts(catalogue, Ensemble.load(path), _read_blend(path / "blend"), facts["score"])
    except (OSError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise BlendrecError(f"The saved model {path} is damaged: {error}") from error
