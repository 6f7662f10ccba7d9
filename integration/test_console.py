"""The console, in Chromium."""

import csv
import datetime as dt
import functools
import http.server
import io
import re
import shutil
import threading

import pyarrow as pa
import pytest
from playwright.sync_api import expect, sync_playwright

from harness import Server, leave_out
from lakes import write
from logins import BOT_TOKEN, write_config

ROWS = 3000
MARKUP = "<img src=x onerror=\"document.title='owned'\">"
ENDLESS = "select sum(a.range * b.range % 7) from range(1000000) a, range(1000000) b"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    text = pa.string()
    tags = [{"service": f"s{n % 3}"} | ({"it's rare": "x"} if n % 4 == 0 else {}) for n in range(ROWS)]
    cpu = pa.array([{"cpu": {"mean": n / 2}} for n in range(ROWS)], pa.map_(text, pa.struct({"mean": pa.float64()})))
    times = [dt.datetime(2025, 3, 1) + dt.timedelta(minutes=n) for n in range(ROWS)]
    columns = {"ts": times, "tags": pa.array(tags, pa.map_(text, text)), "request": [{"order": 1}] * ROWS, "stats": cpu}
    write(folder / "metrics.parquet", columns, row_group_size=ROWS // 3)
    write(folder / "<b>odd.parquet", {MARKUP: pa.array([{MARKUP: MARKUP}], pa.map_(text, text))})
    return folder


def address(server):
    return re.search(r"http://\S+", server.output()).group()


@pytest.fixture(scope="module")
def server(lake):
    with Server(lake, "--http", "127.0.0.1:0") as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or leave_out("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


class Console:
    """A tab, which notes its errors and every request that it makes."""

    def __init__(self, page, url):
        self.page, self.url, self.errors, self.requests = page, url, [], []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.errors.append(error))
        page.on("console", lambda line: "Content Security" in line.text and self.errors.append(line.text))
        page.on("request", lambda request: self.requests.append(request.url))
        page.goto(url)
        self.editor = page.get_by_role("textbox", name="SQL")

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()

    def write(self, sql):
        self.editor.press("Control+a")
        self.editor.press("Delete")
        self.page.keyboard.insert_text(sql)

    def run(self, sql=None):
        if sql:
            self.write(sql)
        with self.page.expect_response("**/api/query"):
            self.editor.press("Control+Enter")
        expect(self["#run"]).to_be_visible()

    def cells(self):
        return self["#results td"].all_text_contents()

    def csv(self):
        with self.page.expect_download() as download:
            self.click("Download CSV")
        return download.value.path().read_bytes().decode("utf-8-sig")

    def check(self):
        assert not self.errors and all(url.startswith((self.url, "data:", "blob:")) for url in self.requests)


@pytest.fixture(scope="module")
def tab(browser, server):
    return Console(browser.new_page(viewport={"width": 1366, "height": 768}), address(server))


@pytest.fixture
def console(tab):
    tab.write("")
    tab.click("Results", "tab")
    yield tab
    tab.check()


def test_the_browser_shows_nested_types_and_inserts_keys(console):
    console.click("Expand metrics")
    expect(console["#tables"]).to_contain_text("MAP(VARCHAR, STRUCT)")
    console.click("Expand tags")
    expect(console[".row:has(.key)"]).to_have_text(["service100%", "it's rare25%"])
    console.click("it's rare")
    console.page.keyboard.insert_text(",")
    for name in "Expand stats", "Expand cpu", "mean":
        console.click(name)
    console.page.keyboard.insert_text(",")
    for name in "Expand request", "order":
        console.click(name)
    expect(console[".cm-line"].first).to_have_text("""SELECT tags['it''s rare'], stats['cpu'].mean, request."order\"""")
    console.run()
    assert console.cells()[:6] == ["x", "0.0", "1", "NULL", "0.5", "1"]


def test_completion_knows_tables_columns_keys_and_fields(console):
    for typed, offered in [("from metr", "metrics"), (" m select m.sta", "stats"), ("['", "['cpu']"), (".", "mean")]:
        console.editor.press_sequentially(typed)
        console.page.get_by_role("option").filter(has_text=offered).first.click()
    expect(console.editor).to_have_text("from metrics m select m.stats['cpu'].mean")


def test_an_error_is_marked_at_its_place_while_typing_and_after_a_run(console):
    console.write("select 1,\n  '😀', tagz from metrics")
    expect(console[".cm-lintRange-error"]).to_have_text("tagz")
    console.run("select 1;\nselect nope")
    console.editor.press("Shift+Home")
    console.run()
    expect(console["#error"]).to_contain_text('line 1, column 8: unknown column "nope"')
    expect(console[".cm-lintRange-error"]).to_have_text("nope")


def test_a_large_result_is_cut_and_only_its_visible_rows_are_drawn(console):
    console.run("select range + 9007199254740993 as n from range(1000000000000)")
    expect(console[".cut"]).to_contain_text("10,000 rows")
    assert len(console.cells()) < 60 and console.cells()[0] == "9007199254740993"
    console[".viewport"].evaluate("element => element.scrollTo(0, 1e9)")
    expect(console["#results td"].last).to_have_text(str(9007199254740993 + 9999))
    assert len(console.csv().splitlines()) == 10_001


def test_a_time_series_is_a_chart_and_the_plan_shows_what_was_read(console):
    console.run(
        "select date_trunc('hour', ts) as hour, tags['service'] as service, count(*) from metrics "
        "where ts >= '2025-03-02 12:00' group by all"
    )
    console.click("Chart", "tab")
    expect(console["#chart path"]).to_have_count(3)
    console["#chart svg"].hover()
    expect(console[".legend b"]).to_have_text(["20"] * 3)

    console.click("Plan", "tab")
    expect(console[".before .scan .reads code"]).to_have_text(["ts", "tags", "request", "stats", "filename"])
    expect(console[".after .scan .subfield"]).to_have_text("tags['service']")
    expect(console[".after .scan"]).to_contain_text(re.compile(r"840 rows · [\d.]+ m?s.*read.*skipped: statistics"))
    expect(console[".after .scan"]).to_contain_text("1 of 3 row groups")
    expect(console[".rules"]).to_contain_text("subfield_pruning")
    widths = {bar.get_attribute("title"): bar.bounding_box()["width"] for bar in console[".bytes i"].all()}
    assert widths["skipped: statistics"] > widths["read"] > 0


def test_a_dropped_plan_is_explained_and_runs(console, server):
    plan = server.explain("select count(*) from metrics where tags['service'] = 's1'", "substrait")
    carry = "text => { const data = new DataTransfer(); data.items.add(new File([text], 'q.json')); return data }"
    console.editor.dispatch_event("drop", {"dataTransfer": console.page.evaluate_handle(carry, plan)})
    expect(console["#plan-name"]).to_contain_text("q.json")
    expect(console["#status"]).to_contain_text("Planned")
    console.click("Run")
    console.click("Results", "tab")
    expect(console["#results td"]).to_have_text([str(ROWS // 3)])
    console["#plan-input"].set_input_files({"name": "bad.bin", "mimeType": "text/plain", "buffer": b"\xff\xff"})
    expect(console["#error"]).to_contain_text("plan")
    console.click("Back to SQL")


def test_a_query_is_cancelled_by_its_button_or_from_the_list(console):
    console.click("Queries", "tab")
    for number, button in enumerate(["#cancel", ".list .danger:visible"]):
        console.write(f"{ENDLESS} -- {number}")
        console.click("Run")
        line = console[".list tr"].filter(has_text=f"-- {number}")
        expect(line.locator(".state")).to_have_text("running")
        console[button].click()
        expect(line.locator(".state")).to_have_text("cancelled")
        expect(console["#run"]).to_be_visible()


def test_names_data_and_errors_stay_text(console):
    console.click("<b>odd")
    console.click(f"Expand {MARKUP}")
    expect(console[".key"].first).to_have_text(MARKUP)
    console.run()
    console["#results td"].click()
    expect(console[".detail"]).to_contain_text("<img src=x")
    console.run(f"""select current_date as d, 1 as n, $${MARKUP}$$ as t from "<b>odd" """)
    console.click("Chart", "tab")
    expect(console[".legend"]).to_contain_text(MARKUP)
    console.run(f"select error($${MARKUP}$$)")
    expect(console["#error"]).to_contain_text(MARKUP)
    console.click("Queries", "tab")
    expect(console[".list"]).to_contain_text(MARKUP)
    assert console["#workspace img"].count() == 0 and console.page.title() == "flightd"


def test_no_cell_of_a_download_is_a_formula(console):
    texts = ["=1+1", " +1", "-1", "@a", "\t=1", "＝1", "a;=1", 'é,"b"\nc', "a-b", ""]
    values = ", ".join("('" + text + "', -1.5, '-inf'::double, null)" for text in texts).replace(
        "\n", "' || chr(10) || '"
    )
    console.run(f"""from (values {values}) t("=name", number, infinite, nothing)""")
    text = console.csv()
    header, *rows = csv.reader(io.StringIO(text))
    assert header[0] == "'=name" and text.endswith('"",-1.5,"\'-inf",\r\n')
    assert [row[0] for row in rows] == ["'=1+1", "' +1", "'-1", "'@a", "\t'=1", "'＝1", "a;'=1", *texts[-3:]]


def test_another_sites_page_runs_no_query(browser, server, tmp_path):
    attempt = """async target => {
        const body = JSON.stringify({sql: "select 'from elsewhere'"});
        const json = {"Content-Type": "application/json"};
        await Promise.allSettled([
            fetch(`${target}/api/query`, {method: "POST", body, mode: "no-cors"}),
            fetch(`${target}/api/query`, {method: "POST", body, headers: json}),
        ]);
        const frame = Object.assign(document.createElement("iframe"), {src: target});
        await new Promise(onload => document.body.append(Object.assign(frame, {onload})));
    }"""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as elsewhere, browser.new_page() as page:
        threading.Thread(target=elsewhere.serve_forever, args=(0.01,), daemon=True).start()
        page.goto(f"http://127.0.0.1:{elsewhere.server_port}")
        page.evaluate(attempt, address(server))
        assert not page.frames[1].url.startswith(address(server))
        elsewhere.shutdown()
    assert not any("elsewhere" in sql for sql in server.query("select query from system.queries")[0].to_pylist())


def test_a_login_brings_its_grants_and_a_narrow_page_fits(browser, serve, lake, tmp_path):
    config = write_config(tmp_path)
    with open(config, "a") as file:
        file.write("\ntables = ['metrics']")
    server = serve(lake, "--config", config, "--http", "127.0.0.1:0")
    console = Console(browser.new_page(viewport={"width": 390, "height": 800}), address(server))
    for secret in "wrong", BOT_TOKEN:
        console.page.get_by_label("Password or token").fill(secret)
        console.click("Sign in")
        expect(console["#login-error" if secret == "wrong" else "#user"]).to_contain_text(re.compile("failed|bot"))
    console.run("set timezone = 'Asia/Tokyo'")
    console.page.reload()
    console.run("select current_user, current_setting('timezone'), tags from metrics")
    assert console.cells()[:2] == ["bot", "Asia/Tokyo"]
    for name in "Results", "Plan", "Queries":
        console.click(name, "tab")
        assert console.page.evaluate("document.documentElement.scrollWidth") == 390
    console.click("Tables")
    expect(console[".name.table"]).to_have_text(["metrics"])
    console.click("Sign out")
    expect(console["#login"]).to_be_visible()
    console.check()
    console.page.close()
