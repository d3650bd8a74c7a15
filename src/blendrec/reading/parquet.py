"""Parquet files, whose repeated values can stand for far more than the file's size."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from blendrec.reading import limits
from blendrec.reading.typed import PLAIN_TYPES

VALUE_BYTES = 4  # The least that a value takes once it is read.


def read_parquet(name: str, data: bytes, budget: limits.Budget) -> pd.DataFrame:
    file = pq.ParquetFile(pa.BufferReader(data))
    about = file.metadata
    limits.check_columns(name, about.num_columns)
    for group in map(about.row_group, range(about.num_row_groups)):
        values = sum(group.column(at).num_values for at in range(group.num_columns))
        budget.spend(name, max(group.total_byte_size, VALUE_BYTES * values))
    texts = [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]
    table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=texts).read()
    budget.spend(name, sum(_text_bytes(part) for column in table for part in column.chunks))
    schema = file.schema_arrow
    fields = [field.with_type(PLAIN_TYPES.get(field.type, field.type)) for field in schema]
    return table.cast(pa.schema(fields, schema.metadata)).to_pandas(types_mapper=pd.ArrowDtype)


def _text_bytes(part: pa.Array) -> int:
    """The size of coded texts, once each row has its own copy."""
    if not pa.types.is_dictionary(part.type):
        return 0
    lengths = pc.binary_length(part.dictionary).take(part.indices)
    return pc.sum(lengths, min_count=0).as_py()
