"""Further peers for the map suite. They have no Flight server, so they run in this process and pay no transport."""

import os
import re
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

Peer = Callable[[str], pa.Table]

PATH = re.compile(r"tags\[('[^']*'|-?\d+)\](\.count)?")
QUERY = re.compile(r"select (.*) from (\w+)(?: where (\S+|tags\[.*\]\S*) ([<=]) (.*))?( group by 1)?$")


def tables(lake: Path) -> list[Path]:
    return [path for path in lake.iterdir() if path.is_dir()]


def datafusion(lake: Path, threads: int) -> Peer:
    os.environ["TOKIO_WORKER_THREADS"] = str(threads)
    from datafusion import SessionConfig, SessionContext

    context = SessionContext(SessionConfig().with_target_partitions(threads))
    for path in tables(lake):
        context.register_parquet(path.name, str(path))
    return lambda sql: context.sql(sql.replace("].count", "]['count']")).to_arrow_table()


def chdb(lake: Path, threads: int) -> Peer:
    from chdb.session import Session

    session = Session()
    session.query(f"set max_threads = {threads}, output_format_arrow_compression_method = 'none'")
    for path in tables(lake):
        session.query(f"create view {path.name} as select * from file('{path}/*.parquet', Parquet)")

    def answer(sql: str) -> pa.Table:
        # ClickHouse gives a missing key the type's default, and NULL is the right answer.
        sql = PATH.sub(lambda path: f"if(mapContains(tags, {path[1]}), {path[0]}, NULL)", sql)
        return pa.ipc.open_file(session.query(sql, "Arrow").bytes()).read_all()

    return answer


def polars(lake: Path, threads: int) -> Peer:
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars as pl

    def value(text: str) -> str | int:
        return text.strip("'") if text.startswith("'") else int(text)

    def expression(text: str) -> pl.Expr:
        if not (path := PATH.fullmatch(text)):
            return pl.col(text)
        found: pl.Expr = pl.col("tags").map.get(value(path[1]))
        return found.struct.field("count") if path[2] else found

    def answer(sql: str) -> pa.Table:
        if not (query := QUERY.match(sql)):
            raise ValueError(f"not a query of the map suite: {sql}")
        items, table, left, operator, right, grouped = query.groups()
        frame = pl.scan_parquet(lake / table / "*.parquet")
        if left:
            operand = expression(left)
            frame = frame.filter(operand < value(right) if operator == "<" else operand == value(right))
        columns = [expression(item.split(" as ")[0]).alias(item.split(" as ")[-1]) for item in items.split(", ")]
        frame = frame.group_by(columns[0]).len() if grouped else frame.select(columns)
        return frame.collect(engine="streaming").to_arrow(compat_level=pl.CompatLevel.newest())

    return answer


PEERS = {"datafusion": datafusion, "polars": polars, "chdb": chdb}
