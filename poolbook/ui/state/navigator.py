"""The activities of one table, and the transitions between them."""

from typing import TYPE_CHECKING

from ...game import Move, Position
from ...game.drill_catalog import DRILLS
from ...game.practice import Practice
from ...rules import Rules
from ...walkthrough import Walkthrough
from ..activities.base import Activity, Tab
from ..activities.history import HistoryActivity
from ..activities.match import BaseMatchActivity, MatchActivity, SpectatorActivity
from ..activities.practice import DrillActivity, PracticeActivity
from ..activities.walkthrough import StepActivity

if TYPE_CHECKING:
    from .state import TableState


class Navigator:
    """Keeps the activity of each tab, and selects the one that the table displays.

    Attributes
    ----------
    match_activity : BaseMatchActivity
        The activity of the Match tab.
    drill_activities : list of DrillActivity
        One activity per drill, in menu order.
    selected_drill_activity : Activity
        The activity of the Drills tab.
    step_activity : StepActivity or None
        The activity of the Walkthrough tab, or None if the table has no walkthrough.
    """

    def __init__(self, state: TableState) -> None:
        self._state = state
        game = state.match.game
        self.match_activity: BaseMatchActivity = MatchActivity(state)
        self.drill_activities = [
            DrillActivity(state, title, drill) for title, drill in DRILLS.items()
        ]
        self.step_activity: StepActivity | None = None
        self.selected_drill_activity: Activity = self.drill_activities[0]
        self._practice_activity = PracticeActivity(state, Practice(game.table, game.physics))
        # The match position when practice was last set up. It is None before the first time.
        self._match_position_at_practice: Position | None = None

    @property
    def activities_by_tab(self) -> dict[Tab, Activity]:
        """The activity of each tab that this table has, in the toolbar's order."""
        activities: dict[Tab, Activity] = {
            Tab.MATCH: self.match_activity,
            Tab.PRACTICE: self._practice_activity,
            Tab.DRILLS: self.selected_drill_activity,
        }
        if self.step_activity:
            return {Tab.WALKTHROUGH: self.step_activity} | activities
        return activities

    def open_walkthrough(self, walkthrough: Walkthrough) -> None:
        """Display the first step of `walkthrough`."""
        self._state.set_activity(StepActivity(self._state, walkthrough))

    def open_shot(self, practice: Practice, move: Move) -> None:
        """Display `practice`, with the stroke set to `move`."""
        self.open_for_play(practice)
        self._state.set_stroke_from_move(move)

    def open_for_play(self, practice: Practice | None) -> None:
        """Select the first activity: `practice` or its drill, or the match if it is None."""
        state = self._state
        if practice is None:
            state.set_activity(self.match_activity)
        elif drill := practice.drill:
            if drill not in DRILLS.values():
                self.drill_activities.insert(0, DrillActivity(state, "Your drill", drill))
            state.set_activity(
                next(activity for activity in self.drill_activities if activity.drill is drill)
            )
        else:
            self._practice_activity = PracticeActivity(state, practice)
            self._match_position_at_practice = state.initial_record.position
            state.set_activity(self._practice_activity)

    def open_for_spectator(self) -> None:
        """Make the match read-only, and replay it."""
        self.match_activity = SpectatorActivity(self._state)
        self.replay_match()

    def replay_match(self) -> None:
        """Replay the match from its first shot."""
        if self._state.match.game.history:
            HistoryActivity(self.match_activity, 0).play_remaining_shots()
        else:
            self._state.set_activity(self.match_activity)

    def select_tab(self, tab: Tab) -> None:
        """Display the activity of `tab`. Practice restarts if the match position has changed."""
        game = self._state.match.game
        self._practice_activity.source_activity = None
        if tab == Tab.PRACTICE and self._match_position_at_practice != game.position:
            self._set_up_practice(game.position, game.rules)
        self._state.set_activity(self.activities_by_tab[tab])

    def select_shot(self, shot_index: int) -> None:
        """Display a past shot, or the current position if `shot_index` is past the history."""
        activity = self._state.activity.live_activity
        if shot_index < len(activity.game.history):
            activity = HistoryActivity(activity, shot_index)
        self._state.set_activity(activity)

    def practice_past_shot(self, source_activity: HistoryActivity) -> None:
        """Open practice on the position and stroke of the shot that `source_activity` displays."""
        turn = source_activity.turn
        self._set_up_practice(turn.before, self._state.rules, source_activity)
        self._state.set_activity(self._practice_activity)
        self._state.set_stroke_from_move(turn.move)

    def _set_up_practice(
        self, position: Position, rules: Rules, source_activity: HistoryActivity | None = None
    ) -> None:
        if self._match_position_at_practice is None:
            # A new activity starts with an empty undo stack.
            practice = Practice(position.table, position.physics, rules.numbered)
            self._practice_activity = PracticeActivity(self._state, practice)
        self._match_position_at_practice = self._state.match.game.position
        self._practice_activity.load_position(position, rules, source_activity)
