// Numeric helpers.

/** @import { Point } from "./protocol.js" */

/**
 * @param {number} value
 * @param {number} min
 * @param {number} max
 */
export function clamp(value, min, max) {
  return Math.min(Math.max(value, min), max);
}

/**
 * Round `value` to the nearest multiple of `1 / stepsPerUnit`.
 *
 * @param {number} value
 * @param {number} stepsPerUnit
 */
export function roundToStep(value, stepsPerUnit) {
  return Math.round(value * stepsPerUnit) / stepsPerUnit;
}

/**
 * @param {Point} start
 * @param {Point} end
 */
export function computeDistance([startX, startY], [endX, endY]) {
  return Math.hypot(endX - startX, endY - startY);
}

/** @param {number} degrees */
export function toRadians(degrees) {
  return (degrees * Math.PI) / 180;
}

/** @param {number} radians */
export function toDegrees(radians) {
  return (radians * 180) / Math.PI;
}
