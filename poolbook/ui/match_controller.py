"""The controller of a match: its game, opponent and file, shared by all views of that match."""

import asyncio
import atexit
from collections import deque
from collections.abc import Callable
from pathlib import Path
from weakref import WeakKeyDictionary, WeakSet

from ..errors import InvalidInputError
from ..game import DEFAULT_NAMES, Game, Names, Player, Position, Record
from ..players.computer import DEFAULT_LEVEL, LEVELS, Computer, get_player_name
from ..rules.messages import SECOND_PERSON_NAME
from ..storage import match_file
from ..storage.envelope import validate_size
from ..storage.match_format import decode_match
from .event_loop import LoopBinding, find_running_loop
from .file_sync import FileSynchronizer
from .internal_errors import logger
from .undo_history import get_undo_history

FILE_POLL_INTERVAL = 1  # seconds between checks of the match file

# The opponent keys that are not level names. `Game.opponent` stores a key in the match file.
HUMAN_OPPONENT = "human"
CUSTOM_OPPONENT = "custom"

_REMOTE_VIEW = object()  # represents a view in another kernel

# The controller of each file that has a view, or whose last save failed.
_controllers_by_path: dict[Path, MatchController] = {}

# The view of each game that was last opened or used. Only that view plays the opponent's moves.
# Rerunning a cell leaves its old view alive, and otherwise the opponent would move once per view.
_active_views: WeakKeyDictionary[Game, object] = WeakKeyDictionary()


def find_controller(path: Path) -> MatchController | None:
    """Return the controller that already saves to `path` in this process, or None."""
    return _controllers_by_path.get(path)


@atexit.register
def _save_matches_at_exit() -> None:
    for controller in list(_controllers_by_path.values()):
        controller.save_at_exit()


class MatchController:
    """Notifies views of each change to a game, and saves the game to its file.

    The game may be changed from any thread. Once the controller has a view, its own state changes
    only on the event loop of `loop_binding`.

    Attributes
    ----------
    game : Game
        The current match. Opening another match replaces this object.
    path : Path or None
        The match file, if there is one.
    opponent : callable or None
        The player that moves for player 1, or None if that is a person.
    custom_opponent : callable or None
        The user's own player, which stays in the opponent menu after another is selected.
    replaced_games : list of Game
        Earlier matches of this controller that are not in any file, oldest first.
    file_messages : list of str
        Messages about the file, which views display until a person next shoots.
    loop_binding : LoopBinding
        The event loop of this controller and its views.
    """

    def __init__(self, game: Game, path: Path | None) -> None:
        self.game = game
        self.path = path
        self.replaced_games: list[Game] = []
        self.custom_opponent: Player | None = None
        self.opponent = self._make_opponent(game.opponent)
        self.file_messages: list[str] = []
        self.loop_binding = LoopBinding()
        # The value of `game.opponent` for `opponent`. A level can substitute for `CUSTOM_OPPONENT`.
        self._saved_opponent_key = game.opponent or self.opponent_key
        self._view_callbacks: dict[object, Callable[[], None]] = {}
        self._suspended_views: WeakSet[object] = WeakSet()
        self._unsubscribe: Callable[[], None] | None = None
        self._synchronizer = FileSynchronizer(path, self.add_message) if path else None
        self._polling_loop: asyncio.AbstractEventLoop | None = None
        self._undo_history = get_undo_history(game)
        # The game's observer appends to this queue on any thread, and the event loop empties it.
        self._unpublished_records: deque[Record] = deque()

    # Views

    def add_view(self, view: object, on_change: Callable[[], None]) -> None:
        """Call `on_change` after each change to the game, the opponent or the file messages."""
        if self._unsubscribe is None:
            self._undo_history.track_change(self.game.record, self.is_computer_turn)
            self._unsubscribe = self.game.watch(self._on_game_change)
        self._view_callbacks[view] = on_change
        if self.path:
            _controllers_by_path[self.path] = self
            self._start_polling()

    def suspend_view(self, view: object) -> None:
        """Stop notifying `view`, but keep saving the game until `view` is garbage-collected."""
        if self.path:
            self._suspended_views.add(view)
        self._unregister_view(view)

    def remove_view(self, view: object) -> None:
        """Stop notifying `view`, and save any unsaved change."""
        self._suspended_views.discard(view)
        self._unregister_view(view)

    def _unregister_view(self, view: object) -> None:
        self._view_callbacks.pop(view, None)
        if _active_views.get(self.game) is view:
            del _active_views[self.game]
        self.refresh_from_file()
        self._release_if_unused()

    def _release_if_unused(self) -> None:
        if self._view_callbacks or self._suspended_views:
            return
        if self._unsubscribe:
            self._unsubscribe()
            self._unsubscribe = None
        # After a failed save, the retries and the next view of this file need the unsaved match.
        if self.path and find_controller(self.path) is self and not self._is_retry_pending:
            del _controllers_by_path[self.path]

    def set_active_view(self, view: object) -> None:
        """Make `view` the one that plays the opponent's moves."""
        _active_views[self.game] = view
        self._store_opponent()

    def is_active_view(self, view: object) -> bool:
        """Return whether `view` may play the opponent's moves."""
        return _active_views.get(self.game, view) is view

    def publish_changes(self) -> None:
        """Notify every view, and then save. In this order, disk I/O does not delay an animation."""
        self._track_queued_changes()
        try:
            self._notify_views()
        finally:
            self._save_game()

    def _track_queued_changes(self) -> None:
        while self._unpublished_records:
            record = self._unpublished_records.popleft()
            self._undo_history.track_change(record, self.is_computer_turn)

    def _on_game_change(self) -> None:
        """Pass the game's new record from the thread that changed it to the event loop."""
        self._unpublished_records.append(self.game.record)
        self.loop_binding.run_on_loop(self._publish_queued_changes)

    def _publish_queued_changes(self) -> None:
        if self._unpublished_records:
            self.publish_changes()

    def _notify_views(self) -> None:
        # The newest view is notified first, because it is usually the visible one.
        for on_change in reversed(list(self._view_callbacks.values())):
            on_change()

    # The opponent

    def set_opponent(self, opponent: Player | None, keep_names: bool = False) -> None:
        """Set the opponent (None for a person). Another one is renamed, unless `keep_names`."""
        previous = self.opponent
        self.opponent = opponent
        self._saved_opponent_key = self.opponent_key
        if keep_names and self.game.opponent:
            self.game.opponent = self.opponent_key
        if opponent is not None and self.opponent_key == CUSTOM_OPPONENT:
            self.custom_opponent = opponent
            # All functions have the same key, so only their names distinguish them.
            is_same_function = previous and get_player_name(previous) == get_player_name(opponent)
            if self.game.opponent == CUSTOM_OPPONENT and not is_same_function:
                self.game.names = self._derive_names()
        self._store_opponent()

    def resume_saved_opponent(self) -> None:
        """Continue with the game's saved opponent, and report it if a level must substitute."""
        self._store_opponent()
        if self._saved_opponent_key == CUSTOM_OPPONENT != self.opponent_key:
            level_name = self.opponent_key.title()
            self.add_message(
                f"A function cannot be saved, so {level_name} stands in for your player."
            )

    def _load_opponent(self, record: Record) -> None:
        """Set the opponent to that of `record`, if it has one. The game is not changed."""
        self._saved_opponent_key = record.opponent or self.opponent_key
        self.opponent = self._make_opponent(self._saved_opponent_key)

    def _store_opponent(self) -> None:
        # Each assignment rewrites the game's record, which could race with another thread's shot.
        if self.game.opponent != self._saved_opponent_key:
            self.game.names = self.names
            self.game.opponent = self._saved_opponent_key

    def select_opponent(self, opponent_key: str) -> None:
        """Set the opponent by its key, and publish the change."""
        self.set_opponent(self._make_opponent(opponent_key))
        self.publish_changes()

    def _make_opponent(self, opponent_key: str | None) -> Player | None:
        if opponent_key == HUMAN_OPPONENT:
            return None
        if opponent_key == CUSTOM_OPPONENT and self.custom_opponent:
            return self.custom_opponent
        return Computer(opponent_key if opponent_key in LEVELS else DEFAULT_LEVEL)

    @property
    def opponent_key(self) -> str:
        """The opponent's level name, `HUMAN_OPPONENT` or `CUSTOM_OPPONENT`."""
        if self.opponent is None:
            return HUMAN_OPPONENT
        if type(self.opponent) is Computer:
            return get_player_name(self.opponent)
        return CUSTOM_OPPONENT

    @property
    def names(self) -> Names:
        """The game's names, unless it has none of its own or they are for another opponent."""
        game = self.game
        is_named_by_user = game.opponent is None and game.names != DEFAULT_NAMES
        if is_named_by_user or game.opponent == self._saved_opponent_key:
            return game.names
        return self._derive_names()

    def _derive_names(self) -> Names:
        """Return the names for a match against `opponent`. Player 0 keeps a name of their own."""
        if self.opponent is None:
            names = DEFAULT_NAMES
        elif self.opponent_key == CUSTOM_OPPONENT:
            names = SECOND_PERSON_NAME, get_player_name(self.opponent)
        else:
            names = SECOND_PERSON_NAME, self.opponent_key.title()
        first_name = self.game.names[0]
        is_placeholder = first_name in (SECOND_PERSON_NAME, DEFAULT_NAMES[0])
        return names if is_placeholder else (first_name, names[1])

    def is_computer_turn(self, position: Position) -> bool:
        """Return whether `opponent`, rather than a person, is to move in `position`."""
        return position.player == 1 and position.winner is None and self.opponent is not None

    # Undo and Redo

    def find_undo_record(self) -> Record | None:
        """Return the record that Undo restores, or None if there is nothing to undo."""
        return self._undo_history.find_undo_record(self.game.record, self.is_computer_turn)

    def find_redo_record(self) -> Record | None:
        """Return the record that Redo restores, or None if there is nothing to redo."""
        return self._undo_history.find_redo_record(self.game.record)

    def restore_record(self, record: Record) -> None:
        """Restore the history and position of `record`, but keep the current rules and opponent."""
        restored = self.game.copy()
        restored.restore(record)
        restored.rules = self.game.rules  # The setter adapts a break position to these rules.
        self.game.restore(
            self.game.record._replace(history=restored.history, position=restored.position)
        )

    # The match file

    @property
    def save_error_message(self) -> str:
        """Why the match file does not contain the game, or "" if it does or there is no file."""
        return self._synchronizer.error_message if self._synchronizer else ""

    @property
    def _is_retry_pending(self) -> bool:
        return self._synchronizer is not None and self._synchronizer.is_retry_pending

    @property
    def has_match_to_resume(self) -> bool:
        """Whether the game is in the match file, or will be after a failed save is retried."""
        if self._is_retry_pending and not self.game.record.is_blank:
            return True
        return self.saved_file_name is not None

    @property
    def saved_file_name(self) -> str | None:
        """The name of the match file, if it exists and the last save succeeded."""
        if self.path and self.path.exists() and not self.save_error_message:
            return self.path.name
        return None

    def add_message(self, message: str) -> None:
        """Append `message` to `file_messages`, unless it is already there."""
        if message not in self.file_messages:
            self.file_messages.append(message)

    def refresh_from_file(self) -> None:
        """Save a queued change, retry a failed save, or load a file that another process changed.

        If none of these applies, the cost is one `stat` call.
        """
        self._publish_queued_changes()
        if self._synchronizer and self._synchronizer.is_sync_needed():
            self._save_game()

    def _start_polling(self) -> None:
        loop = find_running_loop()
        if loop and loop is not self._polling_loop:
            self._polling_loop = loop
            loop.call_later(FILE_POLL_INTERVAL, self._poll_file, loop)

    def _poll_file(self, loop: asyncio.AbstractEventLoop) -> None:
        if self.path and find_controller(self.path) is self:
            loop.call_later(FILE_POLL_INTERVAL, self._poll_file, loop)
            self.refresh_from_file()
            self._release_if_unused()
        else:
            self._polling_loop = None

    def _save_game(self) -> None:
        """Save the game, or load the match file if it is newer."""
        synchronizer = self._synchronizer
        if synchronizer is None:
            return
        previous_messages = [*self.file_messages, self.save_error_message]
        if newer_snapshot := synchronizer.sync_game(self.game, self.replaced_games):
            _active_views[self.game] = _REMOTE_VIEW
            self._load_opponent(newer_snapshot.record)
            match_file.apply_snapshot(self.game, synchronizer.path, newer_snapshot)
        if previous_messages != [*self.file_messages, self.save_error_message]:
            self._notify_views()

    def save_at_exit(self) -> None:
        """Make a last attempt at a failed or queued save, and log a warning if that fails too."""
        if self._synchronizer and (self._is_retry_pending or self._unpublished_records):
            self._synchronizer.sync_game(self.game, self.replaced_games)
            if self._is_retry_pending and self.save_error_message:
                logger.warning("The latest changes to %s were not saved.", self.path)

    # Replacing the game

    def replace_game(self, game: Game, back_up: bool = True) -> None:
        """Continue with `game`. If `back_up` is true, keep the old game in `replaced_games`."""
        old_game = self.game
        self._track_queued_changes()
        is_redundant = all(
            record.is_blank or game.record.is_continuation_of(record)
            for record in self._undo_history.find_longest_records(old_game.record)
        )
        loses_functions = old_game.record.user_functions not in ((), game.record.user_functions)
        if back_up and (loses_functions or not is_redundant):
            self.replaced_games.append(old_game)
        if old_game in _active_views:
            _active_views[game] = _active_views.pop(old_game)
        if self._unsubscribe:
            self._unsubscribe()
            self._unsubscribe = game.watch(self._on_game_change)
        self.game = game
        self._load_opponent(game.record)
        self._undo_history = get_undo_history(game)
        self._undo_history.track_change(game.record, self.is_computer_turn)

    def open_upload(self, file_name: str, size: int, data: bytes) -> None:
        """Continue with an uploaded match of `size` bytes. `data` is empty if it is too large."""
        game = Game()
        try:
            validate_size(size)
            game.restore(decode_match(data))
        except InvalidInputError as error:
            raise InvalidInputError(f"Cannot open {file_name}: {error}.") from None
        self.file_messages = [f"Opened {file_name}."]
        if self.game.record.user_functions:
            self.add_message("It does not use your functions. Previous match brings them back.")
        self.replace_game(game)
        self.resume_saved_opponent()
        self.publish_changes()

    def restore_replaced_game(self) -> None:
        """Continue with the oldest of `replaced_games`, and append the current game to them."""
        self.file_messages.clear()
        self.replace_game(self.replaced_games.pop(0))
        self.resume_saved_opponent()
        self.publish_changes()
