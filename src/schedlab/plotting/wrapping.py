"""Wrap text by its drawn width."""

import unicodedata
from collections.abc import Iterator

from .fonts import find_glyph, measure_text

ZERO_WIDTH_JOINER = "\u200d"
JOINERS = ("\u200c", ZERO_WIDTH_JOINER)  # invisible, but part of Persian, Indic and emoji spelling
INVALID_IN_XML = ("\ufffe", "\uffff")


def sanitise_line(text: str) -> str:
    """Return `text` without characters that could control a viewer or invalidate the file."""
    return "".join(map(_sanitise_character, text))


def _sanitise_character(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] == "Z" or category in ("Cc", "Cs") or character in INVALID_IN_XML:
        return " "
    return "" if category == "Cf" and character not in JOINERS else character


def wrap_text(text: str, max_width: float) -> Iterator[str]:
    """Yield `text` in lines of at most `max_width` ems, each with its source line's indentation."""
    max_indent = int(max_width / 2 / measure_text(" "))
    for source_line in text.expandtabs(4).split("\n"):
        line = sanitise_line(source_line).rstrip()
        content = line.lstrip()
        indent = " " * min(len(line) - len(content), max_indent)
        start, width = 0, max_width - measure_text(indent)
        while (end := _find_line_end(content, start, width)) < len(content):
            yield indent + content[start:end].rstrip()
            start = end
        yield indent + content[start:]


def _find_line_end(text: str, start: int, width: float) -> int:
    for end in range(start, len(text)):
        width -= find_glyph(text[end]).width
        if width < 0 and end > start and text[end] != " ":
            break
    else:
        return len(text)
    for is_boundary in (_is_word_boundary, _is_letter_boundary):
        for index in range(end, start, -1):
            if is_boundary(text[index - 1], text[index]):
                return index
    return end


def _is_letter_boundary(before: str, after: str) -> bool:
    is_combining = unicodedata.category(after)[0] == "M"
    return not is_combining and after != " " and ZERO_WIDTH_JOINER not in (before, after)


def _is_word_boundary(before: str, after: str) -> bool:
    """Chinese and Japanese have no spaces, and break anywhere but inside punctuation."""
    is_wide = any(unicodedata.east_asian_width(each) in ("W", "F") for each in (before, after))
    is_opening = unicodedata.category(before) in ("Ps", "Pi")
    is_closing = unicodedata.category(after) in ("Pe", "Pf", "Po")
    can_break = before == " " or (is_wide and not is_opening and not is_closing)
    return can_break and _is_letter_boundary(before, after)
