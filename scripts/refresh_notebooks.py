"""Execute the lesson notebooks, and overwrite each with its static outputs.

python scripts/refresh_notebooks.py [--fingerprints-only] [NOTEBOOK ...]

It also writes poolbook/classroom/editions/current.json, the fingerprints by which marking
recognizes the lessons. Before changing a released lesson, keep a copy of that file under the
release's name, because students hold copies of that edition.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from poolbook.classroom.fingerprints import Fingerprints
from poolbook.classroom.lesson_analysis import has_solution_tag
from poolbook.classroom.notebook import read_notebook
from poolbook.lessons.exercises import LESSONS

NOTEBOOK_DIRECTORY = Path(__file__).resolve().parents[1] / "notebooks"
CURRENT_EDITION_PATH = NOTEBOOK_DIRECTORY.parent / "poolbook/classroom/editions/current.json"
WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
# The CSS class prefix of the HTML that is displayed when a widget's model is unavailable.
FALLBACK_CLASS_PREFIX = "pb-note"
# The markup that identifies a Markdown cell as a prediction prompt.
PREDICTION_MARKER = "**Predict.**"
# The placeholder that JupyterLab displays for a collapsed output.
COLLAPSED_OUTPUT_TEXT = "Make your prediction, then run this cell."
# The notebook metadata to store. It has no machine-specific values.
NOTEBOOK_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def remove_widget_outputs(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Return `outputs` with each widget reduced to its PNG image, or removed if it has none.

    Without a kernel, a stored widget is displayed as an error message.
    """
    static_outputs = []
    for output in outputs:
        if output.get("name") == "stderr":  # a warning would also store local file paths
            raise SystemExit(f"A cell wrote to stderr, so nothing was stored:\n{output.text}")
        data = output.get("data", {})
        is_fallback = FALLBACK_CLASS_PREFIX in data.get("text/html", "")
        if is_fallback:
            del data["text/html"]
        is_widget = is_fallback or WIDGET_MIME_TYPE in data
        if not is_widget or "image/png" in data:
            static_outputs.append(output)
    return static_outputs


def collapse_prediction_outputs(cells: list[NotebookNode]) -> None:
    """Collapse the outputs between each prediction prompt and its answer.

    Running a cell expands its output.
    """
    is_after_prompt = False
    for cell in cells:
        if cell.cell_type == "markdown":
            is_after_prompt = PREDICTION_MARKER in cell.source
        elif is_after_prompt and cell.get("outputs"):
            cell.metadata.collapsed = True
            cell.metadata.setdefault("jupyter", {})
            cell.metadata.jupyter["outputs_hidden"] = True
            for output in cell.outputs:  # a collapsed output displays its text/plain value
                if len(output.get("data", {})) > 1:
                    output.data["text/plain"] = COLLAPSED_OUTPUT_TEXT


def refresh_notebook(path: Path) -> None:
    """Execute the notebook at `path` in a temporary directory, and overwrite the file."""
    notebook = nbformat.read(path, as_version=4)
    with TemporaryDirectory() as working_directory:
        NotebookClient(
            notebook,
            kernel_name="python3",
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
        ).execute(cwd=working_directory)
    notebook.metadata = nbformat.from_dict(NOTEBOOK_METADATA)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs = remove_widget_outputs(cell.outputs)
    collapse_prediction_outputs(notebook.cells)
    nbformat.write(notebook, path)


def format_edition(notebook_directory: Path) -> str:
    """Return the fingerprints of the lessons in `notebook_directory`, as JSON text."""
    edition = {}
    for name in LESSONS:
        if cells := read_notebook(notebook_directory / f"{name}.ipynb").cells:
            student_cells = [cell for cell in cells if not has_solution_tag(cell)]
            edition[name] = Fingerprints.from_cells(student_cells).to_dict()
    lines = [f"{json.dumps(name)}: {json.dumps(data)}" for name, data in edition.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("notebooks", nargs="*", type=Path, help="default: all but 00_play")
    parser.add_argument("--fingerprints-only", action="store_true", help="execute no notebook")
    arguments = parser.parse_args()
    default_names = [*LESSONS, "walkthrough"]
    paths = arguments.notebooks or [NOTEBOOK_DIRECTORY / f"{name}.ipynb" for name in default_names]
    for path in paths:
        if not path.is_file():
            parser.error(f"there is no notebook at {path}")
    if not arguments.fingerprints_only:
        for path in paths:
            refresh_notebook(path)
            print(f"{path.name}: {path.stat().st_size / 1000:.0f} kB")
    CURRENT_EDITION_PATH.write_text(format_edition(NOTEBOOK_DIRECTORY), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
