"""Plain text about a game, which the playable table and a walkthrough's page both display."""

from ..game import BaseGame, Game, Move, Turn
from ..table import EIGHT


def _format_shooter(game: Game) -> str:
    """Return the name of the player to shoot, and their target."""
    group = game.groups[game.player]
    if game.targets == (EIGHT,):
        target = "on the 8"
    elif group:
        target = f"on {game.rules.get_group_noun(group)}s"
    else:
        target = "open table"
    return f"{game.names[game.player]} to shoot, {target}"


def format_setup(game: BaseGame, move: Move | None = None) -> str:
    """Return the facts of the position of `game`, and of `move`, that a drawing does not show."""
    facts = []
    if isinstance(game, Game):
        if game.winner is None:
            facts.append(_format_shooter(game))
        if game.ball_in_hand:
            facts.append("ball in hand")
        if move and move.call and game.position.situation.must_call(game.rules):
            facts.append("calls the {} in the {}".format(*move.call))
        facts.append(f"{game.rules.name} rules")
        if game.house_rule:
            facts.append("a house rule")
    facts.append(f"{'custom' if game.physics.user_functions else game.physics.name} physics")
    if move:
        facts.append(f"power {move.power:.3g}")
        side, top = move.spin
        if top:
            facts.append("struck high" if top > 0 else "struck low")
        if side:
            facts.append("right spin" if side > 0 else "left spin")
    return " · ".join(facts)


def format_verdict(turn: Turn) -> str:
    """Return the verdict sentence of `turn`, with the players' names."""
    shooter = turn.names[turn.player]
    opponent = turn.names[1 - turn.player]
    sentence = turn.verdict.reason
    message = turn.message
    # A saved sentence that differs from the current wording is displayed as it was saved.
    if turn.ruling or sentence == message.format_sentence():
        sentence = message.format_sentence(shooter, opponent)
    return f"{shooter} — {sentence}"
