"""A list of runs with text, HTML and matplotlib representations."""

import html
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from schedlab.formatting.summaries import format_rankings, format_shared_settings
from schedlab.formatting.tables import format_comparison_cells, format_comparison_lines
from schedlab.history.deserialise import deserialise_runs
from schedlab.history.records import History
from schedlab.training.run import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Comparison(list[Run]):
    """Runs that print as a table. `pandas.DataFrame` makes one row of each."""

    def _group_runs(self) -> list[list[Run]]:
        return [list(runs) for _, runs in groupby(self, lambda run: run.comparison_key or id(run))]

    def __repr__(self) -> str:
        return "\n\n".join(map(_format_text, self._group_runs())) or "[]"

    def _repr_html_(self) -> str:
        return "".join(map(_format_html, self._group_runs()))

    def plot(self) -> Figure:
        """Return a matplotlib figure of the rates and both losses."""
        from schedlab.plotting.notebook import plot_comparisons  # matplotlib is slow to import

        return plot_comparisons(self._group_runs())


class LoadedComparison(Comparison):
    """The runs of `history`, with its `student` and `budget` records."""

    def __init__(self, history: History) -> None:
        super().__init__(deserialise_runs(history))
        self.history = history
        self.student, self.budget = history["student"], history["budget"]


def _format_text(runs: Sequence[Run]) -> str:
    lines = [format_shared_settings(runs), *format_comparison_lines(runs), *format_rankings(runs)]
    return "\n".join(lines)


def _format_html(runs: Sequence[Run]) -> str:
    def format_row(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

    header, *rows = format_comparison_cells(runs)
    return (
        f"<table><caption>{html.escape(format_shared_settings(runs))}</caption>"
        f"<thead>{format_row('th', header)}</thead>"
        f"<tbody>{''.join(format_row('td', row) for row in rows)}</tbody></table>"
        f"<p>{html.escape(' '.join(format_rankings(runs)))}</p>"
    )
