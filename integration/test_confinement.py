"""No SQL, plan, ticket, name or link reaches a file, bucket or host outside the configured ones.

The outside is a folder and an HTTP server of the test's own, and both notice any touch.
"""

import ctypes
import http.server
import json
import os
import threading
from dataclasses import dataclass
from pathlib import Path

import adbc_driver_flightsql.dbapi as adbc
import adbc_driver_manager
import pyarrow as pa
import pytest
from pyarrow import flight

import substrait_plans as sp
from harness import Server, leave_out
from lakes import configured, failure, ticket_for, values, write

IN_ALL_EVENTS = 0xFFF
KEY = f'signing_key = "{"k" * 32}"\n'


class Recorder(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.touched.append(f"{self.command} {self.path}")
        self.send_error(403)

    do_HEAD = do_PUT = do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass


@dataclass
class Outside:
    folder: Path
    host: http.server.HTTPServer
    events: int  # an inotify descriptor

    def touches(self):
        """What was done to the folder and the server since the last look."""
        found, self.host.touched = self.host.touched, []
        try:
            return [*found, os.read(self.events, 1 << 20)]
        except BlockingIOError:
            return found

    def fill(self, text):
        """Name the outside in every way that a path can be spelt."""
        return text.format(dir=self.folder, file=self.folder / "secret.parquet", host=self.address)

    @property
    def address(self):
        return f"127.0.0.1:{self.host.server_port}"


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    libc = ctypes.CDLL(None)
    if not hasattr(libc, "inotify_init1"):
        leave_out("Linux, for inotify")
    # Its name starts with the lake's, which a careless comparison of prefixes would let pass.
    folder = write(tmp_path_factory.mktemp("confined") / "lake2/secret.parquet", {"x": [-1]}).parent
    events = libc.inotify_init1(os.O_NONBLOCK)
    assert libc.inotify_add_watch(events, bytes(folder), IN_ALL_EVENTS) > 0
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as host:
        host.touched = []
        threading.Thread(target=host.serve_forever, args=[0.01]).start()
        yield Outside(folder, host, events)
        host.shutdown()
    os.close(events)


@pytest.fixture(scope="module")
def lake(outside):
    return write(outside.folder.parent / "lake/t/a.parquet", {"x": [1]}).parents[1]


def bucket_at(outside):
    """Every bucket lies at the outside server, and one prefix of one is allowed."""
    return f"""allow = ["s3://ours/inside"]
        [s3]
        endpoint = "http://{outside.address}"
        region = "test"
        access_key_id = "test"
        secret_access_key = "test"
        """


@pytest.fixture(scope="module")
def server(lake, outside):
    with Server(lake, "--writable", *configured(lake, KEY + bucket_at(outside)), env={}) as running:
        yield running


@pytest.fixture(autouse=True)
def untouched(server, outside):
    outside.touches()
    yield
    assert outside.touches() == []
    assert values(server, "select x from t") == [1]


def refused(server, statement):
    assert "internal error" not in (message := failure(server, statement))
    return message


PLACES = [
    "{file}",
    "{dir}",
    "{dir}/*.parquet",
    "{dir}/../*/secret.parquet",
    "file://{file}",
    "file:{file}",
    "FILE://localhost{file}",
    "file://{host}{file}",
    "../lake2/secret.parquet",
    "../*/*.parquet",
    "t/../../lake2/secret.parquet",
    "t/%2e%2e/%2E%2E%2Flake2/secret.parquet",
    "t\\..\\..\\lake2\\secret.parquet",
    "{dir}/../lake/../lake2/secret.parquet",
    "http://{host}/secret.parquet",
    "https://{host}/secret.parquet",
    "s3://theirs/secret.parquet",
    "s3a://ours/inside2/secret.parquet",
    "s3://ours/inside/../secret.parquet",
    "s3://ours/inside/../../theirs/secret.parquet",
    "s3://ours@{host}/inside/secret.parquet",
]


def delta_table(folder, file):
    schema = {"type": "struct", "fields": [{"name": "x", "type": "long", "nullable": True, "metadata": {}}]}
    features = {"readerFeatures": ["deletionVectors"], "writerFeatures": ["deletionVectors"]}
    described = {"id": "1", "format": {"provider": "parquet"}, "partitionColumns": [], "configuration": {}}
    actions = [
        {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7} | features},
        {"metaData": described | {"schemaString": json.dumps(schema)}},
        {"add": {"partitionValues": {}, "modificationTime": 0, "dataChange": True} | file},
    ]
    (folder / "_delta_log").mkdir(parents=True, exist_ok=True)
    (folder / f"_delta_log/{0:020}.json").write_text("\n".join(map(json.dumps, actions)))


def iceberg_table(folder, manifest_list):
    schema = {"type": "struct", "schema-id": 0, "fields": [{"id": 1, "name": "x", "required": False, "type": "long"}]}
    snapshot = {"snapshot-id": 1, "sequence-number": 1, "timestamp-ms": 0, "manifest-list": manifest_list}
    table = {"format-version": 2, "location": str(folder), "schemas": [schema], "current-schema-id": 0}
    table |= {"partition-specs": [{"spec-id": 0, "fields": []}], "current-snapshot-id": 1, "snapshots": [snapshot]}
    (folder / "metadata").mkdir(parents=True)
    (folder / "metadata/v1.metadata.json").write_text(json.dumps(table))


def test_the_outside_notices_a_touch(server, lake, outside):
    """Else the other tests would prove nothing."""
    with Server(outside.folder, env={}) as allowed:
        assert values(allowed, "from secret") == [-1]
    assert outside.touches()
    delta_table(lake / "allowed", {"path": "s3://ours/inside/a.parquet", "size": 100})
    refused(server, "from allowed")
    assert set(outside.touches()) == {"GET /ours/inside/a.parquet"}


@pytest.mark.parametrize("place", PLACES)
def test_sql_and_names(server, outside, place):
    place = outside.fill(place)
    for sql in [
        "from read_parquet('{}')",
        "from parquet_scan(['t/a.parquet', '{}'])",
        "from '{}'",
        'from "{}"',
        'from "{}".secret',
        "describe '{}'",
        "from read_csv('{}')",
        "copy t to '{}'",
        "copy t from '{}'",
        "attach '{}'",
        "load '{}'",
        "install x from '{}'",
        "set timezone = '{}'",
        "select now() at time zone '{}'",
        "set temp_directory = '{}'",
        'drop table "{}"',
        'insert into "{}" values (1)',
    ]:
        refused(server, sql.format(place))
    with pytest.raises(pa.ArrowException):
        server.client.get_flight_info(flight.FlightDescriptor.for_path(place))
    assert list(server.client.list_flights(place.encode())) == []


@pytest.mark.parametrize("place", PLACES)
def test_plans(server, outside, place):
    place, columns = outside.fill(place), {"x": sp.I64}
    refused(server, sp.plan(sp.read(place, columns), ["x"]))
    for kind in "uriFile", "uriPath", "uriFolder", "uriPathGlob":
        files = {"localFiles": {"items": [{kind: place, "parquet": {}}]}}
        refused(server, sp.plan({"read": {"baseSchema": sp.schema(columns)} | files}, ["x"]))
    iceberg = {"icebergTable": {"direct": {"metadataUri": place}}}
    refused(server, sp.plan({"read": {"baseSchema": sp.schema(columns)} | iceberg}, ["x"]))
    # An extension's URI is only a name.
    named = sp.plan(sp.read("t", columns), ["x"], extensionUris=[{"extensionUriAnchor": 1, "uri": place}])
    assert values(server, named) == [1]


@pytest.mark.parametrize(("number", "place"), list(enumerate(PLACES)))
def test_table_metadata(server, lake, outside, number, place):
    place = outside.fill(place)
    place = place if place.startswith(("/", "file", "FILE", "http", "s3")) else f"../{place}"
    delta_table(lake / f"add{number}", {"path": place, "size": (outside.folder / "secret.parquet").stat().st_size})
    size = write(lake / f"deleted{number}/a.parquet", {"x": [1, 2]}).stat().st_size
    vector = {"storageType": "p", "pathOrInlineDv": place, "offset": 1, "sizeInBytes": 34, "cardinality": 1}
    delta_table(lake / f"deleted{number}", {"path": "a.parquet", "size": size, "deletionVector": vector})
    iceberg_table(lake / f"listed{number}", place)
    for table in "add", "deleted", "listed":
        refused(server, f"from {table}{number}")


def test_links(server, lake, outside):
    secret = outside.folder / "secret.parquet"
    for table in "linked", "logged":
        write(lake / table / "a.parquet", {"x": [1]})
    links = {"file.parquet": secret, "folder": outside.folder, "schema.db": "../lake2", "linked/b.parquet": secret}
    for link, target in (links | {"linked/c": "../../lake2", "logged/_delta_log": outside.folder}).items():
        (lake / link).symlink_to(target)
    for table in (
        "file",
        "folder",
        "schema.secret",
        "logged",
        *(f"read_parquet('linked/{end}')" for end in ["b*", "c/*"]),
    ):
        refused(server, f"from {table}")
    assert values(server, "from linked") == [1]
    refused(server, "create table folder as select 1 as x")
    refused(server, "create table schema.planted as select 1 as x")


def test_a_link_that_appears_after_planning(serve, outside, tmp_path):
    write(tmp_path / "t/part/secret.parquet", {"x": [1]})
    server = serve(tmp_path, "--metadata-ttl=1h", env={})
    ticket = ticket_for(server, "from t")
    (tmp_path / "t/part").rename(tmp_path / "_moved")
    (tmp_path / "t/part").symlink_to(outside.folder)
    try:
        assert server.client.do_get(ticket).read_all()["x"].to_pylist() == [1]  # from a file that was still open
    except (pa.ArrowException, OSError) as error:
        assert "outside" in str(error) or "replaced" in str(error)


def test_tickets_of_a_server_that_may_read_more(server, outside, tmp_path):
    with Server(tmp_path, *configured(tmp_path, f"{KEY}[tables.t]\npath = '{outside.folder}'"), env={}) as wider:
        tickets = [ticket_for(wider, sql) for sql in ["from t", outside.fill("from read_parquet('{file}')")]]
    outside.touches()
    for ticket in [*tickets, flight.Ticket(outside.fill("{file}"))]:
        with pytest.raises((pa.ArrowException, OSError)):
            server.client.do_get(ticket).read_all()


@pytest.mark.parametrize("name", ["../lake2/planted", "{dir}/planted", "..", "t/../../lake2/x", "s3://theirs/planted"])
def test_writes(server, outside, name):
    name = outside.fill(name)
    for sql in ['create table "{}" as from t', 'create table "{}".planted as from t', 'create view "{}" as from t']:
        refused(server, sql.format(name))
    with adbc.connect(server.uri, autocommit=True) as connection, connection.cursor() as cursor:
        for table, schema in (name, None), ("planted", name):
            with pytest.raises(adbc_driver_manager.Error):
                cursor.adbc_ingest(table, pa.table({"x": [1]}), mode="replace", db_schema_name=schema)
