"""The review of a rack: a note on each shot, and an estimate of each player's aim error."""

from dataclasses import dataclass, field
from functools import cache

from .. import validation
from ..errors import InvalidInputError
from ..game import Game, Names
from .aim_estimation import AimHistory, to_planning_aim_error
from .review_notes import Note, review_shot

__all__ = ["Note", "Review", "review"]

WORST_NOTE_COUNT = 3  # the maximum length of `Review.worst`


@dataclass(frozen=True)
class Review:
    """The review of one rack, as returned by `review`.

    In a notebook it is displayed as a summary table, a plot of the lead after each shot, and
    diagrams of each player's costliest shots.

    Attributes
    ----------
    game : Game
        A copy of the reviewed game.
    notes : tuple of Note
        One note for each shot of the rack, in order.
    aim_errors : tuple of (float or None)
        For players 0 and 1, the estimated standard deviation of aim in degrees, from the attempted
        pots in their last 300 shots up to the end of the rack. It is None with fewer than 10. An
        estimate from one rack can be wrong by a factor of two or more.
    """

    game: Game = field(repr=False)
    notes: tuple[Note, ...]
    aim_errors: tuple[float | None, ...]

    @property
    def names(self) -> Names:
        """The names of players 0 and 1 at the last shot of the rack."""
        return self.game.history[self.notes[-1].shot].names

    @property
    def mistakes(self) -> list[Note]:
        """The notes of both players whose `kind` is not "good", in order of play."""
        return [note for note in self.notes if note.kind != "good"]

    def worst(self, player: int = 0) -> list[Note]:
        """Return a player's costliest mistakes.

        Parameters
        ----------
        player : {0, 1}, default 0
            The player's index.

        Returns
        -------
        list of Note
            At most three notes, in descending order of `cost`.

        Raises
        ------
        InvalidInputError
            If `player` is an integer other than 0 or 1.
        """
        player = validation.validate_int("player", player, 0, 1)
        history = self.game.history
        mistakes = [note for note in self.mistakes if history[note.shot].player == player]
        return sorted(mistakes, key=lambda note: -note.cost)[:WORST_NOTE_COUNT]

    def _repr_html_(self) -> str:
        from .review_report import render_review  # imports matplotlib, which is slow to load

        return render_review(self)

    def __repr__(self) -> str:
        return f"<Review: shots {len(self.notes)}, mistakes {len(self.mistakes)}>"


def review(game: Game, rack: int | None = None) -> Review:
    """Find the mistakes in one rack, and a better move for each.

    Each shot is compared with the pot that it attempted and with the hint for its position, under
    the aim error that its player had shown until then. The result is deterministic, and the game is
    not modified. A rack takes about a second.

    Parameters
    ----------
    game : Game
        A game with at least one shot, such as `view.game`. The rack need not be over.
    rack : int, optional
        Index of the rack, from 0. The default is the last rack that has shots.

    Returns
    -------
    Review
        It has `notes` for all shots, and `worst(player)` for a player's costliest mistakes. A
        notebook displays it as a report.

    Raises
    ------
    InvalidInputError
        If `game` or the requested rack has no shots, or `rack` is negative.
    TypeError
        If `game` is not a `Game`, or `rack` is not an integer.

    Examples
    --------
    >>> table = pb.Table({0: (693, 300), 3: (693, 100), 8: (1200, 560), 9: (200, 500)})
    >>> game = pb.Game(table=table, group="red")
    >>> verdict = game.shoot(277, 12)
    >>> [note] = pb.review(game).worst(player=0)
    >>> note.kind, note.text
    ('aim', 'Player 1 went for a red in the bottom middle, but aimed ...° too far left.')
    >>> game.at(note.shot).play(note.better).potted
    1
    """
    game = validation.validate_instance("game", game, Game, "view.game").copy()
    rack = _validate_rack(game, rack)
    turns = {index: turn for index, turn in enumerate(game.history) if turn.before.rack == rack}
    shot_range = range(min(turns), max(turns) + 1)

    @cache
    def get_aim_history(player: int, name: str) -> AimHistory:
        return AimHistory(game, player, name, shot_range)

    notes = []
    for index, turn in turns.items():
        # Only the earlier shots count, as they did for a hint in this position.
        aim_error = get_aim_history(turn.player, turn.names[turn.player]).estimate_error(index)
        notes.append(review_shot(game, index, to_planning_aim_error(aim_error)))
    aim_errors = tuple(
        get_aim_history(player, name).estimate_error(shot_range.stop)
        for player, name in enumerate(turns[max(turns)].names)
    )
    return Review(game, tuple(notes), aim_errors)


def _validate_rack(game: Game, rack: int | None) -> int:
    """Return `rack` if it has shots, or for None the last rack that has shots."""
    played_racks = sorted({turn.before.rack for turn in game.history})
    if not played_racks:
        raise InvalidInputError("game.history is empty: no shot has been played")
    if rack is None:
        return played_racks[-1]
    rack = validation.validate_int("rack", rack, 0)
    if rack not in played_racks:
        raise InvalidInputError(
            f"rack {rack} has no shots; the racks with shots, counted from 0, are {played_racks}"
        )
    return rack
