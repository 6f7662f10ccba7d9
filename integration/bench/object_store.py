#!/usr/bin/env python3
"""Time the map suite in S3 with a delay on every request, and as Delta and Iceberg tables on disk.

    object_store.py LAKE --flightd ./flightd --weed .tools/bin/weed --writers .tools/writers/bin/python

LAKE is from make_map_lake.py. In S3, a key_1 case may take twice its local time plus 150 ms. A table
format may take a tenth more than the same files as a folder. SeaweedFS and the proxy share the cores.
"""

import argparse
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from seaweed import Proxy, Seaweed, s3_section
from versus import map_cases
from wire import Server, difference


def medians_ms(runs: int, *contestants: tuple[Server, str]) -> list[float]:
    """Checks that the answers agree, and lets the contestants take turns."""
    want, *others = (server.table(sql) for server, sql in contestants)
    for got in others:
        if wrong := difference(got, want, ordered=False):
            sys.exit(f"{contestants[0][1]}: wrong answer: {wrong}")
    turns = [[server.seconds(sql) for server, sql in contestants] for _ in range(runs)]
    return [1e3 * statistics.median(times) for times in zip(*turns)]


def in_s3(args: argparse.Namespace, local: Server, scratch: Path) -> None:
    with Seaweed(args.weed) as seaweed, Proxy(seaweed, args.delay / 1e3) as proxy:
        seaweed.files.create_dir("bucket")
        seaweed.upload(args.lake, "bucket/lake")
        (scratch / "s3.toml").write_text(s3_section(proxy.endpoint))
        with Server(shlex.split(args.flightd), "s3://bucket/lake", "--config", str(scratch / "s3.toml")) as remote:
            print(f"{'case':28}{'local ms':>10}{'S3 ms':>10}{'allowed':>10}{'requests':>10}{'KiB':>10}")
            for name, sql in map_cases(args.lake):
                if re.search("key_(1|missing)$", name):
                    near, far = medians_ms(args.runs, (local, sql), (remote, sql))
                    proxy.requests.clear()
                    remote.seconds(sql)
                    sizes = [each.size for each in proxy.requests if "list-type" not in each.path]
                    figures = near, far, 2 * near + 150, len(sizes), sum(sizes) / 1024
                    print(f"{name:28}" + "".join(f"{figure:10.0f}" for figure in figures), flush=True)


def as_formats(args: argparse.Namespace, local: Server, scratch: Path) -> None:
    adopt = Path(__file__).parents[1] / "writers/adopt.py"
    subprocess.run([args.writers, adopt, args.lake, scratch / "formats"], check=True)
    with Server(shlex.split(args.flightd), scratch / "formats") as formats:
        print(f"{'case':28}{'folder ms':>10}{'Delta':>10}{'Iceberg':>10}")
        for name, sql in map_cases(args.lake):
            if name.endswith("key_1"):
                each = [(formats, sql.replace(" from ", f" from {kind}.")) for kind in ("delta", "iceberg")]
                folder, delta, iceberg = medians_ms(args.runs, (local, sql), *each)
                print(f"{name:28}{folder:10.1f}{delta / folder:9.2f}x{iceberg / folder:9.2f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lake", type=Path)
    parser.add_argument("--flightd", required=True, help="the program, with any leading arguments")
    parser.add_argument("--weed", help="SeaweedFS, for the figures in S3")
    parser.add_argument("--writers", help="a Python with deltalake and pyiceberg, for the figures of table formats")
    parser.add_argument("--delay", type=float, default=30, help="milliseconds added to every request")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    if not (args.weed or args.writers):
        parser.error("give --weed, --writers or both")
    with tempfile.TemporaryDirectory() as scratch, Server(shlex.split(args.flightd), args.lake) as local:
        if args.weed:
            in_s3(args, local, Path(scratch))
        if args.writers:
            as_formats(args, local, Path(scratch))


if __name__ == "__main__":
    main()
