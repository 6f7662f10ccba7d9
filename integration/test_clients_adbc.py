"""ADBC's Flight SQL driver and flightsql-dbapi, with DuckDB's answers as the expected ones."""

import datetime
import decimal
import json
import warnings

import adbc_driver_flightsql.dbapi as adbc
import adbc_driver_manager
import flightsql
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from google.protobuf import json_format
from substrait.plan_pb2 import Plan

from harness import Server, assert_same

NOON = datetime.datetime(2024, 3, 10, 12, 0, 0, 250_000)


@pytest.fixture
def connection(corpus_server):
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # it warns if it cannot begin a transaction
        with adbc.connect(corpus_server.uri) as connection:
            yield connection


@pytest.fixture
def cursor(connection):
    with connection.cursor() as cursor:
        yield cursor


def run(cursor, statement, parameters=None):
    cursor.execute(statement, parameters)
    return cursor.fetch_arrow_table()


@pytest.mark.parametrize(
    "sql",
    [
        "select * from logs",
        "select 1, null, 'a' where false",
        "select count(*), sum(i), max(price) from nums",
        "select e.name, d.name from emp e left join dept d on e.dept = d.id",
        "select tags['service'], count(*) from logs where id in (select id from emp) group by 1",
    ],
)
def test_the_prepared_announced_and_streamed_schemas_are_one(cursor, corpus_oracle, sql):
    described = cursor.adbc_execute_schema(sql)
    _, announced = cursor.adbc_execute_partitions(sql)
    got = run(cursor, sql)
    assert described.equals(announced, check_metadata=True)
    assert got.schema.equals(announced, check_metadata=True)
    assert_same(got, pa.table(corpus_oracle.sql(sql)))


@pytest.mark.parametrize(
    ("sql", "parameters"),
    [
        ("select id from emp where lower(name) = lower(?)", ["ADA"]),
        ("select id from emp where id in (?, ?)", [2, 5]),
        ("select id from emp where salary between ? and ?", [decimal.Decimal("4100.75"), 7000]),
        ("select id from emp where id < ?", [2.5]),
        ("select id from emp order by id limit ? offset ?", [2, 3]),
        ("select id from logs where tags[?] = ?", ["service", "api"]),
        ("select id from emp where boss is not distinct from ?", [None]),
        ("select id from emp where id = any(?)", [[1, 4, 99]]),
        ("select id from emp where id = any(?)", [[]]),
        ("select id from emp where hired > ?", [datetime.date(2020, 2, 29)]),
        ("select id from logs where ts >= ?", [NOON]),
        ("select id from logs where ts >= ?", [NOON.replace(tzinfo=datetime.UTC)]),
        ("select id from emp where id = $2 or boss = $2 or name = $1", ["gus", 4]),
        ("select ?, ?, ?, ?", [True, b"\x00\xff", "it's; -- text", datetime.time(1, 2, 3)]),
    ],
)
def test_parameters(cursor, corpus_oracle, sql, parameters):
    want = pa.table(corpus_oracle.sql(sql, params=parameters))
    assert_same(run(cursor, sql, parameters), want, types=False)


def test_rows_of_parameters_in_any_encoding(cursor):
    names = pa.array(["bo", None, "ada", "bo"])
    for column in (names, names.dictionary_encode(), names.cast(pa.string_view())):
        got = run(cursor, "select id from emp where name = ?", pa.record_batch([column], ["name"]))
        assert got["id"].to_pylist() == [2, 1, 2]


def test_the_wrong_number_of_parameters(cursor):
    for parameters in (None, [1], [1, 2, 3]):
        with pytest.raises(adbc_driver_manager.ProgrammingError, match="parameter"):
            run(cursor, "select id from emp where id between ? and ?", parameters)


def test_a_batch_without_rows_does_not_repeat_the_last_run(cursor):
    sql, nobody = "select name from emp where id = ?", pa.record_batch([pa.array([], pa.int64())], ["id"])
    assert run(cursor, sql, [1]).num_rows == 1
    with pytest.raises(adbc_driver_manager.ProgrammingError, match="none were bound"):
        run(cursor, sql, nobody)  # which the driver does not send
    assert run(cursor, sql, pa.Table.from_batches([nobody])).num_rows == 0
    assert run(cursor, sql, [2]).num_rows == 1


def test_a_timestamp_binds_in_any_unit(tmp_path):
    units = ("ms", "us", "ns")
    times = [NOON + datetime.timedelta(milliseconds=step) for step in (-1, 0, 1)]
    pq.write_table(pa.table({unit: pa.array(times, pa.timestamp(unit)) for unit in units}), tmp_path / "t.parquet")
    just_after = pa.array([pa.scalar(NOON, pa.timestamp("ns")).value + 1], pa.timestamp("ns"))
    cases = [(pa.array([NOON], pa.timestamp(unit)), 2) for unit in units] + [(just_after, 1)]
    with Server(tmp_path) as server, adbc.connect(server.uri) as connection, connection.cursor() as cursor:
        for column in units:
            for bound, rows in cases:
                got = run(cursor, f"select * from t where {column} >= ?", pa.record_batch([bound], ["p"]))
                assert got.num_rows == rows, (column, bound.type)


def test_bound_values_prune_and_skip_as_literals_do(cursor):
    for sql, parameters, literal in [
        ("select tags[?] from logs", ["service"], "select tags['service'] from logs"),
        ("select s from nums where i = ?", [4321], "select s from nums where i = 4321"),
        ("select s from nums where i = any(?)", [[7, 8]], "select s from nums where i in (7, 8)"),
    ]:
        bound, written = (
            json.loads(run(cursor, f"explain (analyze, format json) {text}", values)[0][0].as_py())
            for text, values in ((sql, parameters), (literal, None))
        )
        assert bound["rules"] == written["rules"] or "any" in sql
        assert bound["bytes_read"] == written["bytes_read"], sql


def test_a_substrait_plan_with_a_parameter(cursor, corpus_server):
    plan = json.loads(corpus_server.explain("select name from emp where id = 4242", "substrait"))

    def with_parameter(node):
        if isinstance(node, list):
            return [with_parameter(item) for item in node]
        if not isinstance(node, dict):
            return node
        if node.get("literal", {}).get("i32") == 4242:
            return {"dynamicParameter": {"type": {"i32": {"nullability": "NULLABILITY_NULLABLE"}}}}
        return {key: with_parameter(value) for key, value in node.items()}

    binary = json_format.ParseDict(with_parameter(plan), Plan()).SerializeToString()
    assert cursor.adbc_prepare(binary).types == [pa.int64()]
    assert run(cursor, binary, pa.record_batch([[3, 1]], ["id"]))["name"].to_pylist() == ["cy", "ada"]


def test_settings_hold_without_cookies_by_every_path(connection, cursor):
    def zone():
        return connection.adbc_connection.get_option("adbc.flight.sql.session.option.timezone")

    cursor.execute("set timezone = 'Asia/Tokyo'")
    assert zone() == "Asia/Tokyo"
    connection.commit()
    cursor.executescript("set timezone = 'America/Lima'")
    assert zone() == "America/Lima"
    connection.rollback()
    cursor.executemany("select ?", [[1], [2]])
    assert (connection.adbc_current_catalog, connection.adbc_current_db_schema) == ("lake", "main")


def test_metadata(connection, corpus_lake):
    assert connection.adbc_get_info()["vendor_name"] == "flightd"
    assert connection.adbc_get_table_types() == ["TABLE", "VIEW"]
    [catalog] = connection.adbc_get_objects().read_all().to_pylist()
    [schema] = catalog["catalog_db_schemas"]
    for table in schema["db_schema_tables"]:
        stored = pq.read_schema(corpus_lake / f"{table['table_name']}.parquet")
        assert [column["column_name"] for column in table["table_columns"]] == stored.names
    assert {"dept", "emp", "logs", "nums"} <= {table["table_name"] for table in schema["db_schema_tables"]}

    salary = connection.adbc_get_table_schema("emp").field("salary")
    facts = {key.decode().removeprefix("ARROW:FLIGHT:SQL:"): value.decode() for key, value in salary.metadata.items()}
    assert facts.items() >= {"TYPE_NAME": "DECIMAL", "PRECISION": "9", "SCALE": "2", "SCHEMA_NAME": "main"}.items()


@pytest.mark.parametrize(
    ("statement", "kind", "message"),
    [
        ("select\n  1 +* from emp", "ProgrammingError", "line 2"),
        ("select * from empp", "ProgrammingError", 'did you mean "emp"'),
        ("select name::int from emp", "Error", "ada"),
        ("create sequence s", "NotSupportedError", "unsupported"),
        (b"\x1a\xff\xff", "ProgrammingError", "plan"),
        ("select " + "é" * 50_000, "ProgrammingError", "éé"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_errors_explain_themselves(cursor, statement, kind, message):
    with pytest.raises(getattr(adbc_driver_manager, kind), match=message):
        run(cursor, statement)
    assert run(cursor, "select 1").num_rows == 1


def test_ingest_is_refused_by_a_read_only_server(cursor):
    with pytest.raises(adbc_driver_manager.Error, match="read-only"):
        cursor.adbc_ingest("t", pa.table({"x": [1]}))


def test_flightsql_dbapi(corpus_server):
    client = flightsql.FlightSQLClient(host="127.0.0.1", port=corpus_server.port, insecure=True)
    connection = flightsql.connect(client)
    assert connection.flightsql_get_sql_info([0, 2, 3, 504])[504] == '"'
    assert "emp" in connection.flightsql_get_table_names("main")
    assert [column["name"] for column in connection.flightsql_get_columns("dept", "main")] == ["id", "name", "city"]
    assert connection.execute("select count(*) from emp").fetchall() == [[8]]
    sql = "select id from emp where name = ? or (rating > ? and id > ?)"
    assert connection.execute(sql, ["bo", 4.0, 1]).fetchall() == [[2], [4]]
