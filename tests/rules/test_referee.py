"""The referee: fouls, groups, the end of a rack, rule flags and batches."""

import copy
import itertools

import numpy as np
import pytest

import poolbook as pb
from poolbook import Foul
from poolbook.rules import Outcome, Situation, judge_shot
from poolbook.rules.placement import find_respot_point
from tests.support.layouts import make_random_rules, make_random_table, stress_test_rules

from .helpers import ALL_BALLS, NO_REDS, ONE_RED_LEFT, RACK, make_game


def is_foul_with_ball_in_hand(verdict, foul):
    return (verdict.foul, verdict.next_player, verdict.ball_in_hand) == (foul, 1, True)


def is_losing_foul(verdict, foul):
    return (verdict.foul, verdict.winner, verdict.next_player) == (foul, 1, None)


def test_every_rack_is_the_same_with_the_eight_in_the_middle():
    game = pb.Game()
    game.shoot(0, 65)
    game.new_rack()
    assert game.table == RACK
    assert RACK[8] == (1036, 355.5)


def test_a_weak_break_is_legal_under_arcade_rules():
    assert pb.Game().judge(1).foul is None


def test_the_first_pocketed_color_assigns_the_groups():
    assert pb.Game().judge(1, [9, 10]).group == "yellow"
    assert pb.Game().judge(1, [0, 8, 2, 9]).group == "red"


def test_the_groups_are_assigned_even_on_a_foul():
    assert make_game().judge(1, [0, 9]).group == "yellow"
    assert make_game().judge(8, [1]).group == "red"


def test_potting_a_ball_of_the_shooters_group_keeps_the_turn():
    assert make_game("red").judge(1, [2]).next_player == 0


def test_no_contact_is_a_foul():
    assert is_foul_with_ball_in_hand(make_game("red").judge(None), Foul.NO_CONTACT)


def test_the_eight_first_on_an_open_table_is_a_foul():
    assert is_foul_with_ball_in_hand(make_game().judge(8), Foul.WRONG_FIRST_CONTACT)
    assert make_game().judge(9).foul is None


def test_the_first_contact_must_be_in_the_shooters_group():
    for ball in (8, 9):
        assert is_foul_with_ball_in_hand(
            make_game("red").judge(ball, [1]), Foul.WRONG_FIRST_CONTACT
        )


def test_the_eight_is_the_only_legal_first_contact_after_the_group_is_cleared():
    assert make_game("red", NO_REDS).judge(8).foul is None
    assert make_game("red", NO_REDS).judge(9).foul is Foul.WRONG_FIRST_CONTACT


def test_potting_the_cue_ball_is_a_foul():
    assert is_foul_with_ball_in_hand(make_game("red").judge(1, [1, 0]), Foul.SCRATCH)


def test_potting_the_wrong_color_is_a_foul_even_with_a_legal_pot():
    assert is_foul_with_ball_in_hand(make_game("red").judge(1, [1, 9]), Foul.WRONG_COLOR)
    assert is_foul_with_ball_in_hand(make_game().judge(1, [1, 9]), Foul.WRONG_COLOR)


def test_a_contact_with_no_pot_or_cushion_is_legal():
    verdict = make_game("red").judge(1)
    assert (verdict.foul, verdict.next_player, verdict.ball_in_hand) == (None, 1, False)


def test_ball_in_hand_has_no_kitchen_limit_after_an_arcade_break():
    game = pb.Game()
    assert not game.shoot(90, 1).kitchen
    game.place(1300, 600)
    assert game.table[0] == (1300, 600)


def test_the_group_must_be_cleared_before_the_shot_on_the_eight():
    assert make_game("red", ONE_RED_LEFT).judge(8).foul is Foul.WRONG_FIRST_CONTACT
    assert is_losing_foul(make_game("red", ONE_RED_LEFT).judge(1, [1, 8]), Foul.EARLY_EIGHT)


def test_potting_only_the_eight_once_cleared_wins_with_no_pocket_called():
    verdict = make_game("red", NO_REDS).judge(8, [8])
    assert (verdict.foul, verdict.winner, verdict.next_player) == (None, 0, None)


def test_an_early_eight_loses():
    assert is_losing_foul(make_game("red").judge(1, [8]), Foul.EARLY_EIGHT)


def test_the_eight_on_the_break_loses_and_is_not_respotted():
    verdict = pb.Game().judge(1, [8])
    assert is_losing_foul(verdict, Foul.EARLY_EIGHT)
    assert not verdict.respot


def test_the_eight_with_a_scratch_or_the_other_color_loses():
    assert is_losing_foul(make_game("red", NO_REDS).judge(8, [8, 0]), Foul.SCRATCH)
    assert is_losing_foul(make_game("red", NO_REDS).judge(8, [8, 9]), Foul.WRONG_COLOR)


def test_a_scratch_while_on_the_eight_loses():
    assert is_losing_foul(make_game("red", NO_REDS).judge(8, [0]), Foul.SCRATCH)
    assert is_losing_foul(make_game("red", ONE_RED_LEFT).judge(1, [1, 0]), Foul.SCRATCH)


@pytest.mark.parametrize(
    ("flag", "game_arguments", "outcome", "field", "expected_if_true", "expected_if_false"),
    [
        ("groups_on_any_pot", None, (1, [9]), "group", "yellow", None),
        ("groups_on_any_pot", (None, ALL_BALLS), (1, [9, 0]), "group", "yellow", None),
        ("wrong_color_is_foul", ("red", ALL_BALLS), (1, [9]), "foul", Foul.WRONG_COLOR, None),
        ("wrong_color_is_foul", ("red", NO_REDS), (8, [9, 8]), "winner", 1, 0),
        ("scratch_on_eight_loses", ("red", NO_REDS), (8, [0]), "winner", 1, None),
        ("cushion_after_contact", ("red", ALL_BALLS), (1, []), "foul", Foul.NO_CUSHION, None),
        ("legal_break", None, (1, [], [0, 1, 2, 3]), "rerack", True, False),
        ("respot_eight_on_break", None, (1, [8]), "next_player", 0, None),
        ("kitchen_after_break_foul", None, (1, [0]), "kitchen", True, False),
    ],
)
def test_each_flag_changes_a_verdict_independently(
    flag, game_arguments, outcome, field, expected_if_true, expected_if_false
):
    for value, expected in ((True, expected_if_true), (False, expected_if_false)):
        rules = pb.Rules(**{flag: value})
        game = make_game(*game_arguments, rules) if game_arguments else pb.Game(rules)
        assert getattr(game.judge(*outcome), field) == expected


@pytest.mark.parametrize(
    ("name", "flag_bits"),
    [
        ("arcade", "1110000000"),
        ("casual", "1000000100"),
        ("standard", "0001111100"),
        ("pro", "0001111111"),
    ],
)
def test_a_preset_has_the_expected_flags(name, flag_bits):
    assert pb.Game(name.upper()).rules == pb.Rules(*(bit == "1" for bit in flag_bits))


def test_standard_potting_only_the_opponents_ball_ends_the_turn_without_a_foul():
    verdict = make_game("red", rules="standard").judge(1, [9])
    assert (verdict.foul, verdict.next_player, verdict.ball_in_hand) == (None, 1, False)


def test_standard_full_power_breaks_are_mostly_legal():
    game = pb.Game("standard")
    verdicts = game.judge_many(pb.simulate_many(game.table, np.linspace(-2, 2, 4001), 65))
    assert verdicts.map(lambda verdict: verdict.foul is None).mean() >= 0.9


def test_a_weak_break_takes_precedence_over_a_scratch_and_keeps_the_break_order():
    game = pb.Game("standard")
    assert game.judge(None, [0]).foul is Foul.WEAK_BREAK
    assert game.judge(1, [], [1, 2, 3, 4]).foul is None
    game.shoot(0, 14)
    assert (game.table, game.player, game.ball_in_hand, game.score) == (RACK, 1, False, (0, 0))
    assert game.judge(1).foul is Foul.WEAK_BREAK
    game.new_rack()
    assert game.player == 1


def play_standard_break(predicate):
    """Return a "standard" game after a break whose verdict satisfies `predicate`."""
    game = pb.Game("standard")
    angles = np.linspace(-4, 4, 20_001)
    is_match = game.judge_many(pb.simulate_many(game.table, angles, 65)).map(predicate)
    game.shoot(angles[is_match][0], 65)
    return game


def test_standard_respots_the_eight_and_the_breaker_keeps_the_turn():
    game = play_standard_break(lambda verdict: verdict.respot and not verdict.foul)
    assert (game.table[8][1], game.player, game.winner, game.groups[0]) == (355.5, 0, None, None)


def test_the_eight_is_respotted_behind_obstructing_balls_or_in_front_of_a_full_row():
    assert find_respot_point(pb.Table({})) == (1036, 355.5)
    assert find_respot_point(pb.Table({1: (1030, 355.5), 2: (1090, 355.5)})) == (1128, 355.5)
    full_row = pb.Table({ball: (1036 + 60 * ball, 355.5) for ball in range(6)})
    assert find_respot_point(full_row) == (998, 355.5)


@pytest.mark.parametrize("rules", ["standard", "pro"])
def test_ball_in_hand_has_no_kitchen_limit_after_a_later_foul(rules):
    verdict = pb.Game(rules, table=RACK, group="red").judge(None)
    assert (verdict.ball_in_hand, verdict.kitchen) == (True, False)


def test_the_kitchen_limits_ball_in_hand():
    game = play_standard_break(lambda verdict: verdict.kitchen)
    with pytest.raises(pb.InvalidInputError, match="head string"):
        game.place(356.1, 19)
    game.place(356, 19)
    assert game.table[0] == (356, 19)


def test_both_players_are_on_the_eight_when_an_open_table_has_no_colors():
    game = pb.Game("standard", table=pb.Table({0: (693, 100), 8: (693, 60), 1: (693, 20)}))
    assert game.shoot(270, 5).foul is Foul.WRONG_FIRST_CONTACT
    assert (game.groups, game.targets, game.judge(8, [8]).winner) == ((None, None), (8,), 1)


def test_swapping_players_or_numbering_the_balls_changes_no_decision():
    rng = np.random.default_rng(0)
    swapped_player = {0: 1, 1: 0, None: None}
    for group, balls, first_contact, pot_count in itertools.product(
        [None, "red", "yellow"], [{1, 8, 9}, {1, 2, 8, 9, 10}], [None, 1, 8, 9], range(4)
    ):
        for pocketed in itertools.permutations([0, 1, 8, 9], pot_count):
            rules = make_random_rules(rng)
            evidence = Outcome(first_contact, pocketed, ()).to_evidence(None)
            is_break = group is None and rng.random() < 0.5
            before = Situation(0, group, frozenset(balls), is_break)
            verdict = judge_shot(rules, before, evidence)

            assert judge_shot(rules, copy.replace(before, player=1), evidence) == copy.replace(
                verdict,
                winner=swapped_player[verdict.winner],
                next_player=swapped_player[verdict.next_player],
            )
            renumbered_rules = copy.replace(rules, numbered=not rules.numbered)
            renumbered_verdict = judge_shot(renumbered_rules, before, evidence)
            assert copy.replace(renumbered_verdict, reason=verdict.reason) == verdict
            assert verdict.reason.index(".") == len(verdict.reason) - 1


def test_the_reason_states_the_cause_and_the_consequence():
    assert pb.Game().judge(1, [2, 3]).reason == (
        "Potted two reds, so the turn goes on; the shooter has reds."
    )
    assert make_game("red", rules="casual").judge(9).reason == (
        "Foul: the cue ball hit a stripe first, so the opponent has ball in hand."
    )


@pytest.mark.parametrize("seed", range(8))
def test_batch_verdicts_equal_individual_verdicts(seed):
    rng = np.random.default_rng(seed)
    rules = make_random_rules(rng) if seed else "standard"
    table = make_random_table(rng, ALL_BALLS) if seed % 2 else None
    game = pb.Game(rules, pb.Physics(0.006), table=table)
    angles = rng.uniform(-9, 9, 400)
    powers = rng.uniform(1, 65, 400)
    verdicts = game.judge_many(pb.simulate_many(game.table, angles, powers, game.physics))
    expected = [game.copy().shoot(*stroke) for stroke in zip(angles, powers, strict=True)]
    assert list(verdicts) == expected
    assert list(verdicts[-3:]) == [verdicts[397], verdicts[398], verdicts[-1]]


def test_random_play_under_random_flags_always_produces_a_legal_position():
    assert stress_test_rules(seed=0, racks=80) > 1000


@pytest.mark.parametrize("physics", ["arcade", "cloth"])
@pytest.mark.parametrize("group", ["red", "yellow"])
@pytest.mark.parametrize(("upper_ball", "lower_ball"), [(1, 9), (9, 1)])
def test_two_balls_touched_at_once_are_legal_if_either_is(physics, group, upper_ball, lower_ball):
    table = pb.Table({0: (400, 300), upper_ball: (700, 319), lower_ball: (700, 281), 8: (100, 600)})
    game = pb.Game("casual", physics, table=table, group=group)
    shots = pb.simulate_many(table, [0, 0.001, -0.001], 8, physics)
    is_foul = [verdict.foul is Foul.WRONG_FIRST_CONTACT for verdict in game.judge_many(shots)]
    assert is_foul == [False, upper_ball not in game.targets, lower_ball not in game.targets]
    assert game.shoot(0, 8).foul is None


def test_a_batch_finds_the_first_color_pocketed_after_the_cue_ball_and_the_eight():
    game = pb.Game()
    shots = pb.simulate_many(game.table, [0, 0], 65)
    results = shots.results.copy()
    results["pocketed"] = 1 << 0 | 1 << 8 | 1 << 2 | 1 << 9
    results["pocket_order"][:, :4] = [0, 8, 2, 9], [0, 8, 9, 2]
    verdicts = game.judge_many(copy.replace(shots, results=results))
    assert [verdict.group for verdict in verdicts] == ["red", "yellow"]


def test_a_batch_must_have_the_games_table_and_physics():
    game = make_game("red")
    for table, physics, expected_message in (
        (RACK.with_ball(0, (100, 100)), None, "another table"),
        (RACK.with_ball(3, (100, 100)), None, "another table"),
        (RACK, pb.Physics(0.03), "game.physics"),
        (RACK, "cloth", "game.physics"),
    ):
        with pytest.raises(pb.InvalidInputError, match=expected_message):
            game.judge_many(pb.simulate_many(table, [0], 30, physics))
    assert len(game.judge_many(pb.simulate_many(pb.Table(dict(RACK)), [0], 30, pb.Physics()))) == 1


def test_with_ball_in_hand_a_batch_may_start_from_any_legal_point():
    game = pb.Game(table=RACK, group="red", ball_in_hand=True, kitchen=True)
    game.place(200, 200)
    assert len(game.judge_many(pb.simulate_many(RACK.with_ball(0, (100, 100)), [0], 30))) == 1
    with pytest.raises(pb.InvalidInputError, match="head string"):
        game.judge_many(pb.simulate_many(RACK.with_ball(0, (500, 100)), [0], 30))
