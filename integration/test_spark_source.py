"""The Spark data source's classes, called as Spark calls them but without a JVM."""

import base64
import datetime as dt
import decimal
import importlib
import pickle

import pyarrow as pa
import pytest
from pyspark.sql import datasource as ds
from pyspark.sql.types import LongType, StringType, StructField, StructType
from substrait import proto

from bench.seaweed import free_ports
from harness import ROOT, open_oracle
from lakes import write
from logins import BOT_TOKEN, write_config
from replicas import replicas

NOON = dt.datetime(2025, 3, 1, 12)
ROWS = """
select range as id, ['a', 'ab', 'b%', 'it''s', null][range + 1] as "Odd ""name"" 1",
    ['0.1', 'nan', '-0', '2', null][range + 1]::float as single, (range / 4)::decimal(5, 2) as price,
    timestamptz '2025-03-01 12:00:00+00' + to_microseconds(range) as zoned,
    (timestamp '2025-03-01 12:00' + to_seconds(range))::timestamp_s as seconds, date '2025-03-01' + range::int as day,
    {'a b': {'n': nullif(range, 2)}} as record, [range] as list, range % 2 = 0 as even, range::ubigint as huge,
    ('00000000-0000-0000-0000-00000000000' || range)::uuid as key, time '12:00' + to_hours(range) as clock
from range(5)
"""
TEXT = ('Odd "name" 1',)


@pytest.fixture(scope="module")
def source():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "clients/python/src")
        yield importlib.import_module("flightd.spark._source").FilteringSource


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    lake = tmp_path_factory.mktemp("source")
    with open_oracle() as database:
        database.sql(ROWS).to_parquet(str(lake / "rows.parquet"))
    write(lake / 'sales.db/a.b"c.parquet', {"id": range(40)}, row_group_size=10)
    write(lake / "fine.parquet", {"ts": pa.array([1_000_000_001], pa.timestamp("ns"))})
    with replicas(lake, lake) as running:
        yield running


@pytest.fixture
def reader(source, pair):
    def make(schema=None, **options):
        made = source({"uri": pair[0].server.uri} | options)
        return made.reader(schema or made.schema())

    return make


def rows(reader):
    parts = reader.partitions()
    in_a_task = pickle.loads(pickle.dumps(reader))
    return [row for part in parts for batch in in_a_task.read(part) for row in batch.to_pylist()]


@pytest.mark.parametrize(
    ("condition", "ids"),
    [
        (ds.EqualTo(TEXT, "it's"), [3]),
        (ds.Not(ds.EqualTo(TEXT, "a")), [1, 2, 3]),
        (ds.Not(ds.EqualNullSafe(TEXT, "a")), [1, 2, 3, 4]),
        (ds.StringStartsWith(TEXT, "a"), [0, 1]),
        (ds.StringEndsWith(TEXT, "%"), [2]),
        (ds.StringContains(TEXT, "b"), [1, 2]),
        (ds.In(TEXT, ["a", "b%", None]), [0, 2]),
        (ds.Not(ds.In(TEXT, ["a", None])), []),
        (ds.Not(ds.In(("id",), [0, 3])), [1, 2, 4]),
        (ds.IsNull(TEXT), [4]),
        (ds.EqualTo(("single",), 0.10000000149011612), [0]),
        (ds.EqualTo(("single",), 0.0), [2]),
        (ds.GreaterThan(("single",), 1.0), [1, 3]),
        (ds.In(("single",), [float("nan"), 2.0]), [1, 3]),
        (ds.LessThanOrEqual(("price",), decimal.Decimal("0.25")), [0, 1]),
        (ds.GreaterThanOrEqual(("zoned",), NOON.replace(microsecond=3, tzinfo=dt.UTC)), [3, 4]),
        (ds.LessThan(("seconds",), NOON.replace(second=1, microsecond=1)), [0, 1]),
        (ds.EqualTo(("day",), dt.date(2025, 3, 2)), [1]),
        (ds.GreaterThan(("record", "a b", "n"), 1), [3, 4]),
        (ds.IsNotNull(("record", "a b", "n")), [0, 1, 3, 4]),
        (ds.EqualTo(("even",), False), [1, 3]),
        (ds.GreaterThan(("huge",), decimal.Decimal(-1)), [0, 1, 2, 3, 4]),
        (ds.StringEndsWith(("key",), "03"), [3]),
        (ds.EqualTo(("key",), "no uuid"), []),
    ],
    ids=str,
)
def test_a_filter_means_what_it_does_in_spark(reader, condition, ids):
    filtered = reader(table="rows")
    assert not filtered.pushFilters([condition])
    assert [row["id"] for row in rows(filtered)] == ids


def test_other_filters_are_left_to_spark(reader):
    others = [ds.EqualTo(("list",), [1]), ds.EqualTo(("clock",), "12:00:00"), ds.EqualTo(("id",), "text")]
    filtered = reader(table="rows")
    assert filtered.pushFilters([*others, ds.LessThan(("id",), 2)]) == others and len(rows(filtered)) == 2

    unwrappable, filters = reader(query="from rows; -- the end"), [ds.LessThan(("id",), 2)]
    assert unwrappable.pushFilters(filters) == filters and len(rows(unwrappable)) == 5


@pytest.mark.parametrize("path", [("v",), ("s", "v")])
def test_a_filter_on_a_variant_is_left_to_spark(reader, path):
    made = reader(query="select {'a': 1}::variant as v, {'v': v} as s")
    filters = [ds.EqualTo(path, '{"a":1}'), ds.IsNull(path)]
    assert made.pushFilters(filters) == filters and rows(made) == [{"v": '{"a":1}', "s": {"v": '{"a":1}'}}]


def test_a_time_beyond_nanoseconds_is_left_to_spark(reader):
    made, far = reader(query="select timestamp_ns '2025-03-01 12:00' as ts"), dt.datetime(9999, 12, 31)
    others = [ds.LessThan(("ts",), far), ds.In(("ts",), [NOON, far])]
    assert made.pushFilters([*others, ds.EqualTo(("ts",), NOON)]) == others and rows(made) == [{"ts": NOON}]


def test_a_given_schema_picks_and_casts_columns(reader):
    schema = StructType([StructField("even", StringType()), StructField("huge", LongType())])
    assert rows(reader(schema, table="rows"))[1] == {"even": "false", "huge": 1}
    with pytest.raises(ValueError, match="no column 'even'; it has ts"):
        reader(schema, table="fine").partitions()


def test_nanoseconds_are_lost_only_on_request(reader):
    with pytest.raises(ValueError, match="column 'ts'.*set the option 'nanoseconds'"):
        rows(reader(table="fine"))
    assert rows(reader(table="fine", nanoseconds="long")) == [{"ts": 1_000_000_001}]
    truncating, second = reader(table="fine", nanoseconds="truncate"), dt.datetime(1970, 1, 1, 0, 0, 1)
    assert truncating.pushFilters([ds.EqualTo(("ts",), second)]) and rows(truncating) == [{"ts": second}]


def test_a_binary_plan_is_filtered_too(reader):
    columns = proto.NamedStruct(names=["id"], struct={"types": [{"i64": {}}]})
    read = proto.ReadRel(named_table={"names": ["rows"]}, base_schema=columns)
    plan = proto.Plan(relations=[{"root": {"input": {"read": read}, "names": ["n"]}}])
    filtered = reader(plan=base64.encodebytes(plan.SerializeToString()).decode())
    assert not filtered.pushFilters([ds.GreaterThan(("n",), 2)]) and rows(filtered) == [{"n": 3}, {"n": 4}]


def test_settings_apply(reader):
    query = "select current_setting('timezone') as zone"
    assert rows(reader(query=query, **{"setting.timezone": "Asia/Tokyo"})) == [{"zone": "Asia/Tokyo"}]


def test_each_attempt_starts_at_another_replica_and_passes_over_dead_ones(reader, pair):
    fetch = importlib.import_module("flightd.spark._replicas").fetch
    dead = f"grpc://127.0.0.1:{free_ports(1)[0]}"
    made = reader(uri=f"{dead}, {pair[0].server.uri}", table='sales."a.b""c"', partitions="4")
    part = made.partitions()[3]
    used = []
    for attempt in range(2):
        before = [replica.relay.relayed for replica in pair]
        assert next(fetch(made.options, part, attempt))["id"].to_pylist() == list(range(30, 40))
        used += [replica.location for replica, bytes_ in zip(pair, before) if replica.relay.relayed > bytes_ + 300]
    assert used == part.uris[:2]
    assert sum(map(len, fetch(made.options, part, part.uris.index(dead)))) == 10
    part.uris = [dead]
    with pytest.raises(ConnectionError, match=dead):
        list(fetch(made.options, part, 0))


def test_a_token_reaches_the_tasks_and_a_refusal_keeps_its_reason(source, tmp_path, serve):
    path = write(tmp_path / "lake/t.parquet", {"x": [1]})
    options = {"uri": serve(path.parent, "--config", write_config(tmp_path)).uri, "table": "t"}
    with pytest.raises(ValueError, match="needs a login"):
        source(options)
    made = source(options | {"token": BOT_TOKEN})
    reader = made.reader(made.schema())
    assert rows(reader) == [{"x": 1}] and BOT_TOKEN not in repr(reader.options)
    (part,) = reader.partitions()
    write(path, {"x": [2, 3]})
    with pytest.raises(RuntimeError, match="t.parquet was replaced after the query was planned"):
        list(reader.read(part))


def test_a_damaged_file_is_not_taken_for_an_unreachable_server(source, tmp_path, serve):
    (tmp_path / "t.parquet").write_bytes(b"PAR1xxxx")
    with pytest.raises(ValueError, match="^flightd at .*t.parquet: not a Parquet file"):
        source({"uri": serve(tmp_path).uri, "table": "t"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "one of the options 'query', 'table' and 'plan', and has none"),
        ({"table": "rows", "query": "select 1"}, r"and has \['query', 'table'\]"),
        ({"table": "rows", "uri": "localhost:32010"}, "option 'uri' takes grpc://HOST:PORT"),
        ({"table": "rows", "uri": "grpc://ana:secret@host:1"}, "option 'uri' takes no credentials"),
        ({"table": "rows", "partitions": "0"}, "partitions takes a number from 1 to 1024"),
        ({"table": "rows", "timeout": "soon"}, "option 'timeout' takes a number of seconds"),
        ({"table": "rows", "nanoseconds": "keep"}, "option 'nanoseconds' takes exact"),
        ({"table": "rows", "ca": "/no/such.pem"}, "option 'ca' names a file"),
        ({"table": "rows", "user": "ana"}, "needs a password"),
        ({"table": "rows", "setting.timezon": "UTC"}, 'unknown setting "timezon"'),
        ({"table": "a..b"}, "option 'table' takes NAME"),
        ({"table": "rows; select 1"}, 'unknown table "rows; select 1"'),
        ({"plan": "b'\\x1a'"}, "option 'plan' takes a Substrait plan"),
        ({"plan": "{}"}, "plan"),
        ({"query": "select nmae from rows"}, 'unknown column "nmae"'),
        ({"query": "from rows where id < $1"}, "option 'query' has placeholders"),
        ({"query": "select 1 as a, 2 as a"}, "several columns named 'a'"),
        ({"query": "select [interval 1 day] as wait"}, "column 'wait': Spark has no column type for an INTERVAL"),
        ({"query": "set timezone = 'UTC'"}, "returns no columns"),
    ],
)
def test_a_mistake_is_named_before_any_task_runs(reader, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        reader(**options)
