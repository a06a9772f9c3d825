"""Mouse, touch, keyboard and text input on the table."""

import json
import math
import re
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from tests.support.jupyterlab import wait_until
from tests.support.table_page import compute_aim_point

from .scenarios import BALL_IN_HAND_GAME, ON_THE_EIGHT_GAME, THREE_BALL_TABLE

pytestmark = pytest.mark.thorough

# Sets window.soundDuration, in seconds, whenever a sound starts in a running audio context.
AUDIO_SPY_JS = """() => {
    const {start} = AudioBufferSourceNode.prototype;
    window.soundDuration = 0;
    AudioBufferSourceNode.prototype.start = function () {
        if (this.context.state === 'running') window.soundDuration = this.buffer.duration;
        start.call(this);
    };
}"""


class MoveSummary(NamedTuple):
    angle: float
    power: float
    place: tuple[float, float] | None


def get_last_move(notebook):
    fields = "[(turn.move.angle, turn.move.power, turn.move.place) for turn in view.game.history]"
    return MoveSummary(*notebook.evaluate_in_kernel(fields)[-1])


def get_shot_count(notebook):
    return notebook.evaluate_in_kernel("len(view.game.history)")


def test_pointer_keys_sliders_and_code_stay_synchronized(notebook, table_factory):
    table = table_factory()
    page = notebook.page
    table.input_element.focus()
    for step in range(120):
        table.move_mouse(*compute_aim_point((356, 355.5), 3 * step - 297, 300))
    table.increase_power(40)
    page.keyboard.press("s")
    page.wait_for_timeout(1200)  # long enough for a stale update to overwrite the stroke
    angle = table.get_stick_angle() % 360
    power = table.get_stick_power()
    assert angle == pytest.approx(60, abs=0.4)
    assert notebook.evaluate_in_kernel("view.aim.value, view.power.value") == pytest.approx(
        (angle, power)
    )
    assert table.get_pixel(*compute_aim_point((356, 355.5), angle)).alpha > 100
    expect(table.get_text_box("Aim")).to_have_value(f"{angle:.2f}")

    notebook.execute_in_kernel("view.aim.value = -30")
    wait_until(lambda: table.get_stick_angle() % 360 == pytest.approx(330))
    for label, text in (("Aim", "12.34"), ("Power", "99")):
        table.get_text_box(label).fill(text)
        table.get_text_box(label).press("Enter")
    wait_until(lambda: table.get_stick_power() == 65)
    table.get_button("Shoot").click()
    notebook.wait_until_true("view.game.history")
    assert get_last_move(notebook) == (12.34, 65, None)


def test_the_stick_follows_the_pointer_while_the_kernel_is_busy(notebook, table_factory):
    table = table_factory()
    notebook.kernel.execute("import time; time.sleep(2)", silent=True)
    table.move_mouse(356, 655)
    wait_until(lambda: table.get_stick_angle() == pytest.approx(90, abs=0.4), timeout=1)


def test_a_typed_value_is_committed_on_blur(notebook, table_factory):
    table = table_factory()
    keyboard = notebook.page.keyboard
    cases = [("270", "20", (270, 20)), ("-30", "12,5", (330, 12.5))]
    for angle_text, power_text, expected in cases:
        table.get_text_box("Aim").click()
        keyboard.type(angle_text)
        keyboard.press("Tab")
        keyboard.type(power_text)
        table.get_button("Shoot").click()
        notebook.wait_until_true("view.game.history")
        move = get_last_move(notebook)
        assert (move.angle, move.power) == expected
        notebook.execute_in_kernel("view.game.undo()")
        table.wait_for_mode("aim")
        expect(table.get_text_box("Power")).to_have_value("0.0")


def test_a_text_box_with_invalid_text_blocks_the_shot(notebook, table_factory):
    table = table_factory()
    keyboard = notebook.page.keyboard
    for label, text in (("Power", "20"), ("Aim", "4o0")):
        table.get_text_box(label).click()
        keyboard.type(text)
    table.get_button("Shoot").click()
    expect(table.get_text_box("Aim")).to_be_focused()
    keyboard.type("400")
    table.get_button("Shoot").click()
    notebook.wait_until_true("view.game.history")
    assert get_shot_count(notebook) == 1
    assert get_last_move(notebook) == (40, 20, None)


def test_a_typed_angle_locks_the_aim_until_a_click_unlocks_it(notebook, table_factory):
    table = table_factory()
    page = notebook.page
    table.get_text_box("Aim").click()
    for key in (*"0.00", "Tab", *"20"):
        page.keyboard.press(key)
    table.click_point(356, 600)  # this click only focuses the table
    notebook.wait_for_messages()
    assert table.get_stick_angle() == 0
    page.mouse.dblclick(*table.to_screen_point(356, 600))
    notebook.wait_for_messages()
    assert table.get_stick_angle() == pytest.approx(90, abs=0.5)
    assert get_shot_count(notebook) == 0
    table.click_point(356, 100)
    notebook.wait_until_true("view.game.history")
    move = get_last_move(notebook)
    assert (move.angle, move.power) == pytest.approx((270, 20), abs=0.5)


def test_a_focusing_click_a_ctrl_click_and_a_sideways_drag_never_shoot(notebook, table_factory):
    table = table_factory()
    page = notebook.page
    notebook.execute_in_kernel("view.power.value = 30")
    expect(table.get_text_box("Power")).to_have_value("30.0")
    table.click_point(900, 355)
    notebook.wait_for_messages()
    page.keyboard.down("Control")
    table.click_point(900, 355)
    page.keyboard.up("Control")
    table.drag_mouse((900, 355), (890, 500))
    notebook.wait_for_messages()
    assert get_shot_count(notebook) == 0
    assert notebook.evaluate_in_kernel("view.power.value") == 30


def test_a_double_click_on_new_rack_racks_once(notebook, table_factory):
    table_factory().get_button("New rack").dblclick(delay=60)
    notebook.wait_for_messages()
    assert notebook.evaluate_in_kernel("view.game.position.rack") == 1


def test_the_sliders_alone_can_play_a_shot_with_ball_in_hand(notebook, table_factory):
    table = table_factory(BALL_IN_HAND_GAME, mode="place")
    table.move_mouse(693, 100)  # the 8 occupies this point
    for slider in table.root.locator(".pb-grid > .widget-slider .noUi-base").all():
        slider.click()
    table.get_button("Shoot").click()
    notebook.wait_until_true("view.game.history")
    move = get_last_move(notebook)
    assert (move.angle, move.power) == pytest.approx((180, 32.5), rel=0.05)
    assert move.place == (356, 355.5)


def test_dragging_a_placed_cue_ball_moves_it(notebook, table_factory):
    table = table_factory(BALL_IN_HAND_GAME, mode="place")
    table.click_point(600, 400)
    table.wait_for_mode("aim").drag_mouse((600, 400), (500, 400), (300, 400))
    notebook.wait_until_true("view.game.table.get(0, [999])[0] < 303")
    assert get_shot_count(notebook) == 0


def test_tab_reaches_the_table_and_every_control_and_no_key_propagates(notebook, table_factory):
    table = table_factory()
    keyboard = notebook.page.keyboard
    original_cells = notebook.cells
    notebook.click_cell()
    keyboard.press("Escape")
    keyboard.press("Tab")
    if not table.input_element.evaluate("element => element.matches(':focus')"):
        keyboard.press("Tab")
    assert table.input_element.evaluate("element => element.matches(':focus')")
    tab_stop_count = 0
    while table.has_focus():
        keyboard.type("bdd1")  # JupyterLab shortcuts that insert, delete and convert cells
        keyboard.press("Tab")
        tab_stop_count += 1
        assert tab_stop_count < 20
    assert tab_stop_count > 10
    assert notebook.cells == original_cells


def test_focus_returns_to_the_table_after_a_control_is_clicked(notebook, table_factory):
    table = table_factory()
    page = notebook.page

    def enter_angle():
        table.get_text_box("Aim").click()
        page.keyboard.type("1\n")

    actions = (
        table.open_panel,
        table.get_button("Casual").click,
        table.root.get_by_text("Rules", exact=True).click,
        table.root.get_by_text("Sound").click,
        table.root.get_by_label("Sound").click,
        table.root.get_by_text("Look back at a shot").click,
        table.root.locator(".pb-aim .noUi-base").click,
        table.status.click,
        lambda: table.get_button("Redo").click(force=True),  # Redo is disabled
        enter_angle,
    )
    for perform_action in actions:
        power_before = table.get_stick_power()
        notebook.click_cell()
        perform_action()
        page.keyboard.press("w")
        assert table.get_stick_power() > power_before
    page.keyboard.press("s")
    table.get_button("Hint").click()
    expect(table.status).to_contain_text("Hint:")
    page.keyboard.press(" ")
    notebook.wait_until_true("view.game.history")
    assert notebook.evaluate_in_kernel("view.game.rules.name") == "casual"


@pytest.mark.parametrize(("key", "code"), [("ц", "KeyW"), ("z", "KeyW"), ("w", "KeyZ")])
def test_w_is_matched_by_physical_key_or_by_letter(table_factory, key, code):
    table = table_factory()
    for event_type in ("keydown", "keyup"):
        table.input_element.dispatch_event(event_type, {"key": key, "code": code})
    assert table.get_stick_power() > 0


def test_keyboard_only_play_works_with_caps_lock(notebook, table_factory):
    table = table_factory(BALL_IN_HAND_GAME, mode="place")
    keyboard = notebook.page.keyboard
    table.input_element.focus()
    for key in ["ArrowUp", "ArrowLeft", "Shift+ArrowLeft", "Enter"]:
        keyboard.press(key)
    table.wait_for_mode("aim")
    keyboard.press("Enter")
    table.wait_for_mode("place")
    for key in ["ArrowDown", "Enter"]:
        keyboard.press(key)
    table.wait_for_mode("aim")
    for key in ["ArrowLeft", "ArrowLeft", "Shift+ArrowRight", *"WWWS"]:
        keyboard.press(key)
    power = table.get_stick_power()
    keyboard.press(" ")
    expect(table.root.get_by_role("status")).to_contain_text("the cue ball hit nothing")
    assert 1 <= power < 10
    assert get_last_move(notebook) == (1.95, pytest.approx(power), (345, 355.5))


def test_keys_never_reach_the_notebook_and_typing_never_reaches_the_table(notebook, table_factory):
    table = table_factory()
    page = notebook.page
    original_cells = notebook.cells
    table.click_point(600, 300)
    page.keyboard.type("aabbxxssmmdd", delay=20)
    assert notebook.cells == original_cells
    page.keyboard.down("w")
    page.keyboard.press("Tab")
    expect(table.input_element).not_to_be_focused()
    page.wait_for_timeout(1300)
    page.keyboard.up("w")
    power = table.get_stick_power()
    assert power < 65  # the blur event released W

    notebook.click_cell(1)
    page.keyboard.press("End")
    table.scroll_into_view().move_mouse(600, 300)
    page.keyboard.type("  # ww s")
    _, original_source = original_cells[1]
    _, edited_source = notebook.cells[1]
    assert edited_source == original_source + "  # ww s"
    assert table.get_stick_power() == power


@pytest.mark.parametrize("width", [700, 1100, 1920])
def test_a_click_places_a_ball_within_one_screen_pixel(notebook, table_factory, width):
    table = table_factory(BALL_IN_HAND_GAME, mode="place")
    notebook.page.set_viewport_size({"width": width, "height": 1000})
    notebook.page.wait_for_timeout(500)
    target = [round(value) for value in table.scroll_into_view().to_screen_point(1300, 60)]
    notebook.page.mouse.click(*target)
    notebook.wait_until_true("0 in view.game.table")
    assert (
        math.dist(table.to_screen_point(*notebook.evaluate_in_kernel("view.game.table[0]")), target)
        < 1
    )


def test_the_placement_preview_marks_illegal_points_and_placing_never_shoots(
    notebook, table_factory
):
    table = table_factory(BALL_IN_HAND_GAME, mode="place")
    notebook.execute_in_kernel("view.power.value = 30")
    for (x, y), is_legal in (((693, 130), False), ((400, 300), True)):
        table.move_mouse(x, y)
        wait_until(lambda x=x, y=y: table.get_pixel(x, y + 25).alpha > 150)
        assert (table.get_pixel(x, y + 25).blue > 200) == is_legal
    table.click_point(693, 130)
    expect(table.status).to_contain_text("no room")
    table.wait_for_mode("place")
    notebook.page.mouse.dblclick(*table.to_screen_point(400, 300), delay=120)
    notebook.page.wait_for_timeout(800)
    table.wait_for_mode("aim").click_point(400, 300)
    table.wait_for_mode("place")
    assert get_shot_count(notebook) == 0


def test_input_during_a_shot_queues_nothing(notebook, table_factory):
    table = table_factory(ON_THE_EIGHT_GAME)
    table.shoot_at_point(900, 300, 3)
    for _ in range(3):
        notebook.page.keyboard.type("ww ")
        table.click_point(500, 500)
    table.wait_for_mode("place")
    notebook.page.wait_for_timeout(500)
    assert get_shot_count(notebook) == 1
    assert notebook.evaluate_in_kernel("view.power.value") == 0
    assert notebook.evaluate_in_kernel("0 not in view.game.table")


def test_touch_places_and_aims_and_only_the_shoot_button_shoots(notebook, table_factory):
    table = table_factory(BALL_IN_HAND_GAME, mode="place")
    table.drag_touch((600, 400))
    table.wait_for_mode("aim")
    table.root.locator(".pb-power .noUi-base").tap()
    table.drag_touch((900, 600), (800, 600), (600, 650))
    notebook.wait_until_true("abs(view.aim.value - 90) < 1")
    table.drag_touch((600, 300), (600, 250), (600, 156))  # along the stick
    table.drag_touch((600, 156))
    notebook.wait_for_messages()
    assert get_shot_count(notebook) == 0
    table.get_button("Shoot").tap()
    notebook.wait_until_true("view.game.history")
    move = get_last_move(notebook)
    assert (move.angle, move.power) == pytest.approx((270, 32.5), abs=1.5)


def test_a_press_that_moves_less_than_the_drag_threshold_is_a_click(notebook, table_factory):
    table = table_factory()
    mouse = notebook.page.mouse
    notebook.execute_in_kernel("view.power.value = 65")
    x, y = table.to_screen_point(966, 355)
    # The first press only focuses the table. The second moves less than the drag threshold.
    for distance, expected_shot_count in ((60, 0), (10, 1)):
        mouse.move(x, y)
        mouse.down()
        mouse.move(x - distance, y, steps=3)
        mouse.up()
        notebook.wait_for_messages()
        assert get_shot_count(notebook) == expected_shot_count
    assert get_last_move(notebook).power == 65


def test_a_click_or_escape_only_closes_the_opponent_menu(notebook, table_factory):
    table = table_factory()
    notebook.execute_in_kernel("view.power.value = 30")
    actions = [lambda: table.click_point(900, 500), lambda: notebook.page.keyboard.press("Escape")]
    for dismiss_menu in actions:
        table.toggle_opponent_menu()
        expect(table.get_button("Master")).to_be_visible()
        notebook.wait_for_messages()
        dismiss_menu()
        expect(table.get_button("Master")).to_be_hidden()
    assert get_shot_count(notebook) == 0


def test_a_pull_that_returns_to_its_start_is_canceled(notebook, table_factory):
    table = table_factory()
    table.click_point(900, 355)
    notebook.wait_for_messages()
    table.drag_mouse((900, 355), (700, 355), (890, 355))
    notebook.wait_for_messages()
    assert get_shot_count(notebook) == 0
    assert notebook.evaluate_in_kernel("view.power.value") == 0


def test_a_cue_ball_moved_onto_another_stays_in_hand(notebook, table_factory):
    table = table_factory(BALL_IN_HAND_GAME, mode="place")
    table.click_point(600, 400)
    table.wait_for_mode("aim").increase_power(20)
    table.drag_mouse((600, 400), (650, 200), (693, 100))
    expect(table.status).to_contain_text("try a clear spot")
    notebook.wait_for_messages()
    table.wait_for_mode("place").click_point(300, 300)
    notebook.wait_until_true("view.game.table[0][0] < 303")
    assert get_shot_count(notebook) == 0


def test_after_retry_a_click_shoots_where_it_points(notebook, table_factory):
    table = table_factory("pb.DRILLS['Straight pot']", "")
    table.shoot_at_point(100, 100, 3)
    table.wait_for_mode("paused").get_button("Retry").click()
    notebook.wait_for_messages()
    cue_center = notebook.evaluate_in_kernel("view.practice.table[0]")
    table.wait_for_mode("aim").click_point(*compute_aim_point(cue_center, 20))
    notebook.wait_until_true("view.practice.history")
    assert notebook.evaluate_in_kernel("view.practice.history[0].move.angle") == pytest.approx(
        20, abs=0.6
    )


def test_the_committed_angle_is_restored_when_the_mouse_leaves_the_table(notebook, table_factory):
    table = table_factory()
    mouse = notebook.page.mouse
    table.move_mouse(356, 655)
    notebook.wait_for_messages()
    bounds = table.get_button("Shoot").bounding_box()
    mouse.move(bounds["x"], bounds["y"], steps=6)
    notebook.wait_for_messages()
    assert notebook.evaluate_in_kernel("view.aim.value") == pytest.approx(90, abs=0.5)


def test_the_help_line_shows_the_click_action_without_a_layout_shift(notebook_factory):
    notebook = notebook_factory()  # without has_touch, which would select the touch help
    notebook.run_cell()
    table = notebook.get_table().wait_for_mode("aim").scroll_into_view()
    help_line = table.root.locator(".pb-help")
    button_bounds = table.get_button("Shoot").bounding_box()
    for perform_action, expected_text in (
        (lambda: table.move_mouse(900, 300), "Click the table to play"),
        (lambda: table.click_point(900, 300), "for power"),
        (lambda: table.increase_power(5), "Click or Space shoots"),
        (table.get_button("Hint").click, "Click frees the aim"),
    ):
        perform_action()
        expect(help_line).to_contain_text(expected_text, use_inner_text=True)
        assert ("Click or Space" in help_line.inner_text()) == ("shoots" in expected_text)
        assert table.get_button("Shoot").bounding_box() == button_bounds


def test_a_right_click_locks_the_aim_and_a_pull_shoots(notebook, table_factory):
    table = table_factory()
    mouse = notebook.page.mouse
    mouse.click(*table.to_screen_point(356, 600), button="right")
    table.move_mouse(900, 600)
    mouse.down()
    table.move_mouse(900, 200)
    mouse.up()
    notebook.wait_until_true("view.game.history")
    move = get_last_move(notebook)
    assert (move.angle, move.power) == pytest.approx((90, 65), abs=0.5)


def test_a_hint_is_unchanged_by_mouse_movement_and_is_played_exactly(notebook, table_factory):
    table = table_factory(ON_THE_EIGHT_GAME)
    table.get_button("Hint").click()
    expect(table.status).to_contain_text("Pot the 8 in the bottom middle to win")
    hinted_move = notebook.evaluate_in_kernel("view.aim.value, view.power.value, None")
    table.move_mouse(100, 600)
    notebook.page.keyboard.press("ArrowLeft")
    expect(table.status).not_to_contain_text("Hint")
    table.get_button("Hint").click()
    expect(table.status).to_contain_text("Hint")
    notebook.wait_for_messages()
    table.get_button("Shoot").click()
    expect(table.root.locator(".pb-banner")).to_contain_text("Player 1 wins")
    assert get_last_move(notebook) == hinted_move


def test_a_shot_plays_a_sound_and_can_be_skipped_scrubbed_and_undone(notebook, table_factory):
    table = table_factory().open_panel()
    notebook.page.evaluate(AUDIO_SPY_JS)
    notebook.execute_in_kernel("view.game.shoot(0, 65)")
    notebook.page.wait_for_function("window.soundDuration > 1")
    table.get_button("Skip").click()
    notebook.wait_until_true("view._state.mode != 'playback'")
    wait_until(
        lambda: table.has_balls_at(notebook.evaluate_in_kernel("list(view.game.table.values())"))
    )
    table.root.get_by_role("option", name="1. Player 1").click()
    frame_readout = table.wait_for_mode("history").root.locator(".pb-frame .widget-readout")
    frame_readout.fill("5")
    frame_readout.press("Enter")
    table.wait_for_mode("scrub")
    wait_until(
        lambda: table.has_balls_at(
            [notebook.evaluate_in_kernel("view.game.history[0].shot.positions[5, 0].tolist()")]
        )
    )
    table.get_button("Back to now").click()
    table.get_button("Undo").click()
    notebook.wait_until_true("not view.game.history and view.power.value == 65")


def test_keys_navigate_the_history_and_the_frame_slider_does_not_interrupt_a_replay(
    notebook, table_factory
):
    table = table_factory().open_panel()
    keyboard = notebook.page.keyboard
    notebook.execute_in_kernel(
        "view.game.shoot(90, 0.6); view.game.play(pb.Move(90, 0.2, (99, 99)))"
    )
    table.root.get_by_role("option", name="2. Player 2").click()
    table.wait_for_mode("history")
    for key, shot_number in (("ArrowLeft", 1), ("ArrowRight", 2), ("ArrowDown", 1)):
        keyboard.press(key)
        expect(table.status).to_contain_text(f"shot {shot_number} of 2")
        keyboard.press(" ")
        assert len(table.wait_for_mode("playback").record_playback_alphas(1036, 355)) > 10
        frame_count = notebook.evaluate_in_kernel(
            f"view.game.history[{shot_number - 1}].shot.frames"
        )
        expect(table.wait_for_mode("scrub").root.locator(".pb-frame .widget-readout")).to_have_text(
            str(frame_count)
        )
    keyboard.press("Escape")
    table.wait_for_mode("place")


def test_a_downloaded_match_opens_and_invalid_files_are_rejected(notebook, table_factory, tmp_path):
    table = table_factory().open_panel()
    notebook.execute_in_kernel("view.game.shoot(90, 0.5)")
    with notebook.page.expect_download() as download:
        table.get_button("Download match").click()
    saved_bytes = download.value.path().read_bytes()
    assert json.loads(saved_bytes)["shots"][0]["angle"] == 90
    notebook.execute_in_kernel("view.game.undo()")
    for contents, expected_message in (
        (saved_bytes + b" " * 11_000_000, "10 MB"),
        (saved_bytes[:-9], "cut short"),
        (saved_bytes, "Opened <i>.json"),
    ):
        upload = {"name": "<i>.json", "mimeType": "application/json", "buffer": contents}
        table.root.locator("input[type=file]").set_input_files(upload)
        expect(table.status).to_contain_text(expected_message)
    assert get_shot_count(notebook) == 1


@pytest.mark.parametrize(("width", "height"), [(360, 740), (667, 330), (844, 390), (1366, 768)])
def test_the_table_with_the_most_controls_fits_the_viewport(notebook, table_factory, width, height):
    table = table_factory("pb.Game('pro', 'cloth')")
    page = notebook.page
    page.evaluate("jupyterapp.shell.collapseLeft()")  # the poolbook command's default layout
    page.set_viewport_size({"width": width, "height": height})
    page.wait_for_timeout(800)
    overflow = table.root.evaluate("root => root.scrollWidth - root.clientWidth")
    bottom_element = table.root if width > 1000 else table.get_button("Shoot")
    top = table.root.bounding_box()["y"]
    bottom_bounds = bottom_element.bounding_box()
    pane_height = page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
    page.evaluate("jupyterapp.shell.expandLeft()")
    assert overflow <= 1
    assert bottom_bounds["y"] + bottom_bounds["height"] - top <= pane_height


def test_the_tip_is_set_by_pointer_keys_and_typing_and_centered_after_a_shot(
    notebook, table_factory
):
    table = table_factory("pb.Game(physics='cloth')")
    keyboard = notebook.page.keyboard
    table.root.locator(".pb-tip-selector").drag_to(table.get_button("Match"))
    expect(table.get_text_box("Top")).to_have_value(re.compile(r"-0\.[345]"))
    keyboard.type("okkkl")
    expect(table.get_text_box("Top")).to_have_value("-0.30")
    table.get_text_box("Side").click()
    keyboard.type("-0.45")
    table.get_text_box("Power").click()
    keyboard.type("3")
    table.get_button("Shoot").click()
    notebook.wait_until_true("view.game.history")
    assert notebook.evaluate_in_kernel("view.game.history[0].move.spin") == (-0.45, -0.21)
    expect(table.get_text_box("Side")).to_have_value("0.00")


def test_a_click_on_a_pocket_calls_it_and_does_not_shoot(notebook, table_factory):
    table = table_factory(f"pb.Game('pro', table={THREE_BALL_TABLE}, group='red')")
    table.click_point(693, 200)
    table.increase_power(10)
    expect(table.status).to_contain_text("calling the 8 in the bottom middle")
    table.click_point(0, 711)
    expect(table.status).to_contain_text("calling the 8 in the top left")
    notebook.wait_for_messages()
    table.click_point(693, 200)
    notebook.wait_until_true("view.game.history")
    assert notebook.evaluate_in_kernel("[turn.move.call for turn in view.game.history]") == [
        (8, "top left")
    ]


def test_practice_by_mouse_touch_and_keys(notebook, table_factory):
    table = table_factory(THREE_BALL_TABLE, "")
    keyboard = notebook.page.keyboard
    table.drag_mouse((200, 500), (300, 500), (400, 600))
    table.drag_touch((693, 100), (800, 100), (900, -40))
    notebook.wait_until_true("set(view.practice.table) == {0, 9}")
    assert notebook.evaluate_in_kernel("view.practice.table[9]") == pytest.approx((400, 600), abs=3)
    table.select_option("Add", "red 3")
    table.wait_for_mode("place")
    for key in ("ArrowUp", "Enter"):
        keyboard.press(key)
    notebook.wait_until_true("view.practice.table.get(3) == (356, 365.5)")
    notebook.wait_for_messages()
    for key in ("b", "b", "b", "Delete"):
        keyboard.press(key)
    notebook.wait_until_true("set(view.practice.table) == {0, 3}")
    table.shoot_at_point(900, 300, 5)
    notebook.wait_until_true("view.practice.history")
    power = notebook.evaluate_in_kernel("view.practice.history[0].move.power")
    notebook.wait_for_messages()
    keyboard.press("r")
    expect(table.wait_for_mode("aim").get_text_box("Power")).to_have_value(f"{power:.1f}")
    notebook.context.grant_permissions(["clipboard-read", "clipboard-write"])
    table.open_panel().get_button("Copy as Python").click()
    expect(table.status).to_contain_text("Copied")
    notebook.execute_in_kernel(notebook.page.evaluate("navigator.clipboard.readText()"))
    assert notebook.evaluate_in_kernel("shot == view.practice.previous_attempt")


def test_a_short_drag_of_a_ball_moves_it_by_that_distance_and_never_shoots(notebook, table_factory):
    table = table_factory(THREE_BALL_TABLE, "")
    table.input_element.focus()
    table.increase_power(10)
    table.drag_mouse((210, 505), (222, 505))  # about 7 screen px, from off the ball's center
    notebook.wait_until_true("view.practice.table[9] != (200, 500)")
    assert notebook.evaluate_in_kernel("view.practice.table[9]") == pytest.approx((212, 500), abs=2)
    assert notebook.evaluate_in_kernel("len(view.practice.history)") == 0


def test_a_pull_that_focuses_the_table_changes_neither_aim_nor_power(notebook, table_factory):
    table = table_factory()
    table.drag_mouse((600, 355.5), (400, 355.5), (100, 355.5))
    notebook.wait_for_messages()
    assert math.cos(math.radians(table.get_stick_angle())) == pytest.approx(1, abs=1e-3)
    assert (table.get_stick_power(), get_shot_count(notebook)) == (0, 0)


def test_freeing_the_aim_of_a_hint_clears_its_power(notebook, table_factory):
    table = table_factory(ON_THE_EIGHT_GAME)
    table.get_button("Hint").click()
    expect(table.status).to_contain_text("Press Shoot to play it.")
    for _ in range(2):
        notebook.wait_for_messages()
        table.click_point(300, 600)
    expect(table.status).to_contain_text("No power yet")
    assert get_shot_count(notebook) == 0


def test_ctrl_s_saves_the_notebook_while_the_table_has_the_keys(notebook, table_factory):
    table = table_factory()
    previous_time = notebook.path.stat().st_mtime_ns
    table.click_point(600, 300)
    notebook.page.keyboard.press("Control+s")
    wait_until(lambda: notebook.path.stat().st_mtime_ns > previous_time)
    assert table.get_stick_power() == 0


def test_the_panel_is_in_view_when_it_opens(notebook, table_factory):
    notebook.page.set_viewport_size({"width": 1100, "height": 700})
    expect(table_factory().open_panel().root.locator(".pb-panel")).to_be_in_viewport(ratio=1)


def test_invalid_text_in_a_hidden_spin_box_does_not_block_the_shot(notebook, table_factory):
    table = table_factory().open_panel()
    table.get_button("Real cloth").click()
    top_box = table.root.locator("[name=top]")
    top_box.fill("x")
    table.get_button("Arcade").last.click()
    expect(top_box).to_be_hidden()
    table.get_text_box("Power").fill("20")
    table.get_button("Shoot").click()
    notebook.wait_until_true("view.game.history", timeout=10)
