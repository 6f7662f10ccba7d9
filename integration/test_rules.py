"""What the rules promise, as a client sees it."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness import Server, shared

TAGS = [[("a", "1"), ("b", "2"), ("a", "3")], [("c", "4")], [], None, [("b", None), ("c", "5")]]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = tmp_path_factory.mktemp("rules")
    tags = pa.array(TAGS, pa.map_(pa.string(), pa.string()))
    pq.write_table(pa.table({"id": range(len(TAGS)), "tags": tags}), lake / "t.parquet")
    return lake


def rows(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def find(document, key):
    """The values under a key, anywhere in a JSON document."""
    if isinstance(document, dict):
        if key in document:
            yield document[key]
        document = list(document.values())
    if isinstance(document, list):
        for part in document:
            yield from find(part, key)


@pytest.mark.parametrize("pruning", [True, False])
def test_duplicate_keys_survive_pruning(server, pruning):
    entries = "select id, e.value from (select id, unnest(map_entries(tags)) as e from t) where e.key = 'a'"
    assert rows(server.query(entries, subfield_pruning=pruning)) == [(0, "1"), (0, "3")]
    assert rows(server.query("select tags['a'] from t where id = 0", subfield_pruning=pruning)) == [("1",)]


@pytest.mark.parametrize("pruning", [True, False])
@pytest.mark.parametrize(
    ("selected", "expected"),
    [
        ("tags['b']", ["2", None, None, None, None]),
        ("tags['c']", [None] * 5),
        ("cardinality(tags)", [1, 0, 0, None, 1]),
        ("map_keys(tags)", [["b"], [], [], None, ["b"]]),
        ("tags is null", [False, False, False, True, False]),
    ],
)
def test_a_plan_sees_only_the_keys_that_it_declares(server, pruning, selected, expected):
    [only_b] = find(json.loads(server.explain("select tags['b'] from t", "substrait")), "read")
    plan = json.loads(server.explain(f"select {selected} from t", "substrait", subfield_pruning=False))
    [read] = find(plan, "read")
    read["advancedExtension"] = only_b["advancedExtension"]
    assert server.query(json.dumps(plan).encode(), subfield_pruning=pruning)[0].to_pylist() == expected


@pytest.fixture(scope="module")
def tpch():
    with Server(shared("testdata/tpch-data/sf0.01")) as server:
        yield server


def tables_that_probe(server, query, **settings):
    """For each semi and anti join of an Isthmus plan, the tables of its left input."""
    plan = shared(f"testdata/substrait-compliance/tpch/plans/{query}.bin").read_bytes()
    operators = [json.loads(server.explain(plan, "json", **settings))["plan"]]
    for operator in operators:
        operators.extend(operator.get("inputs", []))

    def tables(operator):
        if operator["operator"] == "Scan":
            return {operator["detail"].split()[0]}
        return set().union(*map(tables, operator["inputs"][: 1 if operator["operator"] == "SemiJoin" else None]))

    return [tables(join["inputs"][0]) for join in operators if join["operator"] in ("SemiJoin", "AntiJoin")]


def test_semi_joins_of_isthmus_plans_on_real_statistics(tpch):
    assert tables_that_probe(tpch, "q04") == [{"orders"}]
    assert tables_that_probe(tpch, "q18") == [{"orders"}]
    assert tables_that_probe(tpch, "q18", semi_join_pushdown=False) == [{"customer", "orders", "lineitem"}]
    assert tables_that_probe(tpch, "q21") == [{"supplier", "lineitem", "orders", "nation"}] * 2
