"""Running one submission among its files, for both marking and the league."""

from functools import partial

from ..workers.pool import RemoteError, WorkerPool, WorkerTerminatedError
from .disk_space import require_free_space
from .execution_plan import ExecutionStep
from .executor import ExecutionLog, execute_steps
from .shell import AnswerKey, MarkingKernel
from .workspace import WorkspaceFiles


class KernelStartError(Exception):
    """The kernel of one submission could not be created. The message is a note for its row."""


def run_submission(
    steps: list[ExecutionStep],
    files: WorkspaceFiles,
    answer_key: AnswerKey,
    pool: WorkerPool,
    timeout: float,
) -> ExecutionLog:
    """Run `steps` in a copy of `files`, with `timeout` seconds for each statement.

    Raises
    ------
    KernelStartError
        If the kernel cannot be created with these files. Other submissions can still run.
    OSError
        If the temporary directory is full, or no worker process can be started.
    """
    require_free_space(pool.temporary_directory, files)
    kernel_factory = partial(MarkingKernel, files, answer_key)
    try:
        with execute_steps(steps, kernel_factory, pool, timeout) as (log, _):
            return log
    except ChildProcessError as error:
        require_free_space(pool.temporary_directory, files)
        if isinstance(error.__cause__, RemoteError | WorkerTerminatedError):
            message = f"It was not run, because its kernel did not start: {error.__cause__}."
            raise KernelStartError(message) from None
        raise
