"""A game or a league that holds a function is refused before any file is touched."""

import pytest

import poolbook as pb
from poolbook.storage.match_format import encode_match
from tests.support.positions import LAST_BALL
from tests.support.user_functions import collide, limit_power, reflect_velocity

PHYSICS = pb.CustomPhysics(collide)


def make_game_with_a_past_custom_rack():
    game = pb.Game(physics=PHYSICS)
    game.shoot(0, 65)
    game.new_rack("arcade")
    return game


def make_game_with_a_custom_start():
    game = pb.Game(physics=PHYSICS, table=LAST_BALL, group="red")
    game.new_rack("arcade")
    return game


@pytest.mark.parametrize(
    ("make_game", "name"),
    [
        (lambda: pb.Game(house_rule=limit_power), "limit_power"),
        (lambda: pb.Game(physics=PHYSICS), "collide"),
        (
            lambda: pb.Game(physics=pb.CustomPhysics(resolve_cushion=reflect_velocity)),
            "reflect_velocity",
        ),
        (make_game_with_a_past_custom_rack, "collide"),
        (make_game_with_a_custom_start, "collide"),
    ],
)
def test_save_and_play_name_the_function_and_create_no_file(path, make_game, name):
    with pytest.raises(pb.InvalidInputError, match=f"the function {name} cannot be saved"):
        make_game().save(path)
    with pytest.raises(pb.InvalidInputError, match=f"{name} cannot be saved.*leave out file="):
        pb.play(make_game(), file=path)
    assert list(path.parent.iterdir()) == []


@pytest.mark.parametrize("options", [{"physics": PHYSICS}, {"house_rule": limit_power}])
def test_play_does_not_resume_a_saved_match_without_the_function(path, options):
    pb.Game().save(path)
    data = path.read_bytes()
    with pytest.raises(pb.InvalidInputError, match="cannot be saved"):
        pb.play(file=path, **options)
    assert path.read_bytes() == data


def test_save_refuses_a_function_before_it_accesses_the_path(tmp_path):
    with pytest.raises(pb.InvalidInputError, match="limit_power cannot be saved"):
        pb.Game(house_rule=limit_power).save(tmp_path / "missing" / "match.json")


def test_the_encoder_refuses_a_house_rule():
    with pytest.raises(pb.InvalidInputError, match="limit_power cannot be saved"):
        encode_match(pb.Game(house_rule=limit_power))


def test_a_game_can_be_saved_once_its_custom_shots_are_undone(path):
    game = make_game_with_a_past_custom_rack()
    game.undo()
    game.new_rack("cloth")
    game.save(path)
    assert pb.Game.load(path).physics == pb.Cloth()


def test_custom_physics_with_no_function_is_saved_as_its_constants(path):
    game = pb.Game(physics=pb.CustomPhysics(friction=0.03))
    game.save(path)
    assert pb.Game.load(path).physics == game.physics == pb.Physics(friction=0.03)


def test_the_copy_that_a_house_rule_gets_cannot_be_saved_with_a_ruling(path):
    copies = []
    game = pb.Game(house_rule=lambda game, *_: copies.append(game) or pb.Ruling("Noted."))
    game.shoot(0, 65)
    game.play(pb.Move(0, 1, game.legal_spot()))
    with pytest.raises(pb.InvalidInputError, match="house_rule cannot be saved"):
        copies[-1].save(path)
