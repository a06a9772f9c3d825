"""The planner's levels and its geometry."""

import numpy as np
import pytest

import poolbook as pb
from poolbook.physics import MODELS
from poolbook.players.pot_geometry import compute_pot_lines
from poolbook.players.shot_analysis import is_direct_pot
from tests.support.level_measurements import play_against_scripted


@pytest.mark.parametrize("physics", MODELS)
def test_master_clears_the_table_without_noise(physics):
    standings = pb.tournament("master", "master", 2, physics=physics, progress=False)
    assert standings.wins == (1, 1)
    assert standings.clearance_rates == (1, 1)


@pytest.mark.parametrize("physics", MODELS)
@pytest.mark.parametrize(("level", "pot_rate"), [("novice", 0.35), ("club", 0.6)])
def test_a_noisy_level_pots_directly_and_as_often_as_the_scripted_player(level, pot_rate, physics):
    standings, direct_flags = play_against_scripted(level, 5, physics)
    assert standings.pot_rates == pytest.approx((pot_rate, pot_rate), abs=0.16)
    assert np.mean(direct_flags) >= 0.75


@pytest.mark.parametrize("level", ["novice", "club", "master"])
@pytest.mark.parametrize(("x", "y"), [(16, 16), (693, 2)])
def test_a_ball_in_the_jaws_is_potted_directly(level, x, y):
    table = pb.Table({0: (x + 60, 200), 1: (x, y), 8: (1000, 400)})
    game = pb.Game(physics="cloth", table=table, group="red")
    move = pb.Computer(level, 0, aim_error=0, power_error=0)(game)
    assert is_direct_pot(game.position.shot(move))
    assert game.play(move).potted


def test_the_jaws_occlude_a_side_pocket_from_a_ball_near_its_cushion():
    pocket_index = pb.POCKETS.index("bottom middle")
    near_cushion, facing_pocket = np.array([790 + 40j, 693 + 300j], np.complex64)
    assert compute_pot_lines(near_cushion, MODELS["cloth"]).window[pocket_index] == 0
    assert compute_pot_lines(near_cushion, MODELS["arcade"]).window[pocket_index] > 0
    lines = compute_pot_lines(facing_pocket, MODELS["cloth"])
    assert lines.window[pocket_index] == pytest.approx(48 / 300, rel=0.05)
    assert lines.direction[pocket_index] == pytest.approx(-1j, abs=1e-5)
