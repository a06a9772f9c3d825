"""Controls an unmodified Firefox over WebDriver BiDi, with a subset of Playwright's page API.

Playwright itself requires a patched Firefox, and Debian does not package geckodriver.
"""

import contextlib
import json
import shutil
import subprocess

import websocket

from tests.support.jupyterlab import DEFAULT_VIEWPORT, wait_until

FIREFOX_PATH = shutil.which("firefox-esr") or shutil.which("firefox")
ESCAPE_KEY = "\ue00c"  # in the encoding of WebDriver
CUSTOM_DOWNLOAD_DIRECTORY = 2  # the value of browser.download.folderList that enables download.dir


class FirefoxPage:
    """A browser tab. Its public methods match Playwright's."""

    def __init__(self, socket):
        self._socket = socket
        self.mouse = self
        self.keyboard = self
        self.touchscreen = self
        self._send_command("session.new", capabilities={})
        self._context = self._send_command("browsingContext.create", type="tab")["context"]
        self._send_command(
            "browsingContext.setViewport", context=self._context, viewport=DEFAULT_VIEWPORT
        )

    def _send_command(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def _perform_actions(self, source_type, *actions, pointer_type="mouse"):
        source = {"type": source_type, "id": f"{source_type}-{pointer_type}", "actions": actions}
        if source_type == "pointer":
            source["parameters"] = {"pointerType": pointer_type}
        self._send_command("input.performActions", context=self._context, actions=[source])

    def goto(self, url):
        self._send_command(
            "browsingContext.navigate", context=self._context, url=url, wait="interactive"
        )

    def evaluate(self, expression):
        reply = self._send_command(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self._context},
            awaitPromise=False,
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def move(self, x, y):
        self._perform_actions("pointer", {"type": "pointerMove", "x": round(x), "y": round(y)})

    def click(self, x, y):
        self.move(x, y)
        self._perform_actions(
            "pointer", {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}
        )

    def tap(self, x, y):
        self._perform_actions(
            "pointer",
            {"type": "pointerMove", "x": round(x), "y": round(y)},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
            pointer_type="touch",
        )

    def press(self, key):
        self.down(key)
        self.up(key)

    def down(self, key):
        self._perform_actions("key", {"type": "keyDown", "value": key})

    def up(self, key):
        self._perform_actions("key", {"type": "keyUp", "value": key})


def create_profile(profile_directory, download_directory):
    profile_directory.mkdir()
    preferences = {
        "browser.download.folderList": CUSTOM_DOWNLOAD_DIRECTORY,
        "browser.download.dir": str(download_directory),
    }
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items()]
    (profile_directory / "user.js").write_text("".join(lines))


@contextlib.contextmanager
def launch_firefox(profile_directory, download_directory):
    """Start a headless Firefox with a new profile, and yield a `FirefoxPage`."""
    create_profile(profile_directory, download_directory)
    options = ["--headless", "--no-remote", "--remote-debugging-port=0"]
    command = [FIREFOX_PATH, *options, "--profile", profile_directory]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            address_path = profile_directory / "WebDriverBiDiServer.json"
            wait_until(lambda: address_path.exists() and address_path.read_text(), timeout=90)
            address = json.loads(address_path.read_text())
            url = f"ws://{address['ws_host']}:{address['ws_port']}/session"
            socket = websocket.create_connection(url, timeout=90, suppress_origin=True)
            with contextlib.closing(socket):
                yield FirefoxPage(socket)
        finally:
            process.terminate()
