"""The demo, and every example in clients/ on the demo's lake."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from harness import ROOT, leave_out, open_oracle

REGIONS = """select tags['cloud.region'], count(*) from metrics where tags['service.name'] = 'checkout'
             group by 1 order by 1"""
WATCHED = """select customer, sum(quantity) from items join orders on order_id = id
             where customer in (select customer from watchlist) group by 1 order by 1"""


@pytest.fixture(scope="module")
def rows(demo):
    with open_oracle(demo.lake) as oracle:
        yield lambda sql: oracle.sql(sql).fetchall()


def run(*command):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "clients/python/src")}
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, env=environment, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_demo_prints_duckdbs_rows_and_both_plans(demo, rows):
    table = re.sub(r" *\| *", "|", demo.printed)
    latency = "select tags['service.name'], count(*), max(stats['latency_ms'].p99) from metrics group by 1"
    expected = rows(latency) + rows(WATCHED)
    assert len(expected) == 10
    for row in expected:
        assert "|".join(map(str, row)) + "\n" in table
    for rule in ("subfield_pruning", "semi_join_pushdown"):
        off, on = re.findall(rf"The plan with {rule} o\w+:\n\n(.*?)\n\n(?=The plan|  {rule} +time)", demo.printed, re.S)
        assert (rule in off, rule in on) == (False, True)


def test_raw_flight(demo, rows):
    printed = run(sys.executable, "clients/examples/raw_flight.py", demo.uri)
    for service, samples in rows("select tags['service.name'], count(*) from metrics group by 1"):
        assert str({"service": service, "samples": samples}) in printed
    assert "main.orders ['id', 'customer']" in printed


def test_a_plan_from_datafusion(demo, rows):
    printed = run(sys.executable, "clients/examples/datafusion_plan.py", demo.uri)
    assert printed.endswith("".join(f"{{'customer': {c}, 'quantity': {q}}}\n" for c, q in rows(WATCHED)))


def test_a_plan_that_reads_a_map_key(demo, rows):
    services, whole, pruned = run(sys.executable, "clients/examples/map_key_plan.py", demo.uri).split(
        "subfield_pruning ="
    )
    assert services.strip() == str(
        rows("select list(distinct tags['service.name'] order by tags['service.name']) from metrics")[0][0]
    )
    assert ("subfield_pruning" in whole, "subfield_pruning" in pruned) == (False, True)


def test_adbc_in_go(demo, rows):
    printed = run("go", "run", "./clients/examples/adbc-go", demo.uri)
    assert printed.splitlines() == [f"{region} {samples}" for region, samples in rows(REGIONS)]


def test_jdbc(demo, rows):
    if not (shutil.which("java") and shutil.which("mvn")):
        leave_out("Java and Maven")
    url = f"-Dflightd.url=jdbc:arrow-flight-sql://{demo.uri.removeprefix('grpc://')}?useEncryption=false"
    printed = run("mvn", "--quiet", "--batch-mode", "--file", "clients/jdbc", "compile", "exec:exec", url)
    assert "main.watchlist\n" + "".join(f"{region} {samples}\n" for region, samples in rows(REGIONS)) in printed
