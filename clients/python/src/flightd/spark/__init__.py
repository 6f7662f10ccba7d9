"""Read from flightd in Spark, with a task for each part of a result.

    register(spark)
    spark.read.format("flightd").option("uri", uri).option("query", sql).option("partitions", 8).load()

The package must be installed on the driver and on the executors.
"""

from __future__ import annotations

import warnings

from pyspark.sql import SparkSession

from flightd.spark._source import FilteringSource, Source

__all__ = ["register"]

_PUSHDOWN = "spark.sql.python.filterPushdown.enabled"


def register(spark: SparkSession, *, push_filters: bool | None = None) -> None:
    """Make the format "flightd" known to a session.

    Spark offers its filters to a Python source only while `spark.sql.python.filterPushdown.enabled` is set.
    `push_filters` sets or clears that; by default it stays as it is.

    While it is set, call `load()` anew for each use of a table. Spark 4.3 and earlier keep the last filter that
    they pushed for all scans of the same DataFrame, which then lack rows.
    """
    if push_filters is not None:
        spark.conf.set(_PUSHDOWN, push_filters)
    is_offered = str(spark.conf.get(_PUSHDOWN)).lower() == "true"
    if is_offered and push_filters is None:
        warnings.warn(
            f"{_PUSHDOWN} is set, and Spark 4.3 and earlier then apply a filter to other uses of the same "
            "DataFrame too. Call load() anew for each use and pass push_filters=True, or pass push_filters=False.",
            stacklevel=2,
        )
    spark.dataSource.register(FilteringSource if is_offered else Source)
