"""Opening a match keeps its players' names, and only choosing another opponent changes them."""

import pytest

import poolbook as pb
from poolbook.storage.match_format import encode_match
from tests.support.table_driver import get_widget, send_action, upload_file, use_control

from .helpers import choose_short_miss, play_null_shots

OWN_NAMES = "Red", "Blue"


def make_named_game(opponent_key, names=OWN_NAMES):
    game = pb.Game()
    game.names = names
    game.opponent = opponent_key
    return play_null_shots(game, 1, 2)


@pytest.mark.parametrize("opponent_key", [None, "human", "hard", "custom"])
@pytest.mark.parametrize("options", [{}, {"opponent": None}], ids=["default", "None"])
@pytest.mark.parametrize("source", ["file", "game", "upload", "another process"])
def test_opening_a_match_keeps_its_names(play, path, source, options, opponent_key):
    game = make_named_game(opponent_key)
    if source == "file":
        game.save(path)
    view = play(game if source == "game" else None, file=path, **options)
    if source == "upload":
        upload_file(view, encode_match(game))
    elif source == "another process":
        game.save(path)
    send_action(view, "shoot", angle=3, power=0.1, dragged_ball=None)
    play_null_shots(view.game, 4)
    saved = pb.Game.load(path)
    assert {saved.names, *(turn.names for turn in saved.history)} == {OWN_NAMES}
    assert all(name in get_widget(view, "scoreboard").value for name in OWN_NAMES)


@pytest.mark.parametrize(
    ("saved_key", "opponent", "expected"),
    [
        ("hard", None, ("You", "Saved")),
        ("hard", "hard", ("You", "Saved")),
        ("hard", "easy", ("You", "Easy")),
        ("custom", choose_short_miss, ("You", "choose_short_miss")),
        (None, "easy", ("You", "Saved")),
    ],
)
def test_only_another_level_or_function_renames_the_opponent(
    play, path, saved_key, opponent, expected
):
    make_named_game(saved_key, ("You", "Saved")).save(path)
    view = play(file=path, opponent=opponent)
    assert view.game.names == pb.Game.load(path).names == expected
    assert (view._state.match.opponent is None) == (opponent is None)


def test_choosing_an_opponent_keeps_the_first_players_own_name(play):
    view = play(make_named_game("human"))
    use_control(view, "search_levels", "Easy")
    assert view.game.names == ("Red", "Easy")


@pytest.mark.parametrize(
    ("opponent", "expected"), [(None, ("Player 1", "Player 2")), ("easy", ("You", "Easy"))]
)
def test_a_new_match_is_named_after_its_opponent(play, path, opponent, expected):
    play(file=path, opponent="hard")
    assert play(file=path, opponent=opponent).game.names == expected


def test_a_substitute_for_a_function_is_reported_and_not_saved(play, path):
    make_named_game("custom").save(path)
    data = path.read_bytes()
    view = play(file=path)
    assert "Novice stands in" in view._state.match.file_messages[0]
    assert path.read_bytes() == data
