"""The chunks of frames that the kernel sends during a shot."""

import itertools
import json

import numpy as np
import pytest
from ipycanvas.canvas import COMMANDS

import poolbook as pb
from poolbook.ui.canvas import renderer
from poolbook.ui.canvas.animation import ShotAnimation
from poolbook.ui.canvas.primitives import IMAGE_BOUNDS
from poolbook.ui.state.tasks import Pace
from tests.support.table_driver import use_control

# The cue ball pots the 1 in the bottom middle pocket, far from the 8.
POT_TABLE = pb.Table({0: (693, 300), 1: (693, 100), 8: (1200, 600)})
POT_STROKE = 270, 12


@pytest.fixture(autouse=True)
def frozen_clock(monkeypatch):
    """Prevent a slow test machine from restarting the playback clock."""
    monkeypatch.setattr(renderer.time, "monotonic", lambda: 0)


def start_replay(view, pace=Pace.REAL):
    """Return the generator that streams the first shot, and the list that its chunks go to."""
    chunks = []

    def record_chunk(message, buffers):
        if "chunk" in message:
            [data] = buffers
            chunks.append(message["chunk"] | {"data": data})

    view._renderer.table_canvas.canvas.send = record_chunk
    view._state.animate_turn(view.game.history[0], "", pace, view._state.advance_turn)
    return view._renderer.stream_animation(pace), chunks


def decode_frames(chunks):
    """Return the frames of `chunks`, each with its `commands` and its other `buffers`."""
    frames = []
    for chunk in chunks:
        offset = 0
        for frame in chunk["frames"]:
            offsets = list(itertools.accumulate(frame["bufferSizes"], initial=offset))
            commands, *buffers = (chunk["data"][i:j] for i, j in itertools.pairwise(offsets))
            frames.append(frame | {"commands": json.loads(commands), "buffers": buffers})
            offset = offsets[-1]
        assert offset == len(chunk["data"])
    return frames


def stream_frames(view, pace=Pace.REAL):
    delays, chunks = start_replay(view, pace)
    list(delays)
    return decode_frames(chunks)


@pytest.mark.parametrize("power", [0.01, 0.06, 12])
def test_each_tick_is_sent_once_as_a_message_that_selects_its_canvas(play, power):
    view = play(pb.Game(table=POT_TABLE, physics="cloth"), opponent=None)
    view.game.shoot(270, power)
    delays, chunks = start_replay(view)
    list(delays)
    frames = decode_frames(chunks)
    tick_count = ShotAnimation(view.game.history[0].shot, Pace.REAL).tick_count
    assert [frame["tick"] for frame in frames] == list(range(1, tick_count + 1))
    assert len(chunks[0]["frames"]) == 1
    assert [index for index, chunk in enumerate(chunks) if chunk["startsClock"]] == [0]
    canvas_reference = f"IPY_MODEL_{view._renderer.table_canvas.canvas.model_id}"
    for frame in frames:
        assert frame["commands"][0][1] == [canvas_reference]
        buffer_count = sum(command[2] for command in frame["commands"] if len(command) > 2)
        assert buffer_count == len(frame["buffers"])


@pytest.mark.parametrize("physics", ["arcade", "cloth"])
@pytest.mark.parametrize("pace", [Pace.FAST, Pace.SLOW])
def test_dirty_bounds_contain_every_sprite_that_differs_from_the_previous_tick(play, physics, pace):
    view = play(pb.Game(table=POT_TABLE, physics=physics), opponent=None)
    view.game.shoot(*POT_STROKE)
    assert 1 in view.game.history[0].shot.pocketed
    frames = stream_frames(view, pace)

    def get_sprites(frame):  # the arguments of each drawImage: image, x, y, width and height
        commands = frame["commands"]
        return {tuple(command[1]) for command in commands if command[0] == COMMANDS["drawImage"]}

    changed_count = 0
    for previous_frame, frame in itertools.pairwise(frames):
        bounds = frame["dirtyBounds"]
        for _, x, y, width, height in get_sprites(previous_frame) ^ get_sprites(frame):
            changed_count += 1
            assert bounds["left"] <= x and x + width <= bounds["right"]
            assert bounds["top"] <= y and y + height <= bounds["bottom"]
            assert bounds["right"] < 1000  # excludes the 8, which is at rest
    assert changed_count > 50


def test_a_ball_that_spins_without_moving_is_in_the_dirty_bounds():
    # The cue ball stops soon after it hits the 1, and keeps its side spin while the 1 rolls.
    shot = pb.simulate(pb.Table({0: (300, 300), 1: (345, 300)}), 0, 8, "cloth", spin=(0.5, 0))
    frames = np.arange(shot.frames)
    is_at_rest = ~shot.velocities_at(frames)[:, 0].any(axis=-1)
    [frame, *_] = np.flatnonzero(is_at_rest & shot.spins_at(frames)[:, 0].any(axis=-1))
    centers = ShotAnimation(shot, Pace.REAL).find_changed_centers(frame + 1)
    assert shot.positions_at(frame)[0, 0].tolist() in centers.tolist()


@pytest.mark.parametrize("control_name", ["trails", "arrows"])
def test_the_whole_image_is_dirty_until_an_overlay_has_been_erased(play, control_name):
    view = play(pb.Game(table=POT_TABLE), opponent=None)
    view.game.shoot(*POT_STROKE)
    use_control(view, control_name, True)
    delays, chunks = start_replay(view)
    next(delays)
    view._state.flags[control_name] = False
    next(delays)
    next(delays)
    is_whole_image = [
        chunk["frames"][0]["dirtyBounds"] == IMAGE_BOUNDS._asdict() for chunk in chunks
    ]
    assert is_whole_image == [True, True, True, False]


def test_a_frame_that_raises_leaves_no_commands_for_the_next_message(play):
    canvas = play()._renderer.table_canvas

    def draw_and_raise():
        canvas.draw_head_string()
        raise ZeroDivisionError

    expected_commands = bytes(canvas.record_frame(canvas.clear).buffers[0])
    with pytest.raises(ZeroDivisionError):
        canvas.record_frame(draw_and_raise)
    assert bytes(canvas.record_frame(canvas.clear).buffers[0]) == expected_commands
