"""A released league file loads, and encodes back to the same bytes."""

import codecs
import json

import pytest

import poolbook as pb
from tests.support.paths import FIXTURES

FIXTURE = FIXTURES / "league-v1.json"


def test_a_version_1_file_loads_completely():
    league = pb.League.load(FIXTURE)
    assert league.ranking == ["Zoë", "club", "crashes"]
    assert league.rows[1] == ("club", 0, 0, 1, 0.75, 0.25)
    assert league.forfeits["crashes"].startswith("RuntimeError: no move (shot 1 of rack 1")
    assert league.conditions.physics == pb.Cloth(rolling=0.012)
    assert league.conditions.rules == pb.Rules.preset("pro")


def test_a_version_1_file_encodes_back_to_the_same_bytes(tmp_path):
    pb.League.load(FIXTURE).save(tmp_path / "league.json")
    assert (tmp_path / "league.json").read_bytes() == FIXTURE.read_bytes()


def test_a_file_with_a_byte_order_mark_loads(tmp_path):
    path = tmp_path / "league.json"
    path.write_bytes(codecs.BOM_UTF8 + FIXTURE.read_bytes())
    assert pb.League.load(path).played == pb.League.load(FIXTURE).played


def test_an_unknown_rule_flag_is_rejected_as_in_a_match(tmp_path):
    document = json.loads(FIXTURE.read_bytes())
    document["rules"]["jump_shots"] = True
    path = tmp_path / "league.json"
    path.write_text(json.dumps(document))
    with pytest.raises(pb.InvalidInputError, match="'jump_shots' is unknown; the valid keys are"):
        pb.League.load(path)


def test_a_newer_version_is_rejected_with_the_upgrade_step(tmp_path):
    path = tmp_path / "league.json"
    path.write_bytes(FIXTURE.read_bytes().replace(b"poolbook league 1", b"poolbook league 2"))
    with pytest.raises(pb.InvalidInputError, match=r"format version 2, newer .* upgrade poolbook"):
        pb.League.load(path)
