"""A shot as a looping SVG animation, in SMIL, which plays inside an `<img>` without a script."""

import math
from html import escape
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..physics import FRAME_RATE, Shot
from ..table import CUE, RADIUS, RAIL
from .key_frames import Track, compute_tracks, count_animated_frames
from .spin_marker import compute_marker_offsets
from .svg import (
    IMAGE_WIDTH,
    MAX_PLAYBACK_SECONDS,
    SINKING_FRAME_COUNT,
    get_path_color,
    get_spin_marker_color,
    render_ball,
    render_empty_table,
    to_data_url,
    translate_elements,
    wrap_table_svg,
)

START_PAUSE_SECONDS = 1
END_PAUSE_SECONDS = 2
DISPLAY_SCALE = 0.5  # CSS pixels per table px
SUNK_BALL_SCALE = 0.6
START_RING_RADIUS = RADIUS - 3  # a ball at its start hides the ring
SPIN_MARKER_RADIUS = 4.5
MAX_ROUNDING_ERROR = 0.1  # px, for each of a key frame's time and distance
MAX_BALL_SPEED = 100  # px/frame, an upper bound that includes speed gained from spin

# The still is the default, for a renderer without SMIL. SMIL replaces it with the moving layer,
# and `!important` overrides SMIL.
STILL_STYLE = "#pb-still{display:inline!important}#pb-moving{display:none!important}"
# An image's own media queries never match `print`, but they do measure its box. So in print the
# page sets this aspect ratio, which is a little taller than the drawing, to select the still.
STILL_ASPECT_RATIO = 1.65
STILL_MEDIA_QUERY = (
    f"(prefers-reduced-motion),(min-aspect-ratio:{STILL_ASPECT_RATIO - 0.01:g}) "
    f"and (max-aspect-ratio:{STILL_ASPECT_RATIO + 0.01:g})"
)
PAGE_STYLE = f"@media print{{.poolbook-shot{{aspect-ratio:{STILL_ASPECT_RATIO}}}}}"


class Timeline(NamedTuple):
    """One loop of an animation: a pause, the shot at `speed` times real time, and a pause."""

    speed: int
    duration: float  # in seconds

    def render_attributes(self, frames: ArrayLike) -> str:
        """Return the timing attributes for a value at each of `frames` and each end of the loop."""
        frames_per_second = FRAME_RATE * self.speed
        seconds = START_PAUSE_SECONDS + np.divide(frames, frames_per_second)
        max_distance = self.duration * frames_per_second * MAX_BALL_SPEED
        key_times = _format_fractions(seconds / self.duration, max_distance)
        return f'dur="{self.duration:g}" repeatCount="indefinite" keyTimes="0;{key_times};1"'


def make_timeline(shot: Shot) -> Timeline:
    """Return the timeline with the lowest integer speed that fits in MAX_PLAYBACK_SECONDS."""
    seconds = count_animated_frames(shot) / FRAME_RATE
    speed = math.ceil(seconds / MAX_PLAYBACK_SECONDS)
    return Timeline(speed, round(START_PAUSE_SECONDS + seconds / speed + END_PAUSE_SECONDS, 2))


def _format_fractions(fractions: ArrayLike, length: float) -> str:
    """Format `fractions` of `length` px as a SMIL list, to within MAX_ROUNDING_ERROR."""
    decimals = max(math.ceil(math.log10(length / (2 * MAX_ROUNDING_ERROR))), 1)
    texts = (f"{fraction:.{decimals}f}" for fraction in np.asarray(fractions).tolist())
    return ";".join([text.strip("0").rstrip(".") or "0" for text in texts])


def _render_definitions(ball: int, track: Track, numbered: bool) -> str:
    """Return the path and the image of `ball`, which both layers refer to."""
    points = " ".join([f"{point.real:g} {point.imag:g}" for point in track.vertices.tolist()])
    return (
        f'<path id="pb-p{ball}" d="M{points}" pathLength="1" '
        f'stroke="{get_path_color(ball, numbered)}"/>'
        f'<g id="pb-b{ball}">{render_ball(ball, numbered)}</g>'
    )


def _render_start_ring(ball: int, track: Track, numbered: bool) -> str:
    start = track.vertices[0]
    return (
        f'<circle cx="{start.real:g}" cy="{start.imag:g}" r="{START_RING_RADIUS:g}" '
        f'stroke="{get_path_color(ball, numbered)}"/>'
    )


def _render_growing_path(ball: int, track: Track, timeline: Timeline) -> str:
    length = track.distances[-1]
    offsets = _format_fractions(1 - track.distances / length, length)
    return (
        f'<use href="#pb-p{ball}"><animate attributeName="stroke-dashoffset" '
        f'values="1;{offsets};0" {timeline.render_attributes(track.frames)}/></use>'
    )


def _render_sinking(pocket_frame: float, timeline: Timeline) -> str:
    timing = timeline.render_attributes([pocket_frame, pocket_frame + SINKING_FRAME_COUNT])
    return (
        f'<animate attributeName="opacity" values="1;1;0;0" {timing}/>'
        '<animateTransform attributeName="transform" type="scale" '
        f'values="1;1;{SUNK_BALL_SCALE};{SUNK_BALL_SCALE}" {timing}/>'
    )


def _render_spin_marker(shot: Shot, timeline: Timeline) -> str:
    """Return the cue ball's marker, with one position for each frame of the loop."""
    loop_frames = np.arange(round(timeline.duration * FRAME_RATE))
    frames = (loop_frames - START_PAUSE_SECONDS * FRAME_RATE).clip(0, shot.frames)
    rotations = np.nan_to_num(shot.spins_at(np.arange(shot.frames) + 0.5)[:, CUE]) / FRAME_RATE
    offsets = compute_marker_offsets(rotations)[frames] * (RADIUS - SPIN_MARKER_RADIUS)
    values = ";".join([f"{x} {-y}" for x, y in offsets.round().astype(int).tolist()])
    return (
        f'<circle r="{SPIN_MARKER_RADIUS}" fill="rgba{get_spin_marker_color(CUE)}">'
        '<animateTransform attributeName="transform" calcMode="discrete" '
        f'dur="{timeline.duration:g}" repeatCount="indefinite" values="{values}"/></circle>'
    )


def _render_moving_ball(ball: int, track: Track, timeline: Timeline, effects: str) -> str:
    length = track.distances[-1]
    key_points = _format_fractions(track.distances / length, length)
    return (
        f'<g><use href="#pb-b{ball}"/>{effects}'
        f'<animateMotion calcMode="linear" keyPoints="0;{key_points};1" '
        f'{timeline.render_attributes(track.frames)}><mpath href="#pb-p{ball}"/>'
        "</animateMotion></g>"
    )


def _wrap_paths(content: str, attributes: str = "") -> str:
    return (
        '<g fill="none" stroke-width="4" stroke-opacity=".85" stroke-linejoin="round"'
        f"{attributes}>{content}</g>"
    )


def _render_moving_layer(shot: Shot, tracks: dict[int, Track]) -> str:
    timeline = make_timeline(shot)
    effects = dict.fromkeys(shot.before, "")
    if CUE in tracks and timeline.speed == 1 and shot.spins_at(1).any():
        effects[CUE] = _render_spin_marker(shot, timeline)
    for event in shot.events:
        if event.kind == "pocket":
            effects[event.balls[0]] += _render_sinking(event.frame, timeline)
    paths = "".join(_render_growing_path(ball, track, timeline) for ball, track in tracks.items())
    content = _wrap_paths(paths, ' stroke-dasharray="1 2"')
    for ball, track in tracks.items():
        content += _render_moving_ball(ball, track, timeline, effects[ball])
    if timeline.speed > 1:
        content += (
            f'<text x="{IMAGE_WIDTH - 2 * RAIL}" y="{2 * RAIL}" text-anchor="end" fill="#fff" '
            f'font-family="sans-serif" font-size="32">{timeline.speed}× speed</text>'
        )
    return (
        f'<g id="pb-moving" display="none"><set attributeName="display" to="inline"/>{content}</g>'
    )


def _render_still_layer(shot: Shot, tracks: dict[int, Track]) -> str:
    content = _wrap_paths("".join(f'<use href="#pb-p{ball}"/>' for ball in tracks))
    for ball, track in tracks.items():
        if ball in shot.after:
            end = track.vertices[-1]
            content += f'<use href="#pb-b{ball}" x="{end.real:g}" y="{end.imag:g}"/>'
    return f'<g id="pb-still"><set attributeName="display" to="none"/>{content}</g>'


def render_animation(shot: Shot, numbered: bool = False, caption: str = "") -> str:
    """Return a self-contained SVG document that plays `shot` in a loop, with growing paths.

    It pauses on the start position and on the result. Under `prefers-reduced-motion`, and in a
    renderer that does not animate, it shows the result with its paths.

    Parameters
    ----------
    shot : Shot
        It plays in real time, unless it is longer than MAX_PLAYBACK_SECONDS.
    numbered : bool
        Whether to draw numbered balls instead of reds and yellows.
    caption : str
        Plain text to show below the table.
    """
    tracks = compute_tracks(shot)
    definitions = rings = resting_balls = ""
    for ball, center in shot.before.items():
        if ball in tracks:
            definitions += _render_definitions(ball, tracks[ball], numbered)
            rings += _render_start_ring(ball, tracks[ball], numbered)
        else:
            resting_balls += translate_elements(render_ball(ball, numbered), center)
    content = (
        f"<style>@media {STILL_MEDIA_QUERY}{{{STILL_STYLE}}}</style>"
        f"<defs>{definitions}</defs>{render_empty_table(shot.physics)}"
        f"{_wrap_paths(rings, ' stroke-dasharray="5 5"')}{resting_balls}"
        f"{_render_still_layer(shot, tracks)}{_render_moving_layer(shot, tracks)}"
    )
    return wrap_table_svg(content, caption, DISPLAY_SCALE)


def render_image_tag(svg: str, alt: str) -> str:
    """Return an `<img>` of the document `svg`, which scales down to the width of its container.

    Unlike an `image/svg+xml` output, it is displayed in an untrusted notebook. `alt` is plain text.
    The `<style>` that follows the image makes an animation print as its still.
    """
    return (
        f'<img src="{to_data_url(svg)}" alt="{escape(alt)}" class="poolbook-shot" '
        f'style="max-width:100%"><style>{PAGE_STYLE}</style>'
    )
