"""A plot of the progress of a search, drawn over the shot map of its position."""

from collections.abc import Callable, Sequence

from matplotlib.lines import Line2D

from ..game import Game
from ..players.search import RESTART_EVERY, Try
from ..rendering.figure import Plot
from ..rendering.shot_map import shot_map


def replay(game: Game, tries: Sequence[Try]) -> Callable[[int], Plot]:
    """Return a function that plots the first `count` tries of a search, for use in a `Lab`.

    The shot map is slow to compute, so it is computed once, and every call of the returned
    function updates and returns the same figure.

    Parameters
    ----------
    game : Game
        The game whose position was searched.
    tries : sequence of Try
        The tries in order, as from `Computer.practice`.

    Returns
    -------
    callable
        A function of `count`, from 1 to ``len(tries)``, that returns a matplotlib figure. It marks
        the random restarts, the mutations, and the try with the highest score.
    """
    plot = shot_map(game)
    axes = plot.axes[0]
    axes.autoscale(False)
    (restart_markers,) = axes.plot([], [], "s", mfc="white", mec="black", ms=7, label="fresh guess")
    (mutation_markers,) = axes.plot([], [], "o", mfc="black", mec="white", ms=5, label="tweak")
    (best_marker,) = axes.plot([], [], "*", mfc="#f0e442", mec="black", ms=17, label="best so far")
    axes.legend(loc="lower right", ncols=3, framealpha=0.9, fontsize=9)

    def draw_tries(count: int) -> Plot:
        visible_tries = tries[:count]
        best = max(visible_tries, key=lambda attempt: attempt.score)
        mutations = [
            attempt for index, attempt in enumerate(visible_tries) if index % RESTART_EVERY != 0
        ]
        _update_markers(restart_markers, visible_tries[::RESTART_EVERY])
        _update_markers(mutation_markers, mutations)
        _update_markers(best_marker, [best])
        axes.set_title(f"Best of {count}: {best.score:,.0f} points. {best.verdict.reason}", size=11)
        return plot

    return draw_tries


def _update_markers(markers: Line2D, tries: Sequence[Try]) -> None:
    markers.set_data([attempt.angle for attempt in tries], [attempt.power for attempt in tries])
    markers.set_clip_on(False)
    markers.set_in_layout(False)
