from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias

import pyarrow as pa
from adbc_driver_flightsql import ConnectionOptions, DatabaseOptions, StatementOptions, dbapi
from adbc_driver_manager import AdbcStatusCode, Error

from flightd._result import Result


class Message(Protocol):
    """A Substrait plan as a protobuf message."""

    def SerializeToString(self) -> bytes: ...


Statement = str | bytes | Message
Parameters: TypeAlias = Sequence[object] | pa.RecordBatch | pa.Table | None
File = str | os.PathLike[str]

# The server sends about 1 MiB at a time, but a single row is never split.
LARGEST_MESSAGE = 2**31 - 1

GRPC_DATA_LOSS = 15


def is_unreachable(error: Error) -> bool:
    """Whether a call did not get through. ADBC gives a damaged file the same status."""
    return error.status_code == AdbcStatusCode.IO and error.vendor_code != GRPC_DATA_LOSS


def connect(
    uri: str = "grpc://127.0.0.1:32010",
    *,
    user: str | None = None,
    password: str | None = None,
    token: str | None = None,
    ca: File | None = None,
    client_cert: File | None = None,
    client_key: File | None = None,
    settings: Mapping[str, str | bool | int] | None = None,
    timeout: float | None = None,
) -> Connection:
    """Open a session on the server at grpc://HOST:PORT or grpc+tls://HOST:PORT.

    Log in with `user` and `password`, or with a static token or a JWT as `token`. `ca`, `client_cert` and
    `client_key` are PEM files. `timeout` limits each call, and the wait for each batch, in seconds.
    """
    if token is not None and password is not None:
        raise ValueError("give a password or a token, not both")
    options = {
        DatabaseOptions.WITH_COOKIE_MIDDLEWARE.value: "true",
        DatabaseOptions.WITH_MAX_MSG_SIZE.value: str(LARGEST_MESSAGE),
    }
    if token is not None:
        options[DatabaseOptions.AUTHORIZATION_HEADER.value] = f"Bearer {token}"
    elif password is not None:
        options |= {"username": user or "token", "password": password}
    elif user is not None and client_cert is None:
        raise ValueError(f"user {user!r} needs a password, a token or a client certificate")
    files = {
        DatabaseOptions.TLS_ROOT_CERTS: ca,
        DatabaseOptions.MTLS_CERT_CHAIN: client_cert,
        DatabaseOptions.MTLS_PRIVATE_KEY: client_key,
    }
    options |= {option.value: Path(path).read_text() for option, path in files.items() if path is not None}
    if timeout is not None:
        limits = DatabaseOptions.TIMEOUT_QUERY, DatabaseOptions.TIMEOUT_FETCH, DatabaseOptions.TIMEOUT_UPDATE
        options |= {limit.value: str(timeout) for limit in limits}

    connection = Connection(dbapi.connect(uri, db_kwargs=options, autocommit=True))
    try:
        connection.settings()  # ADBC connects lazily; fail here, where the cause is plain
        for name, value in (settings or {}).items():
            connection.set(name, value)
    except BaseException:
        connection.close()
        raise
    return connection


class Connection:
    """A session. Use it from one thread at a time."""

    def __init__(self, adbc: dbapi.Connection) -> None:
        self.adbc = adbc
        """The DB-API connection underneath, for all that this class does not wrap."""

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the session, and any result that is still open."""
        self.adbc.close()

    def query(self, statement: Statement, parameters: Parameters = None) -> Result:
        """Start SQL text, or a Substrait plan as bytes or a protobuf message.

        `parameters` are the values of `?` or `$1`. With an Arrow table, the statement runs once for each row.
        """
        return self._start(statement, parameters, {})

    def explain(
        self,
        statement: Statement,
        parameters: Parameters = None,
        *,
        analyze: bool = False,
        format: Literal["text", "json", "substrait"] = "text",
    ) -> str:
        """The statement's plan after the rules. `analyze` runs it, and adds rows, time and bytes."""
        prefix = StatementOptions.RPC_CALL_HEADER_PREFIX.value
        headers = {f"{prefix}flightd-explain": format, f"{prefix}flightd-analyze": str(analyze)}
        return str(self._start(statement, parameters, headers).arrow()[0][0].as_py())

    def set(self, name: str, value: str | bool | int) -> None:
        """Change a setting for this session."""
        quoted_name, quoted_value = name.replace('"', '""'), str(value).replace("'", "''")
        self.query(f"""SET "{quoted_name}" = '{quoted_value}'""").close()

    def settings(self) -> dict[str, str]:
        """Every setting's value in this session."""
        options = self.adbc.adbc_connection.get_option(ConnectionOptions.OPTION_SESSION_OPTIONS.value)
        return dict(json.loads(options))

    def tables(self, schema: str | None = None) -> list[str]:
        """The tables and views of a schema; by default, of the session's."""
        sql = "SELECT table_name FROM information_schema.tables WHERE table_schema = ? ORDER BY 1"
        return list(self.query(sql, [schema or self.adbc.adbc_current_db_schema]).arrow()[0].to_pylist())

    def schema(self, statement: Statement) -> pa.Schema:
        """The columns of a statement's result, without running it."""
        with self.adbc.cursor() as cursor:
            return cursor.adbc_execute_schema(_encoded(statement))

    def _start(self, statement: Statement, parameters: Parameters, options: dict[str, Any]) -> Result:
        cursor = self.adbc.cursor(adbc_stmt_kwargs=options)
        try:
            cursor.execute(_encoded(statement), parameters)
            return Result(cursor)
        except BaseException:
            cursor.close()
            raise


def _encoded(statement: Statement) -> str | bytes:
    return statement if isinstance(statement, str | bytes) else statement.SerializeToString()
