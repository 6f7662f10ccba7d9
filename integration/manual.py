"""Reads the code blocks of the README and the manual."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT

# Where the manual's examples expect a server.
ADDRESS = "127.0.0.1:32010"

PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "clients/python/README.md",
    *sorted(ROOT.glob("docs/*.md")),
]

BLOCK = re.compile(r"^(?:<!-- (\w+): ([^\n]*) -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str
    # From a comment above the block: `test` names another test that runs it, `file` where it belongs.
    notes: dict[str, str]


def blocks(page: Path) -> list[Block]:
    text = page.read_text(encoding="utf-8")
    return [
        Block(
            place=f"{page.name}:{text.count(chr(10), 0, found.start()) + 1}",
            language=found[3],
            text=found[4],
            notes={found[1]: found[2]} if found[1] else {},
        )
        for found in BLOCK.finditer(text)
    ]


def links(page: Path) -> list[tuple[Path, str]]:
    """The file and the heading of each link within the repository."""
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose)
    return [(page.parent / path if path else page, heading) for path, heading in targets]


def headings(page: Path) -> list[str]:
    """As GitHub names them in links."""
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
