"""The 99 TPC-DS queries on seeded data, against DuckDB."""

import functools
import re

import pytest

import tpcds_lake
from harness import FULL, assert_same, open_oracle, shared

NUMBERS = range(1, 100)


def query(number):
    """Without its last LIMIT: the order before it has ties, so it could keep any of several rows."""
    text = shared(f"testdata/duckdb/tpcds/queries/{number:02}.sql").read_text()
    return re.sub(r"LIMIT 100\s*;\s*$", "", text)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tpcds")
    tpcds_lake.write(folder, shared("testdata/duckdb/tpcds"), seed=1)
    return folder


@pytest.fixture(scope="module")
def expected(lake):
    with open_oracle(lake) as database:
        yield functools.cache(lambda number: database.sql(query(number)).to_arrow_table())


@pytest.mark.parametrize("mode", ["default", "substrait", "spilling"] if FULL else ["default"])
@pytest.mark.parametrize("number", NUMBERS)
def test_tpcds(server, expected, number, mode):
    assert_same(server.query_in(mode, query(number)), expected(number))


def test_most_queries_return_rows(expected):
    def is_empty(table):
        return len(table) == 0 or all(column.null_count == len(table) for column in table.columns)

    empty = [number for number in NUMBERS if is_empty(expected(number))]
    assert len(empty) < 15, empty
