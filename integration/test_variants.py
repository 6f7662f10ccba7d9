"""Parquet's VARIANT, shredded or not, gives DuckDB's answers."""

import json
import shutil

import pytest

from damage import copy_only
from harness import MODES, assert_same, open_oracle, shared
from lakes import failure, rows, run_writer, values, work
from substrait_plans import plan, read

ROWS, GROUP = 6144, 2048
DOCUMENTS = f"""
select i as id, case
    when i % 101 = 0 then null
    when i % 103 = 0 then 'just text'::variant
    when i % 107 = 0 then [i, null]::variant
    when i % 109 = 0 and i < {GROUP} then {{'n': 'NaN?', 'user': 7, 'rare': {{'deep': [[1], [2, 3]]}}}}::variant
    else {{
        'n': i, 'price': (i / 4)::decimal(9, 2), 'ratio': i / 8, 'ok': i % 2 = 0, 'nothing': null, 'body': md5(i::text),
        'day': date '2024-01-01' + (i // 50)::int, 'at': timestamp '2024-01-01' + to_seconds(i),
        'user': {{'name': 'usér ' || (i // 1000), 'Role': 'other', 'age': if(i % 5 = 0, null, i % 90)}},
        'items': [{{'sku': 'a' || i % 3, 'qty': i % 4}}, {{'sku': 'b', 'qty': 1}}][:i % 3]
    }}::variant end as v
from range({ROWS}) t(i)
"""
SHAPES = {
    "encoded": "BOOLEAN",
    "partly": 'STRUCT(n BIGINT, "user" STRUCT(name VARCHAR), price VARCHAR)',
    "fully": """STRUCT(n BIGINT, price DECIMAL(9, 2), ratio DOUBLE, ok BOOLEAN, day DATE, "at" TIMESTAMP,
        body VARCHAR, "user" STRUCT(name VARCHAR, age BIGINT), items STRUCT(sku VARCHAR, qty BIGINT)[])""",
}
QUERIES = [
    "select id, try_cast(v.n as int), v.user.name::varchar, v['user']['Role']::varchar, v.user.age::smallint from {}",
    "select id, v.price::decimal(12, 3), v.ratio::double, v.ok::boolean, v.day::date, v['at']::timestamp from {}",
    "select id, v.n::varchar, v.price::varchar, v.day::varchar, v.user::varchar, v.items::varchar, v::varchar from {}",
    "select id, v.items[1].sku::varchar, v.items[2].qty::int, v.items[3].qty::int from {}",
    "select id, v[1]::int, v.rare.deep[2][1]::int from {}",
    "select id, v is null, v.nothing is null, v.absent.more::int, v.N::int, v.user::json from {}",
    "select id, v.items::struct(sku varchar, qty int)[], v.rare.deep::int[][] from {}",
    "select v.user.name::varchar, count(*), sum(v.price::decimal(9, 2)) from {} group by all",
    "select id from {} where try_cast(v.n as bigint) between 5000 and 5010 or v.user.name::varchar = 'usér 1'",
    "select id from {} where v.user.name = 'usér 2' and v.price > 600 and v.user.age in (1, 2.0, 30)",
    "select id from {} where v.day >= timestamp '2024-04-30' and v.ok = true",
    "select k::varchar, n from (select v.user.age as k, count(*) as n from {} group by 1 order by 1 limit 12)",
    "select min(v.price)::varchar, max(v.n)::varchar, count(distinct v.user) from {}",
    "select id, upper(v.user.name), v.user.name || '!' from {} where v.user.name like '%3'",
    "select a.id, b.v.day::date from {0} a join {0} b on a.v.n = b.v.user.age where a.id < 3 and b.id < 200",
    "select id, coalesce(v.rare, v.user).name::varchar, list_transform([v], lambda x: x.n::varchar) from {}",
]


@pytest.fixture(scope="module")
def oracle():
    with open_oracle() as database:
        database.execute(f"create table documents as {DOCUMENTS}")
        yield database


@pytest.fixture(scope="module")
def lake(tmp_path_factory, oracle):
    folder = tmp_path_factory.mktemp("variants")
    (folder / "mixed").mkdir()
    for number, (name, shape) in enumerate(SHAPES.items()):
        options = f"(shredding {{'v': '{shape}'}}, row_group_size {GROUP})"
        oracle.execute(f"copy documents to '{folder / name}.parquet' {options}")
        oracle.execute(f"copy (from documents where id % 3 = {number}) to '{folder}/mixed/{name}.parquet' {options}")
    return folder


def parsed(texts):
    return [text and json.loads(text) for text in texts]


def test_every_case_of_parquet_testing(serve, tmp_path, oracle):
    folder = shared("testdata/parquet-testing/shredded_variant")
    cases = json.loads((folder / "cases.json").read_text())
    assert len(cases) > 90
    for case in cases:
        shutil.copy(folder / case["parquet_file"], tmp_path / f"t{case['case_number']}.parquet")
    server = serve(tmp_path)
    paths = ", ".join(f"var{path}::varchar" for path in [".a", ".b", ".c.a", ".d", "[2]"])
    forms = f"nullif(var::json::varchar, 'null'), var::varchar, {paths}"
    for case in cases:
        encoded = [
            name and (folder / name).read_bytes() for name in case.get("variant_files") or [case["variant_file"]]
        ]
        want = oracle.execute(
            f"select {forms} from (select variant_bytes_to_variant(unnest(?::blob[])) as var)", [encoded]
        ).fetchall()
        table = f"t{case['case_number']}"
        assert rows(server, f"select {forms} from {table}") == want, table
        assert values(server, f"select var from {table}") == [row[0] for row in want], table
        assert rows(server, f"select {paths} from {table}") == [row[2:] for row in want], table


@pytest.mark.parametrize("table", [*SHAPES, "mixed"])
def test_queries_agree_with_duckdb(server, oracle, table):
    for sql in QUERIES:
        want = oracle.sql(sql.format("documents")).to_arrow_table()
        for mode in ["default", "rules_off", "substrait"] if table == "mixed" else ["default"]:
            assert_same(server.query_in(mode, sql.format(table)), want)


@pytest.mark.parametrize("table", SHAPES)
def test_a_whole_variant_is_json_text(server, oracle, table):
    got = server.query(f"select v, [v.user] as nested from {table}")
    assert str(got.schema.types) == "[DataType(string), ListType(list<item: string>)]"
    assert parsed(got["v"].to_pylist()) == parsed(
        text for (text,) in oracle.sql("select v::json from documents").fetchall()
    )


def test_a_key_that_is_not_constant(server):
    sql = "select v[if(id = 1, 'day', 'price')]::varchar, v.items[id].sku::varchar from fully where id in (1, 2)"
    assert rows(server, sql) == [("2024-01-01", "a1"), ("0.50", "b")]


def test_a_path_reads_only_its_leaves(lake, serve, tmp_path, oracle):
    needed = ("v.typed_value.user.typed_value.name.", "v.typed_value.items.typed_value.list.element.typed_value.qty.")
    copy_only(needed, lake / "fully.parquet", tmp_path / "t.parquet")
    server, sql = serve(tmp_path), "select v.user.name::varchar, v['items'][2].qty::int from {}"
    for mode in ["default", "substrait"]:
        assert_same(server.query_in(mode, sql.format("t")), oracle.sql(sql.format("documents")).to_arrow_table())
    assert "t.parquet" in failure(server, "select v from t")


@pytest.mark.parametrize(
    ("condition", "skipped"),
    [
        ("v.user.name::varchar = 'usér 5'", 2),
        ("v.price::double < 10", 2),
        ("v.day > date '2024-04-01'", 2),
        ("try_cast(v.n as int) = 5000", 1),  # the first row group has text there too
        ("v.price::varchar = '1000.00'", 0),  # numbers have another order as text
    ],
)
def test_statistics_of_typed_values_skip_row_groups(server, oracle, condition, skipped):
    sql = f"select id from {{}} where {condition}"
    assert_same(server.query(sql.format("fully")), oracle.sql(sql.format("documents")).to_arrow_table())
    assert work(server, sql.format("fully"))["row_groups_skipped"] == skipped


@pytest.mark.parametrize("table", SHAPES)
def test_declared_subfields_are_all_that_comes_back(server, table):
    paths = [[{"field": "user"}, {"stringKey": "age"}], [{"stringKey": "n"}], [{"field": "absent"}]]
    columns = [{"column": "v", "subfields": [{"elements": path} for path in paths]}]
    extension = {"enhancement": {"@type": "/flightd.RequiredSubfieldsExtension", "columns": columns}}
    answer = server.query(plan(read(table, {"v": {"string": {}}}, advancedExtension=extension)))["v"].to_pylist()
    assert (answer[0], answer[1], answer[103]) == (None, "{'n': 1, 'user': {'age': 1}}", "just text")


def test_a_delta_table(lake, serve, tmp_path):
    (tmp_path / "t/_delta_log").mkdir(parents=True)
    size = shutil.copy(lake / "fully.parquet", tmp_path / "t/a.parquet").stat().st_size
    fields = [{"name": "v", "type": "variant", "nullable": True, "metadata": {}}]
    features = ["variantType", "variantShredding"]
    stats = {"numRecords": ROWS, "nullCount": {"v": 0}}  # to Delta, a variant's null is a value
    actions = {
        "protocol": {
            "minReaderVersion": 3,
            "minWriterVersion": 7,
            "readerFeatures": features,
            "writerFeatures": features,
        },
        "metaData": {
            "id": "1",
            "format": {"provider": "parquet"},
            "schemaString": json.dumps({"type": "struct", "fields": fields}),
        },
        "add": {"path": "a.parquet", "size": size, "dataChange": True, "stats": json.dumps(stats)},
    }
    (tmp_path / f"t/_delta_log/{0:020}.json").write_text("\n".join(json.dumps({k: v}) for k, v in actions.items()))
    server = serve(tmp_path)
    assert values(server, "select v.user.name::varchar from t where v.n = 5000") == ["usér 5"]
    assert values(server, "select count(*) from t where v is null") == [len(range(0, ROWS, 101))]


def test_an_iceberg_table(oracle, serve, tmp_path):
    """Since the files were written, a column was renamed, and another added under its old name."""
    (tmp_path / "t").mkdir()
    for number, (name, shape) in enumerate(SHAPES.items()):
        part = f"select id, v as old from documents where id % 3 = {number}"
        options = f"(field_ids {{id: 1, old: 2}}, shredding {{'old': '{shape}'}})"
        oracle.execute(f"copy ({part}) to '{tmp_path}/t/{name}-{ROWS // 3}.parquet' {options}")
    columns = [(1, "id", "long"), (2, "v", "variant"), (3, "old", "variant")]
    fields = [{"id": number, "name": name, "type": kind, "required": False} for number, name, kind in columns]
    run_writer("describe_iceberg.py", tmp_path / "t", json.dumps(fields))
    server, same = serve(tmp_path), "(select id, v, null::variant as old from documents)"
    further = [
        "select id from {} where v is null",
        "select id, old::varchar, old.n::int from {} where old is null",
    ]
    for query in QUERIES + further:
        assert_same(server.query(query.format("t")), oracle.sql(query.format(same)).to_arrow_table())


def test_casts_to_variant(server, oracle):
    for value in [
        "1.50", "-0e0", "1e300", "10.11::float", "'nan'::double", "18446744073709551615::ubigint",
        "'a' || chr(0)", "'\\x00\\xff'::blob",
        "time '01:02:03.5'", "timestamptz '1969-12-31 23:59:59.5+00'", "'2024-01-01 00:00:00.123456789'::timestamp_ns",
        "'d382af87-2e78-419d-b169-91d4e4582085'::uuid", "{'b': [1, null], 'a': {'x': '[1]'::json}}", "[]::int[]",
        "'{\"k\": [1, 2.5, \"x\", null, true, {}], \"\": -7}'::json",
    ]:  # fmt: skip
        sql = f"select v::varchar, v::json::varchar, v = v from (select ({value})::variant as v)"
        want = oracle.sql(sql).fetchall()
        for mode in MODES:
            assert [
                tuple(row.values()) for row in server.query_in(mode, f"from ({sql}) t(a, b, c)").to_pylist()
            ] == want


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("v.n::int", "cannot cast 'NaN?' to INTEGER"),
        ("v.user::int", "to INTEGER"),
        ("v.day::int", "cannot cast 2024-"),
        ("v.items[0]", "count from 1"),
        ("v.n + 1", "no function matches VARIANT + INTEGER"),
        ("map {'a': 1}::variant", "cannot cast MAP"),
    ],
)
def test_mistakes_are_named(server, value, message):
    assert message in failure(server, f"select {value} from fully")
