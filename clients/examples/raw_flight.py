"""Query flightd with pyarrow alone, which has no Flight SQL layer.

flightd demo --serve --port 32010
python raw_flight.py grpc://127.0.0.1:32010
"""

import sys

from pyarrow import flight

client = flight.connect(sys.argv[1])

for table in client.list_flights():
    print(b".".join(table.descriptor.path).decode(), table.schema.names)

# SQL text, or the bytes of a Substrait plan, is a ticket as it is.
sql = "select tags['service.name'] as service, count(*) as samples from metrics group by 1 order by 1"
for row in client.do_get(flight.Ticket(sql)).read_all().to_pylist():
    print(row)

# As a descriptor, it is planned first, and its schema is known before it runs.
info = client.get_flight_info(flight.FlightDescriptor.for_command("select ts, tags['host.name'] as host from metrics"))
rows = sum(chunk.data.num_rows for chunk in client.do_get(info.endpoints[0].ticket))
print(f"streamed {rows} rows of {info.schema.names}")
