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

PAGE_NAMES = {page: str(page.relative_to(ROOT)) for page in manual.PAGES}
# Free ports, and a short search.
STAND_INS = {
    f"--listen {manual.ADDRESS}": "--listen 127.0.0.1:0",
    "--http 127.0.0.1:32011": "--http 127.0.0.1:0",
    "cd integration && ../.tools/venv/bin/python": 'cd "$ROOT/integration" && "$PYTHON"',
    "--count 100000": "--count 3",
}

# A command that would run until it is stopped must get as far as listening. make and pip only show what they would do,
# and one for brokers that do not exist only has its flags read.
PRELUDE = """
set -euo pipefail
flightd() {
    if [[ $* == *kafka://* ]]; then "$FLIGHTD" "$@" --help; return; fi
    if [[ $1 != serve && " $* " != *" --serve "* || " $* " == *" --check "* ]]; then "$FLIGHTD" "$@"; return; fi
    : > served.log
    FLIGHTD_LISTEN=127.0.0.1:0 "$FLIGHTD" "$@" >> served.log &
    until grep -q 'listening on' served.log; do kill -0 $!; sleep 0.05; done
    kill $! && wait $!
}
./flightd() { flightd "$@"; }
make() { command make --directory "$ROOT" --dry-run "$@"; }
pip() {
    if [[ ! -d .git ]]; then
        mkdir clients && cp -R "$ROOT/clients/python" clients && git init && git add clients
        git -c user.name=test -c user.email=test@invalid commit --no-gpg-sign --message=Test
    fi
    "$PYTHON" -m pip "$@" --dry-run --no-index --no-build-isolation 2>&1 | tee pip.log >&2
    ! grep 'does not provide the extra' pip.log
}
go() {
    if [[ $1 == run && $2 == ./cmd/flightd ]]; then flightd "${@:3}"; else command go -C "$ROOT" "$@"; fi
}
"""


@pytest.fixture(scope="module")
def sample_lake(tmp_path_factory, demo, corpus_lake):
    """The demo's tables, and logs."""
    lake = shutil.copytree(demo.lake, tmp_path_factory.mktemp("manual") / "lake")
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


def runnable(page):
    return [block for block in manual.blocks(page) if block.language in ("sh", "sql", "python") and not block.notes]


def command_of(block, server):
    text = block.text
    for written, run in (STAND_INS | {manual.ADDRESS: f"127.0.0.1:{server.port}"}).items():
        text = text.replace(written, run)
    return {
        "sh": ["bash", "-c", PRELUDE + text],
        "sql": [program(), "query", "--server", server.uri, "--format", "csv", "--", text],
        "python": [sys.executable, "-c", text],
    }[block.language]


@pytest.mark.parametrize("page", [page for page in manual.PAGES if runnable(page)], ids=PAGE_NAMES.get)
def test_blocks_run(page, sample_lake, package, tmp_path):
    environment = os.environ | {
        "FLIGHTD": str(program()),
        "ROOT": str(ROOT),
        "PYTHON": sys.executable,
        "PYTHONPATH": str(package),
    }
    with Server(shutil.copytree(sample_lake, tmp_path / "lake"), "--writable", "--metadata-ttl", "0") as server:
        for block in runnable(page):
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


@pytest.mark.parametrize("page", manual.PAGES, ids=PAGE_NAMES.get)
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
