"""Operators at sizes that need several threads, run-time filters, and the memory limit."""

import concurrent.futures
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

from harness import FULL, Server, assert_same, is_ordered, open_oracle, shared

ROWS = 400_000

# Each keeps more rows than SMALL_LIMIT holds.
SMALL_LIMIT = "32MiB"
LARGE_STATES = {
    "join": "select count(*), sum(a.id * b.customer), max(b.note) from facts a join facts b on a.note = b.note",
    "full join": """select count(a.note), count(b.note), sum(a.id - b.id)
        from facts a full join facts b on a.id = b.id * 2""",
    "join on one key": """select count(*), max(b.note), min(a.note) from facts a
        left join facts b on least(a.id, 1) = least(b.id, 2) // 2 - 1""",
    "not in": "select count(*) from facts where note || '' not in (select note from facts where id % 9 > 0)",
    "group": "select count(*), sum(n * low) from (select note, count(*) n, min(id) low from facts group by note)",
    "count distinct": "select count(distinct note), count(distinct customer) from facts",
    "sort": f"select id, note from facts order by note desc, id offset {ROWS - 100}",
    "window": """select sum(r * id), max(previous) from (
        select id, rank() over w r, lag(note) over w previous from facts
        window w as (partition by customer order by id))""",
    "shared rows": """with t as materialized (from facts)
        select max(note) from t where id % 2 = 0 union all select min(note) from t""",
}

# Comparing all pairs would take hours.
NOT_QUADRATIC = {
    "band": "select count(*), sum(b.id) from facts a join facts b on b.id between a.id - 1 and a.id + 1",
    "intervals": """select count(*), sum(b.id) from facts a
        join (select id, if(id = 0, 999999, id + 2) as high from facts) b on a.id >= b.id and a.id < b.high""",
    "asof": "select sum(a.id - b.id) from facts a asof join (from facts where id % 50 = 0) b on a.id >= b.id",
    "not in with nulls": """select count(*), count(x), count_if(x) from (
        select nullif(id, customer) not in (select nullif(id * 2, 8) from facts) x from facts)""",
    "all": "select count(*) from facts where id >= all (select id - 5 from facts)",
    "semi join on few keys": "select count(*) from facts a semi join facts b on a.id % 3 = b.id % 2",
}
# The same answers by arithmetic, where DuckDB itself is quadratic.
EQUIVALENT = {"all": "select 6::bigint"}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = tmp_path_factory.mktemp("exec")
    duckdb.sql(f"""
        copy (select i as id, i::int as narrow, i * 7919 % 20011 as customer,
                repeat(md5((i % 390000)::varchar), 2) as note,
                map {{'pod': 'pod-' || i // 20000, 'zone': 'z' || i % 3}} as tags
              from range({ROWS}) t(i)) to '{lake}/facts.parquet' (row_group_size 20000);
        copy (select i as id, 'pod-' || i as pod, i % 100 as kind from range(1000) t(i)) to '{lake}/pods.parquet'
    """)
    return lake


@pytest.fixture(scope="module")
def oracle(lake):
    with open_oracle(lake) as database:
        yield lambda sql: database.sql(sql).to_arrow_table()


@pytest.fixture(scope="module")
def server(lake):
    with Server(lake, "--threads", "3") as server:
        yield server


@pytest.fixture(scope="module")
def small_server(lake):
    with Server(lake, "--threads", "2", "--memory-limit", SMALL_LIMIT) as server:
        yield server


def operators(node):
    """Every operator of an analyzed plan."""
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else []
    return ([node] if isinstance(node, dict) else []) + [found for child in children for found in operators(child)]


@pytest.mark.parametrize("name", LARGE_STATES)
def test_operators_spill_past_the_memory_limit(small_server, oracle, name):
    sql = LARGE_STATES[name]
    assert_same(small_server.query(sql), oracle(sql), ordered=is_ordered(sql))


@pytest.mark.parametrize("name", NOT_QUADRATIC)
def test_joins_are_not_quadratic(server, oracle, name):
    sql = NOT_QUADRATIC[name]
    assert_same(server.query(sql), oracle(EQUIVALENT.get(name, sql)))


def test_queries_share_a_small_limit(small_server, oracle):
    queries = [LARGE_STATES[name] for name in ("group", "sort", "count distinct")]
    with concurrent.futures.ThreadPoolExecutor(len(queries)) as pool:
        for sql, got in zip(queries, pool.map(small_server.query, queries), strict=True):
            assert_same(got, oracle(sql))


def test_a_query_that_cannot_fit_fails_alone(small_server):
    with pytest.raises(pa.ArrowException, match="memory limit of 32 MiB"):
        small_server.query("select len(list(note || note || note)) from facts")
    assert small_server.query("select count(*) from facts")[0][0].as_py() == ROWS


def test_a_full_spill_folder_fails_that_query(lake, serve, tmp_path):
    server = serve(lake, "--memory-limit", SMALL_LIMIT, "--spill-folder", str(tmp_path), "--spill-limit", "1MiB")
    with pytest.raises(pa.ArrowException, match="out of spill space"):
        server.query(LARGE_STATES["sort"])
    assert server.query("select id from pods order by id", force_spill=True).num_rows == 1000
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="limits the file size of another process")
def test_a_disk_that_refuses_writes_fails_that_query(lake, serve):
    import resource

    server = serve(lake, "--memory-limit", SMALL_LIMIT)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
    with pytest.raises(pa.ArrowException, match=r"cannot spill to .* file too large"):
        server.query(LARGE_STATES["sort"])
    assert server.query("select count(*) from facts")[0][0].as_py() == ROWS


@pytest.mark.parametrize(
    "sql",
    [
        "select note from facts join pods using (id) where kind = 7",
        "select count(note) from facts where tags['pod'] in (select pod from pods where kind = 7)",
        "select id, n from (select id, count(note) n from facts group by id) join pods using (id) where kind = 7",
        "select note from facts join pods on narrow = pods.id where kind = 7",
        "select note from facts where id < (select max(kind) from pods)",
        "select * from facts where tags['zone'] = 'z1' order by id desc limit 10",
    ],
)
def test_run_time_filters_spare_most_of_a_scan(server, oracle, sql):
    def bytes_read(on):
        plan = server.analyze(sql, runtime_filters=on)
        return max(node.get("bytes_read", 0) for node in operators(plan))

    assert_same(server.query(sql), oracle(sql), ordered=is_ordered(sql))
    assert 0 < bytes_read(True) < bytes_read(False) / 4


def test_ten_thousand_branches_and_columns(server):
    branches = server.query(" union all ".join(f"select {i} as i" for i in range(10_000)))
    assert branches["i"].to_pylist() == list(range(10_000))
    columns = server.query(f"select {', '.join(f'id + {i}' for i in range(10_000))} from pods order by id limit 2")
    assert [column[1].as_py() for column in columns] == list(range(1, 10_001))


@pytest.mark.skipif(not FULL, reason="the long form runs with FLIGHTD_TEST_FULL=1")
def test_tpch_at_scale_1_in_256_mib(serve, tmp_path):
    generator = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run([generator, "parquet", "--scale-factor", "1", "--output-dir", tmp_path], check=True)
    queries = [path.read_text() for path in sorted(shared("testdata/duckdb/tpch/queries").glob("*.sql"))] + [
        """select count(*), sum(a.l_quantity + b.l_extendedprice), max(b.l_comment)
           from lineitem a join lineitem b using (l_orderkey, l_linenumber)""",
        "select count(*), max(n), min(l_comment) from (select l_comment, count(*) n from lineitem group by all)",
        "select * from lineitem order by l_comment, l_orderkey, l_linenumber offset 6001000",
    ]
    server = serve(tmp_path, "--memory-limit", "256MiB")
    with open_oracle(tmp_path) as database:
        for sql in queries:
            assert_same(server.query(sql), database.sql(sql).to_arrow_table())
    assert server.peak_mib() < 400
