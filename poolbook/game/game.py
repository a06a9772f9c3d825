"""A match between two players: turns, ball in hand, undo and the score."""

import copy
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from .. import validation
from ..errors import InvalidInputError
from ..physics import NO_SPIN, Model, PhysicsChoice, Shot, Shots, validate_physics
from ..rules import (
    Call,
    Outcome,
    Rules,
    Verdict,
    Verdicts,
    get_targets,
    judge_shot,
    judge_shots,
    validate_rules,
)
from ..rules.ruling import Ruling
from ..table import CUE, Point, Table
from .history import (
    Names,
    Record,
    Turn,
    simulate_for_display,
    validate_names,
    validate_opponent_name,
)
from .house_rule import apply_house_rule, validate_house_rule
from .move import Move, validate_call, validate_move
from .outcome_validation import validate_batch, validate_outcome
from .position import Position

# The largest seed of a game: an unsigned 128-bit integer.
MAX_SEED = 2**128 - 1

type FilePath = str | os.PathLike[str]
# A player function: it receives the game, and returns its next move.
type Player = Callable[[Game], Move]
# It receives the game before a shot, the shot and the referee's verdict.
type HouseRule = Callable[[Game, Shot, Verdict], Ruling | None]


class BaseGame(ABC):
    """The base class of `Game` and `Practice`. All game state is in the immutable `record`."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._observers: list[Callable[[], None]] = []

    def watch(self, observer: Callable[[], None]) -> Callable[[], None]:
        """Register a function to call after each change to the position, history or rules.

        Setting `Game.names` or `Game.opponent` does not call it. A copy of the game has no
        observers.

        Parameters
        ----------
        observer : callable
            Called with no arguments after each shot, placement, undo, new rack, change of rules
            and `restore`.

        Returns
        -------
        callable
            A function with no arguments that unregisters `observer`.

        Raises
        ------
        TypeError
            If `observer` is not callable.

        Examples
        --------
        >>> game = pb.Game()
        >>> unwatch = game.watch(lambda: print("shots:", len(game.history)))
        >>> verdict = game.shoot(0, 65)
        shots: 1
        >>> unwatch()
        """
        if not callable(observer):
            raise validation.make_type_error("observer", "a function with no arguments", observer)
        self._observers.append(observer)
        return lambda: self._observers.remove(observer)

    @property
    def record(self) -> Record:
        """The complete state as one immutable value, which `restore` accepts."""
        return self._record

    def restore(self, record: Record) -> None:
        """Replace the complete state, and notify the observers.

        Parameters
        ----------
        record : Record
            An earlier value of `record`, from this game or another.

        Raises
        ------
        TypeError
            If `record` is not a `Record`.
        """
        self._record = validation.validate_instance("record", record, Record, "game.record")
        for observer in tuple(self._observers):
            observer()

    def _update_record(self, **changes: Any) -> None:
        self.restore(self._record._replace(**changes))

    @property
    def history(self) -> tuple[Turn, ...]:
        """One `Turn` for each shot, oldest first, including those of earlier racks."""
        return self._record.history

    @property
    def position(self) -> Position:
        """The table, turn, groups and score as one immutable value."""
        return self._record.position

    @property
    def table(self) -> Table:
        """The balls on the table. After a foul, the cue ball is absent until it is placed."""
        return self.position.table

    @property
    def physics(self) -> Model:
        """The `Physics` or `Cloth` of this rack. Pass it to `simulate` and `simulate_many`."""
        return self.position.physics

    @property
    def rules(self) -> Rules:
        """The current `Rules`. Assign a `Rules` or a preset's name to change them for later shots.

        Changing `Rules.open_break` before the break also racks the balls again.
        """
        return self._record.rules

    @rules.setter
    def rules(self, rules: str | Rules) -> None:
        rules = validate_rules(rules)
        position = self.position
        if position.is_break and rules.open_break != self.rules.open_break:
            fixed_break = copy.replace(position.start_rack(position.rack), player=position.player)
            position = fixed_break.set_up_break(rules, self._record.seed)
        self._update_record(rules=rules, position=position)

    def place(self, x: float, y: float) -> None:
        """Place the cue ball when it is in hand. It can be placed again until the shot.

        Parameters
        ----------
        x, y : float
            The center in px from the bottom-left corner: x from 19 to 1367, and y from 19 to 692.
            It must be at least 38 px from every other center. If `kitchen` is True, x must be at
            most 356.

        Raises
        ------
        InvalidInputError
            If the rack is over, the cue ball is not in hand, or the point is not legal.
        """
        point = validation.validate_finite("x", x), validation.validate_finite("y", y)
        self._update_record(position=self.position.place_cue_ball(point))

    def shoot(
        self, angle: float, power: float, *, spin: Point = NO_SPIN, call: Call | None = None
    ) -> Verdict:
        """Play a shot from the cue ball's current point, and advance the game.

        Parameters
        ----------
        angle : float
            The direction in degrees, counterclockwise: 0 is right and 90 is up.
        power : float
            The cue ball's initial speed in px/frame, above 0 and at most 65.
        spin : (float, float), default (0, 0)
            The tip's offset (side, top) from the ball's center, in ball radii. Positive side is to
            the right. Positive top is follow, and negative top is draw. It needs cloth physics, and
            its length must be at most 0.5.
        call : (int, str), optional
            The called ball and a pocket from `POCKETS`, such as ``(3, "top left")``. It is ignored
            on the break, and without `Rules.call_shots`.

        Returns
        -------
        Verdict
            The referee's decision. The simulated shot is ``history[-1].shot``.

        Raises
        ------
        InvalidInputError
            If an argument is out of range, the called ball may not be called, the rack is over, or
            the cue ball is in hand and has not been placed. The game is then unchanged.

        Examples
        --------
        On cloth, pot the 3 with draw, so that the cue ball comes back:

        >>> table = pb.Table({0: (693, 340), 3: (693, 170), 8: (900, 500), 9: (200, 500)})
        >>> game = pb.Game(physics="cloth", table=table, group="red")
        >>> game.shoot(270, 20, spin=(0, -0.4))
        <Verdict: Potted a red, so the turn goes on.>
        >>> x, y = game.table[0]
        >>> y > 340
        True
        """
        return self.play(Move(angle, power, None, spin, call))

    def play(self, move: Move) -> Verdict:
        """Play a `Move`, and advance the game.

        Parameters
        ----------
        move : Move
            The move. If ``move.place`` is set, the cue ball is placed there first.

        Returns
        -------
        Verdict
            The referee's decision. The simulated shot is ``history[-1].shot``.

        Raises
        ------
        InvalidInputError
            If the rack is over, the cue ball is off the table and ``move.place`` is None, or the
            move's `place`, `spin` or `call` is not legal. Also if the house rule or a function of
            a `CustomPhysics` fails. The game is then unchanged.
        TypeError
            If `move` is not a `Move`.
        """
        record = self._record
        before = record.position.prepare_shot(validate_move(move).place)
        if before.ball_in_hand:
            move = copy.replace(move, place=before.table[CUE])
        is_recorded = bool(before.physics.user_functions)
        if self._observers or is_recorded:
            # The shot will be displayed. Recording its trajectory now avoids a second simulation.
            shot = simulate_for_display(before, move, record.rules)
        else:
            shot = before.shot(move)
        outcome = Outcome.from_shot(shot)
        verdict = self._judge_outcome(outcome, move.call)
        turn = Turn(before, move, record.rules, record.names, outcome, shot.after, verdict)
        if is_recorded:
            turn = copy.replace(turn, recorded_shot=shot)
        turn = self._apply_house_rule(turn, shot)
        history = (*record.history, turn)
        next_position = turn.next_position
        if turn.verdict.rerack:
            next_position = next_position.set_up_break(record.rules, record.seed, len(history))
        self._update_record(history=history, position=next_position)
        return turn.verdict

    @abstractmethod
    def _judge_outcome(self, outcome: Outcome, call: Call | None) -> Verdict:
        """Return the verdict on a shot from the current position."""

    def _apply_house_rule(self, turn: Turn, shot: Shot) -> Turn:
        """Return `turn`, which is the next one, with any ruling on its `shot`."""
        return turn

    def undo(self) -> None:
        """Restore the position just before the last shot, even if it was in an earlier rack.

        Raises
        ------
        InvalidInputError
            If `history` is empty.
        """
        if not self.history:
            raise InvalidInputError("there is no shot to undo")
        self._update_record(history=self.history[:-1], position=self.history[-1].before)


class Game(BaseGame):
    """A match of 8-ball between players 0 and 1, over any number of racks.

    It starts with player 0 to break, or in the middle of a rack if `table` is given. `shoot` and
    `play` advance it. `judge` and `judge_many` return verdicts without changing it. Ball 0 is the
    cue ball, balls 1 to 7 are "red", and balls 9 to 15 are "yellow".

    Parameters
    ----------
    rules : {"arcade", "casual", "standard", "pro"} or Rules, default "arcade"
        The rule set. See `Rules` for the presets and for custom rules.
    physics : {"arcade", "cloth"}, Physics or Cloth, optional
        The physics model. The default is "arcade". Only cloth physics has spin.
    table : Table, optional
        The balls of a position in the middle of a rack, with player 0 to shoot. It needs the 8, the
        cue ball unless `ball_in_hand` is True, and a red or a yellow if `group` is None.
    group : {"red", "yellow"}, optional
        The group of player 0. By default the table is open. It requires `table`.
    ball_in_hand : bool, default False
        Whether player 0 starts with ball in hand. It requires `table`, and removes its cue ball.
    kitchen : bool, default False
        Whether ball in hand is limited to behind the head string: x <= 356 px. It requires
        `ball_in_hand`.
    seed : int, optional
        The seed for the shuffled racks of `Rules.open_break`, from 0 to 2**128 - 1. By default they
        are not reproducible. Nothing else in a game is random.
    house_rule : callable, optional
        Called for each shot as ``house_rule(game, shot, verdict)``, with a copy of the game before
        the shot (less this rule), the `Shot` and the referee's `Verdict`. It returns a `Ruling`, or
        None to let the verdict stand. It is also called for the shots that opponents and hints
        consider, so it should depend only on its arguments. A game that has one cannot be saved.

    Raises
    ------
    InvalidInputError
        If a name is unknown, `seed` is out of range, or a requirement above is not met.
    TypeError
        If an argument has the wrong type.

    See Also
    --------
    Move : The return value of a player function.
    Verdict : The referee's decision on a shot.
    Ruling : A house rule's change to a verdict.
    tournament : Play many racks between two player functions.

    Notes
    -----
    A *player function* takes a `Game` and returns a `Move` for ``game.player``. It must not change
    the game: to try a shot, use `copy`, or `simulate_many` with `judge_many`.

    After a foul, `ball_in_hand` is True and `table` has no cue ball, so the move needs a `place`.
    `legal_spot` returns a valid `place` in every position. With `Rules.call_shots` the move also
    needs a `call`: see `as_if_called`.

    Examples
    --------
    >>> game = pb.Game()
    >>> game.shoot(angle=90, power=1)
    <Verdict: Foul: the cue ball hit nothing, so the opponent has ball in hand.>
    >>> game.player, game.ball_in_hand, 0 in game.table
    (1, True, False)

    This player function simulates 720 angles, and returns the best:

    >>> def score_verdict(verdict):
    ...     return -1 if verdict.foul else verdict.potted
    >>> def choose_move(game):
    ...     place = game.legal_spot()  # None unless the cue ball is in hand
    ...     table = game.table if place is None else game.table.with_ball(0, place)
    ...     angles = np.arange(0, 360, 0.5)
    ...     shots = pb.simulate_many(table, angles, 50, game.physics)
    ...     scores = game.judge_many(shots).map(score_verdict)
    ...     return pb.Move(angles[scores.argmax()], 50, place=place)

    Let it play both sides until the rack ends:

    >>> while game.winner is None:
    ...     verdict = game.play(choose_move(game))
    >>> sum(game.score)
    1
    """

    def __init__(
        self,
        rules: str | Rules = "arcade",
        physics: PhysicsChoice = None,
        *,
        table: Table | None = None,
        group: str | None = None,
        ball_in_hand: bool = False,
        kitchen: bool = False,
        seed: int | None = None,
        house_rule: HouseRule | None = None,
    ) -> None:
        if isinstance(rules, Table):
            raise TypeError("the first argument is the rules: write Game(table=...) for a position")
        rules = validate_rules(rules)
        house_rule = validate_house_rule(house_rule)
        model = validate_physics(physics)
        if seed is not None:
            seed = validation.validate_int("seed", seed, 0, MAX_SEED)
        ball_in_hand = validation.validate_bool("ball_in_hand", ball_in_hand)
        if table is None and (group is not None or ball_in_hand):
            raise InvalidInputError(
                "group= and ball_in_hand= describe a position, so pass table= too"
            )
        kitchen = validation.validate_bool("kitchen", kitchen)
        if kitchen and not ball_in_hand:
            raise InvalidInputError("kitchen= limits a ball in hand, so pass ball_in_hand=True too")

        if table is None:
            start = None
            position = Position(physics=model).set_up_break(rules, seed)
        else:
            start = position = Position.from_table(table, group, model, ball_in_hand, kitchen)
        super().__init__(Record(start, (), position, rules, seed=seed, house_rule=house_rule))

    @property
    def house_rule(self) -> HouseRule | None:
        """The function that was passed as `house_rule`, or None. It applies to every rack."""
        return self._record.house_rule

    @property
    def names(self) -> Names:
        """The display names of players 0 and 1. Assign two strings to change them.

        Each `Turn` keeps the names at the time of its shot. Assignment does not notify the
        observers of `watch`.
        """
        return self._record.names

    @names.setter
    def names(self, names: Names) -> None:
        self._record = self._record._replace(names=validate_names(names))

    @property
    def opponent(self) -> str | None:
        """The opponent last selected at the playable table, which is saved with the match.

        It is a level's name, "human", "custom" for a player function, or None if no table has shown
        this game. Assignment does not notify the observers of `watch`.
        """
        return self._record.opponent

    @opponent.setter
    def opponent(self, name: str | None) -> None:
        self._record = self._record._replace(opponent=validate_opponent_name(name))

    @property
    def player(self) -> int:
        """The player to shoot, 0 or 1. Once the rack is over, it is the player who shot last."""
        return self.position.player

    @property
    def groups(self) -> tuple[str | None, str | None]:
        """The groups of players 0 and 1: "red" or "yellow", or None while the table is open."""
        return self.position.groups

    @property
    def targets(self) -> tuple[int, ...]:
        """The numbers of the balls that the shooter may hit first, in ascending order."""
        return tuple(sorted(get_targets(self.groups[self.player], frozenset(self.table))))

    @property
    def ball_in_hand(self) -> bool:
        """Whether the shooter may place the cue ball. It stays True until the shot is played."""
        return self.position.ball_in_hand

    @property
    def kitchen(self) -> bool:
        """Whether ball in hand is limited to behind the head string: x <= 356 px."""
        return self.position.kitchen

    @property
    def winner(self) -> int | None:
        """The player who won the current rack, 0 or 1, or None while it is in play."""
        return self.position.winner

    @property
    def score(self) -> tuple[int, int]:
        """The numbers of racks won by players 0 and 1."""
        return self.position.score

    def legal_spot(self) -> Point | None:
        """Return a value that is valid as `Move.place` in the current position.

        To test a point of your own, use ``game.position.can_place((x, y))``.

        Returns
        -------
        (float, float) or None
            With ball in hand, the legal point in px that is nearest to the break spot. Otherwise
            None.

        Examples
        --------
        >>> game = pb.Game()
        >>> print(game.legal_spot())
        None
        >>> verdict = game.play(pb.Move(90, 1, place=game.legal_spot()))  # a foul
        >>> game.legal_spot()
        (356.0, 355.5)
        """
        return self.position.legal_spot() if self.ball_in_hand else None

    def _judge_outcome(self, outcome: Outcome, call: Call | None) -> Verdict:
        evidence = outcome.to_evidence(self._resolve_call(call))
        return judge_shot(self.rules, self.position.situation, evidence)

    def _apply_house_rule(self, turn: Turn, shot: Shot) -> Turn:
        if self.house_rule is None:
            return turn
        # The copy has no house rule, so that one which plays a shot on it does not call itself.
        game_before = self.copy()
        game_before._update_record(position=turn.before, house_rule=None)
        return apply_house_rule(self.house_rule, game_before, shot, turn)

    def _resolve_call(self, call: Call | None) -> Call | None:
        """Validate `call` and return it, or return None if this shot needs no call."""
        call = validate_call(call)
        if call is None:
            return None
        situation = self.position.situation
        if not situation.must_call(self.rules):
            return None
        called_ball, _ = call
        if called_ball not in situation.callable_balls:
            raise InvalidInputError(
                f"the called ball must be one of {sorted(situation.callable_balls)}, "
                f"not {called_ball}"
            )
        return call

    def judge(
        self,
        first_contact: int | None = None,
        pocketed: Iterable[int] = (),
        cushioned: Iterable[int] = (),
        *,
        pockets: Iterable[str] = (),
        call: Call | None = None,
    ) -> Verdict:
        """Return the verdict on a described shot, without simulating it or changing the game.

        Parameters
        ----------
        first_contact : int, optional
            The first ball that the cue ball hits, from 1 to 15. By default it hits no ball.
        pocketed : iterable of int, optional
            The pocketed balls, in order. The cue ball is 0.
        cushioned : iterable of int, optional
            The balls that reach a cushion after the first contact.
        pockets : iterable of str, optional
            A name from `POCKETS` for each ball in `pocketed`. It is required only if the called
            ball is pocketed.
        call : (int, str), optional
            The called ball and pocket. It is ignored on the break, and without `Rules.call_shots`.

        Returns
        -------
        Verdict
            The referee's verdict on such a shot in the current position. No house rule applies.

        Raises
        ------
        InvalidInputError
            If the rack is over, an object ball is not on the table, a ball is pocketed twice,
            `pockets` does not match `pocketed`, or the called ball may not be called.

        Examples
        --------
        >>> pb.Game(table=pb.Table.rack(), group="red").judge(first_contact=1, pocketed=[3, 0])
        <Verdict: Foul: the cue ball went down, so the opponent has ball in hand.>
        """
        self.position.validate_in_play()
        outcome = validate_outcome(self.table, first_contact, pocketed, cushioned, pockets)
        call = self._resolve_call(call)
        if call and not outcome.pockets:
            called_ball, called_pocket = call
            if called_ball in outcome.pocketed:
                raise InvalidInputError(
                    "judging a call needs the pocket of each pocketed ball, "
                    f"such as pockets=[{called_pocket!r}]"
                )
        return judge_shot(self.rules, self.position.situation, outcome.to_evidence(call))

    def judge_many(self, many: Shots, *, call: Call | None = None) -> Verdicts:
        """Return the verdict on each shot of a batch, without changing the game.

        Parameters
        ----------
        many : Shots
            The result of ``simulate_many(game.table, angles, powers, game.physics)``. With ball in
            hand, simulate from ``game.table.with_ball(0, point)``, for any one legal `point`.
        call : (int, str), optional
            The called ball and pocket for every shot. It is ignored on the break, and without
            `Rules.call_shots`. To choose the call after the search, use `as_if_called`.

        Returns
        -------
        Verdicts
            One `Verdict` for each shot. Its ``map(function)`` returns an array with the batch's
            shape. No house rule applies.

        Raises
        ------
        InvalidInputError
            If the rack is over, `many` has a different table or physics than the game, or the
            called ball may not be called.
        TypeError
            If `many` is not a `Shots`.

        Examples
        --------
        Judge a grid of two angles by three powers:

        >>> table = pb.Table({0: (693, 300), 3: (693, 100), 8: (900, 500), 9: (200, 500)})
        >>> game = pb.Game(table=table, group="red")
        >>> shots = pb.simulate_many(game.table, [[0], [270]], [2, 10, 20], game.physics)
        >>> game.judge_many(shots).map(lambda verdict: verdict.potted)
        array([[0, 0, 0],
               [0, 1, 1]])
        """
        self.position.validate_in_play()
        example = "simulate_many(game.table, angles, powers)"
        shots = validation.validate_instance("many", many, Shots, example)
        validate_batch(self.position, shots)
        return judge_shots(self.rules, self.position.situation, shots, self._resolve_call(call))

    def as_if_called(self) -> Game:
        """Return a copy in which every pot counts as called.

        Under `Rules.call_shots`, a player function can search in the copy, and then call a pot of
        the shot that it selected.

        Returns
        -------
        Game
            An independent copy whose rules have ``call_shots=False``.

        Examples
        --------
        >>> table = pb.Table({0: (693, 300), 3: (693, 100), 8: (900, 500), 9: (200, 500)})
        >>> game = pb.Game("pro", table=table, group="red")
        >>> shots = pb.simulate_many(game.table, [0, 270], 20, game.physics)
        >>> scores = game.as_if_called().judge_many(shots).map(lambda verdict: verdict.potted)
        >>> shot = shots[scores.argmax()]
        >>> pots = zip(shot.pocketed, shot.pockets)
        >>> call = next(((ball, pocket) for ball, pocket in pots if ball in game.targets), None)
        >>> game.play(pb.Move(shot.angle, shot.power, call=call))
        <Verdict: Potted a solid as called, so the turn goes on.>
        """
        clone = self.copy()
        clone.rules = copy.replace(self.rules, call_shots=False)
        return clone

    def at(self, shot: int) -> Game:
        """Return a copy of the match as it was just before ``history[shot]``.

        Parameters
        ----------
        shot : int
            An index into `history`, from ``-len(history)`` to ``len(history)``. The maximum gives
            the current position.

        Returns
        -------
        Game
            An independent game with the position, history, rules and names of that time.

        Raises
        ------
        InvalidInputError
            If `shot` is out of range.
        """
        history = self.history
        shot_index = validation.validate_int("shot", shot, -len(history), len(history))
        clone = self.copy()
        if shot_index < len(history):
            turn = history[shot_index]
            clone._update_record(
                history=history[:shot_index],
                position=turn.before,
                rules=turn.rules,
                names=turn.names,
            )
        return clone

    def new_rack(self, physics: PhysicsChoice = None) -> None:
        """Start the next rack. The players break alternately.

        An unfinished rack does not change the score.

        Parameters
        ----------
        physics : {"arcade", "cloth"}, Physics or Cloth, optional
            The physics model from now on. By default it is unchanged. Before the break, a different
            model changes only the physics: the rack and the breaker stay the same.

        Raises
        ------
        InvalidInputError
            If `physics` is an unknown name.
        """
        model = self.physics if physics is None else validate_physics(physics)
        position = copy.replace(self.position, physics=model)
        is_physics_change_only = position.is_break and model != self.physics
        if not is_physics_change_only:
            fixed_break = position.start_rack(position.rack + 1)
            position = fixed_break.set_up_break(self.rules, self._record.seed)
        self._update_record(position=position)

    def copy(self) -> Game:
        """Return an independent copy, in constant time.

        Returns
        -------
        Game
            A game with the same position, history, rules and house rule, and no observers.
        """
        clone = Game.__new__(Game)
        vars(clone).update(self.__getstate__())
        return clone

    __copy__ = copy

    def save(self, path: FilePath) -> Path | None:
        """Write the whole match to a JSON file, atomically.

        If the file has shots that this game neither has nor undid, it is first copied to a numbered
        backup, such as match-2.json.

        Parameters
        ----------
        path : str or path-like
            The file. Its directory must exist.

        Returns
        -------
        pathlib.Path or None
            The path of the backup, or None if none was needed.

        Raises
        ------
        InvalidInputError
            If the file exists and is not a valid saved match, or this match exceeds 10 MB, has a
            house rule, or has a rack on a function of a `CustomPhysics`. The file is then
            unchanged.
        OSError
            If the file cannot be written, or another process locks it for over 10 seconds.

        Examples
        --------
        >>> game = pb.Game()
        >>> verdict = game.shoot(0, 65)
        >>> game.save("match.json")
        >>> pb.Game.load("match.json").table == game.table
        True
        """
        from ..storage.match_file import save_game

        return save_game(self, path)

    @staticmethod
    def load(path: FilePath) -> Game:
        """Read a match that `save` or the playable table wrote.

        Parameters
        ----------
        path : str or path-like
            The file.

        Returns
        -------
        Game
            The match, with its whole history.

        Raises
        ------
        InvalidInputError
            If the file is not a saved match, is damaged or edited, exceeds 10 MB, or has a newer
            format version.
        OSError
            If the file does not exist or cannot be read.
        """
        from ..storage.match_file import load_game

        return load_game(path)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_observers": []}

    def _format_summary(self) -> str:
        group = self.groups[self.player]
        if self.winner is not None:
            status = f"player {self.winner} won the rack"
        elif group:
            status = f"player {self.player} to shoot, on {self.rules.get_group_noun(group)}s"
        else:
            status = f"player {self.player} to shoot, open table"
        if self.ball_in_hand:
            status += ", ball in hand"
        return f"Game ({self.rules.name}) at {self.score[0]}–{self.score[1]}: {status}"

    def __repr__(self) -> str:
        return f"<{self._format_summary()}>"

    def _repr_svg_(self) -> str:
        from ..rendering.svg import render_position

        return render_position(
            self.table, None, self.rules.numbered, self._format_summary(), self.physics
        )


def validate_game(game: object) -> Game:
    """Return `game` if it is a `Game` whose rack is in play, and otherwise raise."""
    game = validation.validate_instance("game", game, Game, "Game()")
    game.position.validate_in_play()
    return game
