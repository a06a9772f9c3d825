"""The entry points that open a playable table."""

import enum
from collections.abc import Callable, Mapping
from pathlib import Path

from .. import validation
from ..errors import InvalidInputError
from ..game import FilePath, Game, HouseRule, Move, Player
from ..game.drill import Drill
from ..game.practice import Practice
from ..physics import Model, PhysicsChoice, Shot, validate_physics
from ..players.computer import DEFAULT_LEVEL, validate_player
from ..rules import Rules, validate_rules
from ..storage import atomic_file
from ..storage.match_file import (
    UnreadableMatchError,
    apply_snapshot,
    get_last_snapshot,
    is_damaged_match,
    read_snapshot,
    register_unsaved_file,
)
from ..storage.serializers import UnsavableFunctionError, validate_savable
from ..table import CUE, Table
from ..walkthrough import Walkthrough, WalkthroughStep
from .match_controller import MatchController, find_controller
from .state.navigator import Navigator
from .view import TableView

# The requested values of the Game attributes "rules" and "physics", by attribute name.
type GameSettings = dict[str, Rules | Model]


class Default(enum.Enum):
    """The sentinel for an omitted `opponent`, for which None is a valid value."""

    OPPONENT = f"the saved opponent, or {DEFAULT_LEVEL}"

    def __repr__(self) -> str:
        return f"<{self.value}>"


def play(
    game: Game | Table | Shot | Drill | Walkthrough | None = None,
    *,
    opponent: str | Player | Default | None = Default.OPPONENT,
    rules: str | Rules | None = None,
    physics: PhysicsChoice = None,
    file: FilePath | None = None,
    house_rule: HouseRule | None = None,
) -> TableView:
    """Display a playable pool table in the current JupyterLab cell.

    The call returns immediately, and the table responds whenever no cell is running. In a plain
    script nothing is displayed, and the opponent does not move.

    Parameters
    ----------
    game : Game, Table, Shot, Drill or Walkthrough, optional
        A `Game` is played in place: a shot on the table changes it, and a shot from code is
        animated on the table. A `Table` opens practice on those balls, and a `Shot` opens practice
        with its stroke set up. A `Drill` or a `Walkthrough` opens at its start. The default is the
        match in `file`, or a new match.
    opponent : str, callable or None, optional
        Who plays as player 1: the name of a `Computer` level such as "easy" or "master", a
        function from a `Game` to a `Move`, or None for a second person at the same screen. A
        function runs on a background thread and receives a copy of the game. The default is the
        opponent saved with the match, or "novice". The match keeps its players' names, unless this
        is a different level or function from the one that it was played against.
    rules : str or Rules, optional
        The rules of a new match: "arcade" (the default), "casual", "standard", "pro", or a
        `Rules` object. A match that is resumed from `file` keeps its saved rules.
    physics : {"arcade", "cloth"}, Physics or Cloth, optional
        The physics of a new match, or of practice on a `Table` or a `Shot`. The default is the
        shot's own, or "arcade", which has no spin. A match that is resumed from `file` keeps its
        saved physics.
    file : str or path-like, optional
        A JSON file to which the match is saved after every change. If it exists, its match is
        resumed. If it is damaged, the table says why and starts a new match, whose first save keeps
        the file as a numbered backup. A failed save is reported on the table and retried. Practice
        and drills are never saved.
    house_rule : callable, optional
        The house rule of a new match, as for `Game`. A match that has one, or whose physics has a
        function, cannot be saved or downloaded.

    Returns
    -------
    TableView
        The table, with the members `game`, `practice`, `aim`, `power`, `widget` and `close`.

    Raises
    ------
    ValueError
        If a level, rule preset or physics name is unknown; if `rules`, `physics` or `house_rule`
        differs from that of `game`; if `file` is another kind of document, has a newer format
        version, or holds a different match than `game`; or if `file` is passed for a match that
        has a function.
    TypeError
        If an argument has the wrong type.
    OSError
        If `file` exists but cannot be read.

    Examples
    --------
    Play against the computer, and save the match:

    >>> view = pb.play(opponent="easy", rules="casual", file="match.json")
    >>> verdict = view.game.shoot(angle=0, power=65)
    >>> view.close()
    >>> len(pb.Game.load("match.json").history)
    1

    Practice a position, with the stroke set from code:

    >>> view = pb.play(pb.Table({0: (693, 300), 3: (693, 100)}), physics="cloth")
    >>> view.aim.value = 270
    >>> view.power.value = 20
    >>> view.close()
    """
    if house_rule is not None and not isinstance(game, Game | None):
        raise InvalidInputError(
            "house_rule= applies to a match: pass Game(table=..., house_rule=...) as the game, or "
            "as the start of a walkthrough's step"
        )
    open_activity = _make_activity_opener(game, rules, physics)
    if not isinstance(game, Game):
        game = None
    if opponent is not None and opponent is not Default.OPPONENT:
        opponent = validate_player("opponent", opponent)
    settings = _validate_settings(rules, physics)
    if game is None:
        requested_game = Game("arcade" if rules is None else rules, physics, house_rule=house_rule)
    else:
        _validate_game_has_settings(game, settings | {"house_rule": house_rule})
        requested_game = game
        settings = {"rules": game.rules, "physics": game.physics}

    if file is not None:
        _validate_game_for_file(requested_game)
    path = None if file is None else atomic_file.validate_path(file)
    controller = _resume_match(path, requested_game, game is not None) if path else None
    is_new_match = controller is None
    if controller is None:
        controller = _start_match(path, requested_game)
    _report_overridden_settings(controller, settings)
    if opponent is Default.OPPONENT:
        controller.resume_saved_opponent()
    else:
        controller.set_opponent(opponent, keep_names=opponent is None)
    if path and is_new_match:
        register_unsaved_file(controller.game, path)
    controller.publish_changes()
    return TableView(controller, open_activity)


def watch_game(game: Game) -> TableView:
    """Display a table that replays the history of `game`, shot by shot."""
    return TableView(MatchController(game, None), lambda navigator: navigator.open_for_spectator())


def _make_activity_opener(
    start: object, rules: str | Rules | None, physics: PhysicsChoice
) -> Callable[[Navigator], None]:
    """Return a function that opens the first activity for `start`, the first argument of `play`."""
    numbered = rules is not None and validate_rules(rules).numbered
    match start:
        case Game() | None:
            practice = None
        case Table():
            practice = Practice(start, physics, numbered)
        case Drill():
            if physics is not None and validate_physics(physics) != start.physics:
                raise InvalidInputError(f"this drill uses {start.physics!r}: leave out physics=")
            practice = Practice(start)
        case Shot():
            if CUE not in start.before:
                raise InvalidInputError(
                    "the shot's table has no cue ball (ball 0): pass shot.before"
                )
            physics = start.physics if physics is None else physics
            shot_practice = Practice(start.before, physics, numbered or start.numbered)
            move = Move(start.angle, start.power, spin=start.spin)
            return lambda navigator: navigator.open_shot(shot_practice, move)
        case Walkthrough():
            if rules is not None or physics is not None:
                raise InvalidInputError(
                    "each step of a walkthrough has its own rules and physics: "
                    "leave out rules= and physics="
                )
            return lambda navigator: navigator.open_walkthrough(start)
        case WalkthroughStep():
            raise TypeError("game is one step: pass Walkthrough(title, [step])")
        case _:
            expected = (
                'a Game, a Table, a Shot, a Walkthrough or a Drill such as DRILLS["Cut"] '
                '(name a level with opponent="easy")'
            )
            raise validation.make_type_error("game", expected, start)
    return lambda navigator: navigator.open_for_play(practice)


def _validate_settings(rules: str | Rules | None, physics: PhysicsChoice) -> GameSettings:
    settings: GameSettings = {}
    if rules is not None:
        settings["rules"] = validate_rules(rules)
    if physics is not None:
        settings["physics"] = validate_physics(physics)
    return settings


def _validate_game_for_file(game: Game) -> None:
    try:
        validate_savable(game.record)
    except UnsavableFunctionError as error:
        raise InvalidInputError(f"{error}: leave out file=") from None


def _validate_game_has_settings(game: Game, settings: Mapping[str, object]) -> None:
    for name, requested in settings.items():
        actual = getattr(game, name)
        if requested not in (None, actual):
            raise InvalidInputError(
                f"game.{name} is {actual!r}, not {requested!r}: leave out {name}= to continue "
                "this game, or pass a new one"
            )


def _report_overridden_settings(controller: MatchController, settings: GameSettings) -> None:
    """Add a message for each requested setting that the saved match overrides."""
    for name, requested in settings.items():
        actual = getattr(controller.game, name)
        if requested != actual:
            description = "its own" if actual.name == requested.name else actual.name
            controller.add_message(
                f"The saved match has {description} {name}, and goes on that way."
            )


def _start_match(path: Path | None, game: Game) -> MatchController:
    """Return a controller for `game`. It is the existing controller of `path`, if there is one."""
    if path and (controller := find_controller(path)):
        controller.replace_game(game)
        return controller
    return MatchController(game, path)


def _resume_match(
    path: Path, requested_game: Game, is_callers_game: bool
) -> MatchController | None:
    """Return the controller of the match in `path`, or None if there is no match to resume."""
    if controller := find_controller(path):
        controller.refresh_from_file()
        if not controller.has_match_to_resume:
            return None
    elif saved_game := _load_saved_game(path, requested_game):
        controller = MatchController(saved_game, path)
    else:
        return None
    if is_callers_game and requested_game is not controller.game:
        _attach_callers_game(requested_game, controller, path)
    return controller


def _load_saved_game(path: Path, requested_game: Game) -> Game | None:
    """Return the match in `path`, or None if the file is missing or damaged."""
    try:
        snapshot = read_snapshot(path, get_last_snapshot(requested_game, path))
    except UnreadableMatchError as error:
        if is_damaged_match(path):
            return None  # The table reports the cause.
        # A save must not displace an intact document, such as a notebook that is named by mistake.
        raise InvalidInputError(
            f"{error}. The file is unchanged. To play, choose another name, such as "
            f'file="new-{path.stem}.json"'
        ) from None
    if snapshot is None:
        return None
    saved_game = Game()
    apply_snapshot(saved_game, path, snapshot)
    return saved_game


def _attach_callers_game(game: Game, controller: MatchController, path: Path) -> None:
    """Make `game` the controller's game. If the saved match is ahead, update `game` to it."""
    local = game.record
    saved = controller.game.record
    last_read = get_last_snapshot(game, path)
    is_up_to_date = last_read is not None and saved.play_state == last_read.record.play_state
    if not is_up_to_date and saved.is_continuation_of(local):
        game.restore(saved)
    elif not (is_up_to_date or local.is_continuation_of(saved) or saved.is_blank):
        raise InvalidInputError(
            f"{path.name} holds a different match: omit the game argument to resume that match, "
            "or choose another file name"
        )
    controller.replace_game(game, back_up=not is_up_to_date)
