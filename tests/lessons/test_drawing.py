"""Drawing on the user's own axes."""

import pytest

import poolbook as pb
from poolbook.lessons import draw_shot, draw_table, figure


def test_a_wrong_argument_is_named():
    shot = pb.simulate(pb.Table({0: (300, 200)}), 0, 10)
    plot, axes = figure()
    with pytest.raises(TypeError, match="axes must be"):
        draw_shot(plot, shot)
    with pytest.raises(TypeError, match="balls must be a Table"):
        draw_table(axes, shot)
