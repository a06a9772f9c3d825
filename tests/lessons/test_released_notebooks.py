"""The code of the version 0.1 notebooks still runs, because students have copies of them."""

import asyncio
import json
import re

import pytest

import poolbook as pb
from poolbook.lessons import check
from tests.support.paths import FIXTURES

RELEASED_LESSONS = json.loads((FIXTURES / "lessons-0.1.json").read_text("utf-8"))


async def execute_cells(sources, namespace):
    """Execute `sources` in `namespace` with an event loop running, as in a kernel."""
    for source in sources:
        exec(source, namespace)
    if "view" in namespace:
        namespace["view"].close()


@pytest.mark.parametrize("stem", RELEASED_LESSONS)
def test_a_released_lesson_runs_and_its_solutions_pass(stem, tmp_path, monkeypatch):
    original_tournament = pb.tournament

    def play_two_racks(first, second, racks, **options):
        return original_tournament(first, second, 2, **options)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pb, "tournament", play_two_racks)
    namespace = {}
    asyncio.run(execute_cells(RELEASED_LESSONS[stem]["cells"], namespace))
    for solution_source in RELEASED_LESSONS[stem]["solutions"]:
        name = re.match(r"def (\w+)", solution_source)[1]
        assert check(namespace[name]).status == "blank"
        exec(solution_source, namespace)
        assert check(namespace[name]).status == "right", name
