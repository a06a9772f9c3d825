"""The packaged walkthrough, presented in full screen."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests.support.walkthrough import WALKTHROUGH_PATH

pytestmark = pytest.mark.thorough

# Records in window.statusesByMode the status text at each change, under the table's mode.
STATUS_SPY_JS = """root => {
    window.statusesByMode = {};
    new MutationObserver(() => {
        const {mode} = root.querySelector('.pb-input').dataset;
        (statusesByMode[mode] ??= []).push(root.querySelector('.pb-status').textContent);
    }).observe(root.querySelector('.pb-status'), {subtree: true, childList: true});
}"""


def test_page_down_alone_presents_every_step_and_no_answer_precedes_its_shot(notebook_factory):
    cells = nbformat.read(WALKTHROUGH_PATH, as_version=4).cells
    sources = [cell.source for cell in cells if cell.cell_type == "code"]
    last_index = next(index for index, source in enumerate(sources) if "pb.play(" in source)
    notebook = notebook_factory(
        ["\n".join(sources[: last_index + 1])], viewport={"width": 1024, "height": 768}
    )
    notebook.execute_command("notebook:run-all-cells")
    table = notebook.get_table().wait_for_mode("question")
    steps = notebook.evaluate_in_kernel(
        "[(step.question, step.answer) for step in walkthrough.steps]"
    )
    table.get_button("Full screen").click()
    notebook.page.wait_for_function("document.fullscreenElement")
    table.root.evaluate(STATUS_SPY_JS)
    keyboard = notebook.page.keyboard
    for question, answer in steps:
        table.wait_for_mode("question")
        expect(table.root.locator(".pb-question")).to_contain_text(question)
        keyboard.press("PageDown")
        table.wait_for_mode("playback")
        expect(table.wait_for_mode("answer").status).to_contain_text(answer)
        assert table.root.evaluate("root => root.scrollHeight == root.clientHeight")
        keyboard.press("PageDown")
    statuses_by_mode = notebook.page.evaluate("statusesByMode")
    early_text = " ".join(statuses_by_mode["question"] + statuses_by_mode["playback"])
    assert not [answer for _, answer in steps if answer in early_text]
    assert "—" not in early_text  # the separator of a verdict
    keyboard.press("PageUp")
    assert table.wait_for_mode("question").is_full_screen()


def test_a_double_press_does_not_skip_the_shot(notebook, table_factory):
    step = "pb.WalkthroughStep('Far?', pb.Table({0: (99, 99)}), pb.Move(9, 65), physics='cloth')"
    table = table_factory(f"pb.Walkthrough('Roll', [{step}])", "", mode="question")
    table.input_element.evaluate(
        """element => {
            for (const key of '  ') element.dispatchEvent(new KeyboardEvent('keydown', {key}));
        }"""
    )
    notebook.wait_for_messages()
    table.wait_for_mode("playback").input_element.press(" ")
    notebook.wait_for_messages()
    assert notebook.evaluate_in_kernel("str(view._state.mode)") == "answer"
