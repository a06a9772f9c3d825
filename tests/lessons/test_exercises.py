"""The built-in checks classify correct answers, typical errors and mutants of each solution."""

import copy
from itertools import combinations, islice
from random import Random

import numpy as np
import pytest

import poolbook as pb
from poolbook.lessons import check
from poolbook.lessons.checking import runner
from poolbook.lessons.checking.exercise import Exercise
from poolbook.lessons.exercises import CHECKS, rules, search
from tests.lessons.holdout_cases import CASE_SAMPLERS
from tests.lessons.mutation import list_mutants
from tests.support.lesson_answers import (
    CORRECT_ANSWERS,
    WRONG_ANSWERS,
    compile_answer,
    get_solution_source,
    replace_body,
)

# The checks that compare an answer with a reference solution, by exercise name.
EXERCISES = {name: exercise for name, exercise in CHECKS.items() if isinstance(exercise, Exercise)}
EXERCISES["pot_chance"] = search.POT_CHANCE_ON_TABLE
BALL_IN_HAND_WARNING = "does not yet work with ball in hand"
# The exercises whose cases are not perturbed. The first four do no floating-point geometry. In
# can_place, touching balls are an integer distance apart along an axis, so no formula rounds.
EXACT_EXERCISES = {"points", "is_foul", "running_count", "pot_chance", "can_place"}


@pytest.fixture(autouse=True)
def reduced_line_limit(monkeypatch):
    monkeypatch.setattr(runner, "MAX_EXECUTED_LINES", 50_000)


def compute_results(function, cases):
    return [function(*copy.deepcopy(case)) for case in cases]


def are_results_equal(exercise, left_results, right_results):
    return all(map(exercise.is_match, left_results, right_results, strict=True))


def perturb_numbers(value, rng):
    """Return `value` with a random relative error of up to 1e-12 in each number."""
    if isinstance(value, list | tuple):
        return type(value)(perturb_numbers(item, rng) for item in value)
    return value * (1 + rng.uniform(-1e-12, 1e-12, np.shape(value)))


@pytest.mark.thorough
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", EXERCISES)
def test_a_mutant_passes_or_gets_a_hint_only_if_it_is_equivalent_on_holdout_cases(name):
    exercise = EXERCISES[name]
    rng = Random(name)
    case_count = 40 if name == "pot_chance" else 1000
    cases = [CASE_SAMPLERS[name](rng) for _ in range(case_count)]
    expected = compute_results(compile_answer(name, get_solution_source(name)), cases)
    assert are_results_equal(exercise, expected, compute_results(exercise.solution, cases))
    rejected_count = 0
    for source in list_mutants(get_solution_source(name)):
        mutant = compile_answer(name, source)
        feedback = check(mutant)
        if feedback.status == "wrong":
            rejected_count += 1
        elif feedback.status == "right":
            assert are_results_equal(exercise, compute_results(mutant, cases), expected), source
        for hint, implementation in exercise.mistakes.items():
            if hint in feedback.message:
                actual = compute_results(mutant, cases)
                mistaken = compute_results(implementation, cases)
                assert are_results_equal(exercise, actual, mistaken), f"{source}\n{hint}"
    assert rejected_count >= 4


@pytest.mark.thorough
def test_a_mutant_passes_find_dispute_only_if_it_finds_disputes_on_holdout_tables():
    tables = list(islice(rules.generate_dispute_tables(Random(1)), 20))
    rejected_count = 0
    for source in list_mutants(get_solution_source("find_dispute")):
        mutant = compile_answer("find_dispute", source)
        if check(mutant).status != "right":
            rejected_count += 1
            continue
        for table in tables:
            verdict = pb.Game(table=table, group="red").play(mutant(table))
            assert verdict.foul is pb.Foul.WRONG_COLOR, source
    assert rejected_count >= 4


@pytest.mark.thorough
def test_a_mutant_passes_my_player_only_if_it_wins_with_another_seed():
    statuses = set()
    for source in list_mutants(get_solution_source("my_player"))[::9]:
        mutant = compile_answer("my_player", source)
        status = check(mutant).status
        statuses.add(status)
        if status == "right":
            standings = pb.tournament(mutant, "medium", 10, seed=1, aim_error=0.15, progress=False)
            assert standings.wins[0] >= 7, source
    assert statuses == {"right", "wrong"}


@pytest.mark.parametrize("name", EXERCISES)
def test_the_cases_distinguish_each_mistake_from_the_solution_other_mistakes_and_a_constant(name):
    exercise = EXERCISES[name]
    cases = list(exercise.generate_cases(Random(0)))
    functions = {"the solution": exercise.solution, **exercise.mistakes}
    results = {label: compute_results(function, cases) for label, function in functions.items()}
    for label, values in results.items():
        assert not all(exercise.is_match(value, values[0]) for value in values), label
    for left, right in combinations(results, 2):
        assert not are_results_equal(exercise, results[left], results[right]), (left, right)


@pytest.mark.thorough
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", CHECKS)
def test_at_least_five_different_correct_answers_pass(name):
    assert len(CORRECT_ANSWERS[name]) >= 4
    alternative_sources = [replace_body(name, body) for body in CORRECT_ANSWERS[name]]
    for source in [get_solution_source(name), *alternative_sources]:
        feedback = check(compile_answer(name, source))
        assert feedback.status == "right", f"{source}\n{feedback}"
        assert BALL_IN_HAND_WARNING not in feedback.message, source


@pytest.mark.parametrize("name", sorted(EXERCISES.keys() - EXACT_EXERCISES))
def test_the_result_of_every_case_is_stable_under_rounding_error(name):
    exercise = EXERCISES[name]
    rng = np.random.default_rng(0)
    for case in exercise.generate_cases(Random(0)):
        expected = exercise.solution(*case)
        results = compute_results(exercise.solution, [perturb_numbers(case, rng) for _ in range(8)])
        assert all(exercise.is_match(actual, expected) for actual in results), case


def test_a_player_that_exceeds_the_league_timeout_fails(monkeypatch):
    monkeypatch.setattr(search, "DEFAULT_MOVE_TIMEOUT", -1)
    player = compile_answer("my_player", get_solution_source("my_player"))
    assert "which a league allows" in check(player).message


@pytest.mark.parametrize("name", CHECKS)
def test_each_typical_error_gets_its_expected_feedback(name):
    solution_source = get_solution_source(name)
    for old, new, expected_feedback in WRONG_ANSWERS[name]:
        assert old in solution_source
        feedback = check(compile_answer(name, solution_source.replace(old, new)))
        assert feedback.status == "wrong", new
        assert expected_feedback in feedback.message


def test_a_pot_chance_that_ignores_ball_in_hand_passes_with_a_warning():
    source = get_solution_source("pot_chance").replace("move.place is None", "True")
    feedback = check(compile_answer("pot_chance", source))
    assert feedback.status == "right"
    assert BALL_IN_HAND_WARNING in feedback.message


@pytest.mark.parametrize(("power", "distance"), [(20, 162), (45, 900), (9, 80)])
def test_the_stop_shot_solution_stops_the_cue_ball_in_the_cloth_engine(power, distance):
    table = pb.Table({0: (100, 355), 1: (138 + distance, 355)})
    top = CHECKS["stop_shot_top"].solution(power, distance)
    shot = pb.simulate(table, 0, power, pb.Cloth(ball_restitution=1), spin=(0, top))
    cue_center = shot.positions_at(shot.first_impact.frame + 10)[0, 0]
    assert cue_center == pytest.approx((100 + distance, 355))


def test_the_is_foul_solution_agrees_with_the_referee():
    for case in rules.IS_FOUL.generate_cases(Random(0)):
        assert rules.IS_FOUL.solution(*case) == (rules.judge_foul_case(*case).foul is not None)
