#!/usr/bin/env python3
"""DuckDB behind Arrow Flight, with flightd's command line: the peer that versus.py measures.

    duckdb_server.py serve LAKE --listen 127.0.0.1:0 [--threads N]

Batches go from DuckDB to gRPC in C++; Python only starts each query. The two settings in do_get let
DuckDB scan on every thread while it streams, which makes it about 1.5 times as fast as its defaults.
"""

import argparse
from pathlib import Path

import duckdb
import pyarrow as pa
from pyarrow import flight


def open_lake(lake: Path | str, threads: int | None = None) -> duckdb.DuckDBPyConnection:
    """A DuckDB connection with a view for each Parquet file or folder directly in `lake`."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.execute("set global parquet_metadata_cache = true")
    if threads:
        database.execute(f"set threads = {threads}")
    for path in Path(lake).iterdir():
        if path.is_dir() or path.suffix == ".parquet":
            files = path / "**/*.parquet" if path.is_dir() else path
            database.execute(f"""create view "{path.stem}" as from read_parquet('{files}')""")
    return database


def last_field(message: bytes) -> bytes:
    """The payload of a protobuf message's last field; all must be length-delimited."""
    at = 0
    while at < len(message):
        at, size, shift = at + 1, 0, 0
        while True:
            byte, at = message[at], at + 1
            size, shift = size | (byte & 127) << shift, shift + 7
            if byte < 128:
                break
        payload, at = message[at : at + size], at + size
    return payload


class Peer(flight.FlightServerBase):
    def __init__(self, address: str, database: duckdb.DuckDBPyConnection) -> None:
        super().__init__(f"grpc://{address}")
        self.database = database

    def get_flight_info(self, context: object, descriptor: flight.FlightDescriptor) -> flight.FlightInfo:
        sql = last_field(last_field(descriptor.command))
        return flight.FlightInfo(pa.schema([]), descriptor, [flight.FlightEndpoint(sql, [])], -1, -1)

    def do_get(self, context: object, ticket: flight.Ticket) -> flight.RecordBatchStream:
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
