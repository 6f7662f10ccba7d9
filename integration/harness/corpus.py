"""Reads the SQL corpus. corpus/README.md describes its files."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness.oracle import open_oracle

FOLDER = Path(__file__).parents[1] / "corpus"
DIRECTIVE = re.compile(r"^-- (error|refused|duckdb|set|any-type|names|not-in)\b:? *(.*)$", re.MULTILINE)
CREATE = re.compile(r"create table (\w+)", re.IGNORECASE)


@dataclass(frozen=True)
class Case:
    place: str
    sql: str
    directives: dict[str, str]

    @property
    def settings(self) -> dict[str, str]:
        return dict(pair.split("=", 1) for pair in self.directives.get("set", "").split())


def statements(path: Path) -> list[Case]:
    """Each statement ends with a semicolon at the end of a line."""
    cases: list[Case] = []
    lines: list[str] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        lines.append(line)
        if line.endswith(";") and not line.startswith("--"):
            sql = "\n".join(text for text in lines if not text.startswith("--")).strip().removesuffix(";")
            directives = dict(DIRECTIVE.findall("\n".join(lines)))
            cases.append(Case(f"{path.name}:{number - sql.count(chr(10))}", sql, directives))
            lines = []
    if any(text.strip() and not text.startswith("--") for text in lines):
        raise ValueError(f"{path.name}: the last statement has no semicolon")
    return cases


def files() -> list[Path]:
    return sorted(FOLDER.glob("*.sql"))


def queries(path: Path) -> list[Case]:
    return [case for case in statements(path) if not CREATE.match(case.sql)]


def write_lake(lake: Path) -> None:
    """Have DuckDB write a Parquet file for each CREATE TABLE of the corpus."""
    with open_oracle() as database:
        for case in (case for path in files() for case in statements(path)):
            if create := CREATE.match(case.sql):
                database.execute(case.sql)
                database.table(create.group(1)).to_parquet(
                    str(lake / f"{create.group(1)}.parquet"), row_group_size=2048
                )
