"""Tests of the documentation's examples, links and API list."""

import doctest
import re

import pytest

import poolbook as pb
from tests.support.paths import ROOT

PAGES = {path: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}


def extract_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.S | re.M)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```py" in PAGES[page]], ids=lambda page: page.name
)
def test_examples_produce_the_documented_output(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for code in extract_code_blocks(page, "python"):
        exec(code, namespace)
    session = doctest.DocTestParser().get_doctest(
        "\n".join(extract_code_blocks(page, "pycon")), {}, "", "", 0
    )
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(session).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_link_targets_and_anchors_exist(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", re.sub("[',]", "", PAGES[target].lower()), re.M)
            assert anchor in [heading.replace(" ", "-") for heading in headings]


def test_every_public_name_is_in_the_api_page():
    assert [name for name in pb.__all__ if f"`{name}" not in PAGES[ROOT / "docs/api.md"]] == []


def test_ci_runs_the_readmes_test_command():
    assert extract_code_blocks(ROOT / "README.md", "sh")[1] in (ROOT / ".ci/run").read_text()
