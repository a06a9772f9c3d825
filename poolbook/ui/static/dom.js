// DOM helpers.

/** @import { ControlName } from "./protocol.js" */

/**
 * Return the first descendant of `parent` that matches `selector`, or throw if there is none.
 *
 * @template {HTMLElement} [ElementType=HTMLElement]
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {ElementType}
 */
export function getElement(parent, selector) {
  const element = parent.querySelector(selector);
  if (!element) throw new Error(`no element matches the selector "${selector}"`);
  return /** @type {ElementType} */ (element);
}

/**
 * Return all descendants of `parent` that match `selector`.
 *
 * @template {HTMLElement} [ElementType=HTMLElement]
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {ElementType[]}
 */
export function getElements(parent, selector) {
  return /** @type {ElementType[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * Return the target of a pointer, keyboard or focus event, typed as an element.
 *
 * @param {Event} event
 */
export function getTarget(event) {
  return /** @type {HTMLElement} */ (event.target);
}

/**
 * Return a CSS selector that matches any of the kernel's widgets in `names`.
 *
 * @param {...ControlName} names
 */
export function makeControlSelector(...names) {
  return `:is(${names.map((name) => `.pb-${name}`).join(", ")})`;
}

/**
 * Set the text of `element`. An unchanged `text` causes no DOM mutation.
 *
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Set the CSS custom property `--<name>` of `element` for each entry of `values`.
 *
 * @param {HTMLElement} element
 * @param {Record<string, number>} values
 */
export function setCssVariables(element, values) {
  for (const [name, value] of Object.entries(values)) {
    element.style.setProperty(`--${name}`, String(value));
  }
}
