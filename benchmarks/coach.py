"""The accuracy and speed of advice. To run some parts: python -m benchmarks.coach odds speed"""

import copy
import statistics
import sys
from collections import Counter
from itertools import islice

import numpy as np

import poolbook as pb
from poolbook.physics import MODELS
from poolbook.players.hint import hint
from tests.support.advice_measurements import (
    generate_reviewed_hints,
    generate_reviewed_misses,
    measure_drill_advice,
    measure_estimated_aim_error,
    measure_mistake_detection,
    measure_odds_calibration,
    measure_review_advice,
    sample_positions,
)
from tests.support.players import SEED, choose_scripted_move, play_level_racks

from .timing import limit_threads, measure_cpu_time, print_result

TYPICAL_SHOT_COUNT = 35  # a review's duration is scaled to a rack of this length


def benchmark_advice(attempt_count=500):
    passed_flags = measure_drill_advice(attempt_count)
    print(f"drills passed with the advice: {np.mean(passed_flags):.1%} of {len(passed_flags)}")
    for physics in MODELS:
        potted_flags = measure_review_advice(attempt_count, physics)
        rate = f"{np.mean(potted_flags):.1%} of {len(potted_flags)}"
        print(f"{physics}: misses potted with the advice: {rate}")


def benchmark_hint_reviews(hint_count=500):
    for physics in MODELS:
        results = list(islice(generate_reviewed_hints(physics, SEED), hint_count))
        mistake_count = sum(note.kind != "good" for _, _, note in results)
        cases = {
            "with no pot": sum(note.pot is None for _, _, note in results),
            "breaks": sum(game.position.is_break for game, _, _ in results),
            "with ball in hand": sum(game.ball_in_hand for game, _, _ in results),
            "called": sum(bool(suggestion.move.call) for _, suggestion, _ in results),
        }
        max_length = max(len(suggestion.advice) for _, suggestion, _ in results)
        print(f"{physics}: hints reviewed as mistakes: {mistake_count} of {len(results)}; {cases}")
        print(f"  longest advice: {max_length} characters")


def benchmark_attempted_pots(miss_count=500):
    for physics in MODELS:
        misses = list(islice(generate_reviewed_misses(physics, SEED), miss_count))
        named_rate = np.mean([miss.is_pot_named for miss in misses])
        false_choice_count = sum(miss.is_false_choice for miss in misses)
        print(f"{physics}: misses that name the intended pot: {named_rate:.1%} of {len(misses)}")
        print(f"  misses that call it a better choice: {false_choice_count}")


def benchmark_mistake_detection(mistake_count=200):
    for physics in MODELS:
        detections, unmodified_kinds = measure_mistake_detection(mistake_count, physics)
        recall = np.mean([injected == reported for injected, reported in detections])
        counts = Counter(map(tuple, detections))
        print(f"{physics}: injected mistakes detected: {recall:.1%} of {len(detections)}; {counts}")
        false_positive_rate = 1 - unmodified_kinds.count("good") / len(unmodified_kinds)
        print(f"  unmodified shots reported as mistakes: {false_positive_rate:.1%}")


def benchmark_odds(position_count=60, play_count=1500):
    for physics in MODELS:
        for aim_error in 0.3, 0.6, 1.3:
            bins = measure_odds_calibration(position_count, physics, aim_error, play_count)
            max_error = max(abs(predicted - actual) for _, predicted, actual in bins)
            print(f"{physics}, {aim_error}°: maximum error of {len(bins)} bins: {max_error:.1%}")


def benchmark_aim_estimation():
    players = {
        "scripted": choose_scripted_move,
        "club": pb.Computer("club", SEED, aim_error=0, power_error=0),
    }
    for physics in MODELS:
        for aim_error in 0.6, 1.3:
            estimates = (
                f"{name} {measure_estimated_aim_error(aim_error, physics, player):.2f}°"
                for name, player in players.items()
            )
            print(f"{physics}, {aim_error}°: {', '.join(estimates)}")


def time_hints(position_count, physics):
    games = sample_positions(position_count, physics)
    for aim_error in None, 0.6:
        durations = [measure_cpu_time(hint, game, aim_error) for game in games]
        name = f"{physics}: a hint with aim_error={aim_error}"
        print_result(name, statistics.median(durations), f"worst {max(durations):.2f} s")


def time_reviews(rack_count, physics):
    durations = [
        TYPICAL_SHOT_COUNT * measure_cpu_time(pb.review, game) / len(game.history)
        for game in play_level_racks("novice", "novice", rack_count, physics)
    ]
    name = f"{physics}: a review, for {TYPICAL_SHOT_COUNT} shots"
    print_result(name, statistics.median(durations))


def make_long_match(game, shot_count):
    """Return a match of at least `shot_count` shots that repeats the one rack of `game`."""
    history = tuple(
        copy.replace(turn, before=copy.replace(turn.before, rack=rack))
        for rack in range(shot_count // len(game.history) + 1)
        for turn in game.history
    )
    match = game.copy()
    match.restore(game.record._replace(history=history))
    return match


def benchmark_long_match(shot_count=10_000, repeat_count=3):
    for physics in MODELS:
        [game] = play_level_racks("club", "club", 1, physics)
        matches = game, make_long_match(game, shot_count)
        with limit_threads(1):
            runs = [
                [measure_cpu_time(pb.review, match) for match in matches]
                for _ in range(repeat_count)
            ]
        for match, duration in zip(matches, np.min(runs, axis=0), strict=True):
            print_result(f"{physics}: one rack of a match of {len(match.history)} shots", duration)


def benchmark_speed(position_count=40, rack_count=4):
    with limit_threads(1):
        for physics in MODELS:
            time_hints(position_count, physics)
            time_reviews(rack_count, physics)


PARTS = {
    "advice": benchmark_advice,
    "hint_reviews": benchmark_hint_reviews,
    "attempted_pots": benchmark_attempted_pots,
    "mistakes": benchmark_mistake_detection,
    "odds": benchmark_odds,
    "aim_estimation": benchmark_aim_estimation,
    "speed": benchmark_speed,
    "long_match": benchmark_long_match,
}


def main(part_names=PARTS):
    for part_name in part_names:
        PARTS[part_name]()


if __name__ == "__main__":
    main(sys.argv[1:] or PARTS)
