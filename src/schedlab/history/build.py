"""Build a history from runs. A loaded run brings along the student's work from its file."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from schedlab.training.run import Run
from schedlab.validation import InputError

from .budget import add_usage, measure_usage
from .constants import MAX_HISTORY_BYTES, MAX_RUNS
from .deserialise import deserialise_dataset, deserialise_run
from .records import History, get_used_datasets
from .serialise import (
    make_dataset_id,
    make_empty_history,
    serialise_dataset,
    serialise_run,
    to_json,
)
from .upgrade import infer_chapter, infer_comparison_numbers

_SESSION_ID = "python"


def build_history(runs: Iterable[Run], source_history: History | None = None) -> History:
    """Return a history of `runs`; raise InputError if there are more than `MAX_RUNS`.

    Its other fields come from `source_history`, by default the one that `runs` were loaded from.
    """
    runs = list(runs)
    if len(runs) > MAX_RUNS:
        raise InputError(f"A history holds at most {MAX_RUNS} runs, not {len(runs)}.")
    source = source_history or _find_source_history(runs) or make_empty_history()
    history: History = {**source, "runs": [], "datasets": dict(source["datasets"])}
    loaded_runs: dict[int, Run] = {}
    for run in runs:
        if run.origin and run.origin[0] is source:
            loaded_runs.setdefault(id(run.origin[1]), run)
    for run in loaded_runs.values():
        _add_loaded_run(history, run)
    for group in _split_comparisons([run for run in runs if run not in loaded_runs.values()]):
        _add_comparison(history, group)
    history["datasets"] = get_used_datasets(history)
    return history


def _find_source_history(runs: Sequence[Run]) -> History | None:
    """Prefer a history with a student's work. The runs of several students have no source."""
    sources, empty = [run.origin[0] for run in runs if run.origin], make_empty_history()
    with_work = [source for source in sources if source["student"] != empty["student"]]
    if any(source["student"] != with_work[0]["student"] for source in with_work):
        return None
    return next(iter(with_work or sources), None)


def _add_loaded_run(history: History, run: Run) -> None:
    """The run keeps its comparison. Only the updates made since loading add to the budget."""
    record = run.origin[1]
    if run.updates != record["updates"] or run.stop_reason != record["stop_reason"]:
        before, after = measure_usage([deserialise_run(record, run.dataset)]), measure_usage([run])
        usage = {key: after[key] - before[key] for key in after}
        history["budget"] = add_usage(history["budget"], _SESSION_ID, usage)
        changes = serialise_run(run, record["dataset"], record["comparison"], record["chapter"])
        record = record | changes
    history["runs"].append(record)


def _split_comparisons(runs: Sequence[Run]) -> Iterable[list[Run]]:
    """Compared runs stay together. Others join the previous run if only the method differs."""
    for key, adjacent_runs in groupby(runs, key=lambda run: run.comparison_key):
        group = list(adjacent_runs)
        if key is not None and len({run.id for run in group}) == len(group):
            yield group
            continue
        settings = [{**run.settings.get_active_settings(), "dataset": run.dataset} for run in group]
        numbers = infer_comparison_numbers(settings)
        for number in sorted(set(numbers)):
            yield [run for run, run_number in zip(group, numbers) if run_number == number]


def _add_comparison(history: History, runs: Sequence[Run]) -> None:
    dataset, datasets = runs[0].dataset, history["datasets"]
    if dataset.source.get("assigned") and not history["student"]["id"].strip():
        # Without a student ID, assigned data are ordinary data with that seed.
        source = {key: value for key, value in dataset.source.items() if key != "assigned"}
        dataset = replace(dataset, source=source)
    dataset_id = make_dataset_id(dataset)
    while dataset_id in datasets and deserialise_dataset(datasets[dataset_id]) != dataset:
        dataset_id += "+"
    datasets[dataset_id] = serialise_dataset(dataset)
    number = history["last_comparison"] = history["last_comparison"] + 1
    settings = [{**run.settings.get_active_settings(), "dataset": dataset_id} for run in runs]
    chapter = infer_chapter(settings)
    history["runs"] += [serialise_run(run, dataset_id, number, chapter) for run in runs]
    history["budget"] = add_usage(history["budget"], _SESSION_ID, measure_usage(runs))


def dump_history(history: History) -> str:
    """Return `history` as JSON text; raise InputError if it exceeds `MAX_HISTORY_BYTES`."""
    text = to_json(history) + "\n"
    if len(text) > MAX_HISTORY_BYTES:
        raise InputError(
            f"These runs need more than the {MAX_HISTORY_BYTES // 10**6} MB that a history may "
            "take; save fewer in one file."
        )
    return text
