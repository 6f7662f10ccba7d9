"""Rows for the writers, and a record of what each writer read back after each commit."""

import datetime as dt
import json
import math
import time
from decimal import Decimal
from pathlib import Path

import pyarrow as pa

KINDS = ["plain", "a/b c%41", None, "ü=+"]
START = dt.datetime(2024, 2, 27, 22, 30, 0, 123456, tzinfo=dt.UTC)


def rows(first: int, count: int) -> pa.Table:
    """Every column grows with the id, apart from kind, f and the nested ones."""
    ids = range(first, first + count)
    times = [START + dt.timedelta(hours=5 * n) for n in ids]
    tags = [None if n % 7 == 0 else {"k": f"v{n % 3}", f"key{n}": "x"} for n in ids]
    return pa.table(
        {
            "id": pa.array(ids, pa.int32()),
            "kind": pa.array([KINDS[n % 4] for n in ids], pa.string()),
            "name": [f"{'long ' * 10}{n:04}" for n in ids],
            "day": [each.date() for each in times],
            "ts": times,
            "local": [each.replace(tzinfo=None) for each in times],
            "price": pa.array([Decimal(n * 125 - 1000) / 100 for n in ids], pa.decimal128(9, 2)),
            "f": pa.array([math.nan if n == 5 else None if n == 6 else n / 10 for n in ids], pa.float32()),
            "tags": pa.array(tags, pa.map_(pa.string(), pa.string())),
            "s": [None if n == 3 else {"a": n, "b": [str(n)]} for n in ids],
        }
    )


def record(folder: Path, table: str, version: int, contents: pa.Table) -> None:
    """Note a table's contents as of a version and of this moment."""
    folder.mkdir(parents=True, exist_ok=True)
    with pa.ipc.new_file(folder / f"{table}@{version}.arrow", contents.schema) as out:
        out.write(contents)
    time.sleep(0.02)  # file times are coarse
    with (folder / f"{table}.jsonl").open("a") as out:
        print(json.dumps({"version": version, "time": str(dt.datetime.now(dt.UTC))}), file=out)
    time.sleep(0.02)
