"""`check` and `yours_or`, with failing answers and with custom exercises."""

import functools
import itertools
import math
import sys
from decimal import Decimal
from fractions import Fraction

import numba
import numpy as np
import pytest

import poolbook as pb
from poolbook.errors import InvalidInputError
from poolbook.lessons import check, yours_or
from poolbook.lessons.checking import runner
from poolbook.lessons.checking.exercise import evaluate_answer
from poolbook.lessons.exercises import CHECKS, search


def compile_function(body, name="unit_normal", parameters="cue, ball"):
    namespace = {"np": np, "math": math, "pb": pb}
    exec(f"def {name}({parameters}):\n    {body}", namespace)
    return namespace[name]


@pytest.mark.parametrize("body", ["pass", "...", '"""A docstring."""'])
def test_an_empty_body_has_the_status_blank(body):
    assert check(compile_function(body)).status == "blank"


@pytest.mark.parametrize(
    ("body", "expected_message"),
    [
        ("return 1 / 0", "raised ZeroDivisionError"),
        ("return pb.Move(0, 99)", "raised ValueError: power must be"),
        ("gap = ball - cue", "gives None unless it returns"),
        ("return 1", "Return a pair of numbers."),
        ("return 'up'", "Return a pair of numbers."),
        ("return [1, [2, 3]]", "Return a pair of numbers."),
        ("return cue * np.nan", "gave [nan, nan], but should give [0.6, 0.8]"),
        ("while True: cue = ball", "never finished"),
        ("raise SystemExit(3)", "raised SystemExit"),
        ("raise GeneratorExit", "raised GeneratorExit"),
        ("return 10**400, math.inf", "gave (a huge number, inf)"),
    ],
)
def test_feedback_states_why_an_answer_failed(body, expected_message):
    trace_function = sys.gettrace()
    feedback = check(compile_function(body))
    assert feedback.status == "wrong"
    assert expected_message in feedback.message
    assert sys.gettrace() is trace_function


def test_the_output_of_an_infinite_loop_is_truncated(capsys):
    feedback = check(compile_function("while True: print('<b>', 1)"))
    assert capsys.readouterr().out == ""
    assert feedback.output.splitlines() == ["<b> 1"] * 8 + ["…"]
    assert "&lt;b&gt; 1" in feedback._repr_html_()


def test_feedback_has_only_the_output_of_the_failing_call():
    assert check(compile_function("print(ball[0]); return 0.6, 0.8")).output == "62.0"


def test_an_infinite_loop_in_another_cell_is_cancelled():
    function = compile_function("return run_loop()")
    cell_code = compile("def run_loop():\n  while True: x = 1", "another cell", "exec")
    exec(cell_code, function.__globals__)
    assert "never finished" in check(function).message


@pytest.mark.parametrize("body", ["np.ones(200_000).sum()", "import time; time.sleep(0.02)"])
def test_an_infinite_loop_with_a_slow_body_times_out(monkeypatch, body):
    monkeypatch.setattr(runner, "CALL_TIMEOUT", 0.05)
    assert "never finished" in check(compile_function(f"while True: {body}")).message


@pytest.mark.parametrize(
    ("expected", "equivalent", "different"),
    [
        (0.3, 0.1 + 0.2, 0.3001),
        (6.7e-11, 6.7e-11 + 1e-20, 0),
        (10**9, 1e9, 10**9 + 1),
        (True, np.True_, 1),
        ("red", "red", "Red"),
        (None, None, 0),
        (math.nan, np.nan, 0),
        ([1, (2, 3)], (1, np.array([2.0, 3])), [1, (2, 3), 4]),
        ({"a": 0.3, "b": 1}, {"b": 1, "a": 0.1 + 0.2}, {"a": 0.3}),
        ({0.3}, {0.1 * 3}, {0.3, 0.1 * 3}),
        ({0.3, 0.5}, frozenset({0.5, 0.1 * 3}), {0.3, 0.1 * 3}),
        ({(0.3, 1), (0.3, 2), "a"}, {(0.1 * 3, 1), (0.3, 2), "a"}, {(0.3, 1), (0.3, 3), "a"}),
        ({0.3: [{0.6}]}, {0.1 * 3: [{0.1 * 6}]}, {0.1 * 3: [{0.7}]}),
        (0.3, Decimal("0.3"), Decimal("0.31")),
        (Decimal("0.3"), Fraction(3, 10), Decimal("sNaN")),
        (Decimal("1e400"), 10**400, Decimal("2e400")),
        (1 / 3, Fraction(1, 3), Fraction(1, 4)),
        (0.3j, 0.1j * 3, 0.3),
        ({1, 2}, {2, 1}, np.array([1, 2])),
        (pb.Move(0.3, 9), pb.Move(0.1 + 0.2, 9), pb.Move(0.3, 8)),
        (pb.Table.rack(), pb.Table.rack(), pb.Table.rack().without(3)),
    ],
)
def test_a_custom_exercise_compares_results_of_any_type(expected, equivalent, different):
    def get_status(actual):
        return check(lambda _: actual, against=lambda _: expected, cases=[0]).status

    assert get_status(equivalent) == "right"
    assert get_status(different) == "wrong"


class Opaque:
    def __repr__(self):
        return "<opaque>"


@pytest.mark.parametrize(
    ("actual", "expected", "actual_detail", "expected_detail"),
    [
        ([0] * 20 + [1], (0,) * 20 + (2,), "at [20]: 1", "at [20]: 2"),
        ([0] * 20, [0] * 21, "length 20", "length 21"),
        ({*range(20), 30}, {*range(20), 31}, "with 30", "without 30"),
        ({"a": "x" * 200 + "y"}, {"a": "x" * 200 + "z"}, "xy'", "xz'"),
        ([[0] * 20, 1], [[0] * 20, 2], "at [1]: 1", "at [1]: 2"),
        pytest.param(16**5000 + 1, 16**5000 + 2, "01)", "02)", id="huge"),
        ("e\u0301", "\xe9", r"e\u0301", r"\xe9"),
        (Opaque(), Opaque(), "of type Opaque", "another object"),
    ],
)
def test_feedback_shows_where_two_similar_results_differ(
    actual, expected, actual_detail, expected_detail
):
    message = check(lambda _: actual, against=lambda _: expected, cases=[0]).message
    actual_text, expected_text = message.split(", but should give ")
    assert actual_detail in actual_text
    assert expected_detail in expected_text


def rolling_speed(speed, spin):
    return (5 * speed + 2 * spin) / 7


class RollingSpeed:
    def __call__(self, speed, spin):
        return rolling_speed(speed, spin)


@pytest.mark.parametrize(
    "decorate", [np.vectorize, functools.partial, functools.lru_cache, numba.njit]
)
def test_a_wrapped_function_is_an_answer(decorate):
    def get_status(function):
        assert runner.is_student_function(function)
        name = runner.get_function_name(function, CHECKS)
        return evaluate_answer(runner.Answer(function, name), CHECKS[name]).status

    assert get_status(decorate(rolling_speed)) == "right"
    assert get_status(decorate(compile_function("pass", "rolling_speed", "a, b"))) == "blank"


def test_a_callable_object_is_an_answer_with_the_name_that_the_notebook_gives_it(monkeypatch):
    function = RollingSpeed()
    assert runner.is_student_function(function)
    assert runner.get_function_name(function, CHECKS) == "RollingSpeed"
    monkeypatch.setattr(sys.modules["__main__"], "rolling_speed", function, raising=False)
    assert runner.get_function_name(function, CHECKS) == "rolling_speed"
    assert not any(map(runner.is_student_function, [RollingSpeed, abs, 3, functools.partial(abs)]))


@pytest.mark.parametrize("handler", ["errors.append(error)", "print(error)", "return 0.6, 0.8"])
def test_a_loop_that_catches_base_exception_is_stopped(monkeypatch, handler):
    monkeypatch.setattr(runner, "MAX_EXECUTED_LINES", 1000)
    body = f"""errors = []
    while True:
        try:
            while True: cue = ball
        except BaseException as error:
            {handler}"""
    assert "never finished. Can every loop in it end?" in check(compile_function(body)).message
    assert check(rolling_speed).status == "right"


def test_a_keyboard_interrupt_ends_the_check_and_restores_stdout():
    stdout = sys.stdout
    with pytest.raises(KeyboardInterrupt):
        check(compile_function("raise KeyboardInterrupt"))
    assert sys.stdout is stdout


def test_a_player_runs_unmonitored_and_without_a_line_limit(monkeypatch):
    monkeypatch.setattr(runner, "MAX_EXECUTED_LINES", 10)
    body = """import sys
    for _ in range(100): pass
    return sys.gettrace(), sys.monitoring.get_events(4)"""
    message = check(compile_function(body, "my_player", "game")).message
    assert message.endswith(f"not ({sys.gettrace()}, 0).")


@pytest.mark.parametrize(
    ("statement", "expected_cause"),
    [
        ("1 / 0", "it raised ZeroDivisionError: division by zero"),
        ("while True: pass", "it took over 0.2 s. A move must fit in 0.2 s, which a league"),
        ("return pb.Move(0, 9, (-50, 0))", ""),
    ],
)
def test_a_failure_in_a_rack_names_no_internal_type(monkeypatch, statement, expected_cause):
    monkeypatch.setattr(search, "DEFAULT_MOVE_TIMEOUT", 0.2)
    body = f"""if game.history:
        {statement}
    return pb.Move(0, 9, game.legal_spot())"""
    feedback = check(compile_function(body, "my_player", "game"))
    assert f"of rack 1: {expected_cause}" in feedback.message
    assert "WrongAnswerError" not in feedback.message
    assert "InvalidInputError" not in feedback.message
    assert feedback.is_timeout == ("took over" in expected_cause)


def test_a_custom_exercise_gives_a_hint_only_for_a_matching_mistake():
    def check_product(function, cases=((1, 2), (3, 4)), **options):
        mistakes = {"You add.": lambda a, b: a + b}
        return check(function, lambda a, b: a * b, iter(cases), mistakes=mistakes, **options)

    expected_message = "You add. <lambda>(1, 2) gave 3, but should give 2."
    assert check_product(lambda a, b: b + a).message == expected_message
    assert "You add" not in check_product(lambda a, b: 3 * a).message
    assert "You add" not in check_product(lambda a, b: 5, cases=[(1, 4), (2, 3)]).message
    assert check_product(lambda a, b: a * b + 0.01, tolerance=0.1).status == "right"
    assert check_product(compile_function("pass")).status == "blank"


def test_neither_the_answer_nor_the_solution_can_mutate_the_cases():
    cases = [[[3], [1]]]
    assert check(lambda rows: rows[0].pop(), lambda rows: rows[0].pop(), cases).status == "right"
    assert cases == [[[3], [1]]]


@pytest.mark.parametrize(
    ("options", "error_type", "pattern"),
    [
        ({"against": abs}, TypeError, "cases must be a list"),
        ({"cases": [1]}, TypeError, "against must be the function"),
        ({"against": abs, "cases": []}, InvalidInputError, "from 1 to 10,000 items, not 0"),
        (
            {"against": abs, "cases": itertools.count()},
            InvalidInputError,
            "from 1 to 10,000 items, not 10,001 or more",
        ),
        (
            {"against": abs, "cases": [(1, 2)]},
            InvalidInputError,
            r"not the answer: on the case \(1, 2\)",
        ),
        ({"against": abs, "cases": [1], "mistakes": [abs]}, TypeError, "mistakes must be a dict"),
    ],
)
def test_an_invalid_custom_exercise_raises(options, error_type, pattern):
    with pytest.raises(error_type, match=pattern):
        check(lambda x: x, **options)


def test_feedback_reports_a_changed_signature():
    function = compile_function("return cue", parameters="cue")
    assert "must take 2 argument" in check(function).message


@pytest.mark.parametrize(
    "body",
    [
        "ball -= cue; return ball / math.hypot(*ball)",
        "return tuple((ball - cue) / math.dist(cue, ball))",
    ],
)
def test_a_correct_answer_may_mutate_its_arguments_or_return_a_tuple(body):
    assert check(compile_function(body)).status == "right"


def test_feedback_includes_the_position_in_which_a_player_raised():
    body = "return pb.Move(0, 65 + len(game.history), (99, 99) if game.ball_in_hand else None)"
    message = check(compile_function(body, "my_player", "game")).message
    assert "power must be above 0 and at most 65" in message
    assert "The position was" in message


def test_check_rejects_a_non_function_and_an_unknown_exercise_name():
    with pytest.raises(TypeError, match=r"no \(\) after it"):
        check(3)
    with pytest.raises(InvalidInputError, match="'unit_normal'"):
        check(compile_function("pass", name="normal"))


def test_feedback_html_escapes_the_result():
    assert "<i>" not in check(compile_function("return '<i>'"))._repr_html_()


def test_yours_or_returns_the_fallback_unless_the_answer_passes_without_printing():
    correct_body = "return (ball - cue) / math.dist(cue, ball)"
    correct_answer = compile_function(correct_body)
    assert yours_or(correct_answer, abs) is correct_answer
    assert yours_or(compile_function("return ball - cue"), abs) is abs
    assert yours_or(compile_function(f"print(1); {correct_body}"), abs) is abs
