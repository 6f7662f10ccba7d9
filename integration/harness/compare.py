"""Compares two answers by their types and values."""

import math
import re
from typing import Any

import pyarrow as pa

from bench.wire import is_ordered as has_outer_order_by

Row = tuple[Any, ...]


def is_ordered(sql: str) -> bool:
    """Whether the outermost query has an ORDER BY."""
    return has_outer_order_by(re.sub(r"'[^']*'|--.*", "", sql))


def type_name(kind: pa.DataType) -> str:
    """A type without what drivers do not tell apart."""
    if isinstance(kind, pa.BaseExtensionType):
        return type_name(kind.storage_type)
    if pa.types.is_dictionary(kind):
        return type_name(kind.value_type)
    if pa.types.is_map(kind):
        return f"map<{type_name(kind.key_type)}, {type_name(kind.item_type)}>"
    if pa.types.is_struct(kind):
        return f"struct<{', '.join(type_name(field.type) for field in kind)}>"
    if pa.types.is_nested(kind):
        return f"list<{type_name(kind.value_type)}>"
    if pa.types.is_timestamp(kind):
        return f"timestamp[{kind.unit}{', zoned' if kind.tz else ''}]"
    if pa.types.is_decimal(kind):
        return f"decimal({kind.precision},{kind.scale})"
    return "int32" if pa.types.is_null(kind) else str(kind).removeprefix("large_").removesuffix("_view")


def same_type(got: pa.DataType, want: pa.DataType) -> bool:
    """DuckDB sums integers as HUGEINT, which arrives as decimal(38,0); flightd sums them as BIGINT."""
    ours, theirs = (type_name(kind).replace("decimal(38,0)", "int64") for kind in (got, want))
    return ours == theirs


def values_of(array: pa.Array) -> list[Any]:
    """Python values: times as counts of nanoseconds, and nested values as tuples."""
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        return values_of(array.storage)
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind) or pa.types.is_date32(kind):
        step = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}.get(getattr(kind, "unit", ""), 86_400 * 10**9)
        counts = array.view(pa.int32() if kind.bit_width == 32 else pa.int64()).to_pylist()
        return [count and count * step for count in counts]
    if not pa.types.is_nested(kind):
        return list(array.to_pylist())
    if pa.types.is_struct(kind):
        fields = [values_of(field) for field in array.flatten()]
        items = [tuple(field[row] for field in fields) for row in range(len(array))]
    else:
        if pa.types.is_fixed_size_list(kind):
            array = array.cast(pa.list_(kind.value_type))
        elements, offsets = values_of(array.values), array.offsets.to_pylist()
        items = [tuple(elements[offsets[row] : offsets[row + 1]]) for row in range(len(array))]
    return [item if valid else None for item, valid in zip(items, array.is_valid().to_pylist(), strict=True)]


def rows_of(table: pa.Table) -> list[Row]:
    """A table's rows, as values_of has them."""
    columns = [[value for chunk in column.chunks for value in values_of(chunk)] for column in table.columns]
    return list(zip(*columns, strict=True))


def sort_key(value: Any, digits: int = 6) -> Any:
    """Orders values of one type. Floats are rounded, so that their last digits rarely move a row."""
    if isinstance(value, tuple):
        return (1, [sort_key(item, digits) for item in value])
    if isinstance(value, float):
        return (2, 0) if math.isnan(value) else (1, round(float(f"{value:.{digits}g}"), 9))
    return (0, 0) if value is None else (1, value)


def row_key(row: Any) -> Any:
    """Rows that round alike are told apart by their further digits."""
    return sort_key(row), sort_key(row, 17)


def same_value(got: Any, want: Any, tolerance: float) -> bool:
    if got == want or got is None or want is None:
        return bool(got == want)
    if isinstance(want, tuple):
        return len(got) == len(want) and all(same_value(a, b, tolerance) for a, b in zip(got, want, strict=True))
    if isinstance(want, float) or isinstance(got, float):
        return math.isclose(got, want, rel_tol=tolerance, abs_tol=tolerance) or (math.isnan(got) and math.isnan(want))
    return False


def difference(
    got: pa.Table, want: pa.Table, *, ordered: bool = False, types: bool = True, tolerance: float = 1e-9
) -> str | None:
    """None if the tables hold the same rows, and else the first thing that differs. Names are ignored."""
    if got.shape != want.shape:
        return f"{got.shape} rows and columns, expected {want.shape}: {rows_of(got)[:5]}, expected {rows_of(want)[:5]}"
    for ours, theirs in zip(got.schema, want.schema, strict=True):
        if types and not same_type(ours.type, theirs.type):
            return f"column {theirs.name} is {type_name(ours.type)}, expected {type_name(theirs.type)}"
    tolerances = [max(tolerance, 1e-6) if "float" in type_name(kind) else tolerance for kind in want.schema.types]
    got_rows, want_rows = rows_of(got), rows_of(want)
    if not ordered:
        got_rows, want_rows = sorted(got_rows, key=row_key), sorted(want_rows, key=row_key)
    for index, (our_row, their_row) in enumerate(zip(got_rows, want_rows, strict=True)):
        if our_row == their_row:
            continue
        for name, a, b, allowed in zip(want.column_names, our_row, their_row, tolerances, strict=True):
            if not same_value(a, b, allowed):
                return f"row {index}, column {name}: {a!r}, expected {b!r}, in {our_row!r:.300}"
    return None


def assert_same(
    got: pa.Table, want: pa.Table, *, ordered: bool = False, types: bool = True, tolerance: float = 1e-9
) -> None:
    if wrong := difference(got, want, ordered=ordered, types=types, tolerance=tolerance):
        raise AssertionError(wrong)
