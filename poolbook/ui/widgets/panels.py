"""The content of the output widgets: table image, scoreboard, banner, status line and keys."""

from functools import cache, lru_cache
from html import escape

from ...physics import Model
from ...rendering import svg
from ...table import GROUPS
from ..state.control_specs import ControlName, ControlSpec, ControlSpecs
from ..state.state import TableState
from ..state.status import Banner, BannerKind, QuestionHeading, ScoreHeading, TitleHeading
from ..state.tasks import Mode

ICON_SIZE = 46  # px; the width and height of a ball icon on the scoreboard
ICON_BALL_CENTER = 22  # px from the icon's top and left edges, which leaves space for the shadow
BANNER_CLASSES = {
    BannerKind.SUCCESS: "pb-success",
    BannerKind.FOUL: "pb-foul",
    BannerKind.TURN_CHANGE: "pb-turn-change",
}
# The bindings of static/keyboard.js and static/pointer.js, as the menu lists them.
KEY_EFFECTS = {
    "Point, ← →": "Aim",
    "Pull back, W S": "Power",
    "Click, Space": "Shoot",
    "Right-click": "Hold the aim",
    "Shift": "Finer steps",
    "I J K L, O": "Spin, and none",
    "Enter": "Pick up the cue ball, put it down, or skip",
    "C, X": "Call a pocket, or a safety",
    "R": "Retry",
    "B, Delete": "Take the next ball, and remove it",
    "F": "Full screen",
}


def render_panels(state: TableState) -> ControlSpecs:
    """Return the spec of each output widget for `state`."""
    banner = state.status.banner
    match heading := state.status.heading:
        case ScoreHeading():
            heading_html = _render_score(heading)
        case TitleHeading():
            heading_html = _render_title(heading)
        case QuestionHeading():
            heading_html = _render_question(heading)
    banner_html = _render_banner(banner) if banner and state.mode is not Mode.PLAYBACK else ""
    return {
        ControlName.TABLE_IMAGE: ControlSpec(value=_render_table_image(state.position.physics)),
        ControlName.SCOREBOARD: ControlSpec(value=heading_html),
        ControlName.BANNER: ControlSpec(value=banner_html),
        ControlName.STATUS: ControlSpec(value=_render_status(state)),
        ControlName.KEYS: ControlSpec(value=_render_key_list()),
    }


@lru_cache(maxsize=4)
def _render_table_image(physics: Model) -> bytes:
    content = svg.render_empty_table(physics)
    return svg.wrap_svg(content, svg.IMAGE_WIDTH, svg.IMAGE_HEIGHT).encode()


@lru_cache
def _render_ball_icon(ball: int, numbered: bool) -> str:
    transform = f"translate({ICON_BALL_CENTER} {ICON_BALL_CENTER})"
    content = f'<g transform="{transform}">{svg.render_ball(ball, numbered)}</g>'
    # The gradient ids of an inline SVG would collide with those of another table, so use <img>.
    return f'<img alt="" src="{svg.to_data_url(svg.wrap_svg(content, ICON_SIZE, ICON_SIZE))}">'


def _render_score(heading: ScoreHeading) -> str:
    racks = '<div class="pb-racks" title="Racks won">{} – {}</div>'.format(*heading.position.score)
    left_player = _render_player(heading, 0)
    right_player = _render_player(heading, 1)
    return f'<div class="pb-score">{left_player}{racks}{right_player}</div>'


def _render_player(heading: ScoreHeading, player: int) -> str:
    """Return the HTML for the name, group and pocketed balls of `player`."""
    position, rules, names = heading
    label = "open table"
    icons = ""
    if group := position.groups[player]:
        pocketed_balls = sorted(GROUPS[group].difference(position.table))
        remaining_count = len(GROUPS[group]) - len(pocketed_balls)
        label = f"{rules.get_group_noun(group)}s, {len(pocketed_balls)} down"
        icons = "".join(_render_ball_icon(ball, rules.numbered) for ball in pocketed_balls)
        icons += "<span></span>" * remaining_count
    css_classes = "pb-player"
    name = escape(names[player])
    highlighted_player = position.player if position.winner is None else position.winner
    if player == highlighted_player:
        css_classes += " pb-turn"
        name = f"▸ {name}"
    return (
        f'<div class="{css_classes}"><b>{name}</b><span>{label}</span>'
        f'<div class="pb-tray">{icons}</div></div>'
    )


def _render_title(heading: TitleHeading) -> str:
    content = (
        f"<b>{escape(heading.title)}</b><span>{escape(heading.subtitle)}</span>"
        f"<i>{escape(heading.attempt_count_text)}</i>"
    )
    return f'<div class="pb-score"><div class="pb-player pb-turn pb-alone">{content}</div></div>'


def _render_question(heading: QuestionHeading) -> str:
    content = f"<small>{escape(heading.caption)}</small><b>{escape(heading.question)}</b>"
    return f'<div class="pb-question">{content}</div>'


def _render_banner(banner: Banner) -> str:
    content = f"{escape(banner.headline)}<small>{escape(banner.detail)}</small>"
    return f'<p class="{BANNER_CLASSES[banner.kind]}">{content}</p>'


def _render_status(state: TableState) -> str:
    """Return the status line: any notices, then the last shot's sentence, then the prompt."""
    response = state.feedback_message or state.aiming_error_message
    notices = *state.match.file_messages, state.match.save_error_message, response
    notice = " ".join(filter(None, notices))
    # The last shot is no longer relevant during the next one, or once the player has asked for
    # advice or has received a response.
    is_sentence_outdated = (
        state.mode is Mode.PLAYBACK or state.advice_text or state.feedback_message
    )
    sentence = "" if is_sentence_outdated else state.status.sentence
    return (
        f'<div class="pb-status-text"><span class="pb-notice">{escape(notice)}</span> '
        f'<span class="pb-sentence">{escape(sentence)}</span> '
        f'<span class="pb-prompt">{escape(state.prompt)}</span></div>'
    )


@cache
def _render_key_list() -> str:
    rows = "".join(f"<dt>{keys}</dt><dd>{effect}</dd>" for keys, effect in KEY_EFFECTS.items())
    return f"<details><summary>Mouse and keys</summary><dl>{rows}</dl></details>"
