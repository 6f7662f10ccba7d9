"""What a read may say: its schema, its files, its required subfields; and parameters."""

import base64
import datetime
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from adbc_driver_flightsql import dbapi

from harness import MODES
from substrait_plans import (
    DATE,
    I32,
    I64,
    STRING,
    aggregate,
    call,
    field,
    invocation,
    key,
    literal,
    plan,
    read,
    schema,
    select,
    where,
)

ROWS, GROUP = 1000, 100
DAY = datetime.date(2024, 1, 1)
POINT = pa.struct([("x", pa.int64()), ("Label", pa.string())])
COLUMNS = {
    "id": (pa.int64(), lambda i: i),
    "tags": (pa.map_(pa.string(), pa.int64()), lambda i: [("a", i), ("b", 2**40), ("c", -i)]),
    "codes": (pa.map_(pa.int32(), POINT), lambda i: [(1, {"x": i, "Label": "one"}), (2, {"x": 0, "Label": "two"})]),
    "point": (POINT, lambda i: {"x": i, "Label": f"p{i}"}),
    "days": (pa.map_(pa.date32(), pa.int64()), lambda i: [(DAY, i), (DAY.replace(day=2), 0)]),
}
TAGS = {"map": {"key": STRING, "value": I64}}
STRUCT = {"struct": {"types": [I64, STRING]}}
DECLARED = {
    "tags": TAGS,
    "codes x Label": {"map": {"key": I32, "value": STRUCT}},
    "point x Label": STRUCT,
    "days": {"map": {"key": DATE, "value": I64}},
}
OURS = "type.googleapis.com/flightd.RequiredSubfieldsExtension"
GLUTENS = "/gluten.RequiredSubfieldsExtension"


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reads") / "lake"
    (folder / "t").mkdir(parents=True)
    table = pa.table({name: pa.array(map(make, range(ROWS)), kind) for name, (kind, make) in COLUMNS.items()})
    pq.write_table(table[:GROUP], folder / "t" / "first.parquet")
    pq.write_table(table[GROUP:], folder / "t" / "rest.parquet", row_group_size=GROUP)
    pq.write_table(table[:1], folder.parent / "outside.parquet")
    return folder


def members(part, name):
    """The values of a name anywhere in parsed JSON."""
    children = part.values() if isinstance(part, dict) else part if isinstance(part, list) else []
    here = [part[name]] if isinstance(part, dict) and name in part else []
    return here + [found for child in children for found in members(child, name)]


def declared_paths(server, statement):
    """The required subfields of the rewritten plan, by column."""
    columns = sum(members(json.loads(server.explain(statement, "substrait")), "columns"), [])
    return {column["column"]: [subfield["elements"] for subfield in column["subfields"]] for column in columns}


def test_schema_is_bound_by_name_and_cast(server):
    narrowed = {"POINT LABEL X": {"struct": {"types": [STRING, I32]}}, "ID": {"i16": {}}}
    for mode in MODES:
        table = server.query_in(mode, plan(read("T", narrowed), ["p", "l", "n", "id"]))
        assert table.schema.types == [pa.struct([("l", pa.string()), ("n", pa.int32())]), pa.int16()]
        assert table.to_pylist()[7] == {"p": {"l": "p7", "n": 7}, "id": 7}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"idd": I64}, 'no column or field "idd"; did you mean "id"'),
        ({"point x z": STRUCT}, 'column "point" of base_schema.*no column or field "z"'),
        ({"tags": I64}, "declared as BIGINT, but stored as MAP"),
        ({"id": DATE}, 'column "id" of base_schema: cannot cast BIGINT to DATE'),
        ({"id": {"i8": {}}}, r"BIGINT \d+ to TINYINT"),
    ],
)
def test_schema_that_does_not_fit(server, columns, message):
    with pytest.raises(pa.ArrowException, match=message):
        server.query(plan(read("t", columns)))


def test_narrower_schema_still_prunes_and_skips(server):
    narrow = {"ID": I32, "TAGS": {"map": {"key": STRING, "value": I32}}, "POINT X": {"struct": {"types": [I32]}}}
    chosen = where(read("t", narrow), call("equal", field(0), literal(555, "i32")))
    whole = plan(select(chosen, 3, field(1, key("c")), field(2, 0)), ["c", "x"])
    # The values of key b do not fit an i32, and are never read.
    assert server.query(whole).equals(pa.table({"c": [-555], "x": [555]}).cast(pa.schema({"c": "int32", "x": "int32"})))
    assert declared_paths(server, whole) == {"tags": [[{"stringKey": "c"}]], "point": [[{"field": "x"}]]}
    (scan,) = members(server.analyze(whole), "scan")
    assert scan["row_groups"] - scan["row_groups_skipped"] == 1


def declaring(columns, url=OURS, place="enhancement"):
    listed = [{"column": name, "subfields": [{"elements": each} for each in paths]} for name, paths in columns.items()]
    return {place: {"columns": listed, "@type": url}}


@pytest.mark.parametrize("url", [OURS, GLUTENS])
@pytest.mark.parametrize("place", ["enhancement", "optimization"])
def test_declared_subfields_are_all_that_comes_back(server, url, place):
    wanted = {
        "TAGS": [[{"stringKey": "c"}], [{"stringKey": "a"}], [{"stringKey": "absent"}]],
        "codes": [[{"longKey": 1}, {"field": "label"}]],
        "point": [[{"field": "x"}]],
        "days": [[{"castKey": "2024-01-01"}]],
    }
    whole = plan(read("t", DECLARED, advancedExtension=declaring(wanted, url, place)))
    for mode in MODES:
        assert server.query_in(mode, whole).to_pylist()[3] == {
            "tags": [("a", 3), ("c", -3)],
            "codes": [(1, {"x": None, "Label": "one"})],
            "point": {"x": 3, "Label": None},
            "days": [(DAY, 3)],
        }


def test_gluten_bytes_beside_other_optimizations(server):
    def message(number, body):
        return bytes([number << 3 | 2, len(body)]) + body

    packed = message(1, message(1, b"tags") + message(2, message(1, message(2, b"a"))))
    advanced = {
        "optimization": [
            {"@type": "/google.protobuf.StringValue", "value": "isMergeTree=0\n"},
            {"@type": "/acme.Hint", "x": [{}]},
        ],
        "enhancement": {"typeUrl": GLUTENS, "value": base64.b64encode(packed).decode()},
    }
    rel = read("t", {"tags": TAGS}, advancedExtension=advanced)
    whole = plan(select(rel, 1, field(0, key("a")), field(0, key("b")), call("cardinality", field(0))), ["a", "b", "n"])
    for mode in MODES:
        assert server.query_in(mode, whole).to_pylist()[3] == {"a": 3, "b": None, "n": 1}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"tag": [[{"stringKey": "a"}]]}, 'no column or field "tag"; did you mean "tags"'),
        ({"id": [[]]}, 'no column or field "id"'),
        ({"point": [[{"field": "y"}]]}, 'required subfields of point: there is no field "y"'),
        ({"tags": [[{"longKey": 1}]]}, "matches nothing in MAP"),
        ({"tags": [[{"stringKey": "a"}, {"field": "x"}]]}, r"tags\['a'\].*matches nothing in BIGINT"),
        ({"tags": [[{"size": {}}, {"size": {}}]]}, "must end here"),
        ({"tags": []}, "without a subfield"),
    ],
)
def test_declaration_that_matches_nothing(server, columns, message):
    with pytest.raises(pa.ArrowException, match=message):
        server.query(plan(read("t", DECLARED, advancedExtension=declaring(columns))))


def test_every_kind_of_path_is_written(server):
    sql = "select cardinality(tags), codes[2].x, point is null, days[date '2024-01-01'] from t"
    assert declared_paths(server, sql) == {
        "tags": [[{"size": {}}]],
        "codes": [[{"longKey": "2"}, {"field": "x"}]],
        "point": [[{"presence": {}}]],
        "days": [[{"castKey": "2024-01-01"}]],
    }
    assert declared_paths(server, "select map_keys(tags), point, point.x from t") == {"tags": [[{"keys": {}}]]}


def count_of_files(*items):
    files = {"read": {"baseSchema": schema({"id": I64}), "localFiles": {"items": items}}}
    return plan(aggregate(files, invocation("count")))


def test_local_files_within_a_table(server, lake):
    for item, rows in [
        ({"uriFile": (lake / "t/first.parquet").as_uri(), "parquet": {}}, GROUP),
        ({"uriPath": str(lake / "t/rest.parquet"), "format": "FILE_FORMAT_PARQUET"}, ROWS - GROUP),
        ({"uriFolder": (lake / "t").as_uri()}, ROWS),
        ({"uriPathGlob": f"{lake}/t/f*.parquet"}, GROUP),
    ]:
        for mode in ("default", "substrait"):
            assert server.query_in(mode, count_of_files(item))[0].to_pylist() == [rows], item


def test_local_files_that_are_refused(server, lake):
    inside = str(lake / "t/first.parquet")
    for item, message in [
        ({"uriFile": str(lake.parent / "outside.parquet")}, "table"),
        ({"uriFile": f"{lake}/t/../../outside.parquet"}, "table"),
        ({"uriFile": inside, "orc": {}}, "unsupported: local_files in the format orc"),
        ({"uriFile": inside, "start": 4, "length": 9}, "unsupported: local_files with a start"),
    ]:
        with pytest.raises(pa.ArrowException, match=message):
            server.query(count_of_files(item))


def test_dynamic_parameters_go_by_their_anchors(server):
    def parameter(anchor, kind):
        return {"dynamicParameter": {"type": kind, "parameterReference": anchor}}

    chosen = where(read("t", {"id": I64, "tags": TAGS}), call("gte", field(0), parameter(9, I64)))
    value = call("get_field", field(1), parameter(2, STRING))
    fetch = {"fetch": {"input": select(chosen, 2, value), "countExpr": parameter(5, I32)}}
    with dbapi.connect(server.uri, autocommit=True) as connection, connection.cursor() as cursor:
        whole = plan(fetch, ["value"], producer="datafusion")
        assert list(map(pa.types.is_integer, cursor.adbc_prepare(whole).types)) == [False, True, True]
        cursor.execute(whole, ("c", 2, 10))
        assert cursor.fetchall() == [(-10,), (-11,)]
        cursor.execute(whole, ("a", None, ROWS - 1))
        assert cursor.fetchall() == [(ROWS - 1,)]
        with pytest.raises(dbapi.Error, match="3 parameters"):
            cursor.execute(whole, ("a", 1))
