"""Reviews, hints and drill advice at the table."""

import asyncio
import threading

import numpy as np
import pytest

import poolbook as pb
from poolbook.players.aim_estimation import estimate_planning_aim_error
from poolbook.players.hint import hint
from poolbook.ui.api import watch_game
from tests.support.players import (
    choose_scripted_move,
    make_level_factory,
    make_noisy_factory,
    play_racks,
)
from tests.support.positions import LAST_BALL
from tests.support.short_racks import ONE_RED, make_played_game, play_losing_rack
from tests.support.table_driver import (
    get_status_html,
    get_widget,
    is_visible,
    send_action,
    use_control,
    wait_for_mode,
)


def advance_match(game, player):
    if game.winner is None:
        game.play(player(game))
    else:
        game.new_rack()


def test_reviewing_a_rack_and_practicing_its_mistake_do_not_change_the_match(play):
    async def run_scenario():
        view = play(pb.Game(table=LAST_BALL, group="red"), opponent=None)
        assert not is_visible(view, "review")
        play_losing_rack(view.game)
        await wait_for_mode(view, "paused")
        record = view.game.record
        use_control(view, "review")
        assert "poolbook" in [thread.name for thread in threading.enumerate()]
        await wait_for_mode(view, "history")
        assert "° too far left" in get_status_html(view)
        use_control(view, "practice_shot")
        assert (view.practice.table, view.aim.value) == (LAST_BALL, 277)
        send_action(view, "shoot")
        await wait_for_mode(view, "aim")
        use_control(view, "show_solution")
        await wait_for_mode(view, "aim")
        send_action(view, "shoot")
        assert view.practice.history[-1].shot.pocketed == (8,)
        use_control(view, "back_to_review")
        assert ("costliest 1 of 1" in get_status_html(view), view.game.record) == (True, record)

    asyncio.run(run_scenario())


def test_a_watched_rack_steps_through_both_players_mistakes():
    [game] = play_racks(make_level_factory("novice"), make_level_factory("novice"), 1, "arcade")
    review = pb.review(game)
    view = watch_game(game)
    visited_shots = []
    use_control(view, "exit_history")
    use_control(view, "review")
    costliest = sorted(review.worst(0) + review.worst(1), key=lambda note: -note.cost)
    for note in costliest * 2:
        visited_shots.append(view._state.activity.shot_index)
        assert note.text in get_status_html(view)
        use_control(view, "next_mistake")
    assert visited_shots == [note.shot for note in costliest * 2]
    assert len(costliest) > 3
    view.close()


@pytest.mark.parametrize("balls", [{3: (693, 100)}, {8: (693, 100)}, {3: (693, 100), 12: (99, 99)}])
def test_hint_works_in_practice_on_any_balls(play, balls):
    view = play(pb.Table({0: (693, 300), **balls}))
    use_control(view, "hint")
    assert "% chance." in get_status_html(view)
    send_action(view, "shoot")
    assert set(view.practice.history[0].shot.pocketed) - {0}
    use_control(view, "clear_table")
    send_action(view, "place", 0, 300, 300, dragged_ball=None)
    use_control(view, "hint")
    assert "no ball to pot" in get_status_html(view)


def test_the_tables_hint_uses_the_players_estimated_aim_error(play):
    game = pb.Game()
    noisy_player = pb.Computer("club", 0, aim_error=2)
    while len(game.history) < 50 or game.player or game.winner is not None:
        advance_match(game, noisy_player)
    view = play(game, opponent=None)
    use_control(view, "hint")
    aim_error = estimate_planning_aim_error(game, 0, game.names[0])
    assert aim_error > 1.1
    assert hint(game, aim_error).advice in view._state.advice_text


def test_a_review_sorts_by_cost_names_fouls_and_estimates_each_players_aim_error(play):
    factories = [
        make_noisy_factory(choose_scripted_move, aim_error, 0.05) for aim_error in (0.05, 2.5)
    ]
    players = [make_player(np.random.default_rng(0)) for make_player in factories]
    game = pb.Game()
    while sum(turn.player for turn in game.history) < 25 or game.winner is None:
        advance_match(game, players[game.player])
    review = pb.review(game)
    assert review.aim_errors[0] < 0.4 < 1 < review.aim_errors[1]
    game.names = "Player 1", "Newcomer"
    game.new_rack()
    game.shoot(0, 65)
    assert pb.review(game).aim_errors == (review.aim_errors[0], None)

    [game] = play_racks(make_level_factory("novice"), make_level_factory("novice"), 1, "cloth")
    review = pb.review(game)
    costs = [
        note.cost
        for note in review.notes
        if game.history[note.shot].player == 0 and note.kind != "good"
    ]
    assert [note.cost for note in review.worst()] == sorted(costs, reverse=True)[:3]
    for note in review.notes[1:]:
        assert note.text.startswith("Foul") == bool(game.history[note.shot].verdict.foul)
    view = play(game, opponent="easy")
    use_control(view, "review")
    assert view._state.activity.costliest_shots == [note.shot for note in review.worst(0)]
    while view._state.activity.mistake:
        use_control(view, "previous_shot")
    good_shot = view._state.activity
    use_control(view, "practice_shot")
    assert not is_visible(view, "show_solution")
    use_control(view, "back_to_review")
    assert view._state.activity is good_shot


def test_show_solution_persists_after_a_cue_ball_move_until_the_practice_tab_is_clicked(play):
    game = make_played_game(pb.Move(90, 2, place=(300, 300)), ball_in_hand=True)
    view = watch_game(game)
    use_control(view, "exit_history")
    use_control(view, "review")
    assert "put elsewhere" in get_status_html(view)
    use_control(view, "practice_shot")
    assert "put elsewhere" in get_status_html(view)
    use_control(view, "show_solution")
    assert (is_visible(view, "show_solution"), is_visible(view, "back_to_review")) == (True, True)
    send_action(view, "tab", "Practice")
    assert (is_visible(view, "hint"), is_visible(view, "show_solution")) == (True, False)
    view.close()


def test_drill_advice_persists_after_retry_and_a_negative_solution_angle_is_recognized(play):
    view = play(pb.Drill(ONE_RED, 3, solution=pb.Move(-90, 20)))
    send_action(view, "shoot", angle=270, power=4)
    use_control(view, "retry")
    assert "Last try: The 3 did not drop: hit it harder" in get_status_html(view)
    use_control(view, "show_solution")
    send_action(view, "shoot")
    assert get_widget(view, "banner").value == ""
