"""Worker processes for user code, each with a temporary directory, timeouts and a memory limit.

The limits guard against accidents. A worker is not a sandbox.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Listener
from pathlib import Path
from typing import Any, Self, cast

import psutil

from ..errors import DISK_FULL_ERRNOS
from ..watchdog import POLL_INTERVAL
from . import fork_server
from .delegated_timeout import NO_SECTION, create_section_file, read_section
from .stopwatch import Stopwatch

# Concurrent jobs. There is one more than the cores, since a worker is often idle between calls.
MAX_WORKERS = min(os.process_cpu_count() or 1, 8) + 1
# Resident memory of a worker and its descendants together.
MAX_MEMORY_GB = 2
# Seconds allowed for `Worker.create_instance`.
INITIALIZE_TIMEOUT = 300
# Seconds after a delegated timeout in which the worker can still end the section itself.
DELEGATED_TIMEOUT_GRACE = 1
# Seconds between checks of the memory limit.
MEMORY_CHECK_INTERVAL = 0.25
# Environment variables of the fork server and its workers.
WORKER_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # makes the iteration order of sets reproducible
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",
    "NUMBA_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}


class RemoteError(Exception):
    """A call raised the exception that the message describes. The worker is still usable.

    Attributes
    ----------
    error_number : int or None
        The `errno` of the exception, if it was an OSError.
    """

    def __init__(self, message: str, error_number: int | None = None) -> None:
        super().__init__(message)
        self.error_number = error_number


class WorkerTerminatedError(Exception):
    """A worker exited or exceeded a limit, and must be closed.

    The message is a verb phrase, such as "ended Python", to which the caller adds a subject.
    """


class WorkerTimeoutError(WorkerTerminatedError):
    """A call exceeded its timeout."""


@contextlib.contextmanager
def _explain_start_failure() -> Iterator[None]:
    """Re-raise an OSError with the path of the temporary directory, and how to change it."""
    try:
        yield
    except OSError as error:
        raise ChildProcessError(
            f"cannot start a worker process in the temporary directory {tempfile.gettempdir()!r}: "
            f"{error.strerror or error}. The environment variable TMPDIR selects another directory."
        ) from error


class Worker:
    """A proxy for a worker process, which holds one instance and calls its methods on request.

    `WorkerPool.start_worker` creates it.
    """

    def __init__(self, pid: int, connection: Any, directory: Path) -> None:
        self._process = psutil.Process(pid)
        self._connection = connection
        self._directory = directory
        self._next_memory_check_time = time.monotonic() + MEMORY_CHECK_INTERVAL

    def create_instance(self, factory: Callable[[], object]) -> None:
        """Call `factory` in the worker, and keep its result there as the instance for `call`.

        Raises
        ------
        ChildProcessError
            If the temporary directory is full. For any other failure, see `call`.
        """
        try:
            self.call(factory, timeout=INITIALIZE_TIMEOUT)
        except RemoteError as error:
            if error.error_number in DISK_FULL_ERRNOS:
                with _explain_start_failure():
                    raise OSError(error.error_number, os.strerror(error.error_number)) from None
            raise

    def call[Result](
        self, method: Callable[..., Result], *arguments: object, timeout: float
    ) -> Result:
        """Return `method(instance, *arguments)`, evaluated in the worker.

        Parameters
        ----------
        method : callable
            An unbound method of the instance that `create_instance` created.
        *arguments : object
            Picklable arguments.
        timeout : float
            Limit in seconds on the elapsed time, as `stopwatch` defines it. Time inside
            `delegate_timeout` counts against that section's timeout instead.

        Raises
        ------
        RemoteError
            If `method` raises.
        WorkerTimeoutError
            If the call exceeds `timeout`, or a section exceeds its delegated timeout.
        WorkerTerminatedError
            If the worker exits, or exceeds `MAX_MEMORY_GB`.
        """
        poll_interval = min(POLL_INTERVAL, timeout / 10)
        try:
            self._connection.send((method, arguments))
            # Most calls return within one interval, and so avoid the cost of reading CPU times.
            if not self._connection.poll(poll_interval):
                self._wait_for_reply(timeout, poll_interval)
            self._check_memory_limit()
            result, error_message = self._connection.recv()
        except (
            EOFError,
            OSError,
            psutil.NoSuchProcess,
        ):  # on Windows, `poll` raises on a closed pipe
            raise WorkerTerminatedError("ended Python") from None
        if error_message:
            raise RemoteError(error_message, error_number=result)
        return cast(Result, result)

    def _wait_for_reply(self, timeout: float, poll_interval: float) -> None:
        """Block until a reply arrives, enforcing the timeouts and the memory limit."""
        stopwatch = Stopwatch(self._process)
        section = NO_SECTION
        elapsed_time = 0.0
        undelegated_time = 0.0
        section_start_time = 0.0
        while not self._connection.poll(poll_interval):
            # The pipe does not report the exit while a child of the worker holds it open.
            if self._process.status() == psutil.STATUS_ZOMBIE:
                raise EOFError
            stopwatch.take_sample()
            previous_elapsed_time, elapsed_time = elapsed_time, stopwatch.read_elapsed_time()
            previous_section, section = section, read_section(self._directory)
            if section == NO_SECTION:
                undelegated_time += elapsed_time - previous_elapsed_time
                if undelegated_time > timeout:
                    raise WorkerTimeoutError(f"was stopped after {timeout:g} s")
            elif section != previous_section:
                section_start_time = elapsed_time
            elif elapsed_time - section_start_time > section.timeout + DELEGATED_TIMEOUT_GRACE:
                raise WorkerTimeoutError(f"was stopped after {section.timeout:g} s")
            self._check_memory_limit()

    def _check_memory_limit(self) -> None:
        if time.monotonic() < self._next_memory_check_time:
            return
        self._next_memory_check_time = time.monotonic() + MEMORY_CHECK_INTERVAL
        resident_bytes = 0
        for process in [self._process, *self._process.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                resident_bytes += process.memory_info().rss
        if resident_bytes > MAX_MEMORY_GB * 1e9:
            raise WorkerTerminatedError(f"took over {MAX_MEMORY_GB:g} GB of memory")

    def close(self) -> None:
        """Kill the worker and every process that it started, and delete its directory."""
        fork_server.kill_process_tree(self._process, self._directory)
        self._connection.close()


class WorkerPool:
    """A context manager that starts workers on demand, and kills them all on exit.

    Parameters
    ----------
    module_names : iterable of str
        Modules to preload. Every worker has these and the physics engines loaded before it runs
        user code, so loading counts against no timeout of that code.

    Attributes
    ----------
    executor : ThreadPoolExecutor
        `MAX_WORKERS` threads, for jobs that block on calls to workers.
    temporary_directory : Path
        An empty directory for the caller's files. It is deleted on exit, and by the fork server if
        this process is killed.

    Raises
    ------
    ChildProcessError
        If the system's temporary directory is full, or no process can be started. It is a subclass
        of OSError.
    """

    def __init__(self, module_names: Iterable[str]) -> None:
        self.executor = ThreadPoolExecutor(MAX_WORKERS)
        self._start_lock = threading.Lock()
        with _explain_start_failure(), contextlib.ExitStack() as cleanup:
            self._directory = Path(tempfile.mkdtemp(prefix="poolbook-")).resolve()
            cleanup.callback(shutil.rmtree, self._directory, ignore_errors=True)
            # A subdirectory, so that the caller's names cannot collide with a worker's directory.
            self.temporary_directory = self._directory / "files"
            self.temporary_directory.mkdir()
            self._server_process = self._start_fork_server(module_names)
            cleanup.pop_all()

    def _start_fork_server(self, module_names: Iterable[str]) -> psutil.Popen:
        # Symbolic links stay unresolved, since `cancellation` recognizes libraries by these paths.
        python_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
        script = f"import {fork_server.__name__} as server; server.main()"
        # The server changes to `_directory` itself. On Windows, the console host and a virtual
        # environment's launcher keep the initial working directory open, which blocks its deletion.
        # -P keeps that directory, which may contain students' modules, out of `sys.path`.
        return psutil.Popen(
            [sys.executable, "-P", "-c", script, self._directory, *module_names],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | WORKER_ENVIRONMENT | {"PYTHONPATH": python_path},
            encoding="utf-8",
            # Detach from the user's terminal and its Ctrl+C, on POSIX and on Windows respectively.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def start_worker(self) -> Worker:
        """Start a worker in a new temporary directory. This method is thread-safe.

        Raises
        ------
        ChildProcessError
            If the temporary directory is full, the fork server has failed, or the worker exits
            while it starts. It is a subclass of OSError.
        """
        with _explain_start_failure():
            directory = Path(tempfile.mkdtemp(dir=self._directory))
            (directory / fork_server.HOME_DIRECTORY_NAME).mkdir()
            create_section_file(directory)
            listener = Listener(fork_server.get_connection_address(directory))
        with listener, self._start_lock:
            # If the fork server has exited, `_read_worker_pid` reports the cause.
            with contextlib.suppress(OSError):
                os.write(self._server_process.stdin.fileno(), f"{directory.name}\n".encode())
            pid = self._read_worker_pid()
            connection = listener.accept()
        try:
            connection.recv_bytes()  # blocks until the worker has started
            return Worker(pid, connection, directory)
        except EOFError, OSError, psutil.NoSuchProcess:
            connection.close()
            raise ChildProcessError(
                f"cannot start a worker process: process {pid} exited before it ran any code"
            ) from None

    def _read_worker_pid(self) -> int:
        """Return the next process ID that the fork server prints, skipping any other output."""
        last_line = "the fork server has exited"
        for line in self._server_process.stdout:
            last_line = line.strip()
            if last_line.isdigit():
                return int(last_line)
            if last_line.startswith(fork_server.FAILURE_PREFIX):
                break
        cause = last_line.removeprefix(fork_server.FAILURE_PREFIX)
        raise ChildProcessError(f"cannot start a worker process: {cause}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception_info: object) -> None:
        self.executor.shutdown(wait=False, cancel_futures=True)
        fork_server.kill_process_tree(self._server_process, self._directory)
        self.executor.shutdown()
        # `communicate` would block for as long as any other process has an inherited pipe open.
        self._server_process.stdin.close()
        self._server_process.stdout.close()
        self._server_process.wait()
