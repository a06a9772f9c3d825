"""A house rule's decision on a shot, and the verdict that the referee derives from it."""

import copy
from dataclasses import dataclass

from .. import validation
from ..errors import InvalidInputError
from .outcome import Evidence, Situation
from .referee import judge_shot
from .ruleset import Rules
from .verdict import Verdict

MAX_REASON_LENGTH = 200  # characters


@dataclass(frozen=True)
class Ruling:
    """A house rule's immutable decision on one shot. It names only what changes.

    A function that is passed as ``Game(house_rule=...)`` returns one. The referee derives the rest
    of the `Verdict`, such as ball in hand after a foul. Players are numbered 0 and 1, and the
    shooter is ``game.player``.

    Parameters
    ----------
    reason : str
        The explanation, in at most 200 characters of plain text. It becomes `Verdict.reason`.
    foul : bool, optional
        True makes a legal shot a `Foul.HOUSE_RULE`, and keeps a foul that the referee found. False
        makes any shot legal. A potted cue ball is still in hand, and a potted 8 then wins.
    next_player : int, optional
        The player who shoots next, and who gets any ball in hand. The rack continues, so the shot
        is refused if the 8 is down and not re-spotted.
    winner : int, optional
        The player who wins the rack. A shot that wins for the shooter is not a foul, so it is
        refused if `foul` is True.

    Raises
    ------
    InvalidInputError
        If `reason` is empty or too long, a player is not 0 or 1, or both `next_player` and `winner`
        are passed.
    TypeError
        If an argument has the wrong type.

    See Also
    --------
    Rules : The built-in variations of the rules, which can be saved.

    Examples
    --------
    >>> def limit_power(game, shot, verdict):
    ...     return pb.Ruling("Too hard.", foul=True) if shot.power > 40 else None
    >>> verdict = pb.Game(house_rule=limit_power).shoot(0, 50)
    >>> verdict.reason, verdict.foul, verdict.next_player, verdict.ball_in_hand
    ('Too hard.', <Foul.HOUSE_RULE: 'house rule'>, 1, True)
    """

    reason: str
    foul: bool | None = None
    next_player: int | None = None
    winner: int | None = None

    def __post_init__(self) -> None:
        reason = validation.validate_instance("reason", self.reason, str, '"Too hard."')
        reason = " ".join(reason.split())
        if not 0 < len(reason) <= MAX_REASON_LENGTH:
            raise InvalidInputError(
                f"reason must have from 1 to {MAX_REASON_LENGTH} characters, not {len(reason):,}"
            )
        object.__setattr__(self, "reason", reason)
        if self.foul is not None:
            object.__setattr__(self, "foul", validation.validate_bool("foul", self.foul))
        for name in "next_player", "winner":
            if (player := getattr(self, name)) is not None:
                object.__setattr__(self, name, validation.validate_int(name, player, 0, 1))
        if self.next_player is not None and self.winner is not None:
            raise InvalidInputError("a rack that has a winner has no next_player: pass only one")


def apply_ruling(ruling: Ruling, rules: Rules, before: Situation, evidence: Evidence) -> Verdict:
    """Return the verdict on a shot under `ruling`, or raise InvalidInputError if there is none."""
    is_foul = ruling.foul
    if ruling.winner == before.player:
        if is_foul:
            raise InvalidInputError("the shooter cannot win the rack with a foul")
        is_foul = False
    if ruling.next_player is not None:
        rules = copy.replace(rules, scratch_on_eight_loses=False)
    verdict = judge_shot(rules, before, evidence, is_foul)

    if ruling.winner is not None:
        potted_count = verdict.potted if ruling.winner == before.player else 0
        verdict = Verdict(verdict.foul, verdict.group, ruling.winner, None, potted=potted_count)
    elif ruling.next_player is not None:
        if verdict.winner is not None:
            raise InvalidInputError(
                "the 8 is down, so the rack cannot go on. Name a winner instead of a next_player, "
                "or return None when verdict.winner is not None"
            )
        verdict = copy.replace(verdict, next_player=ruling.next_player)
    return copy.replace(verdict, reason=ruling.reason)
