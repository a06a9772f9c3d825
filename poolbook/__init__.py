"""8-ball pool inside JupyterLab, with its physics, rules and players as a Python API.

The examples in every docstring assume ``import poolbook as pb`` and ``import numpy as np``.

Play
----
``pb.play()`` shows a playable table in a notebook. `DRILLS` holds twelve one-shot exercises, and
`Drill` defines your own: ``pb.play(pb.DRILLS["Cut"])``. A `Walkthrough` is a lesson to present or
print, in which each `WalkthroughStep` has a question and the shot that answers it.

Units
-----
Lengths are in px. The cloth is 1386 × 711, with the origin at the bottom left and y up, and a ball
is 38 across. Time is in frames, 60 to a second. An angle is in degrees: 0 is right and 90 is up.
Power is the cue ball's initial speed, above 0 and at most 65 px/frame. Ball 0 is the cue ball, 1 to
7 are the reds (solids), and 9 to 15 are the yellows (stripes). `POCKETS` names the six pockets.

Terms
-----
To *pot* a ball is to send it into a pocket, and a *scratch* pots the cue ball. The table is *open*
until each player has a group. After a foul the opponent has *ball in hand*, and may place the cue
ball. A *safety* is a shot that is meant to pot nothing. A *rack* is one game of a match.

Physics
-------
A `Table` holds the positions of the balls. `simulate` plays one shot on it and returns a `Shot`,
which lists each `Event`. `simulate_many` plays a NumPy batch and returns `Shots`. `roll` returns
the `Roll` of a lone ball, and `power_for` is its inverse.

>>> table = pb.Table({0: (693, 300), 3: (693, 100), 8: (1000, 400), 9: (300, 500)})
>>> pb.simulate(table, angle=270, power=20).pocketed
(3,)

There are two models. "arcade", the default, has no spin, and `Physics` sets its constants. "cloth"
has sliding, spin and pocket jaws, and `Cloth` sets its constants. `CustomPhysics` is arcade physics
with your own functions for impacts.

>>> shot = pb.simulate(table, 270, 20, "cloth", spin=(0, -0.4))  # draw: strike below center
>>> round(shot.after[0][1])
338

Rules
-----
A `Game` is a match between players 0 and 1. Each shot adds a `Turn` to its history, and gets a
`Verdict`, which may name a `Foul`. `Game.judge_many` returns the `Verdicts` of a batch. `Rules` is
a set of flags, with the presets "arcade", "casual", "standard" and "pro". A house rule is a
function that changes a verdict by returning a `Ruling`.

>>> game = pb.Game(pb.Rules(cushion_after_contact=True), table=table, group="red")
>>> game.copy().shoot(270, 4).foul
<Foul.NO_CUSHION: 'no cushion'>

Players
-------
A player is a function from a `Game` to a `Move`. `Computer` provides seven levels. `tournament`
compares two players and returns `Standings`, and `league` ranks many and returns a `League`.
`review` finds the mistakes in a rack, and `shot_map` plots the verdict of every angle and power.

>>> def shoot_down(game):
...     return pb.Move(angle=270, power=20, place=game.legal_spot())
>>> game.play(shoot_down(game)).reason
'Potted a red, so the turn goes on.'
>>> game.play(pb.Computer("master", seed=1)(game)).winner
0

Errors
------
An invalid value raises `InvalidInputError`, a ValueError whose message names the cause. A wrong
type raises TypeError. Neither changes any state.

Lessons
-------
`poolbook.lessons` has the checks, labs and figures that the notebooks use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InvalidInputError
from .game import Game, Move, Turn
from .physics import (
    Cloth,
    Event,
    Physics,
    Roll,
    Shot,
    Shots,
    power_for,
    roll,
    simulate,
    simulate_many,
)
from .physics.custom.model import CustomPhysics
from .rules import Foul, Rules, Verdict, Verdicts
from .rules.ruling import Ruling
from .table import POCKETS, Table

if TYPE_CHECKING:
    from .contests.league import league
    from .contests.league_result import League
    from .contests.tournament import tournament
    from .contests.tournament_result import Standings
    from .game.drill import Drill
    from .game.drill_catalog import DRILLS
    from .players.computer import Computer
    from .players.reviews import review
    from .rendering.shot_map import shot_map
    from .ui.api import play
    from .walkthrough import Walkthrough, WalkthroughStep

__version__ = "0.3.0"
__all__ = [
    "DRILLS",
    "POCKETS",
    "Cloth",
    "Computer",
    "CustomPhysics",
    "Drill",
    "Event",
    "Foul",
    "Game",
    "InvalidInputError",
    "League",
    "Move",
    "Physics",
    "Roll",
    "Rules",
    "Ruling",
    "Shot",
    "Shots",
    "Standings",
    "Table",
    "Turn",
    "Verdict",
    "Verdicts",
    "Walkthrough",
    "WalkthroughStep",
    "league",
    "play",
    "power_for",
    "review",
    "roll",
    "shot_map",
    "simulate",
    "simulate_many",
    "tournament",
]

# The module of each name that is imported on first use, to keep `import poolbook` fast.
_LAZY_MODULES = {
    "Computer": ".players.computer",
    "DRILLS": ".game.drill_catalog",
    "Drill": ".game.drill",
    "League": ".contests.league_result",
    "Standings": ".contests.tournament_result",
    "Walkthrough": ".walkthrough",
    "WalkthroughStep": ".walkthrough",
    "league": ".contests.league",
    "play": ".ui.api",
    "review": ".players.reviews",
    "shot_map": ".rendering.shot_map",
    "tournament": ".contests.tournament",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(_LAZY_MODULES[name], __name__)
    return globals().setdefault(name, getattr(module, name))


def __dir__() -> list[str]:
    return __all__
