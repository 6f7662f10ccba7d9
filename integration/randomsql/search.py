"""Runs random queries on flightd and DuckDB, and shrinks those on which they disagree."""

import contextlib
import re
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa

from harness import Server, difference, open_oracle
from randomsql import lake
from randomsql.generator import Generator
from randomsql.piece import shrink

QUERIES_PER_LAKE = 500

# execute binds a query once where sql binds it twice, which outweighs copying a few rows.
warnings.filterwarnings("ignore", "Arrow output on a DB-API result")


@dataclass(frozen=True)
class Finding:
    seed: int
    variant: str
    sql: str
    problem: str

    def __str__(self) -> str:
        return f"seed {self.seed}, {self.variant}: {self.sql}\n    {self.problem:.400}"


def kind_of(problem: str | None) -> str | None:
    """What must stay the same while a query shrinks."""
    if problem is None or not problem.startswith("error"):
        return problem and ("type" if problem.startswith("column") else "rows")
    return re.sub(r"line \d+, column \d+: (in .*: )?|\d+", "", problem)[:48]


class Referee:
    """Both engines over one lake. Every second query runs in a variant, not with the default settings."""

    def __init__(self, server: Server, folder: Path, tally: Counter[str]) -> None:
        self.server, self.folder, self.tally = server, folder, tally
        self.oracle = self.load()
        self.variants = ["rules_off", "tiny_batches", "substrait", "spilling"] * 4
        self.variants += [f"{rule}=false" for rule in [*server.rules, "runtime_filters"]]

    def load(self) -> duckdb.DuckDBPyConnection:
        oracle = open_oracle()
        for name in lake.TABLES:
            oracle.read_parquet(str(self.folder / f"{name}.parquet")).create(name)
        return oracle

    def expected(self, sql: str) -> pa.Table | None:
        try:
            return self.oracle.execute(sql).to_arrow_table()
        except (duckdb.Error, OSError, pa.ArrowException) as error:
            if re.search("INTERNAL|FATAL", str(error)):  # DuckDB then refuses every later query
                self.oracle = self.load()
            return None

    def problem(self, sql: str, variant: str, want: pa.Table | None) -> str | None:
        if want is None:
            return None
        try:
            if "=" in variant:
                got = self.server.query(sql, **dict([variant.split("=")]))
            else:
                got = self.server.query_in(variant, sql)
        except pa.ArrowException as error:
            if self.server.process.poll() is not None:
                raise RuntimeError(f"{sql}\nended the server:\n{self.server.output()[:3000]}") from error
            text = str(error).split(". gRPC client debug")[0].split("with message: ")[-1]
            # The writer may refuse by name what Substrait cannot say.
            return None if variant == "substrait" and "unsupported: " in text else f"error: {text}"
        # DuckDB drops the type of a constant that turns out to be NULL.
        return difference(got, want, types=all(column.null_count < len(want) for column in want.columns))

    def duckdb_contradicts_itself(self, sql: str, variant: str) -> bool:
        """Whether DuckDB gives our answer once its optimizer is off."""
        self.oracle.execute("pragma disable_optimizer")
        try:
            want = self.expected(sql)
        finally:
            self.oracle.execute("pragma enable_optimizer")
        return want is not None and self.problem(sql, variant, want) is None

    def judge(self, seed: int) -> Finding | None:
        query = Generator(seed).statement()
        want = self.expected(str(query))
        self.tally["refused by DuckDB" if want is None else "with rows" if len(want) else "without rows"] += 1
        variant = self.variants[seed // 2 % len(self.variants)] if seed % 2 else "default"
        if not (kind := kind_of(self.problem(str(query), variant, want))):
            return None
        if self.duckdb_contradicts_itself(str(query), variant):
            self.tally["right only without DuckDB's optimizer"] += 1
            return None
        sql = shrink(query, lambda sql: kind_of(self.problem(sql, variant, self.expected(sql))) == kind)
        return Finding(seed, variant, sql, str(self.problem(sql, variant, self.expected(sql))))


@contextlib.contextmanager
def referee(lake_seed: int, tally: Counter[str]) -> Iterator[Referee]:
    with tempfile.TemporaryDirectory() as folder:
        lake.write(Path(folder), lake_seed)
        with Server(folder, "--threads", "2") as server:
            yield Referee(server, Path(folder), tally)


def search(seeds: range, tally: Counter[str]) -> Iterator[Finding]:
    """A seed decides both the query and the data, so that one alone repeats a finding."""
    for lake_seed in range(seeds.start // QUERIES_PER_LAKE, (seeds.stop - 1) // QUERIES_PER_LAKE + 1):
        first = lake_seed * QUERIES_PER_LAKE
        with referee(lake_seed, tally) as both:
            for seed in range(max(first, seeds.start), min(first + QUERIES_PER_LAKE, seeds.stop)):
                if finding := both.judge(seed):
                    yield finding
