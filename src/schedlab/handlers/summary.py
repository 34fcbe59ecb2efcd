"""The summary of a comparison. Every finding is computed from the runs that it describes."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

from schedlab.analysis.ranking import get_early_update, rank_early_losses, rank_final_losses
from schedlab.data.dataset import Dataset
from schedlab.formatting.labels import format_run_labels
from schedlab.formatting.summaries import (
    format_data_source,
    format_list,
    format_rankings,
    format_row_counts,
    format_shared_settings,
)
from schedlab.formatting.tables import ComparisonRow, build_comparison_rows
from schedlab.history.records import PredictedLeaders
from schedlab.training.run import Run, count_cumulative_evaluations

OVERFIT_RATIO = 1.05  # of the last development loss to the best


class DatasetSummary(TypedDict):
    description: str
    rows: str
    ceiling: float
    zoom_ceiling: float
    tolerance: float


class RateCurve(TypedDict):
    id: str
    label: str
    allowance: int
    is_line_search: bool
    rates: Sequence[float]
    update_count: int


class RunCurves(RateCurve):
    updates: list[int]
    evaluations: list[int]
    train: list[float]
    dev: list[float]


class PredictionVerdict(TypedDict):
    is_correct: bool
    text: str


class ComparisonSummary(TypedDict):
    settings: str
    data: DatasetSummary
    early_update: int
    rows: list[ComparisonRow]
    curves: list[RunCurves]
    findings: list[str]
    verdicts: list[PredictionVerdict]


def summarise_dataset(dataset: Dataset) -> DatasetSummary:
    """Return the description and the loss scales of `dataset`."""
    return {
        "description": format_data_source(dataset.source),
        "rows": format_row_counts(dataset),
        "ceiling": dataset.loss_ceiling,
        "zoom_ceiling": dataset.zoom_ceiling,
        "tolerance": dataset.tolerance,
    }


def summarise_runs(
    runs: Sequence[Run], prediction: PredictedLeaders | None = None
) -> ComparisonSummary:
    """Return the table, curves and findings of `runs`, and the verdicts on `prediction`."""
    labels = format_run_labels(runs)
    return {
        "settings": format_shared_settings(runs),
        "data": summarise_dataset(runs[0].dataset),
        "early_update": get_early_update(runs),
        "rows": build_comparison_rows(runs),
        "curves": [_get_curves(run, labels[run.id]) for run in runs],
        "findings": [*format_rankings(runs), *_format_warnings(runs, labels)],
        "verdicts": list(_evaluate_prediction(runs, prediction or {}, labels)),
    }


def is_overfitting(run: Run) -> bool:
    """Return whether `run` ends well above its best check, though with a lower training loss."""
    best, last = run.best, run.checks[-1]
    return last.dev_loss > OVERFIT_RATIO * best.dev_loss > 0 and last.train_loss < best.train_loss


def _get_curves(run: Run, label: str) -> RunCurves:
    updates = [check.update for check in run.checks]
    totals = count_cumulative_evaluations(run) if run.searches else None
    return {
        "id": run.id,
        "label": label,
        "allowance": run.settings.allowance,
        "is_line_search": run.settings.uses_line_search,
        "rates": run.settings.planned_rates or run.rates,
        "update_count": run.updates,
        "updates": updates,
        "evaluations": [totals[min(t, run.updates)] for t in updates] if totals else updates,
        "train": [check.train_loss for check in run.checks],
        "dev": [check.dev_loss for check in run.checks],
    }


def _format_warnings(runs: Sequence[Run], labels: dict[str, str]) -> Iterator[str]:
    worst = max(runs, key=lambda run: run.checks[-1].dev_loss - run.best.dev_loss)
    if unstable := [labels[run.id] for run in runs if run.unstable]:
        names = format_list(unstable)
        yield f"Unstable: {names} ended with a higher training loss than at the start."
    elif is_overfitting(worst):
        yield (
            f"{labels[worst.id]} ends {worst.checks[-1].dev_loss / worst.best.dev_loss - 1:.0%} "
            f"above its best check (update {worst.best.update}), "
            "although its training loss is lower."
        )


def _evaluate_prediction(
    runs: Sequence[Run], prediction: PredictedLeaders, labels: dict[str, str]
) -> Iterator[PredictionVerdict]:
    for run_id, when, rank_runs in (
        (prediction.get("early"), f"at update {get_early_update(runs)}", rank_early_losses),
        (prediction.get("final"), "at the end", rank_final_losses),
    ):
        if run_id in labels:
            leaders, near_ties = rank_runs(runs)
            if run_id in leaders:
                result = "right, in a tie" if len(leaders) > 1 else "right"
            else:
                result = "too close to call, so right" if run_id in near_ties else "not this time"
            text = f"You picked {labels[run_id]} {when}: {result}."
            yield {"is_correct": run_id in leaders + near_ties, "text": text}
