"""The data that the scoreboard, the status line and the banner display."""

from enum import Enum, auto
from typing import NamedTuple

from ...game import Names, Position
from ...rules import Rules


class ScoreHeading(NamedTuple):
    """The scoreboard's content in a match."""

    position: Position
    rules: Rules
    names: Names


class TitleHeading(NamedTuple):
    """The scoreboard's content in practice or a drill."""

    title: str
    subtitle: str
    attempt_count_text: str = ""


class QuestionHeading(NamedTuple):
    """The scoreboard's content in a walkthrough."""

    question: str
    caption: str


class BannerKind(Enum):
    """The event that a banner announces. Only a success stays on display."""

    SUCCESS = auto()  # A rack is won, or a drill is passed.
    FOUL = auto()
    TURN_CHANGE = auto()


class Banner(NamedTuple):
    """An announcement that overlays the scoreboard."""

    headline: str
    detail: str
    kind: BannerKind = BannerKind.SUCCESS


class Status(NamedTuple):
    """A description of play so far, in which `sentence` describes the last shot."""

    heading: ScoreHeading | TitleHeading | QuestionHeading
    sentence: str = ""
    banner: Banner | None = None
