"""A titled sequence of steps."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .. import validation
from ..errors import InvalidInputError
from ..storage.atomic_file import write_file
from .page import render_document, render_steps_page
from .step import WalkthroughStep
from .text import TITLE_LIMITS, validate_text


@dataclass(frozen=True, init=False)
class Walkthrough:
    """An immutable sequence of questions, each of which a shot answers.

    ``play(walkthrough)`` presents it at the playable table. As a notebook's output it shows every
    step with its answer folded, which needs no kernel. `save` writes it as a page or a worksheet.

    Parameters
    ----------
    title : str
        One line of plain text, of at most 80 characters.
    steps : iterable of WalkthroughStep
        At least one step, in the order of presentation. The attribute is a tuple.

    Raises
    ------
    InvalidInputError
        If `title` is empty or exceeds its limit, or `steps` is empty.
    TypeError
        If an argument has the wrong type.

    Examples
    --------
    >>> table = pb.Table({0: (300, 355), 3: (600, 355)})
    >>> step = pb.WalkthroughStep("Which ball moves on?", table, pb.Move(0, 15), "The 3.")
    >>> pb.Walkthrough("Collisions", [step])
    <Walkthrough 'Collisions' of 1 step>
    """

    title: str
    steps: tuple[WalkthroughStep, ...]

    def __init__(self, title: str, steps: Iterable[WalkthroughStep]) -> None:
        # The dataclass is frozen, so the validated values are written to its `__dict__`.
        vars(self).update(
            title=validate_text("title", title, TITLE_LIMITS), steps=_validate_steps(steps)
        )

    def save(self, path: str | os.PathLike[str], include_answers: bool = True) -> Path | None:
        """Write one self-contained HTML file, atomically. An existing file is replaced.

        Parameters
        ----------
        path : str or path-like
            The file, whose name must end in ".html". Its directory must exist.
        include_answers : bool, default True
            If True, write the teacher's copy: each step has its animated shot, answer and verdict,
            which are folded on screen and unfolded in print. If False, write a worksheet for A4 or
            Letter paper: each step has its start position, its question and lines to write on.

        Returns
        -------
        pathlib.Path or None
            The path of a backup, if the file held a saved match or a notebook. Otherwise None.

        Raises
        ------
        InvalidInputError
            If the file name does not end in ".html".
        OSError
            If the file cannot be written.
        """
        path = validation.validate_file_path(path, [".html"])
        include_answers = validation.validate_bool("include_answers", include_answers)
        return write_file(path, render_document(self.title, self.steps, include_answers).encode())

    def _repr_html_(self) -> str:
        return render_steps_page(self.title, self.steps)

    def __repr__(self) -> str:
        plural_suffix = "s" if len(self.steps) > 1 else ""
        return f"<Walkthrough {self.title!r} of {len(self.steps)} step{plural_suffix}>"


def _validate_steps(steps: object) -> tuple[WalkthroughStep, ...]:
    if isinstance(steps, str) or not isinstance(steps, Iterable):
        raise validation.make_type_error("steps", "a list of WalkthroughStep", steps)
    example = "WalkthroughStep(question, start, move)"
    validated_steps = tuple(
        validation.validate_instance(f"steps[{index}]", step, WalkthroughStep, example)
        for index, step in enumerate(steps)
    )
    if not validated_steps:
        raise InvalidInputError("steps must contain at least one WalkthroughStep")
    return validated_steps
