import pytest
from hypothesis import settings

import poolbook as pb

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def play(monkeypatch):
    """`pb.play`, with no line-up delay. Each table is closed after the test."""
    monkeypatch.setattr("poolbook.ui.scheduler.LINE_UP_DURATION", 0)
    views = []

    def open_table(*arguments, **options):
        views.append(pb.play(*arguments, **options))
        return views[-1]

    yield open_table
    for view in views:
        view.close()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "match.json"
