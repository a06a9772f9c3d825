"""The exercises of the lesson "Same shot, different verdict"."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from random import Random

import numpy as np

from ...game import Game, Move
from ...physics import MAX_POWER, simulate_many
from ...rules import Foul, Verdict
from ...table import CUE, EIGHT, GROUPS, RACK, Table
from ..checking.exercise import Check, Exercise
from ..checking.formatting import format_value
from ..checking.runner import Answer, Case, Function, WrongAnswerError
from .inputs import RANDOM_CASE_COUNT, sample_table

# The ball numbers of each group.
RED_BALLS = GROUPS["red"]
YELLOW_BALLS = GROUPS["yellow"]

# The number of tables for `find_dispute`. It is small, because an answer searches each table.
DISPUTE_TABLE_COUNT = 40
# The minimum number of disputed shots on such a table, among 360 full-power shots 1° apart.
MIN_DISPUTED_SHOT_COUNT = 3


def _generate_running_count_cases(rng: Random) -> Iterator[Case]:
    ball_sets = [{0, 2, 5, 8, 11}, {0, 8, 9, 10}, {0, 12}, set(RACK), set()]
    for _ in range(RANDOM_CASE_COUNT // 2):
        ball_sets.append(set(rng.sample(list(RACK), rng.randint(1, len(RACK)))))
    for table_balls in ball_sets:
        for group_balls in RED_BALLS, YELLOW_BALLS:
            yield set(group_balls), table_balls


def _solve_running_count(group_balls: set[int], table_balls: set[int]) -> int:
    """Return how many of the shooter's seven balls and the 8 are off the table."""
    return 8 - len(group_balls & table_balls) - int(EIGHT in table_balls)


RUNNING_COUNT = Exercise(
    _solve_running_count,
    _generate_running_count_cases,
    success_message="At seven the 8 is the target, and eight means that it is down too.",
    advice="Start from 8, take off the shooter's balls on the table, and one if the 8 is up.",
    mistakes={
        "Take one more off while the 8 is on the table.": (
            lambda group_balls, table_balls: 8 - len(group_balls & table_balls)
        ),
        "Take one off for the 8 only while it is on the table.": (
            lambda group_balls, table_balls: 7 - len(group_balls & table_balls)
        ),
        "Count only the shooter's balls that are still on the table.": (
            lambda group_balls, table_balls: _solve_running_count(
                group_balls, group_balls | table_balls
            )
        ),
        "You count the other balls too. Count only the shooter's own.": (
            lambda _group_balls, table_balls: _solve_running_count(table_balls, table_balls)
        ),
    },
)


def _generate_is_foul_cases(rng: Random) -> Iterator[Case]:
    """Yield every first contact and every single pocketed ball, then random combinations."""
    positions = [(7, 1, sorted(RACK)), (0, EIGHT, [CUE, EIGHT, *YELLOW_BALLS])]
    for red_count, legal_target, table_balls in positions:
        object_balls = [ball for ball in table_balls if ball != CUE]
        for first_contact in [*object_balls, None]:
            yield red_count, first_contact, []
        for ball in table_balls:
            yield red_count, legal_target, [ball]
    yield 1, 1, [1, EIGHT]
    for _ in range(RANDOM_CASE_COUNT):
        reds = rng.sample(sorted(RED_BALLS), rng.randint(0, 7))
        legal_targets = reds or [EIGHT]
        # Each legal target has three times the probability of another ball.
        weighted_balls = [*legal_targets * 3, EIGHT, *rng.sample(sorted(YELLOW_BALLS), 2)]
        pocketed = rng.choices([CUE, *weighted_balls], k=rng.randint(0, 3))
        yield len(reds), rng.choice(weighted_balls), list(dict.fromkeys(pocketed))


def judge_foul_case(red_count: int, first_contact: int | None, pocketed: list[int]) -> Verdict:
    """Return the arcade referee's verdict on a case of the `is_foul` exercise."""
    # The reds in the case sort first, so that they are among the `red_count` on the table.
    reds = sorted(RED_BALLS, key=lambda ball: ball not in (first_contact, *pocketed))[:red_count]
    table = Table({ball: RACK[ball] for ball in (CUE, EIGHT, *reds, *YELLOW_BALLS)})
    return Game(table=table, group="red").judge(first_contact, pocketed)


def _solve_is_foul(red_count: int, first_contact: int | None, pocketed: list[int]) -> bool:
    legal_targets = RED_BALLS if red_count else {EIGHT}
    return not {first_contact, *pocketed} <= legal_targets


def _is_foul_assuming_reds_remain(
    _red_count: int, first_contact: int | None, pocketed: list[int]
) -> bool:
    return _solve_is_foul(1, first_contact, pocketed)


def _is_foul_allowing_no_contact(
    red_count: int, first_contact: int | None, pocketed: list[int]
) -> bool:
    if first_contact is None:
        first_contact = min(RED_BALLS) if red_count else EIGHT
    return _solve_is_foul(red_count, first_contact, pocketed)


def _make_foul_test(select_pocketed: Callable[[list[int]], Iterable[int]]) -> Function:
    """Return an `is_foul` that examines only the balls in `select_pocketed(pocketed)`."""
    return lambda red_count, first_contact, pocketed: _solve_is_foul(
        red_count, first_contact, list(select_pocketed(pocketed))
    )


def _format_is_foul_advice(red_count: int, first_contact: int | None, pocketed: list[int]) -> str:
    return f'The referee says "{judge_foul_case(red_count, first_contact, pocketed).reason}"'


IS_FOUL = Exercise(
    _solve_is_foul,
    _generate_is_foul_cases,
    success_message="You and the referee agree on every shot that was tried.",
    advice=_format_is_foul_advice,
    mistakes={
        "Look at every ball that dropped, not only the first.": (
            _make_foul_test(lambda pocketed: pocketed[:1])
        ),
        "Look at every ball that dropped, not only the last.": (
            _make_foul_test(lambda pocketed: pocketed[-1:])
        ),
        "With no reds left, the 8 is the ball to hit.": _is_foul_assuming_reds_remain,
        "Hitting nothing is a foul.": _is_foul_allowing_no_contact,
        "The cue ball going down is a foul.": (
            _make_foul_test(lambda pocketed: set(pocketed) - {CUE})
        ),
        "Under arcade rules, potting a yellow is a foul.": (
            _make_foul_test(lambda pocketed: set(pocketed) - YELLOW_BALLS)
        ),
        "You have it backward. Return True for a foul.": lambda *case: not _solve_is_foul(*case),
    },
)


def generate_dispute_tables(rng: Random) -> Iterator[Table]:
    """Yield an infinite sequence of tables on which a 1° sweep finds a disputed shot.

    A shot is disputed if it is a foul under the arcade rules, and legal under the casual rules.
    """
    while True:
        reds = rng.sample(sorted(RED_BALLS), 3)
        yellows = rng.sample(sorted(YELLOW_BALLS), 3)
        table = sample_table(rng, [CUE, EIGHT, *reds, *yellows])
        shots = simulate_many(table, np.arange(360), MAX_POWER)
        fouls = Game(table=table, group="red").judge_many(shots).map(lambda verdict: verdict.foul)
        if (fouls == Foul.WRONG_COLOR).sum() >= MIN_DISPUTED_SHOT_COUNT:
            yield table


def _find_dispute_error(table: Table, move: object) -> str | None:
    """Return the feedback on `move`, or None if it is a disputed shot on `table`."""
    if not isinstance(move, Move) or move != Move(move.angle, move.power):
        return "Return a pb.Move(angle, power)."
    arcade_verdict = Game("arcade", table=table, group="red").play(move)
    casual_verdict = Game("casual", table=table, group="red").play(move)
    if casual_verdict.foul:
        return f"That shot is a foul under both rule sets ({casual_verdict.foul.value})."
    if not arcade_verdict.foul:
        return "That shot is legal under both rule sets. A yellow has to drop."
    return None


def check_find_dispute(answer: Answer) -> str:
    """Judge the answer's moves under both rule sets, because a table has many correct moves."""
    for table in islice(generate_dispute_tables(Random(0)), DISPUTE_TABLE_COUNT):
        move = answer(table)
        if error := _find_dispute_error(table, move):
            message = f"{error} {answer.format_call((table,))} gave {format_value(move)}."
            raise WrongAnswerError(message, answer.last_output)
    return "Each of your shots hits a red first and drops a yellow: the one foul that they dispute."


# The checks of this lesson, by exercise name.
CHECKS: dict[str, Check] = {
    "running_count": RUNNING_COUNT,
    "is_foul": IS_FOUL,
    "find_dispute": check_find_dispute,
}
