from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

import pyarrow as pa
from adbc_driver_manager import AdbcStatusCode, OperationalError, ProgrammingError
from adbc_driver_manager.dbapi import Cursor

if TYPE_CHECKING:
    import pandas
    import polars


class Result:
    """The rows of a running query. They can be read once; closing early stops the query."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._reader = cursor.fetch_record_batch()
        self._unread = True
        self.schema: pa.Schema = self._reader.schema

    def __enter__(self) -> Result:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the query if it is still running."""
        self._unread = False
        self._cursor.close()

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        """Batches as they arrive, so that a result need not fit in memory."""
        if not self._unread:
            raise ProgrammingError("the result was read or closed already", status_code=AdbcStatusCode.INVALID_STATE)
        self._unread = False
        try:
            # The server keeps a slow stream alive with empty batches.
            yield from (batch for batch in self._reader if batch.num_rows)
        except (pa.ArrowException, OSError) as error:
            raise OperationalError(str(error), status_code=AdbcStatusCode.UNKNOWN) from error
        finally:
            self.close()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The Arrow PyCapsule interface, by which DuckDB, Polars and others stream a result."""
        return pa.RecordBatchReader.from_batches(self.schema, iter(self)).__arrow_c_stream__(requested_schema)

    def arrow(self) -> pa.Table:
        """All rows, as an Arrow table."""
        return pa.Table.from_batches(list(self), self.schema)

    def pandas(self) -> pandas.DataFrame:
        """All rows, as a pandas frame. A map becomes a dict."""
        return cast("pandas.DataFrame", self.arrow().to_pandas(maps_as_pydicts="lossy"))

    def polars(self) -> polars.DataFrame:
        """All rows, as a Polars frame."""
        import polars

        return polars.DataFrame(self.arrow())
