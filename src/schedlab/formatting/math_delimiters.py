"""A markdown-it plugin for TeX between $ $, $$ $$, \\( \\) or \\[ \\], or in a bare environment."""

import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from .tex import create_tex_error, render_tex

_DISPLAY_MATH = re.compile(
    r"""\$\$ (?P<dollars> (?:\\.|[^\\])+? ) \$\$
    | \\\[ (?P<brackets> (?:\\.|[^\\])+? ) \\\]
    | (?P<environment> \\begin\{(?P<name>[^{}]+)\} .*? \\end\{(?P=name)\} )""",
    re.VERBOSE | re.DOTALL,
)
_INLINE_MATH = re.compile(
    r"\$(?P<dollars>(?:\\.|[^\\$])+)\$|\\\((?P<parentheses>(?:\\.|[^\\])+?)\\\)", re.DOTALL
)
_UNCLOSED_MATH = re.compile(r"(?:\$\$?\s*|\\[(\[][^\n]*?)\\[a-zA-Z]|\\begin\{")
_TEX_SYNTAX = re.compile(r"\\[a-zA-Z]|[\^_={]")


def add_math_rules(parser: MarkdownIt) -> None:
    """Make `parser` render TeX as MathML."""
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("fence", "math", _parse_block, {"alt": interrupts})
    parser.inline.ruler.before("escape", "math", _parse_inline)
    parser.add_render_rule("math", _render_token)


def _render_token(renderer: object, tokens: Any, index: int, options: object, env: object) -> str:
    match = tokens[index].meta["match"]
    return render_tex(next(filter(None, match.groups())), display=match.re is _DISPLAY_MATH)


def _parse_block(state: StateBlock, start_line: int, end_line: int, silent: bool) -> bool:
    """Display math on lines of its own, where a line that starts with `-` is not a list item."""
    start = state.bMarks[start_line] + state.tShift[start_line]
    if state.is_code_block(start_line) or not state.src.startswith(("$$", "\\[", "\\begin"), start):
        return False
    source = state.getLines(start_line, end_line, state.blkIndent, False).lstrip()
    match = _DISPLAY_MATH.match(source)
    if not match or source[match.end() :].partition("\n")[0].strip():
        return False
    if not silent:
        state.push("math", "math", 0).meta["match"] = match
        state.line = start_line + match[0].count("\n") + 1
    return True


def _parse_inline(state: StateInline, silent: bool) -> bool:
    arguments = (state.src, state.pos, state.posMax)
    match = _DISPLAY_MATH.match(*arguments) or _INLINE_MATH.match(*arguments)
    if not match:
        if _UNCLOSED_MATH.match(*arguments):
            raise create_tex_error(state.src[state.pos :], "its closing delimiter is missing")
        return False
    if match.re is _INLINE_MATH and match["dollars"] and not _is_dollar_math(match):
        return False
    if not silent:
        state.push("math", "math", 0).meta["match"] = match
    state.pos = match.end()
    return True


def _is_dollar_math(match: re.Match[str]) -> bool:
    """Tell `$x$` and `$ x $` from prices, such as `$5 and $10` or `5 $ and 10 $`."""
    tex = match["dollars"]
    before, after = match.string[: match.start()], match.string[match.end() :]
    has_leading_space, has_trailing_space = tex[0].isspace(), tex[-1].isspace()
    if not (has_leading_space or has_trailing_space):
        return "\\" in tex or not (before[-1:].isdigit() or after[:1].isdigit())
    starts_with_amount, ends_with_amount = re.match(r" ?\d", tex), re.search(r"\d ?$", tex)
    if "\\" not in tex and (
        (starts_with_amount and re.match(r" ?\d", after))
        or (ends_with_amount and re.search(r"\d ?$", before))
    ):
        return False
    if tex[0].isdigit() and re.match(r"[^\s.,;:?!)]", after):  # a price, then a formula starts
        return False
    if _TEX_SYNTAX.search(tex) or re.fullmatch(r"\s*[a-zA-Z]\s*", tex):
        return True
    is_prose = re.search(r"[^\W\d]{3}", tex) or tex.isspace()
    return has_leading_space and has_trailing_space and not is_prose
