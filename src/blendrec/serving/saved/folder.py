"""A model's folder, in which a reader finds the old model or the new one at every instant.

The manifest names the format, and all else is in one archive, so one rename swaps the model. The
folder itself is never moved or removed.
"""

from pathlib import Path
from typing import Any

from blendrec.errors import BlendrecError
from blendrec.serving.saved import archive, format1
from blendrec.serving.saved.archive import DamageError
from blendrec.storage import files
from blendrec.storage.files import PathLike, read_json, write_json

FORMAT = 2
MIGRATIONS = {1: format1.migrate}
"""From the tree of each earlier format to that of the next."""

MANIFEST, ARCHIVE = files.MODEL_FILES
LITTER = {".snakemake_timestamp", ".DS_Store"}


def _manifest(folder: Path) -> dict[str, Any] | None:
    """None if it is missing or unreadable, or some other program's."""
    try:
        manifest = read_json(folder / MANIFEST)
    except FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError:
        return None
    match manifest:
        case {"format": int(number)} if number > FORMAT:
            raise BlendrecError(
                f"{folder} has format {number}, and this blendrec reads formats up to {FORMAT}. "
                "Upgrade blendrec."
            )
        case {"format": 1, "files": dict()} | {"format": 2}:
            return manifest
    return None


def _may_hold_a_model(folder: Path) -> bool:
    if not folder.is_dir():
        return not folder.exists()
    held = {x.name for x in folder.iterdir() if not files.PARTIAL.fullmatch(x.name)} - LITTER
    return not held or ARCHIVE in held or _manifest(folder) is not None


def write_tree(tree: dict[str, Any], folder: PathLike) -> None:
    path = Path(folder).expanduser().resolve()
    if not _may_hold_a_model(path):
        raise BlendrecError(f"{folder} holds something other than a saved model. Choose another.")
    old_files = list((_manifest(path) or {}).get("files", []))
    archive.write({"format": FORMAT} | tree, path / ARCHIVE)
    if old_files:
        # Format 1's files stay listed until they are gone, in case this save is cut short.
        write_json({"format": FORMAT, "files": old_files}, path / MANIFEST, durable=True)
        for name in old_files:
            if (path / name).parent.resolve().is_relative_to(path):
                files.remove_and_prune(path / name, below=path)
    if _manifest(path) != {"format": FORMAT}:
        write_json({"format": FORMAT}, path / MANIFEST, durable=True)


def _read_format(folder: Path, manifest: dict[str, Any]) -> tuple[int, dict[str, Any]]:
    """An archive states its own format, since it is swapped before the manifest."""
    if manifest["format"] == 1:
        try:
            return 1, format1.read(folder, manifest)
        except FileNotFoundError:
            if _manifest(folder) == manifest:  # Otherwise a save has just replaced it.
                raise
    tree = archive.read(folder / ARCHIVE)
    return tree.pop("format"), tree


def read_tree(folder: PathLike) -> dict[str, Any]:
    path = Path(folder).expanduser()
    manifest = _manifest(path)
    if manifest is None:
        raise BlendrecError(f"{path} is not a saved model, such as results/model.")
    try:
        number, tree = _read_format(path, manifest)
    except (DamageError, FileNotFoundError) as error:
        raise BlendrecError(f"The saved model {path} is damaged: {error}") from error
    for older in range(number, FORMAT):
        tree = MIGRATIONS[older](tree)
    return tree
