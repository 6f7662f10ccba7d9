"""`flightd demo --serve` as a process."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.environment import program


@dataclass(frozen=True)
class Demo:
    uri: str
    lake: Path
    printed: str


@contextlib.contextmanager
def running_demo(scratch: Path) -> Iterator[Demo]:
    """Ends with Ctrl-C, after which the demo must exit clean and leave nothing in scratch."""
    command, printed = [str(program()), "demo", "--serve"], ""
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"TMPDIR": str(scratch)}
    ) as demo:
        try:
            for line in demo.stdout or ():
                printed += line
                if line.startswith("listening on"):
                    break
            else:
                raise RuntimeError(f"the demo did not start: {printed}")
            yield Demo(printed.split()[-1], next(scratch.glob("flightd-demo-*")), printed)
        finally:
            demo.send_signal(signal.SIGINT)
    assert (demo.returncode, list(scratch.glob("flightd-demo-*"))) == (0, [])
