from __future__ import annotations

import re
from typing import Any

import sqlalchemy
from adbc_driver_manager import AdbcStatusCode, dbapi
from sqlalchemy import exc, util
from sqlalchemy.engine import URL, Connection, default

import flightd
from flightd._connection import is_unreachable
from flightd.sqlalchemy._compiler import Preparer, StatementCompiler, TypeCompiler
from flightd.sqlalchemy._types import from_arrow

DEFAULT_PORT = 32010
LEGACY = sqlalchemy.__version__.startswith("1.")


class FlightdDialect(default.DefaultDialect):
    """Reads and reflects a lake. It has no keys, indexes or constraints."""

    name = "flightd"
    driver = "adbc"
    preparer = Preparer
    statement_compiler = StatementCompiler
    if LEGACY:
        type_compiler = TypeCompiler
    else:
        type_compiler_cls = TypeCompiler

    supports_statement_cache = True
    supports_native_boolean = True
    supports_native_decimal = True
    supports_sane_rowcount = False
    supports_sane_multi_rowcount = False
    supports_alter = False

    def __init__(self, **options: Any) -> None:
        # With numbers, one value used in SELECT and in GROUP BY is one parameter.
        options.setdefault("paramstyle", "qmark" if LEGACY else "numeric_dollar")
        super().__init__(**options)

    @classmethod
    def import_dbapi(cls) -> Any:
        return dbapi

    if LEGACY:
        dbapi = import_dbapi  # type: ignore[assignment]

    def create_connect_args(self, url: URL) -> tuple[list[Any], dict[str, Any]]:
        settings = {name: values[-1] for name, values in url.normalized_query.items()}
        files = {name: settings.pop(name, None) for name in ("ca", "client_cert", "client_key")}
        scheme = "grpc+tls" if util.asbool(settings.pop("tls", any(files.values()))) else "grpc"
        host = url.host or "127.0.0.1"
        uri = f"{scheme}://{f'[{host}]' if ':' in host else host}:{url.port or DEFAULT_PORT}"
        timeout = settings.pop("timeout", None)
        options = {
            "user": url.username or None,
            "password": url.password or None,
            "token": settings.pop("token", None),
            "timeout": None if timeout is None else float(timeout),
            "settings": settings | ({"schema": url.database} if url.database else {}),
        }
        return [uri], options | files

    def connect(self, *args: Any, **options: Any) -> Any:
        return flightd.connect(*args, **options).adbc

    def do_execute(self, cursor: Any, statement: str, parameters: Any, context: Any = None) -> None:
        cursor.execute(statement, parameters or None)

    def is_disconnect(self, e: Exception, connection: Any, cursor: Any) -> bool:
        return isinstance(e, dbapi.Error) and (is_unreachable(e) or e.status_code == AdbcStatusCode.UNAUTHENTICATED)

    def _get_default_schema_name(self, connection: Connection) -> str:
        return str(_adbc(connection).adbc_current_db_schema)

    def _get_server_version_info(self, connection: Connection) -> tuple[int, ...]:
        return tuple(int(part) for part in re.findall(r"\d+", _adbc(connection).adbc_get_info()["vendor_version"]))

    def get_schema_names(self, connection: Connection, **_: Any) -> list[str]:
        catalogs = _adbc(connection).adbc_get_objects(depth="db_schemas").read_all().to_pylist()
        return [schema["db_schema_name"] for catalog in catalogs for schema in catalog["catalog_db_schemas"]]

    def get_table_names(self, connection: Connection, schema: str | None = None, **_: Any) -> list[str]:
        return [name for name, kind in self._relations(connection, schema) if kind != "VIEW"]

    def get_view_names(self, connection: Connection, schema: str | None = None, **_: Any) -> list[str]:
        return [name for name, kind in self._relations(connection, schema) if kind == "VIEW"]

    def has_table(self, connection: Connection, table_name: str, schema: str | None = None, **_: Any) -> bool:
        return any(name.lower() == table_name.lower() for name, _ in self._relations(connection, schema))

    def get_columns(self, connection: Connection, table_name: str, schema: str | None = None, **_: Any) -> Any:
        if not self.has_table(connection, table_name, schema):
            raise exc.NoSuchTableError(f"{schema}.{table_name}" if schema else table_name)
        name = ".".join(self.identifier_preparer.quote_identifier(part) for part in (schema, table_name) if part)
        fields = flightd.Connection(_adbc(connection)).schema(f"SELECT * FROM {name}")
        return [{"name": f.name, "type": from_arrow(f.type), "nullable": True, "default": None} for f in fields]

    def get_pk_constraint(self, *_: Any, **__: Any) -> Any:
        return {"name": None, "constrained_columns": []}

    def get_table_comment(self, *_: Any, **__: Any) -> Any:
        return {"text": None}

    def _none(self, *_: Any, **__: Any) -> list[Any]:
        return []

    get_foreign_keys = get_indexes = get_unique_constraints = get_check_constraints = _none
    get_temp_table_names = get_temp_view_names = get_materialized_view_names = _none

    def _relations(self, connection: Connection, schema: str | None) -> list[Any]:
        sql = "SELECT table_name, table_type FROM information_schema.tables WHERE lower(table_schema) = lower(?)"
        return list(connection.exec_driver_sql(f"{sql} ORDER BY 1", (schema or self.default_schema_name,)))


def _adbc(connection: Connection) -> Any:
    # On the first connect, SQLAlchemy 1.4 has not wrapped it yet.
    return getattr(connection.connection, "dbapi_connection", connection.connection)
