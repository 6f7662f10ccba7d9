"""adopt.py LAKE OUT: copies of a lake's files as the tables of OUT/delta.db and OUT/iceberg.db."""

import shutil
import sys
from pathlib import Path

import pyarrow.parquet as pq
from deltalake import convert_to_deltalake
from pyiceberg.catalog.sql import SqlCatalog


def main(lake: Path, out: Path) -> None:
    catalog = SqlCatalog("bench", uri="sqlite:///:memory:", warehouse=f"file://{out}")
    catalog.create_namespace("iceberg")
    for source in filter(Path.is_dir, lake.iterdir()):
        convert_to_deltalake(shutil.copytree(source, out / "delta.db" / source.name))
        folder = shutil.copytree(source, out / "iceberg.db" / source.name)
        files = sorted(map(str, folder.glob("*.parquet")))
        catalog.create_table(("iceberg", source.name), pq.read_schema(files[0]), f"file://{folder}").add_files(files)


if __name__ == "__main__":
    main(*(Path(each).resolve() for each in sys.argv[1:]))
