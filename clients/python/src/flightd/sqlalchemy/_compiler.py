"""Where flightd's SQL differs from what SQLAlchemy writes by default."""

from typing import Any

import pyarrow as pa
from sqlalchemy.sql import compiler

from flightd.sqlalchemy._types import Nested, from_arrow


class Preparer(compiler.IdentifierPreparer):
    reserved_words = compiler.RESERVED_WORDS | {
        *("anti", "asof", "at", "by", "describe", "fetch", "glob", "lambda", "lateral", "pivot", "pivot_longer"),
        *("pivot_wider", "positional", "qualify", "returning", "semi", "show", "summarize", "tablesample"),
        *("unpack", "unpivot", "variadic", "window", "with"),
    }


class StatementCompiler(compiler.SQLCompiler):
    def limit_clause(self, select: Any, **options: Any) -> str:
        clauses = {"LIMIT": select._limit_clause, "OFFSET": select._offset_clause}
        return "".join(f"\n {word} {self.process(n, **options)}" for word, n in clauses.items() if n is not None)

    def visit_getitem_binary(self, binary: Any, operator: object, **options: Any) -> str:
        return f"{self.process(binary.left, **options)}[{self.process(binary.right, **options)}]"

    def visit_empty_set_expr(self, element_types: Any, **_: Any) -> str:
        return f"SELECT {', '.join('NULL' for _ in element_types or [None])} WHERE false"

    def visit_now_func(self, function: object, **_: Any) -> str:
        return "now()"

    def visit_char_length_func(self, function: Any, **options: Any) -> str:
        return f"length{self.function_argspec(function, **options)}"


class TypeCompiler(compiler.GenericTypeCompiler):
    def visit_float(self, type_: Any, **_: Any) -> str:
        return "DOUBLE"  # FLOAT has 32 bits here

    def visit_datetime(self, type_: Any, **options: Any) -> str:
        return self.visit_TIMESTAMP(type_, **options)

    def visit_TIMESTAMP(self, type_: Any, **_: Any) -> str:
        return "TIMESTAMP WITH TIME ZONE" if type_.timezone else "TIMESTAMP"

    def visit_nested(self, type_: Nested, **_: Any) -> str:
        arrow = type_.arrow

        def spell(part: pa.DataType) -> str:
            return self.process(from_arrow(part))

        if pa.types.is_map(arrow):
            return f"MAP({spell(arrow.key_type)}, {spell(arrow.item_type)})"
        if pa.types.is_struct(arrow):
            quote = self.dialect.identifier_preparer.quote
            return f"STRUCT({', '.join(f'{quote(field.name)} {spell(field.type)}' for field in arrow)})"
        return f"{spell(arrow.value_type)}[]"
