"""The example positions of the rules lesson, each with a shot that demonstrates a rule."""

from typing import NamedTuple

from .. import validation
from ..game import Game, Move
from ..rules import Rules
from ..table import CUE, EIGHT, Table

# A table with two reds, two yellows and the 8.
MIDGAME = Table(
    {0: (800, 400), 3: (1150, 570), 5: (420, 180), 8: (1000, 200), 11: (560, 560), 13: (250, 450)}
)
# MIDGAME without the reds. The 8 replaces the 3, so the two moves below apply to both tables.
ENDGAME = MIDGAME.without(3).without(5).with_ball(EIGHT, MIDGAME[3])
POT = Move(25.9, 20)
POT_AND_SCRATCH = Move(48.4, 30)


class ExampleShot(NamedTuple):
    """A position and the move to play in it.

    Attributes
    ----------
    table : Table or None
        The balls, or None for the rack before the break.
    group : {"red", "yellow"} or None
        The shooter's group, or None if the table is open.
    move : Move
        The move to play.
    """

    table: Table | None
    group: str | None
    move: Move


# The example shots, by the name that `scene` accepts.
SCENES = {
    "first pot": ExampleShot(MIDGAME, None, POT),
    "pot and scratch": ExampleShot(MIDGAME, None, POT_AND_SCRATCH),
    "pot on the break": ExampleShot(None, None, Move(359.25, 60)),
    "no contact": ExampleShot(MIDGAME, "red", Move(100, 12)),
    "yellow first": ExampleShot(MIDGAME, "red", Move(143.9, 15)),
    "8 first": ExampleShot(MIDGAME, None, Move(317, 14)),
    "scratch": ExampleShot(MIDGAME, "red", Move(48, 25)),
    "yellow down": ExampleShot(MIDGAME.with_ball(11, (1300, 640)), "red", Move(26.2, 20)),
    "soft tap": ExampleShot(MIDGAME, "red", Move(25.9, 9)),
    "weak break": ExampleShot(None, None, Move(0, 16)),
    "scratch on the break": ExampleShot(None, None, Move(357.35, 65)),
    "clean 8": ExampleShot(ENDGAME, "red", POT),
    "early 8": ExampleShot(
        MIDGAME.with_ball(3, (900, 300)).with_ball(EIGHT, (1230, 110)), "red", Move(309.5, 20)
    ),
    "8 and cue ball": ExampleShot(ENDGAME, "red", POT_AND_SCRATCH),
    "scratch on the 8": ExampleShot(
        ENDGAME.with_ball(CUE, (1000, 200)).with_ball(EIGHT, (640, 380)), "red", Move(150.75, 22)
    ),
    "8 on the break": ExampleShot(None, None, Move(358.31, 65)),
    "fluke": ExampleShot(MIDGAME, "red", Move(21.4, 50)),
}


def scene(name: str, rules: str | Rules = "arcade") -> tuple[Game, Move]:
    """Return a new game in an example position, and the move to play in it.

    Parameters
    ----------
    name : str
        A key of `SCENES`, such as "first pot", "scratch" or "early 8".
    rules : {"arcade", "casual", "standard", "pro"} or Rules, default "arcade"
        The rules of the game.

    Returns
    -------
    game : Game
        The game, with player 0 to shoot.
    move : Move
        The move, which has not been played.

    Raises
    ------
    InvalidInputError
        If `name` is not a key of `SCENES`, or `rules` is not the name of a preset.

    Examples
    --------
    >>> from poolbook.lessons.scenes import scene
    >>> game, move = scene("scratch")
    >>> game.play(move).foul is pb.Foul.SCRATCH
    True
    """
    example = SCENES[validation.validate_choice("name", name, SCENES)]
    return Game(rules, table=example.table, group=example.group), example.move
