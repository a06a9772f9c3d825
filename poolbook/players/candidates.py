"""Generation of the planner's candidate shots: direct pots, sweeps of angles, and mutations.

A candidate is an array row (angle, power, side spin, top spin, ball, pocket). The first four
columns are its stroke, and the last two are its intended pot. Powers and spins are rounded to the
steps of the table's sliders, so that a user can play a hint exactly.
"""

from itertools import islice

import numpy as np

from ..game import Game
from ..physics import Model, Shots, simulate_many
from ..rules import Verdict
from ..table import BOTTOM, CUE, HEAD_STRING, LEFT, POCKETS, RIGHT, TOP, FloatArray, Point, Table
from .noise import ANGLE, POWER, SPIN, TOP_SPIN, apply_errors
from .planner_config import PlannerConfig
from .pot_geometry import (
    compute_pot_lines,
    compute_pot_probabilities,
    find_direct_hit_angles,
    to_complex,
)
from .search import default_spot

# The columns of a candidate that follow those of its stroke.
BALL = TOP_SPIN + 1
POCKET = BALL + 1
COLUMN_COUNT = POCKET + 1
STROKE = slice(ANGLE, BALL)
NO_POT = (CUE, len(POCKETS))  # the BALL and POCKET of a candidate with no intended pot

AIM_SAMPLES = np.linspace(-1, 1, 19)  # the aims tried for a pot, as fractions of the aim range
MAX_THROW = np.radians(4)  # the most that friction deflects a ball from the line of centers
CUSHIONED_POT_WEIGHT = 0.02  # the weight of an aim that pots off a cushion, relative to a clean pot
MAX_PROBABILITY_RATIO = 3  # a pot this many times less probable than the best is not tried

SWEEP_STEP = 0.05  # degrees
# The score of a shot in a sweep, by its verdict. A legal shot with no pot scores 0.
SWEEP_POT_SCORE = 4
SWEEP_FOUL_SCORE = -1
SWEEP_LOSS_SCORE = -2
SWEEP_JITTER = 0.5  # the maximum random score that is added to break ties
NEIGHBOR_SHIFTS = (-2, -1, 1, 2)  # index offsets of the adjacent angles in a sweep

# Standard deviations of a mutation: degrees, then fractions of the power, side spin and top spin.
MUTATION_SIGMAS = (0.15, 0.1, 0.3, 0.3)

PLACEMENT_DISTANCES = (70, 130)  # px from the ghost ball to the cue ball
PLACEMENT_CUT_ANGLES = (-30, -12, 12, 30)  # degrees
RANDOM_PLACEMENT_COUNT = 100
PLACEMENT_JITTER = 0.02  # varies the choice among the placements whose probability is near 1


def simulate_strokes(table: Table, strokes: FloatArray, physics: Model) -> Shots:
    """Simulate each row of `strokes`, whose first columns are (angle, power, side, top)."""
    return simulate_many(
        table, strokes[..., ANGLE], strokes[..., POWER], physics, spins=strokes[..., SPIN]
    )


def _make_candidate_grid(angles: FloatArray, power_spins: FloatArray) -> FloatArray:
    """Return candidates with NO_POT, of shape (len(angles), len(power_spins), COLUMN_COUNT)."""
    candidates = np.empty((len(angles), len(power_spins), COLUMN_COUNT))
    candidates[..., ANGLE] = angles[:, None]
    candidates[..., POWER:BALL] = power_spins
    candidates[..., BALL:] = NO_POT
    return candidates


def make_pot_candidates(
    table: Table, ball: int, pocket_index: int, power_spins: FloatArray, physics: Model
) -> FloatArray:
    """Return a candidate for each (power, side, top) in `power_spins` that can make one pot.

    A range of aims is simulated with only the cue ball and `ball` on the table, which accounts for
    throw. A candidate's angle is the weighted mean of the aims that pot the ball.
    """
    cue_center, ball_center = to_complex(table.array[[CUE, ball]])
    lines = compute_pot_lines(ball_center, physics)
    ghost_ball = lines.ghost_ball[pocket_index]
    max_rotation = min(lines.window[pocket_index], 1) / 2 + MAX_THROW
    rotations = np.exp(1j * AIM_SAMPLES * max_rotation)
    aim_points = ball_center + (ghost_ball - ball_center) * rotations
    to_ghost_ball = ghost_ball - cue_center
    # Offsets from one base angle do not wrap around at 180 degrees, so they can be averaged.
    angle_offsets = np.angle((aim_points - cue_center) * np.conj(to_ghost_ball), deg=True)
    angles = np.angle(to_ghost_ball, deg=True) + angle_offsets

    grid = _make_candidate_grid(angles, power_spins)
    shots = simulate_strokes(Table({CUE: table[CUE], ball: table[ball]}), grid, physics)
    is_potted = shots.pockets[..., ball] == pocket_index
    weights = is_potted * np.where(shots.cushioned[..., ball], CUSHIONED_POT_WEIGHT, 1)
    can_pot = weights.any(axis=0)
    candidates: FloatArray = grid[0, can_pot]
    candidates[:, ANGLE] = angles @ weights[:, can_pot] / weights[:, can_pot].sum(axis=0)
    candidates[:, BALL:] = ball, pocket_index
    return candidates


def find_direct_pot_candidates(
    game: Game, table: Table, config: PlannerConfig, pot_count: int
) -> FloatArray:
    """Return the candidates for the `pot_count` most probable direct pots on `table`."""
    targets = list(game.targets)
    power_spins = config.make_power_spin_grid(game.physics)
    probabilities = compute_pot_probabilities(
        to_complex(table.array)[None], targets, game.physics, config.aim_error
    ).ravel()
    min_probability = probabilities.max() / MAX_PROBABILITY_RATIO
    batches = [np.empty((0, COLUMN_COUNT))]
    for pot_index in np.argsort(-probabilities)[:pot_count]:
        if probabilities[pot_index] > min_probability:
            target_index, pocket_index = divmod(int(pot_index), len(POCKETS))
            ball = targets[target_index]
            batches.append(
                make_pot_candidates(table, ball, pocket_index, power_spins, game.physics)
            )
    return np.concatenate(batches)


def _score_sweep_verdict(verdict: Verdict, config: PlannerConfig) -> int:
    if verdict.foul:
        return SWEEP_FOUL_SCORE if verdict.winner is None else SWEEP_LOSS_SCORE
    return SWEEP_POT_SCORE if verdict.potted and not config.direct_pots_only else 0


def find_sweep_candidates(
    game: Game,
    table: Table,
    config: PlannerConfig,
    rng: np.random.Generator,
    *,
    shot_count: int,
    direct_hits_only: bool,
) -> FloatArray:
    """Simulate about `shot_count` shots over a range of angles, and return the best tenth.

    A shot is scored by its verdict and by the verdicts at the adjacent angles, which favors shots
    that tolerate an aim error. With `direct_hits_only`, only angles that point at a target are
    tried.
    """
    power_spins = config.make_power_spin_grid(game.physics)
    power_spin_count = max(int(shot_count**0.5 / 4), 4)
    power_spins = power_spins[rng.permutation(len(power_spins))[:power_spin_count]]
    if direct_hits_only:
        angles = find_direct_hit_angles(to_complex(table.array), list(game.targets), SWEEP_STEP)
    else:
        angles = np.arange(0, 360, SWEEP_STEP)
    stride = max(len(angles) * len(power_spins) // shot_count, 1)
    grid = _make_candidate_grid(angles[rng.integers(stride) :: stride], power_spins)
    shots = simulate_strokes(table, grid, game.physics)

    scores = game.judge_many(shots).map(lambda verdict: _score_sweep_verdict(verdict, config))
    neighbor_sum = sum(np.roll(scores, shift, axis=0) for shift in NEIGHBOR_SHIFTS)
    neighbor_mean = neighbor_sum / len(NEIGHBOR_SHIFTS)
    jitter = rng.uniform(0, SWEEP_JITTER, scores.shape)
    smoothed_scores = scores + np.minimum(neighbor_mean, scores) + jitter

    if not config.direct_pots_only:
        for ball in game.targets:
            is_potted = shots.pocketed[..., ball]
            grid[is_potted, BALL] = ball
            grid[is_potted, POCKET] = shots.pockets[is_potted, ball]
    best_indices = np.argsort(-smoothed_scores, axis=None)[: shot_count // 10]
    candidates: FloatArray = grid.reshape(-1, COLUMN_COUNT)[best_indices]
    return candidates


def mutate_candidates(
    candidates: FloatArray, physics: Model, rng: np.random.Generator
) -> FloatArray:
    """Return `candidates` with random changes to their strokes, to sample between grid points."""
    mutations = rng.normal(0, MUTATION_SIGMAS, (len(candidates), len(MUTATION_SIGMAS)))
    # A relative change keeps the type of spin: a zero component stays zero, and draw stays draw.
    mutations[:, SPIN] *= candidates[:, SPIN]
    strokes = apply_errors(candidates[:, STROKE], mutations, physics)
    strokes[:, POWER] = strokes[:, POWER].round(1)
    # Truncation cannot exceed `physics.max_spin`, as rounding can. + 0.0 turns -0.0 into 0.0.
    strokes[:, SPIN] = np.trunc(100 * strokes[:, SPIN]) / 100 + 0.0
    return np.column_stack([strokes, candidates[:, BALL:]])


def find_cue_ball_placements(
    game: Game, config: PlannerConfig, rng: np.random.Generator
) -> list[Point]:
    """Return the `config.placement_count` legal placements with the most probable direct pots.

    The points tried are those close behind each ghost ball at a small cut angle, some random
    points, and the default spot.
    """
    centers = to_complex(game.table.array)
    targets = list(game.targets)
    lines = compute_pot_lines(centers[targets], game.physics)
    offsets = np.outer(PLACEMENT_DISTANCES, np.exp(1j * np.radians(PLACEMENT_CUT_ANGLES))).ravel()
    aligned_points = lines.ghost_ball[..., None] - lines.direction[..., None] * offsets
    random_x = rng.uniform(LEFT, HEAD_STRING if game.kitchen else RIGHT, RANDOM_PLACEMENT_COUNT)
    random_y = rng.uniform(BOTTOM, TOP, RANDOM_PLACEMENT_COUNT)
    points = [*aligned_points.flat, *(random_x + 1j * random_y), complex(*default_spot(game))]

    tables = np.tile(centers, (len(points), 1))
    tables[:, CUE] = points
    probabilities = compute_pot_probabilities(tables, targets, game.physics, config.aim_error)
    jitter = rng.uniform(0, PLACEMENT_JITTER, len(points))
    order = np.argsort(-probabilities.max(axis=(1, 2)) - jitter)
    placements = (
        (round(float(points[index].real), 1), round(float(points[index].imag), 1))
        for index in order
    )
    return list(islice(filter(game.position.can_place, placements), config.placement_count))
