"""Seeded measurements of whether drill advice, review notes and hints are correct.

They parse no text: they apply each correction as it is rounded, and replay the shot. Benchmarks use
larger counts and other seeds than tests.
"""

import copy
import math
from collections import defaultdict
from itertools import count, cycle, islice
from typing import NamedTuple

import numpy as np

import poolbook as pb
from poolbook.game.corrections import find_adjustment
from poolbook.players.aim_estimation import estimate_aim_error, estimate_planning_aim_error
from poolbook.players.hint import hint
from poolbook.players.noise import add_noise
from poolbook.players.review_notes import review_shot
from poolbook.players.shot_analysis import (
    find_scoring_pot,
    format_pot,
    get_pots,
    is_direct_pot,
    predict_verdict,
)
from poolbook.rules import PRESETS
from poolbook.table import CUE
from tests.support.players import (
    SEED,
    choose_scripted_move,
    find_pot_windows,
    make_noisy_factory,
    play_level_racks,
)

INJECTED_KINDS = "aim", "pace", "choice"

# The standard deviations that a hint assumes for a human player.
HUMAN_POWER_ERROR = 0.1  # a fraction of the power
HUMAN_SPIN_ERROR = 0.04  # ball radii
# The standard deviations of the scripted beginner: degrees, and a fraction of the power.
BEGINNER_ERRORS = 1.5, 0.25
# The `aim_error` arguments that `generate_reviewed_hints` uses, besides the player's own estimate.
HINT_AIM_ERRORS = None, 0.2, 1.0, 3.0


class Detection(NamedTuple):
    """The kind of an injected mistake, and its kind in `Review.worst`, or None if it is absent."""

    injected_kind: str
    reported_kind: str | None


class CalibrationBin(NamedTuple):
    """The mean `Hint.odds` and the actual success rate, for hints with similar odds."""

    sample_count: int
    predicted_rate: float
    actual_rate: float


class ReviewedMiss(NamedTuple):
    """Whether a note names the intended pot, and whether it suggests that pot as a "choice"."""

    is_pot_named: bool
    is_false_choice: bool


def simulate_drill_move(drill, move):
    return pb.simulate(drill.table, move.angle, move.power, drill.physics, spin=move.spin)


def is_drill_advice_passing(drill, attempt):
    """Return whether the failed `attempt` passes with the changes that `Drill.fault` displays."""
    adjustment = drill._find_adjustment(attempt)
    if adjustment is None:
        return False
    fault = drill.fault(simulate_drill_move(drill, attempt))
    assert fault.endswith(f": {adjustment.format_advice(attempt)}.")
    assert all(float(f"{value:g}") == value for value in adjustment if value is not None)
    return drill.passed(simulate_drill_move(drill, adjustment.apply_to(attempt)))


def measure_drill_advice(attempt_count, seed=SEED):
    """Return, for each failed drill attempt, whether it passes with the drill's advice applied."""
    rng = np.random.default_rng(seed)
    passed_flags = []
    for drill in cycle(pb.DRILLS.values()):
        aim_error = rng.choice([1, 3, 40])
        spin_error = 0.2 if drill.physics.max_spin else 0
        attempt = add_noise(drill.solution, drill.physics, rng, aim_error, 0.4, spin_error)
        if not drill.passed(simulate_drill_move(drill, attempt)):
            passed_flags.append(is_drill_advice_passing(drill, attempt))
        if len(passed_flags) == attempt_count:
            break
    return passed_flags


def find_displayed_move(game, note):
    """Return the played move with the rounded changes in `note.text`, or None if it has none."""
    turn = game.history[note.shot]
    adjustment = find_adjustment(
        turn.move, note.better, turn.physics, lambda move: move.angle == note.better.angle
    )
    if adjustment is None or not (
        adjustment.format_errors(turn.move) in note.text
        or adjustment.format_advice(turn.move) in note.text
    ):
        return None
    return copy.replace(adjustment.apply_to(turn.move), call=note.better.call)


def assert_note_is_correct(game, note):
    """Assert that `note` names its player, and that `note.better` does what its kind states."""
    turn = game.history[note.shot]
    assert note.text.endswith(".")
    assert turn.names[turn.player] in note.text
    assert ("lost the rack" in note.text) == (turn.verdict.winner == 1 - turn.player), note
    if note.better is None:
        assert note.kind in ("good", "foul")
        return
    game_before = game.at(note.shot)
    assert not predict_verdict(game_before, note.better).foul, note
    if note.kind == "choice":
        assert note.pot is None or find_scoring_pot(game_before, note.better) != note.pot, note
    if note.kind in ("aim", "pace", "position"):
        assert format_pot(turn.rules, note.pot) in note.text, note
        assert note.pot in get_pots(game_before.position.shot(note.better)), note
    if note.kind == "position":
        assert predict_verdict(game_before, find_displayed_move(game, note)).potted, note


def measure_review_advice(miss_count, physics, seed=SEED):
    """Return, for at least `miss_count` reviewed misses, whether the note's advice makes a pot.

    The racks cycle through the rule presets, and every note is checked for correctness.
    """
    potted_flags = []
    for index, rules in enumerate(cycle(PRESETS)):
        [game] = play_level_racks("novice", "club", 1, physics, rules, seed + index)
        for note in pb.review(game).notes:
            assert_note_is_correct(game, note)
            if note.kind in ("aim", "pace"):
                is_placed_elsewhere = note.better.place != game.history[note.shot].move.place
                move = note.better if is_placed_elsewhere else find_displayed_move(game, note)
                potted_flags.append(predict_verdict(game.at(note.shot), move).potted > 0)
        if len(potted_flags) >= miss_count:
            break
    return potted_flags


def estimate_shooter_aim_error(game):
    return estimate_planning_aim_error(game, game.player, game.names[game.player])


def review_move(game, move):
    """Return the note that `pb.review` gives for `move`, without reviewing the earlier shots."""
    clone = game.copy()
    clone.play(move)
    return review_shot(clone, len(game.history), estimate_shooter_aim_error(game))


def generate_beginner_turns(physics, seed):
    """Yield (game, intended move, played move) for a scripted beginner, under each preset."""
    rng = np.random.default_rng(seed)
    for rack, rules in zip(count(), cycle(PRESETS)):
        game = pb.Game(rules, physics, seed=seed + rack)
        while game.winner is None:
            intended_move = choose_scripted_move(game)
            played_move = add_noise(intended_move, game.physics, rng, *BEGINNER_ERRORS)
            yield game.copy(), intended_move, played_move
            game.play(played_move)


def generate_reviewed_misses(physics, seed):
    """Yield a ReviewedMiss for each pot that the scripted beginner intends and does not score."""
    for game, intended_move, played_move in generate_beginner_turns(physics, seed):
        if game.position.is_break or predict_verdict(game, played_move).potted:
            continue
        if not is_direct_pot(game.position.shot(intended_move)):
            continue
        if pot := find_scoring_pot(game, intended_move):
            note = review_move(game, played_move)
            yield ReviewedMiss(
                note.pot == pot and format_pot(game.rules, pot) in note.text,
                note.kind == "choice" and find_scoring_pot(game, note.better) == pot,
            )


def generate_reviewed_hints(physics, seed):
    """Yield (game, hint, note) for a hint that is played exactly, in each position of a novice."""
    for rack, rules in zip(count(), cycle(PRESETS)):
        [finished_game] = play_level_racks("novice", "novice", 1, physics, rules, seed + rack)
        for shot_index, turn in enumerate(finished_game.history):
            game = finished_game.at(shot_index)
            if shot_index and not turn.before.is_break:
                # The cue ball is not yet placed when a player with ball in hand asks for a hint.
                position = finished_game.history[shot_index - 1].next_position
                game.restore(game.record._replace(position=position))
            aim_errors = estimate_shooter_aim_error(game), HINT_AIM_ERRORS[shot_index // 2 % 4]
            suggestion = hint(game, aim_errors[shot_index % 2])
            yield game, suggestion, review_move(game, suggestion.move)


def has_direct_pot(game, ball):
    windows = find_pot_windows(game, None, [ball])
    return any(is_direct_pot(game.position.shot(window.move)) for window in windows)


def make_faulty_moves(game, move, kind, rng):
    """Return variants of the potting `move` that contain a mistake of `kind`."""
    if kind == "aim":
        return [
            copy.replace(move, angle=move.angle + offset * rng.choice([-1, 1]))
            for offset in (1.5, 3)
        ]
    if kind == "pace":
        return [copy.replace(move, power=move.power * factor) for factor in (0.5, 0.3, 0.2)]
    # A "choice" mistake is aimed at the center of another target that has no direct pot.
    cue_x, cue_y = game.table[CUE]
    original_ball = game.position.shot(move).first_contact
    moves = []
    for ball in sorted(set(game.targets) - {original_ball}):
        if not has_direct_pot(game, ball):
            x, y = game.table[ball]
            moves.append(pb.Move(math.degrees(math.atan2(y - cue_y, x - cue_x)), move.power))
    # If `original_ball` obstructs the line, the move is the original shot with an aim error.
    return [move for move in moves if game.position.shot(move).first_contact != original_ball]


def find_faulty_move(game, kind, rng):
    """Return (shot index, move) that turns a random pot of `game` into a miss, or None."""
    for shot_index in rng.permutation(range(1, len(game.history))).tolist():
        turn = game.history[shot_index]
        if turn.verdict.potted:
            game_before = game.at(shot_index)
            pot = find_scoring_pot(game_before, turn.move)
            for move in make_faulty_moves(game_before, turn.move, kind, rng):
                # A move that still makes `pot`, but with a foul, is no miss.
                is_pot_made = pot in get_pots(game_before.position.shot(move))
                if not is_pot_made and not predict_verdict(game_before, move).potted:
                    return shot_index, move
    return None


def measure_mistake_detection(mistake_count, physics):
    """Inject one mistake into each of `mistake_count` master-level racks, and review them.

    Return a list of Detections, and the kinds of all notes on the unmodified racks.
    """
    rng = np.random.default_rng(SEED)
    master = pb.Computer("master", SEED)
    detections = []
    unmodified_kinds = []
    for original_game in play_level_racks("master", "master", 3 * mistake_count, physics):
        unmodified_kinds += [note.kind for note in pb.review(original_game).notes]
        kind = INJECTED_KINDS[len(detections) % len(INJECTED_KINDS)]
        if injection := find_faulty_move(original_game, kind, rng):
            shot_index, faulty_move = injection
            game = original_game.at(shot_index)
            player = game.player
            game.play(faulty_move)
            while game.winner is None:
                game.play(master(game))
            kind_by_shot = {note.shot: note.kind for note in pb.review(game).worst(player)}
            detections.append(Detection(kind, kind_by_shot.get(shot_index)))
        if len(detections) == mistake_count:
            break
    return detections, unmodified_kinds


def sample_positions(position_count, physics):
    """Return games at every second shot of racks between the club and novice levels."""
    positions = (
        game.at(shot_index)
        for game in play_level_racks("club", "novice", position_count, physics)
        for shot_index in range(1, len(game.history), 2)
    )
    return list(islice(positions, position_count))


def sample_hint_results(game, suggestion, aim_error, play_count, rng):
    """Yield whether each noisy execution of a hint is legal and makes the pot that it names."""
    pot = find_scoring_pot(game, suggestion.move)
    errors = aim_error, HUMAN_POWER_ERROR, HUMAN_SPIN_ERROR
    for _ in range(play_count):
        clone = game.copy()
        is_legal = not clone.play(add_noise(suggestion.move, game.physics, rng, *errors)).foul
        outcome = clone.history[-1].outcome
        pots = zip(outcome.pocketed, outcome.pockets, strict=True)
        yield is_legal and (pot is None or pot in pots)


def measure_odds_calibration(position_count, physics, aim_error, play_count=50):
    """Return a CalibrationBin for each interval of 0.1 that contains some hint's odds."""
    rng = np.random.default_rng(SEED)
    samples_by_bin = defaultdict(list)
    for game in sample_positions(position_count, physics):
        suggestion = hint(game, aim_error)
        bin_index = min(int(suggestion.odds * 10), 9)
        for is_success in sample_hint_results(game, suggestion, aim_error, play_count, rng):
            samples_by_bin[bin_index].append((suggestion.odds, is_success))
    return [
        CalibrationBin(len(samples), *np.mean(samples, axis=0))
        for _, samples in sorted(samples_by_bin.items())
    ]


def measure_estimated_aim_error(true_aim_error, physics, player=choose_scripted_move, seed=SEED):
    """Return the aim error estimated from 200 shots of `player` with `true_aim_error` added."""
    game = pb.Game(physics=physics)
    make_player = make_noisy_factory(player, true_aim_error, HUMAN_POWER_ERROR)
    noisy_player = make_player(np.random.default_rng(seed))
    while sum(turn.player == 0 for turn in game.history) < 200:
        if game.winner is None:
            game.play(noisy_player(game))
        else:
            game.new_rack()
    return estimate_aim_error(game, 0, game.names[0])
