"""The computer's search under a house rule, and its budget on a user's physics."""

import numpy as np
import pytest

import poolbook as pb
from poolbook.players.search import search_move
from poolbook.players.shot_analysis import is_ruled_out

TABLE = pb.Table({0: (693, 300), 3: (693, 100), 4: (1100, 560), 8: (900, 200), 9: (200, 500)})


@pytest.mark.parametrize("shooter", [0, 1])
@pytest.mark.parametrize("winner", [0, 1])
def test_a_ruling_rules_out_a_move_only_if_the_opponent_wins(shooter, winner):
    game = pb.Game(house_rule=lambda *_: pb.Ruling("Decided.", winner=winner))
    if shooter == 1:
        game.new_rack()
    assert game.player == shooter
    assert is_ruled_out(game, pb.Move(0, 65)) == (winner != shooter)


@pytest.mark.parametrize("seed", range(4))
def test_a_search_prefers_a_foul_to_a_loss_if_every_shot_is_ruled_out(seed):
    def forbid_every_shot(game, shot, verdict):
        if shot.angle < 90:
            return pb.Ruling("A foul.", foul=True)
        return pb.Ruling("A loss.", winner=1)

    game = pb.Game(table=TABLE, group="red", house_rule=forbid_every_shot)
    verdict = game.play(search_move(game, 30, np.random.default_rng(seed)))
    assert (verdict.reason, verdict.winner) == ("A foul.", None)
