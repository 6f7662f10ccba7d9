"""Spark on loopback, with an executor process for each of two cores."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from unittest import mock

import pyspark
from pyspark.sql import SparkSession

CLIENT = Path(__file__).parents[2] / "clients/python/src"


@contextlib.contextmanager
def spark_cluster(memory_mib: int, settings: Mapping[str, str]) -> Iterator[SparkSession]:
    """A session whose driver and executors can import the flightd package of this checkout."""
    with tempfile.TemporaryDirectory() as folder:
        # Workers write below SPARK_HOME, so it must not be the installed package.
        for part in "bin", "jars", "python":
            (Path(folder) / part).symlink_to(Path(pyspark.__file__).parent / part)
        environment = {"SPARK_HOME": folder, "SPARK_LOCAL_DIRS": folder, "SPARK_SCALA_VERSION": "2.13"}
        environment |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "127.0.0.1"}
        environment |= {"PYSPARK_PYTHON": sys.executable, "PYTHONPATH": str(CLIENT)}
        builder = SparkSession.Builder().master(f"local-cluster[2,1,{memory_mib}]")
        fixed = {
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.executor.memory": f"{memory_mib}m",
            "spark.executorEnv.PYTHONPATH": str(CLIENT),
            "spark.log.level": "OFF",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": folder,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
        }
        for name, value in (fixed | dict(settings)).items():
            builder = builder.config(name, value)
        with (
            mock.patch.dict(os.environ, environment),
            mock.patch.object(sys, "path", [str(CLIENT), *sys.path]),
            builder.getOrCreate() as session,
        ):
            yield session
