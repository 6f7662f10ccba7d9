"""write_shredded.py LAKE EXPECTED: shredded maps and variants by pypaimon, in LAKE/paimon.db.

EXPECTED gets the rows of each table of maps as an ordinary Parquet file.
"""

import datetime as dt
import json
import random
import sys
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pypaimon import CatalogFactory, Schema
from pypaimon.data.generic_variant import GenericVariant
from pypaimon.schema.schema_change import SchemaChange
from shredded_paimon import shredding
from write_paimon import commit

KEYS = ["job", "pod", "zone", "région", "键", "", "a.b", 'q"\\', "le", "Job"]
START = dt.datetime(2024, 2, 27, 22, 30, 0, 123000)
POINT = pa.struct([("x", pa.int64()), ("label", pa.string()), ("ys", pa.list_(pa.int32()))])
VALUES: dict[str, tuple[pa.DataType, Callable[[int], Any]]] = {
    "flag": (pa.bool_(), lambda n: n % 2 == 0),
    "tiny": (pa.int8(), lambda n: n - 100),
    "small": (pa.int16(), lambda n: n * -300),
    "medium": (pa.int32(), lambda n: n * 70_000),
    "big": (pa.int64(), lambda n: n << 40),
    "single": (pa.float32(), lambda n: n / 8),
    "real": (pa.float64(), lambda n: n / 7),
    "price": (pa.decimal128(9, 2), lambda n: Decimal(n - 20) / 100),
    "huge": (pa.decimal128(30, 1), lambda n: Decimal(n * 10**22)),
    "bytes": (pa.binary(), lambda n: bytes([n, 0, 255]) * (n % 9)),
    "day": (pa.date32(), lambda n: START.date() + dt.timedelta(n)),
    "clock": (pa.time32("ms"), lambda n: dt.time(n % 24, n % 60)),
    "local": (pa.timestamp("us"), lambda n: START + dt.timedelta(microseconds=n)),
    "instant": (pa.timestamp("us", "UTC"), lambda n: START + dt.timedelta(hours=n)),
    "words": (pa.list_(pa.string()), lambda n: [f"a word that is long, {n}", None][: n % 3]),
    "point": (POINT, lambda n: {"x": n, "label": None if n % 5 == 0 else f"p{n}", "ys": [n] * (n % 3)}),
    "inner_map": (pa.map_(pa.string(), pa.int64()), lambda n: [("k", n), ("l", None)][: n % 3]),
}


def maps(seed: int, count: int, kind: pa.DataType, value: Callable[[int], Any]) -> pa.Array:
    """With NULL maps, empty ones, NULL values, and keys in any order."""
    rng = random.Random(seed)

    def entries() -> list[tuple[str, Any]]:
        keys = rng.sample(KEYS[: rng.randint(6, len(KEYS))], rng.randrange(7))
        return [(key, None if rng.random() < 0.1 else value(rng.randrange(50))) for key in keys]

    return pa.array([None if rng.random() < 0.1 else entries() for _ in range(count)], pa.map_(pa.string(), kind))


def labels(first: int, count: int = 200) -> pa.Table:
    tags = maps(first, count, pa.string(), lambda n: f"value {n + first}" * (1 + n % 2))
    return pa.table({"id": range(first, first + count), "tags": tags})


class Writer:
    def __init__(self, lake: Path, expected: Path) -> None:
        self.catalog, self.expected = CatalogFactory.create({"warehouse": str(lake)}), expected
        self.catalog.create_database("paimon", False)
        expected.mkdir()

    def create(self, name: str, data: pa.Table, options: dict[str, str]) -> None:
        schema = Schema.from_pyarrow_schema(data.schema, options={"file.format": "parquet", **options})
        self.catalog.create_table(f"paimon.{name}", schema, False)
        self.add(name, data)

    def add(self, name: str, data: pa.Table) -> None:
        commit(self.catalog.get_table(f"paimon.{name}"), data)

    def expect(self, name: str, *parts: pa.Table) -> None:
        pq.write_table(pa.concat_tables(parts), self.expected / f"{name}.parquet")

    def policies(self) -> None:
        for policy, codec in [("plain", "none"), ("sequential", "lz4"), ("lru", "zstd")]:
            options = shredding("tags", 3, policy) | {"file.compression": codec, "file.block-size": "4 kb"}
            self.create(policy, labels(0), options)
            self.add(policy, labels(200))
            self.expect(policy, labels(0), labels(200))
        self.create("roomy", labels(0), shredding("tags", 16))
        self.expect("roomy", labels(0))

    def required_values(self) -> None:
        kind = pa.map_(pa.string(), pa.field("value", pa.int64(), nullable=False))
        data = pa.table({"id": range(4), "tags": pa.array([{"b": 1, "a": 2}, None, {}, {"c": 3, "a": 4}], kind)})
        self.create("required", data, shredding("tags", 4))
        self.expect("required", data)

    def both_layouts(self) -> None:
        """An ordinary file, a shredded one, and one from after the column was renamed."""
        self.create("mixed", labels(0).rename_columns(["id", "old"]), {})
        options = [SchemaChange.set_option(*option) for option in shredding("old", 4).items()]
        self.catalog.alter_table("paimon.mixed", options)
        self.add("mixed", labels(200).rename_columns(["id", "old"]))
        options = [SchemaChange.remove_option(option) for option in shredding("old", 4)]
        self.catalog.alter_table("paimon.mixed", [*options, SchemaChange.rename_column("old", "tags")])
        self.add("mixed", labels(400))
        self.expect("mixed", labels(0), labels(200), labels(400))

    def value_types(self) -> None:
        columns = {name: maps(seed, 60, *value) for seed, (name, value) in enumerate(VALUES.items())}
        data = pa.table({"id": range(60), **columns})
        self.create("types", data, {key: value for name in VALUES for key, value in shredding(name, 2).items()})
        self.expect("types", data)

    def variants(self) -> None:
        documents = [{"age": 30, "city": "Zürich"}, {"tags": [1, None]}, [1.5], None, {}]
        column = GenericVariant.to_arrow_array(
            [each if each is None else GenericVariant.from_python(each) for each in documents]
        )
        data = pa.table({"id": range(len(documents)), "v": column})
        shape = {"type": "ROW", "fields": [{"id": 0, "name": "age", "type": "BIGINT"}]}
        schema = {"type": "ROW", "fields": [{"id": 0, "name": "v", "type": shape}]}
        self.create("variants", data, {})
        self.create("shredded_variants", data, {"variant.shreddingSchema": json.dumps(schema)})
        (self.expected / "variants.json").write_text(json.dumps(documents))


if __name__ == "__main__":
    writer = Writer(*map(Path, sys.argv[1:]))
    writer.policies()
    writer.required_values()
    writer.both_layouts()
    writer.value_types()
    writer.variants()
