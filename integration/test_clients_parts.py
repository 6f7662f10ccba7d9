"""JDBC and ADBC open every part of a result at once, and read one after another."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from adbc_driver_flightsql import dbapi

from jdbc_driver import DRIVERS, run_java

PARTS, ROWS = 16, 16_384
# A part has 16 MB, which is more than the drivers and gRPC buffer for a stream.
QUERY = "select id, repeat('x', 1000) || id from t"

# None of these has room for all parts.
LIMITS = {
    "running": "[user_limits]\nrunning_queries = 2",
    "queued": "[user_limits]\nrunning_queries = 2\nqueued_queries = 4",
    "queued overall": "[limits]\nrunning_queries = 2\nqueued_queries = 4",
    "memory": "memory_limit = '64MiB'",
}


@pytest.fixture(params=LIMITS)
def narrow(request, serve, tmp_path):
    lake, config = tmp_path / "lake", tmp_path / "flightd.toml"
    lake.mkdir()
    pq.write_table(pa.table({"id": np.arange(PARTS * ROWS)}), lake / "t.parquet", row_group_size=ROWS)
    config.write_text(f"threads = 2\n{LIMITS[request.param]}")
    return serve(lake, "--config", str(config), "--set", f"partitions={PARTS}")


def test_jdbc_gets_every_row_once(narrow):
    url = f"jdbc:arrow-flight-sql://127.0.0.1:{narrow.port}?useEncryption=false"
    assert run_java("Parts.java", DRIVERS[0], url, QUERY).split() == [str(PARTS * ROWS)] * 2


def test_adbc_gets_every_row_in_order(narrow):
    with dbapi.connect(narrow.uri) as connection, connection.cursor() as cursor:
        assert len(cursor.adbc_execute_partitions(QUERY)[0]) == PARTS
        cursor.execute(QUERY)
        ids = [n for batch in cursor.fetch_record_batch() for n in batch["id"].to_pylist()]
    assert ids == list(range(PARTS * ROWS))
