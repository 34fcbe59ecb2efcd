"""The class that is open on the Grade page, and the marks that the browser stores for it.

A title does not identify an assignment: it gets edited, and two may share the default one.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from schedlab.validation import InputError

from .canvas import get_assignment_id
from .cohort import Cohort
from .hand_marks import HandMarks, make_version, merge_marks, read_hand_marks, serialise_hand_marks
from .scores import Grades, StudentResult, TaskScore, compute_grades, rekey_marks


class AssignmentIdentity(TypedDict):
    """Digests of the graded `files` and `tasks`, and the LMS's `ids` for the assignment."""

    files: list[str]
    tasks: list[str]
    ids: list[str]


class StoredMarks(TypedDict):
    title: str
    summary: str  # identifies the class to the marker
    assignment: AssignmentIdentity | None  # None if an earlier release stored them by title
    csv: str  # a hand-marks.csv
    shortcuts: dict[str, list[str]]  # each task's comments, in the order of their shortcut keys


def _identify_assignment(grades: Grades) -> AssignmentIdentity:
    """Return the identity of the assignment that `grades` are for."""
    course, roster, students, unmatched = grades.cohort
    submissions = [s for student in (*students, *unmatched) for s in student.submissions]
    ids = []
    if roster:  # Moodle numbers the participants anew for each assignment
        ids = [get_assignment_id(roster)] if roster.lms == "canvas" else list(roster.students)
    return {
        "files": sorted({make_version(s.path.rpartition("/")[2], s.digest) for s in submissions}),
        "tasks": sorted(make_version(task.id, task.text.split()) for task in course.tasks),
        "ids": ids,
    }


def _merge_identities(
    current: AssignmentIdentity, stored: Iterable[StoredMarks]
) -> AssignmentIdentity:
    """Return `current` with the files of all `stored` marks, so that any one zip finds them."""
    files, ids = set(current["files"]), current["ids"]
    for other in filter(None, (marks["assignment"] for marks in stored)):
        files.update(other["files"])
        ids = ids or other["ids"]
    return {"files": sorted(files), "tasks": current["tasks"], "ids": ids}


def _parse_stored_marks(stored: StoredMarks) -> HandMarks:
    """Return the hand marks in `stored`; raise InputError if its CSV is invalid."""
    return read_hand_marks(stored["csv"].encode(errors="replace"))


def _has_overlap(first: list[str], second: list[str]) -> bool:
    """Return whether at least half of the shorter list is in the other."""
    shared_count = len(set(first) & set(second))
    return shared_count > 0 and 2 * shared_count >= min(len(first), len(second))


def _is_same_assignment(stored: StoredMarks, current: AssignmentIdentity, unmarked: Grades) -> bool:
    """Return whether `stored` is certainly for `current`, whose automatic grades are `unmarked`."""
    if other := stored["assignment"]:
        if current["ids"] and other["ids"]:
            is_same_class = _has_overlap(current["ids"], other["ids"])
        else:
            is_same_class = _has_overlap(current["files"], other["files"])
        return is_same_class and _has_overlap(current["tasks"], other["tasks"])
    if stored["title"] != unmarked.cohort.course.title:
        return False
    versions = {
        (score.key.task, score.key.version)
        for result in unmarked.results
        for score in result.all_scores.values()
        if result.student.submissions and score.automatic.answer
    }
    return any((key.task, key.version) in versions for key in _parse_stored_marks(stored))


class GradingSession:
    """`loaded_keys` are the storage keys of the browser's marks that this session has merged."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        self.unmarked = self.grades = compute_grades(cohort, {})
        self.identity = self.merged_identity = _identify_assignment(self.unmarked)
        self.shortcuts: dict[str, list[str]] = {}
        self.loaded_keys: list[str] = []
        self.has_title_conflict = False

    @property
    def storage_key(self) -> str:
        return self.loaded_keys[0] if self.loaded_keys else make_version(self.identity)

    def restore_marks(self, stored: Mapping[str, StoredMarks], chosen_keys: Sequence[str]) -> None:
        """Replace the marks by those in `stored` for this assignment or under `chosen_keys`."""
        own_keys = {*chosen_keys, self.storage_key}
        keys = [
            key
            for key, entry in stored.items()
            if key in own_keys or _is_same_assignment(entry, self.identity, self.unmarked)
        ]
        keys.sort(key=chosen_keys.__contains__)  # the assignment's own marks take precedence
        marks: HandMarks = {}
        self.loaded_keys, self.shortcuts = keys, {}
        for key in reversed(keys):
            marks = merge_marks(marks, rekey_marks(self.cohort, _parse_stored_marks(stored[key])))
            self.shortcuts |= stored[key]["shortcuts"]
        self.merged_identity = _merge_identities(self.identity, (stored[key] for key in keys))
        other_titles = (entry["title"] for key, entry in stored.items() if key not in keys)
        self.has_title_conflict = self.cohort.course.title in other_titles
        self.set_marks(marks)

    def serialise_marks(self) -> StoredMarks | None:
        """Return the entry for the browser to store, or None if there are no marks."""
        if not (rows := [(key, mark, "") for key, mark in self.grades.marks.items()]):
            return None
        course, roster, students, _ = self.cohort
        submissions = (submission for student in students for submission in student.submissions)
        sources = sorted({s.archive.name for s in submissions if s.archive})
        if roster and roster.lms == "canvas":
            sources.append(roster.header[roster.grade_column])
        return {
            "title": course.title,
            "summary": "; ".join([f"marks: {len(rows)}", *sources]),
            "assignment": self.merged_identity,
            "csv": serialise_hand_marks(rows).decode(),
            "shortcuts": self.shortcuts,
        }

    def set_marks(self, marks: HandMarks) -> None:
        """Replace the hand marks by those entered in `marks`, and recompute the grades."""
        self.grades = compute_grades(self.cohort, merge_marks({}, marks))
        comments_by_task = defaultdict(list)
        for key, mark in self.grades.marks.items():
            if mark.comment:
                comments_by_task[key.task].append(mark.comment)
        self.shortcuts = {
            task: _assign_shortcuts(self.shortcuts.get(task, []), comments)
            for task, comments in comments_by_task.items()
        }

    def get_result(self, student: str) -> StudentResult:
        """Return the result for the key `student`; raise InputError if it is not in the class."""
        for result in self.grades.results:
            if result.student.key == student:
                return result
        raise InputError("This student is not in the class.")

    def get_score(self, student: str, task: str) -> TaskScore:
        """Return the score of `student` for `task`; raise InputError if there is none."""
        if score := self.get_result(student).all_scores.get(task):
            return score
        raise InputError("This student has no such answer to mark.")


def _assign_shortcuts(slots: list[str], comments: list[str]) -> list[str]:
    """A comment retains its slot while it is in use, and a new one takes the first free slot."""
    used, assigned = dict.fromkeys(comments), set(slots)
    unassigned = (comment for comment in used if comment not in assigned)
    return [*(slot if slot in used else next(unassigned, "") for slot in slots), *unassigned]
