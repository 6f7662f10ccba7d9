"""Seeded data for TPC-DS's schema, small and yet such that most of its queries return rows.

Uniform values would pass no query's filters. So each query gets a few rows of its own in each
table, made from the literals that it compares that table's columns with, and sales that join them.
"""

import datetime
import random
import re
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from harness import open_oracle

Row = dict[str, Any]
Literals = dict[str, list[list[Any]]]  # for each column, the choices of each comparison

# The table that a foreign key leads to, by how the key's name ends.
TARGETS = {
    "date_sk": "date_dim", "time_sk": "time_dim", "item_sk": "item", "customer_sk": "customer",
    "cdemo_sk": "customer_demographics", "hdemo_sk": "household_demographics", "addr_sk": "customer_address",
    "store_sk": "store", "promo_sk": "promotion", "reason_sk": "reason", "warehouse_sk": "warehouse",
    "call_center_sk": "call_center", "catalog_page_sk": "catalog_page", "ship_mode_sk": "ship_mode",
    "web_page_sk": "web_page", "web_site_sk": "web_site", "income_band_sk": "income_band",
}  # fmt: skip
REFERRING_LAST = ["household_demographics", "promotion", "customer", "web_page"]
CHANNELS = {"store": ("ss", "sr"), "catalog": ("cs", "cr"), "web": ("ws", "wr")}
ROWS_PER_QUERY, SALES_PER_QUERY = 4, 60

VALUE = r"(?:cast *\( *)?('[^']*'|-?\d[\d.]*(?: *[+-] *\d[\d.]*)?)"
COMPARISON = re.compile(
    rf"\b([a-z]+_[a-z_]+)(?:, *\d, *\d\))? *(?:(?:=|>=|<=|like) *\(?{VALUE}|in *\(([^()]*)\)"
    rf"|between *\(?{VALUE}(?: as date\))? and \(?{VALUE})",
    re.IGNORECASE,
)


def constant(text: str) -> Any:
    if text.startswith("'"):
        return text.strip("'").replace("%", "")
    return sum(Decimal(term.replace(" ", "")) for term in re.findall(r"[+-]? *[\d.]+", text))


def literals_of(query: str) -> Literals:
    found: Literals = defaultdict(list)
    for column, value, items, low, high in COMPARISON.findall(" ".join(query.split())):
        choices = [constant(text) for text in filter(None, [value, low, high, *re.findall(VALUE, items)])]
        if low and isinstance(choices[0], Decimal):
            choices.append((choices[0] + choices[1]) // 2)
        if choices:
            found[column.lower()].append(choices)
    return found


def calendar() -> list[Row]:
    days = (datetime.date(1998, 1, 1) + datetime.timedelta(n) for n in range(6 * 365))
    return [
        {
            "d_date_sk": day.toordinal(),
            "d_date_id": day.isoformat(),
            "d_date": day,
            "d_month_seq": (day.year - 1900) * 12 + day.month - 1,
            "d_week_seq": day.toordinal() // 7,
            "d_year": day.year,
            "d_dow": day.isoweekday() % 7,
            "d_moy": day.month,
            "d_dom": day.day,
            "d_qoy": (day.month + 2) // 3,
            "d_day_name": day.strftime("%A"),
            "d_quarter_name": f"{day.year}Q{(day.month + 2) // 3}",
        }
        for day in days
    ]


class Builder:
    def __init__(self, schemas: dict[str, pa.Schema], seed: int) -> None:
        self.rng = random.Random(seed)
        self.fields = {table: [(f.name, f.type) for f in schema] for table, schema in schemas.items()}
        self.rows: dict[str, list[Row]] = {table: [] for table in schemas} | {"date_dim": calendar()}
        self.literals: Literals = {}
        self.keys: dict[str, list[int]] = {}

    def value(self, name: str, kind: pa.DataType, variant: int) -> Any:
        if name.endswith("_sk"):
            keys = self.keys.get(TARGETS[next(end for end in TARGETS if name.endswith(end))])
            return self.rng.choice(keys) if keys and self.rng.random() > 0.03 else None
        if (comparisons := self.literals.get(name)) and self.rng.random() < 0.9:
            chosen = self.rng.choice(comparisons[variant % len(comparisons)])
            return str(chosen) if kind == pa.string() else int(chosen) if kind == pa.int32() else chosen
        if self.rng.random() < 0.03 or kind == pa.date32():
            return None
        if kind == pa.string():
            # Columns such as s_zip and ca_zip share their values.
            return f"{name.rsplit('_', 1)[1]} {self.rng.randrange(3 if name.count('_') == 1 else 40)}"
        return self.rng.randint(1, 100) if kind == pa.int32() else Decimal(self.rng.randint(1, 20_000)) / 100

    def add(self, table: str, variant: int, given: Row) -> Row:
        row = {
            name: given[name] if name in given else self.value(name, kind, variant) for name, kind in self.fields[table]
        }
        self.rows[table].append(row)
        return row

    def days(self) -> list[int]:
        days = self.rows["date_dim"]
        for column, comparisons in self.literals.items():
            wanted = [choice for choices in comparisons for choice in choices]
            if column == "d_date":
                near = [datetime.date(*map(int, text.split("-"))) for text in wanted]
                days = [d for d in days if any(abs((d[column] - day).days) < 4 for day in near)] or days
            elif column in days[0]:
                days = [d for d in days if min(wanted) <= d[column] <= max(wanted)] or days
        return [day["d_date_sk"] for day in days]

    def add_query(self, query: str) -> None:
        self.literals = literals_of(query)
        self.keys = {"date_dim": self.days()}
        for table in [*sorted(set(TARGETS.values()) - {"date_dim", *REFERRING_LAST}), *REFERRING_LAST]:
            key, first = self.fields[table][0][0], len(self.rows[table]) + 1
            self.keys[table] = list(range(first, first + ROWS_PER_QUERY))
            for variant, number in enumerate(self.keys[table]):
                self.add(table, variant, {key: number, key.replace("_sk", "_id"): f"id{number}"})
        for channel, prefixes in CHANNELS.items():
            for variant in range(SALES_PER_QUERY if f"{channel}_" in query else 0):
                self.add_sale(channel, *prefixes, variant)
        for variant in range(SALES_PER_QUERY * 3 if "inventory" in query else 0):
            self.add("inventory", variant, {})

    def add_sale(self, channel: str, sold: str, returned: str, variant: int) -> None:
        order = len(self.rows[f"{channel}_sales"]) // 2
        sale = self.add(f"{channel}_sales", variant, {f"{sold}_ticket_number": order, f"{sold}_order_number": order})
        if self.rng.random() < 0.4:
            same = {name.replace(sold, returned, 1): sale[name] for name in sale if name.endswith(("_sk", "_number"))}
            self.add(f"{channel}_returns", variant, same)


def write(folder: Path, tpcds: Path, seed: int) -> None:
    """Writes a Parquet file for each table, given the folder of the queries and the schema."""
    with open_oracle() as database:
        schemas = {}
        for path in sorted((tpcds / "schema").glob("*.sql")):
            database.execute(path.read_text())
            schemas[path.stem] = database.table(path.stem).to_arrow_table().schema
    builder = Builder(schemas, seed)
    for path in sorted((tpcds / "queries").glob("*.sql")):
        builder.add_query(path.read_text())
    for table, rows in builder.rows.items():
        pq.write_table(pa.Table.from_pylist(rows, schemas[table]), folder / f"{table}.parquet", row_group_size=2000)
