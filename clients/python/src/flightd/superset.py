"""Tells Apache Superset how to write flightd's SQL. Superset finds it by an entry point."""

from datetime import datetime
from typing import Any

from sqlalchemy import types
from sqlalchemy.engine import URL
from superset.constants import TimeGrain
from superset.db_engine_specs.base import BaseEngineSpec
from superset.sql.parse import SQLGLOT_DIALECTS

# Superset parses and rewrites each query, in the dialect that this table names.
SQLGLOT_DIALECTS.setdefault("flightd", SQLGLOT_DIALECTS["duckdb"])

_UNITS = {
    TimeGrain.SECOND: "second",
    TimeGrain.MINUTE: "minute",
    TimeGrain.HOUR: "hour",
    TimeGrain.DAY: "day",
    TimeGrain.WEEK: "week",
    TimeGrain.MONTH: "month",
    TimeGrain.QUARTER: "quarter",
    TimeGrain.YEAR: "year",
}
_BUCKETS = {
    TimeGrain.FIVE_SECONDS: "5 seconds",
    TimeGrain.THIRTY_SECONDS: "30 seconds",
    TimeGrain.FIVE_MINUTES: "5 minutes",
    TimeGrain.TEN_MINUTES: "10 minutes",
    TimeGrain.FIFTEEN_MINUTES: "15 minutes",
    TimeGrain.THIRTY_MINUTES: "30 minutes",
    TimeGrain.SIX_HOURS: "6 hours",
}


class FlightdEngineSpec(BaseEngineSpec):
    engine = "flightd"
    engine_name = "flightd"
    default_driver = "adbc"
    sqlalchemy_uri_placeholder = "flightd://user:password@host:32010/main?tls=true"
    supports_dynamic_schema = True
    supports_file_upload = False

    _time_grain_expressions = {
        None: "{col}",
        **{grain: f"date_trunc('{unit}', {{col}})" for grain, unit in _UNITS.items()},
        **{grain: f"time_bucket(INTERVAL '{width}', {{col}})" for grain, width in _BUCKETS.items()},
    }

    @classmethod
    def epoch_to_dttm(cls) -> str:
        return "to_timestamp({col})"

    @classmethod
    def convert_dttm(cls, target_type: str, dttm: datetime, db_extra: dict[str, Any] | None = None) -> str | None:
        column = cls.get_sqla_column_type(target_type)
        if isinstance(column, types.Date):
            return f"DATE '{dttm.date().isoformat()}'"
        if isinstance(column, types.DateTime):
            return f"TIMESTAMP '{dttm.isoformat(sep=' ', timespec='microseconds')}'"
        return None

    @classmethod
    def adjust_engine_params(
        cls, uri: URL, connect_args: dict[str, Any], catalog: str | None = None, schema: str | None = None
    ) -> tuple[URL, dict[str, Any]]:
        return (uri.set(database=schema) if schema else uri), connect_args

    @classmethod
    def get_schema_from_engine_params(cls, sqlalchemy_uri: URL, connect_args: dict[str, Any]) -> str | None:
        return sqlalchemy_uri.database
