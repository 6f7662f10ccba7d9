"""Finds what tests need from outside the repository, and names what they leave out."""

import functools
import os
import subprocess
from pathlib import Path
from typing import NoReturn

import pytest

ROOT = Path(__file__).parents[2]
FULL = bool(os.environ.get("FLIGHTD_TEST_FULL"))
SHARED = Path(os.environ.get("FLIGHTD_SHARED", ROOT.parent / "shared"))


def leave_out(what: str) -> NoReturn:
    """End a test, or a module of tests, for want of something. In CI that is a failure."""
    if os.environ.get("CI"):
        pytest.fail(f"CI needs {what}")
    if listing := os.environ.get("FLIGHTD_LEFT_OUT"):
        test = os.environ.get("PYTEST_CURRENT_TEST", "a module of tests").split("::")[0]
        with open(listing, "a") as out:
            print(f"{test} needs {what}", file=out)
    pytest.skip(f"left out: needs {what}", allow_module_level=True)


def shared(path: str) -> Path:
    """A path within the folder of other projects' test data."""
    if not (SHARED / path).exists():
        leave_out(f"../shared/{path}")
    return SHARED / path


@functools.cache
def program() -> Path:
    """The flightd binary, built from this checkout unless $FLIGHTD_BINARY names one."""
    if given := os.environ.get("FLIGHTD_BINARY"):
        return Path(given)
    subprocess.run(["go", "build", "-o", "flightd", "./cmd/flightd"], cwd=ROOT, check=True)
    return ROOT / "flightd"
