// Plays the sound of a shot, which the kernel synthesizes and sends as a WAV file.

/** @import { CanvasModel } from "./host.js" */
/** @import { TableStore } from "./store.js" */

/** @type {AudioBufferSourceNode | undefined} The sound that is being decoded or played. */
let currentSource;

/** Start the audio context. Browsers allow this only after a click or a key press. */
export function unlockAudio() {
  globalThis.poolbookAudioContext ??= new AudioContext();
  globalThis.poolbookAudioContext.resume();
}

/** @param {DataView<ArrayBuffer>} wavData */
async function playSound(wavData) {
  stopSound();
  if (navigator.userActivation?.hasBeenActive) unlockAudio();
  const context = globalThis.poolbookAudioContext;
  if (!context || document.hidden) return;
  const source = new AudioBufferSourceNode(context);
  currentSource = source;
  const { buffer, byteOffset, byteLength } = wavData;
  source.buffer = await context.decodeAudioData(buffer.slice(byteOffset, byteOffset + byteLength));
  if (source !== currentSource || context.state !== "running") return;
  source.connect(context.destination);
  source.start();
}

/** Stop the current sound, if any. */
function stopSound() {
  currentSource?.disconnect();
  currentSource = undefined;
}

/**
 * Play the sounds that the kernel sends to `canvas`, while the table has a view in this page.
 * A sound stops when it is muted, or when the kernel ends playback.
 *
 * @param {TableStore} store
 * @param {CanvasModel} canvas
 */
export function bindAudio(store, canvas) {
  canvas.on("msg:custom", ({ sound }, [wavData]) => {
    if (sound && wavData && store.viewCount > 0) playSound(wavData);
  });
  /** @type {number | undefined} */
  let lastVersion;
  store.changeListeners.add(() => {
    const { version, mode, soundEnabled } = store.state;
    const hasPlaybackEnded = version !== lastVersion && mode !== "playback";
    lastVersion = version;
    if (hasPlaybackEnded || !soundEnabled) stopSound();
  });
}
