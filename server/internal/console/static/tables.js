// The table browser: tables, their nested types, and each map's frequent keys.

import * as catalog from "./catalog.js";
import { byId, html } from "./dom.js";
import { count, percent } from "./format.js";

/** @import { Part, Table } from "./api.js" */
/** @typedef {(table: Table, expression?: string) => void} Pick */

/** More tables than this are found by typing. */
const MOST_TABLES = 300;

/** @param {Pick} pick Is told of a click on a table, or on an expression within it. */
export function tableBrowser(pick) {
  const filter = /** @type {HTMLInputElement} */ (byId("table-filter"));
  const show = () => load(byId("tables"), () => tableList(filter.value.toLowerCase(), pick));
  const refresh = () => {
    catalog.forget();
    show();
  };
  filter.addEventListener("input", show);
  byId("refresh").addEventListener("click", refresh);
  show();
  return { refresh };
}

/**
 * @param {HTMLElement} into
 * @param {() => Promise<Node[]>} make
 */
async function load(into, make) {
  if (!into.hasChildNodes()) into.append(remark("Loading…"));
  into.replaceChildren(...(await make().catch((error) => [html("p", { class: "remark failure" }, error.message)])));
}

/** @param {string} text */
function remark(text) {
  return html("p", { class: "remark" }, text);
}

/**
 * @param {string} wanted
 * @param {Pick} pick
 */
async function tableList(wanted, pick) {
  const all = await catalog.tables();
  const found = all.filter((table) => `${table.schema}.${table.name}`.toLowerCase().includes(wanted));
  const nodes = found.slice(0, MOST_TABLES).flatMap((table, i) => {
    const entry = row(table.name, table.view ? "view" : "", () => pick(table), {
      style: "table",
      children: async () => (await catalog.columns(table)).map((column) => part(table, column, "", pick)),
    });
    return table.schema === found[i - 1]?.schema ? [entry] : [html("h2", {}, table.schema), entry];
  });
  if (found.length > MOST_TABLES) nodes.push(remark(`${found.length - MOST_TABLES} more; type to find one.`));
  return found.length ? nodes : [remark(all.length ? "No table has that name." : "There are no tables that you may read.")];
}

/**
 * @param {Table} table
 * @param {Part} described
 * @param {string} parent The expression that the part's step continues.
 * @param {Pick} pick
 * @param {number} [share] Of the rows that have it, for a map's key.
 * @returns {HTMLElement}
 */
function part(table, described, parent, pick, share) {
  const { name, type, step, parts, value } = described;
  const expression = parent + step;
  const children = value
    ? () => frequentKeys(table, expression, value, pick)
    : parts && (async () => parts.map((inner) => part(table, inner, expression, pick)));
  const aside = share === undefined ? type : html("span", { class: "share", style: `--share: ${share}` }, percent(share));
  return row(name, aside, () => pick(table, expression), {
    style: share === undefined ? "" : "key",
    title: `${expression}\n${type}`,
    children,
  });
}

/**
 * @param {Table} table
 * @param {string} map
 * @param {Part} value
 * @param {Pick} pick
 */
async function frequentKeys(table, map, value, pick) {
  const { keys, rows, more } = await catalog.keys(table, map);
  const which = keys.length === 0 ? "No keys" : more ? `The ${keys.length} most frequent keys` : count(keys.length, "key");
  return [
    ...keys.map(({ name, step, share }) => part(table, { ...value, name, step }, map, pick, share)),
    remark(`${which} in ${count(rows, "row")}`),
  ];
}

/**
 * A line of the tree. Its name inserts it, and its arrow shows what is inside.
 * @param {string} name
 * @param {string | Node} aside
 * @param {() => void} insert
 * @param {{ style: string, title?: string, children?: () => Promise<Node[]> }} options
 */
function row(name, aside, insert, { style, title, children }) {
  const inside = html("div", { class: "inside", hidden: true });
  const arrow = html("button", {
    class: "arrow",
    "aria-label": `Expand ${name}`,
    "aria-expanded": "false",
    disabled: !children,
    click: toggle,
  });
  function toggle() {
    inside.hidden = !inside.hidden;
    arrow.ariaExpanded = String(!inside.hidden);
    if (children && !inside.hasChildNodes()) load(inside, children);
  }
  function click() {
    insert();
    if (style === "table" && inside.hidden) toggle();
  }
  const label = html("button", { class: `name ${style}`, title: title ?? name, click }, name || "''");
  return html("div", {}, html("div", { class: "row" }, arrow, label, html("span", { class: "aside", title }, aside)), inside);
}
