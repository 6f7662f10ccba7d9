"""What the tests of writing share: rows of every type, and ways to read a written table."""

import contextlib
import json
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import adbc_driver_flightsql.dbapi as adbc
import pyarrow as pa

from harness import Server, program
from lakes import rows, run_writer

HEADER = "adbc.flight.sql.rpc.call_header."

# The rows from {first} to before {end}. Most columns grow with the id, so statistics tell files apart.
ROWS = """
select i as id, ['plain', 'a/b c%41', null, 'ü=+:#?'][i % 4 + 1] as kind, i % 2 = 0 as flag,
    (i % 100)::tinyint as tiny, i::smallint as small, i::integer as medium,
    (case i when 5 then 'nan' when 6 then null else i / 10 end)::float as single,
    (case i when 7 then 'inf' when 8 then '-inf' else i * 1e30 end)::double as "a double",
    (i * 1.25 - 10)::decimal(9, 2) as price, (i + 123456789012345678901234567.891)::decimal(38, 3) as wide,
    repeat('é', 40) || i::varchar as long, ('\\xff' || i::varchar)::blob as bytes,
    date '1969-12-25' + i::integer as day,
    timestamptz '2024-02-29 23:59:59.999999+00' + to_hours(i) as instant,
    timestamp '1969-12-31 20:00:00.000001' + to_hours(i) as local,
    case when i % 3 > 0 then [i, null] end as items,
    case when i % 7 > 0 then map {{'k': 'v' || i::varchar, 'none': null}} end as tags,
    case when i <> 3 then {{'n': i, 'inner': {{'text': i::varchar, 'lists': [[i], []]}}}} end as nested
from range({first}, {end}) r(i)
"""


def typed_rows(first: int, end: int) -> str:
    return ROWS.format(first=first, end=end)


@contextlib.contextmanager
def cursor_on(server: Server, token: str = "", **options: str) -> Iterator[Any]:
    """An ADBC cursor in a session of its own."""
    if token:
        options["adbc.flight.sql.authorization_header"] = f"Bearer {token}"
    with adbc.connect(server.uri, options) as connection, connection.cursor() as cursor:
        yield cursor


def fetch(cursor: Any, sql: str) -> pa.Table:
    cursor.execute(sql)
    return cursor.fetch_arrow_table()


def read_by_deltalake(
    folder: Path, requests: Mapping[str, tuple[object, str]], env: Mapping[str, str] | None = None
) -> dict[str, pa.Table]:
    """The answer to each query of a table t, by name, and under NAME.files the table's files."""
    run_writer("read_delta.py", json.dumps(requests, default=str), folder, env=env)
    return {path.stem: pa.ipc.open_stream(path).read_all() for path in folder.glob("*.arrow")}


def compact(lake: Path | str, *arguments: str) -> str:
    argv = [str(program()), "compact", "--lake", str(lake), *arguments]
    return subprocess.run(argv, capture_output=True, text=True, check=True).stdout


def insert_beside_compactions(servers: Sequence[Server], compact_once: Callable[[], object], count: int) -> None:
    """Each server inserts single rows from two clients, and sees its own at once."""
    servers[0].query("create table t (id bigint)")
    is_done = threading.Event()

    def insert(id: int) -> None:
        server = servers[id % len(servers)]
        server.query(f"insert into t values ({id})")
        assert rows(server, f"select count(*) - count(distinct id), count_if(id = {id}) from t") == [(0, 1)]

    def keep_compacting() -> None:
        compact_once()
        while not is_done.wait(0.1):
            compact_once()

    with ThreadPoolExecutor(1 + 2 * len(servers)) as pool:
        compacting = pool.submit(keep_compacting)
        try:
            list(pool.map(insert, range(count)))
        finally:
            is_done.set()
        compacting.result()
