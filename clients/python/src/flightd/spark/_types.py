"""flightd's types as Spark's."""

from __future__ import annotations

import inspect

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

from flightd.spark._options import Nanoseconds

_SIGNED = {pa.uint8(): pa.int16(), pa.uint16(): pa.int32(), pa.uint32(): pa.int64(), pa.uint64(): pa.decimal128(20)}


def spark_schema(served: pa.Schema, nanoseconds: Nanoseconds) -> StructType:
    """The columns of a result as Spark will hold them."""
    if not served.names:
        raise ValueError("the statement returns no columns: give flightd a query")
    fields = []
    for column in served:
        if served.names.count(column.name) > 1:
            raise ValueError(f"the result has several columns named {column.name!r}: give them aliases")
        try:
            fields.append(pa.field(column.name, held_as(column.type, nanoseconds)))
        except TypeError as error:
            raise TypeError(f"column {column.name!r}: {error}") from None
    return from_arrow_schema(pa.schema(fields), prefer_timestamp_ntz=True)


def arrow_schema(schema: StructType) -> pa.Schema:
    """The form in which Spark takes batches."""
    takes_zone = "timezone" in inspect.signature(to_arrow_schema).parameters  # Spark 4.1 assumes UTC
    return to_arrow_schema(schema, timezone="UTC") if takes_zone else to_arrow_schema(schema)


def held_as(served: pa.DataType, nanoseconds: Nanoseconds) -> pa.DataType:
    """The Arrow form of the Spark type that holds the values of a served type."""
    if pa.types.is_struct(served):
        return pa.struct([(part.name, held_as(part.type, nanoseconds)) for part in served])
    if pa.types.is_map(served):
        return pa.map_(held_as(served.key_type, nanoseconds), held_as(served.item_type, nanoseconds))
    if pa.types.is_list(served):
        return pa.list_(held_as(served.value_type, nanoseconds))
    if pa.types.is_timestamp(served):
        return pa.int64() if served.unit == "ns" and nanoseconds == "long" else pa.timestamp("us", served.tz)
    if pa.types.is_time(served):
        return pa.string()
    if pa.types.is_interval(served):
        raise TypeError("Spark has no column type for an INTERVAL: cast it to VARCHAR, or take its epoch()")
    return _SIGNED.get(served, served)


def converted(batch: pa.RecordBatch, schema: pa.Schema, nanoseconds: Nanoseconds) -> pa.RecordBatch:
    """A batch in the types that Spark asked for. A value that would change is an error."""
    columns = []
    for column, wanted in zip(batch.columns, schema):
        options = pc.CastOptions(wanted.type, allow_time_truncate=nanoseconds == "truncate")
        try:
            columns.append(column if column.type == wanted.type else column.cast(options=options))
        except pa.ArrowException as error:
            is_fine = "timestamp[ns" in str(error)
            advice = ". Spark keeps microseconds: set the option 'nanoseconds' to truncate or long" if is_fine else ""
            raise ValueError(f"column {wanted.name!r}: {error}{advice}") from None
    return pa.RecordBatch.from_arrays(columns, names=schema.names)
