"""The walkthrough that notebooks/walkthrough.ipynb defines."""

from functools import cache
from unittest.mock import patch

import nbformat

from .paths import NOTEBOOKS

WALKTHROUGH_PATH = NOTEBOOKS / "walkthrough.ipynb"


@cache
def load_walkthrough():
    """Execute the notebook's code in this process, and return its argument to `pb.play`."""
    namespace = {}
    with patch("poolbook.play") as play:
        for cell in nbformat.read(WALKTHROUGH_PATH, as_version=4).cells:
            if cell.cell_type == "code":
                exec(cell.source, namespace)
    [walkthrough] = play.call_args.args
    return walkthrough
