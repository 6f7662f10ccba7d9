"""What the tests through real clients share: a server, the oracle, and a comparison of answers."""

from harness.compare import assert_same, difference, is_ordered, rows_of
from harness.environment import FULL, ROOT, leave_out, program, shared
from harness.oracle import open_oracle
from harness.server import MODES, Server

__all__ = [
    "FULL",
    "MODES",
    "ROOT",
    "Server",
    "assert_same",
    "difference",
    "is_ordered",
    "leave_out",
    "open_oracle",
    "program",
    "rows_of",
    "shared",
]
