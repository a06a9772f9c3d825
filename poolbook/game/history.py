"""Immutable records of one shot, and of a whole match."""

from dataclasses import dataclass, field
from typing import NamedTuple

from .. import validation
from ..errors import UserFunctionError
from ..physics import Model, Shot, simulate_with_trajectory
from ..rules import Outcome, Rules, Verdict
from ..rules.messages import VerdictMessage, build_verdict_message
from ..rules.outcome import Evidence
from ..rules.ruling import Ruling
from ..table import Table
from ..user_function import UserFunction, get_function_name
from .move import Move
from .position import Position

# The display names of players 0 and 1.
type Names = tuple[str, str]

# The value of `Game.names` in a new game.
DEFAULT_NAMES = "Player 1", "Player 2"


def validate_names(names: object) -> Names:
    """Return `names` as a tuple, or raise TypeError if it is not a sequence of two strings."""
    match names:
        case [str(first_name), str(second_name)]:
            return first_name, second_name
    raise validation.make_type_error("names", 'two strings, such as ("Red", "Blue")', names)


def validate_opponent_name(name: object) -> str | None:
    """Return `name`, or raise TypeError if it is neither a string nor None."""
    return None if name is None else validation.validate_instance("opponent", name, str, '"easy"')


def simulate_for_display(position: Position, move: Move, rules: Rules) -> Shot:
    """Simulate `move` from `position` with its trajectory. The most recent results are cached."""
    return simulate_with_trajectory(
        position.table, move.angle, move.power, position.physics, move.spin, rules.numbered
    )


@dataclass(frozen=True)
class Turn:
    """An immutable entry of `Game.history`: one shot, as it was played and judged.

    Attributes
    ----------
    before : Position
        The position at the start of the shot, with a cue ball in hand already placed.
    move : Move
        The move. With ball in hand, its `place` is always set.
    rules : Rules
        The rules at the time of the shot.
    names : (str, str)
        The names of players 0 and 1 at the time of the shot.
    outcome : Outcome
        The shot's `first_contact`, `pocketed`, `pockets` and `cushioned`, as in `Shot`.
    after : Table
        The balls where they stopped, before the verdict re-spotted or removed any.
    verdict : Verdict
        The decision, with any ruling applied.
    ruling : Ruling or None
        The house rule's ruling, or None if the referee's own verdict stood.
    recorded_shot : Shot or None
        The value of `shot` if the physics has a user's function, since another run might differ.

    Examples
    --------
    >>> game = pb.Game()
    >>> verdict = game.shoot(0, 65)
    >>> turn = game.history[-1]
    >>> turn.player, turn.move.power, turn.shot.first_contact
    (0, 65.0, 1)
    """

    before: Position
    move: Move
    rules: Rules
    names: Names
    outcome: Outcome
    after: Table
    verdict: Verdict
    ruling: Ruling | None = None
    recorded_shot: Shot | None = field(default=None, compare=False)

    @property
    def player(self) -> int:
        """The shooter, 0 or 1."""
        return self.before.player

    @property
    def physics(self) -> Model:
        """The `Physics` or `Cloth` that the shot was played with."""
        return self.before.physics

    @property
    def shot(self) -> Shot:
        """The `Shot`, with its events and frames. It is simulated again unless it is cached."""
        return self.recorded_shot or simulate_for_display(self.before, self.move, self.rules)

    @property
    def next_position(self) -> Position:
        """The position after the verdict is applied. After a weak break, it has the fixed rack."""
        return self.before.apply_verdict(self.after, self.verdict)

    @property
    def message(self) -> VerdictMessage:
        """The parts of the verdict's sentence, derived from the verdict and the outcome.

        ``turn.message.format_sentence(shooter, opponent)`` returns the sentence with those names.
        """
        situation = self.before.situation
        message = build_verdict_message(self.verdict, self.rules, situation, self.evidence)
        return message.with_ruling(self.ruling.reason) if self.ruling else message

    @property
    def evidence(self) -> Evidence:
        """The part of `outcome` and of the call that the referee used."""
        is_call_required = self.before.situation.must_call(self.rules)
        return self.outcome.to_evidence(self.move.call if is_call_required else None)

    def __repr__(self) -> str:
        stroke = f"{self.move.angle:.2f}°, power {self.move.power:.1f}"
        return f"<Turn of player {self.player} at {stroke}: {self.verdict.reason}>"


class Record(NamedTuple):
    """The complete state of a game.

    Attributes
    ----------
    start : Position or None
        The first position, or None if the match began with a break.
    history : tuple of Turn
        Every shot, oldest first.
    position : Position
        The current position.
    rules : Rules
        The current rules.
    names : (str, str)
        The current names of players 0 and 1.
    opponent : str or None
        The value of `Game.opponent`.
    seed : int or None
        The seed for shuffled racks.
    house_rule : callable or None
        The value of `Game.house_rule`.
    """

    start: Position | None
    history: tuple[Turn, ...]
    position: Position
    rules: Rules
    names: Names = DEFAULT_NAMES
    opponent: str | None = None
    seed: int | None = None
    house_rule: UserFunction | None = None

    @property
    def user_functions(self) -> tuple[UserFunction, ...]:
        """The functions of the current physics, and then the house rule if there is one."""
        functions = self.position.physics.user_functions
        return functions if self.house_rule is None else (*functions, self.house_rule)

    def find_function_name(self) -> str | None:
        """Return the name of a user's function on which any part of the match depends, or None."""
        start = self.start or self.position
        if functions := self.user_functions or start.physics.user_functions:
            return get_function_name(functions[0])
        for turn in self.history:
            if turn.recorded_shot:
                return get_function_name(turn.physics.user_functions[0])
            if turn.ruling:
                return "house_rule"
        return None

    def is_cause_of(self, error: BaseException) -> bool:
        """Return whether `error` is a failure of one of `user_functions`."""
        function_ids = set(map(id, self.user_functions))
        return isinstance(error, UserFunctionError) and error.function_id in function_ids

    @property
    def play_state(self) -> object:
        """A value that changes when play advances. It excludes `names`, `opponent` and `seed`."""
        return self.start, self.history, self.position, self.rules

    def is_continuation_of(self, earlier: Record) -> bool:
        """Return whether `earlier` has the same start, and its history is a prefix of this one."""
        if self.start != earlier.start or len(self.history) < len(earlier.history):
            return False
        return all(
            turn is earlier_turn
            or (turn.move == earlier_turn.move and turn.before == earlier_turn.before)
            for turn, earlier_turn in zip(self.history, earlier.history, strict=False)
        )

    @property
    def is_blank(self) -> bool:
        """Whether the match has no shots and no custom start position."""
        return not self.history and self.start is None
