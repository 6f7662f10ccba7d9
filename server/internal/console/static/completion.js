// Completes the names of tables, columns, fields, map keys and functions.

import * as catalog from "./catalog.js";

/** @import { Part, Table } from "./api.js" */
/** @import { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete" */

/** Columns are offered from this many of the tables that a statement names. */
const MOST_TABLES = 8;

const NAME = String.raw`(?:[\p{L}_][\p{L}\p{N}_]*|"(?:[^"]|"")*")`;
const INDEX = String.raw`\[(?:'(?:[^']|'')*'|-?\d+)\]`;
const PATH = String.raw`${NAME}(?:\.${NAME}|${INDEX})*`;
const STEPS = new RegExp(`${NAME}|${INDEX}`, "gu");
const IN_BRACKETS = new RegExp(String.raw`(${PATH})\[('[^']*|\d*)$`, "u");
const AFTER_DOT = new RegExp(String.raw`(${PATH})\.([\p{L}\p{N}_]*)$`, "u");
const WORD = /[\p{L}_][\p{L}\p{N}_]*$/u;

/** @param {string} name */
const plain = (name) =>
  name
    .replace(/^"(.*)"$/s, "$1")
    .replaceAll('""', '"')
    .toLowerCase();

/** @param {string[]} functions */
export function completion(functions) {
  const calls = functions.map((label) => ({ label, type: "function", boost: -2 }));

  /** @type {(context: CompletionContext) => Promise<CompletionResult | null>} */
  return async ({ state, pos, explicit }) => {
    const before = state.sliceDoc(Math.max(state.doc.lineAt(pos).from, pos - 500), pos);
    const tables = await catalog.tables().catch(() => []);
    const columns = await columnsInUse(tables, state.doc.toString());

    const brackets = IN_BRACKETS.exec(before);
    if (brackets) {
      // The editor has closed the bracket and the quote already.
      const closing = /^'?\]?/.exec(state.sliceDoc(pos, pos + 2))?.[0].length ?? 0;
      return { from: pos - brackets[2].length - 1, options: await keyOptions(columns, brackets[1], closing) };
    }
    if (before.split("'").length % 2 === 0 || before.includes("--")) return null;
    const dot = AFTER_DOT.exec(before);
    if (dot) return { from: pos - dot[2].length, options: afterDot(tables, columns, dot[1]) };
    const word = WORD.exec(before)?.[0] ?? "";
    if (!word && !explicit) return null;
    const tableOptions = tables.map((table) => ({ label: table.sql, type: "table", detail: table.view ? "view" : "table" }));
    const wantsTable = /\b(from|join)\s+$/i.test(before.slice(0, before.length - word.length));
    return {
      from: pos - word.length,
      options: wantsTable ? tableOptions : [...columns.map(({ part }) => partOption(part)), ...tableOptions, ...calls],
    };
  };
}

/** @typedef {{ table: Table, part: Part }} TableColumn */

/**
 * @param {Table[]} tables
 * @param {string} sql
 * @returns {Promise<TableColumn[]>}
 */
async function columnsInUse(tables, sql) {
  const words = new Set(sql.match(new RegExp(NAME, "gu"))?.map(plain));
  const named = tables.filter((table) => words.has(table.name.toLowerCase())).slice(0, MOST_TABLES);
  const columns = await Promise.all(named.map((table) => catalog.columns(table).catch(() => [])));
  return named.flatMap((table, i) => columns[i].map((part) => ({ table, part })));
}

/**
 * @param {Part} part
 * @returns {Completion}
 */
function partOption(part) {
  return { label: part.step.replace(/^\./, ""), type: "column", detail: part.type, boost: 2 };
}

/**
 * Finds what a path such as m.stats['cpu'] stands for. It may start with a table's name or alias.
 * @param {TableColumn[]} columns
 * @param {string} path
 */
function resolve(columns, path) {
  const steps = path.match(STEPS) ?? [];
  const columnAt = (/** @type {string} */ step) => columns.find(({ part }) => part.name.toLowerCase() === plain(step));
  const start = steps.findIndex(columnAt);
  const column = start < 0 ? undefined : columnAt(steps[start]);
  if (!column) return undefined;
  /** @type {Part | undefined} */
  let part = column.part;
  let expression = part.step;
  for (const step of steps.slice(start + 1)) {
    const isIndex = step.startsWith("[");
    part = part?.value ?? part?.parts?.find(({ name }) => isIndex || name.toLowerCase() === plain(step));
    expression += isIndex ? step : `.${step}`;
  }
  return part && { table: column.table, part, expression };
}

/**
 * @param {TableColumn[]} columns
 * @param {string} path
 * @param {number} closing How many characters after the cursor a key replaces too.
 * @returns {Promise<Completion[]>}
 */
async function keyOptions(columns, path, closing) {
  const map = resolve(columns, path);
  const found = map?.part.value && (await catalog.keys(map.table, map.expression).catch(() => undefined));
  return (found?.keys ?? []).map(({ step, share }) => ({
    label: step,
    type: "key",
    boost: Math.round(10 * share),
    apply: (view, _, from, to) =>
      view.dispatch({ changes: { from, to: to + closing, insert: step }, selection: { anchor: from + step.length } }),
  }));
}

/**
 * @param {Table[]} tables
 * @param {TableColumn[]} columns
 * @param {string} path
 * @returns {Completion[]}
 */
function afterDot(tables, columns, path) {
  const nested = resolve(columns, path)?.part;
  if (nested) return (nested.parts ?? []).filter(({ step }) => step.startsWith(".")).map(partOption);
  const inSchema = tables.filter(({ schema }) => schema.toLowerCase() === plain(path));
  if (inSchema.length) return inSchema.map(({ sql }) => ({ label: sql.match(STEPS)?.at(-1) ?? sql, type: "table" }));
  const own = columns.filter(({ table }) => table.name.toLowerCase() === plain(path));
  return (own.length ? own : columns).map(({ part }) => partOption(part));
}
