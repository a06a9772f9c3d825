"""Random inputs that are independent of the exercises' own cases.

They determine whether a mutant that passes a check is equivalent to the solution.
"""

import numpy as np

import poolbook as pb
from poolbook.lessons.exercises.inputs import make_unit_vector, sample_table


def sample_point(rng, height=700):
    """Return a uniform random point in a rectangle of `2 * height` by `height` px."""
    return np.array([rng.uniform(0, 2 * height), rng.uniform(0, height)])


def sample_vector(rng, min_length, max_length):
    """Return a vector with a log-uniform length and a uniform direction."""
    length = min_length * (max_length / min_length) ** rng.random()
    return length * make_unit_vector(rng.uniform(0, 360))


def sample_collide_case(rng):
    center_a = sample_point(rng)
    center_b = center_a + sample_vector(rng, 38, 38)
    return center_a, center_b, sample_vector(rng, 0.05, 65), sample_vector(rng, 0.05, 65)


def sample_running_count_case(rng):
    group_balls = set(rng.choice([range(1, 8), range(9, 16)]))
    return group_balls, {ball for ball in range(16) if rng.random() < 0.5}


def sample_is_foul_case(rng):
    reds = rng.sample(range(1, 8), rng.choice([0, 1, 7]))
    balls = [*reds, *range(8, 16)]
    return len(reds), rng.choice([*balls, None]), rng.sample([0, *balls], rng.randint(0, 2))


def sample_points_case(rng):
    foul = rng.choice([None, pb.Foul.SCRATCH])
    winner = rng.choice([None, 0, 1])
    if foul:
        potted = 0
    elif winner is None:
        potted = rng.randint(0, 7)
    else:
        potted = 1
    return (pb.Verdict(foul=foul, group="red", winner=winner, next_player=None, potted=potted),)


def sample_pot_chance_case(rng):
    game = pb.Game(table=sample_table(rng, range(9)), group="red")
    return game, pb.Move(rng.uniform(0, 360), 65), np.linspace(-3, 5, 40)


def sample_can_place_case(rng):
    point = sample_point(rng, 730) - 10
    return point, [point + sample_vector(rng, 25, 200) for _ in range(rng.randint(0, 3))]


def sample_clear_run_case(rng):
    cue = sample_point(rng)
    direction = sample_vector(rng, 1, 1)
    return cue, direction, [cue + sample_vector(rng, 38, 200) for _ in range(rng.randint(0, 6))]


# For each exercise, a function from a `Random` to one tuple of arguments.
CASE_SAMPLERS = {
    "frames_to_halve": lambda rng: (rng.uniform(0.01, 0.99),),
    "speed_after": lambda rng: (rng.uniform(0, 65), rng.uniform(0, 3100)),
    "power_to_pot": lambda rng: (rng.uniform(0, 1400), rng.uniform(0, 1400)),
    "unit_normal": lambda rng: (sample_point(rng), sample_point(rng)),
    "aim_angle": lambda rng: (sample_point(rng), sample_point(rng), sample_point(rng)),
    "collide": sample_collide_case,
    "step_until_overlap": lambda rng: (
        rng.uniform(0.1, 65),
        (rng.uniform(0, 600), rng.uniform(-40, 40)),
    ),
    "time_to_contact": lambda rng: (sample_vector(rng, 38.1, 300), sample_vector(rng, 0.01, 65)),
    "frame_of_arrival": lambda rng: (rng.uniform(0.1, 65), rng.uniform(0.1, 3100)),
    "running_count": sample_running_count_case,
    "is_foul": sample_is_foul_case,
    "points": sample_points_case,
    "pot_chance": sample_pot_chance_case,
    "rolling_speed": lambda rng: (rng.uniform(0, 65), rng.uniform(-80, 80)),
    "stop_shot_top": lambda rng: (rng.uniform(0.5, 40), rng.uniform(0, 1400) * rng.random()),
    "rolling_turn": lambda rng: (rng.uniform(0, 90),),
    "picture_to_cloth": lambda rng: (*sample_point(rng), rng.uniform(100, 3000)),
    "can_place": sample_can_place_case,
    "clear_run": sample_clear_run_case,
}
