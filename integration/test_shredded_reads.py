"""Maps that pypaimon shredded give the answers that DuckDB reads from ordinary files."""

import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from damage import copy_only
from harness import MODES, assert_same, open_oracle
from lakes import failure, rows, run_writer, values, work

TABLES = ["plain", "sequential", "lru", "roomy", "mixed"]
KEYS = ["job", "pod", "zone", "région", "键", "", "a.b", 'q"\\', "le", "Job", "absent"]
PREFIX = "paimon.map.shared-shredding."
IN_ORDER = "map_from_entries(list_sort(map_entries({})))"
QUERIES = [
    "select id, " + ", ".join(f"tags['{key}']" for key in KEYS) + " from {}",
    "select id, tags['job'] from {} where tags['pod'] = 'value 4' or tags['键'] > 'value 3'",
    "select id, tags['le'] from {} where tags['zone'] is null and id % 7 = 0",
    "select id from {} where tags['absent'] = 'x'",
    "select tags['région'], count(*) from {} group by all",
    "select id, cardinality(tags)::bigint, tags is null, list_sort(map_keys(tags)), map_contains(tags, 'le') from {}",
    "select id, e.key, e.value from (select id, unnest(map_entries(tags)) as e from {}) where e.key in ('job', '')",
    "select id, tags[case when id % 2 = 0 then 'job' else 'pod' end] from {}",
    "select id, tags['pod'] as pod from {} order by pod desc, id limit 5",
]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shredded")
    run_writer("write_shredded.py", folder, folder / "_expected")
    for table in TABLES[:-1]:
        shutil.copytree(folder / "paimon.db" / table / "bucket-0", folder / f"loose_{table}")
    return folder


@pytest.fixture(scope="module")
def oracle(lake):
    with open_oracle(lake / "_expected") as database:
        yield database


def metadata_of(path):
    field = pq.read_schema(path).field(-1)
    return {key.decode().removeprefix(PREFIX): value for key, value in (field.metadata or {}).items()}


def test_the_tables_are_what_the_tests_assume(lake):
    for table in TABLES[:3]:
        for path in (lake / f"loose_{table}").iterdir():
            assert json.loads(metadata_of(path)["overflow-set"])
            assert pq.ParquetFile(path).num_row_groups > 1
    layouts = ["num-columns" in metadata_of(path) for path in (lake / "paimon.db/mixed/bucket-0").iterdir()]
    assert sorted(layouts) == [False, False, True]


@pytest.mark.parametrize("table", TABLES)
def test_queries_agree_with_duckdb(server, oracle, table):
    for sql in QUERIES:
        want = oracle.sql(sql.format(table)).to_arrow_table()
        for mode in MODES if table == "lru" else ["default"]:
            assert_same(server.query_in(mode, sql.format(f"paimon.{table}")), want)
        if table != "mixed":
            assert_same(server.query(sql.format(f"loose_{table}")), want)


@pytest.mark.parametrize("table", TABLES)
def test_whole_maps_come_in_key_order(server, oracle, table):
    tags = IN_ORDER.format("tags")
    if table == "mixed":  # an ordinary file keeps its own order
        tags = f"if(id between 200 and 399, {tags}, tags)"
    assert_same(server.query(f"from paimon.{table}"), oracle.sql(f"select id, {tags} from {table}").to_arrow_table())


def test_every_value_type(server, oracle):
    for column in oracle.table("types").columns[1:]:
        keys = ", ".join(f"{column}['{key}']" for key in KEYS)
        want = oracle.sql(f"select id, {IN_ORDER.format(column)}, {keys} from types").to_arrow_table()
        assert_same(server.query(f"select id, {column}, {keys} from paimon.types"), want)
        assert_same(server.query(f"select id, {keys} from paimon.types"), want.remove_column(1))
    sql = "select point['job'].x, point['pod'].ys[2], words[''][1], inner_map['le']['k'], point[''] is null from {}"
    assert_same(server.query(sql.format("paimon.types")), oracle.sql(sql.format("types")).to_arrow_table())


def test_a_key_reads_only_its_slots(server):
    def bytes_read(value):
        server.query(sql := f"select {value} from paimon.roomy")
        return work(server, sql)["bytes_read"]

    assert bytes_read("tags['absent']") == 0
    assert 0 < bytes_read("tags['job']") < bytes_read("tags") / 5


def test_values_that_are_never_null_need_no_mapping(lake, serve, tmp_path, oracle):
    (path,) = (lake / "paimon.db/required/bucket-0").iterdir()
    copy_only(("id", "tags.__col_"), path, tmp_path / "t.parquet")
    want = oracle.sql(f"select id, {IN_ORDER.format('tags')} from required").to_arrow_table()
    assert_same(serve(tmp_path).query("from t"), want)


@pytest.mark.parametrize("table", ["variants", "shredded_variants"])
def test_variants_in_paimon_tables(lake, server, table):
    documents = json.loads((lake / "_expected/variants.json").read_text())
    assert [text and json.loads(text) for text in values(server, f"select v from paimon.{table}")] == documents
    got = rows(server, f"select v.age::int, v.city::varchar, v.tags[1]::int from paimon.{table} where id < 3")
    assert got == [(30, "Zürich", None), (None, None, 1), (None, None, None)]


@pytest.mark.parametrize(
    ("entry", "value", "message"),
    [
        ("version", "2", "unsupported: version 2 of the shredding metadata"),
        ("field-dict", "garbage", "the shredding metadata is damaged"),
        ("field-columns", '{"0":[3]}', "it names slot 3 of 3"),
        ("overflow-set", "[]", "__overflow holds values"),
        ("num-columns", "4", "it claims 4 slots, and the struct has 3"),
    ],
)
def test_bad_metadata_names_the_file(lake, serve, tmp_path, entry, value, message):
    shutil.copytree(lake / "loose_lru", tmp_path / "t")
    path = max((tmp_path / "t").iterdir())
    table = pq.ParquetFile(path).read()
    field = table.schema.field("tags")
    field = field.with_metadata(field.metadata | {(PREFIX + entry).encode(): value.encode()})
    pq.write_table(pa.table(table.columns, schema=table.schema.set(1, field)), path)
    error = failure(serve(tmp_path), "select tags['job'] from t")
    assert f"{path.name}: column tags: " in error
    assert message in error
