"""JupyterLab's settings, under the `poolbook` command and under Binder's start script."""

import contextlib
import shutil
import sys

import pytest
from playwright.sync_api import expect

from tests.support.jupyterlab import (
    DEFAULT_SETTINGS,
    DEFAULT_VIEWPORT,
    IS_KERNEL_READY_JS,
    JupyterServer,
)
from tests.support.latency_proxy import start_latency_proxy
from tests.support.paths import ROOT

from .prerequisites import BINDER_COMMAND, require_binder_environment

pytestmark = pytest.mark.thorough

SERVER_COMMANDS = {
    "poolbook": [sys.executable, "-m", "poolbook.cli", "."],
    "binder": BINDER_COMMAND,
}
PHONE_VIEWPORT = {"width": 390, "height": 844}


@pytest.fixture(scope="module", params=SERVER_COMMANDS)
def host_server(request, browser, tmp_path_factory):
    """A server with no user settings, so that only the command's own defaults apply."""
    if request.param == "binder":
        require_binder_environment()
    home_directory = tmp_path_factory.mktemp("host")
    empty_settings = {plugin: {} for plugin in DEFAULT_SETTINGS}
    server = JupyterServer(home_directory, SERVER_COMMANDS[request.param], empty_settings)
    with contextlib.closing(server):
        yield server


@contextlib.contextmanager
def open_notebook(browser, server, port, viewport):
    shutil.copy(ROOT / "notebooks/00_play.ipynb", server.working_directory / "answers.ipynb")
    with browser.new_context(viewport=viewport) as context:
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{port}/lab/tree/answers.ipynb?token={server.token}")
        page.wait_for_function(IS_KERNEL_READY_JS, timeout=90_000)
        yield page


def test_a_phone_viewport_has_a_full_width_notebook_and_no_notification(browser, host_server):
    with open_notebook(browser, host_server, host_server.port, PHONE_VIEWPORT) as page:
        page.wait_for_timeout(1000)
        assert page.locator(".jp-NotebookPanel:visible").bounding_box()["width"] > 300
        expect(page.get_by_text("Jupyter news")).to_have_count(0)
    workspace_paths = list(host_server.home_directory.glob("workspaces/*"))
    assert not workspace_paths, "the server wrote to the user's workspaces directory"


def test_a_downloaded_notebook_includes_the_last_keystroke(browser, host_server):
    with (
        start_latency_proxy(host_server.port) as port,
        open_notebook(browser, host_server, port, DEFAULT_VIEWPORT) as page,
    ):
        editor = page.locator(".jp-CodeCell .cm-content:visible").first
        editor.click()
        page.keyboard.type("# first answer")
        page.keyboard.type(", second answer", delay=100)
        page.get_by_role("menuitem", name="File", exact=True).click()
        with page.expect_download() as download:
            page.get_by_role("menuitem", name="Download", exact=True).click()
        assert download.value.suggested_filename == "answers.ipynb"
        assert "# first answer, second answer" in download.value.path().read_text()
