"""Two servers over one lake, each behind a relay that can cut a stream in the middle."""

import contextlib
import json
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pyarrow import flight

from bench.wire import command
from harness import Server

SIGNING_KEY = "one key for all the replicas of a test"


class Relay(socketserver.ThreadingTCPServer):
    """Forwards connections to a port on loopback, and counts the bytes that come back."""

    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.port, self.target, self.relayed = self.server_address[1], 0, 0
        self._trip: tuple[int, Callable[[], object]] | None = None
        self._lock, self._is_cut = threading.Lock(), False

    def cut_past(self, size: int, action: Callable[[], object]) -> None:
        """When one connection has brought so many bytes, hold all, run an action, and pass nothing more."""
        self._trip = size, action

    def passes(self, size: int, on_connection: int) -> bool:
        with self._lock:
            self.relayed += size
            if self._trip and on_connection > self._trip[0] and not self._is_cut:
                self._is_cut = True
                self._trip[1]()
            return not self._is_cut


class _Connection(socketserver.BaseRequestHandler):
    server: Relay

    def handle(self) -> None:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.server.target)) as upstream:
            threading.Thread(target=self._ask, args=(upstream,), daemon=True).start()
            total = 0
            while (data := upstream.recv(1 << 16)) and self.server.passes(len(data), total := total + len(data)):
                self.request.sendall(data)

    def _ask(self, upstream: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while data := self.request.recv(1 << 16):
                upstream.sendall(data)
            upstream.shutdown(socket.SHUT_WR)


class Replica(NamedTuple):
    server: Server
    relay: Relay
    location: str  # what endpoints call it


@contextlib.contextmanager
def replicas(lake: Path | str, folder: Path, toml: str = "", flags: Sequence[str] = ()) -> Iterator[list[Replica]]:
    """Two servers with one configuration, which is written to `folder`. They list their tables for every query."""
    with contextlib.ExitStack() as running:
        relays = [running.enter_context(Relay()) for _ in range(2)]
        scheme = "grpc+tls" if "--tls-cert" in flags else "grpc"
        locations = [f"{scheme}://127.0.0.1:{relay.port}" for relay in relays]
        path = folder / "_replicas.toml"
        path.write_text(
            f'metadata_ttl = "0s"\nsigning_key = "{SIGNING_KEY}"\nreplicas = {json.dumps(locations)}\n{toml}'
        )
        servers = [running.enter_context(Server(lake, "--config", str(path), *flags)) for _ in relays]
        for relay, server in zip(relays, servers):
            relay.target = server.port
            threading.Thread(target=relay.serve_forever, args=(0.01,)).start()
            running.callback(relay.shutdown)
        yield list(map(Replica, servers, relays, locations))


def plan(server: Server, statement: str | bytes, partitions: int, *headers: tuple[bytes, bytes]) -> flight.FlightInfo:
    """Ask for a partitioned result."""
    options = flight.FlightCallOptions(headers=[(b"flightd-partitions", str(partitions).encode()), *headers])
    return server.client.get_flight_info(flight.FlightDescriptor.for_command(command(statement)), options)
