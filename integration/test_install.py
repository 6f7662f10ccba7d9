"""Installs flightd outside the checkout, from a release and from git, and runs the main job."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile

import pytest

from harness import FULL, ROOT

PLATFORMS = {
    # The first bytes of an executable, and its code for the processor.
    "linux/amd64": (b"\x7fELF", slice(18, 20), b"\x3e\x00"),
    "linux/arm64": (b"\x7fELF", slice(18, 20), b"\xb7\x00"),
    "darwin/amd64": (b"\xcf\xfa\xed\xfe", slice(4, 8), b"\x07\x00\x00\x01"),
    "darwin/arm64": (b"\xcf\xfa\xed\xfe", slice(4, 8), b"\x0c\x00\x00\x01"),
}
QUERY = "select m['k'] as k, count(*) as n from t group by 1 order by 1"
CLIENT = (
    "import flightd, sys; print(flightd.__file__, flightd.connect(sys.argv[1]).query(sys.argv[2]).arrow().to_pylist())"
)
# pip reads this backwards: the build uses the hatchling of the test environment.
PIP = {"PIP_NO_BUILD_ISOLATION": "false", "PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


def run(*command, cwd=None, **variables):
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def here():
    return "/".join(run("go", "env", "GOOS", "GOARCH").split())


@pytest.fixture(scope="module")
def dist(tmp_path_factory, here):
    folder = tmp_path_factory.mktemp("dist")
    run(ROOT / "packaging/dist.sh", *([] if FULL else [here]), DIST=str(folder), PYTHON=sys.executable, **PIP)
    return folder


def archive_of(dist, platform):
    (path,) = dist.glob(f"flightd-*-{platform.replace('/', '-')}.tar.gz")
    return path


def run_the_main_job(binary, package, folder, oracle):
    """Serve a lake with the binary, and query a map key with the Python package."""
    (folder / "lake").mkdir()
    oracle.sql("select map {'k': 'v' || range % 2} as m from range(5)").to_parquet(str(folder / "lake/t.parquet"))
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder / "site", package, **PIP)
    serve = [binary, "serve", "lake", "--listen=127.0.0.1:0"]
    with subprocess.Popen(serve, cwd=folder, env={}, stdout=subprocess.PIPE, text=True) as server:
        try:
            uri = server.stdout.readline().split()[-1]
            answer = run(sys.executable, "-c", CLIENT, uri, QUERY, cwd=folder, PYTHONPATH=str(folder / "site"))
        finally:
            server.terminate()
    assert answer == f"{folder}/site/flightd/__init__.py [{{'k': 'v0', 'n': 3}}, {{'k': 'v1', 'n': 2}}]\n"
    assert server.returncode == 0


def test_a_release_has_each_platform_and_its_checksums(dist, here):
    sums = dict(reversed(line.split()) for line in (dist / "SHA256SUMS").read_text().splitlines())
    assert sums == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in dist.glob("flightd-*")}
    for platform in PLATFORMS if FULL else [here]:
        path, (magic, place, processor) = archive_of(dist, platform), PLATFORMS[platform]
        with tarfile.open(path) as archive:
            start = archive.extractfile(path.name.removesuffix(".tar.gz") + "/flightd").read(4096)
        assert (start[:4], start[place]) == (magic, processor)
        assert b"ld-linux" not in start


def test_install_from_a_release(dist, here, tmp_path, corpus_oracle):
    run("tar", "-xzf", archive_of(dist, here), "--strip-components=1", cwd=tmp_path)
    (wheel,) = dist.glob("*.whl")
    version = run(tmp_path / "flightd", "version").split()[1]
    assert wheel.name.startswith(f"flightd-{version}-") and f"-{version}-" in archive_of(dist, here).name
    run_the_main_job(tmp_path / "flightd", wheel, tmp_path, corpus_oracle)


def test_install_from_git(tmp_path, corpus_oracle):
    # A repository of its own holds the files as they are now, committed or not.
    origin = tmp_path / "origin.git"
    run("git", "init", "--bare", origin)
    git = "git", f"--git-dir={origin}", f"--work-tree={ROOT}", "-c", "user.name=test", "-c", "user.email=test@invalid"
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--no-gpg-sign", "--message=Test", cwd=ROOT)
    run("git", "clone", origin.as_uri(), tmp_path / "clone")
    run("go", "install", "-trimpath", "./cmd/flightd", cwd=tmp_path / "clone", GOBIN=str(tmp_path), CGO_ENABLED="0")
    shutil.rmtree(tmp_path / "clone")
    package = f"git+{origin.as_uri()}#subdirectory=clients/python"
    run_the_main_job(tmp_path / "flightd", package, tmp_path, corpus_oracle)


def test_the_commands_of_the_unit_and_the_image_take_the_shipped_file(dist, here, tmp_path):
    """Neither systemd nor Docker runs here, so only what they would ask of flightd is tried."""
    run("tar", "-xzf", archive_of(dist, here), "--strip-components=1", cwd=tmp_path)
    unit, image = (ROOT / "packaging/flightd.service").read_text(), (ROOT / "Dockerfile").read_text()
    commands = [*re.findall(r"^Exec\w+=/usr/local/bin/flightd (.*)", unit, re.M), *re.findall(r"CMD \[(.*)\]", image)]
    assert len(commands) == 3
    for command in commands:
        arguments = shlex.split(command.replace("/etc/flightd", str(tmp_path)).replace(",", ""))
        run(tmp_path / "flightd", *arguments, "--check", FLIGHTD_LAKE=str(tmp_path / "docs"))
