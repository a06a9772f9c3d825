"""`CustomPhysics` with wrong functions: each failure is explained, and changes nothing."""

import gc
import signal
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import poolbook as pb
from poolbook.lessons.exercises.collisions import COLLIDE
from poolbook.user_function import MAX_ERROR_LENGTH, CallGuard
from tests.support.layouts import assert_legal_centers
from tests.support.positions import get_game_state
from tests.support.user_functions import collide, keep_velocities, reflect_velocity

RACK = pb.Table.rack()
TABLE = pb.Table({0: (300, 350), 3: (500, 350)})


def get_error_message(*functions, angle=0, **constants):
    with pytest.raises(pb.InvalidInputError) as error_info:
        pb.simulate(TABLE, angle, 20, pb.CustomPhysics(*functions, **constants))
    return str(error_info.value)


@pytest.fixture
def short_timeout(monkeypatch):
    monkeypatch.setattr("poolbook.user_function.CALL_TIMEOUT", 0.2)


@pytest.fixture
def ignored_interrupts():
    """Ignore SIGINT, as a kernel does between cells."""
    previous_handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    yield
    signal.signal(signal.SIGINT, previous_handler)


def test_the_message_names_the_function_the_balls_the_frame_and_the_values():
    impact = pb.simulate(TABLE, 0, 20).first_impact
    assert (round(impact.frame, 1), round(impact.velocities_before[0][0], 3)) == (9.0, 16.553)
    assert get_error_message(keep_velocities) == (
        "the function keep_velocities left the balls approaching each other at 16.55 px/frame. "
        "That was for balls 0 and 3, at frame 9.0 of the shot at 0°, power 20: "
        "keep_velocities([462, 350], [500, 350], [16.553, 0], [0, 0]) returned [16.553, 0], [0, 0]"
    )


def test_a_ball_that_is_left_moving_into_a_cushion_is_reported():
    def slow_down(velocity, normal):
        return velocity / 2

    message = get_error_message(None, slow_down, angle=90)
    assert "slow_down left the ball moving into the cushion at 6.298" in message
    assert "for ball 0, at frame 21.5 of the shot at 90°" in message
    [(_, speed)] = pb.simulate(TABLE, 90, 20).first_impact.velocities_before
    assert message.endswith(f"slow_down([0, {speed:.5g}], [0, -1]) returned [0, {speed / 2:.5g}]")


@pytest.mark.parametrize(
    "result",
    [None, 3, (1, 2), [(1, 2)], [(1, 2), 3], np.zeros((2, 3)), [("1", "2")] * 2, [(1j, 0)] * 2],
    ids=repr,
)
def test_a_result_of_the_wrong_shape_or_type_is_reported(result):
    assert "must return two velocities, each [vx, vy], not " in get_error_message(lambda *_: result)


def test_the_tolerance_on_the_closing_speed_is_a_thousandth_of_a_px_per_frame():
    physics = pb.CustomPhysics(lambda *_: [(5.0009, 0), (5, 0)])
    assert pb.simulate(TABLE, 0, 20, physics).first_contact == 3
    message = get_error_message(lambda *_: [(5.0011, 0), (5, 0)])
    assert "left the balls approaching each other at 0.0011 px/frame" in message


def test_a_cushion_function_must_return_one_velocity():
    message = get_error_message(None, lambda velocity, normal: (normal, normal), angle=90)
    assert "must return one velocity [vx, vy], not (array([ 0., -1.]), " in message


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("index", range(4))
def test_a_result_that_is_not_finite_is_reported(value, index):
    result = np.where(np.arange(4) == index, value, 0).reshape(2, 2)
    assert "returned NaN or infinity" in get_error_message(lambda *_: result)


def test_a_speed_over_the_limit_is_reported():
    assert pb.simulate(TABLE, 0, 20, pb.CustomPhysics(lambda *_: [(0, 0), (0, 650)])).frames > 0
    for result in [(0, 1), (0, 651)], [(0, 651), (0, 1)]:
        message = get_error_message(lambda *_, result=result: result)
        assert "added too much energy: 651 px/frame is over the limit of 650" in message


def test_a_cushion_that_adds_energy_without_end_is_reported():
    message = get_error_message(None, lambda velocity, normal: 30 * normal, angle=90)
    assert "keeps adding energy, so the balls do not stop" in message


def test_a_cushion_that_adds_less_energy_than_friction_takes_plays():
    physics = pb.CustomPhysics(resolve_cushion=lambda *vectors: 1.1 * reflect_velocity(*vectors))
    assert pb.simulate(TABLE, 90, 65, physics).frames > pb.simulate(TABLE, 90, 65).frames


def test_the_number_of_impacts_is_limited_for_each_shot_and_not_for_a_batch():
    physics = pb.CustomPhysics(resolve_cushion=lambda velocity, normal: normal)
    assert len(pb.simulate_many(TABLE, np.full(20_001, 90), 20, physics)) == 20_001
    # A cushion that keeps the ball at this speed outlasts the limit, since the friction is low.
    message = get_error_message(
        None, lambda velocity, normal: 600 * normal, angle=90, friction=0.0002, collision_loss=0
    )
    assert "led to over 20,000 impacts in one shot" in message
    assert " returned " not in message  # the function was not called for the last impact


@pytest.mark.parametrize("error", [ZeroDivisionError("float\ndivision"), SystemExit(), KeyError(3)])
def test_an_exception_is_reported_with_its_line_and_is_the_cause(error):
    def raise_error(position_a, position_b, velocity_a, velocity_b):
        raise error

    with pytest.raises(pb.InvalidInputError) as error_info:
        pb.simulate_many(TABLE, [180, 0], 5.5, pb.CustomPhysics(raise_error))
    message = str(error_info.value)
    line_number = raise_error.__code__.co_firstlineno + 1
    assert f"raise_error raised {type(error).__name__} in line {line_number}" in message
    assert "of the shot at 0°, power 5.5: raise_error([462, 350], " in message
    assert "\n" not in message
    assert error_info.value.__cause__ is error


def test_an_exception_is_reported_with_the_innermost_line_of_user_code():
    def solve_singular_system():
        return np.linalg.solve(np.zeros((2, 2)), np.ones(2))

    message = get_error_message(lambda *_: solve_singular_system())
    expected_line_number = solve_singular_system.__code__.co_firstlineno + 1
    assert f"raised LinAlgError in line {expected_line_number}: " in message


def test_a_long_exception_message_is_truncated():
    def raise_error(*_):
        raise ValueError("x" * 10_000)

    assert f": {'x' * MAX_ERROR_LENGTH}. That was for " in get_error_message(raise_error)


def loop_forever(*_):
    while True:
        pass


def retry_forever(*_):
    while True:
        try:
            time.sleep(0.01)
        except BaseException:
            continue


def sleep_then_collide(*arguments):
    time.sleep(1)
    return arguments[3], arguments[2]


@pytest.mark.usefixtures("short_timeout")
@pytest.mark.parametrize("function", [loop_forever, retry_forever, sleep_then_collide])
def test_a_function_that_does_not_return_is_stopped(function):
    message = get_error_message(function)
    assert f"{function.__name__} did not return within 0.2 s. That was for balls 0 and 3" in message
    assert pb.simulate(TABLE, 0, 20, pb.CustomPhysics(collide)).first_contact == 3


def test_the_timeout_applies_to_each_call_and_not_to_a_batch(monkeypatch):
    monkeypatch.setattr("poolbook.user_function.CALL_TIMEOUT", 0.5)

    def bounce_slowly(velocity, normal):
        time.sleep(0.01)
        return normal

    physics = pb.CustomPhysics(resolve_cushion=bounce_slowly)
    assert len(pb.simulate_many(TABLE, [90] * 80, 20, physics)) == 80


@pytest.mark.usefixtures("short_timeout")
def test_the_timeout_excludes_the_time_between_calls():
    guard = CallGuard()
    with guard.enforce_timeout():
        time.sleep(0.5)
        assert guard.call_function(abs, -1) == 1


def test_an_interrupt_propagates_as_itself():
    def send_interrupt(*_):
        signal.raise_signal(signal.SIGINT)

    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            pb.simulate_many(RACK, [0, 1], 65, pb.CustomPhysics(send_interrupt))
    finally:
        signal.signal(signal.SIGINT, previous_handler)
    assert sys.monitoring.get_events(4) == sys.monitoring.events.NO_EVENTS


@pytest.mark.usefixtures("ignored_interrupts")
def test_an_interrupt_that_the_process_ignores_still_ends_a_call():
    def send_interrupt(*_):
        signal.raise_signal(signal.SIGINT)

    assert "the function send_interrupt was interrupted. " in get_error_message(send_interrupt)
    assert signal.getsignal(signal.SIGINT) is signal.SIG_IGN


@pytest.mark.usefixtures("ignored_interrupts")
def test_an_ignored_interrupt_between_calls_has_no_effect():
    guard = CallGuard()
    with guard.enforce_timeout():
        signal.raise_signal(signal.SIGINT)
        assert guard.call_function(abs, -1) == 1


@pytest.mark.usefixtures("ignored_interrupts")
def test_a_function_runs_on_another_thread_while_the_process_ignores_interrupts():
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(pb.simulate, TABLE, 0, 20, pb.CustomPhysics(collide))
    assert future.result().first_contact == 3


def test_a_failed_batch_frees_its_arrays():
    tables = np.tile(TABLE.array, (3, 1, 1))
    tables.flags.writeable = False  # so that the engine gets this array, and not a copy
    reference = weakref.ref(tables)
    with pytest.raises(pb.InvalidInputError):
        pb.simulate_many(tables, 0, 20, pb.CustomPhysics(keep_velocities))
    del tables
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("function", COLLIDE.mistakes.values())
def test_each_known_mistake_of_the_lesson_plays_or_is_explained(function):
    physics = pb.CustomPhysics(function)
    for angle in np.linspace(-3, 3, 13):
        game = pb.Game(physics=physics)
        state = get_game_state(game)
        try:
            game.shoot(angle, 65)
        except pb.InvalidInputError as error:
            assert str(error).startswith(f"the function {function.__name__} ")
            assert get_game_state(game) == state
        else:
            assert_legal_centers(game.history[0].shot.positions)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"resolve_collision": 0.5}, r"resolve_collision must be a function of \(position_a, "),
        ({"resolve_collision": reflect_velocity}, r"not reflect_velocity\(velocity, normal\)"),
        ({"resolve_cushion": collide}, r"resolve_cushion must be a function of \(velocity, normal"),
        ({"resolve_cushion": lambda balls, velocity, normal: 0}, "optionally of balls after those"),
    ],
)
def test_a_function_with_the_wrong_parameters_is_refused_at_once(arguments, message):
    with pytest.raises(TypeError, match=message):
        pb.CustomPhysics(**arguments)


def test_a_constant_is_validated():
    with pytest.raises(pb.InvalidInputError, match="collision_loss must be from 0 to 1"):
        pb.CustomPhysics(collide, collision_loss=2)


def test_a_function_that_is_passed_as_the_physics_gets_advice():
    with pytest.raises(TypeError, match=r"CustomPhysics\(resolve_collision=collide\)"):
        pb.Game(physics=collide)
