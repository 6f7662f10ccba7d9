"""Who gets in, and what each user can see, through real clients."""

import json
import re
import shutil
import time
from pathlib import Path

import adbc_driver_flightsql.dbapi as adbc
import adbc_driver_manager
import flightsql
import jwt
import pyarrow as pa
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from pyarrow import flight

from harness import Server, assert_same
from logins import BOT_TOKEN, Authority, write_config

ANALYST_TOKEN = "analyst-token-0123456789"
CONFIG = f"""
[views]
services = "select id, tags['service'] as service, tags['level'] as level, features from logs"
broken = "select salry from emp"

[jwt]
key_set = "keys.json"
issuer = "https://idp.example"
audience = "flightd"
default_user = "analyst"

[users.analyst]
tokens = ["{ANALYST_TOKEN}"]
schemas = ["open"]
tables = ["services", "main.broken", "dept"]
settings = {{ simple_types = true }}
"""


@pytest.fixture(scope="module")
def signing_key():
    return rsa.generate_private_key(65537, 2048)


@pytest.fixture(scope="module")
def server(corpus_lake, tmp_path_factory, signing_key):
    home = tmp_path_factory.mktemp("secure")
    lake = shutil.copytree(corpus_lake, home / "lake")
    for schema in ("open", "closed"):
        (lake / f"{schema}.db").mkdir()
        shutil.copy(lake / "dept.parquet", lake / f"{schema}.db" / f"{schema}_sites.parquet")
    public = jwt.algorithms.RSAAlgorithm.to_jwk(signing_key.public_key(), as_dict=True)
    (home / "keys.json").write_text(json.dumps({"keys": [public]}))
    with Server(lake, "--config", write_config(home, CONFIG), "--writable") as server:
        server.lake = lake
        yield server


def bearer(token):
    return {"adbc.flight.sql.authorization_header": f"Bearer {token}"}


def run(server, options, statement):
    with adbc.connect(server.uri, options, autocommit=True) as connection, connection.cursor() as cursor:
        return cursor.execute(statement).fetch_arrow_table()


def user_of(server, options):
    return run(server, options, "select current_user")[0][0].as_py()


def test_passwords_and_tokens(server):
    assert user_of(server, {"username": "ana", "password": "secret"}) == "ana"
    assert user_of(server, bearer(BOT_TOKEN)) == "bot"
    for options, message in [
        ({}, "needs a login"),
        ({"username": "ana", "password": "my-other-password"}, "wrong user name or password"),
        ({"username": "typed-my-password-here", "password": "x"}, "wrong user name or password"),
        (bearer("a-stale-token-0123456789"), "not known"),
    ]:
        with pytest.raises(adbc_driver_manager.Error, match=f"UNAUTHENTICATED.*{message}"):
            user_of(server, options)
    assert server.output().count("login refused") >= 4
    for secret in ("my-other-password", "typed-my-password-here", "a-stale-token", BOT_TOKEN):
        assert secret not in server.output()


def test_pyarrow_and_dbapi_log_in_and_two_logins_both_last(server):
    logins = [server.client.authenticate_basic_token("ana", "secret") for _ in range(2)]
    for header in logins:
        got = server.client.do_get(flight.Ticket("select current_user"), flight.FlightCallOptions(headers=[header]))
        assert got.read_all()[0][0].as_py() == "ana"
    for credentials, user in [({"user": "ana", "password": "secret"}, "ana"), ({"token": BOT_TOKEN}, "bot")]:
        client = flightsql.FlightSQLClient(host="127.0.0.1", port=server.port, insecure=True, **credentials)
        assert flightsql.connect(client).execute("select current_user").fetchall() == [[user]]


def test_no_call_works_without_a_login(server):
    client, descriptor = server.client, flight.FlightDescriptor.for_path("dept")
    for call in (
        lambda: list(client.list_flights()),
        lambda: client.list_actions(),
        lambda: client.get_flight_info(descriptor),
        lambda: client.get_schema(descriptor),
        lambda: client.do_get(flight.Ticket("select 1")).read_all(),
        lambda: client.do_put(descriptor, pa.schema([]))[0].close(),
        lambda: list(client.do_action("GetSessionOptions")),
    ):
        with pytest.raises((flight.FlightError, OSError), match="unauthenticated"):
            call()


def test_jwts(server, signing_key):
    def token(subject, seconds=600):
        claims = {"iss": "https://idp.example", "aud": "flightd", "sub": subject, "exp": int(time.time()) + seconds}
        return bearer(jwt.encode(claims, signing_key, "RS256"))

    assert run(server, token("ana"), "from emp").num_rows == 8
    assert user_of(server, token("visitor")) == "visitor"
    with pytest.raises(adbc_driver_manager.Error, match="unknown table"):
        run(server, token("visitor"), "from emp")
    with pytest.raises(adbc_driver_manager.Error, match="expired"):
        user_of(server, token("ana", -600))


def test_guessing_is_throttled(serve, corpus_lake, tmp_path):
    client, refusals = serve(corpus_lake, "--config", write_config(tmp_path)).client, []
    for guess in range(30):
        with pytest.raises(flight.FlightUnauthenticatedError) as refusal:
            client.do_get(
                flight.Ticket("select 1"), flight.FlightCallOptions(headers=[(b"authorization", b"Bearer %d" % guess)])
            )
        refusals.append("too many failed logins" in str(refusal.value))
    assert not any(refusals[:10])
    assert sum(refusals) >= 10
    assert client.authenticate_basic_token("ana", "secret")


def test_a_view_is_granted_without_its_table_and_still_prunes(server, corpus_oracle):
    got = run(server, bearer(ANALYST_TOKEN), "select id, service from services")
    assert_same(got, pa.table(corpus_oracle.sql("select id, tags['service'] from logs")))
    through_view, direct = (
        json.loads(run(server, bearer(BOT_TOKEN), f"explain (analyze, format json) {sql}")[0][0].as_py())
        for sql in ("select features[7].x from services", "select features[7].x from logs")
    )
    assert "subfield_pruning" in through_view["rules"]
    assert through_view["bytes_read"] == direct["bytes_read"]


def test_a_plan_does_not_show_the_table_behind_a_view(server):
    for explain in "explain", "explain analyze", "explain (format substrait)":
        with pytest.raises(adbc_driver_manager.Error, match="EXPLAIN needs a grant"):
            run(server, bearer(ANALYST_TOKEN), f"{explain} select id from services")


def test_a_users_settings_apply(server):
    assert run(server, bearer(ANALYST_TOKEN), "select 1.5").schema.types == [pa.float64()]
    assert run(server, bearer(BOT_TOKEN), "select 1.5").schema.types == [pa.decimal128(2, 1)]


def test_grants_hold_for_sql_plans_and_error_messages(server):
    def plan(source):
        schema = {"names": ["id"], "struct": {"types": [{"i32": {"nullability": "NULLABILITY_NULLABLE"}}]}}
        root = {"names": ["id"], "input": {"read": {"baseSchema": schema, **source}}}
        return json.dumps({"relations": [{"root": root}]}).encode()

    def by_file(name):
        return plan({"localFiles": {"items": [{"uriFile": f"file://{server.lake}/{name}.parquet", "parquet": {}}]}})

    def refusal(statement):
        with pytest.raises(adbc_driver_manager.Error) as error:
            run(server, bearer(ANALYST_TOKEN), statement)
        return re.sub(r"query [0-9a-f]{16}", "", str(error.value))

    for statement in (
        "from {}".format,
        "describe {}".format,
        "explain from {}".format,
        "select * from dept where id in (select id from main.{})".format,
        lambda name: plan({"namedTable": {"names": [name]}}),
        by_file,
    ):
        assert run(server, bearer(BOT_TOKEN), statement("emp")).num_columns > 0
        assert refusal(statement("emp")).replace("emp", "xyz") == refusal(statement("xyz")).replace("emp", "xyz")
    assert run(server, bearer(ANALYST_TOKEN), by_file("dept")).num_rows == 5
    assert "logs" not in refusal("from log")
    assert "closed" not in refusal("from close_sites")
    assert "salary" not in refusal("from broken")


def test_grants_hold_for_metadata(server):
    visible = ["broken", "dept", "services", "open_sites"]
    with adbc.connect(server.uri, bearer(ANALYST_TOKEN)) as connection, connection.cursor() as cursor:
        [catalog] = connection.adbc_get_objects().read_all().to_pylist()
        schemas = catalog["catalog_db_schemas"]
        assert [schema["db_schema_name"] for schema in schemas] == ["main", "open"]
        assert [table["table_name"] for schema in schemas for table in schema["db_schema_tables"]] == visible
        for listing in ("tables", "columns"):
            cursor.execute(f"select table_name from information_schema.{listing} where table_schema not like 'info%'")
            assert {"dept", "open_sites"} <= {name for (name,) in cursor.fetchall()} <= set(visible)
    options = flight.FlightCallOptions(headers=[(b"authorization", f"Bearer {ANALYST_TOKEN}".encode())])
    assert [info.descriptor.path[1].decode() for info in server.client.list_flights(options=options)] == visible


def test_a_reader_may_not_write(server):
    refusal = pytest.raises(adbc_driver_manager.Error, match='UNAUTHORIZED.*"bot" may only read')
    with adbc.connect(server.uri, bearer(BOT_TOKEN)) as connection, connection.cursor() as cursor, refusal:
        cursor.adbc_ingest("t", pa.table({"x": [1]}))


def test_mutual_tls(serve, corpus_lake, tmp_path):
    authority, stranger = Authority(tmp_path), Authority(tmp_path, "stranger")
    flags = [*authority.server_flags(), "--tls-client-ca", authority.path]
    anyone, users_only = serve(corpus_lake, *flags), serve(corpus_lake, *flags, "--config", write_config(tmp_path))

    def options(*files):
        names = ("tls_root_certs", "mtls_cert_chain", "mtls_private_key")
        return {f"adbc.flight.sql.client_option.{name}": Path(file).read_text() for name, file in zip(names, files)}

    assert anyone.uri.startswith("grpc+tls://")
    assert user_of(anyone, options(authority.path, *authority.issue("eve"))) == "eve"
    assert user_of(users_only, options(authority.path, *authority.issue("bot"))) == "bot"
    with pytest.raises(adbc_driver_manager.Error, match="needs a login"):
        user_of(users_only, options(authority.path, *authority.issue("eve")))
    for refused in (options(authority.path), options(authority.path, *stranger.issue("bot"))):
        with pytest.raises(adbc_driver_manager.OperationalError):
            user_of(anyone, refused)
