"""Positions as Python source that a user can paste after `import poolbook as pb`."""

from collections.abc import Callable

from ..physics import DEFAULT_PHYSICS, MODELS, Model
from ..rules import Rules
from ..table import CUE, Point, Table
from ..user_function import format_function_code
from .game import Game
from .move import Move
from .position import Position

# Returns a point as Python source.
type PointFormatter = Callable[[Point], str]


def format_table_code(
    table: Table, format_point: PointFormatter = repr, *, multiline: bool = False
) -> str:
    """Return an expression that creates `table`. With `multiline`, each ball has its own line."""
    items = [f"{ball}: {format_point(center)}" for ball, center in table.items()]
    if multiline:
        lines = "".join(f"    {item},\n" for item in items)
        return f"pb.Table({{\n{lines}}})"
    return f"pb.Table({{{', '.join(items)}}})"


def _format_physics_code(physics: Model) -> str:
    return f'"{physics.name}"' if physics in MODELS.values() else f"pb.{physics!r}"


def format_game_code(game: Game, format_point: PointFormatter = repr) -> str:
    """Return an expression that creates the position of `game`, with the shooter as player 0.

    `Game` cannot start a break from a custom table, so a break becomes an ordinary shot.
    """
    arguments = []
    if game.rules != Rules():
        arguments.append(f"rules=pb.{game.rules!r}")
    if game.physics != DEFAULT_PHYSICS:
        arguments.append(f"physics={_format_physics_code(game.physics)}")
    arguments.append(f"table={format_table_code(game.table, format_point)}")
    arguments.append(f"group={game.groups[game.player]!r}")
    if game.ball_in_hand:
        arguments.append("ball_in_hand=True")
    if game.kitchen:
        arguments.append("kitchen=True")
    if game.house_rule:
        arguments.append(f"house_rule={format_function_code(game.house_rule)}")
    return f"pb.Game({', '.join(arguments)})"


def format_shot_cell(position: Position, move: Move | None) -> str:
    """Return a notebook cell that simulates `move` from `position`.

    If `move` is None or the cue ball is off the table, the cell opens the table for practice.
    """
    physics_code = _format_physics_code(position.physics)
    lines = [
        "import poolbook as pb",
        "",
        f"table = {format_table_code(position.table, multiline=True)}",
    ]
    if move is None or CUE not in position.table:
        lines.append(f"view = pb.play(table, physics={physics_code})")
    else:
        arguments = f"table, {move.angle}, {move.power}, {physics_code}"
        if any(move.spin):
            arguments += f", spin={move.spin}"
        lines += [f"shot = pb.simulate({arguments})", "shot"]
    return "\n".join(lines)
