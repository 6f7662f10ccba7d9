#!/usr/bin/env python3
"""Measure a second replica, and the planning of many files.

    scaling.py replicas MAP_LAKE --flightd ./flightd [--table otel_event]
    scaling.py planning [FOLDER] --flightd ./flightd [--files 1000 10000 100000]

MAP_LAKE comes from make_map_lake.py, with several files in each table.
FOLDER keeps the files of planning for another run.
"""

import argparse
import contextlib
import functools
import itertools
import json
import os
import shlex
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import flight

from make_map_lake import frequent_key
from stopwatch import medians, timed
from wire import Server, command

os.environ["FLIGHTD_SIGNING_KEY"] = "one key for the replicas of a benchmark"


def plan(server: Server, sql: str, partitions: int) -> flight.FlightInfo:
    options = flight.FlightCallOptions(headers=[(b"flightd-partitions", str(partitions).encode())])
    return server.client.get_flight_info(flight.FlightDescriptor.for_command(command(sql)), options)


def replicas(program: list[str], args: argparse.Namespace) -> None:
    """One client keeps two parts going on each replica. It shares their cores."""
    with contextlib.ExitStack() as running:
        pinned = [["taskset", "--cpu-list", str(core), *program] for core in sorted(os.sched_getaffinity(0))[:2]]
        servers = [running.enter_context(Server(each, args.lake)) for each in pinned]
        print(f"{'table':14} {'rows kept':>10} {'one s':>8} {'two s':>8} {'ratio':>6}")
        for table in args.table or ["otel_event"]:
            key = frequent_key(args.lake, table)
            rarest = f"select {key} as value from {table} where value is not null group by all order by count(*), 1"
            value = servers[0].table(rarest + " limit 1")[0][0].as_py().replace("'", "''")
            sql = f"select rid from {table} where {key} = '{value}'"

            def scan(among: Sequence[Server], sql: str = sql) -> int:
                parts = plan(among[0], sql, 8).endpoints

                def read(lane: int) -> int:
                    client = among[lane % len(among)].client
                    return sum(len(client.do_get(part.ticket).read_all()) for part in parts[lane :: 2 * len(among)])

                with ThreadPoolExecutor(2 * len(among)) as pool:
                    return sum(pool.map(read, range(2 * len(among))))

            if (rows := scan(servers[:1])) != scan(servers):
                raise AssertionError(f"{table}: two replicas give other rows than one")
            one, two = medians([lambda: scan(servers[:1]), lambda: scan(servers)], args.runs)
            print(f"{table:14} {rows:10,} {one:8.3f} {two:8.3f} {one / two:6.2f}", flush=True)


def write_files(lake: Path, count: int) -> None:
    """The same small files as a folder and as a Delta table."""
    rows = pa.BufferOutputStream()
    pq.write_table(pa.table({"id": range(100)}), rows)
    data = rows.getvalue().to_pybytes()
    schema = {"type": "struct", "fields": [{"name": "id", "type": "long"}, {"name": "day", "type": "long"}]}
    metadata = {"schemaString": json.dumps(schema), "partitionColumns": ["day"]}
    log: list[object] = [{"protocol": {"minReaderVersion": 1}}, {"metaData": metadata}]
    for n in range(count):
        path = lake / f"folder/day={n // 100}/{n}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        stats = json.dumps({"numRecords": 100, "minValues": {"id": 0}, "maxValues": {"id": 99}})
        add = {"path": f"../{path.relative_to(lake)}", "size": len(data), "stats": stats}
        log.append({"add": add | {"partitionValues": {"day": str(n // 100)}}})
    (lake / "delta/_delta_log").mkdir(parents=True)
    (lake / f"delta/_delta_log/{0:020}.json").write_text("\n".join(map(json.dumps, log)))


def planning(program: list[str], args: argparse.Namespace) -> None:
    """GetFlightInfo for 1,024 parts: on a new server, with a listing to make, and with one at hand."""
    print(f"{'files':>7} {'table':7} {'first ms':>9} {'relisted ms':>12} {'cached ms':>10} {'parts':>6} {'KiB':>5}")
    with tempfile.TemporaryDirectory() as temporary:
        for count, table in itertools.product(args.files, ["folder", "delta"]):
            if not (lake := (args.lake or Path(temporary)) / str(count)).exists():
                write_files(lake, count)
            figures = []
            for age in "0s", "1h":
                with Server(program, lake, "--metadata-ttl", age) as server:
                    ask = functools.partial(plan, server, f"select id from {table} where day % 2 = 0 and id > 10", 1024)
                    figures += [timed(ask), *medians([ask], args.runs)]
                    info = ask()
            first, relisted, _, cached = (1e3 * seconds for seconds in figures)
            sizes = f"{len(info.endpoints):6} {len(info.serialize()) / 1024:5.0f}"
            print(f"{count:7} {table:7} {first:9.1f} {relisted:12.1f} {cached:10.1f} {sizes}", flush=True)


def main() -> None:
    measures = {"replicas": replicas, "planning": planning}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("measure", choices=measures)
    parser.add_argument("lake", type=Path, nargs="?")
    parser.add_argument("--flightd", required=True, help="the program, with any leading arguments")
    parser.add_argument("--table", action="append")
    parser.add_argument("--files", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    if args.lake is None and args.measure != "planning":
        parser.error(f"{args.measure} needs a lake")
    measures[args.measure](shlex.split(args.flightd), args)


if __name__ == "__main__":
    main()
