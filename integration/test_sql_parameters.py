"""Bound values give what DuckDB gives for the same values."""

import datetime
from decimal import Decimal

import pytest
from adbc_driver_flightsql import dbapi

from harness import assert_same

CASES = [
    ("select id from emp where lower(name) = lower(?)", ["ADA"]),
    ("select id from emp where dept in (?, ?) and salary between ? and ?", [10, None, 7000, Decimal("8000.5")]),
    ("select id from emp where id > ?", [1.5]),
    ("select id from emp where id < ?", [2**40]),
    ("select id from emp where hired >= ?", [datetime.datetime(2020, 2, 29, 12)]),
    ("select id from emp where hired >= ?", ["2020-02-29"]),
    ("select id from emp order by id limit ? offset ?", [2, 3]),
    ("select id from emp where $1 is null or dept = $1", [None]),
    ("select id from emp where id = any(?)", [[1, 3, 2**40]]),
    ("select id from emp where id <> all(?)", [[1, 3]]),
    ("select id from emp where id > all(?)", [[1, 3]]),
    ("select id from emp where id = any(?)", [[]]),
    ("select id from emp where name in ?", [["ada", "bo"]]),
    ("select id from logs where tags[?] = ?", ["service", "api"]),
    ("select features[?].y, samples[?] from logs", [7, 2]),
    ("select date_trunc(?, ts), ts + interval (?) day from logs", ["hour", 2]),
    ("select quantile_cont(id, ?), string_agg(name, ? order by id) from emp", [0.25, "-"]),
    ("select lag(id, ?) over (order by id), sum(id) over (order by id rows ? preceding) from emp", [2, 1]),
    ("select ?, ?, ? + 1", [7, "a", 1.5]),
    ("select id from logs where ts > ? - interval 1 hour", [datetime.datetime(2024, 3, 10, 9)]),
    ("select coalesce(?, ?)", [None, 3]),
    ("select unnest(?)", [[1, 2]]),
    ("from range(?, ?)", [2, 5]),
    ("select * from (values (?, ?), (?, ?)) t(a, b) where a > 1", [1, "x", 2, "y"]),
    ("select dept // $1, count(*) from emp group by dept // $1", [20]),
    ("select * from (select ? as x) where x > 1", [2]),
]


@pytest.fixture(scope="module")
def cursor(corpus_server):
    with dbapi.connect(corpus_server.uri, autocommit=True) as connection, connection.cursor() as cursor:
        yield cursor


@pytest.mark.parametrize(("sql", "values"), CASES, ids=range(len(CASES)))
def test_bound_values(cursor, corpus_oracle, sql, values):
    cursor.execute(sql, values)
    assert_same(cursor.fetch_arrow_table(), corpus_oracle.sql(sql, params=values).to_arrow_table(), types=False)
