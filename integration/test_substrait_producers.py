"""Plans by Isthmus, DuckDB, DataFusion and Ibis, against the answers stored with them or DuckDB's."""

import csv
import json
import re
import shutil
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness import FULL, Server, assert_same, open_oracle, shared

COMPLIANCE = "testdata/substrait-compliance/tpch"
CONSUMER_TESTING = "testdata/substrait-consumer-testing"
# The short run writes every plan back and reads it again; the long one has every mode.
MODES = ("default", "substrait", *(("rules_off", "tiny_batches", "spilling") if FULL else ()))


def matches(got, text, kind):
    """Compares a value with a stored one, which may have more digits than the plan declares."""
    if got is None or text in (None, "None"):
        return got is None and text in (None, "None")
    if isinstance(got, bool) or not isinstance(got, int | float | Decimal):
        return str(got) == text or str(got).lower() == {"0": "false", "1": "true"}.get(text)
    if text in ("True", "False"):
        return got == (text == "True")
    rounding = Decimal(10) ** -kind.scale / 2 if pa.types.is_decimal(kind) else 0
    relative = 0 if pa.types.is_integer(kind) else abs(Decimal(text)) * Decimal("1e-7")
    return str(got) == text or abs(Decimal(got) - Decimal(text)) <= rounding + relative


def mismatch(table, rows, ordered=True):
    got = list(zip(*(column.to_pylist() for column in table.columns)))
    if not ordered:
        got, rows = (sorted(each, key=lambda row: list(map(str, row))) for each in (got, rows))
    if len(got) != len(rows):
        return f"{len(got)} rows, expected {len(rows)}"
    for ours, theirs in zip(got, rows):
        if len(ours) != len(theirs) or not all(map(matches, ours, theirs, table.schema.types)):
            return f"{ours}, expected {theirs}"
    return None


@pytest.fixture(scope="module")
def compliance_server():
    with Server(shared("testdata/tpch-data/sf0.01")) as server:
        yield server


@pytest.mark.parametrize("query", [f"q{number:02}" for number in range(1, 23)])
def test_compliance(compliance_server, query):
    with open(shared(f"{COMPLIANCE}/expected/{query}.csv")) as file:
        rows = [[cell or None for cell in row] for row in csv.reader(file, delimiter="|")][1:]
    if query == "q01":  # the plan stops a day before its stored answer does
        sql = shared("testdata/duckdb/tpch/queries/q01.sql").read_text().replace("1998-09-02", "1998-09-01")
        with open_oracle(shared("testdata/tpch-data/sf0.01")) as oracle:
            rows = [list(map(str, row)) for row in oracle.execute(sql).fetchall()]
    binary, text = (shared(f"{COMPLIANCE}/plans/{query}.{form}").read_bytes() for form in ("bin", "json"))
    assert not mismatch(compliance_server.query(text), rows)
    assert not mismatch(compliance_server.query(binary), rows)
    assert not mismatch(compliance_server.query_in("substrait", binary), rows)


@pytest.fixture(scope="module")
def sized_servers(tmp_path_factory):
    """Servers of the large tables and of the small ones, by whether they are small."""
    data, lakes = shared("testdata/tpch-data"), {}
    for small, folder in {False: "sf0.1", True: "small"}.items():
        lakes[small] = tmp_path_factory.mktemp(folder)
        for file in [data / "t.parquet", *(data / folder).iterdir()]:
            shutil.copy(file, lakes[small] / file.name.replace("_small", ""))
    with Server(lakes[False]) as large, Server(lakes[True]) as little:
        yield {False: large, True: little}


def stored_rows(case):
    columns = re.split(r"^ $\n?", case.with_name(f"{case.stem}_result_data.txt").read_text(), flags=re.MULTILINE)
    return list(zip(*(column.splitlines() for column in columns[:-1])))


@pytest.mark.parametrize("producer", ["isthmus", "duckdb", "datafusion", "ibis"])
def test_consumer_testing(sized_servers, producer):
    with open(shared(f"{CONSUMER_TESTING}/plans.tsv")) as file:
        entries = [entry for entry in csv.DictReader(file, delimiter="\t") if f"-{producer}_" in entry["plan"]]
    assert entries
    failures = []
    for entry in entries:
        path = shared(CONSUMER_TESTING) / entry["plan"]
        case = path.with_name(path.name.split("-")[0] + ".json")
        described = json.loads(case.read_text())
        server = sized_servers["_small" in json.dumps([described["named_tables"], described["local_files"]])]
        sql = described["sql_query"].get("query", "order by").lower()
        ordered = ("order by" in sql or "limit" in sql) and entry["note"] != "any row order"
        # Without the rules, TPC-H's cross products would not end.
        for mode in (mode for mode in MODES if mode != "rules_off" or "tpch" not in entry["plan"]):
            try:
                table = server.query_in(mode, path.read_bytes())
                wrong = entry["gives_result_file"] == "yes" and mismatch(table, stored_rows(case), ordered)
            except pa.ArrowException as error:
                wrong = str(error).split(". gRPC client debug")[0]
            if wrong:
                failures.append(f"{entry['plan']}, {mode}: {wrong:.400}")
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)


NUMBERS = "(values (2, 1, 3), (4, 1, 2)) t(x, low, high)"
TRUTHS = "(values (true, true), (true, false), (false, true), (false, false)) t(a, b)"
NOTES = "(values ('1', 'a'), ('2', 'b'), ('3', null), ('4', null), ('5', 'e'), ('6', 'f')) t(id, val)"
FOOD = 'left join food on {} = "@food_id"'
# What each plan of DataFusion's tests means, in SQL. They have no stored answers.
MEANINGS = {
    "aggregate_no_project": "select a, count(a) from data group by a",
    "aggregate_no_project_group_expression_ref": "select a, count(a) from data group by a",
    "aggregate_sorted_no_project": "select a, count(a) from data group by a",
    "contains_plan": "select n_name from nation where contains(n_name, 'IA')",
    "direct_on_project": "select a, b, a + 1 from data",
    "disambiguate_literals_with_same_name": """select a, c, d, null from
        (select a, null c from a union all select a, c::text from b) left join c using (a)""",
    "double_window": "select row_number() over (), row_number() over () from data",
    "emit_on_filter": "select b, a, a from data where b = 2",
    "higher_order_function": "select [[p1, p1]] from data3",
    "intersect_multiset": "from data intersect from data2 intersect from data2",
    "intersect_multiset_all": "from data intersect all from data2 intersect all from data2",
    "intersect_primary": "from data intersect (from data2 union from data2)",
    "join_with_expression_key": "select 'aaa', 'HOST-A', 128, 107, 128 / 107 * 100",
    "minus_primary": "from data except from data2",
    "minus_primary_all": "from data except all from data2 except all from data2",
    "mixed_join_equal_and_indistinct": f"select id, val, 'c' || id, id, val, 'c' || id from {NOTES}",
    "multilayer_aggregate": "select lower(product), count(product) from sales group by product",
    "multiple_unions": f"""select 'people', 'people', product_key from sales {FOOD.format("product_key")} union all
        select people.* from people {FOOD.format("product_key0")} union all from more_products""",
    "nested_correlated_subquery": """from a where exists
        (from b where b1 = a1 and exists (from c where c1 = a1 and c2 = b2))""",
    "nested_list_expressions": "select [a, b] from data",
    "nested_window_expression": "select 1 + count(*) over () from data",
    "no_groupings": "select null",
    "non_nullable_lists": "select [1, 2]",
    "scalar_fn_to_between_expr": f"select x between low and high from {NUMBERS}",
    "scalar_fn_to_built_in_binary_expr_and_not": f"select a, b, a and not b from {TRUTHS}",
    "scalar_fn_to_built_in_binary_expr_xor": f"select a, b, a <> b from {TRUTHS}",
    "select_window": """select sum(d) over (partition by part order by ord
        rows between 1 preceding and unbounded following) from data""",
    "simple_select_with_mask": "select a, b from data",
    "single_grouping": "select 1, 1 where false",
    "union_distinct": "from data union from data2",
    "virtual_table_with_expressions": "values (0, 'temp'), (1, 'test')",
}
REFUSALS = {"scalar_fn_logb_expr": "unsupported: logb"}


def write_tables(part, lake):
    """A table for each base_schema: a few small values with repetitions and a NULL, different in each column."""
    if isinstance(part, dict) and "namedTable" in part:
        name, declared = part["namedTable"]["names"][0], part["baseSchema"]
        columns = {}
        for position, (column, kind) in enumerate(zip(declared["names"], declared["struct"]["types"])):
            numbers = [row * (position + 1) % (3 + len(name) % 2) + len(name) % 2 for row in range(9)]
            numbers = list(range(9)) if column == "ORD" else numbers
            cells = [("INDIA", "PERU", "Asia")[n % 3] for n in numbers] if "string" in kind else numbers
            columns[column.lower()] = [*cells, None]
        pq.write_table(pa.table(columns), lake / f"{name.lower()}.parquet")
    elif isinstance(part, dict | list):
        for child in part.values() if isinstance(part, dict) else part:
            write_tables(child, lake)


def test_datafusion_plans(tmp_path, serve):
    paths = {path.name.split(".")[0]: path for path in shared("testdata/datafusion").rglob("*.json")}
    assert paths.keys() == MEANINGS.keys() | REFUSALS.keys()
    for name, path in paths.items():
        lake = tmp_path / f"{name}.db"
        lake.mkdir()
        write_tables(json.loads(path.read_text()), lake)
    server = serve(tmp_path)
    for name, message in REFUSALS.items():
        with pytest.raises(pa.ArrowException, match=message):
            server.query(paths[name].read_bytes())
    for name, sql in MEANINGS.items():
        with open_oracle(tmp_path / f"{name}.db") as oracle:
            want = oracle.sql(sql).to_arrow_table()
        for mode in MODES:
            print(name, mode)
            assert_same(server.query_in(mode, paths[name].read_bytes(), schema=name), want, types=False)
