#!/usr/bin/env python3
"""Time the first and repeated queries of tables with many small files, under a limit of 256 open files.

    many_files.py --flightd ./flightd [--files 1000 10000]

Each file holds a minute of log lines. The same files are read as a folder, through a path
template, and as a Delta table. Last comes a query for 15 minutes while new files arrive.
"""

import argparse
import datetime as dt
import json
import os
import resource
import shlex
import statistics
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from wire import Server

ROWS = 100
MINUTE = dt.timedelta(minutes=1)
TAGS = pa.array([{"pod": f"pod-{n % 7}", "level": "info"} for n in range(ROWS)], pa.map_(pa.string(), pa.string()))
RECENT = "select tags['pod'], count(*) from {} where ts > now() - interval 15 minute group by all"
SCAN = "select tags['pod'], count(*) from {} group by all"
PLAN = "explain " + RECENT


def write_minute(table: Path, end: dt.datetime) -> Path:
    path = table / f"{end:%Y/%m/%d/%H/%M%S%f}.parquet"
    path.parent.mkdir(parents=True, exist_ok=True)
    times = pa.array([end - MINUTE * (ROWS - n) / ROWS for n in range(ROWS)])
    pq.write_table(pa.table({"ts": times, "tags": TAGS}), table / "_next")
    return (table / "_next").rename(path)


def write_lake(lake: Path, count: int) -> str:
    """Returns the configuration."""
    now = dt.datetime.now(dt.UTC)
    tags = {"type": "map", "keyType": "string", "valueType": "string"}
    schema = {"type": "struct", "fields": [{"name": "ts", "type": "timestamp"}, {"name": "tags", "type": tags}]}
    log: list[object] = [{"protocol": {"minReaderVersion": 1}}, {"metaData": {"schemaString": json.dumps(schema)}}]
    for age in range(count):
        end = now - age * MINUTE
        path = write_minute(lake / "folder", end)
        bounds = {"minValues": {"ts": (end - MINUTE).isoformat()}, "maxValues": {"ts": end.isoformat()}}
        stats = json.dumps({"numRecords": ROWS, **bounds})
        log.append(
            {"add": {"path": os.path.relpath(path, lake / "delta"), "size": path.stat().st_size, "stats": stats}}
        )
    (lake / "delta/_delta_log").mkdir(parents=True)
    (lake / f"delta/_delta_log/{0:020}.json").write_text("\n".join(map(json.dumps, log)))
    template = 'template = "{yyyy}/{MM}/{dd}/{HH}"\ntime_column = "ts"\nlateness = "2m"'
    return f'[tables.templated]\npath = "{lake}/folder"\n{template}\n'


def median_ms(server: Server, sql: str, runs: int = 7) -> float:
    return 1e3 * statistics.median(server.seconds(sql) for _ in range(runs))


def while_arriving(server: Server, lake: Path, table: str) -> float:
    """The median time of a query that must list again, and open one new file."""
    times = []
    for _ in range(3):
        newest = dt.datetime.now(dt.UTC)
        write_minute(lake / "folder", newest)
        time.sleep(1)  # metadata_ttl
        times.append(server.seconds(RECENT.format(table)))
        assert server.table(f"select max(ts) from {table}")[0][0].as_py() == newest - MINUTE / ROWS
    return 1e3 * statistics.median(times)


def measure(program: list[str], count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        lake = Path(folder)
        (lake / "_flightd.toml").write_text(write_lake(lake, count))
        for table in ("delta", "folder", "templated"):
            with Server(program, lake, "--config", str(lake / "_flightd.toml")) as server:
                resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (256, 256))
                figures = [1e3 * server.seconds(RECENT.format(table))]
                figures += [median_ms(server, sql.format(table)) for sql in (RECENT, PLAN)]
                figures += [1e3 * server.seconds(SCAN.format(table)), median_ms(server, SCAN.format(table), 3)]
                figures += [
                    float("nan") if table == "delta" else while_arriving(server, lake, table),
                    server.peak_mib(),
                ]
                print(f"{count:6} {table:10}", *(f"{figure:11.1f}" for figure in figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--flightd", required=True, help="the program, with any leading arguments")
    parser.add_argument("--files", type=int, nargs="+", default=[1000, 10_000])
    args = parser.parse_args()
    headings = ["first ms", "repeat ms", "plan ms", "all, first", "all, repeat", "arriving ms", "peak MiB"]
    print(f"{'files':>6} {'table':10}", *(f"{heading:>11}" for heading in headings))
    for count in args.files:
        measure(shlex.split(args.flightd), count)


if __name__ == "__main__":
    main()
