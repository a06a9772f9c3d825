"""The SVG animation of a shot, evaluated from its markup as SMIL specifies."""

import io
import re
from html import unescape
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
import resvg_py
from PIL import Image

import poolbook as pb
from poolbook.rendering.animation import render_animation, render_image_tag
from poolbook.rendering.spin_marker import compute_marker_offsets
from poolbook.rendering.svg import to_image_point
from poolbook.table import RADIUS

POT_TABLE = pb.Table({0: (693, 300), 3: (693, 200), 8: (200, 200)})
both_physics = pytest.mark.parametrize("physics", ["arcade", "cloth"])


def parse_numbers(text):
    return np.array(re.split("[; ]", text), float)


def evaluate_animation(element, attribute, seconds):
    key_times = parse_numbers(element.get("keyTimes"))
    assert (np.diff(key_times) >= 0).all()
    values = parse_numbers(element.get(attribute))
    return np.interp(seconds / float(element.get("dur")), key_times, values)


def evaluate_centers(root, ball, seconds):
    """Return the image coordinates of `ball` at each of `seconds`, or None if it has no motion."""
    motion = root.find(f".//{{*}}mpath[@href='#pb-p{ball}']/..")
    if motion is None:
        return None
    path_data = root.find(f".//*[@id='pb-p{ball}']").get("d")
    vertices = parse_numbers(path_data.removeprefix("M")).view(complex)
    lengths = np.abs(np.diff(vertices, prepend=vertices[0])).cumsum()
    distances = evaluate_animation(motion, "keyPoints", seconds) * lengths[-1]
    return np.interp(distances, lengths, vertices)


def measure_max_error(shot, speed=1):
    """Return the largest distance in px from `positions_at`, at every half frame."""
    root = ElementTree.fromstring(render_animation(shot))
    frames = np.arange(-10, shot.frames + 10, 0.5)
    positions = shot.positions_at(frames)
    errors = []
    for ball in shot.before:
        x, y = to_image_point(positions[:, ball].T)
        expected = x + 1j * y
        actual = evaluate_centers(root, ball, 1 + frames / 60 / speed)
        errors.append(np.nanmax(np.abs(expected - (expected[0] if actual is None else actual))))
    return max(errors)


@both_physics
def test_every_ball_is_within_one_pixel_of_its_position(physics):
    rng = np.random.default_rng(26)
    for index in range(30):
        table = pb.Table.random(int(rng.integers(2, 17)), rng) if index % 3 else pb.Table.rack()
        angle = rng.uniform(0, 360) if index % 3 else rng.uniform(-1, 1)
        spin = rng.uniform(-0.35, 0.35, 2) if physics == "cloth" else (0, 0)
        shot = pb.simulate(table, angle, rng.uniform(1, 65), physics, spin=spin)
        assert measure_max_error(shot) < 1


@pytest.mark.parametrize(
    "physics", [pb.Physics(friction=0.001), pb.Cloth(rolling=0.002, cushion_restitution=1)]
)
def test_a_long_shot_is_sped_up_and_labeled(physics):
    shot = pb.simulate(pb.Table({0: (300, 200)}), 0, 40, physics)
    svg = render_animation(shot)
    speed = int(re.search(r"(\d+)× speed", svg)[1])
    assert speed > 1
    assert float(re.search('dur="(.*?)"', svg)[1]) <= 23
    assert measure_max_error(shot, speed) < 1


def test_the_size_of_a_shot_with_thousands_of_bounces_is_bounded():
    table = pb.Table({ball: (300, 30 + 43 * ball) for ball in range(16)})
    physics = pb.Physics(friction=0.0002, collision_loss=0)
    shot = pb.simulate(table, 90, 65, physics)
    assert len(shot.events) > 10_000
    assert len(shot._repr_html_()) < 250_000


@both_physics
def test_a_break_and_a_simple_shot_are_small(physics):
    assert len(pb.simulate(pb.Table.rack(), 0.3, 65, physics)._repr_html_()) < 50_000
    max_size = {"arcade": 10_000, "cloth": 12_000}[physics]
    assert len(pb.simulate(POT_TABLE, 270, 10, physics)._repr_html_()) < max_size


@both_physics
def test_a_path_ends_at_its_ball_and_a_potted_ball_fades_out_in_its_pocket(physics):
    shot = pb.simulate(POT_TABLE, 270, 10, physics)
    root = ElementTree.fromstring(render_animation(shot))
    seconds = np.arange(0, 4, 0.01)
    dash = root.find(".//{*}use[@href='#pb-p3']/{*}animate")
    group = root.find(".//*[@id='pb-moving']//{*}use[@href='#pb-b3']/..")
    progress = evaluate_animation(group.find("{*}animateMotion"), "keyPoints", seconds)
    assert 1 - evaluate_animation(dash, "values", seconds) == pytest.approx(progress, abs=1e-3)
    [pocket_frame] = [event.frame for event in shot.events if event.kind == "pocket"]
    seconds = 1 + (pocket_frame + np.array([0, 12])) / 60
    opacities = evaluate_animation(group.find("{*}animate"), "values", seconds)
    assert opacities == pytest.approx([1, 0], abs=1e-3)
    pocket_center = complex(*to_image_point(shot.physics.pockets[1].center))
    assert evaluate_centers(root, 3, seconds)[1] == pytest.approx(pocket_center, abs=1)


def test_a_renderer_without_animation_draws_the_result():
    shot = pb.simulate(POT_TABLE, 270, 10)
    png = resvg_py.svg_to_bytes(render_animation(shot), width=1500, skip_system_fonts=True)
    image = Image.open(io.BytesIO(png)).convert("RGB")
    assert min(image.getpixel(to_image_point(np.add(shot.after[0], (5, 0))))) > 200
    assert image.getpixel(to_image_point(np.add(shot.before[0], (5, 0))))[0] < 60


def test_the_still_omits_a_potted_ball():
    root = ElementTree.fromstring(render_animation(pb.simulate(POT_TABLE, 270, 10)))
    still_balls = root.findall(".//*[@id='pb-still']/{*}use")
    assert [ball.get("href") for ball in still_balls] == ["#pb-b0"]


@pytest.mark.parametrize(("top_spin", "direction"), [(0.4, 1), (-0.4, -1)])
def test_the_spin_marker_turns_forward_with_follow_and_backward_with_draw(top_spin, direction):
    shot = pb.simulate(pb.Table({0: (300, 300)}), 90, 5, "cloth", spin=(0, top_spin))
    angle = -shot.spins_at(0.5)[0, 0, 0] / 60
    assert angle == pytest.approx(direction * 5 / RADIUS, rel=0.15)
    marker = ElementTree.fromstring(render_animation(shot)).find(".//*[@calcMode='discrete']")
    image_offsets = parse_numbers(marker.get("values")).reshape(-1, 2)
    assert not image_offsets[:61].any()
    assert image_offsets[61] == pytest.approx([0, -14.5 * np.sin(angle)], abs=0.5)


def test_the_spin_marker_follows_rotations_about_each_axis_and_stays_on_top():
    rotations = np.radians([(0, 30, 0), (0, 0, 90), (-90, 0, 0)])
    expected = [(0, 0), (0.5, 0), (0, 0.5), (0, -(0.75**0.5))]
    np.testing.assert_allclose(compute_marker_offsets(rotations), expected, atol=1e-12)


def test_a_shot_without_visible_motion_has_no_moving_ball():
    no_cue_ball = pb.simulate_many([pb.Table({3: (600, 300)})], 0, 10)[0]
    for shot in no_cue_ball, pb.simulate(POT_TABLE, 0, 1e-6, "cloth"):
        svg = render_animation(shot)
        assert "animateMotion" not in svg
        assert svg.count("url(#pb-shade)") == len(shot.before)


def test_the_caption_and_the_alt_text_stay_text():
    text = """<b a="1">'50%' & #8 é"""
    tag = render_image_tag(render_animation(pb.simulate(POT_TABLE, 0, 5), caption=text), text)
    url, alt = re.match('<img src="([^"]*)" alt="([^"]*)"', tag).groups()
    assert "#" not in url
    assert unescape(alt) == text
    root = ElementTree.fromstring(unquote(unescape(url).partition(",")[2]))
    assert root.find("{*}text").text == text
