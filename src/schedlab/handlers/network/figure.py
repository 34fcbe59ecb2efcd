"""One figure of the Network chapter: before training, and streamed while it trains."""

from collections.abc import Generator, Sequence
from typing import TypedDict, cast

from schedlab.analysis.decision_surface import encode_decision_surface
from schedlab.analysis.diagnostics import find_dead_units, sharpness
from schedlab.course.figures.outcomes import EVALUATORS, format_verdict
from schedlab.course.figures.runs import create_range_run, get_final_loss, prepare_runs
from schedlab.course.figures.specs import FIGURES, Metric
from schedlab.formatting.summaries import format_data_source, format_shared_settings
from schedlab.handlers.dispatch import PartialResult
from schedlab.handlers.inputs import (
    BudgetResponse,
    DatasetInput,
    SettingsInput,
    UsageContext,
    charge_budget,
    load_dataset,
)
from schedlab.handlers.summary import PredictionVerdict
from schedlab.history.budget import measure_usage, to_unrecorded_usage
from schedlab.history.records import AnswerLog
from schedlab.training.progress import run_to_completion, scale_progress, train_in_chunks
from schedlab.training.run import Run
from schedlab.validation import validate_choice

from . import chart_data


class RunMetrics(TypedDict):
    """`rates` covers every planned update. The other lists are parallel to `updates`, or empty.

    `dead_units` is indexed [check, hidden layer, unit].
    """

    id: str
    label: str
    rates: list[float]
    diverged: bool
    updates: list[int]
    dev_loss: list[float]
    surfaces: list[str]
    dead_units: list[list[list[bool]]]
    sharpness: list[float | None]
    sharpness_limit: list[float | None]


class RangeTestCurve(TypedDict):
    id: str
    label: str
    rates: list[float]
    losses: list[float | None]
    suggested_peak: float | None


class FigureData(TypedDict):
    """The input of a view's charts. A list that the view does not draw is empty."""

    spirals: chart_data.SpiralData
    runs: list[RunMetrics]
    range_tests: list[RangeTestCurve]
    sweeps: list[chart_data.PeakSweep]


class FigureSetup(TypedDict):
    caption: str
    spirals: chart_data.SpiralData
    runs: list[RunMetrics]


class ComparisonArguments(TypedDict):
    """The arguments with which `run_comparison` records a figure's runs."""

    methods: list[str]
    settings: SettingsInput
    overrides: list[SettingsInput]


class FigureResult(FigureData, BudgetResponse):
    """The history stores `answer_log` under the figure's id."""

    caption: str
    findings: list[str]
    verdict: PredictionVerdict | None
    answer_log: AnswerLog | None
    comparison: ComparisonArguments


def get_figure_setup(id: str, data: DatasetInput, params: dict[str, float]) -> FigureSetup:
    """Return the untrained runs of figure `id` on `data`, which a learner sees while predicting.

    Raise InputError if `id` is unknown or a control in `params` is out of range.
    """
    spec = FIGURES[validate_choice("figure", id, FIGURES)]
    _, dataset = load_dataset(data, "network")
    if spec.view == "range-test":
        runs, labels = [create_range_run(spec.runs[0], dataset)], ["Range test"]
    elif spec.view == "peak-sweep":
        first_series = spec._replace(runs=[run for run in spec.runs if run.id == spec.runs[0].id])
        runs = run_to_completion(prepare_runs(first_series, [dataset], params))[0].runs
        labels = [f"peak {run.settings.peak:g}" for run in runs]
    else:
        runs = run_to_completion(prepare_runs(spec, [dataset], params))[0].runs
        labels = [run.label for run in spec.runs]
    return {
        "caption": f"Before training, on {format_data_source(dataset.source)}",
        "spirals": chart_data.get_spiral_data(dataset.train),
        "runs": [_create_metrics(run, label, spec.metrics) for run, label in zip(runs, labels)],
    }


def run_figure(
    id: str,
    data: DatasetInput,
    params: dict[str, float],
    usage_context: UsageContext,
    prediction: str | None = None,
    answer_log: AnswerLog | None = None,
) -> Generator[float | PartialResult[FigureData], None, FigureResult]:
    """Train figure `id` on `data` with the controls at `params`, and charge `usage_context`.

    Return its charts and findings, the verdict on `prediction`, and `answer_log` with that added.
    Raise InputError if `id` or `prediction` is unknown, or a control is out of range.
    """
    spec = FIGURES[validate_choice("figure", id, FIGURES)]
    if prediction is not None:
        validate_choice("prediction", prediction, spec.choices)
    _, dataset = load_dataset(data, "network")
    (result,) = yield from prepare_runs(spec, [dataset], params)
    labels, runs = spec.labels, [] if spec.view == "peak-sweep" else result.runs
    figure: FigureData = {
        "spirals": chart_data.get_spiral_data(dataset.train),
        "runs": [_create_metrics(run, labels[run.id], spec.metrics) for run in runs],
        "range_tests": [
            {
                "id": run_id,
                "label": labels[run_id],
                "rates": list(map(chart_data.round_for_chart, test.rates)),
                "losses": list(map(chart_data.to_chart_value, test.losses)),
                "suggested_peak": test.suggested,
            }
            for run_id, test in result.range_tests.items()
        ],
        "sweeps": [],
    }
    start = spec.setup_progress
    yield PartialResult(start, figure) if runs else start
    for progress in scale_progress(train_in_chunks(result.runs, max_chunk_updates=25), start, 1):
        for metrics, run in zip(figure["runs"], runs):
            _append_metrics(metrics, run, spec.metrics)
        yield PartialResult(progress, figure) if runs else progress
    if spec.view == "peak-sweep":
        runs = [result.find_best_run(run_id) for run_id in labels]
        for run_id, label in labels.items():
            series = result.get_series(run_id)
            peaks, losses = [run.settings.peak for run in series], list(map(get_final_loss, series))
            figure["sweeps"].append(chart_data.make_peak_sweep(run_id, label, peaks, losses))
    yield 1.0
    (answers, findings), verdict = EVALUATORS[spec.view](spec, result), None
    if prediction is not None:
        text = format_verdict(spec, answers, prediction)
        verdict = PredictionVerdict(is_correct=prediction in answers, text=text)
        previous = answer_log or AnswerLog(first=prediction, last=prediction, count=0)
        answer_log = {**previous, "last": prediction, "count": previous["count"] + 1}
    subject = "Full runs" if spec.view == "range-test" else "Run"
    overrides = [run.settings.get_active_settings() for run in runs]
    usage = to_unrecorded_usage(measure_usage([*result.range_runs, *result.runs]))
    return {
        **figure,
        "caption": f"{subject} with the {format_shared_settings(runs or result.range_runs)}.",
        "findings": findings,
        "verdict": verdict,
        "answer_log": answer_log,
        "comparison": {
            "methods": [settings.pop("method") for settings in overrides],
            "settings": {"model": "network"},
            "overrides": cast(list[SettingsInput], overrides),
        },
        "budget": charge_budget(usage_context, usage),
    }


def _create_metrics(run: Run, label: str, names: Sequence[Metric]) -> RunMetrics:
    metrics: RunMetrics = {
        "id": run.id,
        "label": label,
        "rates": list(map(chart_data.round_for_chart, run.settings.planned_rates or ())),
        "diverged": False,
        "updates": [],
        "dev_loss": [],
        "surfaces": [],
        "dead_units": [],
        "sharpness": [],
        "sharpness_limit": [],
    }
    _append_metrics(metrics, run, names)
    return metrics


def _append_metrics(metrics: RunMetrics, run: Run, names: Sequence[Metric]) -> None:
    """Extend `metrics` with the loss and the metrics `names` at each new check of `run`."""
    metrics["diverged"] = run.stop_reason == "diverged"
    for update, _, dev_loss, weights in run.checks[len(metrics["updates"]) :]:
        metrics["updates"].append(update)
        metrics["dev_loss"].append(dev_loss)  # rounding twice could disagree with the findings
        if "surfaces" in names:
            metrics["surfaces"].append(encode_decision_surface(run.model, weights))
        if "dead_units" in names:
            metrics["dead_units"].append(find_dead_units(run, weights))
        if "sharpness" in names:
            config, rate = run.optimiser_config, metrics["rates"][max(update - 1, 0)]
            bound = config.optimiser.stability_bound
            metrics["sharpness"].append(chart_data.to_chart_value(sharpness(run, weights)))
            metrics["sharpness_limit"].append(bound(config.beta) / rate if bound and rate else None)
