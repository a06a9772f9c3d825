"""Imports point one way, from the table up to the user interfaces."""

import ast
import sys
from collections import Counter
from importlib.util import resolve_name

import numpy as np
import pytest

from tests.support.paths import ROOT

LAYERS = [
    *("errors", "validation", "cancellation", "watchdog", "user_function"),
    *("table", "physics", "rules", "game"),
    *("storage", "csv_export", "rendering", "walkthrough", "players", "ui", "workers"),
    *("contests", "lessons", "launch", "classroom", "cli"),
]
CORE_LAYERS = ["table", "physics", "rules", "game"]
# A method that draws or saves its own object imports a higher layer when it is called.
UPWARD_IMPORTS = {
    ("poolbook.table", "physics"),
    ("poolbook.table", "rendering"),
    ("poolbook.physics.shot", "rendering"),
    ("poolbook.physics.shot", "storage"),
    ("poolbook.game.game", "rendering"),
    ("poolbook.game.game", "storage"),
}
MAX_CYCLE_SIZE = 27  # the table, the physics modules, and the modules that draw them


def find_modules(package):
    """Return the path of each module of a top-level `package`, by module name."""
    return {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / package).rglob("*.py")
    }


MODULES = find_modules("poolbook")


def parse_module(path):
    return ast.parse(path.read_text("utf-8"))


def find_imports(path, *, top_level_only=False):
    """Return the names of the modules that the file at `path` imports."""
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    tree = parse_module(path)
    imported = set()
    for node in tree.body if top_level_only else ast.walk(tree):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                submodule = f"{parent}.{alias.name}"
                imported.add(submodule if submodule in MODULES else parent)
    return imported


def get_layer(module_name):
    return module_name.split(".")[1]


def find_upward_imports(*, top_level_only):
    return {
        (module_name, get_layer(imported))
        for module_name, path in MODULES.items()
        if module_name != "poolbook" and path.parent.name != "jupyter"
        for imported in find_imports(path, top_level_only=top_level_only)
        if imported.startswith("poolbook.")
        and LAYERS.index(get_layer(imported)) > LAYERS.index(get_layer(module_name))
    }


def test_a_module_imports_only_lower_layers_at_top_level():
    assert find_upward_imports(top_level_only=True) == set()


def test_only_the_listed_modules_import_a_higher_layer_in_a_method():
    assert find_upward_imports(top_level_only=False) == UPWARD_IMPORTS


def test_the_largest_import_cycle_is_within_the_limit():
    imports = [find_imports(path) for path in MODULES.values()]
    reaches = np.array([[name in imported for name in MODULES] for imported in imports])
    for index in range(len(MODULES)):  # Warshall's transitive closure
        reaches |= np.outer(reaches[:, index], reaches[index])
    assert (reaches & reaches.T).sum(axis=1).max() <= MAX_CYCLE_SIZE


@pytest.mark.parametrize("layer", CORE_LAYERS)
def test_the_core_needs_only_numpy_and_numba(layer):
    paths = [path for name, path in MODULES.items() if f"{name}.".startswith(f"poolbook.{layer}.")]
    libraries = {imported.split(".")[0] for path in paths for imported in find_imports(path)}
    assert paths
    assert libraries - sys.stdlib_module_names <= {"numba", "numpy", "poolbook"}


def test_only_the_physics_package_imports_a_specific_model():
    for module_name, path in MODULES.items():
        if not module_name.startswith("poolbook.physics"):
            for imported in find_imports(path):
                assert not imported.startswith(
                    ("poolbook.physics.arcade", "poolbook.physics.cloth")
                )


def test_each_class_name_has_one_meaning():
    names = Counter(
        node.name
        for path in MODULES.values()
        for node in ast.walk(parse_module(path))
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_tests_import_no_benchmark():
    for path in find_modules("tests").values():
        assert [name for name in find_imports(path) if name.startswith("benchmarks")] == []


def test_benchmarks_import_only_the_support_package_of_the_tests():
    for path in find_modules("benchmarks").values():
        from_tests = [name for name in find_imports(path) if name.startswith("tests")]
        assert [name for name in from_tests if not name.startswith("tests.support")] == []
