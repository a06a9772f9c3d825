"""Tournaments and leagues on a user's physics."""

import threading
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pytest

import poolbook as pb
from tests.support.user_functions import HEAVY_CUE_BALL, make_random_physics


def test_a_tournament_sends_a_local_function_to_a_process_pool():
    play_racks = partial(pb.tournament, "easy", "medium", 2, progress=False)
    expected = play_racks(physics=HEAVY_CUE_BALL)
    with ProcessPoolExecutor(1) as executor:
        assert play_racks(physics=HEAVY_CUE_BALL, executor=executor) == expected
    assert play_racks() != expected


@pytest.mark.parametrize(
    "play_contest",
    [partial(pb.tournament, "easy", "medium"), partial(pb.league, {"a": "easy", "b": "medium"})],
)
def test_a_failure_of_the_physics_is_not_blamed_on_a_player(play_contest):
    physics = pb.CustomPhysics(lambda *_: None)
    with pytest.raises(pb.InvalidInputError, match=r"^the function <lambda> must return"):
        play_contest(racks=1, physics=physics, progress=False)


def test_a_league_does_not_blame_an_entry_that_only_shoots_for_a_failure_of_the_physics():
    entries = dict.fromkeys("ab", lambda game: pb.Move(0, 65, game.legal_spot()))
    with pytest.raises(pb.InvalidInputError, match=r"^the function <lambda> must return"):
        pb.league(entries, racks=1, physics=pb.CustomPhysics(lambda *_: None), progress=False)


def test_an_entry_forfeits_if_its_own_physics_fails_in_an_ordinary_league():
    def simulate_wrong_physics(game):
        pb.simulate(pb.Table.rack(), 0, 65, pb.CustomPhysics(lambda *_: None))

    league = pb.league({"a": simulate_wrong_physics, "b": "easy"}, racks=1, progress=False)
    assert list(league.forfeits) == ["a"]


def test_a_league_plays_on_a_random_function_and_cannot_be_saved(path):
    entries = {"a": "easy", "b": "easy"}
    league = pb.league(entries, 2, 60, physics=make_random_physics(), progress=False)
    assert (league.forfeits, len(league.played)) == ({}, 2)
    with pytest.raises(pb.InvalidInputError, match="collide_randomly cannot be saved"):
        league.save(path)
    assert not path.exists()
    with pytest.raises(pb.InvalidInputError, match=r"collide_randomly\) is random"):
        league.game("a", "b")


def simulate_on_own_wrong_physics(game):
    pb.simulate(pb.Table.rack(), 0, 65, pb.CustomPhysics(lambda *_: None))


def test_a_player_is_blamed_for_a_failure_of_physics_of_its_own():
    with pytest.raises(pb.InvalidInputError, match=r"^simulate_on_own_wrong_physics \(player 0\)"):
        pb.tournament(simulate_on_own_wrong_physics, "easy", physics=HEAVY_CUE_BALL, progress=False)
    entries = {"wrong": simulate_on_own_wrong_physics, "easy": "easy"}
    league = pb.league(entries, 1, 60, physics=HEAVY_CUE_BALL, progress=False)
    assert list(league.forfeits) == ["wrong"]


def test_a_league_refuses_physics_that_cannot_be_pickled():
    lock = threading.Lock()
    physics = pb.CustomPhysics(lambda *_: lock)
    with pytest.raises(pb.InvalidInputError, match="cannot be sent to another process"):
        pb.league({"a": "easy", "b": "easy"}, physics=physics)
