"""The result of a tournament: counts for each rack, and statistics over all racks."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple, Self

from ..game import Game
from ..rendering.html import render_html_table

if TYPE_CHECKING:
    from ..rendering.figure import Plot

# The z-score of a two-sided 95% confidence interval.
Z95 = NormalDist().inv_cdf(0.975)


class Tally(NamedTuple):
    """One player's counts in one rack. A visit is a series of consecutive shots by one player.

    Attributes
    ----------
    wins : int
        1 if the player won the rack, otherwise 0.
    shots : int
        Shots played.
    pots : int
        Shots that legally potted one of the player's balls.
    fouls : int
        Shots that were fouls.
    first_visits : int
        1 if the player had a visit, otherwise 0.
    clearances : int
        1 if the player won the rack on the first visit, otherwise 0.
    """

    wins: int
    shots: int
    pots: int
    fouls: int
    first_visits: int
    clearances: int

    @classmethod
    def from_game(cls, game: Game, player: int) -> Self:
        """Count the shots of `player`, 0 or 1, in a `game` that holds one rack."""
        verdicts = [turn.verdict for turn in game.history if turn.player == player]
        first_visit_end = next(
            (verdict for verdict in verdicts if verdict.next_player != player), None
        )
        return cls(
            wins=int(game.winner == player),
            shots=len(verdicts),
            pots=sum(verdict.potted > 0 for verdict in verdicts),
            fouls=sum(verdict.foul is not None for verdict in verdicts),
            first_visits=min(len(verdicts), 1),
            clearances=int(first_visit_end is not None and first_visit_end.winner == player),
        )


class RackResult(NamedTuple):
    """The tallies of player 0 (`first`) and player 1 (`second`) in one rack."""

    first: Tally
    second: Tally

    @classmethod
    def from_game(cls, game: Game) -> Self:
        """Count the shots of both players in a `game` that holds one rack."""
        return cls(Tally.from_game(game, 0), Tally.from_game(game, 1))


def compute_wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of the proportion `successes / trials`.

    Unlike the normal approximation, it stays within 0 to 1, and has nonzero width at both ends.
    """
    center = successes + Z95**2 / 2
    margin = Z95 * math.sqrt(successes * (trials - successes) / trials + Z95**2 / 4)
    denominator = trials + Z95**2
    low = (center - margin) / denominator if successes > 0 else 0.0
    high = (center + margin) / denominator if successes < trials else 1.0
    return low, high


def _compute_rates(counts: tuple[int, int], totals: tuple[int, int]) -> tuple[float, float]:
    """Return each player's count divided by its total, or NaN where the total is 0."""
    first_rate, second_rate = (
        count / total if total else math.nan for count, total in zip(counts, totals, strict=True)
    )
    return first_rate, second_rate


@dataclass(frozen=True)
class Standings:
    """The result of `tournament`. A notebook displays it as a table and a plot.

    Every pair of values is in the order (first player, second player). Rates are fractions from
    0 to 1, or NaN for a player who played no shot.

    Attributes
    ----------
    names : tuple of str
        Each player's level or function name.
    by_rack : tuple of RackResult
        One result for each rack, in order. Its `first` and `second` hold each player's counts:
        `wins`, `shots`, `pots`, `fouls`, `first_visits` and `clearances`.

    Examples
    --------
    >>> standings = pb.tournament("hard", "easy", racks=4, progress=False)
    >>> standings
    <Standings: hard 4, easy 0, drawn 0>
    >>> low, high = standings.intervals[0]
    >>> round(low, 2), high
    (0.51, 1.0)
    """

    names: tuple[str, str]
    by_rack: tuple[RackResult, ...]

    def _sum_counts(self, get_count: Callable[[Tally], int]) -> tuple[int, int]:
        """Return each player's sum of `get_count(tally)` over all racks."""
        return (
            sum(get_count(rack.first) for rack in self.by_rack),
            sum(get_count(rack.second) for rack in self.by_rack),
        )

    @property
    def racks(self) -> int:
        """The number of racks played."""
        return len(self.by_rack)

    @property
    def wins(self) -> tuple[int, int]:
        """The number of racks that each player won."""
        return self._sum_counts(lambda tally: tally.wins)

    @property
    def draws(self) -> int:
        """The number of racks with no winner after 300 shots."""
        return self.racks - sum(self.wins)

    @property
    def intervals(self) -> tuple[tuple[float, float], ...]:
        """The 95% Wilson interval, (low, high), of the fraction of racks that each player wins."""
        return tuple(compute_wilson_interval(wins, self.racks) for wins in self.wins)

    @property
    def pot_rates(self) -> tuple[float, float]:
        """The fraction of each player's shots that legally potted one of that player's balls."""
        return _compute_rates(
            self._sum_counts(lambda tally: tally.pots),
            self._sum_counts(lambda tally: tally.shots),
        )

    @property
    def foul_rates(self) -> tuple[float, float]:
        """The fraction of each player's shots that were fouls."""
        return _compute_rates(
            self._sum_counts(lambda tally: tally.fouls),
            self._sum_counts(lambda tally: tally.shots),
        )

    @property
    def clearance_rates(self) -> tuple[float, float]:
        """The fraction of each player's first visits to the table that won the rack.

        A visit is a series of consecutive shots by one player. A break starts a first visit.
        """
        return _compute_rates(
            self._sum_counts(lambda tally: tally.clearances),
            self._sum_counts(lambda tally: tally.first_visits),
        )

    @property
    def rates(self) -> dict[str, tuple[float, float]]:
        """The pot, foul and clearance rates, keyed by their labels in the table and the plot."""
        return {
            "Shots that pot": self.pot_rates,
            "Fouls": self.foul_rates,
            "First visits cleared": self.clearance_rates,
        }

    def plot(self) -> Plot:
        """Plot the fraction of racks won, with 95% intervals, beside the three rates.

        Returns
        -------
        matplotlib.figure.Figure
            Two bar charts. A notebook displays the figure, and `savefig` writes it to a file.
        """
        from .plots import plot_standings

        return plot_standings(self)

    def _format_table_rows(self) -> Iterator[list[str]]:
        yield ["Player", "Wins", "95% interval", *self.rates]
        for player, (low, high) in enumerate(self.intervals):
            rates = [rate_pair[player] for rate_pair in self.rates.values()]
            yield [
                self.names[player],
                str(self.wins[player]),
                f"{low:.0%} to {high:.0%}",
                *("–" if math.isnan(rate) else f"{rate:.0%}" for rate in rates),
            ]

    def __repr__(self) -> str:
        first_name, second_name = self.names
        first_wins, second_wins = self.wins
        return (
            f"<Standings: {first_name} {first_wins}, {second_name} {second_wins}, "
            f"drawn {self.draws}>"
        )

    def _repr_html_(self) -> str:
        caption = f"{self.racks:,} racks, {self.draws:,} drawn"
        table_html = render_html_table(self._format_table_rows(), caption)
        return table_html + self.plot().to_html("The same figures as bars")
