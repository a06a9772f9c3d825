"""Hints: a suggested move, its description, and its probability of success."""

from dataclasses import dataclass

from ..game import Game, Move, validate_game
from ..rules import Call, format_ball
from .advisor import Advisor
from .shot_analysis import (
    classify_pot,
    find_scoring_pot,
    format_pot,
    format_pot_types,
    is_foul_or_loss,
    predict_verdict,
)

MAX_DISPLAYED_ODDS = 0.99  # a sample cannot show that a move always succeeds
MIN_EASY_POT_ODDS = 0.35  # the advice for a pot with lower odds says that it is difficult
MIN_RELIABLE_SAFETY_ODDS = 0.9  # the advice for a safety with lower odds states them
# The description of a stroke, by its maximum power in px/frame. A power of 11 is 1 m/s.
POWER_DESCRIPTIONS = {11: "softly", 24: "at medium pace", 42: "firmly", 65: "hard"}


@dataclass(frozen=True)
class Hint:
    """A suggested move, as returned by `hint`.

    Attributes
    ----------
    move : Move
        The move, with a placement and a call where required. Pass it to `Game.play`.
    advice : str
        One line for the player: any bank, kick, carom or combination, the pot, the stroke and the
        odds.
    odds : float
        The fraction, from 0 to 1, of 2,000 simulations with execution noise in which the move is
        legal and makes the pot that `advice` names, if it names one. With a function of a
        `CustomPhysics`, there are 200 simulations.
    """

    move: Move
    advice: str
    odds: float


def hint(game: Game, aim_error: float | None = None) -> Hint:
    """Suggest a move for the current player.

    The move has no side spin, and its values are rounded to the steps of the table's controls. A
    direct pot is preferred if it succeeds at least 75% of the time. The same position and
    `aim_error` always give the same hint, and the game is not modified. `review` never
    reports a hint that is played exactly as a mistake.

    Parameters
    ----------
    game : Game
        A game whose rack is not over.
    aim_error : float, optional
        Standard deviation of the player's aim, from 0 to 180 degrees. The hint then also assumes
        the club level's errors in power (10%) and spin (0.04 radii), and aims only for direct
        pots. By default it assumes the master level's: 0.15 degrees, 3% and 0.02 radii.

    Returns
    -------
    Hint
        The `move`, its description in `advice`, and its probability of success in `odds`.

    Raises
    ------
    InvalidInputError
        If the rack is over, or `aim_error` is out of range.
    TypeError
        If `game` is not a `Game`, or `aim_error` is not a number.

    Examples
    --------
    >>> from poolbook.players.hint import hint
    >>> table = pb.Table({0: (693, 300), 3: (693, 100), 8: (1200, 560)})
    >>> game = pb.Game(table=table, group="red")
    >>> suggestion = hint(game, aim_error=0.5)
    >>> suggestion.advice
    'Pot a red in the bottom middle, ...% chance.'
    >>> game.play(suggestion.move).potted
    1
    """
    advisor = Advisor(validate_game(game), aim_error)
    move = advisor.best_move
    pot = None if game.position.is_break else find_scoring_pot(game, move)
    odds = advisor.estimate_odds(move, pot)
    return Hint(move, _format_advice(game, move, pot, odds), odds)


def format_stroke(move: Move) -> str:
    """Describe the power and vertical spin of `move`, as in "firmly with draw"."""
    description = next(
        text for max_power, text in POWER_DESCRIPTIONS.items() if move.power <= max_power
    )
    _, top_spin = move.spin
    if top_spin > 0:
        return f"{description} with follow"
    if top_spin < 0:
        return f"{description} with draw"
    return description


def format_odds(odds: float) -> str:
    """Return the probability `odds` as text, such as "92% chance"."""
    return f"{min(odds, MAX_DISPLAYED_ODDS):.0%} chance"


def format_safety(game: Game, move: Move) -> str:
    """Describe the first contact and the stroke of a legal `move`, as in "the 3 softly"."""
    shot = game.position.shot(move)
    route = " off a cushion," if shot.first_impact.kind == "cushion" else ""
    return f"{format_ball(game.rules, shot.first_contact or 0)}{route} {format_stroke(move)}"


def _format_advice(game: Game, move: Move, pot: Call | None, odds: float) -> str:
    stroke = format_stroke(move)
    if is_foul_or_loss(game, move):
        return f"No legal shot is in sight. Try this line, {stroke}."
    if game.position.is_break:
        return f"Break along this line, {stroke}."
    if pot is None:
        safety = f"Play safe: hit {format_safety(game, move)}."
        if odds < MIN_RELIABLE_SAFETY_ODDS:
            return f"{safety} {format_odds(1 - odds)} of a foul."
        return f"No good pot is on. {safety}"

    ball, _ = pot
    pot_types = classify_pot(game.position.shot(move), ball)
    if pot_types:
        verb = f"{format_pot_types(pot_types).capitalize()}: pot"
    else:
        verb = "Pot" if odds >= MIN_EASY_POT_ODDS else "Nothing is easy. Try"
    result = "" if predict_verdict(game, move).winner is None else " to win"
    return f"{verb} {format_pot(game.rules, pot)}{result}, {stroke}. {format_odds(odds)}."
