"""The `pro` rules: called shots and the open break."""

import math

import numpy as np
import pytest

import poolbook as pb
from poolbook import Foul
from tests.support.layouts import assert_legal_position, make_random_table

from .helpers import ALL_BALLS, NO_REDS, RACK, make_game

LEFT = "top left"
RIGHT = "top right"


@pytest.mark.parametrize(
    ("group", "balls", "first_contact", "pots", "call", "expected"),
    [
        # `pots` maps each pocketed ball to its pocket.
        # `expected` is the verdict's (foul, group, next_player, winner).
        ("red", ALL_BALLS, 1, {1: LEFT}, (1, LEFT), (None, "red", 0, None)),
        ("red", ALL_BALLS, 2, {9: RIGHT, 1: LEFT}, (1, LEFT), (None, "red", 0, None)),
        ("red", ALL_BALLS, 1, {1: RIGHT}, (1, LEFT), (None, "red", 1, None)),
        ("red", ALL_BALLS, 1, {2: LEFT}, (1, LEFT), (None, "red", 1, None)),
        ("red", ALL_BALLS, 1, {1: LEFT}, None, (None, "red", 1, None)),
        ("red", ALL_BALLS, 1, {1: LEFT, 0: LEFT}, (1, LEFT), (Foul.SCRATCH, "red", 1, None)),
        ("red", ALL_BALLS, 1, {1: LEFT, 8: LEFT}, (1, LEFT), (Foul.EARLY_EIGHT, "red", None, 1)),
        (None, ALL_BALLS, 1, {2: RIGHT, 9: LEFT}, (9, LEFT), (None, "yellow", 0, None)),
        (None, ALL_BALLS, 1, {1: RIGHT}, (1, LEFT), (None, None, 1, None)),
        (None, ALL_BALLS, 8, {1: LEFT}, (1, LEFT), (Foul.WRONG_FIRST_CONTACT, None, 1, None)),
        ("red", NO_REDS, 8, {8: LEFT}, (8, LEFT), (None, "red", None, 0)),
        ("red", NO_REDS, 8, {8: RIGHT}, (8, LEFT), (Foul.UNCALLED_EIGHT, "red", None, 1)),
        ("red", NO_REDS, 8, {8: LEFT}, None, (Foul.UNCALLED_EIGHT, "red", None, 1)),
        (None, NO_REDS, 8, {8: LEFT}, (8, LEFT), (None, "red", None, 0)),
        (None, NO_REDS, 8, {}, (8, LEFT), (None, None, 1, None)),
        (None, NO_REDS, 9, {}, (8, LEFT), (Foul.WRONG_FIRST_CONTACT, None, 1, None)),
        (None, NO_REDS, 9, {9: LEFT}, (9, LEFT), (None, "yellow", 0, None)),
        (None, NO_REDS, 9, {8: LEFT}, (9, LEFT), (Foul.EARLY_EIGHT, None, None, 1)),
    ],
)
def test_only_the_called_pot_counts(group, balls, first_contact, pots, call, expected):
    game = make_game(group, balls, "pro")
    verdict = game.judge(first_contact, pots, [first_contact], pockets=pots.values(), call=call)
    assert (verdict.foul, verdict.group, verdict.next_player, verdict.winner) == expected


def test_an_uncalled_pot_assigns_no_groups_even_with_groups_on_any_pot():
    game = make_game(rules=pb.Rules(call_shots=True))
    assert game.judge(1, [1, 9], pockets=[LEFT, LEFT], call=(1, RIGHT)).group is None
    assert game.judge(1, [1, 0], pockets=[LEFT, LEFT], call=(1, LEFT)).group is None


def test_an_uncalled_ball_stays_pocketed_and_the_reason_explains_the_turn_change():
    table = pb.Table({0: (693, 300), 3: (693, 100), 4: (99, 99), 8: (1000, 400), 9: (300, 500)})
    game = pb.Game("pro", table=table, group="red")
    reasons = []
    for call in ((3, "Bottom Middle"), (3, LEFT), None):
        reasons.append(game.shoot(270, 20, call=call).reason)
        assert 3 not in game.table
        game.undo()
    assert reasons == [
        "Potted a solid as called, so the turn goes on.",
        "Potted a solid, but not as called, so the turn passes.",
        "Potted a solid with no call, so the turn passes.",
    ]


def test_a_call_is_ignored_on_the_break_and_without_call_shots():
    assert pb.Game("pro").judge(1, [9], pockets=[LEFT], call=(8, RIGHT)).next_player == 0
    assert make_game("red").judge(1, [1], pockets=[LEFT], call=(9, RIGHT)).next_player == 0


@pytest.mark.parametrize("physics", ["arcade", "cloth"])
@pytest.mark.parametrize("flag_mask", range(0, 1024, 17))
def test_batch_verdicts_equal_individual_verdicts_for_combinations_of_flags(flag_mask, physics):
    rng = np.random.default_rng(flag_mask)
    rules = pb.Rules(*(bool(flag_mask >> bit & 1) for bit in range(10))) if flag_mask else "pro"
    # Low friction makes more balls reach a pocket.
    model = pb.Physics(0.004) if physics == "arcade" else pb.Cloth(rolling=0.003)
    balls = [ALL_BALLS, NO_REDS, NO_REDS, None][flag_mask % 4]
    if balls is None:
        game = pb.Game(rules, model, seed=flag_mask)
        max_angle = 9
    else:
        group = None if flag_mask % 3 == 1 else "red"
        game = pb.Game(rules, model, table=make_random_table(rng, balls), group=group)
        max_angle = 351
    angles = rng.uniform(-9, max_angle, 80)
    powers = rng.uniform(9, 65, 80)
    shots = pb.simulate_many(game.table, angles, powers, model)
    called_ball = rng.choice(sorted(game.position.situation.callable_balls))
    called_pocket = pb.POCKETS[shots.pockets[:, called_ball].max()]
    for call in (None, (called_ball, called_pocket)):
        expected = [
            game.copy().shoot(*stroke, call=call) for stroke in zip(angles, powers, strict=True)
        ]
        assert list(game.judge_many(shots, call=call)) == expected


@pytest.mark.parametrize("seed", range(25))
def test_a_shuffled_rack_is_legal_and_rarely_gives_a_weak_break(seed):
    game = pb.Game("pro", seed=seed)
    assert_legal_position(game)
    assert game.table[0] == RACK[0]
    assert math.dist(game.table[8], RACK[8]) < 1
    back_row = [ball for ball, (x, _) in game.table.items() if x > 1090]
    back_row.sort(key=lambda ball: game.table[ball][1])
    assert len(back_row) == 5
    assert (back_row[0] < 8) == (back_row[-1] > 8)  # the corners are in different groups
    for physics in ("arcade", "cloth"):
        game = pb.Game("pro", physics, seed=seed)
        shots = pb.simulate_many(game.table, np.linspace(-1.5, 1.5, 31), 65, physics)
        assert game.judge_many(shots).map(lambda verdict: verdict.rerack).mean() < 0.2


def test_every_rack_is_shuffled_differently_and_the_seed_reproduces_them():
    def generate_racks(seed):
        game = pb.Game("pro", seed=seed)
        yield game.table
        game.new_rack()
        yield game.table
        game.shoot(0, 1)  # a weak break
        yield game.table
        game.new_rack()
        yield game.table

    assert list(generate_racks(1)) == list(generate_racks(1))
    assert len({rack for seed in (1, 2, None, None) for rack in generate_racks(seed)}) == 16


def test_the_breaker_may_move_the_cue_ball_behind_the_head_string():
    game = pb.Game("pro", seed=1)
    with pytest.raises(pb.InvalidInputError, match="head string"):
        game.place(400, 300)
    game.play(pb.Move(4.8, 65, place=(300, 300)))
    game.undo()
    assert (game.table[0], game.kitchen) == ((300, 300), True)


def test_changing_open_break_before_the_break_replaces_the_rack():
    game = pb.Game()
    game.new_rack()
    game.rules = "pro"
    assert (game.table != RACK, game.kitchen, game.player) == (True, True, 1)
    game.rules = "arcade"
    assert (game.table, game.kitchen, game.player) == (RACK, False, 1)


def test_physics_changes_between_racks_and_undo_restores_it():
    game = pb.Game()
    game.new_rack(physics="cloth")
    assert (game.physics, game.player) == (pb.Cloth(), 0)
    game.shoot(0, 65, spin=(0, -0.2))
    game.new_rack(physics="arcade")
    assert (game.physics, game.player) == (pb.Physics(), 1)
    game.undo()
    assert game.physics == pb.Cloth()
