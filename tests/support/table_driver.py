"""Operates a table's widgets and sends it the page's messages, without a browser."""

import asyncio
import html

from poolbook.ui.state.control_specs import ControlName
from poolbook.ui.widgets.controls import CONTAINERS, HIDDEN_CLASS
from poolbook.ui.widgets.input_layer import STROKE_FIELDS

WAIT_TIMEOUT = 60  # seconds
POLL_INTERVAL = 0.01  # seconds


def get_widget(view, name):
    return view._widget_tree.widgets[ControlName(name)]


def is_visible(view, name):
    """Return whether the widget `name` and all its ancestors are displayed."""
    if HIDDEN_CLASS in get_widget(view, name)._dom_classes:
        return False
    parents = [parent for parent, children in CONTAINERS.items() if name in children]
    return all(is_visible(view, parent) for parent in parents)


def use_control(view, name, selection=None):
    """Click a button, or set `selection` (a label or a value). Expand its container if needed."""
    if not is_visible(view, name):
        is_in_menu = name in CONTAINERS[ControlName.OPPONENT_MENU]
        get_widget(view, "opponent_toggle" if is_in_menu else "panel_toggle").value = True
    assert is_visible(view, name)
    widget = get_widget(view, name)
    if selection is None:
        widget.click()
    elif isinstance(selection, str):
        widget.label = selection
    else:
        widget.value = selection


def get_page_state(view):
    """Return the last state that the kernel sent to the page."""
    return view._input_layer._last_sent_state


def send_action(view, action, *arguments, version=None, buffers=(), **stroke_fields):
    """Send a message from a page whose stroke is the kernel's, updated with `stroke_fields`."""
    page_state = get_page_state(view)
    assert set(stroke_fields) <= set(STROKE_FIELDS.values())
    stroke = {
        key: stroke_fields.get(field, page_state[key]) for key, field in STROKE_FIELDS.items()
    }
    message = {
        "action": action,
        "arguments": list(arguments),
        "version": version or page_state["version"],
        "stroke": stroke,
        "pageId": 1,
        "sentTime": 0,
    }
    get_widget(view, "input_layer")._handle_custom_msg(message, list(buffers))


def upload_file(view, data, file_name="mine.json"):
    send_action(view, "open", file_name, len(data), buffers=[data])


def get_status_html(view):
    return html.unescape(get_widget(view, "status").value)


async def wait_until(condition):
    async with asyncio.timeout(WAIT_TIMEOUT):
        while not condition():
            await asyncio.sleep(POLL_INTERVAL)


async def wait_for_mode(view, *modes):
    await wait_until(lambda: view._state.mode in modes)
