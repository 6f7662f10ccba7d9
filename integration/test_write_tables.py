"""The tables that flightd writes, as other engines read them, and as they stand up to trouble."""

import json
import os
import resource
import shutil
import subprocess

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness import ROOT, Server, assert_same
from lakes import configured, failure, files_opened, rows, run_writer, values
from maven import maven_jar
from written import HEADER, compact, cursor_on, insert_beside_compactions, read_by_deltalake, typed_rows

PARTITIONS = {"plain": "", "by_text": "kind", "by_many": "flag, day, price, instant, local, tiny"}
# An environment with the release of PySpark that these jars were built for.
SPARK = os.environ.get("FLIGHTD_DELTA_SPARK")
DELTA, DELTA_JARS = "4.4.1", ["delta-spark_4.2_2.13", "delta-storage", "delta-kernel-api", "delta-kernel-defaults"]
# So many close integers are stored as DELTA_BINARY_PACKED.
COUNTED = "select range as id from range(40000)"
# Each lies at the edge of a file's statistics.
FILTERS = [
    "id = 10",
    "medium >= 109",
    "price = 1.25",
    "wide = 123456789012345678901234576.891",
    "day = date '1970-01-03'",
    "instant > timestamp '2024-03-01 08:59:59.9995'",
    "local <= timestamp '1970-01-01 06:00:00.000001'",
    f"long = '{'é' * 40}99'",
    "single > 10",
    "single is null",
    "kind is null",
    "kind = 'a/b c%41'",
]


@pytest.fixture(scope="module")
def oracle():
    with duckdb.connect() as database:
        database.execute("set timezone = 'UTC'")
        database.execute(f"create table t as {typed_rows(0, 110)}")
        yield lambda sql: database.sql(sql).to_arrow_table()


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A server whose tables have had eleven commits, so that each has a checkpoint."""
    lake = tmp_path_factory.mktemp("written")
    with Server(lake, "--writable") as server:
        for name, columns in PARTITIONS.items():
            clause = f"partitioned by ({columns})" if columns else ""
            server.query(f"create table {name} {clause} as {typed_rows(0, 10)}")
            for first in range(10, 110, 10):
                server.query(f"insert into {name} {typed_rows(first, first + 10)}")
        server.query(f"create table counted as {COUNTED}")
        server.lake = lake
        yield server


@pytest.fixture(scope="module")
def from_checkpoints(written, tmp_path_factory):
    """A copy of the lake that only its checkpoints describe."""
    lake = shutil.copytree(written.lake, tmp_path_factory.mktemp("copy") / "lake")
    for commit in lake.glob("*/_delta_log/0000000000000000000?.json"):
        commit.unlink()
    return lake


@pytest.mark.parametrize("table", PARTITIONS)
def test_flightd_reads_what_it_wrote(written, oracle, table):
    assert_same(written.query(f"from {table}"), oracle("from t"), ordered=table == "plain")
    for condition in FILTERS:
        assert_same(
            written.query(f"select id from {table} where {condition}"), oracle(f"select id from t where {condition}")
        )
    assert values(written, f"select count(*) from {table} at (version => 3)") == [40]
    assert files_opened(written, f"from {table} where nested.n = 42") <= 4


def test_deltalake_reads_what_flightd_wrote(written, from_checkpoints, oracle, tmp_path):
    requests = {name: (from_checkpoints / name, "select * from t") for name in PARTITIONS}
    requests |= {"commits": (written.lake / "by_text", "select * from t")}
    counted = {"counted": (written.lake / "counted", "select * from t")}
    filters = {f"filter{i}": f"select id from t where {each}" for i, each in enumerate(FILTERS) if "wide" not in each}
    read = read_by_deltalake(
        tmp_path, requests | counted | {name: (written.lake / "plain", sql) for name, sql in filters.items()}
    )
    want = oracle("from t")
    for name in requests:
        assert_same(read[name].select(want.column_names), want)
    assert_same(read["counted"], oracle(COUNTED))
    for name, sql in filters.items():
        assert_same(read[name], oracle(sql))

    measured = ["id", "tiny", "price", "wide", "day", "nested.n", "nested.inner.text"]
    bounds = [f"{end}.{column}" for column in measured for end in ("min", "max")]
    aggregates = ", ".join(f"{end}({column})" for column in measured for end in ("min", "max"))
    expected = oracle(f"select count(*), count(*) - count(kind), {aggregates} from t group by id // 10")
    assert_same(read["plain.files"].select(["num_records", "null_count.kind", *bounds]), expected)


@pytest.mark.skipif(not SPARK, reason="runs by `make test-delta-spark`")
def test_spark_reads_what_flightd_wrote(written, from_checkpoints, oracle, tmp_path):
    filtered = " union all ".join(f"select {i} as n, id from t where {each}" for i, each in enumerate(FILTERS))
    requests = {name: (from_checkpoints / name, "select * from t") for name in PARTITIONS}
    requests |= {
        "commits": (written.lake / "by_text", "select * from t"),
        "counted": (written.lake / "counted", "select * from t"),
        "filtered": (written.lake / "plain", filtered),
        "skipping": (written.lake / "plain", "select id from t where nested.n = 42"),
    }
    jars = [maven_jar(f"io.delta:{name}:{DELTA}") for name in DELTA_JARS]
    script = ROOT / "integration/writers/read_with_spark.py"
    subprocess.run([f"{SPARK}/bin/python", script, json.dumps(requests, default=str), tmp_path, *jars], check=True)
    for name, (_, sql) in requests.items():
        assert_same(pq.read_table(tmp_path / name), oracle(COUNTED if name == "counted" else sql))
    assert (tmp_path / "skipping/_files").read_text() == "1"


def test_the_first_format_is_read_and_extended(serve, tmp_path):
    """testdata/format1 was written once, and is never written again."""
    lake = shutil.copytree(ROOT / "integration/testdata/format1", tmp_path / "lake")
    server = serve(lake, "--writable")
    want = duckdb.sql(f"select *, case when id >= 8 then id * 2 end as added from ({typed_rows(0, 10)})")
    assert_same(server.query("from events"), want.to_arrow_table())
    assert rows(server, "from tagged") == [(9, "v9")]
    server.query("insert into events (id) values (10)")
    assert "merged" in compact(lake, "events")
    assert values(server, "select id from events order by id") == list(range(11))
    server.query("drop view tagged")
    server.query("drop table events")
    assert list(lake.iterdir()) == []


def test_tables_are_shared_with_other_writers(serve, tmp_path):
    lake = tmp_path / "lake"
    server = serve(lake, "--writable", *configured(tmp_path))
    server.query("create table ours as select range as id, 'ours' as k from range(2)")
    run_writer("share_delta.py", lake)
    for id in range(2, 12):
        server.query(f"insert into ours values ({id}, 'later')")
        server.query(f"insert into theirs values ({id}, 'later')")
    with cursor_on(server, **{"adbc.flight.sql.rpc.call_header.flightd-add-columns": "true"}) as cursor:
        cursor.adbc_ingest("theirs", pa.table({"id": [12], "at": pa.array([0], pa.timestamp("us"))}), mode="append")
    compact(lake, "ours", "theirs", "--retention", "0s")
    read = read_by_deltalake(
        tmp_path, {name: (lake / name, "select id from t order by id") for name in ("ours", "theirs")}
    )
    assert read["ours"]["id"].to_pylist() == [-1, *range(1, 12)]
    assert read["theirs"]["id"].to_pylist() == [-1, *range(2, 13)]
    last = max((lake / "theirs/_delta_log").glob("*.checkpoint.parquet"))
    [metadata] = pq.read_table(last)["metaData"].drop_null().to_pylist()
    assert metadata["description"] == "also kept" and '"comment":"kept"' in metadata["schemaString"]

    for table, cause in {"required": "NOT NULL", "vectors": "with the feature", "checked": "CHECK"}.items():
        assert cause in failure(server, f"insert into {table} values (1, 'x')")
    for statement in "drop table theirs", "create or replace table theirs as select 1":
        assert "not created by flightd" in failure(server, statement)


def rewrite_first_commit(table, **changes):
    """Makes a table look like another writer's, by changing fields of its actions."""
    path = table / f"_delta_log/{0:020}.json"
    actions = [next(iter(json.loads(line).items())) for line in path.read_text().splitlines()]
    path.write_text("\n".join(json.dumps({kind: fields | changes.get(kind, {})}) for kind, fields in actions))


def test_deltalake_reads_other_writers_tables_after_flightd(serve, tmp_path):
    """Each gains the feature timestampNtz, and a checkpoint of a file whose time is 0."""
    lake, versions = tmp_path / "lake", {"t16": (1, 6), "t22": (2, 2), "t25": (2, 5)}
    first = serve(lake, "--writable")
    for name, (reader, writer) in versions.items():
        first.query(f"create table {name} as select 1::bigint as id")
        protocol = {"minReaderVersion": reader, "minWriterVersion": writer}
        rewrite_first_commit(lake / name, protocol=protocol, add={"modificationTime": 0})
    with cursor_on(serve(lake, "--writable"), **{f"{HEADER}flightd-add-columns": "true"}) as cursor:
        for name in versions:
            cursor.adbc_ingest(name, pa.table({"id": [2], "at": pa.array([0], pa.timestamp("us"))}), mode="append")
    server = serve(lake, "--writable")
    for name in versions:
        for id in range(3, 12):
            server.query(f"insert into {name} (id) values ({id})")
        [protocol] = pq.read_table(lake / name / f"_delta_log/{10:020}.checkpoint.parquet")["protocol"].drop_null()
        for features in "readerFeatures", "writerFeatures":
            assert ("columnMapping" in protocol[features].as_py()) == (name == "t25")
    read = read_by_deltalake(tmp_path, {name: (lake / name, "select id from t order by id") for name in versions})
    for name in versions:
        assert read[name]["id"].to_pylist() == list(range(1, 12))


def test_compaction_keeps_a_file_that_the_log_spells_otherwise(serve, tmp_path):
    lake = tmp_path / "lake"
    serve(lake, "--writable").query("create table t partitioned by (k) as select 1 as id, 2 as k")
    [file] = lake.glob("t/k=2/*.parquet")
    rewrite_first_commit(lake / "t", add={"path": f"k=2//{file.name}"})
    os.utime(file, (1e9, 1e9))
    compact(lake, "t")
    assert rows(serve(lake), "from t") == [(1, 2)]


def test_void_in_a_list_is_not_written(serve, tmp_path):
    lake = tmp_path / "lake"
    serve(lake, "--writable").query("create table t (id bigint)")
    kind = {"type": "array", "elementType": "void", "containsNull": True}
    schema = {"type": "struct", "fields": [{"name": "x", "type": kind, "nullable": True, "metadata": {}}]}
    rewrite_first_commit(lake / "t", metaData={"schemaString": json.dumps(schema)})
    assert "VOID in a list" in failure(serve(lake, "--writable"), "insert into t values ([null])")


def test_servers_write_while_compaction_runs(serve, tmp_path):
    lake = tmp_path / "lake"
    servers = [serve(lake, "--writable", *configured(tmp_path)) for _ in range(2)]
    insert_beside_compactions(servers, lambda: compact(lake, "t"), 40)
    compact(lake, "T", "--retention", "0s")
    [file] = (lake / "t").glob("*.parquet")
    assert sorted(pq.read_table(file)["id"].to_pylist()) == list(range(40))


def test_a_full_disk_loses_nothing(serve, tmp_path):
    """A limit on the size of files stands in for it: the kernel refuses a write half way."""
    lake = tmp_path / "lake"
    server = serve(lake, "--writable")
    server.query("create table t as select range as id, 'first' as text from range(10)")
    before, unlimited = sorted(lake.rglob("*")), resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    noise = "select range as id, md5(range::varchar) as text from range(20000)"
    for room, statement in [
        (50_000, f"insert into t {noise}"),
        (50_000, f"create table u as {noise}"),
        (100, "drop table t"),
    ]:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (room, unlimited[1]))
        assert "file too large" in failure(server, statement)
        assert sorted(lake.rglob("*")) == before
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
    server.query(f"insert into t {noise}")
    assert values(server, "select count(*) from t") == [20_010]
