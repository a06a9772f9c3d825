"""Encoding of a shot as SVG, PNG or GIF. The PNG and the GIF are rasterized from `svg.py`."""

import io
import math
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import matplotlib
import resvg_py
from PIL import Image

from ..physics import FRAME_RATE, Shot
from ..table import Point
from .key_frames import count_animated_frames
from .svg import (
    IMAGE_HEIGHT,
    IMAGE_WIDTH,
    MAX_PLAYBACK_SECONDS,
    SINKING_FRAME_COUNT,
    SPRITE_SIZE,
    compute_sinking_point,
    render_ball,
    render_empty_table,
    render_position,
    to_image_point,
    wrap_svg,
)

# matplotlib's bundled font, so that the output does not depend on the installed fonts.
FONT_PATH = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")

GIF_SCALE = 0.6  # GIF pixels per table px
SUBPIXEL_STEPS = 4  # ball positions per GIF pixel; with whole pixels, a slow ball would judder
TILE_SIZE = math.ceil(SPRITE_SIZE * GIF_SCALE / 2) * 2  # the side of a ball's image in GIF pixels
IMAGE_DURATION_MS = 40
PAUSE_DURATION_MS = 800  # the duration of the first and last images
MAX_IMAGE_COUNT = MAX_PLAYBACK_SECONDS * 1000 // IMAGE_DURATION_MS
TRANSPARENT_INDEX = 255  # the palette index of a pixel that is the same as in the previous image
DO_NOT_DISPOSE = 1  # the GIF disposal method that draws each image over the previous one


class VisibleBall(NamedTuple):
    """A ball in one image of a GIF, with its center in table px and an opacity from 0 to 1."""

    ball: int
    center: Point
    opacity: float


def _rasterize_svg(svg: str, width: float, background: str | None = None) -> bytes:
    """Return `svg` as a PNG that is `width` pixels wide."""
    return resvg_py.svg_to_bytes(
        svg,
        width=round(width),
        background=background,
        skip_system_fonts=True,
        font_files=[str(FONT_PATH)],
        sans_serif_family="DejaVu Sans",
    )


def encode_svg(shot: Shot, numbered: bool) -> bytes:
    """Return an SVG of the final position of `shot`, with the balls' paths."""
    return render_position(shot.after, shot.paths, numbered, physics=shot.physics).encode()


def encode_png(shot: Shot, numbered: bool) -> bytes:
    """Return the image of `encode_svg` as a PNG, at one pixel per table px."""
    return _rasterize_svg(encode_svg(shot, numbered).decode(), IMAGE_WIDTH)


@lru_cache(maxsize=32)
def _render_sprite(ball: int, numbered: bool) -> Image.Image:
    """Return an RGBA image of `ball` at SUBPIXEL_STEPS times the GIF's resolution."""
    size = TILE_SIZE / GIF_SCALE
    content = f'<g transform="translate({size / 2} {size / 2})">{render_ball(ball, numbered)}</g>'
    png = _rasterize_svg(wrap_svg(content, size, size), TILE_SIZE * SUBPIXEL_STEPS)
    return Image.open(io.BytesIO(png))


@lru_cache(maxsize=1024)
def _render_tile(
    ball: int, numbered: bool, subpixel_x: int, subpixel_y: int, opacity: float
) -> Image.Image:
    """Return `ball` at the GIF's resolution, shifted right and down by the subpixel offsets."""
    size = TILE_SIZE * SUBPIXEL_STEPS
    box = -subpixel_x, -subpixel_y, size - subpixel_x, size - subpixel_y
    tile = _render_sprite(ball, numbered).crop(box).reduce(SUBPIXEL_STEPS)
    tile.putalpha(tile.getchannel("A").point(lambda alpha: alpha * opacity))
    return tile


def _generate_visible_balls(shot: Shot, frames: list[float]) -> Iterator[list[VisibleBall]]:
    """Yield the balls to draw at each of `frames`: those sinking, then those on the table."""
    pocket_events = [event for event in shot.events if event.kind == "pocket"]
    for frame, centers in zip(frames, shot.positions_at(frames).tolist(), strict=True):
        balls = {}
        for event in pocket_events:
            depth = (frame - event.frame) / SINKING_FRAME_COUNT
            if 0 <= depth < 1:
                [ball] = event.balls
                center = compute_sinking_point(shot, event, depth)
                balls[ball] = VisibleBall(ball, center, opacity=round(1 - depth, 1))
        for ball, (x, y) in enumerate(centers):
            if not math.isnan(x):
                balls[ball] = VisibleBall(ball, (x, y), opacity=1)
        yield list(balls.values())


def _generate_images(shot: Shot, numbered: bool, frames: list[float]) -> Iterator[Image.Image]:
    """Yield an RGB image of `shot` at each of `frames`."""
    table_svg = wrap_svg(render_empty_table(shot.physics), IMAGE_WIDTH, IMAGE_HEIGHT)
    table_png = _rasterize_svg(table_svg, IMAGE_WIDTH * GIF_SCALE, background="white")
    background = Image.open(io.BytesIO(table_png)).convert("RGB")
    for visible_balls in _generate_visible_balls(shot, frames):
        image = background.copy()
        for ball, center, opacity in visible_balls:
            image_x, image_y = to_image_point(center)
            x, subpixel_x = divmod(round(image_x * GIF_SCALE * SUBPIXEL_STEPS), SUBPIXEL_STEPS)
            y, subpixel_y = divmod(round(image_y * GIF_SCALE * SUBPIXEL_STEPS), SUBPIXEL_STEPS)
            tile = _render_tile(ball, numbered, subpixel_x, subpixel_y, opacity)
            image.paste(tile, (x - TILE_SIZE // 2, y - TILE_SIZE // 2), mask=tile)
        yield image


def _make_palette(first_image: Image.Image, shot: Shot, numbered: bool) -> Image.Image:
    """Return an image whose palette suits every image of `shot`, with TRANSPARENT_INDEX unused."""
    # The balls cover few pixels, so enlarged copies are added to give them enough palette entries.
    sample = first_image.copy()
    for index, ball in enumerate(shot.before):
        row, column = divmod(index, 8)
        sprite = _render_sprite(ball, numbered)
        sample.paste(sprite, (20 + column * 100, 130 + row * 100), mask=sprite)
    return sample.reduce(2).quantize(colors=TRANSPARENT_INDEX)


def _get_gif_frames(shot: Shot) -> list[float]:
    """Return the simulation frame that each image of the GIF shows."""
    last_frame = count_animated_frames(shot)
    step = max(FRAME_RATE * IMAGE_DURATION_MS / 1000, last_frame / MAX_IMAGE_COUNT)
    return [step * index for index in range(math.ceil(last_frame / step) + 1)]


def encode_gif(shot: Shot, numbered: bool) -> bytes:
    """Return a looping GIF of `shot`.

    Pillow consumes the images lazily, so memory does not grow with their number. It writes only
    the pixels that differ from the previous image, and merges consecutive identical images.
    """
    frames = _get_gif_frames(shot)
    images = _generate_images(shot, numbered, frames)
    first_image = next(images)
    palette = _make_palette(first_image, shot, numbered)

    def apply_palette(image: Image.Image) -> Image.Image:
        return image.quantize(palette=palette, dither=Image.Dither.NONE)

    durations = [IMAGE_DURATION_MS] * len(frames)
    durations[0] = durations[-1] = PAUSE_DURATION_MS
    buffer = io.BytesIO()
    apply_palette(first_image).save(
        buffer,
        format="GIF",
        save_all=True,
        append_images=map(apply_palette, images),
        duration=durations,
        loop=0,
        disposal=DO_NOT_DISPOSE,
        transparency=TRANSPARENT_INDEX,
        optimize=True,
    )
    return buffer.getvalue()


# The file formats of `Shot.save`.
ENCODERS_BY_SUFFIX = {".png": encode_png, ".svg": encode_svg, ".gif": encode_gif}
