"""Other engines read the Parquet files that flightd writes."""

import duckdb
import polars as pl
import pyarrow.parquet as pq
import pytest

from harness import assert_same
from shredding import flightd

COLUMNS = """
    i % 3 = 0, (i % 200 - 100)::tinyint, (i % 30000)::smallint, (i % 250)::utinyint, (i % 60000)::usmallint,
    (4e9 + i)::uinteger, 18446744073709000000::ubigint + i::ubigint, i * 7919 % 1000, (i / 4)::float,
    nullif(i % 9, 3) / 7,
    (i / 100 - 9)::decimal(9, 2), (i / 100 - 9)::decimal(18, 3), (i / 100 - 9)::decimal(38, 20),
    repeat('é', i % 50) || i, case when i > 33000 then md5(i::varchar) else 'same' end, null::varchar,
    md5(i::varchar)::blob,
    date '1969-01-01' + (i % 900)::int, time '01:02:03.456789', timestamp '1969-12-31' + to_microseconds(i * 999983),
    timestamptz '2024-01-01 00:00:00+00' + to_seconds(i), '2024-01-01 00:00:00.123456789'::timestamp_ns,
    case when i % 5 > 0 then [[i, null], [], null][:i % 4] end,
    case when i % 7 > 0 then {'a': nullif(i % 3, 0), 'b': map(['k' || i % 4], [[i::varchar]])} end
"""
ROWS = 45_000


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A file that flightd wrote, and the same rows as DuckDB wrote them."""
    lake = tmp_path_factory.mktemp("writer")
    names = ", ".join(f"c{n}" for n in range(24))
    duckdb.sql(f"copy (from (select {COLUMNS} from range({ROWS}) t(i)) t({names})) to '{lake}/theirs.parquet'")
    flightd("query", "--lake", lake, "from theirs", "--output", lake / "ours.parquet")
    return lake / "ours.parquet", lake / "theirs.parquet"


def test_pyarrow_reads_it(written):
    ours, theirs = map(pq.read_table, written)
    assert ours.equals(theirs.cast(ours.schema))
    assert_same(ours[:10], theirs[:10], ordered=True)


def test_polars_reads_it(written):
    ours, theirs = map(pl.read_parquet, written)
    assert ours.equals(theirs)


def test_duckdb_reads_it_and_skips_no_row_wrongly(written):
    ours, theirs = (duckdb.sql(f"from '{path}'").to_arrow_table() for path in written)
    assert ours.equals(theirs)
    for n in range(22):
        for end in ["min", "max"]:
            ((value,),) = duckdb.sql(f"select {end}(c{n})::varchar from ours").fetchall()
            counts = [duckdb.execute(f"select count(*) from '{p}' where c{n} = ?", [value]).fetchall() for p in written]
            assert counts[0] == counts[1], f"{end} of c{n}"
