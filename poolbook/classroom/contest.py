"""The ``poolbook league`` command: a round robin among the submissions' `my_player` functions.

A submission may define `my_player` several times. Each submission is first run as for marking, to
find the step at which its player last passed the check. The statements up to that step become a
`NotebookPlayer`, which the league runs again in the player's own worker process.
"""

import copy
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import dropwhile
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from .. import validation
from ..contests.conditions import DEFAULT_NOISE
from ..contests.league import league
from ..contests.league_result import League
from ..errors import InvalidInputError
from ..game import Player
from ..lessons.exercises import CHECKS
from ..workers.pickling import serialize_object
from ..workers.pool import WorkerPool
from .execution_plan import ExecutionStep, plan_steps
from .executor import STATEMENT_TIMEOUT, map_with_progress
from .kernel_pool import start_kernel_pool
from .notebook_player import NotebookPlayer
from .result_files import prepare_result_path, write_result
from .shell import AnswerKey, make_permissive_key
from .submission_runner import KernelStartError, run_submission
from .submissions import Submission, load_submissions

# The exercise whose answer plays in the league.
PLAYER_NAME = "my_player"
# The range of `seconds`, the timeout for a statement.
MIN_STATEMENT_TIMEOUT = 0.1
MAX_STATEMENT_TIMEOUT = 3600
# The resolution of league.png, in dots per inch.
PLOT_DPI = 200


class _MissingPlayer(NamedTuple):
    """The result for a submission that has no usable player."""

    forfeit_reason: str


def play_league(
    folder: str | Path,
    seconds: float = STATEMENT_TIMEOUT,
    levels: Sequence[str] = (),
    **options: Any,
) -> League:
    """Play a round-robin league among the `my_player` functions of submitted notebooks.

    This is ``poolbook league`` without its result files. It runs the students' code with your
    access to this computer. Each notebook gets its own process, a temporary working directory,
    timeouts and 2 GB of memory, which protects against accidents but is not a sandbox.

    An entry has the student's name, as a school site or the notebook's `STUDENT_NAME` gives it, or
    else its notebook's path in `folder` without the suffix. Names that would be equal are replaced
    by the whole path. Of a student's attempts on a site, only the last enters.

    If a notebook defines `my_player` more than once, the last version that passed its check plays,
    or else the last version. A student whose notebook or player is missing, blank or broken
    forfeits.

    Parameters
    ----------
    folder : str or Path
        A directory of notebooks, which is searched recursively, or a zip archive. Nested archives
        are extracted, 4 deep at most. All archives together may hold 20,000 files and 2 GB.
    seconds : float, default 10
        The timeout for each statement while a notebook is first run, from 0.1 to 3600 seconds. The
        timeouts of checks are proportional to it. A statement that times out is skipped. The
        timeout for a move is `seconds_per_move`.
    levels : sequence of str, optional
        Levels of `poolbook.Computer` to enter too, such as ``["club", "master"]``.
    **options
        Keyword arguments for `poolbook.league`: `racks` (per pair, default 4), `seconds_per_move`
        (default 2), `seed`, `aim_error`, `power_error`, `spin_error`, `rules`, `physics` and
        `progress`. Two defaults differ from those of `poolbook.league`: `aim_error` is 0.15
        degrees, and `power_error` is 0.03, as a fraction of the power.

    Returns
    -------
    League
        The ranking and every rack. Its `forfeits` maps each forfeiting entry to the reason.

    Raises
    ------
    InvalidInputError
        If `folder` does not exist, has no notebooks, or is an invalid or oversized archive; if
        there are fewer than two players, including `levels`; or if a level is unknown, or
        `seconds` or an option is out of range. It is a subclass of ValueError.
    TypeError
        If an option has an unknown name, or an argument has the wrong type.
    OSError
        If the temporary directory is full.

    See Also
    --------
    poolbook.league : Play a league among functions and computer levels.

    Examples
    --------
    Write two minimal submissions, and enter them with a computer player:

    >>> import json
    >>> from pathlib import Path
    >>> from poolbook.classroom.contest import play_league
    >>> Path("class").mkdir()
    >>> setup = "import poolbook as pb"
    >>> for name, body in [("ann", "return pb.Move(0, 60, game.legal_spot())"), ("bo", "pass")]:
    ...     source = f"def my_player(game): {body}"
    ...     cells = [{"cell_type": "code", "source": code} for code in (setup, source)]
    ...     _ = Path("class", f"{name}.ipynb").write_text(json.dumps({"cells": cells}))
    >>> result = play_league("class", levels=["easy"], racks=1, progress=False)
    Reading 2 notebook(s). This runs the students' code on this computer.
    >>> result.entries
    ('ann', 'easy', 'bo')
    >>> result.forfeits
    {'bo': 'Its my_player is blank.'}
    """
    timeout = validation.validate_finite(
        "seconds", seconds, MIN_STATEMENT_TIMEOUT, MAX_STATEMENT_TIMEOUT
    )
    # The players' files are in the pool's temporary directory, so it stays open during the league.
    with start_kernel_pool() as pool:
        all_submissions, _ = load_submissions(Path(folder), pool.temporary_directory)
        submissions = _select_entrants(all_submissions)
        count = sum(submission.notebook is not None for submission in submissions)
        print(f"Reading {count} notebook(s). This runs the students' code on this computer.")
        extract_player = partial(_extract_player, pool, timeout)
        players = map_with_progress(extract_player, submissions, pool, "players")

        entries: dict[str, str | Player] = {}
        forfeits: dict[str, str] = {}
        names = _make_entry_names(submissions, levels)
        for name, submission, player in zip(names, submissions, players, strict=True):
            if isinstance(player, _MissingPlayer):
                forfeits[name] = player.forfeit_reason
            else:
                entries[name] = player
            if notes := submission.describe_workspace({}, has_failure=name in forfeits):
                print(f"{name}: {' '.join(notes)}")
        entries |= {level: level for level in levels}
        if len(entries) < 2:
            reasons = "".join(f"\n{name}: {reason}" for name, reason in forfeits.items())
            raise InvalidInputError(
                f"a league needs at least 2 players, not {len(entries)}{reasons}"
            )
        result = league(entries, **(DEFAULT_NOISE | options))
    return copy.replace(
        result, entries=(*entries, *forfeits), forfeits={**result.forfeits, **forfeits}
    )


def _mentions_player(submission: Submission) -> bool:
    return submission.notebook is not None and PLAYER_NAME in submission.notebook.code


def _select_entrants(submissions: list[Submission]) -> list[Submission]:
    """Omit superseded attempts, and the other notebooks of an attempt that has a player."""
    attempts_with_player = {
        submission.attempt
        for submission in submissions
        if submission.attempt and _mentions_player(submission)
    }
    return [
        submission
        for submission in submissions
        if not submission.is_superseded
        and (_mentions_player(submission) or submission.attempt not in attempts_with_player)
    ]


def _extract_player(
    pool: WorkerPool, timeout: float, submission: Submission
) -> NotebookPlayer | _MissingPlayer:
    """Run `submission`, and return its player as of the best attempt."""
    notebook = submission.notebook
    if notebook is None:
        return _MissingPlayer(" ".join(submission.list_notes()))
    if not _mentions_player(submission):
        is_in_text_cell = any(f"def {PLAYER_NAME}" in cell.source for cell in notebook.cells)
        qualifier = ", except as text" if is_in_text_cell else ""
        return _MissingPlayer(notebook.read_error or f"It has no {PLAYER_NAME}{qualifier}.")

    steps = plan_steps(notebook, [PLAYER_NAME])
    files = submission.workspace.files
    try:
        log = run_submission(steps, files, _select_answer_key(steps), pool, timeout)
    except KernelStartError as error:
        return _MissingPlayer(str(error))

    attempt = log.find_best_attempt(PLAYER_NAME)
    if attempt is None or attempt.feedback.status == "blank":
        if failure := log.find_definition_failure(PLAYER_NAME):
            return _MissingPlayer(failure.message)
        reason = f"Its {PLAYER_NAME} is blank." if attempt else f"It has no {PLAYER_NAME}."
        return _MissingPlayer(notebook.read_error or reason)

    statement_sources = [
        step.statement.source
        for index, step in enumerate(steps[: attempt.step_index + 1])
        if step.statement and not step.checked_names and index not in log.skipped_indices
    ]
    return NotebookPlayer(PLAYER_NAME, files, statement_sources)


def _select_answer_key(steps: list[ExecutionStep]) -> AnswerKey:
    """Return the player's real check only if there may be several versions to choose from.

    That check plays 20 racks. It is unnecessary if only `check` calls follow the first definition.
    """
    statements = [step.statement for step in steps if step.statement]
    from_first_definition = list(
        dropwhile(lambda statement: PLAYER_NAME not in statement.bound_names, statements)
    )
    if all(statement.is_check_call for statement in from_first_definition[1:]):
        return make_permissive_key(PLAYER_NAME)
    return AnswerKey(checks={PLAYER_NAME: [serialize_object(CHECKS[PLAYER_NAME])]}, classes={})


def _make_entry_names(submissions: list[Submission], reserved_names: Sequence[str]) -> list[str]:
    """Return a distinct name for each submission, which is not one of `reserved_names`."""
    file_names = [submission.file_name for submission in submissions]
    short_names = list(map(_get_short_name, submissions))
    name_counts = Counter([*short_names, *file_names, *reserved_names])
    return [
        short_name if name_counts[short_name] == 1 else file_name
        for short_name, file_name in zip(short_names, file_names, strict=True)
    ]


def _get_short_name(submission: Submission) -> str:
    """Return the student's name, or for a notebook without one its path without the suffix."""
    if submission.declared_name or submission.notebook is None:
        return submission.student_name
    return str(PurePosixPath(submission.file_name).with_suffix(""))


def write_league(folder: Path, **options: Any) -> None:
    """Play a league, write league.csv, league.json and league.png, and print the ranking.

    Parameters
    ----------
    folder : Path
        A directory or a zip archive of submissions. The results are written inside the directory,
        or next to the archive.
    **options
        Keyword arguments for `play_league`.
    """
    csv_path = prepare_result_path(folder, "league.csv")
    plot_path = prepare_result_path(folder, "league.png")
    json_path = prepare_result_path(folder, "league.json")
    result = play_league(folder, **options)
    write_result(csv_path, result.to_csv)
    json_path = write_result(json_path, result.save)
    write_result(plot_path, partial(result.plot().savefig, dpi=PLOT_DPI))
    print(f"\n{result}\n")
    if result.played:
        _print_replay_code(result, json_path)


def _print_replay_code(result: League, json_path: Path) -> None:
    """Print code that replays a rack between the highest-ranked pair of entries that played."""
    ranking = result.ranking
    first_rank, second_rank = min(
        sorted([ranking.index(first_name), ranking.index(second_name)])
        for first_name, second_name, _ in result.played
    )
    print("To watch any of these racks, run this in a notebook:\n\nimport poolbook as pb\n")
    print(f"league = pb.League.load({json_path.resolve().as_posix()!r})")
    print(f"view = league.watch({ranking[first_rank]!r}, {ranking[second_rank]!r}, rack=1)")
