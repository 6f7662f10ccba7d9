"""Builds a well-typed query from a seed."""

import itertools
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from randomsql import grammar
from randomsql.grammar import NESTED, SCALARS
from randomsql.lake import COLUMNS
from randomsql.piece import Piece, Text, joined, optional, seq

HOLE = re.compile(r"(<\w+>|<!>|@)")
ELEMENTS = {"ints": "int", "texts": "text", "items": "item"}


@dataclass(frozen=True)
class Column:
    text: str
    kind: str


@dataclass(frozen=True)
class Scope:
    """What an expression may use."""

    columns: tuple[Column, ...] = ()
    outer: tuple[Column, ...] = ()
    ctes: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # The levels of subquery that may still open.
    nesting: int = 2
    # The rows that an aggregate would see, in a grouped query.
    ungrouped: "Scope | None" = None
    windows: bool = False

    def inner(self) -> "Scope":
        return Scope(outer=self.columns + self.outer, ctes=self.ctes, nesting=self.nesting - 1)

    def plain(self) -> "Scope":
        return Scope(self.columns, nesting=0)


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.names = itertools.count(1)
        self.ties_unbroken = True

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def kind(self) -> str:
        return self.rng.choice(["int", "int", "text", self.rng.choice(SCALARS), self.rng.choice(SCALARS + NESTED)])

    def kinds(self) -> list[str]:
        return [self.kind() for _ in range(self.rng.randint(1, 3))]

    def statement(self) -> Piece:
        return seq(self.query(Scope(nesting=self.rng.choice([1, 1, 2, 2, 3])), self.kinds()))

    # Expressions

    def leaf(self, scope: Scope, kind: str) -> str:
        pool = scope.outer if scope.outer and self.chance(0.2) else scope.columns
        columns = [column.text for column in pool if column.kind == kind]
        if columns and self.chance(0.85):
            return self.rng.choice(columns)
        if self.chance(0.1):
            return f"(NULL::{grammar.TYPES[kind]})"
        return self.rng.choice(grammar.LITERALS[kind])

    def expr(self, scope: Scope, kind: str, depth: int = 2) -> Text:
        if scope.windows and self.chance(0.5):
            piece = self.window(replace(scope, windows=False), kind)
        elif scope.ungrouped and self.chance(0.55):
            piece = self.aggregate(scope.ungrouped, kind)
        elif depth == 0 or self.chance(0.1 if kind == "bool" else 0.4):
            return Piece([self.leaf(scope, kind)], [grammar.LITERALS[kind][0]])
        elif scope.nesting > 0 and self.chance(0.3 if kind == "bool" else 0.1):
            piece = self.subquery(scope, kind)
        else:
            general = grammar.OF_ANY_KIND + (grammar.OF_SCALARS if kind in SCALARS else [])
            form = self.rng.choice(general if self.chance(0.15) else grammar.FORMS[kind])
            piece = self.fill(form, scope, kind, depth - 1)
        piece.simpler = [self.leaf(scope, kind), grammar.LITERALS[kind][0], *piece.simpler]
        return piece

    def fill(self, form: str, scope: Scope, kind: str, depth: int, suffix: Text = "") -> Piece:
        piece = Piece([])
        last: Text = ""
        last_kind = kind
        for part in HOLE.split(form):
            name = part[1:-1] if HOLE.fullmatch(part) else None
            if name is None:
                piece.parts.append(part)
            elif name in grammar.TOKENS:
                piece.parts.append(self.rng.choice(grammar.TOKENS[name]))
            elif name == "plain":
                piece.parts.append(self.leaf(scope.plain(), "int"))
            elif name in ("", "!"):
                piece.parts.append(last if name else suffix)
            else:
                last_kind = {"T": kind, "any": self.kind(), "same": last_kind}.get(name, name)
                last = self.expr(scope, last_kind, depth)
                piece.parts.append(last)
                if last_kind == kind:
                    piece.simpler.append(last)
        return piece

    def aggregate(self, rows: Scope, kind: str, over: Text = "") -> Piece:
        own = grammar.AGGREGATES.get(kind, [])
        form = self.rng.choice(own if own and self.chance(0.7) else grammar.AGGREGATES_OF_ANY_KIND)
        condition = optional(" FILTER (WHERE ", self.expr(rows, "bool", 1), ")") if self.chance(0.15) else ""
        piece = self.fill(form, rows, kind, 1, seq(condition, over))
        piece.simpler = []
        return piece

    def sort_key(self, key: Text) -> Piece:
        return seq(key, self.rng.choice(grammar.TOKENS["dir"]))

    def frame(self, unit: str) -> Piece:
        bounds = [
            "UNBOUNDED PRECEDING",
            "2 PRECEDING",
            "1 PRECEDING",
            "CURRENT ROW",
            "1 FOLLOWING",
            "UNBOUNDED FOLLOWING",
        ]
        start = self.rng.randrange(len(bounds) - 1)
        end = self.rng.randrange(max(start, 1), len(bounds))
        exclude = self.rng.choice(["", "", "", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"])
        return optional(f" {unit} BETWEEN {bounds[start]} AND {bounds[end]}", optional(exclude))

    def window(self, scope: Scope, kind: str) -> Piece:
        rows = scope.plain()
        partition = optional("PARTITION BY ", self.expr(rows, self.kind(), 1)) if self.chance(0.6) else ""
        key = self.sort_key(seq("(", self.expr(rows, "int", 1), ")::BIGINT"))
        by_key = seq(" ORDER BY ", key)
        # Rows that tie in every column can swap places unnoticed, but only under one such window.
        total = seq(by_key, *[f", {column.text}" for column in scope.columns])

        def over(*parts: Text) -> Piece:
            return seq(" OVER (", partition, *parts, ")")

        style = self.rng.randrange(7)
        if style == 0 and kind in grammar.RANKS:
            piece = self.fill(self.rng.choice(grammar.RANKS[kind]), rows, kind, 1, over(by_key))
        elif style > 3 and self.may_break_ties():
            if style == 4:
                form = self.rng.choice(grammar.NUMBERINGS.get(kind, []) + grammar.NEIGHBOURS)
                piece = self.fill(form, rows, kind, 1, over(total))
            elif style == 5:
                piece = self.fill(self.rng.choice(grammar.FRAME_VALUES), rows, kind, 1, over(total, self.frame("ROWS")))
            else:
                piece = self.aggregate(rows, kind, over(total, self.frame("ROWS")))
        else:
            order = self.rng.choice([seq(), by_key, seq(by_key, self.frame(self.rng.choice(["RANGE", "GROUPS"])))])
            piece = self.aggregate(rows, kind, over(order))
        piece.simpler = []
        return piece

    def may_break_ties(self) -> bool:
        allowed, self.ties_unbroken = self.ties_unbroken, False
        return allowed

    def subquery(self, scope: Scope, kind: str) -> Piece:
        inner = scope.inner()
        if kind != "bool" or self.chance(0.1):
            if self.chance(0.6):
                return seq("(", self.select(inner, [kind], one_row=True), ")")
            return seq("(FROM (", self.query(inner, [kind]), ") ORDER BY 1 LIMIT 1)")
        negation = self.rng.choice(["", "NOT "])
        if self.chance(0.4):
            return seq(f"({negation}EXISTS (", self.query(inner, ["int"]), "))")
        kinds = [self.rng.choice(["int", "int", "text", "dec", "date"]) for _ in range(self.rng.choice([1, 1, 1, 2]))]
        values = joined(self.expr(replace(scope, nesting=0), k, 1) for k in kinds)
        operator = f"{negation}IN"
        if len(kinds) > 1:  # DuckDB cannot correlate these.
            inner = Scope(nesting=0)
        if len(kinds) == 1 and self.chance(0.35):
            operator = f"{self.rng.choice(['=', '<>', '<', '>='])} {self.rng.choice(['ANY', 'ALL'])}"
        return seq("((", values, f") {operator} (", self.query(inner, kinds), "))")

    def link(self, left: tuple[Column, ...], right: tuple[Column, ...]) -> Text:
        """Compares a value of one side with one of the other."""
        kind = self.rng.choice(["int", "int", "int", "text", self.kind()])
        operator = "=" if self.chance(0.7) else self.rng.choice(grammar.TOKENS["cmp"])
        sides = [self.expr(Scope(side, nesting=0), kind, self.rng.choice([0, 0, 1])) for side in (left, right)]
        return Piece(["(", sides[0], f" {operator} ", sides[1], ")"], ["true"])

    # FROM

    def named(self, text: Text, kinds: list[str]) -> tuple[Piece, tuple[Column, ...]]:
        alias = f"r{next(self.names)}"
        names = [f"c{i}" for i in range(len(kinds))]
        columns = tuple(Column(f"{alias}.{name}", kind) for name, kind in zip(names, kinds, strict=True))
        return seq(text, f" {alias}({', '.join(names)})"), columns

    def table(self, scope: Scope) -> tuple[Piece, tuple[Column, ...]]:
        if scope.ctes and self.chance(0.5):
            name, cte_kinds = self.rng.choice(scope.ctes)
            return self.named(name, list(cte_kinds))
        kinds = ["int", *self.kinds()]
        if scope.nesting > 0 and self.chance(0.25):
            return self.named(seq("(", self.query(replace(scope, nesting=scope.nesting - 1), kinds), ")"), kinds)
        if self.chance(0.04):
            rows = (seq("(", joined(self.leaf(Scope(), kind) for kind in kinds), ")") for _ in range(3))
            return self.named(seq("(VALUES ", joined(rows), ")"), kinds)
        alias = f"r{next(self.names)}"
        name = self.rng.choices(["t1", "t2", "t3", "t4"], [6, 8, 8, 1])[0]
        return seq(f"{name} {alias}"), tuple(Column(f"{alias}.{c}", kind) for c, (kind, _) in COLUMNS.items())

    def lateral(self, scope: Scope, left: tuple[Column, ...]) -> tuple[Piece, tuple[Column, ...]]:
        beside = replace(scope, columns=left)
        if scope.nesting > 0 and self.chance(0.35):
            kinds = self.kinds()
            return self.named(seq("LATERAL (", self.query(beside.inner(), kinds), ")"), kinds)
        if self.chance(0.25):
            alias = f"r{next(self.names)}"
            entries = seq("unnest(map_entries(", self.expr(beside.plain(), "tags", 1), f")) {alias}(e)")
            return entries, (Column(f"{alias}.e.key", "text"), Column(f"{alias}.e.value", "text"))
        of = self.rng.choice(list(ELEMENTS))
        call = seq("unnest(", self.expr(beside.plain(), of, 1), ")")
        if self.chance(0.3):
            return self.named(seq(call, " WITH ORDINALITY"), [ELEMENTS[of], "int"])
        return self.named(call, [ELEMENTS[of]])

    def tables(self, scope: Scope) -> tuple[Piece, tuple[Column, ...]]:
        text, columns = self.table(scope)
        for _ in range(self.rng.choice([0, 0, 0, 1, 1, 2] if scope.nesting > 0 else [0, 0, 0, 1])):
            if self.chance(0.3):
                right, added = self.lateral(scope, columns)
                kind = self.rng.choice(["INNER", "LEFT"])
                on: Text = self.link(columns, added) if kind == "INNER" and self.chance(0.3) else "true"
            else:
                right, added = self.table(scope)
                kind = self.rng.choice(["INNER", "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"])
                on = self.link(columns, added)
                if self.chance(0.35):
                    both = Scope(columns + added, ctes=scope.ctes, nesting=min(scope.nesting, kind == "INNER"))
                    on = seq(on, optional(self.rng.choice([" AND ", " AND ", " OR "]), self.expr(both, "bool", 1)))
            text = seq(text, optional(f" {kind} JOIN ", right, " ON ", on))
            if kind not in ("SEMI", "ANTI"):
                columns += added
        return text, columns

    # Queries

    def where(self, rows: Scope) -> Text:
        terms = [self.expr(rows, "bool") for _ in range(self.rng.choice([0, 0, 1, 1, 2]))]
        if rows.outer and self.chance(0.7):
            terms.append(self.link(rows.columns, rows.outer))
        return optional(" WHERE ", joined(terms, " AND ")) if terms else ""

    def grouping(self, rows: Scope, one_row: bool) -> tuple[Text, Scope]:
        keys = () if one_row else tuple(self.rng.sample(rows.columns, min(len(rows.columns), self.rng.randint(0, 2))))
        if not one_row and self.chance(0.3):
            keys += (Column(f"{self.leaf(rows.plain(), 'tags')}['a']", "text"),)
        groups = replace(rows, columns=keys, ungrouped=rows.plain(), nesting=0 if self.chance(0.7) else rows.nesting)
        listed = ", ".join(key.text for key in keys)
        clause = f" GROUP BY {listed}" if keys else " GROUP BY ()"
        if keys and self.chance(0.25):
            sets = self.rng.choice(
                [f"ROLLUP ({listed})", f"CUBE ({listed})", f"GROUPING SETS (({listed}), ({keys[0].text}))"]
            )
            clause = f" GROUP BY {sets}"
        having = optional(" HAVING ", self.expr(groups, "bool", 1)) if self.chance(0.25) else ""
        return seq(clause, having), groups

    def select(self, scope: Scope, kinds: list[str], one_row: bool = False) -> Piece:
        tables, columns = self.tables(scope)
        rows = replace(scope, columns=columns)
        where = self.where(rows)
        group: Text = ""
        if one_row or self.chance(0.3):
            group, rows = self.grouping(rows, one_row)
        qualify: Text = ""
        if not one_row and self.chance(0.18):
            rows, self.ties_unbroken = replace(rows, windows=True, nesting=0), True
            if self.chance(0.25):
                qualify = optional(" QUALIFY ", self.window(replace(rows, windows=False), "int"), " <= 2")
        aliased = (seq(self.item(rows, kind, one_row), f" AS c{i}") for i, kind in enumerate(kinds))
        distinct = optional("DISTINCT ") if self.chance(0.12) else ""
        return seq("SELECT ", distinct, joined(aliased), " FROM ", tables, where, group, qualify)

    def item(self, rows: Scope, kind: str, one_row: bool) -> Text:
        lists = [of for of, element in ELEMENTS.items() if element == kind]
        if lists and not one_row and self.chance(0.04):
            return Piece(["unnest(", self.expr(rows, lists[0], 1), ")"], [self.leaf(rows, kind)])
        return self.expr(rows, kind)

    def set_operation(self, scope: Scope, kinds: list[str]) -> Piece:
        inner = replace(scope, nesting=scope.nesting - 1)
        sides = [self.query(inner, kinds) for _ in range(2)]
        operator = self.rng.choice(
            ["UNION ALL", "UNION ALL", "UNION", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL"]
        )
        return Piece(["(", sides[0], f") {operator} (", sides[1], ")"], [*sides])

    def with_clause(self, scope: Scope, kinds: list[str]) -> Piece:
        name, cte_kinds = f"w{next(self.names)}", ["int", *self.kinds()]
        definition = self.query(replace(scope, nesting=scope.nesting - 1), cte_kinds)
        keyword = self.rng.choice(["", "", "MATERIALIZED ", "NOT MATERIALIZED "])
        recursive = ""
        if self.chance(0.15):
            others = "".join(f", c{i}" for i in range(1, len(cte_kinds)))
            step = f") UNION {self.rng.choice(['', 'ALL '])}SELECT c0 + 2{others} FROM {name} WHERE c0 BETWEEN -3 AND 3"
            definition, recursive = Piece(["FROM (", definition, step], [definition]), "RECURSIVE "
        body = self.select(replace(scope, ctes=(*scope.ctes, (name, tuple(cte_kinds)))), kinds)
        return Piece([f"WITH {recursive}{name} AS {keyword}(", definition, ") ", body], [body])

    def query(self, scope: Scope, kinds: list[str]) -> Piece:
        build: Callable[[Scope, list[str]], Piece] = self.select
        if scope.nesting > 0:
            build = self.rng.choices([self.select, self.set_operation, self.with_clause], [8, 1, 1])[0]
        query = build(scope, kinds)
        query.simpler.append("SELECT " + ", ".join(grammar.LITERALS[kind][0] for kind in kinds))
        if self.chance(0.12):
            keys = joined(self.sort_key(str(i + 1)) for i in range(len(kinds)))
            offset = self.rng.choice(["", "", " OFFSET 1"])
            return seq(query, optional(" ORDER BY ", keys, f" LIMIT {self.rng.randint(0, 4)}{offset}"))
        return query
