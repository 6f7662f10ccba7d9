// The parts of CodeMirror that the console uses. `make editor` bundles them into ../static/vendor.

export {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
  moveCompletionSelection,
} from "@codemirror/autocomplete";
export { history, historyKeymap, standardKeymap, toggleComment } from "@codemirror/commands";
export { keywordCompletionSource, SQLDialect } from "@codemirror/lang-sql";
export { syntaxHighlighting } from "@codemirror/language";
export { linter, setDiagnostics } from "@codemirror/lint";
export { EditorView, keymap, lineNumbers, placeholder, tooltips } from "@codemirror/view";
export { classHighlighter } from "@lezer/highlight";
