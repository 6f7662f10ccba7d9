"""read_paimon.py LAKE OUT TABLE...: what pypaimon reads from tables of LAKE, as OUT/TABLE.arrow.

A TABLE is SCHEMA.NAME. With =COLUMN:VALUE after it, only the rows with that text or number are read.
"""

import sys
from pathlib import Path

import pyarrow as pa
from pypaimon import CatalogFactory


def main(lake: str, out: Path, wanted: list[str]) -> None:
    catalog = CatalogFactory.create({"warehouse": lake})
    for request in wanted:
        name, _, condition = request.partition("=")
        reading = catalog.get_table(name).new_read_builder()
        if condition:
            column, value = condition.split(":")
            equal = reading.new_predicate_builder().equal(column, int(value) if value.isdigit() else value)
            reading = reading.with_filter(equal)
        rows = reading.new_read().to_arrow(reading.new_scan().plan().splits())
        with pa.ipc.new_stream(str(out / f"{request}.arrow"), rows.schema) as stream:
            stream.write_table(rows)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
