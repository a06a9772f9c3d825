"""A Playwright page object for the playable table. Points are in table px unless stated."""

import math
from typing import NamedTuple

from poolbook.physics import MAX_POWER
from poolbook.table import HEIGHT, RAIL, WIDTH

# The size of the table's image in table px, including the rails.
IMAGE_WIDTH = WIDTH + 2 * RAIL
IMAGE_HEIGHT = HEIGHT + 2 * RAIL

OPAQUE = 255  # the maximum alpha

# A JavaScript function that returns the canvas's [red, green, blue, alpha] at a point.
GET_PIXEL_JS = f"""(root, x, y) => {{
    const canvas = root.querySelector('canvas');
    const scale = canvas.width / {IMAGE_WIDTH};
    const context = new OffscreenCanvas(1, 1).getContext('2d');
    const [left, top] = [(x + {RAIL}) * scale, ({HEIGHT + RAIL} - y) * scale];
    context.drawImage(canvas, left, top, 1, 1, 0, 0, 1, 1);
    return [...context.getImageData(0, 0, 1, 1).data];
}}"""


class Pixel(NamedTuple):
    red: int
    green: int
    blue: int
    alpha: int


def compute_aim_point(origin, angle, distance=200):
    """Return the point at `distance` from `origin` in the direction `angle`, in degrees."""
    x, y = origin
    radians = math.radians(angle)
    return x + distance * math.cos(radians), y + distance * math.sin(radians)


def to_image_fractions(x, y):
    """Convert a point to fractions of the image's width and height, from its top left corner."""
    return (x + RAIL) / IMAGE_WIDTH, (HEIGHT + RAIL - y) / IMAGE_HEIGHT


class TablePage:
    """The table at `index` in `page`. Methods that return `self` can be chained."""

    def __init__(self, page, index=0):
        self.page = page
        self.root = page.locator(".poolbook").nth(index)
        self.input_element = self.root.locator(".pb-input")
        self.canvas = self.root.locator("canvas")
        self.status = self.root.locator(".pb-status")
        self.banner = self.root.locator(".pb-banner p")

    def get_mode(self):
        return self.input_element.get_attribute("data-mode")

    def wait_for_mode(self, mode):
        # Unlike expect(), wait_for() polls often enough to detect a mode that lasts one second.
        self.root.locator(f".pb-input[data-mode={mode}]").wait_for(state="attached")
        return self

    def has_focus(self):
        """Return whether the table or any of its controls has the keyboard focus."""
        return self.root.evaluate("root => root.matches(':focus-within')")

    def is_full_screen(self):
        return self.root.evaluate("root => root.matches(':popover-open')")

    def scroll_into_view(self):
        self.root.evaluate("root => root.scrollIntoView({block: 'center'})")
        self.page.wait_for_timeout(200)
        return self

    def get_button(self, label):
        return self.root.get_by_role("button", name=label, exact=True)

    def get_text_box(self, label):
        return self.root.get_by_role("textbox", name=label, exact=True)

    def open_panel(self):
        self.get_button("Menu").click()
        self.root.locator(".pb-panel").wait_for()
        return self

    def toggle_opponent_menu(self):
        self.root.locator(".pb-opponent_toggle").click()

    def select_opponent(self, label):
        self.toggle_opponent_menu()
        self.get_button(label).click()

    def select_option(self, dropdown_label, prefix):
        """Open a dropdown with the pointer, and select the first option starting with `prefix`."""
        dropdown = self.root.get_by_role("combobox", name=dropdown_label, exact=True)
        dropdown.wait_for()
        labels = [
            text.replace("\xa0", " ") for text in dropdown.locator("option").all_inner_texts()
        ]
        index = next(index for index, label in enumerate(labels) if label.startswith(prefix))
        dropdown.dispatch_event("pointerdown")
        dropdown.focus()
        dropdown.select_option(index=index)

    def to_screen_point(self, x, y):
        """Convert a point to viewport coordinates, using the canvas's bounding box."""
        bounds = self.canvas.bounding_box()
        x_fraction, y_fraction = to_image_fractions(x, y)
        return (
            bounds["x"] + x_fraction * bounds["width"],
            bounds["y"] + y_fraction * bounds["height"],
        )

    def move_mouse(self, x, y):
        self.page.mouse.move(*self.to_screen_point(x, y))

    def click_point(self, x, y):
        self.page.mouse.click(*self.to_screen_point(x, y))

    def drag_mouse(self, start_point, *points):
        """Press the mouse button at `start_point`, move through `points`, and release it."""
        self.move_mouse(*start_point)
        self.page.mouse.down()
        for point in points:
            self.page.mouse.move(*self.to_screen_point(*point), steps=3)
        self.page.mouse.up()

    def drag_touch(self, *points):
        """Start a touch at the first of `points`, move it through the rest, and end it."""
        self.drag_touch_on_screen(*(self.to_screen_point(*point) for point in points))

    def drag_touch_on_screen(self, *screen_points):
        cdp_session = self.page.context.new_cdp_session(self.page)
        for index, (x, y) in enumerate(screen_points):
            event_type = "touchStart" if index == 0 else "touchMove"
            event = {"type": event_type, "touchPoints": [{"x": x, "y": y}]}
            cdp_session.send("Input.dispatchTouchEvent", event)
            self.page.wait_for_timeout(30)
        cdp_session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def _get_css_variable(self, name):
        script = f"element => element.style.getPropertyValue('--{name}')"
        return float(self.input_element.evaluate(script))

    def get_stick_angle(self):
        """Return the displayed angle in degrees. It is not reduced modulo 360."""
        return self._get_css_variable("angle")

    def get_stick_power(self):
        """Return the displayed power, from 0 to `MAX_POWER`."""
        return self._get_css_variable("power") * MAX_POWER

    def increase_power(self, min_power):
        """Hold W until the displayed power is at least `min_power`."""
        self.page.keyboard.down("w")
        self.page.wait_for_function(
            "([element, fraction]) => element.style.getPropertyValue('--power') >= fraction",
            arg=[self.input_element.element_handle(), min_power / MAX_POWER],
        )
        self.page.keyboard.up("w")

    def shoot_at_point(self, x, y, min_power):
        self.input_element.focus()
        self.move_mouse(x, y)
        self.increase_power(min_power)
        self.click_point(x, y)

    def get_pixel(self, x, y):
        """Return the canvas's color at a point."""
        return Pixel(*self.root.evaluate(f"root => ({GET_PIXEL_JS})(root, {x}, {y})"))

    def record_playback_alphas(self, x, y):
        """Return the canvas's alpha at a point in each animation frame until playback ends."""
        return self.root.evaluate(
            f"""async root => {{
                const alphas = [];
                while (root.querySelector('.pb-input').dataset.mode === 'playback') {{
                    await new Promise(requestAnimationFrame);
                    alphas.push(({GET_PIXEL_JS})(root, {x}, {y})[3]);
                }}
                return alphas;
            }}"""
        )

    def has_balls_at(self, centers):
        """Return whether the canvas is opaque at every point in `centers`."""
        return all(self.get_pixel(x, y).alpha == OPAQUE for x, y in centers)
