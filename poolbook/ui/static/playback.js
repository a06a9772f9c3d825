// Schedules the frames of a shot, all of which the kernel draws.
//
// Each frame is a complete ipycanvas message, and the kernel sends several in a chunk, a little
// early. This module passes the latest frame that is due to ipycanvas, and drops earlier ones
// unparsed, so a slow or hidden page does not lag behind the status text.

import { FramePainter } from "./painter.js";

/** @import { CanvasModel, Chunk } from "./host.js" */
/** @import { Frame } from "./painter.js" */
/** @import { TableStore } from "./store.js" */

/**
 * The fraction of a tick at which animation frames should occur. It is far from a tick's boundary
 * at both 60 Hz and 120 Hz, so that jitter in a timestamp neither repeats nor drops a frame.
 */
const ANIMATION_FRAME_PHASE = 0.25;

/** The frames that have been received but not drawn, and the clock that selects among them. */
class FrameQueue {
  #painter;
  #tickDuration;
  /** @type {Frame[]} In ascending order of `tick`. */
  #frames = [];
  /** @type {number | undefined} The time in ms at which tick 0 is due. */
  #startTime;
  #isClockAligned = false;
  #requestId = 0;

  /**
   * @param {CanvasModel} canvas
   * @param {number} frameRate Ticks per second.
   */
  constructor(canvas, frameRate) {
    this.#painter = new FramePainter(canvas);
    this.#tickDuration = 1000 / frameRate;
  }

  /**
   * Append the frames of `chunk`. If it starts the clock, its first frame is drawn immediately.
   *
   * @param {Chunk} chunk
   * @param {DataView} data The buffers of all its frames, concatenated.
   */
  addChunk({ startsClock, frames }, data) {
    const now = performance.now();
    // `#startTime` is undefined in a page that was loaded during the shot.
    if (startsClock || this.#startTime === undefined) {
      this.clear();
      this.#startTime = now - (frames[0].tick + ANIMATION_FRAME_PHASE) * this.#tickDuration;
      this.#isClockAligned = false;
    }
    let offset = data.byteOffset;
    for (const header of frames) {
      // ipycanvas reads a view's whole `buffer`, so each part must be a copy.
      const buffers = header.bufferSizes.map((size) => {
        offset += size;
        return new DataView(data.buffer.slice(offset - size, offset));
      });
      this.#frames.push({ ...header, buffers });
    }
    this.#drawDueFrame(now); // a hidden page receives no animation frames
    this.#requestAnimationFrame();
  }

  /** Drop all queued frames. */
  clear() {
    this.#frames = [];
    this.#painter.invalidate();
  }

  #requestAnimationFrame() {
    cancelAnimationFrame(this.#requestId);
    if (this.#frames.length > 0) this.#requestId = requestAnimationFrame(this.#onAnimationFrame);
  }

  /** @param {number} time In ms. */
  #onAnimationFrame = (time) => {
    if (!this.#isClockAligned) {
      const tick = Math.floor(this.#getTick(time));
      this.#startTime = time - (tick + ANIMATION_FRAME_PHASE) * this.#tickDuration;
      this.#isClockAligned = true;
    }
    this.#drawDueFrame(time);
    this.#requestAnimationFrame();
  };

  /** @param {number} time In ms. The result is fractional. */
  #getTick(time) {
    return (time - (this.#startTime ?? time)) / this.#tickDuration;
  }

  /** @param {number} time In ms. */
  #drawDueFrame(time) {
    const tick = this.#getTick(time);
    const dueCount = this.#frames.findLastIndex((frame) => frame.tick <= tick) + 1;
    this.#painter.paintLatest(this.#frames.splice(0, dueCount));
  }
}

/**
 * Play the chunks that the kernel sends to `canvas`. A still image replaces all queued frames.
 *
 * @param {TableStore} store
 * @param {CanvasModel} canvas
 */
export function installFrameScheduler(store, canvas) {
  const queue = new FrameQueue(canvas, store.constants.frameRate);
  canvas.on("msg:custom", ({ chunk }, [data]) => {
    if (chunk && data) queue.addChunk(chunk, data);
  });
  canvas.get("_canvas_manager").on("msg:custom", () => queue.clear());
  canvas.on("destroy", () => queue.clear());
}
