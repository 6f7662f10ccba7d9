"""A query that builds an enormous value fails alone, and near the memory limit."""

import pyarrow as pa
import pytest

from harness import Server

LONG_TEXTS = "(select repeat('x', 10000000 + j) s from range(2) t(j)), range(100000) t(i)"

QUERIES = [
    "select [range(1000000) for x in range(1000000)]",
    "select list_resize([range(1000000)], 1000000, range(1000000))",
    "select repeat([repeat('x', 1000000)], 1000000)",
    "select list_reduce([[repeat('x', 100000)] for x in range(60)], lambda a, b: a || a)",
    "select range(16000000)::varchar",
    "select to_json(range(16000000))",
    "select bin(repeat('x', 50000000))",
    "select json_pretty(repeat('[', 900) || repeat('1,', 100000) || '1' || repeat(']', 900))",
    "select list_aggregate(range(1000000), 'string_agg', repeat('x', 1000000))",
    "select string_agg(i, repeat('x', 1000000)) from range(1000000) t(i)",
    "select list(repeat('x', 10000000)) from range(100000)",
    "select list(range(1000000)) from range(100000)",
    f"select first(s) from {LONG_TEXTS} group by i",
    f"select count(distinct (s, i)) from {LONG_TEXTS}",
    f"select max(len(l)) from (select lag(s) over (order by i) l from {LONG_TEXTS})",
    "with recursive t(l) as (select [1] union all select l || l from t) select max(len(l)) from t",
]


@pytest.mark.parametrize("sql", QUERIES)
def test_fails_alone(sql, tmp_path):
    with Server(tmp_path, "--memory-limit", "128MiB") as server:
        with pytest.raises(pa.ArrowException, match=r"too large|out of memory"):
            server.query(sql)
        assert server.peak_mib() < 512
        assert server.query("select 1 as one").to_pylist() == [{"one": 1}]
