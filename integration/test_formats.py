"""Delta, Iceberg and Paimon tables: from other projects' collections, and from the real writers."""

import contextlib
import csv
import datetime as dt
import gzip
import json
import os
import shutil
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import flight

from harness import Server, assert_same, open_oracle, shared
from lakes import configured, failure, files_opened, history, rows, run_writer, ticket_for, values, work, write
from rest_catalog import RestCatalog

EVOLVING = ["delta_plain", "delta_partitioned", "iceberg_v1", "iceberg_v2", "paimon.plain", "paimon.partitioned"]
HIDDEN = {
    "hidden_bucket": "id in (3, 11)",
    "hidden_text_bucket": f"name = '{'long ' * 10}0007'",
    "hidden_truncate": "id between 9 and 9",
    "hidden_month": "day >= date '2024-03-01'",
    "hidden_hour": "ts < timestamptz '2024-02-28 03:30:01'",
    "hidden_decimal": "price = -8.75",
}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    for script in ["write_delta.py", "write_iceberg.py", "write_paimon.py"]:
        run_writer(script, folder, folder / "_expected")
    return folder


@pytest.fixture(scope="module")
def server(lake):
    with Server(lake, *configured(lake, f'signing_key = "{"k" * 40}"')) as running:
        yield running


@pytest.fixture(scope="module")
def replica(lake, server):
    with Server(lake, "--config", str(lake / "_flightd.toml")) as running:
        yield running


@pytest.fixture
def copy_of(lake, request):
    """Copies a table for this test to change, and returns its name and folder."""

    def copy(table):
        name = "".join(c if c.isalnum() else "_" for c in request.node.name)
        return name, shutil.copytree(lake / table.replace(".", ".db/"), lake / name)

    return copy


def newest(lake, table):
    return history(lake / "_expected", table)[-1].contents


@pytest.mark.parametrize("table", [*EVOLVING, "iceberg_deletes", "iceberg_imported"])
def test_every_version_reads_as_its_writer_read_it(lake, server, table):
    for commit in history(lake / "_expected", table):
        for at in [f"version => {commit.version}", f"timestamp => timestamptz '{commit.time}'"]:
            got = server.query(f"from {table} at ({at})")
            assert got.column_names == commit.contents.column_names
            assert_same(got, commit.contents)
    assert_same(server.query(f"from {table}"), commit.contents)
    assert values(server, f"select count(*) from {table}") == [len(commit.contents)]


@pytest.mark.parametrize("table", EVOLVING)
def test_filters_agree_with_duckdb(lake, server, table):
    oracle = open_oracle()
    oracle.register("arrow", newest(lake, table))
    oracle.execute("create table t as from arrow")
    for condition in [
        "id = 13",
        "id > 29 or id < 1",
        "kind is null",
        "kind = 'a/b c%41'",
        "day = date '2024-02-29'",
        "ts >= timestamptz '2024-02-29 19:30:00.123456'",
        "price <= -10",
        "f > 100",
        "f is null",
        "s.a = 19",
        "s.a is null",
        "tags['k'] = 'v1'",
    ]:
        sql = "select id, tags['k'] from {} where " + condition
        assert_same(server.query(sql.format(table)), oracle.sql(sql.format("t")).to_arrow_table())


@pytest.mark.parametrize("table", EVOLVING)
def test_files_are_skipped_before_they_are_opened(server, copy_of, table):
    name, folder = copy_of(table)
    (needed,) = values(server, f"select filename from {name} where id = 31")
    for path in folder.rglob("*.parquet"):
        if str(path) != needed and "_delta_log" not in str(path):
            path.unlink()
    assert values(server, f"select id from {name} where id = 31") == [31]
    assert files_opened(server, f"from {name} where id = 31") == 1


@pytest.mark.parametrize("table", HIDDEN)
def test_hidden_partitions_prune(lake, server, table):
    oracle = open_oracle()
    oracle.register(table, newest(lake, table))
    sql = f"select id, price from {table} where {HIDDEN[table]}"
    assert_same(server.query(sql), oracle.sql(sql).to_arrow_table())
    scan = work(server, sql)
    assert scan["bytes_skipped_by"]["partitions"] > 0 and scan["files"] - scan["files_skipped"] <= 2


def test_deletes_hold_under_filters_limits_and_counts(lake, server):
    ids = sorted(newest(lake, "iceberg_deletes")["id"].to_pylist())
    assert values(server, "select id from iceberg_deletes order by id limit 3") == ids[:3]
    assert values(server, "select count(*) from iceberg_deletes where part = 'b' and added = 7") == [2]


@pytest.mark.parametrize("table", ["iceberg_empty", "paimon.empty"])
def test_a_table_that_was_never_written_has_columns(server, table):
    assert server.query(f"select id, name from {table}").shape == (0, 2)


@pytest.mark.parametrize("table", ["delta_plain", "iceberg_v2", "paimon.plain"])
def test_a_state_that_never_was_is_named(server, table):
    assert "999" in failure(server, f"from {table} at (version => 999)")
    assert "2001-01-01" in failure(server, f"from {table} at (timestamp => timestamp '2001-01-01')")


# The files that make a commit visible, and those of the log that need not be read twice.
LOGS = {
    "delta_plain": ("_delta_log/*.json", "_delta_log/*[0-3].*"),
    "iceberg_v2": ("metadata/*.metadata.json", "metadata/*-m[0-9].avro"),
    "paimon.plain": ("snapshot/snapshot-*", "manifest/manifest-????????-*"),
}


@pytest.mark.parametrize("table", LOGS)
def test_a_commit_shows_at_once_but_not_to_an_earlier_ticket(lake, server, replica, copy_of, table):
    name, folder = copy_of(table)
    before, after = history(lake / "_expected", table)[-2:]
    last = max(folder.glob(LOGS[table][0]))
    aside = last.rename(folder / "_aside")
    ticket = ticket_for(server, f"from {name}")
    aside.rename(last)
    for each in (replica, server):
        assert_same(each.query(f"from {name}"), after.contents)
        assert_same(each.client.do_get(ticket).read_all(), before.contents)


@pytest.mark.parametrize("table", LOGS)
def test_only_the_new_part_of_the_log_is_read(lake, server, replica, copy_of, table):
    name, folder = copy_of(table)
    commits, old = (sorted(folder.glob(pattern), key=os.path.getmtime) for pattern in LOGS[table])
    aside = commits[-1].rename(folder / "_aside")
    server.query(f"from {name}")
    for path in old:
        if path.stat().st_mtime <= commits[-2].stat().st_mtime:
            path.write_bytes(b"damaged")
    aside.rename(commits[-1])
    assert_same(server.query(f"from {name}"), newest(lake, table))
    assert name in failure(replica, f"from {name}")


def test_a_replica_serves_a_folders_ticket_or_calls_it_stale(lake, server, replica):
    first = write(lake / "folder/a.parquet", {"x": [1]})
    os.utime(first, (1e9, 1e9))
    ticket = ticket_for(server, "from folder")
    write(lake / "folder/b.parquet", {"x": [2]})
    assert replica.client.do_get(ticket).read_all()["x"].to_pylist() == [1]
    ticket = ticket_for(server, "from folder")
    first.unlink()
    with pytest.raises(flight.FlightError, match="has changed since the query was planned"):
        replica.client.do_get(ticket).read_all()


@pytest.mark.parametrize(
    ("table", "pattern", "change"),
    [
        ("delta_plain", "_delta_log/*4.json", "remove"),
        ("delta_plain", "_delta_log/*5.json", "cut"),
        ("delta_plain", "_delta_log/*.checkpoint.parquet", "cut"),
        ("iceberg_v2", "metadata/*.metadata.json", "cut"),
        ("iceberg_deletes", "metadata/106.avro", "cut"),
        ("iceberg_deletes", "data/*.puffin", "flip"),
        ("iceberg_deletes", "data/101.parquet", "remove"),
        ("iceberg_imported", "metadata/*-m0.avro", "cut"),
        ("iceberg_imported", "old.parquet", "remove"),
        ("paimon.plain", "snapshot/snapshot-5", "cut"),
        ("paimon.plain", "schema/schema-0", "remove"),
    ],
)
def test_damage_names_the_table_and_the_object(server, copy_of, table, pattern, change):
    name, folder = copy_of(table)
    path = max(folder.glob(pattern))
    data = path.read_bytes()
    if change == "remove":
        path.unlink()
    else:
        path.write_bytes(data[: len(data) // 2 + 1] if change == "cut" else data[:30] + b"\xff" + data[31:])
    message = failure(server, f"from {name}")
    assert f"table main.{name}" in message and path.name in message


def test_missing_features_are_refused_by_name(lake, server):
    write(lake / "hudi/p/a.parquet", {"x": [1]})
    (lake / "hudi/.hoodie").mkdir()
    shutil.copytree(lake / "iceberg_imported", lake / "around/inner")
    assert "Hudi" in failure(server, "from hudi")
    assert "ORC" in failure(server, "from paimon.orc")
    assert "Iceberg table" in failure(server, "from around")
    assert "time travel" in failure(server, "from around at (version => 1)")


def test_a_folder_that_becomes_a_table_is_no_longer_read_plainly(lake, server, copy_of):
    name, folder = copy_of("delta_plain")
    (folder / "_delta_log").rename(folder / "_aside")
    assert values(server, f"select count(*) from {name}")[0] > len(newest(lake, "delta_plain"))
    (folder / "_aside").rename(folder / "_delta_log")
    assert_same(server.query(f"from {name}"), newest(lake, "delta_plain"))


def test_iceberg_from_one_metadata_file(lake, serve, copy_of):
    name, folder = copy_of("iceberg_v2")
    packed = folder / "metadata/old.gz.metadata.json"
    packed.write_bytes(gzip.compress(next(folder.glob("metadata/00001-*")).read_bytes()))
    assert_same(serve(packed).query(f"from {name}"), history(lake / "_expected", "iceberg_v2")[0].contents)


def test_an_iceberg_commit_that_failed_is_not_the_newest(lake, server, copy_of):
    """Before it is renamed, a file system table's next metadata file is named by a UUID alone."""
    name, folder = copy_of("iceberg_v2")
    first = next(folder.glob("metadata/00001-*"))
    shutil.copy(first, first.with_name("12345678-90ab-4cde-8f01-234567890abc.metadata.json"))
    assert_same(server.query(f"from {name}"), newest(lake, "iceberg_v2"))


@contextlib.contextmanager
def iceberg_metadata(folder):
    """A table's newest metadata, to change."""
    path = max(folder.glob("metadata/*.metadata.json"))
    metadata = json.loads(path.read_text())
    yield metadata
    path.write_text(json.dumps(metadata))


def test_iceberg_columns_without_a_mapped_name_are_null_in_imported_files(server, copy_of):
    name, folder = copy_of("iceberg_imported")
    with iceberg_metadata(folder) as metadata:
        mapping = [{"field-id": 1, "names": []}, {"names": ["id"]}, {"field-id": 2, "names": ["name"]}]
        metadata["properties"]["schema.name-mapping.default"] = json.dumps(mapping)
    assert rows(server, f"select count(title), count(id), min(id) from {name}") == [(10, 5, 5)]


def test_an_unknown_iceberg_column_is_null_whatever_is_stored(server, copy_of):
    name, folder = copy_of("iceberg_imported")
    with iceberg_metadata(folder) as metadata:
        metadata["format-version"], metadata["schemas"][-1]["fields"][1]["type"] = 3, "unknown"
    assert values(server, f"select title from {name} where title is null") == [None] * 10


def test_an_iceberg_default_is_null_where_its_struct_is(server, copy_of):
    name, folder = copy_of("iceberg_v2")
    with iceberg_metadata(folder) as metadata:
        [struct] = (each["type"] for each in metadata["schemas"][-1]["fields"] if each["name"] == "s")
        struct["fields"].append({"id": 99, "name": "z", "type": "int", "required": False, "initial-default": 9})
    assert rows(server, f"select id, s.z from {name} where id in (3, 4) order by id") == [(3, None), (4, 9)]
    assert values(server, f"select id from {name} where s.z is null") == [3]


def test_an_iceberg_transform_may_list_its_sources(lake, server, copy_of):
    name, folder = copy_of("hidden_bucket")
    with iceberg_metadata(folder) as metadata:
        [field] = metadata["partition-specs"][-1]["fields"]
        field["source-ids"] = [field.pop("source-id")]
    assert files_opened(server, f"from {name} where id = 3") == 1
    with iceberg_metadata(folder) as metadata:  # 0 is a field's id like any other
        metadata["partition-specs"][-1]["fields"][0]["source-ids"] = [1, 2]
        metadata["schemas"][-1]["fields"].append({"id": 0, "name": "zero", "type": "int", "initial-default": 3})
    assert values(server, f"select count(*) from {name} where zero = 3") == [20]


def test_iceberg_time_travel_names_a_missing_snapshot_log(server, copy_of):
    name, folder = copy_of("iceberg_v2")
    with iceberg_metadata(folder) as metadata:
        del metadata["snapshot-log"]
    assert "no snapshot-log" in failure(server, f"from {name} at (timestamp => now())")


def test_a_loose_metadata_file_allows_only_its_own_folder(serve, tmp_path, lake):
    metadata = json.loads(max(lake.glob("iceberg_imported/metadata/*.metadata.json")).read_text())
    metadata["snapshots"][-1]["manifest-list"] = str(tmp_path / "beside.avro")
    (tmp_path / "t").mkdir()
    (tmp_path / "t/loose.metadata.json").write_text(json.dumps(metadata))
    assert "beside.avro lies outside the places" in failure(serve(tmp_path / "t/loose.metadata.json"), "from t")


def test_iceberg_from_a_rest_catalog(lake, serve, tmp_path):
    tables = {
        ("a",): {"t/1": lake / "iceberg_v2", "u": lake / "iceberg_deletes"},
        ("a", "b"): {"v": lake / "iceberg_v1"},
    }
    with RestCatalog(tables, "me:secret") as catalog:
        toml = f'[[iceberg_catalogs]]\nuri = "{catalog.uri}"\nwarehouse = "{lake}/iceberg_v2"\ncredential = "me:'
        server = serve(tmp_path, *configured(tmp_path, f'allow = ["{lake}/iceberg_v1"]\n{toml}secret"'))
        assert_same(server.query('from a."t/1"'), newest(lake, "iceberg_v2"))
        catalog.expire_tokens()
        assert_same(server.query('from "a.b".v'), newest(lake, "iceberg_v1"))
        assert "outside the places" in failure(server, "from a.u")
        write(tmp_path / "local.parquet", {"x": [1]})
        refused = serve(tmp_path, *configured(tmp_path, f'{toml}wrong"'))
        assert values(refused, "from local") == [1] and "401" in refused.output()


def write_log(folder, version, *actions):
    path = folder / f"_delta_log/{version:020}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(json.dumps, actions)))


def metadata(columns, features=(), for_writers=(), **configuration):
    """The protocol and metaData actions for columns given as name: (type, metadata)."""
    fields = [{"name": n, "type": t, "nullable": True, "metadata": m} for n, (t, m) in columns.items()]
    schema = json.dumps({"type": "struct", "fields": fields})
    about = {"id": "t", "format": {"provider": "parquet"}, "schemaString": schema, "configuration": configuration}
    protocol = {"minReaderVersion": 3, "readerFeatures": features, "writerFeatures": [*features, *for_writers]}
    return {"protocol": protocol}, {"metaData": about}


def add(path, stats=None, **more):
    return {"add": {"path": path.name, "size": path.stat().st_size, "stats": json.dumps(stats)} | more}


def test_delta_type_widening(lake, server):
    narrow = {
        "i": pa.array([1], pa.int8()),
        "f": pa.array([0.1], pa.float32()),
        "d": pa.array([2], pa.int32()),
        "t": [dt.date(2024, 1, 2)],
    }
    bounds = {"i": 1, "f": 0.1, "d": 2, "t": "2024-01-02"}
    old = add(write(lake / "widened/a.parquet", narrow), {"numRecords": 1, "minValues": bounds, "maxValues": bounds})
    types = {"i": "long", "f": "double", "d": "decimal(12,2)", "t": "timestamp_ntz"}
    columns = {name: (kind, {"delta.typeChanges": []}) for name, kind in types.items()}
    write_log(lake / "widened", 0, *metadata(columns, ["typeWidening", "timestampNtz"]), old)
    want = [(1, narrow["f"][0].as_py(), Decimal("2.00"), dt.datetime(2024, 1, 2))]
    assert rows(server, "from widened where f > 0.1 and d = 2 and t = timestamp '2024-01-02'") == want


@pytest.mark.parametrize(
    ("stored", "before", "after", "is_listed"),
    [
        (pa.int8(), "byte", "short", True),
        (pa.int16(), "short", "double", True),
        (pa.int8(), "byte", "decimal(11,1)", True),
        (pa.int64(), "long", "decimal(20,0)", True),
        (pa.decimal128(6, 2), "decimal(6,2)", "decimal(20, 4)", True),
        (pa.int64(), "long", "double", False),
        (pa.int64(), "long", "integer", False),
        (pa.int32(), "integer", "decimal(10,1)", False),
        (pa.int32(), "integer", "string", False),
        (pa.decimal128(6, 2), "decimal(6,2)", "decimal(7,4)", False),
    ],
)
def test_only_the_protocols_type_changes_are_read(lake, server, tmp_path, stored, before, after, is_listed):
    path = write(lake / tmp_path.name / "a.parquet", {"x": pa.array([[7]], pa.list_(stored))})
    changes = {"delta.typeChanges": [{"fromType": before, "toType": after, "fieldPath": "element"}]}
    columns = {"x": ({"type": "array", "elementType": after}, changes)}
    write_log(path.parent, 0, *metadata(columns, ["typeWidening"]), add(path))
    if is_listed:
        assert values(server, f"from {tmp_path.name}") == [[7]]
    else:
        assert f'type change from "{before}" to "{after}"' in failure(server, f"from {tmp_path.name}").replace("\\", "")


@pytest.mark.parametrize("scheme", ["file:", "file://"])
def test_a_delta_file_is_removed_under_another_spelling(lake, server, tmp_path, scheme):
    gone, kept = (write(lake / tmp_path.name / f"{x} a.parquet", {"x": [x]}) for x in (1, 2))
    uri = str(gone).replace(" ", "%20")
    write_log(gone.parent, 0, *metadata({"x": ("long", {})}), {"add": add(gone)["add"] | {"path": uri}}, add(kept))
    write_log(gone.parent, 1, {"remove": {"path": scheme + uri}})
    assert values(server, f"from {tmp_path.name}") == [2]


def test_delta_partition_values_as_java_spells_them(lake, server):
    cases = {
        "a": ("decimal(38,18)", "0E-18", "a = 0"),
        "b": ("double", "-Infinity", "b = '-inf'::double"),
        "c": ("float", "1.0E10", "c = 1e10"),
        "d": ("date", "+10000-01-01", "d = date '9999-12-31' + 1"),
        "e": ("timestamp", "+10000-01-01T00:00:00.123456Z", "epoch_us(e) = 253402300800123456"),
        "f": ("string", "+1", "f = '+1'"),
    }
    protocol, about = metadata({"x": ("long", {})} | {name: (kind, {}) for name, (kind, _, _) in cases.items()})
    about["metaData"]["partitionColumns"] = list(cases)
    path = write(lake / "spelt/a.parquet", {"x": [1]})
    write_log(path.parent, 0, protocol, about, add(path, partitionValues={n: case[1] for n, case in cases.items()}))
    for _, _, condition in cases.values():
        assert values(server, f"select x from spelt where {condition}") == [1]


def test_delta_time_travel_does_not_stop_at_a_gap(lake, server, copy_of):
    name, folder = copy_of("delta_plain")
    (folder / f"_delta_log/{2:020}.json").unlink()  # the checkpoint is of version 3
    commits = history(lake / "_expected", "delta_plain")
    at = f"from {name} at (timestamp => timestamptz '{{}}')"
    for version in 0, 3, 5:
        assert_same(server.query(at.format(commits[version].time)), commits[version].contents)
    assert f"{2:020}.json" in failure(server, at.format(commits[2].time))


def test_delta_in_commit_timestamps_need_their_feature(lake, server):
    path = write(lake / "unstamped/a.parquet", {"x": [1]})
    write_log(path.parent, 0, *metadata({"x": ("long", {})}, **{"delta.enableInCommitTimestamps": "true"}), add(path))
    assert values(server, "from unstamped at (timestamp => timestamp '2200-01-01')") == [1]


def test_delta_maxima_that_were_cut_lose_no_rows(lake, server):
    columns = {"ts": [dt.datetime(2024, 1, 1, 0, 0, 0, 999, dt.UTC)], "s": ["ab\U0001f600"]}
    bounds = {"ts": "2024-01-01T01:00:00.000+01:00", "s": "ab\ufffd"}
    file = add(write(lake / "cut/a.parquet", columns), {"numRecords": 1, "maxValues": bounds})
    write_log(lake / "cut", 0, *metadata({"ts": ("timestamp", {}), "s": ("string", {})}), file)
    assert len(rows(server, "from cut where ts = '2024-01-01 00:00:00.000999' and s = 'ab\U0001f600'")) == 1
    assert work(server, "from cut where ts > '2024-01-01 00:00:00.001'")["files_skipped"] == 1


def test_delta_in_commit_timestamps_and_inline_deletion_vectors(lake, server):
    path = write(lake / "stamped/a.parquet", {"x": range(32)})
    enabled = {"delta.enableInCommitTimestamps": "True"}
    header = metadata({"x": ("long", {})}, ["deletionVectors"], ["inCommitTimestamp"], **enabled)
    inline = "^Bg9^0rr910000000000iXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L"  # rows 3, 4, 7, 11, 18 and 29
    vector = {"storageType": "i", "pathOrInlineDv": inline, "sizeInBytes": 44, "cardinality": 6}
    write_log(path.parent, 0, {"commitInfo": {"inCommitTimestamp": 1000}}, *header, add(path))
    changes = add(path, deletionVector=vector), {"remove": {"path": path.name}}
    write_log(path.parent, 1, {"commitInfo": {"inCommitTimestamp": 2000}}, *changes)
    assert values(server, "from stamped at (timestamp => timestamp '1970-01-01 00:00:01.999')") == list(range(32))
    left = values(server, "from stamped at (timestamp => timestamp '1970-01-01 00:00:02')")
    assert set(range(32)) - set(left) == {3, 4, 7, 11, 18, 29}


def test_a_delta_table_that_is_made_anew_is_read_anew(lake, server):
    for x in (1, 2):
        shutil.rmtree(lake / "anew", ignore_errors=True)
        path = write(lake / f"anew/{x}.parquet", {"x": [x]})
        write_log(path.parent, 0, *metadata({"x": ("long", {})}), add(path))
        assert values(server, "from anew") == [x]


def test_delta_column_mapping_needs_its_feature(lake, server):
    path = write(lake / "unmapped/a.parquet", {"x": [1]})
    write_log(path.parent, 0, *metadata({"x": ("long", {})}, **{"delta.columnMapping.mode": "name"}), add(path))
    assert values(server, "from unmapped") == [1]


def test_an_unknown_delta_feature_is_refused_by_name(lake, server):
    write_log(lake / "future", 0, *metadata({"x": ("long", {})}, ["catalogManaged"]))
    assert "catalogManaged" in failure(server, "from future")


@pytest.mark.parametrize(
    "form", ["{}", "file://{}", "../../{.parent.name}/a.parquet", "%2E%2E/../{.parent.name}/a.parquet"]
)
def test_metadata_cannot_lead_outside_the_lake(lake, server, tmp_path, form):
    secret = write(tmp_path / "a.parquet", {"x": [1]})
    file = add(secret)
    file["add"]["path"] = form.format(secret)
    write_log(lake / tmp_path.name, 0, *metadata({"x": ("long", {})}), file)
    assert "outside the places that the configuration allows" in failure(server, f'from "{tmp_path.name}"')


def test_delta_kernel_golden_tables(serve, tmp_path):
    golden = shared("testdata/delta-kernel-rs")
    with (golden / "tables.tsv").open() as listing:
        tables = list(csv.DictReader(listing, delimiter="\t"))
    toml = "".join(f'[tables.{each["table"]}]\npath = "{golden / each["table"]}/delta"\n' for each in tables)
    server = serve(tmp_path, *configured(tmp_path, toml))
    for each in tables:
        name = each["table"]
        want = pq.read_table(list((golden / name).glob("expected/*.parquet")), coerce_int96_timestamp_unit="us")
        got = server.query(f'from "{name}" at (version => {each["version"]})')
        if name == "data-reader-partition-values":  # its expected timestamps are known to be wrong
            assert set(got["as_timestamp"].to_pylist()) == {None, dt.datetime(2021, 9, 8, 11, 11, 11, tzinfo=dt.UTC)}
            got, want = got.drop_columns("as_timestamp"), want.drop_columns("as_timestamp")
        assert_same(got.select(want.column_names), want, types=False)
        assert work(server, f'from "{name}"')["files"] == int(each["live_files"])
    mapped = 'select col1 from "dv-with-columnmapping" where col1 > 1000'
    assert files_opened(server, mapped) == 0
    whole, part = (
        f'select {c} from "table-with-columnmapping-mode-name"' for c in ["nested_struct", "nested_struct.aa"]
    )
    assert work(server, part)["bytes_read"] < work(server, whole)["bytes_read"]


def test_paimon_cpp_tables(serve):
    """The expected rows are those of each table's README."""
    server = serve(shared("testdata/paimon-cpp"))

    def select(columns, table, rest=""):
        return rows(server, f"select {columns} from {table}.{table} {rest}")

    assert select(
        "f1, f4::varchar, f5::varchar, f6", "append_complex_data", "where f3 < date '1970-01-01' order by f3"
    ) == [
        (20, "1899-01-01 00:59:20.001001001", "-123456789987654321.45678", b"bad"),
        (20, None, "0.00000", b"get"),
    ]
    assert select("count(*)", "append_complex_data") == [(8,)]
    assert select("count(*)", "append_complex_data", "at (version => 1)") == [(3,)]
    assert select("*", "append_table_with_alter_table", "where k in (16, 106) order by k") == [
        (0, 1, 16, 13, None, 15, None),
        (1, 1, 106, 103, 557, 105, 658),
    ]
    assert select(
        "f4::varchar, f3, f1, f2, f0, f6", "append_table_alter_table_with_cast", "where f3 in (120, 190)"
    ) == [
        ("1971-03-21 00:00:00", 120, "2024-11-26 06:38:56.021000021", Decimal("22.220"), False, None),
        ("2024-11-26 06:38:56.094000094", 190, "I'm strange", Decimal("-999.420"), False, 96),
    ]
    assert select("*", "append_with_bitmap", "where f2 is null") == [("Alice", 20, None, 18.1)]
    nanoseconds = "epoch_ns(ts_sec), epoch_ns(ts_nano), epoch_ns(ts_tz_milli), epoch_ns(ts_tz_nano)"
    assert select(nanoseconds, "append_with_multiple_ts_precision_and_timezone", "where ts_micro is not null") == [
        (10**9, 1, 2 * 10**6, 2)
    ]
    assert "primary keys" in failure(server, "from pk_09.pk_09")
