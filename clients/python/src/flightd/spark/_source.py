"""The classes of PySpark's data source API."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql.datasource import DataSource, DataSourceReader, Filter, InputPartition
from pyspark.sql.types import StructType

from flightd.spark._options import Options
from flightd.spark._replicas import Part, fetch, on_a_server, parts_of
from flightd.spark._selection import Selection
from flightd.spark._types import arrow_schema, converted, spark_schema


def _describe(options: Options, sql: str) -> pa.Schema:
    return on_a_server(options, lambda connection: connection.schema(sql))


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
        declined = [each for each in filters if not filtered.add(each)]
        try:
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
