"""Each lesson runs once in a new kernel, and the tests evaluate expressions in that kernel."""

import copy
import json
import re
from itertools import pairwise
from typing import NamedTuple

import nbformat
import pytest
from nbclient import NotebookClient

from poolbook.lessons.exercises import LESSONS
from tests.lessons.prose_claims import CLAIM_EXPRESSIONS, KERNEL_SETUP_SOURCE, NUMBER_TEMPLATES
from tests.support.lesson_answers import get_tags
from tests.support.paths import NOTEBOOKS, ROOT

# Digits that identify an exercise, a ball or a file, and are not quantities. The suggested house
# rules are code, which test_custom_game_cells.py executes.
IDENTIFIER_PATTERN = (
    r"Exercises? \d|\b(?:[Tt]he|black|early|clean) 8\b|\"8 (?:first|and cue)"
    r"|Next: .*|\w+\.ipynb|with_ball\(0|\| `.*(?:foul|next_player|winner)=.*` \|"
)
FORMULA_PATTERN = r"\$\$?[^$]+\$\$?"
# The integers 0, 1 and 2, which a LaTeX formula may use without a template.
ALGEBRAIC_CONSTANT_PATTERN = r"(?<![\d.])[012](?![.\d])"


class NotebookExercise(NamedTuple):
    name: str
    cell: nbformat.NotebookNode
    solution_source: str


class LessonSession:
    """A lesson notebook, as stored and as executed, and the client of its kernel."""

    def __init__(self, stem, working_directory):
        self.stem = stem
        self.path = NOTEBOOKS / f"{stem}.ipynb"
        self.stored_notebook = nbformat.read(self.path, as_version=4)
        self.client = NotebookClient(
            copy.deepcopy(self.stored_notebook),
            kernel_name="python3",
            timeout=300,
            resources={"metadata": {"path": str(working_directory)}},
        )
        self.cells = list(self.client.nb.cells)

    def execute_source(self, source):
        """Execute `source` as a new cell, and return its outputs."""
        cells = self.client.nb.cells
        cells.append(nbformat.v4.new_code_cell(source))
        return self.client.execute_cell(cells[-1], len(cells) - 1).outputs

    def evaluate_expression(self, expression):
        """Return the value of `expression` in the kernel. It must be JSON serializable."""
        outputs = self.execute_source(f"print(json.dumps({expression}))")
        return json.loads("".join(output.text for output in outputs))

    @property
    def prose(self):
        """The Markdown cells and the lesson's section of teaching.md, without code blocks."""
        teaching_page = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
        answers = re.search(rf"^### {self.stem}\n(.*?)^#", teaching_page, re.S | re.M)[1]
        sources = [cell.source for cell in self.cells if cell.cell_type == "markdown"]
        return re.sub(r"```.*?```", "", "\n".join([*sources, answers]), flags=re.S)

    @property
    def exercises(self):
        """Each cell tagged "exercise", with its name and the solution in the next cell."""
        solution_pattern = r"<details>.*?```python\n(.*?)```.*</details>"
        return [
            NotebookExercise(
                name=re.search(r"^check\((\w+)\)", cell.source, re.M)[1],
                cell=cell,
                solution_source=re.match(solution_pattern, next_cell.source, re.S)[1],
            )
            for cell, next_cell in pairwise(self.cells)
            if "exercise" in get_tags(cell)
        ]


@pytest.fixture(scope="module", params=NUMBER_TEMPLATES)
def lesson(request, tmp_path_factory):
    session = LessonSession(request.param, tmp_path_factory.mktemp(request.param))
    with session.client.setup_kernel():
        for index, cell in enumerate(session.cells):
            session.client.execute_cell(cell, index)
        session.execute_source(KERNEL_SETUP_SOURCE)
        yield session


def get_outputs(cells):
    return [output for cell in cells for output in cell.get("outputs", ())]


def count_images(cells):
    """Return the number of plots and shot animations in the outputs of `cells`."""
    bundles = [output.get("data", {}) for output in get_outputs(cells)]
    plot_count = sum("image/png" in bundle for bundle in bundles)
    return plot_count + sum(bundle.get("text/html", "").count("<figure") for bundle in bundles)


def get_markdown_output(cells):
    return "".join(output.get("data", {}).get("text/markdown", "") for output in get_outputs(cells))


def get_stream_output(cells):
    return "".join(output.get("text", "") for output in get_outputs(cells))


def find_unverified_numbers(prose, verified_phrases):
    """Return an excerpt around each number in `prose` that is outside `verified_phrases`."""
    for phrase in sorted(verified_phrases, key=len, reverse=True):
        prose = re.sub(rf"(?<!\d)(?<!\d[.,]){re.escape(phrase)}(?![.,]?\d)", "…", prose)
    prose = re.sub(
        FORMULA_PATTERN, lambda formula: re.sub(ALGEBRAIC_CONSTANT_PATTERN, "", formula[0]), prose
    )
    return re.findall(r".{0,20}\d.{0,20}", re.sub(IDENTIFIER_PATTERN, "", prose))


def test_every_lesson_notebook_is_tested():
    stems = sorted(path.stem for path in NOTEBOOKS.glob("0[1-9]*.ipynb"))
    assert stems == list(NUMBER_TEMPLATES) == list(LESSONS)


def test_an_unverified_number_is_detected():
    assert not find_unverified_numbers("It rolls 342 frames past the 8: $k^2$.", ["342 frames"])
    for prose in ("1342 frames", "342 frames in 6 s", "$k = 0.98$", "8 balls"):
        assert find_unverified_numbers(prose, ["342 frames"])


def test_a_notebook_with_blank_exercises_runs_with_no_error_or_warning(lesson):
    outputs = get_outputs(lesson.cells)
    assert [output for output in outputs if output.output_type == "error"] == []
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    assert tuple(exercise.name for exercise in lesson.exercises) == LESSONS[lesson.stem]
    for exercise in lesson.exercises:
        assert exercise.cell.outputs[-1].data["text/plain"].startswith("Not started.")


def test_a_stored_notebook_has_every_image_and_no_widget_or_local_path(lesson):
    text = lesson.path.read_text(encoding="utf-8")
    assert count_images(lesson.stored_notebook.cells) == count_images(lesson.cells) >= 2
    assert not re.search(r"jupyter\.widget|\"stderr\"|\"execution\"|\"/(tmp|home|Users)/", text)


def test_stored_text_outputs_are_up_to_date(lesson):
    assert get_markdown_output(lesson.stored_notebook.cells) == get_markdown_output(lesson.cells)
    assert get_stream_output(lesson.stored_notebook.cells) == get_stream_output(lesson.cells)


def test_a_lesson_has_prediction_prompts_and_introduces_the_guide(lesson):
    assert lesson.prose.count("**Predict.**") >= 2
    assert "published guide" in lesson.cells[0].source


def test_every_number_in_the_prose_is_computed(lesson):
    templates = NUMBER_TEMPLATES[lesson.stem]
    phrases = [lesson.evaluate_expression(f'f"""{template}"""') for template in templates]
    assert [phrase for phrase in phrases if phrase not in lesson.prose] == []
    assert find_unverified_numbers(lesson.prose, phrases) == []


def test_every_qualitative_claim_is_true(lesson):
    claims = CLAIM_EXPRESSIONS[lesson.stem]
    assert [phrase for phrase in claims if phrase not in lesson.prose] == []
    false_claims = [
        phrase
        for phrase, expression in claims.items()
        if not lesson.evaluate_expression(f"bool({expression})")
    ]
    assert false_claims == []


def test_every_solution_passes_its_check(lesson):
    for exercise in lesson.exercises:
        call = f"check_answer_source({exercise.solution_source!r}, {exercise.name!r})"
        status, message = lesson.evaluate_expression(call)
        assert status == "right", message


def test_every_slider_redraws_over_its_full_range(lesson):
    lab_count = lesson.evaluate_expression("len(LABS)")
    assert lab_count == sum(cell.source.count("Lab(") for cell in lesson.cells)
    assert lesson.evaluate_expression("collect_slider_errors()") == []
