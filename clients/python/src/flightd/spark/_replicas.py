"""Reaches the servers: one to plan a read, and any to fetch a part of it."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import pyarrow as pa
from adbc_driver_manager import AdbcStatusCode, Error
from pyarrow import flight
from pyspark.sql.datasource import InputPartition

from flightd._connection import Connection, connect, is_unreachable
from flightd.spark._options import Options

T = TypeVar("T")

# A machine that vanishes closes no connection; pings find that out.
_CHANNEL = [("grpc.keepalive_time_ms", 20_000), ("grpc.keepalive_timeout_ms", 20_000)]


@dataclass
class Part(InputPartition):
    """One endpoint, with the replicas that serve it in order of preference."""

    ticket: bytes
    uris: list[str]


def on_a_server(options: Options, ask: Callable[[Connection], T]) -> T:
    """Ask the first of the given servers that can be reached."""
    failures = []
    for uri in options.uris:
        login: dict[str, Any] = options.login
        try:
            with connect(uri, settings=options.settings, timeout=options.timeout, **login) as connection:
                return ask(connection)
        except Error as error:
            if not is_unreachable(error) and error.status_code != AdbcStatusCode.TIMEOUT:
                raise ValueError(f"flightd at {uri}: {error}") from None
            failures.append(f"{uri}: {error}")
    raise ConnectionError("cannot reach flightd at " + "; nor at ".join(failures))


def parts_of(options: Options, sql: str, parameters: pa.RecordBatch | None) -> tuple[pa.Schema, list[Part]]:
    """Plan a statement, over one snapshot."""

    def plan(connection: Connection) -> tuple[list[bytes], pa.Schema]:
        with connection.adbc.cursor() as cursor:
            return cursor.adbc_execute_partitions(sql, parameters)

    parts = []
    endpoints, schema = on_a_server(options, plan)
    for number, described in enumerate(endpoints):
        (endpoint,) = flight.FlightInfo.deserialize(described).endpoints
        named = [location.uri.decode() for location in endpoint.locations]
        if any(map(_is_encrypted, options.uris)):
            named = list(filter(_is_encrypted, named))  # credentials never go out in the clear
        parts.append(Part(endpoint.ticket.ticket, list(dict.fromkeys(named + _rotated(options.uris, number)))))
    return schema, parts


def fetch(options: Options, part: Part, attempt: int) -> Iterator[pa.RecordBatch]:
    """The rows of a part. Each attempt starts at another replica.

    A replica that fails after it has given rows fails the task, whose rows Spark then discards.
    """
    failures = []
    for uri in _rotated(part.uris, attempt):
        has_begun = False
        try:
            for batch in _stream(options, uri, part.ticket):
                has_begun = True
                yield batch
            return
        except flight.FlightUnavailableError as error:
            failures.append(f"{uri}: {error}")
            if has_begun:
                break
        except (pa.ArrowException, OSError) as error:
            raise RuntimeError(f"flightd at {uri}: {error}") from None
    raise ConnectionError("lost or cannot reach flightd at " + "; and at ".join(failures))


def _stream(options: Options, uri: str, ticket: bytes) -> Iterator[pa.RecordBatch]:
    pems = options.pems
    security = {
        "tls_root_certs": pems.get("ca"),
        "cert_chain": pems.get("client_cert"),
        "private_key": pems.get("client_key"),
    }
    with flight.connect(uri, generic_options=_CHANNEL, **security) as client:
        stream = client.do_get(flight.Ticket(ticket), flight.FlightCallOptions(headers=_authorization(options)))
        try:
            # The server keeps a slow stream alive with empty batches.
            yield from (chunk.data for chunk in stream if chunk.data.num_rows)
        finally:
            stream.cancel()


def _authorization(options: Options) -> list[tuple[bytes, bytes]]:
    login = options.login
    if "token" in login:
        return [(b"authorization", b"Bearer " + login["token"].encode())]
    if "password" in login:
        pair = f"{login.get('user', 'token')}:{login['password']}"
        return [(b"authorization", b"Basic " + base64.b64encode(pair.encode()))]
    return []


def _is_encrypted(uri: str) -> bool:
    return uri.startswith("grpc+tls:")


def _rotated(uris: list[str], steps: int) -> list[str]:
    steps %= len(uris)
    return uris[steps:] + uris[:steps]
