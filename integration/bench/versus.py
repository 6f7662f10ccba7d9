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
import math
import re
import shlex
import statistics
import sys
import timeit
from collections.abc import Iterator
from pathlib import Path

import duckdb
import pyarrow as pa

import chart
from duckdb_server import open_lake
from peers import PEERS, Peer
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


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suite", choices=["maps", "sql"])
    parser.add_argument("lake", type=Path)
    parser.add_argument("--flightd", required=True, help="the program, with any leading arguments")
    parser.add_argument("--peer-lake", type=Path, help="DuckDB's copy of the data, if it differs")
    parser.add_argument("--queries", type=Path)
    parser.add_argument("--ties", action="store_true", help="compare without the last LIMIT, and in any order")
    parser.add_argument("--only", default="", help="a regular expression over case names")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--threads", default="2")
    parser.add_argument("--at-least", type=float, default=0, help="fail below this geometric mean")
    parser.add_argument("--peer", action="append", default=[], choices=PEERS, help="a further peer for the map suite")
    parser.add_argument("--chart", type=Path, help="draw the map suite's speed-ups into this SVG or PNG file")
    return parser.parse_args()


def peer_seconds(peer: Peer, sql: str, want: pa.Table, runs: int) -> float:
    """The median time of a peer in this process, or infinity if it fails or has the wrong shape of answer."""
    try:
        if peer(sql).shape != want.shape:
            return math.inf
    except Exception as error:  # each engine has errors of its own
        print(f"a peer failed: {error!s:.200}", file=sys.stderr)
        return math.inf
    return statistics.median(timeit.repeat(lambda: peer(sql), number=1, repeat=runs))


def summary(speedups: dict[str, float], against: str) -> tuple[float, str]:
    named = [ratio for name, ratio in speedups.items() if not name.endswith(CONTROLS)] or list(speedups.values())
    mean, worst = statistics.geometric_mean(named), min(speedups, key=speedups.__getitem__)
    return mean, f"{mean:.2f}x {against} (geometric mean of {len(named)}); worst {worst} {speedups[worst]:.2f}x"


def main() -> None:
    args = parse_arguments()
    peer_lake = args.peer_lake or args.lake
    if args.suite == "maps":
        cases = map_cases(peer_lake)
    else:
        cases = ((path.stem, path.read_text()) for path in sorted(args.queries.glob("*.sql")))

    peer_program = [sys.executable, str(Path(__file__).with_name("duckdb_server.py"))]
    others = [PEERS[name](peer_lake, int(args.threads)) for name in args.peer]
    speedups, over_fastest = {}, {}
    with (
        Server(shlex.split(args.flightd), args.lake, "--threads", args.threads) as ours,
        Server(peer_program, peer_lake, "--threads", args.threads) as peer,
    ):
        print(f"{'case':30}{'flightd ms':>12}{'DuckDB ms':>12}{'speed-up':>10}", *(f"{name:>11}" for name in args.peer))
        for name, sql in cases:
            if not re.search(args.only, name):
                continue
            compared = re.sub(r"(?i)limit \d+\s*;?\s*$", "", sql) if args.ties else sql
            want, ordered = peer.table(compared), is_ordered(sql) and not args.ties
            if ordered:  # the settings that make the peer fast also let it stream sorted rows out of order
                want = pa.table(open_lake(peer_lake).sql(sql))
            if wrong := difference(ours.table(compared), want, ordered=ordered):
                sys.exit(f"{name}: wrong answer: {wrong}")
            pairs = [(ours.seconds(sql), peer.seconds(sql)) for _ in range(args.runs)]
            mine, theirs = map(statistics.median, zip(*pairs))
            further = [peer_seconds(other, sql, want, args.runs) for other in others]
            speedups[name], over_fastest[name] = theirs / mine, min([theirs, *further]) / mine
            line = f"{name:30}{mine * 1e3:12.1f}{theirs * 1e3:12.1f}{theirs / mine:9.2f}x"
            print(line, *(f"{seconds * 1e3:11.1f}" for seconds in further), flush=True)
        memory = f"peak MiB {ours.peak_mib():.0f} against {peer.peak_mib():.0f}"
    mean, text = summary(speedups, f"DuckDB {duckdb.__version__}")
    print(f"{text}; {memory}")
    if others:
        print(summary(over_fastest, "the fastest peer of each case")[1])
    if args.chart:
        chart.draw(speedups, f"flightd against DuckDB {duckdb.__version__}, {args.threads} threads", args.chart)
    sys.exit(mean < args.at_least)


if __name__ == "__main__":
    main()
