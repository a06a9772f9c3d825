"""The `poolbook` command, which starts JupyterLab or runs a subcommand for teachers.

Each subcommand imports `poolbook.classroom` only after parsing, since that import is slow.
"""

import argparse
import io
import sys
from collections.abc import Callable
from pathlib import Path

from . import __version__
from .contests.conditions import DEFAULT_MOVE_TIMEOUT, DEFAULT_NOISE
from .errors import InvalidInputError
from .launch import launch_jupyterlab
from .physics import MODELS
from .players.computer import LEVELS
from .rules import PRESETS

# The help text of `poolbook --help`, above and below the options.
DESCRIPTION = """\
Play 8-ball in JupyterLab. Opens 00_play, or the notebook or directory that you
name, as in `poolbook 01_friction` or `poolbook .`

commands for teachers:
  walkthrough     open one period of physics and rules, to present on the table
  handout FOLDER  write the notebooks without solutions, answers or results
  mark FOLDER     check the submitted notebooks, and write marks.csv and feedback/
  league FOLDER   play the submitted my_player functions against each other
"""
EPILOG = """\
Other options go to JupyterLab, as in `poolbook --port 9000 --no-browser`.
`poolbook --help-all` lists them."""
# The end of the description of each subcommand that executes submissions.
EXECUTION_WARNING = "This runs the students' code, with your own access to this computer."


def _make_range_parser(
    number_type: Callable[[str], float], minimum: float, maximum: float
) -> Callable[[str], float]:
    """Return an argparse `type` that accepts a `number_type` from `minimum` to `maximum`."""

    def parse_number(text: str) -> float:
        try:
            value = number_type(text)
        except ValueError:
            expected = "a whole number" if number_type is int else "a number"
            raise argparse.ArgumentTypeError(f"must be {expected}, not {text!r}") from None
        if not minimum <= value <= maximum:
            raise argparse.ArgumentTypeError(f"must be from {minimum:g} to {maximum:g}, not {text}")
        return value

    return parse_number


def _parse_levels(text: str) -> list[str]:
    levels = text.lower().replace(",", " ").split()
    for level in levels:
        if level not in LEVELS:
            raise argparse.ArgumentTypeError(f"{level} is not one of {', '.join(LEVELS)}")
    return levels


def _add_submission_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments that `mark` and `league` have in common."""
    parser.add_argument(
        "folder", type=Path, metavar="FOLDER", help="the submissions: a directory or a zip archive"
    )
    parser.add_argument(
        "--seconds",
        type=_make_range_parser(float, 0.1, 3600),
        default=10,
        help="time limit for each statement; a check's time limits are proportional to it, and "
        "at the default are 3 times those in a notebook (default: %(default)s)",
    )


def _make_launch_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="poolbook",
        usage="poolbook [NOTEBOOK | FOLDER] [JupyterLab's options]\n"
        "       poolbook {handout,mark,league} FOLDER [--help]",
        description=DESCRIPTION,
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"poolbook {__version__}")
    return parser


def _make_handout_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="poolbook handout",
        description="Write the notebooks without solutions, answers or results. "
        "An existing file is never overwritten.",
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="the output directory")
    parser.add_argument(
        "notebooks",
        type=Path,
        nargs="*",
        default=[],
        metavar="NOTEBOOK",
        help="lessons by name, as in 07_spin, or your own notebooks (default: all the lessons)",
    )
    return parser


def _make_mark_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="poolbook mark",
        description="Check the submitted notebooks, and write marks.csv and a page for each "
        f"student in feedback/. {EXECUTION_WARNING}",
    )
    _add_submission_arguments(parser)
    parser.add_argument(
        "--lesson",
        type=Path,
        action="append",
        default=[],
        metavar="NOTEBOOK",
        help="the teacher's copy of a lesson that you wrote; may be repeated",
    )
    return parser


def _make_league_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="poolbook league",
        description="Play the submitted my_player functions against each other. "
        + EXECUTION_WARNING,
    )
    _add_submission_arguments(parser)
    parser.add_argument(
        "--with",
        dest="levels",
        type=_parse_levels,
        action="extend",
        default=[],
        help=f"computer players to add, separated by commas: {','.join(LEVELS)}",
    )
    parser.add_argument(
        "--racks",
        type=_make_range_parser(int, 1, 1000),
        default=4,
        help="racks for each pair of entries (default: %(default)s)",
    )
    parser.add_argument(
        "--seconds-per-move",
        type=_make_range_parser(float, 0.01, 3600),
        default=DEFAULT_MOVE_TIMEOUT,
        help="time limit for a move (default: %(default)s)",
    )
    parser.add_argument(
        "--aim-error",
        type=_make_range_parser(float, 0, 10),
        default=DEFAULT_NOISE["aim_error"],
        help="standard deviation of every shot's angle, in degrees (default: %(default)s)",
    )
    parser.add_argument(
        "--power-error",
        type=_make_range_parser(float, 0, 1),
        default=DEFAULT_NOISE["power_error"],
        help="standard deviation of every shot's power, as a fraction (default: %(default)s)",
    )
    parser.add_argument(
        "--seed",
        type=_make_range_parser(int, 0, 1e9),
        default=0,
        help="random seed of the racks and the shot errors (default: %(default)s)",
    )
    parser.add_argument(
        "--rules", choices=PRESETS, default="arcade", help="the rule set (default: %(default)s)"
    )
    parser.add_argument(
        "--physics",
        choices=MODELS,
        default="arcade",
        help="the physics model (default: %(default)s)",
    )
    return parser


def _run_command(argv: list[str]) -> None:
    match argv:
        case ["handout", *arguments]:
            options = _make_handout_parser().parse_args(arguments)
            from .classroom.handout import write_handouts

            write_handouts(folder=options.folder, notebooks=options.notebooks)
        case ["mark", *arguments]:
            options = _make_mark_parser().parse_args(arguments)
            from .classroom.kernel_pool import start_kernel_pool

            with start_kernel_pool() as pool:
                # This import takes about a second, during which the fork server loads too.
                from .classroom.marking import mark_submissions

                mark_submissions(pool, **vars(options))
        case ["league", *arguments]:
            options = _make_league_parser().parse_args(arguments)
            from .classroom.contest import write_league

            write_league(**vars(options))
        case _:
            _, unparsed_arguments = _make_launch_parser().parse_known_args(argv)
            launch_jupyterlab(unparsed_arguments)


def main(argv: list[str] | None = None) -> None:
    """Run the command with the arguments `argv`, which default to `sys.argv[1:]`.

    An `InvalidInputError`, an `OSError` or an interrupt exits with status 1 and a message. Any
    other exception is a bug, and propagates, so Python prints its traceback and exits with 1.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The console's code page may be unable to encode a student's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run_command(sys.argv[1:] if argv is None else argv)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        sys.exit(f"poolbook: {message}")
    except InvalidInputError as error:
        sys.exit(f"poolbook: {error}")
    except KeyboardInterrupt:
        sys.exit("poolbook: interrupted")


if __name__ == "__main__":
    main()
