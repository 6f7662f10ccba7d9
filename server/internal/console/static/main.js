// Joins the parts of the page, and runs statements.

import * as api from "./api.js";
import { showChart } from "./chart.js";
import { downloadCSV } from "./csv.js";
import { byId, html, notice } from "./dom.js";
import { sqlEditor } from "./editor.js";
import { bytes, count, duration } from "./format.js";
import { logIn } from "./login.js";
import { showPlan } from "./plan.js";
import { planFile } from "./planfile.js";
import { queryList } from "./queries.js";
import { showResults } from "./results.js";
import { tableBrowser } from "./tables.js";

const { functions } = await logIn();
byId("workspace").hidden = false;

const tabs = [...document.querySelectorAll("[role=tab]")];
const download = /** @type {HTMLButtonElement} */ (byId("download"));
const editor = sqlEditor(byId("editor"), functions, () => run(false));
const plan = planFile(() => run(true), showError);
const tables = tableBrowser(pick);
const queries = queryList(byId("queries"), edit);

/** @type {AbortController | undefined} Aborting its request ends the query on the server. */
let running;

/** @param {string | null} name */
function showTab(name) {
  for (const tab of tabs) {
    const panel = byId(tab.getAttribute("aria-controls") ?? "");
    panel.hidden = panel.id !== name;
    tab.ariaSelected = String(!panel.hidden);
  }
  queries.refresh();
}

/** @param {boolean} isOpen Only a narrow page ever hides the tables. */
function showSidebar(isOpen) {
  byId("menu").ariaExpanded = String(document.body.classList.toggle("browsing", isOpen));
}

/** @param {string} message */
function showError(message) {
  byId("error").textContent = message;
}

/**
 * @param {string} sql
 * @param {number} [cursor]
 */
function edit(sql, cursor) {
  plan.close();
  editor.replace(sql, cursor);
}

/**
 * Starts a query in an empty editor, and else adds to the one that is there.
 * @param {api.Table} table
 * @param {string} [expression]
 */
function pick(table, expression) {
  plan.close();
  const select = `SELECT ${expression}`;
  if (!editor.isEmpty()) editor.insert(expression ?? table.sql);
  else if (expression) edit(`${select}\nFROM ${table.sql}\nLIMIT 100`, select.length);
  else edit(`SELECT *\nFROM ${table.sql}\nLIMIT 100`);
  showSidebar(!expression && document.body.classList.contains("browsing"));
}

/** @param {string} text */
function clearResult(text) {
  for (const name of ["results", "chart", "plan"]) byId(name).replaceChildren(notice(text));
  download.disabled = true;
}

/**
 * @param {api.Result} result
 * @param {boolean} isOnlyPlanned
 */
function showResult(result, isOnlyPlanned) {
  clearResult("Run the query to see its rows.");
  showPlan(byId("plan"), result.trace, !!result.cut);
  if (isOnlyPlanned) {
    byId("status").replaceChildren(`Planned in ${duration(result.seconds)}`);
    showTab("plan");
    return;
  }
  showResults(byId("results"), result);
  showChart(byId("chart"), result);
  byId("status").replaceChildren(...summary(result));
  download.disabled = result.columns.length === 0;
  download.onclick = () => downloadCSV(result);
  if (!byId("queries").hidden || result.columns.length === 0) showTab("results");
  if (result.changed !== undefined) tables.refresh();
}

/** @param {api.Result} result */
function summary({ rows, cut, changed, seconds, trace }) {
  const text = `${cut ? "First " : ""}${count(changed ?? rows.length, "row")} in ${duration(seconds)}`;
  const [read, skipped] = [trace?.bytes_read ?? 0, trace?.bytes_skipped ?? 0];
  if (read + skipped === 0) return [text];
  const bar = html("span", { class: "share", style: `--share: ${read / (read + skipped)}` });
  return [
    text,
    html(
      "button",
      { class: "plain", title: "Show the plan", click: () => showTab("plan") },
      bar,
      `read ${bytes(read)} of ${bytes(read + skipped)}`,
    ),
  ];
}

/** @param {boolean} explain */
async function run(explain) {
  const { sql, mark } = editor.statement();
  const encoded = plan.encoded();
  if (running || (!encoded && !sql.trim())) return;
  const { signal } = setRunning(new AbortController());
  const began = performance.now();
  const clock = setInterval(() => byId("status").replaceChildren(`Running for ${Math.round((performance.now() - began) / 1000)} s`), 1000);
  showError("");
  byId("status").replaceChildren("Running…");
  try {
    showResult(await api.query(encoded ? { plan: encoded, explain } : { sql, explain }, signal), explain);
  } catch (error) {
    clearResult(signal.aborted ? "The query was cancelled." : "The query failed.");
    byId("status").replaceChildren(signal.aborted ? "Cancelled" : "Failed");
    if (!signal.aborted) showError(/** @type {Error} */ (error).message);
    if (error instanceof api.Failure && !encoded) mark(error.problem);
  } finally {
    clearInterval(clock);
    setRunning(undefined);
  }
}

/**
 * @template {AbortController | undefined} T
 * @param {T} controller
 */
function setRunning(controller) {
  running = controller;
  byId("run").hidden = !!running;
  byId("cancel").hidden = !running;
  byId("explain").toggleAttribute("disabled", !!running);
  return controller;
}

byId("run").addEventListener("click", () => run(false));
byId("explain").addEventListener("click", () => run(true));
byId("cancel").addEventListener("click", () => running?.abort());
byId("menu").addEventListener("click", () => showSidebar(!document.body.classList.contains("browsing")));
for (const tab of tabs) tab.addEventListener("click", () => showTab(tab.getAttribute("aria-controls")));
clearResult("Write a query, or click a table or one of a map's keys. Ctrl+Enter runs it.");
showTab("results");
