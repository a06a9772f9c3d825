"""The result of a league: its ranking, its forfeits and the moves of every rack."""

import contextlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TextIO

import numpy as np

from .. import validation
from ..csv_export import write_csv
from ..errors import InvalidInputError
from ..game import FilePath, Game
from ..rendering.html import render_html_table
from ..storage import atomic_file
from ..storage.envelope import wrap_decode_errors
from .conditions import Conditions
from .league_format import RackId, RackRecord, decode_league, encode_league
from .tournament_result import RackResult, Standings

if TYPE_CHECKING:
    from ..rendering.figure import Plot
    from ..ui.view import TableView

# The columns of the ranking table. The CSV file adds "Forfeit".
COLUMN_HEADINGS = ("Place", "Entry", "Points", "Won", "Drawn", "Lost", "Shots that pot", "Fouls")
# The largest file that `League.load` reads.
MAX_FILE_SIZE_MB = 500


class Row(NamedTuple):
    """One entry's totals in a `League`, over its racks against entries that did not forfeit.

    Attributes
    ----------
    name : str
        The entry's name.
    won, drawn, lost : int
        Numbers of racks.
    pot_rate : float
        The fraction of its shots that legally potted one of its balls, or 0 if it played none.
    foul_rate : float
        The fraction of its shots that were fouls, or 0 if it played none.
    """

    name: str
    won: int
    drawn: int
    lost: int
    pot_rate: float
    foul_rate: float

    @property
    def points(self) -> float:
        """The score: 1 for each rack won, and 0.5 for each draw."""
        return self.won + self.drawn / 2


def _compute_row(name: str, results: Sequence[RackResult]) -> Row:
    """Return the totals of the entry `name`, whose tally is `first` in each of `results`."""
    standings = Standings((name, "opponents"), tuple(results))
    won, lost = standings.wins
    pot_rate, _ = np.nan_to_num(standings.pot_rates).tolist()
    foul_rate, _ = np.nan_to_num(standings.foul_rates).tolist()
    return Row(name, won, standings.draws, lost, pot_rate, foul_rate)


def _render_forfeit_html(name: str, reason: str) -> str:
    """Return a collapsed element that shows the first line of `reason`, and expands to the rest."""
    summary, _, details = reason.partition("\n")
    return (
        f"<details><summary><b>{escape(name)}</b> forfeits. {escape(summary)}</summary>"
        f'<pre style="white-space: pre-wrap">{escape(details)}</pre></details>'
    )


@dataclass(frozen=True, eq=False, repr=False)
class League:
    """The result of `league`, or of `League.load`.

    A notebook displays it as a plot and a ranked table, followed by the forfeits. `print` shows
    the table and the forfeits as text.

    Attributes
    ----------
    entries : tuple of str
        The names of all entries, in the order in which they were passed.
    conditions : Conditions
        The league's `seed`, `rules` and `physics`, and its `errors` in aim, power and spin.
    played : mapping of RackId to RackRecord
        The `moves` and `result` of each rack, keyed by (first name, second name, index from 0).
        `game` replays one.
    forfeits : mapping of str to str
        The reason for each forfeit, by entry name. The first line is a summary. After a failure
        during a rack, the last line is code that recreates the position.

    Examples
    --------
    >>> result = pb.league({"Ada": "hard", "Bo": "easy"}, racks=2, progress=False)
    >>> [(row.name, row.points) for row in result.rows]
    [('Ada', 2.0), ('Bo', 0.0)]
    >>> result.save("league.json")
    >>> game = pb.League.load("league.json").game("Ada", "Bo", rack=2)
    >>> game.names[game.winner]
    'Ada'
    """

    entries: tuple[str, ...]
    conditions: Conditions
    played: Mapping[RackId, RackRecord]
    forfeits: Mapping[str, str]

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        """A `Row` for each entry that did not forfeit, ranked by points and then by pot rate.

        A row has `name`, `points`, `won`, `drawn`, `lost`, `pot_rate` and `foul_rate`.
        """
        results_by_name: dict[str, list[RackResult]] = {
            name: [] for name in self.entries if name not in self.forfeits
        }
        for rack_id, record in self.played.items():
            result = record.result
            if result is not None and all(name in results_by_name for name in rack_id.names):
                results_by_name[rack_id.first].append(result)
                results_by_name[rack_id.second].append(RackResult(result.second, result.first))
        rows = [_compute_row(name, results) for name, results in results_by_name.items()]
        return tuple(sorted(rows, key=lambda row: (-row.points, -row.pot_rate)))

    @property
    def ranking(self) -> list[str]:
        """The names of all entries, best first. Entries that forfeited are last."""
        forfeited_names = [name for name in self.entries if name in self.forfeits]
        return [row.name for row in self.rows] + forfeited_names

    def game(self, entry: str, opponent: str, rack: int = 1) -> Game:
        """Replay one rack between two entries, and return it as a `Game`.

        Parameters
        ----------
        entry, opponent : str
            The names of the two entries, in either order.
        rack : int, default 1
            The number of the rack between them, counted from 1.

        Returns
        -------
        Game
            The rack at its end, or where an entry forfeited. Player 0 is the entry that comes
            first in `entries`.

        Raises
        ------
        InvalidInputError
            If a name is not in `entries`, or that rack was not played. Also if the moves give a
            different result on this computer, or with this version of poolbook.
        """
        rack_id = self._find_rack_id(entry, opponent, rack)
        record = self.played[rack_id]
        game = self.conditions.make_game(rack_id.key)
        game.names = rack_id.names
        # An illegal move means that the replay has diverged, which is reported below.
        with contextlib.suppress(InvalidInputError):
            for move in record.moves:
                game.play(move)
        is_incomplete = len(game.history) < len(record.moves)
        if is_incomplete or record.result not in (None, RackResult.from_game(game)):
            cause = "use the computer and the version of poolbook that played it"
            if game.physics.user_functions:
                cause = f"a function of {game.physics!r} is random, or has changed"
            raise InvalidInputError(
                f"the replay of rack {rack} between {entry!r} and {opponent!r} differs from the "
                f"recorded result: {cause}"
            )
        return game

    def _find_rack_id(self, entry: str, opponent: str, rack: int) -> RackId:
        """Validate the arguments of `game`, and return the key of that rack in `played`."""
        for name in (entry, opponent):
            if name not in self.entries:
                raise InvalidInputError(f"{name!r} is not one of the entries, {list(self.entries)}")
        first, second = sorted((entry, opponent), key=self.entries.index)
        rack_id = RackId(first, second, validation.validate_int("rack", rack, 1) - 1)
        if rack_id not in self.played:
            rack_count = sum(played_id.names == rack_id.names for played_id in self.played)
            raise InvalidInputError(
                f"{entry!r} and {opponent!r} played {rack_count} rack(s), "
                f"so there is no rack {rack}"
            )
        return rack_id

    def watch(self, entry: str, opponent: str, rack: int = 1) -> TableView:
        """Show one rack between two entries on the table in a notebook, shot by shot.

        Parameters
        ----------
        entry, opponent : str
            The names of the two entries, in either order.
        rack : int, default 1
            The number of the rack between them, counted from 1.

        Returns
        -------
        TableView
            The table that shows the rack.

        Raises
        ------
        InvalidInputError
            If `game` cannot replay that rack.
        """
        from ..ui.api import watch_game

        return watch_game(self.game(entry, opponent, rack))

    def plot(self) -> Plot:
        """Plot the points of each entry as a bar, with text large enough for a projector.

        Returns
        -------
        matplotlib.figure.Figure
            The bar chart. A notebook displays the figure, and `savefig` writes it to a file.
        """
        from .plots import plot_league

        return plot_league(self)

    def to_csv(self, path: FilePath | TextIO) -> Path | None:
        """Write the ranking as CSV, with one row for each entry.

        The columns are Place, Entry, Points, Won, Drawn, Lost, Shots that pot, Fouls and Forfeit.
        The two rates are fractions from 0 to 1. An entry that forfeited has only Entry and Forfeit.

        Parameters
        ----------
        path : str, path-like or text file
            The file to write. An existing file is replaced atomically, and an open one stays open.

        Returns
        -------
        pathlib.Path or None
            If the file contained a saved match or a notebook, the numbered backup of that, such as
            league-2.csv. Otherwise None.

        Raises
        ------
        OSError
            If the file cannot be written. An existing file is then unchanged.
        """
        csv_rows: list[list[object]] = [[*COLUMN_HEADINGS, "Forfeit"]]
        for rank, row in enumerate(self.rows, 1):
            counts = (row.won, row.drawn, row.lost)
            rates = (round(row.pot_rate, 3), round(row.foul_rate, 3))
            csv_rows.append([rank, row.name, row.points, *counts, *rates, ""])
        for name, reason in self.forfeits.items():
            cells = dict.fromkeys(COLUMN_HEADINGS, "") | {"Entry": name}
            csv_rows.append([*cells.values(), reason])
        return write_csv(path, csv_rows)

    def save(self, path: FilePath) -> Path | None:
        """Write the league, with the moves of every rack, as JSON that `League.load` reads.

        Parameters
        ----------
        path : str or path-like
            The file to write, which must end in ".json". An existing file is replaced atomically.

        Returns
        -------
        pathlib.Path or None
            If the file contained a saved match or a notebook, the numbered backup of that, such as
            match-2.json. Otherwise None.

        Raises
        ------
        InvalidInputError
            If `path` has another suffix.
        OSError
            If the file cannot be written. An existing file is then unchanged.
        """
        file_path = validation.validate_file_path(path, [".json"])
        document = encode_league(self.entries, self.conditions, self.played, self.forfeits)
        return atomic_file.write_file(file_path, json.dumps(document).encode())

    @staticmethod
    def load(path: FilePath) -> League:
        """Read a league that `League.save` or the `poolbook league` command wrote.

        Parameters
        ----------
        path : str or path-like
            A ".json" file of at most 500 MB.

        Returns
        -------
        League
            The saved result.

        Raises
        ------
        InvalidInputError
            If the file has another suffix, is too large, is damaged, is not a league, or has a
            newer format version.
        OSError
            If the file cannot be read.
        """
        path = validation.validate_file_path(path, [".json"])
        size_mb = path.stat().st_size / 1e6
        if size_mb > MAX_FILE_SIZE_MB:
            raise InvalidInputError(
                f"{path} has {size_mb:,.1f} MB; the limit for a league is {MAX_FILE_SIZE_MB} MB"
            )
        with wrap_decode_errors(str(path)):
            # From bytes, `json.loads` detects the encoding and skips a byte order mark.
            document = json.loads(path.read_bytes())
        return League(*decode_league(document, path))

    def _format_table_rows(self) -> Iterator[list[str]]:
        yield list(COLUMN_HEADINGS)
        for rank, row in enumerate(self.rows, 1):
            counts = (str(row.won), str(row.drawn), str(row.lost))
            rates = (f"{row.pot_rate:.0%}", f"{row.foul_rate:.0%}")
            yield [str(rank), row.name, f"{row.points:g}", *counts, *rates]

    def __str__(self) -> str:
        table_rows = list(self._format_table_rows())
        widths = [max(map(len, column)) for column in zip(*table_rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in table_rows]
        lines += [f"\n{name} forfeits. {reason}" for name, reason in self.forfeits.items()]
        return "\n".join(lines)

    def __repr__(self) -> str:
        leader = f", led by {self.rows[0].name}" if self.rows else ""
        return f"<League of {len(self.entries)} entries{leader}; {len(self.forfeits)} forfeited>"

    def _repr_html_(self) -> str:
        fragments = [
            self.plot().to_html("The points as bars"),
            render_html_table(self._format_table_rows()),
            *(_render_forfeit_html(name, reason) for name, reason in self.forfeits.items()),
        ]
        # These classes stop MathJax from typesetting text between two dollar signs in a name.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(fragments)}</div>'
