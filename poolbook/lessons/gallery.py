"""Titled shot animations for a notebook."""

from collections.abc import Mapping
from html import escape

from .. import validation
from ..game import Turn
from ..physics import Shot
from ..rendering.animation import render_animation, render_image_tag
from ..rules import Rules, format_ball

# Inline blocks wrap, so figures share a row only if each fits at its full size.
FIGURE_STYLE = "display:inline-block;vertical-align:top;max-width:100%;margin:0 16px 16px 0"


class ShotGallery:
    """Shots that a notebook displays as looping animations, each with a title.

    The output needs no kernel, script or trust, so it also plays in a stored notebook.

    Parameters
    ----------
    shots : mapping of str to Shot or Turn
        The shots by title, which is plain text. The caption of a `Turn`, an item of
        `Game.history`, is its verdict. The caption of a `Shot` lists the balls that it pocketed.

    Attributes
    ----------
    shots : dict of str to Shot or Turn
        A copy of the argument.

    Raises
    ------
    TypeError
        If `shots` is not a mapping, or has a value that is neither a `Shot` nor a `Turn`.

    Examples
    --------
    >>> from poolbook.lessons import ShotGallery
    >>> game = pb.Game()
    >>> verdict = game.shoot(0, 65)
    >>> bank = pb.simulate(pb.Table({0: (300, 200)}), 45, 30)
    >>> ShotGallery({"A bank": bank, "A break, with its verdict": game.history[-1]})
    <ShotGallery: A bank; A break, with its verdict>
    """

    def __init__(self, shots: Mapping[str, Shot | Turn]) -> None:
        if not isinstance(shots, Mapping):
            raise validation.make_type_error("shots", 'a dict such as {"A bank": shot}', shots)
        for title, item in shots.items():
            if not isinstance(item, Shot | Turn):
                raise validation.make_type_error(f"shots[{title!r}]", "a Shot or a Turn", item)
        self.shots = {str(title): item for title, item in shots.items()}

    def _repr_html_(self) -> str:
        return "".join(_render_figure(title, item) for title, item in self.shots.items())

    def __repr__(self) -> str:
        return f"<ShotGallery: {'; '.join(self.shots)}>"


def _render_figure(title: str, item: Shot | Turn) -> str:
    if isinstance(item, Turn):
        svg = render_animation(item.shot, item.rules.numbered)
        caption = item.verdict.reason
    else:
        svg = render_animation(item)
        caption = _describe_pocketed_balls(item)
    return (
        f'<figure style="{FIGURE_STYLE}"><div style="font-size:1.2em"><b>{escape(title)}</b></div>'
        f"{render_image_tag(svg, f'An animated shot: {title}')}"
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )


def _describe_pocketed_balls(shot: Shot) -> str:
    """Return a sentence such as "Potted: a red, the cue ball.", or "" if no ball was pocketed."""
    rules = Rules(numbered=False)
    names = ", ".join(format_ball(rules, ball) for ball in shot.pocketed)
    return f"Potted: {names}." if names else ""
