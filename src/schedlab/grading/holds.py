"""Withhold a total while its file, its student or its questions are uncertain.

The marker resolves a hold by choosing one of its options. The choice is stored as a hand mark of
one point, so that hand-marks.csv carries it between the page and the command line.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from schedlab.course.config import Course
from schedlab.course.seeds import PER_STUDENT
from schedlab.course.tasks import Task
from schedlab.validation import quote_value

from .automatic_marks import truncate_text
from .cohort import Cohort, Student
from .hand_marks import HandMarks, MarkKey, make_version
from .moodle import has_matching_name
from .roster import normalise_roster_id

# These replace the task ID in a MarkKey. A real ID cannot begin with a parenthesis.
FILE_HOLD, STUDENT_HOLD, CONFIG_HOLD = "(file)", "(student)", "(lab.toml)"
WHOLE_CLASS = "class"  # replaces the student key
MAX_EVIDENCE_LENGTH = 2000
MIN_FILES_WITHOUT_CHALLENGE = 5  # in a smaller class, everyone may have skipped it


class HoldOption(NamedTuple):
    key: MarkKey
    label: str
    evidence: str = ""


class Hold(NamedTuple):
    """Withholds the totals of `students` until `chosen` is one of its `options`."""

    students: Sequence[Student]
    reason: str
    options: Sequence[HoldOption]
    chosen: HoldOption | None

    @property
    def name(self) -> str:
        count = len(self.students)
        return self.students[0].name if count == 1 else f"{count} students"


def apply_holds(cohort: Cohort, marks: HandMarks) -> tuple[Cohort, list[Hold]]:
    """Return `cohort` with the choices in `marks` and its open hold reasons, and all its holds."""
    holds, students, reasons = [], [], defaultdict(list)

    def add_hold(held: list[Student], reason: str, *options: HoldOption) -> HoldOption | None:
        chosen = [o for o in options if o.key in marks and marks[o.key].points == 1]
        holds.append(hold := Hold(held, reason, options, chosen[0] if len(chosen) == 1 else None))
        for student in () if hold.chosen else held:
            reasons[student.key].append(reason)
        return hold.chosen

    for student in cohort.students:
        if len(student.candidates) > 1:
            options = _list_file_options(student, cohort.course)
            reason = f"{len(options)} files differ in graded work. Which one counts?"
            if chosen := add_hold([student], reason, *options):
                student = replace(student, candidates=[student.candidates[options.index(chosen)]])
        students.append(student)
    graded = [student for student in students if student.submission.is_readable]
    for student, reason in _find_identity_conflicts(graded, cohort):
        key = MarkKey(student.key, STUDENT_HOLD, make_version(reason))
        add_hold([student], reason, HoldOption(key, "Count it as theirs"))
    for mismatches, held in _group_course_mismatches(graded, cohort.course):
        key = MarkKey(WHOLE_CLASS, CONFIG_HOLD, make_version(mismatches))
        reason = " ".join(["Is this the site's lab.toml?", *mismatches])
        add_hold(held, reason, HoldOption(key, "Mark by these tasks and keys"))

    students = [replace(student, hold_reasons=reasons[student.key]) for student in students]
    holds.sort(key=lambda hold: hold.options[0].key.task != CONFIG_HOLD)
    return cohort._replace(students=students), holds


def _list_file_options(student: Student, course: Course) -> list[HoldOption]:
    candidates = student.candidates
    differing_tasks = [
        task
        for task in course.tasks
        if len({(c.marks[task.id].answer, c.marks[task.id].points) for c in candidates}) > 1
    ]
    has_several_ids = len({c.content_digests.get("id") for c in candidates}) > 1
    identities = [
        (sorted(c.content_digests.items()), c.submitter and c.submitter.key) for c in candidates
    ]
    all_versions = sorted(map(make_version, identities))  # so that a new file reopens the choice
    options = []
    for candidate, identity in zip(candidates, identities):
        lines = [f"ID: {candidate.student_id}"] if has_several_ids else []
        for task in differing_tasks:
            text = candidate.marks[task.id].answer or candidate.marks[task.id].note
            lines.append(f"{task.label}: {truncate_text(text, MAX_EVIDENCE_LENGTH)}")
        key = MarkKey(student.key, FILE_HOLD, make_version(identity, all_versions))
        options.append(HoldOption(key, f"Count {candidate.file}", truncate_text("\n".join(lines))))
    return options


def _find_identity_conflicts(
    graded: list[Student], cohort: Cohort
) -> Iterator[tuple[Student, str]]:
    owners = {a: s for s in cohort.students if s.roster_entry for a in s.roster_entry.aliases}
    file_ids = {s.key: normalise_roster_id(s.submission.student_id) for s in graded}
    confirmed = {
        s.key for s in graded if s.roster_entry and file_ids[s.key] in s.roster_entry.aliases
    }
    expects_roster_id = cohort.course.seed == PER_STUDENT and 2 * len(confirmed) > len(graded)
    by_id, by_fingerprint = defaultdict(list), defaultdict(list)
    for student in graded:
        by_id[file_ids[student.key]].append(student)
        by_fingerprint[student.submission.fingerprint].append(student)

    for student in graded:
        submission, entry, file_id = student.submission, student.roster_entry, file_ids[student.key]
        quoted, submitter = quote_value(submission.student_id), submission.submitter
        is_confirmed = student.key in confirmed
        # If the roster confirms only one of two equal files, only the other is held.
        copies = (
            other
            for other in by_fingerprint[submission.fingerprint]
            if other is not student and not (is_confirmed and other.key not in confirmed)
        )
        if file_id in owners and not is_confirmed:
            yield student, f"The ID in the file, {quoted}, is that of {owners[file_id].name}."
        elif other := next(copies, None):
            yield student, f"The file has the same runs and answers as that of {other.name}."
        elif is_confirmed:
            continue
        elif file_id and (other := next((s for s in by_id[file_id] if s is not student), None)):
            yield student, f"The ID in the file, {quoted}, is in that of {other.name} too."
        elif entry:
            # Students do not know Canvas's own ID for them, so only another number is comparable.
            is_comparable = file_id.isdigit() and entry.id.isdigit() and entry.id != entry.lms_id
            if submitter and submitter.lms == "moodle" and not has_matching_name(submitter, entry):
                yield student, f"The download names the file for {quote_value(submitter.name)}."
            elif file_id and (expects_roster_id or is_comparable):
                yield student, f"The ID in the file is {quoted}, but the roster has {student.id!r}."


def _group_course_mismatches(
    graded: list[Student], course: Course
) -> list[tuple[list[str], list[Student]]]:
    """Mismatches that affect the same students form one hold."""
    affected = defaultdict(list)
    for index, student in enumerate(graded):
        for mismatch in student.submission.course_mismatches:
            affected[mismatch].append(index)
    if task_ids := ", ".join(map(repr, _find_unattempted_tasks(graded, course))):
        affected[f"No file has any work on {task_ids}."] = list(range(len(graded)))
    groups = defaultdict(list)
    for mismatch, indices in affected.items():
        groups[tuple(indices)].append(mismatch)
    return [(sorted(group), [graded[i] for i in indices]) for indices, group in groups.items()]


def _find_unattempted_tasks(graded: list[Student], course: Course) -> list[str]:
    """Files before version 3 do not list their tasks, so only the class reveals an extra one."""
    if not graded or any(student.submission.has_course_record for student in graded):
        return []
    attempted = {name for student in graded for name in student.submission.content_digests}

    def is_unattempted(task: Task) -> bool:
        if task.kind == "challenge":
            return "challenge" not in attempted and len(graded) >= MIN_FILES_WITHOUT_CHALLENGE
        is_answerable = task.kind in ("choice", "number", "exercise")
        return is_answerable and f"answer {task.id}" not in attempted

    return [task.id for task in course.tasks if task.points and is_unattempted(task)]
