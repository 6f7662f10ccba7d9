"""A flightd process on loopback, and a plain pyarrow.flight client of it."""

import functools
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
from pyarrow import flight

from bench.wire import command
from harness.environment import program

# The ways to run a query that must all give one answer.
MODES = ("default", "rules_off", "tiny_batches", "spilling", "substrait")


class Server:
    """Runs `flightd serve LAKE FLAGS` until it is closed. Keyword arguments of calls are settings."""

    def __init__(self, lake: Path | str, *flags: str, env: Mapping[str, str] | None = None) -> None:
        self._log = tempfile.NamedTemporaryFile("w+")  # noqa: SIM115 - closed by close
        argv = [str(program()), "serve", str(lake), "--listen", "127.0.0.1:0", "--set", "verify_plans=true", *flags]
        self.process = subprocess.Popen(argv, stdout=self._log, stderr=subprocess.STDOUT, env=env)
        deadline = time.monotonic() + 60
        while not (ready := re.search(r"listening on (\S+:(\d+))\n", self.output())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"the server did not start: {self.output()[-2000:]}")
            time.sleep(0.01)
        self.uri, self.port = ready.group(1), int(ready.group(2))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._log.close()

    def output(self) -> str:
        """What the server has printed."""
        return Path(self._log.name).read_text()

    def peak_mib(self) -> float:
        """The most resident memory that the server has had."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    @functools.cached_property
    def client(self) -> flight.FlightClient:
        return flight.connect(self.uri)

    @functools.cached_property
    def rules(self) -> list[str]:
        """The settings that switch a rule."""
        table = self.query("select name from information_schema.settings where kind = 'rule'")
        return list(table["name"].to_pylist())

    def query(self, statement: str | bytes, **settings: object) -> pa.Table:
        """The answer to SQL text, or to a Substrait plan in binary or JSON."""
        headers = [(f"flightd-{name}".encode(), str(value).encode()) for name, value in settings.items()]
        options = flight.FlightCallOptions(timeout=300, headers=headers)
        info = self.client.get_flight_info(flight.FlightDescriptor.for_command(command(statement)), options)
        table = pa.concat_tables(self.client.do_get(part.ticket, options).read_all() for part in info.endpoints)
        if not table.schema.equals(info.schema):
            raise AssertionError(f"the stream's schema\n{table.schema}\nis not the announced\n{info.schema}")
        table.validate(full=True)
        return table

    def explain(self, statement: str | bytes, form: str = "text", **settings: object) -> str:
        """The rewritten plan as text, json or substrait."""
        return str(self.query(statement, explain=form, **settings)[0][0].as_py())

    def analyze(self, statement: str | bytes, **settings: object) -> Any:
        """What `explain --analyze --format json` prints, parsed."""
        return json.loads(self.explain(statement, "json", analyze=True, **settings))

    def query_in(self, mode: str, statement: str | bytes, **settings: object) -> pa.Table:
        """The answer in one of MODES."""
        if mode == "substrait":
            return self.query(self.explain(statement, "substrait", **settings).encode(), **settings)
        extra: dict[str, dict[str, object]] = {
            "default": {},
            "rules_off": dict.fromkeys([*self.rules, "runtime_filters"], False),
            "tiny_batches": {"batch_rows": 3},
            "spilling": {"force_spill": True},
        }
        return self.query(statement, **(extra[mode] | settings))
