"""The package writes a user's files only through `poolbook.storage.atomic_file`."""

import ast
import re

import pytest

from tests.support.paths import ROOT

ATOMIC_WRITER_PATH = ROOT / "poolbook/storage/atomic_file.py"
# The direct writes that put no user's file at risk, by file name and called function.
EXEMPT_CALLS = {
    # These extract or copy into a temporary directory.
    ("archives.py", "extractor.extract"),
    ("archives.py", "path.open"),
    ("workspace.py", "path.write_bytes"),
    ("workspace.py", "shutil.copyfile"),
    # These write the state of a worker to its temporary directory.
    ("delegated_timeout.py", "(directory / FILE_NAME).write_bytes"),
    ("delegated_timeout.py", "FileIO"),
    # This moves earlier pages into a new backup directory.
    ("feedback_directory.py", "path.rename"),
    # This has Jupyter create a missing workspace.
    ("jupyter_lab_config.py", "workspace_manager.save"),
}
# Functions and methods that create or replace a file, whatever their arguments are.
WRITER_PATTERN = re.compile(
    r"(.*\.)?(write_text|write_bytes|copy_into|move_into|copyfile|copytree|copy2|extract"
    r"|extractall|make_archive|unpack_archive|tofile|savetxt|savez|savez_compressed|rename)"
    r"|shutil\.(copy|move)|os\.(replace|renames|truncate)|nbformat\.write"
)
# Methods that write to their first argument, which may be a path or an in-memory buffer.
DESTINATION_METHODS = {"save", "savefig", "copy", "move"}
OPENERS = {"open", "ZipFile", "FileIO"}
WRITE_MODE_PATTERN = re.compile(r"'[rbt]*[wax+][bt+]*'|.*\bO_(WRONLY|RDWR|CREAT|TRUNC)\b.*")
# Source text of a destination that is not a file.
NON_FILE_PATTERN = re.compile(r"\b(buffer|devnull)\b")


def is_file_write(call):
    """Return whether the syntax of `call` shows that it may create or replace a file."""
    function_name = ast.unparse(call.func)
    receiver, _, method_name = function_name.rpartition(".")
    arguments = [ast.unparse(node) for node in (*call.args, *(key.value for key in call.keywords))]
    if WRITER_PATTERN.fullmatch(function_name):
        return True
    if NON_FILE_PATTERN.search(" ".join([receiver, *arguments[:1]])):
        return False
    if method_name in OPENERS:
        return any(map(WRITE_MODE_PATTERN.fullmatch, arguments))
    if method_name == "replace":  # `str.replace` has two arguments, and `copy.replace` keywords
        return len(call.args) == 1 and not call.keywords
    return method_name in DESTINATION_METHODS and bool(call.args)


def find_file_writes(source):
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    return {ast.unparse(call.func) for call in calls if is_file_write(call)}


def test_only_the_exempt_calls_bypass_the_atomic_writer():
    direct_writes = {
        (path.name, function_name)
        for path in (ROOT / "poolbook").rglob("*.py")
        if path != ATOMIC_WRITER_PATH
        for function_name in find_file_writes(path.read_text("utf-8"))
    }
    assert direct_writes - EXEMPT_CALLS == set(), "use poolbook.storage.atomic_file.write_file"


@pytest.mark.parametrize(
    "source",
    [
        "path.write_text(text)",
        "Path(name).write_bytes(data)",
        "open(path, 'w')",
        "path.open(mode='ab')",
        "path.open('r+b')",
        "os.open(path, os.O_WRONLY | os.O_CREAT)",
        "zipfile.ZipFile(path, 'w')",
        "shutil.copy(source, path)",
        "source.copy(path)",
        "source.replace(path)",
        "os.replace(source, path)",
        "figure.savefig(path)",
        "image.save(path)",
        "nbformat.write(notebook, path)",
    ],
)
def test_a_direct_write_is_detected(source):
    assert len(find_file_writes(source)) == 1


@pytest.mark.parametrize(
    "source",
    ["path.open('rb')", "figure.savefig(buffer)", "text.replace('a', 'w')", "game.copy()"],
)
def test_another_call_is_not_reported(source):
    assert find_file_writes(source) == set()
