"""Start a Flight SQL server, send it statements with plain pyarrow.flight, and compare answers."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import flight

os.environ.setdefault("ACERO_ALIGNMENT_HANDLING", "ignore")  # gRPC buffers are rarely aligned

TYPE_URL = b"type.googleapis.com/arrow.flight.protocol.sql."


def field(number: int, payload: bytes) -> bytes:
    """One length-delimited protobuf field."""
    out, size = bytearray([number << 3 | 2]), len(payload)
    while size > 127:
        out.append(size & 127 | 128)
        size >>= 7
    return bytes(out) + bytes([size]) + payload


def fields(message: bytes) -> dict[int, bytes]:
    """The length-delimited fields of a protobuf message, by number. Others must be varints."""
    found, at = {}, 0
    while at < len(message):
        tag, at, size, shift = message[at], at + 1, 0, 0
        while True:
            byte, at = message[at], at + 1
            size, shift = size | (byte & 127) << shift, shift + 7
            if byte < 128:
                break
        if tag & 7 == 2:
            found[tag >> 3], at = message[at : at + size], at + size
    return found


def packed(name: bytes, body: bytes) -> bytes:
    """A Flight SQL message in a protobuf Any."""
    return field(1, TYPE_URL + name) + field(2, body)


def command(statement: str | bytes) -> bytes:
    """The Flight SQL command for SQL text (str) or a binary Substrait plan (bytes)."""
    if isinstance(statement, str):
        name, body = b"CommandStatementQuery", field(1, statement.encode())
    else:
        name, body = b"CommandStatementSubstraitPlan", field(1, field(1, statement))
    return packed(name, body)


class Server:
    """Runs `PROGRAM serve LAKE --listen 127.0.0.1:0 FLAGS` for the length of a with block."""

    def __init__(self, program: list[str], lake: Path | str, *flags: str) -> None:
        self.log = tempfile.NamedTemporaryFile("w+")  # noqa: SIM115 - lives as long as the server
        argv = [*program, "serve", str(lake), "--listen", "127.0.0.1:0", *flags]
        self.process = subprocess.Popen(argv, stdout=self.log, stderr=subprocess.STDOUT)
        deadline = time.monotonic() + 30
        while not (ready := re.search(r"grpc://127\.0\.0\.1:[1-9]\d*", self.output())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"the server did not start: {self.output()[-300:]}")
            time.sleep(0.02)
        self.uri = ready.group()
        self.client = flight.connect(self.uri)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def output(self) -> str:
        return Path(self.log.name).read_text()

    def streams(self, statement: str | bytes, timeout: float = 300) -> Iterator[flight.FlightStreamReader]:
        options = flight.FlightCallOptions(timeout=timeout)
        descriptor = flight.FlightDescriptor.for_command(command(statement))
        for endpoint in self.client.get_flight_info(descriptor, options).endpoints:
            yield self.client.do_get(endpoint.ticket, options)

    def table(self, statement: str | bytes, timeout: float = 300) -> pa.Table:
        table = pa.concat_tables(stream.read_all() for stream in self.streams(statement, timeout))
        if banned := re.search(r"dictionary<|_view\b|halffloat", str(table.schema.types)):
            raise TypeError(f"a result type that drivers cannot read: {banned.group()}")
        return table

    def seconds(self, statement: str | bytes) -> float:
        """Wall time from sending the statement to receiving its last batch."""
        start = time.perf_counter()
        for stream in self.streams(statement):
            for _ in stream:
                pass
        return time.perf_counter() - start

    def prepare(self, sql: str) -> bytes:
        """The handle of a new prepared statement."""
        request = packed(b"ActionCreatePreparedStatementRequest", field(1, sql.encode()))
        (result,) = self.client.do_action(("CreatePreparedStatement", request))
        return fields(fields(result.body.to_pybytes())[2])[1]

    def run_prepared(self, handle: bytes, parameters: pa.RecordBatch) -> tuple[pa.Table, float]:
        """The answer and the wall time, by the three calls that drivers make."""
        start = time.perf_counter()
        descriptor = flight.FlightDescriptor.for_command(packed(b"CommandPreparedStatementQuery", field(1, handle)))
        writer, replies = self.client.do_put(descriptor, parameters.schema)
        writer.write_batch(parameters)
        writer.done_writing()
        replies.read()
        writer.close()
        (endpoint,) = self.client.get_flight_info(descriptor).endpoints
        return self.client.do_get(endpoint.ticket).read_all(), time.perf_counter() - start

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


def is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def canonical(table: pa.Table, select: str) -> pa.Table:
    """Run `select` over the table with numbers as doubles, the rest as text, and map entries sorted."""
    rows = table.rename_columns([f"c{i}" for i in range(table.num_columns)])
    columns: list[str] = []
    for name, kind in zip(rows.column_names, rows.schema.types):
        if is_number(kind):
            value = f"{name}::double"
        elif pa.types.is_map(kind):
            value = f"if({name} is null, null, hash(list_sort(map_entries({name})))::varchar)"
        elif pa.types.is_timestamp(kind) and kind.unit == "ns":
            rows = rows.set_column(len(columns), name, rows[name].cast(pa.int64()))
            value = f"{name}::varchar"
        elif pa.types.is_date(kind) or pa.types.is_timestamp(kind):
            value = f"(epoch_us({name})::hugeint * 1000)::varchar"
        else:
            value = f"{name}::varchar"
        columns.append(f"{value} as {name}")
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        database.register("answer", rows)
        return pa.table(database.sql(f"{select} from (select {', '.join(columns)} from answer) t"))


def in_order(table: pa.Table) -> pa.Table:
    """Sorted by text columns first, so that rounding in a number rarely moves a row."""
    keys = sorted(table.schema, key=lambda column: is_number(column.type))
    return table.sort_by([(column.name, "ascending") for column in keys])


def is_ordered(sql: str) -> bool:
    """Whether the outermost query has an ORDER BY."""
    while (outer := re.sub(r"\([^()]*\)", "", sql)) != sql:
        sql = outer
    return bool(re.search(r"order\s+by", sql, re.I))


def difference(got: pa.Table, want: pa.Table, tolerance: float = 1e-6, ordered: bool = False) -> str | None:
    """None if both tables hold the same rows, in any order unless `ordered`; else what differs. Names are ignored."""
    if got.shape != want.shape:
        return f"{got.shape} rows and columns, expected {want.shape}"
    exact = [is_number(kind) and not pa.types.is_floating(kind) for kind in want.schema.types]
    if any(e and pa.types.is_floating(kind) for e, kind in zip(exact, got.schema.types)):
        return "a float where an integer or a decimal is expected"
    if not ordered and canonical(got, "select sum(hash(t))").equals(canonical(want, "select sum(hash(t))")):
        return None
    got, want = canonical(got, "select *"), canonical(want, "select *")
    if not ordered:
        got, want = in_order(got), in_order(want)
    for index, (a, b) in enumerate(zip(got.columns, want.columns)):
        if not pc.is_null(a).equals(pc.is_null(b)):
            return f"column {index + 1} differs in nulls"
        if is_number(a.type) and is_number(b.type):
            rtol, atol = (1e-15, 0) if exact[index] else (1e-9, tolerance)
            same = np.allclose(a.to_numpy(), b.to_numpy(), rtol=rtol, atol=atol, equal_nan=True)
        else:
            same = a.equals(b) or a.null_count == len(a)
        if not same:
            return f"column {index + 1} differs in values"
    return None
