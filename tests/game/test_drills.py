"""Drills: goals, feedback, solutions and the built-in catalog."""

import copy

import numpy as np
import pytest

import poolbook as pb

TABLE = pb.Table({0: (693, 400), 3: (693, 200), 4: (200, 200)})
for_all_drills = pytest.mark.parametrize("drill", pb.DRILLS.values(), ids=pb.DRILLS)


def simulate_move(drill, move):
    return pb.simulate(drill.table, move.angle, move.power, drill.physics, spin=move.spin)


def test_there_are_six_built_in_drills_for_each_physics_model():
    assert [drill.physics.name for drill in pb.DRILLS.values()] == ["arcade"] * 6 + ["cloth"] * 6


@for_all_drills
def test_a_solution_passes_with_aim_noise_and_fails_at_power_1(drill):
    move = drill.solution
    assert drill.passed(simulate_move(drill, move))
    noisy_angles = move.angle + np.random.default_rng(0).normal(0, 0.15, 100)
    noisy_shots = [simulate_move(drill, copy.replace(move, angle=angle)) for angle in noisy_angles]
    assert np.mean([drill.passed(shot) for shot in noisy_shots]) > 0.8
    assert not drill.passed(simulate_move(drill, copy.replace(move, power=1)))


@pytest.mark.parametrize("title", ["Stop", "Follow", "Draw", "Side spin", "Trick shot"])
def test_the_solution_of_a_spin_drill_fails_without_spin(title):
    drill = pb.DRILLS[title]
    assert not drill.passed(simulate_move(drill, copy.replace(drill.solution, spin=(0, 0))))


@for_all_drills
def test_a_random_attempt_passes_or_has_a_one_sentence_fault(drill):
    rng = np.random.default_rng(0)
    for max_aim_error in np.repeat([2, 180], 60):
        angle = drill.solution.angle + rng.uniform(-max_aim_error, max_aim_error)
        fault = drill.fault(simulate_move(drill, pb.Move(angle, rng.uniform(0.1, 65))))
        assert fault is None or (fault.endswith(".") and ". " not in fault)


@pytest.mark.parametrize(
    ("goal", "angle", "power", "expected_prefix"),
    [
        ({"pot": 3}, 270, 20, None),
        ({"pocket": "bottom middle"}, 270, 20, None),
        ({"pot": 3}, 90, 2, "The cue ball hit nothing: aim"),
        ({"pot": 3}, 270, 5, "The 3 did not drop: hit it harder"),
        ({"pot": 3}, 272.5, 12, "The 3 did not drop: aim 2° farther right"),
        ({"pot": 3}, 267.5, 12, "The 3 did not drop: aim 2° farther left"),
        ({"pot": 4}, 270, 20, "The 4 was never hit"),
        ({"hit": 4}, 270, 20, "The cue ball hit the 3 first, not the 4"),
        (
            {"pot": 3, "pocket": "top left"},
            270,
            20,
            "The 3 went into the bottom middle pocket, not",
        ),
        ({"pot": 3, "cushions": 1}, 270, 20, "That came off no cushion, and the drill asks for 1"),
        ({"cushions": 1}, 0, 20, None),
        ({"cushions": 2}, 0, 20, "That came off a cushion, and the drill asks for 2"),
        ({}, 90, 20, "The cue ball went down"),
        ({"pot": 3, "physics": "cloth"}, 270, 15, "The cue ball went down too: hit it softer"),
        ({"leave": ((900, 400), 40)}, 0, 4.4, None),
        (
            {"leave": ((900, 400), 40)},
            0,
            2,
            "The cue ball stopped 2 ball widths outside the circle: hit it harder",
        ),
        (
            {"leave": ((900, 400), 40)},
            0,
            5.5,
            "The cue ball stopped just outside the circle: hit it softer",
        ),
        ({"leave": ((900, 400), 40)}, 180, 2, "The cue ball stopped 7 ball widths outside the"),
        ({"leave": ((900, 400), 40)}, 20, 4.4, "The cue ball stopped a ball's width outside the"),
    ],
)
def test_the_fault_states_the_cause_of_a_failure(goal, angle, power, expected_prefix):
    drill = pb.Drill(TABLE, **goal)
    fault = drill.fault(simulate_move(drill, pb.Move(angle, power)))
    if expected_prefix is None:
        assert fault is None
    else:
        assert fault.startswith(expected_prefix)


def has_only_corner_jaw_bounces(shot, ball):
    """Return whether `ball` bounced at least once, and only in the jaws at the right end."""
    bounces = [event for event in shot.events if event.kind == "cushion" and event.balls == (ball,)]
    return bool(bounces) and all(event.positions[0][0] > 1335 for event in bounces)


def test_a_pockets_jaw_is_not_a_cushion():
    drill = pb.Drill(pb.Table({0: (1000, 200), 3: (1200, 100)}), 3, cushions=1, physics="cloth")
    shots = [simulate_move(drill, pb.Move(angle, 12)) for angle in np.arange(331, 336, 0.05)]
    pots_off_a_jaw = [
        shot for shot in shots if shot.pocketed == (3,) and has_only_corner_jaw_bounces(shot, 3)
    ]
    assert pots_off_a_jaw
    assert not any(map(drill.passed, pots_off_a_jaw))


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ({}, "Play the cue ball without potting it."),
        ({"pot": 3, "cushions": 2}, "Pot the 3 off 2 cushions."),
        ({"pocket": "Top Left"}, "Pot a ball in the top left pocket."),
        ({"hit": 4, "cushions": 1}, "Hit the 4 off a cushion."),
        (
            {"pot": 3, "leave": ((693, 500), 80), "physics": "cloth"},
            "Pot the 3, and stop the cue ball in the circle.",
        ),
    ],
)
def test_a_custom_drill_formats_its_goal_and_finds_a_solution(goal, expected):
    drill = pb.Drill(TABLE, **goal)
    assert drill.goal == expected
    assert drill.passed(simulate_move(drill, drill.solution))


@pytest.mark.parametrize(
    ("goal", "expected_message"),
    [
        ({"pot": 5}, r"pot=5 is not one of the object balls on this table, \[3, 4\]"),
        ({"pot": 0}, "not one of the object balls"),
        ({"hit": 9}, "hit=9"),
        ({"pocket": "left"}, "'top left'"),
        ({"cushions": -1}, "from 0 to 9"),
        ({"leave": (400, 300)}, "a center and a radius"),
        ({"leave": ((400, (300, 1)), 80)}, "y of the center of leave must be a number"),
        ({"leave": ((400, 300), 0)}, "radius of leave"),
        ({"leave": ((2000, 300), 80)}, "off the table"),
        ({"table": TABLE.without(0)}, "no cue ball"),
        ({"table": pb.Table({0: (99, 99)}), "pocket": "top left"}, "only the cue ball"),
        ({"pot": 3, "solution": pb.Move(90, 1)}, "solution fails: The cue ball hit nothing"),
    ],
)
def test_an_invalid_goal_raises_an_error_with_its_cause(goal, expected_message):
    with pytest.raises((pb.InvalidInputError, TypeError), match=expected_message):
        pb.Drill(**{"table": TABLE} | goal).solution  # noqa: B018


def test_an_unreachable_goal_has_no_solution():
    with pytest.raises(pb.InvalidInputError, match="no solution was found"):
        pb.Drill(TABLE, pot=4, physics=pb.Physics(0.5)).solution  # noqa: B018


def test_a_shot_with_different_physics_is_rejected():
    with pytest.raises(pb.InvalidInputError, match="not the drill's"):
        pb.Drill(TABLE, 3, physics="cloth").passed(pb.simulate(TABLE, 270, 20))


def test_indexing_ignores_case_and_an_unknown_title_lists_the_valid_titles():
    assert pb.DRILLS["straight POT "] is pb.DRILLS["Straight pot"]
    with pytest.raises(KeyError, match=r"no drill called 'Jump'.*Straight pot, Cut"):
        pb.DRILLS["Jump"]


@pytest.mark.parametrize("title", ["Cut", "cut", " CUT "])
def test_in_and_get_accept_the_titles_that_indexing_accepts(title):
    assert title in pb.DRILLS
    assert pb.DRILLS.get(title) is pb.DRILLS[title] is pb.DRILLS["Cut"]


@pytest.mark.parametrize("title", ["Jump", "", None, 3])
def test_in_and_get_reject_the_titles_that_indexing_rejects(title):
    with pytest.raises(KeyError):
        pb.DRILLS[title]
    assert title not in pb.DRILLS
    assert pb.DRILLS.get(title) is None
    assert pb.DRILLS.get(title, "default") == "default"
