"""A read-only Iceberg REST catalog on loopback, over tables in folders."""

import json
import secrets
import threading
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit

PREFIX = "warehouses/1"
SEPARATOR = "\x1f"


class RestCatalog(ThreadingHTTPServer):
    """It demands OAuth, has a prefix, and lists one item a page."""

    def __init__(self, tables: Mapping[tuple[str, ...], Mapping[str, Path]], credential: str) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.tables, self.credential, self.token = tables, credential, secrets.token_hex()
        self.uri = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def expire_tokens(self) -> None:
        self.token = secrets.token_hex()

    def answer(self, path: str, query: dict[str, str]) -> Any:
        def page(key: str, items: list[Any]) -> Any:
            at = int(query.get("pageToken", 0))
            return {key: items[at : at + 1], "next-page-token": str(at + 1) if at + 1 < len(items) else None}

        match [unquote(part) for part in path.removeprefix(f"/v1/{PREFIX}/").split("/")]:
            case ["", "v1", "config"]:
                return {"defaults": {}, "overrides": {"prefix": PREFIX}}
            case ["namespaces"]:
                parent = query.get("parent", "")
                return page("namespaces", [each for each in self.tables if SEPARATOR.join(each[:-1]) == parent])
            case ["namespaces", joined, "tables"]:
                namespace = tuple(joined.split(SEPARATOR))
                return page("identifiers", [{"namespace": namespace, "name": each} for each in self.tables[namespace]])
            case ["namespaces", joined, "tables", name]:
                newest = max(self.tables[tuple(joined.split(SEPARATOR))][name].glob("metadata/*.metadata.json"))
                return {"metadata-location": str(newest), "metadata": json.loads(newest.read_text())}
        return None


class Handler(BaseHTTPRequestHandler):
    server: RestCatalog

    def reply(self, status: int, body: Any = None) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body or {"error": {"message": "refused", "code": status}}).encode())

    def do_POST(self) -> None:
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/v1/oauth/tokens" and f"{form['client_id']}:{form['client_secret']}" == self.server.credential:
            self.reply(200, {"access_token": self.server.token, "token_type": "bearer"})
        else:
            self.reply(401)

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if self.headers["Authorization"] != f"Bearer {self.server.token}":
            self.reply(401)
        else:
            body = self.server.answer(url.path, dict(parse_qsl(url.query)))
            self.reply(200 if body else 404, body)

    def log_message(self, *_: Any) -> None:
        pass
