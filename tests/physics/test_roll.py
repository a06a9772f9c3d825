"""`roll` and `power_for`, compared with a frame-by-frame simulation."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import poolbook as pb

ELASTIC = pb.Physics(collision_loss=0)
POWERS = st.floats(0.001, 65)


def compute_reference_distances(speed, friction=0.0208, stop_speed=0.05):
    """Return the cumulative distance at the end of each frame, starting with frame 0."""
    distances = [0]
    while True:
        speed *= 1 - friction
        distances.append(distances[-1] + speed)
        if speed < stop_speed:
            return distances


def test_full_power_rolls_342_frames_and_3057_69_px():
    roll = pb.roll(65)
    distances = compute_reference_distances(65)
    assert roll.frames == len(distances) - 1 == 342
    assert roll.distance == pytest.approx(distances[-1])
    assert (round(roll.distance, 2), roll.seconds) == (3057.69, 5.7)


def test_a_single_ball_in_the_engine_matches_the_frame_by_frame_reference():
    shot = pb.simulate(pb.Table({0: (356, 355.5)}), 0, 65, ELASTIC)
    # Reflect the straight-line distance at the end cushions, which are 1348 px apart.
    unreflected_x = 356 - 19 + np.array(compute_reference_distances(65))
    expected_x = 19 + 1348 - abs(unreflected_x % 2696 - 1348)
    assert shot.frames == 342
    np.testing.assert_allclose(shot.positions[:, 0, 0], expected_x)
    path = shot.path(0)
    assert round(sum(map(math.dist, path[:-1], path[1:], strict=True)), 2) == 3057.69


@given(POWERS, st.floats(0.002, 0.9), st.floats(0.001, 10))
def test_roll_and_engine_agree_with_the_frame_by_frame_reference(power, friction, stop_speed):
    physics = pb.Physics(friction, 0, stop_speed)
    distances = compute_reference_distances(power, friction, stop_speed)
    roll = pb.roll(power, physics)
    assert (roll.frames, roll.distance) == (len(distances) - 1, pytest.approx(distances[-1]))
    assert pb.simulate(pb.Table({0: (356, 355.5)}), 0, power, physics).frames == roll.frames


def test_a_ball_exactly_at_the_stop_speed_does_not_stop():
    physics = pb.Physics(0.5, 0, 0.25)
    assert pb.roll(1, physics) == pb.Roll(3, 0.875)
    assert pb.simulate(pb.Table({0: (100, 100)}), 0, 1, physics).after[0] == (100.875, 100)


@pytest.mark.parametrize(("distance", "power"), [(1386, 29.49), (610, 13.01), (680, 14.49)])
def test_power_for_the_guides_distances(distance, power):
    assert round(pb.power_for(distance), 2) == power


def test_power_for_zero_distance_is_zero():
    assert (pb.power_for(0), pb.power_for(0, "cloth")) == (0, 0)


@given(st.floats(0.001, 3057.68))
def test_power_for_is_the_minimum_sufficient_power(distance):
    power = pb.power_for(distance)
    assert pb.roll(power * (1 - 1e-9)).distance < distance <= pb.roll(power).distance


def test_power_for_the_maximum_distance_is_full_power():
    assert pb.power_for(pb.roll(65).distance) == pytest.approx(65)
