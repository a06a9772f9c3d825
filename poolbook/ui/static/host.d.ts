// The parts of anywidget, ipywidgets, ipycanvas and JupyterLab that the page uses. Several are
// private APIs. Only the type checker reads this file. It is not sent to the page.

import type { InputTraits, KernelMessage, PageMessage } from "./protocol.js";

/** JupyterLab's connection to a kernel. */
export interface JupyterKernel {
  isDisposed: boolean;
  status: string;
  statusChanged: {
    connect(listener: () => void): void;
    disconnect(listener: () => void): void;
  };
}

/** The anywidget model of `InputWidget`. */
export interface InputModel {
  widget_manager: {
    kernel?: JupyterKernel | null;
    get_model<Model>(modelId: string): Promise<Model>;
  };
  get<Name extends keyof InputTraits>(name: Name): InputTraits[Name];
  on(event: "msg:custom", listener: (message: KernelMessage) => void): void;
  send(message: PageMessage, callbacks: undefined, buffers?: ArrayBuffer[]): void;
}

/** The model of an ipywidgets slider. */
export interface SliderModel {
  get(name: "value" | "step"): number;
  set(name: "value", value: number): void;
  on(event: "change:value", listener: () => void): void;
  /** Send changed traits to the kernel. */
  save_changes(): void;
}

/** Consecutive frames of a shot, as `Renderer` in canvas/renderer.py sends them. */
export interface Chunk {
  /** Whether the first frame is due now, in which case the chunk replaces all queued frames. */
  startsClock: boolean;
  frames: [FrameHeader, ...FrameHeader[]];
}

/** An ipycanvas message that draws a whole image. */
export interface FrameHeader {
  tick: number;
  /** Contains every pixel that differs from the previous tick. It is null if none does. */
  dirtyBounds: Bounds | null;
  metadata: unknown;
  /** In bytes. The buffers of all frames are concatenated in the chunk's only buffer. */
  bufferSizes: number[];
}

/** A rectangle in the kernel's px, from the top left corner of the canvas. */
export interface Bounds {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** The ipycanvas model that runs the drawing commands of a table's canvases. */
export interface CanvasManagerModel {
  /** Resolves when all commands received so far have been drawn. */
  currentProcessing: Promise<void>;
  /** Run the commands of one message, and then update the views. */
  onCommand(metadata: unknown, buffers: DataView[]): Promise<void>;
  on(event: "msg:custom", listener: () => void): void;
}

/** The model of an ipycanvas canvas. */
export interface CanvasModel {
  /** The element on which commands are drawn. Initially it is off screen. */
  canvas: HTMLCanvasElement;
  ctx: CanvasRenderingContext2D;
  views: Record<string, Promise<CanvasView>>;
  get(name: "width" | "height"): number;
  get(name: "_canvas_manager"): CanvasManagerModel;
  on(event: "destroy", listener: () => void): void;
  /** The only buffer is a WAV file if `sound` is set, and the frames' buffers if `chunk` is. */
  on(
    event: "msg:custom",
    listener: (
      message: { sound?: unknown; chunk?: Chunk },
      buffers: DataView<ArrayBuffer>[],
    ) => void,
  ): void;
}

/** A view of an ipycanvas canvas. */
export interface CanvasView {
  model: CanvasModel;
  el: HTMLCanvasElement;
  ctx: CanvasRenderingContext2D;
  clear(): void;
  /** Copy `model.canvas` to `el`. ipycanvas calls this after each message. */
  updateCanvas(): void;
}

declare global {
  /** Shared by all tables, because browsers limit the number of audio contexts in a page. */
  var poolbookAudioContext: AudioContext | undefined;
}
