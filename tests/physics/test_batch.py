"""Random tables, and batches of shots from many tables."""

import pickle

import numpy as np
import pytest

import poolbook as pb
from tests.support.layouts import sample_spins

RACK = pb.Table.rack()
TABLES = np.array([pb.Table.random(8, seed).array for seed in range(40)])
for_each_model = pytest.mark.parametrize("physics", ["arcade", "cloth"])


@pytest.mark.parametrize("ball_count", range(2, 17))
def test_a_random_table_has_the_cue_ball_the_8_and_balanced_groups(ball_count):
    table = pb.Table.random(ball_count, seed=ball_count)
    red_count = sum(1 <= ball <= 7 for ball in table)
    yellow_count = sum(9 <= ball <= 15 for ball in table)
    assert (len(table), 0 in table, 8 in table) == (ball_count, True, True)
    assert red_count - yellow_count == ball_count % 2
    assert not table.in_jaws


def test_a_seed_or_a_generator_determines_a_random_table():
    assert pb.Table.random(seed=3) == pb.Table.random(8, np.random.default_rng(3))
    tables = {pb.Table.random(seed=seed) for seed in (3, 4, None, None)}
    assert len(tables) == 4


def test_a_table_from_an_array_is_a_copy():
    array = TABLES[0].copy()
    table = pb.Table(array)
    array[0] = np.nan
    assert table == pb.Table(TABLES[0].tolist()) == pb.Table.random(8, 0)


@for_each_model
def test_each_shot_of_a_batch_equals_the_single_shot(physics):
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 360, (3, 1))
    powers = rng.uniform(20, 65, 40)
    spins = sample_spins(rng, 40) if physics == "cloth" else np.zeros((40, 2))
    shots = pb.simulate_many(TABLES, angles, powers, physics, spins=spins)
    single_shots = [
        pb.simulate(pb.Table(table), angle, power, physics, spin=spin)
        for angle in angles[:, 0]
        for table, power, spin in zip(TABLES, powers, spins, strict=True)
    ]
    assert (len(shots), shots.before.shape) == (120, (3, 40, 16, 2))
    assert list(shots) == single_shots
    assert shots[47] == shots[1, 7] == shots[np.int64(-73)] == single_shots[47]
    assert shots[47].events == single_shots[47].events
    assert repr(shots[47]) == repr(single_shots[47])
    assert (
        list(shots[40:43]) == list(shots[1, :3]) == list(shots[[40, 41, 42]]) == single_shots[40:43]
    )
    assert list(shots[shots.pocketed.any(axis=-1)]) == [
        shot for shot in single_shots if shot.pocketed
    ]
    assert list(shots[..., 2]) == single_shots[2::40]
    assert list(pickle.loads(pickle.dumps(shots))) == single_shots


def test_shots_and_verdicts_have_the_same_indices():
    game = pb.Game()
    shots = pb.simulate_many(game.table, np.arange(0, 360, 7)[:, None], [20, 65])
    verdicts = game.judge_many(shots)
    for index in (0, 1, 51, (3, 1)):
        assert game.copy().shoot(shots[index].angle, shots[index].power) == verdicts[index]
    assert list(game.judge_many(shots[5:9])) == list(verdicts[5:9])
    assert pb.simulate_many(RACK, 0, 65)[0] == pb.simulate(RACK, 0, 65)


@for_each_model
def test_a_table_with_no_cue_ball_is_unchanged(physics):
    first_shots = pb.simulate_many(RACK, np.linspace(0, 360, 500), 65, physics)
    second_shots = pb.simulate_many(first_shots.after, 10, 40, physics)
    is_scratch = first_shots.pocketed[:, 0]
    assert 0 < is_scratch.sum() < 500
    np.testing.assert_array_equal(second_shots.after[is_scratch], first_shots.after[is_scratch])
    assert (second_shots.first_contact[is_scratch] == -1).all()
    assert not second_shots.pocketed[is_scratch].any()
    skipped_shot = second_shots[is_scratch][0]
    assert (skipped_shot.after, skipped_shot.events, skipped_shot.paths, skipped_shot.frames) == (
        skipped_shot.before,
        (),
        {},
        1,
    )
    assert "nan" not in skipped_shot._repr_svg_()
    with pytest.raises(pb.InvalidInputError, match=r"no first_impact.* no cue ball"):
        _ = skipped_shot.first_impact
    assert (
        pb.simulate_many(skipped_shot.before.array, 0, 9, physics)[0].after == skipped_shot.before
    )


def test_tables_may_be_a_list_a_single_array_or_empty():
    expected = pb.simulate_many(TABLES[:2], 30, 40).after
    for tables in ([pb.Table(TABLES[0]), pb.Table(TABLES[1])], TABLES[:2].tolist()):
        np.testing.assert_array_equal(pb.simulate_many(tables, 30, 40).after, expected)
    assert pb.simulate_many(RACK.array, [0, 1], 65).before == RACK
    empty = pb.simulate_many(TABLES[:0], 30, 40)
    nonempty = pb.simulate_many(TABLES, 30, 40)
    assert list(empty) == list(empty[:]) == list(nonempty[:0]) == list(nonempty[[]]) == []


def test_a_batch_copies_writable_tables():
    tables = TABLES.copy()
    shots = pb.simulate_many(tables, 30, 40)
    tables[:] = np.nan
    assert shots[3].before == pb.Table(TABLES[3])


def make_tables_with_center(center):
    """Return a copy of TABLES in which ball 8 of table 17 is at `center`."""
    tables = TABLES.copy()
    tables[17, 8] = center
    return tables


@pytest.mark.parametrize(
    ("center", "physics", "message"),
    [
        (TABLES[17, 0] + 1, "arcade", r"tables\[17\].*overlap ball 0"),
        ((0, 0), "cloth", r"tables\[17\], ball 8 cannot"),
        ((16, 16), "arcade", r"tables\[17\].*arcade physics has no"),
        ((99, np.nan), "arcade", r"tables\[17\].*finite"),
        ((np.inf, 99), "cloth", r"tables\[17\].*finite"),
    ],
)
def test_an_illegal_table_is_reported_with_its_index(center, physics, message):
    with pytest.raises(pb.InvalidInputError, match=message):
        pb.simulate_many(make_tables_with_center(center), 0, 9, physics)


def test_an_illegal_table_in_a_grid_is_reported_with_both_indices():
    tables = make_tables_with_center((0, 0)).reshape(4, 10, 16, 2)
    with pytest.raises(pb.InvalidInputError, match=r"tables\[1, 7\]"):
        pb.simulate_many(tables, 0, 9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.simulate_many(TABLES[:, :8], 0, 9), r"shape \(\.\.\., 16, 2\)"),
        (lambda: pb.simulate_many(TABLES, [0, 1, 2], 9), r"tables of shape \(40, 16, 2\)"),
        (lambda: pb.simulate_many(np.broadcast_to(TABLES, (10**6, 40, 16, 2)), 0, 9), "at most"),
        (lambda: pb.Game().judge_many(pb.simulate_many(TABLES, 0, 9)), "many tables"),
        (lambda: pb.Table(TABLES), r"shape \(16, 2\)"),
        (lambda: pb.Table(np.zeros((16, 2))), "ball 0 cannot be placed at"),
        (lambda: pb.Table.random(1), "from 2 to 16"),
        (lambda: pb.Table.random(seed=-1), "seed must be"),
    ],
)
def test_an_invalid_value_is_reported_with_its_cause(call, message):
    with pytest.raises(pb.InvalidInputError, match=message):
        call()


@pytest.mark.parametrize(
    ("tables", "message"), [(dict(RACK), "must be a Table"), ([RACK, TABLES], "equal length")]
)
def test_tables_of_the_wrong_type_are_reported_with_the_cause(tables, message):
    with pytest.raises(TypeError, match=message):
        pb.simulate_many(tables, 0, 9)


@pytest.mark.parametrize(
    ("index", "message"),
    [(2, "has no shot 2"), ((0, 1), r"has no shot \(0, 1\)"), ([[0], [0, 1]], "has no shot")],
)
def test_an_invalid_shot_index_is_reported(index, message):
    shots = pb.simulate_many(RACK, [0, 1], 9)
    with pytest.raises(IndexError, match=message):
        shots[index]
