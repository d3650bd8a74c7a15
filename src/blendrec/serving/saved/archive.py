"""A tree in one `.npz` file, whose zip comment is the CRC-32 of every byte before it."""

import os
import zlib
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile

import numpy as np

from blendrec.errors import BlendrecError
from blendrec.storage import store
from blendrec.storage.files import atomic

DIGITS = 8
CHUNK = 1 << 18


class DamageError(BlendrecError):
    """A saved model's files are not as they were written."""


def _checksum(file: BinaryIO) -> bytes:
    """Leaves the file at the start of the comment."""
    end = file.seek(0, os.SEEK_END) - DIGITS
    file.seek(0)
    crc = 0
    for start in range(0, end, CHUNK):
        crc = zlib.crc32(file.read(min(CHUNK, end - start)), crc)
    return f"{crc:0{DIGITS}x}".encode()


def write(tree: Any, path: Path) -> None:
    text, arrays = store.encode(tree)
    with atomic(path, durable=True) as partial, partial.open("w+b") as file:
        with ZipFile(file, "w") as archive:
            archive.comment = bytes(DIGITS)
            with archive.open(store.STATE, "w") as entry:
                entry.write(text)
            for name, array in arrays.items():
                with archive.open(name, "w", force_zip64=True) as entry:
                    np.lib.format.write_array(entry, array, allow_pickle=False)
        file.write(_checksum(file))


def read(path: Path) -> Any:
    """All of it comes from one open file, and none of it needs the file afterwards."""
    changed = DamageError(f"{path.name} has changed since it was saved.")
    with path.open("rb") as file:
        if _checksum(file) != file.read():  # Kernels trust the indices in it.
            raise changed
        try:
            with ZipFile(file) as archive:
                text = archive.read(store.STATE)
                names = set(archive.namelist()) - {store.STATE}
                arrays = {name: np.lib.format.read_array(archive.open(name)) for name in names}
        except (BadZipFile, EOFError, ValueError) as error:  # It is being overwritten in place.
            raise changed from error
    return store.decode(text, arrays.__getitem__)
