"""Requests that open, merge and export histories."""

from typing import Literal, TypedDict

from schedlab.course.challenge_rules import UPDATE_BUDGET, compute_score
from schedlab.formatting.spreadsheet import escape_formula, format_csv
from schedlab.formatting.summaries import format_count, format_list
from schedlab.handlers.guided.comparisons import MAX_RECORDED_BYTES
from schedlab.handlers.guided.individual import StepInspection, inspect_step
from schedlab.history.budget import add_missing_usage, make_budget
from schedlab.history.deserialise import deserialise_runs, group_by_comparison
from schedlab.history.merge import MergeReport, compare_owners, merge_into, normalise_history
from schedlab.history.merge_runs import group_run_records
from schedlab.history.read import read_history
from schedlab.history.records import ChallengeRecord, Checkpoint, History, RunDefinition, RunRecord
from schedlab.history.student_id import normalise_id
from schedlab.models.linear import FEATURE_NAMES
from schedlab.training.progress import ProgressGenerator
from schedlab.verification.history import VerificationResult, verify_history_in_steps

from .summary import ComparisonSummary, summarise_runs


class OpenedHistory(TypedDict):
    """`problem` says why the file does not verify, and what was removed from `history`."""

    history: History
    problem: str | None


class MergeResult(TypedDict):
    """`summaries` and `inspection` cover only the runs that the merge added or extended.

    `contents` describes the result. `is_complete` is false if the file's limits excluded runs.
    """

    history: History
    summaries: dict[str, ComparisonSummary]
    inspection: StepInspection | None
    contents: str
    warnings: list[str]
    is_complete: bool


class MergeRefusal(TypedDict):
    ownership: Literal["other", "unknown"]


def open_history(text: str, seed: int | str) -> ProgressGenerator[OpenedHistory]:
    """Return the parts of `text` that verify under the course's `seed`, or raise InputError."""
    history, problem = read_history(text), None
    result = yield from verify_history_in_steps(history, seed)
    if result.mismatches:
        problem = f"It does not verify: {result.mismatches[0]}. {_remove_invalid_records(result)}"
    normalise_history(history)
    return {"history": history, "problem": problem}


def _remove_invalid_records(result: VerificationResult) -> str:
    """Modify `result.history`, and return a sentence on what was removed."""
    history = result.history
    runs, datasets, student = history["runs"], history["datasets"], history["student"]

    def is_valid(definition: RunDefinition) -> bool:
        return result.is_valid(definition) and result.is_valid(datasets[definition["dataset"]])

    history["runs"] = list(filter(is_valid, runs))
    run_count = len(runs) - len(history["runs"])
    checkpoint_count = sum(not is_valid(look) for look in student["frozen_looks"])
    student["frozen_looks"] = list(filter(is_valid, student["frozen_looks"]))
    if student["selection"] and not is_valid(student["selection"]):
        student["selection"], checkpoint_count = None, checkpoint_count + 1
    history["datasets"] = {name: data for name, data in datasets.items() if result.is_valid(data)}
    if not result.is_valid(history["budget"]):
        history["budget"] = add_missing_usage(make_budget(history["budget"]["sittings"]), runs)
    if not run_count and not checkpoint_count:
        return "Nothing was left out."
    return (
        f"Left out: {run_count} of its runs, and {checkpoint_count} of its selection and sealed "
        "looks. Its answers and all else are here."
    )


def merge_work(
    current: History, text: str, is_own: bool = False, removed_ids: list[str] | None = None
) -> MergeResult | MergeRefusal:
    """Return `current` merged with the history `text`, except the comparisons in `removed_ids`.

    Return a refusal if their IDs differ, or if their owner is unknown and not `is_own`.
    Raise InputError if `text` is invalid.
    """
    incoming = read_history(text)
    ownership = compare_owners(current, incoming)
    if ownership == "other" or (ownership == "unknown" and not is_own):
        return {"ownership": ownership}
    old_groups, old_challenge = group_run_records(current["runs"]), _get_own_challenge(current)
    report = merge_into(current, incoming, UPDATE_BUDGET, MAX_RECORDED_BYTES, removed_ids or ())
    new_groups = group_run_records(current["runs"]).items()
    changed = [run for key, runs in new_groups if runs != old_groups.get(key) for run in runs]
    groups = group_by_comparison(deserialise_runs({**current, "runs": changed}))
    predictions = {each["comparison"]: each for each in current["student"]["predictions"]}
    return {
        "history": current,
        "summaries": {
            str(int(number)): summarise_runs(group, predictions.get(number))
            for number, group in groups.items()
            if number
        },
        "inspection": inspect_step(groups[None][0]) if None in groups else None,
        "contents": _format_contents(current, report),
        "warnings": _list_warnings(current, report, old_challenge),
        "is_complete": not report.excluded_run_count,
    }


def _get_own_challenge(history: History) -> ChallengeRecord:
    student = history["student"]
    return student.get("challenges", {}).get(normalise_id(student["id"]), {"attempts": []})


def _format_contents(history: History, report: MergeReport) -> str:
    student, challenge = history["student"], _get_own_challenge(history)
    counts = {
        "run": len(history["runs"]),
        "answer": sum(bool(each["answer"].strip()) for each in student["answers"]),
        "challenge attempt": len(challenge["attempts"]),
    }
    parts = [format_count(count, noun) for noun, count in counts.items() if count]
    if "handed_in" in challenge:
        score = compute_score(challenge["handed_in"]).score
        parts.append(f"a recipe handed in at {score:.3g} times the reference loss")
    text = f"{format_list(parts or ['no runs or answers'])}."
    numbers = {run["comparison"] for run in history["runs"]}
    changes = [f"{old} is now {new}" for old, new in report.renumbered.items() if new in numbers]
    return f"{text} Its comparison {', '.join(changes)}." if changes else text


def _format_selection(selection: Checkpoint) -> str:
    number = selection["comparison"]
    source = f"comparison {number}" if number else "the individual run"
    return f"{selection['run']} at update {selection['update']} of {source}"


def _list_warnings(merged: History, report: MergeReport, before: ChallengeRecord) -> list[str]:
    warnings, challenge = [], _get_own_challenge(merged)
    if report.excluded_run_count:
        warnings.append(
            f"One file has no room for {format_count(report.excluded_run_count, 'more run')}. "
            "They remain where they came from: remove comparisons in My work, then add it again."
        )
    if report.unused_selection and (selection := merged["student"]["selection"]):
        warnings.append(
            f"Each copy had a selection. Yours is now {_format_selection(selection)}; "
            f"the other was {_format_selection(report.unused_selection)}."
        )
    excess_count = len(challenge.get("excess_attempts", ()))
    if excess_count > len(before.get("excess_attempts", ())):
        warnings.append(
            f"Together the copies spend more than the challenge's {UPDATE_BUDGET:,} updates. "
            f"Your file lists {format_count(excess_count, 'attempt')} as over the budget."
        )
    if len(challenge.get("other_hand_ins", ())) > len(before.get("other_hand_ins", ())):
        warnings.append(
            "Each copy had a recipe handed in. The one that Challenge shows counts, "
            "and your file lists the other."
        )
    return warnings


def export_checks(runs: list[RunRecord]) -> str:
    """Return CSV with a row for each check in `runs`, and the linear model's weights."""
    settings = ("method", "peak", "allowance", "patience", "dataset", "stop_reason", "unstable")
    metrics = ("update", "train_loss", "dev_loss")
    weights = [f"w{j}" for j in range(len(FEATURE_NAMES))]
    rows = [
        [
            run["comparison"] or "individual",
            *(escape_formula(run.get(name, "")) for name in settings),
            *(check.get(name) for name in metrics),
            check["update"] == run["best"]["update"],
            *[*check.get("weights", []), *[""] * len(weights)][: len(weights)],
            escape_formula(run["id"]),
        ]
        for run in runs
        for check in run["checks"]
    ]
    return format_csv([["comparison", *settings, *metrics, "best", *weights, "run"], *rows])
