"""Rendering of the table state on the canvas: a still image, or a stream of animation ticks."""

import itertools
import time
from collections.abc import Iterator
from functools import lru_cache, partial

from ...physics import FRAME_RATE, Shot
from ...rendering.svg import simplify_path
from ...table import POCKETS, RADIUS, Point, Table
from ..event_loop import Dispatcher
from ..state.control_specs import ControlName
from ..state.state import TableState
from ..state.tasks import Mode, Pace
from .animation import ShotAnimation
from .audio import synthesize_audio
from .primitives import IMAGE_BOUNDS, BallSprite, Bounds, TableCanvas, compute_sprite_bounds

STICK_HIDDEN_DURATION = 0.5  # seconds; the minimum duration of playback, which hides the stick
# The number of ticks in a message. Smaller chunks overload the connection, and a larger second
# chunk would arrive after its first tick is due.
SECOND_CHUNK_SIZE = 5
CHUNK_SIZE = 10
SEND_AHEAD_TIME = 0.4  # seconds by which a chunk is sent early, to absorb network jitter
MIN_SEND_INTERVAL = 0.02  # seconds between messages
MAX_SEND_DELAY = 0.1  # seconds by which a chunk may be late before the playback clock restarts
FLUSH_DELAY = 0.005  # seconds for which the CPU is released, so that the I/O thread can send
END_MARGIN_TICK_COUNT = 2  # ticks after the last one, for the page to finish drawing


class Renderer:
    """Draws a `TableState` on `table_canvas`."""

    def __init__(self, state: TableState, dispatch: Dispatcher) -> None:
        self._state = state
        self._scrub_animation: ShotAnimation | None = None
        self._has_overlays = False  # whether the last chunk had trails or arrows
        self.table_canvas = TableCanvas()
        self.table_canvas.canvas.on_client_ready(
            lambda: dispatch(self.table_canvas.invalidate_sprites)
        )

    def render_state(self) -> None:
        """Draw the current state, except during playback, which `stream_animation` draws."""
        state = self._state
        self.table_canvas.update_sprites(state.rules.numbered)
        if state.mode is Mode.PLAYBACK:
            return
        with self.table_canvas.batch_commands():
            if state.mode in (Mode.SCRUB, Mode.ANSWER) and state.displayed_move:
                self._draw_scrubbed_frame(state.shot, state.displayed_move.frame)
            else:
                self._draw_stationary_table()

    def stream_animation(self, pace: Pace) -> Iterator[float]:
        """Send the displayed shot in chunks. After each, yield the seconds to wait.

        The page times the ticks with its own clock. See static/playback.js.
        """
        state = self._state
        animation = ShotAnimation(state.shot, pace)
        tick_count = animation.tick_count
        # The first tick is sent alone, so that the balls move as soon as possible after a click.
        self._send_chunk(animation, range(1, 2), starts_clock=True)
        start_time = time.monotonic()
        time.sleep(FLUSH_DELAY)
        if state.flags[ControlName.SOUND]:
            self.table_canvas.canvas.send({"sound": True}, [synthesize_audio(animation)])
        chunk_bounds = {1, *range(1 + SECOND_CHUNK_SIZE, tick_count, CHUNK_SIZE), tick_count}
        for start_tick, end_tick in itertools.pairwise(sorted(chunk_bounds)):
            # If the kernel was blocked, restart the clock so as to skip no ticks.
            starts_clock = time.monotonic() > start_time + start_tick / FRAME_RATE + MAX_SEND_DELAY
            if starts_clock:
                start_time = time.monotonic() - start_tick / FRAME_RATE
            self._send_chunk(animation, range(start_tick + 1, end_tick + 1), starts_clock)
            displayed_tick = int((time.monotonic() - start_time) * FRAME_RATE)
            state.playback_frame = round(animation.get_frame(displayed_tick))
            next_send_time = start_time + end_tick / FRAME_RATE - SEND_AHEAD_TIME
            yield max(next_send_time - time.monotonic(), MIN_SEND_INTERVAL)
        duration = max((tick_count + END_MARGIN_TICK_COUNT) / FRAME_RATE, STICK_HIDDEN_DURATION)
        yield start_time + duration - time.monotonic()

    def _send_chunk(self, animation: ShotAnimation, ticks: range, starts_clock: bool) -> None:
        """Send a frame for each of `ticks`. `Chunk` in static/host.d.ts declares the message."""
        # Trails and arrows extend beyond the balls, and must be erased once they are turned off.
        had_overlays = self._has_overlays
        self._has_overlays = any(self._get_overlay_flags(animation))
        frames = []
        buffers = []
        for tick in ticks:
            frame = self.table_canvas.record_frame(partial(self._draw_tick, animation, tick))
            if had_overlays or self._has_overlays:
                dirty_bounds: Bounds | None = IMAGE_BOUNDS
            else:
                dirty_bounds = compute_sprite_bounds(animation.find_changed_centers(tick))
            frames.append(
                {
                    "tick": tick,
                    "dirtyBounds": dirty_bounds and dirty_bounds._asdict(),
                    "metadata": frame.metadata,
                    "bufferSizes": [buffer.nbytes for buffer in frame.buffers],
                }
            )
            buffers += frame.buffers
        chunk = {"startsClock": starts_clock, "frames": frames}
        # The buffers are joined because the I/O thread waits for the GIL after sending each one.
        self.table_canvas.canvas.send({"chunk": chunk}, [b"".join(buffers)])

    def _draw_scrubbed_frame(self, shot: Shot, frame: int) -> None:
        if self._scrub_animation is None or self._scrub_animation.shot != shot:
            self._scrub_animation = ShotAnimation(shot, Pace.REAL)
        # At the last frame use the last tick, at which pocketed balls have finished sinking.
        tick = self._scrub_animation.tick_count if frame == shot.frames else frame
        self._draw_tick(self._scrub_animation, tick)

    def _get_overlay_flags(self, animation: ShotAnimation) -> tuple[bool, bool]:
        """Return whether `animation` is drawn with trails, and whether with arrows."""
        state = self._state
        is_traced = state.activity.traced_shot == animation.shot
        return state.flags[ControlName.TRAILS] or is_traced, state.has_arrows

    def _draw_tick(self, animation: ShotAnimation, tick: int) -> None:
        self._draw_background()
        animation.draw_tick(self.table_canvas, tick, *self._get_overlay_flags(animation))

    def _draw_stationary_table(self) -> None:
        state = self._state
        canvas = self.table_canvas
        position = state.position
        dragged_ball = state.stroke.dragged_ball
        centers = {ball: center for ball, center in position.table.items() if ball != dragged_ball}
        self._draw_background()
        if position.kitchen:
            canvas.draw_head_string()
        if traced_shot := state.activity.traced_shot:
            canvas.draw_paths(_simplify_paths(traced_shot))
        if state.is_aiming:
            self._draw_aiming_aids()
        canvas.draw_balls(BallSprite(ball, center) for ball, center in centers.items())
        if position.physics.max_spin:
            canvas.draw_spin_markers(centers)
        if dragged_ball is not None:
            center = state.stroke.drag_position
            is_legal = not state.activity.get_placement_error(dragged_ball, center)
            canvas.draw_dragged_ball(dragged_ball, center, is_legal)

    def _draw_background(self) -> None:
        """Clear the canvas, and draw the comparison shot and the drill's goal."""
        canvas = self.table_canvas
        activity = self._state.activity
        canvas.clear()
        if comparison_shot := activity.comparison_shot:
            canvas.draw_paths(_simplify_paths(comparison_shot), faint=True)
        if drill := activity.drill:
            if drill.leave:
                canvas.draw_goal_ring(*drill.leave, fill_alpha=0.13, dash_length=10)
            self._highlight_targets(drill.table, drill.pot or drill.hit, drill.pocket)

    def _highlight_targets(self, table: Table, ball: int | None, pocket: str | None) -> None:
        if ball:
            self.table_canvas.draw_goal_ring(table[ball], RADIUS + 7)
        if pocket:
            center, radius, _ = self._state.position.physics.pockets[POCKETS.index(pocket)]
            self.table_canvas.draw_goal_ring(center, radius - 3, fill_alpha=0.4)

    def _draw_aiming_aids(self) -> None:
        """Draw the call, the predicted paths or rebound lines, and the aiming line."""
        state = self._state
        canvas = self.table_canvas
        shot = state.shot
        if call := state.call:
            self._highlight_targets(state.position.table, *call)
        if state.mode is Mode.QUESTION:  # A line would give the answer away.
            return
        if state.aiming_error_message:
            pass  # The shot is known only up to its first impact.
        elif state.is_preview_visible:
            canvas.draw_paths(_simplify_paths(shot), dashed=True)
        else:
            canvas.draw_rebound_lines(shot)
        canvas.draw_aiming_line(shot, state.activity.is_foul_impact(shot.first_impact))


@lru_cache(maxsize=4)
def _simplify_paths(shot: Shot) -> dict[int, list[Point]]:
    return {ball: simplify_path(path) for ball, path in shot.paths.items()}
