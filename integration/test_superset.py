"""Apache Superset itself, on loopback. `make test-superset` installs it, and names it in FLIGHTD_SUPERSET."""

import contextlib
import json
import os
import socket
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest

VENV = os.environ.get("FLIGHTD_SUPERSET")
pytestmark = pytest.mark.skipif(not VENV, reason="runs by `make test-superset`")

SETTINGS = """
SECRET_KEY = "only-for-this-test-0123456789abcdef0123456789"
WTF_CSRF_ENABLED = False
TALISMAN_ENABLED = False
"""


class Api:
    """Superset's REST API, as its administrator."""

    def __init__(self, port):
        self.base, self.headers = f"http://127.0.0.1:{port}/api/v1/", {"Content-Type": "application/json"}
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        login = self("security/login", {"username": "admin", "password": "admin", "provider": "db"})
        self.headers["Authorization"] = f"Bearer {login['access_token']}"

    def __call__(self, path, body=None):
        request = urllib.request.Request(self.base + path, body and json.dumps(body).encode(), self.headers)
        try:
            with self.opener.open(request, timeout=300) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            pytest.fail(f"{path}: {error.code} {error.read().decode()}")


@pytest.fixture(scope="module")
def superset(tmp_path_factory):
    home, program = tmp_path_factory.mktemp("superset"), Path(VENV) / "bin/superset"
    (home / "settings.py").write_text(SETTINGS)
    environment = os.environ | {"SUPERSET_HOME": str(home), "SUPERSET_CONFIG_PATH": str(home / "settings.py")}
    admin = "--username=admin --password=admin --firstname=a --lastname=a --email=admin@example.com"
    for step in ("db upgrade", f"fab create-admin {admin}", "init"):
        subprocess.run([program, *step.split()], env=environment, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([program, "run", "--host=127.0.0.1", f"--port={port}"], env=environment) as process:
        try:
            while process.poll() is None:
                with contextlib.suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.5)
            yield Api(port)
        finally:
            process.terminate()


def test_a_time_series_over_a_map_key(superset, corpus_server, corpus_oracle):
    connection = {"database_name": "lake", "sqlalchemy_uri": f"flightd://127.0.0.1:{corpus_server.port}/main"}
    assert superset("database/test_connection/", connection) == {"message": "OK"}
    database = superset("database/", connection)["id"]
    assert superset(f"database/{database}/schemas/")["result"] == ["main"]
    tables = superset(f"database/{database}/tables/?q=(schema_name:main)")["result"]
    assert {"dept", "emp", "logs", "nums"} <= {table["value"] for table in tables}

    dataset = superset("dataset/", {"database": database, "schema": "main", "table_name": "logs"})["id"]
    service = {"expressionType": "SQL", "label": "service", "sqlExpression": "tags['service']"}
    for grain, bucket in [("PT1H", "date_trunc('hour', ts)"), ("PT6H", "time_bucket(interval 6 hour, ts)")]:
        axis = {
            "expressionType": "SQL",
            "label": "ts",
            "sqlExpression": "ts",
            "columnType": "BASE_AXIS",
            "timeGrain": grain,
        }
        query = {
            "columns": [axis, service],
            "metrics": ["count"],
            "filters": [{"col": "ts", "op": "TEMPORAL_RANGE", "val": "2024-03-10 : 2024-03-10T12:00:00"}],
            "row_limit": 1000,
        }
        [chart] = superset("chart/data", {"datasource": {"id": dataset, "type": "table"}, "queries": [query]})["result"]
        want = corpus_oracle.sql(
            f"select epoch_ms({bucket}), tags['service'], count(*) from logs"
            " where ts >= '2024-03-10' and ts < '2024-03-10 12:00:00' group by all"
        )
        assert {(row["ts"], row["service"], row["count"]) for row in chart["data"]} == set(want.fetchall())

    lab = superset(
        "sqllab/execute/", {"database_id": database, "sql": "select tags['le'] as le from logs where id = 3"}
    )
    assert lab["data"] == [{"le": "3"}]
