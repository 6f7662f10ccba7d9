#!/usr/bin/env python3
"""Write six map-heavy Parquet tables with pyarrow, a writer that flightd does not share code with.

    make_map_lake.py OUT_DIR [--scale 1.0] [--seed 1] [--codec zstd]

The tables are synthetic. Five follow the row counts and the key statistics of the public data sets
used to benchmark Apache Paimon's shredded maps; `features` is the wide integer-keyed map of
machine-learning feature stores. Each has `rid BIGINT` and a map column `tags`.
OUT_DIR/keys.json lists each table's keys, most frequent first. Needs numpy and pyarrow.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.random import Generator

ROW_GROUP_ROWS = 122_880

Key = tuple[str, float, int, int, bool]


def words(rng: Generator, count: int, length: int) -> pa.StringArray:
    """`count` random lower-case strings of `length` bytes."""
    data = rng.integers(97, 123, count * length, dtype=np.uint8)
    offsets = np.arange(count + 1, dtype=np.int32) * length
    return pa.StringArray.from_buffers(count, pa.py_buffer(offsets), pa.py_buffer(data))


def string_map(rng: Generator, entity_of_row: Any, columns: Sequence[Key], shuffle: bool = False) -> pa.MapArray:
    """Build a map<string,string> from (key, share, distinct values, value length, per_row) tuples.

    A key that is not `per_row` belongs to the row's entity (a series, a pod): every row of one
    entity has the same entry. `shuffle` gives each row its own key order.
    """
    rows, entities = len(entity_of_row), int(entity_of_row.max()) + 1
    row_parts, key_parts, value_parts, pools, base = [], [], [], [], 0
    for key_id, (_, share, distinct, length, per_row) in enumerate(columns):
        if per_row:
            present = np.flatnonzero(rng.random(rows) < share)
            picks = rng.integers(0, distinct, len(present))
        else:
            present = np.flatnonzero((rng.random(entities) < share)[entity_of_row])
            picks = rng.integers(0, distinct, entities)[entity_of_row[present]]
        row_parts.append(present)
        key_parts.append(np.full(len(present), key_id, np.int32))
        value_parts.append(picks + base)
        pools.append(words(rng, distinct, length))
        base += distinct
    row_ids, key_ids, value_ids = (np.concatenate(parts) for parts in (row_parts, key_parts, value_parts))
    tie_break = rng.random(len(row_ids)) if shuffle else key_ids
    order = np.lexsort((tie_break, row_ids))
    offsets = np.concatenate([[0], np.cumsum(np.bincount(row_ids, minlength=rows))])
    keys = pa.array([column[0] for column in columns]).take(key_ids[order])
    values = pa.concat_arrays(pools).take(value_ids[order])
    return pa.MapArray.from_arrays(pa.array(offsets, pa.int32()), keys, values)


def runs(rng: Generator, rows: int, entities: int, mean_run: int) -> Any:
    """An entity for each row, in bursts of about `mean_run` rows."""
    burst = np.cumsum(rng.random(rows) < 1 / mean_run)
    return rng.integers(0, entities, int(burst[-1]) + 1)[burst]


def prometheus(rng: Generator, rows: int) -> pa.MapArray:
    columns = [
        ("job", 1, 8, 10, False),
        ("instance", 1, 12, 28, False),
        ("id", 0.45, 90, 40, False),
        ("le", 0.3, 30, 6, False),
    ]
    columns += [(f"label_{i}", 0.28 / (1 + i * 0.25), 20, 12, False) for i in range(60)]
    return string_map(rng, np.arange(rows) * 5198 // rows, columns)


def otel_resource(rng: Generator, rows: int) -> pa.MapArray:
    hot = ["service.name", "k8s.namespace.name", "k8s.node.name", "k8s.pod.name"]
    columns: list[Key] = [(key, 1, distinct, 22, False) for key, distinct in zip(hot, (25, 4, 12, 200))]
    columns += [(f"k8s.attribute.{i}", 0.9, 60, 26, False) for i in range(10)]
    columns += [(f"process.attribute.{i}", 0.25, 30, 30, False) for i in range(24)]
    return string_map(rng, runs(rng, rows, 200, 4), columns)


def otel_event(rng: Generator, rows: int) -> pa.MapArray:
    columns = [
        ("log.file.path", 0.8, 200, 110, False),
        ("log.iostream", 0.78, 2, 6, False),
        ("logtag", 0.75, 2, 1, False),
        ("userId", 0.15, 100_000, 36, True),
    ]
    columns += [(f"app.field.{i}", 0.12 / (1 + i * 0.2), 20_000, 18, True) for i in range(80)]
    return string_map(rng, runs(rng, rows, 200, 4), columns, shuffle=True)


def products(rng: Generator, rows: int) -> pa.MapArray:
    columns = [(f"Detail {i}", 0.7 / (1 + i) ** 1.05, 50 + 30_000 // (1 + i), 20, True) for i in range(700)]
    return string_map(rng, np.arange(rows), columns, shuffle=True)


def github(rng: Generator, rows: int) -> pa.MapArray:
    small = ["ref", "repository_id", "push_id", "size", "distinct_size", "head", "before"]
    columns = [(key, 0.7, 100_000, 24, True) for key in small]
    columns += [
        ("commits", 0.68, 100_000, 420, True),
        ("action", 0.2, 8, 8, True),
        ("pull_request", 0.06, 10_000, 9000, True),
        ("issue", 0.04, 8_000, 3500, True),
    ]
    columns += [(f"field_{i}", 0.05 / (1 + i), 5_000, 60, True) for i in range(14)]
    return string_map(rng, np.arange(rows), columns)


def features(rng: Generator, rows: int) -> pa.MapArray:
    row_ids, keys = np.nonzero(rng.random((rows, 400), np.float32) < np.linspace(0.95, 0.05, 400))
    offsets = np.concatenate([[0], np.cumsum(np.bincount(row_ids, minlength=rows))])
    values = pa.StructArray.from_arrays(
        [pa.array(rng.random(len(keys), np.float32)), pa.array(rng.integers(0, 1000, len(keys), np.int32))],
        ["score", "count"],
    )
    return pa.MapArray.from_arrays(pa.array(offsets, pa.int32()), pa.array(keys), values)


TABLES = [
    (prometheus, 1_151_842),
    (otel_resource, 1_236_992),
    (otel_event, 1_236_992),
    (products, 112_590),
    (github, 223_540),
    (features, 100_000),
]


def frequent_key(lake: Path, table: str) -> str:
    """The most frequent key of a table's map, as an expression in both dialects."""
    return f"tags[{json.loads((lake / 'keys.json').read_text())[table][0]!r}]"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("--scale", type=float, default=1.0, help="up to 1: fewer rows; above: more files")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--codec", default="zstd")
    args = parser.parse_args()

    keys_by_table = {}
    for index, (build, full_rows) in enumerate(TABLES):
        folder = args.out / build.__name__
        folder.mkdir(parents=True, exist_ok=True)
        rows = max(1, int(full_rows * min(args.scale, 1)))
        for part in range(max(1, round(args.scale))):
            tags = build(np.random.default_rng([args.seed, index, part]), rows)
            table = pa.table({"rid": np.arange(part * rows, (part + 1) * rows), "tags": tags})
            pq.write_table(
                table,
                folder / f"part-{part}.parquet",
                compression=args.codec,
                row_group_size=ROW_GROUP_ROWS,
                write_page_index=True,
            )
        counts = pc.value_counts(tags.keys).to_pylist()
        counts.sort(key=lambda entry: (-entry["counts"], entry["values"]))
        keys_by_table[build.__name__] = [entry["values"] for entry in counts]
        print(f"{build.__name__}: {rows:,} rows a file, {len(tags.keys) / rows:.1f} entries a row")
    (args.out / "keys.json").write_text(json.dumps(keys_by_table))


if __name__ == "__main__":
    main()
