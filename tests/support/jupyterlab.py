"""Runs JupyterLab in Chromium, for the browser tests, the benchmarks and the README's animation."""

import ast
import contextlib
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

import nbformat
from jupyter_client import BlockingKernelClient
from playwright.sync_api import expect, sync_playwright

from tests.support.paths import ROOT
from tests.support.table_page import TablePage

CHROMIUM_PATH = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("chrome")
)
DEFAULT_VIEWPORT = {"width": 1366, "height": 768}

# JupyterLab settings by plugin. They disable notifications and autosave.
DEFAULT_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}

# The subdirectory of a server's home directory for each of Jupyter's environment variables.
SUBDIRECTORY_BY_VARIABLE = {
    "JUPYTER_RUNTIME_DIR": "runtime",
    "JUPYTER_CONFIG_DIR": "config",
    "JUPYTER_DATA_DIR": "data",
    "JUPYTERLAB_SETTINGS_DIR": "settings",
    "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
    "IPYTHONDIR": "ipython",
}

# A JavaScript expression that is true once the page has loaded and its kernel is idle.
IS_KERNEL_READY_JS = """
    window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'
    && !document.querySelector('#jupyterlab-splash')"""

expect.set_options(timeout=20_000)


@contextlib.contextmanager
def launch_chromium():
    """Yield a headless Playwright browser that makes no background requests."""
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM_PATH, args=flags)
        yield browser
        browser.close()


def wait_until(condition, timeout=30):
    """Poll `condition` for up to `timeout` seconds, and return its first truthy result."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"condition is still false after {timeout} s"
        time.sleep(0.05)
    return result


def find_free_port():
    with socket.socket() as probe_socket:
        probe_socket.bind(("127.0.0.1", 0))
        _, port = probe_socket.getsockname()
        return port


class JupyterServer:
    """A Jupyter server subprocess whose files are all under `home_directory`."""

    def __init__(self, home_directory, command=(sys.executable, "-m", "jupyterlab"), settings=None):
        self.home_directory = home_directory
        self.working_directory = home_directory / "work"
        self.working_directory.mkdir(exist_ok=True)
        self.token = secrets.token_hex(16)
        self.port = find_free_port()
        self._log_path = home_directory / "server.log"
        self._write_settings(DEFAULT_SETTINGS | (settings or {}))
        self.process = self._start_process(command)
        wait_until(self._is_responding, timeout=90)

    def _write_settings(self, settings):
        for plugin, values in settings.items():
            path = self.home_directory / "settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(values))

    def _start_process(self, command):
        environment = os.environ | {"JUPYTER_TOKEN": self.token}
        for variable, subdirectory in SUBDIRECTORY_BY_VARIABLE.items():
            environment[variable] = str(self.home_directory / subdirectory)
        options = [
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            f"--port={self.port}",
            "--LabApp.expose_app_in_browser=True",
            "--LabApp.extension_manager=readonly",
        ]
        with self._log_path.open("w") as log_file:
            return subprocess.Popen(
                [*command, *options],
                cwd=self.working_directory,
                env=environment,
                stdout=log_file,
                stderr=log_file,
            )

    def _is_responding(self):
        assert self.process.poll() is None, self._log_path.read_text()
        try:
            self.call_api("status")
        except OSError:
            return False
        return True

    def call_api(self, path, method="GET"):
        """Send a request to the REST API at `/api/<path>`, and return the decoded response."""
        url = f"http://127.0.0.1:{self.port}/api/{path}?token={self.token}"
        with urllib.request.urlopen(urllib.request.Request(url, method=method)) as response:
            return json.loads(response.read() or "null")

    def close(self):
        self.process.terminate()
        self.process.wait(30)


class NotebookPage:
    """A notebook that is open in a browser page, with a direct client connection to its kernel."""

    def __init__(self, browser, server, cells=None, port=None, **context_options):
        """Open a notebook in a new directory.

        `cells` lists the source of each code cell; by default the notebook is a copy of 00_play.
        `port` is that of a proxy for `server`, if any.
        """
        self.server = server
        directory_name = secrets.token_hex(4)
        self.directory = server.working_directory / directory_name
        self.directory.mkdir()
        self.path = self.directory / "00_play.ipynb"
        notebook = nbformat.read(ROOT / "notebooks/00_play.ipynb", as_version=4)
        if cells:
            notebook.cells = [nbformat.v4.new_code_cell(source) for source in cells]
        nbformat.write(notebook, self.path)

        self.context = browser.new_context(**{"viewport": DEFAULT_VIEWPORT} | context_options)
        self.page = self.context.new_page()
        self.page.goto(
            f"http://127.0.0.1:{port or server.port}/lab/workspaces/{directory_name}"
            f"/tree/{directory_name}/{self.path.name}?token={server.token}"
        )
        self.wait_for_kernel()

        [session] = self._list_sessions()
        self.kernel_id = session["kernel"]["id"]
        self.kernel = BlockingKernelClient()
        connection_path = server.home_directory / "runtime" / f"kernel-{self.kernel_id}.json"
        self.kernel.load_connection_file(str(connection_path))
        self.kernel.start_channels(iopub=False, stdin=False, hb=False, control=False)

    def _list_sessions(self):
        sessions = self.server.call_api("sessions")
        return [session for session in sessions if session["path"].startswith(self.directory.name)]

    @property
    def cells(self):
        """The `[cell_type, source]` of each cell in the page."""
        return self.page.evaluate(
            """jupyterapp.shell.currentWidget.content.model.toJSON().cells
               .map(cell => [cell.cell_type, cell.source])"""
        )

    def wait_for_kernel(self):
        self.page.wait_for_function(IS_KERNEL_READY_JS, timeout=90_000)

    def restart_kernel(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")

    def save_notebook(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")

    def reload_page(self):
        self.page.reload()
        self.wait_for_kernel()

    def execute_command(self, command_id):
        """Start a JupyterLab command, without waiting for it to finish."""
        self.page.evaluate("id => { jupyterapp.commands.execute(id) }", command_id)

    def click_cell(self, index=0):
        """Click in the editor of the code cell at `index`."""
        self.page.locator(".jp-CodeCell .cm-content").nth(index).click()

    def run_cell(self, index=0):
        """Run the code cell at `index` with the mouse and keyboard."""
        self.click_cell(index)
        self.page.keyboard.press("Control+Enter")

    def scroll_to_cell(self, index):
        self.page.evaluate(
            "index => jupyterapp.shell.currentWidget.content.scrollToItem(index)", index
        )

    def evaluate_in_kernel(self, expression, setup_code=""):
        """Run `setup_code`, then return the value of `expression`, whose repr must be a literal."""
        reply = self.kernel.execute(
            setup_code,
            silent=True,
            user_expressions={"result": f"repr(({expression}))"},
            reply=True,
            timeout=90,
        )["content"]
        assert reply["status"] == "ok", "\n".join(reply["traceback"])
        result = reply["user_expressions"]["result"]
        assert result["status"] == "ok", result
        value_repr = ast.literal_eval(result["data"]["text/plain"])
        return ast.literal_eval(value_repr)

    def execute_in_kernel(self, code):
        """Run `code` in the kernel, and wait for it to finish."""
        self.evaluate_in_kernel("None", setup_code=code)

    def wait_until_true(self, expression, timeout=30):
        """Poll `expression` in the kernel for up to `timeout` seconds, until it is truthy."""
        wait_until(lambda: self.evaluate_in_kernel(f"bool(({expression}))"), timeout)

    def wait_for_messages(self):
        """Sleep long enough for the kernel to process any message that the page has sent."""
        self.page.wait_for_timeout(600)

    def get_table(self, index=0):
        return TablePage(self.page, index)

    def open_second_tab(self):
        """Open this notebook in another browser tab, and return that tab's first table."""
        page = self.context.new_page()
        page.goto(self.page.url.replace("/workspaces/", "/workspaces/second-"))
        return TablePage(page)

    def close(self):
        self.kernel.stop_channels()
        self.context.close()
        for session in self._list_sessions():
            self.server.call_api(f"sessions/{session['id']}", "DELETE")
