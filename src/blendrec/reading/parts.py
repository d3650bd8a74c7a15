"""The files behind a path, which may be a folder of parts as Spark and Dask write them."""

from pathlib import Path


def files_of(path: Path) -> list[Path]:
    """The file itself, or a folder's data files in order, without markers and checksums."""
    if not path.is_dir():
        return [path]
    files = (file for file in path.rglob("*") if file.is_file() and file.suffix != ".crc")
    return sorted(file for file in files if not _is_hidden(file.relative_to(path)))


def _is_hidden(path: Path) -> bool:
    return any(name.startswith((".", "_")) for name in path.parts)
