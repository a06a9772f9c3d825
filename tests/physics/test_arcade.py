"""The arcade engine: collisions, pockets, events and batches."""

import itertools
import math
import signal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import poolbook as pb
from tests.physics import reference_arcade_engine
from tests.support.layouts import (
    assert_legal_centers,
    make_edge_case_table,
    make_random_table,
    stress_test_arcade,
)

SEEDS = st.integers(0, 2**32)
ANGLES = st.floats(0, 360)
POWERS = st.floats(0.01, 65)
RETENTION = 1 - 0.0208  # the fraction of speed that remains after a frame or a collision


def get_event_kinds(shot):
    return [event.kind for event in shot.events]


@pytest.mark.parametrize("seed", range(40))
def test_the_engine_agrees_with_a_small_step_reference(seed):
    rng = np.random.default_rng(seed)
    table = make_random_table(rng, range(rng.integers(2, 6)))
    dx, dy = np.subtract(table[1], table[0]) + rng.uniform(-30, 30, 2)
    angle = math.degrees(math.atan2(dy, dx))
    power = rng.uniform(10, 65)
    expected = reference_arcade_engine.simulate_shot(table, angle, power)
    shot = pb.simulate(table, angle, power)
    assert shot.first_contact == expected.first_contact
    assert shot.pocketed == expected.pocketed
    assert shot.frames == expected.frame_count
    centers = {ball: complex(*center) for ball, center in shot.after.items()}
    assert centers == pytest.approx(expected.centers, abs=0.01)


@pytest.mark.parametrize("power", range(1, 66))
def test_no_ball_tunnels_and_cuts_follow_the_line_of_centers(power):
    for offset in (-37.99, -30, -11, 0, 0.5, 19, 37):
        contact_dx = math.sqrt(38**2 - offset**2)
        table = pb.Table({0: (300, 300), 1: (300 + 9.7 * power**0.9 + contact_dx, 300 + offset)})
        contact = pb.simulate(table, 0, power).events[1]
        assert (contact.kind, contact.balls) == ("contact", (0, 1))
        vx, vy = contact.velocities_after[1]
        cut_angle = math.degrees(math.asin(offset / 38))
        assert math.degrees(math.atan2(vy, vx)) == pytest.approx(cut_angle, abs=0.001)


@pytest.mark.parametrize("x", [19, 693, 1367])
@pytest.mark.parametrize("y", [19, 692])
def test_a_ball_that_reaches_a_pocket_gap_is_pocketed_at_every_power(x, y):
    start = x + 20 * np.sign(693 - x), y + 20 * np.sign(355 - y)
    angle = math.degrees(math.atan2(y - start[1], x - start[0]))
    assert pb.simulate_many(pb.Table({0: start}), angle, range(1, 66)).pocketed[:, 0].all()


@pytest.mark.parametrize(
    ("x", "is_pocketed"),
    [(51, True), (51.01, False), (668.99, False), (669, True), (717, True), (717.01, False)],
)
def test_a_pocket_gap_includes_its_end_points(x, is_pocketed):
    assert (pb.simulate(pb.Table({0: (x, 100)}), 270, 5).pocketed == (0,)) == is_pocketed


@pytest.mark.parametrize(
    ("center", "normal_angle"),
    [((400, 19), 270), ((400, 692), 90), ((19, 300), 180), ((1367, 300), 0)],
)
def test_a_ball_frozen_to_a_cushion_bounces_only_if_aimed_into_it(center, normal_angle):
    table = pb.Table({0: center})
    shot = pb.simulate(table, normal_angle, 4)
    assert get_event_kinds(shot) == ["strike", "cushion", "stop"]
    assert math.dist(shot.after[0], center) == pytest.approx(pb.roll(4 * RETENTION).distance)
    for parallel_angle in (normal_angle - 90, normal_angle + 90, normal_angle + 36_090):
        assert get_event_kinds(pb.simulate(table, parallel_angle, 4)) == ["strike", "stop"]


@pytest.mark.parametrize(("x", "angle"), [(400, 0), (1000, 180), (1000, -180), (400, 360)])
@pytest.mark.parametrize("y", [19, 692])
def test_a_ball_along_a_long_cushion_passes_the_side_pocket(x, y, angle):
    pocket_event = pb.simulate(pb.Table({0: (x, y)}), angle, 65).events[1]
    assert pocket_event.kind == "pocket"
    assert pocket_event.positions[0] == pytest.approx((1367 if x == 400 else 19, y))


@pytest.mark.parametrize("gap", [0, 1e-12, 1e-6])
@pytest.mark.parametrize("y", [19, 300])
def test_a_frozen_row_transfers_the_momentum_to_its_last_ball(gap, y):
    table = pb.Table({ball: (100 + ball * (38 + gap), y) for ball in range(16)})
    shot = pb.simulate(table, 0, 10, pb.Physics(collision_loss=0))
    assert get_event_kinds(shot).count("contact") == 15
    assert shot.after[15][0] - table[15][0] == pytest.approx(pb.roll(10).distance, abs=1e-3)
    np.testing.assert_allclose(shot.after.array[:15], table.array[:15], atol=1e-3)


@pytest.mark.parametrize("angle", [90, 135, 180, 270])
def test_a_ball_moving_away_from_a_touching_ball_makes_no_contact(angle):
    shot = pb.simulate(pb.Table({0: (600, 350), 1: (638, 350)}), angle, 3)
    assert (shot.first_contact, shot.after[1]) == (None, (638, 350))


def test_passing_a_ball_at_exactly_one_diameter_is_a_miss():
    for angle, x in ((0, 700), (180, 500)):
        assert pb.simulate(pb.Table({0: (600, 350), 1: (x, 388)}), angle, 9).first_contact is None


@given(SEEDS, ANGLES | st.sampled_from(range(0, 360, 30)), POWERS)
def test_shots_terminate_lose_energy_and_have_no_overlap(seed, angle, power):
    shot = pb.simulate(make_edge_case_table(np.random.default_rng(seed)), angle, power)
    assert 1 <= shot.frames <= 342
    assert_legal_centers(shot.positions)
    np.testing.assert_allclose(shot.positions[-1], shot.after.array)
    np.testing.assert_array_equal(shot.positions[0], shot.before.array)
    for event in shot.events[1:]:
        assert np.square(event.velocities_after).sum() <= np.square(event.velocities_before).sum()
    # Use finite differences at a fixed fraction of every frame, where an event is unlikely.
    frames = np.arange(shot.frames) + 0.61803
    displacements = shot.positions_at(frames + 1e-6) - shot.positions_at(frames)
    energies = np.nansum((displacements / 1e-6) ** 2, axis=(1, 2))
    assert (np.diff(energies) <= 1e-6).all()


@given(SEEDS, POWERS)
def test_a_mirrored_table_gives_the_mirrored_result(seed, power):
    rng = np.random.default_rng(seed)
    table = make_random_table(rng, range(5))
    angle = rng.uniform(0, 360)
    shot = pb.simulate(table, angle, power)
    for scale, translation, mirrored_angle in (
        ((-1, 1), (1386, 0), 180 - angle),
        ((1, -1), (0, 711), -angle),
    ):
        mirrored_table = pb.Table(
            {ball: np.multiply(center, scale) + translation for ball, center in table.items()}
        )
        mirrored_shot = pb.simulate(mirrored_table, mirrored_angle, power)
        assert (mirrored_shot.first_contact, mirrored_shot.pocketed) == (
            shot.first_contact,
            shot.pocketed,
        )
        np.testing.assert_allclose(
            mirrored_shot.after.array, shot.after.array * scale + translation, atol=1e-4
        )


def test_edge_case_layouts_stay_legal_under_extreme_constants():
    assert stress_test_arcade(seed=0, table_count=100, shots_per_table=100) == 10_000


def test_events_have_exact_frames_and_velocities():
    shot = pb.simulate(pb.Table({0: (100, 300), 3: (148, 300)}), 0, 20)
    strike, contact, *_ = shot.events
    assert strike.frame == 0
    assert strike.velocities_before == ((0, 0),)
    assert strike.velocities_after == ((20, 0),)
    assert contact.frame == pytest.approx(10 / (20 * RETENTION))
    np.testing.assert_allclose(contact.velocities_before, [(20 * RETENTION, 0), (0, 0)])
    np.testing.assert_allclose(
        contact.velocities_after, [(0, 0), (20 * RETENTION * RETENTION, 0)], atol=1e-12
    )


def test_cushioned_counts_only_after_the_first_contact():
    table = pb.Table({0: (100, 300), 3: (400, 300)})
    assert pb.simulate(table, 180, 14).first_contact == 3
    assert pb.simulate(table, 180, 14).cushioned == ()
    assert pb.simulate(table, 0, 35).cushioned == (3,)


def test_a_shot_that_overflows_the_segment_buffer_records_every_event():
    shot = pb.simulate(pb.Table.rack(), 0.3, 65, pb.Physics(0.0003, 0))
    assert len(shot.events) > 256
    np.testing.assert_allclose(shot.positions[-1], shot.after.array)


def test_a_break_spreads_the_rack_and_pots_at_the_documented_rate():
    rack = pb.Table.rack()
    shots = pb.simulate_many(rack, np.linspace(-2, 2, 2001), 65)
    is_near_start = np.linalg.norm(shots.after - rack.array, axis=-1)[:, 1:] < 50
    assert is_near_start.sum(axis=1).mean() == pytest.approx(0.5, abs=0.1)
    assert shots.pocketed[:, 1:].any(axis=1).mean() == pytest.approx(0.3, abs=0.05)


def test_a_batch_equals_its_single_shots_across_chunks_and_threads():
    rack = pb.Table.rack()
    angles = np.linspace(-8, 8, 4000)
    powers = np.array([20, 65])
    shots = pb.simulate_many(rack, angles[:, None], powers)
    assert (shots.after.shape, len(shots)) == ((4000, 2, 16, 2), 8000)
    for row, column in itertools.product(range(0, 4000, 37), range(2)):
        shot = pb.simulate(rack, angles[row], powers[column])
        np.testing.assert_array_equal(shots.after[row, column], shot.after.array)
        assert shots.first_contact[row, column] == (shot.first_contact or -1)
        assert shots.pocket_order[row, column].tolist() == [*shot.pocketed, *[-1] * 16][:16]
        assert set(np.flatnonzero(shots.pocketed[row, column])) == set(shot.pocketed)
        assert tuple(np.flatnonzero(shots.cushioned[row, column])) == shot.cushioned


def test_empty_and_scalar_batches_can_be_judged():
    game = pb.Game()
    assert list(game.judge_many(pb.simulate_many(game.table, [], 10))) == []
    assert list(game.judge_many(pb.simulate_many(game.table, 0, 65))) == [game.shoot(0, 65)]


@pytest.fixture
def default_sigint_handler():
    """Restore Python's SIGINT handler, since a shell's background job ignores that signal."""
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous_handler)


@pytest.mark.usefixtures("default_sigint_handler")
@pytest.mark.parametrize("thread_count", [1, 2])
def test_an_interrupt_stops_a_batch_between_chunks(monkeypatch, thread_count):
    call_counter = itertools.count()
    run_engine = pb.Physics.run_engine

    def run_engine_with_interrupt(*arguments):
        if next(call_counter) == 5:
            signal.raise_signal(signal.SIGINT)
        run_engine(*arguments)

    monkeypatch.setattr(pb.Physics, "run_engine", run_engine_with_interrupt)
    monkeypatch.setattr("poolbook.physics.jit.THREAD_COUNT", thread_count)
    with pytest.raises(KeyboardInterrupt):  # this low friction gives over 20,000 chunks
        pb.simulate_many(pb.Table.rack(), np.zeros(1_000_000), 65, pb.Physics(0.0003))
    assert next(call_counter) < 500


@pytest.mark.parametrize("pocket", pb.POCKETS)
def test_a_shot_and_a_batch_report_the_pocket(pocket):
    row_name, column_name = pocket.split()
    x = {"left": 19, "middle": 693, "right": 1367}[column_name]
    y = {"bottom": 19, "top": 692}[row_name]
    table = pb.Table({0: (693, 355)})
    angle = math.degrees(math.atan2(y - 355, x - 693))
    assert pb.simulate(table, angle, 40).pockets == (pocket,)
    expected = [pb.POCKETS.index(pocket), *[-1] * 15]
    assert pb.simulate_many(table, [angle], 40).pockets.tolist() == [expected]


def test_rounding_leaves_no_ball_outside_the_cushions():
    table = pb.Table({0: (19, 600), 3: (19, 200), 8: (900, 400)})
    assert pb.simulate(table, 270, 20, pb.Physics(collision_loss=1)).after[0][0] == 19


def test_an_event_has_the_velocities_of_the_frame_that_contains_it():
    contact = pb.simulate(pb.Table({0: (300, 300), 3: (338, 300)}), 0, 10).events[1]
    assert (contact.frame, contact.velocities_before[0][0]) == (0, pytest.approx(9.792))
    stop = pb.simulate(pb.Table({0: (300, 300)}), 0, 5).events[-1]
    assert stop.velocities_before[0][0] == pytest.approx(5 * 0.9792**stop.frame)
    assert stop.velocities_after == ((0, 0),)
