"""Sample answers to the lesson exercises, and helpers that compile them in a lesson's namespace."""

import ast
import re
from functools import cache

import nbformat

from poolbook.lessons.exercises import LESSONS
from tests.support.paths import NOTEBOOKS

DEFINITION_NODE_TYPES = ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef
LESSON_BY_EXERCISE = {name: stem for stem, names in LESSONS.items() for name in names}
# Notebook constants that are slow to compute, and that no answer reads.
SKIPPED_CONSTANTS = {"STEADY"}


@cache
def read_cells(stem):
    return nbformat.read(NOTEBOOKS / f"{stem}.ipynb", as_version=4).cells


def get_tags(cell):
    return cell.metadata.get("tags", [])


def get_code_sources(stem):
    return [cell.source for cell in read_cells(stem) if cell.cell_type == "code"]


def get_solution_source(name):
    """Return the function definition in the "Show a solution" cell of the exercise `name`."""
    cells = read_cells(LESSON_BY_EXERCISE[name])
    markdown = "\n".join(cell.source for cell in cells if "solution" in get_tags(cell))
    (source,) = re.findall(rf"```python\n(def {name}\(.*?)```", markdown, re.S)
    return source


def is_definition(statement):
    """Return whether `statement` is an import, or defines a function, a class or a constant."""
    if isinstance(statement, ast.Assign):
        target = ast.unparse(statement.targets[0])
        return target.isupper() and target not in SKIPPED_CONSTANTS
    return isinstance(statement, DEFINITION_NODE_TYPES)


@cache
def load_lesson_namespace(stem):
    """Execute only the definitions of a lesson notebook, and return the resulting globals."""
    namespace = {}
    for source in get_code_sources(stem):
        for statement in filter(is_definition, ast.parse(source).body):
            exec(ast.unparse(statement), namespace)
    return namespace


def compile_answer(name, source):
    """Execute `source` in a copy of its lesson's namespace, and return the function `name`."""
    namespace = dict(load_lesson_namespace(LESSON_BY_EXERCISE[name]))
    exec("import math\n" + source, namespace)
    return namespace[name]


def replace_body(name, body):
    """Return the source of a function with the `def` line of the exercise `name`, and `body`."""
    def_line = get_solution_source(name).splitlines()[0]
    return "\n    ".join([def_line, *body.strip("\n").splitlines()])


# For each exercise, the bodies of correct answers that differ from the notebook's solution.
CORRECT_ANSWERS = {
    "frames_to_halve": [
        "return int(math.log(2) / -math.log(1 - friction)) + 1",
        "return next(n for n in range(10_000) if 65 * (1 - friction) ** n < 32.5)",
        "return (np.cumprod(np.full(999, 1 - friction)) >= 0.5).sum() + 1",
        "return math.ceil((math.log(32.5) - math.log(65)) / math.log1p(-friction))",
        "return math.ceil(-1 / math.log2(1 - friction))",
    ],
    "speed_after": [
        "return 0 if distance > power * REACH else power - distance / 47.08",
        "return np.clip(power - distance * (1 - KEPT) / KEPT, 0, None)",
        "left = power * REACH - distance\nif left < 0:\n    return 0.0\nreturn left / REACH",
        "return max(0, power - pb.power_for(distance))",
        "return power * max(0, 1 - distance / (power * REACH))",
    ],
    "power_to_pot": [
        "return (to_ball + to_pocket / 0.9792) / 47.08",
        "return (to_pocket / REACH + STOP_SPEED) / KEPT + to_ball / REACH",
        "return np.dot([to_ball, to_pocket], [1, 1 / KEPT]) * (1 / KEPT - 1)",
        "return pb.power_for(to_ball) + pb.power_for(to_pocket) / KEPT",
        "return pb.power_for(to_ball + to_pocket / KEPT)",
    ],
    "unit_normal": [
        "ball -= cue\nreturn ball / math.hypot(*ball)",
        "far = math.dist(cue, ball)\nreturn (ball[0] - cue[0]) / far, (ball[1] - cue[1]) / far",
        "return direction_at(np.degrees(np.arctan2(*(ball - cue)[::-1])))",
        "z = complex(*ball) - complex(*cue)\nreturn (z / abs(z)).real, (z / abs(z)).imag",
        "return (ball - cue) * ((ball - cue) ** 2).sum() ** -0.5",
    ],
    "aim_angle": [
        "return heading_of(ball - 38 * direction_at(heading_of(pocket - ball)) - cue) % 360",
        "c, b, p = (complex(*each) for each in (cue, ball, pocket))\n"
        "return np.angle(b + 38 * (b - p) / abs(b - p) - c, deg=True)",
        "x, y = ball + (ball - pocket) * DIAMETER / math.dist(ball, pocket) - cue\n"
        "return round(math.degrees(math.atan2(y, x)), 2)",
        "t = 1 + DIAMETER / np.linalg.norm(ball - pocket)\n"
        "x, y = pocket + t * (ball - pocket) - cue\nreturn 90 - math.degrees(math.atan2(x, y))",
        "x, y = ball - DIAMETER * (pocket - ball) / length_of(pocket - ball) - cue\n"
        "return math.copysign(math.degrees(math.acos(x / math.hypot(x, y))), y)",
    ],
    "collide": [
        "n = (position_b - position_a) / DIAMETER\nif velocity_a @ n <= velocity_b @ n:\n"
        "    return velocity_a, velocity_b\na, b = split(velocity_a - velocity_b, n)\n"
        "return [a + velocity_b, b + velocity_b]",
        "gap = position_a - position_b\n"
        "push = min((velocity_a - velocity_b) @ gap, 0) / (gap @ gap)\n"
        "velocity_a -= push * gap\nvelocity_b += push * gap\nreturn velocity_a, velocity_b",
        "n = direction_at(heading_of(position_b - position_a))\n"
        "v = np.array([velocity_a, velocity_b])\n"
        "return v + np.outer(np.sort(v @ n) - v @ n, n)",
        "n = (position_b - position_a) / np.linalg.norm(position_b - position_a)\n"
        "middle, half = (velocity_a + velocity_b) / 2, (velocity_a - velocity_b) / 2\n"
        "half = half - (half @ n + abs(half @ n)) * n\nreturn middle + half, middle - half",
        "gap = position_b - position_a\n"
        "push = np.outer(gap, gap) @ (velocity_a - velocity_b) / np.linalg.norm(gap) ** 2\n"
        "if push @ gap < 0:\n    push = 0\nreturn velocity_a - push, velocity_b + push",
    ],
    "step_until_overlap": [
        "x = 0\nwhile not power < 0.05:\n    power = power * KEPT\n    x = x + power\n"
        "    if (x - ball[0]) ** 2 + ball[1] ** 2 < 38**2:\n        return x",
        "speeds = power * KEPT ** np.arange(400)\nxs = np.cumsum(speeds[speeds >= 0.05] * KEPT)\n"
        "hits = xs[np.hypot(xs - ball[0], ball[1]) < DIAMETER]\n"
        "return hits[0] if len(hits) else None",
        "def step(x, speed):\n    if speed < STOP_SPEED:\n        return None\n"
        "    x += speed * KEPT\n"
        "    return x if math.dist(ball, [x, 0]) < DIAMETER else step(x, speed * KEPT)\n"
        "return step(0, power)",
        "for n in range(400):\n    if power * KEPT**n < STOP_SPEED:\n        return None\n"
        "    x = power * KEPT * (1 - KEPT ** (n + 1)) / (1 - KEPT)\n"
        "    if np.linalg.norm([x - ball[0], ball[1]]) ** 2 < DIAMETER**2:\n        return x",
        "x = 0\nwhile power / STOP_SPEED >= 1:\n    power -= power * (1 - KEPT)\n    x += power\n"
        "    if abs(complex(*ball) - x) / 2 < 19:\n        return x",
    ],
    "time_to_contact": [
        "a, b, c = velocity @ velocity, -2 * gap @ velocity, gap @ gap - 38**2\n"
        "if a == 0 or b * b < 4 * a * c:\n    return None\n"
        "t = (-b - (b * b - 4 * a * c) ** 0.5) / (2 * a)\nreturn t if t >= 0 else None",
        "speed = math.hypot(*velocity)\nif gap @ velocity > 0:\n"
        "    along = gap @ velocity / speed\n"
        "    room = DIAMETER**2 - gap @ gap + along**2\n"
        "    return (along - room**0.5) / speed if room >= 0 else None",
        "b, c = gap @ velocity, gap @ gap - DIAMETER**2\n"
        "t = c / (b + np.sqrt(b * b - c * velocity @ velocity))\n"
        "return t if 0 < t < np.inf else None",
        "a, b = np.linalg.norm(velocity) ** 2, gap @ velocity\n"
        "d = b**2 - a * (np.linalg.norm(gap) ** 2 - DIAMETER**2)\n"
        "return (b - d**0.5) / a if b > 0 and d >= 0 else None",
        "roots = np.roots([velocity @ velocity, -2 * gap @ velocity, gap @ gap - DIAMETER**2])\n"
        "return min((t.real for t in roots if not t.imag and t.real > 0), default=None)",
        "far, turn = math.hypot(*gap), math.atan2(*gap[::-1]) - math.atan2(*velocity[::-1])\n"
        "along, aside = far * math.cos(turn), abs(far * math.sin(turn))\n"
        "if velocity.any() and along > 0 and aside <= DIAMETER:\n"
        "    return (along - math.sqrt(DIAMETER**2 - aside**2)) / math.hypot(*velocity)",
    ],
    "frame_of_arrival": [
        "try:\n    return int(math.log(1 - distance * 0.0208 / power / KEPT, KEPT)) + 1\n"
        "except ValueError:\n    return None",
        "limit = power * KEPT / (1 - KEPT)\nif distance < limit:\n"
        "    return np.ceil(np.log1p(-distance / limit) / np.log(KEPT))",
        "for frame in range(1, 900):\n    power *= KEPT\n    distance -= power\n"
        "    if distance <= 0:\n        return frame",
        "left = power - distance * (1 / KEPT - 1)\n"
        "return -((math.log2(power) - math.log2(left)) // math.log2(KEPT)) if left > 0 else None",
        "rolled = np.cumsum(power * KEPT ** np.arange(1, 2000))\n"
        "return np.searchsorted(rolled, distance) + 1 if rolled[-1] > distance else None",
    ],
    "running_count": [
        "return len((own | {8}) - on_table)",
        "count = 8\nfor ball in on_table:\n    count -= ball in own or ball == 8\nreturn count",
        "own.add(8)\nreturn sum(ball not in on_table for ball in own)",
        "return 7 - len(own.intersection(on_table)) + (8 not in on_table)",
        "return 8 - np.isin([8, *own], list(on_table)).sum()",
    ],
    "is_foul": [
        "if first_contact is None or 0 in pocketed:\n    return True\n"
        "balls = [first_contact] + pocketed\n"
        "return max(balls) > 7 if reds_left else set(balls) != {8}",
        "for ball in [first_contact, *pocketed]:\n"
        "    if not ball or ball > 8 or (ball == 8 and reds_left > 0):\n        return True\n"
        "return False",
        "return ~np.isin([first_contact or 0, *pocketed], range(1, 8) if reds_left else 8).all()",
        "legal = {1, 2, 3, 4, 5, 6, 7} if reds_left > 0 else {8}\n"
        "return bool({first_contact, *pocketed} - legal)",
        "low, high = (1, 7) if reds_left else (8, 8)\n"
        "balls = sorted([first_contact or 0, *pocketed])\n"
        "return not low <= balls[0] <= balls[-1] <= high",
    ],
    "find_dispute": [
        "for angle in range(360):\n    shot = pb.simulate(table, angle, 65)\n"
        "    if shot.first_contact in range(1, 8) and not {0, 8} & set(shot.pocketed):\n"
        "        if max(shot.pocketed, default=0) > 8:\n            return pb.Move(angle, 65)",
        "verdicts = pb.Game(table=table, group='red').judge_many(pb.simulate_many(table, ANGLES, "
        "55))\n"
        "return pb.Move(ANGLES[verdicts.map(lambda v: v.foul is pb.Foul.WRONG_COLOR)][-1], 55)",
        "for angle in range(359, -1, -1):\n"
        "    games = [pb.Game(r, table=table, group='red') for r in RULE_SETS]\n"
        "    if games[0].shoot(angle, 65).foul and not games[1].shoot(angle, 65).foul:\n"
        "        return pb.Move(angle=angle, power=65)",
        "shots = pb.simulate_many(table, ANGLES, 65)\n"
        "red_first = (shots.first_contact > 0) & (shots.first_contact < 8)\n"
        "good = red_first & shots.pocketed[:, 9:].any(1) & ~shots.pocketed[:, [0, 8]].any(1)\n"
        "return pb.Move(ANGLES[good.argmax()], 65)",
    ],
    "points": [
        "if verdict.foul is not None:\n    return -3000 if verdict.winner is None else -53000\n"
        "return 5000 + 2000 * verdict.potted + (0 if verdict.winner is None else 50000)",
        "over = verdict.winner in (0, 1)\n"
        "return 1e3 * (-3 - 50 * over if verdict.foul else 5 + 2 * verdict.potted + 50 * over)",
        "legal, over = not verdict.foul, verdict.winner is not None\n"
        "return np.dot([legal, verdict.potted, not legal, over * (2 * legal - 1)], [5, 2, -3, "
        "50]) * 1000",
        "return {(0, 0): 5000, (0, 1): 55000, (1, 0): -3000, (1, 1): -53000}[\n"
        "    verdict.foul is not None, verdict.winner is not None\n] + 2000 * verdict.potted",
        "sign = -1 if verdict.foul else 1\n"
        "return 1000 + sign * (4000 + 50000 * (verdict.winner is not None)) + 2000 * "
        "verdict.potted",
    ],
    "pot_chance": [
        "tries = [game.copy().play(pb.Move(move.angle + e, move.power, move.place)) "
        "for e in errors]\n"
        "return sum(1 for verdict in tries if verdict.potted) / len(errors)",
        "if move.place:\n    game.place(*move.place)\n"
        "shots = pb.simulate_many(game.table, errors + move.angle, move.power)\n"
        "return game.judge_many(shots).map(lambda verdict: verdict.potted >= 1).mean()",
        "misses = 0\nfor error in errors:\n"
        "    misses += not game.play(pb.Move(move.angle + error, move.power, move.place)).potted\n"
        "    game.undo()\nreturn 1 - misses / errors.size",
        "table = game.table.with_ball(0, move.place) if move.place else game.table\n"
        "shots = [pb.simulate(table, move.angle + error, move.power) for error in errors]\n"
        "potted = [game.judge(shot.first_contact, shot.pocketed).potted for shot in shots]\n"
        "return np.count_nonzero(potted) / len(potted)",
    ],
    "my_player": [
        "angles = np.arange(0, 360, 0.15)\nplace, merits = sweep(game, angles, 45)\n"
        "total = sum(np.roll(merits, shift) for shift in range(-2, 3))\n"
        "return pb.Move(angles[total.argmax()], 45, place)",
        "from itertools import groupby\nplace, merits = sweep(game, np.arange(3600) / 10, 35)\n"
        "bands = [list(band) for _, band in groupby(range(3600), merits.tolist().__getitem__)]\n"
        "best = max(bands, key=lambda band: (merits[band[0]], len(band)))\n"
        "return pb.Move(np.mean(best) / 10, 35, place)",
        "angles = np.arange(0, 360, 0.5)\n"
        "sweeps = [sweep(game, angles + error, 40) for error in (-0.2, -0.1, 0, 0.1, 0.2)]\n"
        "return pb.Move(angles[sum(merits for _, merits in sweeps).argmax()], 40, sweeps[0][0])",
        "angles = np.linspace(0, 360, 3000, endpoint=False)\n"
        "place, merits = sweep(game, angles, 42)\n"
        "worst = np.minimum(np.roll(merits, 1), np.roll(merits, -1))\n"
        "return pb.Move(angles[(merits + worst + np.convolve(merits, np.ones(9) / 9, "
        "'same')).argmax()], 42, place)",
    ],
    "picture_to_cloth": [
        "return np.array([x, -y]) * 1500 / shown_width + (-57, 768)",
        "share = shown_width / (WIDTH + 114)\nreturn [x / share - 57, 711 + 57 - y / share]",
        "return to_cloth(*(np.array([x, y]) * 1500 / shown_width - 57) * SCALE)",
        "return np.interp(x, [0, shown_width], [-57, WIDTH + 57]), 768 - 1500 * y / shown_width",
        "z = complex(x, -y) / shown_width * 1500 + complex(-57, HEIGHT + 57)\n"
        "return z.real, z.imag",
    ],
    "can_place": [
        "x, y = spot\nif x < 19 or y < 19 or x > WIDTH - 19 or y > HEIGHT - 19:\n    return False\n"
        "for other in others:\n    if math.dist(spot, other) < 38:\n        return False\n"
        "return True",
        "gaps = np.reshape(others, (-1, 2)) - spot\n"
        "return (np.clip(spot, LOW, HIGH) == spot).all() & ((gaps**2).sum(1) >= 38**2).all()",
        "room = [*(spot - LOW), *(HIGH - spot), *(length_of(spot - o) - DIAMETER "
        "for o in others)]\n"
        "return min(room) >= 0 and not in_pocket(spot)",
        "inside = (abs(spot - (WIDTH / 2, HEIGHT / 2)) <= (WIDTH / 2 - RADIUS, "
        "HEIGHT / 2 - RADIUS)).all()\n"
        "return inside and not any(np.linalg.norm(spot - o) ** 2 < DIAMETER**2 for o in others)",
        "x, y = spot\n"
        "nearest = min((abs(complex(*(spot - other))) / 2 for other in others), default=RADIUS)\n"
        "return min(x, y, WIDTH - x, HEIGHT - y, nearest) / RADIUS >= 1",
    ],
    "clear_run": [
        "best = None\nfor gap in (other - cue for other in others):\n"
        "    aside = gap[0] * direction[1] - gap[1] * direction[0]\n"
        "    if abs(aside) <= 38 and gap @ direction >= 0:\n"
        "        run = gap @ direction - (38**2 - aside**2) ** 0.5\n"
        "        best = run if best is None or run < best else best\nreturn best",
        "gaps = np.reshape(others, (-1, 2)) - cue\nb = gaps @ direction\n"
        "runs = b - np.sqrt(b**2 - (gaps**2).sum(1) + 38**2)\n"
        "return runs[runs >= 0].min() if (runs >= 0).any() else None",
        "seen = [complex(*(other - cue)) / complex(*direction) for other in others]\n"
        "runs = [z.real - math.sqrt(1444 - z.imag**2) "
        "for z in seen if abs(z.imag) < 38 and z.real > 0]\n"
        "return sorted(runs)[0] if runs else None",
        "runs = []\nfor other in others:\n    far = math.dist(cue, other)\n"
        "    turn = math.atan2(*(other - cue)[::-1]) - math.atan2(*direction[::-1])\n"
        "    if math.cos(turn) > 0 and far * abs(math.sin(turn)) < 38:\n"
        "        runs.append(far * math.cos(turn) - 38 * math.cos(math.asin(far * math.sin(turn) / "
        "38)))\n"
        "return min(runs, default=None)",
        "roots = [np.roots([1, -2 * (o - cue) @ direction, "
        "np.linalg.norm(o - cue) ** 2 - 38**2]) for o in others]\n"
        "return min((t.real for pair in roots "
        "for t in pair if not t.imag and t.real > 0), default=None)",
    ],
    "rolling_speed": [
        "return (5 * speed + 2 * spin) / 7",
        "return spin + 0.7143 * (speed - spin)",
        "return np.linalg.solve([[1, 1], [1, -2.5]], [speed, spin])[0]",
        "return np.average([speed, spin], weights=[1, 0.4])",
        "return speed + (spin - speed) * 2 / 7",
    ],
    "stop_shot_top": [
        "if distance <= 3 * power**2 / (8 * SKID):\n"
        "    return (1 - 2 * SKID * distance / power**2) ** 0.5 - 1",
        "top = np.sqrt(power**2 - 2 * SKID * distance) / power - 1\n"
        "return top if top > -0.5 else None",
        "frames = min(np.roots([-SKID / 2, power, -distance]))\n"
        "if np.isreal(frames) and SKID * frames <= power / 2:\n    return -SKID * frames / power",
        "if power**2 / 4 <= power**2 - 2 * SKID * distance:\n"
        "    return -2 * SKID * distance / (power * (power + (power**2 - 2 * SKID * distance) ** "
        "0.5))",
        "share = 2 * SKID * distance / power / power\n"
        "return math.expm1(math.log1p(-share) / 2) if share <= 0.75 else None",
    ],
    "rolling_turn": [
        "c = math.radians(cut)\nreturn math.degrees(math.atan(math.sin(c) * math.cos(c) / "
        "(math.sin(c) ** 2 + 0.4)))",
        "n = np.exp(1j * np.radians(cut))\nreturn -np.angle(5 * (1 - n.real * n) + 2, deg=True)",
        "c = np.radians(cut)\nreturn round(np.degrees(np.arctan(3.5 * np.tan(c))) - cut, 1)",
        "c = math.radians(2 * cut)\n"
        "return math.degrees(math.atan2(5 * math.sin(c), 9 - 5 * math.cos(c)))",
        "s = math.sin(math.radians(cut))\n"
        "return math.degrees(math.asin(5 * s * math.sqrt(1 - s * s) / math.sqrt(4 + 45 * s * s)))",
    ],
}

# For each exercise, typical errors as (old, new, expected_feedback). Replacing `old` with `new` in
# the notebook's solution gives a wrong answer whose feedback contains `expected_feedback`.
WRONG_ANSWERS = {
    "frames_to_halve": [
        ("speed *= 1 - friction", "speed -= friction", "same amount off every frame"),
        ("frames = 0", "frames = 1", "one frame too many"),
        ("1 - friction", "KEPT", "gave 33 for all"),
        ("1 - friction", "friction", "share that is lost"),
        ("    return", "        return", "gave 1 for all"),
        ("speed *= 1 - friction", "pass", "never finished"),
    ],
    "speed_after": [
        ("max(power - distance / REACH, 0)", "power - distance / REACH", "cannot be negative"),
        ("/ REACH", "* 0.0208", "moves first"),
        ("/ REACH", "* REACH", "You multiply the distance"),
        ("/ REACH", "/ 47", "47 is rounded"),
    ],
    "power_to_pot": [
        ("leaving / KEPT", "leaving", "left out the loss"),
        ("leaving / KEPT", "leaving * KEPT", "more speed, not less"),
        ("to_ball / REACH", "to_ball / REACH / KEPT", "not the whole power"),
    ],
    "unit_normal": [
        (" / length_of(gap)", "", "normal is not unit length"),
        ("ball - cue", "cue - ball", "points backward"),
        ("length_of(gap)", "DIAMETER", "only for touching balls"),
    ],
    "aim_angle": [
        ("ghost - cue", "ball - cue", "Aim at the ghost ball"),
        ("DIAMETER", "DIAMETER / 2", "a diameter apart"),
        ("heading_of(ghost - cue)", "np.radians(heading_of(ghost - cue))", "radians"),
    ],
    "collide": [
        (" / length_of(gap)", "", "normal is not unit length"),
        ("(velocity_a - velocity_b)", "velocity_a", "second ball as resting"),
        ("normal, 0)", "normal, -999)", "already moving apart"),
        (
            "max((velocity_a - velocity_b) @ normal, 0)",
            "(velocity_a - velocity_b) @ normal * (length_of(velocity_a) > length_of(velocity_b))",
            "A slower ball can run into a faster one",
        ),
    ],
    "step_until_overlap": [
        ("< DIAMETER", "< DIAMETER / 2", "not a radius"),
        ("x += speed", "x += speed / KEPT", "Slow the ball first"),
        ("math.dist((x, 0), ball)", "abs(x - ball[0])", "only x"),
        ("math.dist((x, 0), ball)", "max(abs(x - ball[0]), abs(ball[1]))", "a square"),
        ("    return None", "        return None", "give up after the first frame"),
        ("    speed = power", "    return None\n    speed = power", "gave None for all"),
        (
            "x += speed\n        if math.dist((x, 0), ball) < DIAMETER:\n            return x",
            "if math.dist((x, 0), ball) < DIAMETER:\n            return x\n        x += speed",
            "an overlap test after the move",
        ),
        ("speed >= STOP_SPEED", "speed * KEPT >= STOP_SPEED", "That frame also needs its move"),
    ],
    "time_to_contact": [
        ("closing - math", "closing + math", "larger root"),
        ("closing <= 0", "speed_squared == 0", "in the past"),
    ],
    "frame_of_arrival": [
        ("math.ceil", "math.floor", "is in frame 10"),
        ("math.ceil", "round", "nearest frame"),
        (" / KEPT  #", "  #", "starts at k"),
        ("* (1 - KEPT) / KEPT", "/ 47.08", "47.08 is rounded"),
        ("* (1 - KEPT) / KEPT", "/ 47.1", "47.1 is rounded"),
        ("* (1 - KEPT) / KEPT", "/ 47", "47 is rounded"),
    ],
    "running_count": [
        ("count -= 1", "pass", "one more off"),
        ("own & on_table", "on_table", "other balls too"),
    ],
    "is_foul": [
        ("in pocketed:", "in pocketed[:1]:", "every ball that dropped"),
        (" if reds_left else [8]", "", "the 8 is the ball to hit"),
        ("range(1, 8)", "[*range(1, 8), *range(10, 16)]", "is_foul(7, 10, []) gave False"),
    ],
    "find_dispute": [
        (" and casual[index].foul is None", "", "foul under both"),
        ("arcade[index].foul is not None and ", "", "legal under both"),
        ("pb.Move(", "(", "Return a pb.Move"),
    ],
    "points": [
        (" is not None", "", "winner of 0 counts as false"),
        ("total +=", "total =", "on top of the others"),
    ],
    "pot_chance": [
        ("np.mean", "np.sum", "That is a count"),
        ("+ errors", "+ 0 * errors", "never shakes"),
        ("potted > 0", "potted", "count a shot twice"),
    ],
    "my_player": [
        (", 40, place)", ", 40)", "needs a place"),
        ("0, 360, 0.1", "0, 360, 12", "and needs 17"),
    ],
    "picture_to_cloth": [
        ("HEIGHT - (y * scale - 57)", "y * scale - 57", "y is upside down"),
        (" - 57", "", "left out the rail"),
    ],
    "can_place": [
        (">= DIAMETER", ">= RADIUS", "not a radius"),
        ("inside and ", "", "must be on the cloth"),
    ],
    "clear_run": [
        ("along > 0 and ", "", "behind the cue ball"),
        ("min(runs, default=None)", "runs[0] if runs else None", "not the first"),
        ("min(runs, default=None)", "runs[-1] if runs else None", "not the last"),
    ],
    "rolling_speed": [
        ("3.5", "2", "halfway"),
        ("return speed - lost", "return lost", "speed lost"),
    ],
    "stop_shot_top": [
        (" if top >= -0.5 else None", "", "cannot go lower"),
        ("-lost / power", "-lost / 2.5 / power", "gains 2.5 times"),
    ],
    "rolling_turn": [
        ("abs(", "(", "no minus sign"),
        ("5 * velocity + 2 * spin", "velocity + spin", "do not count equally"),
        ("math.radians(cut)", "cut", "take radians"),
    ],
}
