"""The numbers and claims in each lesson's prose, as code that the lesson's kernel evaluates.

The code can read the notebook's globals and the names that `KERNEL_SETUP_SOURCE` defines.
"""

from poolbook.contests.conditions import DEFAULT_NOISE
from poolbook.lessons.exercises.search import MIN_WIN_COUNT, RACK_COUNT
from poolbook.rendering.svg import IMAGE_WIDTH
from poolbook.table import CUE, GROUPS, RAIL
from poolbook.ui.canvas.renderer import STICK_HIDDEN_DURATION

# Constants outside the released API, which the kernel reads as `INTERNAL.<name>`. They are imported
# here, not in a string, so that linters and refactoring tools detect the references.
INTERNAL_CONSTANTS = {
    "CUE": CUE,
    "DEFAULT_NOISE": DEFAULT_NOISE,
    "GROUPS": {group: sorted(balls) for group, balls in GROUPS.items()},
    "IMAGE_WIDTH": IMAGE_WIDTH,
    "MIN_WIN_COUNT": MIN_WIN_COUNT,
    "RACK_COUNT": RACK_COUNT,
    "RAIL": RAIL,
    "STICK_HIDDEN_DURATION": STICK_HIDDEN_DURATION,
}

# For each lesson, every number in its prose, as the contents of an f-string.
NUMBER_TEMPLATES = {
    "01_friction": [
        "{1 - KEPT:.2%}",
        "than {STOP_SPEED} px",
        "{FRAME_RATE} times a second",
        "full power is {MAX_POWER:g}",
        "{WIDTH:,.0f} px long",
        "{FULL_FRAMES} frames",
        "{FULL_FRAMES / FRAME_RATE:.1f} s",
        "{FULL_DISTANCE:,.0f} px",
        "{FULL_DISTANCE / WIDTH:.1f} table lengths",
        "{moving_first:,.0f} px",
        "it is {(KEPT ** np.arange(99) < 0.5).argmax()} frames",
        "buys {REACH:.2f} px",
        "pass {MAX_POWER * REACH:,.0f} px",
        "{cross:.2f}",
        "{TO_RACK:.0f} px away",
        "{DIAMETER:.0f} px wide",
        "{front:.2f}",
        "{eight:.2f}",
        "{pb.power_for(trips['to touch the front ball']):.2f} is enough",
        "{roll_out(half)[1]:,.0f} px",
        "{real_distance(half):,.0f} px",
        "rolls {pb.roll(half, 'cloth').distance:,.0f} px",
        "about {pb.roll(MAX_POWER, 'cloth').distance / FULL_DISTANCE:.0f} times more gently",
        "guide says {results[7][1]}",
        "is {eight / MAX_POWER:.0%} for",
        "at {FULL_DISTANCE / WIDTH:.1f} times",
        "is {energy_ratio:.1f} times",
        "about {REACH:.0f} px",
    ],
    "02_collisions": [
        "{audit(0)[2]:.0f}°?",
        "part at {audit(0)[2]:.0f}° whatever",
        "still {audit(GAME_LOSS)[2]:.0f}°",
        "cut of {heading_of(play_cut(0).first_impact.velocities_after[1]):.0f}° is a full hit",
        "near {heading_of(play_cut(89.9).first_impact.velocities_after[1]):.0f}° barely",
        "loses {GAME_LOSS:.2%}",
        "{audit(GAME_LOSS)[0]:.2%} of the momentum",
        "{audit(GAME_LOSS)[1]:.2%} of the energy",
        "cushion at {angle_between(arriving, (1, 0)):.0f}°",
        "({length_of(BALL - GHOST):.0f} px)",
        "a {cut}° cut",
        "{distance / 2:.0f} px allows {measure_margin(distance / 2, 0):.1f}°",
        "{distance} px only {measure_margin(distance, cut):.1f}°",
        "{angle_between(*heavy_shot.first_impact.velocities_after):.1f}°",
    ],
    "03_tunneling": [
        "up to {powers[-1]} pixels",
        "loses {1 - KEPT:.2%}",
        "{DIAMETER:.0f} px wide",
        "is {powers[-1] * KEPT / DIAMETER:.1f} times",
        "{through[-1]:.0%} of the shots",
        "{miscut[-1]:.0f}° off",
        "rows {neat[9][0] - neat[1][0]:.0f} px apart and {neat[2][1] - neat[9][1]:.0f} px",
        "up to {abs(neat.array - rack.array).max():.0f} px out of place",
        "within {find_in_code('linspace.-(2), 2,')}° of straight",
        "about {left_in_place(neat):.0f} of its {len(neat) - 1} balls",
        "within {find_in_code('moved < (50)')} px",
    ],
    "04_rules": [
        "balls {min(INTERNAL.GROUPS['red'])} to {max(INTERNAL.GROUPS['red'])}",
        "are {min(INTERNAL.GROUPS['yellow'])} to {max(INTERNAL.GROUPS['yellow'])}",
        "cue ball is {INTERNAL.CUE}",
        "player {start.player}",
    ],
    "05_search": [
        *(f"{{TRIES['{level}']}} for {level}" for level in ("easy", "medium", "hard", "insane")),
        "{find_angle_toward((1, 0))}° is to the right, and {find_angle_toward((0, 1))}° is up",
        "about {compute_random_pot_rate():.0%}",
        "A legal shot | {search_module.LEGAL:+,}",
        "on a legal shot | {search_module.PER_BALL:+,}",
        "A foul | −{-search_module.FOUL:,}",
        "won | {search_module.WIN:+,}",
        "lost | −{-search_module.LOSS:,}",
        "search {len(POSITIONS)} random",
        "a {measure_confidence_level():.0%} interval",
        "{TRIES['insane'] / TRIES['easy']:.0f} times as many",
        "deviation*, is {SHAKE}°",
        "at least {INTERNAL.MIN_WIN_COUNT} of {INTERNAL.RACK_COUNT} racks",
        "shake by {INTERNAL.DEFAULT_NOISE['aim_error']}° in aim "
        "and by {INTERNAL.DEFAULT_NOISE['power_error']:.0%}",
    ],
    "06_game_loop": [
        "{find_in_code('next_frame . 1 / (60)')} times a second",
        "{WIDTH:,.0f} pixels (px) by {HEIGHT:.0f}",
        "{INTERNAL.IMAGE_WIDTH:,.0f} px wide",
        "rail of {INTERNAL.RAIL:.0f} px",
        "({to_cloth(0, 0)[0]:.0f}, {to_cloth(0, 0)[1]:.0f}) on the cloth",
    ],
    "07_spin": [
        "{format_fraction(measure_rolling_speed_ratio(0))}",
        "at {format_fraction(measure_rolling_speed_ratio(0.4, full_hit=True))} of its spin",
        "{(gain := measure_rolling_speed_ratio(0) / (1 - measure_rolling_speed_ratio(0))):.1f} "
        "times as much",
        "tfrac{{2}}{{{2 * gain:.0f}}}",
        "({7 * measure_rolling_speed_ratio(0):.0f}v + {7 - 7 * "
        "measure_rolling_speed_ratio(0):.0f}s) / 7",
        "s = {measure_initial_spin_ratio(0.2) / 0.2:.1f} ",
        "`top` of {0.2 / measure_initial_spin_ratio(0.2):.1f} rolls",
        "Past {IDEAL.max_spin} either",
        "part at {30 + final_turn(cut_shot(30, 20, 0)):.0f}°",
        "*{30 + final_turn(cut_shot(30, 20, 0)):.0f}° rule*",
        "cut is {math.degrees(math.asin(1 / 2)):.0f}°",
        "{final_turn(cut_shot(30, 20, 0.4)):.1f}° off",
        "between {min(measure_deflections()):.0f}° and {max(measure_deflections()):.0f}°",
        "from {find_in_code('axvspan.(14),')}° to {find_in_code('axvspan.14, (49)')}°",
        "*{round(np.mean(measure_deflections()), -1):.0f}° rule*",
        "more than {int(throw_on(30, 5))}°",
        "{DIAMETER * METERS_PER_PIXEL * 1000:.2f} mm wide",
        "pixel is {METERS_PER_PIXEL * 1000:.1f} mm",
        "{pb.physics.MAX_POWER * METERS_PER_PIXEL * FRAME_RATE:.1f} m/s",
    ],
}

# For each lesson, a phrase of each qualitative claim in its prose, and an expression that must be
# true in its kernel.
CLAIM_EXPRESSIONS = {
    "01_friction": {
        "The guide gives the same frames": "(FULL_FRAMES, round(FULL_DISTANCE)) == (342, 3058)",
        "goes half as far": "abs(roll_out(half)[1] / FULL_DISTANCE - 0.5) < 0.001",
        "takes nearly as long": "0.85 < roll_out(half)[0] / FULL_FRAMES < 1",
        "the stop speed hardly changes": "0 < MAX_POWER * REACH - FULL_DISTANCE < 3",
        "enough to nudge the rack": (
            "[pb.simulate(RACK, 0, power).first_contact for power in (12.19, 12.21)] == [None, 1]"
        ),
        "under half of full power": "cross < half",
        "goes a quarter as far": (
            "np.allclose([real_distance(half) / FULL_DISTANCE, "
            "pb.roll(half, 'cloth').distance / pb.roll(MAX_POWER, 'cloth').distance], 0.25)"
        ),
        "Here is a gentle pot": "get_gallery_shot('A gentle pot').pocketed == (3,)",
        "hides for half a second": "INTERNAL.STICK_HIDDEN_DURATION == 0.5",
        "poolbook copies them": "all(row[1] == str(row[2]) for row in settings)",
    },
    "02_collisions": {
        "Only a full hit differs": "length_of(play_cut(0).first_impact.velocities_after[0]) < 1e-9",
        "The object ball takes all of it": "np.allclose(ours, event.velocities_after)",
        "The same angle, a little slower": (
            "np.allclose(leaving, np.multiply(arriving, (1, -1)) * (1 - GAME_LOSS))"
        ),
        "goes straight on and misses": "(at_ball.pocketed, at_ghost.pocketed) == ((), (1,))",
        "each halves the margin": (
            "np.allclose([measure_margin(400, 0), measure_margin(200, 60)], "
            "measure_margin(200, 0) / 2, rtol=0.02)"
        ),
        "pocket's width in degrees": "np.allclose(measured, formula, rtol=0.02)",
        "three times as heavy": "MASS_RATIO == 3",
        "follows the other ball": (
            "heavy_shot.first_impact.velocities_after[0] @ direction_at(CUT) > 0"
        ),
        "Both speeds jump": "min(measure_plotted_jumps(plot.axes[0], heavy_shot)) > 0.1",
        "energy and momentum do not": (
            "max(measure_plotted_jumps(plot.axes[1], heavy_shot) "
            "+ measure_plotted_jumps(plot.axes[2], heavy_shot)) < 1e-6"
        ),
        "They only fall smoothly": (
            "[event.kind for event in heavy_shot.events] == ['strike', 'contact', 'stop', 'stop']"
        ),
        "comes back off the cushion": (
            "next(event.balls for event in wrong_break.events if event.kind == 'cushion') != (0,) "
            "and wrong_break.positions[:, 0, 0].min() < wrong_break.before[0][0]"
        ),
        "only one ball ever moves at a time": (
            "(np.diff(right_break.positions, axis=0) != 0).any(axis=2).sum(axis=1).max() == 16 and "
            "{np.count_nonzero(np.nansum(abs(velocities), axis=1) > 1e-9) "
            "for velocities in wrong_break.velocities_at(range(1, wrong_break.frames))} == {1}"
        ),
    },
    "03_tunneling": {
        "Smaller steps shrink both": "all(np.diff(through) > 0) and all(np.diff(miscut) > 0)",
        "never quite remove them": "through[0] > 0 and miscut[0] > 0",
        "A straight line": "np.allclose(rolled, power * clock)",
        "the shot that the stepper missed": (
            "first_overlap(65, np.subtract(graze.before[1], graze.before[0])) is None "
            "and graze.first_contact == 1"
        ),
        "None pass through": "None not in engine_errors",
        "a millionth of a degree": "max(engine_errors) < 1e-6",
        "leaves fewer than one": "left_in_place(rack) < 1",
    },
    "04_rules": {
        "a foul can lock your color": (
            "get_verdict_fields('pot and scratch', 'group') == ['red', 'red', None]"
        ),
        "neither does the break": (
            "get_verdict_fields('pot on the break', 'group') == ['red', 'red', None]"
        ),
        "a red drops.": "get_verdict_fields('first pot', 'group') == ['red'] * 3",
        "They agree on all four": (
            "[set(get_verdict_fields(name, 'foul')) "
            "for name in ('no contact', 'yellow first', '8 first', "
            "'scratch')] == [{pb.Foul.NO_CONTACT}, *[{pb.Foul.WRONG_FIRST_CONTACT}] * 2, "
            "{pb.Foul.SCRATCH}]"
        ),
        "A foul only under `arcade`": (
            "get_verdict_fields('yellow down', 'foul') == [pb.Foul.WRONG_COLOR, None, None]"
        ),
        "a soft tap is legal": (
            "get_verdict_fields('soft tap', 'foul') == [None, None, pb.Foul.NO_CUSHION]"
        ),
        "the count is exactly seven": (
            "[row[1] for row in get_grid_rows('Reds left') if 'Foul' not in row[2]] == ['7']"
        ),
        "Stands, except under": (
            "get_verdict_fields('weak break', 'foul') == [None, None, pb.Foul.WEAK_BREAK]"
        ),
        "each side of it": (
            "[' '.join(row[1:]) for row in get_grid_rows('May the cue ball go…')]"
            " == ['yes yes yes', 'yes yes no', 'no no no', 'no no no']"
        ),
        "pot the 8 with no foul": (
            "[get_verdict_fields(name, 'winner') "
            "for name in ('clean 8', 'early 8', '8 and cue ball')]"
            " == [[0] * 3, [1] * 3, [1] * 3]"
        ),
        "a scratch on the 8 loses": (
            "get_verdict_fields('scratch on the 8', 'winner') == [1, None, None]"
        ),
        "the 8 on the break loses": (
            "get_verdict_fields('8 on the break', 'winner') == [1, 1, None]"
        ),
        "it is re-spotted": "verdict_on('8 on the break', 'standard').respot",
        "All three referees let it count": "get_verdict_fields('fluke', 'potted') == [1] * 3",
        "misses the top right pocket": (
            "get_pockets('first pot') == ('top right',) != get_pockets('fluke')"
        ),
        "no foul, and the red stays down": (
            "[(verdict.foul, verdict.next_player) for verdict in play_called_shots()[:3]] "
            "== [(None, 0), (None, 1), (None, 1)]"
        ),
        "wrong pocket loses": "[verdict.winner for verdict in play_called_shots()[3:]] == [0, 1]",
        "five common questions": (
            "len(answers) == 5 and (easy, insane) == (30, 700) "
            "and answers[0][2] == verdict_on('scratch on the 8', 'arcade').reason"
        ),
        "the 8 stays on the table": (
            "[get_gallery_shot(name).pocketed for name in ('8 and cue ball', 'scratch on the 8')]"
            " == [(8, 0), (0,)]"
        ),
        "You will watch each shot": "GALLERY_SHOTS.keys() == SCENES.keys()",
        "The sliders start on the shot": "(view.aim.value, view.power.value) == (150.75, 22)",
        "The same balls drop as before": (
            "all(pb.simulate(game.table, move.angle, MAX_POWER).pocketed == "
            "get_gallery_shot(name).pocketed "
            "for name in ('first pot', 'clean 8') for game, move in [set_up(name)])"
        ),
        "now loses the rack": (
            "[' '.join(row[2:]) for row in get_grid_rows('Your shot')] "
            "== ['0 False None', '1 True None', 'None False 0', 'None False 1']"
        ),
        "to play under it": "house_view.game.house_rule is my_rule",
    },
    "05_search": {
        "with the same shaky hands": (
            "{'aim_error': SHAKE, 'power_error': float(find_in_code('power_error=([.0-9]+)'))}"
            " == INTERNAL.DEFAULT_NOISE"
        ),
        "Every tenth try": "search_module.RESTART_EVERY == 10",
        "it climbs in steps": "len(set(np.maximum.accumulate(scores) // 1000)) > 1",
        "an insane one that is cut short": (
            "pb.Computer('easy', seed=3).practice(POSITION) == ONE_SEARCH[:30]"
        ),
        "More guessing helps": "all(np.diff(compute_pot_rates(STEADY)) > 0)",
        "Less than twice": "compute_pot_rates(STEADY)[-1] < 2 * compute_pot_rates(STEADY)[0]",
        "Insane loses the most": (
            "(compute_pot_rates(STEADY) - compute_pot_rates(shaky)).argmax() == 3"
        ),
        "its lead is gone": "compute_pot_rates(shaky)[-1] < compute_pot_rates(shaky)[0] + 0.05",
    },
    "06_game_loop": {
        "half that size": "SCALE == 0.5",
        "Rolling, rolling, placing, aiming": (
            "[row[1] for row in rows] == ['rolling', 'rolling', 'placing', 'aiming']"
        ),
        "one shot is counted": "test.shots == 1",
        "the other two states": "(rolling.state, placing.state) == ('rolling', 'placing')",
        "The game is still running": (
            "'game loop' in [task.get_name() for task in asyncio.all_tasks()]"
        ),
    },
    "07_spin": {
        "on any cloth": (
            "math.isclose(measure_rolling_speed_ratio(0, sliding=0.1), "
            "measure_rolling_speed_ratio(0, sliding=0.3))"
        ),
        "With none it stays put": (
            "[np.sign(int(measure_cue_travel(top) / RADIUS)) for top in TOPS.values()]"
            " == [1, 0, -1]"
        ),
        "Backspin bends it the other way": "final_turn(cut_shot(30, 20, -0.4)) > 60",
        "To your right": "to_left.after[0][0] < lone_ball[0][0] < to_right.after[0][0]",
        "a soft shot is worse": "throw_on(30, 5) > throw_on(30, 15) > throw_on(30, 45) > 0",
        "more than the width of a ball": "math.radians(throw_on(30, 5)) > 0.05715",
        "stop first under the guide's": "BOTH['arcade'].frames < BOTH['cloth'].frames",
        "goes farther on cloth": "float(rows[1][3]) > float(rows[0][3])",
    },
}

# Executed in each lesson's kernel after the notebook's last cell.
KERNEL_SETUP_SOURCE = f"""
import json, math, re
from fractions import Fraction
from statistics import NormalDist
from types import SimpleNamespace

import poolbook as pb
from poolbook.lessons import Grid, Lab, ShotGallery
from poolbook.players import search as search_module

INTERNAL = SimpleNamespace(**{INTERNAL_CONSTANTS!r})
"""
KERNEL_SETUP_SOURCE += """
NOTEBOOK_SOURCE = "\\n".join(In[:-1])
CELL_RESULTS = list(Out.values())
LABS = [result for result in CELL_RESULTS if isinstance(result, Lab)]
GALLERY_SHOTS = {
    title: item
    for result in CELL_RESULTS if isinstance(result, ShotGallery)
    for title, item in result.shots.items()
}

def get_gallery_shot(title):
    item = GALLERY_SHOTS[title]
    return item if isinstance(item, pb.Shot) else item.shot

def find_in_code(pattern):
    # Return the first group of `pattern`, which matches a literal in the notebook's code.
    return re.search(pattern, NOTEBOOK_SOURCE)[1]

def get_grid_rows(first_heading):
    grids = [result for result in CELL_RESULTS if isinstance(result, Grid)]
    return next(grid.rows for grid in grids if grid.headings[0] == first_heading)

def get_verdict_fields(scene_name, field):
    return [getattr(verdict_on(scene_name, rules), field) for rules in RULE_SETS]

def get_pockets(scene_name):
    game, move = set_up(scene_name)
    return pb.simulate(game.table, move.angle, move.power).pockets

def play_called_shots():
    shots = [(*set_up(scene_name, "pro"), call) for scene_name, call in CALLS]
    return [game.shoot(move.angle, move.power, call=call) for game, move, call in shots]

def measure_plotted_jumps(axes, shot):
    # Return each curve's change across the first impact, as a fraction of the height of `axes`.
    impact_time = shot.first_impact.frame / pb.physics.FRAME_RATE
    curves = [line.get_xydata() for line in axes.lines if not line.get_label().startswith("_")]
    return [
        np.ptp(curve[abs(curve[:, 0] - impact_time) < 1e-9, 1]) / np.ptp(axes.get_ylim())
        for curve in curves
    ]

def compute_pot_rates(pots_by_level):
    return np.mean(list(pots_by_level.values()), axis=1)

def compute_random_pot_rate():
    shots = pb.simulate_many(TABLE, np.arange(0, 360, 0.5), np.arange(1, 66)[:, None])
    return POSITION.judge_many(shots).map(lambda verdict: verdict.potted > 0).mean()

def measure_confidence_level():
    # The Wilson interval for 0 wins in 1 rack has the upper bound z**2 / (1 + z**2).
    intervals = pb.tournament("easy", "easy", 1, progress=False).intervals
    upper_bound = min(upper for _, upper in intervals)
    return 2 * NormalDist().cdf(math.sqrt(upper_bound / (1 - upper_bound))) - 1

def find_angle_toward(direction):
    def compute_displacement(angle):
        return np.subtract(pb.simulate(TABLE, angle, 1).after[0], TABLE[0])
    return max(range(360), key=lambda angle: compute_displacement(angle) @ direction)

def format_fraction(value):
    return str(Fraction(value).limit_denominator(1000))

def measure_rolling_speed_ratio(top, full_hit=False, sliding=0.2):
    power = 20
    table = pb.Table({0: (100, 355), 1: (138.001, 355 if full_hit else 600)})
    cloth = pb.Cloth(sliding=sliding, ball_restitution=1, throw=0)
    events = pb.simulate(table, 0, power, cloth, spin=(0, top)).events
    roll_event = next(event for event in events if (event.kind, event.balls) == ("roll", (0,)))
    return roll_event.velocities_after[0][0] / power

def measure_initial_spin_ratio(top):
    shot = pb.simulate(STRAIGHT, 0, 1, "cloth", spin=(0, top))
    return shot.spins[0, 0, 1] * RADIUS / FRAME_RATE

def measure_cue_travel(top):
    # Return the cue ball's x displacement after the contact.
    shot = pb.simulate(STRAIGHT, AIM, 16, "cloth", spin=(0, top))
    return shot.after[0][0] - shot.first_impact.positions[0][0]

def measure_deflections():
    return [final_turn(cut_shot(cut, 10, 0.4)) for cut in range(14, 50)]

def check_answer_source(source, name):
    namespace = dict(globals())
    exec(source, namespace)
    feedback = check(namespace[name])
    return feedback.status, feedback.message

def collect_slider_errors():
    errors = []
    for lab in LABS:
        for name, widget in lab.sliders.items():
            images = set()
            for value in (widget.min, 0, widget.max, widget.value):
                widget.value = value
                images.add(bytes(lab.image.value))
                if lab.error_output.value:
                    errors.append(lab.error_output.value)
            if len(images) < 2:
                errors.append(f"the slider {name} does not change the image")
    return errors
"""
