"""The public API has complete NumPy-style docstrings, and every docstring example runs.

ruff requires a docstring on every other name that has no leading underscore.
"""

import dataclasses
import doctest
import inspect
import pkgutil
import pydoc
import tomllib
from enum import Enum
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType

import numpy as np
import pytest
from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate

import poolbook as pb
from tests.support.paths import FIXTURES

MODULE_NAMES = [module.name for module in pkgutil.walk_packages(pb.__path__, "poolbook.")]
RELEASED_EXPORTS = tomllib.loads((FIXTURES / "released-names.toml").read_text("utf-8"))["exports"]
# Users receive instances of these types, but never import them.
RESULT_TYPES = [
    "poolbook.contests.league_result:Row",
    "poolbook.game.position:Position",
    "poolbook.game.practice:Practice",
    "poolbook.lessons.checking.exercise:Feedback",
    "poolbook.lessons.paper:StaticCanvas",
    "poolbook.players.hint:Hint",
    "poolbook.players.reviews:Note",
    "poolbook.players.reviews:Review",
    "poolbook.players.search:Try",
    "poolbook.ui.view:TableView",
]
ENTRY_POINTS = [
    *(
        f"poolbook:{name}"
        for name in (
            *("Cloth", "Computer", "Drill", "Game", "Move", "Physics", "Rules", "Table", "league"),
            *("play", "power_for", "review", "roll", "shot_map", "simulate", "simulate_many"),
            *("tournament", "Walkthrough", "WalkthroughStep"),
        )
    ),
    "poolbook.lessons:check",
    "poolbook.players.hint:hint",
]
# numpydoc's checks for an extended summary, See Also, Examples, and where the quotes stand.
OPTIONAL_CHECKS = {"ES01", "SA01", "EX01", "GL01", "GL02"}
PROPERTY_TYPES = (property, cached_property)


def collect_public_objects():
    names = {f"poolbook:{name}" for name in pb.__all__} | set(RESULT_TYPES)
    names |= {
        f"{module}:{name}" for module in RELEASED_EXPORTS for name in RELEASED_EXPORTS[module]
    }
    objects = map(pkgutil.resolve_name, names)
    return {get_qualified_name(value): value for value in objects if callable(value)}


def get_qualified_name(value):
    return f"{value.__module__}.{value.__qualname__}"


def collect_public_members(cls):
    """Return the methods and properties that `cls` defines or inherits from a poolbook class."""
    members = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("poolbook."):
            members |= vars(base)
    return {
        name: getattr(cls, name)
        for name, member in members.items()
        if not name.startswith("_")
        and isinstance(member, (*PROPERTY_TYPES, staticmethod, classmethod, FunctionType))
    }


def get_errors(value):
    errors = validate(get_qualified_name(value))["errors"]
    if isinstance(value, type) and (issubclass(value, Enum) or not has_parameters_section(value)):
        # The constructor of a result type is internal. Its fields are tested under Attributes.
        errors = [(code, message) for code, message in errors if code != "PR01"]
    return [f"{code}: {message}" for code, message in errors if code not in OPTIONAL_CHECKS]


def has_parameters_section(cls):
    return bool(NumpyDocString(inspect.getdoc(cls))["Parameters"])


def get_attribute_names(cls):
    """Return the fields of `cls`, its enum members, and the attributes that its methods assign."""
    names = {*getattr(cls, "_fields", ()), *getattr(cls, "__members__", ())}
    if dataclasses.is_dataclass(cls):
        names |= {field.name for field in dataclasses.fields(cls)}
    names |= set(getattr(cls, "__static_attributes__", ()))
    return {name for name in names if not name.startswith("_")} - set(collect_public_members(cls))


PUBLIC_OBJECTS = collect_public_objects()
PUBLIC_CLASSES = {name: value for name, value in PUBLIC_OBJECTS.items() if isinstance(value, type)}


@pytest.mark.parametrize("name", sorted(PUBLIC_OBJECTS))
def test_a_public_function_or_class_has_a_valid_docstring(name):
    assert get_errors(PUBLIC_OBJECTS[name]) == []


@pytest.mark.parametrize("name", sorted(PUBLIC_CLASSES))
def test_the_members_of_a_public_class_have_valid_docstrings(name):
    errors = {}
    for member_name, member in collect_public_members(PUBLIC_CLASSES[name]).items():
        if isinstance(member, PROPERTY_TYPES):
            errors[member_name] = [] if inspect.getdoc(member) else ["no docstring"]
        else:
            errors[member_name] = get_errors(member)
    assert {member_name: found for member_name, found in errors.items() if found} == {}


@pytest.mark.parametrize("name", sorted(PUBLIC_CLASSES))
def test_the_attributes_of_a_public_class_are_documented(name):
    sections = NumpyDocString(inspect.getdoc(PUBLIC_CLASSES[name]))
    entries = [*sections["Parameters"], *sections["Attributes"]]
    documented = {part for entry in entries for part in (entry.name or entry.type).split(", ")}
    assert get_attribute_names(PUBLIC_CLASSES[name]) - documented == set()


@pytest.mark.parametrize(
    "name", ENTRY_POINTS, ids=lambda n: get_qualified_name(pkgutil.resolve_name(n))
)
def test_an_entry_point_has_an_example(name):
    assert doctest.DocTestParser().get_examples(inspect.getdoc(pkgutil.resolve_name(name)))


def find_doctests(module_name):
    namespace = {"pb": pb, "np": np}
    tests = doctest.DocTestFinder().find(import_module(module_name), globs=namespace)
    return [test for test in tests if test.examples]


def has_examples(module_name):
    return ">>>" in Path(find_spec(module_name).origin).read_text("utf-8")


@pytest.mark.parametrize("module_name", list(filter(has_examples, ["poolbook", *MODULE_NAMES])))
def test_the_examples_of_a_module_run(module_name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    results = [runner.run(test) for test in find_doctests(module_name)]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def test_help_on_the_package_introduces_every_exported_name():
    assert [name for name in pb.__all__ if name not in pb.__doc__] == []
    assert "simulate(table" in pydoc.render_doc(pb, renderer=pydoc.plaintext)
