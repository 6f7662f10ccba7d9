// The queries that run and those that ended last, from every client.

import * as api from "./api.js";
import { html, notice } from "./dom.js";
import { bytes, duration } from "./format.js";

const REFRESH_MS = 1000;
const ENDED = ["finished", "failed", "cancelled"];
const HEADINGS = { State: "", Query: "", User: "wide", Started: "wide", Time: "number", Rows: "number wide", Read: "number wide" };

/**
 * Keeps a panel up to date for as long as it can be seen.
 * @param {HTMLElement} panel
 * @param {(sql: string) => void} edit
 */
export function queryList(panel, edit) {
  const body = html("tbody");
  const headings = Object.entries(HEADINGS).map(([name, style]) => html("th", { class: style }, name));
  const table = html("table", { class: "list" }, html("thead", {}, html("tr", {}, ...headings)), body);
  /** @type {Map<string, ReturnType<typeof line>>} */
  let lines = new Map();
  let timer = 0;

  /** @param {api.Query[]} queries */
  function show(queries) {
    // Lines stay in place, so that a refresh takes neither a click nor the focus.
    const [before, keys] = [lines, queries.map(({ id, started }) => id + started)];
    lines = new Map(queries.map((query, i) => [keys[i], before.get(keys[i]) ?? line(query, edit, refresh)]));
    for (const [key, { row }] of before) if (!lines.has(key)) row.remove();
    [...lines.values()].forEach(({ row }, i) => body.children[i] === row || body.insertBefore(row, body.children[i] ?? null));
    queries.forEach((query, i) => lines.get(keys[i])?.update(query));
    if (queries.length === 0) panel.replaceChildren(notice("No query has run yet."));
    else if (!table.isConnected) panel.replaceChildren(table);
  }

  async function refresh() {
    if (panel.hidden) return;
    if (!document.hidden) await api.queries().then(show, (error) => panel.replaceChildren(notice(error.message)));
    clearTimeout(timer);
    timer = setTimeout(refresh, REFRESH_MS);
  }
  return { refresh };
}

/**
 * @param {api.Query} query
 * @param {(sql: string) => void} edit
 * @param {() => void} refresh
 */
function line({ id, text, user, started }, edit, refresh) {
  // A query that has just ended cannot be cancelled, as the refresh then shows.
  const cancel = html("button", { class: "danger", click: () => api.cancel(id).then(refresh, refresh) }, "Cancel");
  const [state, problem] = [html("span"), html("p", { class: "failure" })];
  const [time, rows, read] = ["number", "number wide", "number wide"].map((style) => html("td", { class: style }));
  const statement = html("button", { class: "statement", title: `Put query ${id} into the editor`, click: () => edit(text) }, text);
  const row = html(
    "tr",
    {},
    html("td", {}, state, cancel),
    html("td", { class: "text" }, statement, problem),
    html("td", { class: "wide" }, user),
    html("td", { class: "wide", title: started }, new Date(started).toLocaleTimeString("en-GB")),
    time,
    rows,
    read,
  );
  /** @param {api.Query} now */
  function update(now) {
    cancel.hidden = ENDED.includes(now.state);
    state.className = `state ${now.state}`;
    state.textContent = now.state;
    problem.textContent = now.error ?? "";
    time.textContent = duration(now.seconds);
    rows.textContent = now.rows.toLocaleString("en");
    read.textContent = bytes(now.bytes_read);
  }
  return { row, update };
}
