// A Substrait plan, dropped on the page or picked as a file, in place of the editor's SQL.

import { base64 } from "./api.js";
import { byId } from "./dom.js";
import { bytes } from "./format.js";

/** In base64 it must fit in a request. */
const LARGEST_PLAN = 8 << 20;

/**
 * @param {() => void} opened
 * @param {(message: string) => void} refuse
 */
export function planFile(opened, refuse) {
  const input = /** @type {HTMLInputElement} */ (byId("plan-input"));
  /** @type {string | undefined} */
  let encoded;

  /** @param {string} [plan] */
  function hold(plan) {
    encoded = plan;
    byId("editor").hidden = plan !== undefined;
    byId("plan-file").hidden = plan === undefined;
  }

  /** @param {File | undefined} file */
  async function open(file) {
    if (!file) return;
    if (file.size === 0 || file.size > LARGEST_PLAN)
      return refuse(`${file.name} is empty, or above the console's limit of ${bytes(LARGEST_PLAN)} for a plan.`);
    byId("plan-name").textContent = `${file.name}, ${bytes(file.size)}`;
    hold(base64(new Uint8Array(await file.arrayBuffer())));
    input.value = "";
    opened();
  }

  /** @param {DragEvent} event */
  function drag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") open(event.dataTransfer.files[0]);
  }

  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) addEventListener(type, drag, { capture: true });
  input.addEventListener("change", () => open(input.files?.[0]));
  byId("open-plan").addEventListener("click", () => input.click());
  byId("plan-close").addEventListener("click", () => hold());
  return { encoded: () => encoded, close: () => hold() };
}
