"""What the tests of folders, table formats and S3 share."""

import json
import os
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import flight

from bench.wire import command
from harness import ROOT, Server, leave_out


def write(path: Path, columns: pa.Table | Mapping[str, Any], **options: Any) -> Path:
    """Write a Parquet file, and the folders above it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, **options)
    return path


def configured(folder: Path, toml: str = "") -> tuple[str, str]:
    """The flags of a server that lists for every query, with further configuration."""
    path = folder / "_flightd.toml"
    path.write_text(f'metadata_ttl = "0s"\n{toml}')
    return "--config", str(path)


def rows(server: Server, sql: str) -> list[tuple[Any, ...]]:
    table = server.query(sql)
    return list(zip(*(column.to_pylist() for column in table.columns)))


def values(server: Server, sql: str) -> list[Any]:
    """The only column of an answer."""
    return [value for (value,) in rows(server, sql)]


def failure(server: Server, sql: str) -> str:
    """The message with which a query fails."""
    try:
        answer = server.query(sql)
    except (pa.ArrowException, OSError) as error:
        return str(error)
    raise AssertionError(f"{sql} gave {answer.to_pylist()[:5]} and no error")


def ticket_for(server: Server, sql: str) -> flight.Ticket:
    return server.client.get_flight_info(flight.FlightDescriptor.for_command(command(sql))).endpoints[0].ticket


def scans(operator: Mapping[str, Any]) -> Iterator[Any]:
    if "scan" in operator:
        yield operator["scan"]
    for each in operator.get("inputs", []):
        yield from scans(each)


def work(server: Server, sql: str) -> Any:
    """What the scan with the most files read and skipped."""
    return max(scans(server.analyze(sql)["plan"]), key=lambda scan: scan["files"])


def files_opened(server: Server, sql: str) -> int:
    scan = work(server, sql)
    return int(scan["files"] - scan["files_skipped"])


def run_writer(script: str, *arguments: object, env: Mapping[str, str] | None = None) -> None:
    """Run a script of integration/writers, whose packages have an environment of their own."""
    python = Path(os.environ.get("FLIGHTD_WRITERS_PYTHON", ROOT / ".tools/writers/bin/python"))
    if not python.exists():
        leave_out("deltalake, pyiceberg and pypaimon (make tools)")
    argv: list[str | Path] = [python, ROOT / "integration/writers" / script, *map(str, arguments)]
    subprocess.run(argv, check=True, env=dict(os.environ if env is None else env, AWS_EC2_METADATA_DISABLED="true"))


class Commit(NamedTuple):
    version: int
    time: str  # shortly after it
    contents: pa.Table


def history(expected: Path, table: str) -> list[Commit]:
    """What a table's writer read back after each of its commits."""
    notes = map(json.loads, (expected / f"{table}.jsonl").read_text().splitlines())
    return [
        Commit(**note, contents=pa.ipc.open_file(expected / f"{table}@{note['version']}.arrow").read_all())
        for note in notes
    ]
