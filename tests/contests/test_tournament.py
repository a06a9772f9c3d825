"""Tournament results, seeding, error reports and executors."""

import multiprocessing
import random
import sys
import threading
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import poolbook as pb
from poolbook.contests.tournament import EXECUTOR_BUFFER_SIZE
from poolbook.contests.tournament_result import compute_wilson_interval
from tests.support.interval_coverage import assert_intervals_cover_win_rate

run_tournament = partial(pb.tournament, progress=False)


def choose_random_move(game):
    """Return a move drawn from both global generators."""
    placement = game.legal_spot()
    return pb.Move(random.uniform(0, 360), np.random.uniform(30, 65), placement)  # noqa: NPY002


def evaluate_position_code(error):
    """Return the game that the last line of the message of `error` constructs."""
    return eval(str(error).splitlines()[-1])


def test_a_tournament_depends_only_on_its_seed():
    run_players = partial(
        run_tournament, choose_random_move, pb.Computer("easy"), 6, aim_error=0.2, power_error=0.05
    )
    random.seed(1)
    baseline = run_players(seed=3)
    assert random.random() == random.Random(1).random()
    assert baseline != run_players(seed=4)
    spawn_context = multiprocessing.get_context("spawn")
    for executor in (ThreadPoolExecutor(3), ProcessPoolExecutor(2, spawn_context)):
        with executor:
            assert run_players(seed=3, executor=executor) == baseline


def test_noise_lowers_the_pot_rate():
    noiseless_rate = run_tournament("hard", "hard", 10).pot_rates[0]
    assert run_tournament("hard", "hard", 10, aim_error=1).pot_rates[0] < noiseless_rate / 2
    assert run_tournament("hard", "hard", 10, power_error=0.6).pot_rates[0] < noiseless_rate - 0.1


def test_breaks_alternate_and_a_rack_at_the_shot_limit_is_a_draw():
    breaking_players = []

    def choose_null_move(game):
        if not game.history:
            breaking_players.append(game.player)
        return pb.Move(90, 0.1, (100, 100) if game.ball_in_hand else None)

    standings = run_tournament(choose_null_move, choose_null_move, 3)
    assert breaking_players == [0, 1, 0]
    assert standings.wins == (0, 0)
    assert standings.draws == 3
    assert standings.foul_rates == (1, 1)
    assert standings.by_rack[0].first.shots == 150


def test_a_player_cannot_mutate_the_tournaments_game():
    def mutate_game(game):
        move = choose_random_move(game)
        game.new_rack()
        game.rules = "casual"
        return move

    expected = run_tournament(choose_random_move, "easy", 3).by_rack
    assert run_tournament(mutate_game, "easy", 3).by_rack == expected


@pytest.mark.parametrize(
    ("player", "cause"),
    [
        (lambda game: 1 / 0, "ZeroDivisionError"),
        (lambda game: None, "must be a Move"),
        (lambda game: pb.Move(0, 99), "at most 65"),
        (lambda game: pb.Move(0, 9), "in hand"),
    ],
)
def test_a_faulty_player_is_reported_with_code_that_recreates_the_position(player, cause):
    expected_message = rf"player 1\) failed on shot 2 of rack 1: .*{cause}"
    with pytest.raises(pb.InvalidInputError, match=expected_message) as exception_info:
        run_tournament(lambda game: pb.Move(90, 1), player, 2)
    game = evaluate_position_code(exception_info.value)
    assert game.ball_in_hand
    np.testing.assert_allclose(game.table.array, pb.Table.rack().without(0).array, atol=0.201)


def test_standings_show_a_table_and_a_plot_with_escaped_names(capsys):
    def choose_move(game):
        return choose_random_move(game)

    choose_move.__name__ = r"<b>$\oops$"
    standings = pb.tournament(choose_move, "hard", 5)
    html = standings._repr_html_()
    assert "5/5" in capsys.readouterr().out
    assert "&lt;b&gt;" in html
    assert "<b>" not in html
    assert "data:image/png" in html
    bar_widths = [bar.get_width() for bar in standings.plot().axes[0].patches]
    assert bar_widths == [wins / 5 for wins in standings.wins]


def test_wilson_intervals_match_reference_values():
    assert compute_wilson_interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert compute_wilson_interval(10, 10) == pytest.approx((0.7225, 1), abs=1e-4)


@pytest.mark.parametrize("rules", ["standard", "pro"])
def test_the_position_code_preserves_the_kitchen_restriction(rules):
    positions = []

    def violate_kitchen_rule(game):
        """Foul on the break, then place the cue ball outside the kitchen."""
        positions.append(game.position)
        if game.kitchen:
            return pb.Move(0, 65, (1300, 40))
        angles = np.linspace(-4, 4, 2001)
        verdicts = game.judge_many(pb.simulate_many(game.table, angles, 65))
        return pb.Move(angles[verdicts.map(lambda verdict: verdict.kitchen)][0], 65)

    with pytest.raises(pb.InvalidInputError, match="behind the head string") as exception_info:
        run_tournament(violate_kitchen_rule, violate_kitchen_rule, 1, rules=rules)
    game = evaluate_position_code(exception_info.value)
    assert game.table == positions[-1].table.without(0)
    assert game.kitchen is True
    assert game.rules.name == rules


def test_system_exit_in_a_player_is_reported_as_its_failure():
    with pytest.raises(pb.InvalidInputError, match="SystemExit: 3"):
        run_tournament(lambda game: sys.exit(3), "easy", 1)


def test_an_unseeded_computer_inside_a_player_is_reproducible():
    shared_computer = pb.Computer("easy")

    def delegate_move(game):
        computer = pb.Computer("easy") if len(game.history) % 2 else shared_computer
        return computer(game)

    assert run_tournament(delegate_move, "easy", 4) == run_tournament(delegate_move, "easy", 4)


def test_a_function_from_a_notebook_runs_in_a_spawned_process():
    notebook_source = """
import functools

@functools.cache
def get_power():
    return 65

def choose_move(game):
    return pb.Move(len(game.history), get_power(), game.legal_spot())
"""
    namespace = {"__name__": "__main__", "pb": pb}
    exec(notebook_source, namespace)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        standings = run_tournament(namespace["choose_move"], "easy", 2, executor=executor)
    assert standings == run_tournament(namespace["choose_move"], "easy", 2)


def test_racks_are_submitted_to_an_executor_lazily():
    submitted_calls = []

    class RecordingExecutor(ThreadPoolExecutor):
        def submit(self, *arguments):
            submitted_calls.append(arguments)
            return super().submit(*arguments)

    with (
        RecordingExecutor(1) as executor,
        pytest.raises(pb.InvalidInputError, match="ZeroDivision"),
    ):
        run_tournament(lambda game: 1 / 0, "easy", 200_000, executor=executor)
    assert len(submitted_calls) < 1000


class InterruptedFuture(Future):
    """A pending future that simulates Ctrl+C during the wait for its result."""

    def result(self, timeout=None):
        raise KeyboardInterrupt


class StalledExecutor(Executor):
    """An executor that runs only its first call. All later futures stay pending."""

    def __init__(self):
        self.pending_futures = []
        self._is_stalled = False

    def submit(self, function, *arguments):
        if self._is_stalled:
            future = InterruptedFuture()
            self.pending_futures.append(future)
        else:
            future = Future()
            future.set_result(function(*arguments))
            self._is_stalled = True
        return future


def interrupt_progress_bar(results, **_options):
    yield next(results)
    raise KeyboardInterrupt


@pytest.mark.parametrize("interrupted_step", ["result", "progress bar"])
def test_an_interrupt_cancels_the_queued_racks(interrupted_step, monkeypatch):
    if interrupted_step == "progress bar":
        monkeypatch.setattr("poolbook.contests.tournament.track_progress", interrupt_progress_bar)
    executor = StalledExecutor()
    # Keep the traceback alive, as a notebook does, so that garbage collection cancels nothing.
    with pytest.raises(KeyboardInterrupt) as _exception_info:
        run_tournament("easy", "easy", 10_000, executor=executor)
    assert len(executor.pending_futures) >= EXECUTOR_BUFFER_SIZE - 1
    assert all(future.cancelled() for future in executor.pending_futures)


def test_an_executor_whose_map_has_no_buffersize_parameter_works():
    class ThirdPartyExecutor(ThreadPoolExecutor):
        def map(self, function, *iterables):
            return super().map(function, *iterables)

    with ThirdPartyExecutor(1) as executor:
        standings = run_tournament("easy", "easy", 2, executor=executor)
    assert standings == run_tournament("easy", "easy", 2)


def test_a_blocked_player_does_not_block_another_tournament():
    blocked_event = threading.Event()
    release_event = threading.Event()

    def block_until_released(game):
        blocked_event.set()
        release_event.wait(60)
        return choose_random_move(game)

    with ThreadPoolExecutor(1) as executor:
        blocked_tournament = executor.submit(run_tournament, block_until_released, "easy", 1)
        blocked_event.wait()
        assert run_tournament(choose_random_move, "easy", 1).racks == 1
        assert not blocked_tournament.done()
        release_event.set()


def test_noise_preserves_the_call_and_perturbs_the_spin():
    played_moves = []

    def choose_draw_shot(game):
        played_moves[:] = [turn.move for turn in game.history if turn.player == 0]
        return pb.Move(0, 65, game.legal_spot(), (0, -0.3), (game.targets[0], "top left"))

    run_tournament(
        choose_draw_shot, "hard", 1, rules="pro", physics="cloth", aim_error=1, spin_error=0.02
    )
    assert played_moves
    for move in played_moves:
        _, called_pocket = move.call
        assert called_pocket == "top left"
        assert move.spin == pytest.approx((0, -0.3), abs=0.1)
        assert move.spin != (0, -0.3)


@pytest.mark.parametrize("rules", ["arcade", "pro"])
def test_initial_tables_are_distinct_and_within_a_pixel_of_the_standard_rack(rules):
    initial_tables = []

    def record_initial_table(game):
        if not game.history:
            initial_tables.append(game.table.without(0))
        return pb.Computer("easy")(game)

    for seed in (0, 1):
        run_tournament(record_initial_table, record_initial_table, 4, seed, rules=rules)
    assert len(set(initial_tables)) == 8
    standard_centers = np.array(list(pb.Table.rack().values()))
    for table in initial_tables:
        for center in table.values():
            assert np.linalg.norm(standard_centers - center, axis=1).min() < 1


@pytest.mark.thorough
def test_intervals_have_their_nominal_coverage_for_deterministic_players():
    assert_intervals_cover_win_rate(tournament_count=40, rack_count=10)
