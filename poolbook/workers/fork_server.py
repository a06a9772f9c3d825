"""The fork server, which loads poolbook once and starts each worker, and the worker's main loop.

`pool.WorkerPool` runs `main` in a subprocess. Workers are forked, or spawned on Windows.
"""

import contextlib
import gc
import multiprocessing
import os
import pickle
import shutil
import sys
import tempfile
import traceback
from collections.abc import Iterable, Sequence
from importlib import import_module
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any

import psutil

from ..errors import InvalidInputError
from ..physics import compile_all
from .delegated_timeout import open_section_file

IS_WINDOWS = sys.platform == "win32"
# Characters that `format_error` keeps.
MAX_ERROR_LENGTH = 300
# Seconds to wait for a killed process. Windows cannot delete a directory that is still in use.
KILL_TIMEOUT = 5 if IS_WINDOWS else 0
# The start of the line that the fork server prints, instead of a process ID, after a failure.
FAILURE_PREFIX = "poolbook-failure:"
# A worker's working and home directory. It is a subdirectory of the worker's own directory, so
# that writes to ".." are also deleted.
HOME_DIRECTORY_NAME = "home"

STDIN_FD = 0
STDOUT_FD = 1
STDERR_FD = 2


def get_connection_address(directory: Path) -> str:
    """Return the Unix socket, or Windows named pipe, of the worker that owns `directory`."""
    if IS_WINDOWS:
        return rf"\\.\pipe\{directory.parent.name}-{directory.name}"
    return str(directory / "socket")


def format_error(error: BaseException) -> str:
    """Return the type and message of `error` on one line, cut to `MAX_ERROR_LENGTH`."""
    if isinstance(error, InvalidInputError):
        # This text is shown to students, so it names the built-in type and no module path.
        error = ValueError(*error.args)
    summary = traceback.format_exception_only(error)[-1]
    return " ".join(summary.split())[:MAX_ERROR_LENGTH]


def _find_process_tree(root: psutil.Process, directory: Path) -> list[psutil.Process]:
    """Return `root`, its descendants, and every process that runs in `directory`."""
    processes = [root]
    with contextlib.suppress(psutil.Error):
        processes += root.children(recursive=True)
    # An orphaned process is no longer a descendant, so only its working directory identifies it.
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if Path(process.cwd()).is_relative_to(directory):
                processes.append(process)
    return processes


def kill_process_tree(root: psutil.Process, directory: Path) -> None:
    """Kill `root` and every process that it started, then delete their temporary `directory`."""
    for process in _find_process_tree(root, directory):
        with contextlib.suppress(psutil.Error):
            process.kill()
            process.wait(KILL_TIMEOUT)
    shutil.rmtree(directory, ignore_errors=True)


def _preload_modules(module_names: Sequence[str]) -> None:
    """Compile the physics engines, and import `module_names`."""
    compile_all()
    # The font cache is in the user's home directory, so load it before HOME is redirected.
    import_module("matplotlib.font_manager")
    for module_name in module_names:
        import_module(module_name)


def _redirect_paths(directory: Path) -> None:
    """Move the working, home and temporary directories of this process into `directory`."""
    home = directory / HOME_DIRECTORY_NAME
    os.chdir(home)
    sys.path.insert(0, str(home))
    os.environ["HOME"] = str(home)
    os.environ["USERPROFILE"] = str(home)
    tempfile.tempdir = str(directory)
    sys.dont_write_bytecode = True


def _discard_output() -> None:
    """Redirect stdout and stderr to the null device, for Python and for native code."""
    null_stream = Path(os.devnull).open("w", errors="ignore")  # noqa: SIM115
    sys.stdout = sys.stderr = null_stream
    os.dup2(null_stream.fileno(), STDOUT_FD)
    os.dup2(null_stream.fileno(), STDERR_FD)


def _run_worker(connection: Any, directory: Path, module_names: Sequence[str]) -> None:
    """Answer each `(function, arguments)` request with `(result, error_message)`.

    The first request constructs the worker's instance. Each later request calls a method on it.
    If a request raises OSError, `result` is its `errno`.
    """
    _preload_modules(module_names)  # for a spawned worker; a forked one inherits them
    _redirect_paths(directory)
    _discard_output()
    open_section_file(directory)
    connection.send_bytes(b"")  # signals that the worker has started
    instance: object = None
    while True:
        request = connection.recv_bytes()
        try:
            function, arguments = pickle.loads(request)
            if instance is None:
                instance = function(*arguments)
                result = None
            else:
                result = function(instance, *arguments)
            connection.send((result, ""))
        except BaseException as error:
            error_number = error.errno if isinstance(error, OSError) else None
            connection.send((error_number, format_error(error)))


def _serve_requests(requests: Iterable[str], context: Any, module_names: Sequence[str]) -> None:
    """Start a worker for each directory name in `requests`, and print its process ID."""
    _preload_modules(module_names)
    gc.freeze()  # otherwise garbage collection in each fork would copy all the shared pages
    for line in requests:
        directory = Path.cwd() / line.strip()
        with Client(get_connection_address(directory)) as connection:
            worker = context.Process(
                name=directory.name, target=_run_worker, args=(connection, directory, module_names)
            )
            worker.start()
        print(worker.pid, flush=True)


def main() -> None:
    """Serve requests until stdin closes, then kill the workers and delete the pool's directory.

    The command-line arguments are that directory, and then the names of the modules to preload.
    Each line of stdin names a subdirectory for a new worker.
    """
    pool_directory = Path(sys.argv[1])
    os.chdir(pool_directory)
    # On Windows, a new process hangs while its parent is blocked reading an inherited stdin.
    requests = os.fdopen(os.dup(STDIN_FD))
    os.dup2(os.open(os.devnull, os.O_RDONLY), STDIN_FD)
    context: Any = multiprocessing.get_context("spawn" if IS_WINDOWS else "fork")
    try:
        _serve_requests(requests, context, module_names=sys.argv[2:])
    except Exception as error:
        # The parent process may still use the directory, so refuse requests until stdin closes.
        failure_line = f"\n{FAILURE_PREFIX}{format_error(error)}"
        print(failure_line, flush=True)
        for _ in requests:
            print(failure_line, flush=True)
    finally:  # also reached when the parent process is killed, since that closes both pipes
        for worker in context.active_children():
            kill_process_tree(psutil.Process(worker.pid), pool_directory / worker.name)
        os.chdir(pool_directory.anchor)  # Windows cannot delete a working directory
        shutil.rmtree(pool_directory, ignore_errors=True)
