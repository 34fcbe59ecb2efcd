"""TeX to MathML, for the lesson and for tasks.

latex2mathml accepts almost anything and draws what it does not know wrongly, so the source is
checked before it and the tree after it.
"""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml import commands
from latex2mathml.converter import convert_to_element

from schedlab.validation import InputError

from .mathml import convert_to_core, serialise_mathml

# amsmath's environments, by the closest one that latex2mathml has.
_ENVIRONMENT_ALIASES = {
    "aligned": "align*",
    "dcases": "cases",
    **dict.fromkeys(("equation", "gather", "multline"), "displaylines"),
    **dict.fromkeys(("equation*", "gather*", "multline*", "gathered"), "displaylines"),
}
_TOKEN = re.compile(
    r"\\(?P<boundary>begin|end)\s*\{(?P<environment>[^{}]*)\}"
    r"|(?P<row_end>\\\\)(?:\[[-\d. ]+[a-z]{2}\])?|\\[a-zA-Z]+|\\.|%.*\n?|[{}]"
)
_CHILD_COUNTS = {
    **dict.fromkeys(("mfrac", "mroot", "msub", "msup", "munder", "mover"), 2),
    **dict.fromkeys(("msubsup", "munderover"), 3),
}
# latex2mathml takes any other name that starts with \math for a font, and ignores it.
_KNOWN_MATH_COMMANDS = {*commands.LOCAL_FONTS, *commands.MATH_NON_FONT_COMMANDS}
_MAX_QUOTED_LENGTH = 80


def render_tex(tex: str, display: bool) -> str:
    """Return `tex` as MathML, a block if `display`. Raise InputError if it cannot be drawn."""
    try:
        root = _parse_tex(_normalise_source(tex), display)
        for element in root.iter():
            _validate_element(element)
    except InputError as error:
        raise create_tex_error(tex, str(error)) from None
    convert_to_core(root)
    return serialise_mathml(root)


def create_tex_error(tex: str, cause: str) -> InputError:
    """Return an error with `cause` that quotes `tex` as typed, where repr would escape it."""
    source = " ".join(tex.split())
    if len(source) > _MAX_QUOTED_LENGTH:
        source = f"{source[:_MAX_QUOTED_LENGTH]}..."
    return InputError(f'Cannot draw the TeX "{source}": {cause}.')


def _normalise_source(tex: str) -> str:
    """Check the nesting, and rewrite standard LaTeX that latex2mathml lacks."""
    open_groups: list[str] = []  # "{", or the name of an environment
    has_bare_rows = False

    def rewrite_token(match: re.Match[str]) -> str:
        nonlocal has_bare_rows
        token, environment = match[0], match["environment"]
        if token == "{" or match["boundary"] == "begin":
            open_groups.append(environment or "{")
        elif token == "}" or match["boundary"] == "end":
            if not open_groups or open_groups.pop() != (environment or "{"):
                raise InputError(f"{token} has no matching start")
        elif token.startswith("%"):
            if not token.endswith("\n"):
                raise InputError(r"% starts a comment; write \% for a percent sign")
            return " "
        elif match["row_end"]:
            has_bare_rows |= not open_groups
            return "\\\\ "
        if match["boundary"]:
            name = _ENVIRONMENT_ALIASES.get(environment, environment)
            if f"\\{name}" not in commands.MATRICES:
                raise InputError(f"the environment {environment} is not supported")
            return f"\\{match['boundary']}{{{name}}}"
        if token.startswith(r"\math") and token not in _KNOWN_MATH_COMMANDS:
            raise InputError(f"the command {token} is not known")
        return r"\operatorname{arg}" if token == r"\arg" else token

    source = _TOKEN.sub(rewrite_token, tex).strip()
    if open_groups:
        start = "{" if open_groups[-1] == "{" else f"\\begin{{{open_groups[-1]}}}"
        raise InputError(f"{start} is not closed")
    source = source.replace(r"\mathrm{", r"\mathrm{ ")  # or a single letter stays italic
    return f"\\begin{{displaylines}}{source}\\end{{displaylines}}" if has_bare_rows else source


def _parse_tex(source: str, display: bool) -> Element:
    try:
        return convert_to_element(source, display="block" if display else "inline")
    except Exception:  # the library's errors share no base class
        raise InputError("it is incomplete or malformed") from None


def _validate_element(element: Element) -> None:
    """Also decodes the text, which latex2mathml leaves with character references."""
    text = element.text or ""
    if command := re.search(r"\\[a-zA-Z]+|^\\$", text):
        location = r" inside \text" if element.tag == "mtext" else ""
        raise InputError(f"the command {command[0]} is not known{location}")
    if element.tag == "mtext" and re.search(r"(?<!\\)\$", text):
        raise InputError(r"$ is not supported inside \text")
    if element.tag == "mi" and text == "&":
        raise InputError(r"& is outside an environment such as aligned; write \& for an ampersand")
    if element.get("linebreak"):
        raise InputError(r"\\ is not supported inside braces")
    if len(element) != _CHILD_COUNTS.get(element.tag, len(element)):
        raise InputError("an argument is missing, or needs braces")
    element.text = html.unescape(re.sub(r"\\(?=[%&#_$])", "", text))
