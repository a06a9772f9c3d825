"""The notebook output of labs, grids and diagrams."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import poolbook as pb
from poolbook.errors import InvalidInputError
from poolbook.lessons import Grid, Lab, ShotGallery, draw_shot, draw_table, figure, slider
from poolbook.lessons.diagrams import stepper_figure
from poolbook.lessons.scenes import scene
from poolbook.lessons.stepper import first_overlap
from poolbook.rendering.animation import render_animation
from poolbook.rendering.svg import to_data_url


def make_lab(compute_title):
    """Return a lab with a slider "power" from 0 to 5, and the title `compute_title(power)`."""

    def draw_title(power):
        plot, axes = figure()
        axes.set_title(str(compute_title(power)))
        return plot

    return Lab(draw_title, power=slider("power", 0, 5, value=1))


def test_a_lab_displays_an_error_until_a_redraw_succeeds():
    lab = make_lab(lambda power: 1 / power)
    lab.sliders["power"].value = 0
    assert "ZeroDivisionError" in lab.error_output.value
    lab.sliders["power"].value = 2
    assert lab.error_output.value == ""


def test_a_lab_displays_only_the_message_of_an_invalid_input_error():
    lab = make_lab(lambda power: pb.Move(0, power))
    lab.sliders["power"].value = 0
    assert lab.error_output.value.startswith("<b>Cannot draw this:</b> power must be")
    assert "Traceback" not in lab.error_output.value


def test_a_lab_displays_the_escaped_traceback_of_any_other_value_error():
    def parse_title(power):
        return int("1" if power else "<i>")

    lab = make_lab(parse_title)
    lab.sliders["power"].value = 0
    for expected in "Traceback", "in parse_title", "ValueError", "&lt;i&gt;":
        assert expected in lab.error_output.value
    assert "<i>" not in lab.error_output.value


def test_a_lab_rejects_a_function_that_returns_no_figure():
    with pytest.raises(TypeError, match="must return its figure"):
        Lab(lambda: None)


def test_a_lab_outputs_a_static_image_as_a_fallback(monkeypatch):
    bundles = []
    monkeypatch.setattr("poolbook.ui.fallback.display", lambda bundle, **_: bundles.append(bundle))
    Lab(lambda: figure()[0])._ipython_display_()
    assert '<img alt="The figure" src="data:image/png;base64,iVBOR' in bundles[-1]["text/html"]


def test_a_grid_renders_as_a_markdown_table():
    assert Grid(["a"], [["1|2"]])._repr_markdown_() == "| a |\n| :-- |\n| 1\\|2 |"


def test_a_grid_rejects_a_row_of_the_wrong_length():
    with pytest.raises(InvalidInputError, match=r"needs 1 cells.*rows\[0\] has 2"):
        Grid(["a"], [[1, 2]])


@pytest.mark.parametrize(
    ("power", "ball", "expected_title"),
    [
        (65, (275, 30), "passes through"),
        (65, (275, 0), "off by 0.0°"),
        (65, (275, 40), "true miss"),
        (5, (400, 0), "stops short"),
    ],
)
def test_the_title_of_the_stepper_figure_states_the_outcome(power, ball, expected_title):
    plot = stepper_figure(power, ball, first_overlap(power, ball))
    assert expected_title in plot.axes[0].get_title()


@pytest.mark.parametrize(("name", "model"), [("arcade", pb.Physics()), ("cloth", pb.Cloth())])
def test_draw_table_draws_the_pockets_and_balls_on_any_axes(name, model):
    axes = Figure().subplots()
    draw_table(axes, {0: (300, 200), 3: (700, 400)}, name)
    centers = [tuple(patch.center) for patch in axes.patches if hasattr(patch, "center")]
    assert centers == [*(pocket.center for pocket in model.pockets), (300, 200), (700, 400)]


def test_draw_shot_draws_each_path_in_table_coordinates():
    shot = pb.simulate(pb.Table({0: (300, 200), 1: (600, 320)}), 18, 16, "cloth")
    axes = Figure().subplots()
    draw_shot(axes, shot)
    for line, ball in zip(axes.lines, (0, 1), strict=True):
        assert np.array_equal(line.get_xydata(), shot.path(ball))


def test_draw_shot_rejects_a_table():
    with pytest.raises(TypeError, match="shot must be a Shot"):
        draw_shot(Figure().subplots(), pb.Table.rack())


def play_scene(name, rules="arcade"):
    game, move = scene(name, rules)
    game.play(move)
    return game.history[-1]


@pytest.mark.parametrize(
    ("name", "expected_caption"),
    [
        ("8 and cue ball", "Potted: the 8, the cue ball."),
        ("scratch on the 8", "Potted: the cue ball."),
        ("first pot", "Potted: a red."),
        ("yellow down", "Potted: a yellow."),
        ("soft tap", ""),
    ],
)
def test_the_caption_of_a_shot_lists_the_pocketed_balls(name, expected_caption):
    html = ShotGallery({name: play_scene(name).shot})._repr_html_()
    assert f"<figcaption>{expected_caption}</figcaption>" in html


def test_a_turn_is_displayed_with_its_verdict_and_the_balls_of_its_rules():
    turn = play_scene("scratch", "standard")
    html = ShotGallery({"title": turn})._repr_html_()
    assert f"<figcaption>{turn.verdict.reason}</figcaption>" in html
    assert to_data_url(render_animation(turn.shot, numbered=True)) in html


def test_a_gallery_escapes_its_titles():
    html = ShotGallery({'<script>"': play_scene("soft tap")})._repr_html_()
    assert "<script>" not in html
    assert html.count("&lt;script&gt;&quot;") == 2  # the heading and the alt text


@pytest.mark.parametrize(
    ("shots", "expected_message"),
    [([], "shots must be a dict"), ({"A": pb.Table.rack()}, r"shots\['A'\] must be a Shot")],
)
def test_a_gallery_rejects_an_argument_of_the_wrong_type(shots, expected_message):
    with pytest.raises(TypeError, match=expected_message):
        ShotGallery(shots)
