"""The audio of a shot, synthesized from its events."""

import io
import math
import wave
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...physics import FRAME_RATE, MAX_POWER, Event
from .animation import ShotAnimation

SAMPLE_RATE = 22_050  # Hz
SAMPLE_WIDTH = 2  # bytes
PEAK_AMPLITUDE = 30_000  # of a 16-bit sample
ONSET_RESOLUTION = 32  # samples; the start of each sound is rounded up to a multiple of this
SOUND_SAMPLE_COUNT = int(0.32 * SAMPLE_RATE)  # the length of one event's sound
MAX_DURATION = 30  # seconds; limits the message size for a shot with very low friction
MIN_POCKET_VOLUME = 0.3  # applies to a pocket event at any speed

type SampleArray = NDArray[np.float32]  # Synthesis delays the second chunk, and float64 is slower.


class Tone(NamedTuple):
    """An exponentially decaying sine wave. The times are in seconds, and `frequency` is in Hz."""

    delay: float
    frequency: float
    decay_time: float
    amplitude: float


# The tones that are summed for each kind of event.
TONES_BY_EVENT_KIND = {
    "strike": (Tone(0, 620, 0.009, 0.5), Tone(0, 1350, 0.005, 0.35), Tone(0, 190, 0.018, 0.3)),
    "contact": (Tone(0, 2900, 0.005, 0.5), Tone(0, 4350, 0.003, 0.3), Tone(0, 1700, 0.007, 0.25)),
    "cushion": (Tone(0, 135, 0.030, 0.5), Tone(0, 260, 0.016, 0.3), Tone(0, 520, 0.006, 0.1)),
    "pocket": (
        Tone(0, 330, 0.020, 0.45),
        Tone(0.07, 150, 0.050, 0.6),
        Tone(0.16, 880, 0.008, 0.2),
        Tone(0.23, 760, 0.008, 0.12),
    ),
}


def synthesize_audio(animation: ShotAnimation) -> bytes:
    """Return the audio of `animation` as a mono WAV file."""
    # Spin can cause thousands of impacts. Of those with the same onset and kind, keep the loudest.
    volumes: dict[tuple[int, str], float] = {}
    for event in animation.shot.events:
        if event.kind not in TONES_BY_EVENT_KIND:
            continue
        onset_time = animation.get_tick(event.frame) / FRAME_RATE
        if onset_time < MAX_DURATION:
            onset = math.ceil(onset_time * SAMPLE_RATE / ONSET_RESOLUTION) * ONSET_RESOLUTION
            key = onset, event.kind
            volumes[key] = max(volumes.get(key, 0), _compute_volume(event))
    last_onset = max(onset for onset, _ in volumes)
    samples = np.zeros(last_onset + SOUND_SAMPLE_COUNT, np.float32)
    for (onset, kind), volume in volumes.items():
        samples[onset : onset + SOUND_SAMPLE_COUNT] += volume * _synthesize_sound(kind)
    return _encode_wav(samples)


@cache
def _synthesize_sound(event_kind: str) -> SampleArray:
    times = np.arange(SOUND_SAMPLE_COUNT) / SAMPLE_RATE
    samples = np.zeros_like(times)
    for delay, frequency, decay_time, amplitude in TONES_BY_EVENT_KIND[event_kind]:
        elapsed = (times - delay).clip(0)
        envelope = np.exp(-elapsed / decay_time)
        samples += amplitude * np.sin(math.tau * frequency * elapsed) * envelope
    return samples.astype(np.float32)


def _compute_volume(event: Event) -> float:
    """Return a volume from 0 to 1, which increases with the ball's change in velocity."""
    intensity = math.dist(event.velocities_before[0], event.velocities_after[0]) / MAX_POWER
    if event.kind == "cushion":
        intensity /= 2  # A bounce changes the velocity by twice the approach speed.
    min_volume = MIN_POCKET_VOLUME if event.kind == "pocket" else 0
    return min_volume + (1 - min_volume) * math.sqrt(min(intensity, 1))


def _encode_wav(samples: SampleArray) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as writer:
        writer.setnchannels(1)
        writer.setsampwidth(SAMPLE_WIDTH)
        writer.setframerate(SAMPLE_RATE)
        # tanh prevents clipping where many sounds overlap, as in a break.
        writer.writeframes((np.tanh(samples) * PEAK_AMPLITUDE).astype(np.int16).tobytes())
    return buffer.getvalue()
