#!/usr/bin/env python3
"""Race Spark's own Parquet reader with Spark through flightd, grouping by one map key.

    spark_reads.py MAP_LAKE --flightd ./flightd [--table otel_resource] [--rows 20000000]

MAP_LAKE comes from make_map_lake.py. Each table's files are linked as often as it takes
to reach --rows. Every run loads, plans and collects, and flightd shares the executors' cores.

A third rival is a Python source that only repeats one batch. No Python source can be faster.
"""

import argparse
import json
import math
import shlex
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition
from pyspark.sql.types import StructType

from make_map_lake import frequent_key
from spark_cluster import spark_cluster
from stopwatch import medians
from wire import Server, difference

TASKS = 2
BATCH_ROWS = 1 << 15


class Repeater(DataSourceReader):
    def __init__(self, sample: str, rows: int) -> None:
        self.sample, self.rows = sample, rows

    def partitions(self) -> list[InputPartition]:
        return [InputPartition(task) for task in range(TASKS)]

    def read(self, _: InputPartition) -> Iterator[pa.RecordBatch]:
        (batch,) = pq.read_table(self.sample).combine_chunks().to_batches()
        yield from [batch] * round(self.rows / TASKS / len(batch))


class Idle(DataSource):
    def schema(self) -> str:
        return "value string"

    def reader(self, schema: StructType) -> Repeater:
        return Repeater(self.options["sample"], int(self.options["rows"]))


def enlarge(table: Path, into: Path, least_rows: int) -> None:
    files = sorted(table.glob("*.parquet"))
    into.mkdir()
    for copy in range(math.ceil(least_rows / sum(pq.read_metadata(file).num_rows for file in files))):
        for file in files:
            (into / f"{copy}-{file.name}").hardlink_to(file)


def race(session: SparkSession, server: Server, table: Path, key: str, runs: int) -> float:
    """Prints a table's line, and returns how many times as fast flightd is."""
    sql, sample = f"select {key} as value from {table.name}", str(table.with_name("_sample"))

    def count(frame: DataFrame) -> pa.Table:
        return frame.groupBy("value").count().toArrow()

    def native() -> pa.Table:
        return count(session.read.parquet(str(table)).selectExpr(f"{key} as value"))

    def through() -> pa.Table:
        return count(session.read.format("flightd").options(uri=server.uri, query=sql, partitions=TASKS).load())

    answer = native()
    if wrong := difference(through(), answer):
        raise AssertionError(f"{table.name}: {wrong}")
    rows = sum(answer["count"].to_pylist())
    pq.write_table(server.table(f"{sql} limit {BATCH_ROWS}"), sample)

    def idle() -> pa.Table:
        return count(session.read.format("Idle").options(sample=sample, rows=rows).load())

    theirs, ours, least = medians([native, through, idle], runs)
    print(f"{table.name:14} {rows:11,} {theirs:10.2f} {ours:10.2f} {least:7.2f} {theirs / ours:6.2f}", flush=True)
    return theirs / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lake", type=Path)
    parser.add_argument("--flightd", required=True, help="the program, with any leading arguments")
    parser.add_argument("--table", action="append", help="the default is all with text keys")
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    keys = json.loads((args.lake / "keys.json").read_text())
    tables = args.table or [table for table in keys if isinstance(keys[table][0], str)]
    with tempfile.TemporaryDirectory(dir=args.lake.resolve().parent) as folder:
        lake = Path(folder)
        for table in tables:
            enlarge(args.lake / table, lake / table, args.rows)
        with Server(shlex.split(args.flightd), lake) as server, spark_cluster(3072, {}) as session:
            from flightd.spark import register

            register(session)
            session.dataSource.register(Idle)
            print(f"{'table':14} {'rows':>11} {'Parquet s':>10} {'flightd s':>10} {'idle s':>7} {'ratio':>6}")
            ratios = [race(session, server, lake / t, frequent_key(args.lake, t), args.runs) for t in tables]
    print(f"{statistics.geometric_mean(ratios):.2f}x as fast as Spark's reader; worst {min(ratios):.2f}x")


if __name__ == "__main__":
    main()
