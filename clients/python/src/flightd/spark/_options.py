"""The options of a read, checked and in their types."""

from __future__ import annotations

import base64
import csv
import difflib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, cast, get_args
from urllib.parse import urlsplit

Nanoseconds = Literal["exact", "truncate", "long"]

DEFAULT_PARTITIONS = 8
SETTING = "setting."
STATEMENTS = ("query", "table", "plan")
CREDENTIALS = ("user", "password", "token")
PEM_FILES = ("ca", "client_cert", "client_key")
KNOWN = ("uri", "partitions", "timeout", "nanoseconds", *STATEMENTS, *CREDENTIALS, *PEM_FILES)


@dataclass(frozen=True)
class Options:
    uris: list[str]
    sql: str
    settings: dict[str, str]
    timeout: float | None
    nanoseconds: Nanoseconds
    login: dict[str, str] = field(repr=False)
    """The credentials and the paths of PEM files, as `flightd.connect` takes them."""
    pems: dict[str, bytes] = field(repr=False)
    """The contents of those files, which executors need not have."""

    @classmethod
    def parse(cls, options: Mapping[str, str]) -> Options:
        given = {name.lower(): value for name, value in options.items()}
        for name in given:
            if name not in KNOWN and not name.startswith(SETTING):
                nearest = difflib.get_close_matches(name, KNOWN, 1)
                hint = f"did you mean {nearest[0]!r}?" if nearest else f"the options are {', '.join(KNOWN)}"
                raise ValueError(f"flightd has no option {name!r}; {hint}")
        settings = {name.removeprefix(SETTING): value for name, value in given.items() if name.startswith(SETTING)}
        settings["partitions"] = given.get("partitions", settings.get("partitions", str(DEFAULT_PARTITIONS)))
        return cls(
            uris=_uris(given.get("uri", "")),
            sql=_sql(given),
            settings=settings,
            timeout=_seconds(given["timeout"]) if "timeout" in given else None,
            nanoseconds=_nanoseconds(given.get("nanoseconds", "exact")),
            login={name: given[name] for name in CREDENTIALS + PEM_FILES if name in given},
            pems={name: _pem(name, given[name]) for name in PEM_FILES if name in given},
        )


def quoted(name: str) -> str:
    """A name as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def _wrong(option: str, takes: str, value: str) -> ValueError:
    return ValueError(f"flightd's option {option!r} takes {takes}, not {value[:80]!r}")


def _uris(text: str) -> list[str]:
    uris = [uri.strip() for uri in text.split(",")]
    if any("@" in uri for uri in uris):
        raise ValueError("flightd's option 'uri' takes no credentials: use 'user' and 'password', or 'token'")
    if not all(map(_is_address, uris)):
        raise _wrong("uri", "grpc://HOST:PORT or grpc+tls://HOST:PORT, or several with commas", text)
    return uris


def _is_address(uri: str) -> bool:
    try:
        parts = urlsplit(uri)
        return parts.scheme in ("grpc", "grpc+tcp", "grpc+tls") and bool(parts.hostname and parts.port)
    except ValueError:
        return False


def _sql(given: Mapping[str, str]) -> str:
    match [name for name in STATEMENTS if name in given]:
        case ["query"]:
            return given["query"].rstrip("; \t\r\n")
        case ["table"]:
            parts = next(csv.reader([given["table"]], delimiter="."), [])
            if not 1 <= len(parts) <= 3 or not all(parts):
                raise _wrong("table", "NAME or SCHEMA.NAME", given["table"])
            return "SELECT * FROM " + ".".join(map(quoted, parts))
        case ["plan"]:
            return f"SELECT * FROM from_substrait(from_base64('{base64.b64encode(_plan(given['plan'])).decode()}'))"
        case found:
            raise ValueError(f"flightd needs one of the options 'query', 'table' and 'plan', and has {found or 'none'}")


def _plan(text: str) -> bytes:
    if text.lstrip("\ufeff \t\r\n").startswith("{"):
        return text.encode()
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise _wrong("plan", "a Substrait plan as JSON, or a binary one in base64", text) from None


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise _wrong("timeout", "a number of seconds", text)
    return seconds


def _nanoseconds(text: str) -> Nanoseconds:
    if text not in get_args(Nanoseconds):
        raise _wrong("nanoseconds", "exact, truncate or long", text)
    return cast(Nanoseconds, text)


def _pem(option: str, path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise ValueError(f"flightd's option {option!r} names a file that the driver cannot read: {error}") from None
