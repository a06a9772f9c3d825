"""Entry names in the league plot are distinguishable, and use only available glyphs."""

import copy

import pytest

import poolbook as pb
from poolbook.rendering.labels import measure_text_width, select_fonts, shorten_names
from tests.support.paths import FIXTURES

PRIVATE_USE_CHARACTER = "\U0010fffd"  # no font has a glyph for it


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Anna Smith", "Anna Jones"], ["Anna Smith", "Anna Jones"]),
        (
            ["05_search - Alexandra Smith", "05_search - Li", "club"],
            ["Alexandra Smith", "Li", "club"],
        ),
        ([f"{name}_assignsubmission_file_/05_search" for name in ("Zoë", "Bo")], ["Zoë", "Bo"]),
        (["x" * 30 + "one", "x" * 30 + "two"], ["xxx…xxxxone", "xxx…xxxxtwo"]),
        (["李" * 20, "b"], ["李" * 10 + "…", "b"]),
    ],
)
def test_shortened_names_stay_distinct(names, expected):
    assert shorten_names(names, 22) == expected
    assert max(map(measure_text_width, expected)) <= 22


@pytest.mark.filterwarnings("error")
def test_a_character_without_a_glyph_is_replaced():
    labels, font_families = select_fonts(["Zoë 李", PRIVATE_USE_CHARACTER])
    has_fallback_font = len(font_families) > 1
    assert labels == ["Zoë 李" if has_fallback_font else "Zoë ?", "?"]

    league = pb.League.load(FIXTURES / "league-v1.json")
    league = copy.replace(league, entries=("李明", PRIVATE_USE_CHARACTER), played={}, forfeits={})
    league.plot()._repr_png_()  # matplotlib warns about a missing glyph
