#!/usr/bin/env python3
"""Time flightd against DuckDB, both behind Arrow Flight, on the same files and with the same client.

    versus.py maps LAKE --flightd ./flightd                      # LAKE from make_map_lake.py
    versus.py maps SHREDDED --peer-lake LAKE --flightd ./flightd
    versus.py sql LAKE --queries DIR_OF_SQL_FILES --flightd ./flightd

Each answer is first compared with DuckDB's; a wrong one fails the run. The two servers then take
turns, and the median wall time counts. Speed-up is DuckDB's time over flightd's.
Needs duckdb==2.0.0, numpy and pyarrow.
"""

import argparse
import json
import re
import shlex
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

import duckdb

from duckdb_server import open_lake
from wire import Server, difference, is_ordered

CONTROLS = ("plain_column", "whole_map")  # no key is named, so they stay out of the mean


def map_cases(lake: Path) -> Iterator[tuple[str, str]]:
    """Yield (name, SQL) for eleven reads of each table."""
    database = open_lake(lake)
    for table, keys in json.loads((lake / "keys.json").read_text()).items():
        is_text = isinstance(keys[0], str)
        absent = "no.such.key" if is_text else -1
        path = {key: f"tags[{key!r}]" + ("" if is_text else ".count") for key in [*keys, absent]}
        hot = path[keys[0]]
        rows, value = database.sql(f"select count(*), min({hot}) from {table}").fetchall()[0]
        picks = {
            "key_1": keys[:1],
            "key_4": keys[:4],
            "key_8": keys[:8],
            "key_rare": keys[-1:],
            "key_missing": [absent],
            "key_mixed": [keys[0], absent],
        }
        queries = {"plain_column": f"select rid from {table}", "whole_map": f"select rid, tags from {table}"}
        for name, chosen in picks.items():
            columns = ", ".join(f"{path[key]} as k{i}" for i, key in enumerate(chosen))
            queries[name] = f"select rid, {columns} from {table}"
        queries["first_tenth"] = f"select rid, {hot} as k from {table} where rid < {rows // 10}"
        queries["where_key"] = f"select rid, {path[keys[1]]} as k from {table} where {hot} = {value!r}"
        queries["group_by_key"] = f"select {hot} as k, count(*) as n from {table} group by 1"
        yield from ((f"{table}/{name}", sql) for name, sql in queries.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suite", choices=["maps", "sql"])
    parser.add_argument("lake", type=Path)
    parser.add_argument("--flightd", required=True, help="the program, with any leading arguments")
    parser.add_argument("--peer-lake", type=Path, help="DuckDB's copy of the data, if it differs")
    parser.add_argument("--queries", type=Path)
    parser.add_argument("--only", default="", help="a regular expression over case names")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--threads", default="2")
    parser.add_argument("--at-least", type=float, default=0, help="fail below this geometric mean")
    args = parser.parse_args()
    peer_lake = args.peer_lake or args.lake
    if args.suite == "maps":
        cases = map_cases(peer_lake)
    else:
        cases = ((path.stem, path.read_text()) for path in sorted(args.queries.glob("*.sql")))

    peer_program = [sys.executable, str(Path(__file__).with_name("duckdb_server.py"))]
    speedups = {}
    with (
        Server(shlex.split(args.flightd), args.lake, "--threads", args.threads) as ours,
        Server(peer_program, peer_lake, "--threads", args.threads) as peer,
    ):
        print(f"{'case':30}{'flightd ms':>12}{'DuckDB ms':>12}{'speed-up':>10}")
        for name, sql in cases:
            if not re.search(args.only, name):
                continue
            if wrong := difference(ours.table(sql), peer.table(sql), ordered=is_ordered(sql)):
                sys.exit(f"{name}: wrong answer: {wrong}")
            pairs = [(ours.seconds(sql), peer.seconds(sql)) for _ in range(args.runs)]
            mine, theirs = map(statistics.median, zip(*pairs))
            print(f"{name:30}{mine * 1e3:12.1f}{theirs * 1e3:12.1f}{theirs / mine:9.2f}x", flush=True)
            if not name.endswith(CONTROLS):
                speedups[name] = theirs / mine
        memory = f"peak MiB {ours.peak_mib():.0f} against {peer.peak_mib():.0f}"
    mean, worst = statistics.geometric_mean(speedups.values()), min(speedups, key=speedups.__getitem__)
    print(
        f"{mean:.2f}x DuckDB {duckdb.__version__} (geometric mean of {len(speedups)}); "
        f"worst {worst} {speedups[worst]:.2f}x; {memory}"
    )
    sys.exit(mean < args.at_least)


if __name__ == "__main__":
    main()
