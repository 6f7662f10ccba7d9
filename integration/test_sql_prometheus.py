"""A real Prometheus scrape, with its labels as a map column, against DuckDB."""

import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness import MODES, Server, assert_same, open_oracle, shared

SAMPLE = re.compile(r"^(\w+)(?:\{(.*)\})? (\S+)$", re.MULTILINE)
LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')

QUERIES = [
    "select * from samples",
    "select name, labels['handler'], labels.code, labels['absent'], value from samples",
    "select labels['handler'] h, count(*), sum(value) from samples where labels['le'] = '+Inf' group by h",
    "select name, max(labels['le']::double) from samples where labels['le'] <> '+Inf' group by all",
    "select name, labels, count(*) from samples where labels['quantile'] is null group by all",
    "select labels, count(*), min(name) from samples group by labels",
    "select e.key, count(*), count(distinct e.value) from samples, unnest(map_entries(labels)) t(e) group by 1",
    "select cardinality(labels)::int, map_keys(labels), count(*) from samples group by all",
    "select name from samples where map_contains(labels, 'dialer_name') and labels.reason in ('refused', 'timeout')",
    """select s.name, s.labels, s.value / c.value from samples s join samples c on s.labels = c.labels
       and c.name = replace(s.name, '_sum', '_count') where s.name like '%_sum' and c.value > 0""",
    """select name, labels['handler'], labels['le'],
         value - lag(value, 1, 0) over (partition by name, labels['handler'] order by labels['le']::double)
       from samples where name like 'prometheus_http_%_bucket'""",
    """select name, labels['handler'] from samples s where value > 0 and labels['handler'] in
       (select labels['handler'] from samples where labels['code'] = '200' and value > 10)""",
]


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    lake = tmp_path_factory.mktemp("prometheus")
    samples = SAMPLE.findall(shared("testdata/prometheus/alltypes.237mfs.prom.txt").read_text())
    assert len(samples) == 1857
    columns = {
        "name": [name for name, _, _ in samples],
        "labels": pa.array([LABEL.findall(labels) for _, labels, _ in samples], pa.map_(pa.string(), pa.string())),
        "value": [float(value) for _, _, value in samples],
    }
    pq.write_table(pa.table(columns), lake / "samples.parquet", row_group_size=500)
    with Server(lake) as server, open_oracle(lake) as oracle:
        yield server, oracle


@pytest.mark.parametrize("sql", QUERIES, ids=range(len(QUERIES)))
def test_labels(engines, sql):
    server, oracle = engines
    want = oracle.sql(sql).to_arrow_table()
    assert len(want) > 0
    for mode in MODES:
        assert_same(server.query_in(mode, sql), want)
