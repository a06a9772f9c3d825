"""Tables that the tests of several packages share, and a comparable snapshot of a game."""

import poolbook as pb

# On both tables, a shot at 270° with power 20 pots a ball in the bottom middle pocket.
TWO_BALLS = pb.Table({0: (693, 300), 3: (693, 100)})
LAST_BALL = pb.Table({0: (693, 300), 8: (693, 100), 9: (200, 500)})

GAME_STATE_ATTRIBUTES = (
    *("table", "player", "groups", "ball_in_hand", "kitchen"),
    *("winner", "score", "history", "rules", "physics"),
)


def get_game_state(game):
    """Return the values of `GAME_STATE_ATTRIBUTES`, for comparing a game at two times."""
    return [getattr(game, name) for name in GAME_STATE_ATTRIBUTES]
