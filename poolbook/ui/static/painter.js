// Has ipycanvas run a frame's commands, clipped to the part of the image that has changed.
// The browser then rasterizes and composites only that part.

/** @import { Bounds, CanvasModel, FrameHeader } from "./host.js" */

/** @typedef {FrameHeader & { buffers: DataView[] }} Frame */

/**
 * Clip `context` to the bounding box of `boundsList`, extended to whole device pixels. A clip
 * through a pixel would be antialiased, and leave a seam.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Bounds[]} boundsList
 */
function clipToBounds(context, boundsList) {
  const transform = context.getTransform();
  const { a: scaleX, d: scaleY } = transform;
  const left = Math.floor(scaleX * Math.min(...boundsList.map((bounds) => bounds.left)));
  const top = Math.floor(scaleY * Math.min(...boundsList.map((bounds) => bounds.top)));
  const right = Math.ceil(scaleX * Math.max(...boundsList.map((bounds) => bounds.right)));
  const bottom = Math.ceil(scaleY * Math.max(...boundsList.map((bounds) => bounds.bottom)));
  context.resetTransform();
  context.beginPath();
  context.rect(left, top, right - left, bottom - top);
  context.clip();
  context.setTransform(transform);
}

/** Draws the frames of shots on one canvas. */
export class FramePainter {
  #canvas;
  /** @type {number | undefined} The canvas's width at the last frame, if it still shows that. */
  #paintedWidth;

  /** @param {CanvasModel} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /** Paint the next frame unclipped, because it does not follow the image on the canvas. */
  invalidate() {
    this.#paintedWidth = undefined;
  }

  /**
   * Paint the last of `frames`, if any, and skip the others.
   *
   * @param {Frame[]} frames Every frame since the one that was last painted.
   */
  paintLatest(frames) {
    const frame = frames.at(-1);
    if (!frame) return;
    const { width } = this.#canvas.canvas;
    const isClipped = width === this.#paintedWidth; // a resize leaves a blurred copy
    this.#paintedWidth = width;
    const dirtyBoundsList = frames.flatMap(({ dirtyBounds }) => dirtyBounds ?? []);
    if (isClipped && dirtyBoundsList.length === 0) return;

    // Chaining keeps the frame in order with the manager's own messages, such as the sprites.
    const manager = this.#canvas.get("_canvas_manager");
    manager.currentProcessing = manager.currentProcessing.then(async () => {
      const context = this.#canvas.ctx;
      context.save();
      if (isClipped) clipToBounds(context, dirtyBoundsList);
      await manager.onCommand(frame.metadata, frame.buffers);
      context.restore();
    });
  }
}
