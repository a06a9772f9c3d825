"""A seeded fuzzer for the table state, without widgets. POOLBOOK_STATE_STEPS sets its length."""

import copy
import os
import random
from collections import Counter
from functools import lru_cache

import pytest

import poolbook as pb
from poolbook.errors import InvalidInputError
from poolbook.storage.match_format import decode_match, encode_match
from poolbook.ui.activities.history import HistoryActivity
from poolbook.ui.activities.match import MatchActivity
from poolbook.ui.match_controller import MatchController
from poolbook.ui.state.actions import dispatch_action, get_controls
from poolbook.ui.state.control_specs import ControlName
from poolbook.ui.state.state import TableState
from poolbook.ui.state.status import BannerKind, ScoreHeading
from poolbook.ui.state.tasks import AnimationTask, BackgroundJob, Mode, TimerTask
from tests.support.positions import LAST_BALL

from .helpers import make_foreign_lock, play_null_shots

TOTAL_STEP_COUNT = int(os.environ.get("POOLBOOK_STATE_STEPS", "4000"))
STEPS_PER_TABLE = 1000
# The relative probability of each action. The default is 1.
ACTION_WEIGHTS = {
    ControlName.SHOOT: 25,
    ControlName.PLACE: 6,
    ControlName.REVIEW: 6,
    ControlName.TAB: 4,
    ControlName.RETRY: 4,
    ControlName.SHOT_LIST: 3,
    ControlName.UNDO: 3,
    ControlName.REDO: 3,
    ControlName.SHOW_SOLUTION: 0.5,
    ControlName.SEARCH_LEVELS: 0.3,
    ControlName.HINT: 0.2,
    ControlName.OPEN: 0.2,
    ControlName.DOWNLOAD: 0.1,
    ControlName.PLANNER_LEVELS: 0.1,
}
# The relative probability of each action of `FileFuzzer`. The default is 0.
MATCH_ACTION_WEIGHTS = {
    ControlName.SHOOT: 10,
    ControlName.PLACE: 5,
    ControlName.RESUME: 5,
    ControlName.UNDO: 7,
    ControlName.REDO: 2,
    ControlName.NEW_RACK: 2,
    ControlName.OPEN: 0.3,
}
# The methods of `FileFuzzer` that are not actions on the table.
EXTERNAL_STEPS = (
    "toggle_lock",
    "toggle_opponent",
    "copy_file",
    "restore_older_copy",
    "damage_file",
    "undo_in_another_process",
    "shoot_in_another_process",
)
EXTERNAL_STEP_PROBABILITY = 0.15
MAX_UNDO_COUNT = 20  # the most Undos that are tried before a Redo
MATCH_REPLACING_ACTIONS = {ControlName.OPEN, ControlName.PREVIOUS_MATCH}
# The actions that may raise InvalidInputError.
REJECTABLE_ACTIONS = {
    ControlName.PLACE,
    ControlName.OPEN,
    ControlName.SHOOT,
    ControlName.HINT,
    ControlName.PHYSICS,  # The arcade model rejects a ball in the jaws of a pocket.
}


class StateFuzzer:
    action_weights = ACTION_WEIGHTS
    default_weight = 1

    def __init__(self, seed, path):
        self.rng = random.Random(seed)
        self.path = path
        self.state = TableState(MatchController(pb.Game(), path), lambda action: action())
        self.state.match.select_opponent("human")
        if seed % 10 == 9:
            self.state.navigator.open_for_spectator()
        else:
            self.state.navigator.open_for_play(None)

    def sample_arguments(self, name, spec):
        rng = self.rng
        traits = spec.traits
        if name is ControlName.PLACE:
            balls = list(self.state.activity.movable_balls) or [0]
            if self.state.stroke.dragged_ball is not None:
                balls = [self.state.stroke.dragged_ball]
            return rng.choice(balls), rng.uniform(-50, 1440), rng.uniform(-50, 760)
        if name is ControlName.OPEN:
            data = rng.choice([encode_match(pb.Game(table=LAST_BALL, group="red")), b"{"])
            return "other.json", len(data), data
        if "options" in traits:
            _, value = rng.choice(traits["options"])
            return (value,)
        if "max" in traits:
            return (rng.randint(0, traits["max"]),)
        return (not traits["value"],) if "value" in traits else ()

    def randomize_stroke(self):
        rng = self.rng
        max_spin = self.state.position.physics.max_spin
        self.state.update_stroke(
            side=rng.uniform(-0.7, 0.7) * max_spin,
            top=rng.uniform(-0.7, 0.7) * max_spin,
            angle=rng.uniform(0, 360),
            power=rng.uniform(0, 65),
        )

    def run_step(self):
        """Dispatch a random action and return its name, or finish the task and return None."""
        state = self.state
        task = state.task
        if isinstance(task, BackgroundJob | TimerTask | AnimationTask) and self.rng.random() < 0.7:
            state.finish_task(task.compute() if isinstance(task, BackgroundJob) else None)
            return None
        if state.mode is Mode.AIM and not state.advice_text:
            self.randomize_stroke()
        specs = {name: spec for name, spec in get_controls(state).items() if spec.callback}
        weights = [self.action_weights.get(name, self.default_weight) for name in specs]
        [name] = self.rng.choices(list(specs), weights)
        try:
            dispatch_action(state, name, *self.sample_arguments(name, specs[name]))
        except InvalidInputError as error:
            assert name in REJECTABLE_ACTIONS, error
            state.report_error(error)
        return name


class FileFuzzer(StateFuzzer):
    """Plays a match, while other programs rewind, continue, damage and lock its file."""

    action_weights = MATCH_ACTION_WEIGHTS
    default_weight = 0

    def __init__(self, seed, path):
        super().__init__(seed, path)
        self.lock = make_foreign_lock(path)
        self.file_copies = []
        self.damaged_contents = set()  # those that a file must still have

    def run_step(self):
        """Run a step of `StateFuzzer`, or one of `EXTERNAL_STEPS`, and return its name."""
        if self.rng.random() > EXTERNAL_STEP_PROBABILITY:
            return super().run_step()
        name = "toggle_lock" if self.lock.is_locked else self.rng.choice(EXTERNAL_STEPS)
        getattr(self, name)()
        self.state.match.refresh_from_file()
        return name

    def is_file_valid(self):
        return decode_shots(self.path.read_bytes()) is not None

    def toggle_lock(self):
        if self.lock.is_locked:
            self.lock.release()
        else:
            self.lock.acquire()

    def toggle_opponent(self):
        controller = self.state.match
        controller.set_opponent(None if controller.opponent else self.choose_move)
        controller.publish_changes()

    def choose_move(self, game):
        return pb.Move(self.rng.uniform(0, 360), self.rng.uniform(1, 65), game.legal_spot())

    def copy_file(self):
        if self.is_file_valid():
            self.file_copies.append(self.path.read_bytes())

    def restore_older_copy(self):
        if self.file_copies and self.is_file_valid():
            self.path.write_bytes(self.rng.choice(self.file_copies[-2:]))

    def damage_file(self):
        if self.is_file_valid():
            data = self.path.read_bytes()
            data = data[: self.rng.randrange(len(data) - 2)]
            self.path.write_bytes(data)
            self.damaged_contents.add(data)

    def undo_in_another_process(self):
        if self.is_file_valid() and (game := pb.Game.load(self.path)).history:
            game.undo()
            game.save(self.path)

    def shoot_in_another_process(self):
        if self.is_file_valid() and (game := pb.Game.load(self.path)).winner is None:
            play_null_shots(game, self.rng.uniform(0, 360)).save(self.path)


def get_shots(history):
    """Return a value for each turn that identifies its shot, because each angle is random."""
    return tuple(turn.move.angle for turn in history)


@lru_cache(maxsize=256)
def decode_shots(data):
    """Return the shots of the saved match in `data`, or None if it is damaged."""
    try:
        return get_shots(decode_match(data).history)
    except InvalidInputError:
        return None


def generate_redoable_shots(controller):
    """Yield the shots after each Redo, as runs of ever more Undos alternate with runs of Redos.

    The buttons are used on a copy of the match and of its undo history.
    """
    clone = MatchController(controller.game.copy(), None)
    clone.opponent = controller.opponent
    clone._undo_history = copy.copy(controller._undo_history)
    for name, value in vars(controller._undo_history).items():
        setattr(clone._undo_history, name, copy.copy(value))
    clone.add_view(clone, lambda: None)
    for undo_count in range(MAX_UNDO_COUNT + 1):
        for _ in range(undo_count):
            clone.restore_record(clone.find_undo_record() or clone.game.record)
        while record := clone.find_redo_record():
            clone.restore_record(record)
            yield get_shots(record.history)


class ShotLedger:
    """The shots that must be recoverable, derived only from the steps and the match's history.

    Attributes
    ----------
    undone_shots : set
        The shots that an Undo removed. They are released when a shot is played in their place.
    displaced_shots : set
        The shots that anything else removed. They are never released.
    """

    def __init__(self, controller):
        self.controller = controller
        self.game = controller.game
        self.record = controller.game.record
        self.undone_shots = set()
        self.displaced_shots = set()
        self.computer_shots = set()
        self.rack_by_shot = {}

    def track_step(self, name):
        is_replaced = self.game is not self.controller.game
        before, after = self.record, self.controller.game.record
        self.game, self.record = self.controller.game, after
        old_shots, new_shots = set(get_shots(before.history)), set(get_shots(after.history))
        added_turns = [turn for turn in after.history if turn.move.angle not in old_shots]
        removed_turns = [turn for turn in before.history if turn.move.angle not in new_shots]
        if is_replaced:
            self.displaced_shots |= self.undone_shots
        elif before.start != after.start:
            self.undone_shots.clear()
        if name is not ControlName.REDO:
            for turn in added_turns:
                self.track_new_shot(turn)

        removed_shots = set(get_shots(removed_turns))
        # A file that lacks one shot and player 1's replies is indistinguishable from an Undo.
        is_external_undo = (
            not is_replaced
            and before.start == after.start
            and all(turn.player == 1 for turn in removed_turns[1:])
        )
        if name is not ControlName.UNDO and not is_external_undo:
            self.displaced_shots |= removed_shots
        elif not added_turns:
            self.undone_shots |= removed_shots - self.computer_shots

    def track_new_shot(self, turn):
        rack = self.rack_by_shot[turn.move.angle] = turn.before.rack
        if self.controller.is_computer_turn(turn.before):
            # The computer's shots do not play over an earlier rack.
            self.computer_shots.add(turn.move.angle)
            self.undone_shots = {
                shot for shot in self.undone_shots if self.rack_by_shot[shot] < rack
            }
        else:
            self.undone_shots.clear()

    def find_lost_shots(self):
        """Return the shots that neither the match, nor a file, nor Undo and Redo can restore."""
        controller = self.controller
        missing_shots = self.undone_shots | self.displaced_shots
        missing_shots -= set(get_shots(controller.game.history))
        for file in controller.path.parent.glob("*.json"):
            missing_shots -= set(decode_shots(file.read_bytes()) or ())
        redoable_shots = generate_redoable_shots(controller)
        while missing_shots and (shots := next(redoable_shots, None)) is not None:
            missing_shots -= set(shots)
        return missing_shots


def check_status_matches_game(state):
    game = state.match.game
    activity = state.activity
    heading, sentence, banner = state.status
    assert state.prompt or state.mode is Mode.PLAYBACK
    if state.mode is Mode.AIM and state.stroke.dragged_ball is None:
        assert state.shot.before == state.position.table
    assert (ControlName.SHOOT in get_controls(state)) == (state.mode is Mode.AIM)
    is_in_history = isinstance(activity, HistoryActivity)
    if is_in_history and state.mode is not Mode.BUSY:
        history = activity.game.history
        assert (
            f"shot {activity.shot_index + 1} of {len(history)}" in (state.prompt + sentence).lower()
        )
        assert state.position == history[activity.shot_index].before
    if isinstance(activity, MatchActivity) and state.mode is not Mode.PLAYBACK:
        assert isinstance(heading, ScoreHeading)
        assert (heading.position, heading.rules) == (game.position, game.rules)
        is_win_announced = banner is not None and banner.kind is BannerKind.SUCCESS
        assert is_win_announced == (game.winner is not None)
        assert not sentence or sentence.startswith(game.history[-1].names[game.history[-1].player])
        assert not is_win_announced or banner.headline.startswith(heading.names[game.winner])
    if isinstance(activity, MatchActivity) and state.mode is Mode.AIM and not state.advice_text:
        assert not state.match.is_computer_turn(game.position)
        assert state.prompt.startswith("Your turn" if state.match.opponent else "Player")
        assert ("put the cue ball" in state.prompt) == (state.stroke.dragged_ball == 0)


@pytest.mark.parametrize("seed", range(TOTAL_STEP_COUNT // STEPS_PER_TABLE))
def test_no_step_loses_a_shot_or_displays_an_inconsistent_status(seed, path):
    fuzzer = StateFuzzer(seed, path)
    state = fuzzer.state
    ledger = ShotLedger(state.match)
    steps_by_activity = Counter()
    for _ in range(STEPS_PER_TABLE):
        activity = state.activity
        before = state.match.game.record
        name = fuzzer.run_step()
        after = state.match.game.record
        steps_by_activity[type(activity)] += 1
        if not isinstance(activity, MatchActivity) and name not in MATCH_REPLACING_ACTIONS:
            assert after == before, name
        if after != before:
            ledger.track_step(name)
            assert not ledger.find_lost_shots(), name
        check_status_matches_game(state)
    assert pb.Game.load(path).position == state.match.game.position
    assert len(steps_by_activity) >= 4
    state.close()


@pytest.mark.parametrize("seed", range(TOTAL_STEP_COUNT // STEPS_PER_TABLE))
def test_undo_redo_or_a_file_restores_every_shot_that_was_not_played_over(seed, path, monkeypatch):
    monkeypatch.setattr("poolbook.storage.atomic_file.LOCK_TIMEOUT", 0)
    fuzzer = FileFuzzer(10 * seed, path)  # A seed that ends in 9 would select a spectator.
    controller = fuzzer.state.match
    ledger = ShotLedger(controller)
    step_names = set()
    for _ in range(STEPS_PER_TABLE // 2):
        name = fuzzer.run_step()
        step_names.add(name)
        ledger.track_step(name)
        check_status_matches_game(fuzzer.state)
        # While the lock is held, a replaced match is only behind the Previous match button.
        if not fuzzer.lock.is_locked:
            assert not ledger.find_lost_shots(), name
            if controller.game.history:
                assert decode_shots(path.read_bytes()) == get_shots(controller.game.history), name
    assert fuzzer.damaged_contents <= {file.read_bytes() for file in path.parent.glob("*.json")}
    assert step_names >= set(EXTERNAL_STEPS)
    fuzzer.lock.release()
    fuzzer.state.close()
