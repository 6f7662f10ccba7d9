"""The Spark data source, in a real cluster of two executor processes, against two replicas."""

import json
import shutil
import time

import numpy as np
import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq
import pytest
from pyspark import TaskContext
from pyspark.sql import functions as sf

import manual
from bench.seaweed import Seaweed, free_ports, s3_section
from bench.spark_cluster import spark_cluster
from harness import FULL, ROOT, assert_same, leave_out, open_oracle
from lakes import write
from logins import BOT_TOKEN, Authority, write_config
from replicas import plan, replicas

FILES, ROWS = 4, 12_000
# Each file of the Delta table is several messages of a stream, and this many bytes lie within its second.
PADDING, MID_STREAM = 300, 1_500_000
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"

TYPES = """
select * from (values
  (1, 12345678901234567890.0123456789::decimal(30, 10), -0.05::decimal(4, 2),
   timestamptz '2025-03-01 12:00:00.123456+02', timestamp '1899-12-31 23:59:59.999999',
   timestamp_ms '2025-03-01 12:00:00.123', timestamp_ns '2025-03-01 12:00:00.000001', date '0001-01-01',
   18446744073709551615::ubigint, 255::utinyint, 0.1::float, 'nan'::double, 'é''😀', '\\x00\\xFF'::blob,
   map {'a': [{'at': timestamp_s '2025-03-01 12:00:01', 'n': 1.5::decimal(3, 1)}, null], 'b': []},
   {'inner': {'x': 4000000000::uinteger}, 'bytes': [[1::utinyint], null]}),
  (2, null, null, null, null, null, null, null, null, null, null, null, null, null, null, null)
) t(id, wide, narrow, zoned, naive, millis, nanos, day, huge, tiny, single, nan, text, blob, nested, record)
"""


pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")


@pytest.fixture(scope="module")
def spark():
    if not shutil.which("java"):
        leave_out("Java")
    settings = {f"spark.{process}.extraJavaOptions": QUICK_JVM for process in ("driver", "executor")}
    settings |= {"spark.sql.autoBroadcastJoinThreshold": "-1", "spark.sql.adaptive.enabled": "false"}
    settings |= {"spark.sql.execution.arrow.maxRecordsPerBatch": "1000"}
    with spark_cluster(512, settings) as session:
        from flightd.spark import register

        register(session, push_filters=True)
        yield session


def load(spark, server, **options):
    return spark.read.format("flightd").options(uri=server.uri, **{"partitions": 2} | options).load()


class DeltaTable:
    """Commits to a table on disk or in S3."""

    def __init__(self, files, root):
        self.files, self.root, self.version = files, root, 0
        columns = [{"name": "id", "type": "long"}, {"name": "padding", "type": "string"}]
        schema = json.dumps({"type": "struct", "fields": columns})
        files.create_dir(f"{root}/_delta_log")
        start = [{"protocol": {"minReaderVersion": 1}}, {"metaData": {"id": "1", "schemaString": schema}}]
        self.commit(*start, *map(self.add, range(FILES)))

    def add(self, n):
        path = f"{self.root}/{n}.parquet"
        rows = pa.table({"id": np.arange(n * ROWS, (n + 1) * ROWS), "padding": ["x" * PADDING] * ROWS})
        pq.write_table(rows, path, filesystem=self.files)
        return {"add": {"path": f"{n}.parquet", "size": self.files.get_file_info(path).size}}

    def commit(self, *actions):
        with self.files.open_output_stream(f"{self.root}/_delta_log/_next") as out:
            out.write("\n".join(map(json.dumps, actions)).encode())
        self.files.move(f"{self.root}/_delta_log/_next", f"{self.root}/_delta_log/{self.version:020}.json")
        self.version += 1


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    for n in range(FILES):
        ids = np.arange(n * 500, (n + 1) * 500)
        tags = [{"host": f"h{i % 7}", "zone": "z"} if i % 11 else {} for i in ids]
        write(folder / f"events/{n}.parquet", {"id": ids, "tags": pa.array(tags, pa.map_(pa.string(), pa.string()))})
        write(folder / f"orders/{n}.parquet", {"event": ids * 3 % 1500, "price": ids % 100})
    return folder


@pytest.fixture(scope="module")
def pair(lake):
    with replicas(lake, lake) as running:
        yield running


@pytest.fixture(params=["disk", "s3"])
def cluster(request, lake, tmp_path):
    """Two replicas of their own, and a Delta table named big."""
    if request.param == "disk":
        shutil.copytree(lake, tmp_path / "lake")
        with replicas(tmp_path / "lake", tmp_path) as running:
            yield running, DeltaTable(pyarrow.fs.LocalFileSystem(), str(tmp_path / "lake/big"))
        return
    program = shutil.which("weed", path=ROOT / ".tools/bin") or shutil.which("weed")
    with Seaweed(program or leave_out("SeaweedFS (make tools)")) as seaweed:
        seaweed.files.create_dir("bucket")
        seaweed.upload(lake, "bucket/lake")
        with replicas("s3://bucket/lake", tmp_path, s3_section(seaweed.endpoint)) as running:
            yield running, DeltaTable(seaweed.files, "bucket/lake/big")


def test_a_shuffled_join_on_a_map_key_and_a_job_that_loses_a_replica_during_a_commit(spark, cluster, tmp_path):
    (first, second), big = cluster
    events = load(spark, first.server, query="select id, tags['host'] as host from events;")
    orders = load(spark, first.server, table="main.orders")
    joined = events.join(orders, events.id == orders.event).groupBy("host").agg(sf.count("*"), sf.sum("price"))
    sql = "select tags['host'], count(*), sum(price) from events join orders on id = event group by all"
    assert_same(joined.toArrow(), first.server.query(sql))
    assert "SortMergeJoin" in joined._jdf.queryExecution().executedPlan().toString()
    assert first.relay.relayed and second.relay.relayed

    def note_first_rows(batches):
        for batch in batches:
            (tmp_path / f"began-{TaskContext.get().partitionId()}").touch()
            yield batch

    def commit_and_die():
        deadline = time.monotonic() + 120
        while not any((tmp_path / f"began-{n}").exists() for n in on_second) and time.monotonic() < deadline:
            time.sleep(0.02)
        big.commit({"remove": {"path": f"{FILES - 1}.parquet"}}, {"remove": {"path": "0.parquet"}}, big.add(FILES))
        second.server.process.kill()

    parts = plan(first.server, "from big", FILES).endpoints
    on_second = [n for n, part in enumerate(parts) if part.locations[0].uri.decode() == second.location]
    second.relay.cut_past(MID_STREAM, commit_and_die)
    spark.sparkContext.setJobGroup(big.root, "loses a replica")
    ids = load(spark, first.server, query="from big", partitions=FILES).select("id")
    assert sorted(ids.mapInArrow(note_first_rows, ids.schema).toArrow()["id"].to_pylist()) == list(range(FILES * ROWS))
    assert second.server.process.wait(60) < 0 and failed_tasks(spark, big.root) > 0
    assert first.server.query("select min(id) from big")[0][0].as_py() == ROWS


def failed_tasks(spark, group):
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    tracker = spark.sparkContext.statusTracker()
    stages = [stage for job in tracker.getJobIdsForGroup(group) for stage in tracker.getJobInfo(job).stageIds]
    return sum(tracker.getStageInfo(stage).numFailedTasks for stage in stages)


def test_types_arrive_intact_over_mutual_tls_with_a_login(spark, lake, tmp_path):
    authority = Authority(tmp_path)
    certificate, key = authority.issue("ana")
    users = (tmp_path / write_config(tmp_path)).read_text()
    flags = [*authority.server_flags(), "--tls-client-ca", authority.path]
    with replicas(lake, tmp_path, users, flags) as (first, _):
        security = {"ca": authority.path, "client_cert": certificate, "client_key": key}
        for login in [{"user": "ana", "password": "secret"}, {"token": BOT_TOKEN}, {}][: 3 if FULL else 1]:
            frame = load(spark, first.server, query=TYPES, **security, **login)
            with open_oracle() as database:
                expected = pa.table(database.sql(TYPES))
            assert_same(frame.toArrow().cast(expected.schema), expected)
    assert dict(frame.dtypes).items() >= {
        ("wide", "decimal(30,10)"),
        ("zoned", "timestamp"),
        ("naive", "timestamp_ntz"),
        ("huge", "decimal(20,0)"),
        ("nested", "map<string,array<struct<at:timestamp_ntz,n:decimal(3,1)>>>"),
    }


def test_filters_reach_the_server_as_bound_values(spark, pair):
    server, tricky = pair[0].server, "h3' or 1=1 --"
    sql = "select id, tags['host'] as host from events"
    frame = load(spark, server, query=sql)
    filtered = frame.where((frame.id >= 1400) & frame.host.isin("h2", tricky) & (frame.id % 2 == 0))
    assert_same(filtered.toArrow(), server.query(f"{sql} where id >= 1400 and host = 'h2' and id % 2 = 0"))
    sent = "select query, result_rows from system.queries where query like 'SELECT c0%'"
    fetched = pa.concat_tables(replica.server.query(sent) for replica in pair)
    assert 0 < sum(fetched["result_rows"].to_pylist()) < 100  # of 2,000
    assert not any("1400" in text or tricky in text for text in fetched["query"].to_pylist())


def test_a_substrait_plan_is_read_in_parts(spark, pair, lake):
    sql = "select id, tags['host'] as host from events where id % 3 = 1"
    frame = load(spark, pair[0].server, plan=pair[0].server.explain(sql, "substrait"))
    assert frame.rdd.getNumPartitions() == 2
    with open_oracle(lake) as oracle:
        assert_same(frame.toArrow(), pa.table(oracle.sql(sql)))


def test_without_pushdown_a_frame_can_be_filtered_and_used_again(spark, pair):
    from flightd.spark import register

    with pytest.warns(match="other uses of the same DataFrame"):
        register(spark)
    register(spark, push_filters=False)
    frame = load(spark, pair[0].server, table="orders")
    assert (frame.where("price < 10").count(), frame.count()) == (200, 2000)
    register(spark, push_filters=True)


def test_an_unreachable_server_and_a_bad_option_fail_at_load(spark):
    (port,) = free_ports(1)
    reader = spark.read.format("flightd").option("uri", f"grpc://127.0.0.1:{port}").option("table", "events")
    with pytest.raises(Exception, match=f"cannot reach flightd at grpc://127.0.0.1:{port}"):
        reader.load()
    with pytest.raises(Exception, match="no option 'partition'; did you mean 'partitions'"):
        reader.option("partition", 3).load()


@pytest.mark.filterwarnings("ignore:.*other uses of the same DataFrame")
def test_the_manuals_example(spark, serve, tmp_path, capsys):
    (block,) = (block for block in manual.blocks(ROOT / "docs/scaling.md") if block.notes == {"test": "test_spark.py"})
    tags = pa.array([{"service.name": "cart"}] * 3, pa.map_(pa.string(), pa.string()))
    write(tmp_path / "metrics.parquet", {"ts": [1, 2, 3], "tags": tags})
    try:
        exec(block.text.replace(manual.ADDRESS, f"127.0.0.1:{serve(tmp_path).port}"), {"spark": spark})
    finally:
        from flightd.spark import register

        register(spark, push_filters=True)
    assert "|cart|3|" in capsys.readouterr().out.replace(" ", "")
