"""A review as HTML: a summary table, a plot of the lead, and diagrams of the costliest shots."""

from html import escape

import numpy as np

from ..game import Game, Move, Position
from ..rendering.figure import PLAYER_COLORS, Plot
from ..rendering.html import render_html_table
from ..rendering.labels import select_fonts, shorten_names
from ..rendering.svg import WHITE, get_path_color, render_position, to_data_url, wrap_svg
from ..table import GROUPS
from .reviews import Note, Review

# An aim error is displayed as a range between these multiples of its estimate, because a match has
# too few pots for a precise value.
AIM_ERROR_BOUNDS = 0.6, 2.0
WINNING_LEAD = 8  # balls
TURN_LEAD = 0.5  # balls credited to the player whose turn it is
LEAD_SIGNS = 1, -1  # the sign of a lead that favors player 0, and player 1
MAX_NAME_WIDTH = 30  # in Latin characters
DIAGRAM_WIDTH = 440  # CSS pixels
CLOTH_COLOR = "#1a8259"  # the background of the key's symbols, as in the diagrams
# The key to the diagrams: the SVG elements of each symbol, in a box of 44 by 24, and its meaning.
KEY_ENTRIES = (
    (f'<path d="M6 12H38" stroke="{WHITE}" stroke-width="2"/>', "the cue ball's path"),
    (
        f'<path d="M6 8H38" stroke="{get_path_color(1, numbered=False)}" stroke-width="2"/>'
        f'<path d="M6 16H38" stroke="{get_path_color(9, numbered=False)}" stroke-width="2"/>',
        "another ball's path, in its color",
    ),
    (f'<circle cx="22" cy="12" r="7" fill="{WHITE}"/>', "a ball before the shot"),
    (
        f'<circle cx="22" cy="12" r="7" fill="none" stroke="{WHITE}" stroke-width="2" '
        'stroke-dasharray="2 2"/>',
        "where it stops or drops",
    ),
)


def render_review(review: Review) -> str:
    """Return the HTML that a notebook displays for `review`."""
    sections = [
        _render_summary(review),
        _plot_lead(review).to_html("Who was ahead after each shot"),
    ]
    if review.mistakes:
        sections.append(_render_key())
    for player, name in enumerate(review.names):
        notes = review.worst(player)
        heading = "costliest shots" if notes else "no mistakes"
        sections.append(f"<h4>{escape(name)}: {heading}</h4>")
        sections += [_render_mistake(review.game, note) for note in notes]
    # Without these classes, MathJax parses a name with dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(sections)}</div>'


def _render_summary(review: Review) -> str:
    turns = [review.game.history[note.shot] for note in review.notes]
    winner = turns[-1].verdict.winner
    rows = [["", "Shots", "Pots", "Fouls", "Typical aim error"]]
    for player, name in enumerate(review.names):
        verdicts = [turn.verdict for turn in turns if turn.player == player]
        pot_count = sum(verdict.potted for verdict in verdicts)
        foul_count = sum(verdict.foul is not None for verdict in verdicts)
        label = f"{name} (won)" if player == winner else name
        aim_error = _format_aim_error(review.aim_errors[player])
        rows.append([label, str(len(verdicts)), str(pot_count), str(foul_count), aim_error])
    return render_html_table(rows)


def _format_aim_error(aim_error: float | None) -> str:
    if aim_error is None:
        return "too few tries to tell"
    low, high = (aim_error * factor for factor in AIM_ERROR_BOUNDS)
    return f"about {low:.1f}° to {high:.1f}°"


def compute_lead(position: Position) -> float:
    """Return player 0's lead in balls, including TURN_LEAD. It is negative if player 1 leads."""
    if position.winner is not None:
        return WINNING_LEAD * LEAD_SIGNS[position.winner]
    remaining_counts = [
        len(GROUPS[group] & set(position.table)) if group else 0 for group in position.groups
    ]
    return remaining_counts[1] - remaining_counts[0] + TURN_LEAD * LEAD_SIGNS[position.player]


def _plot_lead(review: Review) -> Plot:
    lead_by_shot_number = {
        note.shot + 1: compute_lead(review.game.history[note.shot].next_position)
        for note in review.notes
    }
    # The curve starts at 0, before the rack's first shot.
    shot_numbers = [review.notes[0].shot, *lead_by_shot_number]
    leads = np.array([0, *lead_by_shot_number.values()])

    figure = Plot(figsize=(8, 2.5), dpi=90, layout="constrained")
    axes = figure.subplots()
    names, font_families = select_fonts(shorten_names(review.names, MAX_NAME_WIDTH))
    for player, name in enumerate(names):
        color = PLAYER_COLORS[player]
        sign = LEAD_SIGNS[player]
        axes.fill_between(
            shot_numbers, leads, where=sign * leads >= 0, color=color, alpha=0.5, interpolate=True
        )
        label_y = (WINNING_LEAD - 1) * sign
        label = axes.text(shot_numbers[0], label_y, f" {name}", va="center", parse_math=False)
        label.set(color=color, family=font_families)
        worst_shots = [note.shot + 1 for note in review.worst(player)]
        worst_leads = [lead_by_shot_number[shot_number] for shot_number in worst_shots]
        axes.plot(worst_shots, worst_leads, "o", color=color, markeredgecolor="black", zorder=3)
    axes.plot(shot_numbers, leads, color="#333", linewidth=1)
    y_limit = WINNING_LEAD + 0.5
    axes.set(xlabel="Shot (dots mark the costliest)", ylabel="Balls", ylim=(-y_limit, y_limit))
    ticks = range(-WINNING_LEAD, WINNING_LEAD + 1, WINNING_LEAD // 2)
    axes.set_yticks(ticks, [str(abs(tick)) for tick in ticks])
    axes.locator_params("x", integer=True)
    axes.margins(x=0.01)
    axes.set_title("Who was ahead", loc="left")
    return figure


def _render_key() -> str:
    entries = []
    for symbol, meaning in KEY_ENTRIES:
        svg = wrap_svg(
            f'<rect width="44" height="24" rx="4" fill="{CLOTH_COLOR}"/>{symbol}', 44, 24
        )
        entries.append(
            '<span style="display: inline-flex; align-items: center; gap: 6px">'
            f'<img alt="" style="margin: 0" src="{to_data_url(svg)}">{meaning}</span>'
        )
    return _render_row(["<b>Key</b>", *entries])


def _render_row(items: list[str]) -> str:
    """Return the HTML fragments in `items` side by side, wrapped on a narrow screen."""
    style = "display: flex; flex-wrap: wrap; align-items: center; gap: 6px 14px; margin: 8px 0 16px"
    return f'<div style="{style}">{"".join(items)}</div>'


def _render_mistake(game: Game, note: Note) -> str:
    game_before = game.at(note.shot)
    diagrams = [_render_move(game_before, game.history[note.shot].move, "What was played")]
    if note.better:
        diagrams.append(_render_move(game_before, note.better, "A better shot"))
    sentence = f'<p style="margin: 0"><b>Shot {note.shot + 1}.</b> {escape(note.text)}</p>'
    return sentence + _render_row(diagrams)


def _render_move(game: Game, move: Move, caption: str) -> str:
    shot = game.position.shot(move)
    # A ring is drawn at the start of each path, so reversed paths mark where the balls stop.
    reversed_paths = {ball: path[::-1] for ball, path in shot.paths.items()}
    svg = render_position(shot.before, reversed_paths, game.rules.numbered, physics=game.physics)
    # The caption is HTML and not part of the image, so that it has the theme's text color.
    return (
        f'<div style="text-align: center; max-width: 100%"><img alt="{caption}" '
        f'width="{DIAGRAM_WIDTH}" style="display: block; margin: 0 0 2px; max-width: 100%" '
        f'src="{to_data_url(svg)}">{caption}</div>'
    )
