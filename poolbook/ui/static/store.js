// The page's state for one table. The stroke is stored here so that the stick and the text boxes
// update without a network round trip, and so that a shot uses exactly the displayed values.
// The rules and the physics are in the kernel.

import { KernelConnection } from "./connection.js";
import { deliverResult } from "./files.js";
import { clamp, roundToStep } from "./math.js";

/** @import { InputModel } from "./host.js" */
/** @import { Action, ActionArguments, Mode, Point } from "./protocol.js" */
/** @import { Stroke, StrokeParameter, PageState } from "./protocol.js" */

/** @typedef {Partial<Pick<Stroke, StrokeParameter | "aimLocked">>} StrokeChanges */

/** The ball number of the cue ball. */
export const CUE_BALL = 0;

/** Prevents a floating-point error from rounding an exact tip offset down by a whole step. */
const ROUNDING_EPSILON = 1e-9;

/**
 * Round one component of the tip offset, and reduce the other to keep the tip within `maxSpin`.
 *
 * @param {number} requestedOffset The component that is being set.
 * @param {number} perpendicularOffset The current value of the other component.
 * @param {number} maxSpin
 * @returns {[number, number]} The new values of both components, in the same order.
 */
function constrainTipOffset(requestedOffset, perpendicularOffset, maxSpin) {
  const offset = roundToStep(clamp(requestedOffset, -maxSpin, maxSpin), 100);
  const limit = Math.floor(Math.sqrt(maxSpin ** 2 - offset ** 2) * 100 + ROUNDING_EPSILON) / 100;
  return [offset, clamp(perpendicularOffset, -limit, limit)];
}

/** The observable state of one table, shared by all of its views in this page. */
export class TableStore {
  /** @type {PageState} Mutated in place, so a reference to it stays current. */
  state = {
    version: 0,
    mode: "busy",
    cueBall: [0, 0],
    movableBalls: {},
    dragOrigin: null,
    pockets: {},
    maxSpin: 0,
    advisedPower: null,
    menuOpen: false,
    soundEnabled: false,
    savedFileName: null,
    angle: 0,
    power: 0,
    side: 0,
    top: 0,
    aimLocked: false,
    draggedBall: null,
    dragPosition: [0, 0],
  };
  /** The number of views of this table in the page. */
  viewCount = 0;
  /** @type {Set<() => void>} Called after `state` or the connection status changes. */
  changeListeners = new Set();
  /** @type {Set<() => void>} Called immediately after a shot is sent. */
  shotListeners = new Set();
  /** @type {Set<() => boolean>} A shot is sent only if all of these return true. */
  shotValidators = new Set();

  /** @param {InputModel} model */
  constructor(model) {
    this.constants = model.get("constants");
    /** @type {KernelConnection} */
    this.connection = new KernelConnection(model, {
      getState: () => this.state,
      onState: (state) => this.#updateState(state),
      onResult: deliverResult,
      onStatusChange: () => this.#notifyListeners(),
    });
  }

  /**
   * The kernel's mode, or "disconnected" if the kernel is lost, or "place" during a ball drag.
   *
   * @returns {Mode}
   */
  get mode() {
    if (this.connection.status === "disconnected") return "disconnected";
    if (this.state.mode === "aim" && this.state.draggedBall !== null) return "place";
    return this.state.mode;
  }

  /** Whether a ball other than the cue ball is being moved. */
  get isDraggingObjectBall() {
    return this.state.draggedBall !== null && this.state.draggedBall !== CUE_BALL;
  }

  /**
   * Send `action` to the kernel, which ignores it unless it is available in the current state.
   *
   * @template {Action} A
   * @param {A} action
   * @param {ActionArguments[A]} actionArguments
   */
  sendAction(action, ...actionArguments) {
    this.connection.sendAction(action, actionArguments);
  }

  /**
   * Drop any dragged ball, then apply `changes`, rounded to the precision of the text boxes.
   * Setting `angle` also locks the aim, unless `aimLocked` is given.
   *
   * @param {StrokeChanges} changes
   */
  updateStroke(changes) {
    this.dropBall();
    if (this.mode !== "aim") return;
    const { state } = this;
    let { angle, power, side, top } = state;
    if (changes.angle !== undefined) {
      angle = roundToStep(((changes.angle % 360) + 360) % 360, 100) % 360;
    }
    if (changes.power !== undefined) {
      power = roundToStep(clamp(changes.power, 0, this.constants.maxPower), 10);
    }
    if (changes.side !== undefined) {
      [side, top] = constrainTipOffset(changes.side, top, state.maxSpin);
    }
    if (changes.top !== undefined) {
      [top, side] = constrainTipOffset(changes.top, side, state.maxSpin);
    }
    const aimLocked = changes.aimLocked ?? (changes.angle !== undefined || state.aimLocked);
    // An advised power suits only the advised aim. Keeping it would let the next click shoot.
    if (state.aimLocked && !aimLocked && power === state.advisedPower) power = 0;
    const stroke = { angle, power, side, top, aimLocked };
    const fieldNames = /** @type {(keyof typeof stroke)[]} */ (Object.keys(stroke));
    const hasChanged = fieldNames.some((name) => stroke[name] !== state[name]);
    this.#updateState(stroke);
    if (hasChanged) this.connection.scheduleStrokeUpdate();
  }

  /** Send the stroke as a shot. In "place" mode, drop the dragged ball instead. */
  shoot() {
    if (this.mode === "place") {
      this.dropBall();
      return;
    }
    if (this.mode !== "aim") return;
    if (![...this.shotValidators].every((validateShot) => validateShot())) return;
    this.sendAction("shoot");
    if (this.state.power === 0) return; // the kernel rejects the shot, with a message
    // `changeListeners` are not called, because repainting the views would delay the first frame.
    this.state.mode = "playback";
    for (const listener of this.shotListeners) listener();
  }

  /**
   * Start moving `ball`, if it is in `state.movableBalls`.
   *
   * @param {number} ball
   */
  pickUpBall(ball) {
    const dragOrigin = this.state.movableBalls[ball];
    if (!dragOrigin || this.state.mode !== "aim") return;
    this.#updateState({ draggedBall: ball, dragOrigin });
    this.moveDraggedBall(dragOrigin);
  }

  /**
   * Move the dragged ball to `point`, clamped to the cloth. An object ball is not clamped once
   * `point` is outside the cloth, because dropping it there removes it from the table.
   *
   * @param {Point} point
   */
  moveDraggedBall([x, y]) {
    const { clothWidth, clothHeight, ballRadius } = this.constants;
    const isOutsideCloth = x < 0 || x > clothWidth || y < 0 || y > clothHeight;
    /** @type {Point} */
    const clampedPoint = [
      clamp(x, ballRadius, clothWidth - ballRadius),
      clamp(y, ballRadius, clothHeight - ballRadius),
    ];
    const isRemoval = this.isDraggingObjectBall && isOutsideCloth;
    this.#updateState({ dragPosition: isRemoval ? [x, y] : clampedPoint });
    this.connection.scheduleStrokeUpdate();
  }

  /** Move the dragged ball back to `state.dragOrigin`, without ending the drag. */
  resetDragPosition() {
    if (this.state.dragOrigin) this.moveDraggedBall(this.state.dragOrigin);
  }

  /** Place the dragged ball, if any. If the kernel rejects the point, the drag resumes. */
  dropBall() {
    const { draggedBall, dragPosition, cueBall, movableBalls } = this.state;
    if (this.mode !== "place" || draggedBall === null) return;
    this.#updateState({
      draggedBall: null,
      cueBall: draggedBall === CUE_BALL ? dragPosition : cueBall,
      movableBalls: { ...movableBalls, [draggedBall]: dragPosition },
    });
    this.sendAction("place", draggedBall, ...dragPosition);
  }

  /** End the drag without moving the ball. A ball that is not yet on the table stays in hand. */
  cancelBallDrag() {
    const { draggedBall, movableBalls } = this.state;
    if (this.mode !== "place" || draggedBall === null) return;
    if (draggedBall in movableBalls) {
      this.#updateState({ draggedBall: null });
      this.connection.scheduleStrokeUpdate();
    } else {
      this.resetDragPosition();
    }
  }

  /** @param {Partial<PageState>} changes */
  #updateState(changes) {
    Object.assign(this.state, changes);
    this.#notifyListeners();
  }

  #notifyListeners() {
    for (const listener of this.changeListeners) listener();
  }
}
