"""Plots of tournament and league results."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ..rendering.figure import PLAYER_COLORS, Plot
from ..rendering.labels import measure_text_width, select_fonts, shorten_names

if TYPE_CHECKING:
    from .league_result import League
    from .tournament_result import Standings

# Gold, silver and bronze, for the bars of the first three ranks.
MEDAL_COLORS = ("#e0a800", "#9aa3ab", "#b0703c")
# Text colors of ranks and notes, and of entries that forfeited.
NOTE_COLOR = "#666"
FORFEIT_COLOR = "#777"
# Maximum widths of a name in each plot, in Latin characters.
MAX_PLAYER_NAME_WIDTH = 30
MAX_ENTRY_NAME_WIDTH = 22
# Entries in one column of the league plot. With this limit a class fits on one wide screen.
MAX_ROWS_PER_COLUMN = 16


def plot_standings(standings: Standings) -> Plot:
    """Return a figure of each player's wins, with 95% intervals, beside the three rates."""
    figure = Plot(figsize=(8, 2.7), dpi=100, layout="constrained")
    win_axes, rate_axes = figure.subplots(1, 2)
    _draw_win_bars(win_axes, standings)
    _draw_rate_bars(rate_axes, standings)

    labels, font_families = select_fonts(shorten_names(standings.names, MAX_PLAYER_NAME_WIDTH))
    win_axes.set_yticks([0, 1], labels, family=font_families, parse_math=False)
    legend = figure.legend(
        rate_axes.containers, labels, loc="outside upper right", ncols=2, frameon=False
    )
    for text in legend.texts:
        text.set(family=font_families, parse_math=False)

    for axes in (win_axes, rate_axes):
        axes.set_xlim(0, 1.02)
        axes.invert_yaxis()
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _draw_win_bars(axes: Axes, standings: Standings) -> None:
    for player, color in enumerate(PLAYER_COLORS):
        win_rate = standings.wins[player] / standings.racks
        low, high = standings.intervals[player]
        error_bar = [[win_rate - low], [high - win_rate]]
        axes.barh(player, win_rate, height=0.6, xerr=error_bar, color=color, capsize=4)
    axes.set_xlabel("racks won, with 95% interval")


def _draw_rate_bars(axes: Axes, standings: Standings) -> None:
    bar_height = 0.36
    rates_by_label = standings.rates
    ticks = np.arange(len(rates_by_label))
    for player, color in enumerate(PLAYER_COLORS):
        rates = [rate_pair[player] for rate_pair in rates_by_label.values()]
        axes.barh(ticks + bar_height * (player - 0.5), rates, height=bar_height, color=color)
    axes.set_yticks(ticks, list(rates_by_label))
    axes.set_xlabel("share of shots or visits")


def plot_league(league: League) -> Plot:
    """Return a figure of each entry's points, in columns of up to `MAX_ROWS_PER_COLUMN` entries."""
    column_count = math.ceil(len(league.ranking) / MAX_ROWS_PER_COLUMN)
    row_count = math.ceil(len(league.ranking) / column_count)
    size_inches = (4 + 4.4 * column_count, 0.9 + 0.38 * row_count)
    figure = Plot(figsize=size_inches, dpi=100, layout="constrained")
    figure.suptitle("League points: 1 for a rack won, ½ for a draw", fontsize=16)

    short_names = shorten_names(league.ranking, MAX_ENTRY_NAME_WIDTH)
    labels, font_families = select_fonts(short_names)
    if labels != short_names:
        figure.supxlabel(
            "? stands for a letter that no font on this computer has", color=NOTE_COLOR
        )

    # The x axis is in league points. Bars start at 0, and labels start at the negative `label_x`.
    max_points = max([1, *(row.points for row in league.rows)])
    label_x = -max_points * (0.04 + 0.042 * max(map(measure_text_width, labels)))
    column_axes = figure.subplots(1, column_count, squeeze=False)[0]
    for axes in column_axes:
        axes.set_xlim(label_x - 0.15 * max_points, 1.15 * max_points)
        axes.set_ylim(row_count - 0.5, -0.5)
        axes.set_axis_off()

    text_style: dict[str, Any] = {
        "va": "center",
        "fontsize": 15,
        "family": font_families,
        "parse_math": False,
    }
    for index, label in enumerate(labels):
        column_index, y = divmod(index, row_count)
        axes = column_axes[column_index]
        if index < len(league.rows):
            points = league.rows[index].points
            color = MEDAL_COLORS[index] if index < len(MEDAL_COLORS) else PLAYER_COLORS[0]
            axes.barh(y, points, height=0.72, color=color)
            axes.text(label_x, y, f"{index + 1}  ", ha="right", color=NOTE_COLOR, **text_style)
            axes.text(label_x, y, label, **text_style)
            axes.text(points, y, f" {points:g}", **text_style)
        else:
            axes.text(label_x, y, label, color=FORFEIT_COLOR, **text_style)
            axes.text(0, y, "forfeit", color=FORFEIT_COLOR, **text_style)
    return figure
