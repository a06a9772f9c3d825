"""The rule sets and the referee, whose input is a shot's outcome and never its trajectory."""

from .batch import Verdicts, judge_shots
from .messages import format_ball, format_balls
from .outcome import GROUP_BALLS, Call, Outcome, Situation, get_other_group, get_targets
from .referee import judge_shot
from .ruleset import PRESETS, Rules, validate_rules
from .verdict import Foul, Verdict

__all__ = [
    "GROUP_BALLS",
    "PRESETS",
    "Call",
    "Foul",
    "Outcome",
    "Rules",
    "Situation",
    "Verdict",
    "Verdicts",
    "format_ball",
    "format_balls",
    "get_other_group",
    "get_targets",
    "judge_shot",
    "judge_shots",
    "validate_rules",
]
