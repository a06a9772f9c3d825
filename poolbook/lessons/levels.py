"""Plots that compare the search levels, "easy" to "insane", with confidence intervals."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from random import Random
from typing import Any, NamedTuple

import numpy as np

from ..contests.tournament_result import Standings, compute_wilson_interval
from ..game import Game
from ..players.computer import TRIES
from ..rendering.figure import Plot
from ..table import CUE, EIGHT
from .exercises.inputs import sample_table
from .style import figure

SERIES_MARKERS = "os^"  # matplotlib marker codes: circle, square and triangle
SERIES_X_OFFSET = 0.12  # the horizontal offset between series; adjacent levels are 1 apart


class _Proportion(NamedTuple):
    success_count: int
    trial_count: int


def random_positions(count: int) -> list[Game]:
    """Return games in random positions, which are the same on every call.

    Each table has the cue ball, the 8, three reds and three yellows. The shooter has the reds.

    Parameters
    ----------
    count : int
        The number of games.

    Returns
    -------
    list of Game
        New games with the default rules and physics.
    """
    rng = Random(0)
    balls = (CUE, 1, 2, 3, EIGHT, 9, 10, 11)
    return [Game(table=sample_table(rng, balls), group="red") for _ in range(count)]


def _draw_proportions[Result](
    axes: Any,
    y_label: str,
    series: Mapping[str, Mapping[str, Result]],
    get_proportion: Callable[[Result], _Proportion],
) -> None:
    """Draw `get_proportion(series[label][level])` in percent, with 95% confidence intervals."""
    markers = cycle(SERIES_MARKERS)
    for index, (label, results) in enumerate(series.items()):
        proportions = [get_proportion(results[level]) for level in TRIES]
        percentages = 100 * np.array([successes / trials for successes, trials in proportions])
        intervals = [compute_wilson_interval(*proportion) for proportion in proportions]
        errors = abs(100 * np.transpose(intervals) - percentages)
        x = np.arange(len(TRIES)) + SERIES_X_OFFSET * index
        axes.errorbar(x, percentages, errors, fmt=next(markers), capsize=4, label=label)
    tick_labels = [f"{level}\n{try_count} tries" for level, try_count in TRIES.items()]
    axes.set_xticks(range(len(TRIES)), tick_labels)
    axes.set(ylabel=y_label, xlim=(-0.4, len(TRIES) - 0.5), ylim=(0, 102))


def pots_figure(series: Mapping[str, Mapping[str, Sequence[bool]]]) -> Plot:
    """Plot the pot rate of each search level, with 95% confidence intervals.

    Parameters
    ----------
    series : mapping
        For each legend label, a mapping from each of "easy", "medium", "hard" and "insane" to a
        nonempty sequence of bool that says whether each of that level's shots potted a ball.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, with one axes.
    """
    plot, axes = figure(height=3.6, width=6.5)
    _draw_proportions(axes, "shots that pot (%)", series, _count_successes)
    axes.legend(loc="upper left")
    axes.set_title("The same positions for each level, with 95% intervals")
    return plot


def _count_successes(outcomes: Sequence[bool]) -> _Proportion:
    return _Proportion(sum(outcomes), len(outcomes))


def _count_first_player_wins(standings: Standings) -> _Proportion:
    return _Proportion(standings.wins[0], standings.racks)


def _count_first_player_pots(standings: Standings) -> _Proportion:
    tallies = [rack.first for rack in standings.by_rack]
    return _Proportion(sum(tally.pots for tally in tallies), sum(tally.shots for tally in tallies))


def levels_figure(series: Mapping[str, Mapping[str, Standings]]) -> Plot:
    """Plot the win rate and the pot rate of each search level, with 95% confidence intervals.

    Parameters
    ----------
    series : mapping
        For each legend label, a mapping from each of "easy", "medium", "hard" and "insane" to the
        result of ``pb.tournament(level, "medium")``.

    Returns
    -------
    matplotlib.figure.Figure
        The figure. Its first axes has the win rates, and its second the pot rates.
    """
    plot, (win_axes, pot_axes) = figure(2, height=3.6)
    _draw_proportions(win_axes, "racks won (%)", series, _count_first_player_wins)
    _draw_proportions(pot_axes, "shots that pot (%)", series, _count_first_player_pots)
    win_axes.legend(loc="lower right")
    plot.suptitle("Each level against medium, with 95% intervals")
    return plot
