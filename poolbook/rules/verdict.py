"""The referee's output."""

import enum
from dataclasses import dataclass


class Foul(enum.Enum):
    """The kinds of foul, in order of precedence.

    If a shot commits several fouls, `Verdict.foul` is the first of them in this list.

    Attributes
    ----------
    WEAK_BREAK
        A break potted no object ball, and drove fewer than four to a cushion. It applies only with
        `Rules.legal_break`.
    SCRATCH
        The cue ball was pocketed.
    NO_CONTACT
        The cue ball hit no ball.
    WRONG_FIRST_CONTACT
        The first ball that the cue ball hit was not one of `Game.targets`.
    EARLY_EIGHT
        The 8 was pocketed, and not re-spotted, on a shot that began before the shooter's group was
        cleared.
    UNCALLED_EIGHT
        The 8 entered a pocket that was not called. It applies only with `Rules.call_shots`.
    WRONG_COLOR
        A ball of the opponent's group was pocketed. It applies only with
        `Rules.wrong_color_is_foul`.
    NO_CUSHION
        After the first contact, no ball was pocketed or reached a cushion. It applies only with
        `Rules.cushion_after_contact`.
    HOUSE_RULE
        The game's house rule returned a `Ruling` with ``foul=True`` for a shot with no other foul.
    """

    WEAK_BREAK = "weak break"
    SCRATCH = "scratch"
    NO_CONTACT = "no contact"
    WRONG_FIRST_CONTACT = "wrong first contact"
    EARLY_EIGHT = "early 8"
    UNCALLED_EIGHT = "uncalled 8"
    WRONG_COLOR = "wrong color"
    NO_CUSHION = "no cushion"
    HOUSE_RULE = "house rule"


@dataclass(frozen=True)
class Verdict:
    """The referee's immutable decision on one shot.

    `Game.shoot`, `Game.play` and `Game.judge` return one. Players are numbered 0 and 1.

    Attributes
    ----------
    foul : Foul or None
        The foul, or None if the shot was legal.
    group : {"red", "yellow"} or None
        The shooter's group after the shot, or None if the table is still open.
    winner : int or None
        The player who won the rack through this shot, or None if the rack continues.
    next_player : int or None
        The player who shoots next, or None if the rack is over.
    ball_in_hand : bool
        Whether the next player places the cue ball.
    kitchen : bool
        Whether that ball in hand is limited to behind the head string: x <= 356 px.
    respot : bool
        Whether the 8 returns to the table after it was pocketed on the break.
    rerack : bool
        Whether the break was weak, so that the next player breaks a new rack.
    potted : int
        The number of pocketed balls that count for the shooter, including the 8. It is 0 after a
        foul or a missed call.
    reason : str
        One sentence that explains the decision, or the `reason` of a house rule's `Ruling`.

    Examples
    --------
    >>> verdict = pb.Game().judge(first_contact=1, pocketed=[2, 3])
    >>> verdict.foul, verdict.group, verdict.potted, verdict.next_player
    (None, 'red', 2, 0)
    """

    foul: Foul | None = None
    group: str | None = None
    winner: int | None = None
    next_player: int | None = 0
    ball_in_hand: bool = False
    kitchen: bool = False
    respot: bool = False
    rerack: bool = False
    potted: int = 0
    reason: str = ""

    def __repr__(self) -> str:
        return f"<Verdict: {self.reason}>"
