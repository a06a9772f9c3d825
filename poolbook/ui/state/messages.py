"""Formatting of ball names, shot summaries and errors for the table."""

from ...game import Game, Turn
from ...rules import Rules, format_ball
from ...rules.messages import join_phrases
from ...table import EIGHT, GROUPS
from ...user_function import get_function_name


def format_ball_option(ball: int, rules: Rules) -> str:
    """Return a menu label for `ball` that is unique even if `rules` has unnumbered balls."""
    if ball == EIGHT or rules.numbered:
        return f"the {ball}"
    group = "red" if ball in GROUPS["red"] else "yellow"
    return f"{group} {ball}"


def format_shot_summary(turn: Turn) -> str:
    """Return a short phrase for the outcome of `turn`, such as "potted the 3 in the top left"."""
    outcome = turn.outcome
    pots = [format_ball(turn.rules, ball) for ball in outcome.pocketed]
    if outcome.pockets:  # A version 1 match file does not record the pockets.
        pots = [f"{pot} in the {pocket}" for pot, pocket in zip(pots, outcome.pockets, strict=True)]
    if pots:
        return f"potted {' and '.join(pots)}"
    if outcome.first_contact:
        return f"hit {format_ball(turn.rules, outcome.first_contact)}, no pot"
    return "hit nothing"


def format_user_functions(game: Game) -> str:
    """Return a sentence that names the impact functions and house rule of `game`, or ""."""
    phrases = [f"your {get_function_name(function)}" for function in game.physics.user_functions]
    if game.house_rule:
        phrases.append(f"your house rule {get_function_name(game.house_rule)}")
    return f"This rack uses {join_phrases(phrases)}." if phrases else ""


def format_error_sentence(error: Exception) -> str:
    """Return the message of `error` with a capital letter and a period."""
    text = str(error)
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."
