#!/usr/bin/env python3
"""Time shredded maps, on the text-keyed tables of make_map_lake.py.

    shredded.py LAKE --flightd ./flightd --writers PYTHON [--work DIR] [--suite SUITE]

duckdb    the shredded tables, against DuckDB on the original files (versus.py)
flat      the most frequent key, against the same values as a flat column in flightd
whole     the whole map, against flightd on the original files
pypaimon  selected keys of tables that pypaimon wrote, against its own read, one thread each

Answers are compared first; a wrong one fails the run. The two sides then take turns, and the median
wall time counts. flightd's times include sending the answer over Flight; pypaimon's stay in its process.
"""

import argparse
import json
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from make_map_lake import ROW_GROUP_ROWS
from wire import Server, difference

HERE = Path(__file__).parent
Timer = Callable[[], float]
Case = tuple[str, Timer, Timer]


def expect_same(name: str, got: pa.Table, want: pa.Table) -> None:
    if wrong := difference(got, want):
        sys.exit(f"{name}: wrong answer: {wrong}")


class Benchmark:
    """Makes each copy of a table in the work folder, unless it is there."""

    def __init__(self, args: argparse.Namespace, work: Path) -> None:
        self.args, self.work, self.program = args, work, shlex.split(args.flightd)
        self.original: Path = args.lake.resolve()
        keys = json.loads((self.original / "keys.json").read_text())
        self.keys = {table: keys[table] for table in args.table or keys if isinstance(keys[table][0], str)}

    def serve(self, lake: Path, threads: str = "") -> Server:
        return Server(self.program, lake, "--threads", threads or self.args.threads)

    def shredded_lake(self) -> Path:
        lake = self.work / "shredded"
        lake.mkdir(exist_ok=True)
        for table in self.keys:
            if not (lake / table).exists():
                with tempfile.TemporaryDirectory(dir=self.work) as folder:
                    shutil.copytree(self.original / table, Path(folder, "source"))
                    shred = ["shred", "--lake", folder, "source", table, "--column", "tags"]
                    subprocess.run([*self.program, *shred], check=True)
                    Path(folder, table).rename(lake / table)
        return lake

    def flat_lake(self) -> Path:
        lake = self.work / "flat"
        lake.mkdir(exist_ok=True)
        for table, keys in self.keys.items():
            if not (path := lake / f"{table}.parquet").exists():
                rows = pq.read_table(self.original / table)
                rows = rows.set_column(1, "k", pc.map_lookup(rows["tags"], keys[0], "first"))
                pq.write_table(rows, path, compression="zstd", row_group_size=ROW_GROUP_ROWS, write_page_index=True)
        return lake

    def duckdb(self) -> None:
        arguments = [
            "maps",
            str(self.shredded_lake()),
            "--peer-lake",
            str(self.original),
            "--flightd",
            self.args.flightd,
        ]
        options = [
            "--only",
            f"^({'|'.join(self.keys)})/",
            "--runs",
            str(self.args.runs),
            "--threads",
            self.args.threads,
        ]
        subprocess.run([sys.executable, HERE / "versus.py", *arguments, *options], check=True)

    def against_flightd(self, lake: Path, ours: str, theirs: str) -> Iterator[Case]:
        with self.serve(self.shredded_lake()) as shredded, self.serve(lake) as other:
            for table, keys in self.keys.items():
                mine, its = (f"select rid, {value.format(key=keys[0])} from {table}" for value in (ours, theirs))
                expect_same(table, shredded.table(mine), other.table(its))
                yield table, partial(shredded.seconds, mine), partial(other.seconds, its)

    def flat(self) -> None:
        ratios = self.race("flat", self.against_flightd(self.flat_lake(), "tags[{key!r}]", "k"))
        print(f"{statistics.geometric_mean(ratios):.2f}x the time of a flat column; worst {max(ratios):.2f}x")

    def whole(self) -> None:
        ratios = self.race("original", self.against_flightd(self.original, "tags", "tags"))
        print(f"{statistics.geometric_mean(ratios):.2f}x the time of the original map; worst {max(ratios):.2f}x")

    def pypaimon(self) -> None:
        ratios = self.race("pypaimon", self.against_pypaimon())
        print(f"{1 / statistics.geometric_mean(ratios):.2f}x as fast as pypaimon; worst {1 / max(ratios):.2f}x")

    def paimon_command(self, action: str, table: str, *arguments: object) -> list[str]:
        script = HERE.parent / "writers/shredded_paimon.py"
        return list(map(str, [self.args.writers, script, action, self.work / "paimon", table, *arguments]))

    def against_pypaimon(self) -> Iterator[Case]:
        for table in self.keys:
            if not (self.work / "paimon/paimon.db" / table / "snapshot").exists():
                write = self.paimon_command("write", table, self.original / table, self.args.paimon_rows)
                subprocess.run(write, check=True)
        with self.serve(self.work / "paimon", "1") as server:
            for table, keys in self.keys.items():
                for name, chosen in {"key_1": keys[:1], "key_4": keys[:4], "key_rare": keys[-1:]}.items():
                    yield from self.paimon_case(server, f"{table}/{name}", table, chosen)

    def paimon_case(self, server: Server, name: str, table: str, keys: list[str]) -> Iterator[Case]:
        sql = f"select rid, {', '.join(f'tags[{key!r}]' for key in keys)} from paimon.{table}"
        answer = self.work / "answer.arrow"
        answer.unlink(missing_ok=True)
        read = self.paimon_command("read", table, answer, *keys)
        with subprocess.Popen(read, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

            def peer_seconds() -> float:
                assert peer.stdout
                print(file=peer.stdin, flush=True)
                return float(peer.stdout.readline())

            peer_seconds()
            expect_same(name, server.table(sql), pa.ipc.open_file(answer).read_all())
            yield name, partial(server.seconds, sql), peer_seconds

    def race(self, other: str, cases: Iterator[Case]) -> list[float]:
        """Our time over the other side's, for each case."""
        ratios = []
        print(f"{'case':30}{'shredded ms':>14}{other + ' ms':>14}{'ratio':>10}")
        for name, ours, theirs in cases:
            mine, its = map(statistics.median, zip(*((ours(), theirs()) for _ in range(self.args.runs))))
            ratios.append(mine / its)
            print(f"{name:30}{mine * 1e3:14.1f}{its * 1e3:14.1f}{mine / its:10.3f}", flush=True)
        return ratios


SUITES = {suite.__name__: suite for suite in (Benchmark.duckdb, Benchmark.flat, Benchmark.whole, Benchmark.pypaimon)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lake", type=Path)
    parser.add_argument("--suite", action="append", choices=SUITES, help="default: all")
    parser.add_argument("--table", action="append", help="default: all with text keys")
    parser.add_argument("--flightd", required=True, help="the program, with any leading arguments")
    parser.add_argument("--writers", default=sys.executable, help="a Python that has pypaimon")
    parser.add_argument("--work", type=Path, help="keeps the copies of the tables for the next run")
    # pyarrow's Dataset.head takes a 32-bit count.
    parser.add_argument("--paimon-rows", type=int, default=2**31 - 1, help="the most rows that pypaimon writes")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--threads", default="2")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = args.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        for suite in args.suite or SUITES:
            SUITES[suite](Benchmark(args, work.resolve()))


if __name__ == "__main__":
    main()
