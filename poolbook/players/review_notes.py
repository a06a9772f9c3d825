"""The analysis of one shot for a review, by comparison with simulated alternatives."""

import copy
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..game import Game, Move
from ..game.corrections import Adjustment, StrokeParameter, compute_aim_change, find_adjustment
from ..rules import Call
from .advisor import POT_BONUS, Advisor, MoveEvaluation, is_hinted_move
from .attempt_search import AIM_SIGMA, MAX_ORDINARY_AIM_CHANGE, AttemptSearch
from .evaluation import PASSED_TURN_VALUES, WIN_VALUE
from .planner import rank_moves_for_pot
from .pot_geometry import compute_pot_probabilities, to_complex
from .review_text import NoteFormatter
from .shot_analysis import (
    classify_pot,
    find_scoring_pot,
    get_pots,
    is_foul_or_loss,
    predict_verdict,
)

type NoteKind = Literal["aim", "pace", "choice", "position", "call", "foul", "good"]

# Values and costs are on the scale of `evaluation.py`, approximately a probability of winning.
MIN_MISTAKE_COST = 0.12  # a smaller cost is not reported, except for a foul
MIN_POSITION_GAIN = 0.13  # the gain in value required of another stroke for the same pot
MIN_SAFETY_GAIN = 0.15  # the gain in value required of a suggested safety

# The success probability required of a suggested pot, and its gain over the attempted pot's.
MIN_SUGGESTED_POT_PROBABILITY = 0.35
MIN_POT_PROBABILITY_GAIN = 0.25
MIN_EXPECTED_POT_PROBABILITY = 0.12  # to miss a less probable pot is no error of aim or pace


@dataclass(frozen=True)
class Note:
    """A review's assessment of one shot.

    Attributes
    ----------
    shot : int
        Index of the shot in `game.history`, which is one less than the number on screen.
    kind : str
        The type of mistake. If several apply, it is the one with the highest cost.

        - "aim", "pace": the attempted pot was missed. If both the angle and the power were wrong,
          `text` gives both, and this is the one that mattered more.
        - "choice": another pot was much more probable, or a safety was much better.
        - "position": a pot, where another stroke leaves a much easier next shot.
        - "call": a pot that did not count, because it was not called.
        - "foul": a foul that none of those explains.
        - "good": no mistake. A break, and a hint that is played exactly, are always "good".
    text : str
        The explanation, which names the player. A change of aim, power or spin in it gives `better`
        exactly as it is rounded.
    better : Move or None
        A legal move that did better in simulation, to be played on `game.at(shot)`. It is None for
        a "good" shot, and for a foul where no legal move was found.
    cost : float
        Approximately the probability of winning the rack that the mistake lost. It is 0 for a
        "good" shot.
    pot : (int, str) or None
        The ball and pocket that the shot attempted: the call, or else the pot that it made, or else
        the one nearest to its line. It is None for a break, a safety, and a miss that is near no
        plausible pot.
    """

    shot: int
    kind: NoteKind
    text: str
    better: Move | None = None
    cost: float = 0
    pot: Call | None = None


def review_shot(game: Game, shot_index: int, aim_error: float) -> Note:
    """Return the note for `game.history[shot_index]`, for a player with `aim_error` degrees."""
    turn = game.history[shot_index]
    game_before = game.at(shot_index)
    # Each predicted verdict copies the history, which would slow the review of a long match.
    if game.house_rule is None:  # only a house rule reads it
        game_before.restore(game_before.record._replace(history=()))
    formatter = NoteFormatter(game_before, turn)
    verdict = predict_verdict(game_before, turn.move)
    # A saved turn keeps its result even if this version's physics or referee gives another. Advice
    # would then describe a shot that did not happen.
    is_reproducible = (verdict.foul, verdict.potted) == (turn.verdict.foul, turn.verdict.potted)
    if turn.before.is_break or not is_reproducible:
        return Note(shot_index, "good", formatter.format_result(None))
    if is_hinted_move(game_before, turn.move):
        pot = find_scoring_pot(game_before, turn.move)
        return Note(shot_index, "good", formatter.format_result(pot), pot=pot)

    analyzer = _ShotAnalyzer(game_before, shot_index, turn.move, aim_error, formatter)
    if mistake := analyzer.find_mistake():
        return mistake
    pot = analyzer.attempted_pot
    return Note(shot_index, "good", formatter.format_result(pot), pot=pot)


class _ShotAnalyzer:
    """Compares `move` with the alternatives in the position of `game`."""

    def __init__(
        self, game: Game, shot_index: int, move: Move, aim_error: float, formatter: NoteFormatter
    ) -> None:
        self.game = game
        self.shot_index = shot_index
        self.move = move
        self.formatter = formatter
        self.advisor = Advisor(game, aim_error)
        self.search = AttemptSearch(game, move)
        self.played = self.advisor.evaluate_move(move)
        self.is_foul = is_foul_or_loss(game, move)
        self.must_call = game.position.situation.must_call(game.rules)
        self.call = move.call if self.must_call else None
        # The pots of the shooter's targets, whether or not they counted.
        shot = game.position.shot(move)
        self.actual_pots = [pot for pot in get_pots(shot) if pot[0] in game.targets]
        if self.must_call:
            # A move with no call is a declared safety, unless it pots a target.
            self.attempted_pot = self.call or next(iter(self.actual_pots), None)
        else:
            self.attempted_pot = self.played.pot or self.search.infer_pot()

    def find_mistake(self) -> Note | None:
        """Return the note for the costliest mistake, or None if the move was no mistake."""
        notes = self._analyze_pot(self.played.pot) if self.played.pot else self._analyze_miss()
        if mistakes := [note for note in notes if note and note.cost > MIN_MISTAKE_COST]:
            return max(mistakes, key=lambda note: note.cost)
        return self._make_foul_note() if self.is_foul else None

    def _analyze_pot(self, pot: Call) -> list[Note | None]:
        """Return the possible "position" and "choice" mistakes of a move that scored `pot`."""
        played = self.played
        if played.exact_value > WIN_VALUE + POT_BONUS - MIN_POSITION_GAIN:
            return []  # no move can gain MIN_POSITION_GAIN over this one
        notes: list[Note | None] = []
        if adjustment := self._plan_adjustment(pot):
            better = self._evaluate_adjustment(adjustment, pot)
            if better.expected_value - played.expected_value > MIN_POSITION_GAIN:
                cost = better.pot_probability * (better.exact_value - played.exact_value)
                text = self.formatter.format_position(pot, adjustment)
                notes.append(self._make_note("position", text, better, cost))
        # The search for another pot is slow, so it runs only if the played pot was improbable.
        if played.pot_probability < 1 - 2 * MIN_POT_PROBABILITY_GAIN:
            best = self.advisor.best
            if best.pot and best.expected_value - played.exact_value > MIN_MISTAKE_COST:
                notes.append(self._make_choice_note(played))
        return notes

    def _analyze_miss(self) -> list[Note | None]:
        """Return the possible mistakes of a move that did not score."""
        note, intended = self._analyze_attempt()
        if note and note.cost > MIN_MISTAKE_COST:
            is_pot_made = note.kind in ("call", "foul")
            if is_pot_made or not (
                self._has_possible_alternative(intended) or self._is_incidental_pot(intended)
            ):
                return [note]

        best = self.advisor.best
        if best.pot != self.attempted_pot and self._is_easier(best, intended):
            if self._is_possible_attempt(best):
                self.attempted_pot = best.pot
                note, intended = self._analyze_attempt()
            elif self._is_incidental_pot(intended):
                self.attempted_pot = None
                note, intended = self._analyze_attempt()
        if best.pot and best.pot == self.attempted_pot:
            # The hint makes this pot, so the miss costs at least what the hint gains.
            cost = best.expected_value - self.played.exact_value
            if not note or (self._is_incidental_pot(intended) and self._is_possible_attempt(best)):
                note = self._make_hinted_pot_note(best.pot, cost) or note
            return [note and copy.replace(note, cost=max(note.cost, cost))]
        return [note, self._make_choice_note(intended)]

    def _is_possible_attempt(self, best: MoveEvaluation) -> bool:
        """Return whether the move has no call and is near enough to have attempted `best.pot`."""
        return bool(best.pot and not self.call and self.search.is_nearby(best.pot, best.move))

    def _is_incidental_pot(self, intended: MoveEvaluation) -> bool:
        """Return whether the uncalled pot of `intended` may be near the played line by chance.

        On a crowded table many lines are near some indirect pot, so its limit is much lower.
        """
        if self.call or intended.pot is None:
            return False
        ball, _ = intended.pot
        is_indirect = classify_pot(self.game.position.shot(intended.move), ball)
        max_aim_change = AIM_SIGMA if is_indirect else MAX_ORDINARY_AIM_CHANGE
        return abs(compute_aim_change(self.move, intended.move)) > max_aim_change

    def _has_possible_alternative(self, intended: MoveEvaluation) -> bool:
        """Return whether a pot or a safety may be much better than `intended`.

        It uses only geometry, which saves the slow search for the hint.
        """
        if PASSED_TURN_VALUES.no_pot - intended.expected_value > MIN_SAFETY_GAIN:
            return True
        max_probability = 1.0
        if not self.game.ball_in_hand:
            max_probability = compute_pot_probabilities(
                to_complex(self.game.table.array)[None],
                list(self.game.targets),
                self.game.physics,
                self.advisor.config.aim_error,
            ).max()
        return max_probability > intended.pot_probability + MIN_POT_PROBABILITY_GAIN

    def _analyze_attempt(self) -> tuple[Note | None, MoveEvaluation]:
        """Return the note that corrects the attempted pot, if any, and the intended move."""
        pot = self.attempted_pot
        if pot is None:
            return None, self.played
        if pot in self.actual_pots:
            return self._make_call_note() or self._make_pot_with_foul_note(pot), self.played
        correction = self.search.find_correction(pot)
        if correction is None:
            return self._make_call_note(), self.played
        adjustment, main_parameter = correction
        better = self._evaluate_adjustment(adjustment, pot)
        if not self._makes_pot(better.move, pot):
            return None, self.played
        if better.pot_probability <= MIN_EXPECTED_POT_PROBABILITY and not self.is_foul:
            return self._make_call_note(), better
        kind: NoteKind = "pace" if main_parameter == StrokeParameter.POWER else "aim"
        text = self.formatter.format_miss(pot, adjustment, better.move)
        cost = better.baseline_value - self.played.exact_value
        return self._make_note(kind, text, better, cost), better

    def _set_call(self, move: Move, pot: Call) -> Move:
        return copy.replace(move, call=pot) if self.must_call else move

    def _evaluate_adjustment(self, adjustment: Adjustment, pot: Call) -> MoveEvaluation:
        return self.advisor.evaluate_move(self._set_call(adjustment.apply_to(self.move), pot))

    def _makes_pot(self, move: Move, pot: Call) -> bool:
        """Return whether `move`, with any call that `pot` needs, scores and makes `pot`."""
        move = self._set_call(move, pot)
        is_scoring = find_scoring_pot(self.game, move) is not None
        return is_scoring and pot in get_pots(self.game.position.shot(move))

    def _find_adjustment(self, target_move: Move, pot: Call) -> Adjustment | None:
        """Return the rounded changes from the played move to `target_move` that make `pot`."""
        adjustment = find_adjustment(
            self.move, target_move, self.game.physics, lambda move: self._makes_pot(move, pot)
        )
        return None if adjustment == Adjustment() else adjustment

    def _plan_adjustment(self, pot: Call) -> Adjustment | None:
        """Return the changes that give the planner's best stroke for `pot` as a direct pot."""
        rng = np.random.default_rng(0)
        ranked_moves = rank_moves_for_pot(self.game, pot, self.advisor.config, rng)
        adjustments = (self._find_adjustment(move, pot) for _, move in ranked_moves)
        return next(filter(None, adjustments), None)

    def _make_call_note(self) -> Note | None:
        """Return a note if the same stroke scores with another call."""
        for pot in self.actual_pots if self.must_call else ():
            if self._makes_pot(self.move, pot):
                better = self._evaluate_adjustment(Adjustment(), pot)
                text = self.formatter.format_wrong_call(better, pot)
                cost = better.exact_value - self.played.exact_value
                return self._make_note("foul" if self.is_foul else "call", text, better, cost)
        return None

    def _make_pot_with_foul_note(self, pot: Call) -> Note | None:
        """Return a note if another stroke makes `pot` without the foul."""
        # The planner can change the spin, but its line ignores the other balls.
        correction = self.search.find_correction(pot)
        adjustments = correction and correction.adjustment, self._plan_adjustment(pot)
        evaluations = {
            adjustment: self._evaluate_adjustment(adjustment, pot)
            for adjustment in adjustments
            if adjustment and self._makes_pot(adjustment.apply_to(self.move), pot)
        }
        if not evaluations:
            return None
        adjustment, better = max(evaluations.items(), key=lambda item: item[1].expected_value)
        text = self.formatter.format_pot_with_foul(pot, adjustment)
        return self._make_note(
            "foul", text, better, better.baseline_value - self.played.exact_value
        )

    def _make_hinted_pot_note(self, pot: Call, cost: float) -> Note | None:
        """Return a note on an attempt at the hint's `pot`, corrected to the hint's line."""
        best = self.advisor.best
        if best.move.place != self.move.place:
            return self._make_note(
                "aim", self.formatter.format_placement(pot, best.move), best, cost
            )
        # The played power and spin are reported as errors only if the hint's angle is not enough.
        target_moves = copy.replace(self.move, angle=best.move.angle), best.move
        adjustments = (self._find_adjustment(move, pot) for move in target_moves)
        adjustment = next(filter(None, adjustments), None)
        if adjustment is None:
            return None
        better = self._evaluate_adjustment(adjustment, pot)
        text = self.formatter.format_miss(pot, adjustment, better.move)
        return self._make_note("aim" if adjustment.aim_change else "pace", text, better, cost)

    @staticmethod
    def _is_easier(best: MoveEvaluation, intended: MoveEvaluation) -> bool:
        return best.pot_probability > max(
            intended.pot_probability + MIN_POT_PROBABILITY_GAIN, MIN_SUGGESTED_POT_PROBABILITY
        )

    def _make_choice_note(self, intended: MoveEvaluation) -> Note | None:
        """Return a note if the hint is a much more probable pot or a much better safety."""
        best = self.advisor.best
        cost = best.expected_value - intended.expected_value
        if best.pot:
            if not self._is_easier(best, intended) or best.pot == self.attempted_pot:
                return None
            if self._is_possible_attempt(best):
                return None
        elif cost <= MIN_SAFETY_GAIN or self.is_foul or predict_verdict(self.game, best.move).foul:
            return None
        odds = self.advisor.estimate_odds(best.move, best.pot) if best.pot else 0
        text = self.formatter.format_choice(self.attempted_pot, best, odds)
        return self._make_note("choice", text, best, cost)

    def _make_foul_note(self) -> Note:
        best = self.advisor.best
        if predict_verdict(self.game, best.move).foul:
            text = self.formatter.format_foul(None)
            return Note(self.shot_index, "foul", text, pot=self.attempted_pot)
        cost = max(best.expected_value - self.played.exact_value, 0)
        return self._make_note("foul", self.formatter.format_foul(best), best, cost)

    def _make_note(self, kind: NoteKind, text: str, better: MoveEvaluation, cost: float) -> Note:
        return Note(self.shot_index, kind, text, better.move, cost, self.attempted_pot)
