"""Plain pyarrow.flight, which has no Flight SQL layer."""

import contextlib
import socket
import socketserver
import threading

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from google.protobuf import any_pb2, json_format
from pyarrow import flight
from substrait.plan_pb2 import Plan

from bench.wire import TYPE_URL, field
from harness import assert_same

SQL = "select id, tags['service'], request.status from logs where id % 2 = 0"


def read(client, descriptor):
    [endpoint] = client.get_flight_info(descriptor).endpoints
    assert endpoint.locations == []
    return client.do_get(endpoint.ticket).read_all()


def test_sql_and_plans_are_descriptors_and_tickets(corpus_server, corpus_oracle):
    client, want = corpus_server.client, pa.table(corpus_oracle.sql(SQL))
    as_json = corpus_server.explain(SQL, "substrait", subfield_pruning=False)
    for statement in (SQL.encode(), as_json.encode(), json_format.Parse(as_json, Plan()).SerializeToString()):
        descriptor = flight.FlightDescriptor.for_command(statement)
        assert_same(read(client, descriptor), want)
        streamed = client.do_get(flight.Ticket(statement)).read_all()
        assert_same(streamed, want)
        assert client.get_schema(descriptor).schema == streamed.schema


def test_listed_flights_can_be_read_whatever_their_names(serve, tmp_path):
    names = ["a.b", "with space", 'quo"te', "o'clock", "таблица"]
    for name in names:
        pq.write_table(pa.table({name: [name]}), tmp_path / f"{name}.parquet")
    (tmp_path / "broken.parquet").write_bytes(b"PAR1 not really PAR1")
    client = serve(tmp_path).client
    listed = {info.descriptor.path[1].decode(): info for info in client.list_flights()}
    assert sorted(listed) == sorted([*names, "broken"])
    for name in names:
        assert listed[name].schema.names == [name]
        assert client.do_get(listed[name].endpoints[0].ticket).read_all().to_pydict() == {name: [name]}
        assert read(client, flight.FlightDescriptor.for_path(name)).to_pydict() == {name: [name]}
    assert [info.descriptor.path for info in client.list_flights(b"with%")] == [[b"main", b"with space"]]
    with pytest.raises((flight.FlightError, pa.ArrowException), match="broken.parquet"):
        read(client, listed["broken"].descriptor)


def test_buffers_arrive_aligned(corpus_server):
    table = corpus_server.query("select i, price from nums")
    assert {chunk.buffers()[1].address % 8 for column in table.columns for chunk in column.chunks} == {0}


def test_planning_runs_nothing(corpus_server):
    descriptor = flight.FlightDescriptor.for_command("select error('ran at ' || name) from emp")
    [endpoint] = corpus_server.client.get_flight_info(descriptor).endpoints
    with pytest.raises(pa.ArrowInvalid, match="ran at"):
        corpus_server.client.do_get(endpoint.ticket).read_all()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (b"", "statement"),
        (b"\xff" * 100, "plan"),
        (b"{]", "plan"),
        (field(1, TYPE_URL + b"CommandOfTomorrow"), "CommandOfTomorrow"),
        (field(1, TYPE_URL + b"CommandStatementQuery") + b"\x12\x7f", "damaged"),
        (field(1, TYPE_URL + b"CommandStatementUpdate"), "not a command that returns rows"),
        (field(1, TYPE_URL + b"CommandStatementSubstraitPlan"), "plan is empty"),
        (b"select " + "é".encode() * 50_000, "éé"),
        (b"select " + b"(" * 200_000, "nest"),
    ],
    ids=lambda value: ascii(value[-20:]),
)
def test_bad_commands_are_named_and_the_server_lives(corpus_server, command, message):
    with pytest.raises((pa.ArrowException, flight.FlightError), match=f"(?i){message}") as refusal:
        corpus_server.client.get_flight_info(flight.FlightDescriptor.for_command(command))
    assert not isinstance(refusal.value, flight.FlightInternalError)
    assert corpus_server.query("select 1").num_rows == 1


def test_uploads_are_checked(corpus_server):
    def upload(descriptor, table, **options):
        call = flight.FlightCallOptions(write_options=pa.ipc.IpcWriteOptions(**options))
        writer, _ = corpus_server.client.do_put(descriptor, table.schema, call)
        with writer:
            writer.write_table(table)

    request = field(1, TYPE_URL + b"ActionCreatePreparedStatementRequest") + field(2, field(1, b"select ?"))
    [created] = corpus_server.client.do_action(flight.Action("CreatePreparedStatement", request))
    body = any_pb2.Any.FromString(created.body.to_pybytes()).value
    handle = body[: 2 + body[1]]  # the first field, which has the same number in the command
    bind = flight.FlightDescriptor.for_command(field(1, TYPE_URL + b"CommandPreparedStatementQuery") + field(2, handle))
    upload(bind, pa.table({"p": ["fine"]}), compression="zstd")
    _, view, text = pa.array(["x" * 1_000_000], pa.string_view()).buffers()
    views = pa.py_buffer(view.to_pybytes()[:16] * 90_000)
    repeated_view = pa.Array.from_buffers(pa.string_view(), 90_000, [None, views, text])
    for descriptor, table, message in [
        (flight.FlightDescriptor.for_path("t"), pa.table({"p": [1]}), "Flight SQL command"),
        (bind, pa.table({"p": pa.nulls(100_001)}), "too many parameters"),
        (bind, pa.table({"p": pa.ListArray.from_arrays([0, 3_000_000], pa.nulls(3_000_000))}), "too many parameters"),
        (bind, pa.table({"p": pa.DictionaryArray.from_arrays([0] * 90_000, ["x" * 1_000_000])}), "too many parameters"),
        (bind, pa.table({"p": repeated_view}), "too many"),
        (bind, pa.table({"p": ["x" * (80 << 20)]}), "inflate"),
    ]:
        with pytest.raises((pa.ArrowException, flight.FlightError), match=message):
            upload(descriptor, table, compression="zstd")


def test_queries_work_through_a_port_forwarder(corpus_server):
    forwarded = []

    class Forward(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", corpus_server.port)) as upstream:
                threading.Thread(target=self.pump, args=(upstream, self.request), daemon=True).start()
                self.pump(self.request, upstream)

        def pump(self, source, sink):
            with contextlib.suppress(OSError):
                while data := source.recv(1 << 16):
                    forwarded.append(data)
                    sink.sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forward) as forwarder:
        forwarder.daemon_threads = True
        threading.Thread(target=forwarder.handle_request, daemon=True).start()
        with flight.connect(f"grpc://127.0.0.1:{forwarder.server_address[1]}") as client:
            got = read(client, flight.FlightDescriptor.for_command("select name from dept where id = 30"))
    assert got["name"].to_pylist() == ["sales"]
    assert b"sales" in b"".join(forwarded)
