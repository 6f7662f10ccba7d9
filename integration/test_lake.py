"""Folders of Parquet files: finding tables, partitions, differing files, and files that change."""

import datetime as dt
import itertools
import math
import os
import resource
import shutil
import threading
from decimal import Decimal

import pyarrow as pa
import pyarrow.dataset as ds
import pytest
from pyarrow import flight

from harness import FULL, Server, assert_same, open_oracle, shared
from lakes import configured, failure, files_opened, rows, ticket_for, values, work, write

TABLES = "select table_schema, table_name from information_schema.tables where table_schema <> 'information_schema'"
TAGS = pa.map_(pa.string(), pa.string())


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="module")
def server(lake):
    """Each test adds tables of its own to this running server."""
    with Server(lake, *configured(lake)) as running:
        yield running


def damage(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"PAR1 is where it begins, and there is no footer")


def test_files_folders_and_schemas_are_tables(serve, tmp_path):
    for name in ["file.parquet", "both.parquet", "both/a.parquet", "deep.parquet/a/b/c.parquet", "sales.db/t.parquet"]:
        write(tmp_path / name, {"source": [name]})
    write(tmp_path / "20240101_athena_0001", {"source": ["athena"]})
    write(tmp_path / "_temporary/a.parquet", {"source": ["hidden"]})
    damage(tmp_path / "broken.parquet")
    (tmp_path / "notes.txt").write_text("no table")
    server = serve(tmp_path)
    main = ["20240101_athena_0001", "both", "both.parquet", "broken", "deep", "file"]
    assert sorted(rows(server, TABLES)) == [*(("main", name) for name in main), ("sales", "t")]
    assert values(server, 'from "both"') == ["both/a.parquet"]
    assert values(server, "from sales.t") == ["sales.db/t.parquet"]
    assert "broken.parquet" in failure(server, "from broken")
    assert "notes.txt" in server.output()


@pytest.mark.parametrize(("given", "name"), [("events/day=1/part.parquet", "part"), ("events", "events")])
def test_the_lake_may_be_one_table(serve, tmp_path, given, name):
    write(tmp_path / "events/day=1/part.parquet", {"x": [1]})
    write(tmp_path / "events/day=1/sibling.parquet", {"x": [2]})
    server = serve(tmp_path / given)
    assert rows(server, TABLES) == [("main", name)]
    assert values(server, f"select x from {name}") == ([1, 2] if name == "events" else [1])


def test_a_missing_lake_is_named(tmp_path):
    with pytest.raises(RuntimeError, match="nowhere"):
        Server(tmp_path / "nowhere")


def test_what_is_no_data_is_never_an_error(lake, server):
    table = lake / "littered"
    write(table / "a.parquet", {"x": [1]})
    write(table / "b_no_extension", {"x": [2]})
    write(table / "c.parquet", {"x": pa.array([], pa.int64())})
    for name in ["_temporary/0/a.parquet", ".staging/a.parquet", "_a.parquet", "d.parquet.tmp", "e.parquet._COPYING_"]:
        write(table / name, {"x": [-1]})
    for name in ["_SUCCESS", "empty.parquet", "sub_$folder$"]:
        (table / name).touch()
    for name in [".a.parquet.crc", "README", "data.csv"]:
        (table / name).write_text("some text")
    assert values(server, "from littered") == [1, 2]
    assert values(server, "select count(*) from littered") == [2]
    assert [server.output().count(f"littered/{name}") for name in ["README", "data.csv", "_SUCCESS"]] == [1, 1, 0]


def test_a_folder_without_parquet_says_what_it_holds(lake, server):
    (lake / "orcs").mkdir()
    (lake / "orcs/a.orc").write_text("ORC")
    assert "a.orc" in failure(server, "from orcs")


def test_filename_is_there_on_request(lake, server):
    first, second = (str(write(lake / f"named/{n}.parquet", {"x": [n]})) for n in (1, 2))
    assert server.query("from named").column_names == ["x"]
    assert rows(server, "select filename, x from named") == [(first, 1), (second, 2)]
    assert files_opened(server, f"from named where filename = '{second}'") == 1
    own = write(lake / "own_name.parquet", {"filename": ["mine"]})
    assert rows(server, "select filename, _filename from own_name") == [("mine", str(own))]


def test_partitions_read_as_pyarrow_wrote_them(lake, server):
    table = pa.table(
        {
            "x": range(6),
            "text": ["a/b", "100%", "%41", "ü =+", None, "NULL"],
            "number": [-1, 0, 10, None, 2**40, 10],
            "day": [dt.date(2024, 2, 29), None, *[dt.date(1969, 12, 31)] * 4],
        }
    )
    keys = ["text", "number", "day"]
    ds.write_dataset(table, lake / "hive", format="parquet", partitioning=keys, partitioning_flavor="hive")
    assert_same(server.query("from hive"), table)
    assert values(server, "select x from hive where text = '%41'") == [2]
    assert values(server, "select x from hive where number is null") == [3]


def test_partitions_are_pruned_as_duckdb_filters(lake, server):
    for year, month in itertools.product((2023, 2024), (1, 2, 11)):
        write(lake / f"pruned/year={year}/month={month}/a.parquet", {"x": [year * 100 + month]})
    oracle = open_oracle()
    oracle.read_parquet(str(lake / "pruned/**/*.parquet"), hive_partitioning=True).create_view("pruned")
    for condition in [
        "month > 2",
        "year = 2024 and month in (1, 11)",
        "year * 100 + month between 202311 and 202401",
        "year = 2023 or month = 1",
        "month::varchar like '1%'",
        "year = 1999",
    ]:
        sql = f"select x, year, month from pruned where {condition}"
        want = oracle.sql(sql).to_arrow_table()
        assert_same(server.query(sql), want)
        assert files_opened(server, sql) == len(want), condition


def test_a_damaged_file_fails_only_the_queries_that_need_it(lake, server):
    write(lake / "partly/p=2/good.parquet", {"x": [1]})
    damage(lake / "partly/p=1/bad.parquet")
    assert values(server, "select x from partly where p = 2") == [1]
    message = failure(server, "from partly")
    assert "bad.parquet" in message and "table main.partly" in message


def test_padded_values_stay_text_and_compare_as_numbers(lake, server):
    for hour in ["00", "02", "007", "10"]:
        write(lake / f"padded/hour={hour}/a.parquet", {"x": [1]})
    assert values(server, "select hour from padded") == ["00", "007", "02", "10"]
    for condition, want in [
        ("hour between 1 and 2", ["02"]),
        ("hour > 2", ["007", "10"]),
        ("hour > 1.5", ["007", "02", "10"]),
        ("hour in (7, 0)", ["00", "007"]),
        ("hour = '02'", ["02"]),
        ("hour = '2'", []),
    ]:
        sql = f"select hour from padded where {condition}"
        assert (values(server, sql), files_opened(server, sql)) == (want, len(want))


def test_a_partition_column_in_the_files_keeps_its_place_and_type(lake, server):
    write(lake / "twice/K=1/a.parquet", {"k": pa.array([1], pa.int8()), "x": ["a"]})
    write(lake / "twice/unpartitioned.parquet", {"k": pa.array([2], pa.int8()), "x": ["b"]})
    assert server.query("from twice") == pa.table({"k": pa.array([1, 2], pa.int8()), "x": ["a", "b"]})


def test_the_configuration_fixes_partition_types(serve, tmp_path):
    for table in ["lake/t", "elsewhere"]:
        write(tmp_path / table / "hour=02/zip=12345/a.parquet", {"x": [1]})
    toml = f"""
        [tables.t]
        partition_types = {{ hour = "INTEGER", zip = "varchar" }}
        [tables."far.u"]
        path = "{tmp_path}/elsewhere"
        partition_types = {{ zip = "DATE" }}
    """
    server = serve(tmp_path / "lake", *configured(tmp_path, toml))
    assert server.query("select hour, zip from t") == pa.table({"hour": pa.array([2], pa.int32()), "zip": ["12345"]})
    assert "zip=12345" in failure(server, "from far.u")


def test_schema_files_bounds_the_footers_that_are_read(serve, tmp_path):
    for n in range(5):
        write(tmp_path / f"t/p={n}/a.parquet", {"x": ["a conflict, if it were read"] if n == 1 else [n]})
    server = serve(tmp_path, *configured(tmp_path, "[tables.t]\nschema_files = 2"))
    assert values(server, "select x from t where p > 1") == [2, 3, 4]
    assert "p=1/a.parquet" in failure(server, "select x from t where x = 7")


DIFFERING = [
    {"id": pa.array([1], pa.int8()), "s": [{"a": 1}], "price": pa.array([Decimal("1.5")], pa.decimal128(2, 1))},
    {"S": [{"b": "x", "A": 2}], "ID": pa.array([2**40]), "l": pa.array([[{"p": 1}]])},
    {"id": pa.array([200], pa.uint8()), "price": [Decimal("100.25")], "l": pa.array([[{"q": 0.5}]]), "s": [None]},
]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_differing_files_are_matched_by_name_in_any_order(lake, server, order):
    name = "differing_" + "".join(map(str, order))
    for position, which in enumerate(order):
        write(lake / name / f"{position}.parquet", DIFFERING[which])
    assert rows(server, f"select id, s.a, s.b, price, l[1].p, l[1].q from {name} order by id") == [
        (1, 1, None, Decimal("1.50"), None, None),
        (200, None, None, Decimal("100.25"), None, 0.5),
        (2**40, 2, "x", None, 1, None),
    ]
    assert values(server, f"select id from {name} where id > 127 and price is null") == [2**40]


def test_a_real_conflict_names_both_files(lake, server):
    write(lake / "conflict/a.parquet", {"s": [{"other": 1}]})
    write(lake / "conflict/b.parquet", {"s": [{"x": 1}]})
    write(lake / "conflict/c.parquet", {"s": [{"x": [1]}]})
    message = failure(server, "from conflict")
    assert all(part in message for part in ["s.x", "b.parquet", "c.parquet"]) and "a.parquet" not in message


def test_statistics_that_ignore_nan_lose_no_rows(lake, server):
    write(lake / "nans/a.parquet", {"f": [1.0, math.nan, 2.0]})
    write(lake / "nans/b.parquet", {"f": [3.0, 3.0, math.nan]})
    for condition, count in [("f > 100", 2), ("f = 'nan'::double", 2), ("f <> 3", 4), ("not f < 5", 2), ("f < 0", 0)]:
        assert values(server, f"select count(*) from nans where {condition}") == [count], condition
    assert all(map(math.isnan, values(server, "select f from nans order by f desc limit 2")))


def test_statistics_are_used_only_where_safe(lake, server):
    long = "x" * 100
    write(lake / "bounds/long.parquet", {"s": [long + "a", long + "z"], "u": pa.array([1, 2**32 - 1], pa.uint32())})
    write(lake / "bounds/none.parquet", {"s": ["é"], "u": pa.array([7], pa.uint32())}, write_statistics=False)
    assert values(server, f"select u from bounds where s = '{long}z'") == [2**32 - 1]
    assert values(server, "select u from bounds where s > 'z'") == [7]
    assert values(server, "select s from bounds where u > 2147483648") == [long + "z"]


@pytest.mark.parametrize("name", ["binary_truncated_min_max", "fixed_length_decimal_legacy", "nan_in_stats"])
def test_other_writers_statistics_lose_no_value(lake, server, name):
    shutil.copy(shared(f"testdata/parquet-testing/data/{name}.parquet"), lake)
    for column in server.query(f"from {name}").column_names:
        for bound in ["min", "max"]:
            sql = f"select count(*) from {name} where {column} in (select {bound}({column}) from {name})"
            assert values(server, sql) != [0], sql


def test_an_absent_key_skips_unless_null_passes(lake, server):
    write(lake / "keyed/a.parquet", {"x": [1], "m": pa.array([{"k": "v"}], TAGS)})
    write(lake / "keyed/b.parquet", {"x": [2], "m": pa.array([{"other": "v"}], TAGS)})
    assert values(server, "select x from keyed where m['k'] = 'v'") == [1]
    assert work(server, "select x from keyed where m['k'] = 'v'")["row_groups_skipped"] == 1
    for condition in ["m['k'] is null", "coalesce(m['k'], 'w') = 'w'", "m['k'] is distinct from 'v'"]:
        assert values(server, f"select x from keyed where {condition}") == [2]


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("incorrect_map_schema", "select my_map['name'] from {} where my_map['parent'] = 'another'"),
        ("nullable.impala", "select id, int_map['k1'] from {} where int_map['k2'] is null"),
        ("old_list_structure", "select a[2][1] from {}"),
        ("alltypes_plain", "select id from {} where timestamp_col >= '2009-03-01'"),
    ],
)
def test_old_layouts_read_like_standard_ones(lake, server, name, query):
    path = shared(f"testdata/parquet-testing/data/{name}.parquet")
    shutil.copy(path, lake)
    want = open_oracle().sql(query.format(f"'{path}'")).to_arrow_table()
    assert len(want) > 0
    assert_same(server.query(query.format(f'"{name}"')), want)


def test_a_file_that_is_replaced_again_and_again_is_never_mixed(serve, tmp_path):
    options = {"row_group_size": 2000, "compression": "none", "use_dictionary": False}
    versions = [write(tmp_path / f"_{n}", {"x": [n] * 40_000}, **options).read_bytes() for n in (1, 2)]
    path = tmp_path / "t.parquet"
    path.write_bytes(versions[0])
    server, stop = serve(tmp_path), threading.Event()

    def replace():
        for data in itertools.cycle(versions):
            if stop.wait(0.01):
                return
            (tmp_path / "_next").write_bytes(data)
            os.replace(tmp_path / "_next", path)

    writer = threading.Thread(target=replace)
    writer.start()
    try:
        for _ in range(60):
            try:
                assert values(server, "select sum(x) from t") in ([40_000], [80_000])
            except flight.FlightError as error:
                assert "run the query again" in str(error)
    finally:
        stop.set()
        writer.join()


def test_a_retry_sees_a_file_overwritten_under_its_cached_footer(serve, tmp_path):
    write(tmp_path / "t/a.parquet", {"x": [1, 2]})
    config = tmp_path / "_long.toml"
    config.write_text('metadata_ttl = "1h"')
    server = serve(tmp_path, "--config", str(config))
    assert values(server, "from t") == [1, 2]
    write(tmp_path / "t/a.parquet", {"y": ["other"], "x": [7]})
    try:
        answer = values(server, "select x from t")
    except flight.FlightError as error:
        assert "a.parquet" in str(error)
        answer = values(server, "select x from t")
    assert answer == [7]


def test_a_ticket_keeps_its_listing(lake, server):
    write(lake / "ticketed/a.parquet", {"x": [1]})
    ticket = ticket_for(server, "from ticketed")
    write(lake / "ticketed/b.parquet", {"x": [2]})
    assert values(server, "from ticketed") == [1, 2]
    assert server.client.do_get(ticket).read_all()["x"].to_pylist() == [1]


def test_links_do_not_lead_out_of_the_lake(lake, server, tmp_path):
    secret = write(tmp_path / "secret.parquet", {"x": [-1]})
    write(lake / "linked/a.parquet", {"x": [1]})
    for link, target in [("linked/b.parquet", secret), ("linked/c", tmp_path), ("out.parquet", secret)]:
        (lake / link).symlink_to(target)
    assert values(server, "from linked") == [1]
    assert "unknown table" in failure(server, "from out")
    for path in [secret, lake / "linked/b.parquet", lake / "linked/c/*.parquet", f"linked/../../{tmp_path.name}"]:
        failure(server, f"from read_parquet('{path}')")


def test_files_of_a_table_may_be_named(lake, server):
    for p in (1, 2):
        write(lake / f"globbed/p={p}/a.parquet", {"x": [p * 10]})
    assert rows(server, f"from read_parquet('{lake}/globbed/p=2/a.parquet')") == [(20, 2)]
    assert rows(server, "from read_parquet('globbed/**/*.parquet')") == [(10, 1), (20, 2)]


def test_many_files_need_few_descriptors_and_little_reading(serve, tmp_path):
    count = 10_000 if FULL else 600
    for n in range(count):
        write(tmp_path / f"t/p={n % 20}/{n}.parquet", {"x": [n]})
    write(tmp_path / "wanted.parquet", {"x": [5, 7]})
    server = serve(tmp_path)
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (256, 256))
    assert rows(server, "select count(*), sum(x) from t") == [(count, sum(range(count)))]
    assert files_opened(server, "from t where x = 17") == 1
    assert values(server, "select x from t order by x desc limit 2") == [count - 1, count - 2]
    assert files_opened(server, "select x from t order by x desc limit 2") < 50
    assert files_opened(server, "select p from t where x in (from wanted)") <= 3


@pytest.fixture(scope="module")
def hourly(tmp_path_factory):
    """Three days of hourly folders, each with a row on time and one 5 minutes late."""
    lake = tmp_path_factory.mktemp("hourly")
    now = dt.datetime.now(dt.UTC)
    for age in range(72):
        start = now.replace(minute=0, second=0, microsecond=0) - dt.timedelta(hours=age)
        columns = {"ts": [now - dt.timedelta(hours=age), start - dt.timedelta(minutes=5)], "age": [age, age]}
        write(lake / f"logs/{start:%Y/%m/%d/%H}/a.parquet", columns)
    # A Delta table cannot be read as plain files, so every query that lists this folder fails.
    (lake / "logs/2001/01/01/00/_delta_log").mkdir(parents=True)
    (lake / "logs/stray").mkdir()
    toml = '[tables.logs]\ntemplate = "{yyyy}/{MM}/{dd}/{HH}"\ntime_column = "ts"\nlateness = "10m"'
    with Server(lake, *configured(lake, toml)) as server:
        yield server, lake, now


def test_a_template_prunes_folders_before_they_are_listed(hourly):
    server, lake, now = hourly
    oracle = open_oracle()
    oracle.read_parquet(str(lake / "logs/**/*.parquet")).create_view("logs")
    hour = f"timestamptz '{now - dt.timedelta(hours=30):%Y-%m-%d %H:00:00}'"
    for condition, most in [
        (f"ts > timestamptz '{now}' - interval 15 minute", 2),
        (f"ts >= {hour} and ts < {hour} + interval 1 hour", 3),
        (f"ts::date = {hour}::date", 26),
    ]:
        sql = f"from logs where {condition}"
        assert_same(server.query(sql), oracle.sql(sql).to_arrow_table())
        assert work(server, sql)["files"] <= most
    assert 0 in values(server, "select age from logs where ts > now() - interval 15 minute")
    assert "2001/01/01/00" in failure(server, "select count(*) from logs")
    assert server.output().count("logs/stray") == 1


def test_a_template_lists_only_the_newest_folders_for_the_newest_rows(hourly):
    server, _, now = hourly
    second = 0 if now.minute < 55 else 1  # the late row, or the one of an hour ago
    assert values(server, "select age from logs order by ts desc limit 2") == [0, second]


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('template = "{yyyy}/{dd}"\ntime_column = "ts"', "needs those before it"),
        ('template = "{year}"\ntime_column = "ts"', "{year} is none of"),
        ('template = "{yyyy}"', "time_column"),
        ('partition_types = { p = "NUMBER" }', "NUMBER"),
    ],
)
def test_a_wrong_table_setting_stops_the_start(tmp_path, toml, message):
    with pytest.raises(RuntimeError, match=message):
        Server(tmp_path, *configured(tmp_path, f"[tables.t]\n{toml}"))
