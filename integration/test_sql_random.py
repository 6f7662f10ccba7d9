"""A short run of the random query search. `python -m randomsql` runs a long one."""

from collections import Counter

from harness import FULL
from randomsql.piece import Piece, optional, seq, shrink
from randomsql.search import search

# Seeds that meet a difference which docs/sql.md lists.
DOCUMENTED = {1969: "a function of constants that gives NULL keeps its type"}


def test_random_queries_agree_with_duckdb():
    count, tally = 3000 if FULL else 500, Counter()
    findings = [str(finding) for finding in search(range(count), tally) if finding.seed not in DOCUMENTED]
    assert not findings, "\n".join(findings)
    assert tally["with rows"] > count // 3
    assert tally["refused by DuckDB"] < count // 10


def test_shrinking_keeps_only_what_fails():
    query = seq(
        "select ", Piece(["f(", Piece(["bad(x)"], ["1"]), ")"], ["1"]), optional(" where a"), optional(" limit 1")
    )
    assert shrink(query, lambda sql: "bad" in sql and "limit" in sql) == "select f(bad(x)) limit 1"
