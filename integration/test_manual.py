"""The commands, queries and examples of the README and the manual work as they are written."""

import json
import os
import shutil
import subprocess
import sys

import duckdb
import pytest

import manual
from harness import ROOT, Server, program

ADDRESS = "127.0.0.1:32010"

# A command that would run until it is stopped must get as far as listening, and make only shows what it would do.
PRELUDE = """
set -euo pipefail
flightd() {
    if [[ $1 != serve && " $* " != *" --serve "* || " $* " == *" --check "* ]]; then "$FLIGHTD" "$@"; return; fi
    : > served.log
    FLIGHTD_LISTEN=127.0.0.1:0 "$FLIGHTD" "$@" >> served.log &
    until grep -q 'listening on' served.log; do kill -0 $!; sleep 0.05; done
    kill $! && wait $!
}
./flightd() { flightd "$@"; }
make() { command make --directory "$ROOT" --dry-run "$@"; }
go() {
    if [[ $1 == run && $2 == ./cmd/flightd ]]; then flightd "${@:3}"; else command go -C "$ROOT" "$@"; fi
}
"""


@pytest.fixture(scope="module")
def sample_lake(tmp_path_factory, corpus_lake):
    """The demo's tables, and logs."""
    scratch = tmp_path_factory.mktemp("manual")
    with subprocess.Popen(
        [program(), "demo", "--serve"], stdout=subprocess.PIPE, text=True, env=os.environ | {"TMPDIR": str(scratch)}
    ) as demo:
        assert any("listening on" in line for line in demo.stdout)
        lake = shutil.copytree(next(scratch.glob("flightd-demo-*")), scratch / "lake")
        demo.terminate()
    logs = duckdb.read_parquet(str(corpus_lake / "logs.parquet"))
    logs.project("*, to_json({'user': {'id': id}})::varchar as body").to_parquet(str(lake / "logs.parquet"))
    return lake


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """Installed, because SQLAlchemy finds the dialect by an entry point."""
    site = tmp_path_factory.mktemp("site")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, ROOT / "clients/python"], check=True)
    return site


def command_of(block, server):
    text = block.text.replace(f"--listen {ADDRESS}", "--listen 127.0.0.1:0")
    text = text.replace(ADDRESS, f"127.0.0.1:{server.port}")
    return {
        "sh": ["bash", "-c", PRELUDE + text],
        "sql": [program(), "query", "--server", server.uri, "--format", "csv", "--", text],
        "python": [sys.executable, "-c", text],
    }[block.language]


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_blocks_run(page, sample_lake, package, tmp_path):
    blocks = [block for block in manual.blocks(page) if block.language in ("sh", "sql", "python") and not block.notes]
    if not blocks:
        return
    environment = os.environ | {
        "FLIGHTD": str(program()),
        "ROOT": str(ROOT),
        "PYTHONPATH": str(package),
    }
    with Server(shutil.copytree(sample_lake, tmp_path / "lake"), "--writable", "--metadata-ttl", "0") as server:
        for block in blocks:
            done = subprocess.run(
                command_of(block, server),
                cwd=tmp_path,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=600,
            )
            assert done.returncode == 0, f"{block.place}:\n{block.text}\n{done.stderr[-2000:]}"


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in manual.links(page):
        assert path.exists(), path
        assert not heading or heading in manual.headings(path), (path.name, heading)


def test_every_block_names_its_language():
    assert [block.place for page in manual.PAGES for block in manual.blocks(page) if not block.language] == []


def patched(source, diff):
    """Each line that goes is followed by those that take its place."""
    for change in ("\n" + diff.rstrip()).split("\n-")[1:]:
        old, *new = change.split("\n+")
        assert source.count(old) == 1, old
        source = source.replace(old, "\n".join(new))
    return source


@pytest.fixture
def overlay(tmp_path):
    """The additions that CONTRIBUTING.md shows, for `go build -overlay`."""
    replaced = {}
    for block in manual.blocks(ROOT / "CONTRIBUTING.md"):
        if path := block.notes.get("file"):
            copy = tmp_path / path.replace("/", "_")
            copy.write_text(patched((ROOT / path).read_text(), block.text) if block.language == "diff" else block.text)
            replaced[str(ROOT / path)] = str(copy)
    (tmp_path / "overlay.json").write_text(json.dumps({"Replace": replaced}))
    return tmp_path / "overlay.json"


def test_a_function_a_rule_and_a_format_are_added_as_shown(overlay, tmp_path):
    subprocess.run(
        ["go", "build", "-overlay", overlay, "-o", tmp_path / "flightd", "./cmd/flightd"], cwd=ROOT, check=True
    )
    (tmp_path / "lake/t/_live").mkdir(parents=True)
    duckdb.sql("select 'arrow flight' as name, 1 as n").to_parquet(str(tmp_path / "lake/t/_live/part.parquet"))

    def flightd(command, sql):
        return subprocess.check_output([tmp_path / "flightd", command, "--lake", tmp_path / "lake", sql], text=True)

    assert "af" in flightd("query", "select initials(name) from t").split()
    assert "double_sort" in flightd("explain", "from (from t order by name) order by n")
