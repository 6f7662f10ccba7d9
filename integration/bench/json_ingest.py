#!/usr/bin/env python3
"""Time `flightd ingest` against DuckDB's COPY from JSON lines to Parquet, and compare its memory at two sizes.

    json_ingest.py FOLDER --flightd ./flightd

The input is made in FOLDER on the first run. Both sides find the schema from the data, and have the same
threads and codec. flightd is timed as a whole process, with its Delta commit and fsync; DuckDB in this
process, free to reorder rows, and with its faster way to unnest. The outputs must hold the same rows.
Needs duckdb==2.0.0.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import duckdb

# The columns of each case, and the condition on its elements.
CASES = {
    "few_fields": ("id, item.sku, item.qty", "item.qty > 0"),
    "all_fields": (
        "id, ts, channel, customer.id as customer, customer.email, customer.country, agent, note, tags,"
        " item.sku, item.title, item.qty, item.price, item.qty * item.price as total",
        "true",
    ),
}


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float = 0


def orders(count: int) -> Iterator[str]:
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=rng.randint(3, 9))) for _ in range(2000)]
    products = [(f"SKU-{n:06}", " ".join(rng.sample(words, 3)), rng.randint(99, 99999) / 100) for n in range(20_000)]
    agents = [f"Mozilla/5.0 ({word}; rv:{n}.0) Gecko/20100101 Firefox/{n}.0" for n, word in enumerate(words[:200])]
    for n in range(count):
        customer = rng.randrange(1_000_000)
        order = {
            "id": n,
            "ts": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_790_000_000 + n // 10)),
            "channel": rng.choice(["web", "app", "store", "phone"]),
            "customer": {"id": customer, "email": f"user{customer}@example.com", "country": words[customer % 40][:2]},
            "agent": rng.choice(agents),
            "note": f'"{rng.choice(words)}"\n{" ".join(rng.sample(words, 6))}' if rng.random() < 0.2 else None,
            "tags": {key: rng.choice(words[:50]) for key in rng.sample(words[:500], rng.randint(0, 4))},
            "items": [
                {"sku": sku, "title": title, "qty": rng.randint(0, 5), "price": price}
                for sku, title, price in rng.sample(products, rng.randint(0, 8))
            ],
        }
        yield json.dumps(order, separators=(",", ":")) + "\n"


def make_input(folder: Path, records: int) -> Path:
    path = folder / f"orders-{records}.jsonl"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with open(path.with_suffix(".partial"), "w") as out:
            out.writelines(orders(records))
        path.with_suffix(".partial").rename(path)
    return path


def ours(args: argparse.Namespace, sources: list[Path], case: str, codec: str, watch: bool = False) -> Run:
    columns, condition = CASES[case]
    transform = f"select {columns} from __input__, unnest(items) as u(item) where {condition}"
    lake = args.folder / "lake"
    shutil.rmtree(lake, ignore_errors=True)
    argv = [args.flightd, "ingest", "--lake", lake, "t", *sources, "--transform", transform, "--codec", codec]
    began, peak = time.perf_counter(), 0.0
    process = subprocess.Popen([*argv, "--threads", args.threads], stdout=subprocess.DEVNULL)
    while watch and (mib := peak_mib(process.pid)):
        peak = mib
        time.sleep(0.02)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("flightd failed")
    return Run(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak)


def peak_mib(pid: int) -> float:
    """Zero once the process has ended. Its rusage would count this process's memory, from before the exec."""
    _, found, rest = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")
    return int(rest.split()[0]) / 1024 if found else 0


def theirs(args: argparse.Namespace, source: Path, case: str, codec: str) -> Run:
    columns, condition = CASES[case]
    query = f"select {columns} from (select *, unnest(items) as item from read_json('{source}')) where {condition}"
    (args.folder / "peer.parquet").unlink(missing_ok=True)
    with duckdb.connect(config={"threads": args.threads, "preserve_insertion_order": False}) as database:
        began, cpu = time.perf_counter(), time.process_time()
        database.execute(f"copy ({query}) to '{args.folder}/peer.parquet' (compression {codec})")
        return Run(time.perf_counter() - began, time.process_time() - cpu)


def digest(files: Path) -> object:
    with duckdb.connect() as database:
        database.execute("set timezone = 'UTC'")
        rows = database.read_parquet(str(files))
        columns = ", ".join("epoch(ts)" if name == "ts" else f'"{name}"' for name in rows.columns)
        return rows.aggregate(f"count(*), sum(hash({columns}))").fetchall()


def compare(args: argparse.Namespace, source: Path, case: str, codec: str) -> float:
    pairs = [(ours(args, [source], case, codec), theirs(args, source, case, codec)) for _ in range(args.runs)]
    table, peer = args.folder / "lake/t", args.folder / "peer.parquet"
    if digest(table / "*.parquet") != digest(peer):
        sys.exit(f"{case}: the outputs differ")
    mine, other = (Run(*map(statistics.median, zip(*runs))) for runs in zip(*pairs))
    sizes = sum(path.stat().st_size for path in table.glob("*.parquet")) / 2**20, peer.stat().st_size / 2**20
    print(
        f"{case + '/' + codec:20}{mine.seconds:10.2f}{other.seconds:10.2f}{other.seconds / mine.seconds:9.2f}x"
        f"{mine.cpu_seconds:9.2f}{other.cpu_seconds:6.2f}{sizes[0]:9.1f}{sizes[1]:6.1f}",
        flush=True,
    )
    return other.seconds / mine.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--flightd", required=True)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--threads", default="2")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="a part of the names of cases, or memory")
    args = parser.parse_args()
    source = make_input(args.folder, args.records)
    print(f"{args.records:,} records, {source.stat().st_size / 2**20:.0f} MiB; DuckDB {duckdb.__version__}")
    print(f"{'case':20}{'flightd s':>10}{'DuckDB s':>10}{'speed-up':>10}{'CPU s of each':>15}{'MiB of each':>15}")
    cases = [(case, codec) for case in CASES for codec in ("snappy", "zstd") if args.only in f"{case}/{codec}"]
    speedups = [compare(args, source, case, codec) for case, codec in cases]
    if args.only in "memory":
        small, large = (ours(args, [source] * copies, "all_fields", "zstd", watch=True) for copies in (1, 10))
        print(f"peak MiB: {small.peak_mib:.0f}, and {large.peak_mib:.0f} with ten times the input")
    sys.exit(any(speedup < 1 for speedup in speedups))


if __name__ == "__main__":
    main()
