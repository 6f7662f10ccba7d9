"""The function test cases of the Substrait specification."""

import collections
import math
import re
import statistics

import pyarrow as pa
import pytest

from harness import Server, shared
from substrait_cases import ERROR, UNDEFINED, Parser

LEAST_PASSING = 0.95


def spread(line):
    """std_dev and variance by Python's statistics: several stored answers are miscalculated."""
    found = re.fullmatch(r"\((.*)\) (std_dev|variance)\((\w+)::enum.*", line)
    numbers = [float(number) for number in re.findall(r"-?[\d.]+", found.group(1))]
    variance = (statistics.variance if found.group(3) == "SAMPLE" else statistics.pvariance)(numbers)
    return variance if found.group(2) == "variance" else math.sqrt(variance)


def replace_all(line):
    """The definition replaces every occurrence, and these cases only the first."""
    text, pattern, replacement = re.findall("'([^']*)'", line)[:3]
    return re.sub(pattern, replacement, text)


# Cases whose stored answer contradicts arithmetic or the function's definition, and the right answer.
MISTAKES = {
    r"\(.*\) (std_dev|variance)\(": spread,
    r"regexp_replace\(": replace_all,
    r"shift_left\(301989888::i64, 8::i32\)": lambda _: 301989888 << 8,
    r"multiply\(-13::i8, -10::i8\) \[overflow:SATURATE\]": lambda _: min(-13 * -10, 127),
}


def plain(column):
    """A column's values as substrait_cases has them."""
    if pa.types.is_timestamp(column.type) or pa.types.is_time(column.type):
        per_second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[column.type.unit]
        return [None if cell.value is None else cell.value * 10**6 // per_second for cell in column]
    if pa.types.is_interval(column.type):
        return [cell and (cell.months, cell.days, cell.nanoseconds // 1000) for cell in column.to_pylist()]
    return column.to_pylist()


def same(got, want, kind):
    if isinstance(want, float) and got is not None:
        tolerance = 1e-6 if kind.name == "fp32" else 1e-13
        return math.isclose(got, want, rel_tol=tolerance) or (math.isnan(got) and math.isnan(want))
    return got == want


def outcome(server, line, case):
    """Right, refused, mistaken, or what is wrong."""
    try:
        answers = plain(server.query(case.plan)[0])
    except pa.ArrowException as error:
        message = str(error).split(". gRPC client debug")[0]
        if "unsupported: " in message:
            return "refused"
        is_about_values = re.search("overflow|out of range|division by zero|not defined for", message)
        return "right" if case.expected == ERROR and is_about_values else message
    if answers and (case.expected == UNDEFINED or all(same(got, case.expected, case.type) for got in answers)):
        return "right"
    for pattern, correct in MISTAKES.items():
        if re.match(pattern, line) and answers and all(same(got, correct(line), case.type) for got in answers):
            return "mistaken"
    return f"gives {answers}"


@pytest.mark.parametrize("in_table", [False, True], ids=["literals", "columns"])
def test_function_cases(tmp_path, in_table):
    outcomes = collections.defaultdict(list)
    with Server(tmp_path) as server:
        for path in sorted(shared("testdata/substrait/cases").glob("*/*.test")):
            text = path.read_text()
            for line in text.splitlines():
                if line.strip() and not line.startswith("#"):
                    case = Parser(line, in_table).case(of_rows="SUBSTRAIT_AGGREGATE_TEST" in text)
                    outcomes[outcome(server, line, case)].append(line)
    counts = {name: len(outcomes.pop(name, [])) for name in ("right", "refused", "mistaken")}
    print(counts)
    if outcomes:
        pytest.fail(
            "\n".join(f"{lines[0]} (and {len(lines) - 1})\n    {what}" for what, lines in outcomes.items()), False
        )
    assert counts["right"] >= LEAST_PASSING * sum(counts.values()), counts
