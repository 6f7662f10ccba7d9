"""Times CREATE TABLE AS beside DuckDB's COPY, and then bulk ingest, small commits and compaction."""

import argparse
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import adbc_driver_flightsql.dbapi as adbc
import duckdb
import pyarrow.parquet as pq

COMMITS = 200


def cpu_seconds() -> float:
    """Of this process, and of its children that have ended."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def report(name: str, runs: int, output: Path, work: Callable[[], object]) -> None:
    walls, cpus = [], []
    for _ in range(runs):
        shutil.rmtree(output, ignore_errors=True)
        wall, cpu = time.perf_counter(), cpu_seconds()
        work()
        walls.append(time.perf_counter() - wall)
        cpus.append(cpu_seconds() - cpu)
    sizes = [file.stat().st_size for file in output.rglob("*.parquet")]
    figures = f"{statistics.median(walls):6.2f} s {statistics.median(cpus):6.2f} s of CPU"
    print(f"{name:28} {figures} {sum(sizes) / 2**20:7.1f} MiB in {len(sizes)} files", flush=True)


def compare_copies(options: argparse.Namespace, lake: Path, flightd: Callable[..., list[str]]) -> None:
    database = duckdb.connect(config={"threads": options.threads, "preserve_insertion_order": False})
    output = lake / "copy"
    for column in dict.fromkeys(["", options.partition_by]):
        ours = f"create table copy {column and f'partitioned by ({column})'} as from source"
        files = f"partition_by ({column})" if column else "file_size_bytes '128MiB'"
        theirs = f"copy (from '{options.file}') to '{output}' (format parquet, compression zstd, {files})"
        argv = flightd("query", "--lake", lake, "--writable", ours)
        report(f"flightd {column}", options.runs, output, partial(subprocess.run, argv, check=True))
        report(f"DuckDB {column}", options.runs, output, partial(database.execute, theirs))


def time_server(options: argparse.Namespace, lake: Path, flightd: Callable[..., list[str]]) -> None:
    argv = flightd("serve", lake, "--writable", "--listen", "127.0.0.1:0")
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        try:
            with adbc.connect(server.stdout.readline().split()[-1]) as connection, connection.cursor() as cursor:
                rows, start = pq.read_table(options.file), time.perf_counter()
                cursor.adbc_ingest("uploaded", rows.to_reader(50_000))
                seconds = time.perf_counter() - start
                print(f"bulk ingest: {len(rows) / seconds:,.0f} rows/s, {rows.nbytes / 2**20 / seconds:.0f} MiB/s")
                start = time.perf_counter()
                for i in range(COMMITS):
                    cursor.adbc_ingest("small", rows.slice(1000 * i, 1000), mode="create_append")
                print(f"a commit of 1,000 rows: {(time.perf_counter() - start) / COMMITS * 1000:.1f} ms")
        finally:
            server.terminate()
    start = time.perf_counter()
    subprocess.run(flightd("compact", "--lake", lake, "small"), check=True)
    print(f"compaction: {time.perf_counter() - start:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a Parquet file of at least 200,000 rows")
    parser.add_argument("--flightd", default="./flightd")
    parser.add_argument("--partition-by", default="")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    def flightd(*arguments: object) -> list[str]:
        return [options.flightd, *map(str, arguments), "--threads", str(options.threads)]

    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(options.file, Path(folder, "source.parquet"))
        compare_copies(options, Path(folder), flightd)
        time_server(options, Path(folder), flightd)


if __name__ == "__main__":
    main()
