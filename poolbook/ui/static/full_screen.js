// Full screen. The root element becomes a popover, which covers the page but stays in the DOM, so
// its widgets keep working. The browser is also asked to hide its own toolbars, if it can.

import { focusInput } from "./focus.js";

/** Expands one view to fill the screen, and returns it to the notebook. */
export class FullScreenController {
  #root;
  #button;
  #inputElement;
  /** Takes the place of the root in the notebook, so that the notebook does not scroll. */
  #placeholder = document.createElement("div");

  /**
   * @param {HTMLElement} root The element that contains the table and all its controls.
   * @param {HTMLElement} button
   * @param {HTMLElement} inputElement
   */
  constructor(root, button, inputElement) {
    this.#root = root;
    this.#button = button;
    this.#inputElement = inputElement;
    button.addEventListener("click", () => this.toggle());
    root.addEventListener("keydown", (event) => this.#onKeyDown(event), { capture: true });
  }

  /** Whether the view fills the screen. */
  get isActive() {
    return this.#root.popover !== null;
  }

  toggle() {
    if (this.isActive) {
      this.exit();
    } else {
      this.#enter();
    }
    focusInput(this.#inputElement);
  }

  /** Return to the notebook. It has no effect outside full screen. */
  exit() {
    if (!this.isActive) return;
    document.removeEventListener("fullscreenchange", this.#onBrowserChange);
    this.#root.popover = null;
    this.#placeholder.remove();
    this.#button.ariaPressed = "false";
    if (document.fullscreenElement) document.exitFullscreen();
  }

  #enter() {
    const root = this.#root;
    this.#placeholder.style.height = `${root.offsetHeight}px`;
    root.after(this.#placeholder);
    root.popover = "manual";
    root.showPopover();
    this.#button.ariaPressed = "true";
    document.addEventListener("fullscreenchange", this.#onBrowserChange);
    // An iPhone has no such method, and an embedded page may be refused. The popover suffices.
    document.documentElement.requestFullscreen?.().catch(() => {});
  }

  /** In its own full screen, the browser handles Esc, and the page receives no key event. */
  #onBrowserChange = () => {
    if (!document.fullscreenElement) {
      this.exit();
      return;
    }
    // The document has joined the top layer after the root, which must be moved above it.
    this.#root.hidePopover();
    this.#root.showPopover();
    focusInput(this.#inputElement);
  };

  /** @param {KeyboardEvent} event */
  #onKeyDown(event) {
    if (event.key !== "Escape" || !this.isActive) return;
    event.stopImmediatePropagation();
    this.toggle();
  }
}
