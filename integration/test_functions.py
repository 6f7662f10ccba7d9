"""Every signature of DuckDB's that flightd shares, and every cast and operator between types, on edge values."""

import itertools
import random
import re
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

from harness import Server, open_oracle
from harness.compare import rows_of, same_type, same_value

ROWS = 120
SMALL = ["0", "1", "2", "3", "5", "7", "12", "30", "100"]
SIGNED = [*SMALL, "-1", "-2", "-3", "-45"]
FRACTIONS = [*SIGNED, "0.5", "1.5", "2.5", "-2.5", "0.1", "99.9", "-7.3"]
MOMENTS = [
    "1970-01-01 00:00:00", "1969-12-31 23:59:59.999", "2000-02-29 12:30:45.123456", "2021-01-03 00:00:01",
    "2020-03-31 23:59:59", "1900-06-15 06:00:00", "2024-03-10 07:30:00", "2024-11-03 07:30:00", "2199-12-30 18:00:00.5",
]  # fmt: skip
VALUES = {
    "BOOLEAN": ["true", "false"],
    "TINYINT": [*SIGNED, "127", "-128"],
    "SMALLINT": [*SIGNED, "32767", "-32768"],
    "INTEGER": [*SIGNED, "1999", "2000000000", "-2000000000"],
    "BIGINT": [*SIGNED, "1999", "1234567"],
    "UTINYINT": [*SMALL, "255"],
    "UINTEGER": [*SMALL, "4294967295"],
    "UBIGINT": [*SMALL, "18446744073709551615"],
    "FLOAT": [*FRACTIONS, "nan", "inf"],
    "DOUBLE": [*FRACTIONS, "1e-7", "1000", "12345.678", "1e19", "nan", "inf", "-inf"],
    "DECIMAL(4,1)": [*FRACTIONS, "999.9"],
    "DECIMAL(18,3)": [*FRACTIONS, "0.125", "-999999999999999.999"],
    "DECIMAL(30,10)": [*FRACTIONS, "0.0000000005", "12345678901234567890.0123456789"],
    "VARCHAR": [
        "", " ", "a", "b", "ab", "abcabc", "Hello, wörld", " a long string, with spaces ", "ÄßΩ", "%b_", "a/b/c.txt",
        "12", "-1.5", "1e2", "ff", "true", "2020-02-29", "2020-02-29 10:11:12.5", "10:11",
        "3 days", "[1, 2]", '{"a": 1}',
    ],
    "BLOB": ["", "a", r"\x00\xFF", "a longer blob than twelve"],
    "DATE": [*(moment[:10] for moment in MOMENTS), "infinity"],
    "TIME": ["00:00:00", "10:11:12.345678", "23:59:59.999"],
    "TIMESTAMP": [*MOMENTS, "-infinity"],
    "TIMESTAMP WITH TIME ZONE": MOMENTS,
    "INTERVAL": ["0 days", "1 day", "3 months", "14 months 3 days 04:05:06.789", "90 minutes", "30 hours", "7 days"],
    "INTEGER[]": ["[]", "[1]", "[3, 1, 2]", "[2, NULL, 2, 5]", "[NULL]"],
    "VARCHAR[]": ["[]", "[a]", "[b, NULL, a long string of text, a]"],
}  # fmt: skip
TYPES = list(VALUES)
STAND_INS = {"DECIMAL": "DECIMAL(18,3)", "ANY": "INTEGER", "T": "INTEGER", "ANY[]": "INTEGER[]", "T[]": "INTEGER[]"}

# docs/functions.md lists why these differ; the corpus covers those that need particular arguments.
OWN_ANSWERS = {
    "hash", "list_distinct", "array_distinct", "list_intersect", "array_intersect", "typeof", "make_timestamptz",
}  # fmt: skip
SIZED_BY_ARGUMENT = {"range", "generate_series", "repeat", "lpad", "rpad", "list_resize", "array_resize"}
NEED_CONSTANTS = re.compile(
    r"regexp_|str.*_regex|str[fp]time|try_strptime|date_?(part|trunc|diff|sub)|printf|format$|parse_"
)


def column(kind, position):
    return f"c{TYPES.index(kind)}_{position}"


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    lake, choose = tmp_path_factory.mktemp("edges"), random.Random(1).choice
    places = list(itertools.product(TYPES, range(3)))
    texts = pa.table({column(kind, i): [choose([*VALUES[kind], None]) for _ in range(ROWS)] for kind, i in places})
    casts = ", ".join(f"{column(kind, i)}::{kind} as {column(kind, i)}" for kind, i in places)
    with open_oracle() as database:
        database.from_arrow(texts).select(casts).to_parquet(str(lake / "edges.parquet"))
    with Server(lake) as server, open_oracle(lake) as oracle:
        yield server, oracle


def disagreement(engines, expression, zone="UTC"):
    """How flightd differs from DuckDB, unless DuckDB refuses the expression. A row that fails is NULL."""
    server, oracle = engines
    sql = f"select try({expression}), {', '.join(re.findall(r'c[0-9]+_[0-9]', expression))} from edges"
    try:
        want = oracle.execute(f"set timezone = '{zone}'").sql(sql).to_arrow_table()
    except (duckdb.Error, OSError):
        return None
    if want[0].null_count == ROWS:
        return None
    if pa.types.is_interval(want[0].type):  # Arrow cannot hold the longest ones
        return disagreement(engines, f"({expression})::varchar", zone)
    try:
        got = server.query(sql, timezone=zone)
    except pa.ArrowException as error:
        return str(error)[:200]
    if not same_type(got[0].type, want[0].type):
        return f"{got[0].type}, expected {want[0].type}"
    for ours, theirs in zip(rows_of(got), rows_of(want), strict=True):
        if not same_value(ours[0], theirs[0], 1e-6 if pa.types.is_float32(want[0].type) else 1e-12):
            return f"{ours[0]!r}, expected {theirs[0]!r} for {theirs[1:]}"
    return None


def check(engines, cases, zone="UTC"):
    assert cases
    failures = [f"{name}: {wrong}" for name, sql in cases.items() if (wrong := disagreement(engines, sql, zone))]
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)


def shared_signatures(oracle):
    documented = set(re.findall(r"`(\w+)`", (Path(__file__).parents[1] / "docs/functions.md").read_text("utf-8")))
    listed = "select distinct function_name, parameter_types from duckdb_functions() where function_type = 'scalar'"
    cases = {}
    for name, parameters in sorted(oracle.sql(listed).fetchall()):
        kinds = [STAND_INS.get(kind, kind) for kind in parameters]
        if name not in documented - OWN_ANSWERS - SIZED_BY_ARGUMENT or NEED_CONSTANTS.match(name):
            continue
        if kinds and all(kind in VALUES for kind in kinds):
            arguments = ", ".join(column(kind, i % 3) for i, kind in enumerate(kinds))
            cases[f"{name}({', '.join(kinds)})"] = f'"{name}"({arguments})'
    # DuckDB leaves a float as it is when told to drop billions of digits.
    return {name: sql for name, sql in cases.items() if not re.match(r"trunc\((FLOAT|DOUBLE), ", name)}


def test_signatures(engines):
    check(engines, shared_signatures(engines[1]))


def test_signatures_in_a_zone(engines):
    cases = {name: sql for name, sql in shared_signatures(engines[1]).items() if "ZONE" in name}
    check(engines, cases, "America/New_York")


@pytest.mark.parametrize("zone", ["UTC", "America/New_York"])
def test_date_parts(engines, zone):
    parts = "millennium century decade year quarter month week day hour minute second millisecond isodow doy"
    kinds = ["TIMESTAMP WITH TIME ZONE"] if zone != "UTC" else ["DATE", "TIME", "TIMESTAMP", "INTERVAL"]
    forms = ["date_part('{}', {})", "date_trunc('{}', {})", "date_diff('{}', {}, {})", "date_sub('{}', {}, {})"]
    cases = {
        form.format(part, kind, kind): form.format(part, column(kind, 0), column(kind, 1))
        for form, part, kind in itertools.product(forms, parts.split(), kinds)
    }
    check(engines, cases, zone)


def test_casts(engines):
    pairs = itertools.product(TYPES, [*TYPES, "JSON"])
    check(engines, {f"{source}::{target}": f"{column(source, 0)}::{target}" for source, target in pairs})


@pytest.mark.parametrize("form", ["{} + {}", "{} * {}", "{} % {}", "{} < {}", "coalesce({}, {})"])
def test_mixed_types(engines, form):
    pairs = itertools.combinations_with_replacement(TYPES, 2)
    check(engines, {form.format(a, b): form.format(column(a, 0), column(b, 1)) for a, b in pairs})
