"""A comparison's curves: rates, both losses on one fixed scale, and the second again zoomed."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes

from schedlab.formatting.labels import format_run_labels
from schedlab.formatting.series_styles import SERIES_STYLES
from schedlab.training.run import Run

TITLES = ("Rate (faint: not reached)", "Training loss", "Development loss", "Development, zoomed")
COLOURS = {  # the page's light theme
    **{"blue": "#3779d0", "orange": "#d9660b", "green": "#05684b", "purple": "#a8349b"},
    **{"teal": "#08809a", "gold": "#b07f00", "red": "#d1303d", "olive": "#667a14"},
    **{"brown": "#8a5532", "slate": "#768294", "ink": "#1c2128"},
}
MARKERS = {"circle": "o", "square": "s", "diamond": "D", "wedge": "v", "cross": "P"}
POINTS_PER_PIXEL = 0.5  # these charts are about half the size of the page's
MAX_MARKERS = 50


def _get_line_styles(runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    """Each method has its own style, but runs that repeat a method take the styles in order."""
    methods = [run.settings.method for run in runs]
    is_unique = len(SERIES_STYLES.keys() & methods) == len(runs)
    for name in methods if is_unique else cycle(SERIES_STYLES):
        style = SERIES_STYLES[name]
        yield {
            "color": COLOURS[style.colour],
            "dashes": [length / style.width for length in style.dash],  # in line widths
            "marker": MARKERS[style.shape],
            "linewidth": POINTS_PER_PIXEL * style.width,
            "markersize": 2,
        }


def draw_runs(charts: Sequence[Axes], runs: Sequence[Run]) -> None:
    """Draw `runs` on the four `charts` that TITLES names."""
    rate, train, dev, zoom = charts
    dataset, names = runs[0].dataset, format_run_labels(runs)
    for run, style in zip(runs, _get_line_styles(runs)):
        _plot_rates(rate, run, {**style, "marker": ""})
        # A dollar sign in a function's name must not start a formula.
        label = names[run.id].replace("$", r"\$").lstrip("_")
        style = {**style, "label": label + (" (unstable)" if run.unstable else "")}
        _plot_losses(train, run, "train_loss", dataset.loss_ceiling, style)
        _plot_losses(dev, run, "dev_loss", dataset.loss_ceiling, style)
        _plot_losses(zoom, run, "dev_loss", dataset.zoom_ceiling, style)
    rate.set_ylim(bottom=0)
    for axes in charts:
        axes.set_xlim(0, max(run.settings.allowance for run in runs))


def _plot_rates(axes: Axes, run: Run, style: dict[str, Any]) -> None:
    axes.plot(range(1, run.updates + 1), run.rates, **style)
    unused_rates = (run.settings.planned_rates or ())[run.updates :]
    axes.plot(
        [run.updates + k + 1 for k in range(len(unused_rates))], unused_rates, alpha=0.25, **style
    )


def _plot_losses(axes: Axes, run: Run, name: str, ceiling: float, style: dict[str, Any]) -> None:
    """A triangle on the top edge stands for a loss above the ceiling."""
    updates = [check.update for check in run.checks]
    losses = [getattr(check, name) for check in run.checks]
    stride = 1 + len(updates) // MAX_MARKERS
    clipped = [min(loss, 1000 * ceiling) for loss in losses]
    axes.plot(updates, clipped, markevery=stride, **style)
    above = [update for update, loss in zip(updates, losses) if loss > ceiling][::stride]
    if above:
        axes.plot(above, [ceiling] * len(above), "^", color=style["color"], ms=3, clip_on=False)
    axes.set_ylim(0, ceiling)
