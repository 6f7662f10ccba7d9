"""Lakes in a real S3 server, behind a proxy that counts requests and adds faults."""

import itertools
import json
import os
import shutil
import subprocess
from urllib.parse import unquote

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import flight

from bench.seaweed import KEY, REGION, SECRET, Proxy, Seaweed, s3_section
from harness import ROOT, Server, assert_same, leave_out, program, shared
from lakes import configured, failure, history, rows, run_writer, ticket_for, values, work, write
from written import compact, cursor_on, insert_beside_compactions, read_by_deltalake, typed_rows

ROWS = 60_000


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    rng = np.random.default_rng(1)
    noise = pa.array([rng.bytes(40).hex() for _ in range(2 * ROWS)])
    tags = pa.MapArray.from_arrays(range(0, 2 * ROWS + 1, 2), ["a", "b"] * ROWS, noise)
    write(folder / "maps.parquet", {"id": range(ROWS), "tags": tags}, row_group_size=ROWS // 3)
    for n, key in enumerate(["a%2Fb", "c d+e", "__HIVE_DEFAULT_PARTITION__"]):
        write(folder / f"sales.db/hive/k={key}/no_extension", {"x": [n]})
    write(folder / "sales.db/hive/_temporary/a.parquet", {"x": [-1]})
    write(folder / "sales.db/hive-sibling/a.parquet", {"x": [-1]})
    shutil.copytree(shared("testdata/delta-kernel-rs/dv-with-columnmapping/delta"), folder / "delta")
    shutil.copytree(shared("testdata/delta-kernel-rs/data-reader-escaped-chars/delta"), folder / "escaped")
    shutil.copytree(shared("testdata/paimon-cpp/append_complex_data.db/append_complex_data"), folder / "paimon")
    return folder


@pytest.fixture(scope="module")
def seaweed(local):
    program = shutil.which("weed", path=ROOT / ".tools/bin") or shutil.which("weed")
    with Seaweed(program or leave_out("SeaweedFS (make tools)")) as running:
        running.files.create_dir("bucket")
        running.upload(local, "bucket/lake")
        yield running


@pytest.fixture
def proxy(seaweed):
    with Proxy(seaweed) as running:
        yield running


@pytest.fixture
def serve_s3(serve, proxy, tmp_path):
    """Starts a server with empty caches."""
    return lambda lake, secret=SECRET, toml="": serve(
        lake, *configured(tmp_path, toml + s3_section(proxy.endpoint, secret))
    )


@pytest.fixture(scope="module")
def on_disk(local):
    with Server(local) as server:
        yield server


QUERIES = ["from sales.hive", "from delta", "from escaped", "from paimon", "select id, tags['b'] from maps"]


def test_a_bucket_reads_as_a_disk_does(serve_s3, on_disk):
    server = serve_s3("s3://bucket/lake")
    for sql in ["select table_schema, table_name from information_schema.tables", *QUERIES]:
        assert_same(server.query(sql), on_disk.query(sql), ordered=True)
    assert rows(server, "from sales.hive") == [(2, None), (0, "a/b"), (1, "c d+e")]


@pytest.mark.parametrize(("uri", "name"), [("maps.parquet", "maps"), ("sales.db/hive/", "hive"), ("delta", "delta")])
def test_the_lake_may_be_one_table(serve_s3, on_disk, uri, name):
    sql = "select count(*) from {}"
    want = on_disk.query(sql.format("sales.hive" if name == "hive" else name))
    assert_same(serve_s3(f"s3://bucket/lake/{uri}").query(sql.format(name)), want)


def test_iceberg_that_pyiceberg_wrote_to_s3(seaweed, serve_s3, tmp_path):
    settings = {"endpoint": seaweed.endpoint, "region": REGION, "access-key-id": KEY, "secret-access-key": SECRET}
    run_writer("write_iceberg.py", "s3://bucket/ice", tmp_path, *(f"s3.{k}={v}" for k, v in settings.items()))
    (tmp_path / "empty").mkdir()
    server = serve_s3(tmp_path / "empty", toml='[tables.t]\npath = "s3://bucket/ice/iceberg_v2"\n')
    for commit in history(tmp_path, "iceberg_v2"):
        assert_same(server.query(f"from t at (version => {commit.version})"), commit.contents)


def test_only_the_needed_ranges_are_fetched(serve_s3, proxy, local):
    server = serve_s3("s3://bucket/lake")

    def fetched(sql):
        proxy.requests.clear()
        scan = work(server, sql)
        return [each.size for each in proxy.requests if "maps.parquet" in unquote(each.path).split("?")[0]], scan

    assert len(fetched("select count(*) from maps")[0]) == 1  # the footer
    group = pq.read_metadata(local / "maps.parquet").row_group(0)
    ids, keys = (group.column(n).total_compressed_size for n in (0, 1))
    sizes, scan = fetched("select sum(id) from maps")
    assert (len(sizes), sum(sizes)) == (scan["requests"], scan["bytes_read"])
    assert len(sizes) <= 3 and sum(sizes) < 3.3 * ids
    assert sum(fetched("select count(tags['absent']) from maps")[0]) < 3.3 * keys


def test_listings_are_followed_past_a_page_and_past_faults(seaweed, serve_s3, proxy, tmp_path):
    for n in range(1005):
        seaweed.put(f"bucket/paged/t/_{n}", b"")
    seaweed.put("bucket/paged/t/last.parquet", write(tmp_path / "a.parquet", {"x": [1]}).read_bytes())
    faults = iter([503, "cut"])
    proxy.fault = lambda path: next(faults, None) if "continuation-token" in path else None
    assert values(serve_s3("s3://bucket/paged"), "from t") == [1]
    assert next(faults, None) is None


def test_throttling_errors_and_cut_connections_are_retried(serve_s3, proxy, on_disk):
    faults, last = itertools.cycle([503, "cut", 500, "drop", 429]), {}

    def fail_every_other(path):
        last[path] = None if last.get(path) else next(faults)
        return last[path]

    proxy.fault = fail_every_other
    server = serve_s3("s3://bucket/lake")
    for sql in QUERIES:
        assert_same(server.query(sql), on_disk.query(sql))


def test_an_outage_fails_the_query_and_not_the_server(serve_s3, proxy):
    server = serve_s3("s3://bucket/lake")
    proxy.fault = lambda path: 503 if "maps.parquet?" in path + "?" and "list-type" not in path else None
    message = failure(server, "from maps")
    assert "table main.maps" in message and "s3://bucket/lake/maps.parquet" in message
    proxy.fault = lambda _: None
    assert values(server, "select count(*) from maps") == [ROWS]


def test_reads_are_pinned_to_the_version(seaweed, serve_s3, tmp_path):
    old, new = (write(tmp_path / "a.parquet", {"x": [n]}).read_bytes() for n in (1, 2))
    assert len(old) == len(new)
    seaweed.put("bucket/pinned/t.parquet", old)
    server = serve_s3("s3://bucket/pinned")
    ticket = ticket_for(server, "from t")
    seaweed.put("bucket/pinned/t.parquet", new)
    with pytest.raises(flight.FlightError, match=r"t\.parquet was replaced"):
        server.client.do_get(ticket).read_all()
    assert values(server, "from t") == [2]


@pytest.mark.parametrize(
    ("path", "secret", "cause"),
    [("s3://bucket/lake/delta", "wrong", "credentials"), ("s3://absent/lake/delta", SECRET, "does not exist")],
)
def test_an_unreachable_table_names_itself_and_the_cause(serve_s3, tmp_path, path, secret, cause):
    write(tmp_path / "near.parquet", {"x": [1]})
    server = serve_s3(tmp_path, secret, f'[tables.far]\npath = "{path}"\n')
    message = failure(server, "from far")
    assert all(part in message for part in ["table main.far", path, cause])
    assert values(server, "from near") == [1]
    with pytest.raises(RuntimeError, match=cause):
        serve_s3(path, secret)


def test_a_vacuumed_object_is_named(seaweed, serve_s3, local):
    seaweed.upload(local / "paimon", "bucket/vacuumed/t")
    server = serve_s3("s3://bucket/vacuumed")
    uri = values(server, "select filename from t")[0]
    seaweed.files.delete_file(uri.removeprefix("s3://"))
    message = failure(server, "from t")
    assert all(part in message for part in ["table main.t", uri, "vacuumed"])


def deltalake_env(seaweed):
    options = {"endpoint": seaweed.endpoint, "region": REGION, "access_key_id": KEY, "secret_access_key": SECRET}
    return os.environ | {"STORAGE_OPTIONS": json.dumps(options | {"allow_http": "true"})}


def test_a_bucket_is_written_as_a_disk_is(serve, seaweed, tmp_path):
    lake, flags = "s3://bucket/written", configured(tmp_path, s3_section(seaweed.endpoint))
    servers = [serve(lake, "--writable", *flags) for _ in range(2)]
    insert_beside_compactions(servers, lambda: compact(lake, "t", *flags), 16)
    compact(lake, "t", "--retention", "0s", *flags)
    one, other = servers
    one.query(f"create table sales.typed partitioned by (kind) as {typed_rows(0, 110)}")
    one.query("create view v as select count(*) as n from sales.typed")
    assert values(other, "from v") == [110]
    noise = pa.table({"bytes": [os.urandom(1 << 20) for _ in range(10)]})  # more than one part
    with cursor_on(one) as cursor:
        cursor.adbc_ingest("noise", noise)
    assert other.query("from noise").equals(noise)

    requests = {
        "t": (f"{lake}/t", "select id from t order by id"),
        "typed": (f"{lake}/sales.db/typed", "select * from t"),
    }
    read = read_by_deltalake(tmp_path, requests, deltalake_env(seaweed))
    want = duckdb.sql(typed_rows(0, 110)).to_arrow_table()
    assert read["t"]["id"].to_pylist() == list(range(16)) and len(read["t.files"]) == 1
    assert_same(read["typed"].select(want.column_names), want)

    for statement in "drop view v", "drop table sales.typed", "drop table noise", "drop table t":
        other.query(statement)
    assert values(one, "select table_name from information_schema.tables") == []
    assert "cannot cast" in failure(
        one, "create table t as select if(range < 600000, '1', 'x')::integer from range(700000)"
    )
    assert values(other, "show tables") == []
    one.query("create table t as select 'anew' as text")
    assert values(other, "from t") == ["anew"]


def test_ingest_into_a_bucket(serve, seaweed, tmp_path):
    lake, flags = "s3://bucket/ingested", configured(tmp_path, s3_section(seaweed.endpoint))

    def ingest(text):
        command = [program(), "ingest", "--lake", lake, *flags, "t", "-", "--partition-by", "kind", "--add-columns"]
        return subprocess.run(command, input=text, capture_output=True, text=True, timeout=300)

    for text in '{"id": 1, "kind": "a/b"}\n{"id": 2}\n', '{"id": 3, "kind": "c d", "note": "new"}\n':
        done = ingest(text)
        assert done.returncode == 0, done.stderr
    assert "line 2" in ingest('{"id": 4}\n{"id": "five"}\n').stderr
    want, query = [(1, "a/b", None), (2, None, None), (3, "c d", "new")], "select id, kind, note from t order by id"
    assert rows(serve(lake, *flags), query) == want
    read = read_by_deltalake(tmp_path, {"t": (f"{lake}/t", query)}, deltalake_env(seaweed))
    assert [tuple(row.values()) for row in read["t"].to_pylist()] == want
