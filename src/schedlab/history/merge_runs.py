"""Merge the runs and datasets of two histories, renumbering comparisons that collide."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from .constants import MAX_RUNS
from .records import SETTING_NAMES, History, RunRecord, list_checkpoints, list_run_definitions
from .serialise import SEED_PREFIXES, compute_checksum, to_json

# Saved ids hash these as null when absent. A newer setting is hashed only where a run has it.
_VERSION_3_OPTIONS = (
    *("warmup", "floor", "c1", "doubling", "batch_size", "batch_seed", "model", "start_seed"),
    *("optimiser", "momentum", "weight_decay", "clip", "name"),
)


def group_run_records(runs: Iterable[RunRecord]) -> dict[int | None, list[RunRecord]]:
    """Return `runs` by comparison number, with the individual run under None."""
    groups: dict[int | None, list[RunRecord]] = {}
    for run in runs:
        groups.setdefault(run["comparison"], []).append(run)
    return groups


def _get_comparison_ids(history: History) -> dict[int, str]:
    return {entry["comparison"]: entry["id"] for entry in history.get("comparison_ids", ())}


def _add_comparison_id(history: History, number: int, comparison_id: str) -> None:
    history.setdefault("comparison_ids", []).append({"comparison": number, "id": comparison_id})


def add_missing_comparison_ids(history: History) -> None:
    """Give each comparison of `history` that has no id, as before version 3, a content hash."""
    student, known_ids = history["student"], _get_comparison_ids(history)
    groups = group_run_records(history["runs"])
    records: list[Any] = [*history["runs"], *student["predictions"], *list_checkpoints(student)]
    for number in dict.fromkeys(record["comparison"] for record in records):
        if number and number not in known_ids:
            runs = [[run["id"], run["last_weights"]] for run in groups.get(number, ())]
            predictions = [each for each in student["predictions"] if each["comparison"] == number]
            suffix = f"/{compute_checksum(runs)}" if runs else ""
            comparison_id = f"file-{number:.0f}-{compute_checksum(predictions)}{suffix}"
            _add_comparison_id(history, number, comparison_id)


def _restore_id_suffixes(history: History, other: History) -> None:
    """A content hash lacks its suffix if its runs were removed. Take the full id from `other`."""
    entries = history.get("comparison_ids", [])
    own_ids = {entry["id"] for entry in entries}
    other_ids = _get_comparison_ids(other).values()
    full_ids = {each.partition("/")[0]: each for each in other_ids if each not in own_ids}
    for entry in entries:
        entry["id"] = full_ids.get(entry["id"], entry["id"])


def merge_datasets(current: History, incoming: History) -> None:
    """Add `incoming`'s datasets to `current`, renaming in `incoming` any whose id collides."""
    datasets, new_ids = current["datasets"], {}
    for original_id, record in incoming["datasets"].items():
        name = original_id
        # A seed's id determines its data, up to the platform's rounding.
        while datasets.setdefault(name, record) != record and not name.startswith(SEED_PREFIXES):
            name += "+"
        new_ids[original_id] = name
    for definition in list_run_definitions(incoming):
        definition["dataset"] = new_ids[definition["dataset"]]


def _get_individual_id(record: Mapping[str, Any]) -> str:
    """Individual runs with equal settings are one run, at different updates."""
    settings = {name: record[name] for name in (*SETTING_NAMES, "dataset") if name in record}
    return f"individual-{compute_checksum(dict.fromkeys(_VERSION_3_OPTIONS) | settings)}"


def renumber_comparisons(current: History, incoming: History) -> dict[int, int]:
    """Rewrite `incoming` in `current`'s numbering. Return the newly assigned numbers, by old."""
    _restore_id_suffixes(current, incoming)
    _restore_id_suffixes(incoming, current)
    current_ids = _get_comparison_ids(current)
    numbers_by_id = {comparison_id: number for number, comparison_id in current_ids.items()}
    current["last_comparison"] = max(current["last_comparison"], incoming["last_comparison"])

    def assign_number(comparison_id: str, number: int = 0) -> int:
        if not number or number in current_ids:
            number = current["last_comparison"] = current["last_comparison"] + 1
        _add_comparison_id(current, number, comparison_id)
        return number

    mapping, reassigned = {}, {}
    for number, comparison_id in _get_comparison_ids(incoming).items():
        mapping[number] = numbers_by_id.get(comparison_id) or assign_number(comparison_id, number)
        if comparison_id not in numbers_by_id and mapping[number] != number:
            reassigned[number] = mapping[number]
    records: list[Any] = [*list_run_definitions(incoming), *incoming["student"]["predictions"]]
    for record in records:
        record["comparison"] = mapping.get(record["comparison"])

    # A history has one individual run, so a second one becomes a comparison.
    ours, theirs = (group_run_records(side["runs"]).get(None) for side in (current, incoming))
    if ours and theirs and (run_id := _get_individual_id(theirs[0])) != _get_individual_id(ours[0]):
        numbers_by_id = {each: number for number, each in _get_comparison_ids(current).items()}
        number = numbers_by_id.get(run_id) or assign_number(run_id)
        for record in list_run_definitions(incoming):
            if record["comparison"] is None and _get_individual_id(record) == run_id:
                record["comparison"] = number
        theirs[0]["chapter"] = "experiment"
    return reassigned


def merge_runs(
    current: History, incoming: History, removed_ids: Collection[str], max_bytes: int
) -> int:
    """Add the runs of the renumbered `incoming` to `current`, except those of `removed_ids`.

    Return the number of runs that `MAX_RUNS` or `max_bytes` excludes.
    """
    groups, comparison_ids = group_run_records(current["runs"]), _get_comparison_ids(current)
    checkpoints = [*list_checkpoints(current["student"]), *list_checkpoints(incoming["student"])]
    was_empty = not groups  # a valid history always fits in an empty one
    size_cache: dict[int, int] = {}

    def is_within_limits(candidate: dict[int | None, list[RunRecord]]) -> bool:
        runs = [run for group in candidate.values() for run in group]
        dataset_ids = {record["dataset"] for record in (*runs, *checkpoints)}
        records = [*runs, *(current["datasets"][name] for name in dataset_ids)]
        for record in records:
            size_cache[id(record)] = size_cache.get(id(record)) or len(to_json(record))
        run_count = len(runs) + (None not in candidate)  # reserves the individual run's slot
        byte_count = sum(size_cache[id(record)] for record in records)
        return max(run_count, len(dataset_ids)) <= MAX_RUNS and byte_count <= max_bytes

    excluded_count = 0
    for number, runs in group_run_records(incoming["runs"]).items():
        if number and number not in groups and comparison_ids[number] in removed_ids:
            continue
        runs_by_id = {run["id"] if number else "": run for run in groups.get(number, ())}
        newer_runs = {
            key: run
            for run in runs
            if (key := run["id"] if number else "") not in runs_by_id
            or run["updates"] > runs_by_id[key]["updates"]
        }
        candidate = groups | {number: list((runs_by_id | newer_runs).values())}
        if not newer_runs or was_empty or is_within_limits(candidate):
            groups = candidate
        else:
            excluded_count += len(newer_runs)
    current["runs"] = [run for group in groups.values() for run in group]
    return excluded_count
