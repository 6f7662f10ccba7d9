"""The demo, and every example in clients/ on the demo's lake."""

import os
import re
import shutil
import signal
import subprocess
import sys
import types

import pytest

from harness import ROOT, leave_out, open_oracle, program

REGIONS = """select tags['cloud.region'], count(*) from metrics where tags['service.name'] = 'checkout'
             group by 1 order by 1"""
WATCHED = """select customer, sum(quantity) from items join orders on order_id = id
             where customer in (select customer from watchlist) group by 1 order by 1"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    scratch, printed = tmp_path_factory.mktemp("demo"), ""
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(
        [program(), "demo", "--serve"], stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            while not (ready := re.search(r"listening on (\S+)\n", printed)):
                line = process.stdout.readline()
                assert line, printed
                printed += line
            with open_oracle(next(scratch.glob("flightd-demo-*"))) as oracle:
                yield types.SimpleNamespace(uri=ready[1], printed=printed, rows=lambda sql: oracle.sql(sql).fetchall())
        finally:
            process.send_signal(signal.SIGINT)
    assert (process.returncode, list(scratch.glob("flightd-demo-*"))) == (0, [])


def run(*command):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "clients/python/src")}
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, env=environment, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_demo_prints_duckdbs_rows_and_both_plans(demo):
    table = re.sub(r" *\| *", "|", demo.printed)
    latency = "select tags['service.name'], count(*), max(stats['latency_ms'].p99) from metrics group by 1"
    rows = demo.rows(latency) + demo.rows(WATCHED)
    assert len(rows) == 10
    for row in rows:
        assert "|".join(map(str, row)) + "\n" in table
    for rule in ("subfield_pruning", "semi_join_pushdown"):
        off, on = re.findall(rf"The plan with {rule} o\w+:\n\n(.*?)\n\n(?=The plan|  {rule} +time)", demo.printed, re.S)
        assert (rule in off, rule in on) == (False, True)


def test_raw_flight(demo):
    printed = run(sys.executable, "clients/examples/raw_flight.py", demo.uri)
    for service, samples in demo.rows("select tags['service.name'], count(*) from metrics group by 1"):
        assert str({"service": service, "samples": samples}) in printed
    assert "main.orders ['id', 'customer']" in printed


def test_a_plan_from_datafusion(demo):
    printed = run(sys.executable, "clients/examples/datafusion_plan.py", demo.uri)
    assert printed.endswith("".join(f"{{'customer': {c}, 'quantity': {q}}}\n" for c, q in demo.rows(WATCHED)))


def test_a_plan_that_reads_a_map_key(demo):
    services, whole, pruned = run(sys.executable, "clients/examples/map_key_plan.py", demo.uri).split(
        "subfield_pruning ="
    )
    assert services.strip() == str(
        demo.rows("select list(distinct tags['service.name'] order by tags['service.name']) from metrics")[0][0]
    )
    assert ("subfield_pruning" in whole, "subfield_pruning" in pruned) == (False, True)


def test_adbc_in_go(demo):
    printed = run("go", "run", "./clients/examples/adbc-go", demo.uri)
    assert printed.splitlines() == [f"{region} {samples}" for region, samples in demo.rows(REGIONS)]


def test_jdbc(demo):
    if not (shutil.which("java") and shutil.which("mvn")):
        leave_out("Java and Maven")
    url = f"-Dflightd.url=jdbc:arrow-flight-sql://{demo.uri.removeprefix('grpc://')}?useEncryption=false"
    printed = run("mvn", "--quiet", "--batch-mode", "--file", "clients/jdbc", "compile", "exec:exec", url)
    assert "main.watchlist\n" + "".join(f"{region} {samples}\n" for region, samples in demo.rows(REGIONS)) in printed
