"""SQLAlchemy's types for the columns of a lake."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import pyarrow as pa
from sqlalchemy import bindparam, types
from sqlalchemy.sql import operators

# SQLAlchemy 1.4 has no generic types, hence the bare base classes below.
# mypy: disable-error-code="type-arg"


class Nested(types.Indexable, types.TypeEngine):
    """A map, list or struct. `column[key]` selects a part of it, and only that part is read."""

    __visit_name__ = "nested"
    hashable = False
    if hasattr(types, "OperatorClass"):  # since SQLAlchemy 2.1
        operator_classes = types.OperatorClass.ANY

    def __init__(self, arrow: pa.DataType) -> None:
        self.arrow = arrow

    def __str__(self) -> str:
        return "MAP" if pa.types.is_map(self.arrow) else "STRUCT" if pa.types.is_struct(self.arrow) else "ARRAY"

    def result_processor(self, dialect: object, coltype: object) -> Callable[[Any], Any] | None:
        if not pa.types.is_map(self.arrow):
            return None
        # Of duplicate keys the first wins, as it does in SQL.
        return lambda pairs: None if pairs is None else dict(pairs) | dict(reversed(pairs))

    def _part(self, key: str | int) -> types.TypeEngine[Any]:
        """The type of what a key, a position or a field's name selects."""
        if pa.types.is_struct(self.arrow):
            return from_arrow(self.arrow.field(key).type)
        return from_arrow(self.arrow.item_type if pa.types.is_map(self.arrow) else self.arrow.value_type)

    class Comparator(types.Indexable.Comparator, types.TypeEngine.Comparator):
        def _setup_getitem(self, index: Any) -> Any:
            assert isinstance(self.type, Nested)
            part = self.type._part(index)
            if isinstance(index, str | int):
                # As a literal, the key is the same expression in SELECT and in GROUP BY.
                index = bindparam(None, index, literal_execute=True)
            return operators.getitem, index, part

    comparator_factory = Comparator


_SCALARS: list[tuple[Callable[[pa.DataType], bool], Callable[[], types.TypeEngine[Any]]]] = [
    (pa.types.is_boolean, types.BOOLEAN),
    (lambda t: t in (pa.int8(), pa.uint8(), pa.int16()), types.SMALLINT),
    (lambda t: t in (pa.uint16(), pa.int32()), types.INTEGER),
    (pa.types.is_integer, types.BIGINT),
    (pa.types.is_float32, types.REAL),
    (pa.types.is_float64, types.Float),
    (pa.types.is_string, types.VARCHAR),
    (pa.types.is_binary, types.BLOB),
    (pa.types.is_date, types.DATE),
    (pa.types.is_time, types.TIME),
]


def from_arrow(arrow: pa.DataType) -> types.TypeEngine[Any]:
    """The SQLAlchemy type of a column that the server describes."""
    if pa.types.is_nested(arrow):
        return Nested(arrow)
    if pa.types.is_decimal(arrow):
        return types.DECIMAL(arrow.precision, arrow.scale)
    if pa.types.is_timestamp(arrow):
        return types.TIMESTAMP(timezone=arrow.tz is not None)
    if pa.types.is_interval(arrow):
        return INTERVAL()
    return next((kind() for matches, kind in _SCALARS if matches(arrow)), types.NullType())


class INTERVAL(types.UserDefinedType):
    """Months, days and nanoseconds, which a timedelta cannot hold."""

    cache_ok = True

    def get_col_spec(self, **_: object) -> str:
        return "INTERVAL"
