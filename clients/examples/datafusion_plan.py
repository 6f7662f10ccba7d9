"""Let DataFusion write a Substrait plan, and flightd run it.

pip install ./clients/python datafusion
flightd demo --serve --port 32010
python datafusion_plan.py grpc://127.0.0.1:32010
"""

import sys

import pyarrow as pa
from datafusion import SessionContext, substrait

import flightd

SQL = """
select o.customer, sum(i.quantity) as quantity
from items i join orders o on i.order_id = o.id
where o.customer in (select customer from watchlist)
group by o.customer order by o.customer
"""

with flightd.connect(sys.argv[1]) as lake:
    # DataFusion needs only the tables' columns, so empty ones stand in for them.
    context = SessionContext()
    for table in ("items", "orders", "watchlist"):
        no_rows = pa.RecordBatch.from_pylist([], lake.schema(f"select * from {table}"))
        context.register_record_batches(table, [[no_rows]])
    plan = substrait.Serde.serialize_bytes(SQL, context)

    print(lake.explain(plan))
    for row in lake.query(plan).arrow().to_pylist():
        print(row)
