"""Drawing primitives: balls, the aiming line, the dragged ball, goal rings, trails and arrows."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from ipywidgets import Image

from ...physics import Shot
from ...rendering import svg
from ...rendering.svg import IMAGE_HEIGHT, IMAGE_WIDTH, SPRITE_SIZE, get_path_color, to_image_point
from ...table import BALL_COUNT, CUE, HEAD_STRING, HEIGHT, RADIUS, FloatArray, Point
from .manager import CanvasGroup
from .spin_markers import SpinMarkers

SPRITE_RESOLUTION = 112  # px; the width and height of a ball's offscreen canvas
SINK_SHRINK_FRACTION = 0.45  # of a ball's size, lost as it falls into a pocket

# CSS colors
LINE_COLOR = "#ffffff"
FOUL_COLOR = "#ffb199"
INVALID_PLACEMENT_COLOR = "#ff5c47"
GOAL_COLOR = "#ffe27a"
ARROW_COLOR = "#8ef0ff"
# The red, green, blue and alpha components of each ball's spin markers.
SPIN_MARKER_COLORS = np.array(
    [svg.get_spin_marker_color(ball) for ball in range(BALL_COUNT)], np.float32
)

CROSS_HALF_SIZE = 10  # px
ARROW_FRAME_COUNT = 6  # An arrow's length is the distance covered in this many frames.
MIN_ARROW_LENGTH = 3  # px
MAX_ARROWHEAD_LENGTH = 13  # px

# The length in px of a rebound line for a ball that keeps all the speed, by kind of impact.
REBOUND_LENGTHS = {"contact": 190, "cushion": 90}
SPIN_REBOUND_LENGTH = 420  # px; the cue ball's rebound line, if spin can curve it
REBOUND_SAMPLE_COUNT = 48  # the number of frames at which a rebound path is evaluated
REBOUND_POINT_SPACING = 4  # px


class BallSprite(NamedTuple):
    """A ball to draw. `depth` runs from 0 on the cloth to 1 at the bottom of a pocket."""

    number: int
    center: Point
    depth: float = 0


class Bounds(NamedTuple):
    """A rectangle in px from the top left corner of the table image."""

    left: float
    top: float
    right: float
    bottom: float


IMAGE_BOUNDS = Bounds(0, 0, IMAGE_WIDTH, IMAGE_HEIGHT)


def _offset_point(point: Point, direction: Point, distance: float) -> Point:
    """Return `point` moved by `distance` along `direction`, which need not be a unit vector."""
    scale = distance / (math.hypot(*direction) or 1)
    return point[0] + direction[0] * scale, point[1] + direction[1] * scale


def _compute_rebound_path(shot: Shot, ball: int, max_length: float) -> FloatArray:
    """Return the path of `ball` from the first impact to its next one, up to `max_length` px."""
    start_frame = shot.first_impact.frame
    later_frames = (
        event.frame
        for event in shot.events
        if event.frame > start_frame and ball in event.balls and event.kind != "roll"
    )
    duration = next(later_frames, start_frame) - start_frame
    frames = start_frame + duration * np.linspace(0, 1, REBOUND_SAMPLE_COUNT) ** 2
    path = shot.positions_at(frames)[:, ball]
    path = path[~np.isnan(path[:, 0])]
    arc_lengths = np.concatenate([[0], np.hypot(*np.diff(path, axis=0).T).cumsum()])
    distances = np.arange(RADIUS, min(RADIUS + max_length, arc_lengths[-1]), REBOUND_POINT_SPACING)
    if len(distances) == 0:
        return path[:0]
    return np.array([np.interp(distances, arc_lengths, coordinates) for coordinates in path.T]).T


def _to_image_points(points: FloatArray | Sequence[Point]) -> FloatArray:
    """Apply `to_image_point` to an array. The result is float32, which halves the message size."""
    return (np.multiply(points, (1, -1)) + to_image_point((0, 0))).astype(np.float32)


def compute_sprite_bounds(centers: FloatArray) -> Bounds | None:
    """Return the bounds of the sprites at `centers`, or None if `centers` is empty."""
    if len(centers) == 0:
        return None
    points = _to_image_points(centers)
    left, top = np.floor(points.min(axis=0) - SPRITE_SIZE / 2).tolist()
    right, bottom = np.ceil(points.max(axis=0) + SPRITE_SIZE / 2).tolist()
    return Bounds(left, top, right, bottom)


class TableCanvas:
    """The canvas over the table image. Its methods take table coordinates in px, with y upward."""

    def __init__(self) -> None:
        group = self._canvas_group = CanvasGroup()
        self.canvas = group.create_canvas(int(IMAGE_WIDTH), int(IMAGE_HEIGHT), on_screen=True)
        self.batch_commands = group.batch_commands
        self.record_frame = group.record_frame
        self.spin_markers = SpinMarkers()
        # The page decodes an image each time it is drawn. The sprite sheet is therefore drawn once
        # to a canvas, and copied from there to one canvas per ball.
        self._sheet_canvas = group.create_canvas(BALL_COUNT * SPRITE_RESOLUTION, SPRITE_RESOLUTION)
        self._sprites = [
            group.create_canvas(SPRITE_RESOLUTION, SPRITE_RESOLUTION) for _ in range(BALL_COUNT)
        ]
        self._sheet_image = Image(format="svg+xml")
        self._label_radii = np.zeros(BALL_COUNT)
        self._is_numbered = False
        self._are_sprites_valid = False

    def invalidate_sprites(self) -> None:
        """Make `update_sprites` redraw, because a page that has just loaded has empty canvases."""
        self._are_sprites_valid = False

    def update_sprites(self, numbered: bool) -> None:
        """Draw the ball sprites if they are invalid or `numbered` has changed."""
        if self._are_sprites_valid and numbered == self._is_numbered:
            return
        self._is_numbered = numbered
        self._are_sprites_valid = True
        self._label_radii = np.array(
            [svg.get_label_radius(ball, numbered) for ball in range(BALL_COUNT)]
        )
        content = "".join(
            f'<g transform="translate({(ball + 0.5) * SPRITE_SIZE} {SPRITE_SIZE / 2})">'
            f"{svg.render_ball(ball, numbered)}</g>"
            for ball in range(BALL_COUNT)
        )
        size_attributes = f'width="{BALL_COUNT * SPRITE_RESOLUTION}" height="{SPRITE_RESOLUTION}"'
        sheet = svg.wrap_svg(content, BALL_COUNT * SPRITE_SIZE, SPRITE_SIZE, size_attributes)
        self._sheet_image.value = sheet.encode()
        with self.batch_commands():
            for canvas in (self._sheet_canvas, *self._sprites):
                canvas.clear_rect(0, 0, canvas.width, canvas.height)
            self._sheet_canvas.draw_image(self._sheet_image)
            for ball, sprite in enumerate(self._sprites):
                sprite.draw_image(self._sheet_canvas, -ball * SPRITE_RESOLUTION, 0)

    def clear(self) -> None:
        """Clear the whole canvas."""
        # Canvas.clear() would also clear the visible copy immediately, which causes flicker.
        self.canvas.clear_rect(0, 0, IMAGE_WIDTH, IMAGE_HEIGHT)

    def draw_balls(self, balls: Iterable[BallSprite]) -> None:
        """Draw `balls`. A ball's size and opacity decrease with its depth."""
        for number, center, depth in balls:
            x, y = to_image_point(center)
            size = SPRITE_SIZE * (1 - SINK_SHRINK_FRACTION * depth)
            if depth:
                self.canvas.global_alpha = 1 - depth**2
            corner = round(x - size / 2, 2), round(y - size / 2, 2)
            self.canvas.draw_image(self._sprites[number], *corner, size)
            if depth:
                self.canvas.global_alpha = 1

    def draw_spin_markers(self, centers: Mapping[int, Point]) -> None:
        """Draw the spin markers of the balls in `centers`, at their current orientations."""
        balls = np.fromiter(centers, int)
        ball_indices, polygons = self.spin_markers.compute_polygons(balls, self._label_radii[balls])
        if len(ball_indices):
            offsets = np.array(list(centers.values()))[ball_indices, None]
            colors = SPIN_MARKER_COLORS[balls[ball_indices]]
            self.canvas.fill_styled_polygons(
                _to_image_points(polygons + offsets), colors[:, :3].astype(np.uint8), colors[:, 3]
            )

    @contextmanager
    def _use_line_style(
        self, color: str, *, width: float, alpha: float, dash_length: float = 0
    ) -> Iterator[None]:
        canvas = self.canvas
        canvas.save()
        canvas.stroke_style = color
        canvas.line_width = width
        canvas.global_alpha = alpha
        canvas.line_join = canvas.line_cap = "round"
        if dash_length:
            canvas.set_line_dash([dash_length, dash_length])
        yield
        canvas.restore()

    def _draw_polyline(self, points: FloatArray | Sequence[Point]) -> None:
        if len(points) > 1:
            self.canvas.stroke_lines(_to_image_points(points))

    def _draw_ring(self, center: Point, radius: float = RADIUS - 1) -> None:
        self.canvas.stroke_circle(*to_image_point(center), radius)

    def _draw_cross(self, center: Point) -> None:
        x, y = center
        size = CROSS_HALF_SIZE
        self._draw_polyline([(x - size, y - size), (x + size, y + size)])
        self._draw_polyline([(x - size, y + size), (x + size, y - size)])

    def draw_aiming_line(self, shot: Shot, is_foul: bool) -> None:
        """Draw the line to the ghost ball at the first impact, with a cross if `is_foul`."""
        strike = shot.events[0]
        start = strike.positions[0]
        direction = strike.velocities_after[0]
        ghost_center = shot.first_impact.positions[0]
        with self._use_line_style(FOUL_COLOR if is_foul else LINE_COLOR, width=2.5, alpha=0.85):
            if math.dist(start, ghost_center) > 2 * RADIUS:
                line_start = _offset_point(start, direction, RADIUS)
                line_end = _offset_point(ghost_center, direction, -RADIUS)
                self._draw_polyline([line_start, line_end])
            self._draw_ring(ghost_center)
            if is_foul:
                self._draw_cross(ghost_center)

    def draw_rebound_lines(self, shot: Shot) -> None:
        """Draw the path on which each ball leaves the first contact or cushion."""
        impact = shot.first_impact
        if impact.kind not in REBOUND_LENGTHS:
            return
        approach_speed = max(math.hypot(*impact.velocities_before[0]), 1e-9)
        for ball, velocity in zip(impact.balls, impact.velocities_after, strict=True):
            is_cue_ball = ball == CUE
            # The length is proportional to the ball's speed, unless spin can accelerate the ball.
            length = REBOUND_LENGTHS[impact.kind] * math.hypot(*velocity) / approach_speed
            if is_cue_ball and shot.physics.max_spin:
                length = SPIN_REBOUND_LENGTH
            alpha = 0.7 if is_cue_ball else 0.95
            dash_length = 7 if is_cue_ball else 0
            with self._use_line_style(LINE_COLOR, width=2.5, alpha=alpha, dash_length=dash_length):
                self._draw_polyline(_compute_rebound_path(shot, ball, length))

    def draw_dragged_ball(self, ball: int, center: Point, is_legal: bool) -> None:
        """Draw a translucent `ball` in a ring, with a red cross unless the placement `is_legal`."""
        self.canvas.global_alpha = 0.75 if is_legal else 0.35
        self.draw_balls([BallSprite(ball, center)])
        self.canvas.global_alpha = 1
        color = LINE_COLOR if is_legal else INVALID_PLACEMENT_COLOR
        with self._use_line_style(color, width=4, alpha=1):
            self._draw_ring(center, RADIUS + 6)
            if not is_legal:
                self._draw_cross(center)

    def draw_goal_ring(
        self, center: Point, radius: float, fill_alpha: float = 0, dash_length: float = 0
    ) -> None:
        """Draw a ring around a target ball, pocket or region. `fill_alpha` is from 0 to 1."""
        with self._use_line_style(GOAL_COLOR, width=4, alpha=0.95, dash_length=dash_length):
            self._draw_ring(center, radius)
        if fill_alpha:
            self.canvas.fill_style = f"{GOAL_COLOR}{round(fill_alpha * 255):02x}"
            self.canvas.fill_circle(*to_image_point(center), radius)

    def draw_head_string(self) -> None:
        """Draw the dashed boundary of the kitchen."""
        with self._use_line_style(LINE_COLOR, width=2.5, alpha=0.8, dash_length=12):
            self._draw_polyline([(HEAD_STRING, 0), (HEAD_STRING, HEIGHT)])

    def draw_paths(
        self, paths: Mapping[int, Sequence[Point]], dashed: bool = False, faint: bool = False
    ) -> None:
        """Draw each ball's path. A `dashed` or `faint` path ends in a ring."""
        alpha = 0.42 if faint else 0.85
        dash_length = 8 if dashed else 0
        for ball, path in paths.items():
            if len(path) > 1:
                color = get_path_color(ball, self._is_numbered)
                with self._use_line_style(color, width=3.5, alpha=alpha, dash_length=dash_length):
                    self._draw_polyline(path)
                    if dashed or faint:
                        self._draw_ring(path[-1])

    def draw_arrows(self, motions: Iterable[tuple[Point, Point]]) -> None:
        """Draw an arrow for each pair of a ball's center in px and its velocity in px/frame."""
        with self._use_line_style(ARROW_COLOR, width=3.5, alpha=1):
            for center, velocity in motions:
                length = math.hypot(*velocity) * ARROW_FRAME_COUNT
                if length > MIN_ARROW_LENGTH:
                    self._draw_arrow(center, velocity, length)

    def _draw_arrow(self, center: Point, velocity: Point, length: float) -> None:
        vx, vy = velocity
        tip = _offset_point(center, velocity, RADIUS + length)
        head_length = min(MAX_ARROWHEAD_LENGTH, length)
        left = _offset_point(tip, (-2 * vx + vy, -2 * vy - vx), head_length)
        right = _offset_point(tip, (-2 * vx - vy, -2 * vy + vx), head_length)
        self._draw_polyline([_offset_point(center, velocity, RADIUS), tip])
        self._draw_polyline([left, tip, right])

    def close(self) -> None:
        """Close the canvases and the sprite sheet."""
        self._canvas_group.close()
        self._sheet_image.layout.close()
        self._sheet_image.close()
