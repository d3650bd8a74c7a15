"""The largest inputs that are read. docs/files.md states these numbers."""

from blendrec.errors import BlendrecError

MAX_BYTES = 20 * 10**9  # Of a table, unpacked.
MAX_EXPANSION = 100  # Real ratings unpack to about five times their size.
FREE_BYTES = 250 * 10**6  # Up to here, a file may expand as it likes.
MAX_NESTING = 3
MAX_LINE_BYTES = 5 * 10**6
BLOCK_BYTES = 1 << 23  # Arrow parses text in blocks, which must hold a whole line.
MAX_COLUMNS = 65_000


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise BlendrecError(
            f"{name}: it holds more than {MAX_BYTES / 1e9:g} GB, which is the limit."
        )


def check_expansion(name: str, unpacked: int, packed: int) -> None:
    check_size(name, unpacked)
    if unpacked > max(FREE_BYTES, MAX_EXPANSION * packed):
        raise BlendrecError(
            f"{name}: it unpacks to over {MAX_EXPANSION} times its size, which is the limit past "
            f"{FREE_BYTES / 1e6:g} MB. If it really is a table, save it as plain CSV."
        )


def check_columns(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise BlendrecError(
            f"{name}: it has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Write a row "
            "per rating instead."
        )


class Budget:
    """What one input has unpacked to so far, over all its parts and layers of packing."""

    def __init__(self) -> None:
        self.packed = 0
        self.unpacked = 0

    def spend(self, name: str, size: int) -> None:
        self.unpacked += size
        check_expansion(name, self.unpacked, self.packed)
