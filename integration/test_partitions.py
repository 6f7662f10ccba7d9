"""Partitioned results, and tickets that go to another replica."""

import datetime as dt
import os
import random
import re
import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from adbc_driver_flightsql import dbapi
from pyarrow import flight

from bench.wire import command
from harness import FULL, assert_same, corpus, difference, open_oracle, shared
from lakes import configured, run_writer, write
from logins import BOT_TOKEN, write_config
from replicas import SIGNING_KEY, plan, replicas

FILES, ROWS = 24, 500
NOON = dt.datetime(2025, 3, 1, 12)
TEMPLATE = '[tables.logs]\ntemplate = "{yyyy}/{MM}/{dd}/{HH}"\ntime_column = "ts"\n'


def events(first, count):
    ids = np.arange(first, first + count)
    tags = pa.array([{"host": f"h{n % 7}", "zone": f"z{n % 3}"} for n in ids], pa.map_(pa.string(), pa.string()))
    return {"id": ids, "kind": ids % 5, "tags": tags, "items": [[n, -n][: n % 3] for n in ids.tolist()]}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("partitions")
    for n in range(FILES):
        write(folder / f"events/day={n // 6}/{n:02}.parquet", events(n * ROWS, ROWS))
    write(folder / "single.parquet", events(0, FILES * ROWS), row_group_size=ROWS // 2)
    for n, count in enumerate([6000, 50, 50, 3000, 0, 50, 2850]):
        write(folder / f"uneven/{n}.parquet", {"id": np.random.default_rng(n).random(count)}, row_group_size=150)
    write(folder / "kinds.parquet", {"kind": [0, 1, 1, None, 9], "name": list("abcde")})
    return folder


@pytest.fixture(scope="module")
def pair(lake):
    with replicas(lake, lake, "[views]\nhosts = \"select id, tags['host'] as host from events\"") as running:
        yield running


@pytest.fixture(scope="module")
def oracle(lake):
    with open_oracle(lake) as database:
        database.execute("create view hosts as select id, tags['host'] as host from events")
        yield database


def read(server, endpoint, *headers):
    return server.client.do_get(endpoint.ticket, flight.FlightCallOptions(headers=list(headers))).read_all()


def read_all(server, info, *headers):
    return pa.concat_tables(read(server, endpoint, *headers) for endpoint in info.endpoints)


def refusal(server, info, *headers):
    with pytest.raises((pa.ArrowException, OSError)) as caught:
        read_all(server, info, *headers)
    return str(caught.value)


DIVIDED = [
    "select id, tags['host'] from events",
    "select * from single where kind = 2",
    "from hosts where host = 'h3'",
    "select id, item from events, unnest(items) t(item)",
    "select id, name from events join kinds using (kind)",
    "select id, name from kinds join events using (kind)",
    "select id, name from events left join kinds using (kind)",
    "select id, name from kinds right join single using (kind)",
    "select id from events where kind in (select kind from kinds)",
    "select id, kind not in (select kind from kinds) from events",
    "select id from events e where not exists (from kinds k where k.kind = e.kind)",
    "select id, (select count(*) from kinds k where k.kind = e.kind) from events e",
    "select id from events where id > (select max(id) - 9000 from events)",
    "select a.id, b.id from events a join events b on a.id = b.id + 700",
    "with h as materialized (select id, kind from events) select id, name from h join kinds using (kind)",
    "with k as (select distinct kind from kinds) select id from events join k using (kind) where id % 9 in (from k)",
]
WHOLE = [
    "select kind, count(*) from events group by all",
    "select distinct kind from events",
    "select id from events order by id desc",
    "select id from events limit 7",
    "select id, row_number() over (order by id) from events",
    "select id from events union all select id from single",
    "select id, name from events full join kinds using (kind)",
    "select name, id from kinds left join events using (kind)",
    "select name from kinds where kind not in (select kind from events)",
    "select id from events where kind in (select kind from kinds order by kind limit 1)",
    "select id from events where random() < 2",
    "select id from events where kind in (select kind from kinds where random() < 2)",
    "select id from events join range(9000000) on id = range",
    "with h as (select id from events) select a.id from h a join h b using (id)",
    "select id from events where id < 0",
    "select 42",
]


@pytest.mark.parametrize("sql", DIVIDED + WHOLE)
def test_the_parts_add_up_on_another_replica(pair, oracle, sql):
    info = plan(pair[0].server, sql, 5)
    assert len(info.endpoints) == (5 if sql in DIVIDED else 1)
    assert_same(read_all(pair[1].server, info), pa.table(oracle.sql(sql)))


def test_the_corpus_gives_the_same_rows_in_parts(serve, corpus_lake, tmp_path):
    for path in corpus_lake.glob("*.parquet"):
        table = pq.read_table(path)
        write(tmp_path / path.name, table, row_group_size=max(1, len(table) // 5))
    server, divided = serve(tmp_path), 0
    for case in (case for path in corpus.files() for case in corpus.queries(path) if not case.directives):
        if len((info := plan(server, case.sql, 3)).endpoints) > 1:
            assert not difference(read_all(server, info), server.query(case.sql)), case.place
            divided += 1
    assert divided > 100


@pytest.mark.parametrize("table", ["system.queries", "information_schema.tables"])
def test_a_query_on_the_servers_state_is_not_divided(pair, table):
    sql = f"select id from events where id % 2 = (select count(*) from {table}) % 2"
    assert len(plan(pair[0].server, sql, 5).endpoints) == 1


def test_a_join_is_divided_only_while_pruning_leaves_its_other_input_small(serve, tmp_path):
    noise = np.random.default_rng(0).integers(1 << 62, size=3 << 20)  # 24 MiB
    for n in range(3):
        write(tmp_path / f"wide/part={n}/0.parquet", {"id": noise}, use_dictionary=False, compression="none")
    server, sql = serve(tmp_path), "select a.id from wide a join wide b using (id) where b.part < {}"
    assert [len(plan(server, sql.format(files), 3).endpoints) for files in (2, 3)] == [3, 1]


def test_the_default_is_one_endpoint_without_a_location(pair):
    info = pair[0].server.client.get_flight_info(flight.FlightDescriptor.for_command(command("from events")))
    assert [endpoint.locations for endpoint in info.endpoints] == [[]]


def test_locations_take_turns_and_are_empty_unless_configured(pair, serve, lake):
    named = [
        [place.uri.decode() for place in part.locations] for part in plan(pair[0].server, "from events", 4).endpoints
    ]
    assert named[0] == named[2] == named[1][::-1] and set(named[0]) == {replica.location for replica in pair}
    assert [part.locations for part in plan(serve(lake), "from events", 3).endpoints] == [[], [], []]


@pytest.mark.parametrize(
    "sql",
    [
        "select id from events",
        "select id from events where day = 3",
        "select id from events where id between 1000 and 4999",
        "select id from single",
        "select id from single where id >= 10000",
        "select id from uneven",
    ],
)
def test_parts_are_balanced_after_pruning(pair, sql):
    server = pair[0].server
    sizes = [len(read(server, endpoint)) for endpoint in plan(server, sql, 2).endpoints]
    assert len(sizes) == 2 and max(sizes) < 1.1 * min(sizes)


def test_any_number_of_parts_holds_each_row_once_in_file_order(pair):
    rng = random.Random(1)
    for _ in range(200 if FULL else 12):
        table, low, partitions = rng.choice(["events", "single"]), rng.randrange(FILES * ROWS), rng.randrange(2, 60)
        info = plan(pair[0].server, f"select id from {table} where id >= {low}", partitions)
        assert len(info.endpoints) <= partitions and info.ordered
        assert read_all(rng.choice(pair).server, info)["id"].to_pylist() == list(range(low, FILES * ROWS))


def test_a_substrait_plan_is_divided_alone_and_within_sql(pair, oracle):
    server, sql = pair[0].server, "select id, tags['zone'] as zone from events where kind = 1"
    written = server.explain(sql, "substrait")
    within = "from from_substrait('{}') where id > 100".format(written.replace("'", "''"))
    for statement, same in (written.encode(), sql), (within, sql + " and id > 100"):
        assert len((info := plan(server, statement, 4)).endpoints) == 4
        assert_same(read_all(pair[1].server, info), pa.table(oracle.sql(same)))
    with pytest.raises(pa.ArrowInvalid, match="takes a plan as a constant BLOB"):
        server.query("from from_substrait(1)")


def test_adbc_executes_partitions_with_a_session_option_and_parameters(pair):
    before = [replica.relay.relayed for replica in pair]
    with dbapi.connect(pair[0].server.uri, autocommit=True) as connection, connection.cursor() as cursor:
        connection.adbc_connection.set_options(**{"adbc.flight.sql.session.option.partitions": "4"})
        parts, schema = cursor.adbc_execute_partitions("select id from events where kind = ?", [3])
        ids = []
        for part in parts:
            cursor.adbc_read_partition(part)
            ids += cursor.fetch_arrow_table()["id"].to_pylist()
        assert len(parts) == 4 and schema.names == ["id"] and ids == list(range(3, FILES * ROWS, 5))
        assert all(replica.relay.relayed > bytes_ for replica, bytes_ in zip(pair, before))

        twice = pa.record_batch({"kind": [1, 2]})
        assert len(cursor.adbc_execute_partitions("select id from events where kind = ?", twice)[0]) == 1


def test_a_long_statement_gets_fewer_parts_and_a_small_flight_info(pair):
    info = plan(pair[0].server, f"select id from single -- {'x' * 100_000}", 48)
    assert 2 < len(info.endpoints) < 48 and len(info.serialize()) < 1 << 20
    assert len(read_all(pair[1].server, info)) == FILES * ROWS


@pytest.mark.parametrize("count", ["0", "-1", "1025", "many"])
def test_a_bad_count_is_refused(pair, count):
    with pytest.raises(pa.ArrowInvalid, match="partitions takes a number from 1 to 1024"):
        plan(pair[0].server, "from events", count)


def test_replicas_have_a_table_formats_files_in_one_order_and_with_their_deletes(tmp_path):
    shutil.copytree(shared("testdata/delta-kernel-rs/dv-with-columnmapping/delta"), tmp_path / "deleted")
    shutil.copytree(shared("testdata/delta-kernel-rs/data-reader-escaped-chars/delta"), tmp_path / "escaped")
    shutil.copytree(shared("testdata/paimon-cpp/append_table_with_alter_table.db"), tmp_path / "altered.db")
    tables = ["deleted", "escaped", "altered.append_table_with_alter_table"]
    if FULL:
        for script in "write_iceberg.py", "write_paimon.py":
            run_writer(script, tmp_path, tmp_path / "_expected")
        tables += ["iceberg_v1", "iceberg_v2", "paimon.plain", "paimon.partitioned"]
    with replicas(tmp_path, tmp_path) as (first, second):
        for table in tables:
            assert len((info := plan(first.server, f"from {table}", 3)).endpoints) > 1, table
            assert_same(read_all(second.server, info), first.server.query(f"from {table}"), ordered=True)


def test_a_temporary_table_stays_with_its_session(serve, lake):
    server = serve(lake, "--writable", "--replicas", "grpc://127.0.0.1:1")
    server.query("create temporary table mine as select 3 as kind")
    info = plan(server, "select id from events join mine using (kind)", 4)
    assert [part.locations for part in info.endpoints] == [[]] and len(read_all(server, info)) == FILES * ROWS / 5


def write_hour(lake, hour, name, first):
    moment = NOON + dt.timedelta(hours=hour)
    return write(
        lake / f"logs/{moment:%Y/%m/%d/%H}/{name}.parquet", {"ts": [moment] * 10, "id": range(first, first + 10)}
    )


@pytest.fixture(params=["folder", "template"])
def changing(request, tmp_path):
    for hour in range(6):
        write_hour(tmp_path, hour, "a", 20 * hour)
        write_hour(tmp_path, hour, "b", 20 * hour + 10)
    with replicas(tmp_path, tmp_path, TEMPLATE if request.param == "template" else "") as running:
        yield [replica.server for replica in running]


@pytest.mark.parametrize("partitions", [1, 4])
def test_files_that_arrive_are_not_in_a_ticket(changing, tmp_path, partitions):
    info = plan(changing[0], "select id from logs", partitions)
    write_hour(tmp_path, 6, "a", 1000)
    os.utime(write_hour(tmp_path, 1, "0-long-on-its-way", 2000), (1e9, 1e9))
    for server in [*changing, *changing]:
        assert read_all(server, info)["id"].to_pylist() == list(range(120))
    assert len(changing[1].query("from logs")) == 140


@pytest.mark.parametrize("partitions", [1, 4])
@pytest.mark.parametrize("change", ["removed", "rewritten", "compacted"])
def test_a_ticket_whose_files_changed_is_refused(changing, tmp_path, partitions, change):
    info = plan(changing[0], "select id from logs", partitions)
    (tmp_path / "logs/2025/03/01/13/a.parquet").unlink()
    if change != "removed":
        write_hour(tmp_path, 1, "a" if change == "rewritten" else "merged", 500)
    assert "main.logs: it has changed since the query was planned" in refusal(changing[1], info)
    try:  # the first may have the old file open
        assert read_all(changing[0], info)["id"].to_pylist() == list(range(120))
    except (pa.ArrowException, OSError) as error:
        assert "after the query was planned" in str(error)


def test_a_ticket_for_a_vacuumed_version_names_the_file(tmp_path):
    with replicas(tmp_path, tmp_path, flags=["--writable"]) as (first, second):
        first.server.query("create table t as select 1 as id")
        (vacuumed,) = (tmp_path / "t").glob("*.parquet")
        first.server.query("insert into t values (2)")
        info = plan(first.server, "from t", 2)
        vacuumed.unlink()
        assert vacuumed.name in refusal(second.server, info)


def test_parts_have_a_lifetime_of_their_own(serve, lake, tmp_path):
    server = serve(lake, *configured(tmp_path, 'partition_lifetime = "1ns"'))
    assert "the ticket expired at" in refusal(server, plan(server, "from events", 2))
    assert len(server.query("from events")) == FILES * ROWS


def test_a_templated_ticket_ignores_folders_that_it_does_not_read(tmp_path):
    for hour in range(6):
        write_hour(tmp_path, hour, "a", 10 * hour)
    with replicas(tmp_path, tmp_path, TEMPLATE) as (first, second):
        info = plan(first.server, "select id from logs where ts >= '2025-03-01 15:00'", 3)
        shutil.rmtree(tmp_path / "logs/2025/03/01/12")
        assert len(info.endpoints) == 3 and read_all(second.server, info)["id"].to_pylist() == list(range(30, 60))


def test_a_replica_finds_a_new_table_and_tells_of_a_lost_one(serve, tmp_path):
    write(tmp_path / "old.parquet", {"x": [1]})
    key = f'signing_key = "{SIGNING_KEY}"'
    first = serve(tmp_path, *configured(tmp_path, key))
    second, third = (serve(tmp_path, *configured(tmp_path, key), "--metadata-ttl", "1h") for _ in range(2))
    write(tmp_path / "new.parquet", {"x": [2]})
    info = plan(first, "from new", 2)
    assert read_all(second, info)["x"].to_pylist() == [2]
    (tmp_path / "new.parquet").unlink()
    assert re.search('the lake has changed since the query was planned: .*unknown table "new"', refusal(third, info))


def test_a_login_and_a_ticket_travel_within_each_replicas_grants(serve, lake, tmp_path):
    config = write_config(tmp_path, f'signing_key = "{SIGNING_KEY}"')
    first, second = serve(lake, "--config", config), serve(lake, "--config", config)
    login = first.client.authenticate_basic_token("ana", "secret")
    info = plan(first, "from events", 3, login)
    assert len(read_all(second, info, login)) == FILES * ROWS

    bot = b"authorization", f"Bearer {BOT_TOKEN}".encode()
    assert "belongs to another user" in refusal(second, info, bot)
    with open(config, "a") as file:
        file.write("\ntables = ['kinds']")
    message = refusal(serve(lake, "--config", config), plan(first, "from events", 3, bot), bot)
    assert 'user "bot" may not read' in message and "events" in message
