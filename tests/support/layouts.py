"""Generators of test layouts, invariants of shots and positions, and stress tests of both."""

import contextlib
import math
from dataclasses import fields
from functools import partial
from pathlib import Path

import numpy as np

import poolbook as pb
from poolbook.physics.cloth.model import PARAMETER_RANGES
from poolbook.rules import PRESETS
from poolbook.table import get_placement_error, is_within_jaws, sample_free_points

# Centers in the arcade pocket gaps, and exactly at their ends.
POCKET_GAP_POINTS = [
    *((19, 19), (693, 19), (1367, 692)),
    *((51, 19), (19, 51), (669, 692), (717, 19), (1335, 692)),
]
MAX_SHOTS_PER_RACK = 5000  # a longer rack is assumed never to end


def sample_point(rng):
    """Return a uniformly random center within the cushions."""
    return rng.uniform(19, 1367), rng.uniform(19, 692)


def sample_jaw_point(rng):
    """Return a random center in a pocket's jaws, beyond the cushion line."""
    while True:
        points = rng.uniform(-20, 55, (50, 2)) + np.array([rng.choice([0, 675]), 0])
        jaw_points = points[is_within_jaws(points) & (points.min(axis=1) < 19)]
        if len(jaw_points) > 0:
            point = jaw_points[0]
            is_axis_mirrored = rng.integers(2, size=2)
            return tuple(np.where(is_axis_mirrored, (1386, 711) - point, point).tolist())


def sample_edge_case_point(rng, centers, allow_jaws):
    """Return a point on a cushion, at a pocket, or frozen to one of `centers`. It may overlap."""
    x, y = sample_point(rng)
    gap_point = POCKET_GAP_POINTS[rng.integers(len(POCKET_GAP_POINTS))]
    if allow_jaws and rng.random() < 0.3:
        point = sample_jaw_point(rng)
    else:
        point = [(x, 19), (1367, y), gap_point, (x, y)][rng.integers(4)]
    if centers and rng.random() < 0.7:
        x, y = list(centers.values())[rng.integers(len(centers))]
        radians = math.radians(30 * rng.integers(12))
        distance = 38 + rng.choice([0, 0, 1e-12, 1e-6, 0.01])
        point = x + distance * math.cos(radians), y + distance * math.sin(radians)
    return point


def sample_spins(rng, count):
    """Return `count` tip offsets (side, top), about half of them at the maximum of 0.5 radii."""
    lengths = 0.5 * np.where(rng.integers(2, size=count), 1, rng.random(count))
    degrees = rng.choice([15, 1.37], count) * rng.integers(263, size=count)
    spins = lengths * np.exp(1j * np.radians(degrees))
    return spins.view(float).reshape(-1, 2)


def sample_extreme_powers(rng, count):
    return rng.choice([65, 65, 30, 5, 0.05, 1e-9], count)


def make_random_table(rng, balls):
    """Return a table with each ball number of `balls` at a uniformly random center."""
    return pb.Table(sample_free_points(balls, partial(sample_point, rng)))


def make_edge_case_table(rng, allow_jaws=False):
    """Return a table with balls frozen to each other, on cushions, at pockets, or in the jaws."""
    centers = {}
    object_balls = rng.permutation(15)[: rng.integers(1, 16)] + 1
    for ball in [0, *object_balls]:
        while ball not in centers:
            point = sample_edge_case_point(rng, centers, allow_jaws)
            if get_placement_error(point, centers, allow_jaws=allow_jaws) is None:
                centers[ball] = point
    return pb.Table(centers)


def make_frozen_cluster_table(rng):
    """Return a row or a triangle of touching balls, against a cushion or in a pocket's jaws."""
    triangle = [
        row * 3**0.5 / 2 + 1j * (column - row / 2) for row in range(5) for column in range(row + 1)
    ]
    while True:
        rotation = np.exp(1j * math.radians(15 * rng.integers(24)))
        is_row = rng.integers(2)
        # The centers as complex numbers, in ball diameters.
        offsets = np.arange(rng.integers(2, 17)) + 0j if is_row else np.array([-1, *triangle])
        centers = (38 * rotation * (offsets - offsets[-1])).view(float).reshape(-1, 2)
        if rng.integers(2):
            centers += sample_jaw_point(rng)
        else:
            centers += (19 + rng.choice([0, rng.uniform(0, 1000)]), 19) - centers.min(axis=0)
        with contextlib.suppress(pb.InvalidInputError):
            return pb.Table(dict(enumerate(centers)))


def make_wedged_row_table(rng):
    """Return a row that spans a corner between two jaws or cushions, and a cue ball behind it."""
    ball_count = rng.integers(2, 8)
    row = 38 * (np.arange(ball_count) - (ball_count - 1) / 2)[:, None] * np.array([1, -1]) / 2**0.5
    # Bisect for the smallest diagonal offset from the corner at which the row is legal.
    illegal_offset, legal_offset = 20, 500
    for _ in range(60):
        offset = (legal_offset + illegal_offset) / 2
        if any(get_placement_error(center, {}, allow_jaws=True) for center in row + offset):
            illegal_offset = offset
        else:
            legal_offset = offset
    row += legal_offset + rng.choice([1e-9, 1e-6, 1e-3, 1])
    cue_ball_center = row[: ball_count // 2 + 1][-2:].mean(axis=0) + rng.choice([28, 100])
    return pb.Table(dict(enumerate([cue_ball_center, *row])))


def make_cloth_edge_case_table(rng):
    factories = [
        partial(make_edge_case_table, allow_jaws=True),
        make_frozen_cluster_table,
        make_wedged_row_table,
    ]
    make_table = rng.choice(factories, p=[0.45, 0.45, 0.1])
    return make_table(rng)


def make_extreme_physics(rng):
    return pb.Physics(
        friction=rng.choice([0.0208, 0.0208, 0.0006, 0.005, 0.5, 0.999]),
        collision_loss=rng.choice([0.0208, 0, 1e-9, 0.5, 0.999, 1]),
        stop_speed=rng.choice([0.05, 0.05, 1e-6, 5, 65]),
    )


def make_extreme_cloth(rng):
    """Return a Cloth in which each constant is its minimum, its maximum or its default."""
    constants = {
        name: rng.choice([*bounds, getattr(pb.Cloth, name)])
        for name, bounds in PARAMETER_RANGES.items()
    }
    return pb.Cloth(**constants) if rng.integers(3) else pb.Cloth()


def make_random_rules(rng):
    return pb.Rules(*rng.integers(2, size=len(fields(pb.Rules))).astype(bool))


def choose_random_move(rng, game):
    spin = tuple(sample_spins(rng, 1)[0]) if game.physics.max_spin else (0, 0)
    return pb.Move(rng.uniform(0, 360), rng.uniform(1, 65), game.legal_spot(), spin)


def assert_legal_centers(centers, allow_jaws=False):
    """Assert that no ball of the (n, 16, 2) array `centers` is out of bounds or overlaps another.

    A ball that is off the table passes, because every comparison with NaN is false.
    """
    x, y = centers[..., 0], centers[..., 1]
    is_out_of_bounds = (x < 19 - 1e-6) | (x > 1367 + 1e-6) | (y < 19 - 1e-6) | (y > 692 + 1e-6)
    if allow_jaws:
        assert is_within_jaws(centers[is_out_of_bounds]).all()
    else:
        assert not is_out_of_bounds.any()
    balls_a, balls_b = np.triu_indices(16, 1)
    distances = np.hypot(x[:, balls_a] - x[:, balls_b], y[:, balls_a] - y[:, balls_b])
    assert not (distances < 38 - 1e-6).any()


def assert_legal_position(game):
    assert pb.Table(dict(game.table)) == game.table
    assert game.groups in [(None, None), ("red", "yellow"), ("yellow", "red")]
    assert game.ball_in_hand or not game.kitchen
    if game.winner is None:
        assert 8 in game.table
        assert 0 in game.table or game.ball_in_hand
        assert set(game.targets) <= set(game.table)
    else:
        assert not game.ball_in_hand


def stress_test_arcade(seed, table_count, shots_per_table):
    """Check arcade shots from edge-case layouts under extreme constants. Return the shot count."""
    rng = np.random.default_rng(seed)
    for _ in range(table_count):
        table = make_edge_case_table(rng)
        physics = make_extreme_physics(rng)
        aligned_angles = 15.0 * rng.integers(-24, 48, shots_per_table)
        is_aligned = rng.random(shots_per_table) < 0.5
        angles = np.where(is_aligned, aligned_angles, rng.uniform(0, 360, shots_per_table))
        powers = sample_extreme_powers(rng, shots_per_table)
        shots = pb.simulate_many(table, angles, powers, physics)
        assert_legal_centers(shots.after)
        assert (shots.pocketed.sum(axis=1) == (shots.pocket_order >= 0).sum(axis=1)).all()
        assert_legal_centers(pb.simulate(table, angles[0], 65, physics).positions[:300])
    return table_count * shots_per_table


def stress_test_cloth(seed, table_count, shots_per_table):
    """Check cloth shots from edge-case layouts under extreme constants. Return the shot count."""
    rng = np.random.default_rng(seed)
    for _ in range(table_count):
        table = make_cloth_edge_case_table(rng)
        cloth = make_extreme_cloth(rng)
        spins = sample_spins(rng, shots_per_table)
        aligned_angles = 15.0 * rng.integers(-24, 48, shots_per_table)
        uniform_angles = rng.uniform(0, 360, shots_per_table)
        angles = np.where(rng.random(shots_per_table) < 0.5, aligned_angles, uniform_angles)
        powers = sample_extreme_powers(rng, shots_per_table)
        shots = pb.simulate_many(table, angles, powers, cloth, spins=spins)
        assert_legal_centers(shots.after, allow_jaws=True)
        is_removed = np.isnan(shots.after[..., 0]) & ~np.isnan(table.array[:, 0])
        assert (is_removed == shots.pocketed).all()
        assert (is_removed == (shots.pockets >= 0)).all()
        shot = shots[0]
        assert pb.Table(dict(shot.after)) == shot.after  # the constructor validates every center
        frames = np.linspace(0, 1, 200) ** 3 * shot.frames
        assert_legal_centers(shot.positions_at(frames), allow_jaws=True)
    return table_count * shots_per_table


def assert_save_round_trips(game, path):
    game.save(path)
    assert list(pb.Game.load(path).history) == list(game.history)
    path.unlink()


def stress_test_rules(
    seed,
    racks,
    levels=("easy", "medium", "hard"),
    physics="arcade",
    save_directory=None,
    rules=None,
):
    """Play racks of random and computer moves, checking every position. Return the shot count.

    By default the rules cycle through the presets and a random rule set. With `save_directory`,
    each rack is also saved there and loaded again.
    """
    rng = np.random.default_rng(seed)
    shot_count = 0
    for rack_index in range(racks):
        rack_rules = rules or [*PRESETS, make_random_rules(rng)][rack_index % (len(PRESETS) + 1)]
        game = pb.Game(rack_rules, physics, seed=rack_index)
        computer = pb.Computer(str(rng.choice(levels)), seed + rack_index)
        random_move_probability = rng.choice([0.2, 0.7, 1])
        while game.winner is None:
            is_computer_move = rng.random() > random_move_probability
            game.play(computer(game) if is_computer_move else choose_random_move(rng, game))
            assert_legal_position(game)
            shot_count += 1
            assert len(game.history) < MAX_SHOTS_PER_RACK
        assert sum(game.score) == 1
        if save_directory:
            assert_save_round_trips(game, Path(save_directory, "rack.json"))
    return shot_count
