"""Tiny tables of every kind of column, with many NULLs and repeated values."""

import datetime
import random
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

WORDS = ["", "a", "b", "ab", "B", "7", "-2", "a b", "naïve", "a text too long to be inlined"]
KEYS = ["a", "b", "c", "le"]
ITEM = pa.struct([("x", pa.int32()), ("y", pa.string())])

# Each column's kind in the grammar, and its type in the files.
COLUMNS: dict[str, tuple[str, pa.DataType]] = {
    "i": ("int", pa.int32()),
    "j": ("int", pa.int64()),
    "h": ("int", pa.int16()),
    "n": ("dec", pa.decimal128(7, 2)),
    "f": ("real", pa.float64()),
    "s": ("text", pa.string()),
    "w": ("text", pa.string()),
    "b": ("bool", pa.bool_()),
    "d": ("date", pa.date32()),
    "ts": ("ts", pa.timestamp("us")),
    "l": ("ints", pa.list_(pa.int32())),
    "ws": ("texts", pa.list_(pa.string())),
    "m": ("tags", pa.map_(pa.string(), pa.string())),
    "mi": ("counts", pa.map_(pa.int32(), pa.int64())),
    "ms": ("index", pa.map_(pa.string(), ITEM)),
    "st": ("item", ITEM),
    "items": ("items", pa.list_(ITEM)),
}
TABLES = {"t1": 14, "t2": 9, "t3": 5, "t4": 0}


def value(rng: random.Random, of: pa.DataType) -> object:
    if rng.random() < 0.18:
        return None
    if pa.types.is_map(of):
        keys: list[object] = [*KEYS] if of.key_type == pa.string() else [0, 1, 2, 3]
        return [(key, value(rng, of.item_type)) for key in rng.sample(keys, rng.randint(0, 3))]
    if pa.types.is_list(of):
        return [value(rng, of.value_type) for _ in range(rng.randint(0, 3))]
    if pa.types.is_struct(of):
        return {part.name: value(rng, part.type) for part in of}
    return scalar(rng, of)


def scalar(rng: random.Random, of: pa.DataType) -> object:
    number = rng.randint(-2, 5)
    moment = datetime.datetime(2023, 12, 30) + datetime.timedelta(hours=number * 367, seconds=number * 75)
    if pa.types.is_decimal(of):
        return Decimal(number * 75) / 100
    # Quarters add up exactly in any order.
    choices = {
        pa.float64(): number * 0.75,
        pa.string(): rng.choice(WORDS),
        pa.bool_(): number > 1,
        pa.date32(): moment.date(),
        pa.timestamp("us"): moment,
    }
    return choices.get(of, number)


def write(folder: Path, seed: int) -> None:
    """Writes each table with its own page layout and several row groups."""
    rng = random.Random(seed)
    schema = pa.schema([(name, of) for name, (_, of) in COLUMNS.items()])
    for name, rows in TABLES.items():
        table = pa.table([pa.array([value(rng, c.type) for _ in range(rows)], c.type) for c in schema], schema=schema)
        pq.write_table(
            table,
            folder / f"{name}.parquet",
            row_group_size=rng.choice([3, 6, 100]),
            use_dictionary=rng.random() < 0.7,
            data_page_version=rng.choice(["1.0", "2.0"]),
        )
