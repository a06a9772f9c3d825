"""Locating and copying the lessons, and building JupyterLab's arguments."""

import subprocess
import sys

import pytest

from poolbook import InvalidInputError, cli, launch
from tests.support.file_system import limit_file_size, list_names


@pytest.fixture
def package_directory(tmp_path):
    """The directory of a mock installed package that has two lessons."""
    notebook_directory = tmp_path / "site-packages/poolbook/notebooks"
    notebook_directory.mkdir(parents=True)
    for name in ("00_play", "01_friction"):
        (notebook_directory / f"{name}.ipynb").write_text("packaged")
    return notebook_directory.parent


@pytest.fixture
def working_directory(package_directory, tmp_path, monkeypatch):
    """The command's working directory, which contains the mock package and a user's notebook."""
    (tmp_path / "work").mkdir()
    (tmp_path / "work/Zoë #1.ipynb").write_text("user content")
    monkeypatch.setattr(launch, "PACKAGE_DIRECTORY", package_directory)
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve()


def test_a_checkout_uses_its_own_notebook_directory(tmp_path):
    directory = launch.prepare_editable_notebooks(tmp_path / "poolbook", tmp_path / "unrelated")
    assert directory == tmp_path / "notebooks"


def test_an_installation_copies_missing_lessons_and_overwrites_none(package_directory, tmp_path):
    directory = launch.prepare_editable_notebooks(package_directory, tmp_path)
    assert directory == tmp_path / "poolbook-notebooks"
    (directory / "00_play.ipynb").write_text("edited")
    (directory / "01_friction.ipynb").unlink()
    assert launch.prepare_editable_notebooks(package_directory, directory) == directory
    assert [path.read_text() for path in sorted(directory.iterdir())] == ["edited", "packaged"]


def test_a_full_disk_leaves_no_partial_lesson_for_the_next_run(
    package_directory, tmp_path, monkeypatch
):
    monkeypatch.setattr(launch.tempfile, "tempdir", str(tmp_path))
    with pytest.raises(OSError, match="too large"), limit_file_size(4):
        launch.prepare_editable_notebooks(package_directory, tmp_path)
    assert list_names(tmp_path / "poolbook-notebooks") == []
    directory = launch.prepare_editable_notebooks(package_directory, tmp_path)
    assert [path.read_text() for path in directory.iterdir()] == ["packaged", "packaged"]


def test_an_unwritable_working_directory_falls_back_to_a_temporary_directory(
    package_directory, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(launch.tempfile, "tempdir", str(tmp_path))
    directory = launch.prepare_editable_notebooks(package_directory, tmp_path / "missing")
    assert (directory / "00_play.ipynb").read_text() == "packaged"
    assert "temporary directory" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("argv", "expected_root", "expected_url_path", "forwarded_options"),
    [
        ([], "poolbook-notebooks", "00_play.ipynb", []),
        (["01_friction.ipynb"], "poolbook-notebooks", "01_friction.ipynb", []),
        (
            ["--no-browser", "01_friction"],
            "poolbook-notebooks",
            "01_friction.ipynb",
            ["--no-browser"],
        ),
        (["--port", "9999"], "poolbook-notebooks", "00_play.ipynb", ["--port", "9999"]),
        (
            ["--port=9999", "01_friction"],
            "poolbook-notebooks",
            "01_friction.ipynb",
            ["--port=9999"],
        ),
        (["work/Zoë #1.ipynb"], "work", "Zo%C3%AB%20%231.ipynb", []),
        (["site-packages/poolbook"], "site-packages/poolbook", "notebooks/00_play.ipynb", []),
    ],
)
def test_the_target_sets_the_root_directory_and_the_url(
    working_directory, argv, expected_root, expected_url_path, forwarded_options
):
    assert launch.build_lab_arguments(argv) == [
        f"--ServerApp.root_dir={working_directory / expected_root}",
        f"--LabApp.default_url=/lab/tree/{expected_url_path}",
        *forwarded_options,
    ]


def test_a_directory_without_the_default_notebook_opens_the_file_browser(working_directory):
    assert launch.build_lab_arguments(["--port", "9999", "."]) == [
        f"--ServerApp.root_dir={working_directory}",
        "--LabApp.default_url=/lab/workspaces/files",
        "--port",
        "9999",
    ]


def test_an_explicit_root_directory_and_url_take_precedence(working_directory):
    argv = ["--notebook-dir=work", "--LabApp.default_url=/lab"]
    assert launch.build_lab_arguments(argv) == argv
    assert not (working_directory / "poolbook-notebooks").exists()


@pytest.mark.parametrize(
    ("argv", "expected_message"),
    [
        (
            ["01_fiction"],
            "no notebook or directory named 01_fiction; the lessons are 00_play, 01_friction",
        ),
        (["--notebook-dir=work", "01_friction"], "named 01_friction; .*work contains Zoë #1"),
        (["work", "."], "name one notebook or directory, not 2"),
        (["--notebook-dir=work", "."], "is outside"),
        (["--verison"], "--verison is not an option"),
    ],
)
def test_an_invalid_argument_is_named_in_the_error(working_directory, argv, expected_message):
    with pytest.raises(InvalidInputError, match=expected_message):
        launch.build_lab_arguments(argv)


def test_the_suffix_is_optional_and_an_unknown_name_copies_no_lessons(working_directory):
    (working_directory / "draft.ipynb").write_text("user content")
    assert "--LabApp.default_url=/lab/tree/draft.ipynb" in launch.build_lab_arguments(["draft"])
    with pytest.raises(InvalidInputError, match="no notebook or directory named missing"):
        launch.build_lab_arguments(["missing"])
    assert not (working_directory / "poolbook-notebooks").exists()


def test_a_notebook_in_the_working_directory_takes_precedence_over_a_lesson(working_directory):
    launch.build_lab_arguments([])
    (working_directory / "01_friction.ipynb").write_text("user content")
    root_option, *_ = launch.build_lab_arguments(["01_friction"])
    assert root_option == f"--ServerApp.root_dir={working_directory}"


@pytest.mark.parametrize("command_line", ["--notebook-dir work work", "work --notebook-dir work"])
def test_an_option_value_equal_to_the_target_is_kept(working_directory, command_line):
    assert launch.build_lab_arguments(command_line.split())[1:] == ["--notebook-dir", "work"]


@pytest.mark.parametrize("modified_file", [None, "00_play.ipynb", "match.json"])
def test_a_jupyter_failure_deletes_new_copies_unless_they_were_modified(
    working_directory, monkeypatch, modified_file
):
    copy_directory = working_directory / "poolbook-notebooks"

    def exit_with_error(_arguments):
        if modified_file:
            (copy_directory / modified_file).write_text("user content")
        sys.exit(1)

    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", exit_with_error)
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", "")  # makes monkeypatch restore it after the test
    with pytest.raises(SystemExit):
        cli.main([])
    assert copy_directory.exists() == bool(modified_file)


def test_the_compile_script_loads_both_engines():
    count_script = "import sys; print(sum(name.endswith('.engine') for name in sys.modules))"
    command = [sys.executable, "-c", f"{launch.COMPILE_SCRIPT}; {count_script}"]
    assert int(subprocess.check_output(command)) == 2
