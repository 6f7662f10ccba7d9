"""Apache's Flight SQL JDBC driver. jdbc/Probe.java makes the calls; what they should give is here."""

import pytest

from harness import Server, open_oracle
from jdbc_driver import DRIVERS, run_java
from logins import BOT_TOKEN, Authority, write_config

# A column's value in SQL, and as JDBC's getObject gives it.
TYPES = {
    "boolean": ("true", "true"),
    "tinyint": ("(-8)::tinyint", "-8"),
    "smallint": ("(-16)::smallint", "-16"),
    "integer": ("-32", "-32"),
    "bigint": ("(-64)::bigint", "-64"),
    "utinyint": ("8::utinyint", "8"),
    "usmallint": ("16::usmallint", "16"),
    "uinteger": ("32::uinteger", "32"),
    "ubigint": ("64::ubigint", "64"),
    "float": ("1.5::float", "1.5"),
    "double": ("2.25::double", "2.25"),
    "decimal": ("1234.50::decimal(9,2)", "1234.50"),
    "wide_decimal": ("1234567890123456789012.5::decimal(30,1)", "1234567890123456789012.5"),
    "varchar": ("'é'''", "é'"),
    "blob": (r"'\x00\xff'::blob", "00ff"),
    "uuid": ("'00000000-0000-0000-0000-0000000000ff'::uuid", "00000000-0000-0000-0000-0000000000ff"),
    "date": ("date '2024-02-29'", "2024-02-29"),
    "time": ("time '01:02:03'", "01:02:03"),
    "timestamp": ("timestamp '2024-02-29 12:00:00.25'", "2024-02-29 12:00:00.25"),
    "timestamp_ms": ("'2024-02-29 12:00:00.25'::timestamp_ms", "2024-02-29 12:00:00.25"),
    "timestamp_ns": ("'2024-02-29 12:00:00.25'::timestamp_ns", "2024-02-29 12:00:00.25"),
    "timestamptz": ("timestamptz '2024-02-29 12:00:00.25+00'", "2024-02-29 12:00:00.25"),
    "interval": ("interval '1 month 2 days'", "P1M2D PT0S"),
    "list": ("[1, null]", "[1, null]"),
    "struct": ("{'x': 1}", '{"x":1}'),
    "map": ("map {'k': 'v'}", '{"k":"v"}'),
}


@pytest.fixture(scope="module", params=DRIVERS)
def seen(request, tmp_path_factory):
    lake, home = tmp_path_factory.mktemp("lake"), tmp_path_factory.mktemp("home")
    values = ", ".join(f'{sql} as "{name}"' for name, (sql, _) in TYPES.items())
    with open_oracle() as database:
        database.execute(f"copy (select {values} union all by name select null as blob) to '{lake}/types.parquet'")
    authority = Authority(home)
    with Server(lake) as plain, Server(lake, "--config", write_config(home), *authority.server_flags()) as secure:
        arguments = [
            f"jdbc:arrow-flight-sql://127.0.0.1:{plain.port}?useEncryption=false",
            f"jdbc:arrow-flight-sql://localhost:{secure.port}?useSystemTrustStore=false&tlsRootCerts={authority.path}",
            BOT_TOKEN,
        ]
        printed = run_java("Probe.java", request.param, *arguments)
    return dict(line.split("\t", 1) for line in printed.splitlines() if "\t" in line)


def under(seen, prefix):
    return {name.removeprefix(prefix): value for name, value in seen.items() if name.startswith(prefix)}


def test_every_metadata_method_answers(seen):
    answers = under(seen, "metadata.")
    assert len(answers) > 170
    # The driver has ten methods that throw without asking the server.
    failed = {name: value for name, value in answers.items() if value.startswith("error")}
    assert len(failed) <= 10
    assert {name: value for name, value in failed.items() if "todo: implement" not in value} == {}
    expected = {
        "getDatabaseProductName/0": "flightd",
        "getIdentifierQuoteString/0": '"',
        "getCatalogs/0": "lake",
        "getSchemas/0": "main,lake",
        "getTableTypes/0": "TABLE;VIEW",
        "getPrimaryKeys/3": "",
        "getCrossReference/6": "",
        "getDefaultTransactionIsolation/0": "2",
        "supportsTransactionIsolationLevel/1": "true",
        "isReadOnly/0": "true",
        "supportsANSI92EntryLevelSQL/0": "true",
        "supportsFullOuterJoins/0": "true",
        "supportsSubqueriesInExists/0": "true",
        "supportsUnionAll/0": "true",
    }
    assert {name: answers[name] for name in expected} == expected


def test_tables_and_columns(seen):
    assert seen["tables"] == "types"
    columns = dict(column.split(",", 1) for column in seen["columns"].split(";"))
    assert list(columns) == list(TYPES)
    assert (columns["decimal"], seen["digits"]) == ("3,9,2", "9,2")


def test_every_type_is_read(seen):
    assert under(seen, "read.") == {name: f"{text};null" for name, (_, text) in TYPES.items()}


def test_every_type_is_bound(seen):
    counts = under(seen, "bind.")
    assert len(counts) == 24
    assert {name: count for name, count in counts.items() if count != "1"} == {}
    assert seen["rebind"] == "-31 -30"


def test_statements(seen):
    assert (seen["set"], seen["after_set"], seen["commit"], seen["cancel"]) == ("false", "21", "true", "1")
    assert seen["close"] == "true"
    assert seen["writes"] == "2 10"
    assert seen["url_properties"] == "[1,null]"
    assert seen["instant"] == "1970-01-02 00:00:00.0,1,86400.0"
    assert 'did you mean "varchar"' in seen["unknown_column"]
    assert "unknown column" in seen["long_error"]
    assert "Timeout" in seen["timeout"]


def test_logins_over_tls(seen):
    assert (seen["password"], seen["token"], seen["token_as_password"]) == ("ana", "bot", "bot")
    assert "wrong user name or password" in seen["wrong_password"]
    assert "needs a login" in seen["no_login"]
