"""The built-in drills, in teaching order."""

from typing import Any

from ..table import Table
from .drill import Drill
from .move import Move


class _DrillCatalog(dict[str, Drill]):
    """A dict of drills by title, in teaching order. ``list(DRILLS)`` gives the titles.

    Indexing, ``in`` and `get` ignore a title's case and surrounding whitespace, as poolbook does
    for other names.

    Examples
    --------
    >>> pb.DRILLS["cut"]
    <Drill: Pot the 2 in the top right pocket.>
    >>> "cut" in pb.DRILLS
    True
    """

    def __missing__(self, title: object) -> Drill:
        normalized_title = str(title).strip().lower()
        for stored_title, drill in self.items():
            if stored_title.lower() == normalized_title:
                return drill
        raise KeyError(f"there is no drill called {title!r}; the titles are {', '.join(self)}")

    def __contains__(self, title: Any) -> bool:
        return self.get(title) is not None

    def get(self, title: str, default: Any = None, /) -> Any:
        """Return the drill with this `title`, or `default` if there is none."""
        try:
            return self[title]
        except KeyError:
            return default


_BUILT_IN_DRILLS = {
    "Straight pot": Drill(
        Table({0: (1000, 325), 1: (1200, 525)}),
        pot=1,
        pocket="top right",
        tip="Point the short line from the 1 at the middle of the pocket.",
        solution=Move(45, 15),
    ),
    "Cut": Drill(
        Table({0: (850, 480), 2: (1190, 540)}),
        pot=2,
        pocket="top right",
        tip="A ball leaves straight away from the point where it is hit, so aim to one side.",
        solution=Move(6.5, 18),
    ),
    "Speed control": Drill(
        Table({0: (250, 355)}),
        cushions=1,
        leave=((700, 355), 70),
        tip="Send it to the far end and back. Twice the power rolls twice as far here.",
        solution=Move(0, 38.5),
    ),
    "Bank": Drill(
        Table({0: (400, 350), 3: (470, 520), 9: (525, 380)}),
        pot=3,
        pocket="bottom middle",
        cushions=1,
        tip="A cushion is a mirror. Send the 3 toward the pocket's reflection in the top one.",
        solution=Move(65.75, 25),
    ),
    "Kick": Drill(
        Table({0: (800, 200), 4: (1300, 85), 9: (1020, 150), 10: (1030, 110)}),
        pot=4,
        pocket="bottom right",
        cushions=1,
        tip="The straight way is blocked, so bounce the cue ball off the top cushion first.",
        solution=Move(66.1, 35.5),
    ),
    "Combination": Drill(
        Table({0: (520, 400), 5: (260, 215), 6: (120, 110)}),
        pot=6,
        pocket="bottom left",
        hit=5,
        tip="Work backward: find where the 5 must meet the 6, then send it there.",
        solution=Move(215.4, 16),
    ),
    "Stop": Drill(
        Table({0: (900, 225), 1: (1150, 475)}),
        pot=1,
        pocket="top right",
        leave=((1123, 448), 45),
        physics="cloth",
        tip="Strike firmly, a little below center, so that it arrives sliding and not rolling.",
        solution=Move(45, 22.5, spin=(0, -0.25)),
    ),
    "Follow": Drill(
        Table({0: (520, 520), 2: (400, 400)}),
        pot=2,
        pocket="bottom left",
        leave=((180, 180), 90),
        physics="cloth",
        tip="Strike above center. The top spin outlasts the hit, and pulls the cue ball on.",
        solution=Move(225, 13, spin=(0, 0.3)),
    ),
    "Draw": Drill(
        Table({0: (693, 340), 3: (693, 170)}),
        pot=3,
        pocket="bottom middle",
        leave=((693, 510), 100),
        physics="cloth",
        tip="Strike low and firmly. It still spins backward after the hit, and comes home.",
        solution=Move(270, 20.3, spin=(0, -0.4)),
    ),
    "Side spin": Drill(
        Table(
            {
                0: (400, 60),
                4: (560, 300),
                9: (360, 75),
                10: (440, 75),
                11: (359, 130),
                12: (441, 130),
            }
        ),
        hit=4,
        cushions=1,
        physics="cloth",
        tip="Aim straight up and strike right of center: the cushion throws it to the right.",
        solution=Move(90, 15, spin=(0.4, 0)),
    ),
    "Position": Drill(
        Table({0: (950, 470), 5: (1240, 570), 8: (330, 120)}),
        pot=5,
        pocket="top right",
        leave=((700, 300), 130),
        physics="cloth",
        tip="Think one ball ahead. From the circle, the 8 is an easy pot.",
        solution=Move(16.1, 22, spin=(0, 0.2)),
    ),
    "Trick shot": Drill(
        Table({0: (693, 330), 6: (693, 520), 7: (712, 26)}),
        pot=7,
        pocket="bottom middle",
        hit=6,
        physics="cloth",
        tip="Hit the 6 full with all the draw you have, and let the cue ball come back for the 7.",
        solution=Move(89.75, 23, spin=(0, -0.5)),
    ),
}
# The built-in drills, by title.
DRILLS = _DrillCatalog(_BUILT_IN_DRILLS)
