"""Merge the `student` records of two histories whose comparisons have the same numbering."""

from collections import Counter
from operator import itemgetter
from typing import Any, NamedTuple

from .challenge import merge_challenges
from .constants import MAX_DIAGNOSES
from .records import AnswerLog, Checkpoint, History, Student
from .revisions import get_editable_values
from .student_id import normalise_id


class _Side(NamedTuple):
    """One history's student, with its editable `values` and their `revisions` by revision key."""

    student: Student
    values: dict[str, Any]
    revisions: dict[str, dict[str, int]]


def _find_latest_sides(sides: list[_Side], key: str) -> list[_Side]:
    """The sides that have the latest version of `key`: both, after concurrent edits."""
    holders = [side for side in sides if key in side.values]
    revisions = [Counter(side.revisions.get(key)) for side in holders]
    is_outdated = [any(revision < other for other in revisions) for revision in revisions]
    return [side for side, outdated in zip(holders, is_outdated) if not outdated]


def _merge_lists(current: list[Any], incoming: list[Any], *key_fields: str) -> list[Any]:
    """Multiset union. `incoming` is taken to be the earlier, unless `current` contains it."""
    get_key = itemgetter(*key_fields)
    unmatched = Counter(map(get_key, incoming))
    additions = []
    for item in current:
        if unmatched[get_key(item)]:
            unmatched[get_key(item)] -= 1
        else:
            additions.append(item)
    return [*incoming, *additions] if unmatched.total() else current


def _merge_answer_logs(sides: list[_Side], key: str) -> AnswerLog:
    logs: list[AnswerLog] = [side.values[key] for side in _find_latest_sides(sides, key)]
    current, incoming = logs[0], logs[-1]
    if current == incoming:
        return current
    counts = current["count"], incoming["count"]
    count = max(counts) if current["first"] == incoming["first"] else sum(counts)
    return {"first": incoming["first"], "last": current["last"], "count": count}


def _merge_texts(sides: list[_Side], merged: Student) -> None:
    """Set the answers and drafts of `merged`, and list concurrent edits as its alternatives."""

    def pick_side_index(key: str) -> int:
        latest = _find_latest_sides(sides, key)
        winner = next((side for side in latest if side.values[key].strip()), latest[0])
        texts = [
            text
            for side in latest
            for text in (side.values[key], *side.student.get("alternatives", {}).get(key, ()))
            if text.strip() and text != winner.values[key]
        ]
        if texts:
            merged.setdefault("alternatives", {})[key] = list(dict.fromkeys(texts))
        return int(winner is sides[1])

    merged.pop("alternatives", None)
    students = current, incoming = [side.student for side in sides]
    by_id = [{each["id"]: each for each in reversed(student["answers"])} for student in students]
    winners = {key: by_id[pick_side_index(f"answers/{key}")][key] for key in by_id[0] | by_id[1]}
    answers = _merge_lists(current["answers"], incoming["answers"], "id")
    merged["answers"] = [winners.pop(answer["id"], answer) for answer in answers]
    merged["drafts"] = {
        name: students[pick_side_index(f"drafts/{name}")]["drafts"][name]
        for name in current["drafts"] | incoming["drafts"]
    }


def _merge_outputs(sides: list[_Side], merged: Student) -> dict[str, str]:
    """An exercise's outputs are valid only with the code and the ID that produced them."""
    values = get_editable_values(merged)
    return {
        task_id: outputs
        for side in reversed(sides)
        if normalise_id(side.student["id"]) == normalise_id(merged["id"])
        for task_id, outputs in side.student.get("outputs", {}).items()
        if side.values.get(f"answers/{task_id}") == values.get(f"answers/{task_id}")
    }


def _merge_selection(sides: list[_Side], merged: Student) -> Checkpoint | None:
    """Set the selection of `merged`. Return the other one, if the sides selected concurrently."""
    latest = _find_latest_sides(sides, "selection")
    selections = list(filter(None, (side.student["selection"] for side in latest)))
    if len(latest) == 2 and latest[0].values["selection"] == latest[1].values["selection"]:
        selections.pop()
    if looks := merged["frozen_looks"]:
        get_key = itemgetter("dataset", "weights")
        selections.sort(key=lambda selection: get_key(selection) != get_key(looks[0]))
    merged["selection"] = next(iter(selections), None)
    return selections[1] if selections[1:] else None


def merge_student(current: History, incoming: History, max_updates: int) -> Checkpoint | None:
    """Merge `incoming`'s student into `current`'s, and return any selection that was not used.

    `max_updates` is the challenge's budget.
    """
    sides = [
        _Side(each["student"], get_editable_values(each["student"]), each.get("revisions", {}))
        for each in (current, incoming)
    ]
    ours, theirs = current["student"], incoming["student"]
    merged: Student = {**theirs, **ours}
    merged["id"] = ours["id"] if ours["id"].strip() else theirs["id"]
    merged["predictions"] = _merge_lists(ours["predictions"], theirs["predictions"], "comparison")
    looks = ours["frozen_looks"], theirs["frozen_looks"]
    merged["frozen_looks"] = _merge_lists(*looks, "sitting", "sealed_loss")
    _merge_texts(sides, merged)
    unused_selection = _merge_selection(sides, merged)
    for section in ("tries", "scenes"):
        if section in merged:
            names: dict[str, Any] = ours.get(section, {}) | theirs.get(section, {})
            merged[section] = {key: _merge_answer_logs(sides, f"{section}/{key}") for key in names}
    if "outputs" in merged:
        merged["outputs"] = _merge_outputs(sides, merged)
    if "diagnoses" in merged:
        existing = ours.get("diagnoses", [])
        seeds = {each["seed"] for each in existing}
        added = [each for each in theirs.get("diagnoses", ()) if each["seed"] not in seeds]
        merged["diagnoses"] = [*added[: MAX_DIAGNOSES - len(existing)], *existing]
    if "challenges" in merged:
        records = ours.get("challenges", {}), theirs.get("challenges", {})
        merged["challenges"] = {
            key: merge_challenges((each[key] for each in records if key in each), max_updates)
            for key in records[0] | records[1]
        }
    current["student"] = merged
    for key, revision in sides[1].revisions.items():
        revisions = current.setdefault("revisions", {})
        revisions[key] = dict(Counter(revisions.get(key)) | Counter(revision))
    return unused_selection
