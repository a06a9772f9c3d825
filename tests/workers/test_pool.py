"""A worker's timeout, memory limit, and cleanup of its processes and directory."""

import contextlib
import errno
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from poolbook.errors import InvalidInputError
from poolbook.workers import fork_server, pool
from poolbook.workers.fork_server import format_error
from poolbook.workers.pool import RemoteError, WorkerPool, WorkerTerminatedError, WorkerTimeoutError
from tests.support.paths import ROOT


class Interpreter:
    """The instance in a worker, which executes source code in a persistent namespace."""

    def __init__(self):
        self.namespace = {"os": os, "subprocess": subprocess, "sys": sys, "time": time}

    def execute_code(self, code):
        """Execute `code`, and return the variable `result` if it is set."""
        exec(code, self.namespace)
        return self.namespace.get("result")


@pytest.fixture(scope="module")
def worker_pool():
    with WorkerPool([__name__]) as worker_pool:
        yield worker_pool


@pytest.fixture
def worker(worker_pool):
    with contextlib.closing(worker_pool.start_worker()) as worker:
        worker.create_instance(Interpreter)
        yield worker


def execute_in_worker(worker, code, timeout):
    return worker.call(Interpreter.execute_code, code, timeout=timeout)


def wait_for_exit(process):
    """Return whether `process` exits within 200 polls, which take at least 10 s."""
    for _ in range(200):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_an_exception_is_reported_and_the_worker_stays_usable(worker):
    with pytest.raises(RemoteError, match=r"^EOFError"):
        execute_in_worker(worker, "print('李'); os.write(1, b'12'); input()", timeout=9)
    assert execute_in_worker(worker, "result = os.listdir()", timeout=9) == []


def test_invalid_input_is_formatted_on_one_line_without_a_module_path():
    assert format_error(InvalidInputError("power is\ntoo high")) == "ValueError: power is too high"


@pytest.mark.skipif(sys.platform != "linux", reason="on other systems it depends on the CPU load")
def test_sleep_counts_against_the_timeout(worker, tmp_path):
    """The test counts loop iterations, so a high CPU load can only lower the count."""
    log_path = tmp_path / "iterations"
    code = f"""
while True:
    sum(range(99_999))
    time.sleep(1 / 60)
    open({str(log_path)!r}, "a").write("x")
"""
    with pytest.raises(WorkerTimeoutError, match="was stopped after 1 s"):
        execute_in_worker(worker, code, timeout=1)
    assert len(log_path.read_text()) < 150


@pytest.mark.skipif(sys.platform != "linux", reason="it needs CPU affinity and process states")
def test_waiting_for_a_core_does_not_count_against_the_timeout(worker):
    code = """
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
for _ in range(7):
    if not os.fork():
        while True: pass
start_time = time.process_time()
while time.process_time() < start_time + 0.3: pass
result = "finished"
"""
    assert execute_in_worker(worker, code, timeout=1) == "finished"


@pytest.mark.skipif(sys.platform != "linux", reason="it needs CPU affinity")
def test_a_thread_that_waits_for_a_core_is_not_charged_to_the_thread_that_joins_it(worker):
    code = """
import threading
def work():
    while time.thread_time() < 0.2: pass
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
for _ in range(7):
    if not os.fork():
        while True: pass
thread = threading.Thread(target=work)
thread.start()
thread.join()
result = "finished"
"""
    assert execute_in_worker(worker, code, timeout=0.6) == "finished"


def test_a_delegated_timeout_replaces_the_calls_timeout_for_its_section(worker, monkeypatch):
    monkeypatch.setattr(pool, "DELEGATED_TIMEOUT_GRACE", 0)
    execute_in_worker(worker, "from poolbook.workers.delegated_timeout import *", timeout=9)
    code = "for _ in range(4):\n    with delegate_timeout(0.6): time.sleep(0.25)"
    execute_in_worker(worker, code, timeout=0.3)
    with pytest.raises(WorkerTimeoutError, match=r"was stopped after 0\.2 s"):
        execute_in_worker(worker, "with delegate_timeout(0.2): 9 ** 9 ** 9", timeout=999)


@pytest.mark.parametrize(
    "code_template",
    ["exec({!r})", "subprocess.run([sys.executable, '-c', {!r}])"],
    ids=["worker", "child"],
)
def test_memory_is_limited(worker, monkeypatch, code_template):
    monkeypatch.setattr(pool, "MAX_MEMORY_GB", 0.5)
    allocation_code = "import time; buffer = b'x' * 600_000_000; time.sleep(9)"
    with pytest.raises(WorkerTerminatedError, match=r"took over 0\.5 GB"):
        execute_in_worker(worker, code_template.format(allocation_code), timeout=60)


@pytest.mark.parametrize(
    ("popen_options", "failing_code"),
    [({"cwd": sys.prefix}, "1 / 0"), ({"start_new_session": True}, "os._exit(1)")],
)
def test_close_kills_the_workers_children_and_deletes_its_directory(
    worker, popen_options, failing_code
):
    code = f"""
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"], **{popen_options})
result = os.getcwd(), child.pid
"""
    directory, child_pid = execute_in_worker(worker, code, timeout=60)
    child = psutil.Process(child_pid)
    with pytest.raises((RemoteError, WorkerTerminatedError)):
        execute_in_worker(worker, failing_code, timeout=9)
    worker.close()
    assert wait_for_exit(child)
    assert not Path(directory).exists()


def test_killing_the_parent_process_ends_the_workers_and_the_fork_server():
    script = f"""
from {__name__} import Interpreter, WorkerPool, execute_in_worker
worker_pool = WorkerPool([])
worker = worker_pool.start_worker()
worker.create_instance(Interpreter)
print(*execute_in_worker(worker, "result = os.getpid(), os.getcwd()", timeout=60), flush=True)
execute_in_worker(worker, "9 ** 9 ** 9", timeout=999)
"""
    with psutil.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, cwd=ROOT) as parent:
        worker_pid, directory = parent.stdout.readline().decode().strip().split(maxsplit=1)
        worker_process = psutil.Process(int(worker_pid))
        server_process = worker_process.parent()
        parent.kill()
    assert wait_for_exit(worker_process)
    assert wait_for_exit(server_process)
    assert not Path(directory).exists()


def test_the_temporary_directory_is_deleted_if_the_parent_is_killed_while_the_server_loads(
    tmp_path,
):
    """The module's output then raises BrokenPipeError in the fork server."""
    (tmp_path / "noisy.py").write_text("print('loading', flush=True)")
    script = f"""
import sys
from poolbook.workers.pool import WorkerPool
sys.path.append({str(tmp_path)!r})
worker_pool = WorkerPool(["noisy"])
(worker_pool.temporary_directory / "work.ipynb").touch()
print(worker_pool._server_process.pid, worker_pool.temporary_directory, flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with psutil.Popen([sys.executable, "-c", script], cwd=ROOT, **pipes) as parent:
        server_pid, directory = parent.stdout.readline().decode().strip().split(maxsplit=1)
        server_process = psutil.Process(int(server_pid))
        parent.kill()
    server_process_has_exited = any(wait_for_exit(server_process) for _ in range(12))
    assert server_process_has_exited
    assert not Path(directory).parent.exists()


def test_a_failure_to_start_a_worker_reports_its_cause_and_keeps_the_callers_files():
    with WorkerPool(["no_such"]) as worker_pool:
        for _ in range(2):
            with pytest.raises(ChildProcessError, match="'no_such'"):
                worker_pool.start_worker()
        assert worker_pool.temporary_directory.is_dir()
    assert not worker_pool.temporary_directory.exists()


def raise_disk_full(*_arguments, **_options):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_full_temporary_directory_is_reported_with_its_path(worker_pool, monkeypatch):
    pattern = r"in the temporary directory '.+': No space left on device\. .* TMPDIR"
    with (
        contextlib.closing(worker_pool.start_worker()) as worker,
        pytest.raises(OSError, match=pattern),
    ):
        worker.create_instance(raise_disk_full)
    monkeypatch.setattr(tempfile, "mkdtemp", raise_disk_full)
    with pytest.raises(OSError, match=pattern):
        worker_pool.start_worker()
    with pytest.raises(OSError, match=pattern):
        WorkerPool([])


@pytest.mark.skipif(sys.platform == "win32", reason="a symbolic link needs privileges")
def test_a_worker_imports_from_the_parents_unresolved_paths_and_not_its_working_directory(
    tmp_path, monkeypatch
):
    """A library that is imported by another path is monitored and cancelled like user code."""
    (tmp_path / "target").mkdir()
    (tmp_path / "target/library.py").touch()
    (tmp_path / "link").symlink_to(tmp_path / "target")
    (tmp_path / "psutil.py").write_text("raise ImportError")
    monkeypatch.setattr(sys, "path", [str(tmp_path / "link"), *filter(None, sys.path)])
    monkeypatch.chdir(tmp_path)
    with WorkerPool([]) as worker_pool, contextlib.closing(worker_pool.start_worker()) as worker:
        worker.create_instance(Interpreter)
        path = execute_in_worker(worker, "import library; result = library.__file__", timeout=60)
    assert Path(path) == tmp_path / "link/library.py"


def test_the_pool_closes_while_another_process_holds_the_servers_output_pipe(tmp_path, monkeypatch):
    """On Windows, a console host can outlive a server that is killed while it starts."""
    source = f"""
import subprocess, sys
command = [sys.executable, "-c", "import time; time.sleep(120)"]
child = subprocess.Popen(command, stdout=sys.stdout, cwd=sys.prefix)
with open({str(tmp_path / "pid")!r}, "w") as file:
    file.write(str(child.pid))
"""
    (tmp_path / "starts_child.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(fork_server, "_find_process_tree", lambda root, _directory: [root])
    with WorkerPool(["starts_child", "no_such"]) as worker_pool:
        with pytest.raises(ChildProcessError, match="'no_such'"):
            worker_pool.start_worker()
        child = psutil.Process(int((tmp_path / "pid").read_text()))
    assert child.status() != psutil.STATUS_ZOMBIE
    child.kill()
