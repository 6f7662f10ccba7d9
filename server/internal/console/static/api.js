// The server's calls, and the types of their answers.

/**
 * @typedef {object} Login
 * @property {string} token Empty if the call came with one.
 * @property {string} user Empty on a server without users.
 * @property {string} version
 * @property {string[]} functions
 *
 * @typedef {object} Table
 * @property {string} schema
 * @property {string} name
 * @property {string} sql Its name as a query spells it.
 * @property {boolean} view
 *
 * @typedef {object} Part A column, or a part of a nested one.
 * @property {string} name
 * @property {string} type
 * @property {string} step What leads to it from its parent in SQL, such as .field or [1].
 * @property {Part[]} [parts] A struct's fields, or a list's element.
 * @property {Part} [value] What a map holds under each key.
 *
 * @typedef {{ keys: { name: string, step: string, share: number }[], rows: number, more: boolean }} Keys
 *
 * @typedef {{ name: string, type: string, kind: "number" | "time" | "text" | "other" }} Column
 * @typedef {(string | null)[]} Row
 *
 * @typedef {object} Scan
 * @property {number} bytes_read
 * @property {number} bytes_skipped
 * @property {Record<string, number>} bytes_skipped_by
 * @property {number} files
 * @property {number} files_skipped
 * @property {number} row_groups
 * @property {number} row_groups_skipped
 *
 * @typedef {object} Operator
 * @property {string} operator
 * @property {string} detail
 * @property {number} [rows]
 * @property {number} [seconds]
 * @property {number} [spilled_bytes]
 * @property {Scan} [scan]
 * @property {string} [table]
 * @property {{ column: string, subfields?: string[] }[]} [reads]
 * @property {Operator[]} [inputs]
 *
 * @typedef {{ before: Operator, after: Operator, rules: string[], bytes_read?: number, bytes_skipped?: number }} Trace
 *
 * @typedef {object} Result
 * @property {Column[]} columns
 * @property {Row[]} rows
 * @property {string} [cut] The limit at which the query was stopped.
 * @property {number} [changed] Rows that a statement wrote.
 * @property {number} seconds
 * @property {Trace} [trace]
 *
 * @typedef {object} Query
 * @property {string} id
 * @property {string} user
 * @property {string} state
 * @property {string} started
 * @property {number} seconds
 * @property {number} rows
 * @property {number} bytes_read
 * @property {string} text
 * @property {string} [error]
 *
 * @typedef {{ message: string, line?: number, column?: number }} Problem
 */

/** What the server refused, and at which place of a statement. */
export class Failure extends Error {
  /**
   * @param {Problem} problem
   * @param {number} status
   */
  constructor(problem, status) {
    super(problem.message);
    this.problem = problem;
    this.needsLogin = status === 401;
  }
}

/** The login token. Unlike a cookie, the browser never sends it by itself. */
const TOKEN = "flightd-token";

/**
 * @param {string} name
 * @param {object} body
 * @param {{ signal?: AbortSignal, authorization?: string }} [options]
 * @returns {Promise<any>}
 */
async function send(name, body, { signal, authorization } = {}) {
  const headers = { "Content-Type": "application/json", ...(authorization && { Authorization: authorization }) };
  const response = await fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(body), signal }).catch((error) => {
    throw signal?.aborted ? error : new Failure({ message: "The server cannot be reached." }, 0);
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({ message: `The server answered with status ${response.status}.` }));
  throw new Failure(problem, response.status);
}

function bearer() {
  const token = sessionStorage.getItem(TOKEN);
  return token ? `Bearer ${token}` : undefined;
}

/**
 * Makes a call as the user. If their login has ended, the page starts again.
 * @param {string} name
 * @param {object} [body]
 * @param {AbortSignal} [signal]
 */
async function call(name, body = {}, signal) {
  try {
    return await send(name, body, { signal, authorization: bearer() });
  } catch (error) {
    if (error instanceof Failure && error.needsLogin) {
      sessionStorage.removeItem(TOKEN);
      location.reload();
    }
    throw error;
  }
}

/** @param {Uint8Array} data */
export function base64(data) {
  return btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(""));
}

/**
 * Without credentials it goes on with this tab's login, or asks to be let in as it is.
 * @param {{ user: string, password: string }} [credentials]
 * @returns {Promise<Login>}
 */
export async function logIn(credentials) {
  const basic = credentials && `Basic ${base64(new TextEncoder().encode(`${credentials.user}:${credentials.password}`))}`;
  try {
    const login = await send("login", {}, { authorization: basic ?? bearer() });
    if (login.token) sessionStorage.setItem(TOKEN, login.token);
    return login;
  } catch (error) {
    if (basic || !bearer() || !(error instanceof Failure && error.needsLogin)) throw error;
    sessionStorage.removeItem(TOKEN);
    return logIn();
  }
}

export function logOut() {
  sessionStorage.clear();
  location.reload();
}

/** @type {() => Promise<Table[]>} */
export const tables = () => call("tables");

/** @type {(table: Table) => Promise<Part[]>} */
export const columns = ({ schema, name }) => call("columns", { schema, name });

/** @type {(table: Table, map: string) => Promise<Keys>} */
export const keys = ({ schema, name }, map) => call("keys", { schema, name, map });

/** @type {(sql: string) => Promise<Problem | null>} */
export const check = (sql) => call("check", { sql });

/** @type {(statement: { sql?: string, plan?: string, explain: boolean }, signal: AbortSignal) => Promise<Result>} */
export const query = (statement, signal) => call("query", statement, signal);

/** @type {() => Promise<Query[]>} */
export const queries = () => call("queries");

/** @type {(id: string) => Promise<null>} */
export const cancel = (id) => call("cancel", { id });
