"""Bulk ingest, the statements that write, temporary tables and who may do what, through real clients."""

import datetime as dt
import time
import uuid
from decimal import Decimal

import adbc_driver_manager
import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import flight

from harness import Server, assert_same
from lakes import configured, failure, rows, values, write
from written import HEADER, cursor_on, fetch, typed_rows

TOKENS = {name: f"{name}-token-0123456789" for name in ("owner", "reader", "clerk")}
USERS = f"""
[views]
report = "from sales.summary"
[users.owner]
tokens = ["{TOKENS["owner"]}"]
access = "write"
[users.reader]
tokens = ["{TOKENS["reader"]}"]
[users.clerk]
tokens = ["{TOKENS["clerk"]}"]
access = "write"
schemas = ["sales"]
tables = ["report"]
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its listings last for an hour, so it sees only the changes that it makes itself."""
    home = tmp_path_factory.mktemp("writable")
    write(home / "lake/file.parquet", {"id": [1, 2], "name": ["one", "two"]})
    write(home / "lake/folder/a.parquet", {"id": [1]})
    write(home / "lake/ice/metadata/v1.metadata.json", {"id": [1]})
    (home / "flightd.toml").write_text('metadata_ttl = "1h"\n[views]\nconfigured = "from file"')
    with Server(home / "lake", "--writable", "--config", str(home / "flightd.toml")) as running:
        running.lake = home / "lake"
        yield running


@pytest.fixture
def cursor(server):
    with cursor_on(server) as opened:
        yield opened


def refused(match):
    return pytest.raises(adbc_driver_manager.Error, match=match)


def ids(*numbers):
    return pa.table({"id": numbers})


@pytest.mark.parametrize("temporary", [False, True])
def test_the_four_modes(cursor, temporary):
    name = f"modes_{temporary}"

    def ingest(mode, *numbers, table=name):
        assert cursor.adbc_ingest(table, ids(*numbers), mode=mode, temporary=temporary) == len(numbers)
        return fetch(cursor, f"from {table}")["id"].to_pylist()

    with refused("NOT_FOUND.*does not exist"):
        ingest("append", 0)
    assert ingest("create", 1) == [1]
    with refused("ALREADY_EXISTS"):
        ingest("create", 0)
    assert ingest("append", 2, 3, table=name.upper()) == [1, 2, 3]
    assert ingest("create_append", 4) == [1, 2, 3, 4]
    assert ingest("replace", "five") == ["five"]
    assert ingest("create_append", 6, table=f"{name}_2") == [6]
    assert ingest("replace", 7, table=f"{name}_3") == [7]


def test_an_upload_keeps_its_values_and_its_order(cursor):
    sent = duckdb.sql(typed_rows(0, 9000)).to_arrow_table()
    cursor.adbc_ingest("every_type", sent.to_reader(700), db_schema_name="new_schema", catalog_name="lake")
    assert fetch(cursor, "select id from new_schema.every_type")["id"].equals(sent["id"])
    assert_same(fetch(cursor, "from new_schema.every_type where id < 30"), sent.slice(0, 30))
    assert cursor.adbc_ingest("no_rows", sent.to_batches()[0].slice(0, 0), db_schema_name="new_schema") == 0
    assert_same(fetch(cursor, "from new_schema.no_rows"), sent.slice(0, 0))


def test_types_that_delta_lacks_have_stand_ins(cursor):
    key, moment = uuid.uuid4(), dt.datetime(2024, 2, 29, 1, 2, 3, 4)
    frame = pd.DataFrame(
        {"ns": pd.Series([moment], dtype="datetime64[ns]"), "none": [None], "kind": pd.Categorical(["a"])}
    )
    sent = pa.table(frame).append_column("u8", pa.array([255], pa.uint8()))
    sent = sent.append_column("u64", pa.array([2**64 - 1], pa.uint64())).append_column(
        "key", pa.array([key.bytes], pa.uuid())
    )
    cursor.adbc_ingest("stand_ins", sent)
    assert list(fetch(cursor, "from stand_ins").to_pylist()[0].values()) == [
        moment,
        None,
        "a",
        255,
        Decimal(2**64 - 1),
        str(key),
    ]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"id": [1.0, 1.5]}, "column id: 1.5 would not read back"),
        ({"id": [2**40]}, "column id: .*out of range"),
        ({"id": ["one"]}, "column id: cannot cast"),
        ({"id": [[1]]}, "column id: cannot cast"),
        ({"at": pa.array([1000, 1001], pa.timestamp("ns"))}, "would not read back"),
        ({"s": [{"price": 0.125, "day": "2024-01-01"}]}, "column s: .*would not read back"),
        ({"other": [1]}, "column other: .*flightd-add-columns"),
        ({"s": [{"price": 1, "other": 1}]}, "column s: column other"),
        ({"id": [1], "ID": [1]}, "ID_1|letter case"),
        ({"k": [""]}, "partition column k"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_nothing_is_lost_in_silence(cursor, columns, message):
    definition = '(id integer, "at" timestamp, s struct(price decimal(9, 2), day date), k varchar) partitioned by (k)'
    cursor.execute(f"create or replace table strict {definition}")
    cursor.adbc_ingest("strict", pa.table({"S": [{"DAY": "2024-01-01", "price": 0.25}], "Id": [2.0]}), mode="append")
    with refused(message):
        cursor.adbc_ingest("strict", pa.table(columns), mode="append")
    stored = {"id": 2, "at": None, "s": {"price": Decimal("0.25"), "day": dt.date(2024, 1, 1)}, "k": None}
    assert fetch(cursor, "from strict").to_pylist() == [stored]


def test_columns_are_added_on_request(cursor):
    cursor.adbc_ingest("growing", pa.table({"id": [1], "s": [[{"a": 1}]]}))
    cursor.adbc_statement.set_options(**{f"{HEADER}flightd-add-columns": "true"})
    cursor.adbc_ingest("growing", pa.table({"s": [[{"b": "x"}]], "new": [True]}), mode="append")
    assert fetch(cursor, "from growing").to_pylist() == [
        {"id": 1, "s": [{"a": 1, "b": None}], "new": None},
        {"id": None, "s": [{"a": None, "b": "x"}], "new": True},
    ]


@pytest.mark.parametrize(
    "transform",
    [
        "select id, name, i.sku from __input__ left join file using (id), unnest(items) u(i) where i.qty > 0",
        "with e as (from __input__) select a.id, count(*) as n from e a, e b where a.id <= b.id group by all",
        "select id,\n  'é' as text from __input__ order by id desc limit 2",
    ],
)
def test_an_upload_goes_through_a_transform(server, cursor, transform):
    sent = pa.table(
        {"id": [1, 2, 3], "items": [[{"sku": "a", "qty": 1}, {"sku": "b", "qty": 0}], None, [{"sku": "c", "qty": 2}]]}
    )
    header = "flightd-transform" if transform.isascii() else "flightd-transform-bin"
    cursor.adbc_statement.set_options(**{HEADER + header: transform, f"{HEADER}flightd-partition-by": "id"})
    written = cursor.adbc_ingest("transformed", sent.to_reader(1), mode="replace")
    with duckdb.connect() as oracle:
        oracle.register("__input__", sent)
        oracle.register("file", server.query("from file"))
        want = oracle.sql(transform).to_arrow_table()
    assert written == len(want) and list((server.lake / "transformed").glob("id=3"))
    assert_same(fetch(cursor, "from transformed"), want)


def test_a_transform_may_be_a_substrait_plan(server, cursor):
    server.query("create table template as select 1::bigint as id")
    plan = server.explain("select id * 2 as twice from template", "substrait").replace('"template"', '"__input__"')
    cursor.adbc_statement.set_options(**{f"{HEADER}flightd-transform-bin": plan})
    cursor.adbc_ingest("planned", ids(1, 2))
    assert values(server, "from planned") == [2, 4]


def test_a_broken_upload_leaves_nothing(server):
    def batches():
        yield from ids(1, 2).to_batches()
        raise OSError("the source broke")

    with cursor_on(server) as cursor, refused("the source broke"):
        cursor.adbc_ingest("broken", pa.RecordBatchReader.from_batches(ids(1).schema, batches()))
    assert "unknown table" in failure(server, "from broken")


def test_an_upload_is_not_held_whole(serve, tmp_path):
    server, batch = (
        serve(tmp_path, "--writable", "--memory-limit", "64MiB"),
        pa.record_batch({"text": ["x" * 1000] * 1000}),
    )
    with cursor_on(server) as cursor:
        assert cursor.adbc_ingest("t", pa.RecordBatchReader.from_batches(batch.schema, [batch] * 100)) == 100_000


SCRIPT = """
create table s1 (id integer, name varchar null, price decimal(9, 2), tags map(varchar, integer), day date)
insert into s1 values (1, 'a', 1.005, map {'k': 1}, '2024-01-01'), ('2', 2, default, null, null)
insert into s1 (day, ID) select date '2024-01-01' + range::integer, range + 10 from range(3)
insert into s1 by name select 'by name' as NAME, 2.5 as id
with w as (select 20 as n) insert into s1 (id) select n from w union all select n + 1 from w
insert into s1 (id, name) values ((select max(id) + 1 from s1), 'subquery')
insert into s1 default values
insert into s1 from s1 where id < 3
create table if not exists s1 as select 'never' as x
create table s2 (a, b) as select id, name, id from s1
create table s8 as select id, id, name as ID from s1
create or replace table s2 as select a + 1 as a, * exclude (a) from s2 where a > 10
create table s3 as from s1 with no data
create table s4 as select (id, name) as pair, 1 as "with space", 2 as "ü;{}" from s1 where id = 10
create view s5 (number) as select id, name from s1 where id > 10 -- a comment
create or replace view s6 as with w as (from s5) select count(*) as n from w;
create view if not exists s6 as select 'never'
create temp table s7 as select id, time '01:02:03' as t, interval 1 day as i, 255::utinyint as u from s1
insert into s7 (id) values (-1)
create table gone as select 1
drop table gone
drop table if exists gone
drop view if exists gone
"""


def test_statements_do_what_they_do_in_duckdb(cursor):
    with duckdb.connect() as oracle:
        for statement in SCRIPT.strip().splitlines():
            counted = oracle.execute(statement).fetchall()
            cursor.execute(statement)
            assert cursor.rowcount == (counted[0][0] if counted else 0), statement
        for table in "s1", "s2", "s3", "s5", "s6", "s7", "s8":
            got, want = fetch(cursor, f"from {table}"), oracle.sql(f"from {table}").to_arrow_table()
            assert got.column_names == want.column_names
            assert_same(got, want)
    assert fetch(cursor, "from s4").to_pylist() == [
        {"pair": {"element1": 10, "element2": None}, "with space": 1, "ü;{}": 2}
    ]


def test_a_sorted_query_makes_a_sorted_table(server):
    server.query("create table sorted as select range as id from range(300000) order by hash(range)")
    assert server.query("from sorted").equals(
        server.query("select range as id from range(300000) order by hash(range)")
    )


def test_many_rows_of_parameters_are_one_commit(server, cursor):
    cursor.execute("create table bound (id tinyint, name varchar, day date)")
    cursor.executemany("insert into bound values (?, ?, ?)", [(1, "a", "2024-01-01"), (2, None, None)])
    assert cursor.rowcount == 2
    with refused("row 2 of the parameters"):
        cursor.executemany("insert into bound (id) values (?)", [(3,), (300,)])
    assert rows(server, "from bound") == [(1, "a", dt.date(2024, 1, 1)), (2, None, None)]
    assert len(list((server.lake / "bound/_delta_log").iterdir())) == 2


def test_an_effect_happens_once_and_only_when_asked(server, cursor):
    server.query("create table once (id integer)")
    insert = flight.FlightDescriptor.for_command("insert into once values (1)")
    server.client.get_schema(insert)
    cursor.adbc_prepare("insert into once values (2)")
    assert "only a query can be explained" in str(
        pytest.raises(pa.ArrowInvalid, server.explain, "drop table once").value
    )
    [endpoint] = server.client.get_flight_info(insert).endpoints
    for _ in range(2):
        server.client.do_get(endpoint.ticket).read_all()
    assert values(server, "from once") == [1]


def test_a_rollback_does_not_pretend(server, cursor):
    cursor.execute("create table kept as select 1 as id")
    cursor.connection.commit()
    cursor.connection.rollback()
    cursor.adbc_ingest("kept", ids(2), mode="append")
    with refused("rolling back a write"):
        cursor.connection.rollback()
    server.query("begin")
    server.query("insert into kept values (3)")
    assert "rolling back a write" in failure(server, "rollback")
    assert values(server, "from kept") == [1, 2, 3]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("insert into file values (3, 'three')", "it is a file"),
        ("insert into folder values (1)", "it is a plain folder"),
        ("create or replace table folder as select 1", "it is a plain folder"),
        ("create or replace table ice as select 1", "Iceberg format"),
        ("create table FOLDER as select 1", "already exists"),
        ("drop table folder", "it is a plain folder"),
        ("drop table file", "it is a file"),
        ("drop view file", "is a table"),
        ("drop table configured", "is a view"),
        ("insert into configured values (3, 'three')", "is a view"),
        ("drop view configured", "not made by CREATE VIEW"),
        ("create or replace view configured as select 1", "not made by CREATE VIEW"),
        ("create table information_schema.t as select 1", "reserved"),
        ("create view v as from nowhere", "unknown table"),
        ("create view v as select ?", "without parameters"),
        ('create table "../outside" as select 1', "cannot name"),
        ('create table "..".t as select 1', "cannot name"),
        ('create view "/tmp/v" as select 1', "cannot name"),
        ('create table "k=1" as select 1', "cannot name"),
        ("create table t as select range, ('x' || range)::integer from range(5)", "cannot cast"),
        ("create table t as select time '01:00'", "the type TIME"),
        ("create table t (a integer, A integer)", "letter case"),
        ("create table t (id integer primary key)", "constraints"),
        ("create table t (id integer default 1)", "defaults"),
        ("create table t sorted by (a) as select 1 as a", "SORTED BY"),
        ("create table t partitioned by (year(a)) as select 1 as a", "an expression"),
        ("create table t partitioned by (b) as select 1 as a", "no column b"),
        ("create table t partitioned by (a) as select 1 as a", "needs a column"),
        ("create table t partitioned by (a) as select range as a, 1 from range(20000)", "10000 partitions"),
        ("create table t with (format = 'iceberg') as select 1", "table option"),
        ("insert into file values (1)", "fills 2 columns"),
        ("insert into file (nme) values ('x')", 'did you mean "name"'),
        ("insert into file values (1, 'x') returning id", "RETURNING"),
        ("update file set id = 1", "UPDATE statements"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(server, statement, message):
    before = sorted(server.lake.parent.rglob("*"))
    assert message in failure(server, statement)
    assert sorted(server.lake.parent.rglob("*")) == before


def test_rights(serve, tmp_path):
    write(tmp_path / "lake/secret.parquet", {"id": [1]})
    server = serve(tmp_path / "lake", "--writable", *configured(tmp_path, USERS))
    with (
        cursor_on(server, TOKENS["owner"]) as owner,
        cursor_on(server, TOKENS["reader"]) as reader,
        cursor_on(server, TOKENS["clerk"]) as clerk,
    ):
        owner.execute("create table own as from secret")
        owner.execute("create view sales.summary as from secret")
        for statement in (
            "create table t as select 1",
            "insert into own values (2)",
            "drop table own",
            "drop view sales.summary",
        ):
            with refused("UNAUTHORIZED.*may only read"):
                reader.execute(statement)
        reader.execute("create temp table t as from own")

        clerk.adbc_ingest("orders", ids(1), db_schema_name="sales")
        for statement, message in {
            "create table t as select 1": "not among the schemas and tables",
            "create or replace table OWN as select 1": "not among the schemas and tables",
            "insert into own values (2)": "unknown table",
            "drop table own": "unknown table",
            "create table sales.copy as from secret": "unknown table",
            "create view sales.peek as from secret": "unknown table",
            "from sales.summary": "unknown table",
            "from report": "cannot be read",
        }.items():
            with refused(message):
                fetch(clerk, statement)
        assert fetch(reader, "from report")["id"].to_pylist() == [1]


@pytest.mark.parametrize("cookies", ["false", "true"])
def test_temporary_tables_are_private_on_a_read_only_server(corpus_server, cookies):
    option = {"adbc.flight.sql.rpc.with_cookie_middleware": cookies}
    with cursor_on(corpus_server, **option) as ours, cursor_on(corpus_server, **option) as theirs:
        ours.adbc_ingest(
            "wanted",
            pa.table(
                {"id": [2, 3], "m": [[("k", 1)], None]},
                pa.schema({"id": pa.int32(), "m": pa.map_(pa.string(), pa.int8())}),
            ),
            temporary=True,
        )
        joined = fetch(ours, "select name from emp join wanted using (id) where m['k'] = 1")
        assert_same(joined, fetch(theirs, "select name from emp where id = 2"))
        with refused("unknown table"):
            fetch(theirs, "from temp.wanted")
        ours.execute("create temporary table emp as select 'hides' as name")
        assert [len(fetch(ours, f"from {name}")) > 1 for name in ("emp", "temp.main.emp", "main.emp")] == [
            False,
            False,
            True,
        ]
        listing = "select table_name from information_schema.tables where table_schema = 'temp' order by 1"
        assert fetch(ours, listing)[0].to_pylist() == ["emp", "wanted"] and len(fetch(theirs, listing)) == 0
        ours.execute("drop table emp")
        with refused("read-only"):
            ours.execute("drop table emp")


def test_temporary_tables_are_capped_and_freed(serve, tmp_path):
    write(tmp_path / "t.parquet", {"id": [1]})
    server, ten_mb = serve(tmp_path, "--memory-limit", "64MiB"), "create temp table big as from range(1250000)"
    with cursor_on(server) as other:
        with cursor_on(server) as first:
            first.execute(ten_mb)
            with refused("temporary tables of all sessions"):
                other.execute(ten_mb)
        other.execute(ten_mb)
        other.execute("drop table big")
        other.execute(ten_mb)


def test_temporary_tables_expire(serve, tmp_path):
    write(tmp_path / "t.parquet", {"id": [1]})
    server = serve(tmp_path, *configured(tmp_path, 'idle_timeout = "1s"'))
    with cursor_on(server, **{"adbc.flight.sql.rpc.with_cookie_middleware": "true"}) as cursor:
        cursor.adbc_ingest("brief", ids(1), temporary=True)
        time.sleep(1.1)
        with refused("unknown table"):
            fetch(cursor, "from brief")
