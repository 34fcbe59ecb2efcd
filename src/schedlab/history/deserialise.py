"""Convert the records of a history file to datasets, settings and runs."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from schedlab.data.dataset import Dataset, Split
from schedlab.models.base import Model
from schedlab.optim.early_stopping import Check, EarlyStopping
from schedlab.optim.line_function import SearchResult, Trial
from schedlab.optim.vectors import Tensor
from schedlab.training.run import Run
from schedlab.training.settings import CUSTOM_METHOD, Settings

from .records import SETTING_NAMES, DatasetRecord, History, RunRecord, SplitRecord

# Cached, so that the QR reduction of a large split runs once and not at every request.
_get_cached_split = lru_cache(maxsize=8)(Split)


def _deserialise_split(record: SplitRecord) -> Split:
    inputs = tuple(tuple(x) if isinstance(x, list) else x for x in record["x"])
    return _get_cached_split(inputs, tuple(record["y"]))


def deserialise_dataset(record: DatasetRecord) -> Dataset:
    """Return the dataset in `record`."""
    train, dev = _deserialise_split(record["train"]), _deserialise_split(record["dev"])
    return Dataset(train, dev, record["tolerance"], record["source"])


def deserialise_settings(record: Mapping[str, Any]) -> Settings:
    """Return the settings in a run's or checkpoint's `record`; raise InputError if invalid."""
    options = {name: record[name] for name in SETTING_NAMES if name in record}
    custom_rates = record.get("planned_rates") if record["method"] == CUSTOM_METHOD else None
    return Settings(custom_rates=custom_rates, **options)


def deserialise_model(record: Mapping[str, Any]) -> Model:
    """Return the model that `record` configures; raise InputError if its settings are invalid."""
    if record["method"] == CUSTOM_METHOD and record.get("incomplete"):  # it may lack its rates
        record = {**record, "method": "constant"}
    return deserialise_settings(record).configured_model


def deserialise_run(record: RunRecord, dataset: Dataset) -> Run:
    """Return the run in `record` on `dataset`, ready to show or resume."""
    run = Run(deserialise_settings(record), dataset)

    def to_tensor(weights: list[float] | None) -> Tensor:
        return run.attach_scaling(run.model.to_vector(weights)) if weights else None

    run.id, run.stop_reason = record["id"], record["stop_reason"]
    run.weights, run.rates = to_tensor(record["last_weights"]), list(record["rates"])
    run.elapsed_seconds = record["worker_ms"] / 1000
    best = record["best"]
    saved_weights = {best["update"]: best["weights"], record["updates"]: record["last_weights"]}
    run.checks = []
    for check in record["checks"]:
        weights = to_tensor(check.get("weights", saved_weights.get(check["update"])))
        update = int(check["update"])
        run.checks.append(Check(update, check["train_loss"], check["dev_loss"], weights))
    for search in record["searches"]:
        value, slope, curvature = search["value"], search["slope"], search["curvature"]
        trials = [Trial(each["rate"], each["value"], each["slope"]) for each in search["trials"]]
        run.searches.append(SearchResult(value, slope, curvature, trials))
    run.early_stopping = EarlyStopping(run.checks[0].dev_loss, dataset.tolerance)
    for later_check in run.checks[1:]:
        run.early_stopping.record_loss(later_check.dev_loss)
    if run.optimiser_state and not run.finished:
        run.optimiser_state = run.replay_updates()[1]
    return run


def deserialise_runs(history: History) -> list[Run]:
    """Return the runs of `history`, each with its `origin` and `comparison_key` set."""
    datasets = {name: deserialise_dataset(record) for name, record in history["datasets"].items()}
    runs = [deserialise_run(record, datasets[record["dataset"]]) for record in history["runs"]]
    for record, run in zip(history["runs"], runs):
        run.origin, run.comparison_key = (history, record), (id(history), record["comparison"])
    return runs


def group_by_comparison(runs: Iterable[Run]) -> dict[int | None, list[Run]]:
    """Return one file's `runs` by comparison number, with the individual run under None."""
    groups: dict[int | None, list[Run]] = {}
    for run in runs:
        groups.setdefault(run.origin[1]["comparison"], []).append(run)
    return groups
