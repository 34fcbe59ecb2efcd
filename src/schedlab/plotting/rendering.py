"""Lay blocks out on A4 pages or on one long page, and encode them as a file."""

import io
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib import style
from matplotlib.figure import Figure
lazy from matplotlib.backends.backend_pdf import PdfPages

from .blocks import MARGIN, PAGE_HEIGHT, PAGE_WIDTH, Block, draw_text, make_gap, make_paragraph
from .fonts import find_glyph, list_font_families

MAX_PIXELS = 30_000
MAX_NAMED_CHARACTERS = 3
NOTICE_COLOUR = "#a32000"


class RenderedReport(NamedTuple):
    """`notice` names characters that the file cannot show. It also heads the first page."""

    content: bytes
    notice: str | None


def render_blocks(blocks: Sequence[Block], file_format: str) -> RenderedReport:
    """Return `blocks` as a paged PDF, or one long PNG or SVG, according to `file_format`."""
    characters = "".join({*block.text for block in blocks})
    notice = None if file_format == "svg" else _format_missing_glyphs(characters)
    if notice:
        blocks = [*make_paragraph(notice, color=NOTICE_COLOUR), make_gap(), *blocks]
    settings: dict[Any, Any] = {
        "svg.fonttype": "none",  # text stays searchable
        # Type 42 holds only TrueType outlines, which a fallback font may not have.
        "pdf.fonttype": 3 if len(list_font_families(characters)) > 1 else 42,
        "text.hinting": "no_hinting",  # hinting would make lines wider than they were measured
    }
    buffer = io.BytesIO()
    with style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # `notice` covers these
        if file_format == "pdf":
            _write_pdf(_paginate(blocks), buffer)
        else:
            height = 2 * MARGIN + sum(block.height for block in blocks)
            dpi = min(150, MAX_PIXELS / height)
            _draw_page(blocks, height).savefig(buffer, format=file_format, dpi=dpi)
    content = buffer.getvalue()
    if file_format == "svg":  # viewers would otherwise collapse indentation
        content = content.replace(b"<text ", b'<text xml:space="preserve" ')
    return RenderedReport(content, notice)


def _format_missing_glyphs(characters: str) -> str | None:
    missing = [f"U+{ord(each):04X}" for each in sorted(characters) if not find_glyph(each).family]
    if not missing:
        return None
    suffix = f" and {count} more" if (count := len(missing[MAX_NAMED_CHARACTERS:])) else ""
    return (
        f"No installed font can draw some characters ({', '.join(missing[:MAX_NAMED_CHARACTERS])}"
        f"{suffix}), so boxes stand for them. An .svg report keeps the text for a browser to draw."
    )


def _write_pdf(pages: list[list[Block]], buffer: io.BytesIO) -> None:
    with PdfPages(buffer) as pdf:
        for number, page in enumerate(pages, start=1):
            figure = _draw_page(page, PAGE_HEIGHT)
            draw_text(figure, PAGE_WIDTH / 2, 0.5, f"{number} / {len(pages)}", 8, ha="center")
            pdf.savefig(figure)


def _draw_page(blocks: Sequence[Block], height: float) -> Figure:
    figure, top = Figure(figsize=(PAGE_WIDTH, height)), height - MARGIN
    for block in blocks:
        block.draw(figure, top)
        top -= block.height
    return figure


def _paginate(blocks: Sequence[Block]) -> list[list[Block]]:
    max_height = PAGE_HEIGHT - 2 * MARGIN
    pages: list[list[Block]] = [[]]
    group: list[Block] = []
    for block in blocks:
        group.append(block)
        if block.keep_with_next and sum(each.height for each in group) < 0.6 * max_height:
            continue
        if sum(each.height for each in pages[-1] + group) > max_height:
            pages.append([])
        pages[-1] += group
        group = []
    pages[-1] += group
    return pages
