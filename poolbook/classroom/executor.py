"""Running a notebook's steps in a worker process, and recovering when the worker terminates.

A step that raises an exception is recorded, and execution continues with the next step.

A step that exceeds its timeout or the memory limit, or that exits the interpreter, terminates the
worker, and the notebook's namespace is lost. The step is then added to `skipped_indices`, and all
the other steps run again from the start in a new worker. Each restart skips at least one more
step, so the loop ends. Errors and feedback from before a restart are kept.

If the step that terminated the worker was checking an answer, later checks of that answer would
probably time out too. They are also skipped, up to the next statement that redefines it or a
name that it uses. If a check cancelled the answer itself, only the inserted checks are skipped.

A check limits each call of an answer as it does in a notebook, but with `MARKING_TIMEOUT_FACTOR`
times the timeout. The time in those calls does not count against the step's timeout.
"""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from tqdm import tqdm

from ..lessons.checking.exercise import Feedback
from ..lessons.checking.runner import set_timeout_factor
from ..workers.pool import RemoteError, Worker, WorkerPool, WorkerTerminatedError
from .execution_plan import ExecutionStep
from .shell import MarkingKernel, StepResult
from .statements import Statement, find_required_statements

# The default timeout for one statement, in seconds.
STATEMENT_TIMEOUT = 10
# The timeout for a check's own work, such as running the solution, in statement timeouts.
CHECK_TIMEOUT_FACTOR = 6
# The timeout for a call of an answer, as a multiple of that in a notebook, since the teacher's
# computer may be slower. It applies at `STATEMENT_TIMEOUT`, and is proportional to the actual one.
MARKING_TIMEOUT_FACTOR = 3
# The number of characters of a statement that an error message quotes, at most.
MAX_EXCERPT_LENGTH = 60
# The order of feedback statuses. The highest rank among an exercise's attempts is its mark.
STATUS_RANKS = {"blank": 0, "wrong": 1, "right": 2}


class Attempt(NamedTuple):
    """The feedback from one check of an answer, and the index of the step that made the check."""

    step_index: int
    exercise_name: str
    feedback: Feedback


class StatementFailure(NamedTuple):
    """A statement that did not parse or complete, and a note for the teacher that says why."""

    statement: Statement
    message: str


@dataclass
class ExecutionLog:
    """The results of running a notebook's steps, accumulated over all restarts.

    Attributes
    ----------
    steps : list of ExecutionStep
        The plan that was run.
    skipped_indices : set of int
        The steps that the last worker did not run: invalid statements, steps that terminated a
        worker, and later checks of an answer that terminated one or timed out.
    errors : dict of int to str
        For each failed step's index, a verb phrase such as "raised NameError: ...".
    attempts : list of Attempt
        Every check of an answer, in the order of execution.
    """

    steps: list[ExecutionStep]
    skipped_indices: set[int]
    errors: dict[int, str] = field(default_factory=dict)
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def has_terminated_worker(self) -> bool:
        """Whether any step terminated a worker."""
        return not self.skipped_indices.isdisjoint(self.errors)

    def list_failures(self) -> list[StatementFailure]:
        """Return the statements that did not parse or complete, in notebook order."""
        failures = []
        for index, step in enumerate(self.steps):
            statement = step.statement
            if statement is None:
                continue
            if statement.parse_error:
                message = f"Cell {step.cell_number} is not valid Python. {statement.parse_error}."
                failures.append(StatementFailure(statement, message))
            elif index in self.errors:
                excerpt = statement.source.splitlines()[0][:MAX_EXCERPT_LENGTH]
                if statement.checked_names:  # A lambda in a check may be the solution.
                    excerpt = re.sub(r"\blambda\b.*", "...", excerpt)
                message = f"Cell {step.cell_number}: `{excerpt}` {self.errors[index].rstrip('.')}."
                failures.append(StatementFailure(statement, message))
        return failures

    def find_definition_failure(self, name: str) -> StatementFailure | None:
        """Return the first failure of a statement that would have bound `name`, if any."""
        for failure in self.list_failures():
            if name in failure.statement.bound_names:
                return failure
        return None

    def find_best_attempt(self, exercise_name: str) -> Attempt | None:
        """Return the latest of the exercise's attempts that have the highest status, if any."""
        return max(
            (attempt for attempt in self.attempts if attempt.exercise_name == exercise_name),
            key=lambda attempt: (STATUS_RANKS[attempt.feedback.status], attempt.step_index),
            default=None,
        )

    def record_error(self, step_index: int, description: str) -> None:
        """Record a step's failure, and a wrong attempt for each of its `checked_names`."""
        self.errors[step_index] = description
        feedback = Feedback("wrong", f"Checking it {description}.")
        for name in self.steps[step_index].checked_names:
            self.attempts.append(Attempt(step_index, name, feedback))

    def skip_step(self, step_index: int) -> None:
        """Skip a step, and later checks of the answers that it checks until one is redefined."""
        self.skipped_indices.add(step_index)
        for name in self.steps[step_index].checked_names:
            self.skipped_indices.update(self._find_repeated_checks(step_index, name))

    def record_feedback(self, step_index: int, exercise_name: str, feedback: Feedback) -> None:
        """Record an attempt. After a timeout, skip the inserted checks that would repeat it."""
        self.attempts.append(Attempt(step_index, exercise_name, feedback))
        if feedback.is_timeout:
            for index in self._find_repeated_checks(step_index, exercise_name):
                if self.steps[index].statement is None:
                    self.skipped_indices.add(index)

    def _find_repeated_checks(self, step_index: int, exercise_name: str) -> Iterator[int]:
        """Yield the later steps that check an answer before it or a name it uses is rebound."""
        statements = [step.statement for step in self.steps if step.statement]
        mutated_names = {name for statement in statements for name in statement.mutated_names}
        definitions = find_required_statements(statements, [exercise_name], mutated_names)
        for index in range(step_index + 1, len(self.steps)):
            if self.steps[index].statement in definitions:
                return
            if exercise_name in self.steps[index].checked_names:
                yield index


def _create_kernel(kernel_factory: Callable[[], MarkingKernel], timeout: float) -> MarkingKernel:
    """In a worker, scale the checks' timeouts to the statement `timeout`, and create the kernel."""
    set_timeout_factor(MARKING_TIMEOUT_FACTOR * timeout / STATEMENT_TIMEOUT)
    return kernel_factory()


@contextlib.contextmanager
def execute_steps(
    steps: list[ExecutionStep],
    kernel_factory: Callable[[], MarkingKernel],
    pool: WorkerPool,
    timeout: float,
) -> Iterator[tuple[ExecutionLog, Worker]]:
    """Run `steps`, restarting without any step that terminates its worker.

    Parameters
    ----------
    steps : list of ExecutionStep
        The result of `plan_steps`.
    kernel_factory : callable
        A picklable callable that creates the kernel in each new worker.
    pool : WorkerPool
        The source of workers.
    timeout : float
        Seconds allowed for a statement. The timeouts of checks are proportional to it.

    Yields
    ------
    log : ExecutionLog
        The errors and feedback.
    worker : Worker
        The worker that completed the steps. It is closed when the `with` block exits.

    Raises
    ------
    ChildProcessError
        If a worker cannot be started, or `kernel_factory` fails. It is a subclass of OSError.
    """
    invalid_indices = {
        index for index, step in enumerate(steps) if step.statement and step.statement.parse_error
    }
    log = ExecutionLog(steps, skipped_indices=invalid_indices)
    while True:
        with contextlib.closing(pool.start_worker()) as worker:
            try:
                worker.create_instance(partial(_create_kernel, kernel_factory, timeout))
            except (RemoteError, WorkerTerminatedError) as error:
                raise ChildProcessError(f"cannot start a notebook's kernel: {error}") from error
            is_complete = _run_steps(log, worker, timeout)
            if is_complete:
                yield log, worker
                return


def _run_steps(log: ExecutionLog, worker: Worker, timeout: float) -> bool:
    """Run the steps that are not skipped, and update `log`. Return False if `worker` terminates."""
    for index, step in enumerate(log.steps):
        if index in log.skipped_indices:
            continue
        step_timeout = timeout * CHECK_TIMEOUT_FACTOR if step.may_run_check else timeout
        try:
            result = worker.call(step.method, *step.arguments, timeout=step_timeout)
        except RemoteError as error:
            result = StepResult(error=str(error))
        except WorkerTerminatedError as error:
            log.record_error(index, str(error))
            log.skip_step(index)
            return False
        for name, feedback in result.feedback:
            log.record_feedback(index, name, feedback)
        if result.error:
            log.record_error(index, f"raised {result.error}")
    return True


def map_with_progress[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], pool: WorkerPool, label: str
) -> list[Result]:
    """Map `function` over `items` on the threads of `pool`, with a progress bar named `label`."""
    futures = [pool.executor.submit(function, item) for item in items]
    return [future.result() for future in tqdm(futures, label, unit="file", smoothing=0)]
