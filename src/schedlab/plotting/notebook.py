"""A comparison's charts for a notebook, in the user's matplotlib style."""

from collections.abc import Sequence

from matplotlib import pyplot
from matplotlib.figure import Figure

from schedlab.formatting.summaries import format_shared_settings
from schedlab.training.run import Run
from schedlab.validation import InputError

from .curves import TITLES, draw_runs


def plot_comparisons(comparisons: Sequence[Sequence[Run]]) -> Figure:
    """Return a figure with a row of charts for each of `comparisons`; raise InputError if none."""
    if not comparisons:
        raise InputError("There are no runs to plot.")
    figure = pyplot.figure(figsize=(15, 3.6 * len(comparisons)), layout="constrained")
    for row, runs in zip(figure.subfigures(len(comparisons), squeeze=False).flat, comparisons):
        charts = row.subplots(1, len(TITLES))
        for axes, title in zip(charts, TITLES):
            axes.set(title=title, xlabel="update")
        draw_runs(charts, runs)
        row.suptitle(format_shared_settings(runs), parse_math=False)
        curves, names = charts[2].get_legend_handles_labels()
        charts[-1].legend(curves, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    if "inline" in pyplot.get_backend():
        pyplot.close(figure)  # a notebook shows what is returned, and would show it twice
    return figure
