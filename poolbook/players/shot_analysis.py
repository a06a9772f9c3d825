"""Prediction and classification of a move's result, without modifying the game."""

import cmath
import copy
import math
from enum import Enum

from ..game import Game, Move
from ..physics import Event, Shot
from ..rules import Call, Rules, Verdict, format_ball

# A ball that a cushion deflects by less is running along the rail to a corner, which is no bank.
MIN_BANK_DEFLECTION = math.radians(50)


class PotType(Enum):
    """A kind of indirect pot."""

    KICK = "kick"
    COMBINATION = "combination"
    CAROM = "carom"
    BANK = "bank"


def format_pot_types(pot_types: set[PotType]) -> str:
    """Return `pot_types` as text, such as "a kick and a bank". An empty set gives ""."""
    return " and ".join(f"a {pot_type.value}" for pot_type in PotType if pot_type in pot_types)


def format_pot(rules: Rules, pot: Call) -> str:
    """Return `pot` as text, such as "the 3 in the top left"."""
    ball, pocket = pot
    return f"{format_ball(rules, ball)} in the {pocket}"


def predict_verdict(game: Game, move: Move) -> Verdict:
    """Return the verdict of `move`, played on a copy of `game`."""
    return game.copy().play(move)


def is_foul_or_loss(game: Game, move: Move) -> bool:
    """Return whether `move` would be a foul, or would lose the rack under a house rule."""
    verdict = predict_verdict(game, move)
    return verdict.foul is not None or verdict.winner == 1 - game.player


def predict_penalty(game: Game, move: Move) -> Verdict | None:
    """Return the verdict of `move` if the house rule makes it a foul or a loss, or else None."""
    if game.house_rule is None:
        return None
    trial_game = game.copy()
    verdict = trial_game.play(move)
    ruling = trial_game.history[-1].ruling
    return verdict if ruling and (ruling.foul or ruling.winner == 1 - game.player) else None


def is_ruled_out(game: Game, move: Move) -> bool:
    """Return whether the house rule of `game` would make `move` a foul or a loss."""
    return predict_penalty(game, move) is not None


def get_pots(shot: Shot) -> list[Call]:
    """Return the (ball, pocket) of each ball that `shot` pockets, in order of time."""
    return list(zip(shot.pocketed, shot.pockets, strict=True))


def add_call(game: Game, move: Move) -> Move:
    """Return `move` with a call for the first target that it pots, if the rules require a call."""
    if not game.position.situation.must_call(game.rules):
        return move
    pots = get_pots(game.position.shot(move))
    target_pots = ((ball, pocket) for ball, pocket in pots if ball in game.targets)
    return copy.replace(move, call=next(target_pots, None))


def find_scoring_pot(game: Game, move: Move) -> Call | None:
    """Return the pot by which `move` keeps the turn or wins, or None if there is none.

    Of several pots, it is the called one, or else that of the first ball hit, or else the earliest.
    """
    if not predict_verdict(game, move).potted:
        return None
    shot = game.position.shot(move)
    pots = get_pots(shot)
    if move.call in pots:
        return move.call
    target_pots = [(ball, pocket) for ball, pocket in pots if ball in game.targets]
    for ball, pocket in target_pots:
        if ball == shot.first_contact:
            return ball, pocket
    return next(iter(target_pots), None)


def _compute_deflection(event: Event) -> float:
    """Return the angle in radians by which `event` changes the direction of its first ball."""
    velocity_before = complex(*event.velocities_before[0])
    velocity_after = complex(*event.velocities_after[0])
    return abs(cmath.phase(velocity_after * velocity_before.conjugate()))


def classify_pot(shot: Shot, ball: int) -> set[PotType]:
    """Return each `PotType` that applies to the pot of `ball`. A direct pot gives an empty set."""
    events = [event for event in shot.events if ball in event.balls]
    pot_types = set()
    if shot.first_impact.kind == "cushion":
        pot_types.add(PotType.KICK)
    if shot.first_contact != ball:
        pot_types.add(PotType.COMBINATION)
    if sum(event.kind == "contact" for event in events) > 1:
        pot_types.add(PotType.CAROM)
    if any(event.is_bank and _compute_deflection(event) > MIN_BANK_DEFLECTION for event in events):
        pot_types.add(PotType.BANK)
    return pot_types


def is_direct_pot(shot: Shot) -> bool:
    """Return whether the first ball hit is potted without touching a cushion or another ball."""
    ball = shot.first_contact
    if ball is None or ball not in shot.pocketed or classify_pot(shot, ball):
        return False
    return not any(event.is_bank and ball in event.balls for event in shot.events)
