"""The options of the list from which the player selects a past shot."""

from typing import NamedTuple

from ..activities.base import Activity

MAX_LISTED_SHOTS = 200  # A longer history is listed as a window around the displayed shot.


class ShotList(NamedTuple):
    """The shot list's content.

    Attributes
    ----------
    options : tuple of (str, int)
        The label and history index of each entry, newest first.
    current_index : int
        The index of the "Now" entry, which is the length of the history.
    """

    options: tuple[tuple[str, int], ...]
    current_index: int

    @classmethod
    def from_activity(cls, activity: Activity) -> ShotList:
        """Return the list for the history of `activity.game`."""
        shot_count = len(activity.game.history)
        end = shot_count
        if activity.shot_index is not None:
            centered_end = activity.shot_index + MAX_LISTED_SHOTS // 2
            end = min(max(centered_end, MAX_LISTED_SHOTS), shot_count)
        shot_options = (
            (f"{index + 1}. {activity.format_shot_label(index)}", index)
            for index in reversed(range(max(end - MAX_LISTED_SHOTS, 0), end))
        )
        return cls((("Now", shot_count), *shot_options), shot_count)
