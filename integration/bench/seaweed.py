"""A real S3 server on loopback, and a proxy in front of it that adds delay and faults."""

import contextlib
import http.client
import json
import os
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple, Self

import pyarrow.fs

# AWS's library would otherwise ask the metadata address for a region, even with explicit keys.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

KEY, SECRET, REGION = "test-key", "test-secret", "us-east-1"


def s3_section(endpoint: str, secret: str = SECRET) -> str:
    """flightd's configuration for a test server. It leaves nothing to be looked up."""
    settings = {"endpoint": endpoint, "region": REGION, "access_key_id": KEY, "secret_access_key": secret}
    return "[s3]\npath_style = true\n" + "".join(f'{name} = "{value}"\n' for name, value in settings.items())


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class Seaweed:
    """Runs SeaweedFS for the length of a with block."""

    def __init__(self, program: Path | str) -> None:
        self._folder = tempfile.TemporaryDirectory()
        folder = Path(self._folder.name)
        user = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
        (folder / "users.json").write_text(json.dumps({"identities": [user]}))
        services = [f"{name}.port{kind}" for name in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
        ports = dict(zip(services, free_ports(len(services))))
        flags = {"ip": "127.0.0.1", "dir": folder, "s3.config": folder / "users.json", "s3.port.iceberg": 0, **ports}
        flags |= {"filer.localSocket": folder / "filer", "s3.localSocket": folder / "s3", "master.telemetry": "false"}
        flags |= {"volume.max": 100, "master.volumeSizeLimitMB": 1000, "master.peers": "none"}
        self.port, self._log = ports["s3.port"], folder / "log"
        self.endpoint = f"http://127.0.0.1:{self.port}"
        with self._log.open("w") as log:
            argv = [str(program), "server", "-s3", *(f"-{name}={value}" for name, value in flags.items())]
            self._process = subprocess.Popen(argv, cwd=folder, stdout=log, stderr=log)
        self.files = pyarrow.fs.S3FileSystem(
            access_key=KEY,
            secret_key=SECRET,
            region=REGION,
            endpoint_override=self.endpoint,
            allow_bucket_creation=True,
            allow_delayed_open=True,
        )

    def __enter__(self) -> Self:
        deadline = time.monotonic() + 120
        while self._process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return self
            time.sleep(0.1)
        log = self._log.read_text()
        self.__exit__()
        raise RuntimeError(f"SeaweedFS did not start: {log[-2000:]}")

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()

    def put(self, key: str, data: bytes) -> None:
        """Write an object, whose key starts with its bucket."""
        with self.files.open_output_stream(key, compression=None) as out:
            out.write(data)

    def upload(self, folder: Path, prefix: str) -> None:
        paths = [path for path in folder.rglob("*") if path.is_file()]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda path: self.put(f"{prefix}/{path.relative_to(folder)}", path.read_bytes()), paths))


class Request(NamedTuple):
    path: str
    size: int  # of the answer


class Proxy(ThreadingHTTPServer):
    """Forwards GET requests. `fault` may return a status to answer with, "drop" or "cut" for a request's path."""

    request_queue_size = 256

    def __init__(self, target: Seaweed, delay: float = 0) -> None:
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.target, self.delay, self.endpoint = target.port, delay, f"http://127.0.0.1:{self.server_port}"
        self.fault: Callable[[str], int | str | None] = lambda _: None
        self.requests: list[Request] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: Any) -> None:
        """A client that has what it wants hangs up."""


class Forwarder(BaseHTTPRequestHandler):
    server: Proxy
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self) -> None:
        super().setup()
        self.upstream = http.client.HTTPConnection("127.0.0.1", self.server.target)

    def finish(self) -> None:
        self.upstream.close()
        super().finish()

    def do_GET(self) -> None:
        time.sleep(self.server.delay)
        fault = self.server.fault(self.path)
        self.close_connection = fault is not None
        if isinstance(fault, int):
            self.send_error(fault)
        elif fault != "drop":
            self.upstream.request("GET", self.path, headers=dict(self.headers))  # with Host, which is signed
            answer = self.upstream.getresponse()
            body = answer.read()
            self.server.requests.append(Request(self.path, len(body)))
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                if name.lower() not in ("content-length", "transfer-encoding"):
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def log_message(self, *_: Any) -> None:
        pass
