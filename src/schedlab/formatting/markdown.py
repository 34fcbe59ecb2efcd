"""Markdown and TeX to HTML. Unless it is trusted, the result runs nothing and fetches nothing."""

import html
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


def render_block(text: str, plain: bool = False) -> str:
    """Return `text` as block HTML, only escaped if `plain`. Raise InputError for invalid TeX."""
    return f"<p>{html.escape(text)}</p>" if plain else str(_get_parser().render(text)).strip()


def render_inline(text: str) -> str:
    """Return `text` as inline HTML. Raise InputError for invalid TeX."""
    return str(_get_parser().renderInline(text))


def render_trusted(text: str) -> str:
    """Return `text` as HTML, keeping its own tags. Raise InputError for invalid TeX."""
    return str(_get_parser(is_trusted=True).render(text))


@cache
def _get_parser(is_trusted: bool = False) -> MarkdownIt:
    # A course whose tasks are all plain text needs none of these libraries.
    from markdown_it import MarkdownIt

    from .math_delimiters import add_math_rules

    parser = MarkdownIt("commonmark", {"html": is_trusted, "typographer": is_trusted})
    parser.enable(["table", "replacements", "smartquotes"]).disable("image")
    return parser.use(add_math_rules)
