// The entry point of the input layer, which loader.js imports for anywidget.

import { bindAudio } from "./audio.js";
import { installFrameScheduler } from "./playback.js";
import { bindSlider } from "./sliders.js";
import { TableStore } from "./store.js";
import { InputLayerView } from "./view.js";

/** @import { CanvasModel, InputModel, SliderModel } from "./host.js" */

/** Return anywidget's lifecycle hooks for one table. Each hook returns its cleanup function. */
export function createWidget() {
  /** @type {TableStore} */
  let store;
  /** @type {Promise<CanvasModel>} */
  let canvasPromise;

  return {
    /**
     * Create the state that all views share. anywidget calls this once per page.
     *
     * @param {{ model: InputModel }} context
     */
    initialize({ model }) {
      const modelIds = model.get("models");
      store = new TableStore(model);
      canvasPromise = model.widget_manager.get_model(modelIds.canvas);
      canvasPromise.then((canvas) => {
        installFrameScheduler(store, canvas);
        bindAudio(store, canvas);
      });
      for (const parameter of /** @type {const} */ (["angle", "power"])) {
        /** @type {Promise<SliderModel>} */
        const sliderPromise = model.widget_manager.get_model(modelIds[parameter]);
        sliderPromise.then((slider) => bindSlider(store, parameter, slider));
      }
      return () => store.connection.close();
    },

    /**
     * Create a view in `el`. anywidget calls this once per output area.
     *
     * @param {{ model: InputModel, el: HTMLElement }} context
     */
    render({ model, el }) {
      el.innerHTML = model.get("html");
      const view = new InputLayerView(store, el, canvasPromise);
      return () => view.close();
    },
  };
}
