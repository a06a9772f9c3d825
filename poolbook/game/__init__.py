"""The state of a match: moves, positions, the history, and the game that advances them."""

from .game import BaseGame, FilePath, Game, HouseRule, Player, validate_game
from .history import DEFAULT_NAMES, Names, Record, Turn, simulate_for_display
from .move import Move, validate_move
from .position import Position

__all__ = [
    "DEFAULT_NAMES",
    "BaseGame",
    "FilePath",
    "Game",
    "HouseRule",
    "Move",
    "Names",
    "Player",
    "Position",
    "Record",
    "Turn",
    "simulate_for_display",
    "validate_game",
    "validate_move",
]
