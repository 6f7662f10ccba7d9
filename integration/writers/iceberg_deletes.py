"""Commits that pyiceberg cannot write: delete files, deletion vectors and format version 3.

pyiceberg reads back those by position. What equality deletes leave is worked out here.
"""

import json
import struct
import time
import zlib
from pathlib import Path
from typing import Any

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
from history import record
from pyiceberg.table import StaticTable, Table
from pyroaring import BitMap

COLUMNS = pa.schema({"id": pa.int64(), "part": pa.string(), "note": pa.string()})
FIELD_IDS = {"id": 1, "part": 2, "note": 3, "file_path": 2147483546, "pos": 2147483545}
VECTOR_FIELDS = [
    ("referenced_data_file", "string", 143),
    ("content_offset", "long", 144),
    ("content_size_in_bytes", "long", 145),
]
DATA, POSITIONS, KEYS = range(3)

Record = dict[str, Any]


def local(uri: str) -> Path:
    return Path(uri.removeprefix("file://"))


def read_avro(uri: str) -> tuple[Any, list[Any]]:
    with local(uri).open("rb") as file:
        reader = fastavro.reader(file)
        return json.loads(reader.metadata["avro.schema"]), list(reader)


class Committer:
    """Adds snapshots to a table that pyiceberg began, whose spec 0 has no fields and whose spec 1 has `part`."""

    def __init__(self, table: Table) -> None:
        self.root, self.path = local(table.location()), local(table.metadata_location)
        self.metadata = json.loads(self.path.read_text())
        self.list_schema, self.manifests = read_avro(self.metadata["snapshots"][-1]["manifest-list"])
        self.entry_schema, entries = read_avro(self.manifests[0]["manifest_path"])
        self.file_fields = self.entry_schema["fields"][-1]["type"]["fields"]
        self.file_fields += [
            {"name": n, "type": ["null", t], "default": None, "field-id": i} for n, t, i in VECTOR_FIELDS
        ]
        self.first_files = {each["data_file"]["partition"]["part"]: each["data_file"]["file_path"] for each in entries}
        self.made = 100

    def new_path(self, pattern: str) -> Path:
        self.made += 1
        return self.root / pattern.format(self.made)

    def parquet(self, content: int, part: str | None, columns: Record, **more: Any) -> Record:
        table, path = pa.table(columns), self.new_path("data/{}.parquet")
        fields = [field.with_metadata({"PARQUET:field_id": str(FIELD_IDS[field.name])}) for field in table.schema]
        pq.write_table(table.cast(pa.schema(fields)), path)
        return self.describe(content, part, path, len(table), "PARQUET") | more

    def vector(self, part: str, data_file: str, positions: list[int]) -> Record:
        body = bytes.fromhex("D1D33964") + struct.pack("<qi", 1, 0) + BitMap(positions).serialize()
        blob = struct.pack(">I", len(body)) + body + struct.pack(">I", zlib.crc32(body))
        properties = {"referenced-data-file": data_file, "cardinality": str(len(positions))}
        about = {"type": "deletion-vector-v1", "fields": [], "snapshot-id": -1, "sequence-number": -1}
        footer = json.dumps({"blobs": [about | {"offset": 4, "length": len(blob), "properties": properties}]}).encode()
        path = self.new_path("data/{}.puffin")
        path.write_bytes(b"PFA1" + blob + b"PFA1" + footer + struct.pack("<ii", len(footer), 0) + b"PFA1")
        place = {"referenced_data_file": data_file, "content_offset": 4, "content_size_in_bytes": len(blob)}
        return self.describe(POSITIONS, part, path, len(positions), "PUFFIN") | place

    @staticmethod
    def describe(content: int, part: str | None, path: Path, count: int, kind: str) -> Record:
        return {
            "content": content,
            "file_path": f"file://{path}",
            "file_format": kind,
            "partition": {} if part is None else {"part": part},
            "record_count": count,
            "file_size_in_bytes": path.stat().st_size,
        }

    def manifest(self, file: Record, snapshot: int, sequence: int) -> Record:
        schema, path = json.loads(json.dumps(self.entry_schema)), self.new_path("metadata/{}.avro")
        if not file["partition"]:
            next(f for f in schema["fields"][-1]["type"]["fields"] if f["name"] == "partition")["type"]["fields"] = []
        with path.open("wb") as out:
            fastavro.writer(out, schema, [{"status": 1, "data_file": file}])
        numbers = {"sequence_number": sequence, "min_sequence_number": sequence, "added_snapshot_id": snapshot}
        place = {"manifest_path": f"file://{path}", "manifest_length": path.stat().st_size, "partitions": None}
        kind = {"partition_spec_id": len(file["partition"]), "content": min(file["content"], 1)}
        return {**self.manifests[-1], **numbers, **place, **kind}

    def commit(self, *files: Record) -> int:
        metadata, now, path = self.metadata, int(time.time() * 1000), self.new_path("metadata/{}.avro")
        snapshot, sequence = self.made, metadata["last-sequence-number"] + 1
        self.manifests = [self.manifest(file, snapshot, sequence) for file in files] + self.manifests
        with path.open("wb") as out:
            fastavro.writer(out, self.list_schema, self.manifests)
        stamp = {"snapshot-id": snapshot, "timestamp-ms": now}
        metadata["snapshots"].append(stamp | {"sequence-number": sequence, "manifest-list": f"file://{path}"})
        metadata["snapshot-log"].append(stamp)
        metadata["refs"]["main"]["snapshot-id"] = metadata["current-snapshot-id"] = snapshot
        metadata["last-sequence-number"] = sequence
        self.path = self.new_path("metadata/{:05}-next.metadata.json")
        self.path.write_text(json.dumps(metadata))
        return snapshot

    def read_back(self) -> pa.Table:
        return StaticTable.from_metadata(str(self.path)).scan().to_arrow()


def write(table: Table, expected: Path) -> None:
    with table.update_spec() as spec:
        spec.add_identity("part")
    notes = ["x", None, "y", "z", "x", None] * 2
    table.append(pa.table({"id": range(12), "part": ["a"] * 6 + ["b"] * 6, "note": notes}))
    c = Committer(table)
    a, b = c.first_files["a"], c.first_files["b"]

    # Positions apply to a file of their own commit too.
    fresh = c.parquet(DATA, "a", {"id": [20, 21], "part": ["a", "a"], "note": ["x", "x"]})
    paths = sorted([(a, 0), (fresh["file_path"], 1)])
    several = c.parquet(POSITIONS, "a", {"file_path": [p for p, _ in paths], "pos": [n for _, n in paths]})
    snapshot = c.commit(fresh, several, c.parquet(POSITIONS, "b", {"file_path": [b], "pos": [2]}))
    record(expected, "iceberg_deletes", snapshot, c.read_back())

    c.metadata |= {"format-version": 3, "next-row-id": 0}
    snapshot = c.commit(c.vector("b", b, [2, 3]))
    left = c.read_back()
    assert sorted(left["id"].to_pylist()) == [1, 2, 3, 4, 5, 6, 7, 10, 11, 20]
    record(expected, "iceberg_deletes", snapshot, left)

    # Keys spare the rows of their own commit and of other partitions, and NULL equals NULL.
    again = {"id": [3, 30], "part": ["a", "a"], "note": ["again", None]}
    by_id = c.parquet(KEYS, "a", {"id": [3, 6]}, equality_ids=[1])
    everywhere = c.parquet(KEYS, None, {"note": [None, "y"]}, equality_ids=[3])
    snapshot = c.commit(c.parquet(DATA, "a", again), by_id, everywhere)
    kept = [row for row in left.to_pylist() if row["id"] in (4, 6, 10, 20)] + pa.table(again).to_pylist()
    record(expected, "iceberg_deletes", snapshot, pa.Table.from_pylist(kept, COLUMNS))

    # A dropped column goes on deleting, and a new one has a default.
    added = {"id": 4, "name": "added", "type": "int", "required": False, "initial-default": 7}
    fields = [*c.metadata["schemas"][0]["fields"][:2], added]
    c.metadata["schemas"].append({"type": "struct", "schema-id": 1, "fields": fields})
    c.metadata |= {"current-schema-id": 1, "last-column-id": 4}
    for each in c.metadata["snapshots"]:
        each["schema-id"] = 0
    final = pa.Table.from_pylist(kept, COLUMNS).drop_columns("note")
    record(
        expected, "iceberg_deletes", c.commit(), final.append_column("added", pa.array([7] * len(final), pa.int32()))
    )
