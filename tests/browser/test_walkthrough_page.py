"""A walkthrough's page in an untrusted notebook with no kernel, and its saved files in print."""

import math
import re

import nbformat
import pytest
from playwright.sync_api import expect

import poolbook as pb
from tests.support.jupyterlab import wait_until
from tests.support.walkthrough import load_walkthrough

QUESTION = "Is it <b>$1 or $2</b>?\nVote now."


def test_the_page_works_in_an_untrusted_notebook_with_no_kernel(browser, server):
    step = pb.WalkthroughStep(QUESTION, pb.Game(), pb.Move(90, 20), r"It costs $3 or \(4\).")
    html = pb.Walkthrough("Prices", [step])._repr_html_()
    control_html = '<p class="control">$x$</p>'  # shows when MathJax has run
    outputs = [nbformat.v4.new_output("display_data", {"text/html": html + control_html})]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("", outputs=outputs)])
    notebook.metadata.kernelspec = {"name": "missing", "display_name": "Missing"}
    nbformat.write(notebook, server.working_directory / "page.ipynb")

    with browser.new_context() as context:
        page = context.new_page()
        page.goto(
            f"http://127.0.0.1:{server.port}/lab/workspaces/page/tree/page.ipynb"
            f"?token={server.token}"
        )
        page.locator(".jp-Dialog button", has_text="No Kernel").click(timeout=60_000)
        expect(page.locator(".control mjx-container")).to_be_attached()
        section = page.locator(".jp-OutputArea section")
        assert section.locator(".question").inner_text() == f"1. {QUESTION}"
        expect(section.get_by_alt_text("The table before shot 1")).to_be_visible()
        answer, verdict = section.get_by_text(step.answer), section.get_by_text("Player 2 has")
        expect(answer).to_be_hidden()
        expect(verdict).to_be_hidden()

        section.get_by_text("Answer").click()
        expect(answer).to_be_visible()
        expect(verdict).to_be_visible()
        shot_image = section.get_by_alt_text("The shot", exact=True)
        first_screenshot = shot_image.screenshot()
        wait_until(lambda: shot_image.screenshot() != first_screenshot)


@pytest.mark.parametrize("paper_size", ["A4", "Letter"])
def test_the_worksheet_prints_three_steps_to_a_page(browser, tmp_path, paper_size):
    walkthrough = load_walkthrough()
    walkthrough.save(tmp_path / "worksheet.html", include_answers=False)
    with browser.new_page() as page:
        page.goto((tmp_path / "worksheet.html").as_uri())
        page_count = len(re.findall(rb"/Type /Page\b", page.pdf(format=paper_size)))
    assert page_count == math.ceil(len(walkthrough.steps) / 3)


def test_the_answers_are_unfolded_only_in_print(browser, tmp_path):
    walkthrough = load_walkthrough()
    walkthrough.save(tmp_path / "answers.html")
    with browser.new_page() as page:
        page.goto((tmp_path / "answers.html").as_uri())
        answer = page.get_by_text(walkthrough.steps[0].answer)
        assert not answer.evaluate("element => element.checkVisibility()")
        page.emulate_media(media="print")
        assert answer.evaluate("element => element.checkVisibility()")
