"""A shot's per-frame arrays, and its export as CSV, plots, SVG, PNG and GIF."""

import csv
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from PIL import Image, ImageSequence

import poolbook as pb
from poolbook.csv_export import write_csv
from tests.support.paths import ROOT

TABLE = pb.Table({0: (693, 400), 3: (693, 200), 12: (200, 600)})
METERS_PER_PIXEL = 0.05715 / 38
PAUSE_MS = 800  # the duration of a GIF's first and last images


@pytest.fixture(params=["arcade", "cloth"])
def shot(request):
    """A shot that pots ball 3 in the bottom middle pocket, and does not move ball 12."""
    top_spin = -0.2 if request.param == "cloth" else 0
    return pb.simulate(TABLE, 270, 20, request.param, spin=(0, top_spin))


def test_the_per_frame_arrays_have_equal_lengths_and_are_read_only(shot):
    row_count = shot.frames + 1
    assert shot.velocities.shape == (row_count, 16, 2)
    assert shot.spins.shape == (row_count, 16, 3)
    np.testing.assert_allclose(shot.times, np.arange(row_count) / 60)
    np.testing.assert_allclose(shot.velocities[0, 0], (0, -20), atol=1e-12)
    assert not shot.velocities[-1, [0, 12]].any()
    assert np.isnan(shot.velocities[-1, 3]).all()
    assert shot.spins[:, 0].any() == (shot.physics.name == "cloth")
    assert not any(array.flags.writeable for array in (shot.times, shot.velocities, shot.spins))


@pytest.mark.parametrize(
    "export_csv", [pb.Shot.to_csv, lambda shot, path: write_csv(path, [["=é", shot.power], [1, 2]])]
)
def test_an_open_text_file_receives_the_same_csv_as_a_path(shot, tmp_path, export_csv):
    export_csv(shot, tmp_path / "shot.csv")
    file = io.StringIO()
    file.write("# header\n")
    assert export_csv(shot, file) is None
    assert file.getvalue() == "# header\n" + (tmp_path / "shot.csv").read_text("utf-8-sig")
    with pytest.raises(TypeError, match="bytes"):
        export_csv(shot, io.BytesIO())


def test_arcade_kinetic_energy_never_increases():
    shot = pb.simulate(pb.Table.rack(), 0.3, 65)
    assert (np.diff(np.nansum(shot.velocities**2, axis=(1, 2))) <= 0).all()


@pytest.mark.parametrize(
    ("units", "length_scale", "speed_scale", "length_unit", "speed_unit"),
    [("si", METERS_PER_PIXEL, 60 * METERS_PER_PIXEL, "m", "m/s"), ("px", 1, 1, "px", "px/frame")],
)
def test_a_csv_has_a_row_for_each_frame_and_ball(
    shot, tmp_path, units, length_scale, speed_scale, length_unit, speed_unit
):
    shot.to_csv(tmp_path / "shot.csv", units=units)
    with (tmp_path / "shot.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header[:4] == ["frame", "time (s)", "ball", f"x ({length_unit})"]
    assert header[6] == f"vy ({speed_unit})"
    assert header[9] == "spin z (rad/s)"
    assert rows[3][1] == "0.016666667"
    assert rows[-2][2:] == ["3", *[""] * 7]
    cells = np.array([[float(cell or "nan") for cell in row] for row in rows]).reshape(-1, 3, 10)
    np.testing.assert_allclose(cells[:, 0, 1], shot.times)
    expected = np.dstack([shot.positions * length_scale, shot.velocities * speed_scale, shot.spins])
    expected[np.isnan(expected[..., 0])] = np.nan
    np.testing.assert_allclose(cells[..., 3:], expected[:, [0, 3, 12]], atol=1e-11)


def test_the_plot_is_in_si_units_and_its_energy_never_increases(shot):
    speed_axes, energy_axes, momentum_axes = shot.plot().axes
    mass = 0.17
    initial_speed = 20 * 60 * METERS_PER_PIXEL
    assert [line.get_label() for line in speed_axes.lines] == ["cue", "3"]
    assert speed_axes.lines[0].get_ydata()[0] == pytest.approx(initial_speed)
    total_energy = energy_axes.lines[0].get_ydata()
    rotational_ratio = 0.4 * (2.5 * shot.spin[1]) ** 2
    assert total_energy[0] == pytest.approx(mass / 2 * initial_speed**2 * (1 + rotational_ratio))
    assert (np.diff(total_energy) <= 1e-12).all()
    assert momentum_axes.lines[-1].get_ydata()[0] == pytest.approx(-mass * initial_speed)


def get_ball_pixel(image, center):
    """Return the RGB color 14 px right of the table point `center`, outside a ball's number."""
    x, y = center
    scale = image.width / 1500
    return image.convert("RGB").getpixel(((57 + x + 14) * scale, (768 - y) * scale))


def is_red(color):
    red, green, _ = color
    return red > 2 * green


def test_an_svg_and_a_png_show_numbered_balls_at_their_final_positions(shot, tmp_path):
    shot.save(tmp_path / "shot.svg")
    text_elements = ElementTree.parse(tmp_path / "shot.svg").iterfind(".//{*}text")
    assert [element.text for element in text_elements] == ["12"]
    shot.save(str(tmp_path / "shot.PNG"))
    with Image.open(tmp_path / "shot.PNG") as image:
        assert (image.format, image.size) == ("PNG", (1500, 825))
        red, green, blue = get_ball_pixel(image, TABLE[12])
        assert blue > red > green  # ball 12 is purple
        number_region = image.convert("L").crop((251, 162, 263, 174))
        assert np.min(number_region) < 80
        assert np.max(number_region) > 220
    shot.save(tmp_path / "unnumbered.svg", numbered=False)
    assert "<text" not in (tmp_path / "unnumbered.svg").read_text()


def test_a_gif_plays_the_shot_in_real_time(shot, tmp_path):
    shot.save(tmp_path / "shot.gif")
    colors = []
    durations_ms = []
    with Image.open(tmp_path / "shot.gif") as gif:
        assert gif.info["loop"] == 0
        for image in ImageSequence.Iterator(gif):
            colors.append(get_ball_pixel(image, TABLE[3]))
            durations_ms.append(image.info["duration"])
    assert is_red(colors[0])
    assert not is_red(colors[-1])
    # Identical images are merged, so only the total duration is independent of the content.
    play_seconds = (sum(durations_ms) - 2 * PAUSE_MS) / 1000
    assert play_seconds == pytest.approx(shot.frames / 60, abs=0.25)


@pytest.mark.parametrize("physics", ["arcade", "cloth"])
def test_a_shot_with_negligible_power_gives_a_plot_and_a_static_gif(physics, tmp_path):
    shot = pb.simulate(TABLE, 0, 1e-9, physics)
    assert shot.plot()._repr_png_().startswith(b"\x89PNG")
    shot.save(tmp_path / "shot.gif")
    with Image.open(tmp_path / "shot.gif") as gif:
        # The first and last images are identical, so they are merged.
        assert gif.n_frames == 1
        assert gif.info["duration"] == 2 * PAUSE_MS
        assert is_red(get_ball_pixel(gif, TABLE[3]))


@pytest.mark.parametrize(
    ("write_shot", "file_name", "message"),
    [
        (pb.Shot.save, "match.json", "must end in .png or .svg or .gif, not 'match.json'"),
        (pb.Shot.save, "shot.jpg", "must end in"),
        (pb.Shot.save, "shot", "must end in"),
        (pb.Shot.to_csv, "lesson.ipynb", "must end in .csv"),
        (lambda shot, path: shot.to_csv(path, "feet"), "shot.csv", "units must be one of 'si'"),
    ],
)
def test_a_rejected_export_does_not_modify_the_file(tmp_path, write_shot, file_name, message):
    path = tmp_path / file_name
    path.write_text("original")
    with pytest.raises(ValueError, match=message):
        write_shot(pb.simulate(TABLE, 0, 5), path)
    assert path.read_text() == "original"


def test_the_documented_gymnasium_environment_passes_check_env():
    markdown = (ROOT / "docs/data.md").read_text("utf-8")
    code_blocks = re.findall(r"^```python\n(.*?)^```", markdown, re.DOTALL | re.MULTILINE)
    namespace = {}
    exec(code_blocks[-1], namespace)
    check_env(namespace["Pool"](), skip_render_check=True)
    assert namespace["reward"] in (1, -1)
