"""`flightd shred`: what it writes, what it refuses, and what it leaves behind when it is killed."""

import base64
import datetime as dt
import json
import os
import random
import shutil
import string
import struct
import subprocess
import time
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness import FULL, Server, assert_same, program
from lakes import rows, run_writer, values, write
from shredding import TEXT_MAP, Layout, contents, shred

FORMATS = ["parquet", "paimon"]
Z85 = string.digits + string.ascii_letters + ".-:+=^!/*?&<>()[]{}@%$#"


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("shred")


@pytest.fixture(scope="module")
def server(lake):
    with Server(lake, "--metadata-ttl", "0s") as running:
        yield running


def tags(i):
    if i % 17 < 2:
        return [None, []][i % 17]
    own = [[("http.path", f"/{i % 7}"), ("http.status", None)], [("db.name", "é"), ("db.rows", str(i))]][i % 2]
    return sorted([("host", f"h{i % 5}"), *own, *([("rare", "x")] if i == 20 else [])])


def events(first, count=60):
    ids = range(first, first + count)
    return pa.table(
        {
            "id": ids,
            "tags": pa.array(map(tags, ids), TEXT_MAP),
            "at": [dt.datetime(2024, 1, 1, tzinfo=dt.UTC) + dt.timedelta(microseconds=999_983 * i) for i in ids],
            "price": pa.array([Decimal(i - 30) / 4 for i in ids], pa.decimal128(30, 2)),
            "small": pa.array([Decimal(-i) / 4 for i in ids], pa.decimal128(7, 2)),
            "note": [None if i % 3 else "né" * (i % 50) for i in ids],
            "ratio": pa.array([i / -8 for i in ids], pa.float32()),
            "nested": [{"list": [i, None], "flag": i % 2 == 0} for i in ids],
        }
    )


def test_rows_keep_their_order_partitions_and_columns(lake, server):
    folders = ["day=2024-01-02/kind=a%2Fb", "day=2024-01-02/kind=007", "day=__HIVE_DEFAULT_PARTITION__/kind=c d"]
    for n, folder in enumerate(folders):
        write(lake / "hive" / folder / "b.parquet", events(200 * n), row_group_size=25)
        write(lake / "hive" / folder / "a", events(200 * n + 100))
    write(lake / "hive" / folders[0] / "none.parquet", events(0).slice(0, 0))
    before = contents(lake / "hive")

    report = shred(lake, "hive", "Hive_2", "--column", "TAGS")
    assert "360 rows" in report
    assert "Size before" in report
    assert "Size after" in report
    assert contents(lake / "hive") == before
    assert_same(server.query("from hive_2"), server.query("from hive"), ordered=True)
    assert values(server, "select tags['db.rows'] from hive_2 where id in (3, 4)") == ["3", None]
    assert {str(path.parent.relative_to(lake / "Hive_2")) for path in lake.glob("Hive_2/*/*/*")} == set(folders)
    group = pq.read_metadata(lake / "Hive_2" / folders[0] / "b.parquet").row_group(0)
    for chunk in map(group.column, range(group.num_columns)):
        assert chunk.has_offset_index
        assert chunk.has_column_index
        assert chunk.statistics.has_null_count
    assert (group.column(0).statistics.min, group.column(0).statistics.max) == (0, 59)


def test_progress_goes_to_standard_error_and_ends_complete(tmp_path):
    write(tmp_path / "t.parquet", events(0, 1200))
    command = [program(), "shred", "--lake", tmp_path, "t", "u", "--column", "tags"]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    assert done.stderr.splitlines()[-1].startswith("100%, 1,200 of 1,200 rows")


def test_slots_are_chosen_from_the_data(lake):
    write(lake / "slots.parquet", events(0, 3000))

    def layout(target, *flags):
        shred(lake, "slots", target, "--column", "tags", *flags)
        return Layout.of(lake / target / "slots.parquet", "tags")

    wide = layout("slots_wide")
    assert (wide.width, sorted(wide.slots.values()), wide.overflowing) == (5, [[0], [1], [2], [3], [4]], {"rare"})
    narrow = layout("slots_narrow", "--max-columns", 3)
    assert (narrow.width, narrow.slots["host"], narrow.overflowing) == (3, [0], {"rare"})
    assert narrow.slots["http.path"] in (narrow.slots["db.name"], narrow.slots["db.rows"])
    pinned = layout("slots_pinned", "--max-columns", 2, "--key", "rare", "--key", "db.rows")
    assert (pinned.width, set(pinned.slots)) == (2, {"rare", "db.rows"})


def test_lists_and_json_become_maps(lake, server):
    documents = [
        '{"a": "x", "n": 1.50, "o": {"p": [true, null]}, "z": null}',
        ' {"\\u00e9": "\\"q\\"\\n"} ',
        "{}",
        "null",
        None,
    ]
    entries = [[{"Value": 2, "Key": "b"}, {"Value": None, "Key": "a"}], [], None, [{"Value": 1, "Key": "b"}], None]
    write(lake / "otel.parquet", {"json": documents, "entries": entries})
    shred(lake, "otel", "otel_2", "--column", "entries", "--column", "json")
    assert rows(server, "select json['n'], entries['b'] from otel_2")[0] == ("1.5", 2)
    assert server.query("from otel_2").to_pydict() == {
        "json": [[("a", "x"), ("n", "1.5"), ("o", '{"p":[true,null]}'), ("z", None)], [("é", '"q"\n')], [], None, None],
        "entries": [[("a", None), ("b", 2)], [], None, [("b", 1)], None],
    }


def test_variants_stay_variants(lake, server):
    documents = [
        {"b": [1, -129, 70_000, -(2**40), 1.5, None, True, False], "a": {"b": "x" * 70, "é": {}}},
        {f"k{n}": ["long" * 80] for n in range(300)},
        "text",
        None,
    ]
    typed = "{'d': date '2024-01-02', 't': timestamp '2024-01-02 03:04:05.678', 'n': 1.25, 'w': 1e25::decimal(38, 3)}"
    selects = [f"select {n} as id, ?::json::variant as v" for n in range(4)] + [f"select 4, {typed}::variant"]
    sql = f"select *, map {{'k': id}} as m from ({' union all '.join(selects)})"
    duckdb.execute(f"copy ({sql}) to '{lake}/variants.parquet'", [d and json.dumps(d) for d in documents])
    shred(lake, "variants", "variants_2", "--column", "m")
    assert_same(server.query("from variants_2"), server.query("from variants"), ordered=True)
    read = "select typeof(v), v::json, variant_typeof(v.t) from '{}' order by id"
    got, want = (
        duckdb.sql(read.format(lake / path)).fetchall() for path in ["variants_2/*.parquet", "variants.parquet"]
    )
    assert [(a, b and json.loads(b), c) for a, b, c in got] == [(a, b and json.loads(b), c) for a, b, c in want]


def test_pypaimon_reads_the_same_maps(lake, server, tmp_path):
    def add(n, folder):
        write(lake / "for_paimon" / folder / f"{n}.parquet", events(100 * n))

    add(0, "day=2024-01-02/hour=2024-01-02 03:00:00/kind=a%2Fb")
    add(1, "day=__HIVE_DEFAULT_PARTITION__/hour=2024-01-02 03:04:05.120/kind=a long name")
    shred(lake, "for_paimon", "paimon.t", "--column", "tags", "--format", "paimon", "--max-columns", 2)
    add(2, "day=2024-01-02/hour=2024-01-02 03:00:00/kind=c")
    shred(lake, "for_paimon", "paimon.t", "--update")
    run_writer("read_paimon.py", lake, tmp_path, "paimon.t", "paimon.t=id:205", "paimon.t=kind:a long name")

    def read(request):
        table = pa.ipc.open_stream(tmp_path / f"{request}.arrow").read_all()
        ordered = [entries and sorted(entries) for entries in table["tags"].to_pylist()]
        return table.set_column(1, "tags", pa.array(ordered, TEXT_MAP))

    assert_same(read("paimon.t"), server.query("from for_paimon"))
    assert_same(read("paimon.t=id:205"), server.query("from for_paimon where id = 205"))
    assert_same(read("paimon.t=kind:a long name"), server.query("from for_paimon where id // 100 = 1"))
    assert_same(server.query("from paimon.t"), server.query("from for_paimon order by id"), ordered=True)
    assert json.loads((lake / "paimon.db/t/schema/schema-0").read_text())["partitionKeys"] == ["day", "hour", "kind"]


@pytest.mark.parametrize("form", FORMATS)
def test_a_delta_source_keeps_its_partition_types_and_loses_its_deleted_rows(lake, server, form):
    source, log = lake / f"delta_{form}", []
    kinds = {"id": "long", "n": "integer", "code": "string", "json": "string"}
    fields = [{"name": name, "type": kind, "nullable": True, "metadata": {}} for name, kind in kinds.items()]
    schema = json.dumps({"type": "struct", "fields": fields})
    features = {"readerFeatures": ["deletionVectors"], "writerFeatures": ["deletionVectors"]}
    log.append({"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, **features}})
    log.append(
        {"metaData": {"format": {"provider": "parquet"}, "schemaString": schema, "partitionColumns": ["n", "code"]}}
    )
    for n, code in enumerate(["12", "a/b", None]):
        file = write(source / f"{n}.parquet", {"id": range(30), "json": [f'{{"k": {i}}}' for i in range(30)]})
        log.append(
            {"add": {"path": file.name, "size": file.stat().st_size, "partitionValues": {"n": str(n), "code": code}}}
        )
    log[-1]["add"]["deletionVector"] = inline_deletions([3, 4, 29])
    (source / "_delta_log").mkdir()
    (source / f"_delta_log/{0:020}.json").write_text("\n".join(map(json.dumps, log)))

    assert "87 rows" in shred(lake, source.name, f"from_delta_{form}", "--column", "json", "--format", form)
    want = server.query(f"select id, n, code, json ->> 'k' from {source.name}")
    assert_same(server.query(f"select id, n, code, json['k'] from from_delta_{form}"), want, ordered=True)
    assert (lake / f"from_delta_{form}/n=1/code=a%2Fb").is_dir()


def inline_deletions(positions):
    """A deletion vector of few rows: one Roaring bitmap with one array, in Z85."""
    data = struct.pack(f"<IQIIIHHI{len(positions)}H", 1681511377, 1, 0, 12346, 1, 0, len(positions) - 1, 16, *positions)
    alphabets = base64.b85encode(b"".join(n.to_bytes(4) for n in range(85)))[4::5].decode(), Z85
    text = base64.b85encode(data, pad=True).decode().translate(str.maketrans(*alphabets))
    return {"storageType": "i", "pathOrInlineDv": text, "sizeInBytes": len(data), "cardinality": len(positions)}


@pytest.mark.parametrize("form", FORMATS)
def test_update_adds_only_new_files(lake, server, form):
    source, target = f"growing_{form}", f"grown_{form}"
    first = write(lake / source / "k=1/a.parquet", events(0))
    shred(lake, source, target, "--column", "tags", "--format", form, "--key", "rare", "--update")
    before = contents(lake / target)
    os.utime(first, (1, 1))
    assert "up to date" in shred(lake, source, target, "--update")
    assert contents(lake / target) == before

    write(lake / source / "k=1/b.parquet", events(100))
    write(lake / source / "k=2/a.parquet", events(200))
    assert "120 rows" in shred(lake, source, target, "--update", "--column", "tags")
    after = contents(lake / target)
    assert all(after[path] == data for path, data in before.items() if path.suffix == ".parquet")
    assert_same(server.query(f"from {target}"), server.query(f"from {source}"), ordered=True)

    newest = write(lake / source / "k=3/a.parquet", events(300))
    write(first, events(1))
    assert "k=1/a.parquet has changed" in shred(lake, source, target, "--update", fails=True)
    first.unlink()
    assert "--keep-removed" in shred(lake, source, target, "--update", fails=True)
    assert "shredded columns" in shred(lake, source, target, "--update", "--column", "note", fails=True)
    write(newest, events(300).append_column("extra", [range(60)]))
    if form == "paimon":
        assert "adding or moving columns" in shred(lake, source, target, "--update", "--keep-removed", fails=True)
        write(newest, events(300))
    assert contents(lake / target) == after
    shred(lake, source, target, "--update", "--keep-removed")
    assert values(server, f"select count(*) from {target} group by k order by k") == [120, 60, 60]
    write(lake / source / "k=4/a.parquet", events(400))
    assert "60 rows" in shred(lake, source, target, "--update")


def test_update_notices_one_changed_value_and_a_changed_type(lake):
    def save(name, numbers):
        tags = pa.array([[("a", "b")]] * len(numbers), TEXT_MAP)
        return write(lake / "edited" / name, {"n": numbers, "tags": tags}, use_dictionary=False, compression="none")

    numbers = [0, 9] * 10_000
    before = save("a.parquet", numbers).read_bytes()
    shred(lake, "edited", "edited_fast", "--column", "tags")
    after = save("a.parquet", [1, *numbers[1:]]).read_bytes()
    assert after[1000:] == before[1000:]
    assert "a.parquet has changed" in shred(lake, "edited", "edited_fast", "--update", fails=True)
    save("a.parquet", numbers)
    save("b.parquet", [0.5])
    assert '"n" was BIGINT and is now DOUBLE' in shred(lake, "edited", "edited_fast", "--update", fails=True)


@pytest.fixture(scope="module")
def refusing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refusing")
    columns = {
        "tags": pa.array([[("a", "b")]] * 2, TEXT_MAP),
        "numbered": pa.array([[(1, "b")]] * 2, pa.map_(pa.int32(), pa.string())),
        "people": [[{"name": "a", "age": 1}]] * 2,
        "keyless": [[{"key": "a", "value": 1}], [{"key": None, "value": 2}]],
        "words": ["{}", "[1]"],
        "n": pa.array([1, 2], pa.uint8()),
    }
    write(folder / "t.parquet", columns)
    write(folder / "taken.parquet", columns)
    (folder / "empty").mkdir()
    shred(folder, "t", "done", "--column", "tags")
    return folder


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("t new --column n", 'column "n" is UTINYINT, which cannot be shredded'),
        ("t new --column numbered", "is MAP(INTEGER, VARCHAR), which cannot be shredded"),
        ("t new --column people", "cannot be shredded"),
        ("t new --column keyless", 't.parquet, row 2, column "keyless": an entry has no key'),
        ("t new --column words", 't.parquet, row 2, column "words": "[1]" is not a JSON object'),
        ("t new --column tag", 'did you mean "tags"'),
        ("t new", "--column"),
        ("t new --update", "--column"),
        ("tt new --column tags", 'unknown table "tt"'),
        ("t T --column tags", "the target is the source"),
        ("t TAKEN --column tags --update", "never overwrites"),
        ("t empty --column tags", "never overwrites"),
        ("t done --column tags", "add --update"),
        ("taken done --update", "shredded from main.t, not from main.taken"),
        ("t done --update --format paimon", "has the format parquet"),
        ("t ../out --column tags", "cannot name a table"),
        ("t _hidden --column tags", "cannot name a table"),
        ("t new --column tags --max-columns 0", "from 1 to 4096"),
        ("t new --column tags --max-columns 1 --key a --key b", "2 keys are pinned"),
        ("t new --column tags --format orc", 'unknown format "orc"'),
        ("t new --column tags --codec lzo", 'unknown codec "lzo"'),
        ("t s.new --column tags --format paimon", 'column "n": unsupported: the type UTINYINT in a Paimon table'),
    ],
)
def test_a_refusal_leaves_nothing(refusing, arguments, message):
    before = contents(refusing)
    assert message in shred(refusing, *arguments.split(), fails=True)
    assert contents(refusing) == before


def test_a_million_distinct_keys_take_bounded_memory(lake, server):
    entries = np.arange(1_250_000)
    keys = pa.array(np.where(entries % 5 == 0, -1, entries)).cast(pa.string())
    maps = pa.MapArray.from_arrays(np.arange(0, len(keys) + 1, 5), keys, entries % 5)
    write(lake / "million.parquet", {"id": np.arange(len(maps)), "tags": maps})
    flags = ["--column", "tags", "--memory-limit", "200MiB", "--threads", "2"]
    command = [program(), "shred", "--lake", lake, "million", "million_2", *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        peak = 0
        while process.poll() is None:
            with open(f"/proc/{process.pid}/status") as status:
                peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            time.sleep(0.02)
    assert process.returncode == 0
    assert peak < 400 << 10
    assert len(list(lake.glob("million_2/*.parquet"))) > 5
    assert values(server, "select id from million_2") == list(range(250_000))
    assert rows(server, "select id, tags['-1'] from million_2 where tags['1000004'] = 4") == [(200_000, 0)]


@pytest.mark.parametrize("form", FORMATS)
def test_a_killed_run_leaves_the_target_whole_or_as_it_was(tmp_path, serve, form):
    rng, server = random.Random(8), serve(tmp_path, "--metadata-ttl", "0s")
    command = [
        program(),
        "shred",
        "--lake",
        tmp_path,
        "source",
        "target",
        "--column=tags",
        f"--format={form}",
        "--update",
    ]
    part = write(tmp_path / "_part.parquet", events(0, 2000))

    def target_files():
        listed = values(server, "select table_name from information_schema.tables")
        assert set(listed) <= {"source", "target"}
        return values(server, "select count(*) / 2000 from (select tags from target)")[0] if "target" in listed else 0

    whole, seconds = 0, 0.0
    for attempt in range(40 if FULL else 8):
        if attempt % 4 == 0:
            shutil.rmtree(tmp_path / "target", ignore_errors=True)
            shutil.rmtree(tmp_path / "source", ignore_errors=True)
            whole = 0
        for n in range(4):
            (tmp_path / f"source/k={n}").mkdir(parents=True, exist_ok=True)
            shutil.copy(part, tmp_path / f"source/k={n}/{attempt}.parquet")
        files = len(list(tmp_path.glob("source/*/*")))
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            # Writing begins with the hidden folder. The first run shows how long it takes.
            while process.poll() is None and not list(tmp_path.glob(".shredding-*")):
                time.sleep(0.001)
            began = time.monotonic()
            if attempt > 0:
                time.sleep(rng.uniform(0, seconds))
                process.kill()
        seconds = seconds or time.monotonic() - began
        assert target_files() in (whole, files)
        if attempt % 2:
            subprocess.run(command, check=True, capture_output=True)
            assert target_files() == files
            assert not list(tmp_path.glob(".*"))
        whole = target_files()
