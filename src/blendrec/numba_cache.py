"""Making numba's disk cache safe for jobs that compile side by side, or die while they do."""

from typing import Any
from uuid import uuid4


def with_own_files(dispatcher: Any) -> Any:
    """Numba numbers a kernel's files from 1, and lists a file in its index before writing it.

    So the index could point to another job's code for other types, or to code from before an edit.
    With names that no other process uses, the worst case is a missing file and a second compile.
    """
    files = getattr(getattr(dispatcher, "_cache", None), "_cache_file", None)
    if files is not None:
        files._data_name_pattern = files._data_name_pattern.replace("{", f"{uuid4().hex[:12]}.{{")
    return dispatcher
