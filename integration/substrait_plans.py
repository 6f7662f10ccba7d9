"""Builds Substrait plans in protobuf's JSON form, for tests."""

import base64
import json
from collections.abc import Mapping, Sequence
from decimal import Context, Decimal
from typing import Any

Json = dict[str, Any]

BOOL: Json = {"bool": {}}
I32: Json = {"i32": {}}
I64: Json = {"i64": {}}
FP64: Json = {"fp64": {}}
STRING: Json = {"string": {}}
DATE: Json = {"date": {}}
_ANCHORS = {
    "functionReference": ("extensionFunction", "functionAnchor"),
    "typeReference": ("extensionType", "typeAnchor"),
}
_LITERALS = {bool: "boolean", int: "i64", float: "fp64", str: "string"}


def plan(
    rel: Json, names: Sequence[str] = (), shared: Sequence[Json] = (), producer: str = "test", **rest: Any
) -> bytes:
    """A whole plan. Functions and user-defined types, which the parts give by name, get their anchors here."""
    declarations: dict[tuple[str, str], Json] = {}

    def declare(part: Any) -> Any:
        if isinstance(part, list | tuple):
            return [declare(item) for item in part]
        if not isinstance(part, dict):
            return part
        return {key: anchor(key, value) if key in _ANCHORS else declare(value) for key, value in part.items()}

    def anchor(key: str, name: str) -> int:
        kind, number = _ANCHORS[key]
        declaration = declarations.setdefault((key, name), {kind: {number: len(declarations) + 1, "name": name}})
        return int(declaration[kind][number])

    relations = declare([*({"rel": each} for each in shared), {"root": {"input": rel, "names": names}}])
    version = {"minorNumber": 85, "producer": producer}
    whole = {"version": version, "relations": relations} | declare(rest)
    return json.dumps({"extensions": list(declarations.values())} | whole).encode()


def schema(columns: Mapping[str, Json]) -> Json:
    """A base_schema. A column's name may be followed by those of its fields, after spaces."""
    return {"names": " ".join(columns).split(), "struct": {"types": list(columns.values())}}


def read(table: str, columns: Mapping[str, Json], **rest: Any) -> Json:
    return {"read": {"baseSchema": schema(columns), "namedTable": {"names": [table]}, **rest}}


def values(columns: Mapping[str, Json], *rows: Sequence[Json]) -> Json:
    table = {"expressions": [{"fields": row} for row in rows]}
    return {"read": {"baseSchema": schema(columns), "virtualTable": table}}


ONE_ROW = values({}, [])


def emit(*fields: int) -> Json:
    return {"emit": {"outputMapping": fields}}


def select(rel: Json, width: int, *expressions: Json) -> Json:
    """A project that emits only its expressions, over `width` input fields."""
    common = emit(*range(width, width + len(expressions)))
    return {"project": {"common": common, "input": rel, "expressions": expressions}}


def where(rel: Json, condition: Json) -> Json:
    return {"filter": {"input": rel, "condition": condition}}


def path(*steps: int | Json) -> Json:
    """Reference segments: a number is a struct's field, and `key` and `element` make the others."""
    first = {"structField": {"field": steps[0]}} if isinstance(steps[0], int) else steps[0]
    ((kind, step),) = first.items()
    return {kind: step | ({"child": path(*steps[1:])} if steps[1:] else {})}


def key(value: int | str) -> Json:
    return {"mapKey": {"mapKey": literal(value)["literal"]}}


def element(offset: int) -> Json:
    return {"listElement": {"offset": offset}}


def field(*steps: int | Json, **root: Json) -> Json:
    return {"selection": {"directReference": path(*steps), **(root or {"rootReference": {}})}}


def literal(value: bool | int | float | str, kind: str | None = None) -> Json:
    return {"literal": {kind or _LITERALS[type(value)]: value}}


def decimal(text: str, precision: int, scale: int) -> Json:
    digits = int(Decimal(text).scaleb(scale, Context(prec=80)))
    encoded = base64.b64encode(digits.to_bytes(16, "little", signed=True)).decode()
    return {"literal": {"decimal": {"value": encoded, "precision": precision, "scale": scale}}}


def null(kind: Json) -> Json:
    return {"literal": {"null": kind}}


def invocation(name: str, *args: Json | str, out: Json | None = None, **options: str) -> Json:
    """What all kinds of call have. A string is an enum argument."""
    return {
        "functionReference": name,
        "arguments": [{"enum": arg} if isinstance(arg, str) else {"value": arg} for arg in args],
        "options": [{"name": option, "preference": value.split()} for option, value in options.items()],
        "outputType": out,
    }


def call(name: str, *args: Json | str, out: Json | None = None, **options: str) -> Json:
    return {"scalarFunction": invocation(name, *args, out=out, **options)}


def cast(value: Json, kind: Json, on_failure: str = "THROW_EXCEPTION") -> Json:
    return {"cast": {"input": value, "type": kind, "failureBehavior": f"FAILURE_BEHAVIOR_{on_failure}"}}


def aggregate(rel: Json, *measures: Json, by: Sequence[Json] = (), sets: Sequence[Sequence[int]] = ()) -> Json:
    groupings = [{"expressionReferences": each} for each in sets or [list(range(len(by)))]]
    calls = [measure if "measure" in measure else {"measure": measure} for measure in measures]
    return {"aggregate": {"input": rel, "groupingExpressions": by, "groupings": groupings, "measures": calls}}


def sort_by(expression: Json, direction: str = "ASC_NULLS_LAST") -> Json:
    return {"expr": expression, "direction": f"SORT_DIRECTION_{direction}"}


def join(kind: str, left: Json, right: Json, expression: Json | None, rel: str = "join", **rest: Any) -> Json:
    condition = {"expression": expression} if expression else {}
    return {rel: {"left": left, "right": right, "type": f"JOIN_TYPE_{kind}", **condition, **rest}}
