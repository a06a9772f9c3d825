"""Starting JupyterLab on a notebook or directory, with poolbook's default settings."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from .errors import InvalidInputError
from .storage import atomic_file

PACKAGE_DIRECTORY = Path(__file__).resolve().parent
# The directory of JupyterLab settings, to be put on JUPYTER_CONFIG_PATH.
SETTINGS = PACKAGE_DIRECTORY / "jupyter"
# The notebook that opens when the command names none.
DEFAULT_NOTEBOOK = "00_play.ipynb"
# The directory, under the working directory, for editable copies of the installed lessons.
COPY_DIRECTORY_NAME = "poolbook-notebooks"
# Python code that compiles the physics engines into numba's cache.
COMPILE_SCRIPT = "from poolbook.physics import compile_all; compile_all()"
# Environment variables for the directories that default to the home directory.
HOME_DIRECTORY_VARIABLES = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR", "MPLCONFIGDIR")


def get_notebook_directory(package_directory: Path = PACKAGE_DIRECTORY) -> Path:
    """Return the directory of the original lessons, in an installed package or in a checkout."""
    installed_directory = package_directory / "notebooks"
    if installed_directory.is_dir():
        return installed_directory
    return package_directory.parent / "notebooks"


def prepare_editable_notebooks(package_directory: Path, working_directory: Path) -> Path:
    """Return a directory of lessons that the user can edit, copying them if necessary.

    A checkout's lessons are edited in place. An installed package's lessons are copied to
    `COPY_DIRECTORY_NAME` in `working_directory`, or to a temporary directory if that fails.
    """
    source_directory = get_notebook_directory(package_directory)
    is_checkout = source_directory.parent != package_directory
    if is_checkout:
        return source_directory
    if working_directory.name == COPY_DIRECTORY_NAME:
        copy_directory = working_directory
    else:
        copy_directory = working_directory / COPY_DIRECTORY_NAME
    try:
        _copy_missing_notebooks(source_directory, copy_directory)
    except OSError as error:
        print(
            f"Cannot write to {copy_directory} ({error.strerror}), so using a temporary directory."
        )
        copy_directory = Path(tempfile.mkdtemp(prefix=f"{COPY_DIRECTORY_NAME}-"))
        _copy_missing_notebooks(source_directory, copy_directory)
    return copy_directory


def _copy_missing_notebooks(source_directory: Path, target_directory: Path) -> None:
    target_directory.mkdir(exist_ok=True)
    for source_path in source_directory.glob("*.ipynb"):
        target_path = target_directory / source_path.name
        if not target_path.exists():
            # Copy the contents without the permissions, since an installation may be read-only.
            atomic_file.write_file(target_path, source_path.read_bytes())


def _list_notebook_names(directory: Path) -> str:
    return ", ".join(sorted(path.stem for path in directory.glob("*.ipynb"))) or "no notebooks"


def _find_target(name: str, root_directory: Path | None) -> Path:
    """Return the absolute path of the notebook or directory `name`, whose suffix is optional.

    The search starts in the working directory. It continues in `root_directory` if the user set
    one, and otherwise in the lessons.
    """
    file_names = (name, f"{name}.ipynb")
    for directory, file_name in product(
        [Path(), root_directory or Path(COPY_DIRECTORY_NAME)], file_names
    ):
        if (directory / file_name).exists():
            return (directory / file_name).resolve()

    not_found_message = f"there is no notebook or directory named {name}"
    if root_directory:
        raise InvalidInputError(
            f"{not_found_message}; {root_directory} contains {_list_notebook_names(root_directory)}"
        )
    lesson_directory = get_notebook_directory(PACKAGE_DIRECTORY)
    for file_name in file_names:
        if (lesson_directory / file_name).exists():
            return (prepare_editable_notebooks(PACKAGE_DIRECTORY, Path.cwd()) / file_name).resolve()
    raise InvalidInputError(
        f"{not_found_message}; the lessons are {_list_notebook_names(lesson_directory)}"
    )


def _parse_option_name(argument: str) -> str:
    """Return "port" for `--port` or `--port=9000`, and "" if `argument` is not an option."""
    return argument.lstrip("-").partition("=")[0] if argument.startswith("-") else ""


def _remove_positional(argv: list[str], positional: str, flag_names: Collection[str]) -> list[str]:
    """Return `argv` without `positional`, except where it is the value of the option before it."""
    remaining_arguments = []
    for previous, argument in pairwise(["", *argv]):
        option_name = _parse_option_name(previous)
        is_option_value = option_name not in ("", *flag_names) and "=" not in previous
        if argument != positional or is_option_value:
            remaining_arguments.append(argument)
    return remaining_arguments


class _LaunchArguments(NamedTuple):
    """The parsed command line."""

    target_name: str | None  # the notebook or directory to open
    root_directory: Path | None  # the directory to serve, if an option sets it
    has_default_url: bool  # whether an option sets the URL to open
    lab_options: list[str]  # every argument except `target_name`


def _parse_arguments(argv: list[str]) -> _LaunchArguments:
    from jupyter_server import serverapp
    from jupyterlab.labapp import LabApp
    from traitlets.config.loader import KVArgParseConfigLoader

    # In traitlets, an alias is an option that takes a value, and a flag is one that takes none.
    aliases = serverapp.aliases | LabApp.aliases
    flags = serverapp.flags | LabApp.flags
    for argument in argv:
        option_name = _parse_option_name(argument)
        is_trait_name = "." in option_name  # as in --ServerApp.port
        if option_name and not is_trait_name and option_name not in aliases | flags:
            raise InvalidInputError(f"{argument} is not an option: see `poolbook --help`")

    # Jupyter's parser is needed to tell a positional argument from the value in `--port 9000`.
    loader = KVArgParseConfigLoader(argv, aliases, flags)
    config = loader.load_config()
    positionals = loader.extra_args
    if len(positionals) > 1:
        raise InvalidInputError(
            f"name one notebook or directory, not {len(positionals)}: {', '.join(positionals)}. "
            "`poolbook --help` lists the commands for teachers"
        )
    target_name = positionals[0] if positionals else None
    root_option = config.ServerApp.get("root_dir") or config.ServerApp.get("notebook_dir")
    return _LaunchArguments(
        target_name=target_name,
        root_directory=Path(root_option).expanduser().resolve() if root_option else None,
        has_default_url=any("default_url" in section for section in config.values()),
        lab_options=argv if target_name is None else _remove_positional(argv, target_name, flags),
    )


def _find_default_notebook(directory: Path) -> Path | None:
    """Return `DEFAULT_NOTEBOOK` in `directory` or in its subdirectory of lessons, if it exists."""
    for subdirectory in (".", "notebooks", COPY_DIRECTORY_NAME):
        path = directory / subdirectory / DEFAULT_NOTEBOOK
        if path.exists():
            return path
    return None


def _make_default_url(target_path: Path, root_directory: Path) -> str:
    """Return the URL path that opens `target_path` on a server of `root_directory`."""
    if target_path.is_dir():
        target_path = _find_default_notebook(target_path) or target_path
    if target_path == root_directory:
        # The default workspace hides the file browser, and any other workspace shows it.
        return "/lab/workspaces/files"
    return "/lab/tree/" + "/".join(map(quote, target_path.relative_to(root_directory).parts))


def build_lab_arguments(argv: list[str]) -> list[str]:
    """Return JupyterLab's arguments for `argv`, and print the directory that it will serve.

    The notebook or directory named in `argv` is replaced by options that open it. The options in
    `argv` are kept, and take precedence. The lessons are copied if necessary.

    Raises
    ------
    InvalidInputError
        If `argv` has an unknown option or several names, or if the named path does not exist or
        is outside the directory to serve.
    """
    if "--help-all" in argv:
        return argv
    arguments = _parse_arguments(argv)

    if arguments.target_name is not None:
        target_path = _find_target(arguments.target_name, arguments.root_directory)
    elif arguments.root_directory:
        target_path = arguments.root_directory
    else:
        target_path = prepare_editable_notebooks(PACKAGE_DIRECTORY, Path.cwd())
    target_directory = target_path if target_path.is_dir() else target_path.parent
    root_directory = arguments.root_directory or target_directory
    if not target_path.is_relative_to(root_directory):
        raise InvalidInputError(
            f"{target_path} is outside {root_directory}, the root directory of JupyterLab"
        )
    print(f"The notebooks are in {root_directory}", flush=True)

    added_options = []
    if arguments.root_directory is None:
        added_options.append(f"--ServerApp.root_dir={root_directory}")
    if not arguments.has_default_url:
        default_url = _make_default_url(target_path, root_directory)
        added_options.append(f"--LabApp.default_url={default_url}")
    return added_options + arguments.lab_options


def _read_directory_contents(directory: Path) -> dict[str, bytes | None]:
    """Return the bytes of each file in `directory` by name, with None for a subdirectory."""
    return {
        path.name: path.read_bytes() if path.is_file() else None for path in directory.iterdir()
    }


@contextmanager
def _remove_copies_on_failure() -> Iterator[None]:
    """If the `with` block raises, delete the directory of copies that it created, if unmodified.

    JupyterLab can fail to start after the lessons have been copied.
    """
    copy_directory = Path(COPY_DIRECTORY_NAME).resolve()
    is_new = not copy_directory.exists()
    try:
        yield
    except BaseException:
        if is_new and copy_directory.exists():
            originals = _read_directory_contents(get_notebook_directory(PACKAGE_DIRECTORY))
            if _read_directory_contents(copy_directory) == originals:
                shutil.rmtree(copy_directory)
        raise


def _configure_environment(temporary_directory: str) -> None:
    """Set the environment variables that locate Jupyter's settings and writable directories."""
    if not os.access(Path.home(), os.W_OK):  # Jupyter cannot start without writable directories
        for variable in HOME_DIRECTORY_VARIABLES:
            os.environ.setdefault(variable, tempfile.mkdtemp(dir=temporary_directory))
    config_paths = (os.environ.get("JUPYTER_CONFIG_PATH"), str(SETTINGS))
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, config_paths))


def launch_jupyterlab(argv: list[str]) -> None:
    """Run JupyterLab until it exits, on the notebook or directory and the options in `argv`."""
    with (
        tempfile.TemporaryDirectory(prefix="poolbook-") as temporary_directory,
        _remove_copies_on_failure(),
    ):
        _configure_environment(temporary_directory)

        from jupyterlab.labapp import LabApp  # reads the environment variables on import

        lab_arguments = build_lab_arguments(argv)
        # Fill numba's cache while JupyterLab starts, so that the first table need not compile.
        with subprocess.Popen([sys.executable, "-P", "-c", COMPILE_SCRIPT]) as compiler_process:
            try:
                LabApp.launch_instance(lab_arguments)  # type: ignore[no-untyped-call]
            finally:
                compiler_process.kill()
