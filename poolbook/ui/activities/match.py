"""The activities that display a match: playing it, and watching it as a spectator."""

from collections.abc import Callable, Sequence
from functools import partial

from ...errors import InvalidInputError
from ...game import Game, Move, Names, Player, Turn, validate_move
from ...physics import Event, Model
from ...players.computer import (
    LEVEL_DESCRIPTIONS,
    PLANNER_CONFIGS,
    TRIES,
    Computer,
    get_player_name,
)
from ...players.reviews import Review, review
from ...rendering.captions import format_verdict
from ...rules import Rules
from ...rules.messages import SECOND_PERSON_NAME
from ...storage.match_format import encode_match
from ...table import CUE, EIGHT, POCKETS
from ..match_controller import CUSTOM_OPPONENT, HUMAN_OPPONENT
from ..state import messages
from ..state.control_specs import ControlName, ControlSpec, ControlSpecs
from ..state.status import Banner, BannerKind, ScoreHeading, Status
from ..state.tasks import (
    BackgroundJob,
    DisplayedMove,
    Mode,
    Pace,
    PauseTask,
    PendingTask,
    TimerTask,
)
from .base import Activity, is_foul_in_game, make_physics_spec, make_rules_spec
from .history import HistoryActivity


class BaseMatchActivity(Activity):
    """The status, review and download that playing and watching a match have in common."""

    @property
    def game(self) -> Game:
        """The match."""
        return self.state.match.game

    @property
    def names(self) -> Names:
        """The display names of players 0 and 1."""
        return self.game.names

    def get_status(self, shot_index: int | None = None) -> Status:
        """Return the score and verdict of the last shot, or of the shot at `shot_index`."""
        game = self.game
        if shot_index is not None:
            turn = game.history[shot_index]
            heading = ScoreHeading(turn.before, turn.rules, turn.names)
            return Status(heading, format_verdict(turn))
        heading = ScoreHeading(game.position, game.rules, self.names)
        if not game.history or game.history[-1].before.rack != game.position.rack:
            return Status(heading, messages.format_user_functions(game))
        last_turn = game.history[-1]
        if game.winner is None:
            return Status(heading, format_verdict(last_turn), self._make_banner(last_turn))
        # The opponent may have changed since the rack ended, so use the names in its last turn.
        heading = ScoreHeading(game.position, game.rules, last_turn.names)
        winner_name = last_turn.names[game.winner]
        verb = "win" if winner_name == SECOND_PERSON_NAME else "wins"
        banner = Banner(f"{winner_name} {verb} the rack", "Racks: {} – {}".format(*game.score))
        return Status(heading, format_verdict(last_turn), banner)

    def _make_banner(self, last_turn: Turn) -> Banner | None:
        """Return the banner for a foul or a change of turn, in a rack that continues."""
        name = self.names[self.game.player]
        turn_text = "Your turn" if name == SECOND_PERSON_NAME else f"{name} to play"
        if last_turn.verdict.foul:
            detail = f"{turn_text}, ball in hand" if last_turn.verdict.ball_in_hand else turn_text
            return Banner("Foul", detail, BannerKind.FOUL)
        if self.game.player != last_turn.player:
            return Banner(turn_text, "", BannerKind.TURN_CHANGE)
        return None

    def format_shot_label(self, shot_index: int) -> str:
        """Return the shooter's name, the shot's outcome, and any foul or end of the rack."""
        turn = self.game.history[shot_index]
        parts = [f"{turn.names[turn.player]} {messages.format_shot_summary(turn)}"]
        if turn.verdict.foul:
            parts.append("foul")
        if turn.verdict.winner is not None:
            parts.append("rack won" if turn.verdict.winner == turn.player else "rack lost")
        return " · ".join(parts)

    def get_file_controls(self) -> ControlSpecs:
        """Return the controls for the match file, which are available in every activity."""
        if self.game.record.find_function_name():
            return {}
        return {ControlName.DOWNLOAD: ControlSpec(self._encode_download)}

    def _encode_download(self) -> dict[str, str]:
        path = self.state.match.path
        return {
            "fileName": path.name if path else "match.json",
            "text": encode_match(self.game).decode(),
        }

    def _make_review_spec(self, players: Sequence[int]) -> ControlSpec:
        is_available = self.state.mode is Mode.PAUSED and bool(self.game.history)
        return ControlSpec(partial(self._start_review, players), disabled=not is_available)

    def _start_review(self, players: Sequence[int]) -> None:
        self.state.task = BackgroundJob(
            "Reviewing the rack…",
            compute=partial(review, self.game.copy()),
            on_done=partial(self._show_review, players),
        )

    def _show_review(self, players: Sequence[int], rack_review: Review) -> None:
        notes = [note for player in players for note in rack_review.worst(player)]
        costliest_shots = [note.shot for note in sorted(notes, key=lambda note: -note.cost)]
        if costliest_shots:
            activity = HistoryActivity(
                self,
                costliest_shots[0],
                mistakes=rack_review.mistakes,
                costliest_shots=costliest_shots,
            )
            self.state.set_activity(activity)
        else:
            prompt = "The review found no mistakes in that rack."
            self.state.task = PauseTask(prompt, self.state.advance_turn)


class SpectatorActivity(BaseMatchActivity):
    """A recorded match, which can be replayed and reviewed but not changed."""

    def get_controls(self) -> ControlSpecs:
        """Return the Review button, for both players."""
        return {ControlName.REVIEW: self._make_review_spec([0, 1])}

    def get_next_task(self) -> PendingTask:
        """Return a pause after which the match is replayed."""
        prompt = "That is all of it. Click the table to watch it again."
        return PauseTask(prompt, self.state.navigator.replay_match)


class MatchActivity(BaseMatchActivity):
    """A match in progress, against a computer player or a second person."""

    pace = Pace.FAST

    @property
    def names(self) -> Names:
        """The controller's names. Another table on this game may have a different opponent."""
        return self.state.match.names

    def on_activate(self) -> None:
        """Make this table the one that plays the opponent's moves."""
        self.state.match.set_active_view(self.state)

    def get_prompt(self) -> str:
        """Return the shooter's name and goal."""
        name = self.names[self.game.player]
        subject = "Your turn" if name == SECOND_PERSON_NAME else name
        return f"{subject}: {self._format_goal()}"

    def _format_goal(self) -> str:
        game = self.game
        if self.state.stroke.dragged_ball is not None:
            region = "behind the dashed line" if game.kitchen else "anywhere free"
            return f"put the cue ball {region}."
        if call := self.state.call:
            return "calling the {} in the {}.".format(*call)
        if self._is_call_required:
            return "a safety. The turn passes, even if a ball drops."
        if game.position.is_break and game.ball_in_hand:
            return "break. Drag the cue ball if you like, then shoot."
        if game.position.is_break:
            return "break. Aim, add power and shoot."
        if game.ball_in_hand:
            return "shoot, or drag the cue ball."
        if game.targets == (EIGHT,):
            return "pot the 8 to win."
        group = game.groups[game.player]
        return f"pot a {game.rules.get_group_noun(group)}." if group else "pot any ball but the 8."

    def is_foul_impact(self, first_impact: Event) -> bool:
        """Return whether `first_impact` is neither a cushion nor a legal target ball."""
        return is_foul_in_game(self.game, self.state.call, first_impact)

    # The opponent's turn

    def get_next_task(self) -> PendingTask | None:
        """Return the opponent's job on its turn, or a pause if play cannot continue here."""
        state = self.state
        controller = state.match
        if self.game.winner is not None:
            prompt = "Press Review to see the costliest shots, or New rack to play on."
            return PauseTask(prompt, state.advance_turn)
        if not (controller.opponent and controller.is_computer_turn(self.game.position)):
            return None
        if state.is_detached or not controller.is_active_view(state):
            prompt = "This match is open at another table. Click to play on here."
            return PauseTask(prompt, state.advance_turn)
        name = self.names[1]
        return BackgroundJob(
            f"{name} is thinking…",
            compute=partial(_compute_opponent_move, controller.opponent, name, self.game.copy()),
            on_done=self._line_up_opponent_move,
            is_opponent_move=True,
        )

    def _line_up_opponent_move(self, move: Move) -> None:
        if not self._is_call_required:
            description = "is aiming…"
        elif move.call:
            description = "calls the {} in the {}.".format(*move.call)
        else:
            description = "plays safe."
        self.state.task = TimerTask(
            f"{self.names[1]} {description}",
            DisplayedMove(self.game.position.prepare_shot(move.place), move),
            on_done=partial(self._play_opponent_move, move),
        )

    def _play_opponent_move(self, move: Move) -> None:
        if self.state.match.is_active_view(self.state):
            self.game.play(move)
        else:
            self.state.advance_turn()

    # Controls

    def get_controls(self) -> ControlSpecs:
        """Return the controls for advice, racks, undo, settings, the opponent and calls."""
        state = self.state
        controller = state.match
        # The status, unlike the game, does not reveal a result during the shot's animation.
        banner = state.status.banner
        is_rack_over = banner is not None and banner.kind is BannerKind.SUCCESS
        controls: ControlSpecs = {}
        if is_rack_over:
            human_players = [0] if controller.opponent else [0, 1]
            controls[ControlName.REVIEW] = self._make_review_spec(human_players)
        else:
            controls[ControlName.HINT] = ControlSpec(
                self._request_hint, disabled=state.mode is not Mode.AIM
            )
        controls |= {
            ControlName.NEW_RACK: ControlSpec(
                self._start_new_rack, button_style="success" if is_rack_over else ""
            ),
            ControlName.UNDO: ControlSpec(
                self._undo_step, disabled=not controller.find_undo_record()
            ),
            ControlName.REDO: ControlSpec(
                self._redo_step, disabled=not controller.find_redo_record()
            ),
            ControlName.RULES: make_rules_spec(
                self._set_rules, self.game.rules, state.initial_record.rules
            ),
            ControlName.PHYSICS: make_physics_spec(
                self._start_new_rack, self.game.physics, state.initial_record.position.physics
            ),
        }
        controls |= self._get_opponent_controls()
        if self.game.rules.call_shots:
            controls |= self._get_call_controls()
        return controls

    def get_file_controls(self) -> ControlSpecs:
        """Return Download, Open, and Previous match if a replaced match is in no file."""
        controller = self.state.match

        def replace_and_display_game(replace_game: Callable[..., None], *arguments: object) -> None:
            replace_game(*arguments)
            self.state.set_activity(self)

        controls = super().get_file_controls()
        controls[ControlName.OPEN] = ControlSpec(
            partial(replace_and_display_game, controller.open_upload)
        )
        if controller.replaced_games:
            controls[ControlName.PREVIOUS_MATCH] = ControlSpec(
                partial(replace_and_display_game, controller.restore_replaced_game)
            )
        return controls

    def _get_opponent_controls(self) -> ControlSpecs:
        state = self.state
        controller = state.match
        name = self.names[1] if controller.opponent else "a friend"
        toggle = state.make_flag_spec(ControlName.OPPONENT_TOGGLE, description=f"Against {name}")
        controls = {ControlName.OPPONENT_TOGGLE: toggle}
        if not state.flags[ControlName.OPPONENT_TOGGLE]:
            return controls
        non_level_labels = {HUMAN_OPPONENT: "A friend"}
        if controller.custom_opponent:
            non_level_labels[CUSTOM_OPPONENT] = get_player_name(controller.custom_opponent)
        menu_rows = {
            ControlName.OTHER_OPPONENTS: non_level_labels,
            ControlName.PLANNER_LEVELS: {level: level.title() for level in PLANNER_CONFIGS},
            ControlName.SEARCH_LEVELS: {level: level.title() for level in TRIES},
        }
        controls[ControlName.OPPONENT_MENU] = ControlSpec()
        for row_name, labels_by_key in menu_rows.items():
            controls[row_name] = ControlSpec(
                controller.select_opponent,
                options=tuple((label, key) for key, label in labels_by_key.items()),
                tooltips=tuple(LEVEL_DESCRIPTIONS.get(key, "") for key in labels_by_key),
                value=controller.opponent_key if controller.opponent_key in labels_by_key else None,
            )
        return controls

    def _start_new_rack(self, physics: Model | None = None) -> None:
        was_in_progress = self.game.winner is None and not self.game.position.is_break
        self.game.new_rack(physics)
        if was_in_progress:
            self.state.feedback_message = "A new rack. Undo brings back the last one."

    def _set_rules(self, rules: Rules) -> None:
        self.game.rules = rules

    def _request_hint(self) -> None:
        self.state.request_hint(self.game.copy(), self.game.player)

    def _undo_step(self) -> None:
        """Undo the last step. If that was a person's shot, restore its stroke too."""
        controller = self.state.match
        history = self.game.history
        record = controller.find_undo_record()
        if record is None:
            return
        controller.restore_record(record)
        if len(record.history) < len(history) and not controller.is_computer_turn(record.position):
            undone_turn = history[len(record.history)]
            # The positions differ if the undo also removed a new rack before that shot.
            if undone_turn.before == record.position:
                self.state.set_stroke_from_move(undone_turn.move)

    def _redo_step(self) -> None:
        if record := self.state.match.find_redo_record():
            self.state.match.restore_record(record)

    # Calls

    @property
    def _is_call_required(self) -> bool:
        return self.game.position.situation.must_call(self.game.rules)

    def _get_call_controls(self) -> ControlSpecs:
        state = self.state
        stroke = state.stroke
        disabled = state.mode is not Mode.AIM or not self._is_call_required
        callable_balls = sorted(state.position.situation.callable_balls)
        ball_options = [(f"the {ball}", ball) for ball in callable_balls]
        # The values CUE and "" select inference from the aim, since neither can be called.
        return {
            ControlName.CALLS: ControlSpec(),
            ControlName.CALLED_BALL: ControlSpec(
                lambda ball: state.update_stroke(called_ball=ball, is_safety=False),
                options=(("the ball aimed at", CUE), *ball_options),
                value=stroke.called_ball if stroke.called_ball in callable_balls else CUE,
                disabled=disabled,
            ),
            ControlName.CALLED_POCKET: ControlSpec(
                lambda pocket: state.update_stroke(called_pocket=pocket, is_safety=False),
                options=(("the pocket aimed at", ""), *((pocket, pocket) for pocket in POCKETS)),
                value=stroke.called_pocket or "",
                disabled=disabled,
            ),
            ControlName.NEXT_POCKET: ControlSpec(self._call_next_pocket, disabled=disabled),
            ControlName.SAFETY: ControlSpec(
                lambda *_: state.update_stroke(is_safety=not stroke.is_safety),
                value=stroke.is_safety,
                disabled=disabled,
            ),
        }

    def _call_next_pocket(self) -> None:
        next_index = 0
        if call := self.state.call:
            _, pocket = call
            next_index = (POCKETS.index(pocket) + 1) % len(POCKETS)
        self.state.update_stroke(called_pocket=POCKETS[next_index], is_safety=False)


def _compute_opponent_move(player: Player, name: str, game: Game) -> Move:
    """Return the move of `player` in `game`, which must be a copy of the match.

    A custom player's move is played on that copy, so that an illegal move is attributed to it.
    """
    is_built_in = type(player) is Computer
    try:
        move = validate_move(player(game.copy()))
        if not is_built_in:
            game.play(move)
    except BaseException as error:  # BaseException includes the SystemExit of `sys.exit`.
        if game.record.is_cause_of(error):
            raise  # The physics or the house rule failed, and not the player.
        if is_built_in and not isinstance(error, InvalidInputError):
            raise  # This `error` is a bug in poolbook, so it is re-raised to be logged.
        raise InvalidInputError(
            f"{name} could not move. {type(error).__name__}: {error}. "
            "Undo, start a new rack or choose another opponent."
        ) from None
    return move
