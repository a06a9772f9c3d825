// Keyboard focus. No key event inside the table's root element reaches the notebook, except Ctrl+S.
// Keys go to the input element, unless a text box or a control reached with Tab has the focus.

import { getElements, getTarget, makeControlSelector } from "./dom.js";

const TEXT_FIELD_SELECTOR = "[type=text], textarea, [contenteditable=true]";
/** The buttons on which a double click counts as two clicks. */
const REPEATABLE_SELECTOR = makeControlSelector("undo", "redo", "previous_shot", "next_shot");
/** ipycanvas's canvas would consume every key event, and each slider has an equivalent text box. */
const UNTABBABLE_SELECTOR = `canvas, ${makeControlSelector("aim", "power")} [tabindex]`;

/**
 * Focus `inputElement` without scrolling the notebook.
 *
 * @param {HTMLElement} inputElement
 */
export function focusInput(inputElement) {
  inputElement.focus({ preventScroll: true });
}

/**
 * Focus `inputElement`, and dispatch to it a copy of another element's keydown `event`.
 *
 * @param {KeyboardEvent} event
 * @param {HTMLElement} inputElement
 */
export function redirectKeyEvent(event, inputElement) {
  event.preventDefault();
  focusInput(inputElement);
  inputElement.dispatchEvent(new KeyboardEvent("keydown", event));
}

/**
 * If `event` is the shortcut that saves the notebook, dispatch a copy of it outside `root`.
 *
 * @param {KeyboardEvent} event
 * @param {HTMLElement} root
 */
function forwardSaveShortcut(event, root) {
  if (!(event.ctrlKey || event.metaKey) || (event.code !== "KeyS" && event.key !== "s")) return;
  event.preventDefault();
  root.parentElement?.dispatchEvent(new KeyboardEvent("keydown", event));
}

/**
 * Install the focus handling for one view.
 *
 * @param {HTMLElement} root The element that contains the table and all its controls.
 * @param {HTMLElement} inputElement The element over the canvas that receives the table's keys.
 */
export function manageFocus(root, inputElement) {
  /** Whether the pointer, rather than Tab, moved the focus to the current control. */
  let isPointerFocus = false;
  /** @type {HTMLElement | undefined} */
  let lastFocusedElement;

  /** @param {FocusEvent} event */
  function onFocusOut({ relatedTarget }) {
    if (relatedTarget instanceof Node && !root.contains(relatedTarget)) {
      isPointerFocus = false;
      lastFocusedElement = undefined;
    }
  }

  /** @param {MouseEvent} event */
  function suppressDoubleClick(event) {
    const isRepeatedClick = event.detail > 1;
    if (isRepeatedClick && getTarget(event).closest(`button:not(${REPEATABLE_SELECTOR})`)) {
      event.stopPropagation();
    }
  }

  /** @param {Event} event */
  function onPointerRelease(event) {
    const target = getTarget(event);
    const isEditing =
      target.closest(`${TEXT_FIELD_SELECTOR}, select`) ||
      document.activeElement?.matches(TEXT_FIELD_SELECTOR);
    if (!isEditing || target.matches(":disabled")) focusInput(inputElement);
  }

  /** @param {KeyboardEvent} event */
  function redirectControlKey(event) {
    if (event.key === "Tab") isPointerFocus = false;
    const target = getTarget(event);
    if (!isPointerFocus || event.ctrlKey || event.metaKey) return;
    if (target === inputElement || target.matches(TEXT_FIELD_SELECTOR)) return;
    event.stopPropagation();
    redirectKeyEvent(event, inputElement);
  }

  function removeTabStops() {
    for (const element of getElements(root, UNTABBABLE_SELECTOR)) element.tabIndex = -1;
  }

  /** Focus `inputElement` if the focused control has been disabled or hidden. */
  function restoreLostFocus() {
    const control = lastFocusedElement;
    if (!control || control === inputElement) return;
    const isUnusable = control.matches(":disabled") || !control.offsetParent;
    const { activeElement, body } = document;
    if (isUnusable && (activeElement === control || activeElement === body)) {
      focusInput(inputElement);
    }
  }

  const capture = { capture: true };
  root.setAttribute("data-lm-suppress-shortcuts", ""); // disables JupyterLab's shortcuts
  root.addEventListener(
    "pointerdown",
    () => {
      isPointerFocus = true;
    },
    capture,
  );
  root.addEventListener("focusin", (event) => {
    lastFocusedElement = getTarget(event);
  });
  root.addEventListener("focusout", onFocusOut);
  root.addEventListener("click", suppressDoubleClick, capture);
  // Both are needed: a disabled control fires no mouseup, and a tap focuses after its pointerup.
  root.addEventListener("pointerup", onPointerRelease, capture);
  root.addEventListener("mouseup", onPointerRelease, capture);
  root.addEventListener("change", (event) => {
    if (isPointerFocus && !getTarget(event).matches(TEXT_FIELD_SELECTOR)) focusInput(inputElement);
  });
  root.addEventListener("keydown", redirectControlKey, capture);
  root.addEventListener("keydown", (event) => {
    event.stopPropagation();
    forwardSaveShortcut(event, root);
    if (event.key === "Escape" && event.target !== inputElement) focusInput(inputElement);
  });

  const observer = new MutationObserver(() => {
    removeTabStops();
    restoreLostFocus();
  });
  observer.observe(root, { subtree: true, attributeFilter: ["class", "disabled"] });
  removeTabStops();
}
