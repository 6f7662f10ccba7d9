"""The SQL corpus against DuckDB, in every mode."""

import functools
import re

import duckdb
import pyarrow as pa
import pytest

from harness import MODES, corpus, difference, is_ordered


@pytest.fixture(scope="session")
def expected(corpus_oracle):
    """DuckDB's answer or its error, computed once for all modes."""

    @functools.cache
    def answer(sql, zone):
        corpus_oracle.execute("set timezone = ?", [zone])
        try:
            return corpus_oracle.sql(sql).to_arrow_table()
        except (duckdb.Error, OSError, pa.ArrowException) as error:
            return error

    return lambda case: answer(case.directives.get("duckdb", case.sql), case.settings.get("timezone", "UTC"))


def problem(server, expected, case, mode):
    message = case.directives.get("error", case.directives.get("refused"))
    want = None if "refused" in case.directives else expected(case)
    if want is not None and isinstance(want, Exception) != ("error" in case.directives):
        return f"DuckDB says: {want}"
    try:
        got = server.query_in(mode, case.sql, **case.settings)
    except pa.ArrowException as error:
        text = str(error).split(". gRPC client debug")[0]
        return None if message and re.search(message, text) and "internal error" not in text else text
    if message is not None:
        return f"no error, expected: {message}"
    if "names" in case.directives and got.column_names != want.column_names:
        return f"names {got.column_names}, expected {want.column_names}"
    return difference(got, want, ordered=is_ordered(case.sql), types="any-type" not in case.directives)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("path", [path for path in corpus.files() if corpus.queries(path)], ids=lambda path: path.stem)
def test_corpus(corpus_server, expected, path, mode):
    failures = []
    for case in corpus.queries(path):
        if mode in case.directives.get("not-in", "").split():
            continue
        if wrong := problem(corpus_server, expected, case, mode):
            failures.append(f"{case.place}: {case.sql:.200}\n    {wrong:.600}")
        assert corpus_server.process.poll() is None, f"{case.place} ended the server:\n{corpus_server.output()[-3000:]}"
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)
