#!/usr/bin/env python3
"""DuckDB behind Arrow Flight, with flightd's command line: the peer that versus.py measures.

    duckdb_server.py serve LAKE --listen 127.0.0.1:0 [--threads N]

Batches go from DuckDB to gRPC in C++; Python only starts each query. The two settings in do_get let
DuckDB scan on every thread while it streams, which makes it about 1.5 times as fast as its defaults.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from pyarrow import flight

from wire import field, fields, packed


def open_lake(lake: Path | str, threads: int | None = None) -> duckdb.DuckDBPyConnection:
    """A DuckDB connection with a view for each Parquet file or folder directly in `lake`."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.execute("set global parquet_metadata_cache = true")
    if threads:
        database.execute(f"set threads = {threads}")
    for path in Path(lake).glob("[!._]*"):
        if path.is_dir() or path.suffix == ".parquet":
            files = path / "**/*.parquet" if path.is_dir() else path
            database.execute(f"""create view "{path.stem}" as from read_parquet('{files}')""")
    return database


def payload(message: bytes) -> bytes:
    """The SQL text or the handle within a Flight SQL command."""
    return fields(fields(message)[2])[1]


class Peer(flight.FlightServerBase):
    def __init__(self, address: str, database: duckdb.DuckDBPyConnection) -> None:
        super().__init__(f"grpc://{address}")
        self.database = database
        self.prepared: dict[bytes, duckdb.DuckDBPyConnection] = {}
        self.bound: dict[bytes, str] = {}

    def do_action(self, context: object, action: flight.Action) -> Iterator[bytes]:
        """CreatePreparedStatement: each statement keeps a connection on which DuckDB has prepared it."""
        handle = b"prepared %d" % len(self.prepared)
        self.prepared[handle] = self.database.cursor()
        self.prepared[handle].execute(f"prepare statement as {payload(action.body.to_pybytes()).decode()}")
        yield packed(b"ActionCreatePreparedStatementResult", field(1, handle))

    def do_put(self, context: object, descriptor: flight.FlightDescriptor, reader: Any, writer: Any) -> None:
        """Binds one row of integers."""
        self.bound[payload(descriptor.command)] = ", ".join(f"{column[0].as_py():d}" for column in reader.read_all())

    def get_flight_info(self, context: object, descriptor: flight.FlightDescriptor) -> flight.FlightInfo:
        sql = payload(descriptor.command)
        return flight.FlightInfo(pa.schema([]), descriptor, [flight.FlightEndpoint(sql, [])], -1, -1)

    def do_get(self, context: object, ticket: flight.Ticket) -> flight.RecordBatchStream:
        if prepared := self.prepared.get(ticket.ticket):
            result = prepared.execute(f"execute statement({self.bound[ticket.ticket]})")
            return flight.RecordBatchStream(result.to_arrow_reader(32_768))
        cursor = self.database.cursor()
        cursor.execute("set streaming_buffer_size = '128MB'; set preserve_insertion_order = false")
        result = cursor.execute(ticket.ticket.decode())
        return flight.RecordBatchStream(result.to_arrow_reader(32_768))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("verb", choices=["serve"])
    parser.add_argument("lake")
    parser.add_argument("--listen", default="127.0.0.1:0")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    peer = Peer(args.listen, open_lake(args.lake, args.threads))
    print(f"listening on grpc://127.0.0.1:{peer.port}", flush=True)
    peer.serve()
