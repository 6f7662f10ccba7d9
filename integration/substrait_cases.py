"""Turns a line of Substrait's function test cases into a plan and its expected value."""

import datetime
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeVar

import substrait_plans as s
from substrait_plans import Json

T = TypeVar("T")

ERROR, UNDEFINED = "<!ERROR>", "<!UNDEFINED>"
_SIMPLE = {"bool": "bool", "str": "string", "string": "string", "date": "date", "iyear": "intervalYear"}
_PRECISE = {"pt": "precisionTime", "pts": "precisionTimestamp", "ptstz": "precisionTimestampTz", "iday": "intervalDay"}
_DURATION = re.compile(r"P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?")
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_MICROSECOND = datetime.timedelta(microseconds=1)


@dataclass(frozen=True)
class Type:
    name: str
    parameters: Sequence[Any] = ()

    def json(self) -> Json:
        match self.name, self.parameters:
            case "dec", parameters:
                return {"decimal": dict(zip(("precision", "scale"), parameters or (38, 0)))}
            case "list", [element]:
                return {"list": {"type": element.json()}}
            case "func", _:
                return {"func": {}}
            case name, parameters if name in _PRECISE:
                return {_PRECISE[name]: {"precision": parameters[0] if parameters else 6}}
            case name, _ if name.startswith("u!"):
                return {"userDefined": {"typeReference": name[2:]}}
        return {_SIMPLE.get(self.name, self.name): {}}

    def value(self, text: Any) -> Any:
        """What a literal means. A time counts microseconds, and an interval is months, days and microseconds."""
        if text is None:
            return None
        match self.name:
            case "list":
                return [self.parameters[0].value(item) for item in text]
            case "str" | "string":
                return text
            case "bool":
                return text.lower() == "true"
            case "fp32" | "fp64":
                return float(text)
            case "dec":
                return Decimal(text)
            case "date":
                return datetime.date.fromisoformat(text)
            case "pt" | "pts" | "ptstz":
                moment = datetime.datetime.fromisoformat(f"1970-01-01T{text}" if self.name == "pt" else text)
                return (moment.replace(tzinfo=moment.tzinfo or datetime.UTC) - _EPOCH) // _MICROSECOND
            case "iday" | "iyear":
                parts = _DURATION.fullmatch(text)
                assert parts, text
                years, months, days, hours, minutes, seconds = (int(part or 0) for part in parts.groups())
                return 12 * years + months, days, ((hours * 60 + minutes) * 60 + seconds) * 10**6
        return int(text[0] if isinstance(text, list) else text)

    def literal(self, text: Any) -> Json:
        value, ((kind, details),) = self.value(text), self.json().items()
        if value is None:
            return s.null(self.json())
        match self.name:
            case "list":
                items = [self.parameters[0].literal(item)["literal"] for item in text]
                return {"literal": {"list": {"values": items}} if items else {"emptyList": details}}
            case "dec":
                return s.decimal(text, details["precision"], details["scale"])
            case "bool":
                return s.literal(value)
            case "date":
                return s.literal((value - _EPOCH.date()).days, kind)
            case "pt" | "pts" | "ptstz":
                return {"literal": {kind: details | {"value": value * 10 ** details["precision"] // 10**6}}}
            case "iyear":
                return {"literal": {"intervalYearToMonth": {"months": value[0]}}}
            case "iday":
                return {"literal": {"intervalDayToSecond": {"days": value[1], "seconds": value[2] // 10**6}}}
            case name if name.startswith("u!"):
                return {"literal": {kind: details | {"struct": {"fields": [{"string": str(value)}]}}}}
        return s.literal(str(value), kind)


@dataclass(frozen=True)
class Case:
    plan: bytes
    expected: Any  # a value, ERROR or UNDEFINED
    type: Type | None


class Parser:
    """Reads one line. With `in_table`, a scalar function's values come from columns instead of literals."""

    def __init__(self, line: str, in_table: bool) -> None:
        self.rest, self.in_table = line, in_table
        self.columns: list[tuple[Type, list[Any]]] = []
        self.table: list[Any] = []
        self.parameter: str | None = None

    def take(self, pattern: str) -> str | None:
        found = re.match(rf"\s*({pattern})", self.rest)
        if found:
            self.rest = self.rest[found.end() :]
        return found.group(1) if found else None

    def need(self, pattern: str) -> str:
        token = self.take(pattern)
        assert token is not None, f"expected {pattern} at {self.rest!r}"
        return token

    def items(self, item: Callable[[], T], close: str) -> list[T]:
        found = []
        while not self.take(close):
            found.append(item())
            self.take(",|->")
        return found

    def type(self) -> Type:
        name = self.need(r"[\w!]+\??").rstrip("?")
        if not self.take("<"):
            return Type(name)
        return Type(name, self.items(lambda: int(n) if (n := self.take(r"\d+")) else self.type(), ">"))

    def text(self) -> Any:
        """A literal before its type is known."""
        if self.take(r"[(\[]"):
            return self.items(self.text, r"[)\]]")
        if quoted := self.take("'[^']*'"):
            return quoted[1:-1]
        word = self.need(r"(?:[^\s,:)\]]|:(?!:))+")
        return None if word.lower() == "null" else word

    def typed(self) -> tuple[Type, Any]:
        text = self.text()
        self.need("::")
        return self.type(), text

    def column(self, kind: Type, texts: list[Any]) -> Json:
        self.columns.append((kind, texts))
        return s.field(len(self.columns) - 1)

    def argument(self, of_rows: bool) -> Json | str:
        if enum := self.take(r"\w+::enum"):
            return enum.split("::")[0]
        if head := self.take(r"\(\w+ ->"):
            return self.function(head[1:-3])
        if self.parameter and self.take(rf"{self.parameter}\b"):
            return s.field(0, lambdaParameterReference={})
        if name := self.take(r"col\d+::"):
            return self.column(self.type(), [row[int(name[3:-2])] for row in self.table if row])
        kind, text = self.typed()
        if of_rows:
            return self.column(kind, text)
        if self.in_table and not self.parameter and kind.name != "func":
            return self.column(kind, [text, text])
        return kind.literal(text)

    def function(self, parameter: str) -> Json:
        self.parameter = parameter
        name, args = self.call(of_rows=False)
        self.parameter = None
        self.need(r"\)::")
        return {"lambda": {"parameters": {"types": [self.type().parameters[0].json()]}, "body": s.call(name, *args)}}

    def call(self, of_rows: bool) -> tuple[str, list[Json | str]]:
        return self.need(r"\w+\(")[:-1], self.items(lambda: self.argument(of_rows), r"\)")

    def case(self, of_rows: bool) -> Case:
        if self.rest.startswith("("):
            self.table = self.text()
        name, args = self.call(of_rows)
        options = dict(re.findall(r"(\w+):(\w+)", self.take(r"\[[^\]]*\]") or ""))
        self.need("=")
        kind, expected = None, self.take(r"<!\w+>")
        if not expected:
            kind, text = self.typed()
            expected = kind.value(text)
        invocation = s.invocation(name, *args, out=kind.json() if kind else None, **options)
        rows = zip(*([of.literal(text) for text in texts] for of, texts in self.columns))
        rel = s.values({f"col{i}": of.json() for i, (of, _) in enumerate(self.columns)}, *rows)
        if of_rows:
            return Case(s.plan(s.aggregate(rel, invocation)), expected, kind)
        rel = rel if self.columns else s.ONE_ROW
        return Case(s.plan(s.select(rel, len(self.columns), {"scalarFunction": invocation})), expected, kind)
