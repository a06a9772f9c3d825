"""The page that a notebook shows, and the files that `Walkthrough.save` writes."""

import re
from xml.etree import ElementTree

import pytest

import poolbook as pb
from poolbook.rendering.svg import to_image_point

from .parsed_page import ParsedPage

TABLE = pb.Table({0: (693, 300), 3: (693, 100), 8: (1000, 400), 9: (300, 500)})
POT = pb.Move(270, 20)
MISS = pb.Move(90, 2)
MARKUP = "</title><b>Zoë</b> & $1 or $2 </details> 台球"


def make_game(**options):
    game = pb.Game(**{"table": TABLE, "group": "red"} | options)
    game.names = "Reds", "Yellows"
    return game


def make_walkthrough(start=TABLE, move=POT, answer="It drops.", **options):
    return pb.Walkthrough("Pots", [pb.WalkthroughStep("What now?", start, move, answer, **options)])


def save_text(walkthrough, directory, **options):
    walkthrough.save(directory / "page.html", **options)
    return (directory / "page.html").read_text("utf-8")


def test_the_shot_the_answer_and_the_named_verdict_are_folded():
    page = ParsedPage(make_walkthrough(make_game(), MISS, "A foul.")._repr_html_())
    assert page.texts["visible"] == [
        "Pots",
        "1. What now?",
        "Reds to shoot, on reds · arcade rules · arcade physics · power 2",
    ]
    assert page.texts["folded"] == [
        "Answer",
        "A foul.",
        "Reds — Foul: the cue ball hit nothing, so Yellows has ball in hand.",
    ]
    [start_image], [shot_image] = page.images.values()
    assert "animat" in shot_image
    assert "animat" not in start_image


def test_a_table_has_no_verdict():
    assert ParsedPage(make_walkthrough(answer="")._repr_html_()).texts["folded"] == ["Answer"]


def test_the_setup_names_ball_in_hand_the_call_and_the_spin():
    game = make_game(rules="pro", physics="cloth", ball_in_hand=True)
    move = pb.Move(270, 20, place=(693, 250), spin=(0.2, -0.3), call=(3, "bottom middle"))
    assert ParsedPage(make_walkthrough(game, move)._repr_html_()).texts["visible"][-1] == (
        "Reds to shoot, on solids · ball in hand · calls the 3 in the bottom middle · "
        "pro rules · cloth physics · power 20 · struck low · right spin"
    )


@pytest.mark.parametrize(
    ("options", "expected_target"),
    [({"group": None}, "open table"), ({"table": TABLE.without(3)}, "on the 8")],
)
def test_the_setup_names_the_shooters_target(options, expected_target):
    page = ParsedPage(make_walkthrough(make_game(**options), MISS)._repr_html_())
    assert page.texts["visible"][-1].startswith(f"Reds to shoot, {expected_target} · ")


def test_the_setup_omits_a_call_that_the_rules_ignore():
    move = pb.Move(270, 20, call=(3, "bottom middle"))
    page = ParsedPage(make_walkthrough(make_game(), move)._repr_html_())
    assert "calls" not in page.texts["visible"][-1]


@pytest.mark.parametrize(("rules", "is_numbered"), [("arcade", False), ("standard", True)])
def test_both_images_draw_the_balls_of_the_rules(rules, is_numbered):
    page = ParsedPage(make_walkthrough(make_game(rules=rules))._repr_html_())
    for [svg] in page.images.values():
        labels = {text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")}
        assert ("9" in labels) == is_numbered


def test_the_cue_is_at_the_placed_cue_ball_and_has_the_angle_of_the_move():
    walkthrough = make_walkthrough(TABLE.without(0), pb.Move(30, 20, place=(200, 250)))
    [svg] = ParsedPage(walkthrough._repr_html_()).images["visible"]
    cue_group = ElementTree.fromstring(svg).find(".//*[@transform='rotate(330.00)']/..")
    assert cue_group.get("transform") == "translate({:.1f} {:.1f})".format(
        *to_image_point((200, 250))
    )


def test_a_worksheet_does_not_depend_on_the_answer_or_the_result(tmp_path):
    pot = make_walkthrough(make_game(), POT, "It drops.")
    foul = make_walkthrough(make_game(physics=pb.Physics(friction=0.5)), POT, "It stops short.")
    worksheet = save_text(pot, tmp_path, include_answers=False)
    assert worksheet == save_text(foul, tmp_path, include_answers=False)
    assert "1. What now?" in ParsedPage(worksheet).texts["visible"]
    assert save_text(pot, tmp_path) != save_text(foul, tmp_path)


@pytest.mark.parametrize(("include_answers", "expected_count"), [(True, 7), (False, 4)])
def test_text_stays_text(include_answers, expected_count, tmp_path):
    game = make_game()
    game.names = MARKUP, MARKUP
    step = pb.WalkthroughStep(f"{MARKUP}\nSecond line", game, MISS, MARKUP)
    html = save_text(pb.Walkthrough(MARKUP, [step]), tmp_path, include_answers=include_answers)
    page = ParsedPage(html)
    assert "".join(page.texts["visible"] + page.texts["folded"]).count(MARKUP) == expected_count
    assert "b" not in page.tags
    assert "<br>Second line" in html


@pytest.mark.parametrize("include_answers", [True, False])
def test_a_saved_file_is_self_contained(include_answers, tmp_path):
    html = save_text(make_walkthrough(), tmp_path, include_answers=include_answers)
    assert set(re.findall(r'(?:src|href)="(\w+)', html)) == {"data"}
    assert {"script", "link"}.isdisjoint(ParsedPage(html).tags)


def test_save_refuses_invalid_arguments_and_writes_nothing(tmp_path):
    walkthrough = make_walkthrough()
    with pytest.raises(pb.InvalidInputError, match=r"must end in \.html"):
        walkthrough.save(tmp_path / "lesson.ipynb")
    with pytest.raises(TypeError, match="include_answers must be True or False"):
        walkthrough.save(tmp_path / "page.html", include_answers="no")
    with pytest.raises(FileNotFoundError):
        walkthrough.save(tmp_path / "missing/page.html")
    assert list(tmp_path.iterdir()) == []
