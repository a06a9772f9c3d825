"""The example positions of the rules lesson."""

import numpy as np
import pytest

import poolbook as pb
from poolbook.errors import InvalidInputError
from poolbook.lessons.scenes import SCENES, scene


@pytest.mark.parametrize("name", SCENES)
def test_the_verdict_of_a_scene_is_stable_under_rounding_error(name):
    game, move = scene(name)
    shots = pb.simulate_many(game.table, move.angle + np.array([-1e-8, 0, 1e-8]), move.power)
    assert len(set(game.judge_many(shots))) == 1


def test_the_error_for_an_unknown_scene_lists_the_valid_names():
    with pytest.raises(InvalidInputError, match="'soft tap'"):
        scene("tap")
