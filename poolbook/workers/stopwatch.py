"""The elapsed time that every timeout on user code measures, in a notebook and in a worker.

Elapsed time is the CPU time of all the threads of a process, plus the time during which all of them
are asleep. Waiting for a core is neither, so the result depends neither on the system's load nor on
its number of cores. Waiting for input or for another process counts as sleep.

CPU time is exact. No system reports sleep, so an observer samples it.
"""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from ..watchdog import poll_in_background

# Seconds of sleep that one sample can add. A longer gap means that the observer was suspended.
MAX_SLEEP_PER_SAMPLE = 0.25
# Seconds of CPU time that show that a process is working, and exceed the cost of taking a sample.
MIN_WORKING_CPU_TIME = 0.004
# With less idle CPU capacity than this, in cores, a runnable process may have to wait for one.
MIN_IDLE_CORES = 0.5
# Seconds within which a runnable process is assumed to get `MIN_WORKING_CPU_TIME` under any load.
MAX_SCHEDULING_DELAY = 0.3
# The states in Linux's /proc of a thread that runs or waits for a core, and that waits for a disk.
RUNNABLE_STATES = (b"R", b"D")


def _has_runnable_thread(pid: int) -> bool:
    """Return whether a thread of the Linux process `pid`, other than the caller, is runnable."""
    for thread_directory in Path(f"/proc/{pid}/task").iterdir():
        if int(thread_directory.name) == threading.get_native_id():
            continue
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # the thread has exited
            # The state follows the thread's name, which is in parentheses and may contain any text.
            fields = (thread_directory / "stat").read_bytes().rpartition(b")")[2].split()
            if fields[0] in RUNNABLE_STATES:
                return True
    return False


def _has_idle_core() -> bool:
    """Return whether a core was idle since the calling thread's previous call."""
    # `cpu_percent` covers all cores, whatever this process's affinity.
    return (1 - psutil.cpu_percent() / 100) * (os.cpu_count() or 1) >= MIN_IDLE_CORES


class Stopwatch:
    """Measures the elapsed time of a process, from the construction of the stopwatch.

    Another thread or process must call `take_sample` every `POLL_INTERVAL` seconds or less.

    Parameters
    ----------
    process : psutil.Process, optional
        The process to measure. The default is the current one.
    """

    def __init__(self, process: psutil.Process | None = None) -> None:
        self._process = process
        self._sleep_time = 0.0
        self._start_cpu_time = self._read_cpu_time()
        # The clock and the CPU time at the last sample, and at the last one that showed work.
        self._sample_time = self._working_time = time.monotonic()
        self._sample_cpu_time = self._working_cpu_time = self._start_cpu_time

    def read_elapsed_time(self) -> float:
        """Return the CPU time so far plus the sleep up to the last sample, in seconds."""
        return self._read_cpu_time() - self._start_cpu_time + self._sleep_time

    def take_sample(self) -> None:
        """Count the time off the CPU since the last sample as sleep, if the process is asleep."""
        now = time.monotonic()
        cpu_time = self._read_cpu_time()
        off_cpu_time = (now - self._sample_time) - (cpu_time - self._sample_cpu_time)
        self._sample_time = now
        self._sample_cpu_time = cpu_time
        if cpu_time - self._working_cpu_time >= MIN_WORKING_CPU_TIME:
            self._working_time = now
            self._working_cpu_time = cpu_time
        if self._is_asleep():
            self._sleep_time += min(max(off_cpu_time, 0), MAX_SLEEP_PER_SAMPLE)

    def _read_cpu_time(self) -> float:
        if self._process is None:
            return time.process_time()
        cpu_times = self._process.cpu_times()
        return cpu_times.user + cpu_times.system

    def _is_asleep(self) -> bool:
        """Return whether no thread of the process is running or waiting for a core."""
        if psutil.LINUX:
            if _has_runnable_thread(self._process.pid if self._process else os.getpid()):
                return False
            # Threads that take turns with the GIL can each be waiting when their state is read.
            return self._read_cpu_time() - self._sample_cpu_time < MIN_WORKING_CPU_TIME
        # macOS and Windows report a sleeping process as running. But no thread waits while a core
        # is idle, and a runnable thread gets some CPU time even if none is.
        return _has_idle_core() or self._sample_time - self._working_time > MAX_SCHEDULING_DELAY


@contextlib.contextmanager
def watch_elapsed_time(timeout: float, on_timeout: Callable[[], None]) -> Iterator[Stopwatch]:
    """Yield a running stopwatch, and call `on_timeout` on another thread if it passes `timeout`.

    `on_timeout` may be called repeatedly, and once after the `with` block has ended.
    """
    stopwatch = Stopwatch()

    def check_timeout() -> None:
        stopwatch.take_sample()
        if stopwatch.read_elapsed_time() > timeout:
            on_timeout()

    with poll_in_background(check_timeout):
        yield stopwatch
