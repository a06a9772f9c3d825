"""SVG drawings of the table and balls, shared by notebook output and the playable table.

Lengths are in table px. Table coordinates have y up, and image coordinates have y down.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from ..physics import DEFAULT_PHYSICS, Event, Model, Shot
from ..table import CUE, EIGHT, HEIGHT, POCKETS, RADIUS, RAIL, WIDTH, Point

# The size of the table including its rails.
IMAGE_WIDTH = WIDTH + 2 * RAIL
IMAGE_HEIGHT = HEIGHT + 2 * RAIL
CORNER_RADIUS = 34  # of the table's outer edge
CUSHION_WIDTH = 17  # the part of the rail that is covered in cloth
DIAMOND_OFFSET = 38  # the distance from the playing surface to the center of a diamond marker
CAPTION_HEIGHT = 56
DISPLAY_SCALE = 0.44  # CSS pixels per table px in notebook output
MIN_PATH_SEGMENT_LENGTH = 0.5  # a shorter segment is not visible
SINKING_FRAME_COUNT = 12  # simulation frames in which a potted ball fades out
MAX_PLAYBACK_SECONDS = 20  # a longer shot is played faster than real time

SPRITE_SIZE = 56  # the side of a square that contains one ball and its shadow
LABEL_RADIUS = 11.0  # of the white disk behind a ball's number
STRIPE_HALF_WIDTH = 11.5

WHITE = "#f7f4ea"
BLACK = "#17171a"
RED = "#d42a22"
YELLOW = "#f9c623"
# The colors of balls 1 to 7, and of balls 9 to 15, in a numbered set.
NUMBERED_COLORS = (YELLOW, "#1f56c9", RED, "#6b32a3", "#f0761a", "#1c9b4b", "#85202a")
PATH_TINT = 0.6  # the fraction of white mixed into a ball's color for its path

# The star on a yellow ball distinguishes its group from the red for color-blind users.
STAR_COLOR = "#8a4b00"
STAR_VERTICES = tuple(
    (radius * math.sin(index * math.pi / 5), radius * math.cos(index * math.pi / 5))
    for index, radius in enumerate([LABEL_RADIUS, 4.8] * 5)
)

# The gradient definitions that `render_ball` refers to.
BALL_GRADIENTS = (
    '<radialGradient id="pb-shade" cx=".38" cy=".32" r=".78"><stop offset=".45" stop-opacity="0"/>'
    '<stop offset="1" stop-opacity=".55"/></radialGradient>'
    '<radialGradient id="pb-shine"><stop stop-color="#fff" stop-opacity=".9"/>'
    '<stop offset="1" stop-color="#fff" stop-opacity="0"/></radialGradient>'
    '<radialGradient id="pb-shadow"><stop offset=".65" stop-opacity=".45"/>'
    '<stop offset="1" stop-opacity="0"/></radialGradient>'
)
# The gradient definitions that `render_empty_table` refers to.
TABLE_GRADIENTS = (
    '<radialGradient id="pb-cloth" r=".72"><stop stop-color="#1f9466"/>'
    '<stop offset="1" stop-color="#13704c"/></radialGradient>'
    '<linearGradient id="pb-wood" x2="1" y2="1"><stop stop-color="#6e3d1b"/>'
    '<stop offset=".45" stop-color="#7f4a22"/><stop offset="1" stop-color="#562d13"/>'
    '</linearGradient><radialGradient id="pb-hole"><stop offset=".7" stop-color="#030303"/>'
    '<stop offset="1" stop-color="#1c1f1d"/></radialGradient>'
)


class GrainLine(NamedTuple):
    """A line of the wood's texture, which runs around the table at `inset` from its outer edge."""

    inset: float
    color: str
    opacity: float
    width: float


GRAIN_LINES = (
    GrainLine(1.5, "#1d0e05", 0.7, 3),
    GrainLine(6, "#d9a066", 0.3, 4),
    GrainLine(13, "#2b1407", 0.16, 1.5),
    GrainLine(21, "#c98d52", 0.12, 7),
    GrainLine(28, "#2b1407", 0.16, 1),
    GrainLine(38, "#1d0e05", 0.5, 4),
)


def to_image_point(point: Point) -> Point:
    """Convert `point` from table coordinates to image coordinates."""
    x, y = point
    return RAIL + x, RAIL + HEIGHT - y


def translate_elements(content: str, point: Point) -> str:
    """Return the SVG elements `content`, with their origin moved to `point` on the table."""
    x, y = to_image_point(point)
    return f'<g transform="translate({x:.1f} {y:.1f})">{content}</g>'


def get_ball_color(ball: int, numbered: bool) -> str:
    """Return the color of `ball` as "#rrggbb", in a numbered set or a red and yellow set."""
    if ball == CUE:
        return WHITE
    if ball == EIGHT:
        return BLACK
    if numbered:
        return NUMBERED_COLORS[ball % EIGHT - 1]
    return RED if ball < EIGHT else YELLOW


def get_path_color(ball: int, numbered: bool) -> str:
    """Return the color of the path of `ball`: its own, lightened for contrast with the cloth."""
    if ball == EIGHT:
        return BLACK  # gray has less contrast with the cloth than black
    channels = bytes.fromhex(get_ball_color(ball, numbered).removeprefix("#"))
    return "#" + bytes(round(channel + PATH_TINT * (255 - channel)) for channel in channels).hex()


def render_ball(ball: int, numbered: bool) -> str:
    """Return the SVG elements of `ball` and its shadow, centered on the origin."""
    color = get_ball_color(ball, numbered)
    content = f'<circle cx="2.5" cy="3.5" r="{RADIUS + 4}" fill="url(#pb-shadow)"/>'
    if numbered and ball > EIGHT:
        content += f'<circle r="{RADIUS}" fill="{WHITE}"/>{_render_stripe(color)}'
    else:
        content += f'<circle r="{RADIUS}" fill="{color}"/>'
    if not numbered and ball > EIGHT:
        content += _render_star()
    content += (
        f'<circle r="{RADIUS}" fill="url(#pb-shade)"/>'
        '<circle cx="-8" cy="-10" r="6.5" fill="url(#pb-shine)"/>'
    )
    if ball == EIGHT or (numbered and ball != CUE):
        content += _render_number(ball)
    return content


def _render_star() -> str:
    points = " ".join(f"{x:.1f},{-y:.1f}" for x, y in STAR_VERTICES)
    return f'<polygon points="{points}" fill="{STAR_COLOR}"/>'


def _render_stripe(color: str) -> str:
    y = STRIPE_HALF_WIDTH
    x = (RADIUS**2 - y**2) ** 0.5
    arc = f"A{RADIUS} {RADIUS} 0 0 1"
    return f'<path fill="{color}" d="M{x} {-y}{arc} {x} {y}H{-x}{arc} {-x} {-y}Z"/>'


def _render_number(ball: int) -> str:
    letter_spacing = -1 if ball > 9 else 0
    return (
        f'<circle r="{LABEL_RADIUS:g}" fill="{WHITE}"/>'
        '<text y="6" text-anchor="middle" fill="#111" '
        'font-family="Arial,Helvetica,sans-serif" font-weight="700" font-size="17" '
        f'letter-spacing="{letter_spacing}">{ball}</text>'
    )


def get_spin_marker_color(ball: int) -> tuple[int, int, int, float]:
    """Return the (red, green, blue, alpha) of the dots that show the rotation of `ball`."""
    if ball == CUE:
        return 205, 35, 35, 0.95
    if ball == EIGHT:
        return 255, 255, 255, 0.4
    return 0, 0, 0, 0.38  # light dots would make a solid ball look like a striped one


def get_label_radius(ball: int, numbered: bool) -> float:
    """Return the radius that the number or star of `ball` covers, or 0 if it has neither."""
    return LABEL_RADIUS if ball >= EIGHT or (numbered and ball != CUE) else 0.0


def compute_sinking_point(shot: Shot, pocket_event: Event, depth: float) -> Point:
    """Interpolate a potted ball from `pocket_event`, at `depth` 0, to its pocket's center, at 1."""
    pocket = shot.pockets[shot.pocketed.index(pocket_event.balls[0])]
    start_x, start_y = pocket_event.positions[0]
    end_x, end_y = shot.physics.pockets[POCKETS.index(pocket)].center
    # The easing exponent grows with speed, so a faster ball reaches the center sooner.
    speed = math.hypot(*pocket_event.velocities_before[0])
    fraction = 1 - (1 - depth) ** (1.5 + speed / 4)
    return start_x + (end_x - start_x) * fraction, start_y + (end_y - start_y) * fraction


def simplify_path(path: Sequence[Point]) -> list[Point]:
    """Drop each vertex within MIN_PATH_SEGMENT_LENGTH of the last. A path can have thousands."""
    vertices = list(path[:1])
    for point in path[1:]:
        if math.dist(point, vertices[-1]) >= MIN_PATH_SEGMENT_LENGTH:
            vertices.append(point)
    return vertices


def wrap_svg(content: str, width: float, height: float, attributes: str = "") -> str:
    """Return an SVG document of `content`, with a view box of `width` by `height`.

    Any `attributes` replace the default width and height attributes of the root element.
    """
    attributes = attributes or f'width="{width:g}" height="{height:g}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {height:g}" {attributes}>'
        f"<defs>{BALL_GRADIENTS}</defs>{content}</svg>"
    )


def to_data_url(svg: str) -> str:
    """Return the document `svg` as a data URL, for a double-quoted `src` attribute.

    The attributes of `svg` must be in double quotes, and quotes in its text must be escaped.
    """
    # With single quotes and minimal percent-encoding, the URL is a fifth shorter than in base64.
    encoded_svg = quote(svg.replace('"', "'"), safe=" =/:;,()<>'")
    return f"data:image/svg+xml;charset=utf-8,{encoded_svg}"


def _format_points(points: Sequence[Point]) -> str:
    """Format table `points` as an SVG point list in image coordinates."""
    return " ".join(f"{round(x, 1):g},{round(y, 1):g}" for x, y in map(to_image_point, points))


def _render_cushion(outline: Sequence[Point]) -> str:
    """Return a cushion with its two facings, whose fill is clipped where they enter the rail."""
    outline_points = _format_points(outline)
    nose_points = _format_points(outline[1:-1])
    return (
        f'<polygon points="{outline_points}" fill="#0a5236" clip-path="url(#pb-bed)"/>'
        f'<polygon points="{nose_points}" fill="none" '
        'stroke="#000" stroke-opacity=".13" stroke-width="10"/>'
        f'<polyline points="{outline_points}" fill="none" stroke="#2a8f66" stroke-width="2"/>'
    )


def _render_shelf(physics: Model, pocket_center: Point) -> str:
    """Return a pocket's shelf, which is the cloth between its two facings."""
    facings = [
        vertices[:2] for outline in physics.cushions for vertices in (outline, outline[::-1])
    ]
    facings.sort(key=lambda facing: math.dist(facing[0], pocket_center))
    facing_a, facing_b = facings[:2]
    points = _format_points([*reversed(facing_a), pocket_center, *facing_b])
    return f'<polygon points="{points}" fill="#136a48"/>'


def _render_diamonds() -> str:
    long_rail_centers = [
        (WIDTH * index / 8, y)
        for index in (1, 2, 3, 5, 6, 7)  # index 4 is the middle pocket
        for y in (-DIAMOND_OFFSET, HEIGHT + DIAMOND_OFFSET)
    ]
    short_rail_centers = [
        (x, HEIGHT * index / 4)
        for index in (1, 2, 3)
        for x in (-DIAMOND_OFFSET, WIDTH + DIAMOND_OFFSET)
    ]
    path_data = "".join(
        f"M{_format_points([center])}m-6 0l6-6 6 6-6 6Z"
        for center in long_rail_centers + short_rail_centers
    )
    return f'<path d="{path_data}" fill="#f1e6cb"/>'


def _render_rails() -> str:
    wood = (
        f'<rect width="{IMAGE_WIDTH}" height="{IMAGE_HEIGHT}" rx="{CORNER_RADIUS}" '
        'fill="url(#pb-wood)"/>'
    )
    grain = "".join(
        f'<rect x="{inset}" y="{inset}" '
        f'width="{IMAGE_WIDTH - 2 * inset}" height="{IMAGE_HEIGHT - 2 * inset}" '
        f'rx="{max(CORNER_RADIUS - inset, 0)}" fill="none" '
        f'stroke="{color}" stroke-opacity="{opacity}" stroke-width="{width}"/>'
        for inset, color, opacity, width in GRAIN_LINES
    )
    return wood + grain


@lru_cache(maxsize=8)
def render_empty_table(physics: Model = DEFAULT_PHYSICS) -> str:
    """Return the SVG elements of a table with the pockets and cushions of `physics`."""
    inset = RAIL - CUSHION_WIDTH
    cloth_bounds = (
        f'x="{inset}" y="{inset}" '
        f'width="{WIDTH + 2 * CUSHION_WIDTH}" height="{HEIGHT + 2 * CUSHION_WIDTH}"'
    )
    rims = shelves = holes = ""
    for pocket in physics.pockets:
        x, y = to_image_point(pocket.center)
        center = f'cx="{x:g}" cy="{y:g}"'
        rims += f'<circle {center} r="{pocket.radius + 4.5}" fill="#b99a58" stroke="#4a3714"/>'
        shelves += _render_shelf(physics, pocket.center)
        holes += f'<circle {center} r="{pocket.radius}" fill="url(#pb-hole)"/>'
    cushions = "".join(map(_render_cushion, physics.cushions))
    return (
        f'<defs>{TABLE_GRADIENTS}<clipPath id="pb-bed"><rect {cloth_bounds}/></clipPath></defs>'
        f"{_render_rails()}{rims}"
        f'<rect {cloth_bounds} fill="url(#pb-cloth)"/>'
        f"{shelves}{cushions}{holes}{_render_diamonds()}"
    )


def _render_path(path: Sequence[Point], color: str) -> str:
    """Return a polyline through `path`, with a dashed ring at its first point."""
    points = _format_points(simplify_path(path))
    x, y = to_image_point(path[0])
    return (
        f'<g fill="none" stroke="{color}" stroke-width="4" stroke-opacity=".85">'
        f'<polyline points="{points}" stroke-linejoin="round"/>'
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{RADIUS - 1}" stroke-dasharray="5 5"/></g>'
    )


def render_position(
    balls: Mapping[int, Point],
    paths: Mapping[int, Sequence[Point]] | None = None,
    numbered: bool = False,
    caption: str = "",
    physics: Model = DEFAULT_PHYSICS,
) -> str:
    """Return an SVG document of a table with balls.

    Parameters
    ----------
    balls : mapping of int to (float, float)
        The center of each ball, by ball number.
    paths : mapping of int to sequence of (float, float), optional
        The vertices of each ball's path. A dashed ring marks the first vertex.
    numbered : bool
        Whether to draw numbered balls instead of reds and yellows.
    caption : str
        Plain text to show below the table.
    physics : Model
        Supplies the geometry of the pockets and cushions.
    """
    content = render_empty_table(physics)
    for ball, path in (paths or {}).items():
        if path:
            content += _render_path(path, get_path_color(ball, numbered))
    for ball, center in balls.items():
        content += translate_elements(render_ball(ball, numbered), center)
    return wrap_table_svg(content, caption, DISPLAY_SCALE)


def wrap_table_svg(content: str, caption: str, scale: float) -> str:
    """Return an SVG document of a table's `content` and `caption`, at `scale` CSS pixels per px."""
    height = IMAGE_HEIGHT
    if caption:
        height += CAPTION_HEIGHT
        content += (
            f'<text x="{IMAGE_WIDTH / 2}" y="{height - 14}" text-anchor="middle" fill="#777" '
            f'font-family="sans-serif" font-size="32">{escape(caption)}</text>'
        )
    size = f'width="{IMAGE_WIDTH * scale:.0f}" height="{height * scale:.0f}"'
    return wrap_svg(content, IMAGE_WIDTH, height, size)
