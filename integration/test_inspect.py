"""`flightd inspect`, on a lake in its own process and on a server."""

import json
from collections import Counter

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness import Server
from lakes import configured, failure, rows, write
from shredding import TEXT_MAP, flightd, shred

ROWS = 1200
KEYS = [[f"k{n}" for n in range(1, 30) if i % n == 0] + ["it's\x1b[0m"] * (i == 5) for i in range(ROWS)]
VIEWS = '[views]\nrecent = "select tags from events where id < 10"\nevery = "from events"\n'


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspect")
    maps = pa.array([[(key, "v") for key in keys] for keys in KEYS], TEXT_MAP)
    table = pa.table(
        {
            "id": range(ROWS),
            "tags": maps,
            'the "list"': [[{"key": key, "value": 1} for key in keys] for keys in KEYS],
            "json": [json.dumps(dict.fromkeys(keys, 1)) for keys in KEYS],
            "inner": pa.StructArray.from_arrays([maps], ["tags"]),
            "numbered": pa.array([[(7, 1), (i % 2, 1)] for i in range(ROWS)], pa.map_(pa.int32(), pa.int32())),
            "unique": pa.array([[(f"u{i}", "v")] for i in range(ROWS)], TEXT_MAP),
            "single": pa.array([[("only", "v")]] * ROWS, TEXT_MAP),
            "text": ["{}", "words"] * (ROWS // 2),
        }
    )
    write(folder / "events/day=1/a.parquet", table[:500], row_group_size=200)
    write(folder / "events/day=2/a.parquet", table[500:])
    duckdb.sql(f"copy (select uuid() as u, {{'a': 1}}::variant as v) to '{folder}/typed.parquet'")
    shred(folder, "events", "o'dd.fast", "--column", "tags")
    return folder


@pytest.fixture(scope="module")
def server(lake):
    with Server(lake, *configured(lake, VIEWS)) as running:
        yield running


@pytest.fixture(params=["lake", "server"])
def inspect(request, lake, server):
    target = [f"--lake={lake}", *configured(lake, VIEWS)] if request.param == "lake" else [f"--server={server.uri}"]
    return lambda *arguments, **options: flightd("inspect", *target, *arguments, **options)


def test_the_report_agrees_with_the_files(lake, inspect):
    report = json.loads(inspect("Events", "--format", "json", "--keys", 0))
    files = sorted(lake.glob("events/*/*"))
    assert report["files"] == [
        {"path": "day=1/a.parquet", "bytes": files[0].stat().st_size, "rows": 500, "row_groups": 3},
        {"path": "day=2/a.parquet", "bytes": files[1].stat().st_size, "rows": 700, "row_groups": 1},
    ]
    sizes = Counter()
    for footer in map(pq.read_metadata, files):
        for group in footer.to_dict()["row_groups"]:
            for chunk in group["columns"]:
                sizes[chunk["path_in_schema"].split(".")[0]] += chunk["total_compressed_size"]
    assert {column["name"]: column["bytes"] for column in report["columns"]} == {**sizes, "day": 0}

    maps = {".".join(each["path"]): each for each in report["maps"]}
    counts = sorted(Counter(key for keys in KEYS for key in keys).items(), key=lambda item: (-item[1], item[0]))
    for name in ["tags", 'the "list"', "json", "inner.tags"]:
        assert [(key["key"], key["count"]) for key in maps[name]["keys"]] == counts
    assert maps["numbered"]["keys"][0] == {"key": "7", "count": ROWS}
    pays = dict.fromkeys(["tags", 'the "list"', "json"], True)
    pays_not = dict.fromkeys(["inner.tags", "numbered", "unique", "single"], False)
    assert {name: each["shredding_pays"] for name, each in maps.items()} == pays | pays_not


def test_the_report_for_people(inspect):
    text = inspect("events", "--files", 1, "--keys", 40)
    for part in ["main.events: 1,200 rows", "and 1 more (--files 0", "tags: 30 keys", "Shredding would pay: 29 keys"]:
        assert part in text
    assert "\x1b" not in text
    assert "Shredded already, in up to 29 slots" in inspect("o'dd.fast", "--rows", 10)
    assert "VARIANT" in inspect("typed")
    assert "behind the view" in inspect("recent")
    assert 'did you mean "events"' in inspect("event", fails=True)


def test_storage_in_sql(server):
    assert rows(server, "select sum(row_count) from table_files('events')") == [(ROWS,)]
    sql = "select column_name, files, slots from table_columns('o''dd', 'fast') where shredded_files > 0"
    assert rows(server, sql) == [("tags", 2, 29)]
    assert "lies in files" in failure(server, "from table_files('every')")
    assert "constant text" in failure(server, "from table_files(1)")
