"""The feedback pages: their contents, their names, and their replacement by a later run."""

from html.parser import HTMLParser

import pytest

from poolbook.classroom.feedback_directory import make_page_names, write_feedback_pages
from poolbook.classroom.feedback_page import GENERATOR_TAG, render_feedback_page
from poolbook.classroom.mark_report import MarkedSubmission
from poolbook.classroom.submissions import Submission, load_submissions
from tests.support.submissions import (
    list_names,
    make_notebook_bytes,
    read_csv_rows,
    run_command,
    write_files,
)

MARKUP = "<img src=x>&amp;</pre>"
SETUP_CELL = "from poolbook.lessons import check"
CHECK_LINE = "check(double, lambda secret: 2 * secret, [3])"
STUB = "def double(x):\n    pass"


class PageParser(HTMLParser):
    """Collects a page's tags, attribute names and text."""

    def __init__(self, path):
        super().__init__()
        self.tags = set()
        self.attribute_names = set()
        self.text = ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attribute_names.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def make_answer(definition, *later_cells):
    return make_notebook_bytes(SETUP_CELL, f"{definition}\n{CHECK_LINE}", *later_cells)


@pytest.fixture(scope="module")
def class_directory(tmp_path_factory):
    """A marked class, whose directory also holds the lesson."""
    markup_answer = f"def double(x):\n    print({MARKUP!r})\n    raise ValueError({MARKUP!r})"
    listing_answer = "import glob\ndef double(x):\n    return sorted(glob.glob('*/*'))"
    files = {
        "lesson.ipynb": make_answer(STUB),
        "right.ipynb": make_answer(
            "def double(x):\n    # Add it to itself.\n    return x + x", "double = lambda x: 0"
        ),
        "blank.ipynb": make_answer(STUB),
        "misspelled.ipynb": make_answer("def doubel(x):\n    return 2 * x"),
        "syntax.ipynb": make_answer("def double(x)\n    return x"),
        "markup.ipynb": make_answer(markup_answer, f"STUDENT_NAME = {MARKUP!r}", f"{MARKUP!r}.x"),
        "imports.ipynb": make_answer("from helpers import double"),
        "helpers.py": "def double(x):\n    return 2 * x",
        "helpers(1).py": "",
        "lists/lab.ipynb": make_answer(listing_answer),
        "script/private.py": "",
        "data/shared.csv": "",
        "feedback/comments.txt": "the teacher's",
    }
    directory = write_files(tmp_path_factory.mktemp("class"), files)
    run_command("mark", directory, "--lesson", directory / "lesson.ipynb")
    return directory


@pytest.fixture(scope="module")
def rows(class_directory):
    return read_csv_rows(class_directory / "marks.csv")


@pytest.fixture(scope="module")
def pages(class_directory, rows):
    return {
        name: PageParser(class_directory / "feedback" / row["Feedback page"])
        for name, row in rows.items()
    }


def test_a_page_has_the_mark_and_the_code_status_and_message_of_the_marked_answer(pages, rows):
    text = pages["right.ipynb"].text
    assert "1 out of 1" in text and "✓ Correct" in text
    assert "def double(x):\n    # Add it to itself.\n    return x + x" in text
    assert "lambda x: 0" not in text
    assert "Not started" in pages["blank.ipynb"].text
    assert "def double(x)\n    return x" in pages["syntax.ipynb"].text
    assert "only private.py" in pages["script/private.py"].text
    assert all(row["double message"] in pages[name].text for name, row in rows.items())


def test_a_page_has_no_solution_and_no_name_of_another_students_file(pages, rows):
    assert "helpers(1).py" in rows["imports.ipynb"]["Notes"]
    for name, page in pages.items():
        other_names = ["secret", "helpers(1)", "--lesson", *(rows.keys() - {name})]
        assert [other for other in other_names if other in page.text] == []


def test_a_lesson_in_the_class_directory_passes_on_no_students_files(rows):
    message = rows["lists/lab.ipynb"]["double message"]
    assert "shared.csv" in message and "private" not in message and "comments" not in message


def test_a_page_is_self_contained_and_escapes_the_students_text(pages):
    # The title, the heading, a note, the message, the code twice, and the printed output.
    assert pages["markup.ipynb"].text.count(MARKUP) == 7
    for page in pages.values():
        assert page.tags.isdisjoint({"img", "script", "link"})
        assert page.attribute_names.isdisjoint({"src", "href"})


def test_page_names_are_distinct_and_valid_on_windows():
    labels = "Zoë", "zoË", "CON", '../a:b*?"<>|\\\0.', "李" * 80, ".", "-rf", "=1"
    results = [MarkedSubmission(Submission("", label, None, False), "lab") for label in labels]
    assert make_page_names(results) == [
        "Zoë - lab.html",
        "zoË - lab (2).html",
        "CON - lab.html",
        "a b - lab.html",
        f"{'李' * 20} - lab.html",
        "unnamed - lab.html",
        "rf - lab.html",
        "1 - lab.html",
    ]


def test_marking_again_moves_outdated_pages_and_keeps_the_teachers_files(tmp_path):
    directory = write_files(tmp_path / "feedback", {"index.html": "", "d.html": "the teacher's"})
    first_pages = {f"{name}.html": f"{GENERATOR_TAG}1" for name in "abc"}
    for _ in range(2):
        write_feedback_pages(directory, first_pages)
    assert list_names(tmp_path) == ["feedback"]

    second_pages = {"a.html": f"{GENERATOR_TAG}1", "b.html": f"{GENERATOR_TAG}2", "d.html": "new"}
    write_feedback_pages(directory, second_pages)
    assert {path.name: path.read_text() for path in directory.iterdir()} == second_pages | {
        "index.html": ""
    }
    assert {path.name: path.read_text() for path in (tmp_path / "feedback-2").iterdir()} == {
        "b.html": f"{GENERATOR_TAG}1",
        "c.html": f"{GENERATOR_TAG}1",
        "d.html": "the teacher's",
    }


def test_a_file_named_feedback_is_rejected_before_marking(tmp_path):
    write_files(tmp_path, {"feedback": "", "a.ipynb": make_answer(STUB)})
    with pytest.raises(SystemExit, match="feedback is not a directory"):
        run_command("mark", tmp_path)
    assert list_names(tmp_path) == ["a.ipynb", "feedback"]


def test_the_pages_of_students_with_one_name_show_their_site_ids(tmp_path):
    names = [f"Student A_{site_id}_assignsubmission_file/lab.ipynb" for site_id in (101, 102)]
    source_path = write_files(tmp_path / "class", dict.fromkeys(names, make_answer(STUB)))
    submissions, _ = load_submissions(source_path, tmp_path)
    first_page, second_page = (render_feedback_page(MarkedSubmission(item)) for item in submissions)
    assert names[0] in first_page and names[1] not in first_page
    assert names[1] in second_page
