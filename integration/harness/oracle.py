"""DuckDB, from which expected answers come."""

from pathlib import Path

import duckdb


def open_oracle(lake: Path | None = None) -> duckdb.DuckDBPyConnection:
    """A connection in UTC, with a view of each Parquet file or folder directly in `lake`."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
    database.execute("set global timezone = 'UTC'")
    for path in lake.iterdir() if lake else []:
        if path.is_dir() or path.suffix == ".parquet":
            database.read_parquet(str(path / "**/*.parquet" if path.is_dir() else path)).create_view(path.stem)
    return database
