"""The referee: a pure function from the rules, the situation and the evidence to a verdict.

Read `judge_shot` first, and then `_find_foul`, which lists the fouls in order of precedence.

A *color* is any object ball except the 8. The table is *open* until the groups are assigned. A
player is *on the 8* when no ball of their group remains on the table.
"""

import copy
from functools import lru_cache

from ..table import CUE, EIGHT, GROUPS, unpack_ball_mask
from .messages import build_verdict_message
from .outcome import GROUP_BALLS, Evidence, Situation, get_ball_group, get_targets
from .ruleset import Rules
from .verdict import Foul, Verdict


@lru_cache(maxsize=1024)  # a search judges the same few outcomes repeatedly
def judge_shot(
    rules: Rules, before: Situation, evidence: Evidence, is_foul: bool | None = None
) -> Verdict:
    """Return the verdict on a shot that started from `before` and produced `evidence`.

    A house rule passes `is_foul` to decide whether the shot is a foul.
    """
    shooter = before.player
    opponent = 1 - shooter
    pocketed = frozenset(unpack_ball_mask(evidence.pocketed_mask))
    is_eight_respotted = EIGHT in pocketed and before.is_break and rules.respot_eight_on_break
    is_eight_off_table = EIGHT in pocketed and not is_eight_respotted

    # 1. Find the shooter's targets, and split the pocketed colors by group.
    starting_group = _get_starting_group(rules, before, evidence)
    claimed_group = starting_group or _get_claimed_group(rules, before, evidence)
    targets = get_targets(starting_group, before.balls)
    pocketed_colors = pocketed & GROUP_BALLS
    own_colors = pocketed_colors & GROUPS[claimed_group] if claimed_group else pocketed_colors

    # 2. Find the foul, if there is one.
    foul = _find_foul(
        rules,
        before,
        evidence,
        targets,
        is_eight_off_table=is_eight_off_table,
        is_wrong_color_pocketed=own_colors != pocketed_colors,
    )
    if is_foul is not None:
        foul = (foul or Foul.HOUSE_RULE) if is_foul else None

    # 3. Count the shooter's pots. A foul or a missed call makes the count 0.
    is_shot_valid = foul is None and _is_call_satisfied(rules, before, evidence)
    potted_count = len(own_colors | (pocketed & {EIGHT})) if is_shot_valid else 0

    # 4. Assign the group. With `groups_on_any_pot`, a foul assigns it too, unless a call is needed.
    if is_shot_valid or (rules.groups_on_any_pot and not before.must_call(rules)):
        group = claimed_group
    else:
        group = before.group

    # 5. End the rack, or choose the next player.
    is_now_on_eight = EIGHT in get_targets(group or starting_group, before.balls - pocketed)
    is_losing_scratch = foul is Foul.SCRATCH and is_now_on_eight and rules.scratch_on_eight_loses
    if is_eight_off_table or is_losing_scratch:
        winner = opponent if foul else shooter
        verdict = Verdict(foul, group, winner, next_player=None, potted=potted_count)
    else:
        is_rerack = foul is Foul.WEAK_BREAK
        is_ball_in_hand = (foul is not None or CUE in pocketed) and not is_rerack
        verdict = Verdict(
            foul,
            group,
            next_player=shooter if potted_count > 0 else opponent,
            ball_in_hand=is_ball_in_hand,
            kitchen=is_ball_in_hand and before.is_break and rules.kitchen_after_break_foul,
            respot=is_eight_respotted,
            rerack=is_rerack,
            potted=potted_count,
        )

    # 6. Add the sentence that explains the verdict.
    message = build_verdict_message(verdict, rules, before, evidence)
    return copy.replace(verdict, reason=message.format_sentence())


def _find_foul(
    rules: Rules,
    before: Situation,
    evidence: Evidence,
    targets: frozenset[int],
    *,
    is_eight_off_table: bool,
    is_wrong_color_pocketed: bool,
) -> Foul | None:
    """Return the shot's foul with the highest precedence, or None if the shot is legal."""
    pocketed = unpack_ball_mask(evidence.pocketed_mask)
    first_touched = unpack_ball_mask(evidence.first_touched_mask)

    if rules.legal_break and before.is_break and _is_weak_break(evidence):
        return Foul.WEAK_BREAK
    if CUE in pocketed:
        return Foul.SCRATCH
    if not first_touched:
        return Foul.NO_CONTACT
    if targets.isdisjoint(first_touched):
        return Foul.WRONG_FIRST_CONTACT
    if is_eight_off_table and EIGHT not in targets:
        return Foul.EARLY_EIGHT
    if is_eight_off_table and not _is_call_satisfied(rules, before, evidence):
        return Foul.UNCALLED_EIGHT
    if rules.wrong_color_is_foul and is_wrong_color_pocketed:
        return Foul.WRONG_COLOR
    if rules.cushion_after_contact and not pocketed and not evidence.has_cushion_contact:
        return Foul.NO_CUSHION
    return None


def _is_weak_break(evidence: Evidence) -> bool:
    """Return whether no object ball was pocketed and fewer than four reached a cushion."""
    pocketed_object_balls = set(unpack_ball_mask(evidence.pocketed_mask)) - {CUE}
    return not pocketed_object_balls and not evidence.has_enough_break_cushions


def _is_call_satisfied(rules: Rules, before: Situation, evidence: Evidence) -> bool:
    """Return whether the called ball entered the called pocket, or no call was needed."""
    return evidence.is_call_made or not before.must_call(rules)


def _get_starting_group(rules: Rules, before: Situation, evidence: Evidence) -> str | None:
    """Return the group that determines the shooter's targets, or None if any color is a target.

    On an open table with one group already cleared, calling the 8 selects that group for this shot.
    """
    if before.group is None and before.must_call(rules) and evidence.called_ball == EIGHT:
        return before.claimable_group
    return before.group


def _get_claimed_group(rules: Rules, before: Situation, evidence: Evidence) -> str | None:
    """Return the group that a shot on an open table assigns if it is legal, or None."""
    if before.is_break and not rules.groups_on_any_pot:
        return None
    if before.must_call(rules):
        return get_ball_group(evidence.called_ball) if evidence.is_call_made else None
    return get_ball_group(evidence.first_color_ball)
