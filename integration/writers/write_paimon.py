"""write_paimon.py LAKE EXPECTED: Paimon tables by pypaimon, in LAKE/paimon.db."""

import sys
from pathlib import Path
from typing import Any

import pyarrow as pa
from history import record, rows
from pypaimon import CatalogFactory, Schema
from pypaimon.schema.data_types import AtomicType
from pypaimon.schema.schema_change import SchemaChange


def commit(table: Any, data: pa.Table, *, overwrite: bool = False) -> None:
    builder = table.new_batch_write_builder()
    if overwrite:
        builder = builder.overwrite()
    writer = builder.new_write()
    writer.write_arrow(data)
    builder.new_commit().commit(writer.prepare_commit())
    writer.close()


def write(catalog: Any, name: str, expected: Path, partitions: list[str]) -> None:
    def add(data: pa.Table, *, overwrite: bool = False) -> None:
        table = catalog.get_table(name)
        commit(table, data, overwrite=overwrite)
        reading = table.new_read_builder()
        contents = reading.new_read().to_arrow(reading.new_scan().plan().splits())
        record(expected, name, table.snapshot_manager().get_latest_snapshot().id, contents)

    options = {"file.format": "parquet", "metadata.stats-mode": "full"}
    catalog.create_table(name, Schema.from_pyarrow_schema(rows(0, 1).schema, partitions, options=options), False)
    add(rows(0, 12))
    add(rows(0, 10), overwrite=True)
    add(rows(10, 10))
    changes = [
        SchemaChange.drop_column("local"),
        SchemaChange.rename_column("name", "title"),
        SchemaChange.add_column("name", AtomicType("BIGINT")),
        SchemaChange.update_column_type("id", AtomicType("BIGINT")),
    ]
    catalog.alter_table(name, changes)
    for first in (20, 30):
        data = rows(first, 10).drop_columns("local").rename_columns({"name": "title"})
        add(data.set_column(0, "id", data["id"].cast(pa.int64())).append_column("name", [range(10)]))


def main(lake: Path, expected: Path) -> None:
    catalog = CatalogFactory.create({"warehouse": str(lake)})
    catalog.create_database("paimon", False)
    write(catalog, "paimon.plain", expected, [])
    write(catalog, "paimon.partitioned", expected, ["kind", "day"])
    data = rows(0, 2).select(["id", "name"])
    catalog.create_table("paimon.empty", Schema.from_pyarrow_schema(data.schema), False)
    catalog.create_table("paimon.orc", Schema.from_pyarrow_schema(data.schema, options={"file.format": "orc"}), False)
    commit(catalog.get_table("paimon.orc"), data)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
