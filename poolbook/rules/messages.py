"""The text of a verdict, built from a structured message."""

import copy
from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto

from ..table import CUE, EIGHT, GROUPS, unpack_ball_mask
from .outcome import Evidence, Situation
from .ruleset import Rules
from .verdict import Foul, Verdict

# A player with this name is addressed in the second person: "you have", not "You has".
SECOND_PERSON_NAME = "You"
# The English for a count of 1 to 7 balls, at index count - 1.
COUNT_NAMES = ("a", "two", "three", "four", "five", "six", "seven")


class Consequence(Enum):
    """The effect of a verdict on the rack, from the shooter's point of view."""

    RACK_WON = auto()
    RACK_LOST = auto()
    RERACK = auto()
    BALL_IN_HAND = auto()
    BALL_IN_KITCHEN = auto()
    TURN_CONTINUES = auto()
    TURN_PASSES = auto()


@dataclass(frozen=True)
class VerdictMessage:
    """The parts of a verdict's sentence.

    Attributes
    ----------
    cause : str
        The shot's outcome, as a clause that names no player: "Foul: the cue ball hit nothing".
    consequence : Consequence
        The effect of the verdict on the rack.
    is_eight_respotted : bool
        Whether the 8 returns to the table.
    assigned_group_noun : str or None
        The noun of the group that this shot assigned to the shooter, such as "stripe".
    is_shooter_next : bool
        Whether the shooter has the next shot, and so any break or ball in hand.
    is_ruling : bool
        Whether `cause` is instead a house rule's reason, which is one or more whole sentences.
    """

    cause: str
    consequence: Consequence
    is_eight_respotted: bool = False
    assigned_group_noun: str | None = None
    is_shooter_next: bool = False
    is_ruling: bool = False

    def format_sentence(self, shooter: str = "the shooter", opponent: str = "the opponent") -> str:
        """Return the sentence with these player names. The defaults give `Verdict.reason`."""
        effect = self._format_consequence(shooter if self.is_shooter_next else opponent)
        if self.is_eight_respotted:
            effect = f"the 8 is re-spotted and {effect}"
        if self.assigned_group_noun:
            effect += f"; {_conjugate_verb(shooter, 'has', 'have')} {self.assigned_group_noun}s"
        return f"{self.cause} So {effect}." if self.is_ruling else f"{self.cause}, so {effect}."

    def with_ruling(self, reason: str) -> VerdictMessage:
        """Return this message with the `reason` of a house rule as its cause."""
        period = "" if reason.endswith((".", "!", "?")) else "."
        return copy.replace(self, cause=f"House rule: {reason}{period}", is_ruling=True)

    def _format_consequence(self, next_player: str) -> str:
        match self.consequence:
            case Consequence.RACK_WON:
                return "the rack is won"
            case Consequence.RACK_LOST:
                return "the rack is lost"
            case Consequence.RERACK:
                return f"{_conjugate_verb(next_player, 'breaks', 'break')} a fresh rack"
            case Consequence.BALL_IN_HAND:
                return f"{_conjugate_verb(next_player, 'has', 'have')} ball in hand"
            case Consequence.BALL_IN_KITCHEN:
                subject = _conjugate_verb(next_player, "has", "have")
                return f"{subject} ball in hand behind the head string"
            case Consequence.TURN_CONTINUES:
                return "the turn goes on"
            case Consequence.TURN_PASSES:
                return "the turn passes"


def _conjugate_verb(name: str, third_person: str, second_person: str) -> str:
    if name == SECOND_PERSON_NAME:
        return f"you {second_person}"
    return f"{name} {third_person}"


def join_phrases(phrases: list[str]) -> str:
    """Join `phrases` as an English list: "a, b and c"."""
    if len(phrases) < 2:
        return "".join(phrases)
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}"


def format_ball(rules: Rules, ball: int) -> str:
    """Return the name of one ball: "the 3", or "a red" if `rules` has no numbered balls."""
    if ball == CUE:
        return "the cue ball"
    return f"the {ball}" if rules.numbered else format_balls(rules, [ball])


def format_balls(rules: Rules, balls: Collection[int]) -> str:
    """Return the object balls in `balls`, counted by group: "two reds and the 8"."""
    phrases = []
    for group, group_balls in GROUPS.items():
        count = len(group_balls.intersection(balls))
        if count:
            plural_suffix = "s" if count > 1 else ""
            phrases.append(f"{COUNT_NAMES[count - 1]} {rules.get_group_noun(group)}{plural_suffix}")
    if EIGHT in balls:
        phrases.append("the 8")
    return join_phrases(phrases)


def build_verdict_message(
    verdict: Verdict, rules: Rules, before: Situation, evidence: Evidence
) -> VerdictMessage:
    """Return the message for the `verdict` of `judge_shot(rules, before, evidence)`."""
    if verdict.foul:
        cause = _format_foul(verdict.foul, verdict.winner is not None, rules, evidence)
    else:
        cause = _format_legal_shot(rules, before, evidence)
    assigned_group_noun = None
    if verdict.group and not before.group and verdict.winner is None:
        assigned_group_noun = rules.get_group_noun(verdict.group)
    consequence = _get_consequence(verdict, before.player)
    is_shooter_next = verdict.next_player == before.player
    return VerdictMessage(cause, consequence, verdict.respot, assigned_group_noun, is_shooter_next)


def _get_consequence(verdict: Verdict, shooter: int) -> Consequence:
    if verdict.winner is not None:
        return Consequence.RACK_WON if verdict.winner == shooter else Consequence.RACK_LOST
    if verdict.rerack:
        return Consequence.RERACK
    if verdict.ball_in_hand:
        return Consequence.BALL_IN_KITCHEN if verdict.kitchen else Consequence.BALL_IN_HAND
    return Consequence.TURN_CONTINUES if verdict.next_player == shooter else Consequence.TURN_PASSES


def _format_legal_shot(rules: Rules, before: Situation, evidence: Evidence) -> str:
    potted = format_balls(rules, unpack_ball_mask(evidence.pocketed_mask))
    if before.must_call(rules) and not evidence.called_ball:
        return f"Potted {potted} with no call" if potted else "A safety"
    if not potted:
        return "Nothing potted"
    if not before.must_call(rules):
        return f"Potted {potted}"
    if evidence.is_call_made:
        return f"Potted {potted} as called"
    return f"Potted {potted}, but not as called"


def _format_foul(foul: Foul, is_rack_lost: bool, rules: Rules, evidence: Evidence) -> str:
    is_eight_pocketed = EIGHT in unpack_ball_mask(evidence.pocketed_mask)
    loss_clause = " and the 8 went down" if is_rack_lost else ""
    match foul:
        case Foul.WEAK_BREAK:
            return "Weak break: no ball was potted and fewer than four reached a cushion"
        case Foul.SCRATCH if is_eight_pocketed:
            return "Foul: the cue ball went down with the 8"
        case Foul.SCRATCH if is_rack_lost:
            return "Foul: the cue ball went down with only the 8 left to pot"
        case Foul.SCRATCH:
            return "Foul: the cue ball went down"
        case Foul.NO_CONTACT:
            return f"Foul: the cue ball hit nothing{loss_clause}"
        case Foul.WRONG_FIRST_CONTACT:
            touched = format_balls(rules, unpack_ball_mask(evidence.first_touched_mask))
            return f"Foul: the cue ball hit {touched} first{loss_clause}"
        case Foul.EARLY_EIGHT:
            return "Foul: the 8 went down too early"
        case Foul.UNCALLED_EIGHT:
            return "Foul: the 8 went down in a pocket that was not called"
        case Foul.WRONG_COLOR if is_eight_pocketed:
            return "Foul: a ball of the other group went down with the 8"
        case Foul.WRONG_COLOR:
            return "Foul: a ball of the other group went down"
        case Foul.NO_CUSHION:
            return "Foul: after the contact no ball dropped or reached a cushion"
        case Foul.HOUSE_RULE:
            return "Foul under the house rule"
