#!/usr/bin/env python3
"""Time flightd against itself on TPC-H: as plans, without a rule, on one thread, larger, and in little memory.

    tpch_variants.py LAKE --queries DIR --flightd ./flightd [--plans DIR] [--larger LAKE]

Each figure is the variant's median time over that of the SQL with default settings, in turns. Every
variant on LAKE must give the same answer.
"""

import argparse
import contextlib
import json
import shlex
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from duckdb_server import open_lake
from wire import Server, difference, is_ordered

NO_RULE = ("--set", "semi_join_pushdown=false")
NO_FILTERS = ("--set", "runtime_filters=false")
VARIANTS = {"rule off": NO_RULE, "1 thread": ("--threads", "1"), "256 MiB": ("--memory-limit", "256MiB")}

# Each is too large for 256 MiB, and is checked by a small summary.
SPILLING = {
    "self-join": "select count(*), sum(a.l_quantity), max(a.l_comment), max(b.l_comment) from lineitem a"
    " join lineitem b on a.l_orderkey = b.l_orderkey and a.l_linenumber = b.l_linenumber",
    "group by l_comment": "select count(*), max(n), sum(length(l_comment) * n)"
    " from (select l_comment, count(*) as n from lineitem group by l_comment)",
    "full sort": "from lineitem order by l_shipdate, l_orderkey, l_linenumber offset 6000000",
}


def check(name: str, server: Server, statement: str | bytes, want: Any, ordered: bool) -> None:
    if wrong := difference(server.table(statement), want, ordered=ordered):
        sys.exit(f"{name}: wrong answer: {wrong}")


def compare(args: argparse.Namespace, servers: dict[str, Server], default: Server) -> None:
    ratios: dict[str, dict[str, float]] = {name: {} for name in servers}
    print(f"{'query':8}{'ms':>10}", *(f"{name:>10}" for name in servers))
    for path in sorted(args.queries.glob("*.sql")):
        sql = path.read_text()
        turns: dict[str, tuple[Server, str | bytes]] = {name: (server, sql) for name, server in servers.items()}
        if args.plans:
            turns["plan"] = default, (args.plans / f"{path.stem}.bin").read_bytes()
        want = default.table(sql)
        for name in VARIANTS:
            check(f"{path.stem}, {name}", *turns[name], want, is_ordered(sql))
        rounds = [
            [server.seconds(text) for server, text in [(default, sql), *turns.values()]] for _ in range(args.runs)
        ]
        base, *others = map(statistics.median, zip(*rounds))
        for name, seconds in zip(turns, others):
            ratios[name][path.stem] = seconds / base
        print(f"{path.stem:8}{base * 1e3:10.1f}", *(f"{seconds / base:10.2f}" for seconds in others), flush=True)
    for name, by_query in ratios.items():
        low, high = min(by_query, key=by_query.__getitem__), max(by_query, key=by_query.__getitem__)
        mean = statistics.geometric_mean(by_query.values())
        print(f"{name}: {mean:.2f}, from {by_query[low]:.2f} ({low}) to {by_query[high]:.2f} ({high})")


def spill(lake: Path, small: Server) -> None:
    for name, sql in SPILLING.items():
        check(name, small, sql, open_lake(lake).sql(sql).to_arrow_table(), is_ordered(sql))
        print(f"{name} in 256 MiB: {small.seconds(sql):.1f} s", flush=True)
    print(f"peak resident memory with that limit: {small.peak_mib():.0f} MiB")


def operators(operator: Any) -> Iterator[Any]:
    yield operator
    for below in operator.get("inputs", []):
        yield from operators(below)


def trace_q18(args: argparse.Namespace) -> None:
    sql = (args.queries / "q18.sql").read_text()
    for flags in [(), NO_FILTERS, NO_RULE, NO_RULE + NO_FILTERS]:
        with Server(shlex.split(args.flightd), args.lake, *flags) as server:
            analysis = json.loads(server.table(f"explain (analyze, format json) {sql}")[0][0].as_py())
            joins = [
                (each["operator"], each["rows"]) for each in operators(analysis["plan"]) if "Join" in each["operator"]
            ]
            seconds = statistics.median(server.seconds(sql) for _ in range(args.runs))
            print(f"q18 {' '.join(flags[1::2]):48}{seconds * 1e3:8.1f} ms; rows from the top: {joins}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lake", type=Path)
    parser.add_argument("--flightd", required=True, help="the program, with any leading arguments")
    parser.add_argument("--queries", type=Path, required=True, help="q01.sql to q22.sql")
    parser.add_argument("--plans", type=Path, help="q01.bin to q22.bin")
    parser.add_argument("--larger", type=Path, help="the same tables at a larger scale")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()

    with contextlib.ExitStack() as stack:

        def start(lake: Path, *flags: str) -> Server:
            return stack.enter_context(Server(shlex.split(args.flightd), lake, "--threads", "2", *flags))

        default, servers = start(args.lake), {name: start(args.lake, *flags) for name, flags in VARIANTS.items()}
        if args.plans:
            servers["plan"] = default
        if args.larger:
            servers["larger"] = start(args.larger)
        compare(args, servers, default)
        spill(args.lake, servers["256 MiB"])
    trace_q18(args)


if __name__ == "__main__":
    main()
