"""The match format: round trips, migration, and the errors for invalid files."""

import copy
import dataclasses
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import poolbook as pb
from poolbook.storage import envelope, match_format, serializers
from poolbook.storage.match_format import decode_match, encode_match
from tests.support.layouts import assert_legal_position
from tests.support.paths import FIXTURES
from tests.support.positions import LAST_BALL

# The shooter's name and the verdict's reason for each shot of match-v1.json.
VERSION_1_REASONS = [
    ("You", "Potted the 8, so the rack is won."),
    (
        "Hard",
        "Weak break: no ball was potted and fewer than four reached a cushion, so the opponent "
        "breaks a fresh rack.",
    ),
    ("You", "Potted a stripe, so the turn goes on."),
    ("You", "Potted two stripes, so the turn goes on; the shooter has stripes."),
    ("You", "Potted a stripe, so the turn goes on."),
    ("You", "Potted a stripe, so the turn goes on."),
    ("You", "Foul: the cue ball hit nothing, so the opponent has ball in hand."),
]
# The contents of the fixture for each format version.
FIXTURE_DATA = {version: (FIXTURES / f"match-v{version}.json").read_bytes() for version in (1, 2)}


def encode_with_checksum(document):
    """Return `document` as JSON bytes, with its checksum recomputed."""
    document = json.loads(
        json.dumps(document),
        parse_float=envelope.normalize_number,
        parse_int=envelope.normalize_number,
    )
    if isinstance(document.get("shots"), list):
        canonical_shots = map(envelope.encode_canonical_json, document["shots"])
        document["checksum"] = envelope.compute_checksum(document, canonical_shots)
    return json.dumps(document).encode()


def test_a_version_1_file_loads_completely_with_its_original_verdicts(path):
    game = pb.Game.load(FIXTURES / "match-v1.json")
    assert (game.score, game.rules.name, game.physics.collision_loss) == ((1, 0), "standard", 0)
    assert (game.history[0].rules.name, game.opponent) == ("arcade", "hard")
    assert (game.ball_in_hand, game.table[0]) == (True, (100, 100))
    assert [
        (turn.names[turn.player], turn.verdict.reason) for turn in game.history
    ] == VERSION_1_REASONS
    game.save(path)
    assert pb.Game.load(path).record == game.record
    for _ in range(7):
        game.undo()
    assert (game.table, game.groups[0]) == (LAST_BALL, "red")


@pytest.mark.parametrize(
    "edit_document",
    [
        lambda document: document["shots"][-1]["moved"].update({"0": [18.99999999999993, 300]}),
        lambda document: document["shots"][1]["moved"].update({"11": [18.99999999999993, 300]}),
        lambda document: document.update(opponent=2),
        lambda document: document["shots"][0].update(angle=1e16),
    ],
)
def test_a_version_1_file_with_edge_case_values_loads(edit_document):
    document = json.loads(FIXTURE_DATA[1])
    edit_document(document)
    # JavaScript writes 1e16 without an exponent.
    data = encode_with_checksum(document).replace(b"1e+16", b"10000000000000000")
    assert len(decode_match(data).history) == 7


def test_a_version_1_start_with_a_non_boolean_ball_in_hand_is_rejected():
    document = json.loads(FIXTURE_DATA[1])
    document["start"]["ball_in_hand"] = None
    with pytest.raises(pb.InvalidInputError, match="ball_in_hand must be True or False"):
        decode_match(encode_with_checksum(document))


def test_a_version_2_file_encodes_back_to_the_same_bytes():
    assert encode_match(pb.Game.load(FIXTURES / "match-v2.json")) == FIXTURE_DATA[2]


def test_two_threads_can_encode_one_game_concurrently(monkeypatch):
    game = pb.Game()
    game.restore(decode_match(FIXTURE_DATA[2]))
    encode_turn = match_format._encode_turn

    def encode_turn_after_another_save(*arguments):
        monkeypatch.setattr(match_format, "_encode_turn", encode_turn)
        with ThreadPoolExecutor(1) as executor:
            assert executor.submit(encode_match, game).result() == FIXTURE_DATA[2]
        return encode_turn(*arguments)

    monkeypatch.setattr(match_format, "_encode_turn", encode_turn_after_another_save)
    assert encode_match(game) == FIXTURE_DATA[2]


def test_a_version_2_file_loads_completely():
    record = decode_match(FIXTURE_DATA[2])
    assert [turn.physics.name for turn in record.history] == ["arcade", "cloth", "cloth"]
    assert [turn.names[1] for turn in record.history] == ["Player 2", "Zoë", "Zoë"]
    assert (record.rules.name, record.seed, record.position.score) == ("pro", 2**70, (1, 0))
    assert record.history[1].before.table not in (pb.Table.rack(), record.position.table)
    move = record.history[2].move
    assert (move.spin, move.call) == ((0.1, -0.3), (3, "top left"))


@pytest.mark.parametrize("rules", ["arcade", "standard", "pro", pb.Rules(legal_break=True)])
def test_every_state_of_a_match_round_trips_through_a_file(path, rules):
    game = pb.Game(rules, pb.Physics(0.018), seed=1)
    player = pb.Computer("hard", 2)
    game.shoot(0, 1)
    while sum(game.score) < 2:
        game.names = "You", f"Guest {len(game.history) // 5}"
        if game.winner is None:
            game.play(player(game))
        else:
            game.new_rack(pb.Physics(0.019))
        if len(game.history) % 7 == 0:
            game.save(path)
            game.undo()
            if 0 in game.table:
                game.shoot(33, 9)
        assert game.save(path) is None
        loaded_game = pb.Game.load(path)
        assert loaded_game.record == game.record
    assert loaded_game.history[3].shot == game.history[3].shot
    assert [file.name for file in path.parent.glob("[!.]*")] == ["match.json"]


def test_edge_case_values_round_trip_through_a_file(path):
    table = pb.Table({0: (19, 600), 3: (19, 200), 8: (900, 400)})
    game = pb.Game(physics=pb.Physics(collision_loss=1), table=table, seed=2**100)
    game.names = "[[[[[[[[[[[[[[[[[[[[[[\\", '"\ud800{{{{{{{{{{{{{{{{{{{{{{{{{'
    game.shoot(270, 20)
    game.shoot(1e16, 1e-300)
    game.place(19 - 9e-7, 19)
    game.save(path)
    path.write_bytes(path.read_bytes().replace(b"1e+16", b"10000000000000000"))
    assert pb.Game.load(path).record == game.record


def test_loading_neither_simulates_nor_judges(monkeypatch):
    document = json.loads(FIXTURE_DATA[2])
    document["verdicts"][0]["reason"] = "An older referee said so."
    monkeypatch.setattr(pb.Physics, "run_engine", None)
    monkeypatch.setattr(pb.Physics, "record_trajectory", None)
    assert (
        decode_match(encode_with_checksum(document)).history[0].verdict.reason
        == "An older referee said so."
    )


def test_a_missing_rule_flag_has_its_default():
    document = json.loads(FIXTURE_DATA[2])
    del document["rules"]["call_shots"]
    expected = copy.replace(pb.Rules.preset("pro"), call_shots=False)
    assert decode_match(encode_with_checksum(document)).rules == expected


def test_a_missing_physics_constant_has_its_default():
    entry = {"name": "cloth", "rolling": 0.003}
    assert serializers.decode_physics(entry) == pb.Cloth(rolling=0.003)


@pytest.mark.parametrize("field", dataclasses.fields(pb.Rules), ids=lambda field: field.name)
def test_each_rule_flag_round_trips(field):
    rules = pb.Rules(**{field.name: not field.default})
    assert serializers.decode_rules(serializers.encode_rules(rules)) == rules


@pytest.mark.parametrize("default_model", [pb.Physics(), pb.Cloth()], ids=["arcade", "cloth"])
def test_each_physics_constant_round_trips(default_model):
    for field in dataclasses.fields(default_model):
        value = getattr(default_model, field.name) * 0.9
        model = copy.replace(default_model, **{field.name: value})
        assert model != default_model
        assert serializers.decode_physics(serializers.encode_physics(model)) == model


@pytest.mark.parametrize(
    ("version", "get_entry"),
    [
        (1, lambda document: document["rules"]),
        (1, lambda document: document["physics"]),
        (2, lambda document: document["rules"]),
        (2, lambda document: document["position"]["physics"]),
    ],
)
def test_an_unknown_flag_or_physics_constant_is_rejected(version, get_entry):
    document = json.loads(FIXTURE_DATA[version])
    get_entry(document)["jump_shots"] = True
    with pytest.raises(pb.InvalidInputError, match="the key 'jump_shots' is unknown"):
        decode_match(encode_with_checksum(document))


@pytest.mark.parametrize(
    ("entry", "expected_message"),
    [
        ({"kitchen": True}, '"kitchen" without "ball_in_hand"'),
        ({"winner": 0, "ball_in_hand": True}, 'both "winner" and "ball_in_hand"'),
        ({"table": {"0": [100, 100]}}, "neither ball 8"),
        ({"table": {"8": [100, 100]}}, "neither ball 0"),
    ],
)
def test_an_unreachable_position_is_rejected(entry, expected_message):
    with pytest.raises(pb.InvalidInputError, match=expected_message):
        serializers.decode_position(entry)


def test_a_change_of_rules_is_stored_once():
    game = pb.Game()
    for _ in range(50):
        game.play(pb.Move(90, 0.1, game.legal_spot()))
    initial_size = len(encode_match(game))
    game.rules = "casual"
    for _ in range(50):
        game.play(pb.Move(90, 0.1, game.legal_spot()))
    assert sum("rules" in shot for shot in json.loads(encode_match(game))["shots"]) == 1
    assert len(encode_match(game)) < 2 * initial_size


@pytest.mark.parametrize("version", FIXTURE_DATA)
@pytest.mark.parametrize(
    "rewrite_text",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: json.dumps(json.loads(text), indent="\t", sort_keys=True).encode(),
        lambda text: json.dumps(json.loads(text, parse_int=float), ensure_ascii=False).encode(),
    ],
)
def test_a_file_that_an_editor_reformatted_loads(version, rewrite_text):
    assert decode_match(rewrite_text(FIXTURE_DATA[version].decode())) == decode_match(
        FIXTURE_DATA[version]
    )


def set_every_power(data, power):
    """Return the match in `data` with every shot's power replaced, and a valid checksum."""
    document = json.loads(data)
    for entry in document["shots"]:
        entry["power"] = power
    return encode_with_checksum(document)


@pytest.mark.parametrize("version", FIXTURE_DATA)
@pytest.mark.parametrize(
    ("cause", "corrupt_data"),
    {
        "empty": lambda data: b"",
        "cut short": lambda data: data[:-40],
        "not a saved poolbook match": lambda data: b'{"cells": []}',
        "not a saved poolbook match .not valid JSON": lambda data: b"\x89PNG\xff",
        "not valid JSON": lambda data: b'["]", ' * 1_000_000,
        "version 9., newer": lambda data: data.replace(b'"version": ', b'"version": 9'),
        "10 MB": lambda data: data + b" " * 10_000_000,
        "edited .* checksum": lambda data: data.replace(b"270", b"271", 1),
        "'shots' is missing": lambda data: data.replace(b'"shots"', b'"shot"'),
        "shot 1 .* at most 65": lambda data: set_every_power(data, 99),
    }.items(),
)
def test_an_invalid_file_raises_its_cause_and_is_not_changed(path, version, cause, corrupt_data):
    invalid_data = corrupt_data(FIXTURE_DATA[version])
    path.write_bytes(invalid_data)
    for access_file in (pb.Game.load, pb.Game().save):
        with pytest.raises(pb.InvalidInputError, match=f"match.json.*{cause}"):
            access_file(path)
    assert path.read_bytes() == invalid_data


def test_a_match_over_the_size_limit_is_not_saved(path, monkeypatch):
    game = pb.Game.load(FIXTURES / "match-v1.json")
    monkeypatch.setattr(envelope, "MAX_BYTES", 1000)
    with pytest.raises(pb.InvalidInputError, match="over the limit"):
        game.save(path)
    assert not path.exists()


def assert_loads_or_raises_invalid_input(data):
    game = pb.Game()
    try:
        game.restore(decode_match(data))
    except pb.InvalidInputError as error:
        assert str(error).startswith(("it ", "its ", "shot "))
    else:
        assert_legal_position(game)
        assert decode_match(encode_match(game)).position == game.position


def iterate_json_entries(container):
    """Yield (container, key or index) for every value nested in a JSON list or object."""
    keys = range(len(container)) if isinstance(container, list) else container
    for key in keys:
        yield container, key
        if isinstance(container[key], (list, dict)):
            yield from iterate_json_entries(container[key])


JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 17)
    | st.integers()
    | st.floats()
    | st.text(max_size=3),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.sampled_from("018x"), values),
    max_leaves=4,
)
VALID_FILES = st.sampled_from([*FIXTURE_DATA.values()])


@settings(max_examples=800)
@given(VALID_FILES, st.data(), JSON_VALUES, st.booleans())
def test_fuzzed_values_load_or_raise_invalid_input(file_data, data, value, is_deletion):
    document = json.loads(file_data)
    entries = list(iterate_json_entries(document))
    container, key = entries[data.draw(st.integers(0, len(entries) - 1))]
    if is_deletion:
        del container[key]
    else:
        container[key] = value
    # Without a new checksum, every edit would be rejected before any value was decoded.
    assert_loads_or_raises_invalid_input(encode_with_checksum(document))


@settings(max_examples=300)
@given(VALID_FILES, st.integers(0, 4000), st.integers(0, 30), st.binary(max_size=4))
def test_fuzzed_bytes_load_or_raise_invalid_input(data, offset, length, replacement):
    assert_loads_or_raises_invalid_input(data[:offset] + replacement + data[offset + length :])
