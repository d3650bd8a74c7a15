"""Compiling kernels, and the helpers that kernels of several modules share.

Numba's disk cache notices an edit only in a kernel's own file. So a kernel calls compiled code
from its own file or from this package alone, and its cache is stamped with this package's content.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from blendrec.runtime.numba_cache import enable_caching

_SOURCE = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_HASH = hashlib.sha256(_SOURCE).hexdigest()

Kernel = Callable[..., Any]


def _compiler(cache: bool = False, **options: Any) -> Callable[[Kernel], Kernel]:
    def decorate(function: Kernel) -> Kernel:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        if cache:
            enable_caching(compiled, helpers_hash=_HASH)
        return compiled

    return decorate


kernel = _compiler(cache=True, fastmath={"contract"})
"""A cached function that releases the GIL. It may fuse a multiply with an add, and no more."""

summing_kernel = _compiler(cache=True, fastmath={"contract", "reassoc"})
"""A kernel whose sums may be reordered, so that they vectorise. The order is fixed per machine."""

inline = _compiler(forceinline=True, fastmath={"contract"})
"""A small helper that disappears into its caller, whose loop can then vectorise."""
