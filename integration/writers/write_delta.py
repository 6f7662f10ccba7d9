"""write_delta.py LAKE EXPECTED: Delta tables by the deltalake package."""

import sys
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake
from history import record, rows


def write(path: Path, expected: Path, partitions: list[str]) -> None:
    def note() -> DeltaTable:
        table = DeltaTable(path)
        contents = QueryBuilder().register("t", table).execute("select * from t").read_all()
        record(expected, path.name, table.version(), pa.table(contents))
        return table

    for first in (0, 10, 20):
        write_deltalake(path, rows(first, 10), mode="append", partition_by=partitions)
        table = note()
    table.delete("id % 5 = 2 and id < 20")
    note().create_checkpoint()
    write_deltalake(path, rows(30, 10).append_column("added", [range(10)]), mode="append", schema_mode="merge")
    note().update({"name": "'changed'"}, predicate="id = 21")
    note()


def main(lake: Path, expected: Path) -> None:
    write(lake / "delta_plain", expected, [])
    write(lake / "delta_partitioned", expected, ["kind", "day"])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
