// Makes ipycanvas draw directly on the visible canvas, at exactly the screen's resolution.
//
// By default ipycanvas draws off screen and copies each frame to its views. Without a graphics
// card, that copy and any rescaling by the compositor take most of a frame's time.

/** @import { CanvasModel, CanvasView } from "./host.js" */

/**
 * Return the size in device pixels that the browser paints `element` at. It rounds each edge.
 *
 * @param {HTMLElement} element
 */
function measureDeviceSize(element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const toDevicePixels = (/** @type {number} */ length) => Math.round(length * devicePixelRatio);
  return {
    width: toDevicePixels(right) - toDevicePixels(left),
    height: toDevicePixels(bottom) - toDevicePixels(top),
  };
}

/**
 * Copy the model's canvas to this view, unless they are the same element.
 *
 * @this {CanvasView}
 */
function updateView() {
  if (this.el === this.model.canvas) return;
  this.clear();
  this.ctx.drawImage(this.model.canvas, 0, 0);
}

/**
 * Draw on the widest view of `canvas`, and resize all views to its size in device pixels.
 *
 * @param {CanvasModel} canvas
 */
export async function fitCanvasResolution(canvas) {
  const views = await Promise.all(Object.values(canvas.views));
  const [widestView] = views.toSorted((a, b) => b.el.clientWidth - a.el.clientWidth);
  if (!widestView?.el.clientWidth) return;
  // The kernel's aspect ratio prevents rounding errors from accumulating over many resizes.
  for (const { el } of views) {
    el.style.aspectRatio = `${canvas.get("width")} / ${canvas.get("height")}`;
  }
  const { width, height } = measureDeviceSize(widestView.el);
  const hasSize = views.every(({ el }) => el.width === width && el.height === height);
  if (hasSize && canvas.canvas === widestView.el) return;

  // Resizing clears a canvas, so a scaled copy is displayed until the kernel redraws it.
  const snapshot = new OffscreenCanvas(width, height);
  snapshot.getContext("2d")?.drawImage(canvas.canvas, 0, 0, width, height);
  for (const view of views) {
    view.updateCanvas = updateView;
    view.el.width = width;
    view.el.height = height;
    view.ctx.drawImage(snapshot, 0, 0);
  }
  canvas.canvas = widestView.el;
  canvas.ctx = widestView.ctx;
  canvas.ctx.scale(width / canvas.get("width"), height / canvas.get("height"));
}
