"""The behavior common to all levels: breaks, calls, seeding and execution noise."""

import random

import numpy as np
import pytest

import poolbook as pb
from poolbook.physics import MODELS
from poolbook.players.computer import LEVELS, PLANNER_CONFIGS, TRIES
from poolbook.players.noise import add_noise
from poolbook.rules import PRESETS
from tests.support.layouts import assert_legal_position
from tests.support.players import MAX_SHOT_COUNT
from tests.support.positions import get_game_state

SPARSE_TABLE = pb.Table(
    {0: (700, 380), 3: (1150, 570), 5: (330, 160), 8: (1000, 200), 11: (560, 560)}
)


@pytest.mark.parametrize("physics", MODELS)
@pytest.mark.parametrize("rules", PRESETS)
@pytest.mark.parametrize("level", LEVELS)
def test_every_level_breaks_legally(level, rules, physics):
    seed_count = {"master": 1, "insane": 2}.get(level, 10)  # these two levels are slow
    for seed in range(seed_count):
        game = pb.Game(rules, physics, seed=seed)
        assert game.play(pb.Computer(level, seed)(game)).foul is None


def play_foul_break(game):
    """Play a break that gives the opponent ball in hand."""
    angles = np.linspace(-4, 4, 401)
    verdicts = game.judge_many(pb.simulate_many(game.table, angles, 65, game.physics))
    game.shoot(angles[verdicts.map(lambda verdict: verdict.ball_in_hand)][0], 65)


@pytest.mark.parametrize(
    ("rules", "physics"),
    [("arcade", "arcade"), ("casual", "cloth"), ("standard", "arcade"), ("pro", "cloth")],
)
@pytest.mark.parametrize("level", LEVELS)
def test_every_level_finishes_a_rack_and_is_reproducible(level, rules, physics):
    game = pb.Game(rules, physics, seed=0)
    play_foul_break(game)
    assert pb.Computer(level.upper(), 1)(game) == pb.Computer(level, 1)(game)
    player = pb.Computer(level, 1)
    while game.winner is None:
        state_before = get_game_state(game)
        move = player(game)
        assert get_game_state(game) == state_before
        game.play(move)
        assert_legal_position(game)
        assert len(game.history) < MAX_SHOT_COUNT


@pytest.mark.parametrize("physics", MODELS)
@pytest.mark.parametrize("level", PLANNER_CONFIGS)
def test_a_planner_level_calls_its_intended_pot(level, physics):
    game = pb.Game("pro", physics, table=SPARSE_TABLE, ball_in_hand=True)
    move = pb.Computer(level, 0, aim_error=0, power_error=0)(game)
    assert game.play(move).potted == 1
    called_ball, _ = move.call
    assert called_ball not in game.table


@pytest.mark.parametrize("physics", MODELS)
@pytest.mark.parametrize("level", LEVELS)
def test_a_level_returns_a_move_when_no_shot_is_legal(level, physics):
    surrounding_yellows = {9: (19, 393), 10: (19, 317), 11: (57, 355)}
    table = pb.Table({0: (19, 355), **surrounding_yellows, 1: (1200, 355), 8: (900, 200)})
    game = pb.Game("pro", physics, table=table, group="red")
    assert game.play(pb.Computer(level, 0)(game)).foul


@pytest.mark.parametrize("level", TRIES)
def test_a_search_level_calls_the_ball_that_it_pots(level):
    call_count = 0
    for seed in range(10):
        game = pb.Game("pro", table=SPARSE_TABLE, group="red")
        move = pb.Computer(level, seed)(game)
        verdict_without_calls = game.as_if_called().play(move)
        assert game.play(move).potted == verdict_without_calls.potted
        if move.call is not None:
            call_count += 1
    assert call_count > 0


def test_an_unseeded_computer_draws_each_move_from_the_random_module():
    game = pb.Game(table=SPARSE_TABLE)
    used_player = pb.Computer("easy")
    assert used_player(game) != used_player(game)
    moves = set()
    for player in (used_player, used_player, pb.Computer("easy")):
        random.seed(4)
        moves.add(player(game))
    assert len(moves) == 1


def test_a_level_adds_the_requested_aim_and_power_errors():
    game = pb.Game("pro", table=SPARSE_TABLE, group="red")
    noisy_player = pb.Computer("easy", aim_error=2, power_error=0.02)
    move_pairs = [
        (pb.Computer("easy", seed)(game), noisy_player.copy_with_seed(seed)(game))
        for seed in range(150)
    ]
    angle_errors = [noisy.angle - exact.angle for exact, noisy in move_pairs]
    power_ratios = [noisy.power / exact.power for exact, noisy in move_pairs]
    assert np.std(angle_errors) == pytest.approx(2, rel=0.2)
    assert np.std(power_ratios) == pytest.approx(0.02, rel=0.25)
    assert all(exact.call == noisy.call for exact, noisy in move_pairs)
    expected_repr = "Computer('easy', seed=1, aim_error=2.0, power_error=0.02)"
    assert repr(noisy_player.copy_with_seed(1)) == expected_repr


@pytest.mark.parametrize(
    ("parameter", "value", "error_type"),
    [
        ("aim_error", -1, ValueError),
        ("power_error", 5, ValueError),
        ("aim_error", "1", TypeError),
    ],
)
def test_an_invalid_standard_deviation_is_rejected(parameter, value, error_type):
    with pytest.raises(error_type, match=parameter):
        pb.Computer("easy", **{parameter: value})


@pytest.mark.parametrize("physics", MODELS.values(), ids=MODELS)
def test_add_noise_keeps_the_placement_and_call_and_gives_a_valid_stroke(physics):
    intended = pb.Move(10, 65, (100, 100), (0, physics.max_spin), (3, "top left"))
    rng = np.random.default_rng(0)
    moves = [add_noise(intended, physics, rng, 1, 1, 0.1) for _ in range(100)]
    for move in moves:
        assert (move.place, move.call) == (intended.place, intended.call)
        pb.simulate(SPARSE_TABLE, move.angle, move.power, physics, spin=move.spin)
    assert np.std([move.spin[0] for move in moves]) == pytest.approx(physics.max_spin / 5, rel=0.3)


def test_add_noise_does_not_clamp_a_spin_that_is_invalid_for_the_physics():
    move = add_noise(pb.Move(0, 9, spin=(0, 0.3)), pb.Physics(), np.random.default_rng(0), 1, 0)
    with pytest.raises(ValueError, match="no spin"):
        pb.Game().play(move)
