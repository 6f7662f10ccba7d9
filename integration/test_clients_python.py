"""The Python package and its SQLAlchemy dialect, as pip installs them."""

import datetime
import decimal
import importlib
import subprocess
import sys

import duckdb
import pandas
import pyarrow as pa
import pytest
import sqlalchemy as sa

from harness import ROOT, Server, assert_same
from logins import BOT_TOKEN, Authority, write_config


@pytest.fixture(scope="module")
def flightd(tmp_path_factory):
    target = tmp_path_factory.mktemp("site-packages")
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--target", target, ROOT / "clients/python"]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    assert (target / "flightd/py.typed").exists()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(target)
        yield importlib.import_module("flightd")


@pytest.fixture
def lake(flightd, corpus_server):
    with flightd.connect(corpus_server.uri) as connection:
        yield connection


@pytest.fixture
def engine(flightd, corpus_server):
    engine = sa.create_engine(f"flightd://127.0.0.1:{corpus_server.port}")
    yield engine
    engine.dispose()


def test_results_in_each_form(lake, corpus_oracle):
    sql = "select id, tags from logs where id < ?"
    assert_same(lake.query(sql, [20]).arrow(), pa.table(corpus_oracle.sql(sql, params=[20])))
    assert lake.query(sql, [1]).pandas()["tags"][0] == {"service": "api", "level": "info", "le": "0"}
    assert lake.query(sql, [3]).polars()["id"].to_list() == [0, 1, 2]
    assert lake.query(sql, [0]).arrow().schema.names == lake.schema(sql).names == ["id", "tags"]
    streamed = pa.RecordBatchReader.from_stream(lake.query("from nums"))
    assert duckdb.from_arrow(streamed).count("*").fetchall() == [(5000,)]
    assert {"dept", "emp"} < set(lake.tables())


def test_a_result_streams_and_is_read_once(flightd, lake):
    with lake.query("from range(1000000000000)") as result:
        assert next(iter(result))[0][0].as_py() == 0
    with pytest.raises(flightd.Error, match="already"):
        result.arrow()


def test_an_error_in_the_stream_is_the_packages_error(flightd, lake):
    with pytest.raises(flightd.Error, match="too far"):
        lake.query("select if(range < 900000, range, error('too far')) from range(1000000)").arrow()


def test_plans_and_settings(flightd, lake):
    sql = "select tags['le'] from logs where id = 3"
    assert lake.query(lake.explain(sql, format="substrait").encode()).arrow()[0].to_pylist() == ["3"]
    assert "subfield_pruning" in lake.explain(sql, analyze=True)
    lake.set("subfield_pruning", False)
    assert "subfield_pruning" not in lake.explain(sql)
    assert lake.settings()["subfield_pruning"] == "false"
    with pytest.raises(flightd.Error, match='''unknown schema "it's; odd"'''):
        lake.set("schema", "it's; odd")
    with pytest.raises(flightd.Error, match="Mars"):
        lake.set("timezone", "Mars")


def test_logins(flightd, serve, corpus_lake, tmp_path):
    authority = Authority(tmp_path)
    server = serve(corpus_lake, "--config", write_config(tmp_path), *authority.server_flags())
    with flightd.connect(server.uri, token=BOT_TOKEN, ca=authority.path, timeout=60) as lake:
        assert lake.query("select current_user").arrow()[0].to_pylist() == ["bot"]
    with pytest.raises(flightd.Error, match="needs a login"):
        flightd.connect(server.uri, ca=authority.path)
    url = f"flightd://ana:secret@localhost:{server.port}/main?ca={authority.path}&simple_types=true"
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        assert connection.execute(sa.text("select current_user, 1.5")).one() == ("ana", 1.5)


def test_reflection(engine):
    inspector = sa.inspect(engine)
    assert (inspector.get_schema_names(), inspector.get_view_names()) == (["main"], [])
    assert (inspector.has_table("EMP"), inspector.has_table("e_p")) == (True, False)
    metadata = sa.MetaData()
    metadata.reflect(engine)
    spelled = {
        name: [column.type.compile(engine.dialect) for column in table.c] for name, table in metadata.tables.items()
    }
    assert spelled["emp"] == ["INTEGER", "VARCHAR", "INTEGER", "INTEGER", "DECIMAL(9, 2)", "DATE", "DOUBLE"]
    assert spelled["logs"][:3] == ["BIGINT", "TIMESTAMP", "MAP(VARCHAR, VARCHAR)"]
    assert spelled["logs"][5] == "STRUCT(sku VARCHAR, qty BIGINT)[]"
    with pytest.raises(sa.exc.NoSuchTableError):
        sa.Table("missing", metadata, autoload_with=engine)


@pytest.mark.filterwarnings("error::sqlalchemy.exc.SADeprecationWarning")
def test_expressions(engine, corpus_oracle):
    logs, emp = (sa.Table(name, sa.MetaData(), autoload_with=engine) for name in ("logs", "emp"))
    service, day = logs.c.tags["service"], sa.func.date_trunc("day", logs.c.ts)
    cases = {
        "select tags['service'], date_trunc('day', ts), count(*) from logs group by all order by 1, 2": (
            sa.select(service, day, sa.func.count()).group_by(service, day).order_by(service, day)
        ),
        "select tags, tags['it''s'], request.headers['host'], samples[1] from logs offset 56": (
            sa.select(logs.c.tags, logs.c.tags["it's"], logs.c.request["headers"]["host"], logs.c.samples[1]).offset(56)
        ),
        "select salary, rating, hired from emp where hired > '2019-01-01' and id in (3, 4, 5) and salary > 1 limit 2": (
            sa.select(emp.c.salary, emp.c.rating, emp.c.hired)
            .where(emp.c.hired > datetime.date(2019, 1, 1), emp.c.id.in_([3, 4, 5]), emp.c.salary > decimal.Decimal(1))
            .limit(2)
        ),
        "select id from emp where name like 'a%'": (
            sa.select(emp.c.id).where(emp.c.id.not_in([]), emp.c.name.startswith("a"))
        ),
    }
    with engine.connect() as connection:
        for sql, statement in cases.items():
            assert [tuple(row) for row in connection.execute(statement)] == corpus_oracle.sql(sql).fetchall(), sql


def test_pandas_read_sql(engine):
    assert pandas.read_sql("dept", engine)["name"].tolist() == ["eng", "ops", "sales", "empty", "limbo"]
    assert pandas.read_sql("select name from emp where name like '%o' and id > ?", engine, params=(2,)).size == 1
    chunks = pandas.read_sql(sa.text("select i from nums where g = :g"), engine, params={"g": 0}, chunksize=500)
    assert [len(chunk) for chunk in chunks] == [500, 215]


def test_sqlalchemy_drops_a_connection_for_a_lost_server_and_not_for_a_damaged_file(flightd, tmp_path):
    (tmp_path / "t.parquet").write_bytes(b"PAR1xxxx")
    with Server(tmp_path) as server:
        connection = sa.create_engine(f"flightd://127.0.0.1:{server.port}", poolclass=sa.NullPool).connect()
        with pytest.raises(sa.exc.DBAPIError, match="not a Parquet file"):
            connection.exec_driver_sql("from t")
        assert not connection.invalidated
    with connection, pytest.raises(sa.exc.DBAPIError) as lost:
        connection.exec_driver_sql("select 1")
    assert lost.value.connection_invalidated
