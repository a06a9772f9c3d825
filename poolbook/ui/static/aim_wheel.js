// The fine aim's wheel. A finger on the cloth cannot aim to less than about a degree.

import { setCssVariables } from "./dom.js";

/** @import { TableStore } from "./store.js" */

const DEGREES_PER_PX = 0.04;
/** The rotation for a tap on either half of the wheel. */
const TAP_DEGREES = 0.1;
/** A press that moves less than this many screen px is a tap. */
const DRAG_THRESHOLD_PX = 3;

/**
 * Rotate the aim when `wheel` is dragged or tapped. Right is clockwise, as for the arrow keys.
 *
 * @param {TableStore} store
 * @param {HTMLElement} wheel
 */
export function bindAimWheel(store, wheel) {
  let startX = 0;
  let startAngle = 0;
  let isDrag = false;

  wheel.addEventListener("pointerdown", ({ pointerId, clientX }) => {
    wheel.setPointerCapture(pointerId);
    startX = clientX;
    startAngle = store.state.angle;
    isDrag = false;
  });
  wheel.addEventListener("pointermove", ({ pointerId, clientX }) => {
    if (!wheel.hasPointerCapture(pointerId)) return;
    const offset = clientX - startX;
    isDrag ||= Math.abs(offset) >= DRAG_THRESHOLD_PX;
    if (!isDrag) return;
    setCssVariables(wheel, { offset });
    store.updateStroke({ angle: startAngle - offset * DEGREES_PER_PX });
  });
  wheel.addEventListener("pointerup", ({ pointerId, clientX }) => {
    if (isDrag || !wheel.hasPointerCapture(pointerId)) return;
    const { left, width } = wheel.getBoundingClientRect();
    const sign = clientX < left + width / 2 ? 1 : -1;
    store.updateStroke({ angle: startAngle + sign * TAP_DEGREES });
  });
}
