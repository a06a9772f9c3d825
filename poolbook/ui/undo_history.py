"""The records that the Undo and Redo buttons restore, in a match and in practice."""

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ..game import Game, Position, Record, Turn

# Returns whether the computer, rather than a person, is to move in a position.
type TurnPredicate = Callable[[Position], bool]


class _StepKey(NamedTuple):
    """Identifies an undo step: a shot or a new rack. Placing the cue ball is not a step."""

    shot_count: int
    rack: int
    last_event: Turn | Position | None  # the last shot, or the start position if there is none

    @classmethod
    def from_record(cls, record: Record) -> _StepKey:
        last_event = record.history[-1] if record.history else record.start
        return cls(len(record.history), record.position.rack, last_event)

    def is_before(self, later: _StepKey) -> bool:
        return (self.shot_count, self.rack) < (later.shot_count, later.rack)


class UndoHistory:
    """The records of one game that cannot be derived from its shot history.

    An undo never replaces a Redo that has other shots, and only a person's shot discards one. A
    computer's shot does not, because the computer breaks a new rack without any user action.
    """

    def __init__(self, record: Record) -> None:
        self._latest_record = record
        # The record before each undo, by the step to which that undo returned.
        self._redo_records: dict[_StepKey, Record] = {}
        # The record before each new rack, by the step of that new rack.
        self._records_before_new_rack: dict[_StepKey, Record] = {}

    def track_change(self, record: Record, is_computer_turn: TurnPredicate) -> None:
        """Update the stored records for the game's change to `record`."""
        previous = self._latest_record
        self._latest_record = record
        step = _StepKey.from_record(record)
        previous_step = _StepKey.from_record(previous)
        if not previous.is_continuation_of(record):
            if self._has_new_human_shot(previous, record, is_computer_turn):
                self._discard_played_over_records(record)
        elif step.is_before(previous_step):
            if previous.is_continuation_of(self._redo_records.get(step, previous)):
                self._redo_records[step] = previous
        elif step.rack > previous_step.rack:
            self._records_before_new_rack[step] = previous

    def _has_new_human_shot(
        self, previous: Record, record: Record, is_computer_turn: TurnPredicate
    ) -> bool:
        """Return whether `record` results neither from a Redo nor from the computer's shots."""
        redo_record = self.find_redo_record(previous)
        if redo_record and redo_record.is_continuation_of(record):
            return False
        if not record.is_continuation_of(previous):
            return True
        new_turns = record.history[len(previous.history) :]
        return not all(is_computer_turn(turn.before) for turn in new_turns)

    def _discard_played_over_records(self, record: Record) -> None:
        self._redo_records = {
            step: redo_record
            for step, redo_record in self._redo_records.items()
            if redo_record.is_continuation_of(record)
        }

    def find_undo_record(self, record: Record, is_computer_turn: TurnPredicate) -> Record | None:
        """Return the record before the last new rack or human shot in `record`, or None."""
        while (step := _StepKey.from_record(record)) not in self._records_before_new_rack:
            previous = _derive_previous_record(record)
            if previous is None or not is_computer_turn(previous.position):
                return previous
            record = previous
        return self._records_before_new_rack[step]

    def find_redo_record(self, record: Record) -> Record | None:
        """Return the record from which an undo led to `record`, or None."""
        return self._redo_records.get(_StepKey.from_record(record))

    def find_longest_records(self, record: Record) -> list[Record]:
        """Return the fewest records that contain every shot of `record` and of any Redo."""
        candidates = record, *self._redo_records.values()
        longest_records: list[Record] = []
        for candidate in sorted(candidates, key=lambda candidate: -len(candidate.history)):
            if not any(longer.is_continuation_of(candidate) for longer in longest_records):
                longest_records.append(candidate)
        return longest_records


_undo_histories: WeakKeyDictionary[Game, UndoHistory] = WeakKeyDictionary()


def get_undo_history(game: Game) -> UndoHistory:
    """Return the undo history of `game`, which outlives any one table that displays it."""
    return _undo_histories.setdefault(game, UndoHistory(game.record))


class PracticeUndoStack:
    """The records of a practice, in which every edit of the balls is a step too.

    As in a match, only a shot discards undone shots: undoing an edit makes them the Redo again.
    """

    def __init__(self, record: Record) -> None:
        self._records = [record]
        self._index = 0  # the index of the current record
        # The undone records that an edit displaced, by the index of the record before that edit.
        self._displaced_records: dict[int, list[Record]] = {}

    @property
    def can_undo(self) -> bool:
        """Whether there is a record before the current one."""
        return self._index > 0

    @property
    def can_redo(self) -> bool:
        """Whether there is a record after the current one."""
        return self._index < len(self._records) - 1

    def track_change(self, record: Record) -> None:
        """Push `record`, unless it is the current one."""
        current = self._records[self._index]
        if record == current:
            return
        undone_records = self._records[self._index + 1 :]
        if not current.is_continuation_of(record):
            self._displaced_records.clear()
        elif not all(map(current.is_continuation_of, undone_records)):
            self._displaced_records[self._index] = undone_records
        self._index += 1
        self._records[self._index :] = [record]

    def undo_step(self) -> Record:
        """Make the previous record current, and return it."""
        self._index -= 1
        if displaced_records := self._displaced_records.pop(self._index, None):
            self._records[self._index + 1 :] = displaced_records
        return self._records[self._index]

    def redo_step(self) -> Record:
        """Make the next record current, and return it."""
        self._index += 1
        return self._records[self._index]


def _derive_previous_record(record: Record) -> Record | None:
    """Return `record` without its last new rack or shot, or None if it has neither."""
    history = record.history
    position_after_last_shot = history[-1].next_position if history else record.start
    if position_after_last_shot and position_after_last_shot.rack != record.position.rack:
        return record._replace(position=position_after_last_shot)
    if not history:
        return None
    last_turn = history[-1]
    return record._replace(history=history[:-1], position=last_turn.before, rules=last_turn.rules)
