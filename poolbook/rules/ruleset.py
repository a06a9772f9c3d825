"""Rule sets: independent boolean flags, and four presets."""

import copy
import inspect
from dataclasses import dataclass, fields

from .. import validation


@dataclass(frozen=True)
class Rules:
    """An immutable set of 8-ball rules, as ten independent flags.

    The defaults are the "arcade" preset, so ``Rules(flag=value)`` is "arcade" with one change. To
    start from another preset, use ``copy.replace(Rules.preset(name), flag=value)``. Pass the result
    as ``Game(rules)``, or assign it to ``game.rules``.

    Parameters
    ----------
    groups_on_any_pot : bool, default True
        If True, the first color to be pocketed assigns the groups, even on a foul or on the break.
        If False, only a shot with no foul after the break assigns them. On a shot that needs a
        call, only the called pot with no foul assigns them, whatever this flag is.
    wrong_color_is_foul : bool, default True
        If True, potting a ball of the opponent's group is a foul, even together with the 8 or on
        the shot that assigns the groups. If False, that ball stays down with no penalty.
    scratch_on_eight_loses : bool, default True
        If True, a scratch loses the rack once the shooter's group is cleared, even if the same shot
        cleared it. If False, it is an ordinary foul while the 8 stays on the table.
    cushion_after_contact : bool, default False
        If True, it is a foul if no ball is pocketed or reaches a cushion after the first contact.
    legal_break : bool, default False
        If True, a break must pot an object ball or drive at least four object balls to a cushion.
        Otherwise the opponent breaks a new rack. If False, a break needs neither.
    respot_eight_on_break : bool, default False
        If True, an 8 that is pocketed on the break returns to the table and counts as a pot. If
        False, the breaker loses the rack.
    kitchen_after_break_foul : bool, default False
        If True, ball in hand after a foul on the break is limited to the kitchen, which is the area
        behind the head string: x <= 356 px. If False, the cue ball may be placed anywhere.
    numbered : bool, default False
        If True, pictures and sentences use solids and stripes. If False, they use reds and yellows.
        It changes no decision, and in code the groups are always "red" and "yellow".
    call_shots : bool, default False
        If True, after the break only the pot in ``Move.call`` keeps the turn, and the 8 in any
        other pocket loses. A move with no call is a safety. If False, calls are ignored.
    open_break : bool, default False
        If True, each rack is shuffled, and the breaker may move the cue ball within the kitchen. If
        False, every rack is `Table.rack()`, with the cue ball on the break spot.

    Raises
    ------
    TypeError
        If a flag does not equal True or False. To select a preset by name, use `Rules.preset`.

    See Also
    --------
    Foul : The fouls, and the flags that enable them.

    Notes
    -----
    These rules always apply. Balls 1 to 7 are "red", balls 9 to 15 are "yellow", and a *color* is
    any of them. The shooter keeps the turn after potting a ball of their group with no foul. A foul
    other than a weak break gives the opponent ball in hand. Pocketing the 8 ends the rack unless it
    is re-spotted: it wins with no foul, and otherwise loses.

    The presets have these flags set:

    ========================  ======  ======  ========  ===
    Flag                      arcade  casual  standard  pro
    ========================  ======  ======  ========  ===
    groups_on_any_pot         yes     yes
    wrong_color_is_foul       yes
    scratch_on_eight_loses    yes
    cushion_after_contact                     yes       yes
    legal_break                               yes       yes
    respot_eight_on_break                     yes       yes
    kitchen_after_break_foul                  yes       yes
    numbered                          yes     yes       yes
    call_shots                                          yes
    open_break                                          yes
    ========================  ======  ======  ========  ===

    Examples
    --------
    Change one flag of "arcade", and compare the verdicts on a shot that hits the 1 and pots the 9:

    >>> game = pb.Game(table=pb.Table.rack(), group="red")
    >>> game.judge(first_contact=1, pocketed=[9]).foul
    <Foul.WRONG_COLOR: 'wrong color'>
    >>> game.rules = pb.Rules(wrong_color_is_foul=False)
    >>> game.judge(first_contact=1, pocketed=[9]).reason
    'Potted a yellow, so the turn passes.'

    Derive a rule set from another preset:

    >>> import copy
    >>> rules = copy.replace(pb.Rules.preset("standard"), legal_break=False, call_shots=True)
    >>> pb.Game(rules)
    <Game (custom) at 0–0: player 0 to shoot, open table>
    """

    groups_on_any_pot: bool = True
    wrong_color_is_foul: bool = True
    scratch_on_eight_loses: bool = True
    cushion_after_contact: bool = False
    legal_break: bool = False
    respot_eight_on_break: bool = False
    kitchen_after_break_foul: bool = False
    numbered: bool = False
    call_shots: bool = False
    open_break: bool = False

    def __post_init__(self) -> None:
        first_argument: object = self.groups_on_any_pot
        if isinstance(first_argument, str) and first_argument.lower() in PRESETS:
            raise TypeError(f"to select a preset by name, write Rules.preset({first_argument!r})")
        for flag in fields(self):
            value = validation.validate_bool(flag.name, getattr(self, flag.name))
            object.__setattr__(self, flag.name, value)

    @staticmethod
    def preset(name: str) -> Rules:
        """Return a preset rule set.

        Parameters
        ----------
        name : {"arcade", "casual", "standard", "pro"}
            The preset, in any letter case. ``help(Rules)`` has a table of their flags.

        Returns
        -------
        Rules
            The preset. Use `copy.replace` to derive a rule set from it.

        Raises
        ------
        InvalidInputError
            If there is no preset with this `name`.

        Examples
        --------
        >>> pb.Rules.preset("pro").call_shots
        True
        """
        return PRESETS[validation.validate_choice("rules", name, PRESETS)]

    @property
    def name(self) -> str:
        """The name of the preset that equals these rules, or "custom"."""
        return next((name for name, rules in PRESETS.items() if rules == self), "custom")

    def get_group_noun(self, group: str) -> str:
        """Return the noun for one ball of `group`, as sentences show it.

        Parameters
        ----------
        group : {"red", "yellow"}
            The group.

        Returns
        -------
        str
            "solid" or "stripe" if `numbered` is True, and otherwise `group`.
        """
        return {"red": "solid", "yellow": "stripe"}[group] if self.numbered else group

    def __repr__(self) -> str:
        if self in PRESETS.values():
            return f"Rules.preset({self.name!r})"
        arguments = [
            f"{flag.name}={getattr(self, flag.name)}"
            for flag in fields(self)
            if getattr(self, flag.name) != flag.default
        ]
        return f"Rules({', '.join(arguments)})"


# The preset rule sets, by name.
PRESETS = {
    "arcade": Rules(),
    "casual": Rules(wrong_color_is_foul=False, scratch_on_eight_loses=False, numbered=True),
    "standard": Rules(
        groups_on_any_pot=False,
        wrong_color_is_foul=False,
        scratch_on_eight_loses=False,
        cushion_after_contact=True,
        legal_break=True,
        respot_eight_on_break=True,
        kitchen_after_break_foul=True,
        numbered=True,
    ),
}
PRESETS["pro"] = copy.replace(PRESETS["standard"], call_shots=True, open_break=True)


def validate_rules(rules: str | Rules) -> Rules:
    """Return `rules` if it is a `Rules`, and otherwise the preset with that name."""
    if inspect.isfunction(rules):
        raise TypeError("rules cannot be a function. Game and play take one as house_rule=")
    return rules if isinstance(rules, Rules) else Rules.preset(rules)
