// A result as a table. Only the rows in view are in the page.

import { html, notice } from "./dom.js";
import { count } from "./format.js";

/** @import { Column, Result, Row } from "./api.js" */

const ROW_HEIGHT = 28;
const SPARE_ROWS = 8;
/** A cell shows this many characters; a click shows all. */
const LONGEST_CELL = 300;

/**
 * @param {HTMLElement} panel
 * @param {Result} result
 */
export function showResults(panel, { columns, rows, cut, changed }) {
  if (columns.length === 0) {
    panel.replaceChildren(notice(changed === undefined ? "Done." : `Wrote ${count(changed, "row")}.`));
    return;
  }
  const widths = [String(rows.length).length + 3, ...columns.map((column, i) => widthOf(column, rows, i))];
  const detail = html("pre", { class: "detail", hidden: true, tabindex: 0 });
  const body = html("tbody");
  const table = html(
    "table",
    { class: "grid", style: `width: ${widths.reduce((a, b) => a + b)}ch; --row: ${ROW_HEIGHT}px`, "aria-rowcount": rows.length + 1 },
    html("colgroup", {}, ...widths.map((width) => html("col", { style: `width: ${width}ch` }))),
    html("thead", {}, html("tr", {}, html("th"), ...columns.map(heading))),
    body,
  );
  const viewport = html("div", { class: "viewport", tabindex: 0, scroll: draw }, table, rows.length === 0 && notice("No rows."));

  /** @param {string | null} value */
  function inspect(value) {
    detail.hidden = !detail.hidden && detail.textContent === (value ?? "NULL");
    detail.textContent = value ?? "NULL";
  }

  function draw() {
    const first = Math.max(0, Math.floor(viewport.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const end = Math.min(rows.length, first + Math.ceil(innerHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
    const lines = rows
      .slice(first, end)
      .map((row, i) =>
        html(
          "tr",
          { "aria-rowindex": first + i + 2 },
          html("th", {}, String(first + i + 1)),
          ...row.map((value, j) => cell(value, columns[j], inspect)),
        ),
      );
    body.replaceChildren(spacer(first), ...lines, spacer(rows.length - end));
  }

  const warning = cut
    ? [
        html(
          "p",
          { class: "cut" },
          `The query was stopped at the console's limit of ${cut}. A client such as flightd query gets every row.`,
        ),
      ]
    : [];
  panel.replaceChildren(...warning, viewport, detail);
  draw();
}

/**
 * Guesses a column's width in characters, from its first and last rows.
 * @param {Column} column
 * @param {Row[]} rows
 * @param {number} position
 */
function widthOf(column, rows, position) {
  const lengths = [...rows.slice(0, 200), ...rows.slice(-50)].map((row) => row[position]?.length ?? 4);
  return Math.min(60, Math.max(column.name.length, Math.min(column.type.length, 24), ...lengths)) + 4;
}

/** @param {Column} column */
function heading({ name, type, kind }) {
  return html("th", { class: kind, scope: "col", title: `${name}\n${type}` }, name, html("small", {}, type));
}

/**
 * @param {string | null} value
 * @param {Column} column
 * @param {(value: string | null) => void} inspect
 */
function cell(value, { kind }, inspect) {
  return html(
    "td",
    { class: value === null ? `${kind} null` : kind, click: () => inspect(value) },
    value?.slice(0, LONGEST_CELL) ?? "NULL",
  );
}

/** @param {number} rows */
function spacer(rows) {
  return html("tr", { "aria-hidden": "true", style: `height: ${rows * ROW_HEIGHT}px` });
}
