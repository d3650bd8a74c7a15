"""From a path or a DataFrame to a source: unpacking, and telling the formats apart."""

import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import pandas as pd
import pyarrow as pa

from blendrec.errors import BlendrecError
from blendrec.reading import limits
from blendrec.reading.choosing import choose
from blendrec.reading.delimited import Delimited
from blendrec.reading.folder import Folder
from blendrec.reading.json_lines import JsonLines
from blendrec.reading.options import FileOptions
from blendrec.reading.parquet import read_parquet
from blendrec.reading.parts import files_of
from blendrec.reading.source import Source
from blendrec.reading.typed import Frame
from blendrec.reading.workbook import is_workbook, open_sheet
from blendrec.storage.files import PathLike

type Input = PathLike | pd.DataFrame

GZIP, ZIP, OLD_WORKBOOK = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0"
JSON_START = rb"""[\x80-\xff]{0,3}\s*(\[\s*)?\{\s*["']"""  # After any byte order mark.
DAMAGE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, pa.ArrowException)


def open_source(source: Input, options: FileOptions, holds: str) -> Source:
    """`holds` is a key of `choosing.USUAL_NAMES`."""
    if isinstance(source, pd.DataFrame):
        return Frame("the DataFrame", source, "DataFrame", options)
    if not isinstance(source, str | os.PathLike):
        raise BlendrecError(f"Give the {holds} as a DataFrame or a path, not {type(source)}.")
    path = Path(os.path.expanduser(source))  # noqa: PTH111  Path's own fails on `~notes.csv`.
    with _reading(str(source)):
        files = files_of(path)
        limits.check_size(str(source), sum(file.stat().st_size for file in files))
    opener = _Opener(options, holds)
    if not path.is_dir():
        return opener.file(str(source), path)
    if len(files) > 1 and (odd := [file for file in files if not re.search(r"\d", file.stem)]):
        raise BlendrecError(
            f"{source}: a folder must hold the numbered parts of one table, and {odd[0].name!r} "
            "has no number. Give a single file."
        )
    return Folder(str(source), opener.parts(files), options)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, RuntimeError) as error:  # zipfile's answer to a password.
        reason = getattr(error, "strerror", None) or error
        raise BlendrecError(f"{name}: cannot read the file: {reason}.") from None


@dataclass
class _Opener:
    options: FileOptions
    holds: str
    budget: limits.Budget = field(default_factory=limits.Budget)

    def parts(self, files: list[Path]) -> Iterator[Source]:
        """One at a time. The first with rows settles the separator for the rest."""
        for file in files:
            part = self.file(str(file), file)
            if isinstance(part, Delimited) and len(part.head) > 1:
                self.options = self.options.model_copy(update={"separator": part.separator})
            yield part

    def file(self, name: str, path: Path) -> Source:
        with _reading(name):
            data = path.read_bytes()
            self.budget.packed += len(data)
            for _ in range(limits.MAX_NESTING + 1):
                if data.startswith(GZIP):
                    data = self._gunzip(name, data)
                elif data.startswith(ZIP) and not is_workbook(data):
                    name, data = self._unzip(name, data)
                else:
                    return self._table(name, data)
        raise BlendrecError(
            f"{name}: it is packed over {limits.MAX_NESTING} times, which is the limit."
        )

    def _gunzip(self, name: str, data: bytes) -> bytes:
        """A block at a time, since the size that gzip states wraps round at 4 GB."""
        packed, unpacked = io.BytesIO(data), io.BytesIO()
        with gzip.open(packed) as stream:
            while block := stream.read(limits.BLOCK_BYTES):
                unpacked.write(block)
                self.budget.spend(name, len(block))
                limits.check_expansion(name, unpacked=unpacked.tell(), packed=packed.tell())
        return unpacked.getvalue()

    def _unzip(self, name: str, data: bytes) -> tuple[str, bytes]:
        archive = zipfile.ZipFile(io.BytesIO(data))
        member = choose(name, _members(archive), "member", self.options.member, self.holds)
        size = archive.getinfo(member).file_size
        self.budget.spend(name, size)
        with archive.open(member) as stream:
            return f"{name} ({member})", stream.read(size)

    def _table(self, name: str, data: bytes) -> Source:
        if data.startswith(ZIP):
            items = zipfile.ZipFile(io.BytesIO(data)).infolist()
            self.budget.spend(name, sum(item.file_size for item in items))
        if data.startswith((*ZIP, OLD_WORKBOOK)):
            return open_sheet(name, data, self.options, self.holds)
        if data.startswith(b"PAR1") and b"\0" in data[:1000]:
            return Frame(name, read_parquet(name, data, self.budget), "parquet", self.options)
        if re.match(JSON_START, data[:1000].replace(b"\0", b"")):
            return JsonLines(name, data, self.options)
        return Delimited(name, data, self.options)


def _members(archive: zipfile.ZipFile) -> list[str]:
    """The files that may be tables."""
    files = [item.filename for item in archive.infolist() if not item.is_dir()]
    extras = (".", "readme", "license", "licence")
    return [file for file in files if not PurePosixPath(file).name.lower().startswith(extras)]
