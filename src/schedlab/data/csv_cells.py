"""Classify one CSV cell as a number, a date or a missing value."""

import re

from .dates import ISO_DATE

# Possessive, so that a very long run of digits cannot backtrack.
PLAIN_NUMBER = re.compile(r"[+-]?(?:[0-9]++[.,]?+[0-9]*+|[.,][0-9]++)(?:[eE][+-]?[0-9]++)?")
GROUPED_NUMBER = re.compile(
    r"[+-]?[1-9][0-9]{0,2}([.,' \u2019\u00a0\u2009\u202f])[0-9]{3}(?:\1[0-9]{3})*+"
    r"(?:(?!\1)[.,][0-9]++)?"
)
UNIT_SYMBOL = re.compile(r"[$€£¥₹%]")
# Such as 01/02/2024, 1.2.24, 5 Jan 2024 and Jan-24.
OTHER_DATE = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}\b|(\d{1,2}[-. ]{1,2})?"
    r"(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]{0,6}[-., ]{1,2}\d",
    re.IGNORECASE,
)
MISSING = {
    *("", "na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "nat", "null", "none", "nil"),
    *("missing", "\\n", "?", ".", "..", "...", "-", "--", "---", "–", "—"),
    *("#n/a", "#na", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
}


def split_unit(cell: str) -> tuple[str, str]:
    """Return `cell` without a leading or trailing currency or percent symbol, and that symbol."""
    text = cell.replace("\N{MINUS SIGN}", "-")
    before, *after = map(str.strip, UNIT_SYMBOL.split(text))
    if len(after) == 1 and (before in ("", "+", "-") or not after[0]):
        return before + after[0], UNIT_SYMBOL.findall(text)[0]
    return text, ""


def is_number(text: str) -> bool:
    """Return whether `text` is a number without a unit."""
    return bool(PLAIN_NUMBER.fullmatch(text) or GROUPED_NUMBER.fullmatch(text))


def is_value(cell: str) -> bool:
    """Return whether `cell` is a number or an ISO date."""
    return is_number(cell) or is_number(split_unit(cell)[0]) or bool(ISO_DATE.fullmatch(cell))


def resembles_value(cell: str) -> bool:
    """Return whether `cell` is a value, or is one in a form that is refused, such as `12 kg`."""
    is_digit_first = cell[:1].isdigit() and not cell.endswith(",")  # `1.5,` was split wrongly
    return is_digit_first or is_value(cell) or bool(OTHER_DATE.match(cell))
