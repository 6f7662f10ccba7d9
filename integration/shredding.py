"""What the tests of `flightd shred` and `flightd inspect` share."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from harness import program

TEXT_MAP = pa.map_(pa.string(), pa.string())


def flightd(*arguments: object, fails: bool = False) -> str:
    """Runs a command, and returns what it prints: its error, if it is to fail."""
    done = subprocess.run([program(), *map(str, arguments)], capture_output=True, text=True, timeout=300, check=False)
    if done.returncode != fails:
        raise AssertionError(f"exit status {done.returncode}: {done.stdout}{done.stderr}")
    return done.stderr if fails else done.stdout


def shred(lake: Path | str, source: str, target: str, *flags: object, fails: bool = False) -> str:
    """Runs `flightd shred`."""
    return flightd("shred", "--lake", lake, source, target, *flags, fails=fails)


def contents(folder: Path) -> dict[Path, bytes | None]:
    """All that lies below a folder, hidden or not."""
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


@dataclass
class Layout:
    """A file's shredding metadata, decoded as Paimon specifies it."""

    width: int
    slots: dict[str, list[int]]
    overflowing: set[str]

    @staticmethod
    def of(file: Path, column: str) -> "Layout":
        """The layout of a column."""
        stored = pq.read_schema(file).field(column).metadata
        entry = {name.decode().rsplit(".", 1)[-1]: value.decode() for name, value in stored.items()}
        packed, size = entry["field-dict"].encode("latin-1"), int(entry["field-dict-original-size"])
        names = {n: key for key, n in json.loads(pa.decompress(packed, size, "zstd", asbytes=True)).items()}
        slots = {names[int(n)]: held for n, held in json.loads(entry["field-columns"]).items()}
        return Layout(int(entry["num-columns"]), slots, {names[n] for n in json.loads(entry["overflow-set"])})
