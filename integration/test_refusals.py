"""Input that could take a server down is refused by name, cheaply, with the server alive."""

import subprocess

import pyarrow as pa
import pytest

import substrait_plans as sp
from bench.wire import field
from harness import Server, program
from lakes import values, write

MOST_MIB = 512
READ = sp.read("t", {"x": sp.I64})
WHOLE = sp.plan(sp.where(READ, sp.call("equal", sp.field(0), sp.literal(1))), ["x"])


def nested_json(depth):
    return b'{"relations": [{"root": {"input": ' + b'{"fetch": {"input": ' * depth + b"{}" + b"}}" * depth + b"}}]}"


def nested_binary(depth):
    """Plan.relations holds Rel.filter, whose input holds the next. Only the headers are built, inside out."""
    headers, size = [], 0
    for number in [2, 2] * depth + [1, 3]:
        header, length = bytearray([number << 3 | 2]), size
        while length > 127:
            header.append(length & 127 | 128)
            length >>= 7
        headers.append(bytes(header) + bytes([length]))
        size += len(headers[-1])
    return b"".join(reversed(headers))


def reference(ordinal):
    return {"fetch": {"input": {"reference": {"subtreeOrdinal": ordinal}}}}


BINARY = field(3, field(2, field(1, field(1, field(7, field(1, b"t"))))))
STATEMENTS = {
    "parentheses": (lambda: "select " + "(" * 200_000 + "1" + ")" * 200_000, "nested more than"),
    "subqueries": (lambda: "from (" * 200_000 + "select 1" + ")" * 200_000, "nested more than"),
    "unclosed": (lambda: "select " + "[" * 2_000_000, "nested more than"),
    "additions": (lambda: "select 1" + "+1" * 1_000_000, "the limit is"),
    "negations": (lambda: "select " + "- " * 1_000_000 + "1", "nested more than"),
    "casts": (lambda: "select 1" + "::a" * 1_000_000, "the limit is"),
    "alternatives": (lambda: "from t where x" + " or x" * 800_000, "the limit is"),
    "longest chain": (lambda: "select 1" + "+1" * 99_000, "operators deep"),
    "deep JSON plan": (lambda: nested_json(200_000), "deep"),
    "deep binary plan": (lambda: nested_binary(200_000), "deep"),
    "cyclic plan": (lambda: sp.plan(reference(0), ["x"], [reference(1), reference(0)]), "refers to itself"),
    "half a JSON plan": (lambda: WHOLE[: len(WHOLE) // 2], "plan"),
    "half a binary plan": (lambda: BINARY[: len(BINARY) // 2], "plan"),
    "empty plan": (lambda: b"", "empty"),
    "empty file": (lambda: "from empty", "empty.parquet"),
    "truncated file": (lambda: "from cut", "cut.parquet"),
    "truncated file in a folder": (lambda: "from mixed", "cut.parquet"),
}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refusals")
    whole = write(folder / "t.parquet", {"x": range(1000)}).read_bytes()
    write(folder / "mixed/a.parquet", {"x": [1]})
    for name, content in {"empty": b"", "cut": whole[: len(whole) // 2], "mixed/cut": whole[:-1]}.items():
        (folder / f"{name}.parquet").write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def server(lake):
    with Server(lake, f"--memory-limit={MOST_MIB}MiB") as running:
        yield running


@pytest.mark.parametrize("name", STATEMENTS)
def test_a_server_refuses(server, name):
    build, message = STATEMENTS[name]
    with pytest.raises((pa.ArrowException, OSError), match=message) as error:
        server.query(build())
    assert "internal error" not in str(error.value)
    assert server.peak_mib() < MOST_MIB
    assert values(server, "select count(*) from t") == [1000]


@pytest.mark.parametrize(
    ("flag", "content", "message"),
    [("--plan", b"", "is empty"), ("--plan", BINARY[:7], "plan"), ("--file", b"", "no statement")],
)
def test_the_command_line_refuses(lake, tmp_path, flag, content, message):
    (tmp_path / "input").write_bytes(content)
    done = subprocess.run(
        [program(), "query", "--lake", lake, flag, tmp_path / "input"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (1, "") and message in done.stderr
