"""The sentences of a review. Each names its player, and uses the past tense to suit any name."""

from ..game import Game, Move, Turn
from ..game.corrections import Adjustment
from ..rules import Call
from ..rules.messages import format_balls
from ..table import CUE
from .advisor import MoveEvaluation
from .hint import format_odds, format_safety, format_stroke
from .shot_analysis import classify_pot, format_pot, format_pot_types, predict_verdict


class NoteFormatter:
    """Formats the text of a note on `turn`, which was played in the position of `game`."""

    def __init__(self, game: Game, turn: Turn) -> None:
        self._game = game
        self._turn = turn
        self._name = turn.names[turn.player]

    def format_result(self, attempted_pot: Call | None) -> str:
        """Describe a shot for which there is no advice."""
        verdict = self._turn.verdict
        potted = format_balls(self._game.rules, set(self._turn.outcome.pocketed) - {CUE})
        if self._turn.before.is_break:
            predicate = f"broke, and potted {potted or 'nothing'}"
        elif verdict.potted == 1 and attempted_pot:
            predicate = f"potted {self._format_pot(attempted_pot)}"
        elif verdict.potted:
            predicate = f"potted {potted}"
        elif attempted_pot:
            predicate = f"missed {self._format_pot(attempted_pot)}, but nothing much better was on"
        elif potted:
            predicate = f"potted {potted}, which did not count"
        else:
            predicate = "potted nothing" if verdict.foul else "played a legal shot with no pot"
        if verdict.winner == self._turn.player:
            predicate += ", which won the rack"
        return self._format_sentence(predicate)

    def format_miss(self, pot: Call, adjustment: Adjustment, better: Move) -> str:
        """Describe an attempt at `pot` that `adjustment` turns into the move `better`."""
        errors = adjustment.format_errors(self._turn.move)
        pot_types = classify_pot(self._game.position.shot(better), pot[0])
        route = f" for {format_pot_types(pot_types)}" if pot_types else ""
        suffix = ". It also needed a call" if better.call and not self._turn.move.call else ""
        return self._format_sentence(
            f"went for {self._format_pot(pot)}, but {errors}{route}{suffix}"
        )

    def format_placement(self, pot: Call, better: Move) -> str:
        """Describe an attempt at `pot`, which `better` makes from another placement."""
        return self._format_sentence(
            f"went for {self._format_pot(pot)}, which was on{self._format_placement(better)}"
        )

    def format_choice(self, attempted_pot: Call | None, best: MoveEvaluation, odds: float) -> str:
        """Describe the better pot or safety `best`, which succeeds with probability `odds`."""
        if best.pot:
            option = self._format_pot(best.pot, best.move)
            suffix = f" ({format_odds(odds)})"
            predicate = f"could have gone for {option}"
            if attempted_pot:
                predicate = f"went for {self._format_pot(attempted_pot)}, but {option} was easier"
        else:
            suffix = ""
            predicate = f"had a better safety: hit {self._format_safety(best)}"
            if attempted_pot:
                predicate = (
                    f"went for {self._format_pot(attempted_pot)}, "
                    f"but a safety was better: hit {self._format_safety(best)}"
                )
        return self._format_sentence(f"{predicate}{self._format_placement(best.move)}{suffix}")

    def format_position(self, pot: Call, adjustment: Adjustment) -> str:
        """Describe a `pot` after which `adjustment` leaves an easier next shot."""
        advice = adjustment.format_advice(self._turn.move)
        return self._format_sentence(
            f"potted {self._format_pot(pot)}, but could have left an easier next shot: {advice}"
        )

    def format_wrong_call(self, better: MoveEvaluation, pot: Call) -> str:
        """Describe a shot that made `pot` without calling it. `better` differs only in its call."""
        call = self._turn.move.call
        called = self._format_pot(call) if call else "nothing"
        potted = self._format_pot(pot)
        if call and call[0] == pot[0]:
            potted = f"it in the {pot[1]}"
        is_win = predict_verdict(self._game, better.move).winner is not None
        result = "won" if is_win else "kept the turn"
        return self._format_sentence(
            f"called {called}, but potted {potted}. "
            f"With that call, the same shot would have {result}"
        )

    def format_pot_with_foul(self, pot: Call, adjustment: Adjustment) -> str:
        """Describe a foul that made `pot`, and that `adjustment` avoids."""
        advice = adjustment.format_advice(self._turn.move)
        return self._format_sentence(
            f"could have potted {self._format_pot(pot)} with no foul: {advice}"
        )

    def format_foul(self, best: MoveEvaluation | None) -> str:
        """Describe the legal alternative `best` to a foul, or that there was none."""
        if best is None:
            return self._format_sentence("had no legal shot in sight")
        if best.pot:
            pot_text = self._format_pot(best.pot, best.move)
            predicate = f"could have potted {pot_text}, {format_stroke(best.move)}"
        else:
            predicate = f"could have played safe by hitting {self._format_safety(best)}"
        return self._format_sentence(f"{predicate}{self._format_placement(best.move)}")

    def _format_sentence(self, predicate: str) -> str:
        """Return the player's name and `predicate`, after any ruling or foul, and its cost."""
        verdict = self._turn.verdict
        if self._turn.ruling:
            loss = " That lost the rack." if verdict.winner == 1 - self._turn.player else ""
            return f"{self._turn.message.cause}{loss} {self._name} {predicate}."
        if not verdict.foul:
            return f"{self._name} {predicate}."
        loss = "" if verdict.winner is None else ", which lost the rack"
        return f"{self._turn.message.cause}{loss}. {self._name} {predicate}."

    def _format_pot(self, pot: Call, move: Move | None = None) -> str:
        """Return the name of `pot`, with its type if `move` makes it indirectly."""
        text = format_pot(self._game.rules, pot)
        if move and (pot_types := classify_pot(self._game.position.shot(move), pot[0])):
            return f"{text} with {format_pot_types(pot_types)}"
        return text

    def _format_safety(self, safety: MoveEvaluation) -> str:
        return format_safety(self._game, safety.move)

    def _format_placement(self, better: Move) -> str:
        return "" if better.place == self._turn.move.place else " with the cue ball put elsewhere"
