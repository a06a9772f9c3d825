// Binds the Aim and Power sliders to the stroke, in the page.

/** @import { SliderModel } from "./host.js" */
/** @import { TableStore } from "./store.js" */

/** The right end of the Aim slider, 360, would wrap around to 0. */
const MAX_SLIDER_VALUE = 359.99;
/** A change smaller than this fraction of the slider's step is not user input. */
const MIN_STEP_FRACTION = 0.99;

/**
 * Keep `slider` and one parameter of the stroke equal, in both directions.
 *
 * @param {TableStore} store
 * @param {"angle" | "power"} parameter
 * @param {SliderModel} slider
 */
export function bindSlider(store, parameter, slider) {
  const renderSlider = () => slider.set("value", store.state[parameter]);
  slider.save_changes = () => {}; // the value reaches the kernel in the stroke instead
  slider.on("change:value", () => {
    const value = Math.min(slider.get("value"), MAX_SLIDER_VALUE);
    // A slider rounds an assigned value to its step, and reports the rounding as a change.
    if (Math.abs(value - store.state[parameter]) < slider.get("step") * MIN_STEP_FRACTION) return;
    store.updateStroke({ [parameter]: value });
    renderSlider();
  });
  store.changeListeners.add(renderSlider);
  renderSlider();
}
