// A plan as a picture, before and after the rules. Rows flow downward, from the scans.

import { html, notice } from "./dom.js";
import { bytes, count, duration, percent } from "./format.js";

/** @import { Operator, Scan, Trace } from "./api.js" */

/** A scan lists this many columns and subfields, and counts the rest. */
const MOST_READS = 12;

/** Why bytes were skipped, in the order of their colours in plan.css. */
const REASONS = [
  "unused subfields",
  "unused columns",
  "partitions",
  "statistics",
  "dictionaries",
  "bloom filters",
  "page index",
  "pages without a match",
];

/**
 * @param {HTMLElement} panel
 * @param {Trace | undefined} trace
 * @param {boolean} isPartial
 */
export function showPlan(panel, trace, isPartial) {
  if (!trace) {
    panel.replaceChildren(notice("This statement has no plan to show."));
    return;
  }
  const rules = trace.rules.map((rule) => html("code", {}, rule));
  const summary = [rules.length ? "Rules that changed the plan" : "No rule changed the plan", ...rules];
  panel.replaceChildren(
    html("div", { class: "rules" }, ...summary, isPartial && html("em", {}, "Figures count up to where the query was stopped.")),
    html("div", { class: "plans" }, figure("before", "Before the rules", trace.before), figure("after", "After the rules", trace.after)),
  );
}

/**
 * @param {string} name
 * @param {string} caption
 * @param {Operator} root
 */
function figure(name, caption, root) {
  return html("figure", { class: name }, html("figcaption", {}, caption), html("ul", { class: "tree" }, branch(root, secondsOf(root))));
}

/**
 * @param {Operator} operator
 * @returns {number}
 */
function secondsOf({ seconds = 0, inputs = [] }) {
  return inputs.reduce((sum, input) => sum + secondsOf(input), seconds);
}

/**
 * @param {Operator} operator
 * @param {number} total The seconds of all operators.
 * @returns {HTMLElement}
 */
function branch(operator, total) {
  const { inputs } = operator;
  return html("li", {}, card(operator, total), inputs && html("ul", {}, ...inputs.map((input) => branch(input, total))));
}

/**
 * @param {Operator} operator
 * @param {number} total
 */
function card({ operator, detail, rows, seconds, spilled_bytes, scan, table, reads }, total) {
  const figures =
    rows !== undefined && seconds !== undefined && html("span", { class: "figures" }, `${count(rows, "row")} · ${duration(seconds)}`);
  return html(
    "div",
    { class: table ? "operator scan" : "operator", style: `--time: ${(seconds ?? 0) / total || 0}` },
    html("div", { class: "title" }, html("strong", {}, operator), table && html("code", { title: table }, table), figures),
    table ? required(reads ?? []) : detail && expandable(detail),
    !!spilled_bytes && html("p", { class: "quiet" }, `Spilled ${bytes(spilled_bytes)}`),
    scan && reading(scan),
  );
}

/** @param {string} text Shows its first lines, and the rest after a click. */
function expandable(text) {
  const element = html(
    "p",
    { class: "expression clamped", title: text.slice(0, 1000), click: () => element.classList.toggle("clamped") },
    text,
  );
  return element;
}

/** @param {NonNullable<Operator["reads"]>} reads */
function required(reads) {
  const chips = reads.flatMap(({ column, subfields }) =>
    subfields
      ? subfields.map((path) => html("code", { class: "subfield", title: "Only this subfield is read" }, column + path))
      : [html("code", {}, column)],
  );
  const rest = chips.length - MOST_READS;
  return html("div", { class: "reads" }, ...chips.slice(0, MOST_READS), rest > 0 && `and ${rest} more`, chips.length === 0 && "no columns");
}

/** @param {Scan} scan */
function reading(scan) {
  const skipped = Object.entries(scan.bytes_skipped_by).sort((a, b) => b[1] - a[1]);
  const shares = [
    { style: "read", label: "read", size: scan.bytes_read },
    ...skipped.map(([reason, size]) => ({ style: `skipped-${REASONS.indexOf(reason)}`, label: `skipped: ${reason}`, size })),
  ];
  const total = scan.bytes_read + scan.bytes_skipped || 1;
  const files = `${scan.files - scan.files_skipped} of ${count(scan.files, "file")}`;
  const groups = `${scan.row_groups - scan.row_groups_skipped} of ${count(scan.row_groups, "row group")}`;
  return html(
    "div",
    { class: "reading" },
    html(
      "div",
      { class: "bytes" },
      ...shares.map(({ style, label, size }) => size > 0 && html("i", { class: style, style: `flex: ${size / total}`, title: label })),
    ),
    ...shares.map(({ style, label, size }) =>
      html("p", { class: style }, html("i"), html("span", {}, label), html("b", {}, bytes(size)), html("small", {}, percent(size / total))),
    ),
    html("p", { class: "quiet" }, `${files}, ${groups}`),
  );
}
