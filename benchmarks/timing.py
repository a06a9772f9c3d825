"""Timing and output helpers that the benchmarks share."""

import contextlib
import statistics
import time
import timeit

from poolbook.physics import jit


@contextlib.contextmanager
def limit_threads(thread_count):
    """Run `simulate_many` on at most `thread_count` threads inside the context."""
    previous_count = jit.THREAD_COUNT
    jit.THREAD_COUNT = thread_count
    try:
        yield
    finally:
        jit.THREAD_COUNT = previous_count


def measure_duration(function):
    """Return the seconds per call of `function`: the median of five runs of at least 0.2 s."""
    timer = timeit.Timer(function)
    call_count, _ = timer.autorange()
    return statistics.median(timer.repeat(5, call_count)) / call_count


def measure_cpu_time(function, *arguments):
    """Return the CPU seconds of one call of `function`."""
    start_time = time.process_time()
    function(*arguments)
    return time.process_time() - start_time


def print_result(name, duration, note=""):
    """Print one aligned row, converting `duration` from seconds to a suitable unit."""
    if duration >= 1:
        unit, scale = "s", 1
    elif duration >= 1e-3:
        unit, scale = "ms", 1e3
    else:
        unit, scale = "µs", 1e6
    print(f"{name:58}{duration * scale:8.3g} {unit:3}{note}", flush=True)
