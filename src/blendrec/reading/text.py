"""What text files share: an encoding, and lines."""

import io
from collections.abc import Iterator
from itertools import islice

import chardet

from blendrec.reading import limits
from blendrec.reading.options import FileOptions
from blendrec.reading.source import Source

# Short files say too little to tell other code pages from these.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
ENCODINGS += ["cp1252", "iso8859-1"]


class Text(Source):
    """`data` is the file in UTF-8."""

    def __init__(self, name: str, data: bytes, options: FileOptions) -> None:
        super().__init__(name, options)
        self._check_line_lengths(data)
        self.data = self._as_utf8(data)

    def _check_line_lengths(self, data: bytes) -> None:
        start = 0
        while (stop := start + limits.MAX_LINE_BYTES + 1) <= len(data):
            end = data.rfind(b"\n", start, stop)
            if end < 0:
                end = data.rfind(b"\r", start, stop)
            if end < 0:
                raise self.error(
                    f"it is longer than {limits.MAX_LINE_BYTES / 1e6:g} MB, which is the limit.",
                    line=data.count(b"\n", 0, start) + 1,
                )
            start = end + 1

    def _as_utf8(self, data: bytes) -> bytes:
        encoding = self.options.encoding or _detect_encoding(data)
        if encoding is None:
            raise self.error("this is not a table in text. If it is, set the option `encoding`.")
        self.how.update(format="text", encoding=encoding.lower())
        if encoding == "ascii" and data.isascii():
            return data
        try:
            return data.decode(encoding).encode().removeprefix("\ufeff".encode())
        except UnicodeDecodeError as error:
            raise self.error(
                f"the bytes {error.object[error.start : error.end]!r} are not {encoding} text. "
                "Set the option `encoding`.",
                error.object[: error.start].decode(encoding, "replace").count("\n") + 1,
            ) from None

    def lines(self, after: int) -> Iterator[str]:
        """With their own endings, since a line break inside quotes is part of the field."""
        return islice(io.TextIOWrapper(io.BytesIO(self.data), "utf-8", newline=""), after, None)

    def count_lines(self, start: int = 0) -> int:
        """From this byte on."""
        count = self.data.count(b"\n", start)
        if b"\r" in self.data:
            count += self.data.count(b"\r", start) - self.data.count(b"\r\n", start)
        return count if self.data.endswith((b"\n", b"\r")) else count + 1


def _detect_encoding(data: bytes) -> str | None:
    return chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)["encoding"]
