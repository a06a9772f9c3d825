"""The advice after a failed drill, which uses the same corrections as a review."""

import re

import pytest

import poolbook as pb
from poolbook.game.corrections import Adjustment, find_adjustment
from tests.support.advice_measurements import (
    is_drill_advice_passing,
    measure_drill_advice,
    simulate_drill_move,
)


def test_a_failed_attempt_passes_with_the_advice_applied():
    assert all(measure_drill_advice(60, seed=1))


def test_an_aim_change_passes_as_it_is_rounded():
    # The change of 4.9° that an unrounded search finds here misses once it is rounded.
    assert is_drill_advice_passing(pb.DRILLS["Bank"], pb.Move(61.15, 39.9))


def test_an_adjustment_has_more_decimals_only_if_fewer_fail():
    move, target_move = pb.Move(10, 20), pb.Move(12.3412, 20.01)
    physics = pb.Physics()
    assert find_adjustment(move, target_move, physics, lambda _: True) == Adjustment(2.3)
    adjustment = find_adjustment(move, target_move, physics, lambda move: move.angle > 12.33)
    assert adjustment == Adjustment(2.34, 20.01)
    assert find_adjustment(move, target_move, physics, lambda _: False) is None


@pytest.mark.parametrize(
    ("title", "move", "expected_pattern"),
    [
        ("Straight pot", pb.Move(45, 10), "hit it harder"),
        ("Position", pb.Move(16.1, 6, spin=(0, 0.2)), "hit it harder"),
        ("Speed control", pb.Move(0, 58), "hit it softer"),
        ("Stop", pb.Move(45, 22.5, spin=(0, -0.5)), "strike higher|softer"),
        ("Stop", pb.Move(45, 22.5), "strike lower"),
    ],
)
def test_the_advice_corrects_in_the_expected_direction(title, move, expected_pattern):
    drill = pb.DRILLS[title]
    assert re.search(expected_pattern, drill.fault(simulate_drill_move(drill, move)))
