"""The colors of the shot map, of a tournament's plot and of the balls' paths."""

import numpy as np
import pytest

import poolbook as pb
from poolbook.rendering.svg import get_path_color
from tests.support.positions import LAST_BALL

CLOTH_COLOR = "#1f9466"


def test_the_colors_of_a_shot_map_match_its_legend():
    figure = pb.shot_map(pb.Game(table=LAST_BALL, group="red"))
    [image] = figure.axes[0].images
    [legend] = figure.legends
    label_by_color = {patch.get_facecolor(): patch.get_label() for patch in legend.get_patches()}
    colors = image.to_rgba(image.get_array())
    assert colors.shape == (65, 720, 4)
    for angle, power, expected_label in (
        (270, 20, "wins"),
        (90, 20, "loses"),
        (0, 2, "no contact"),
        (270, 4, "legal"),
    ):
        assert expected_label in label_by_color[tuple(colors[power - 1, angle * 2])]
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_the_legend_of_a_tournament_plot_matches_the_colors_of_its_bars():
    figure = pb.tournament("easy", "hard", 1, progress=False).plot()
    [legend] = figure.legends
    assert [text.get_text() for text in legend.texts] == ["easy", "hard"]
    bar_colors = [bar.get_facecolor() for bar in figure.axes[0].patches]
    assert [handle.get_facecolor() for handle in legend.legend_handles] == bar_colors


def compute_luminance(color):
    """Return the relative luminance of a "#rrggbb" color, with a gamma of 2.2."""
    linear_rgb = (np.array([*bytes.fromhex(color.removeprefix("#"))]) / 255) ** 2.2
    return linear_rgb @ (0.2126, 0.7152, 0.0722)


def compute_contrast_ratio(color_a, color_b):
    darker, lighter = sorted(map(compute_luminance, [color_a, color_b]))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("numbered", [False, True])
def test_every_path_color_contrasts_with_the_cloth(numbered):
    for ball in range(16):
        assert compute_contrast_ratio(get_path_color(ball, numbered), CLOTH_COLOR) > 1.6, ball
