"""The tables that jobs pass on."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from blendrec.storage.files import PathLike, atomic

ID_COLUMNS = ("user", "item")


def read_table(path: PathLike, columns: list[str] | None = None) -> pd.DataFrame:
    """Ids come back as categoricals of text, which costs four bytes a row."""
    with pq.ParquetFile(path) as file:
        ids = [name for name in file.schema_arrow.names if name in ID_COLUMNS]
    with pq.ParquetFile(path, read_dictionary=ids) as file:
        return file.read(columns).to_pandas(self_destruct=True, split_blocks=True)


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Ids are stored as plain text, so that any reader sees strings."""
    schema = pa.Schema.from_pandas(frame.iloc[:0], preserve_index=False).remove_metadata()
    for index, name in enumerate(schema.names):
        if name in ID_COLUMNS:
            schema = schema.set(index, pa.field(name, pa.dictionary(pa.int32(), pa.string())))
    table = pa.Table.from_pandas(frame, schema, preserve_index=False)
    text = [name for name in schema.names if name in ID_COLUMNS or name == "rating"]
    with atomic(path) as partial:
        pq.write_table(
            table,
            partial,
            store_schema=False,
            use_dictionary=text,
            row_group_size=1 << 23,
            dictionary_pagesize_limit=1 << 28,
        )
