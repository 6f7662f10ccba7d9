"""The command line, on a lake in its own process and on a server."""

import json
import os
import re
import signal
import subprocess

import pexpect
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness import assert_same, program
from logins import BOT_TOKEN, Authority, write_config

ENDLESS = "select sum(a.range * b.range % 7) from range(1000000) a, range(1000000) b"


def run(*arguments, stdin=b"", **variables):
    command = [program(), *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, env=os.environ | variables, timeout=300)


def output(*arguments, **options):
    done = run(*arguments, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def complaint(*arguments, **options):
    done = run(*arguments, **options)
    assert (done.returncode, done.stdout) == (1, b"")
    return done.stderr.decode()


def terminal(home, *arguments):
    environment = os.environ | {"HOME": str(home), "TERM": "xterm"}
    return pexpect.spawn(str(program()), list(map(str, arguments)), env=environment, encoding="utf-8", timeout=40)


@pytest.fixture(params=["lake", "server"])
def target(request, corpus_lake, corpus_server):
    return f"--lake={corpus_lake}" if request.param == "lake" else f"--server={corpus_server.uri}"


def test_formats(target, corpus_oracle, tmp_path):
    nested, flat = "select * from logs", "select * from emp"
    want = pa.table(corpus_oracle.sql(nested))
    assert_same(pa.ipc.open_stream(output("query", target, nested, "--format=arrow")).read_all(), want, ordered=True)
    assert output("query", target, nested, "--output", tmp_path / "out.parquet") == b""
    assert_same(pq.read_table(tmp_path / "out.parquet"), want, ordered=True)

    output("query", target, nested, "-o", tmp_path / "ours.jsonl")
    corpus_oracle.execute(f"copy ({nested}) to '{tmp_path}/theirs.jsonl' (format json)")
    ours, theirs = ((tmp_path / f"{name}.jsonl").read_text().splitlines() for name in ("ours", "theirs"))
    assert list(map(json.loads, ours)) == list(map(json.loads, theirs))

    corpus_oracle.execute(f"copy ({flat}) to '{tmp_path}/theirs.csv'")
    assert output("query", target, flat, "--format=csv") == (tmp_path / "theirs.csv").read_bytes()
    assert output("query", target, "select id, city from dept where id > 20").decode().splitlines() == [
        "id | city",
        "---+-----",
        "30 | NULL",
        "40 | Oslo",
    ]


def test_a_script_runs_in_one_session(target, tmp_path):
    hour = "select hour(timestamptz '1970-01-01 00:00:00+00') as h"
    script = f"-- it's a script;\r\n{hour};\r\nset timezone = 'Asia/Tokyo';\r\n{hour}; select ';é' as s\r\n"
    options = target, "--format=csv", "--set", "timezone=America/Lima"
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (tmp_path / "s.sql").write_bytes(script.encode(encoding))
        assert output("query", *options, "--file", tmp_path / "s.sql").decode() == "h\n19\nh\n9\ns\n;é\n"
    assert output("query", *options, stdin=hour.encode()) == b"h\n19\n"
    assert "line 3, column 10" in complaint("query", target, stdin=b"set batch_rows = 9;\n\n  select nam from emp")
    assert "not UTF-8" in complaint("query", target, stdin=script.encode("latin-1"))


def test_explain_and_plans(target, tmp_path):
    sql = "select count(*) as n from logs where tags['service'] = 'db'"
    analyzed = output("explain", target, "--analyze", sql).decode()
    assert all(word in analyzed for word in ("subfield_pruning", "rows", "skipped"))
    assert b"subfield_pruning" not in output("explain", target, "--set", "subfield_pruning=off", sql)
    assert json.loads(output("explain", target, "--analyze", "--format=json", sql))["bytes_read"] > 0
    (tmp_path / "plan.json").write_bytes(output("explain", target, "--format=substrait", sql))
    assert output("query", target, "--format=csv", "--plan", tmp_path / "plan.json") == b"n\n16\n"


def test_a_failed_query_leaves_no_file(target, tmp_path):
    assert "ada" in complaint("query", target, "select name::int from emp", "-o", tmp_path / "out.csv")
    assert "one result" in complaint("query", target, "select 1; select 2", "-o", tmp_path / "out.parquet")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("query x", "--lake LAKE or --server URI"),
        ("query --lake=LAKE --server=grpc://127.0.0.1:1 x", "lake server"),
        ("query --lake=LAKE select 1", "put it in quotes"),
        ("query --lake=LAKE", "no statement"),
        ("query --lake=LAKE/none x", "none"),
        ("query --lake=LAKE --format=xml x", "use table, csv"),
        ("query --lake=LAKE -o out.xlsx x", "names no format"),
        ("query --lake=LAKE --file=missing.sql", "missing.sql"),
        ("query --lake=LAKE --set=timezon=UTC x", 'did you mean "timezone"'),
        ("query --server=localhost x", "grpc://HOST:PORT"),
        ("serve", "flightd serve LAKE"),
        ("serve LAKE --listen=32010", "HOST:PORT"),
        ("serve LAKE --listen=0.0.0.0:0", "--insecure"),
        ("serve LAKE --listen=:0", "--insecure"),
        ("serve LAKE --memory-limit=much", "such as 4GiB"),
        ("serve LAKE --tls-key=k.pem", "both a certificate and its key"),
        ("hash-password", "empty"),
        ("sevre", "serve"),
    ],
)
def test_mistakes_are_named(corpus_lake, arguments, message):
    assert message in complaint(*arguments.replace("LAKE", str(corpus_lake)).split())


def test_logins_and_tls(serve, corpus_lake, tmp_path):
    authority = Authority(tmp_path)
    server = serve(corpus_lake, "--config", write_config(tmp_path), *authority.server_flags())
    query = "query", "select current_user as u", "--format=csv", f"--server={server.uri}"
    assert output(*query, "--user=ana", FLIGHTD_PASSWORD="secret", FLIGHTD_CA=authority.path) == b"u\nana\n"
    assert output(*query, "--ca", authority.path, FLIGHTD_TOKEN=BOT_TOKEN) == b"u\nbot\n"
    assert "needs a login" in complaint(*query, "--ca", authority.path)
    assert "unknown authority" in complaint(*query, FLIGHTD_TOKEN=BOT_TOKEN)


def test_serve_ends_on_a_signal_with_its_profile(serve, corpus_lake, tmp_path):
    server = serve(corpus_lake, "--cpu-profile", tmp_path / "cpu.prof")
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(60) == 0
    assert (tmp_path / "cpu.prof").read_bytes().startswith(b"\x1f\x8b")
    assert "cannot reach" in complaint("query", f"--server={server.uri}", "select 1")


def test_progress_on_a_terminal_and_ctrl_c(corpus_lake, tmp_path):
    child = terminal(tmp_path, "query", "--lake", corpus_lake, ENDLESS, "-o", tmp_path / "out.csv")
    child.expect(r"0 rows, 0 B, \d")
    child.sendintr()
    child.expect("cancelled")
    assert (child.wait(), list(tmp_path.iterdir())) == (130, [])


def test_the_shell(target, tmp_path):
    def type_in(keys, *expected):
        shell.send(keys)
        for text in expected:
            shell.expect_exact(text)

    shell = terminal(tmp_path, "shell", target)
    shell.expect_exact("flightd> ")
    type_in("select max(sala\t", "salary")
    type_in(") as top -- a comment\r", "... ")
    type_in("from emp;\r", "    top\r\n-------\r\n9000.50\r\n", "(1 row in ", "flightd> ")
    type_in("select nothing_here;\r", "error: ", "flightd> ")
    type_in(f"select 'started' as s; {ENDLESS};\r", "(1 row in ")
    type_in("\x03", "cancelled", "flightd> ")
    type_in("select 'abandoned\r", "... ")
    type_in("\x03", "flightd> ")
    type_in(".tables\r", "| dept", "flightd> ")
    type_in("\x04")
    assert shell.wait() == 0

    history = tmp_path / ".flightd_history"
    assert history.read_text().startswith("select max(salary) as top from emp;\n")
    assert history.stat().st_mode & 0o077 == 0
    shell = terminal(tmp_path, "shell", target)
    shell.expect_exact("flightd> ")
    type_in("\x1b[A" * 4 + "\r", "9000.50", "flightd> ")
    shell.close()


def test_the_shell_takes_a_pipe(target):
    done = run("shell", target, stdin=b".format csv\nselect 1\n  as a;\nselect 2 as b")
    assert (done.returncode, done.stdout) == (0, b"a\n1\nb\n2\n")


def test_version():
    assert re.match(rb"flightd \d+\.\d+\.\d+ ", output("version"))


def test_wrong_arguments_show_the_usage():
    assert "usage: flightd shred --lake LAKE SOURCE TARGET" in complaint("shred", "only_one")
