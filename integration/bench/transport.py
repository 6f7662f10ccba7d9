#!/usr/bin/env python3
"""Time the smallest and the largest results against DuckDB behind Flight, with the same client.

transport.py TPCH_LAKE --flightd ./flightd
"""

import argparse
import shlex
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

from wire import Server, difference

LOOKUP = "select c_name, c_acctbal from customer where c_custkey = ?"
STREAM = "select * from lineitem"


def report(name: str, servers: list[Server], runs: int, seconds: Callable[[Server, int], float]) -> None:
    mine, theirs = map(statistics.median, zip(*([seconds(server, run) for server in servers] for run in range(runs))))
    print(f"{name:30}{mine * 1e3:12.2f}{theirs * 1e3:12.2f}{theirs / mine:9.2f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lake", type=Path)
    parser.add_argument("--flightd", required=True, help="the program, with any leading arguments")
    parser.add_argument("--threads", default="2")
    args = parser.parse_args()

    peer_program = [sys.executable, str(Path(__file__).with_name("duckdb_server.py"))]
    with (
        Server(shlex.split(args.flightd), args.lake, "--threads", args.threads) as ours,
        Server(peer_program, args.lake, "--threads", args.threads) as peer,
    ):
        servers = [ours, peer]
        handles = {server: server.prepare(LOOKUP) for server in servers}

        def lookup(server: Server, run: int) -> tuple[pa.Table, float]:
            return server.run_prepared(handles[server], pa.record_batch({"key": [1 + run * 7919 % 150_000]}))

        for sql in ("select 1", STREAM + " where l_orderkey < 100000"):
            if wrong := difference(ours.table(sql), peer.table(sql)):
                sys.exit(f"{sql}: wrong answer: {wrong}")
        if wrong := difference(lookup(ours, 1)[0], lookup(peer, 1)[0]):
            sys.exit(f"{LOOKUP}: wrong answer: {wrong}")
        print(f"{'case':30}{'flightd ms':>12}{'DuckDB ms':>12}{'speed-up':>10}")
        report("select 1", servers, 500, lambda server, _: server.seconds("select 1"))
        report("prepared one-row lookup", servers, 300, lambda server, run: lookup(server, run)[1])
        report("all of lineitem", servers, 5, lambda server, _: server.seconds(STREAM))


if __name__ == "__main__":
    main()
