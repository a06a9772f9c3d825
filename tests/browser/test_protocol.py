"""The names in protocol.d.ts exist in the kernel. `npm run check` checks the page against them."""

import re

from poolbook.ui.state.control_specs import ControlName
from poolbook.ui.state.tasks import Mode
from poolbook.ui.widgets.input_layer import STROKE_FIELDS
from poolbook.ui.widgets.input_widget import CONSTANTS, STATIC_DIRECTORY

DECLARATIONS = (STATIC_DIRECTORY / "protocol.d.ts").read_text(encoding="utf-8")


def parse_union_members(type_name):
    [body] = re.findall(rf"export type {type_name} =(.*?);", DECLARATIONS, re.DOTALL)
    members = set(re.findall(r'\| "(\w+)"', body))
    assert members
    return members


def parse_interface_fields(interface_name):
    [body] = re.findall(rf"export interface {interface_name} {{(.*?)\n}}", DECLARATIONS, re.DOTALL)
    fields = set(re.findall(r"^  (\w+):", body, re.MULTILINE))
    assert fields
    return fields


def test_every_action_and_control_of_the_page_is_a_control_name():
    assert parse_interface_fields("ActionArguments") <= set(ControlName)
    assert parse_union_members("ControlName") <= set(ControlName)


def test_the_page_and_the_kernel_have_the_same_modes():
    assert parse_union_members("KernelMode") == set(Mode)


def test_the_page_and_the_kernel_have_the_same_stroke_fields_and_constants():
    assert parse_interface_fields("Stroke") == set(STROKE_FIELDS)
    assert parse_interface_fields("Constants") == set(CONSTANTS)
