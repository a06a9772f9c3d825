"""Player names as plot labels: abbreviation, and selection of fonts that have their characters."""

import contextlib
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from matplotlib import font_manager

WORD_PATTERN = re.compile(r"[^\W_]+")  # a run of letters and digits
STYLED_FONT_PATTERN = re.compile("bold|italic|light|serif", re.IGNORECASE)  # matches a font's path
DEFAULT_FONT_FAMILY = "DejaVu Sans"
# Matches the Last Resort families, which map every character to a placeholder box.
PLACEHOLDER_FAMILY_PATTERN = re.compile("Last")
WIDE_CHARACTER_CLASSES = "W", "F"  # the Unicode East Asian widths "wide" and "fullwidth"

PREFIX_LENGTH = 3  # characters kept before an ellipsis in the middle of a name
CONTEXT_LENGTH = 4  # characters kept before the first one that distinguishes a name


def measure_text_width(text: str) -> int:
    """Return the width of `text` in Latin characters. An East Asian wide character counts as 2."""
    return sum(
        2 if unicodedata.east_asian_width(character) in WIDE_CHARACTER_CLASSES else 1
        for character in text
    )


def shorten_names(names: Sequence[str], max_width: int) -> list[str]:
    """Abbreviate `names` to `max_width`, keeping the parts that distinguish them.

    If any name is too wide, the words common to many names are removed first, so that
    "05_search - Zoë" becomes "Zoë". Names that are still too wide are then truncated.
    """
    if max(map(measure_text_width, names)) <= max_width:
        return list(names)
    labels = _remove_common_words(names)
    return [_truncate_name(label, labels, max_width) for label in labels]


def _remove_common_words(names: Sequence[str]) -> list[str]:
    """Remove the words found in over a third of `names`, where the rest is non-empty and unique."""
    words_by_name = [WORD_PATTERN.findall(name) for name in names]
    word_counts = Counter(word for words in words_by_name for word in set(words))
    common_words = {word for word, count in word_counts.items() if count > max(1, len(names) / 3)}
    remainders = [
        " ".join(word for word in words if word not in common_words) for words in words_by_name
    ]
    labels = []
    for name, words, remainder in zip(names, words_by_name, remainders, strict=True):
        has_common_word = not common_words.isdisjoint(words)
        is_unique = remainders.count(remainder) == 1
        labels.append(remainder if remainder and has_common_word and is_unique else name)
    return labels


def _truncate_name(name: str, all_names: Sequence[str], max_width: int) -> str:
    """Truncate the end of `name`, and its middle too if that keeps it distinct from `all_names`."""
    if measure_text_width(name) <= max_width:
        return name
    common_length = max(
        (
            _measure_common_prefix(name, other_name)
            for other_name in all_names
            if other_name != name
        ),
        default=0,
    )
    if measure_text_width(name[:common_length]) > max_width - CONTEXT_LENGTH:
        name = f"{name[:PREFIX_LENGTH]}…{name[common_length - CONTEXT_LENGTH :]}"
    while measure_text_width(name) > max_width:
        name = f"{name[:-2]}…"
    return name


def _measure_common_prefix(text_a: str, text_b: str) -> int:
    """Return the number of leading characters that `text_a` and `text_b` have in common."""
    for index, (character_a, character_b) in enumerate(zip(text_a, text_b, strict=False)):
        if character_a != character_b:
            return index
    return min(len(text_a), len(text_b))


def select_fonts(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """Find installed fonts for the characters of `names`, and register them with matplotlib.

    Returns
    -------
    labels : list of str
        `names`, with "?" for each character that no installed font has.
    families : list of str
        The font families that the labels need, in fallback order.
    """
    families = [DEFAULT_FONT_FAMILY]
    missing = set("".join(names))
    missing -= _find_supported_characters(font_manager.findfont(DEFAULT_FONT_FAMILY), missing)
    font_paths = font_manager.findSystemFonts() if missing else []
    for font_path in sorted(font_paths, key=_get_font_sort_key):
        # matplotlib raises these errors for a font file that it cannot load.
        with contextlib.suppress(OSError, RuntimeError):
            family = font_manager.get_font(font_path).family_name
            supported = _find_supported_characters(font_path, missing)
            if supported and not PLACEHOLDER_FAMILY_PATTERN.search(family):
                font_manager.fontManager.addfont(font_path)
                families.append(family)
                missing -= supported
    replacements = {ord(character): "?" for character in missing}
    return [name.translate(replacements) for name in names], families


def _find_supported_characters(font_path: str, characters: set[str]) -> set[str]:
    font = font_manager.get_font(font_path)
    return {character for character in characters if font.get_char_index(ord(character))}


def _get_font_sort_key(font_path: str) -> tuple[bool, str]:
    """Return a key that sorts regular sans-serif fonts before styled ones, and then by path."""
    return STYLED_FONT_PATTERN.search(font_path) is not None, font_path
