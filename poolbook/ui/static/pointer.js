// Mouse and touch input on the table. A gesture is a click or one of three drags: moving a ball,
// aiming, or pulling the stick back to set the power.

import { focusInput } from "./focus.js";
import { computeDistance, roundToStep, toDegrees, toRadians } from "./math.js";
import { CUE_BALL } from "./store.js";

/** @import { Mode, Point } from "./protocol.js" */
/** @import { TableStore } from "./store.js" */

/** A gesture that moves less than this many screen px is a click. */
const MOUSE_DRAG_THRESHOLD_PX = 24;
const TOUCH_DRAG_THRESHOLD_PX = 8;
/** Replaces both for a gesture that starts on a movable ball. */
const BALL_DRAG_THRESHOLD_PX = 4;
/** The hit-test tolerance of a touch, in screen px. */
const TOUCH_TOLERANCE_PX = 14;
/** The radius of a pocket's click target, in ball radii. */
const POCKET_HIT_RADIUS = 2.6;
const DOUBLE_CLICK_INTERVAL_MS = 450;
/** The angle is committed after the mouse has been stationary for this long. */
const AIM_COMMIT_DELAY_MS = 200;
/** A mouse drag is a pull if more than this fraction of it is backward along the stick. */
const MIN_PULL_FRACTION = 0.7;
/** The length of a full-power pull, in table px, and its lower limit in screen px. */
const FULL_PULL_LENGTH = 260;
const MIN_FULL_PULL_PX = 90;

/**
 * The effect of a click. In a mode other than "aim", it is named after the mode.
 *
 * @typedef {"close_menu" | "call_pocket" | "pick_up_cue_ball" | "unlock_aim" | "shoot"
 *   | "prompt_for_power" | Exclude<Mode, "aim">} ClickAction
 */

/**
 * The state of the pointer from pointerdown to pointerup.
 *
 * @typedef {object} Gesture
 * @property {Point} startPoint
 * @property {number} startPower The power to restore if a pull is canceled.
 * @property {boolean} isMouse False for touch and pen input.
 * @property {boolean} isSuppressed If true, a mouse gesture can only move a ball.
 * @property {number} tolerance The hit-test tolerance, in table px.
 * @property {number | undefined} ball The movable ball at `startPoint`.
 * @property {Point} grabOffset The vector from the pointer to the center of the dragged ball.
 * @property {"ball" | "aim" | "pull"} [dragType] Undefined while the gesture is still a click.
 * @property {boolean} [shootsOnRelease]
 */

/**
 * Return the key of the center nearest to `point`, if its distance is less than `maxDistance`.
 *
 * @param {Record<string, Point>} centers
 * @param {Point} point
 * @param {number} maxDistance
 */
function findNearestKey(centers, point, maxDistance) {
  let nearestKey;
  let minDistance = maxDistance;
  for (const [key, center] of Object.entries(centers)) {
    const distance = computeDistance(center, point);
    if (distance < minDistance) {
      nearestKey = key;
      minDistance = distance;
    }
  }
  return nearestKey;
}

/** Translates the pointer events of one view into calls on the store. */
export class PointerController {
  #store;
  #inputElement;
  #canAim;
  /** @type {Gesture | undefined} */
  #gesture;
  /** @type {Point | undefined} The mouse position, while it is over the table. */
  #hoverPoint;
  /** The angle to restore when the mouse leaves the table. */
  #committedAngle = 0;
  /** @type {number | undefined} */
  #commitTimer;
  /** Prevents a shot by the click that focuses the table, or by the second of a double click. */
  #ignoreClicksUntil = 0;

  /**
   * @param {TableStore} store
   * @param {HTMLElement} inputElement
   * @param {() => boolean} canAim Return whether mouse movement may change the angle.
   */
  constructor(store, inputElement, canAim) {
    this.#store = store;
    this.#inputElement = inputElement;
    this.#canAim = canAim;
    inputElement.addEventListener("focus", () => this.#suppressClicks());
    inputElement.addEventListener("keydown", (event) => this.#onKeyDown(event));
    inputElement.addEventListener("pointerdown", (event) => this.#onPointerDown(event));
    inputElement.addEventListener("pointermove", (event) => this.#onPointerMove(event));
    inputElement.addEventListener("pointerup", (event) => this.#onPointerUp(event));
    inputElement.addEventListener("pointercancel", () => this.cancelGesture());
    inputElement.addEventListener("pointerenter", () => this.#commitAngle());
    inputElement.addEventListener("pointerleave", () => this.#onPointerLeave());
    inputElement.addEventListener("contextmenu", (event) => this.#onContextMenu(event));
  }

  /**
   * Return the effect of a click at `point`. The help line displays the same value.
   *
   * @param {Point | undefined} point By default, the mouse position.
   * @param {number} tolerance The hit-test tolerance, in table px.
   * @returns {ClickAction}
   */
  getClickAction(point = this.#hoverPoint, tolerance = 0) {
    const { state, mode } = this.#store;
    if (state.menuOpen) return "close_menu";
    if (mode !== "aim") return mode;
    if (point && this.#findPocket(point, tolerance)) return "call_pocket";
    if (point && this.#findBall(point, tolerance) === CUE_BALL) return "pick_up_cue_ball";
    if (state.aimLocked) return "unlock_aim";
    return state.power > 0 ? "shoot" : "prompt_for_power";
  }

  /** Discard the current gesture. Call this after the kernel overrides the stroke. */
  resetGesture() {
    this.#gesture = undefined;
    if (this.#hoverPoint) this.#trackMouse(this.#hoverPoint);
    this.#commitAngle();
  }

  /** @param {KeyboardEvent} event */
  #onKeyDown({ key }) {
    this.#ignoreClicksUntil = 0;
    this.#commitAngle();
    if (key === "Escape" && this.#store.state.menuOpen) {
      this.#store.sendAction("opponent_toggle", false);
    } else if (key === "Escape") {
      this.cancelGesture();
    } else if (key.startsWith("Arrow")) {
      this.#hoverPoint = undefined; // a stationary mouse must not override the arrow keys
    }
  }

  /** @param {PointerEvent} event */
  #onPointerDown(event) {
    if (!event.isPrimary || event.button !== 0 || event.ctrlKey) return;
    focusInput(this.#inputElement);
    this.#inputElement.setPointerCapture(event.pointerId);
    const { state, mode } = this.#store;
    const startPoint = this.#toTablePoint(event);
    const isMouse = event.pointerType === "mouse";
    const tolerance = isMouse ? 0 : TOUCH_TOLERANCE_PX * this.#getScale();
    const isSuppressed = isMouse && (state.menuOpen || performance.now() < this.#ignoreClicksUntil);
    this.#gesture = {
      startPoint,
      startPower: state.power,
      isMouse,
      isSuppressed,
      tolerance,
      ball: this.#findBall(startPoint, tolerance),
      grabOffset: [0, 0],
      dragType: mode === "place" ? "ball" : undefined,
    };
    if (isMouse && !isSuppressed) this.#trackMouse(startPoint);
    this.#updateDrag(this.#gesture, startPoint);
  }

  /** @param {PointerEvent} event */
  #onPointerMove(event) {
    if (!event.isPrimary) return;
    const point = this.#toTablePoint(event);
    if (event.pointerType === "mouse") this.#hoverPoint = point;
    this.#inputElement.toggleAttribute("data-over-ball", this.#findBall(point, 0) !== undefined);
    if (this.#gesture) {
      this.#updateDrag(this.#gesture, point);
    } else if (this.#hoverPoint) {
      this.#trackMouse(this.#hoverPoint);
    }
    clearTimeout(this.#commitTimer);
    this.#commitTimer = setTimeout(() => this.#commitAngle(), AIM_COMMIT_DELAY_MS);
  }

  /** @param {PointerEvent} event */
  #onPointerUp(event) {
    const gesture = this.#gesture;
    if (!gesture || !event.isPrimary) return;
    this.#gesture = undefined;
    if (gesture.dragType === "ball") this.#store.dropBall();
    if (gesture.shootsOnRelease) this.#store.shoot();
    if (!gesture.dragType) this.#handleClick(gesture);
    this.#suppressClicks();
    this.#commitAngle();
  }

  /** Undo the changes that the mouse made while it crossed the table toward a control. */
  #onPointerLeave() {
    const store = this.#store;
    if (this.#hoverPoint && store.mode === "place") {
      store.resetDragPosition();
    } else if (this.#hoverPoint && store.mode === "aim" && !store.state.aimLocked) {
      store.updateStroke({ angle: this.#committedAngle, aimLocked: false });
    }
    this.#hoverPoint = undefined;
  }

  /**
   * On a right click, cancel the current drag, or else toggle `aimLocked`.
   *
   * @param {MouseEvent} event
   */
  #onContextMenu(event) {
    event.preventDefault();
    event.stopPropagation();
    if (this.#gesture && !this.#gesture.isMouse) return; // a long touch also fires this event
    if (this.#gesture?.dragType) {
      this.cancelGesture();
      return;
    }
    const store = this.#store;
    focusInput(this.#inputElement);
    this.#gesture = undefined;
    this.#ignoreClicksUntil = 0;
    if (store.mode === "aim") store.updateStroke({ aimLocked: !store.state.aimLocked });
    if (this.#hoverPoint) this.#trackMouse(this.#hoverPoint);
  }

  /** @param {Gesture} gesture */
  #handleClick({ startPoint, isMouse, isSuppressed, tolerance }) {
    const store = this.#store;
    const clickAction = this.getClickAction(startPoint, tolerance);
    if (clickAction === "close_menu") {
      store.sendAction("opponent_toggle", false);
      return;
    }
    if (isSuppressed) return;
    const pocket = this.#findPocket(startPoint, tolerance);
    if (store.mode !== "aim") {
      store.sendAction("resume");
    } else if (clickAction === "call_pocket" && pocket) {
      store.sendAction("called_pocket", pocket);
    } else if (clickAction === "pick_up_cue_ball") {
      store.pickUpBall(CUE_BALL);
    } else if (clickAction === "unlock_aim" || !isMouse) {
      this.#aimAtPoint(startPoint);
    } else {
      store.shoot();
    }
  }

  /**
   * @param {Gesture} gesture
   * @param {Point} point
   */
  #updateDrag(gesture, point) {
    if (!gesture.dragType && this.#store.mode === "aim") this.#detectDrag(gesture, point);
    if (gesture.dragType === "ball") {
      const [offsetX, offsetY] = gesture.grabOffset;
      this.#store.moveDraggedBall([point[0] + offsetX, point[1] + offsetY]);
    } else if (gesture.dragType === "pull") {
      this.#updatePull(gesture, point);
    } else if (gesture.dragType === "aim" && gesture.isMouse) {
      this.#trackMouse(point);
    } else if (gesture.dragType === "aim") {
      this.#aimAtPoint(point);
    }
  }

  /**
   * Set `gesture.dragType` if `point` is beyond the drag threshold.
   *
   * @param {Gesture} gesture
   * @param {Point} point
   */
  #detectDrag(gesture, point) {
    const distance = computeDistance(point, gesture.startPoint) / this.#getScale();
    if (gesture.ball !== undefined) {
      if (distance >= BALL_DRAG_THRESHOLD_PX) this.#startBallDrag(gesture, gesture.ball);
      return;
    }
    const threshold = gesture.isMouse ? MOUSE_DRAG_THRESHOLD_PX : TOUCH_DRAG_THRESHOLD_PX;
    if (distance < threshold || gesture.isSuppressed) return;
    const isBackward = this.#computePullDistance(gesture, point) > distance * MIN_PULL_FRACTION;
    gesture.dragType = gesture.isMouse && isBackward ? "pull" : "aim";
  }

  /**
   * @param {Gesture} gesture
   * @param {number} ball
   */
  #startBallDrag(gesture, ball) {
    this.#store.pickUpBall(ball);
    const [centerX, centerY] = this.#store.state.dragPosition;
    const [startX, startY] = gesture.startPoint;
    gesture.grabOffset = [centerX - startX, centerY - startY];
    gesture.dragType = "ball";
  }

  /**
   * Set the power from the pull distance. Within the drag threshold, the pull has no effect.
   *
   * @param {Gesture} gesture
   * @param {Point} point
   */
  #updatePull(gesture, point) {
    const pullDistance = this.#computePullDistance(gesture, point);
    const fullDistance = Math.max(FULL_PULL_LENGTH / this.#getScale(), MIN_FULL_PULL_PX);
    const fraction = (pullDistance - MOUSE_DRAG_THRESHOLD_PX + 1) / fullDistance;
    gesture.shootsOnRelease = pullDistance >= MOUSE_DRAG_THRESHOLD_PX;
    const power = fraction * this.#store.constants.maxPower;
    this.#store.updateStroke({ power: gesture.shootsOnRelease ? power : gesture.startPower });
  }

  /**
   * Return the drag's component opposite to the aim direction, in screen px.
   *
   * @param {Gesture} gesture
   * @param {Point} point
   */
  #computePullDistance({ startPoint: [startX, startY] }, [x, y]) {
    const angle = toRadians(this.#store.state.angle);
    return ((startX - x) * Math.cos(angle) + (startY - y) * Math.sin(angle)) / this.#getScale();
  }

  /** End the current gesture, and undo its pull or its ball drag. */
  cancelGesture() {
    const gesture = this.#gesture;
    if (gesture?.dragType === "pull") this.#store.updateStroke({ power: gesture.startPower });
    if (gesture?.dragType === "ball") this.#store.cancelBallDrag();
    this.#gesture = undefined;
  }

  /**
   * Move the dragged ball to `point`, or aim at `point` unless the aim is locked.
   *
   * @param {Point} point
   */
  #trackMouse(point) {
    const store = this.#store;
    if (store.mode === "place") {
      store.moveDraggedBall(point);
    } else if (store.mode === "aim" && !store.state.aimLocked && this.#canAim()) {
      this.#aimAtPoint(point);
    }
  }

  /** @param {Point} point */
  #aimAtPoint([x, y]) {
    const [cueX, cueY] = this.#store.state.cueBall;
    const angle = toDegrees(Math.atan2(y - cueY, x - cueX));
    this.#store.updateStroke({ angle, aimLocked: false });
  }

  #commitAngle() {
    this.#committedAngle = this.#store.state.angle;
  }

  #suppressClicks() {
    this.#ignoreClicksUntil = performance.now() + DOUBLE_CLICK_INTERVAL_MS;
  }

  /**
   * Return the number of the movable ball at `point`, if any.
   *
   * @param {Point} point
   * @param {number} tolerance The minimum hit radius, in table px.
   */
  #findBall(point, tolerance) {
    const { state, constants } = this.#store;
    const hitRadius = Math.max(constants.ballRadius, tolerance);
    const key = findNearestKey(state.movableBalls, point, hitRadius);
    return key === undefined ? undefined : Number(key);
  }

  /**
   * Return the name of the callable pocket at `point`, if any.
   *
   * @param {Point} point
   * @param {number} tolerance Added to the hit radius, in table px.
   */
  #findPocket(point, tolerance) {
    const { state, constants } = this.#store;
    const hitRadius = POCKET_HIT_RADIUS * constants.ballRadius + tolerance;
    return findNearestKey(state.pockets, point, hitRadius);
  }

  /** Return the number of table px per screen px. */
  #getScale() {
    const { clothWidth, railWidth } = this.#store.constants;
    return (clothWidth + 2 * railWidth) / this.#inputElement.getBoundingClientRect().width;
  }

  /**
   * Convert the position of `event` to table coordinates, rounded to 0.1 px.
   *
   * @param {PointerEvent} event
   * @returns {Point}
   */
  #toTablePoint({ clientX, clientY }) {
    const { left, bottom } = this.#inputElement.getBoundingClientRect();
    const { railWidth } = this.#store.constants;
    const scale = this.#getScale();
    return [
      roundToStep((clientX - left) * scale - railWidth, 10),
      roundToStep((bottom - clientY) * scale - railWidth, 10),
    ];
  }
}
