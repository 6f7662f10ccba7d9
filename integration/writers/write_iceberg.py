"""write_iceberg.py LAKE EXPECTED [KEY=VALUE...]: Iceberg tables by pyiceberg.

With properties, LAKE is a URI in S3 and gets one table.
"""

import sys
from pathlib import Path

import iceberg_deletes
import pyarrow as pa
import pyarrow.parquet as pq
from history import record, rows
from pyiceberg import transforms, types
from pyiceberg.catalog import Catalog
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import Table


def create(catalog: Catalog, name: str, schema: pa.Schema, version: int = 2) -> Table:
    location = f"{catalog.properties['warehouse']}/{name}"
    return catalog.create_table(("main", name), schema, location, properties={"format-version": str(version)})


def note(table: Table, expected: Path) -> None:
    record(expected, table.name()[-1], table.metadata.current_snapshot_id or 0, table.scan().to_arrow())


def write_evolving(table: Table, expected: Path) -> None:
    """Columns are dropped, renamed, added under an old name and widened, and the partitions change twice."""
    table.append(rows(0, 10))
    note(table, expected)
    with table.update_spec() as spec:
        spec.add_identity("kind").add_field("ts", transforms.DayTransform(), "ts_day")
    table.append(rows(10, 10))
    note(table, expected)
    with table.update_schema() as schema:
        schema.delete_column("local").rename_column("name", "title").rename_column("s.b", "c")
        schema.update_column("id", types.LongType()).update_column("f", types.DoubleType())
    with table.update_schema() as schema:
        schema.add_column("name", types.LongType())
    with table.update_spec() as spec:
        spec.remove_field("ts_day")
    for first in (20, 30):
        data = rows(first, 10).drop_columns("local").rename_columns({"name": "title"})
        inner = pa.StructArray.from_arrays(data["s"].chunk(0).flatten(), ["a", "c"])
        table.append(data.drop_columns("s").append_column("s", inner).append_column("name", [range(10)]))
        note(table, expected)
    table.delete("id = 2 or id = 17")
    note(table, expected)


def write_hidden(catalog: Catalog, expected: Path) -> None:
    """A table for each transform, without column statistics, so that only partitions can prune."""
    for name, column, transform in [
        ("bucket", "id", transforms.BucketTransform(8)),
        ("text_bucket", "name", transforms.BucketTransform(8)),
        ("truncate", "id", transforms.TruncateTransform(10)),
        ("month", "day", transforms.MonthTransform()),
        ("hour", "ts", transforms.HourTransform()),
        ("decimal", "price", transforms.IdentityTransform()),
    ]:
        table = create(catalog, f"hidden_{name}", rows(0, 1).schema)
        with table.transaction() as change:
            change.set_properties({"write.metadata.metrics.default": "none"})
            change.update_spec().add_field(column, transform, "part").commit()
        table.append(rows(0, 20))
        note(table, expected)


def write_imported(catalog: Catalog, lake: Path, expected: Path) -> None:
    """A file without field ids, whose column is renamed afterwards."""
    data = rows(0, 5).select(["id", "name"])
    table = create(catalog, "iceberg_imported", data.schema)
    pq.write_table(data, lake / "iceberg_imported/old.parquet")
    table.add_files([str(lake / "iceberg_imported/old.parquet")])
    with table.update_schema() as schema:
        schema.rename_column("name", "title")
    table.append(rows(5, 5).select(["id", "name"]).rename_columns({"name": "title"}))
    note(table, expected)


def main(lake: str, expected: Path, properties: dict[str, str]) -> None:
    warehouse = lake if properties else f"file://{lake}"
    catalog = SqlCatalog("test", uri="sqlite:///:memory:", warehouse=warehouse, **properties)
    catalog.create_namespace("main")
    write_evolving(create(catalog, "iceberg_v2", rows(0, 1).schema), expected)
    if not properties:
        write_evolving(create(catalog, "iceberg_v1", rows(0, 1).schema, version=1), expected)
        write_hidden(catalog, expected)
        write_imported(catalog, Path(lake), expected)
        create(catalog, "iceberg_empty", rows(0, 1).schema)
        iceberg_deletes.write(create(catalog, "iceberg_deletes", iceberg_deletes.COLUMNS), expected)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), dict(each.split("=", 1) for each in sys.argv[3:]))
