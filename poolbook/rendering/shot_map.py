"""A plot of the verdict for every angle and power from one position."""

from enum import Enum

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from numpy.typing import NDArray

from .. import validation
from ..errors import InvalidInputError
from ..game import Game, validate_game
from ..physics import MAX_POWER, simulate_many
from ..rules import Foul, Verdict
from ..table import CUE
from .figure import Plot


class ShotCategory(Enum):
    """The category of a shot that is legal or ends the rack. The value is its legend label."""

    WIN = "wins the rack"
    POT = "pots, shoots again"
    TURN_PASSED = "legal, turn passes"
    LOSS = "loses the rack"


# In legend order. Legal shots are blue or green, and fouls are warm or gray. The colors also differ
# in lightness. A foul that always loses the rack is a LOSS, and needs no entry.
CATEGORY_COLORS: dict[ShotCategory | Foul, str] = {
    ShotCategory.WIN: "#00e08a",
    ShotCategory.POT: "#0b4f9e",
    ShotCategory.TURN_PASSED: "#9ccbee",
    Foul.WEAK_BREAK: "#d9cfb8",
    Foul.SCRATCH: "#d55e00",
    Foul.NO_CONTACT: "#f1f1f1",
    Foul.WRONG_FIRST_CONTACT: "#f8d9a0",
    Foul.WRONG_COLOR: "#b5508f",
    Foul.NO_CUSHION: "#a8a29a",
    ShotCategory.LOSS: "#111111",
}
CATEGORIES = tuple(CATEGORY_COLORS)

MAX_ANGLE_COUNT = 7200
MAX_POWER_COUNT = 260
MIN_DISPLAYED_FRACTION = 0.0005  # a smaller fraction would be displayed as 0.0%


def shot_map(game: Game, angles: int = 720, powers: int = 65) -> Plot:
    """Plot the verdict for a grid of angles and powers from the current position.

    The shots have no spin, and every pot is treated as called. The game is not modified.

    Parameters
    ----------
    game : Game
        A game whose rack is not over, with the cue ball on the table.
    angles : int, default 720
        Number of angles, from 1 to 7,200, evenly spaced from 0 degrees around the full circle.
    powers : int, default 65
        Number of powers, from 1 to 260, evenly spaced from ``65 / powers`` to 65 px/frame.

    Returns
    -------
    matplotlib.figure.Figure
        An image with angle on the x axis and power on the y axis. Its legend gives the percentage
        of shots with each result. A notebook displays it, and `savefig` writes it to a file.

    Raises
    ------
    InvalidInputError
        If the rack is over, the cue ball has not been placed, or a count is out of range.
    TypeError
        If `game` is not a `Game`, or a count is not an integer.

    Examples
    --------
    >>> figure = pb.shot_map(pb.Game(), angles=90, powers=10)
    >>> figure.axes[0].get_title()
    '900 shots under arcade rules'
    """
    game = validate_game(game)
    if CUE not in game.table:
        raise InvalidInputError("the cue ball is in hand: call game.place(x, y) before shot_map")
    angle_count = validation.validate_int("angles", angles, 1, MAX_ANGLE_COUNT)
    power_count = validation.validate_int("powers", powers, 1, MAX_POWER_COUNT)
    angle_step = 360 / angle_count
    power_step = MAX_POWER / power_count
    angle_row = np.arange(angle_count) * angle_step
    power_column = np.linspace(power_step, MAX_POWER, power_count)[:, None]
    shots = simulate_many(game.table, angle_row, power_column, game.physics)
    verdicts = game.as_if_called().judge_many(shots)
    category_indices = verdicts.map(lambda verdict: CATEGORIES.index(_classify_verdict(verdict)))

    figure = Plot(figsize=(9, 3.9), dpi=100, layout="constrained")
    axes = figure.subplots()
    axes.imshow(
        category_indices,
        cmap=ListedColormap(list(CATEGORY_COLORS.values())),
        vmin=-0.5,
        vmax=len(CATEGORIES) - 0.5,
        origin="lower",
        aspect="auto",
        interpolation="nearest",
        extent=(-angle_step / 2, 360 - angle_step / 2, power_step / 2, MAX_POWER + power_step / 2),
    )
    axes.set(xlabel="angle (degrees)", ylabel="power (px/frame)", xticks=range(0, 361, 45))
    axes.set_title(f"{category_indices.size:,} shots under {game.rules.name} rules")
    axes.grid(False)
    handles = _make_legend_handles(category_indices)
    figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
    return figure


def _classify_verdict(verdict: Verdict) -> ShotCategory | Foul:
    if verdict.winner is not None:
        return ShotCategory.LOSS if verdict.foul else ShotCategory.WIN
    if verdict.foul:
        return verdict.foul
    return ShotCategory.POT if verdict.potted else ShotCategory.TURN_PASSED


def _make_legend_handles(category_indices: NDArray[np.intp]) -> list[Patch]:
    """Return a labeled patch for each category that occurs in `category_indices`."""
    counts = np.bincount(category_indices.ravel(), minlength=len(CATEGORIES))
    return [
        Patch(
            facecolor=CATEGORY_COLORS[category],
            edgecolor="#888",
            label=_format_legend_label(category, count / category_indices.size),
        )
        for category, count in zip(CATEGORIES, counts, strict=True)
        if count
    ]


def _format_legend_label(category: ShotCategory | Foul, fraction: float) -> str:
    name = f"foul: {category.value}" if isinstance(category, Foul) else category.value
    percentage = f"{fraction:.1%}" if fraction >= MIN_DISPLAYED_FRACTION else "<0.1%"
    return f"{name} ({percentage})"
