import contextlib
import sys

import pytest
from playwright.sync_api import expect

from tests.support.jupyterlab import (
    CHROMIUM_PATH,
    DEFAULT_VIEWPORT,
    JupyterServer,
    NotebookPage,
    launch_chromium,
)
from tests.support.latency_proxy import start_latency_proxy

from .prerequisites import require_prerequisite


@pytest.fixture(scope="package")
def browser():
    require_prerequisite(CHROMIUM_PATH, "chromium on the PATH")
    with launch_chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    home_directory = tmp_path_factory.mktemp("jupyter")
    command = [sys.executable, "-m", "poolbook.cli", f"--notebook-dir={home_directory / 'work'}"]
    with contextlib.closing(JupyterServer(home_directory, command)) as server:
        yield server


@pytest.fixture(scope="module", params=["direct", "delayed"])
def port(request, server):
    """The server's port, or that of a proxy that adds latency."""
    if request.param == "direct":
        yield server.port
    else:
        with start_latency_proxy(server.port) as port:
            yield port


@pytest.fixture(scope="module")
def notebook(browser, server, port):
    """A notebook shared by a module's tests: two cells that open tables, then padding cells."""
    table_cells = ["view = pb.play(game, **options)", "second_view = pb.play(opponent=None)"]
    padding_cells = ["# padding\n" * 12] * 40
    notebook = NotebookPage(browser, server, table_cells + padding_cells, port, has_touch=True)
    notebook.execute_in_kernel("import poolbook as pb; view = second_view = None")
    yield notebook
    notebook.close()


@pytest.fixture
def notebook_factory(browser, server):
    """A function that opens a `NotebookPage` with a new kernel. Teardown closes each one."""
    with contextlib.ExitStack() as exit_stack:

        def open_notebook(*args, **kwargs):
            notebook = NotebookPage(browser, server, *args, **kwargs)
            exit_stack.callback(notebook.close)
            return notebook

        yield open_notebook


@pytest.fixture
def table_factory(notebook):
    """A function that opens a table in `notebook`, and waits for it to reach `mode`.

    `game` and `options` are the source code of the arguments to `pb.play`.
    """

    def open_table(game="pb.Game()", options="opponent=None", mode="aim"):
        notebook.execute_in_kernel(f"game = {game}; options = dict({options})")
        notebook.run_cell(0)
        return notebook.get_table().wait_for_mode(mode).scroll_into_view()

    yield open_table
    notebook.execute_in_kernel("for table in filter(None, (view, second_view)): table.close()")
    notebook.page.set_viewport_size(DEFAULT_VIEWPORT)
    notebook.execute_command("notebook:clear-all-cell-outputs")
    expect(notebook.page.locator(".poolbook")).to_have_count(0)
    notebook.scroll_to_cell(0)
