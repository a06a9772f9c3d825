// Sends messages to the kernel, which acknowledges each one, and detects a lost kernel.
// There is no heartbeat message, because it would prevent Binder from culling an idle session.

/** @import { InputModel } from "./host.js" */
/** @import { Action, ActionArguments, ActionResult } from "./protocol.js" */
/** @import { KernelMessage, PageState } from "./protocol.js" */

/** With this many unacknowledged messages, stroke updates are delayed and coalesced. */
const MAX_IN_FLIGHT_COUNT = 8;
/** The minimum interval between a message and the next stroke update. */
const STROKE_INTERVAL_MS = 25;
/** A message that is unacknowledged for this long sets the status to "unresponsive". */
const REPLY_TIMEOUT_MS = 4000;
const STATUS_POLL_INTERVAL_MS = 1000;
/** The values of a JupyterLab kernel's `status` at which its widgets no longer exist. */
const LOST_KERNEL_STATUSES = ["dead", "restarting", "autorestarting"];

/** @typedef {"connected" | "unresponsive" | "disconnected"} ConnectionStatus */

/**
 * @typedef {object} ConnectionCallbacks
 * @property {() => PageState} getState Return the page's current state.
 * @property {(state: PageState) => void} onState Receives each state that is not stale.
 * @property {(result: ActionResult) => void} onResult Receives the results of this page's actions.
 * @property {() => void} onStatusChange
 */

/** The page's end of the widget's comm channel. */
export class KernelConnection {
  /** @type {ConnectionStatus} The status "disconnected" is permanent. */
  status = "connected";

  #model;
  #kernel;
  #callbacks;
  #pollTimer;
  #pageId = Math.random();
  /** @type {number[]} The `sentTime` of each unacknowledged message, oldest first. */
  #inFlightTimes = [];
  #lastSentTime = 0;
  /** @type {number | undefined} Defined while a stroke update is scheduled. */
  #strokeTimer;

  /**
   * @param {InputModel} model
   * @param {ConnectionCallbacks} callbacks
   */
  constructor(model, callbacks) {
    this.#model = model;
    this.#callbacks = callbacks;
    this.#kernel = model.widget_manager.kernel;
    model.on("msg:custom", (message) => this.#receiveMessage(message));
    this.#kernel?.statusChanged.connect(this.#checkKernel);
    this.#pollTimer = setInterval(this.#checkKernel, STATUS_POLL_INTERVAL_MS);
  }

  /**
   * Send `action` immediately. Every message also contains the current stroke.
   *
   * @template {Action} A
   * @param {A} action
   * @param {ActionArguments[A]} actionArguments
   * @param {ArrayBuffer[]} [buffers]
   */
  sendAction(action, actionArguments, buffers) {
    this.#cancelStrokeUpdate();
    if (this.status === "disconnected") return;
    const sentTime = performance.now();
    this.#lastSentTime = sentTime;
    this.#inFlightTimes.push(sentTime);
    const state = this.#callbacks.getState();
    const { angle, power, side, top, aimLocked, draggedBall, dragPosition } = state;
    const message = {
      action,
      arguments: actionArguments,
      version: state.version,
      stroke: { angle, power, side, top, aimLocked, draggedBall, dragPosition },
      pageId: this.#pageId,
      sentTime,
    };
    this.#model.send(message, undefined, buffers);
  }

  /** Send the stroke as soon as `STROKE_INTERVAL_MS` and `MAX_IN_FLIGHT_COUNT` allow. */
  scheduleStrokeUpdate() {
    this.#cancelStrokeUpdate();
    const delay =
      this.#inFlightTimes.length < MAX_IN_FLIGHT_COUNT
        ? this.#lastSentTime + STROKE_INTERVAL_MS - performance.now()
        : STROKE_INTERVAL_MS;
    if (delay > 0) {
      this.#strokeTimer = setTimeout(() => this.scheduleStrokeUpdate(), delay);
    } else {
      this.sendAction("update_stroke", []);
    }
  }

  /** Stop the timers and the kernel status listener. */
  close() {
    clearInterval(this.#pollTimer);
    this.#cancelStrokeUpdate();
    this.#kernel?.statusChanged.disconnect(this.#checkKernel);
  }

  #cancelStrokeUpdate() {
    clearTimeout(this.#strokeTimer);
    this.#strokeTimer = undefined;
  }

  /** @param {KernelMessage} message */
  #receiveMessage({ state, pageId, ackTime, result }) {
    if (pageId === this.#pageId && ackTime !== undefined) {
      this.#inFlightTimes = this.#inFlightTimes.filter((sentTime) => sentTime > ackTime);
      this.#setStatus("connected");
      if (result) this.#callbacks.onResult(result);
    }
    // While a local change is unacknowledged, a state of the same version predates that change.
    const hasPendingChange = this.#inFlightTimes.length > 0 || this.#strokeTimer !== undefined;
    const isStale = hasPendingChange && state.version === this.#callbacks.getState().version;
    if (!isStale) this.#callbacks.onState(state);
  }

  #checkKernel = () => {
    const kernel = this.#kernel;
    if (kernel && (kernel.isDisposed || LOST_KERNEL_STATUSES.includes(kernel.status))) {
      this.#setStatus("disconnected");
      return;
    }
    const now = performance.now();
    const [oldestSentTime] = this.#inFlightTimes;
    if (oldestSentTime !== undefined && now - oldestSentTime > REPLY_TIMEOUT_MS) {
      this.#setStatus("unresponsive");
      // Retry, in case the unacknowledged messages were lost.
      if (now - this.#lastSentTime > REPLY_TIMEOUT_MS) this.sendAction("update_stroke", []);
    }
  };

  /** @param {ConnectionStatus} status */
  #setStatus(status) {
    if (this.status === status || this.status === "disconnected") return;
    this.status = status;
    this.#callbacks.onStatusChange();
  }
}
