"""Version vectors, which distinguish an outdated copy of a value from a concurrent edit of it.

`history["revisions"]` maps a value's key to the number of edits that each session made to it.
As Counters, `a < b` says that `b` has every edit of `a` and more, and `a | b` merges them.
"""

from typing import Any

from .records import History, Student
from .serialise import compute_checksum

# The sections of `student` with a revision for each entry. The page reads this from the manifest.
EDITABLE_SECTIONS = ("answers", "drafts", "tries", "scenes")


def get_editable_values(student: Student) -> dict[str, Any]:
    """Return the values of `student` that the page overwrites, by revision key."""
    answers: dict[str, str] = {}
    for answer in student["answers"]:
        answers.setdefault(answer["id"], answer["answer"])
    sections: dict[str, Any] = {**student, "answers": answers}
    values = {
        f"{section}/{name}": value
        for section in EDITABLE_SECTIONS
        for name, value in sections.get(section, {}).items()
    }
    if selection := student["selection"]:
        values["selection"] = {**selection, "comparison": None}  # a merge may renumber it
    return values


def add_missing_revisions(history: History) -> None:
    """Give each value of `history` that has no revision, as before version 3, a content hash."""
    for key, value in get_editable_values(history["student"]).items():
        if value and not history.get("revisions", {}).get(key):
            history.setdefault("revisions", {})[key] = {f"file-{compute_checksum(value)}": 1}
