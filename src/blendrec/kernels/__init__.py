"""Compiling kernels, and the helpers that kernels of several modules share.

Numba's disk cache notices an edit only in a kernel's own file. So a kernel calls compiled code
from its own file or from this package alone, and the cache folder is named after this package's
content.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from blendrec.numba_cache import with_own_files

_HERE = Path(__file__).parent
_SOURCE = b"".join(path.read_bytes() for path in sorted(_HERE.glob("*.py")))
_CACHE = Path(numba.config.CACHE_DIR or _HERE / "__pycache__")  # type: ignore[attr-defined]
_CACHE /= "numba-" + hashlib.sha256(_SOURCE).hexdigest()[:12]

Kernel = Callable[..., Any]


def _compiler(**options: Any) -> Callable[[Kernel], Kernel]:
    def decorate(function: Kernel) -> Kernel:
        config: Any = numba.config
        before, config.CACHE_DIR = config.CACHE_DIR, str(_CACHE)
        try:
            return with_own_files(numba.njit(nogil=True, error_model="numpy", **options)(function))
        finally:
            config.CACHE_DIR = before

    return decorate


kernel = _compiler(cache=True, fastmath={"contract"})
"""A cached function that releases the GIL. It may fuse a multiply with an add, and no more."""

summing_kernel = _compiler(cache=True, fastmath={"contract", "reassoc"})
"""A kernel whose sums may be reordered, so that they vectorise. The order is fixed per machine."""

inline = _compiler(forceinline=True, fastmath={"contract"})
"""A small helper that disappears into its caller, whose loop can then vectorise."""
