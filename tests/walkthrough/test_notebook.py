"""Each shot of notebooks/walkthrough.ipynb shows what its answer says."""

import math

import nbformat
import numpy as np
import pytest

import poolbook as pb
from poolbook import launch
from poolbook.classroom.handout import write_handouts
from tests.support.paths import NOTEBOOKS
from tests.support.walkthrough import WALKTHROUGH_PATH, load_walkthrough

from .parsed_page import ParsedPage

CUE, RED, YELLOW, EIGHT = 0, 3, 9, 8
TEAM_A, TEAM_B = 0, 1


def get_step(number):
    return load_walkthrough().steps[number - 1]


def play_step(number, *expected_phrases, rules=None):
    """Return the turn of step `number`, after asserting that its answer has `expected_phrases`."""
    step = get_step(number)
    for phrase in expected_phrases:
        assert phrase in step.answer
    game = step.make_game()
    if rules:
        game.rules = rules
    game.play(step.move)
    return game.history[-1]


def get_events(shot, kind):
    return [event for event in shot.events if event.kind == kind]


def measure_cue_ball_distance(shot):
    return np.linalg.norm(np.diff(shot.path(CUE), axis=0), axis=1).sum()


def test_the_full_power_roll_is_the_guides():
    shot = play_step(1, "2.2 lengths: 3,058 pixels in 342 frames", "2.08%").shot
    assert (round(measure_cue_ball_distance(shot)), shot.frames) == (3058, 342)


def test_the_crossing_power_stops_the_ball_at_the_far_end():
    shot = play_step(2, "At the far end", "45% of the power rolls 45%", "1,386 pixels").shot
    assert measure_cue_ball_distance(shot) == pytest.approx(1386, abs=1)
    assert shot.after[CUE][0] > 1300


def test_a_full_hit_stops_the_cue_ball():
    shot = play_step(3, "stops dead", "98%").shot
    assert shot.after[CUE] == pytest.approx(shot.first_impact.positions[0])


def test_an_off_center_hit_leaves_two_long_paths_at_a_right_angle():
    shot = play_step(4, "Exactly 90°").shot
    cue_path, red_path = np.subtract(
        [shot.after[CUE], shot.after[RED]], shot.first_impact.positions
    )
    assert cue_path @ red_path == pytest.approx(0, abs=1e-6)
    assert min(math.hypot(*cue_path), math.hypot(*red_path)) > 250


def test_the_cushion_sends_the_cue_ball_to_the_blue_ball():
    shot = play_step(5, "The blue", "arrives at 53° and leaves at 53°").shot
    assert shot.first_contact == 2
    assert shot.first_impact.kind == "cushion"


def test_the_same_shot_rolls_farther_on_cloth():
    assert (get_step(6).start, get_step(6).move) == (get_step(2).start, get_step(2).move)
    shot = play_step(6, "Farther: 2.5 lengths against 1.0").shot
    assert shot.physics == pb.Cloth()
    assert measure_cue_ball_distance(shot) == pytest.approx(2.5 * 1386, rel=0.02)


@pytest.mark.parametrize(
    ("number", "phrase", "expected_ball_widths"),
    [(7, "rolls on for 7 ball widths", 7), (8, "comes back 12 ball widths", -12)],
)
def test_spin_moves_the_cue_ball_after_a_full_hit(number, phrase, expected_ball_widths):
    shot = play_step(number, phrase).shot
    direction = math.cos(math.radians(shot.angle)), math.sin(math.radians(shot.angle))
    displacement = np.subtract(shot.after[CUE], shot.first_impact.positions[0])
    assert round(displacement @ direction / 38) == expected_ball_widths
    assert len(get_events(shot, "contact")) == 1


def test_the_cue_ball_is_rolling_before_the_follow_shot_hits():
    shot = play_step(7).shot
    assert get_events(shot, "roll")[0].frame < shot.first_impact.frame


def test_the_draw_shot_pots_the_red():
    assert play_step(8).shot.pocketed == (RED,)


@pytest.mark.parametrize(
    ("number", "phrase", "first_contact", "pots", "foul", "next_player"),
    [
        (9, "you shoot again", RED, {RED: "top right"}, None, TEAM_A),
        (10, "only 0.5 lengths", None, {}, pb.Foul.NO_CONTACT, TEAM_B),
        (11, "The red drops", YELLOW, {RED: "bottom right"}, pb.Foul.WRONG_FIRST_CONTACT, TEAM_B),
        (12, "bottom right", RED, {RED: "top right", CUE: "bottom right"}, pb.Foul.SCRATCH, TEAM_B),
        (13, "The top right", YELLOW, {YELLOW: "top right"}, None, TEAM_B),
        (14, "The 8 drops", RED, {EIGHT: "bottom middle"}, pb.Foul.EARLY_EIGHT, None),
        (15, "The bottom right", EIGHT, {EIGHT: "bottom right"}, None, None),
        (16, "The yellow", RED, {YELLOW: "bottom right"}, pb.Foul.WRONG_COLOR, TEAM_B),
        (17, "The cue ball", EIGHT, {CUE: "bottom right"}, pb.Foul.SCRATCH, None),
        (18, "None does", RED, {}, pb.Foul.NO_CUSHION, TEAM_B),
        (19, "0 of them do", 1, {}, pb.Foul.WEAK_BREAK, TEAM_B),
        (20, "The bottom middle", EIGHT, {EIGHT: "bottom middle"}, pb.Foul.UNCALLED_EIGHT, None),
    ],
)
def test_a_rules_step_has_the_outcome_of_its_answer(
    number, phrase, first_contact, pots, foul, next_player
):
    turn = play_step(number, phrase)
    assert turn.shot.first_contact == first_contact
    assert dict(zip(turn.shot.pocketed, turn.shot.pockets, strict=True)) == pots
    assert (turn.verdict.foul, turn.verdict.next_player) == (foul, next_player)


def test_the_first_pot_assigns_the_groups():
    turn = play_step(9, "The first color potted is yours")
    assert (turn.before.groups, turn.next_position.groups) == ((None, None), ("red", "yellow"))


def test_the_ball_in_hand_step_follows_the_scratch():
    assert get_step(13).start.position == play_step(12).next_position


def test_the_eight_wins_only_as_the_last_ball():
    assert play_step(14, "loses").verdict.winner == TEAM_B
    assert play_step(15, "wins").verdict.winner == TEAM_A


def test_each_quirk_has_a_different_verdict_under_the_other_rules():
    assert play_step(16, "At a real table it is legal", rules="standard").verdict.foul is None
    assert play_step(17, "arcade rules that is a win for Team B").verdict.winner == TEAM_B
    assert play_step(17, "it is a foul, and Team B", rules="standard").verdict.winner is None
    assert play_step(18, "arcade rules it is legal", rules="arcade").verdict.foul is None
    assert play_step(19, "arcade rules it is legal", rules="arcade").verdict.foul is None
    assert play_step(20, "it is a win for Team A", rules="arcade").verdict.winner == TEAM_A


def test_every_foul_of_the_referee_has_a_step():
    fouls = {step.make_game().play(step.move).foul for step in load_walkthrough().steps}
    assert fouls == {None, *pb.Foul} - {pb.Foul.HOUSE_RULE}


def test_every_answer_is_short_enough_for_the_back_of_a_room():
    assert max(len(step.answer) for step in load_walkthrough().steps) <= 200


def test_the_stored_page_has_the_current_text_and_is_under_500_kb():
    current_html = load_walkthrough()._repr_html_()
    [output] = nbformat.read(WALKTHROUGH_PATH, as_version=4).cells[-1].outputs
    assert ParsedPage(output.data["text/html"]).texts == ParsedPage(current_html).texts
    assert WALKTHROUGH_PATH.stat().st_size < 500_000


def test_the_command_opens_the_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert launch.build_lab_arguments(["walkthrough"]) == [
        f"--ServerApp.root_dir={NOTEBOOKS}",
        "--LabApp.default_url=/lab/tree/walkthrough.ipynb",
    ]


def test_a_bare_handout_omits_the_notebook(tmp_path):
    write_handouts(tmp_path)
    names = {path.name for path in tmp_path.iterdir()}
    assert "01_friction.ipynb" in names
    assert WALKTHROUGH_PATH.name not in names
