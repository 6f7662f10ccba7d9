"""read_with_spark.py REQUESTS FOLDER JAR...: reads Delta tables with Spark, in this process's own JVM.

REQUESTS is JSON: {name: [path, SQL over the table t]}. Each answer goes to FOLDER/name as Parquet,
and the number of files that it needs to FOLDER/name/_files.
"""

import json
import os
import sys
from pathlib import Path

from pyspark.sql import SparkSession

requests, folder, *jars = sys.argv[1:]
os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "127.0.0.1"}
settings: dict[str, str | int | bool] = {
    "spark.driver.extraClassPath": os.pathsep.join(jars),
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.databricks.delta.snapshotPartitions": 1,
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.shuffle.partitions": 1,
    "spark.sql.warehouse.dir": folder,
    "spark.ui.enabled": False,
}
builder = SparkSession.Builder().master("local[1]")
for setting, value in settings.items():
    builder = builder.config(setting, value)
with builder.getOrCreate() as spark:
    for name, (path, sql) in json.loads(requests).items():
        spark.read.format("delta").load(path).createOrReplaceTempView("t")
        answer = spark.sql(sql)
        answer.write.parquet(f"{folder}/{name}")
        Path(folder, name, "_files").write_text(str(len(answer.inputFiles())))
