"""share_delta.py LAKE: writes tables for flightd to append to or refuse, and appends to and tidies its table `ours`."""

import sys
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

lake = Path(sys.argv[1])
row = pa.table({"id": [-1], "k": ["theirs"]})
commented = row.schema.set(0, row.schema.field(0).with_metadata({"comment": "kept"}))
write_deltalake(lake / "theirs", row.cast(commented), partition_by=["k"], description="also kept")
write_deltalake(lake / "required", row.cast(row.schema.set(0, row.schema.field(0).with_nullable(False))))
write_deltalake(lake / "vectors", row, configuration={"delta.enableDeletionVectors": "true"})
write_deltalake(lake / "checked", row)
DeltaTable(lake / "checked").alter.add_constraint({"negative": "id < 0"})

write_deltalake(lake / "ours", row, mode="append")
ours = DeltaTable(lake / "ours")
ours.delete("id = 0")
ours.create_checkpoint()
