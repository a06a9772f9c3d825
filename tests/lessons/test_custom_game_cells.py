"""The cells that open a table on a student's `collide`, and under a student's house rule."""

import re

import numpy as np
import pytest

import poolbook as pb
from poolbook.classroom.execution_plan import plan_steps
from poolbook.classroom.notebook import read_notebook
from poolbook.lessons.exercises import LESSONS
from poolbook.lessons.exercises.collisions import COLLIDE
from poolbook.lessons.scenes import scene
from tests.support.lesson_answers import (
    get_solution_source,
    load_lesson_namespace,
    read_cells,
    replace_body,
)
from tests.support.paths import NOTEBOOKS


def get_cell_source(stem, cell_id):
    return next(cell.source for cell in read_cells(stem) if cell.id == cell_id)


def run_collision_table_cell(collide_source):
    """Execute `collide_source` and then the table's cell, and return the resulting globals."""
    namespace = dict(load_lesson_namespace("02_collisions"))
    exec(collide_source, namespace)
    exec(get_cell_source("02_collisions", "collisions-play-table"), namespace)
    namespace["view"].close()
    return namespace


@pytest.mark.parametrize(
    "source",
    [
        get_solution_source("collide"),
        replace_body("collide", "return velocity_a, velocity_b"),
        replace_body("collide", "return 1 / 0"),
    ],
    ids=["correct", "wrong", "raises"],
)
def test_the_table_uses_any_written_collide(source):
    namespace = run_collision_table_cell(source)
    assert namespace["view"].game.physics.resolve_collision is namespace["collide"]


def test_the_table_uses_swap_velocities_while_collide_is_blank(capsys):
    namespace = run_collision_table_cell(get_cell_source("02_collisions", "collisions-26"))
    assert namespace["view"].game.physics.resolve_collision is namespace["swap_velocities"]
    assert "this table plays on swap_velocities" in capsys.readouterr().out


def test_most_known_mistakes_raise_on_the_break_with_the_balls_and_the_values():
    playable_hints = []
    for hint, function in COLLIDE.mistakes.items():
        try:
            pb.Game(physics=pb.CustomPhysics(function)).shoot(0, 65)
        except pb.InvalidInputError as error:
            message = str(error)
        else:
            playable_hints.append(hint)
            continue
        assert re.search(r"balls \d+ and \d+.*\(\[.*\]\) returned \[", message)
    assert playable_hints == [
        "Balls that are already moving apart must keep their velocities.",
        "You swap the whole velocities. Swap only the parts along the normal.",
    ]


@pytest.mark.parametrize(("mass_ratio", "cut"), [(3, 0), (0.5, 30), (0.1, 0), (100, 30), (3, 80)])
def test_the_heavy_cue_ball_cell_has_one_contact_for_other_constants(mass_ratio, cut):
    """Its function is valid only for a resting object ball."""
    source = get_cell_source("02_collisions", "collisions-heavy-shot")
    namespace = dict(load_lesson_namespace("02_collisions"))
    for cell_id in "collisions-02a", "collisions-06":
        exec(get_cell_source("02_collisions", cell_id), namespace)
    exec(source.replace("= 3, 30", f"= {mass_ratio}, {cut}"), namespace)
    assert (namespace["MASS_RATIO"], namespace["CUT"]) == (mass_ratio, cut)
    assert [event.kind for event in namespace["heavy_shot"].events].count("contact") == 1


def compile_suggested_rule(row_index):
    """Return the house rule in one row of the rules lesson's table of suggestions."""
    rows = re.findall(r"\| `(.+)` \| `(.+)` \|", get_cell_source("04_rules", "rules-house-play"))
    condition, arguments = rows[row_index]
    return eval(f"lambda game, shot, verdict: pb.Ruling('A', {arguments}) if {condition} else None")


def play_scene(name, house_rule):
    start, move = scene(name)
    return pb.Game(table=start.table, house_rule=house_rule).play(move)


def test_the_suggested_cushion_rule_applies_only_after_the_contact():
    house_rule = compile_suggested_rule(0)
    table = pb.Table({0: (300, 350), 1: (500, 380), 8: (200, 100)})
    for power, expected_foul in (8, None), (40, pb.Foul.HOUSE_RULE):
        assert pb.Game(table=table, house_rule=house_rule).shoot(0, power).foul is expected_foul
    assert pb.Game(table=table, house_rule=house_rule).shoot(90, 20).foul is pb.Foul.NO_CONTACT


def test_the_suggested_one_shot_rule_passes_the_turn_after_a_pot():
    verdict = play_scene("first pot", compile_suggested_rule(1))
    assert (verdict.potted, verdict.next_player) == (1, 1)


def test_the_suggested_two_ball_rule_awards_the_rack():
    house_rule = compile_suggested_rule(2)
    assert play_scene("first pot", house_rule).winner is None
    game = pb.Game(table=pb.Table.rack(), house_rule=house_rule)
    angles = np.arange(-3, 3, 0.01)
    verdicts = game.judge_many(pb.simulate_many(game.table, angles, 65))
    verdict = game.shoot(angles[verdicts.map(lambda verdict: verdict.potted == 2)][0], 65)
    assert (verdict.potted, verdict.winner) == (2, 0)


@pytest.mark.parametrize("stem", ["02_collisions", "04_rules"])
def test_marking_opens_no_table_and_checks_each_exercise_once(stem):
    steps = plan_steps(read_notebook(NOTEBOOKS / f"{stem}.ipynb"), LESSONS[stem])
    sources = [step.statement.source for step in steps if step.statement]
    checks = [source for source in sources if "check(" in source]
    assert checks == [f"check({name})" for name in LESSONS[stem]]
    assert not re.findall(r"pb\.play|CustomPhysics|house_rule", "\n".join(sources))
