"""`CustomPhysics` with functions that work: what they get, and what the engine does with them."""

import copy
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest

import poolbook as pb
from tests.support.layouts import (
    assert_legal_centers,
    make_edge_case_table,
    make_extreme_physics,
    make_random_table,
)
from tests.support.user_functions import (
    HEAVY_CUE_BALL,
    collide,
    make_collide,
    make_random_physics,
    reflect_velocity,
)

RACK = pb.Table.rack()
FULL_HIT = pb.Table({0: (300, 350), 1: (500, 350)})


def get_events(shot, kind):
    return [event for event in shot.events if event.kind == kind]


def test_with_no_function_it_is_arcade_physics():
    constants = {"friction": 0.01, "collision_loss": 0.1, "stop_speed": 0.2}
    actual = pb.simulate(RACK, 0.5, 65, pb.CustomPhysics(**constants))
    assert actual.events == pb.simulate(RACK, 0.5, 65, pb.Physics(**constants)).events
    assert pb.roll(65, pb.CustomPhysics(collide)) == pb.roll(65)


def test_elastic_functions_give_the_default_engines_results():
    rng = np.random.default_rng(0)
    tables = [make_random_table(rng, range(16)) for _ in range(300)]
    strokes = rng.uniform(0, 360, 300), rng.uniform(1, 65, 300)
    expected = pb.simulate_many(tables, *strokes)
    actual = pb.simulate_many(tables, *strokes, pb.CustomPhysics(collide, reflect_velocity))
    assert expected.pocketed.any()
    assert (actual.first_contact == expected.first_contact).all()
    assert (actual.pockets == expected.pockets).all()
    np.testing.assert_allclose(actual.after, expected.after, atol=1e-3)


@pytest.mark.parametrize("angle", [0.4, 179])
def test_the_arguments_are_those_of_the_events_in_px_per_frame(angle):
    calls = []

    def record_collision(position_a, position_b, velocity_a, velocity_b, balls):
        calls.append((balls, [position_a, position_b], [velocity_a, velocity_b]))
        return collide(position_a, position_b, velocity_a, velocity_b)

    contacts = get_events(
        pb.simulate(RACK, angle, 65, pb.CustomPhysics(record_collision)), "contact"
    )
    assert len(contacts) > 10
    for (balls, positions, velocities), event in zip(calls, contacts, strict=True):
        assert balls == event.balls
        np.testing.assert_allclose(positions, event.positions, rtol=0, atol=1e-9)
        np.testing.assert_allclose(velocities, event.velocities_before, rtol=0, atol=1e-9)


def test_a_touching_ball_is_hit_at_the_speed_of_the_first_frame():
    table = pb.Table({0: (300, 350), 1: (338, 350)})
    physics = pb.CustomPhysics(lambda *_: [(0, 0), (5, 0)], collision_loss=0)
    impact = pb.simulate(table, 0, 20, physics).first_impact
    assert impact.frame == 0
    assert impact.velocities_after[1] == pytest.approx((5, 0))


@pytest.mark.parametrize(
    ("angle", "expected_normal"), [(10, [-1, 0]), (80, [0, -1]), (170, [1, 0]), (280, [0, 1])]
)
def test_the_normal_points_from_the_cushion_toward_the_cloth(angle, expected_normal):
    calls = []

    def record_bounce(velocity, normal, *, balls):
        calls.append((velocity.tolist(), normal.tolist(), balls))
        return 2 * normal

    physics = pb.CustomPhysics(resolve_cushion=record_bounce, collision_loss=0.25)
    impact = pb.simulate(pb.Table({0: (500, 350)}), angle, 30, physics).first_impact
    assert calls == [(pytest.approx(impact.velocities_before[0]), expected_normal, (0,))]
    assert impact.velocities_after[0] == pytest.approx(np.multiply(1.5, expected_normal))


def test_unequal_masses_match_the_textbook():
    rng = np.random.default_rng(0)
    masses = rng.uniform(0.3, 4, 16)
    physics = pb.CustomPhysics(make_collide(masses), collision_loss=0)
    shots = [pb.simulate(RACK, angle, 65, physics) for angle in rng.uniform(-3, 3, 10)]
    contacts = [event for shot in shots for event in get_events(shot, "contact")]
    assert len(contacts) > 200
    for event in contacts:
        mass_a, mass_b = masses[list(event.balls)]
        center_a, center_b = np.array(event.positions)
        normal = (center_b - center_a) / np.linalg.norm(center_b - center_a)
        basis = np.array([normal, [-normal[1], normal[0]]]).T
        (speed_a, tangent_a), (speed_b, tangent_b) = event.velocities_before @ basis
        expected = [
            (((mass_a - mass_b) * speed_a + 2 * mass_b * speed_b) / (mass_a + mass_b), tangent_a),
            (((mass_b - mass_a) * speed_b + 2 * mass_a * speed_a) / (mass_a + mass_b), tangent_b),
        ]
        np.testing.assert_allclose(event.velocities_after @ basis, expected, rtol=0, atol=1e-9)


def test_a_ball_that_leaves_faster_than_full_power_rolls_to_a_natural_stop():
    physics = pb.CustomPhysics(lambda *_: [(0, 0), (600, 0)], collision_loss=0)
    table = pb.Table({0: (300, 350), 1: (335, 365)})
    shot = pb.simulate(table, 0, 10, copy.replace(physics, friction=0.5))
    assert np.abs(shot.events[-1].velocities_before).max() < physics.stop_speed


def test_a_functions_own_test_for_contact_is_true():
    def collide_if_touching(position_a, position_b, velocity_a, velocity_b):
        if np.linalg.norm(position_b - position_a) < 38:
            return collide(position_a, position_b, velocity_a, velocity_b)
        return velocity_a, velocity_b

    physics = pb.CustomPhysics(collide_if_touching)
    assert (pb.simulate_many(RACK, np.linspace(-2, 2, 20), 65, physics).first_contact == 1).all()


def test_a_function_may_modify_and_return_its_arguments():
    def swap_in_place(position_a, position_b, velocity_a, velocity_b):
        position_a += 100
        velocity_a *= 0.5
        return velocity_b, velocity_a

    impact = pb.simulate(FULL_HIT, 0, 10, pb.CustomPhysics(swap_in_place)).first_impact
    assert impact.positions[0] == pytest.approx((462, 350))
    expected_speed = 0.5 * (1 - 0.0208) * impact.velocities_before[0][0]
    assert impact.velocities_after == ((0, 0), pytest.approx((expected_speed, 0)))


@pytest.mark.parametrize("restitution", [0, 0.3])
def test_inelastic_balls_and_cushions_do_not_collapse(restitution):
    def bounce_ball(velocity, normal):
        return velocity - (1 + restitution) * (velocity @ normal) * normal

    physics = pb.CustomPhysics(make_collide(restitution=restitution), bounce_ball, collision_loss=0)
    assert_legal_centers(pb.simulate_many(RACK, np.linspace(-3, 3, 7), 65, physics).after)


def test_edge_case_layouts_under_extreme_constants_end_legally():
    rng = np.random.default_rng(0)
    for _ in range(60):
        constants = vars(make_extreme_physics(rng))
        function = make_collide(rng.uniform(0.5, 3, 16), rng.choice([0.5, 1]))
        physics = pb.CustomPhysics(function, reflect_velocity, **constants)
        angles = 15.0 * rng.integers(24, size=4)
        assert_legal_centers(pb.simulate_many(make_edge_case_table(rng), angles, 65, physics).after)


def test_a_batch_equals_its_single_shots():
    shots = pb.simulate_many(RACK, [[0], [1]], [30, 65], HEAVY_CUE_BALL)
    for shot in shots:
        single_shot = pb.simulate(RACK, shot.angle, shot.power, HEAVY_CUE_BALL)
        assert (shot, shot.events) == (single_shot, single_shot.events)


def test_a_large_batch_calls_the_function_on_the_callers_thread():
    thread_ids = set()

    def record_thread(velocity, normal):
        thread_ids.add(threading.get_ident())
        return normal

    physics = pb.CustomPhysics(resolve_cushion=record_thread)
    pb.simulate_many(FULL_HIT, np.full(4 * physics.shots_per_chunk, 90), 20, physics)
    assert thread_ids == {threading.get_ident()}


def test_engines_on_several_threads_keep_their_own_functions():
    models = [pb.CustomPhysics(make_collide((mass, *(1,) * 15))) for mass in (0.5, 2, 5)]
    models.append(pb.Physics())
    barrier = threading.Barrier(len(models))

    def simulate_breaks(physics):
        return pb.simulate_many(RACK, np.linspace(-1, 1, 60), 65, physics).after.tobytes()

    def simulate_concurrently(physics):
        barrier.wait()
        return simulate_breaks(physics)

    expected = list(map(simulate_breaks, models))
    assert len(set(expected)) == len(models)
    with ThreadPoolExecutor(len(models)) as executor:
        assert list(executor.map(simulate_concurrently, models)) == expected


def test_a_function_may_simulate_another_shot():
    def collide_after_simulating(position_a, position_b, velocity_a, velocity_b):
        pb.simulate(FULL_HIT, 0, 30, HEAVY_CUE_BALL)
        return collide(position_a, position_b, velocity_a, velocity_b)

    actual = pb.simulate(RACK, 0, 65, pb.CustomPhysics(collide_after_simulating))
    assert actual.after == pb.simulate(RACK, 0, 65, pb.CustomPhysics(collide)).after


def test_every_function_runs_in_the_one_compiled_arcade_engine():
    pb.simulate(RACK, 0, 65, pb.CustomPhysics(make_collide(), reflect_velocity))
    engine = HEAVY_CUE_BALL.load_engine()
    assert engine is pb.Physics().load_engine()
    assert len(engine.simulate_shots.signatures) == 1


def test_a_random_function_gives_a_shot_whose_motion_ends_at_its_result():
    physics = make_random_physics()
    game = pb.Game(physics=physics)
    game.shoot(0, 65)
    for shot in pb.simulate(RACK, 0, 65, physics), game.history[0].shot:
        np.testing.assert_allclose(shot.positions[-1], shot.after.array)
    assert game.history[0].shot.after == game.history[0].after


def test_a_batch_refuses_to_show_other_motion_than_it_had():
    shot = pb.simulate_many(RACK, [0], 65, make_random_physics())[0]
    with pytest.raises(pb.InvalidInputError, match=r"collide_randomly.* now gives another result"):
        _ = shot.events


def test_a_change_to_a_variable_that_a_function_reads_applies_to_the_next_shot():
    masses = [1] * 16
    game = pb.Game(physics=pb.CustomPhysics(make_collide(masses)))
    game.shoot(0, 65)
    [first_turn] = game.history
    game.undo()
    masses[0] = 3
    game.shoot(0, 65)
    assert game.history[0].after == pb.simulate(RACK, 0, 65, HEAVY_CUE_BALL).after
    assert first_turn.shot.after == first_turn.after != game.history[0].after


def test_a_callable_object_need_not_be_hashable():
    @dataclass
    class Cushion:
        speed: float

        def __call__(self, velocity, normal):
            return self.speed * normal

    game = pb.Game(physics=pb.CustomPhysics(resolve_cushion=Cushion(3)))
    game.play(pb.Computer("club", 0)(game))
    assert pb.Computer("club", 0)(game).power > 0
    assert repr(game.physics) == "CustomPhysics(resolve_cushion=Cushion)"


def test_it_is_a_value_whose_repr_is_code():
    physics = pb.CustomPhysics(collide, collision_loss=0)
    assert repr(physics) == "CustomPhysics(resolve_collision=collide, collision_loss=0.0)"
    assert pickle.loads(pickle.dumps(physics)) == physics
    assert physics not in (
        copy.replace(physics, resolve_cushion=reflect_velocity),
        pb.Physics(0.0208, 0),
    )


def test_dropping_the_functions_keeps_every_constant():
    constants = {"friction": 0.01, "collision_loss": 0.1, "stop_speed": 0.2}
    physics = pb.CustomPhysics(collide, reflect_velocity, **constants)
    assert physics.drop_user_functions() == pb.Physics(**constants)


def test_a_plot_with_the_true_masses_conserves_momentum_and_energy():
    physics = copy.replace(HEAVY_CUE_BALL, collision_loss=0)
    shot = pb.simulate(FULL_HIT, 5, 10, physics)

    def get_ratios_at_contact(figure):
        ratios = []
        for axes, label in zip(figure.axes[1:], ["total", "total, along x"], strict=True):
            [(times, values)] = [
                line.get_data() for line in axes.lines if line.get_label() == label
            ]
            index = np.searchsorted(times, shot.first_impact.frame / 60)
            ratios.append(values[index] / values[index - 1])
        return ratios

    assert get_ratios_at_contact(shot.plot(masses={0: 0.51})) == pytest.approx([1, 1])
    assert min(get_ratios_at_contact(shot.plot())) > 1.2


@pytest.mark.parametrize(
    ("masses", "message"),
    [([3, 1], "masses must be a dict"), ({16: 1}, "16"), ({0: -1}, "mass of ball 0 must be")],
)
def test_invalid_masses_are_reported(masses, message):
    with pytest.raises((TypeError, pb.InvalidInputError), match=message):
        pb.simulate(FULL_HIT, 0, 10).plot(masses)
