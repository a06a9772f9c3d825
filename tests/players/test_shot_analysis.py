"""The classification of pots as direct or indirect."""

import numpy as np
import pytest

import poolbook as pb
from poolbook.players.shot_analysis import PotType, classify_pot, is_direct_pot


@pytest.mark.parametrize(
    ("object_balls", "angles", "is_cushioned", "expected"),
    [
        ({1: (693, 500)}, np.array([90]), False, set()),
        ({1: (693, 450), 2: (693, 600)}, np.array([90]), False, {PotType.COMBINATION}),
        ({1: (800, 355.5)}, np.arange(12, 42, 0.05), True, {PotType.BANK}),
    ],
)
def test_classify_pot_returns_the_pot_types(object_balls, angles, is_cushioned, expected):
    table = pb.Table({0: (693, 300), **object_balls})
    ball = max(object_balls)
    shots = pb.simulate_many(table, angles, 65)
    potting_angles = angles[shots.pocketed[:, ball] & (shots.cushioned[:, ball] == is_cushioned)]
    assert classify_pot(pb.simulate(table, potting_angles[0], 65), ball) == expected


def test_a_pot_that_grazes_the_adjacent_cushion_is_neither_a_bank_nor_direct():
    table = pb.Table({0: (700, 111), 1: (400, 68)})
    shots = (pb.simulate(table, angle, 25, "cloth") for angle in np.arange(187, 189, 0.02))
    grazing_shots = [
        shot
        for shot in shots
        if shot.pockets[:1] == ("bottom left",)
        and any(event.is_bank and event.balls == (1,) for event in shot.events)
    ]
    assert grazing_shots
    assert not any(classify_pot(shot, 1) or is_direct_pot(shot) for shot in grazing_shots)


def test_a_pot_off_a_jaw_is_direct():
    table = pb.Table({0: (400, 400), 1: (200, 200)})
    angles = np.arange(220, 230, 0.02)
    shots = pb.simulate_many(table, angles, 12, "cloth")
    jaw_angles = angles[(shots.pockets[:, 1] == 0) & shots.cushioned[:, 1]]
    straightest_angle = jaw_angles[np.abs(jaw_angles - 225).argmin()]
    assert is_direct_pot(pb.simulate(table, straightest_angle, 12, "cloth"))
