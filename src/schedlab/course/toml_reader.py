"""Parse TOML text, and validate the types of its values. Each error names its key."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from string import ascii_lowercase
from typing import Any

# Not tomllib: Python 3.15's reads TOML 1.1 and Pyodide's reads 1.0, but both must accept one file.
import tomli

from schedlab.validation import InputError, quote_value, validate_choice, validate_type

BACKSLASH_ADVICE = "To keep a backslash, put the text in single quotes, or double the backslash."
ESCAPE_LETTERS = dict(zip("\b\x1b\t\f\r\n", "betfrn"))
# The rest of a TeX command that starts with a TOML escape. After \n, only those that are not words.
TEX_COMMAND_TAIL = re.compile(
    r"""(?<=\\[betfr]) [a-z]+ | (?<=\\n)
    (?:abla|e[gq]?|orm|ot|otin|u|[lg]eq|ewline|ewcommand|exists|mid|onumber|otag|olimits)(?![a-z])""",
    re.VERBOSE,
)
# A parsed tab does not show whether it was typed or came from \theta. So each command's tail is
# masked with Unicode noncharacters during the parse, and is still recognisable in the result.
NONCHARACTERS = "".join(map(chr, range(0xFDD0, 0xFDD0 + 26)))
MASK = str.maketrans(ascii_lowercase, NONCHARACTERS)
UNMASK = str.maketrans(NONCHARACTERS, ascii_lowercase)
CORRUPTED_COMMAND = re.compile(f"([{''.join(ESCAPE_LETTERS)}])([{NONCHARACTERS}]+)")
CONTROL_CHARACTER = re.compile(r"(?![\t\n]|\r\n)[\x00-\x1f\x7f-\x9f]")


def parse_toml(text: str) -> dict[str, Any]:
    """Parse `text`; raise InputError for bad syntax, a control character or corrupted TeX."""
    try:
        document = tomli.loads(TEX_COMMAND_TAIL.sub(lambda tail: tail[0].translate(MASK), text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not valid TOML: {error}.{_get_advice(error)}") from None
    return {key: _unmask_strings(key, value) for key, value in document.items()}


def _get_advice(error: Exception) -> str:
    if re.search("Unescaped|hex value", str(error)):
        return f" {BACKSLASH_ADVICE}"
    character = (
        error.doc[error.pos : error.pos + 1] if isinstance(error, tomli.TOMLDecodeError) else ""
    )
    if character.isascii() or character.isalnum():
        return ""
    return (
        f" That character is U+{ord(character):04X} {unicodedata.name(character, '(unnamed)')}; "
        "outside quotes, type only plain spaces and straight quotes."
    )


def _unmask_strings(path: str, value: object) -> object:
    if isinstance(value, dict):
        return {key: _unmask_strings(f"{path}.{key}", item) for key, item in value.items()}
    if isinstance(value, list):
        return [_unmask_strings(f"{path}[{k}]", item) for k, item in enumerate(value, start=1)]
    if not isinstance(value, str):
        return value
    text = value.translate(UNMASK)
    if match := CORRUPTED_COMMAND.search(value):
        escape, tail = f"\\{ESCAPE_LETTERS[match[1]]}", match[2][:38].translate(UNMASK)
        cause = f"{path}: in {escape}{tail}, TOML reads {escape} as one control character"
    elif match := CONTROL_CHARACTER.search(text):
        context = quote_value(text[max(match.start() - 15, 0) : match.end() + 15])
        cause = f"{path} has the control character U+{ord(match[0]):04X}, in {context}"
    else:
        return text
    raise InputError(f"{cause}. {BACKSLASH_ADVICE}")


def validate_names(label: str, names: Iterable[str], allowed: Collection[str]) -> None:
    """Raise InputError, calling it a `label`, if any of `names` is not in `allowed`."""
    for name in names:
        validate_choice(label, name, allowed)


def validate_text(key: str, value: object) -> str:
    """Return `value` stripped; raise InputError naming `key` unless it is non-blank text."""
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{key} must be text in quotes, not {quote_value(value)}.")
    return value.strip()


def validate_list(key: str, value: object) -> list[object]:
    """Return `value`; raise InputError naming `key` unless it is a list."""
    return validate_type(key, value, list, "a list in square brackets")


def validate_texts(key: str, value: object) -> list[str]:
    """Return the stripped items of `value`; raise InputError naming `key` unless all are text."""
    return [validate_text(f"Each of {key}", item) for item in validate_list(key, value)]


def validate_table(key: str, value: object) -> dict[str, Any]:
    """Return `value`; raise InputError naming `key` unless it is a table."""
    return validate_type(key, value, dict, "a table of keys and values")
