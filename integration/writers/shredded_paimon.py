"""Shredded maps by pypaimon, for the benchmark.

shredded_paimon.py write WAREHOUSE TABLE SOURCE ROWS      copies a folder's first rows into paimon.TABLE
shredded_paimon.py read WAREHOUSE TABLE ANSWER KEY...     times a read on one thread for each input line
"""

import sys
import time
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from pypaimon import CatalogFactory, Schema
from write_paimon import commit

MOST_SLOTS = 256


def shredding(column: str, slots: int, policy: str = "lru") -> dict[str, str]:
    """The table options that shred a map column."""
    prefix = f"fields.{column}.map."
    return {
        prefix + "storage-layout": "shared-shredding",
        prefix + "shared-shredding.max-columns": str(slots),
        prefix + "shared-shredding.column-placement-policy": policy,
    }


def write(catalog: Any, name: str, source: str, rows: str) -> None:
    """Uses as many slots as the widest row needs, as Paimon does from a writer's second file on."""
    data = ds.dataset(source).head(int(rows))
    offsets = data["tags"].combine_chunks().offsets
    slots = min(pc.max(pc.subtract(offsets[1:], offsets[:-1])).as_py(), MOST_SLOTS)
    options = {"file.format": "parquet", **shredding("tags", slots)}
    catalog.create_database("paimon", True)
    catalog.drop_table(name, True)
    catalog.create_table(name, Schema.from_pyarrow_schema(data.schema, options=options), False)
    commit(catalog.get_table(name), data)


def read(catalog: Any, name: str, answer: str, *keys: str) -> None:
    pa.set_cpu_count(1)
    pa.set_io_thread_count(1)
    reading = catalog.get_table(name).new_read_builder().with_projection(["rid", *(f"tags[{key!r}]" for key in keys)])
    for _ in sys.stdin:
        start = time.perf_counter()
        table = reading.new_read().to_arrow(reading.new_scan().plan().splits(), parallelism=1)
        seconds = time.perf_counter() - start
        if not Path(answer).exists():
            with pa.ipc.new_file(answer, table.schema) as out:
                out.write(table)
        print(seconds, flush=True)


if __name__ == "__main__":
    action, warehouse, table, *arguments = sys.argv[1:]
    (write if action == "write" else read)(
        CatalogFactory.create({"warehouse": warehouse}), f"paimon.{table}", *arguments
    )
