"""describe_iceberg.py TABLE FIELDS: metadata of version 3 for the files NAME-ROWS.parquet in a table's folder.

FIELDS is the schema's JSON, which may have types that pyiceberg lacks. As writers do, it counts
a variant's own null as a value, and gives bounds that are variants.
"""

import json
import sys
from pathlib import Path
from typing import Any

import fastavro

EMPTY_VARIANT_OBJECT = bytes([1, 0, 0, 2, 0, 0])


def record(name: str, **fields: Any) -> dict[str, Any]:
    return {"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]}


def write_avro(path: Path, schema: dict[str, Any], records: list[dict[str, Any]]) -> Path:
    with path.open("wb") as out:
        fastavro.writer(out, schema, records)
    return path


def write_manifest(root: Path, variants: list[int]) -> Path:
    by_column = {"null_value_counts": 0, "lower_bounds": EMPTY_VARIANT_OBJECT, "upper_bounds": EMPTY_VARIANT_OBJECT}
    file_schema = record(
        "data_file",
        file_path="string",
        file_format="string",
        partition=record("partition"),
        record_count="long",
        file_size_in_bytes="long",
        **{
            name: {"type": "array", "items": record(name, key="int", value="bytes" if value else "long")}
            for name, value in by_column.items()
        },
    )
    statistics = {name: [{"key": key, "value": value} for key in variants] for name, value in by_column.items()}
    entries = []
    for path in sorted(root.glob("*.parquet")):
        file = {"file_path": str(path), "file_format": "PARQUET", "partition": {}}
        sizes = {"record_count": int(path.stem.split("-")[-1]), "file_size_in_bytes": path.stat().st_size}
        entries.append({"status": 1, "data_file": file | sizes | statistics})
    return write_avro(root / "metadata/manifest.avro", record("entry", status="int", data_file=file_schema), entries)


def main(root: Path, fields: list[dict[str, Any]]) -> None:
    (root / "metadata").mkdir()
    manifest = write_manifest(root, [field["id"] for field in fields if field["type"] == "variant"])
    list_schema = record("manifest_file", manifest_path="string", sequence_number="long")
    listed = write_avro(
        root / "metadata/list.avro", list_schema, [{"manifest_path": str(manifest), "sequence_number": 1}]
    )
    metadata = {
        "format-version": 3,
        "location": str(root),
        "schemas": [{"type": "struct", "schema-id": 0, "fields": fields}],
        "current-schema-id": 0,
        "partition-specs": [{"spec-id": 0, "fields": []}],
        "snapshots": [{"snapshot-id": 1, "sequence-number": 1, "manifest-list": str(listed)}],
        "current-snapshot-id": 1,
    }
    (root / "metadata/v1.metadata.json").write_text(json.dumps(metadata))


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.loads(sys.argv[2]))
