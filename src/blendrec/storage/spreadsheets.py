"""CSV for people, in which users' text stays text."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from blendrec.storage.files import PathLike, atomic

CSV_BLOCK = 1 << 16


def csv_fields(values: pa.Array) -> pa.Array:
    """Text as CSV fields, quoted only where it would not come back the same."""
    if pa.types.is_dictionary(values.type):
        return csv_fields(values.dictionary).take(values.indices)
    text = values.cast(pa.string())
    risky = pc.match_substring_regex(text, '[",\r\n]')
    if not risky.true_count:
        return text
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(risky, quoted, text)


def _cells(values: pa.Array) -> pa.Array:
    """CSV fields. Text that a spreadsheet would run as a formula gets the usual apostrophe."""
    if pa.types.is_floating(values.type):
        return values.cast(pa.float32()).cast(pa.string())
    text = values.cast(pa.string())
    if pa.types.is_integer(values.type):
        return text
    formula = pc.match_substring_regex(text, r"^(\s*[=+@-]|[\t\r\n])")
    if formula.true_count:
        formula = pc.and_not(formula, pc.match_substring_regex(text, "^-[0-9]+$"))
        text = pc.if_else(formula, pc.binary_join_element_wise("'", text, ""), text)
    return csv_fields(text)


def csv_text(frame: pd.DataFrame, header: bool = True) -> str:
    """CSV for a spreadsheet: users' text stays text, and numbers have single precision."""
    table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    lines = [",".join(_cells(pa.array(table.column_names)).to_pylist())] if header else []
    for block in table.to_batches(CSV_BLOCK) if len(table) else ():
        rows = pc.binary_join_element_wise(
            *map(_cells, block.columns), ",", null_handling="replace"
        )
        lines += pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "\n").to_pylist()
    return "\n".join([*lines, ""])


def write_csv(table: pd.DataFrame | Iterable[pd.DataFrame], path: PathLike) -> None:
    """Write a table, or its blocks of rows."""
    with atomic(path) as partial, partial.open("wb") as file:
        for number, block in enumerate([table] if isinstance(table, pd.DataFrame) else table):
            file.write(csv_text(block, header=not number).encode())
