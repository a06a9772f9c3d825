// Positions the stick, the power meter and the drag marker, which layer.css draws.

import { getElement, setCssVariables, setText } from "./dom.js";
import { clamp, toRadians } from "./math.js";

/** @import { TableStore } from "./store.js" */

/** The stick's length with a full backswing, and its gap from the cue ball's center, in table px. */
const STICK_REACH = 660;
const TIP_GAP = 27;
const MIN_FORESHORTENING = 0.15;

/**
 * Return the factor by which the stick is shortened to stay in view, as if its butt were raised.
 *
 * @param {TableStore} store
 * @param {HTMLElement} inputElement
 */
function computeForeshortening({ state, constants }, inputElement) {
  const root = inputElement.closest(".poolbook")?.getBoundingClientRect();
  const table = inputElement.getBoundingClientRect();
  if (!root || table.width === 0) return 1;
  const { clothWidth, railWidth } = constants;
  const scale = table.width / (clothWidth + 2 * railWidth);
  const x = table.left + (state.cueBall[0] + railWidth) * scale;
  const y = table.bottom - (state.cueBall[1] + railWidth) * scale;
  const cos = Math.cos(toRadians(state.angle));
  const sin = Math.sin(toRadians(state.angle));
  const horizontalLimit = (cos > 0 ? x - root.left : root.right - x) / Math.abs(cos);
  const verticalLimit = (sin > 0 ? root.bottom - y : y - root.top) / Math.abs(sin);
  const visibleLength = Math.min(horizontalLimit, verticalLimit) / scale;
  return clamp((visibleLength - TIP_GAP) / STICK_REACH, MIN_FORESHORTENING, 1);
}

/**
 * Write the stroke to the CSS variables of `inputElement`.
 *
 * @param {TableStore} store
 * @param {HTMLElement} inputElement
 */
export function renderStick(store, inputElement) {
  const { state, constants } = store;
  // Stay within 180° of the previous angle, so that a CSS transition takes the shorter arc.
  const previousAngle = Number(inputElement.style.getPropertyValue("--angle"));
  const angle = previousAngle + ((((state.angle - previousAngle) % 360) + 540) % 360) - 180;
  const [x, y] = store.mode === "place" ? state.dragPosition : state.cueBall;
  const foreshortening = computeForeshortening(store, inputElement);
  inputElement.style.opacity = "";
  setCssVariables(inputElement, {
    x: x + constants.railWidth,
    y: y + constants.railWidth,
    angle,
    cos: Math.cos(toRadians(angle)),
    sin: Math.sin(toRadians(angle)),
    power: state.power / constants.maxPower,
    top: state.top,
    foreshortening,
  });
  setText(getElement(inputElement, ".pb-power-meter b"), state.power.toFixed(1));
  inputElement.toggleAttribute("data-aim-locked", state.aimLocked);
}

/**
 * Hide the stick until the next `renderStick`. Changing only the opacity avoids a repaint.
 *
 * @param {HTMLElement} inputElement
 */
export function hideStick(inputElement) {
  inputElement.style.opacity = "0";
}
