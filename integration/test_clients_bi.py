"""The SQL that BI tools send on connecting and for charts, through ADBC, against DuckDB's answers."""

import datetime

import adbc_driver_flightsql.dbapi as adbc
import adbc_driver_manager
import pyarrow as pa
import pytest

from harness import assert_same, is_ordered

GRAINS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")
EPOCH = "TIMESTAMP '1970-01-01 00:00:00'"

# Each is the tool's SQL, or that and DuckDB's way to say it.
QUERIES = {
    "metabase": [
        "SELECT 1",
        'SELECT TRUE AS "_" FROM "main"."emp" WHERE 1 <> 1 LIMIT 0',
        "SELECT " + ", ".join(f"date_trunc('{grain}', ts)" for grain in GRAINS) + " FROM logs",
        "SELECT minute(ts), hour(ts), day(ts), month(ts), quarter(ts), dayofyear(ts), isodow(ts) FROM logs",
        "SELECT ts + INTERVAL '-3' month, CAST(ts AS timestamp with time zone) FROM logs",
    ],
    "superset": [
        (
            f"SELECT DATE_BIN(INTERVAL '5 minutes', ts, {EPOCH}) AS t, count(*) FROM logs GROUP BY 1",
            f"SELECT time_bucket(INTERVAL '5 minutes', ts, {EPOCH}) AS t, count(*) FROM logs GROUP BY 1",
        ),
        ("SELECT from_unixtime(id * 1000) FROM logs", "SELECT make_timestamp(id * 1000000000) FROM logs"),
        "SELECT id FROM logs WHERE ts >= DATE '2024-03-10' AND ts < TIMESTAMP '2024-03-10 05:00:00.000000'",
    ],
    "grafana": [
        (
            "select date_bin(interval '60 second', ts, timestamp '1970-01-01T00:00:00Z') from logs",
            "select time_bucket(interval '60 second', ts) from logs",
        ),
        "select id from logs where ts >= cast('2024-03-10T01:00:00Z' as timestamp)",
        "select datepart('year', ts), datepart('minute', ts) from logs",
        ("select database(), current_database()", "select 'lake', 'lake'"),
    ],
    "tableau": [
        'SELECT "e.1"."dept" "a.b", SUM("e.1"."salary") "sum:salary:ok" FROM "main"."emp" "e.1"'
        " GROUP BY 1 ORDER BY 1 ASC NULLS LAST",
        "SELECT CAST(TRUNC(EXTRACT(YEAR FROM hired)) AS INTEGER), COUNT(1) FROM emp GROUP BY 1 HAVING COUNT(1) > 0",
    ],
    "power_bi": [
        'select cast("id" as DOUBLE), cast("salary" as DECIMAL(38, 6)) from "emp" order by "id" LIMIT 3 OFFSET 2',
        "select id from logs where ts >= cast('2024-03-10 01:07:00.0000000' as TIMESTAMP)",
    ],
}


@pytest.fixture(scope="module")
def run(corpus_server):
    with adbc.connect(corpus_server.uri) as connection, connection.cursor() as cursor:
        yield lambda sql, *parameters: cursor.execute(sql, parameters).fetch_arrow_table()


@pytest.mark.parametrize(
    "query",
    [pytest.param(query, id=f"{tool}-{i}") for tool, queries in QUERIES.items() for i, query in enumerate(queries)],
)
def test_chart_queries(run, corpus_oracle, query):
    sql, oracle_sql = query if isinstance(query, tuple) else (query, query)
    assert_same(run(sql), pa.table(corpus_oracle.sql(oracle_sql)), ordered=is_ordered(sql))


def test_schema_discovery(run):
    assert "emp" in run("SHOW TABLES")[0].to_pylist()
    described = run('DESCRIBE "main"."dept"')
    assert described["column_name"].to_pylist() == ["id", "name", "city"]
    assert described["column_type"].to_pylist() == ["INTEGER", "VARCHAR", "VARCHAR"]
    tables = run(
        'SELECT table_name, table_type FROM information_schema."tables" WHERE LOWER(table_schema) = LOWER(?)'
        " AND table_type IN ('BASE TABLE', 'VIEW') AND table_name LIKE 'dept'",
        "MAIN",
    )
    assert tables.to_pylist() == [{"table_name": "dept", "table_type": "BASE TABLE"}]
    columns = run(
        "SELECT column_name, data_type, CASE WHEN is_nullable = 'YES' THEN 1 ELSE 0 END AS nullable"
        " FROM information_schema.columns WHERE LOWER(table_name) = LOWER(?) ORDER BY ordinal_position LIMIT 1",
        "DEPT",
    )
    assert columns.to_pylist() == [{"column_name": "id", "data_type": "INTEGER", "nullable": 1}]
    schemas = run("SELECT schema_name FROM information_schema.schemata WHERE catalog_name = ?", "lake")
    assert "main" in schemas[0].to_pylist()


@pytest.mark.parametrize(
    ("probe", "message"),
    [
        ('CREATE LOCAL TEMPORARY TABLE "#Tableau_1" ("COL" INTEGER) ON COMMIT PRESERVE ROWS', "unsupported"),
        ('DROP TABLE "#Tableau_1"', "unknown table"),
        ('SELECT "COL" FROM (SELECT 1 AS "COL") AS "SUBQUERY" GROUP BY 2', "GROUP BY"),
    ],
)
def test_tableaus_probes_fail_cleanly(run, probe, message):
    with pytest.raises((adbc_driver_manager.NotSupportedError, adbc_driver_manager.ProgrammingError), match=message):
        run(probe)


def test_simple_types_by_header(corpus_server):
    options = {"adbc.flight.sql.rpc.call_header.simple_types": "true"}
    with adbc.connect(corpus_server.uri, options) as connection, connection.cursor() as cursor:
        sql = "select ts, hired, salary, tags, samples from logs join emp using (id) where id = 2"
        got = cursor.execute(sql).fetch_arrow_table()
        assert got.schema.types == [pa.timestamp("ns"), pa.timestamp("ns"), pa.float64(), pa.string(), pa.string()]
        assert list(got.to_pylist()[0].values()) == [
            datetime.datetime(2024, 3, 9, 22, 34),
            datetime.datetime(2018, 7, 15),
            7000.0,
            '{"service":"web","Level":"warn","ключ":"значение"}',
            "[0,2]",
        ]
        assert connection.adbc_get_table_schema("logs").field("tags").type == pa.string()
