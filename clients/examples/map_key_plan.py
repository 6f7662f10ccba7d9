"""Build a Substrait plan that reads one key of a map, and see that only that key is read.

pip install ./clients/python substrait
flightd demo --serve --port 32010
python map_key_plan.py grpc://127.0.0.1:32010
"""

import sys

from substrait.algebra_pb2 import Expression, ProjectRel, ReadRel, Rel, RelCommon, RelRoot
from substrait.plan_pb2 import Plan, PlanRel
from substrait.type_pb2 import NamedStruct, Type

import flightd

NULLABLE = Type.NULLABILITY_NULLABLE
Segment = Expression.ReferenceSegment

text = Type(string=Type.String(nullability=NULLABLE))
tags = Type(map=Type.Map(key=text, value=text, nullability=NULLABLE))
read = ReadRel(
    named_table=ReadRel.NamedTable(names=["metrics"]),
    base_schema=NamedStruct(names=["tags"], struct=Type.Struct(types=[tags])),
)

# tags['service.name']: field 0, then a key.
key = Segment(map_key=Segment.MapKey(map_key=Expression.Literal(string="service.name")))
service = Expression.FieldReference(
    direct_reference=Segment(struct_field=Segment.StructField(field=0, child=key)),
    root_reference=Expression.FieldReference.RootReference(),
)
project = ProjectRel(
    input=Rel(read=read),
    expressions=[Expression(selection=service)],
    common=RelCommon(emit=RelCommon.Emit(output_mapping=[1])),
)
plan = Plan(relations=[PlanRel(root=RelRoot(input=Rel(project=project), names=["service"]))])

with flightd.connect(sys.argv[1]) as lake:
    print(sorted(lake.query(plan).arrow()["service"].unique().to_pylist()))
    for pruning in (False, True):
        lake.set("subfield_pruning", pruning)
        print(f"\nsubfield_pruning = {pruning}\n{lake.explain(plan, analyze=True)}")
