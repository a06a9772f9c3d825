// The form below the table: a text box for each stroke parameter, the tip selector,
// the fine aim's wheel and Shoot.

import { bindAimWheel } from "./aim_wheel.js";
import { getElement, getElements, setCssVariables } from "./dom.js";
import { focusInput, redirectKeyEvent } from "./focus.js";
import { getKeyName } from "./keyboard.js";
import { roundToStep } from "./math.js";

/** @import { StrokeParameter } from "./protocol.js" */
/** @import { TableStore } from "./store.js" */

/** @typedef {HTMLInputElement & { name: StrokeParameter }} TextBox */

const DECIMAL_PLACES = { angle: 2, power: 1, side: 2, top: 2 };
/** The change per press of the up or down arrow in a text box. */
const ARROW_STEPS = { angle: 1, power: 1, side: 0.1, top: 0.1 };
/** Multiplies `ARROW_STEPS` while Shift is held. */
const FINE_STEP_FACTOR = 0.1;
/** @type {Record<string, number>} */
const ARROW_SIGNS = { ArrowUp: 1, ArrowDown: -1 };
/** The keys that a text box with no uncommitted edit redirects to the table. */
const REDIRECTED_KEYS = ["w", "s", " "];
/** The tip selector's resolution, in steps per ball radius. */
const TIP_STEPS_PER_RADIUS = 20;

/**
 * Parse a decimal number, allowing a decimal comma, a Unicode minus and a trailing degree sign.
 *
 * @param {string} text
 * @returns {number | undefined} Undefined if `text` is not a number.
 */
function parseNumber(text) {
  const normalized = text.trim().replace(",", ".").replace("−", "-").replace(/°$/, "");
  return /^[-+]?(\d{1,9}\.?\d*|\.\d+)$/.test(normalized) ? Number(normalized) : undefined;
}

/**
 * Set the tip offset from the pointer's position on `tipSelector`, an image of the cue ball.
 *
 * @param {TableStore} store
 * @param {HTMLElement} tipSelector
 */
function bindTipSelector(store, tipSelector) {
  /** @param {PointerEvent} event */
  function moveTip({ clientX, clientY }) {
    const bounds = tipSelector.getBoundingClientRect();
    const side = (2 * (clientX - bounds.left)) / bounds.width - 1;
    const top = (2 * (bounds.top + bounds.width - clientY)) / bounds.width - 1;
    const scale = Math.min(store.state.maxSpin / Math.hypot(side, top), 1);
    store.updateStroke({
      side: roundToStep(side * scale, TIP_STEPS_PER_RADIUS),
      top: roundToStep(top * scale, TIP_STEPS_PER_RADIUS),
    });
  }

  tipSelector.addEventListener("pointerdown", (event) => {
    tipSelector.setPointerCapture(event.pointerId);
    moveTip(event);
  });
  tipSelector.addEventListener("pointermove", (event) => {
    if (tipSelector.hasPointerCapture(event.pointerId)) moveTip(event);
  });
  tipSelector.addEventListener("dblclick", () => store.updateStroke({ side: 0, top: 0 }));
}

/** The stroke form of one view. */
export class StrokeForm {
  #store;
  #fieldset;
  #inputElement;
  #tipSelector;
  /** @type {TextBox[]} */
  #textBoxes;
  /** @type {Map<TextBox, number>} For each uncommitted edit, the parameter's value at the edit. */
  #pendingEdits = new Map();

  /**
   * @param {TableStore} store
   * @param {HTMLFieldSetElement} fieldset
   * @param {HTMLElement} inputElement
   */
  constructor(store, fieldset, inputElement) {
    this.#store = store;
    this.#fieldset = fieldset;
    this.#inputElement = inputElement;
    this.#tipSelector = getElement(fieldset, ".pb-tip-selector");
    this.#textBoxes = getElements(fieldset, "[type=text]");
    for (const textBox of this.#textBoxes) this.#bindTextBox(textBox);
    bindTipSelector(store, this.#tipSelector);
    bindAimWheel(store, getElement(fieldset, ".pb-aim-wheel"));
    getElement(fieldset, ".pb-shoot").addEventListener("click", () => {
      focusInput(inputElement); // the resulting blur event commits a pending edit
      store.shoot();
    });
  }

  /** Return whether every text box holds a number. If not, focus the first invalid one. */
  reportValidity() {
    if (!this.#fieldset.isConnected) return true;
    return this.#textBoxes.every((textBox) => textBox.reportValidity());
  }

  /** Display the current stroke, except in text boxes with an uncommitted edit. */
  render() {
    const { state, mode } = this.#store;
    const isDisabled = mode !== "aim" && mode !== "place";
    if (this.#fieldset.disabled !== isDisabled) this.#fieldset.disabled = isDisabled;
    for (const [textBox, valueAtEdit] of this.#pendingEdits) {
      const isHidden = state.maxSpin === 0 && textBox.closest(".pb-spin");
      const isSuperseded = !textBox.validity.valid && state[textBox.name] !== valueAtEdit;
      if (isDisabled || isHidden || isSuperseded) this.#clearEdit(textBox);
    }
    for (const textBox of this.#textBoxes) {
      const text = state[textBox.name].toFixed(DECIMAL_PLACES[textBox.name]);
      if (!this.#pendingEdits.has(textBox) && textBox.value !== text) textBox.value = text;
    }
    setCssVariables(this.#tipSelector, { side: state.side, top: state.top });
  }

  /** @param {TextBox} textBox */
  #bindTextBox(textBox) {
    textBox.autocomplete = "off";
    textBox.addEventListener("focus", () => textBox.select());
    textBox.addEventListener("input", () => {
      this.#pendingEdits.set(textBox, this.#store.state[textBox.name]);
      textBox.setCustomValidity("");
    });
    textBox.addEventListener("blur", () => this.#commitEdit(textBox));
    textBox.addEventListener("keydown", (event) => this.#onKeyDown(textBox, event));
  }

  /**
   * @param {TextBox} textBox
   * @param {KeyboardEvent} event
   */
  #onKeyDown(textBox, event) {
    if (event.key === "Escape") {
      this.#clearEdit(textBox);
      this.render();
    }
    const isShortcut = event.ctrlKey || event.metaKey;
    const isTableKey = REDIRECTED_KEYS.includes(getKeyName(event)) && !isShortcut;
    if (isTableKey && !this.#pendingEdits.has(textBox)) {
      redirectKeyEvent(event, this.#inputElement);
      return;
    }
    const sign = ARROW_SIGNS[event.key];
    if (event.key !== "Enter" && !sign) return;
    event.preventDefault();
    this.#commitEdit(textBox);
    if (sign) {
      const parameter = textBox.name;
      const step = ARROW_STEPS[parameter] * (event.shiftKey ? FINE_STEP_FACTOR : 1);
      this.#store.updateStroke({ [parameter]: this.#store.state[parameter] + sign * step });
    }
    if (textBox.reportValidity()) textBox.select();
  }

  /**
   * Apply the pending edit of `textBox` to the stroke, or mark the text box as invalid.
   *
   * @param {TextBox} textBox
   */
  #commitEdit(textBox) {
    if (!this.#pendingEdits.has(textBox)) return;
    const value = parseNumber(textBox.value);
    if (value === undefined) {
      textBox.setCustomValidity("Type a number, such as 12.5.");
      return;
    }
    this.#clearEdit(textBox);
    this.#store.updateStroke({ [textBox.name]: value });
    this.render();
  }

  /** @param {TextBox} textBox */
  #clearEdit(textBox) {
    this.#pendingEdits.delete(textBox);
    textBox.setCustomValidity("");
  }
}
