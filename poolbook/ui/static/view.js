// One view of the input layer: connects the elements of layer.html to the store.

import { unlockAudio } from "./audio.js";
import { getElement, getElements, getTarget, makeControlSelector, setText } from "./dom.js";
import { bindFileButtons } from "./files.js";
import { manageFocus } from "./focus.js";
import { FullScreenController } from "./full_screen.js";
import { bindKeyboard } from "./keyboard.js";
import { PointerController } from "./pointer.js";
import { fitCanvasResolution } from "./resolution.js";
import { hideStick, renderStick } from "./stick.js";
import { StrokeForm } from "./stroke_form.js";

/** @import { CanvasModel } from "./host.js" */
/** @import { TableStore } from "./store.js" */

/** A new table at most this far above the viewport is scrolled into view. */
const SCROLL_MARGIN_PX = 100;
/** The limits of a narrow window and of a short one. They match those of layout.css. */
const NARROW_WIDTH_PX = 680;
const SHORT_HEIGHT_PX = 500;

/**
 * Return the alert for the connection's status, or "" if the kernel is responding.
 *
 * @param {TableStore} store
 */
function formatConnectionAlert({ connection, state }) {
  switch (connection.status) {
    case "connected":
      return "";
    case "unresponsive":
      return "The kernel is not answering. If no cell is running, run this one again.";
    case "disconnected": {
      const purpose = state.savedFileName
        ? `to play on: your match is saved in ${state.savedFileName}`
        : "for a new table";
      return `The kernel has stopped. Choose Kernel ▸ Restart Kernel and Run All Cells ${purpose}.`;
    }
  }
}

/**
 * In a compact layout the menu covers the stroke controls. Close it when a choice in one of its
 * lists, or a button of the toolbar, may call for them.
 *
 * @param {TableStore} store
 * @param {HTMLElement} root
 */
function closeCompactMenuOnUse(store, root) {
  const toggleSelector = makeControlSelector("panel_toggle");
  const selectorsByEventType = {
    change: ".widget-select",
    click: `.pb-toolbar button:not(${toggleSelector})`,
  };
  for (const [eventType, selector] of Object.entries(selectorsByEventType)) {
    root.addEventListener(eventType, (event) => {
      const isCovering = root.matches(`[data-compact]:has(${toggleSelector}.mod-active)`);
      if (isCovering && getTarget(event).closest(selector)) store.sendAction("panel_toggle", false);
    });
  }
}

/**
 * Scroll `root` fully into view if it is partly visible, or if Shift+Enter scrolled just past it.
 *
 * @param {HTMLElement} root
 */
function scrollIntoViewIfNear(root) {
  const { top, bottom } = root.getBoundingClientRect();
  if (bottom > -SCROLL_MARGIN_PX && top < innerHeight) root.scrollIntoView({ block: "nearest" });
}

/** The input layer in one output area. A table can have several views in one page. */
export class InputLayerView {
  #store;
  #container;
  #inputElement;
  #alertElement;
  #helpItems;
  #pointer;
  #strokeForm;
  #resizeObserver;
  /** @type {HTMLElement | null} The ancestor that contains the table and all its controls. */
  #root = null;
  /** @type {FullScreenController | undefined} */
  #fullScreen;
  /** @type {number | undefined} */
  #renderedVersion;

  /**
   * @param {TableStore} store
   * @param {HTMLElement} container The widget's element, which contains layer.html.
   * @param {Promise<CanvasModel>} canvasPromise
   */
  constructor(store, container, canvasPromise) {
    const inputElement = getElement(container, ".pb-input");
    const aimBox = getElement(container, ".pb-aim-box");
    this.#store = store;
    this.#container = container;
    this.#inputElement = inputElement;
    this.#alertElement = getElement(container, ".pb-connection-alert");
    this.#helpItems = getElements(container, "[data-click-actions]");

    const canAim = () => document.activeElement !== aimBox;
    this.#pointer = new PointerController(store, inputElement, canAim);
    this.#strokeForm = new StrokeForm(store, getElement(container, ".pb-stroke"), inputElement);
    bindKeyboard(store, inputElement, () => this.#fullScreen?.toggle());
    getElement(container, ".pb-skip").addEventListener("click", () => store.sendAction("skip"));

    this.#resizeObserver = new ResizeObserver(async () => {
      // `container` is inserted in the page after this constructor, which causes the first resize.
      if (!this.#root) this.#bindRoot();
      this.#onResize();
      await fitCanvasResolution(await canvasPromise);
      store.sendAction("count_views", 0); // requests a redraw
    });
    this.#resizeObserver.observe(inputElement);

    store.changeListeners.add(this.#render);
    store.shotListeners.add(this.#onShot);
    store.shotValidators.add(this.#validateShot);
    store.viewCount += 1;
    store.sendAction("count_views", 1);
    this.#render();
  }

  /** Unregister this view from the store and the kernel. */
  close() {
    const store = this.#store;
    this.#fullScreen?.exit();
    this.#resizeObserver.disconnect();
    store.changeListeners.delete(this.#render);
    store.shotListeners.delete(this.#onShot);
    store.shotValidators.delete(this.#validateShot);
    store.viewCount -= 1;
    store.sendAction("count_views", -1);
  }

  /** Install the handlers that cover the kernel's widgets, if `container` is in the page. */
  #bindRoot() {
    const root = this.#container.closest(".poolbook");
    if (!(root instanceof HTMLElement)) return;
    this.#root = root;
    const fullScreenButton = getElement(this.#container, ".pb-full-screen");
    this.#fullScreen = new FullScreenController(root, fullScreenButton, this.#inputElement);
    manageFocus(root, this.#inputElement);
    closeCompactMenuOnUse(this.#store, root);
    bindFileButtons(this.#store, root, getElement(this.#container, "[type=file]"));
    getElement(root, makeControlSelector("status")).role = "status";
    root.addEventListener("keydown", unlockAudio);
    root.addEventListener("click", unlockAudio);
    // The kernel does not acknowledge ipywidgets' own messages. Sending a stroke with each click
    // on a control lets the connection detect an unresponsive kernel.
    root.addEventListener("click", ({ target }) => {
      if (target !== this.#inputElement) this.#store.connection.scheduleStrokeUpdate();
    });
    scrollIntoViewIfNear(root);
  }

  #onResize() {
    const root = this.#root;
    if (!root) return;
    const isCompact = root.clientWidth < NARROW_WIDTH_PX || innerHeight <= SHORT_HEIGHT_PX;
    root.toggleAttribute("data-compact", isCompact);
    this.#pointer.cancelGesture(); // its start point is no longer under the pointer
    renderStick(this.#store, this.#inputElement);
  }

  #onShot = () => hideStick(this.#inputElement);

  #validateShot = () => this.#strokeForm.reportValidity();

  #render = () => {
    const store = this.#store;
    renderStick(store, this.#inputElement); // first, because it reads the layout
    this.#renderAttributes();
    this.#strokeForm.render();
    this.#renderHelp();
    setText(this.#alertElement, formatConnectionAlert(store));
    if (store.mode === "disconnected") {
      this.#fullScreen?.exit(); // the remedy is in JupyterLab's menu
      this.#disableControls();
    }
    if (this.#renderedVersion !== store.state.version) {
      this.#renderedVersion = store.state.version;
      this.#pointer.resetGesture();
    }
  };

  /** Set the data attributes that the style sheets select on. */
  #renderAttributes() {
    const { state, mode } = this.#store;
    if (this.#inputElement.dataset.mode !== mode) {
      this.#inputElement.dataset.mode = mode;
      this.#container.dataset.state = mode;
    }
    this.#container.toggleAttribute("data-has-spin", state.maxSpin > 0);
  }

  /** Show only the help items that list the current click action. */
  #renderHelp() {
    const clickAction = this.#pointer.getClickAction();
    for (const item of this.#helpItems) {
      item.toggleAttribute("hidden", !item.matches(`[data-click-actions~=${clickAction}]`));
    }
  }

  #disableControls() {
    if (!this.#root) return;
    const selector = `.widget-box:not(${makeControlSelector("grid")})`;
    for (const box of getElements(this.#root, selector)) box.inert = true;
  }
}
