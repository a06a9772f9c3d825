"""SVG drawings of a step's start position, with the cue lined up and no aiming line.

Lengths are in table px.
"""

from ..game import Move
from ..game.position import Position
from ..physics import Model
from ..rendering.svg import (
    CORNER_RADIUS,
    DISPLAY_SCALE,
    IMAGE_HEIGHT,
    IMAGE_WIDTH,
    render_ball,
    render_empty_table,
    translate_elements,
    wrap_table_svg,
)
from ..table import CUE, HEIGHT, RADIUS, RAIL, WIDTH

CUE_TIP_OFFSET = RADIUS + 8  # from the center of the cue ball
CUE_LENGTH = 420
CUE_TIP_HALF_WIDTH = 4
CUE_BUTT_HALF_WIDTH = 9
OUTLINE_COLOR = "#333"


def render_start_position(
    position: Position, move: Move, numbered: bool, *, is_outline: bool = False
) -> str:
    """Return an SVG document of `position`, whose cue ball is placed, with the cue of `move`.

    With `is_outline`, the table is a line drawing, which prints with little ink.
    """
    render_table = _render_table_outline if is_outline else render_empty_table
    ball_outline = f'<circle r="{RADIUS}" fill="none" stroke="{OUTLINE_COLOR}" stroke-width="2.5"/>'
    content = render_table(position.physics)
    content += translate_elements(_render_cue(move.angle), position.table[CUE])
    for ball, center in position.table.items():
        sprite = render_ball(ball, numbered) + (ball_outline if is_outline else "")
        content += translate_elements(sprite, center)
    return wrap_table_svg(content, caption="", scale=DISPLAY_SCALE)


def _render_cue(angle: float) -> str:
    """Return a cue that points at the origin, in the direction `angle` in degrees."""
    tip_x, butt_x = -CUE_TIP_OFFSET, -CUE_TIP_OFFSET - CUE_LENGTH
    path_data = (
        f"M{tip_x} {-CUE_TIP_HALF_WIDTH}V{CUE_TIP_HALF_WIDTH}"
        f"L{butt_x} {CUE_BUTT_HALF_WIDTH}V{-CUE_BUTT_HALF_WIDTH}Z"
    )
    # The y axis of an image points down, so a counterclockwise rotation is negative.
    return (
        f'<path transform="rotate({-angle % 360:.2f})" d="{path_data}" '
        'fill="#e8cd9a" stroke="#4a3714" stroke-width="2"/>'
    )


def _render_table_outline(physics: Model) -> str:
    """Return the outlines of the rails, the cloth and the pockets of `physics`."""
    content = (
        f'<rect x="2" y="2" width="{IMAGE_WIDTH - 4}" height="{IMAGE_HEIGHT - 4}" '
        f'rx="{CORNER_RADIUS}"/><rect x="{RAIL}" y="{RAIL}" width="{WIDTH}" height="{HEIGHT}"/>'
    )
    for pocket in physics.pockets:
        content += translate_elements(f'<circle r="{pocket.radius}" fill="#ddd"/>', pocket.center)
    return f'<g fill="#fff" stroke="{OUTLINE_COLOR}" stroke-width="3">{content}</g>'
