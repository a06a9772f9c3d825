"""The cloth engine, compared with pooltool, a reference engine and textbook results."""

import copy
import csv
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import poolbook as pb
from poolbook.table import get_placement_error, is_within_cushions, is_within_jaws
from tests.physics import reference_cloth_engine
from tests.support.layouts import (
    assert_legal_centers,
    make_cloth_edge_case_table,
    make_extreme_cloth,
    make_random_table,
    sample_spins,
    stress_test_cloth,
    stress_test_rules,
)
from tests.support.paths import FIXTURES

IDEAL_CLOTH = pb.Cloth(throw=0, ball_restitution=1)
CUE_BALL_ONLY = pb.Table({0: (100, 355.5)})
BALL_IN_JAWS = pb.Table({0: (300, 300), 3: (16, 16), 8: (900, 400)})
SEEDS = st.integers(0, 2**32)
REFERENCE_SEEDS = range(24)

# The final centers from pooltool 0.6.0, by Evan Kiefl, with its impulse cushion model and our
# constants. These shots avoid the pockets, whose geometry differs in pooltool.
POOLTOOL_ROWS = list(
    csv.DictReader((FIXTURES / "pooltool-shots.csv").read_text("utf-8").splitlines())
)


def get_event_kinds(shot):
    return [event.kind for event in shot.events]


def find_first_event(shot, kind, ball=0):
    return next(event for event in shot.events if event.kind == kind and ball in event.balls)


def compute_angle(vector):
    """Return the direction of `vector` in degrees."""
    x, y = vector
    return math.degrees(math.atan2(y, x))


def parse_points(text):
    """Return the points of a string such as "1:2 3:4"."""
    return [tuple(map(float, point.split(":"))) for point in text.split()]


@pytest.mark.parametrize("row", POOLTOOL_ROWS, ids=lambda row: row["angle"])
def test_the_final_centers_agree_with_pooltool(row):
    table = pb.Table(dict(enumerate(parse_points(row["balls"]))))
    spin = float(row["side"]), float(row["top"])
    shot = pb.simulate(table, float(row["angle"]), float(row["power"]), "cloth", spin=spin)
    expected_centers = parse_points(row["after"])
    assert max(map(math.dist, shot.after.values(), expected_centers, strict=True)) < 0.25
    assert get_event_kinds(shot).count("contact") == int(row["contacts"])
    assert get_event_kinds(shot).count("cushion") == int(row["cushions"])


def simulate_random_shot(seed):
    """Return a shot that is aimed at a pocket's mouth for an odd `seed`, or else at ball 1."""
    rng = np.random.default_rng(seed)
    table = make_random_table(rng, range(rng.integers(2, 5)))
    target = pb.Cloth.pockets[rng.integers(6)].mouth[rng.integers(2)] if seed % 2 else table[1]
    angle = compute_angle(np.subtract(target, table[0]) + rng.uniform(-15, 15, 2))
    cloth = pb.Cloth(rolling=0.03) if seed % 4 < 2 else pb.Cloth(0.3, 0.02, 20, 0.9, 2, 0.7, 0.3)
    power = rng.uniform(12, 30)
    return pb.simulate(table, angle, power, cloth, spin=tuple(sample_spins(rng, 1)[0]))


@pytest.mark.parametrize("seed", REFERENCE_SEEDS)
def test_the_engine_agrees_with_a_small_step_reference(seed):
    shot = simulate_random_shot(seed)
    expected_centers, expected_pocketed = reference_cloth_engine.simulate_shot(
        shot.before, shot.angle, shot.power, shot.spin, shot.physics
    )
    assert list(zip(shot.pocketed, shot.pockets, strict=True)) == expected_pocketed
    centers = {ball: complex(*center) for ball, center in shot.after.items()}
    assert centers == pytest.approx(expected_centers, abs=0.05)


def test_the_reference_shots_include_pocketed_balls_and_jaw_bounces():
    shots = list(map(simulate_random_shot, REFERENCE_SEEDS))
    bounce_centers = [
        event.positions[0] for shot in shots for event in shot.events if event.kind == "cushion"
    ]
    assert sum(len(shot.pocketed) for shot in shots) >= 5
    assert sum(bool(get_placement_error(center, {})) for center in bounce_centers) >= 5


@pytest.mark.parametrize("power", [1, 7, 20])
def test_a_center_hit_starts_rolling_at_five_sevenths_of_its_speed(power):
    roll = pb.simulate(CUE_BALL_ONLY, 0, power, "cloth").events[1]
    assert (roll.kind, roll.velocities_after[0]) == ("roll", pytest.approx((5 / 7 * power, 0)))
    assert roll.frame == pytest.approx(power / (3.5 * 0.2 * 1.8119), rel=1e-4)


@pytest.mark.parametrize("angle", [0, 17, 333.3])
def test_top_spin_of_two_fifths_never_slides(angle):
    shot = pb.simulate(CUE_BALL_ONLY, angle, 4, "cloth", spin=(0, 0.4))
    assert get_event_kinds(shot) == ["strike", "stop"]
    roll_velocities = shot.spins[:, 0, [1, 0]] * (1, -1) * 19 / 60
    np.testing.assert_allclose(roll_velocities, shot.velocities[:, 0], atol=1e-12)


def simulate_cut(cut_angle, top, cloth=IDEAL_CLOTH, side=0, approach_distance=0):
    """Return a shot along +x whose contact, at x = 500, cuts ball 1 by `cut_angle` degrees."""
    offset = 38 * np.exp(1j * math.radians(cut_angle))
    table = pb.Table({0: (500 - approach_distance, 355), 1: (500 + offset.real, 355 + offset.imag)})
    return pb.simulate(table, 0, 8, cloth, spin=(side, top))


@pytest.mark.parametrize("cut_angle", [10, 30, 45, 70])
def test_a_stunned_cue_ball_leaves_at_a_right_angle(cut_angle):
    shot = simulate_cut(cut_angle, top=0)
    cue_ball_angle, object_ball_angle = (
        compute_angle(find_first_event(shot, "roll", ball).velocities_after[0]) for ball in (0, 1)
    )
    assert object_ball_angle == pytest.approx(cut_angle, abs=1e-4)
    assert object_ball_angle - cue_ball_angle == pytest.approx(90, abs=1e-4)


def test_a_rolling_half_ball_hit_deflects_the_cue_ball_by_33_7_degrees():
    shot = simulate_cut(30, top=0.4, approach_distance=100)
    final_velocity = find_first_event(shot, "roll").velocities_after[0]
    assert compute_angle(final_velocity) == pytest.approx(-33.67, abs=0.01)


def test_a_stop_shot_stays_and_follow_and_draw_are_symmetric():
    stop_x, follow_x, draw_x = (
        find_first_event(simulate_cut(0, top), "stop").positions[0][0] for top in (0, 0.4, -0.4)
    )
    assert stop_x == pytest.approx(500, abs=1e-4)
    assert follow_x - 500 == pytest.approx(500 - draw_x, abs=1e-3)
    assert follow_x > 600


def test_side_spin_throws_the_object_ball_and_deflects_a_bounce():
    contact = find_first_event(simulate_cut(0, 0, "cloth", side=0.3), "contact")
    assert (
        1 < compute_angle(contact.velocities_after[1]) < 6
        # positive side spin throws ball 1 to the left
    )
    shot = pb.simulate(pb.Table({0: (400, 600)}), 90, 10, "cloth", spin=(0.4, 0))
    assert find_first_event(shot, "cushion").velocities_after[0][0] > 1


@pytest.mark.parametrize("rolling", [0.008, 0.1])
def test_side_spin_decays_linearly_and_does_not_prolong_a_shot(rolling):
    cloth = pb.Cloth(rolling=rolling)
    center_hit, side_hit = (
        pb.simulate(CUE_BALL_ONLY, 0, 5, cloth, spin=(side, 0)) for side in (0, 0.5)
    )
    assert (side_hit.frames, side_hit.after) == (center_hit.frames, center_hit.after)
    expected = np.maximum(2.5 * 0.5 * 5 * 60 / 19 - 10.9 * side_hit.times, 0)
    np.testing.assert_allclose(side_hit.spins[:, 0, 2], expected, atol=1e-9)


@pytest.mark.parametrize(
    ("degrees", "is_pocketed"), [(0, False), (0.5, False), (1, False), (2, False), (45, True)]
)
def test_a_ball_nearly_parallel_to_a_cushion_misses_the_side_pocket(degrees, is_pocketed):
    arrival_xs = np.arange(560, 740, 2)  # where the ball reaches the cushion line
    start_ys = 19 + (arrival_xs - 400) * math.tan(math.radians(degrees))
    tables = np.array([pb.Table({0: (400, y)}).array for y in start_ys])
    shots = pb.simulate_many(tables[:, None], -degrees, np.linspace(3, 65, 100), "cloth")
    side_pocket_shots = shots[shots.pockets[..., 0] == pb.POCKETS.index("bottom middle")]
    # A path that spans 400 px or more reached the pocket after rebounding from another cushion.
    has_direct_pot = any((np.ptp(shot.path(0), axis=0) < 400).all() for shot in side_pocket_shots)
    assert has_direct_pot == is_pocketed


@pytest.mark.parametrize(("x", "angle", "column_name"), [(400, 0, "right"), (1000, 180, "left")])
@pytest.mark.parametrize(("y", "row_name"), [(19, "bottom"), (692, "top")])
def test_a_ball_frozen_to_a_cushion_rolls_along_it_without_bouncing(
    x, y, angle, row_name, column_name
):
    shot = pb.simulate(pb.Table({0: (x, y)}), angle, 12, "cloth")
    assert shot.pockets == (f"{row_name} {column_name}",)
    assert not 50 < shot.first_impact.positions[0][0] < 1336


def test_a_corner_pocket_accepts_a_wider_angle_range_at_low_power():
    def count_direct_pots(power):
        angles = np.linspace(180, 196, 801)
        shots = pb.simulate_many(pb.Table({0: (400, 80)}), angles, power, "cloth", spins=(0, 0.4))
        corner_pocket_shots = shots[shots.pockets[:, 0] == pb.POCKETS.index("bottom left")]
        return sum(np.max(shot.path(0)) <= 400 for shot in corner_pocket_shots)

    assert count_direct_pots(6) > 1.05 * count_direct_pots(50) > 0


def test_first_touched_includes_both_balls_of_a_simultaneous_contact():
    table = pb.Table({0: (400, 300), 3: (700, 319), 9: (700, 281), 8: (362, 300)})
    assert pb.simulate(table, 0, 20, "cloth").first_touched == (3, 9)
    assert pb.simulate(table, 0.01, 20, "cloth").first_touched == (3,)
    for group in ("red", "yellow"):
        game = pb.Game("casual", table=table, group=group, physics="cloth")
        assert game.shoot(0, 20).foul is None


@pytest.mark.parametrize("angle", [90, 135, 180, 270])
def test_a_ball_moving_away_from_a_touching_ball_makes_no_contact(angle):
    shot = pb.simulate(pb.Table({0: (600, 350), 1: (638, 350)}), angle, 3, "cloth")
    assert (shot.first_contact, shot.after[1]) == (None, (638, 350))


def test_passing_a_ball_at_exactly_one_diameter_is_a_miss():
    for offset, expected_contact in ((38, None), (37.9999, 1)):
        table = pb.Table({0: (600, 350), 1: (700, 350 + offset)})
        assert pb.simulate(table, 0, 5, "cloth").first_contact == expected_contact


def test_edge_case_layouts_stay_legal_under_extreme_constants():
    assert stress_test_cloth(seed=0, table_count=200, shots_per_table=50) == 10_000


def test_racks_on_cloth_stay_legal_and_save(tmp_path):
    assert stress_test_rules(0, racks=8, physics="cloth", save_directory=tmp_path) > 100


def compute_energies(shot):
    """Return twice the kinetic energy per unit mass at every frame, in (px/frame)²."""
    translational = np.nansum(shot.velocities**2, axis=(1, 2))
    rotational = 0.4 * np.nansum((shot.spins * 19 / 60) ** 2, axis=(1, 2))
    return translational + rotational


@given(SEEDS)
def test_per_frame_arrays_are_consistent_and_lose_energy(seed):
    rng = np.random.default_rng(seed)
    table = make_cloth_edge_case_table(rng)
    cloth = copy.replace(make_extreme_cloth(rng), sliding=0.2, rolling=0.03)
    angle = 15 * rng.integers(24)
    power = rng.uniform(1, 65)
    shot = pb.simulate(table, angle, power, cloth, spin=sample_spins(rng, 1)[0])
    np.testing.assert_array_equal(shot.positions[0], table.array)
    np.testing.assert_allclose(shot.positions[-1], shot.after.array)
    assert_legal_centers(shot.positions, allow_jaws=True)
    assert not np.nan_to_num(shot.velocities[-1]).any()
    for array in (shot.velocities, shot.spins):
        assert (np.isnan(array).all(axis=-1) == np.isnan(shot.positions[..., 0])).all()
    # Each collision may add the energy of the minimum separation speed, 0.01 px/frame.
    event_frames = [math.ceil(event.frame) for event in shot.events]
    event_counts = np.bincount(event_frames, minlength=shot.frames + 1)
    assert (np.diff(compute_energies(shot)) <= 2e-4 * (event_counts[1:] + event_counts[0])).all()


def test_velocities_are_the_derivative_of_positions_in_any_order_of_frames():
    shot = pb.simulate(pb.Table.rack(), 0.3, 65, "cloth", spin=(0.2, -0.3))
    frames = np.random.default_rng(0).uniform(0, shot.frames, 200)
    derivative = (shot.positions_at(frames + 1e-6) - shot.positions_at(frames - 1e-6)) / 2e-6
    np.testing.assert_allclose(shot.velocities_at(frames), derivative, atol=1e-5)
    np.testing.assert_array_equal(shot.positions_at([1e9, -1]), shot.positions[[-1, 0]])
    for event in shot.events[1:]:
        if event.kind == "pocket":
            continue
        balls = list(event.balls)
        before, after = shot.velocities_at([event.frame - 1e-9, event.frame])[:, balls]
        np.testing.assert_allclose(shot.positions_at(event.frame)[0, balls], event.positions)
        np.testing.assert_allclose(before, event.velocities_before, atol=1e-6)
        np.testing.assert_allclose(after, event.velocities_after, atol=1e-6)


@pytest.mark.parametrize(("cut_angle", "top"), [(30, -0.5), (30, 0.5), (0, -0.5), (2, -0.5)])
def test_a_path_approximates_the_curve_within_the_chord_error(cut_angle, top):
    shot = simulate_cut(cut_angle, top, "cloth", approach_distance=20)
    vertices = np.array(shot.path(0)).view(complex)[:, 0]
    starts = vertices[:-1]
    chords = np.diff(vertices) + 1e-12
    for center in shot.positions[:, 0].copy().view(complex)[:, 0]:
        nearest_points = starts + chords * ((center - starts) / chords).real.clip(0, 1)
        assert abs(center - nearest_points).min() < 0.21


@given(SEEDS)
def test_a_mirrored_shot_gives_the_mirrored_result(seed):
    rng = np.random.default_rng(seed)
    table = make_random_table(rng, range(5))
    power = rng.uniform(1, 65)
    angle = rng.uniform(0, 360)
    side, top = sample_spins(rng, 1)[0]
    shot = pb.simulate(table, angle, power, "cloth", spin=(side, top))
    for scale, translation, mirrored_angle in (
        ((-1, 1), (1386, 0), 180 - angle),
        ((1, -1), (0, 711), -angle),
    ):
        mirrored_table = pb.Table(table.array * scale + translation)
        mirrored_shot = pb.simulate(
            mirrored_table, mirrored_angle, power, "cloth", spin=(-side, top)
        )
        assert get_event_kinds(mirrored_shot) == get_event_kinds(shot)
        assert mirrored_shot.pocketed == shot.pocketed
        expected_centers = shot.after.array * scale + translation
        np.testing.assert_allclose(mirrored_shot.after.array, expected_centers, atol=1e-4)


@given(st.floats(1e-6, 7), st.floats(0.1, 1), st.floats(0.012, 0.1))
def test_roll_and_power_for_agree_with_the_engine(power, sliding, rolling):
    cloth = pb.Cloth(sliding, rolling)
    shot = pb.simulate(CUE_BALL_ONLY, 0, power, cloth)
    roll = pb.roll(power, cloth)
    assert (roll.frames, 100 + roll.distance) == (shot.frames, pytest.approx(shot.after[0][0]))
    assert pb.power_for(roll.distance, cloth) == pytest.approx(power)


@pytest.mark.parametrize("power", [5e-324, 1e-200, 1e-9])
def test_a_shot_of_negligible_power_is_a_strike_and_a_stop(power):
    shot = pb.simulate(CUE_BALL_ONLY, 0, power, "cloth", spin=(0.3, -0.4))
    assert (shot.frames, shot.first_impact.kind, shot.after) == (1, "stop", CUE_BALL_ONLY)
    assert pb.roll(pb.power_for(power, "cloth"), "cloth").distance >= power


def test_a_ball_may_rest_in_the_jaws_but_not_be_placed_there():
    assert BALL_IN_JAWS.in_jaws == (3,)
    assert pb.simulate(BALL_IN_JAWS, 225, 20, "cloth").pocketed[0] == 3
    with pytest.raises(pb.InvalidInputError, match="ball 3 lies in a pocket's jaws, and arcade"):
        pb.simulate(BALL_IN_JAWS, 225, 20)
    game = pb.Game(table=BALL_IN_JAWS, ball_in_hand=True, physics="cloth")
    with pytest.raises(pb.InvalidInputError, match="in a pocket's jaws"):
        game.place(693, 10)


def is_free_beyond_cushions(center):
    """Return whether `center` is beyond the cushion line, and the reference finds no overlap."""
    if is_within_cushions(center):
        return False
    balls = {0: reference_cloth_engine.Ball(complex(*center))}
    return reference_cloth_engine.find_collision(balls) is None


def test_is_within_jaws_matches_a_flood_fill_of_the_reference_geometry():
    reachable = set()
    frontier = {(693.5, 18.5), (34.5, 18.5), (1352.5, 692.5)}
    while frontier:
        reachable |= frontier
        neighbors = {
            (x + dx, y + dy) for x, y in frontier for dx in (-1, 0, 1) for dy in (-1, 0, 1)
        }
        frontier = set(filter(is_free_beyond_cushions, neighbors - reachable))
    for left, bottom in ((-100, -100), (593, -100), (1286, 611)):
        grid = np.mgrid[left : left + 200, bottom : bottom + 200].reshape(2, -1).T + 0.5
        centers = [center for center in map(tuple, grid.tolist()) if not is_within_cushions(center)]
        assert is_within_jaws(centers).tolist() == [center in reachable for center in centers]


def test_a_shot_with_thousands_of_bounces_records_every_event_and_has_a_small_svg():
    table = pb.Table({ball: (400, 19 + 38 * (15 - ball)) for ball in range(16)})
    shot = pb.simulate(table, 270, 65, pb.Cloth(ball_restitution=0), spin=(0, 0.5))
    assert len(shot.events) > 10_000
    np.testing.assert_allclose(shot.positions[-1], shot.after.array)
    assert len(shot._repr_svg_()) < 100_000


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.Cloth(sliding=0), "sliding must be from 0.01 to 1, not 0"),
        (lambda: pb.Cloth(rolling=math.nan), "rolling must be from"),
        (lambda: pb.Cloth(ball_restitution=1.1), "ball_restitution must be from 0 to 1"),
        (lambda: pb.simulate(CUE_BALL_ONLY, 0, 9, "cloth", spin=(0.4, 0.4)), "at most 0.5 radii"),
        (lambda: pb.simulate(CUE_BALL_ONLY, 0, 9, spin=(0, 0.1)), 'pass physics="cloth"'),
        (
            lambda: pb.simulate_many(CUE_BALL_ONLY, 0, 9, "cloth", spins=[(0, 0), (0, np.nan)]),
            "finite",
        ),
        (lambda: pb.simulate_many(CUE_BALL_ONLY, 0, 9, "cloth", spins=[0.1, 0.2, 0.3]), "pairs"),
    ],
)
def test_an_invalid_value_is_reported_with_its_cause(call, message):
    with pytest.raises(pb.InvalidInputError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.Cloth(throw="1"), "throw must be a number"),
        (lambda: pb.simulate(CUE_BALL_ONLY, 0, 9, pb.Cloth), "such as"),
        (
            lambda: pb.simulate(CUE_BALL_ONLY, 0, 9, "cloth").positions_at([np.nan]),
            "frames must be",
        ),
    ],
)
def test_a_wrong_type_is_reported_with_its_cause(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_cloths_with_equal_constants_are_equal():
    assert pb.Cloth(**vars(pb.Cloth(throw=0))) == pb.Cloth(throw=0.0) != pb.Cloth()


@pytest.mark.parametrize("physics", ["arcade", "cloth"])
def test_positions_are_constant_before_the_start_and_after_the_end(physics):
    shot = pb.simulate(pb.Table.rack(), 0.3, 65, physics)
    positions = shot.positions_at([-math.inf, -1, shot.frames + 9, math.inf])
    np.testing.assert_array_equal(positions, shot.positions[[0, 0, -1, -1]])
