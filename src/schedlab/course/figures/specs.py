"""The figures of the Network chapter as data: what each one trains, draws and asks."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from schedlab.optim.optimisers import OPTIMISERS
from schedlab.optim.schedules import DEFAULT_SCHEDULES
from schedlab.training.settings import METHOD_LABELS
from schedlab.validation import PEAK, NumberField

SWEEP_SEEDS = range(20)

View = Literal["losses", "sharpness", "peak-sweep", "range-test"]
Metric = Literal["surfaces", "dead_units", "sharpness"]

# The answers that a view's question offers. Those of "losses" are its runs.
VIEW_CHOICES: dict[View, dict[str, str]] = {
    "sharpness": {
        "below": "Well below the limit 2/rate",
        "edge": "Close to the limit 2/rate",
        "above": "Well above the limit 2/rate",
    },
    "peak-sweep": {"lower": "Lower", "same": "The same", "higher": "Higher"},
    "range-test": {
        "falls": "It falls until the end",
        "dips": "It falls, and then it rises",
        "stays": "It never falls clearly",
    },
}


class RunConfig(NamedTuple):
    """One run. Runs that share an `id` form a series, which is drawn in the style of the
    schedule or optimiser that `style`, or else `id`, names.
    """

    id: str
    label: str
    method: str
    settings: Mapping[str, Any]
    style: str = ""


class FigureSpec(NamedTuple):
    """`controls` has a field for each setting that the learner can change in every run.

    `view` selects the charts and how `question` is answered. `metrics` are computed at each check.
    A peak sweep asks where the best peak of series `compared[0]` lies against `compared[1]`.
    """

    id: str
    title: str
    question: str
    runs: Sequence[RunConfig]
    controls: Mapping[str, NumberField] = {}
    view: View = "losses"
    metrics: tuple[Metric, ...] = ()
    compared: tuple[str, ...] = ()

    @property
    def labels(self) -> dict[str, str]:
        return {run.id: run.label for run in self.runs}

    @property
    def choices(self) -> dict[str, str]:
        return VIEW_CHOICES.get(self.view, self.labels)

    @property
    def setup_progress(self) -> float:
        return 0.4 if self.view == "range-test" else 0.0  # the work that precedes the full runs


def _make_peak_control(default: float) -> dict[str, NumberField]:
    return {"peak": PEAK._replace(default=default, low=0.001, high=2, open_low=False)}


def _vary_schedule(*methods: str, **settings: Any) -> tuple[RunConfig, ...]:
    return tuple(RunConfig(method, METHOD_LABELS[method], method, settings) for method in methods)


def _vary_optimiser(*names: str) -> tuple[RunConfig, ...]:
    return tuple(
        RunConfig(name, OPTIMISERS[name].label, "warmup-cosine", {"optimiser": name})
        for name in names
    )


def _vary_peak(runs: Sequence[RunConfig], peaks: Sequence[float]) -> tuple[RunConfig, ...]:
    return tuple(
        run._replace(settings={**run.settings, "peak": peak}) for run in runs for peak in peaks
    )


_SPECS = (
    FigureSpec(
        "plans",
        "Four plans train a network",
        "All four plans have the same peak. Which one ends with the lowest development loss?",
        runs=_vary_schedule(*DEFAULT_SCHEDULES),
        controls=_make_peak_control(0.2),
        metrics=("surfaces",),
    ),
    FigureSpec(
        "warmup",
        "A high peak, with and without warmup",
        "One plan starts at the peak. The other takes 100 updates to reach it. Which ends lower?",
        runs=_vary_schedule("cosine", "warmup-cosine"),
        controls=_make_peak_control(0.4),
        metrics=("surfaces", "dead_units", "sharpness"),
    ),
    FigureSpec(
        "clipping",
        "A high peak, with and without clipping",
        "Neither run has warmup. One shortens any gradient longer than 1. Which ends lower?",
        runs=(
            RunConfig("unclipped", "No clipping", "cosine", {}, style="cosine"),
            RunConfig("clipped", "With clipping", "cosine", {"clip": 1}, style="step"),
        ),
        controls=_make_peak_control(0.6),
        metrics=("surfaces", "dead_units"),
    ),
    FigureSpec(
        "sharpness",
        "The limit moves",
        "The rate is constant, and each update uses every point. Where does the sharpness end?",
        runs=_vary_schedule("constant", batch_size=0),
        controls=_make_peak_control(0.1),
        view="sharpness",
        metrics=("sharpness",),
    ),
    FigureSpec(
        "noise",
        "Small batches, with and without decay",
        "Each update uses only 8 points, so its gradient is noisy. Which plan ends lower?",
        runs=_vary_schedule("constant", "cosine", batch_size=8, optimiser="adam"),
        controls=_make_peak_control(0.08),
        metrics=("surfaces",),
    ),
    FigureSpec(
        "low-peak",
        "A low peak, with and without decay",
        "Now the peak is far below the limit. Which plan ends lower?",
        runs=_vary_schedule("constant", "cosine"),
        controls=_make_peak_control(0.01),
        metrics=("surfaces",),
    ),
    FigureSpec(
        "optimisers",
        "The best peak for each optimiser",
        "Where is the best peak for Momentum, compared with the best peak for SGD?",
        runs=_vary_peak(
            _vary_optimiser("sgd", "momentum", "nesterov", "adam"),
            peaks=[0.005 * 2**k for k in range(9)],
        ),
        view="peak-sweep",
        compared=("momentum", "sgd"),
    ),
    FigureSpec(
        "batches",
        "The best peak for each batch size",
        "Where is the best peak for the smallest batch, compared with the largest batch?",
        runs=_vary_peak(
            [
                RunConfig(f"batch-{n}", f"Batch {n}", "warmup-cosine", {"batch_size": n}, style)
                for n, style in ((2, "sgd"), (8, "momentum"), (64, "nesterov"))
            ],
            peaks=(0.025, 0.035, 0.05, 0.07, 0.1, 0.14, 0.2, 0.28, 0.4, 0.56, 0.8),
        ),
        view="peak-sweep",
        compared=("batch-2", "batch-64"),
    ),
    FigureSpec(
        "range",
        "The range test",
        "In one short run of SGD, the rate rises from very low to very high. "
        "What does the training loss do?",
        runs=_vary_optimiser("sgd", "momentum", "adam"),
        view="range-test",
    ),
)
FIGURES = {spec.id: spec for spec in _SPECS}
