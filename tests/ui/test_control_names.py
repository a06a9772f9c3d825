"""The CSS classes, actions and modes that the static files use exist in the kernel."""

import re
from pathlib import Path

import poolbook.ui
from poolbook.ui.state.control_specs import ControlName
from poolbook.ui.state.tasks import Mode
from poolbook.ui.widgets import panels
from poolbook.ui.widgets.controls import CONTAINERS, HIDDEN_CLASS, WIDGET_DEFINITIONS

STATIC_DIRECTORY = Path(poolbook.ui.__file__).parent / "static"
WIDGET_NAMES = {ControlName.ROOT}.union(*CONTAINERS.values())
# The type checker restricts the page's scripts to the names that this file declares.
PROTOCOL = (STATIC_DIRECTORY / "protocol.d.ts").read_text("utf-8")


def read_static_files(*patterns):
    paths = [path for pattern in patterns for path in STATIC_DIRECTORY.glob(pattern)]
    return "\n".join(path.read_text("utf-8") for path in paths)


def parse_union_members(type_name):
    definition = re.search(rf"export type {type_name} =(.*?);", PROTOCOL, re.DOTALL)[1]
    return set(re.findall(r'\| "(\w+)"', definition))


def test_each_class_that_a_static_file_selects_exists():
    markup = read_static_files("*.html") + Path(panels.__file__).read_text("utf-8")
    defined_classes = set(re.findall(r"\bpb-[\w-]+", markup))
    defined_classes |= {HIDDEN_CLASS, *(f"pb-{name}" for name in WIDGET_NAMES)}
    selected_classes = set(re.findall(r"\.(pb-[\w-]+)", read_static_files("*.css", "*.js")))
    assert "pb-toolbar" in selected_classes
    assert selected_classes - defined_classes == set()


def test_no_element_of_the_markup_has_the_class_of_a_widget():
    markup = read_static_files("*.html") + Path(panels.__file__).read_text("utf-8")
    assert set(re.findall(r"\bpb-([\w-]+)", markup)) & WIDGET_NAMES == set()


def test_each_widget_that_the_page_looks_up_exists():
    names = parse_union_members("ControlName")
    assert "status" in names
    assert names - WIDGET_NAMES == set()


def test_each_action_that_the_page_sends_exists():
    interface = re.search(r"export interface ActionArguments {(.*?)\n}", PROTOCOL, re.DOTALL)[1]
    declared_actions = set(re.findall(r"^  (\w+): \[", interface, re.MULTILINE))
    sent_actions = set(re.findall(r'sendAction\("(\w+)"', read_static_files("*.js")))
    assert "shoot" in sent_actions
    assert sent_actions <= declared_actions
    assert declared_actions - set(ControlName) == set()
    assert set(ControlName) - WIDGET_NAMES - declared_actions == set()


def test_the_page_declares_the_same_modes_as_the_kernel():
    assert parse_union_members("KernelMode") == set(Mode)


def test_each_defined_widget_is_in_exactly_one_container():
    children = [child for container in CONTAINERS.values() for child in container]
    assert len(children) == len(set(children))
    assert set(WIDGET_DEFINITIONS) <= set(children)
