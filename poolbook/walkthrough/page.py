"""The HTML of a walkthrough: a page with folded answers, and a worksheet with none.

The page uses only tags and attributes that JupyterLab keeps in an untrusted notebook.
"""

from collections.abc import Sequence
from html import escape
from importlib.resources import files

from ..game import Game
from ..rendering.animation import render_animation, render_image_tag
from ..rendering.captions import format_setup, format_verdict
from .diagram import render_start_position
from .step import WalkthroughStep

# The classes that stop MathJax 2 and MathJax 3 from typesetting the text between dollar signs.
NO_MATH_CLASSES = "tex2jax_ignore mathjax_ignore"
WRITING_LINE_COUNT = 5


def render_steps_page(title: str, steps: Sequence[WalkthroughStep]) -> str:
    """Return an HTML fragment of every step, with its answer in a closed `<details>`."""
    sections = "".join(
        f"<section>{_render_question(number, step, is_outline=False)}"
        f"{_render_answer(step)}</section>"
        for number, step in enumerate(steps, start=1)
    )
    return f'<div class="{NO_MATH_CLASSES}"><h2>{escape(title)}</h2>{sections}</div>'


def _render_worksheet(title: str, steps: Sequence[WalkthroughStep]) -> str:
    writing_lines = f'<div class="writing-lines">{"<hr>" * WRITING_LINE_COUNT}</div>'
    sections = "".join(
        f"<section>{_render_question(number, step, is_outline=True)}{writing_lines}</section>"
        for number, step in enumerate(steps, start=1)
    )
    return f'<header><h2>{escape(title)}</h2><p class="name">Name</p></header>{sections}'


def render_document(title: str, steps: Sequence[WalkthroughStep], include_answers: bool) -> str:
    """Return a self-contained HTML document: the page if `include_answers`, or the worksheet."""
    style_sheet = files(__package__).joinpath("page.css").read_text("utf-8")
    render_body = render_steps_page if include_answers else _render_worksheet
    return (
        '<!DOCTYPE html>\n<html><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{style_sheet}</style></head>"
        f"<body>{render_body(title, steps)}</body></html>\n"
    )


def _render_text(text: str) -> str:
    return escape(text).replace("\n", "<br>")


def _render_question(number: int, step: WalkthroughStep, *, is_outline: bool) -> str:
    """Return the question and start position of `step`, without playing its shot."""
    game = step.make_game()
    position = game.position.prepare_shot(step.move.place)
    svg = render_start_position(position, step.move, game.rules.numbered, is_outline=is_outline)
    image = render_image_tag(svg, f"The table before shot {number}, with the cue lined up")
    return (
        f'<p class="question"><strong>{number}. {_render_text(step.question)}</strong></p>'
        f"<div>{image}<p><small>{escape(format_setup(game, step.move))}</small></p></div>"
    )


def _render_answer(step: WalkthroughStep) -> str:
    """Return a closed `<details>` with the animated shot, the answer and any verdict of `step`."""
    game = step.make_game()
    game.play(step.move)
    turn = game.history[-1]
    content = render_image_tag(render_animation(turn.shot, game.rules.numbered), "The shot")
    if step.answer:
        content += f"<p>{_render_text(step.answer)}</p>"
    if isinstance(game, Game):
        content += f"<p><em>{escape(format_verdict(turn))}</em></p>"
    return f"<details><summary>Answer</summary>{content}</details>"
