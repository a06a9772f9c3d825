"""The widget that sends the input layer's JavaScript, CSS and HTML to the page."""

import json
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from traitlets import Dict, Unicode

from ...physics import FRAME_RATE, MAX_POWER
from ...storage.envelope import MAX_BYTES
from ...table import HEIGHT, RADIUS, RAIL, WIDTH

# The directory of the JavaScript modules, style sheets and HTML.
STATIC_DIRECTORY = Path(__file__).parents[1] / "static"
# In cascade order.
STYLE_SHEETS = (
    "layout.css",
    "controls.css",
    "panels.css",
    "layer.css",
    "compact.css",
    "walkthrough.css",
)

# The values that the page needs. `Constants` in static/protocol.d.ts gives their units.
CONSTANTS = {
    "clothWidth": WIDTH,
    "clothHeight": HEIGHT,
    "railWidth": RAIL,
    "ballRadius": RADIUS,
    "maxPower": MAX_POWER,
    "frameRate": FRAME_RATE,
    "maxFileBytes": MAX_BYTES,
}


def _read_asset(file_name: str) -> str:
    # Given a path instead of text, anywidget would start a file watcher thread that never exits.
    return (STATIC_DIRECTORY / file_name).read_text(encoding="utf-8")


def _build_entry_module() -> str:
    """Return one ES module that embeds all the others and links them with loader.js."""
    sources = {path.name: _read_asset(path.name) for path in sorted(STATIC_DIRECTORY.glob("*.js"))}
    loader = sources.pop("loader.js")
    return f"{loader}\nexport default () => loadWidget({json.dumps(sources)});\n"


class InputWidget(AnyWidget):
    """The page's pointer, keyboard and text input, and the stick, which needs no round trip.

    Attributes
    ----------
    html : str
        The markup of each view.
    constants : dict
        The table's dimensions and the input limits: see `CONSTANTS`.
    models : dict of str to str
        The model ids of the canvas and the two sliders, under "canvas", "angle" and "power".
    """

    _esm = _build_entry_module()
    _css = "".join(map(_read_asset, STYLE_SHEETS))
    html = Unicode(_read_asset("layer.html")).tag(sync=True)
    constants = Dict(CONSTANTS).tag(sync=True)
    models: Any = Dict().tag(sync=True)
