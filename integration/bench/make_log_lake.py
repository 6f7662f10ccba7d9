#!/usr/bin/env python3
"""Write a table of timestamped log lines in many small files, and the queries of the log suite.

    make_log_lake.py OUT_DIR [--files 1000] [--rows 5000] [--seed 1]

OUT_DIR/logs has a file for each five minutes, and OUT_DIR/_queries the SQL for `versus.py sql`.
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.random import Generator

from make_map_lake import words

START = np.datetime64("2026-01-01T00:00:00", "us")
FILE_MICROS = 300_000_000
PODS, SERVICES = 200, 25


def log_file(rng: Generator, index: int, rows: int, messages: pa.Array) -> pa.Table:
    pod = rng.integers(0, PODS, rows)
    entries = {
        "service.name": (1.0, pa.array([f"service-{i % SERVICES}" for i in range(PODS)]).take(pod)),
        "k8s.pod.name": (1.0, pa.array([f"service-{i % SERVICES}-7d9f8c-{i:05}" for i in range(PODS)]).take(pod)),
        "k8s.node.name": (1.0, pa.array([f"node-{i % 12}.cluster.internal" for i in range(PODS)]).take(pod)),
        "level": (
            1.0,
            pa.array(["info", "debug", "warn", "error"]).take(rng.choice(4, rows, p=[0.8, 0.12, 0.06, 0.02])),
        ),
        "http.route": (0.6, pa.array([f"/api/v1/resource/{i}" for i in range(80)]).take(rng.integers(0, 80, rows))),
        "http.status": (
            0.6,
            pa.array(["200", "204", "404", "500"]).take(rng.choice(4, rows, p=[0.85, 0.1, 0.04, 0.01])),
        ),
        "trace_id": (0.5, words(rng, rows // 8 + 1, 32).take(np.sort(rng.integers(0, rows // 8 + 1, rows)))),
        "user.id": (0.2, words(rng, rows, 12)),
    }
    row_ids, key_ids = np.nonzero(rng.random((rows, len(entries))) < [share for share, _ in entries.values()])
    offsets = np.concatenate([[0], np.cumsum(np.bincount(row_ids, minlength=rows))])
    values = pa.concat_arrays([column for _, column in entries.values()]).take(key_ids * rows + row_ids)
    micros = index * FILE_MICROS + np.sort(rng.choice(FILE_MICROS, rows, replace=False))
    return pa.table(
        {
            "ts": START + micros.astype("timedelta64[us]"),
            "body": messages.take(rng.integers(0, len(messages), rows)),
            "tags": pa.MapArray.from_arrays(
                pa.array(offsets, pa.int32()), pa.array(list(entries)).take(key_ids), values
            ),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--rows", type=int, default=5000, help="in each file")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    rng = np.random.default_rng(args.seed)
    messages = words(rng, 2000, 90)
    for folder in ("logs", "_queries"):
        (args.out / folder).mkdir(parents=True, exist_ok=True)
    for index in range(args.files):
        table = log_file(rng, index, args.rows, messages)
        pq.write_table(table, args.out / f"logs/part-{index:05}.parquet", compression="zstd", write_page_index=True)
        if index == args.files // 3:
            trace = next(value for tags in table["tags"].to_pylist() for key, value in tags if key == "trace_id")
    queries = {
        "newest_100": "select * from logs where tags['service.name'] = 'service-7' order by ts desc limit 100",
        "trace_lookup": f"select * from logs where tags['trace_id'] = '{trace}' order by ts",
        "count_by_bucket": "select time_bucket(interval 1 hour, ts) as hour, tags['level'] as level, count(*) as n"
        " from logs group by all",
    }
    for name, sql in queries.items():
        (args.out / f"_queries/{name}.sql").write_text(sql + "\n")


if __name__ == "__main__":
    main()
