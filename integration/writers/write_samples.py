"""write_samples.py FOLDER ZIP: one small table of each format, for integration/faults/testdata.

Their metadata is not compressed, so that a fuzzer's changes reach the parsers.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import iceberg_deletes
import pyarrow.parquet as pq
import write_delta
import write_paimon
from history import rows
from pyiceberg import transforms
from pyiceberg.catalog.sql import SqlCatalog
from pypaimon import CatalogFactory, Schema


def write_iceberg(lake: Path, expected: Path) -> None:
    catalog = SqlCatalog("test", uri="sqlite:///:memory:", warehouse=f"file://{lake}")
    catalog.create_namespace("main")
    plain = {"write.avro.compression-codec": "null"}
    table = catalog.create_table("main.iceberg", rows(0, 1).schema, f"file://{lake}/iceberg", properties=plain)
    with table.update_spec() as spec:
        spec.add_field("id", transforms.BucketTransform(2)).add_field("ts", transforms.MonthTransform())
    table.append(rows(0, 12))
    deletes = catalog.create_table("main.deletes", iceberg_deletes.COLUMNS, f"file://{lake}/deletes", properties=plain)
    iceberg_deletes.write(deletes, expected)
    for folder in "iceberg", "deletes":
        for superseded in sorted((lake / folder).glob("metadata/*.metadata.json"))[:-1]:
            superseded.unlink()


def write_paimon_table(lake: Path) -> None:
    catalog = CatalogFactory.create({"warehouse": str(lake)})
    catalog.create_database("paimon", False)
    options = {"file.format": "parquet", "metadata.stats-mode": "full"}
    catalog.create_table("paimon.t", Schema.from_pyarrow_schema(rows(0, 1).schema, ["day"], options=options), False)
    for first in 0, 4:
        write_paimon.commit(catalog.get_table("paimon.t"), rows(first, 4))


def main(lake: Path, archive: Path) -> None:
    lake.mkdir()
    with tempfile.TemporaryDirectory() as expected:
        write_delta.write(lake / "delta", Path(expected), [])
        write_iceberg(lake, Path(expected))
    write_paimon_table(lake)
    pq.write_to_dataset(rows(0, 12), lake / "folder", ["day"], basename_template="part-{i}")
    shutil.make_archive(str(archive.with_suffix("")), "zip", lake)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
