"""The behavior of the recipes in docs/custom-games.md, executed from the page's own code."""

import re
from functools import cache

import numpy as np
import pytest

import poolbook as pb
from poolbook.lessons.scenes import scene
from tests.support.paths import ROOT

# Straight down from CUE_POINT, the cue ball pots the ball at POT_POINT in the bottom middle pocket.
CUE_POINT = 693, 300
POT_POINT = 693, 100
# These moves start with ball in hand, on the table of `make_two_shot_game`.
POT_MOVE = pb.Move(270, 20, place=CUE_POINT)
MISS_MOVE = pb.Move(270, 3.7, place=CUE_POINT)
FOUL_MOVE = pb.Move(90, 1, place=CUE_POINT)


@pytest.fixture(scope="module")
def recipes():
    """The globals that the page's code blocks define."""
    page = (ROOT / "docs/custom-games.md").read_text("utf-8")
    namespace = {}
    for code in re.findall(r"^```python\n(.*?)^```", page, re.S | re.M):
        exec(code, namespace)
        if view := namespace.pop("view", None):
            view.close()
    return namespace


def test_a_heavy_cue_ball_follows_a_full_hit_at_half_its_speed(recipes):
    impact = recipes["shot"].first_impact
    speed = impact.velocities_before[0][0]
    np.testing.assert_allclose(impact.velocities_after, [[speed / 2, 0], [1.5 * speed, 0]])


def test_every_contact_of_a_heavy_break_conserves_momentum_and_energy(recipes):
    shot = pb.simulate(pb.Table.rack(), 0.5, 65, recipes["heavy_cue_ball"])
    contacts = [event for event in shot.events if event.kind == "contact"]
    assert {0 in event.balls for event in contacts} == {True, False}
    for event in contacts:
        masses = np.array([3 if ball == 0 else 1 for ball in event.balls])
        before, after = np.array(event.velocities_before), np.array(event.velocities_after)
        np.testing.assert_allclose(masses @ after, masses @ before, atol=1e-9)
        assert (masses @ after**2).sum() == pytest.approx((masses @ before**2).sum())


@pytest.mark.parametrize(
    ("angle", "factors"), [(20, (-0.4, 1)), (70, (1, -0.4)), (170, (-0.4, 1)), (250, (1, -0.4))]
)
def test_a_dead_cushion_scales_only_the_normal_velocity(recipes, angle, factors):
    physics = recipes["dead_cushions"]
    impact = pb.simulate(pb.Table({0: (693, 355)}), angle, 40, physics).first_impact
    expected = np.multiply(impact.velocities_before[0], factors) * (1 - physics.collision_loss)
    assert impact.kind == "cushion"
    np.testing.assert_allclose(impact.velocities_after[0], expected)


@pytest.mark.parametrize("name", ["heavy_cue_ball", "dead_cushions"])
def test_a_rack_on_the_physics_ends_with_a_winner(recipes, name):
    game, player = pb.Game(physics=recipes[name]), pb.Computer("easy", seed=0)
    while game.winner is None and len(game.history) < 500:
        game.play(player(game))
    assert game.winner is not None


def make_two_shot_game(recipes, ball=3):
    """Return a game in which player 0 has just fouled, and `ball` is at POT_POINT."""
    balls = {0: CUE_POINT, 8: (1200, 500), 1: (200, 500), 9: (300, 600)} | {ball: POT_POINT}
    game = pb.Game(table=pb.Table(balls), house_rule=recipes["give_two_shots"])
    assert game.shoot(90, 1).foul
    return game


def test_a_miss_after_a_foul_gives_exactly_one_more_shot(recipes):
    game = make_two_shot_game(recipes)
    verdict = game.play(MISS_MOVE)
    assert (verdict.foul, verdict.next_player, verdict.ball_in_hand) == (None, 1, False)
    assert verdict.reason == "Two shots after a foul."
    for expected_player in 0, 1:
        verdict = game.shoot(270, 0.5)
        assert (verdict.foul, verdict.potted, verdict.next_player) == (None, 0, expected_player)


def test_a_miss_on_the_first_shot_of_a_game_passes_the_turn(recipes):
    start = make_two_shot_game(recipes).at(0)
    verdict = start.shoot(MISS_MOVE.angle, MISS_MOVE.power)
    assert (verdict.foul, verdict.next_player) == (None, 1)


def test_a_pot_on_the_first_of_two_shots_leaves_no_spare_shot(recipes):
    game = make_two_shot_game(recipes)
    assert (game.play(POT_MOVE).potted, game.player, game.history[-1].ruling) == (1, 1, None)
    x_offset, y_offset = np.subtract(game.table[1], game.table[0])
    verdict = game.shoot(np.degrees(np.arctan2(y_offset, x_offset)), 14)
    assert (verdict.foul, verdict.potted, verdict.next_player) == (None, 0, 0)


def test_a_foul_on_the_first_of_two_shots_gives_the_opponent_two(recipes):
    game = make_two_shot_game(recipes)
    verdict = game.play(FOUL_MOVE)
    assert (verdict.foul, verdict.next_player, verdict.ball_in_hand) == (
        pb.Foul.NO_CONTACT,
        0,
        True,
    )
    assert game.play(MISS_MOVE).next_player == 0


@pytest.mark.parametrize(("group", "expected_winner"), [("red", 1), ("yellow", 0)])
def test_the_8_on_the_first_of_two_shots_ends_the_rack(recipes, group, expected_winner):
    table = pb.Table({0: CUE_POINT, 8: POT_POINT, 1: (200, 500)})
    game = pb.Game(table=table, group=group, house_rule=recipes["give_two_shots"])
    game.shoot(90, 1)
    assert (game.play(POT_MOVE).winner, game.history[-1].ruling) == (expected_winner, None)


def test_two_shots_do_not_carry_into_a_new_rack(recipes):
    game = make_two_shot_game(recipes)
    game.new_rack()
    breaker = game.player
    verdict = game.shoot(0, 16)
    assert (verdict.foul, verdict.next_player) == (None, 1 - breaker)


def test_undo_restores_the_second_shot_and_removes_it_with_the_foul(recipes):
    game = make_two_shot_game(recipes)
    game.play(MISS_MOVE)
    game.undo()
    assert game.play(MISS_MOVE).next_player == game.history[-1].player == 1
    game.undo()
    game.undo()
    assert game.shoot(MISS_MOVE.angle, MISS_MOVE.power).next_player == 1 != game.history[-1].player


@cache
def find_eight_break_angle(has_scratch):
    """Search for a full-power break that pots the 8, because breaks differ between machines."""
    for first_angle in np.arange(0, 5, 0.25):
        angles = np.linspace(first_angle, first_angle + 0.25, 5000)
        pocketed = pb.simulate_many(pb.Table.rack(), angles, 65).pocketed
        for angle in angles[pocketed[:, 8] & (pocketed[:, 0] == has_scratch)]:
            return angle
    raise AssertionError(f"no break pots the 8 with has_scratch={has_scratch}")


@pytest.mark.parametrize("rules", ["arcade", "standard"])
@pytest.mark.parametrize("breaker", [0, 1])
def test_the_8_on_the_break_wins_for_the_breaker(recipes, rules, breaker):
    game = pb.Game(rules, house_rule=recipes["award_eight_on_break"])
    if breaker == 1:
        game.new_rack()
    verdict = game.shoot(find_eight_break_angle(has_scratch=False), 65)
    assert (verdict.winner, verdict.foul, game.score[breaker]) == (breaker, None, 1)


@pytest.mark.parametrize(
    ("rules", "expected"), [("arcade", (1, False, False)), ("standard", (None, True, True))]
)
def test_the_8_on_the_break_with_a_scratch_keeps_the_referees_verdict(recipes, rules, expected):
    game = pb.Game(rules, house_rule=recipes["award_eight_on_break"])
    verdict = game.shoot(find_eight_break_angle(has_scratch=True), 65)
    assert verdict.foul is pb.Foul.SCRATCH
    assert (verdict.winner, verdict.respot, verdict.ball_in_hand) == expected


def test_an_early_8_after_the_break_still_loses(recipes):
    start, move = scene("early 8")
    game = pb.Game(table=start.table, group="red", house_rule=recipes["award_eight_on_break"])
    assert game.play(move).winner == 1


def test_a_break_without_the_8_has_no_ruling(recipes):
    game = pb.Game(house_rule=recipes["award_eight_on_break"])
    game.shoot(0, 16)
    assert game.history[-1].ruling is None
