"""Upgrade a schema-valid file of any version to the current one, with defaults filled in."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, cast

from schedlab.optim.early_stopping import DEFAULT_TOLERANCE
from schedlab.optim.line_search import LINE_SEARCHES
from schedlab.optim.schedules import DEFAULT_SCHEDULES
from schedlab.training.settings import CUSTOM_METHOD

from .budget import sum_recorded_usage, sum_usage
from .constants import VERSION
from .records import (
    OPTIONAL_SETTINGS,
    REQUIRED_SETTINGS,
    SETTING_NAMES,
    History,
    list_checkpoints,
    list_run_definitions,
)
from .serialise import make_empty_history

type _JsonObject = dict[str, Any]

_METHOD_OPTIONS = ("warmup", "floor", "c1", "doubling")  # each applies to only some methods
_OPTIONS_SINCE_VERSION_2 = {*OPTIONAL_SETTINGS} - {*_METHOD_OPTIONS, "batch_size", "batch_seed"}


def upgrade_history(document: _JsonObject) -> History:
    """Upgrade `document` in place, and return it."""
    document["student"] = {**make_empty_history()["student"], **document.get("student", {})}
    for dataset in document["datasets"].values():
        dataset.setdefault("tolerance", DEFAULT_TOLERANCE)
        dataset.setdefault("source", {})
    history, runs = cast(History, document), document["runs"]
    checkpoints = cast(list[_JsonObject], list_checkpoints(history["student"]))
    if document["version"] == 1:
        for record in (*runs, *checkpoints):
            for name in (*_OPTIONS_SINCE_VERSION_2, "id", "chapter", "code"):
                record.pop(name, None)  # version 1 ignored it as an unknown field
    _fill_run_defaults(runs)
    budget = document.setdefault("budget", sum_recorded_usage(runs))
    for checkpoint in checkpoints:
        checkpoint.setdefault("comparison", None)
        if document["version"] == 1 or "run" not in checkpoint:
            # Version 1 could reuse a cleared comparison's number, unless it was selected.
            may_be_reused = "sealed_loss" in checkpoint and budget["runs"] > len(runs)
            _restore_options(checkpoint, runs, bool(checkpoint["comparison"]) and not may_be_reused)
    budget.setdefault("sittings", {"file": sum_usage([budget])})
    predictions = history["student"]["predictions"]
    records = (*list_run_definitions(history), *predictions, *history.get("comparison_ids", ()))
    numbers = [record["comparison"] or 0 for record in records]
    document["last_comparison"] = max([document.get("last_comparison", 0), *numbers])
    document["version"] = VERSION
    return history


def _fill_run_defaults(runs: list[_JsonObject]) -> None:
    if not all("comparison" in run for run in runs):
        for run, number in zip(runs, infer_comparison_numbers(runs)):
            run["comparison"] = number
    for number, group in groupby(runs, key=lambda run: run["comparison"]):
        records = list(group)
        chapter = infer_chapter(records) if number else "guided"
        for run in records:
            run.setdefault("id", run["method"])
            run.setdefault("chapter", chapter)
            run.setdefault("searches", [])
            run.setdefault("worker_ms", 0)


def infer_comparison_numbers(records: Sequence[Mapping[str, Any]]) -> list[int]:
    """Return a number for each of `records`. Adjacent runs that differ only in method share one."""
    numbers: list[int] = []
    group: list[Mapping[str, Any]] = []
    for record in records:
        if not all(_differs_only_in_method(record, other) for other in group):
            group = []
        numbers.append((numbers[-1] if numbers else 0) + (not group))
        group.append(record)
    return numbers


def _differs_only_in_method(a: Mapping[str, Any], b: Mapping[str, Any]) -> bool:
    names = {*SETTING_NAMES, "dataset"} - {"method", "name"}
    names -= {name for name in _METHOD_OPTIONS if name not in a or name not in b}
    return a["method"] != b["method"] and all(a.get(name) == b.get(name) for name in names)


def infer_chapter(records: Sequence[Mapping[str, Any]]) -> str:
    """Return the chapter that could have produced the comparison of `records`."""
    methods, first = tuple(record["method"] for record in records), records[0]
    if set(methods) & set(LINE_SEARCHES):
        return "line-search"
    has_default_data = first["dataset"].count("-") == 1 and not first["dataset"].startswith("data-")
    has_options = first.keys() & {*_OPTIONS_SINCE_VERSION_2, "code", "batch_size"}
    is_guided = methods == DEFAULT_SCHEDULES and first["allowance"] in (100, 200)
    return "guided" if is_guided and has_default_data and not has_options else "experiment"


def _restore_options(checkpoint: _JsonObject, runs: list[_JsonObject], trust_number: bool) -> None:
    """Copy the options that version 1 omitted from `checkpoint`'s run, if that is in `runs`.

    Without `trust_number`, a run with its settings may be a later one, so the weights must match.
    """
    checkpoint["run"] = checkpoint["method"]
    key_fields = (*REQUIRED_SETTINGS, "dataset", "comparison")
    for run in runs:
        if all(run[name] == checkpoint[name] for name in key_fields) and (
            trust_number or checkpoint["weights"] in [each.get("weights") for each in run["checks"]]
        ):
            checkpoint.update({name: run[name] for name in OPTIONAL_SETTINGS if name in run})
            if run["method"] == CUSTOM_METHOD and run["planned_rates"]:
                checkpoint["planned_rates"] = run["planned_rates"]
            return
    if checkpoint["comparison"] or checkpoint["method"] not in DEFAULT_SCHEDULES:
        checkpoint["incomplete"] = True
