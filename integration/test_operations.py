"""A server as its operator sees it: metrics, traces, the log, and signals."""

import http.server
import json
import os
import re
import signal
import ssl
import subprocess
import threading
import time
import urllib.request
from pathlib import Path

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families
from pyarrow import flight

from harness import program
from lakes import failure, values, write
from logins import BOT_TOKEN, Authority

WATCHED = "--http=127.0.0.1:0", "--log-format=json"


@pytest.fixture
def lake(tmp_path):
    write(tmp_path / "lake/t.parquet", {"x": range(1000), "unused": [f"text {n}" for n in range(1000)]})
    return tmp_path / "lake"


def get(server, path, context=None):
    url = re.search(r"metrics on (\S+)", server.output()).group(1) + path
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context))
    with opener.open(url, timeout=60) as reply:
        return reply.read().decode()


def log_of(server, message):
    lines = [json.loads(line) for line in server.output().splitlines(keepends=True) if line.endswith("}\n")]
    return [line for line in lines if message in line["msg"]]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def hang_up(server):
    """Send SIGHUP, and return the line with which the server answers."""
    before = len(log_of(server, "reloaded"))
    server.process.send_signal(signal.SIGHUP)
    return wait_for(lambda: log_of(server, "reloaded")[before:])[0]


def test_http_is_off_by_default(serve, lake):
    assert "http" not in serve(lake).output()


def test_metrics_agree_with_the_log_and_with_explain(serve, lake):
    server = serve(lake, *WATCHED, "--memory-limit=300MiB")
    sql = "select x from t order by x desc"
    server.query(sql, force_spill=True)
    work = server.analyze(sql)
    failure(server, "from nowhere")
    assert get(server, "/healthz") == "ok\n" and get(server, "/readyz") == "ready\n"

    families = text_string_to_metric_families(get(server, "/metrics"))
    got = {(s.name.removeprefix("flightd_"), *s.labels.values()): s.value for f in families for s in f.samples}
    plain, explained, failed = log_of(server, "query")
    assert (plain["query"], plain["rows"], failed["code"]) == (sql, 1000, "InvalidArgument")
    assert (explained["bytes_read"], explained["bytes_skipped"]) == (work["bytes_read"], work["bytes_skipped"])
    assert got["read_bytes_total",] == plain["bytes_read"] + work["bytes_read"] > 0
    assert got["skipped_bytes_total", "unused columns"] == 2 * work["bytes_skipped"] > 0
    assert (got["queries_total", "OK"], got["queries_total", "InvalidArgument"]) == (2, 1)
    assert got["query_duration_seconds_count",] == got["query_queue_seconds_count",] == 3
    assert got["spilled_bytes_total",] >= 8000 and got["memory_limit_bytes",] == 300 << 20
    assert (got["spill_used_bytes",], got["queries_running",], got["connections",]) == (0, 0, 1)


@pytest.fixture
def collector():
    """The URL of an OpenTelemetry collector, and the spans that it has been sent."""
    spans = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path == "/v1/traces":
                spans.extend(
                    s for source in request.resource_spans for scope in source.scope_spans for s in scope.spans
                )
            self.send_response(200)
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{listener.server_port}", spans
        listener.shutdown()


@pytest.mark.parametrize("by_flag", [True, False])
def test_traces_continue_the_clients(serve, lake, collector, by_flag):
    (url, spans), trace, parent = collector, "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
    variables = {"OTEL_BSP_SCHEDULE_DELAY": "10"} | ({} if by_flag else {"OTEL_EXPORTER_OTLP_ENDPOINT": url})
    server = serve(lake, *WATCHED, *[f"--otlp-endpoint={url}"] * by_flag, env=variables)
    options = flight.FlightCallOptions(headers=[(b"traceparent", f"00-{trace}-{parent}-01".encode())])
    info = server.client.get_flight_info(flight.FlightDescriptor.for_command("select sum(x) from t"), options)
    server.client.do_get(info.endpoints[0].ticket, options).read_all()
    wait_for(lambda: len(spans) == 4)

    named, (line,) = {span.name: span for span in spans}, log_of(server, "query")
    assert {span.trace_id.hex() for span in spans} == {trace} == {line["trace_id"]}
    assert named["queue"].parent_span_id == named["execute"].parent_span_id == named["DoGet"].span_id
    for span in named["GetFlightInfo"], named["DoGet"]:
        attributes = {each.key: each.value.string_value for each in span.attributes}
        assert (span.parent_span_id.hex(), attributes["flightd.query.id"]) == (parent, line["id"])


def test_sighup_reloads_views_and_tables_and_a_bad_file_keeps_the_old(serve, lake, tmp_path):
    config = tmp_path / "flightd.toml"
    config.write_text("[views]\nv = 'select 1'")
    server = serve(lake, *WATCHED, "--config", config)
    write(tmp_path / "far.parquet", {"x": [7]})
    config.write_text("threads = 1\n[views]\nv = 'from far'\n[tables.far]\npath = 'far.parquet'")
    assert hang_up(server)["level"] == "INFO" and values(server, "from v") == [7]
    assert log_of(server, "restart")[0]["keys"] == "threads"
    for text, complaint in [
        ("[veiws]", 'did you mean "views"'),
        ("[views]\nv = 'selec'", "view v"),
        ("[views", "line 1"),
    ]:
        config.write_text(text)
        assert complaint in hang_up(server)["error"] and values(server, "from v") == [7]


def test_sighup_reloads_users_and_certificates(serve, lake, tmp_path):
    old, new, config = Authority(tmp_path, "old"), Authority(tmp_path, "new"), tmp_path / "flightd.toml"

    def configure(authority, user):
        certificate, key = authority.issue("localhost")
        config.write_text(
            f"tls = {{certificate = '{certificate}', key = '{key}'}}\nusers.{user}.tokens = ['{BOT_TOKEN}']"
        )
        return key

    def user_of(client):
        options = flight.FlightCallOptions(headers=[(b"authorization", f"Bearer {BOT_TOKEN}".encode())])
        return client.do_get(flight.Ticket("select current_user"), options).read_all()[0][0].as_py()

    def trusting(authority):
        return flight.connect(server.uri, tls_root_certs=Path(authority.path).read_bytes())

    configure(old, "ana")
    server = serve(lake, *WATCHED, "--config", config)
    lasting = trusting(old)
    assert user_of(lasting) == "ana"
    key = configure(new, "bo")
    hang_up(server)
    assert user_of(lasting) == user_of(trusting(new)) == "bo"
    Path(key).write_text("half of a key")
    assert "TLS certificate" in hang_up(server)["error"]
    assert get(server, "/readyz", ssl.create_default_context(cafile=new.path)) == "ready\n"


def test_probes_need_no_client_certificate(serve, lake, tmp_path):
    authority = Authority(tmp_path)
    server = serve(lake, *WATCHED, *authority.server_flags(), "--tls-client-ca", authority.path)
    assert get(server, "/healthz", ssl.create_default_context(cafile=authority.path)) == "ok\n"


@pytest.mark.parametrize(("grace", "finishes"), [("10m", True), ("10ms", False)])
def test_sigterm_gives_running_queries_their_grace(serve, lake, grace, finishes):
    server = serve(lake, *WATCHED, f"--shutdown-grace={grace}")
    stream = server.client.do_get(flight.Ticket(f"from range({10**7 if finishes else 10**13})"))
    server.process.terminate()
    if finishes:
        wait_for(lambda: log_of(server, "shutting down"))
        assert sum(len(chunk.data) for chunk in stream) == 10**7
    assert server.process.wait(60) == 0
    assert [line["state"] for line in log_of(server, "query")] == ["finished" if finishes else "cancelled"]


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["se"], "serve"),
        (["serve", "--mem"], "--memory-limit"),
        (["serve", "--log-level", ""], "warn"),
        (["query", "--format", ""], "parquet"),
        (["query", "--set", ""], "subfield_pruning="),
    ],
)
def test_completion(words, offered):
    done = subprocess.run([program(), "__complete", *words], capture_output=True, text=True, check=True)
    assert offered in [line.split("\t")[0] for line in done.stdout.splitlines()]


def test_bash_takes_the_completion_script():
    script = f"source <({program()} completion bash) && complete -p flightd"
    assert "__start_flightd" in subprocess.check_output(["bash", "-c", script], text=True, env=os.environ)
