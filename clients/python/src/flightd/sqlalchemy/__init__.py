"""The SQLAlchemy dialect, for SQLAlchemy 1.4 and 2.

    flightd://USER:PASSWORD@HOST:PORT/SCHEMA?tls=true&timezone=Europe/Paris

The URL's query takes `tls`, `token`, `ca`, `client_cert`, `client_key`, `timeout` and any setting.
"""

from flightd.sqlalchemy._dialect import FlightdDialect
from flightd.sqlalchemy._types import INTERVAL, Nested

__all__ = ["INTERVAL", "FlightdDialect", "Nested"]
