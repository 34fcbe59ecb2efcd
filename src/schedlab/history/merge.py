"""Merge two copies of one person's work: a file, an autosave, another tab or stored attempts."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from .budget import PAGE_SESSION_PREFIX, add_missing_usage, merge_budgets
from .deserialise import deserialise_dataset
from .merge_runs import add_missing_comparison_ids, merge_datasets, merge_runs, renumber_comparisons
from .merge_student import merge_student
from .records import Checkpoint, History, get_used_datasets, list_run_definitions
from .revisions import add_missing_revisions
from .serialise import SEED_PREFIXES, make_dataset_id
from .student_id import normalise_id


class MergeReport(NamedTuple):
    """`renumbered` maps old comparison numbers to new. The rest is what the result lacks."""

    renumbered: dict[int, int]
    excluded_run_count: int
    unused_selection: Checkpoint | None


def compare_owners(first: History, second: History) -> Literal["same", "other", "unknown"]:
    """Return whether `first` and `second` are one person's: by ID, else by a shared session."""
    first_id, second_id = (normalise_id(history["student"]["id"]) for history in (first, second))
    if first_id and second_id:
        return "same" if first_id == second_id else "other"
    shared_ids = _get_session_ids(first) & _get_session_ids(second)
    return "same" if any(name.startswith(PAGE_SESSION_PREFIX) for name in shared_ids) else "unknown"


def _get_session_ids(history: History) -> set[str]:
    return set(history["budget"]["sittings"]).union(*history.get("revisions", {}).values())


def normalise_history(history: History) -> None:
    """Give `history` the dataset ids, comparison ids and revisions that a merge matches by."""
    # Rename data stored under another seed's id, which new runs on that seed would overwrite.
    new_ids = {
        name: make_dataset_id(deserialise_dataset(data)) if name.startswith(SEED_PREFIXES) else name
        for name, data in history["datasets"].items()
    }
    history["datasets"] = {new_ids[name]: data for name, data in history["datasets"].items()}
    for definition in list_run_definitions(history):
        definition["dataset"] = new_ids[definition["dataset"]]
    add_missing_comparison_ids(history)
    add_missing_revisions(history)


def merge_into(
    current: History,
    incoming: History,
    max_updates: int,
    max_bytes: int,
    removed_ids: Collection[str] = (),
) -> MergeReport:
    """Add `incoming` to `current` and return a report. Both change; `current` keeps its numbering.

    `max_updates` is the challenge's budget, and `max_bytes` limits the runs and datasets.
    Comparisons whose id is in `removed_ids` are not added again.
    """
    normalise_history(current)
    normalise_history(incoming)
    merge_datasets(current, incoming)
    renumbered = renumber_comparisons(current, incoming)
    excluded_run_count = merge_runs(current, incoming, removed_ids, max_bytes)
    unused_selection = merge_student(current, incoming, max_updates)
    budget = merge_budgets(incoming["budget"], current["budget"])
    # Files saved outside the page share one session id, so their usage does not add up.
    current["budget"] = add_missing_usage(budget, current["runs"])
    current["datasets"] = get_used_datasets(current)
    if "course" in incoming:
        current.setdefault("course", incoming["course"])
    return MergeReport(renumbered, excluded_run_count, unused_selection)
