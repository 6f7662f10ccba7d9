"""read_delta.py REQUESTS FOLDER: reads Delta tables with the deltalake package.

REQUESTS is JSON: {name: [URI, SQL over the table t]}. Each answer goes to FOLDER/name.arrow,
and the table's files with their statistics to FOLDER/name.files.arrow.
"""

import json
import os
import sys
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder


def save(table: pa.Table, path: Path) -> None:
    with pa.ipc.new_stream(path, table.schema) as out:
        out.write(table)


for name, (uri, sql) in json.loads(sys.argv[1]).items():
    table = DeltaTable(uri, storage_options=json.loads(os.environ.get("STORAGE_OPTIONS", "{}")))
    save(pa.table(QueryBuilder().register("t", table).execute(sql).read_all()), Path(sys.argv[2], f"{name}.arrow"))
    save(pa.table(table.get_add_actions(flatten=True)), Path(sys.argv[2], f"{name}.files.arrow"))
