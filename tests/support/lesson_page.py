"""Opens a lesson in JupyterLab with its stored outputs, as a student first sees it."""

import secrets
import shutil

from tests.support.paths import NOTEBOOKS

OPEN_WITHOUT_KERNEL_JS = """async path => {
    await jupyterapp.restored;
    const kernelPreference = {shouldStart: false, shouldReuse: false};
    const panel = await jupyterapp.commands.execute('docmanager:open', {path, kernelPreference});
    await panel.context.ready;
}"""


def open_stored_lesson(page, server, stem):
    """Open an untrusted copy of the lesson `stem` in `page`, without starting a kernel."""
    directory_name = secrets.token_hex(4)
    directory = server.working_directory / directory_name
    directory.mkdir()
    shutil.copy(NOTEBOOKS / f"{stem}.ipynb", directory)
    url = f"http://127.0.0.1:{server.port}/lab/workspaces/{directory_name}?token={server.token}"
    page.goto(url)
    page.wait_for_function("Boolean(window.jupyterapp)", timeout=90_000)
    page.evaluate(OPEN_WITHOUT_KERNEL_JS, f"{directory_name}/{stem}.ipynb")
    page.locator("#jupyterlab-splash").wait_for(state="detached")
