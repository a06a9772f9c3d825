// The three buttons that need browser APIs: Copy as Python, Download match and Open match.

import { getTarget, makeControlSelector } from "./dom.js";

/** @import { ActionResult } from "./protocol.js" */
/** @import { TableStore } from "./store.js" */

const FILE_ACTIONS = /** @type {const} */ (["copy_code", "download", "open"]);
/** How long a download's blob URL stays valid. */
const DOWNLOAD_URL_LIFETIME_MS = 60_000;

/**
 * Handle the three buttons in the page, so that only the tab that was clicked gets the result.
 *
 * @param {TableStore} store
 * @param {HTMLElement} root The element that contains the table and all its controls.
 * @param {HTMLInputElement} fileInput
 */
export function bindFileButtons(store, root, fileInput) {
  /** @param {MouseEvent} event */
  function onClick(event) {
    const action = FILE_ACTIONS.find((name) => getTarget(event).closest(makeControlSelector(name)));
    if (!action) return;
    event.stopPropagation(); // otherwise ipywidgets would also send the click to the kernel
    if (event.detail > 1) return; // the second click of a double click
    if (action === "open") {
      fileInput.click();
    } else {
      store.sendAction(action);
    }
  }

  async function uploadSelectedFile() {
    const file = fileInput.files?.[0];
    if (!file) return;
    // An oversized message would close the WebSocket. The kernel rejects the file by `file.size`.
    const isOversized = file.size > store.constants.maxFileBytes;
    const contents = isOversized ? new ArrayBuffer(0) : await file.arrayBuffer();
    store.connection.sendAction("open", [file.name, file.size], [contents]);
    fileInput.value = ""; // so that selecting the same file again fires "change"
  }

  root.addEventListener("click", onClick, { capture: true });
  fileInput.addEventListener("change", uploadSelectedFile);
}

/**
 * Copy an action's result to the clipboard, or download it as a file.
 *
 * @param {ActionResult} result
 */
export function deliverResult(result) {
  if ("clipboardText" in result) {
    // A failure is ignored, because the table also displays the text.
    navigator.clipboard?.writeText(result.clipboardText).catch(() => {});
  } else {
    downloadJson(result.fileName, result.text);
  }
}

/**
 * @param {string} fileName
 * @param {string} text
 */
function downloadJson(fileName, text) {
  const url = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  const anchor = document.createElement("a");
  anchor.href = url;
  anchor.download = fileName;
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(url), DOWNLOAD_URL_LIFETIME_MS);
}
