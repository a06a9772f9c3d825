// Keyboard input, while the input element has the focus.

import { CUE_BALL } from "./store.js";

/** @import { Mode, NullaryAction, Point } from "./protocol.js" */
/** @import { TableStore } from "./store.js" */

/** @typedef {Record<string, () => void>} KeyBindings The handler for each key name. */

/** @type {Record<string, number>} The sign of the change in power. */
const POWER_KEYS = { w: 1, arrowup: 1, s: -1, arrowdown: -1 };
/** @type {Record<string, Point>} The unit vector in table coordinates. */
const ARROW_KEYS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, 1], arrowdown: [0, -1] };
/** @type {Record<string, { parameter: "side" | "top", sign: number }>} */
const SPIN_KEYS = {
  j: { parameter: "side", sign: -1 },
  l: { parameter: "side", sign: 1 },
  i: { parameter: "top", sign: 1 },
  k: { parameter: "top", sign: -1 },
};
const BOUND_LETTERS = new Set("wsijklobrcxf");

/** The change per key press, in degrees, power units, ball radii and table px. */
const COARSE_STEPS = { angle: 1, power: 1, spin: 0.1, position: 10 };
/** Replaces `COARSE_STEPS` while Shift is held. */
const FINE_STEPS = { angle: 0.05, power: 0.1, spin: 0.01, position: 1 };
/** The step multiplier of a held arrow key increases by 1 after this many auto-repeats. */
const REPEATS_PER_INCREMENT = 6;
const MAX_STEP_MULTIPLIER = 4;
const DOUBLE_PRESS_INTERVAL_MS = 450;

/**
 * Return `event.key` in lower case. If that is not a bound letter but the physical key is one on
 * a QWERTY keyboard, return that letter, so that the bindings work in any keyboard layout.
 *
 * @param {KeyboardEvent} event
 */
export function getKeyName(event) {
  const logicalKey = event.key.toLowerCase();
  const physicalKey = event.code.replace(/^Key/, "").toLowerCase();
  const usesPhysicalKey = !BOUND_LETTERS.has(logicalKey) && BOUND_LETTERS.has(physicalKey);
  return usesPhysicalKey ? physicalKey : logicalKey;
}

/** Changes the power by one step per frame of elapsed time while a power key is held. */
class PowerRamp {
  #store;
  /** @type {Map<string, number>} The step of each held key by `event.code`. The last applies. */
  #stepsByKeyCode = new Map();
  #frameRequestId = 0;

  /** @param {TableStore} store */
  constructor(store) {
    this.#store = store;
  }

  /**
   * @param {string} keyCode
   * @param {number} step The signed change in power per frame.
   */
  pressKey(keyCode, step) {
    this.#stepsByKeyCode.set(keyCode, step);
    this.#addPower(step);
    cancelAnimationFrame(this.#frameRequestId);
    this.#scheduleStep(performance.now());
  }

  /** @param {string} keyCode */
  releaseKey(keyCode) {
    this.#stepsByKeyCode.delete(keyCode);
  }

  releaseAllKeys() {
    this.#stepsByKeyCode.clear();
  }

  /** @param {number} lastStepTime The time in ms up to which steps have been applied. */
  #scheduleStep(lastStepTime) {
    this.#frameRequestId = requestAnimationFrame(() => {
      const step = [...this.#stepsByKeyCode.values()].at(-1);
      if (step === undefined) return;
      const { frameRate } = this.#store.constants;
      const frameCount = Math.floor(((performance.now() - lastStepTime) * frameRate) / 1000);
      if (frameCount > 0 && this.#store.mode === "aim") this.#addPower(step * frameCount);
      this.#scheduleStep(lastStepTime + (frameCount * 1000) / frameRate);
    });
  }

  /** @param {number} change */
  #addPower(change) {
    this.#store.updateStroke({ power: this.#store.state.power + change });
  }
}

/**
 * Pick up the movable ball with the next higher number, wrapping around after the highest.
 *
 * @param {TableStore} store
 */
function pickUpNextBall(store) {
  const { movableBalls, draggedBall } = store.state;
  const balls = Object.keys(movableBalls).map(Number);
  const nextBall = balls.find((ball) => draggedBall === null || ball > draggedBall) ?? balls[0];
  if (nextBall !== undefined) store.pickUpBall(nextBall);
}

/**
 * Remove the dragged object ball by dropping it outside the cloth.
 *
 * @param {TableStore} store
 */
function removeDraggedBall(store) {
  if (!store.isDraggingObjectBall) return;
  const { railWidth } = store.constants;
  store.moveDraggedBall([-railWidth, -railWidth]);
  store.dropBall();
}

/**
 * Return a function that sends "next_step". It ignores the second press of a double press on a
 * question, which would skip the shot.
 *
 * @param {TableStore} store
 */
function makeNextStepSender(store) {
  let ignoreUntil = 0;
  return () => {
    const now = performance.now();
    if (now < ignoreUntil) return;
    if (store.mode === "question") ignoreUntil = now + DOUBLE_PRESS_INTERVAL_MS;
    store.sendAction("next_step");
  };
}

/**
 * Return the keys that run a command in each mode.
 *
 * @param {TableStore} store
 * @param {() => void} sendNextStep
 * @returns {Partial<Record<Mode, KeyBindings>>}
 */
function makeKeyBindings(store, sendNextStep) {
  /** @param {NullaryAction} action */
  const makeSender = (action) => () => store.sendAction(action);

  // The shot list has the newest shot at the top, so the up arrow selects the next shot.
  const historyBindings = {
    arrowleft: makeSender("previous_shot"),
    arrowdown: makeSender("previous_shot"),
    arrowright: makeSender("next_shot"),
    arrowup: makeSender("next_shot"),
    " ": makeSender("resume"),
    enter: makeSender("resume"),
    escape: makeSender("exit_history"),
  };
  const stepBindings = {
    arrowleft: makeSender("previous_step"),
    arrowup: makeSender("previous_step"),
    arrowright: sendNextStep,
    arrowdown: sendNextStep,
    " ": sendNextStep,
    enter: sendNextStep,
  };
  return {
    aim: {
      " ": () => store.shoot(),
      enter: () => store.pickUpBall(CUE_BALL),
      escape: () => store.updateStroke({ aimLocked: false }),
      o: () => store.updateStroke({ side: 0, top: 0 }),
      b: () => pickUpNextBall(store),
      c: makeSender("next_pocket"),
      x: makeSender("safety"),
    },
    place: {
      " ": () => store.dropBall(),
      enter: () => store.dropBall(),
      escape: () => store.cancelBallDrag(),
      b: () => pickUpNextBall(store),
      delete: () => removeDraggedBall(store),
      backspace: () => removeDraggedBall(store),
    },
    playback: { ...stepBindings, enter: makeSender("skip"), escape: makeSender("skip") },
    line_up: { escape: makeSender("exit_history") },
    paused: { " ": makeSender("resume"), enter: makeSender("resume") },
    history: historyBindings,
    scrub: historyBindings,
    question: stepBindings,
    answer: stepBindings,
  };
}

/**
 * Install the key handlers on `inputElement`.
 *
 * @param {TableStore} store
 * @param {HTMLElement} inputElement
 * @param {() => void} toggleFullScreen
 */
export function bindKeyboard(store, inputElement, toggleFullScreen) {
  const { state } = store;
  const sendNextStep = makeNextStepSender(store);
  const bindingsByMode = makeKeyBindings(store, sendNextStep);
  /** @type {KeyBindings} The bindings that apply in every mode. */
  const commonBindings = {
    r: () => store.sendAction("retry"),
    f: toggleFullScreen,
    pageup: () => store.sendAction("previous_step"),
    pagedown: sendNextStep,
  };
  const powerRamp = new PowerRamp(store);
  let repeatCount = 0;

  /**
   * Move the dragged ball, or change the power, angle or spin, if `key` is bound to one of those.
   *
   * @param {string} key
   * @param {KeyboardEvent} event
   */
  function adjustStroke(key, event) {
    const steps = event.shiftKey ? FINE_STEPS : COARSE_STEPS;
    const incrementCount = Math.floor(repeatCount / REPEATS_PER_INCREMENT);
    const multiplier = Math.min(1 + incrementCount, MAX_STEP_MULTIPLIER);
    const direction = ARROW_KEYS[key];
    const powerSign = POWER_KEYS[key];
    const spinKey = SPIN_KEYS[key];
    if (direction && store.mode === "place") {
      const distance = event.shiftKey ? steps.position : steps.position * multiplier;
      const [x, y] = state.dragPosition;
      const [directionX, directionY] = direction;
      store.moveDraggedBall([x + directionX * distance, y + directionY * distance]);
    } else if (powerSign) {
      if (!event.repeat) powerRamp.pressKey(event.code, powerSign * steps.power);
    } else if (direction) {
      const [directionX] = direction;
      store.updateStroke({ angle: state.angle - directionX * steps.angle * multiplier });
    } else if (spinKey && state.maxSpin > 0) {
      const { parameter, sign } = spinKey;
      store.updateStroke({ [parameter]: state[parameter] + sign * steps.spin });
    }
  }

  inputElement.addEventListener("keydown", (event) => {
    if (event.key === "Tab" || event.ctrlKey || event.metaKey || event.altKey) return;
    const isFunctionKey = /^F\d/.test(event.key);
    if (!isFunctionKey) event.preventDefault();
    repeatCount = event.repeat ? repeatCount + 1 : 0;
    const key = getKeyName(event);
    const bindings = bindingsByMode[store.mode];
    const runCommand = commonBindings[key] ?? bindings?.[key];
    if (!runCommand) {
      adjustStroke(key, event);
    } else if (!event.repeat || (key in ARROW_KEYS && bindings === bindingsByMode.history)) {
      runCommand();
    }
  });
  inputElement.addEventListener("keyup", (event) => powerRamp.releaseKey(event.code));
  inputElement.addEventListener("blur", () => powerRamp.releaseAllKeys());
}
