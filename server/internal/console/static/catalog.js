// Remembers what the server said of its tables, for the browser and for completion.

import * as api from "./api.js";

/** @type {Map<string, Promise<any>>} */
const known = new Map();

/**
 * @template T
 * @param {string[]} key
 * @param {() => Promise<T>} ask
 * @returns {Promise<T>}
 */
function once(key, ask) {
  const id = JSON.stringify(key);
  const answer = known.get(id) ?? ask();
  known.set(id, answer);
  answer.catch(() => known.delete(id));
  return answer;
}

export const forget = () => known.clear();

export const tables = () => once([], api.tables);

/** @param {api.Table} table */
export const columns = (table) => once([table.sql], () => api.columns(table));

/**
 * @param {api.Table} table
 * @param {string} map An expression over the table's columns.
 */
export const keys = (table, map) => once([table.sql, map], () => api.keys(table, map));
