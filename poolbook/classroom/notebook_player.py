"""A league player that is built by running its submission's statements.

A notebook's function cannot always be pickled: it may use a generator or an open file. So
`NotebookPlayer` holds source code, and unpickling it in a worker process runs that code and
returns the function.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..game import Game, Move
from ..lessons.checking.runner import Function
from ..workers.pickling import register_modules_by_value
from .shell import MarkingKernel, make_permissive_key
from .workspace import WorkspaceFiles


@dataclass(frozen=True)
class NotebookPlayer:
    """A placeholder that unpickles as the player function that a notebook defines.

    Attributes
    ----------
    function_name : str
        The global name of the player function.
    files : WorkspaceFiles
        Files to copy to the worker's working directory, by relative path.
    statement_sources : sequence of str
        The statements to run, in order.
    """

    function_name: str
    files: WorkspaceFiles
    statement_sources: Sequence[str]

    def __reduce__(self) -> tuple[Any, ...]:
        return _build_player, (self.function_name, self.files, self.statement_sources)

    def __call__(self, game: Game) -> Move:
        """Raise TypeError. This method exists because `league` requires a callable."""
        raise TypeError("a NotebookPlayer must be unpickled in a worker process to be called")


def _build_player(
    function_name: str, files: WorkspaceFiles, statement_sources: Sequence[str]
) -> Function:
    working_directory = Path.cwd()  # A statement may change it.
    kernel = MarkingKernel(files, make_permissive_key(function_name))
    for source in statement_sources:
        kernel.run_statement(source, is_lesson_code=False)
    register_modules_by_value(working_directory)
    return kernel.restore_answer(function_name)
