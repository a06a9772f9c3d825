"""Seeded random input. POOLBOOK_FUZZ_STEPS and POOLBOOK_FUZZ_SEED set its length and its seed."""

import contextlib
import os
import random
import re
from itertools import product

import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeoutError
from playwright.sync_api import expect

from poolbook.rules import PRESETS
from poolbook.ui.activities.base import PHYSICS_BY_LABEL

pytestmark = pytest.mark.thorough

STEP_COUNT = int(os.environ.get("POOLBOOK_FUZZ_STEPS", "120"))
SEED = int(os.environ.get("POOLBOOK_FUZZ_SEED", "1"))
STEPS_PER_RACK = 15
# The page is reloaded after step FIRST_RELOAD_STEP, and then every STEPS_PER_RELOAD steps.
FIRST_RELOAD_STEP = 60
STEPS_PER_RELOAD = 100
CELL_SOURCE = "import poolbook as pb; view = pb.play(file='match.json')"

# Calls recordStroke with the text boxes' values and the stick's angle when a shot hides the stick.
PAGE_INSTRUMENTATION_JS = """new MutationObserver(mutations => mutations.forEach(({target}) => {
    if (!target.matches('.pb-input') || target.style.opacity !== '0') return;
    const boxes = target.closest('.poolbook').querySelectorAll('.pb-stroke [type=text]');
    const values = Object.fromEntries([...boxes].map(box => [box.name, Number(box.value)]));
    const stickAngle = Number(target.style.getPropertyValue('--angle'));
    recordStroke([values.angle, values.power, values.side, values.top], stickAngle);
})).observe(document, {subtree: true, attributeFilter: ['style']})"""

# Records each stroke that a human plays, the settings that it is played under, and any fault.
KERNEL_INSTRUMENTATION = """
from poolbook.game.practice import Practice

state = view._state
played_strokes = []
visited_settings = set()
faults = []
original_report_error = state.report_error

def add_recording(play_move):
    def record_and_play(game, move):
        if game is state.activity.game and state.mode == "aim":
            played_strokes.append((move.angle, move.power, *move.spin))
            visited_settings.add((str(state.activity.tab), game.rules.name, game.physics.name))
        return play_move(game, move)
    return record_and_play

def on_match_change():
    if view.practice:
        faults.append("the match changed during practice")

def record_error(error):
    if not isinstance(error, pb.InvalidInputError):
        faults.append(repr(error))
    original_report_error(error)

pb.Game.play = add_recording(pb.Game.play)
Practice.play = add_recording(Practice.play)
view.game.watch(on_match_change)
state.report_error = record_error
"""

# Repeated entries are chosen more often.
KEYS = [
    *"wwwsijklobrcxmad1 ",
    *("Enter", "Escape", "Delete", "Tab", "Shift+Tab"),
    *("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"),
]
TEXT_INPUTS = ["270", "-30", "400", "12,5", "0.3", "-0.2", "33.333", "", "x"]
TAB_LABELS = ["Match", "Practice", "Practice", "Drills"]
BUTTONS_AND_CLICK_COUNTS = [("left", 1), ("left", 1), ("left", 1), ("left", 2), ("right", 1)]


class BrowserFuzzer:
    """Performs random mouse, touch and keyboard actions on the first table in `notebook`."""

    def __init__(self, notebook, seed):
        self.notebook = notebook
        self.page = notebook.page
        self.table = notebook.get_table()
        self.rng = random.Random(seed)

    def sample_point(self):
        """Return a point on the cloth or the rails, in table px."""
        return self.rng.uniform(-40, 1426), self.rng.uniform(-40, 751)

    def choose_element(self, selector):
        """Return a random usable match of `selector`, or the status line if there is none."""
        elements = self.table.root.locator(f"{selector}:enabled:visible").all()
        return self.rng.choice(elements) if elements else self.table.status

    def get_played_strokes(self):
        self.notebook.wait_for_messages()
        return self.notebook.evaluate_in_kernel("played_strokes")

    def click_table(self):
        button, click_count = self.rng.choice(BUTTONS_AND_CLICK_COUNTS)
        screen_point = self.table.to_screen_point(*self.sample_point())
        self.page.mouse.click(*screen_point, button=button, click_count=click_count)

    def drag_pointer(self):
        centers = self.notebook.evaluate_in_kernel("list(state.position.table.values())")
        start_point = self.rng.choice([self.sample_point(), *centers[:2]])
        perform_drag = self.rng.choice([self.table.drag_mouse, self.table.drag_touch])
        perform_drag(start_point, self.sample_point(), self.sample_point())

    def press_keys(self):
        focused_file_button = self.table.root.locator(":is(.pb-open, .pb-download):focus")
        for key in self.rng.choices(KEYS, k=4):
            if not focused_file_button.count() and self.table.has_focus():
                self.page.keyboard.press(key)

    def press_space(self):
        self.page.keyboard.press(" ")

    def type_text(self):
        self.choose_element(".pb-stroke [type=text]").click()
        self.page.keyboard.type(self.rng.choice(TEXT_INPUTS))

    def play_shot(self):
        self.table.root.locator(".pb-power .noUi-base").click(position={"x": 30, "y": 2})
        self.table.move_mouse(*self.sample_point())
        click_shoot = self.table.get_button("Shoot").click
        trigger_shot = self.rng.choice([click_shoot, self.click_table, self.press_space])
        trigger_shot()

    def click_button(self):
        containers = ":is(.pb-toolbar, .pb-history_controls, .pb-panel)"
        self.choose_element(f"{containers} button:not(.pb-open, .pb-panel_toggle)").click()

    def select_option(self):
        dropdown = self.choose_element("select")
        if option_count := dropdown.locator("option").count():
            dropdown.select_option(index=self.rng.randrange(option_count))

    def switch_tab(self):
        self.table.get_button(self.rng.choice(TAB_LABELS)).click()

    def touch_table(self):
        """Tap or drag by touch, and assert that no shot is played."""
        strokes_before = self.get_played_strokes()
        point_count = self.rng.choice([1, 3])
        self.table.drag_touch(*(self.sample_point() for _ in range(point_count)))
        assert self.get_played_strokes() == strokes_before

    def click_with_jitter(self):
        """Click with a move below the drag threshold. Any shot must have the displayed power."""
        stroke_count = len(self.get_played_strokes())
        x, y = self.table.to_screen_point(*self.sample_point())
        displayed_power = self.table.get_stick_power()
        mouse = self.page.mouse
        mouse.move(x, y)
        mouse.down()
        mouse.move(x + self.rng.uniform(-16, 16), y + self.rng.uniform(-16, 16))
        mouse.up()
        for _, power, *_ in self.get_played_strokes()[stroke_count:]:
            assert power == pytest.approx(displayed_power)

    def retry_shot(self):
        self.table.get_button("Retry").click()
        self.click_table()

    def start_rack(self, rules_name, physics_label):
        """Switch to the match, and break a new rack with the given rules and physics."""
        notebook = self.notebook
        table = self.table
        table.get_button("Match").click()
        notebook.wait_for_messages()
        if not table.get_button("A friend").is_visible():
            table.toggle_opponent_menu()
        table.get_button("A friend").click()
        table.get_button("New rack").click()
        notebook.wait_until_true("not view.practice and view.game.position.is_break")

        table.root.locator(".pb-rules").get_by_text(rules_name.title()).click()
        table.root.locator(".pb-physics").get_by_text(physics_label).click()
        expected_names = rules_name, PHYSICS_BY_LABEL[physics_label].name
        has_settings = f"(view.game.rules.name, view.game.physics.name) == {expected_names}"
        notebook.wait_for_messages()  # has_settings may also be true before the clicks arrive
        notebook.wait_until_true(f"{has_settings} and state.mode == 'aim'", timeout=90)
        notebook.wait_for_messages()

        for text_box in table.root.locator(".pb-stroke [type=text]:visible").all():
            text_box.fill("0")  # invalid text in any box would block the shot
        table.get_text_box("Power").fill("60")
        table.get_button("Shoot").click()

    def reload_page(self):
        self.notebook.reload_page()
        self.table.input_element.wait_for(timeout=30_000)
        self.table.scroll_into_view()

    def perform_random_action(self):
        weight_by_action = {
            self.click_table: 3,
            self.drag_pointer: 3,
            self.press_keys: 3,
            self.type_text: 3,
            self.play_shot: 6,
            self.select_option: 2,
            self.click_button: 3,
            self.switch_tab: 3,
            self.touch_table: 1,
            self.click_with_jitter: 2,
            self.retry_shot: 2,
        }
        # A timeout means that the chosen control was hidden or disabled before it was used.
        with contextlib.suppress(PlaywrightTimeoutError):
            if self.table.get_mode() == "playback" and self.rng.random() < 0.7:
                self.table.get_button("Skip").click()
            self.table.input_element.scroll_into_view_if_needed()
            [action] = self.rng.choices(list(weight_by_action), weight_by_action.values())
            action()


def is_same_stroke(played_stroke, box_values, stick_angle):
    """Return whether the text boxes and the stick displayed `played_stroke`."""
    played_angle, *_ = played_stroke
    angle_error = (stick_angle - played_angle + 180) % 360 - 180
    return played_stroke == pytest.approx(box_values, abs=0.005) and abs(angle_error) < 0.01


@pytest.mark.parametrize("port", ["delayed"], indirect=True)
def test_every_shot_matches_the_displayed_stroke_and_has_no_side_effect(notebook_factory, port):
    notebook = notebook_factory([CELL_SOURCE], port, has_touch=True)
    page = notebook.page
    original_cells = notebook.cells
    displayed_strokes = []
    page_errors = []

    def on_page_error(error):
        if "blob:" in (error.stack or ""):  # the table's modules are loaded from blob URLs
            page_errors.append(error)

    page.expose_function("recordStroke", lambda *values: displayed_strokes.append(values))
    page.add_init_script(PAGE_INSTRUMENTATION_JS)
    page.evaluate(PAGE_INSTRUMENTATION_JS)
    page.on("dialog", lambda dialog: dialog.accept())
    page.on("pageerror", on_page_error)
    notebook.run_cell()
    table = notebook.get_table().wait_for_mode("aim").scroll_into_view().open_panel()
    notebook.execute_in_kernel(KERNEL_INSTRUMENTATION)
    notebook.save_notebook()

    fuzzer = BrowserFuzzer(notebook, SEED)
    settings = list(product(PRESETS, PHYSICS_BY_LABEL))
    for step in range(1, STEP_COUNT + 1):
        if step % STEPS_PER_RACK == 1:
            fuzzer.start_rack(*settings[step // STEPS_PER_RACK % len(settings)])
        page.set_default_timeout(600)
        fuzzer.perform_random_action()
        page.set_default_timeout(30_000)
        if step % STEPS_PER_RACK == 0:
            # In every state the prompt is a complete sentence that names the next action.
            expect(table.root.locator(".pb-prompt")).to_contain_text(re.compile(r"\.$"))
            assert notebook.cells == original_cells
        if step % STEPS_PER_RELOAD == FIRST_RELOAD_STEP:
            fuzzer.reload_page()

    played_strokes = fuzzer.get_played_strokes()
    assert notebook.evaluate_in_kernel("faults") == []
    assert page_errors == []
    assert notebook.cells == original_cells
    visited_tabs = [tab for tab, *_ in notebook.evaluate_in_kernel("list(visited_settings)")]
    assert visited_tabs.count("Match") == len(settings)
    assert {"Practice", "Drills"} & set(visited_tabs)
    # played_strokes is a subsequence, because the page also records replays and stale shots.
    remaining_strokes = iter(displayed_strokes)
    for played_stroke in played_strokes:
        assert any(
            is_same_stroke(played_stroke, box_values, stick_angle)
            for box_values, stick_angle in remaining_strokes
        ), (played_stroke, displayed_strokes)
