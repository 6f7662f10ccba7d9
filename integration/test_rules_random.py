"""Random queries with the shapes that the rules rewrite, against SQLite.

SQLite runs a correlated subquery once for each row, as the standard defines it, so it
shares no method with the rules. It holds each map as JSON.
"""

import json
import random
import re
import sqlite3
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness import FULL, Server

TABLES = {"t0": 7, "t1": 9, "t2": 4, "t3": 0}
MAP = pa.map_(pa.string(), pa.int64())


def random_rows(rng, count):
    def number():
        return rng.choice([None, 0, 1, 1, 2, 2, 3, 4])

    def mapping():
        return None if rng.random() < 0.15 else {key: number() for key in rng.sample("abc", rng.randint(0, 3))}

    return [{"x": number(), "y": number(), "z": number(), "m": mapping()} for _ in range(count)]


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    lake, oracle, rng = tmp_path_factory.mktemp("rules"), sqlite3.connect(":memory:"), random.Random(1)
    schema = pa.schema({"x": pa.int64(), "y": pa.int64(), "z": pa.int64(), "m": MAP})
    for name, count in TABLES.items():
        rows = random_rows(rng, count)
        pq.write_table(pa.Table.from_pylist(rows, schema), lake / f"{name}.parquet", row_group_size=4)
        oracle.execute(f"create table {name} (x, y, z, m)")
        for row in rows:
            text = None if row["m"] is None else json.dumps(row["m"])
            oracle.execute(f"insert into {name} values (?, ?, ?, ?)", [row["x"], row["y"], row["z"], text])
    with Server(lake) as server:
        yield server, oracle
    oracle.close()


class Generator:
    """Makes relations that all have the integers x, y and z and the map m.

    `own` lists the aliases of the current FROM clause, and `outer` those of enclosing queries.
    """

    def __init__(self, seed):
        self.rng, self.count, self.ctes = random.Random(seed), 0, []

    def pick(self, *makers):
        return self.rng.choice(makers)()

    def name(self):
        self.count += 1
        return f"r{self.count}"

    def column(self, aliases):
        alias = self.rng.choice(aliases)
        return f"{alias}.{self.rng.choice(['x', 'x', 'y', 'y', 'z', 'm[{!r}]'.format(self.rng.choice('ab'))])}"

    def value(self, own, outer, depth):
        if self.rng.random() < 0.65:
            return self.column(outer if outer and self.rng.random() < 0.15 else own)
        if depth > 0 and self.rng.random() < 0.4:
            return self.scalar(own + outer, depth - 1)
        return self.pick(
            lambda: str(self.rng.randint(0, 3)),
            lambda: f"({self.column(own)} + {self.rng.choice(['1', self.column(own + outer)])})",
            lambda: f"coalesce({self.column(own)}, {self.value(own, outer, depth)})",
            lambda: f"case when {self.condition(own, outer, depth)} then {self.value(own, outer, depth)} else 2 end",
        )

    def scalar(self, outer, depth):
        source, t = self.source(outer, depth)
        tail = f"from {source} where {self.correlation([t], outer, depth)}"
        function = self.rng.choice(["count", "sum", "min"])
        return self.pick(
            lambda: f"(select {function}({self.column([t])}) {tail})",
            lambda: f"(select count(*) + 1 {tail})",
            lambda: f"(select count(*) {tail} having count(*) < 3)",
            lambda: f"(select {self.value([t], outer, 0)} as v {tail} order by v desc nulls last limit 1)",
        )

    def correlation(self, own, outer, depth):
        comparison = self.rng.choice(["=", "=", "=", "=", "<", "<>", "is not distinct from"])
        link = f"{self.column(own)} {comparison} {self.column(outer)}"
        return self.pick(
            lambda: link,
            lambda: link,
            lambda: f"{link} and {self.condition(own, outer, depth)}",
            lambda: self.condition(own, outer, depth),
        )

    def condition(self, own, outer, depth):
        negation = self.rng.choice(["", "not"])
        if depth > 0 and self.rng.random() < 0.4:
            source, t = self.source(own + outer, depth - 1)
            tail = f"from {source} where {self.correlation([t], own + outer, depth - 1)}"
            return self.pick(
                lambda: f"{negation} exists (select 1 {tail})",
                lambda: f"{self.column(own)} {negation} in (select {self.value([t], own, 0)} {tail})",
                lambda: f"{self.column(own)} {negation} in (select {self.column([t])} from {source})",
            )
        comparison = self.rng.choice(["=", "<", ">=", "<>"])
        return self.pick(
            lambda: f"{self.column(own)} {comparison} {self.rng.randint(0, 3)}",
            lambda: f"{self.column(own)} {comparison} {self.rng.randint(0, 3)}",
            lambda: f"{self.column(own)} {comparison} {self.value(own, outer, depth)}",
            lambda: f"{self.column(own)} {negation} in (1, 2)",
            lambda: f"{self.rng.choice([self.column(own), own[-1] + '.m'])} is {negation} null",
            lambda: f"{negation} ({self.condition(own, outer, depth)} or {self.condition(own, outer, 0)})",
            lambda: f"({self.condition(own, outer, 0)} and {self.condition(own, outer, depth)})",
        )

    def source(self, outer, depth):
        alias = self.name()
        if depth <= 0 or self.rng.random() < 0.3:
            return f"{self.rng.choice(['t0', 't1', 't2'] * 5 + ['t3'] + self.ctes * 15)} {alias}", alias
        return f"({self.relation(outer, depth - 1)}) {alias}", alias

    def relation(self, outer, depth):
        makers = [
            self.select,
            self.select,
            self.join,
            self.join,
            self.group,
            self.window,
            self.top,
            self.union,
            self.share,
        ]
        return self.rng.choice(makers)(outer, depth)

    def where(self, own, outer, depth):
        if self.rng.random() < 0.3:
            return ""
        return "where " + (self.correlation if outer and self.rng.random() < 0.6 else self.condition)(own, outer, depth)

    def items(self, own, outer, depth):
        x, y, z = (self.value(own, outer, depth if self.rng.random() < 0.4 else 0) for _ in range(3))
        return f"{x} as x, {y} as y, {z} as z, {self.rng.choice(own)}.m as m"

    def select(self, outer, depth):
        source, t = self.source(outer, depth)
        return f"select {self.items([t], outer, depth)} from {source} {self.where([t], outer, depth)}"

    def join(self, outer, depth):
        text, first = self.source(outer, depth)
        own = [first]
        for _ in range(self.rng.choice([1, 1, 2, 3])):
            source, t = self.source(outer, depth - 1)
            kind = self.rng.choice(["inner", "inner", "inner", "left", "left", "right", "full"])
            on = self.correlation([t], own, 0 if kind == "full" else min(depth, 1))
            text, own = f"{text} {kind} join {source} on {on}", [*own, t]
        return f"select {self.items(own, outer, 0)} from {text} {self.where(own, outer, depth)}"

    def group(self, outer, depth):
        source, t = self.source(outer, depth)
        key, keys = self.rng.choice([(f"{t}.x", f"group by {t}.x"), (f"{t}.m['a']", "group by 1"), (f"max({t}.x)", "")])
        measures = f"count(*) as y, sum({self.column([t])}) as z, NO_MAP as m"
        return f"select {key} as x, {measures} from {source} {self.where([t], outer, 0)} {keys}"

    def window(self, outer, depth):
        source, t = self.source(outer, depth)
        over = f"over ({self.rng.choice(['', f'partition by {t}.x'])} order by {t}.y nulls first)"
        call = self.rng.choice(["rank()", f"count({t}.z)"])
        return f"select {t}.x, {t}.y, {call} {over} as z, {t}.m from {source} {self.where([t], outer, 0)}"

    def top(self, outer, depth):
        source, t = self.source(outer, depth)
        keys = [f"{t}.x", f"{t}.y", f"{t}.z", f"{t}.m['a']", f"{t}.m['b']", f"{t}.m is null"]
        order = ", ".join(f"{key} {self.rng.choice(['asc', 'desc'])} nulls last" for key in keys)
        limit = f"limit {self.rng.randint(1, 4)} offset {self.rng.choice([0, 0, 1])}"
        return f"select * from {source} {self.where([t], outer, 0)} order by {order} {limit}"

    def union(self, outer, depth):
        return f"{self.select(outer, depth)} union all {self.select(outer, depth - 1)}"

    def share(self, outer, depth):
        name, definition = self.name(), self.relation(outer, depth - 1)
        self.ctes.append(name)
        body = self.join(outer, depth)
        self.ctes.pop()
        return f"with {name} as ({definition}) {body}"

    def query(self):
        source, t = self.source([], 3)
        return f"select {self.value([t], [], 1)}, {t}.y, {t}.m['a'] from {source} {self.where([t], [], 2)}"


def answer_of_sqlite(oracle, sql):
    sql = re.sub(r"(\w+\.m)\['(\w)'\]", r"json_extract(\1, '$.\2')", sql).replace("NO_MAP", "null")
    return Counter(oracle.execute(sql).fetchall())


def answer_of_flightd(server, sql, **settings):
    table = server.query(sql.replace("NO_MAP", "null::map(varchar, bigint)"), **settings)
    return Counter(zip(*(column.to_pylist() for column in table.columns), strict=True))


@pytest.mark.parametrize("first", range(0, 20_000 if FULL else 300, 100))
def test_rules_keep_the_answer(engines, first):
    server, oracle = engines
    for seed in range(first, first + 100):
        generator = Generator(seed)
        sql = generator.query()
        try:
            expected = answer_of_sqlite(oracle, sql)
        except sqlite3.OperationalError as error:
            # SQLite says this of about one valid query in a thousand, after flattening it.
            if "references tables to its right" in str(error):
                continue
            raise
        some = generator.rng.sample(server.rules, generator.rng.choice([1, 4, len(server.rules)]))
        for off in [], some:
            try:
                got = answer_of_flightd(server, sql, **dict.fromkeys(off, False))
            except pa.ArrowException as error:
                got = str(error)[:300]
            assert got == expected, f"seed {seed}, without {off}: {sql}"
