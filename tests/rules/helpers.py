"""Positions in the middle of a rack, for the referee's tests."""

import poolbook as pb

RACK = pb.Table.rack()
# Values for the `balls` parameter of `make_game`.
ALL_BALLS = range(16)
ONE_RED_LEFT = 0, 1, 8, 9, 10
NO_REDS = 0, 8, 9, 10


def make_game(group=None, balls=ALL_BALLS, rules="arcade"):
    """Return a game after the break, with `balls` at their points in the rack."""
    return pb.Game(rules, table=pb.Table({ball: RACK[ball] for ball in balls}), group=group)
