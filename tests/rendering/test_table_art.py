"""The picture of the table agrees with the rules."""

import math

import pytest

from poolbook.physics import MODELS
from poolbook.table import BOTTOM, LEFT, MIDDLE, RADIUS, RIGHT, TOP, Table


@pytest.mark.parametrize("physics", MODELS.values(), ids=MODELS)
def test_a_ball_at_the_limit_of_legal_placement_is_mostly_off_each_hole(physics):
    for x in LEFT, MIDDLE, RIGHT:
        for y in BOTTOM, TOP:
            center = Table({0: (x, y)})[0]
            lip_distance = min(
                math.dist(center, pocket.center) - pocket.radius for pocket in physics.pockets
            )
            assert lip_distance > RADIUS / 4
