// The SQL editor, on CodeMirror.

import * as api from "./api.js";
import { completion } from "./completion.js";
import * as cm from "./vendor/codemirror.js";

/** @import { Text } from "@codemirror/state" */

/** The text outlasts a reload, unless it is too long for the tab's storage. */
const DRAFT = "flightd-draft";
const LONGEST_DRAFT = 500_000;

/** @param {Text} doc */
function keepDraft(doc) {
  sessionStorage.setItem(DRAFT, doc.length > LONGEST_DRAFT ? "" : doc.toString());
}

const dialect = cm.SQLDialect.define({
  keywords: `all analyze and anti any as asc asof at between by case cast create cross cube desc describe distinct else end
    except exclude exists explain false filter first from full group grouping having ilike in inner insert intersect interval
    into is join last lateral left like limit not null nulls offset on or order outer over partition pivot qualify range
    recursive replace reset right rollup rows select semi set show summarize table tables then true try_cast union unnest
    unpivot use using values when where window with`.replace(/\s+/g, " "),
  types: "bigint blob boolean date decimal double float int integer json map struct time timestamp timestamptz uuid varchar",
  identifierQuotes: '"',
});

/**
 * Marks the word at a problem's place.
 * @param {Text} doc
 * @param {api.Problem | null} problem
 * @param {number} start Where in the document the statement starts.
 */
function diagnostics(doc, problem, start) {
  if (!problem?.line || !problem.column) return [];
  const line = doc.line(Math.min(doc.lineAt(start).number + problem.line - 1, doc.lines));
  const begin = Math.max(line.from, start);
  // The server counts code points, and the editor UTF-16 units.
  const from = begin + [...doc.sliceString(begin, line.to)].slice(0, problem.column - 1).join("").length;
  const word = /^(?:"[^"]*"|'[^']*'|[\p{L}\p{N}_]+|\S)/u.exec(doc.sliceString(from, line.to))?.[0] ?? "";
  return [{ from, to: from + word.length, severity: /** @type {const} */ ("error"), message: problem.message }];
}

/** @type {WeakMap<Text, ReturnType<typeof diagnostics>>} What a run found in a text, which a later check must not wipe. */
const foundByRun = new WeakMap();

/** @param {cm.EditorView} view */
async function checkWhileTyping({ state: { doc } }) {
  const sql = doc.toString();
  const problem = sql.trim() ? await api.check(sql).catch(() => null) : null;
  return foundByRun.get(doc) ?? diagnostics(doc, problem, 0);
}

/**
 * No completion is chosen at first, so that Enter still ends a line.
 * @param {cm.EditorView} view
 */
function acceptFirst(view) {
  return cm.acceptCompletion(view) || (cm.moveCompletionSelection(true)(view) && cm.acceptCompletion(view));
}

/**
 * @param {HTMLElement} parent
 * @param {string[]} functions
 * @param {() => void} run
 */
export function sqlEditor(parent, functions, run) {
  function runStatement() {
    cm.closeCompletion(view);
    run();
    return true;
  }

  const view = new cm.EditorView({
    parent,
    doc: sessionStorage.getItem(DRAFT) ?? "",
    extensions: [
      cm.keymap.of([
        { key: "Mod-Enter", run: runStatement },
        { key: "Mod-/", run: cm.toggleComment },
        { key: "Tab", run: acceptFirst },
        ...cm.closeBracketsKeymap,
        ...cm.standardKeymap,
        ...cm.historyKeymap,
      ]),
      dialect,
      cm.syntaxHighlighting(cm.classHighlighter),
      cm.autocompletion({ override: [completion(functions), cm.keywordCompletionSource(dialect)], icons: false, selectOnOpen: false }),
      cm.linter(checkWhileTyping, { delay: 900 }),
      cm.lineNumbers(),
      cm.history(),
      cm.closeBrackets(),
      cm.placeholder("SELECT tags['service.name'], count(*) FROM metrics GROUP BY ALL"),
      cm.tooltips({ parent: document.body }),
      cm.EditorView.lineWrapping,
      cm.EditorView.updateListener.of(({ docChanged, state }) => docChanged && keepDraft(state.doc)),
      cm.EditorView.contentAttributes.of({ "aria-label": "SQL" }),
    ],
  });

  return {
    isEmpty: () => view.state.doc.toString().trim() === "",

    /** The selection, or else everything, with a way to mark a problem in it. */
    statement() {
      const { doc, selection } = view.state;
      const { from, to } = selection.main.empty ? { from: 0, to: doc.length } : selection.main;
      /** @param {api.Problem} problem */
      function mark(problem) {
        const found = diagnostics(doc, problem, from);
        foundByRun.set(doc, found);
        if (view.state.doc === doc) view.dispatch(cm.setDiagnostics(view.state, found));
      }
      return { sql: doc.sliceString(from, to), mark };
    },

    /** @param {string} text Goes to the cursor, apart from a word before it. */
    insert(text) {
      const { from } = view.state.selection.main;
      view.dispatch(view.state.replaceSelection(/[\w'"\]),]/.test(view.state.sliceDoc(from - 1, from)) ? ` ${text}` : text));
      view.focus();
    },

    /**
     * @param {string} text
     * @param {number} [cursor]
     */
    replace(text, cursor = text.length) {
      const insert = view.state.toText(text);
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, selection: { anchor: Math.min(cursor, insert.length) } });
      view.focus();
    },
  };
}
