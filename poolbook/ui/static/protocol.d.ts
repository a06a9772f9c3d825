// The messages between the page and the kernel, whose side is in ui/widgets/input_layer.py.
// Only the type checker reads this file. It is not sent to the page.

/** A point in table px, with the origin at the bottom left of the cloth and y pointing up. */
export type Point = [x: number, y: number];

/** The state of the table, as the kernel reports it. */
export type KernelMode =
  | "aim" // a human player is preparing a stroke
  | "busy" // a background job is running
  | "think" // a computer player is choosing a move
  | "line_up" // the stick is animated toward a move that is about to be played
  | "playback" // a shot is being animated
  | "paused" // waiting for "resume"
  | "history" // showing the position before an earlier shot
  | "scrub" // showing one frame of an earlier shot
  | "question" // showing a walkthrough's step before its shot
  | "answer"; // showing a walkthrough's step after its shot

/** A kernel mode, or one of the two that the page derives: see `TableStore.mode`. */
export type Mode = KernelMode | "place" | "disconnected";

/** Every action that the page sends, with the types of its arguments. */
export interface ActionArguments {
  /** Add `change` to the kernel's count of attached views. The kernel then redraws the canvas. */
  count_views: [change: -1 | 0 | 1];
  /** Deliver the message's `stroke`, with no other effect. */
  update_stroke: [];
  shoot: [];
  place: [ball: number, x: number, y: number];
  skip: [];
  resume: [];
  retry: [];
  safety: [];
  next_pocket: [];
  called_pocket: [pocket: string];
  opponent_toggle: [isOpen: boolean];
  panel_toggle: [isOpen: boolean];
  previous_shot: [];
  next_shot: [];
  exit_history: [];
  previous_step: [];
  next_step: [];
  copy_code: [];
  download: [];
  /** The message's only buffer holds the file's contents. */
  open: [fileName: string, byteCount: number];
}

export type Action = keyof ActionArguments;

/** The actions that take no arguments. */
export type NullaryAction = { [A in Action]: ActionArguments[A] extends [] ? A : never }[Action];

/** The kernel's widgets that the page looks up. Each has the CSS class `pb-<name>`. */
export type ControlName =
  | "aim"
  | "copy_code"
  | "download"
  | "grid"
  | "next_shot"
  | "open"
  | "panel_toggle"
  | "power"
  | "previous_shot"
  | "redo"
  | "status"
  | "undo";

/** The stroke that is being prepared. The page owns it, and the kernel can override it. */
export interface Stroke {
  /** Degrees counterclockwise from the x axis, from 0 up to 360. */
  angle: number;
  /** From 0 to `Constants.maxPower`. */
  power: number;
  /** The tip's offset to the right of center, in ball radii. */
  side: number;
  /** The tip's offset above center, in ball radii. */
  top: number;
  /** If true, pointer movement does not change `angle`. */
  aimLocked: boolean;
  /** The number of the ball that is being moved, or null. */
  draggedBall: number | null;
  /** The current center of `draggedBall`. */
  dragPosition: Point;
}

/** The fields of a stroke that have a text box. */
export type StrokeParameter = "angle" | "power" | "side" | "top";

/** Everything that the page needs from the kernel. */
export interface PageState extends Stroke {
  /** Incremented whenever the kernel overrides the page's stroke. */
  version: number;
  mode: KernelMode;
  /** The center of the cue ball. */
  cueBall: Point;
  /** The center of each ball that the player may move, by ball number. */
  movableBalls: Record<string, Point>;
  /** The center of `draggedBall` before the drag, or null if no ball is being moved. */
  dragOrigin: Point | null;
  /** The center of each pocket by name. Empty unless the player must call one. */
  pockets: Record<string, Point>;
  /** The largest tip offset, in ball radii. It is 0 if the physics model has no spin. */
  maxSpin: number;
  /** The power that a hint or a solution has set in this turn, or null. */
  advisedPower: number | null;
  /** Whether the opponent menu is open. */
  menuOpen: boolean;
  soundEnabled: boolean;
  /** The name of the file that holds the match, or null if it is not saved. */
  savedFileName: string | null;
}

/** A message from the page to the kernel. */
export interface PageMessage {
  action: Action;
  arguments: ActionArguments[Action];
  /** The latest `PageState.version`. The kernel discards a stroke or shot of an older one. */
  version: number;
  stroke: Stroke;
  /** Distinguishes this page from other browser tabs on the same kernel. */
  pageId: number;
  /** `performance.now()` at sending, in ms. */
  sentTime: number;
}

/** The return value of "copy_code" or "download". */
export type ActionResult = { clipboardText: string } | { fileName: string; text: string };

/** A message from the kernel to every page. Only a reply has the optional fields. */
export interface KernelMessage {
  state: PageState;
  /** The `pageId` of the message that this one acknowledges. */
  pageId?: number;
  /** The `sentTime` of the message that this one acknowledges. */
  ackTime?: number;
  result?: ActionResult | null;
}

/** `CONSTANTS` in ui/widgets/input_widget.py. Lengths are in table px. */
export interface Constants {
  clothWidth: number;
  clothHeight: number;
  railWidth: number;
  ballRadius: number;
  maxPower: number;
  /** Frames per second. */
  frameRate: number;
  /** The size limit of a match file. */
  maxFileBytes: number;
}

/** The synchronized traits of `InputWidget`. */
export interface InputTraits {
  html: string;
  constants: Constants;
  /** The model ids of the canvas and the two sliders. */
  models: Record<"canvas" | "angle" | "power", string>;
}
