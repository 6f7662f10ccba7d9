"""Proves what a query reads, by ruining the rest."""

from pathlib import Path

import pyarrow.parquet as pq


def copy_only(leaves: tuple[str, ...], source: Path, target: Path) -> None:
    """Copy a Parquet file, and overwrite the pages of the leaves whose paths begin in another way."""
    data, meta = bytearray(source.read_bytes()), pq.read_metadata(source)
    for group in map(meta.row_group, range(meta.num_row_groups)):
        for chunk in map(group.column, range(meta.num_columns)):
            if not chunk.path_in_schema.startswith(leaves):
                start = chunk.dictionary_page_offset or chunk.data_page_offset
                data[start : start + chunk.total_compressed_size] = b"\xff" * chunk.total_compressed_size
    target.write_bytes(data)
