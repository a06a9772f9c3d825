"""A scripted player and seeded racks, for tests and benchmarks.

A player factory is a function that takes a random generator and returns a player.
"""

import cmath
import copy
import math
from itertools import product
from typing import NamedTuple

import numpy as np

import poolbook as pb
from poolbook.physics import MAX_POWER
from poolbook.players.noise import add_noise
from poolbook.players.shot_analysis import add_call, is_direct_pot
from poolbook.table import CUE, DIAMETER

SEED = 2027
MAX_SHOT_COUNT = 300  # a rack is abandoned after this many shots

# The scripted player's powers, in px/frame.
POT_POWERS = np.array([10, 14, 20, 28, 40, 55])
BREAK_POWER = 58
SAFETY_POWER = 28
POWER_MARGIN = 1.15  # multiplies a pot's power, so that a negative power error still pots
MIN_WIDTH_RATIO = 0.85  # a pot at least this wide, relative to the widest, is equally easy
PLACEMENT_DISTANCE = 100  # px from the object ball to the cue ball, with ball in hand


class PotWindow(NamedTuple):
    """A range of angles that make one pot: its width in degrees, and the move at its center."""

    width: float
    move: pb.Move


def find_longest_run(mask):
    """Return the length and the middle index of the longest run of True in `mask`."""
    starts, ends = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).T
    return max(zip(ends - starts, (starts + ends - 1) // 2, strict=True), default=(0, 0))


def find_pot_windows(game, placement, balls):
    """Yield a PotWindow for each ball, power and pocket at which a direct hit pots the ball."""
    table = game.position.prepare_shot(placement).table
    cue_center = complex(*table[CUE])
    game_without_calls = game.as_if_called()
    for ball in balls:
        distance, direction = cmath.polar(complex(*table[ball]) - cue_center)
        half_width = math.asin(min(DIAMETER / distance, 1))
        angles = np.degrees(direction + np.linspace(-half_width, half_width, 161))
        angle_step = angles[1] - angles[0]
        shots = pb.simulate_many(table, angles, POT_POWERS[:, None], game.physics)
        is_pot = game_without_calls.judge_many(shots).map(lambda verdict: verdict.potted > 0)
        pockets = np.where(is_pot & (shots.first_contact == ball), shots.pockets[..., ball], -1)
        for power, pocket_by_angle in zip(POT_POWERS, pockets, strict=True):
            for pocket in set(pocket_by_angle.tolist()) - {-1}:
                length, middle = find_longest_run(pocket_by_angle == pocket)
                yield PotWindow(length * angle_step, pb.Move(angles[middle], power, placement))


def find_ball_in_hand_windows(game):
    """Yield the PotWindows from each legal placement in line with a target and a pocket."""
    for ball, pocket in product(game.targets, game.physics.pockets):
        center = complex(*game.table[ball])
        mouth = complex(*np.mean(pocket.mouth, axis=0))
        point = center + PLACEMENT_DISTANCE * (center - mouth) / abs(center - mouth)
        placement = point.real, point.imag
        if game.position.can_place(placement):
            yield from find_pot_windows(game, placement, [ball])


def find_easiest_direct_pot(game):
    """Return the lowest-power move among the widest direct pots, or None if there is none.

    It uses none of the planner's code, so it is an independent reference for the levels.
    """
    windows = list(find_pot_windows(game, game.legal_spot(), game.targets))
    if game.ball_in_hand:
        windows += find_ball_in_hand_windows(game)
    windows.sort(key=lambda window: -window.width)
    max_width = next(
        (width for width, move in windows if is_direct_pot(game.position.shot(move))), math.inf
    )
    easiest_moves = (
        move
        for width, move in windows
        if width >= MIN_WIDTH_RATIO * max_width and is_direct_pot(game.position.shot(move))
    )
    return min(easiest_moves, key=lambda move: move.power, default=None)


def choose_scripted_move(game):
    """Return the easiest direct pot, ignoring position, or else the widest legal hit."""
    placement = game.legal_spot()
    if game.position.is_break:
        return pb.Move(0, BREAK_POWER, placement)
    if move := find_easiest_direct_pot(game):
        return add_call(game, copy.replace(move, power=min(move.power * POWER_MARGIN, MAX_POWER)))
    angles = np.arange(0, 360, 0.5)
    table = game.position.prepare_shot(placement).table
    verdicts = game.judge_many(pb.simulate_many(table, angles, SAFETY_POWER, game.physics))
    _, middle = find_longest_run(verdicts.map(lambda verdict: not verdict.foul))
    return pb.Move(angles[middle], SAFETY_POWER, placement)


def make_noisy_factory(player, *errors):
    """Return a player factory that adds noise to `player`, with `errors` as in `add_noise`."""

    def make_player(rng):
        return lambda game: add_noise(player(game), game.physics, rng, *errors)

    return make_player


def make_level_factory(level):
    """Return a player factory for a `Computer` of `level`."""
    return lambda rng: pb.Computer(level, int(rng.integers(2**62)))


def play_racks(first_factory, second_factory, rack_count, physics, rules="arcade", seed=SEED):
    """Yield a finished game for each rack, with alternating breaks.

    Unlike `pb.tournament`, this keeps the games, and allows different noise for each player.
    """
    for rack in range(rack_count):
        rng = np.random.default_rng([seed, rack])
        players = first_factory(rng), second_factory(rng)
        game = pb.Game(rules, physics, seed=rack)
        if rack % 2:
            game.new_rack()
        while game.winner is None and len(game.history) < MAX_SHOT_COUNT:
            game.play(players[game.player](game))
        yield game


def play_level_racks(first_level, second_level, *args, **kwargs):
    """Call `play_racks` with two built-in levels."""
    factories = make_level_factory(first_level), make_level_factory(second_level)
    return play_racks(*factories, *args, **kwargs)
