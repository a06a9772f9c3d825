"""The exercises of the lesson "Is more guessing smarter?"."""

import copy
from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

import numpy as np

from ...contests.conditions import DEFAULT_MOVE_TIMEOUT, DEFAULT_NOISE
from ...contests.remote_player import FIRST_MOVE_EXTRA_TIME
from ...contests.tournament import tournament
from ...errors import InvalidInputError
from ...game import Game, Move, Player
from ...physics import Shots, compile_all, simulate_many
from ...players.search import FOUL, LEGAL, LOSS, PER_BALL, WIN
from ...rules import Verdict
from ...table import CUE, EIGHT, GROUPS, RACK, FloatArray, Table
from ..checking.exercise import Check, Exercise
from ..checking.formatting import format_value
from ..checking.runner import Answer, CallFailedError, Case, WrongAnswerError
from .inputs import sample_table

# `my_player` must win at least MIN_WIN_COUNT of RACK_COUNT racks against the level "medium".
RACK_COUNT = 20
MIN_WIN_COUNT = 17


def _generate_points_cases(_rng: Random) -> Iterator[Case]:
    """Yield every type of verdict, once with each player as the shooter."""
    reds = sorted(GROUPS["red"])
    full_game = Game(table=Table.rack(), group="red")
    verdicts = [full_game.judge(1, reds[:count]) for count in range(len(reds) + 1)]
    fouls: list[tuple[int | None, list[int]]] = [
        (1, [CUE]),
        (None, []),
        (9, [1]),
        (1, [1, 9]),
        (1, [EIGHT]),
    ]
    verdicts += [full_game.judge(first_contact, pocketed) for first_contact, pocketed in fouls]

    table_without_reds = Table({ball: RACK[ball] for ball in RACK if ball not in reds})
    endgame = Game(table=table_without_reds, group="red")
    verdicts += [endgame.judge(EIGHT, pocketed) for pocketed in ([], [EIGHT], [CUE], [EIGHT, CUE])]

    for verdict in verdicts:
        yield (verdict,)
        yield (_swap_players(verdict),)


def _swap_players(verdict: Verdict) -> Verdict:
    if verdict.winner is None:
        return copy.replace(verdict, next_player=int(not verdict.next_player))
    return copy.replace(verdict, winner=1 - verdict.winner)


def _solve_points(
    verdict: Verdict, ball_points: int = PER_BALL, win_points: int = WIN, loss_points: int = LOSS
) -> int:
    shot_points = FOUL if verdict.foul else LEGAL + ball_points * verdict.potted
    if verdict.winner is None:
        return shot_points
    return shot_points + (loss_points if verdict.foul else win_points)


def _score_assuming_player_0_shoots(verdict: Verdict) -> int:
    rack_points = WIN if verdict.winner == 0 else LOSS
    return _solve_points(verdict, win_points=rack_points, loss_points=rack_points)


def _score_final_shot_without_shot_points(verdict: Verdict) -> int:
    if verdict.winner is None:
        return _solve_points(verdict)
    return LOSS if verdict.foul else WIN


POINTS = Exercise(
    _solve_points,
    _generate_points_cases,
    success_message="That is all that these players know about pool.",
    advice="Score the foul or the legal shot first, then add the win or the loss.",
    mistakes={
        "Add the points for the balls potted.": partial(_solve_points, ball_points=0),
        "Each ball potted earns points, not just the first.": (
            lambda verdict: _solve_points(copy.replace(verdict, potted=min(verdict.potted, 1)))
        ),
        "You miss a rack won by player 0. A winner of 0 counts as false: test `is not None`.": (
            lambda verdict: _solve_points(copy.replace(verdict, winner=verdict.winner or None))
        ),
        "The shooter may be either player. A rack is lost if it ends on a foul.": (
            _score_assuming_player_0_shoots
        ),
        "Add the points for winning or losing the rack.": (
            partial(_solve_points, win_points=0, loss_points=0)
        ),
        "A rack that ends on a foul is lost, not won.": partial(_solve_points, loss_points=WIN),
        "The points for a win or a loss come on top of the others.": (
            _score_final_shot_without_shot_points
        ),
        "A foul does not earn the points for a legal shot.": (
            lambda verdict: _solve_points(verdict) + (LEGAL if verdict.foul else 0)
        ),
    },
)


def _simulate_with_aim_errors(game: Game, move: Move, aim_errors: FloatArray) -> Shots:
    """Simulate `move` once for each of `aim_errors`, which are in degrees."""
    table = game.table if move.place is None else game.table.with_ball(CUE, move.place)
    return simulate_many(table, move.angle + aim_errors, move.power)


def _count_potted_balls(game: Game, move: Move, aim_errors: FloatArray) -> FloatArray:
    """Return the number of legally potted balls for each of `aim_errors`."""
    shots = _simulate_with_aim_errors(game, move, aim_errors)
    return game.judge_many(shots).map(lambda verdict: verdict.potted)


def _generate_pot_chance_cases(rng: Random, ball_in_hand: bool = False) -> Iterator[Case]:
    tables_per_group = 1 if ball_in_hand else 6
    for group in ["red", "yellow"] * tables_per_group:
        table = sample_table(rng, [CUE, EIGHT, *rng.sample(sorted(GROUPS[group]), 5)])
        power = rng.randint(40, 65)
        placement = None
        if ball_in_hand:
            placement = table[CUE]
            table = table.without(CUE)
        game = Game(table=table, group=group, ball_in_hand=ball_in_hand)
        for angles in _group_angles_by_outcome(game, Move(0, power, placement)):
            for angle in rng.choices(angles or [0], k=4):
                aim_errors = [rng.randint(-30, 30) / 100 for _ in range(rng.randint(0, 7))]
                yield game, Move(angle, power, placement), np.array([0, *aim_errors], float)


def _group_angles_by_outcome(game: Game, move: Move) -> list[list[float]]:
    """Return the aim offsets that pot one ball, pot several, pocket none, and pocket on a foul."""
    angles = np.arange(3600) / 10
    potted_counts = _count_potted_balls(game, move, angles)
    is_any_pocketed = _simulate_with_aim_errors(game, move, angles).pocketed.any(axis=1)
    masks = [
        potted_counts == 1,
        potted_counts > 1,
        ~is_any_pocketed,
        is_any_pocketed & (potted_counts == 0),
    ]
    return [angles[mask].tolist() for mask in masks]


def _solve_pot_chance(game: Game, move: Move, aim_errors: FloatArray) -> float:
    return float((_count_potted_balls(game, move, aim_errors) > 0).mean())


def _compute_pot_probability_without_errors(
    game: Game, move: Move, aim_errors: FloatArray
) -> float:
    return _solve_pot_chance(game, move, np.zeros_like(aim_errors))


POT_CHANCE_ON_TABLE = Exercise(
    _solve_pot_chance,
    _generate_pot_chance_cases,
    success_message="A player that ranks its shots by this number prefers the forgiving ones.",
    advice="Play the move once for each error, and find the share with potted above 0.",
    mistakes={
        "That is a count. Divide it by the number of errors.": (
            lambda *case: (_count_potted_balls(*case) > 0).sum()
        ),
        "Give a share from 0 to 1, not a percentage.": lambda *case: 100 * _solve_pot_chance(*case),
        "You count a shot twice if it pots two balls. Ask whether potted is above 0.": (
            lambda *case: _count_potted_balls(*case).mean()
        ),
        "A shot that pots two balls counts too. Ask whether potted is above 0.": (
            lambda *case: (_count_potted_balls(*case) == 1).mean()
        ),
        "A ball that drops on a foul does not count. Ask the verdict: use its potted.": (
            lambda *case: _simulate_with_aim_errors(*case).pocketed.any(axis=1).mean()
        ),
        "Your hand never shakes. Add each error to the move's angle.": (
            _compute_pot_probability_without_errors
        ),
    },
)
POT_CHANCE_IN_HAND = copy.replace(
    POT_CHANCE_ON_TABLE, generate_cases=partial(_generate_pot_chance_cases, ball_in_hand=True)
)


def check_pot_chance(answer: Answer) -> str:
    """Check `pot_chance`. An answer that fails only with ball in hand passes with a warning."""
    POT_CHANCE_ON_TABLE(answer)
    try:
        return POT_CHANCE_IN_HAND(answer)
    except WrongAnswerError:
        return (
            "It does not yet work with ball in hand, which a player that uses it will meet. "
            "If move.place is not None, shoot on game.table.with_ball(0, move.place)."
        )


def _request_move(answer: Answer, game: Game, extra_time: float = 0) -> Any:
    """Return the result of `answer` for `game`, within a league's timeout plus `extra_time`."""
    advice = (
        f"A move must fit in {DEFAULT_MOVE_TIMEOUT} s, which a league allows. "
        "Can every loop in it end, and soon enough?"
    )
    return answer.call_with_timeout((game,), DEFAULT_MOVE_TIMEOUT + extra_time, advice)


def _validate_player_moves(answer: Answer) -> None:
    """Raise `WrongAnswerError` unless `answer` returns a move at a break and with ball in hand."""
    table = sample_table(Random(0), [3, 5, EIGHT, 11])
    for game in Game(), Game(table=table, group="red", ball_in_hand=True):
        move = _request_move(answer, game, FIRST_MOVE_EXTRA_TIME)
        if not isinstance(move, Move):
            message = f"Return a pb.Move(angle, power, place), not {format_value(move)}."
            raise WrongAnswerError(message, answer.last_output)
        if game.ball_in_hand and move.place is None:
            raise WrongAnswerError("With ball in hand, your Move needs a place for the cue ball.")


def _make_timed_player(answer: Answer) -> Player:
    """Return a player that calls `answer`, and raises `InvalidInputError` if the call fails."""

    def choose_move(game: Game) -> Move:
        try:
            move: Move = _request_move(answer, game)
        except CallFailedError as error:  # the tournament adds the name and the position
            raise InvalidInputError(f"it {error.failure}") from error
        return move

    choose_move.__name__ = answer.__name__  # the tournament's errors name the player
    return choose_move


def check_my_player(answer: Answer) -> str:
    """Check `my_player` by its result in a tournament, because it has no unique correct move."""
    compile_all()  # as a league does, so that compilation counts against no move
    _validate_player_moves(answer)
    player = _make_timed_player(answer)
    try:
        standings = tournament(player, "medium", RACK_COUNT, **DEFAULT_NOISE, progress=False)
    except InvalidInputError as error:  # the player raised, or returned an illegal move
        raise WrongAnswerError(str(error), answer.last_output) from error
    win_count = standings.wins[0]
    summary = f"Your player won {win_count} of {RACK_COUNT} racks against medium"
    if win_count < MIN_WIN_COUNT:
        raise WrongAnswerError(
            f"{summary}, and needs {MIN_WIN_COUNT}. "
            f"It pots on {standings.pot_rates[0]:.0%} of its shots, "
            f"and fouls on {standings.foul_rates[0]:.0%}. Look for a pot with room for error."
        )
    return f"{summary}."


# The checks of this lesson, by exercise name.
CHECKS: dict[str, Check] = {
    "points": POINTS,
    "pot_chance": check_pot_chance,
    "my_player": check_my_player,
}
