"""From a path or a DataFrame to a source: unpacking, and choosing among members and sheets."""

import gzip
import io
import lzma
import os
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from blendrec.errors import BlendrecError
from blendrec.files import PathLike
from blendrec.reading.delimited import Delimited
from blendrec.reading.names import plain, roles_in
from blendrec.reading.options import FileOptions
from blendrec.reading.source import Source
from blendrec.reading.typed import Frame, Sheet

Input: TypeAlias = PathLike | pd.DataFrame

# What a zip member or a sheet is called, surest first, by what it holds.
USUAL_NAMES = {
    "ratings": ["ratings", "rating", "udata", "datatrain", "trainratings", "bxbookratings"],
    "pairs": ["samplesubmission", "queries", "pairs", "interactions", "test"],
    "titles": ["movies", "items", "titles", "books", "products", "uitem", "bxbooks"],
}
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
DAMAGE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, pa.ArrowException)


def open_source(source: Input, options: FileOptions, holds: str) -> Source:
    """`holds` is a key of `USUAL_NAMES`."""
    if isinstance(source, pd.DataFrame):
        return Frame("the DataFrame", source, "DataFrame", options)
    if not isinstance(source, str | os.PathLike):
        raise BlendrecError(f"Give the {holds} as a DataFrame or a path, not {type(source)}.")
    try:
        return _open(str(source), Path(source).read_bytes(), options, holds)
    except (*DAMAGE, RuntimeError) as error:  # zipfile's answer to a password.
        reason = getattr(error, "strerror", None) or error
        raise BlendrecError(f"{source}: cannot read the file: {reason}.") from None


def _open(name: str, data: bytes, options: FileOptions, holds: str) -> Source:
    if data.startswith(b"\x1f\x8b"):
        data = gzip.decompress(data)
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        archive = zipfile.ZipFile(io.BytesIO(data))
        if WORKBOOK_PARTS & set(archive.namelist()):
            return _open_sheet(name, data, options, holds)
        member = _choose(name, _members(archive), "member", options.member, holds)
        return _open(f"{name} ({member})", archive.read(member), options, holds)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return _open_sheet(name, data, options, holds)
    if data.startswith(b"PAR1") and b"\0" in data[:1000]:
        frame = pd.read_parquet(pa.BufferReader(data), dtype_backend="pyarrow")
        return Frame(name, frame, "parquet", options)
    return Delimited(name, data, options)


def _members(archive: zipfile.ZipFile) -> list[str]:
    """The files that may be tables."""
    files = [item.filename for item in archive.infolist() if not item.is_dir()]
    extras = (".", "readme", "license", "licence")
    return [file for file in files if not PurePosixPath(file).name.lower().startswith(extras)]


def _choose(name: str, parts: list[str], option: str, wanted: str | None, holds: str) -> str:
    paths = {part: PurePosixPath(part) for part in parts}
    if wanted is not None:
        groups = [[part for part in parts if wanted in (part, paths[part].name)]]
    else:
        stems = {part: (plain(path.stem), plain(path.name)) for part, path in paths.items()}
        groups = [[part for part in parts if usual in stems[part]] for usual in USUAL_NAMES[holds]]
        groups.append(parts)
    found = next(filter(None, groups), [])
    if len(found) == 1:
        return found[0]
    if not parts:
        raise BlendrecError(f"{name}: the file is empty.")
    problem = (
        f"no single {option} is {wanted!r}" if wanted else f"several {option}s may hold {holds}"
    )
    raise BlendrecError(f"{name}: {problem}. Set the option `{option}` to one of {parts[:20]}.")


def _open_sheet(name: str, data: bytes, options: FileOptions, holds: str) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            title: Sheet(
                f"{name} (sheet {title})",
                book.get_sheet_by_name(title, load_merged_cells=False).to_python(
                    skip_empty_area=False
                ),
                options,
            )
            for title in book.sheet_names
        }
    except CalamineError as error:
        raise BlendrecError(f"{name}: cannot read the workbook: {error}.") from None
    titles = list(sheets)
    if options.sheet is None:
        role = {"ratings": "rating", "pairs": "user", "titles": "title"}[holds]
        filled = [title for title in titles if sheets[title].head]
        tables = [t for t in filled if any(len(row.filled) > 1 for row in sheets[t].head)]
        headed = [
            title
            for title in tables
            if plain(title) in USUAL_NAMES[holds]
            or any({"item", role} <= roles_in(row.cells) for row in sheets[title].head)
        ]
        titles = headed or tables or filled
    return sheets[_choose(name, titles, "sheet", options.sheet, holds)]
