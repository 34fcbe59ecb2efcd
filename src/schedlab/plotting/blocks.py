"""The blocks that a report stacks vertically: lines of text, gaps, table rows and charts."""

from collections.abc import Callable, Sequence
from itertools import accumulate, islice
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from schedlab.formatting.labels import format_run_labels
from schedlab.training.run import Run

from .curves import TITLES, draw_runs
from .fonts import list_font_families, measure_text
from .wrapping import sanitise_line, wrap_text

PAGE_WIDTH, PAGE_HEIGHT, MARGIN = 8.27, 11.69, 0.7
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN
POINTS_PER_INCH = 72
ASCENT = 0.76
GREY = "0.35"
CHART_HEIGHT, GUTTER = 1.5, 0.48
LEGEND_CHARACTERS = 110


class Block(NamedTuple):
    """`draw(figure, top)` puts the block `top` inches above the figure's lower edge."""

    height: float
    draw: Callable[[Figure, float], object]
    keep_with_next: bool = False
    text: str = ""


def draw_text(figure: Figure, x: float, top: float, text: str, size: float, **style: Any) -> None:
    """Draw `text` of `size` points and `style` on `figure`, at `x` and `top` in inches."""
    figure.text(
        x,
        top - ASCENT * size / POINTS_PER_INCH,  # the baseline, which all fonts share
        text,
        transform=figure.dpi_scale_trans,
        size=size,
        family=list_font_families(text),
        parse_math=False,  # a student's dollar signs stay text
        **style,
    )


def make_line(text: str, size: float = 9, keep_with_next: bool = False, **style: Any) -> Block:
    """Return a block of unwrapped `text` in `size` and `style`; see Block for `keep_with_next`."""

    def draw(figure: Figure, top: float) -> None:
        draw_text(figure, MARGIN, top, text, size, **style)

    return Block(size / 50, draw, keep_with_next, text)


def make_paragraph(text: str, max_lines: int | None = None, **options: Any) -> list[Block]:
    """Return `text` as at most `max_lines` blocks, each from `make_line` with `options`."""
    lines = wrap_text(text, TEXT_WIDTH * POINTS_PER_INCH / 9)
    return [make_line(line, **options) for line in islice(lines, max_lines)]


def make_gap(height: float = 0.12, keep_with_next: bool = False) -> Block:
    """Return an empty block of `height` inches; `keep_with_next` forbids a page break after it."""
    return Block(height, lambda figure, top: None, keep_with_next)


def make_heading(text: str) -> list[Block]:
    """Return the blocks of the one-line heading `text`."""
    return [make_gap(0.2, True), make_line(text, 12, True, weight="bold")]


def make_table(rows: Sequence[Sequence[str]]) -> list[Block]:
    """Return a block for each of `rows`, header first. All but the first column align right."""
    lines = [list(map(sanitise_line, cells)) for cells in rows]
    widths = [max(map(measure_text, column)) + 1 for column in zip(*lines)]
    edges = [MARGIN + TEXT_WIDTH * end / sum(widths) for end in accumulate(widths)]
    size = min(8.0, TEXT_WIDTH * POINTS_PER_INCH / sum(widths))

    def make_row(cells: Sequence[str]) -> Block:
        def draw(figure: Figure, top: float) -> None:
            color = GREY if cells is lines[0] else "black"
            draw_text(figure, MARGIN, top, cells[0], size, color=color)
            for cell, edge in zip(cells[1:], edges[1:]):
                draw_text(figure, edge, top, cell, size, ha="right", color=color)
            x, y = [MARGIN, MARGIN + TEXT_WIDTH], [top - 0.15] * 2
            figure.add_artist(Line2D(x, y, lw=0.4, color="0.8", transform=figure.dpi_scale_trans))

        return Block(0.2, draw, keep_with_next=cells is not lines[-1], text="".join(cells))

    return list(map(make_row, lines))


def make_charts(runs: Sequence[Run]) -> Block:
    """Return a block with the legend and the four charts of `runs`."""
    max_label_length = max(map(len, format_run_labels(runs).values())) + len(" (unstable)") + 5
    column_count = max(1, min(4, LEGEND_CHARACTERS // max_label_length))
    legend_height = 0.2 * (1 + (len(runs) - 1) // column_count)

    def draw(figure: Figure, top: float) -> None:
        bottom = top - legend_height - 0.3 - CHART_HEIGHT
        axes = [_add_axes(figure, column, bottom, title) for column, title in enumerate(TITLES)]
        draw_runs(axes, runs)
        figure.legend(
            *axes[2].get_legend_handles_labels(),
            loc="upper left",
            bbox_to_anchor=(MARGIN / PAGE_WIDTH, top / figure.get_figheight()),
            ncols=column_count,
            fontsize=8,
            frameon=False,
            handlelength=3,
            borderpad=0,
        )

    return Block(legend_height + CHART_HEIGHT + 0.8, draw, keep_with_next=True)


def _add_axes(figure: Figure, column: int, bottom: float, title: str) -> Axes:
    cell_width, page_height = TEXT_WIDTH / 4, figure.get_figheight()
    left = MARGIN + column * cell_width + 0.8 * GUTTER
    size = ((cell_width - GUTTER) / PAGE_WIDTH, CHART_HEIGHT / page_height)
    axes = figure.add_axes((left / PAGE_WIDTH, bottom / page_height, *size))
    axes.set_title(title, fontsize=8, loc="left")
    axes.set_xlabel("update", fontsize=7, labelpad=1)
    axes.tick_params(labelsize=7, length=2)
    axes.xaxis.set_major_locator(MaxNLocator(2))
    axes.yaxis.set_major_locator(MaxNLocator(4))
    axes.spines[["top", "right"]].set_visible(False)
    return axes
