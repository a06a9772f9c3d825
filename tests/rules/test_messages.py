"""The text of verdicts: `VerdictMessage`, `Turn.message`, and the names of balls."""

import numpy as np
import pytest

import poolbook as pb
from poolbook.rules import PRESETS, format_ball, format_balls
from poolbook.rules.messages import Consequence, VerdictMessage, join_phrases
from tests.support.paths import FIXTURES

# A shot at 270° with power 20 pots the 3 in the bottom middle pocket.
TABLE = pb.Table({0: (693, 300), 3: (693, 100), 4: (99, 99), 8: (1000, 400), 9: (300, 500)})
SHOT_COUNT = 150


def get_message(game, angle, power, **options):
    game.shoot(angle, power, **options)
    return game.history[-1].message


def choose_seeded_move(game, rng):
    """Return a move that usually pots a ball and calls it, and otherwise is random."""
    place = game.legal_spot()
    table = game.table if place is None else game.table.with_ball(0, place)
    shots = pb.simulate_many(table, rng.uniform(0, 360, 60), rng.uniform(5, 65, 60), game.physics)
    pot_counts = game.as_if_called().judge_many(shots).map(lambda verdict: verdict.potted)
    shot = shots[pot_counts.argmax() if rng.random() < 0.7 else 0]
    pots = zip(shot.pocketed, shot.pockets, strict=True)
    correct_call = next(((ball, pocket) for ball, pocket in pots if ball in game.targets), None)
    calls = [correct_call, correct_call, None, (game.targets[0], "top left")]
    return pb.Move(shot.angle, shot.power, place, call=calls[rng.integers(len(calls))])


@pytest.mark.parametrize(
    ("consequence", "third_person", "second_person"),
    [
        (Consequence.RACK_WON, "the rack is won", "the rack is won"),
        (Consequence.RACK_LOST, "the rack is lost", "the rack is lost"),
        (Consequence.RERACK, "Grace breaks a fresh rack", "you break a fresh rack"),
        (Consequence.BALL_IN_HAND, "Grace has ball in hand", "you have ball in hand"),
        (
            Consequence.BALL_IN_KITCHEN,
            "Grace has ball in hand behind the head string",
            "you have ball in hand behind the head string",
        ),
        (Consequence.TURN_CONTINUES, "the turn goes on", "the turn goes on"),
        (Consequence.TURN_PASSES, "the turn passes", "the turn passes"),
    ],
)
def test_a_consequence_uses_the_opponents_name_or_the_second_person(
    consequence, third_person, second_person
):
    message = VerdictMessage("Cause", consequence)
    assert message.format_sentence("Ada", "Grace") == f"Cause, so {third_person}."
    assert message.format_sentence("You", "Grace") == f"Cause, so {third_person}."
    assert message.format_sentence("Ada", "You") == f"Cause, so {second_person}."


@pytest.mark.parametrize(
    ("shooter", "expected_clause"), [("Ada", "Ada has solids"), ("You", "you have solids")]
)
def test_a_group_assignment_uses_the_shooters_name_or_the_second_person(shooter, expected_clause):
    message = get_message(pb.Game("casual", table=TABLE), 270, 20)
    assert message == VerdictMessage(
        "Potted a solid",
        Consequence.TURN_CONTINUES,
        assigned_group_noun="solid",
        is_shooter_next=True,
    )
    expected = f"Potted a solid, so the turn goes on; {expected_clause}."
    assert message.format_sentence(shooter, "Grace") == expected


def test_a_respotted_eight_precedes_the_consequence():
    message = VerdictMessage("Potted the 8", Consequence.TURN_CONTINUES, is_eight_respotted=True)
    assert message.format_sentence() == "Potted the 8, so the 8 is re-spotted and the turn goes on."


@pytest.mark.parametrize(
    ("shooter", "opponent"),
    [
        ("the opponent", "the shooter"),
        ("the opponent", "Grace"),
        ("Tired, so slow", "Late, so hasty"),
        ("Your rival", "{shooter}"),
    ],
)
def test_a_name_that_resembles_part_of_the_sentence_is_inserted_verbatim(shooter, opponent):
    # The 8 pots the 9. That is a foul and assigns the groups, so the sentence has both names.
    game = pb.Game(table=pb.Table({0: (693, 300), 8: (693, 200), 9: (693, 100), 3: (99, 500)}))
    game.names = shooter, opponent
    message = get_message(game, 270, 20)
    assert message.cause == "Foul: the cue ball hit the 8 first"
    assert message.format_sentence(*game.history[-1].names) == (
        f"{message.cause}, so {opponent} has ball in hand; {shooter} has yellows."
    )


@pytest.mark.parametrize(
    ("rules", "call", "expected_cause"),
    [
        ("pro", (3, "bottom middle"), "Potted a solid as called"),
        ("pro", (3, "top left"), "Potted a solid, but not as called"),
        ("pro", None, "Potted a solid with no call"),
        ("standard", (3, "top left"), "Potted a solid"),
    ],
)
def test_the_cause_mentions_a_call_only_if_one_was_needed(rules, call, expected_cause):
    game = pb.Game(rules, table=TABLE, group="red")
    assert get_message(game, 270, 20, call=call).cause == expected_cause


@pytest.mark.parametrize("preset", PRESETS)
def test_the_default_sentence_equals_the_reason_in_seeded_racks(preset):
    rng = np.random.default_rng(0)
    game = pb.Game(preset, seed=0)
    for _ in range(SHOT_COUNT):
        if game.winner is not None:
            game.new_rack()
        game.play(choose_seeded_move(game, rng))
    assert sum(game.score) >= 2
    assert len({turn.message.consequence for turn in game.history}) >= 4
    for turn in game.history:
        assert turn.message.format_sentence() == turn.verdict.reason


@pytest.mark.parametrize("file_name", ["match-v1.json", "match-v2.json"])
def test_the_default_sentence_equals_the_reason_in_a_saved_match(file_name):
    history = pb.Game.load(FIXTURES / file_name).history
    assert history
    for turn in history:
        assert turn.message.format_sentence() == turn.verdict.reason


@pytest.mark.parametrize(
    ("phrases", "expected"),
    [([], ""), (["a"], "a"), (["a", "b"], "a and b"), (["a", "b", "c"], "a, b and c")],
)
def test_join_phrases_formats_an_english_list(phrases, expected):
    assert join_phrases(phrases) == expected


@pytest.mark.parametrize(
    ("preset", "balls", "expected"),
    [
        ("arcade", [0], ""),
        ("arcade", [9, 8, 1, 2, 0], "two reds, a yellow and the 8"),
        ("casual", [9, 1, 2], "two solids and a stripe"),
        ("casual", range(9, 16), "seven stripes"),
    ],
)
def test_format_balls_counts_the_object_balls_by_group(preset, balls, expected):
    assert format_balls(PRESETS[preset], balls) == expected


@pytest.mark.parametrize(
    ("ball", "expected_unnumbered", "expected_numbered"),
    [(0, "the cue ball", "the cue ball"), (3, "a red", "the 3"), (8, "the 8", "the 8")],
)
def test_format_ball_uses_the_number_only_if_the_balls_are_numbered(
    ball, expected_unnumbered, expected_numbered
):
    assert format_ball(pb.Rules(numbered=False), ball) == expected_unnumbered
    assert format_ball(pb.Rules(numbered=True), ball) == expected_numbered


def test_a_shot_that_ends_the_rack_does_not_mention_a_group_assignment():
    verdict = pb.Game(table=TABLE).judge(first_contact=3, pocketed=[3, 8])
    assert verdict.group == "red"
    assert verdict.reason == "Foul: the 8 went down too early, so the rack is lost."
