"""The SQL that reads some columns and rows of a statement's result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa
from pyspark.sql import datasource as spark

from flightd.spark._options import Nanoseconds, quoted
from flightd.spark._types import held_as

_CONDITIONS: dict[type, str] = {
    spark.EqualTo: "{} = {}",
    spark.EqualNullSafe: "{} IS NOT DISTINCT FROM {}",
    spark.GreaterThan: "{} > {}",
    spark.GreaterThanOrEqual: "{} >= {}",
    spark.LessThan: "{} < {}",
    spark.LessThanOrEqual: "{} <= {}",
    spark.In: "{} = ANY({})",
    spark.StringStartsWith: "starts_with({}, {})",
    spark.StringEndsWith: "ends_with({}, {})",
    spark.StringContains: "contains({}, {})",
    spark.IsNull: "{} IS NULL",
    spark.IsNotNull: "{} IS NOT NULL",
}


@dataclass
class Selection:
    statement: str
    served: pa.Schema
    wanted: pa.Schema
    nanoseconds: Nanoseconds
    conditions: list[str] = field(default_factory=list)
    values: list[pa.Array] = field(default_factory=list)
    variants: set[str] = field(default_factory=set)
    """Columns that hold a variant. Spark gets it as JSON text, which is not what flightd would compare."""

    def sql(self) -> str:
        """Columns go by position, and values by placeholders."""
        if not self.conditions and self.wanted.names == self.served.names:
            return self.statement
        columns = ", ".join(map(self._column, self.wanted.names))
        aliases = ", ".join(f"c{position}" for position in range(len(self.served)))
        where = " WHERE " + " AND ".join(self.conditions) if self.conditions else ""
        return f"SELECT {columns} FROM ({self.statement}\n) AS result({aliases}){where}"

    def parameters(self) -> pa.RecordBatch | None:
        return pa.record_batch(self.values, [str(n) for n in range(len(self.values))]) if self.values else None

    def add(self, condition: spark.Filter) -> bool:
        """Take on one of Spark's filters, if it means the same to flightd."""
        sql = self._condition(condition)
        if sql is not None:
            self.conditions.append(sql)
        return sql is not None

    def _column(self, name: str) -> str:
        if name not in self.served.names:
            raise ValueError(f"the result has no column {name!r}; it has {', '.join(self.served.names)}")
        return f"c{self.served.names.index(name)}"

    def _condition(self, condition: spark.Filter) -> str | None:
        if isinstance(condition, spark.Not):
            inner = self._condition(condition.child)
            return inner and f"NOT ({inner})"
        path: Sequence[str] = getattr(condition, "attribute", ())
        template = _CONDITIONS.get(type(condition))
        served, wanted = _type_at(self.served, path), _type_at(self.wanted, path)
        if template is None or served is None or wanted is None or path[0] in self.variants:
            return None
        operand = ".".join(["result", self._column(path[0]), *map(quoted, path[1:])])
        if not hasattr(condition, "value"):
            return template.format(operand)
        if not self._compares_alike(served, wanted):
            return None
        try:
            values = pa.array(condition.value if type(condition) is spark.In else [condition.value], wanted)
            if _is_fine(served):
                values.cast(served)  # nanoseconds reach only from 1677 to 2262
        except (pa.ArrowException, TypeError, OverflowError):
            return None
        self.values.append(
            pa.ListArray.from_arrays([0, len(values)], values) if type(condition) is spark.In else values
        )
        # UUIDs and JSON arrive as text, and Spark compares them as that.
        return template.format(f"{operand}::VARCHAR" if pa.types.is_string(wanted) else operand, f"${len(self.values)}")

    def _compares_alike(self, served: pa.DataType, wanted: pa.DataType) -> bool:
        if pa.types.is_nested(served) or pa.types.is_time(served) or pa.types.is_interval(served):
            return False
        return wanted == held_as(served, self.nanoseconds) and (not _is_fine(served) or self.nanoseconds == "exact")


def _is_fine(served: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(served) and served.unit == "ns")


def _type_at(schema: pa.Schema, path: Sequence[str]) -> pa.DataType | None:
    """The type of a column, or of a field within structs."""
    found = pa.struct(schema)
    for name in path:
        if not pa.types.is_struct(found) or found.get_field_index(name) < 0:
            return None
        found = found.field(name).type
    return found if path else None
