"""Short racks that contain a known mistake."""

import poolbook as pb

ONE_RED = pb.Table({0: (693, 300), 3: (693, 100), 8: (1200, 560), 9: (200, 500)})


def make_played_game(*moves, table=ONE_RED, **game_options):
    """Return a game on `table`, with player 0 on the reds, in which `moves` have been played."""
    game = pb.Game(table=table, group="red", **game_options)
    for move in moves:
        game.play(move)
    return game


def play_losing_rack(game):
    """Play a miss by player 0, and then finish the rack with the master level."""
    game.shoot(277, 12)
    while game.winner is None:
        game.play(pb.Computer("master", 0)(game))
