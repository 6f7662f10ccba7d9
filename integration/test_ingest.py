"""flightd ingest from files and standard input. DuckDB gives the expected rows, and reads the written files."""

import gzip
import json
import random
import resource
import signal
import subprocess

import duckdb
import polars
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

import substrait_plans as plans
from harness import assert_same, open_oracle, program

ORDERS = [
    {"id": 1, "tags": ["a", "b"], "items": [{"sku": "x", "qty": 2, "lots": [7, 8]}, {"sku": "y", "qty": 0}]},
    {"id": 2, "tags": ["c"], "items": [{"sku": "z", "qty": 1, "lots": [9]}]},
    {"id": 3, "tags": [], "items": []},
    {"id": 4, "tags": None, "items": None},
    {"id": 5},
]
ITEMS = "from __input__, unnest(items) as u(item)"
MANY = 60_000  # records, which fill more than one chunk


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def many(count=MANY):
    return [{"id": n, "n": n % 7, "pad": "x" * 40} for n in range(count)]


class Lake:
    """A lake whose table t is loaded."""

    def __init__(self, folder):
        self.folder, self.path, self.rejects = folder, folder / "lake", folder / "rejects"

    def file(self, content, name="input.jsonl"):
        (self.folder / name).write_bytes(content if isinstance(content, bytes) else lines(content))
        return self.folder / name

    def command(self, *arguments, table="t"):
        return [program(), "ingest", "--lake", self.path, "--threads", "2", table, *map(str, arguments)]

    def run(self, *arguments, stdin=b"", table="t", **options):
        command = self.command(*arguments, table=table)
        return subprocess.run(command, input=stdin, capture_output=True, timeout=300, **options)

    def load(self, *arguments, **options):
        """The records read, the rows written, the records without a row, and those rejected."""
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr.decode()
        counts = json.loads(done.stdout)
        return tuple(map(counts.get, ["records_read", "rows_written", "records_without_rows", "records_rejected"]))

    def refusal(self, *arguments, **options):
        """The message of a load that must fail and leave the lake's files as they were."""
        before = self.files()
        done = self.run(*arguments, **options)
        assert (done.returncode, done.stdout, self.files()) == (1, b"", before), done.stderr.decode()
        return done.stderr.decode()

    def files(self):
        return sorted(path for path in self.path.rglob("*") if path.is_file())

    def sql(self, query="from t"):
        """DuckDB's answer over the files that the log has added."""
        commits = [path.read_text() for path in self.path.glob("t/_delta_log/*.json")]
        log = [json.loads(line) for commit in commits for line in commit.splitlines()]
        files = [str(self.path / "t" / action["add"]["path"]) for action in log if "add" in action]
        database = open_oracle()
        database.read_parquet(files, union_by_name=True).create_view("t")
        return database.execute(query)

    def rows(self, query="from t order by all"):
        return self.sql(query).fetchall()

    def types(self):
        return {name: kind for name, kind, *_ in self.rows("describe t")}

    def rejected(self):
        return [json.loads(line) for line in self.rejects.read_text().splitlines()]


@pytest.fixture
def lake(tmp_path):
    return Lake(tmp_path)


def expected(source, transform):
    database = open_oracle()
    database.read_json(str(source)).create_view("__input__")
    return database.execute(transform).to_arrow_table()


@pytest.mark.parametrize(
    ("transform", "rows", "barren"),
    [
        pytest.param("select id, tag from __input__, unnest(tags) as u(tag)", 3, 3, id="array of text"),
        pytest.param(f"select id, item.sku, item.qty {ITEMS}", 3, 3, id="array of objects"),
        pytest.param(f"select id, tag, item.sku {ITEMS}, unnest(tags) as v(tag)", 5, 3, id="two arrays"),
        pytest.param(f"select id, item.sku {ITEMS} where item.qty > 1", 1, 4, id="filter on the element"),
        (f"select id, item.sku, lot * item.qty as n {ITEMS}, unnest(item.lots) as v(lot)", 3, 3),
        ("select id, item from __input__ left join unnest(items) as u(item) on true", 6, 0),
        ("select id, unnest(tags) as tag, items[1].sku as first, len(items) as n from __input__ where id <> 2", 2, 4),
        ("select id, (select max(i.qty) from unnest(items) as u(i)) as most from __input__ where id < 4", 3, 2),
        ("with r as (from __input__) select id from r where id = 1 union all select -id from r where id < 3", 3, 3),
        (f"select item.qty > 0 as sold, count(*) as n {ITEMS} group by all", 2, None),
        ("select a.id, b.id as next from __input__ a join __input__ b on b.id = a.id + 1", 4, None),
        ("select id from __input__ order by id desc limit 2", 2, None),
    ],
)
def test_transforms(lake, transform, rows, barren):
    source = lake.file(ORDERS)
    assert lake.load(source, "--transform", transform) == (5, rows, barren, 0)
    assert_same(lake.sql().to_arrow_table(), expected(source, transform))


def test_many_random_records_in_parallel(lake):
    rng = random.Random(1)

    def record(n):
        items = [{"sku": "é\n" * rng.randrange(9), "price": rng.random()} for _ in range(rng.randrange(4))]
        fields = [("id", n), ("items", items), ("day", f"2026-04-{n % 28 + 1:02}"), ("user", {"name": f"u{n}"})]
        return dict(rng.sample(fields, rng.choice([3, 4, 4])))

    records = [record(n) for n in range(40_000)]
    source, transform = lake.file(records), f'select id, day, "user", item.sku, item.price {ITEMS}'
    want, barren = expected(source, transform), sum(not record.get("items") for record in records)
    assert lake.load(source, "--transform", transform) == (len(records), want.num_rows, barren, 0)
    assert_same(lake.sql().to_arrow_table(), want)


def test_lookup_in_a_lake_table(lake):
    lake.load(lake.file(b"sku,title\nx,Saw\nq,Axe\n", "products.csv"), table="products")
    transform = f"select id, title {ITEMS} join products on products.sku = item.sku"
    assert lake.load("-", "--transform", transform, stdin=lines(ORDERS)) == (5, 1, 4, 0)
    assert lake.rows() == [(1, "Saw")]


def test_substrait_transform(lake):
    rel = plans.read("__input__", {"id": {"i64": {}}})
    rel = plans.where(rel, plans.call("gt", plans.field(0), plans.literal(3, "i64")))
    plan = lake.file(plans.plan(rel, ["id"]), "plan.json")
    assert lake.load("-", "--plan", plan, stdin=lines(ORDERS)) == (5, 2, 3, 0)
    assert lake.rows() == [(4,), (5,)]


@pytest.mark.parametrize(
    ("transform", "cause"),
    [
        ("select count(*) from __input__", "an aggregate"),
        ("select distinct id from __input__", "DISTINCT"),
        ("select id, row_number() over () as n from __input__", "a window function"),
        ("select id from __input__ limit 1", "LIMIT"),
        ("select id from __input__ where id = (select max(id) from __input__)", "an aggregate"),
        ("select id from __input__ where id - 1 in (select id from __input__)", "a subquery"),
        ("select id from __input__ union all select 1", "a union"),
        ("select range from range(9) left join __input__ on id = range", "a join"),
    ],
)
def test_a_stream_refuses_what_depends_on_batches(lake, transform, cause):
    message = lake.refusal("-", "--transform", transform, stdin=lines(ORDERS))
    assert cause in message and "where batches end" in message


def test_mistakes_in_the_command(lake):
    source = lake.file(ORDERS)
    for arguments, words in [
        (["--transform", "select 1 as a"], "must read the table __input__"),
        (["--transform", "select idd from __input__"], "these fields, which --schema overrides: id BIGINT"),
        (["--transform", "explain from __input__"], "must be a query"),
        (["--transform", "create table u as from __input__"], "must be a query"),
        (["--transform", ""], "--transform is empty"),
        (["--schema", "id"], "--schema"),
        (["--format", "xml"], "jsonl, csv, parquet or arrow"),
        (["--format", "arrow"], "not Arrow"),
        (["--rejects", source], "which is a source"),
        (["--commit-interval", "1s"], "are for streams"),
        ([lake.folder], "is a folder"),
        (["missing.csv"], "missing.csv: no such file"),
    ]:
        assert words in lake.refusal(source, *arguments)


def test_dry_run_shows_a_schema_that_the_flag_takes(lake):
    source = lake.file([{"order": n, "labels": {f"k{n}": "v"}, "none": None} for n in range(30)])
    done = lake.run(source, "--dry-run", "--transform", 'select "order" * 100 as n from __input__')
    shown = done.stdout.decode()
    assert done.returncode == 0 and "900" in shown and "1000" not in shown and not lake.files()
    schema = shown.split("Schema of the records:")[1].split("Schema of the rows:")[0]
    assert lake.load(source, "--schema", f"@{lake.file(schema.encode(), 'schema')}")[1] == 30
    assert lake.types() == {"order": "BIGINT", "labels": "MAP(VARCHAR, VARCHAR)", "none": "VARCHAR"}


def test_the_schema_comes_from_the_flag_and_then_from_the_table(lake):
    lake.load("-", "--schema", "id INTEGER, price DECIMAL(9,2), m MAP(VARCHAR, DOUBLE)", stdin=b'{"id":1}')
    lake.load(lake.file([{"ID": 2, "price": 1.5, "m": {"a": 1}}]))
    lake.load(lake.file([{"n": 3, "m": {"b": 2}}]), "--transform", "select n as id, m from __input__")
    assert lake.types() == {"id": "INTEGER", "price": "DECIMAL(9,2)", "m": "MAP(VARCHAR, DOUBLE)"}
    assert lake.rows("select id, price::text, m from t order by 1") == [
        (1, None, None),
        (2, "1.50", {"a": 1.0}),
        (3, None, {"b": 2.0}),
    ]


def test_what_comes_late_in_files_still_shapes_the_schema(lake):
    source = lake.file([*many(), {"id": -1, "n": 0.5, "late": {"a": 1}}])
    assert lake.load(source) == (MANY + 1, MANY + 1, 0, 0)
    assert lake.rows("select n, late.a from t where id = -1") == [(0.5, 1)]
    assert lake.load(source, "--transform", "select late.a from __input__ where late.a = 1", table="u")[1] == 1


@pytest.mark.parametrize("transform", [[], ["--transform", "select *, 1 as one from __input__"]])
@pytest.mark.parametrize("stream", [False, True])
def test_a_new_field_needs_the_flag(lake, transform, stream):
    lake.load(lake.file([{"id": 1, "user": {"a": 1}}]), *transform)
    for new, name in [({"id": 2, "more": "x"}, "more"), ({"id": 3, "user": {"a": 2, "b2": True}}, "b2")]:
        content = lines([{"id": 0}, new])
        source = "-" if stream else lake.file(content)
        message = lake.refusal(source, *transform, stdin=content)
        assert name in message and "--add-columns" in message
        assert lake.load(source, "--add-columns", *transform, stdin=content)[1] == 2
    assert lake.rows('select id, more, "user".b2 from t where id > 0 order by 1') == [
        (1, None, None),
        (2, "x", None),
        (3, None, True),
    ]


def test_an_unused_field_is_not_decoded(lake):
    source = lake.file([{"id": 1, "n": "no number", "new": 1, "items": [{"sku": "x", "qty": "none"}]}])
    schema = "id BIGINT, n BIGINT, items STRUCT(sku VARCHAR, qty BIGINT)[]"
    assert lake.load(source, "--schema", schema, "--transform", f"select id, item.sku {ITEMS}")[1] == 1
    assert "items[].qty" in lake.refusal(source, "--schema", schema, "--transform", f"select item.qty as id {ITEMS}")


def test_a_transform_remembers_its_input(lake):
    transform = ["--transform", f"select id, item.sku {ITEMS}"]
    lake.load(lake.file(ORDERS), *transform)
    assert lake.load(lake.file([{"id": 6}]), *transform) == (1, 0, 1, 0)


def test_an_empty_first_file_fixes_no_type(lake):
    transform = ["--transform", f"select id, item.qty {ITEMS}"]
    done = lake.run(lake.file([{"id": 1, "items": []}]), *transform)
    assert (done.returncode, lake.files()) == (0, []) and b"not created yet" in done.stderr
    lake.load(lake.file([{"id": 2, "items": [{"qty": 9}, {"qty": 10}]}]), *transform)
    assert lake.rows("select max(qty) from t") == [(10,)]


@pytest.mark.parametrize("commits", [[], ["--commit-size", "1"]])
def test_a_stream_types_a_column_by_its_first_row(lake, commits):
    barren = [{"id": 1, "items": [], "pad": "x" * 10_000}] * 2500  # more than the sample
    content = lines([*barren, {"id": 2, "items": [{"qty": 2}]}])
    lake.load("-", *commits, "--transform", f"select id, item {ITEMS}", stdin=content)
    assert lake.rows() == [(2, {"qty": 2})]


def test_a_column_that_is_text_for_want_of_values_is_named(lake):
    source = lake.file([{"id": 1, "note": None, "user": {"age": 3, "tags": []}}])
    assert b": note, user.tags[]; --schema" in lake.run(source).stderr.replace(b'"', b"")
    assert b"--schema" not in lake.run(source, "--transform", "from __input__").stderr


def typed_files(table):
    def written(write):
        sink = pa.BufferOutputStream()
        write(sink)
        return sink.getvalue().to_pybytes()

    def stream(sink):
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table, max_chunksize=2)

    return {
        "parquet": written(lambda sink: pq.write_table(table, sink, row_group_size=2)),
        "stream": written(stream),
        "feather": written(lambda sink: pyarrow.feather.write_feather(table, sink)),
        "polars": polars.from_arrow(table).write_ipc(None).getvalue(),
    }


@pytest.mark.parametrize("kind", ["parquet", "stream", "feather", "polars"])
def test_typed_formats_from_a_file_and_a_pipe(lake, kind):
    table = pa.Table.from_pylist(ORDERS).append_column("shop", pa.array(list("ababa")).dictionary_encode())
    content, transform = typed_files(table)[kind], f"select id, shop, item.sku, len(tags) as tags {ITEMS}"
    assert lake.load(lake.file(content, "data"), "--transform", transform) == (5, 3, 3, 0)
    assert lake.load("-", "--transform", transform, stdin=gzip.compress(content)) == (5, 3, 3, 0)
    assert lake.rows() == sorted(2 * [(1, "a", "x", 2), (1, "a", "y", 2), (2, "b", "z", 1)])
    assert "data" in lake.refusal(lake.file(content[: len(content) // 2], "data"), "--transform", transform)


def test_parquet_files_that_differ(lake):
    for name, query in {"a": "select 1::int as id", "b": "select 5000000000 as id, 'x' as s"}.items():
        duckdb.sql(query).write_parquet(str(lake.folder / name))
    lake.load(lake.folder / "a", lake.folder / "b")
    assert lake.rows() == [(1, None), (5_000_000_000, "x")]


@pytest.mark.parametrize(
    ("clean", "name"),
    [('{"id":1,"s":"é"}\n{"id":2,"s":null}\n', "a.JSONL"), ("id,s\n1,é\n2,\n", "a.csv")],
)
def test_files_as_people_save_them(lake, clean, name):
    saved = [
        clean.encode("utf-8-sig"),
        clean.encode("utf-16"),
        ("\n" + clean.replace("\n", "\r\n\r\n")).encode(),
        gzip.compress(clean.encode("utf-8-sig")),
        pa.compress(clean.strip().encode(), "zstd", asbytes=True),
    ]
    sources = [lake.file(content, f"{n}{name if n % 2 else ''}") for n, content in enumerate(saved)]
    lake.load(*sources, lake.file(b"", "empty"))
    latin = lake.file(clean.encode("cp1252"), name)
    assert "--encoding" in lake.refusal(latin)
    lake.load(latin, "--encoding", "windows-1252")
    assert lake.rows() == 6 * [(1, "é")] + 6 * [(2, None)]
    assert "cut short" in lake.refusal(lake.file(saved[3][:-9], name))


def test_csv_with_a_title_and_an_ambiguous_date(lake):
    source = lake.file(b"Sales\r\n\r\nID;Day;Total\r\n1;03/04/2026;1,5\r\n", "sales.csv")
    message = lake.refusal(source, "--rejects", lake.rejects)
    assert "line 4" in message and "03/04/2026" in message and "--date-order" in message
    lake.load(source, "--date-order", "dmy")
    assert lake.rows("select id, day::text, total from t") == [(1, "2026-04-03", 1.5)]


def test_a_lone_name_that_passes_for_a_title_is_told_of(lake):
    done = lake.run(lake.file(b"name\nSmith, John\nDoe, Jane\n", "names.csv"))
    assert b"line 2 is taken for the header" in done.stderr and b"--header-line" in done.stderr


def test_a_row_of_totals_does_not_turn_numbers_into_text_unnoticed(lake):
    done = lake.run(lake.file(b"id,n\n1,2\nTotal,2\n", "a.csv"))
    assert done.returncode == 0 and b"read as text in: id; --schema" in done.stderr


def test_the_deepest_record_and_odd_names_can_be_queried(lake):
    deep = 1
    for level in range(63):
        deep = [deep] if level % 2 else {"a": deep}
    lake.load(lake.file([{"Unit Price, net": 1, "deep": deep}]))
    query = [program(), "query", "--lake", lake.path, "--format", "json", "from t"]
    assert json.loads(subprocess.check_output(query)) == {"Unit Price, net": 1, "deep": deep}
    assert "64 levels" in lake.refusal(lake.file([{"deep": [deep]}]), table="u")


def test_the_first_bad_record_stops_the_load_and_rejects_keeps_all(lake):
    schema = ["--schema", "id BIGINT, n BIGINT, pad VARCHAR"]
    transform = ["--transform", "select id, (n * 10)::tinyint as n, pad from __input__"]
    lake.load(lake.file(many(1)), *schema, *transform)
    text = lines(many()).splitlines()
    bad = {20_000: b'{"id":1,"n":99}', 20_001: b'{"id":', 45_000: b'{"id":"x"}', MANY: b'{"pad":"\xff"}'}
    for line, record in bad.items():
        text[line - 1] = record
    source = lake.file(b"\n".join(text))
    assert f"{source}, line 20000: cannot cast" in lake.refusal(source, *schema, *transform)
    assert lake.load(source, *schema, *transform, "--rejects", lake.rejects) == (MANY, MANY - 4, 0, 4)
    assert lake.rows("select count(*), count(distinct id) from t") == [(MANY - 3, MANY - 4)]
    kept = lake.rejected()
    assert [entry["line"] for entry in kept] == list(bad)
    assert [entry["record"].encode() for entry in kept[:3]] == list(bad.values())[:3] and kept[3]["record_base64"]
    assert all(word in entry["reason"] for word, entry in zip(["TINYINT", "malformed", "BIGINT", "UTF-8"], kept))


def test_rejects_are_kept_once_although_files_are_read_again(lake):
    source = lake.file(b"broken\n" + lines([*many(), {"n": 0.5}]))
    transform = "select count(*) as n from __input__ where n < (select max(n) + 1 from __input__)"
    assert lake.load(source, "--rejects", lake.rejects, "--transform", transform) == (MANY + 2, 1, None, 1)
    assert (lake.rows(), len(lake.rejected())) == ([(MANY + 1,)], 1)


def test_a_value_that_the_table_would_change_is_a_bad_record(lake):
    lake.load("-", stdin=b'{"n":1}')
    source = lake.file([{"m": 2.0}, {"m": 2.5}])
    assert "line 2" in lake.refusal(source, "--transform", "select m as n from __input__")


def test_the_limit_of_rows_for_a_record(lake):
    source = lake.file([{"a": [1]}, {"a": list(range(1001))}])
    transform = ["--transform", "select x, y from __input__, unnest(a) u(x), unnest(a) v(y)"]
    assert lake.load(source, *transform, "--rejects", lake.rejects) == (2, 1, 0, 1)
    assert "limit of 1000000 rows" in lake.rejected()[0]["reason"]


def test_only_bad_records_and_none_at_all(lake):
    assert "line 1: malformed JSON" in lake.refusal(lake.file(b"{broken\n"))
    assert lake.load(lake.file(b"{broken\n"), "--rejects", lake.rejects) == (1, 0, 0, 1)
    assert lake.load("-") == (0, 0, 0, 0) and not lake.files()
    assert lake.load("-", "--schema", "id BIGINT") == (0, 0, 0, 0) and lake.files()


def test_a_pipe_that_stays_open_commits_by_time(lake):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(lake.command("-", "--commit-interval", "10ms", "--add-columns"), bufsize=0, **pipes) as load:
        try:
            for record in [{"id": 1}, {"id": 2, "s": "x"}]:
                load.stdin.write(lines([record]))
                assert b"committed version" in load.stderr.readline()
            load.send_signal(signal.SIGTERM)
            assert load.wait(300) == 0 and load.stdout.read().startswith(b"2 records read, 2 rows written")
        finally:
            load.kill()
    assert lake.rows() == [(1, None), (2, "x")]


@pytest.mark.parametrize("room", [0, 700, 20_000])
def test_a_full_disk_loses_nothing_that_was_committed(lake, room):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    lake.load(lake.file(many(10)))
    rng = random.Random(2)
    source = lake.file([{"pad": rng.randbytes(40).hex()} for _ in range(2000)])  # which no codec fits in the room
    assert "too large" in lake.refusal(source, preexec_fn=fill_disk)
    lake.load(source)
    assert lake.rows("select count(*) from t") == [(2010,)]
