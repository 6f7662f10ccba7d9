"""The classes of PySpark's data source API."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql.datasource import DataSource, DataSourceReader, Filter, InputPartition
from pyspark.sql.types import StructType

from flightd._connection import Connection
from flightd.spark._options import Options
from flightd.spark._replicas import Part, fetch, on_a_server, parts_of
from flightd.spark._selection import Selection
from flightd.spark._types import arrow_schema, converted, spark_schema


def _describe(options: Options, sql: str) -> pa.Schema:
    return on_a_server(options, lambda connection: connection.schema(sql))


def _count_parameters(connection: Connection, sql: str) -> int:
    with connection.adbc.cursor() as cursor:
        return len(cursor.adbc_prepare(sql) or ())


def _variants(connection: Connection, sql: str) -> set[str]:
    with connection.adbc.cursor() as cursor:
        cursor.execute(f"DESCRIBE FROM ({sql}\n)")
        return {name for name, sql_type, *_ in cursor.fetchall() if "VARIANT" in sql_type}


class Reader(DataSourceReader):
    """Plans on the driver, and is then sent to each task."""

    def __init__(self, options: Options, selection: Selection) -> None:
        self.options, self.selection = options, selection

    def partitions(self) -> list[Part]:
        schema, parts = parts_of(self.options, self.selection.sql(), self.selection.parameters())
        served = self.selection.served
        if schema.types != [served.field(name).type for name in self.selection.wanted.names]:
            raise RuntimeError("the columns of flightd's result have changed since load(): load it again")
        return parts

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        assert isinstance(partition, Part)
        task = TaskContext.get()
        for batch in fetch(self.options, partition, task.attemptNumber() if task else 0):
            yield converted(batch, self.selection.wanted, self.options.nanoseconds)


class FilteringReader(Reader):
    """Spark refuses a reader with this method unless filter pushdown is on."""

    def pushFilters(self, filters: list[Filter]) -> Iterable[Filter]:
        filtered = copy.deepcopy(self.selection)
        try:
            filtered.variants = on_a_server(self.options, lambda connection: _variants(connection, filtered.statement))
            declined = [each for each in filters if not filtered.add(each)]
            _describe(self.options, filtered.sql())
        except ValueError:
            return filters  # not every statement can be a subquery
        self.selection = filtered
        return declined


class Source(DataSource):
    """Checks the options and asks for the columns when Spark creates it, which is at load()."""

    reader_class = Reader

    def __init__(self, options: dict[str, str]) -> None:
        super().__init__(options)
        self._options = Options.parse(options)
        self._served = _describe(self._options, self._options.sql)
        # They would take the values of pushed filters.
        if on_a_server(self._options, lambda connection: _count_parameters(connection, self._options.sql)):
            raise ValueError("flightd's option 'query' has placeholders, which Spark has no values for")

    @classmethod
    def name(cls) -> str:
        return "flightd"

    def schema(self) -> StructType:
        return spark_schema(self._served, self._options.nanoseconds)

    def reader(self, schema: StructType) -> Reader:
        options = self._options
        return self.reader_class(
            options, Selection(options.sql, self._served, arrow_schema(schema), options.nanoseconds)
        )


class FilteringSource(Source):
    reader_class = FilteringReader
