"""The individual run, advanced a few updates at a time."""

from typing import TypedDict

from schedlab.handlers.inputs import (
    BudgetResponse,
    DatasetInput,
    SettingsInput,
    UsageContext,
    charge_budget,
    load_dataset,
)
from schedlab.handlers.summary import ComparisonSummary, summarise_runs
from schedlab.history.budget import measure_usage
from schedlab.history.deserialise import deserialise_run
from schedlab.history.records import DatasetRecord, RunRecord
from schedlab.history.serialise import serialise_dataset, serialise_run
from schedlab.training.run import Run
from schedlab.training.settings import Settings


class WeightUpdate(TypedDict):
    rate: float
    before: list[float]
    gradient: list[float]
    change: list[float]


class StepInspection(TypedDict):
    summary: ComparisonSummary
    update: WeightUpdate | None
    best_loss: float
    bad_check_count: int


class StepResult(BudgetResponse):
    run: RunRecord
    datasets: dict[str, DatasetRecord]
    inspection: StepInspection


def get_initial_step(method: str, settings: SettingsInput, data: DatasetInput) -> StepInspection:
    """Inspect `method` on `data` before any update; raise InputError for bad `settings`."""
    return inspect_step(Run(Settings(method, **settings), load_dataset(data)[1]))


def advance_run(
    run: RunRecord | None,
    method: str,
    settings: SettingsInput,
    data: DatasetInput,
    until_check: bool,
    usage_context: UsageContext,
) -> StepResult:
    """Advance `run`, or a new one of `method` and `settings`, on `data`, and return its record.

    Make one update or, if `until_check`, all up to the next check; charge `usage_context` for them.
    """
    dataset_id, dataset = load_dataset(data)
    current = deserialise_run(run, dataset) if run else Run(Settings(method, **settings), dataset)
    charged, interval = measure_usage([current] if run else []), current.model.check_interval
    current.advance(interval - current.updates % interval if until_check else 1)
    usage = {key: total - charged[key] for key, total in measure_usage([current]).items()}
    return {
        "run": serialise_run(current, dataset_id, None, "guided"),
        "datasets": {dataset_id: serialise_dataset(dataset)},
        "inspection": inspect_step(current),
        "budget": charge_budget(usage_context, usage),
    }


def inspect_step(run: Run) -> StepInspection:
    """Return the summary of `run`, its latest update by weight, and its early-stopping state."""
    update = None
    if last_update := run.last_update():
        before, gradient, rate, after = last_update
        change = -rate * gradient if run.optimiser_config.is_plain_sgd else after - before
        update = WeightUpdate(
            rate=rate, before=list(before), gradient=list(gradient), change=list(change)
        )
    return {
        "summary": summarise_runs([run]),
        "update": update,
        "best_loss": run.early_stopping.best_loss,
        "bad_check_count": run.early_stopping.bad_check_count,
    }
