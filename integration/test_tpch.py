"""The 22 TPC-H queries as SQL, against the stored answers."""

import pyarrow.csv
import pytest

from harness import FULL, assert_same, shared


@pytest.fixture(scope="module", params=["sf0.01", "sf0.1"] if FULL else ["sf0.01"])
def scale(request):
    return request.param


@pytest.fixture(scope="module")
def lake(scale):
    return shared(f"testdata/tpch-data/{scale}")


# Without rules these queries are cross products, so that mode is left out.
@pytest.mark.parametrize("mode", ["default", "substrait", "spilling"] if FULL else ["default", "substrait"])
@pytest.mark.parametrize("number", range(1, 23))
def test_tpch(server, scale, number, mode):
    got = server.query_in(mode, shared(f"testdata/duckdb/tpch/queries/q{number:02}.sql").read_text())
    want = pyarrow.csv.read_csv(
        shared(f"testdata/duckdb/tpch/answers/{scale}/q{number:02}.csv"),
        read_options=pyarrow.csv.ReadOptions(column_names=got.column_names, skip_rows=1),
        parse_options=pyarrow.csv.ParseOptions(delimiter="|", ignore_empty_lines=False),
        convert_options=pyarrow.csv.ConvertOptions(column_types=got.schema),
    )
    assert_same(got, want, ordered=True)
