"""Practice and drills, on their own and at the table."""

import pytest

import poolbook as pb
from poolbook.game.practice import Practice
from tests.support.positions import LAST_BALL, TWO_BALLS
from tests.support.short_racks import play_losing_rack
from tests.support.table_driver import (
    get_status_html,
    get_widget,
    is_visible,
    send_action,
    use_control,
)

from .helpers import play_null_shots


def test_retry_keeps_the_stroke_and_the_earlier_path(play):
    view = play(TWO_BALLS, physics="cloth")
    send_action(view, "shoot", angle=268, power=12, top=-0.2)
    first = view.practice.history[0].shot
    assert view.practice.table == first.after != TWO_BALLS
    use_control(view, "retry")
    assert (view.practice.table, view.practice.previous_attempt) == (TWO_BALLS, first)
    send_action(view, "shoot", angle=270)
    assert view.practice.history[0].move == pb.Move(270, 12, spin=(0, -0.2))
    assert (view.practice.previous_attempt, "Potted a red" in get_status_html(view)) == (
        first,
        True,
    )
    send_action(view, "shoot", power=1)
    assert view.practice.previous_attempt is None


def test_balls_are_moved_added_and_removed_and_an_invalid_placement_is_reported(play):
    view = play(TWO_BALLS)
    send_action(view, "place", 3, 700, 310)
    assert (view.practice.table, "no room" in get_status_html(view)) == (TWO_BALLS, True)
    send_action(view, "place", 3, 100, 100)
    use_control(view, "add_ball", 9)
    send_action(view, "place", 9, *view._state.stroke.drag_position, dragged_ball=None)
    assert dict(view.practice.table) == {0: (693, 300), 3: (100, 100), 9: (356, 355.5)}
    send_action(view, "place", 3, -20, 100)
    assert set(view.practice.table) == {0, 9}
    use_control(view, "clear_table")
    send_action(view, "shoot", angle=270, power=20)
    assert (len(view.practice.table), view._state.stroke.dragged_ball) == (0, 0)


@pytest.mark.parametrize("physics", ["arcade", "cloth", pb.Physics(0.05), pb.Cloth(throw=0)])
def test_the_copied_code_plays_the_same_shot(physics):
    practice = Practice(pb.simulate(pb.Table.rack(), 0, 60, physics).after, physics)
    practice.place(100, 100)
    move = pb.Move(12.34, 21, spin=(0, -0.6 * practice.physics.max_spin))
    code = practice.to_python(move)
    assert practice.play(move).foul is None
    namespace = {}
    exec(code, namespace)
    assert (namespace["shot"], practice.to_python(None)) == (practice.history[-1].shot, code)


def test_practice_starts_on_the_match_position_and_changes_neither_match_nor_file(play, path):
    view = play(file=path, opponent=None)
    view.game.shoot(0, 65)
    record = view.game.record
    saved = path.read_bytes()
    use_control(view, "tab", "Practice")
    assert view.practice.table == view.game.table
    use_control(view, "physics", "Real cloth")
    use_control(view, "new_rack")
    send_action(view, "shoot", power=65)
    use_control(view, "tab", "Drills")
    send_action(view, "shoot", power=9)
    use_control(view, "tab", "Match")
    assert (view.practice, view.game.record, path.read_bytes()) == (None, record, saved)
    assert (view._state.position, view.power.value) == (record.position, 0)


def test_a_drill_counts_attempts_explains_a_failure_and_advances_to_the_next_drill(play):
    drill = pb.Drill(TWO_BALLS, pot=3, pocket="bottom middle")
    view = play(drill)
    assert drill.goal in get_status_html(view)
    send_action(view, "shoot", angle=90, power=2)
    assert ("hit nothing" in get_status_html(view), get_widget(view, "banner").value) == (True, "")
    send_action(view, "resume")
    assert (view.practice.table, view.aim.value, view.power.value) == (TWO_BALLS, 90, 2)
    send_action(view, "shoot", angle=drill.solution.angle, power=drill.solution.power)
    assert "on try 2" in get_widget(view, "banner").value
    assert get_widget(view, "drill").label == "✓ Your drill"
    use_control(view, "next_drill")
    assert view.practice.drill is next(iter(pb.DRILLS.values()))
    with pytest.raises(ValueError, match="stay where they are"):
        view.practice.place(100, 100)
    with pytest.raises(ValueError, match="leave out physics="):
        pb.play(drill, physics="cloth")


def test_retry_locks_the_aim_only_if_it_was_locked(play):
    view = play(pb.DRILLS["Straight pot"])
    for is_locked in (False, True):
        send_action(view, "shoot", angle=200, power=7, is_aim_locked=is_locked)
        use_control(view, "retry")
        assert (view._state.stroke.is_aim_locked, view.power.value) == (is_locked, 7)


def test_retry_loses_neither_a_new_arrangement_nor_a_change_of_physics(play):
    view = play(TWO_BALLS)
    send_action(view, "shoot", angle=90, power=2)
    assert "hit nothing" in get_status_html(view)
    use_control(view, "physics", "Real cloth")
    use_control(view, "retry")
    assert (view.practice.table, view.practice.physics.name) == (TWO_BALLS, "cloth")
    send_action(view, "shoot")
    send_action(view, "place", 3, 100, 100)
    send_action(view, "retry")
    assert view.practice.table[3] == (100, 100)


def test_undo_and_redo_step_through_arrangements(play):
    view = play(TWO_BALLS)
    send_action(view, "place", 3, 100, 100)
    moved = view.practice.table
    use_control(view, "clear_table")
    for control, table in (("undo", moved), ("undo", TWO_BALLS), ("redo", moved)):
        use_control(view, control)
        assert view.practice.table == table
    use_control(view, "panel_toggle", True)
    assert is_visible(view, "download") and is_visible(view, "open")


def test_the_unmodified_solution_does_not_pass_and_the_last_pass_reports_completion(play):
    view = play(pb.DRILLS["Straight pot"])
    use_control(view, "show_solution")
    send_action(view, "shoot")
    assert view.practice.drill.passed(view.practice.history[-1].shot)
    assert get_widget(view, "banner").value == ""
    view = play(pb.DRILLS["Straight pot"])
    for drill in pb.DRILLS.values():
        assert "All" not in get_widget(view, "banner").value
        activities = view._state.navigator.drill_activities
        [selected] = [activity for activity in activities if activity.drill is drill]
        use_control(view, "drill", selected)
        view.practice.play(drill.solution)
    assert "All 12 drills passed" in get_widget(view, "banner").value


def test_a_scratch_in_practice_is_no_foul_and_the_cue_ball_can_be_played_again():
    practice = Practice(TWO_BALLS)
    verdict = practice.shoot(90, 30)
    assert (verdict.foul, verdict.reason) == (None, "The cue ball hit nothing, and went down.")
    assert practice.play(pb.Move(270, 20, place=(693, 300))).potted == 1


def test_practice_shows_the_balls_as_the_match_does(play):
    view = play(opponent=None)
    for rules, numbered in ("Casual", True), ("Arcade", False), ("Casual", True):
        use_control(view, "rules", rules)
        use_control(view, "new_rack")
        use_control(view, "tab", "Practice")
        assert view.practice.rules.numbered == numbered
        use_control(view, "tab", "Match")


def test_retry_neither_describes_nor_traces_an_older_shot_and_copy_names_its_subject(play):
    view = play(TWO_BALLS)
    send_action(view, "shoot", angle=270, power=20)
    send_action(view, "shoot", angle=0, power=2)
    use_control(view, "copy_code")
    assert "Copied the last shot" in get_status_html(view)
    use_control(view, "retry")
    assert ("Potted" in get_status_html(view), view._state.activity.traced_shot) == (False, None)
    use_control(view, "copy_code")
    assert "Copied this position" in get_status_html(view)


def test_retry_remains_available_after_the_cue_ball_is_placed_following_a_scratch(play):
    view = play(TWO_BALLS)
    send_action(view, "shoot", angle=90, power=30)
    send_action(view, "place", 0, 200, 200)
    assert view.practice.table[0] == (200, 200)
    use_control(view, "retry")
    assert (view.practice.table, view.power.value) == (TWO_BALLS, 30)
    send_action(view, "shoot")
    send_action(view, "place", 0, 200, 200)
    send_action(view, "place", 3, 100, 100)
    assert get_widget(view, "retry").disabled


def test_the_previous_attempt_is_not_drawn_after_a_ball_is_moved(play):
    view = play(TWO_BALLS)
    send_action(view, "shoot", angle=0, power=2)
    use_control(view, "retry")
    send_action(view, "shoot", angle=180)
    assert view._state.activity.comparison_shot.angle == 0
    send_action(view, "place", 3, 100, 100)
    assert view._state.activity.comparison_shot is None


@pytest.mark.parametrize("shot_index", [0, 1], ids=["same position", "another position"])
def test_practice_this_shot_draws_no_earlier_attempt(play, shot_index):
    view = play(play_null_shots(pb.Game(), 1, 2), opponent=None)
    use_control(view, "shot_list", 0)
    use_control(view, "practice_shot")
    send_action(view, "shoot", angle=90, power=2)
    use_control(view, "retry")
    send_action(view, "shoot", angle=270)
    use_control(view, "tab", "Match")
    use_control(view, "shot_list", shot_index)
    use_control(view, "practice_shot")
    assert view._state.activity.comparison_shot is None


def test_practicing_a_reviewed_shot_draws_the_shot_that_would_have_worked(play):
    view = play(pb.Game(table=LAST_BALL, group="red"), opponent=None)
    play_losing_rack(view.game)
    use_control(view, "review")
    better_shot = view._state.activity.comparison_shot
    assert better_shot.pocketed == (8,)
    use_control(view, "practice_shot")
    for action in "shoot", "retry", "shoot":
        assert view._state.activity.comparison_shot == better_shot
        send_action(view, action)
    send_action(view, "shoot", angle=0, power=2)
    assert (len(view.practice.history), view._state.activity.comparison_shot) == (2, None)


def test_a_batchs_shot_with_no_cue_ball_is_refused_with_the_cause():
    [shot] = pb.simulate_many([pb.Table({1: (100, 100)})], 0, 5)
    with pytest.raises(pb.InvalidInputError, match="has no cue ball"):
        pb.play(shot)
