"""The same shots, timed in poolbook's engines and in other Python libraries."""

import math
import statistics
import time
from functools import partial
from importlib.util import find_spec
from itertools import islice, pairwise
from typing import NamedTuple

import billiards
import numpy as np
import pymunk

import poolbook as pb
from poolbook.physics import FRAME_RATE, MAX_POWER
from poolbook.table import CUE, HEIGHT, METERS_PER_PIXEL, RADIUS, WIDTH

from .timing import limit_threads, measure_duration, print_result

RACK = pb.Table.rack()
SPEED_RETENTION = 1 - pb.Physics().friction  # per frame
RAILS = list(pairwise([(0, 0), (WIDTH, 0), (WIDTH, HEIGHT), (0, HEIGHT), (0, 0)]))
BREAK_ANGLES = np.random.default_rng(0).uniform(-2, 2, 10).tolist()
# Steps per frame. pymunk has no exact contact times; this keeps a step under a quarter diameter.
PYMUNK_SUBSTEP_COUNT = 8
POOLTOOL_SHOT_COUNT = 100

# pooltool requires an unpublished build of Panda3D, and would pin numba to an older version.
POOLTOOL_INSTRUCTIONS = """pooltool is not installed, so it is skipped. To add it, on Python 3.14:
    pip install --no-deps --ignore-requires-python pooltool-billiards==0.6.0
    pip install "panda3d<1.11" panda3d-gltf panda3d-simplepbr attrs cattrs click h5py
    pip install msgpack msgpack-numpy numpy-quaternion pyyaml rich scipy"""


class Workload(NamedTuple):
    """The arguments of a batch, each with one row per shot."""

    tables: np.ndarray
    angles: np.ndarray
    powers: np.ndarray
    spins: np.ndarray


def compute_initial_velocity(ball, angle):
    speed = MAX_POWER if ball == CUE else 0
    return speed * math.cos(math.radians(angle)), speed * math.sin(math.radians(angle))


def simulate_billiards_break(angle):
    table = billiards.Billiard([billiards.InfiniteWall(*rail) for rail in RAILS])
    for ball, center in RACK.items():
        table.add_ball(center, compute_initial_velocity(ball, angle), RADIUS)
    # billiards has no friction. This is the duration of a whole shot on the arcade timebase.
    table.evolve(SPEED_RETENTION / (1 - SPEED_RETENTION))


def simulate_pymunk_break(angle):
    space = pymunk.Space()
    space.damping = SPEED_RETENTION
    shapes = [pymunk.Segment(space.static_body, *rail, 0) for rail in RAILS]
    for ball, center in RACK.items():
        body = pymunk.Body(1, math.inf)
        body.position = center
        body.velocity = compute_initial_velocity(ball, angle)
        space.add(body)
        shapes.append(pymunk.Circle(body, RADIUS))
    for shape in shapes:
        shape.elasticity = 1
    space.add(*shapes)
    for _ in range(pb.roll(MAX_POWER).frames * PYMUNK_SUBSTEP_COUNT):
        space.step(1 / PYMUNK_SUBSTEP_COUNT)


def simulate_poolbook_break(angle):
    return pb.simulate(RACK, angle, MAX_POWER).after


def to_pooltool_vector(x, y):
    """Convert a vector in px to pooltool's axes, which are rotated by 90° and in meters."""
    return np.array([-y, x, 0]) * METERS_PER_PIXEL


def measure_pooltool_shot(table, angle, power, spin):
    """Return the seconds that pooltool takes to simulate a shot, excluding its setup."""
    import pooltool as pt
    from pooltool.physics.resolve.ball_cushion import impulse_frictional_inelastic as cushions

    balls = [
        pt.Ball.create(str(ball), xy=to_pooltool_vector(x, y - HEIGHT)[:2])
        for ball, (x, y) in table.items()
    ]
    radians = math.radians(angle)
    velocity = to_pooltool_vector(math.cos(radians), math.sin(radians)) * power * FRAME_RATE
    side, top = spin
    up = np.array([0, 0, 1])
    spin_vector = top * np.cross(up, velocity) + side * np.linalg.norm(velocity) * up
    cue_ball = balls[CUE]
    cue_ball.state.rvw[1:] = velocity, 2.5 * spin_vector / cue_ball.params.R
    cue_ball.state.s = pt.constants.sliding
    specs = pt.objects.PocketTableSpecs(l=WIDTH * METERS_PER_PIXEL, w=HEIGHT * METERS_PER_PIXEL)
    system = pt.System(
        cue=pt.Cue(cue_ball_id="0"), table=pt.Table.from_table_specs(specs), balls=balls
    )
    # Use the cushion model that matches poolbook's, which is also pooltool's fastest.
    engine = pt.physics.PhysicsEngine()
    engine.resolver.ball_linear_cushion = cushions.ImpulseFrictionalInelasticLinear()
    engine.resolver.ball_circular_cushion = cushions.ImpulseFrictionalInelasticCircular()
    start_time = time.perf_counter()
    pt.simulate(system, engine, inplace=True)
    return time.perf_counter() - start_time


def measure_pooltool_workload(workload):
    """Return pooltool's seconds per shot, over the first POOLTOOL_SHOT_COUNT shots."""
    rows = islice(zip(*workload, strict=True), POOLTOOL_SHOT_COUNT)
    shots = [(pb.Table(centers), angle, power, spin) for centers, angle, power, spin in rows]
    durations = [sum(measure_pooltool_shot(*shot) for shot in shots) for _ in range(3)]
    return statistics.median(durations) / len(shots)  # the first run includes compilation


def make_cloth_workloads(shot_count=10_000):
    """Return a Workload for each kind of shot, by name."""
    rng = np.random.default_rng(1)
    spins = 0.5 * np.sqrt(rng.random(shot_count)) * np.exp(2j * np.pi * rng.random(shot_count))
    tables = np.array([pb.Table.random(8, seed).array for seed in range(100)] * (shot_count // 100))
    tables.flags.writeable = False  # like `Shots.after`, so that simulate_many does not copy it
    return {
        "break": Workload(
            tables=np.broadcast_to(RACK.array, (shot_count, 16, 2)),
            angles=rng.uniform(-2, 2, shot_count),
            powers=np.full(shot_count, MAX_POWER),
            spins=np.zeros((shot_count, 2)),
        ),
        "8 balls with spin": Workload(
            tables=tables,
            angles=rng.uniform(0, 360, shot_count),
            powers=rng.uniform(1, MAX_POWER, shot_count),
            spins=np.column_stack([spins.real, spins.imag]),
        ),
    }


def benchmark_cloth():
    has_pooltool = find_spec("pooltool") is not None
    if not has_pooltool:
        print(POOLTOOL_INSTRUCTIONS)
    for name, workload in make_cloth_workloads().items():
        tables, angles, powers, spins = workload
        simulate_batch = partial(pb.simulate_many, tables, angles, powers, "cloth", spins=spins)
        with limit_threads(1):
            duration = measure_duration(simulate_batch) / len(angles)
        note = ""
        if has_pooltool:
            pooltool_duration = measure_pooltool_workload(workload)
            print_result(f"pooltool, {name}", pooltool_duration)
            note = f"{pooltool_duration / duration:,.0f} × pooltool"
        print_result(f"simulate_many on cloth, {name}", duration, note)


def measure_break(simulate_break):
    """Return the mean seconds per call of `simulate_break`, over BREAK_ANGLES."""
    return measure_duration(lambda: list(map(simulate_break, BREAK_ANGLES))) / len(BREAK_ANGLES)


def benchmark_arcade():
    batch_angles = np.random.default_rng(1).uniform(-2, 2, 10_000)
    simulate_batch = partial(pb.simulate_many, RACK, batch_angles, MAX_POWER)
    with limit_threads(1):
        durations = {
            "billiards": measure_break(simulate_billiards_break),
            "pymunk": measure_break(simulate_pymunk_break),
            "simulate, reading .after": measure_break(simulate_poolbook_break),
            "simulate_many": measure_duration(simulate_batch) / len(batch_angles),
        }
    for name, duration in durations.items():
        speedup = durations["billiards"] / duration
        print_result(f"{name}, break", duration, f"{speedup:,.1f} × billiards")


def main():
    benchmark_arcade()
    benchmark_cloth()
