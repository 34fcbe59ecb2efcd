"""Plan a comparison, preview it, or run it for the history."""

from collections.abc import Sequence
from typing import TypedDict

from schedlab.data.dataset import Dataset
from schedlab.formatting.labels import group_as_comparison
from schedlab.handlers.inputs import (
    BudgetResponse,
    DatasetInput,
    SettingsInput,
    UsageContext,
    charge_budget,
    load_dataset,
)
from schedlab.handlers.summary import ComparisonSummary, RateCurve, summarise_runs
from schedlab.history.budget import measure_usage, to_unrecorded_usage
from schedlab.history.constants import MAX_HISTORY_BYTES, MAX_RUNS
from schedlab.history.records import DatasetRecord, PredictedLeaders, RunRecord
from schedlab.history.serialise import serialise_dataset, serialise_run, to_json
from schedlab.training.progress import ProgressGenerator, train_in_chunks
from schedlab.training.run import Run
from schedlab.training.settings import CUSTOM_METHOD, METHOD_LABELS, Settings, create_settings
from schedlab.validation import InputError

MAX_CHAPTER_RUNS = 12
MAX_RECORDED_BYTES = MAX_HISTORY_BYTES - 5_000_000  # the rest is for the stepper and the answers


class HistorySize(TypedDict):
    chapter_runs: int
    runs: int
    bytes: int
    last_comparison: int


class ComparisonPreview(BudgetResponse):
    summary: ComparisonSummary


class RecordedComparison(ComparisonPreview):
    comparison: int
    runs: list[RunRecord]
    datasets: dict[str, DatasetRecord]


class LimitExceeded(TypedDict):
    limit_error: str


def plan_comparison(methods: list[str], settings: SettingsInput) -> list[RateCurve]:
    """Return the planned rates of `methods`, untrained; raise InputError for bad `settings`."""
    return [
        {
            "id": plan.method,
            "label": METHOD_LABELS[plan.method],
            "allowance": plan.allowance,
            "is_line_search": False,
            "rates": plan.planned_rates or [],
            "update_count": plan.allowance,
        }
        for plan in (Settings(method, **settings) for method in methods)
    ]


def train_comparison(
    methods: Sequence[str],
    settings: SettingsInput,
    dataset: Dataset,
    overrides: Sequence[SettingsInput] | None = None,
) -> ProgressGenerator[list[Run]]:
    """Return a run on `dataset` for each of `methods`, with `settings` and its `overrides` entry.

    Raise InputError if `methods` is empty or a setting is invalid.
    """
    if not methods:
        raise InputError("Choose at least one method.")
    runs = []
    for method, override in zip(methods, overrides or [{}] * len(methods), strict=True):
        runs.append(Run(create_settings(method, {**settings, **override}), dataset))
        yield 0.0
    group_as_comparison(runs)
    yield from train_in_chunks(runs, max_chunk_updates=25)
    return runs


def make_preview(runs: Sequence[Run], usage_context: UsageContext) -> ComparisonPreview:
    """Return the summary of `runs`. A preview is tuning too, so it charges `usage_context`."""
    usage = to_unrecorded_usage(measure_usage(runs))
    return {"summary": summarise_runs(runs), "budget": charge_budget(usage_context, usage)}


def preview_comparison(
    methods: list[str], settings: SettingsInput, data: DatasetInput, usage_context: UsageContext
) -> ProgressGenerator[ComparisonPreview]:
    """Train `methods` with `settings` on `data`; return their summary and charge `usage_context`.

    Raise InputError as `train_comparison` does.
    """
    _, dataset = load_dataset(data, settings.get("model", "linear"))
    return make_preview((yield from train_comparison(methods, settings, dataset)), usage_context)


def run_comparison(
    methods: list[str],
    settings: SettingsInput,
    data: DatasetInput,
    usage_context: UsageContext,
    chapter: str,
    history_size: HistorySize,
    prediction: PredictedLeaders | None = None,
    code: str | None = None,
    overrides: list[SettingsInput] | None = None,
) -> ProgressGenerator[RecordedComparison | LimitExceeded]:
    """Train `methods` on `data` as `train_comparison` does with `settings` and `overrides`.

    Charge `usage_context` and return the records for `chapter`, with verdicts on `prediction` and
    the `code` of a custom schedule; or return the limit that `history_size` would exceed.
    """
    chapter_runs, byte_count = history_size["chapter_runs"], history_size["bytes"]
    if chapter_runs + len(methods) > MAX_CHAPTER_RUNS:
        return {
            "limit_error": f"This chapter holds {chapter_runs} of its {MAX_CHAPTER_RUNS} runs, "
            f"so there is no room for {len(methods)} more."
        }
    if history_size["runs"] + len(methods) >= MAX_RUNS:  # one is reserved for the stepper
        return {"limit_error": f"These runs would take the history past its {MAX_RUNS} runs."}
    dataset_id, dataset = load_dataset(data, settings.get("model", "linear"))
    runs = yield from train_comparison(methods, settings, dataset, overrides)
    number, records = history_size["last_comparison"] + 1, []
    for run in runs:
        records.append(serialise_run(run, dataset_id, number, chapter))
        if code and run.settings.method == CUSTOM_METHOD:
            records[-1]["code"] = code
        yield 1.0
    datasets = {dataset_id: serialise_dataset(dataset)}
    if byte_count and byte_count + len(to_json([records, datasets])) > MAX_RECORDED_BYTES:
        megabytes = MAX_HISTORY_BYTES // 10**6
        return {"limit_error": f"These runs would take the history past {megabytes} MB."}
    return {
        "comparison": number,
        "runs": records,
        "datasets": datasets,
        "summary": summarise_runs(runs, prediction),
        "budget": charge_budget(usage_context, measure_usage(runs)),
    }
