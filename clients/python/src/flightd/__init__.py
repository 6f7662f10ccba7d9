"""Query a flightd server with SQL or Substrait, into Arrow, pandas or Polars."""

from adbc_driver_manager import Error

from flightd._connection import Connection, connect
from flightd._result import Result

__all__ = ["Connection", "Error", "Result", "connect"]
