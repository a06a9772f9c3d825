"""The command's help, argument parsing and error reporting."""

import subprocess
import sys
from pathlib import Path

import pytest

from poolbook import __version__, cli
from tests.support.paths import ROOT


@pytest.mark.parametrize(
    ("argv", "expected_text"),
    [
        (["--help"], "Play 8-ball"),
        (["--version"], f"poolbook {__version__}"),
        (["--help-all"], "--port"),
        (["handout", "--help"], "NOTEBOOK"),
        (["mark", "--help"], "--lesson"),
        (["league", "--help"], "--seconds-per-move"),
    ],
)
def test_help_and_version_print_and_exit(argv, expected_text, capsys, monkeypatch):
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", "")  # makes monkeypatch restore it after the test
    with pytest.raises(SystemExit, match="0"):
        cli.main(argv)
    assert expected_text in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command_line", "function_path", "expected_options"),
    [
        ("handout class 07_spin", "handout.write_handouts", {"notebooks": [Path("07_spin")]}),
        (
            "mark class --lesson custom",
            "marking.mark_submissions",
            {"seconds": 10, "lesson": [Path("custom")]},
        ),
        (
            "league class --with easy,Hard --seed 3",
            "contest.write_league",
            {
                "seconds": 10,
                "levels": ["easy", "hard"],
                "racks": 4,
                "seconds_per_move": 2,
                "aim_error": 0.15,
                "power_error": 0.03,
                "seed": 3,
                "rules": "arcade",
                "physics": "arcade",
            },
        ),
    ],
)
def test_a_subcommand_passes_its_options_by_keyword(
    command_line, function_path, expected_options, monkeypatch
):
    calls = []
    monkeypatch.setattr(
        f"poolbook.classroom.{function_path}", lambda *_pool, **options: calls.append(options)
    )
    cli.main(command_line.split())
    assert calls == [{"folder": Path("class"), **expected_options}]


@pytest.mark.parametrize(
    ("option", "expected_message"),
    [
        ("--racks=0", "--racks: must be from 1 to 1000, not 0"),
        ("--racks=1.5", "--racks: must be a whole number, not '1.5'"),
        ("--seconds=long", "--seconds: must be a number, not 'long'"),
        ("--with=expert", "--with: expert is not one of"),
    ],
)
def test_an_invalid_option_value_is_a_usage_error(option, expected_message, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["league", "class", option])
    assert expected_message in capsys.readouterr().err


def run_script(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)


def run_failing_command(error_code):
    """Run the command in a subprocess, with a launcher that raises the expression `error_code`."""
    return run_script(f"""
from poolbook import InvalidInputError, cli

def raise_error(argv):
    raise {error_code}

cli.launch_jupyterlab = raise_error
cli.main([])
""")


@pytest.mark.parametrize(
    ("error_code", "expected_message"),
    [
        ("InvalidInputError('racks must be positive')", "racks must be positive"),
        ("PermissionError(13, 'Permission denied', 'marks.csv')", "marks.csv: Permission denied"),
        ("KeyboardInterrupt", "interrupted"),
    ],
)
def test_an_expected_error_is_printed_as_one_line(error_code, expected_message):
    process = run_failing_command(error_code)
    assert process.returncode == 1
    assert process.stderr == f"poolbook: {expected_message}\n"


def test_any_other_exception_prints_its_traceback():
    process = run_failing_command("ValueError('shape mismatch')")
    assert process.returncode == 1
    assert process.stderr.startswith("Traceback (most recent call last):")
    assert process.stderr.endswith("ValueError: shape mismatch\n")


def test_importing_the_command_does_not_import_the_classroom_package():
    process = run_script("import sys, poolbook.cli; print('poolbook.classroom' in sys.modules)")
    assert process.stdout == "False\n"
