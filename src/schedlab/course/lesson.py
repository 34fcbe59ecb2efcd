"""Render the lesson's Markdown as the static HTML of the page.

A chapter opens with `## its question`. `@beside SLOT [ANCHOR]` starts a row of sections beside
that figure, `@slot SLOT` places a control within the text, and `@closing` starts the summary.
`[[term]]` and `[[text|term]]` link to the glossary. In a course without a chapter,
`[text](#chapter)` becomes plain text, and `<!--chapter-->...<!--/chapter-->` is removed.
"""

import re
from pathlib import Path

from schedlab.formatting.markdown import render_trusted
from schedlab.validation import InputError

from .chapters import CHAPTERS, OPTIONAL_CHAPTERS


def render_lesson(directory: Path) -> dict[str, str]:
    """Return the HTML of the `menu`, `lesson` and `glossary`, from the Markdown in `directory`.

    Raises InputError for invalid TeX, or a term that the glossary lacks.
    """
    sources = {path.stem: path.read_text(encoding="utf-8") for path in directory.glob("*.md")}
    entries = {
        _get_anchor(entry.partition("\n")[0]): f"### {entry}"
        for entry in re.split(r"(?m)^### ", sources["glossary"])[1:]
    }

    def link_term(match: re.Match[str]) -> str:
        if (anchor := _get_anchor(match[2] or match[1])) not in entries:
            raise InputError(f"The glossary has no entry for {match[2] or match[1]!r}.")
        return f'<a class="term" href="#{anchor}">{match[1]}</a>'

    def expand(source: str) -> str:
        source = re.sub(r"\[\[([^|\]]+)(?:\|([^\]]+))?\]\]", link_term, source)
        return re.sub(r"(?m)^@slot (\S+)$", r'<div data-slot="\1"></div>', source)

    return {
        "menu": "".join(
            _mark_removable(chapter.id, f'<a href="#{chapter.id}">{chapter.title}</a>')
            for chapter in CHAPTERS
            if not chapter.appendix
        ),
        "lesson": "".join(_render_chapter(each.id, expand(sources[each.id])) for each in CHAPTERS),
        "glossary": "".join(
            f'<div id="{anchor}">{render_trusted(expand(entry))}</div>'
            for anchor, entry in entries.items()
        ),
    }


def _get_anchor(term: str) -> str:
    return "term-" + re.sub(r"\W+", "-", term.lower())


def _mark_removable(chapter_id: str, html: str) -> str:
    """`schedlab site` removes the marked region from a course that omits the chapter."""
    is_optional = chapter_id in OPTIONAL_CHAPTERS
    return f"<!--{chapter_id}-->{html}<!--/{chapter_id}-->" if is_optional else html


def _render_chapter(chapter_id: str, source: str) -> str:
    def link_chapter(match: re.Match[str]) -> str:
        text, target = match.groups()
        if target == chapter_id or target not in (chapter.id for chapter in CHAPTERS):
            return match[0]
        start, end = (_mark_removable(target, tag) for tag in (f'<a href="#{target}">', "</a>"))
        # Markdown would parse a line that starts with a comment as an HTML block.
        return f"<span>{start}{text}{end}</span>"

    source = re.sub(r"\[([^\[\]]+)\]\(#([a-z-]+)\)", link_chapter, source)
    body, _, closing = source.partition("\n@closing\n")
    opening, first_row, *rows = re.split(r"(?m)^@beside ", body)
    # The header is inside the first row, so that its figure starts at the top of the window.
    html = _render_row(first_row, f'<header class="opening">{render_trusted(opening)}</header>')
    html += "".join(map(_render_row, rows))
    if closing:
        html += f'<div class="closing"><div class="prose">{render_trusted(closing)}</div></div>'
    classes = "chapter current" if chapter_id == CHAPTERS[0].id else "chapter"
    return _mark_removable(
        chapter_id, f'<section class="{classes}" id="{chapter_id}">{html}</section>'
    )


def _render_row(source: str, header: str = "") -> str:
    directive, _, body = source.partition("\n")
    slot, row_id = directive.split()[0], directive.split()[-1]
    lead, *sections = re.split(r"(?m)^(?=### )", body.strip())
    first = header + render_trusted(lead + "".join(sections[:1]))
    rest = "".join(f'<div class="prose">{render_trusted(each)}</div>' for each in sections[1:])
    # The figure follows the first section, which is its position on a narrow screen.
    figure = f'<div class="figure" data-slot="{slot}"></div>'
    return f'<div class="row" id="{row_id}"><div class="prose">{first}</div>{figure}{rest}</div>'
