"""Files of other writers give the answers that pyarrow and DuckDB read from them."""

import datetime
import decimal
import itertools
import random
import shutil

import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import flight

from harness import FULL, Server, assert_same, open_oracle, shared

FAILURE = (flight.FlightError, pa.ArrowException)


def as_read(kind):
    """The type that flightd gives a column that pyarrow reads as `kind`."""
    if isinstance(kind, pa.BaseExtensionType):
        return as_read(kind.storage_type)
    if pa.types.is_map(kind):
        return pa.map_(as_read(kind.key_type), as_read(kind.item_type))
    if pa.types.is_list(kind):
        return pa.list_(as_read(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([(field.name, as_read(field.type)) for field in kind])
    if pa.types.is_fixed_size_binary(kind):
        return pa.binary()
    return pa.float32() if pa.types.is_float16(kind) else kind


def read_with_pyarrow(path):
    table = pq.ParquetFile(path, coerce_int96_timestamp_unit="us").read()
    return table.cast(pa.schema([(field.name, as_read(field.type)) for field in table.schema]))


def test_every_file_of_parquet_testing(serve, tmp_path):
    files = sorted(shared("testdata/parquet-testing/data").rglob("*.parquet"))
    assert len(files) > 50
    for number, path in enumerate(files):
        shutil.copy(path, tmp_path / f"t{number}.parquet")
    server, wrong = serve(tmp_path), []
    for number, path in enumerate(files):
        if path.stem == "incorrect_map_schema":  # pyarrow refuses optional keys
            want = open_oracle().sql(f"from '{path}'").to_arrow_table()
        elif path.stem == "int96_from_spark":  # the values that Spark was given
            micros = [1704141296123456, 1704070800000000, 253402225200000000, 1735599600000000, None]
            want = pa.table({"a": pa.array([*micros, 9089380393200000000], pa.timestamp("us"))})
        else:
            want = read_with_pyarrow(path)
        try:
            assert_same(server.query(f"from t{number}"), want, ordered=True, types=False, tolerance=0)
        except (AssertionError, *FAILURE) as error:
            wrong.append(f"{path.name}: {str(error)[:300]}")
    assert not wrong, "\n".join(wrong)


def sample(rows=1500):
    """Every common type, with NULLs, and a map whose values outgrow a small dictionary."""
    rng = random.Random(1)

    def column(make, kind):
        return pa.array([None if rng.random() < 0.1 else make(i) for i in range(rows)], kind)

    def entries(i):
        keys = rng.sample(["job", "pod", "zone", "é"], rng.randrange(5)) + ["rare"] * (i == 700)
        return [(key, None if rng.random() < 0.1 else f"{key}-{rng.randrange(1 + i // 4)}") for key in keys]

    start = datetime.datetime(2024, 1, 1)
    pair = pa.struct([("key", pa.string()), ("value", pa.string())])
    point = pa.struct([("x", pa.float32()), ("ys", pa.list_(pa.int16()))])
    return pa.table(
        {
            "id": pa.array(range(rows), pa.int64()),
            "flag": column(lambda i: i % 3 == 0, pa.bool_()),
            "small": column(lambda i: i % 200 - 100, pa.int8()),
            "unsigned": column(lambda i: 2**32 - 1 - i * 2**21, pa.uint32()),
            "wide": column(lambda _: rng.randrange(-(2**63), 2**63), pa.int64()),
            "real": column(lambda _: rng.gauss(0, 1), pa.float64()),
            "price": column(lambda i: decimal.Decimal(i - 700) / 100, pa.decimal128(9, 2)),
            "huge": column(lambda i: decimal.Decimal((i - 700) * 10**22), pa.decimal128(30, 1)),
            "word": column(lambda i: "aéz"[i % 3] * (i % 20), pa.string()),
            "bytes": column(lambda i: rng.randbytes(i % 5), pa.binary()),
            "day": column(lambda i: start.date() + datetime.timedelta(i), pa.date32()),
            "clock": column(lambda i: datetime.time(i % 24, i % 60), pa.time64("us")),
            "ts": column(lambda i: start + datetime.timedelta(milliseconds=i * 1001), pa.timestamp("ms")),
            "tags": column(entries, pa.map_(pa.string(), pa.string())),
            "attrs": column(entries, pa.list_(pair)),
            "points": column(lambda i: [{"x": k / 2, "ys": [k, None][: i % 3]} for k in range(i % 4)], pa.list_(point)),
        }
    )


def with_pyarrow(**options):
    defaults = {"data_page_size": 700, "write_batch_size": 64, "row_group_size": 600}
    return lambda table, path: pq.write_table(table, path, **defaults | options)


def with_duckdb(options):
    def write(table, path):
        open_oracle().register("source", table).execute(f"copy source to '{path}' (format parquet, {options})")

    return write


def with_polars(**options):
    return lambda table, path: polars.from_arrow(table).write_parquet(path, **options)


def encodings(integers, strings, floats):
    columns = dict.fromkeys(["id", "small", "unsigned", "wide", "day", "ts"], integers) | {"real": floats}
    return columns | dict.fromkeys(["word", "bytes", "tags.key_value.key", "tags.key_value.value"], strings)


CODECS = ["none", "snappy", "zstd", "gzip", "brotli", "lz4"]
MATRIX = list(itertools.product(CODECS, ["1.0", "2.0"], [True, False], [True, False]))
WRITERS = {
    f"pyarrow-{codec}-v{version}-dictionary={coded}-index={indexed}": with_pyarrow(
        compression=codec, data_page_version=version, use_dictionary=coded, write_page_index=indexed
    )
    for codec, version, coded, indexed in (MATRIX if FULL else MATRIX[::7])
} | {
    "pyarrow-fallback": with_pyarrow(dictionary_pagesize_limit=300, write_page_checksum=True),
    "pyarrow-zstd-19": with_pyarrow(compression="zstd", compression_level=19, data_page_size=1 << 20),
    "pyarrow-spark": with_pyarrow(flavor="spark", use_compliant_nested_type=False, store_decimal_as_integer=True),
    "pyarrow-no-statistics": with_pyarrow(write_statistics=False, store_schema=False),
    "pyarrow-delta": with_pyarrow(
        use_dictionary=False, column_encoding=encodings("DELTA_BINARY_PACKED", "DELTA_BYTE_ARRAY", "PLAIN")
    ),
    "pyarrow-split": with_pyarrow(
        use_dictionary=False,
        column_encoding=encodings("BYTE_STREAM_SPLIT", "DELTA_LENGTH_BYTE_ARRAY", "BYTE_STREAM_SPLIT"),
    ),
    "duckdb": with_duckdb("compression snappy"),
    "duckdb-v2": with_duckdb("compression zstd, parquet_version v2, dictionary_size_limit 5"),
    "duckdb-lz4": with_duckdb("compression lz4, dictionary_size_limit 100000"),
    "polars": with_polars(),
    "polars-small-pages": with_polars(compression="snappy", data_page_size=500, row_group_size=400),
    "polars-gzip": with_polars(compression="gzip", statistics=False),
}

QUERIES = [
    "from {t}",
    "select tags['job'], tags['é'], tags['no'], map_from_entries(attrs)['pod'], points[2].ys[1], tags is null from {t}",
    "select id, tags from {t} where tags['rare'] is not null",
    "select id, word from {t} where tags['pod'] = 'pod-3' and id > 40",
    "select id, points from {t} where word = 'ééééééé' or word > 'zzzzzzzzzzzzzzzzzz'",
    "select id from {t} where unsigned > 2147483648 and price < -6.5 and huge < 0 and small = -90",
    "select id from {t} where day = date '2025-01-01' or ts < timestamp '2024-01-01 00:00:05'",
    "select * from {t} where tags['zone'] is not null order by id desc limit 7",
]


@pytest.fixture(scope="module")
def matrix(tmp_path_factory):
    """A server with a table of each writer, and the oracle on the rows that were written."""
    lake, table = tmp_path_factory.mktemp("writers"), sample()
    for number, write in enumerate(WRITERS.values()):
        write(table, lake / f"t{number}.parquet")
    with Server(lake) as server, open_oracle() as oracle:
        yield server, oracle.register("source", table)


@pytest.mark.parametrize("writer", WRITERS)
def test_writers(matrix, writer):
    server, oracle = matrix
    table = f"t{list(WRITERS).index(writer)}"
    for query in QUERIES:
        got = server.query(query.format(t=table))
        want = oracle.sql(query.format(t="source")).to_arrow_table()
        assert want.num_rows > 0, query
        assert_same(got, want, ordered=True, types=False, tolerance=0)


def test_types_that_duckdb_writes(serve, tmp_path):
    oracle = open_oracle()
    oracle.execute(f"""copy (
        select uuid '00112233-4455-6677-8899-aabbccddeeff' as u, interval '14 months 3 days 4.5 seconds' as i,
            '{{"a": 1}}'::json as j, 'b'::enum('a', 'b') as e, 18446744073709551615::ubigint as n,
            timestamptz '2024-01-01 12:00:00+02' as z, timestamp_ns '2024-01-01 00:00:00.000000001' as ns,
            map {{date '2024-01-01': [map {{1.5: 'x'}}]}} as m
    ) to '{tmp_path}/t.parquet'""")
    sql = "select * replace (u::varchar as u), m[date '2024-01-01'][1][1.5] as deep from t"
    assert_same(serve(tmp_path).query(sql), open_oracle(tmp_path).sql(sql).to_arrow_table())


def test_a_damaged_page_fails_its_query_alone(serve, tmp_path):
    path = tmp_path / "t.parquet"
    table = pa.table({"fine": [1, 2], "word": ["needle", "thread"]})
    pq.write_table(table, path, compression="none", write_page_checksum=True, write_statistics=False)
    path.write_bytes(path.read_bytes().replace(b"needle", b"noodle"))
    server = serve(tmp_path)
    with pytest.raises(FAILURE, match=r"t\.parquet: column word: .* checksum"):
        server.query("from t")
    assert server.query("select fine from t")["fine"].to_pylist() == [1, 2]
