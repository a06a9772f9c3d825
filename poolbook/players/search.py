"""The search of the easy, medium, hard and insane levels: hill climbing with random restarts.

Each try is either a random stroke or a perturbation of the best try so far. The levels differ only
in the number of tries.
"""

import math
from collections.abc import Iterator
from itertools import combinations, starmap
from typing import NamedTuple

import numpy as np

from ..game import Game, Move
from ..physics import MAX_POWER, simulate
from ..rules import Outcome, Verdict, judge_shot
from ..table import CUE, Point, Table
from .shot_analysis import add_call, is_foul_or_loss, predict_penalty

# The terms of a try's score, in points.
LEGAL = 5_000
PER_BALL = 2_000  # for each of the shooter's balls that a legal shot pots
WIN = 50_000
FOUL = -3_000
LOSS = -50_000
SPREAD_DIVISOR = 5_800  # px per point, for the sum of the distances between all pairs of balls

RESTART_EVERY = 10  # the interval between random strokes, in tries

# The maximum change of angle in degrees, by the verdict of the best try so far.
FOUL_ANGLE_RANGE = 180
LEGAL_ANGLE_RANGE = 10
POT_ANGLE_RANGE = 2
POWER_RANGE = 15  # the maximum change of power, in px/frame
MIN_PERTURBED_POWER = 10  # px/frame

BREAK_ANGLE_RANGE = 4  # degrees to either side of the front ball
BREAK_POWER_RANGE = 8  # px/frame below MAX_POWER
FALLBACK_BREAK_TRY_COUNT = 3 * RESTART_EVERY


class Try(NamedTuple):
    """One shot that the search simulated. `Computer.practice` returns a list of them.

    Attributes
    ----------
    angle : float
        Direction in degrees, counterclockwise from the +x axis, from 0 to 360.
    power : float
        Initial speed of the cue ball in px/frame, from 1 to 65.
    score : float
        Points, where higher is better. A legal shot scores `LEGAL`, plus `PER_BALL` for each of
        the shooter's balls potted, and a foul scores `FOUL`. A shot that ends the rack adds `WIN`
        or `LOSS`. The sum of the distances between all pairs of balls, in px, divided by 5,800 is
        added, unless the game's house rule makes the shot a foul or a loss.
    verdict : Verdict
        The referee's ruling, with any pot treated as called. If the game's house rule would make
        the shot a foul or a loss, it is that verdict instead.
    """

    angle: float
    power: float
    score: float
    verdict: Verdict


def compute_score(verdict: Verdict, final_table: Table) -> float:
    """Return the points for `verdict`, plus a small bonus for the distances between the balls."""
    points = FOUL if verdict.foul else LEGAL + PER_BALL * verdict.potted
    if verdict.winner is not None:
        points += LOSS if verdict.foul else WIN
    spread: float = sum(starmap(math.dist, combinations(final_table.values(), 2)))
    return points + spread / SPREAD_DIVISOR


def _perturb_stroke(best: Try, angle_sample: float, power_sample: float) -> tuple[float, float]:
    """Map samples from -1 to 1 to an (angle, power) near `best`, in a range set by its verdict."""
    if best.verdict.foul:
        angle_range = FOUL_ANGLE_RANGE
    elif best.verdict.potted:
        angle_range = POT_ANGLE_RANGE
    else:
        angle_range = LEGAL_ANGLE_RANGE
    angle = (best.angle + angle_sample * angle_range) % 360
    power = best.power + power_sample * POWER_RANGE
    return angle, min(max(power, MIN_PERTURBED_POWER), MAX_POWER)


def _make_random_stroke(angle_sample: float, power_sample: float) -> tuple[float, float]:
    """Map samples from -1 to 1 to any angle, and to a power from 1 to MAX_POWER."""
    return 180 * (angle_sample + 1), 1 + (MAX_POWER - 1) * (power_sample + 1) / 2


def _make_break_stroke(
    table: Table, angle_sample: float, power_sample: float, power_range: float = BREAK_POWER_RANGE
) -> tuple[float, float]:
    """Map samples from -1 to 1 to an angle near the front ball, and a power below MAX_POWER."""
    cue_x, cue_y = cue_center = table[CUE]
    object_centers = table.without(CUE).values()
    front_x, front_y = min(object_centers, key=lambda center: math.dist(center, cue_center))
    front_angle = math.degrees(math.atan2(front_y - cue_y, front_x - cue_x))
    angle = (front_angle + BREAK_ANGLE_RANGE * angle_sample) % 360
    return angle, MAX_POWER - power_range / 2 * (power_sample + 1)


def _make_move(game: Game, angle: float, power: float) -> Move:
    return add_call(game, Move(angle, power, game.legal_spot()))


def generate_tries(game: Game, try_count: int, rng: np.random.Generator) -> Iterator[Try]:
    """Yield `try_count` simulated shots. With ball in hand, the cue ball is at `default_spot`."""
    table = game.table.with_ball(CUE, default_spot(game)) if game.ball_in_hand else game.table
    situation = game.position.situation
    rules = game.as_if_called().rules
    verdict_cache: dict[Outcome, Verdict] = {}
    best: Try | None = None
    break_power_range: float = BREAK_POWER_RANGE
    samples = rng.uniform(-1, 1, (try_count, 2)).tolist()
    for index, (angle_sample, power_sample) in enumerate(samples):
        if best is None or index % RESTART_EVERY == 0 or (situation.is_break and best.verdict.foul):
            if situation.is_break:
                angle, power = _make_break_stroke(
                    table, angle_sample, power_sample, break_power_range
                )
            else:
                angle, power = _make_random_stroke(angle_sample, power_sample)
        else:
            angle, power = _perturb_stroke(best, angle_sample, power_sample)
        shot = simulate(table, angle, power, game.physics)
        outcome = Outcome.from_shot(shot)
        if outcome not in verdict_cache:
            verdict_cache[outcome] = judge_shot(rules, situation, outcome.to_evidence(None))
        verdict = verdict_cache[outcome]
        # A try that already loses is never chosen, and a rule may not expect such a shot.
        is_rule_consulted = game.house_rule and verdict.winner != 1 - game.player
        if is_rule_consulted and (penalty := predict_penalty(game, _make_move(game, angle, power))):
            yield Try(angle, power, FOUL if penalty.winner is None else FOUL + LOSS, penalty)
            break_power_range = MAX_POWER - 1  # the rule may forbid a hard break
            continue
        attempt = Try(angle, power, compute_score(verdict, shot.after), verdict)
        if best is None or attempt.score > best.score:
            best = attempt
        yield attempt


def search_move(game: Game, try_count: int, rng: np.random.Generator) -> Move:
    """Return the highest-scoring move of `try_count` tries, with a call if one is required."""
    best = max(generate_tries(game, try_count, rng), key=lambda attempt: attempt.score)
    return _make_move(game, best.angle, best.power)


def make_straight_break(game: Game, rng: np.random.Generator) -> Move:
    """Return a hard, full hit on the front ball, or the result of a search if that is a foul."""
    placement = game.legal_spot()
    angle, power = _make_break_stroke(game.position.prepare_shot(placement).table, 0, 0)
    move = Move(angle, power, placement)
    if is_foul_or_loss(game, move):
        return search_move(game, FALLBACK_BREAK_TRY_COUNT, rng)
    return move


def default_spot(game: Game) -> Point:
    """Return the point where the easy to insane levels place the cue ball with ball in hand.

    Parameters
    ----------
    game : Game
        The game whose current position is used.

    Returns
    -------
    tuple of float
        The (x, y) in px of the break spot, or of the nearest legal point if that is occupied.
    """
    return game.position.legal_spot()
