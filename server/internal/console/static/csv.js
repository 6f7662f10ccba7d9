// A result as a CSV file that is safe to open in a spreadsheet.

import { html } from "./dom.js";

/** @import { Result } from "./api.js" */

const NUMBER = /^-?\d*\.?\d+(e[+-]?\d+)?$/;

/**
 * What a spreadsheet takes for the start of a formula, also in its wide forms and after blanks.
 * Where semicolons or tabs part the cells, one can start after those, or after a line break.
 */
const FORMULA = /(^|[;\t\r\n])(?=[ \u00a0\u3000"]*[=+\-@＝＋－＠])/g;

/**
 * NULL is nothing, and empty text is "".
 * @param {string | null} value
 * @param {boolean} isNumeric
 */
function field(value, isNumeric) {
  if (value === null) return "";
  if (isNumeric && NUMBER.test(value)) return value;
  return `"${value.replace(FORMULA, "$1'").replaceAll('"', '""')}"`;
}

/** @param {Result} result */
export function downloadCSV({ columns, rows, cut }) {
  const header = columns.map(({ name }) => field(name, false));
  const lines = [header, ...rows.map((row) => row.map((value, i) => field(value, columns[i].kind === "number")))];
  // Without the byte order mark Excel does not read UTF-8.
  const file = new Blob(["\ufeff", ...lines.map((line) => `${line.join(",")}\r\n`)], { type: "text/csv" });
  const href = URL.createObjectURL(file);
  html("a", { href, download: cut ? `result-first-${rows.length}-rows.csv` : "result.csv" }).click();
  URL.revokeObjectURL(href);
}
