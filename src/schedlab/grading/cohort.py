"""Assign each graded submission to its student, and select the one that counts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from schedlab.course.config import Course
from schedlab.formatting.summaries import format_count
from schedlab.history.student_id import normalise_id
from schedlab.validation import InputError, quote_value

from .moodle import validate_participants
from .roster import Roster, RosterEntry, normalise_roster_id
from .submission import GradedSubmission
from .submitters import Lms, Submitter, detect_lms, parse_submitters

NO_SUBMISSION = GradedSubmission(file="", verdict="nothing handed in", detail="")
MAX_LISTED_FILES = 5
BRIGHTSPACE_INDEX = "index.html"
COPY_SUFFIX = re.compile(r"(?P<stem>.*?)(?: ?\((?P<number>[0-9]{1,4})\))?\.\w+", re.DOTALL)


def format_names(names: Sequence[str], separator: str, limit: int) -> str:
    """Return the first `limit` of `names`, joined by `separator`, and the count of the others."""
    overflow = f" and {len(names) - limit} more" if len(names) > limit else ""
    return separator.join(names[:limit]) + overflow


@dataclass(frozen=True)
class Student:
    """`key` is stable for a given roster. Any of `candidates` could count, and the first does."""

    key: str
    name: str
    roster_entry: RosterEntry | None = None
    submissions: Sequence[GradedSubmission] = ()
    candidates: Sequence[GradedSubmission] = (NO_SUBMISSION,)
    hold_reasons: Sequence[str] = ()

    @property
    def submission(self) -> GradedSubmission:
        return self.candidates[0]

    @property
    def verdict(self) -> str:
        return self.submission.verdict

    @property
    def id(self) -> str:
        return (self.roster_entry and self.roster_entry.id) or self.submission.student_id

    @property
    def feedback_recipient(self) -> Submitter | None:
        """Canvas can attach feedback to any of their uploads, not only to the one that counts."""
        if self.roster_entry and self.submissions and self.key.startswith("moodle-"):
            return Submitter("moodle", self.roster_entry.lms_id, self.name)
        submitters = [s.submitter for s in (self.submission, *self.submissions) if s.submitter]
        return max(submitters, key=lambda submitter: bool(submitter.upload_id), default=None)

    @property
    def is_late(self) -> bool:
        records = (self.submission.submitter, self.roster_entry) if self.submissions else ()
        return any(record and record.is_late for record in records)

    @property
    def unused_files(self) -> str:
        """The names of the other files, except duplicates of the one that counts."""
        used = (self.submission.path, self.submission.digest)
        names = [s.path.rpartition("/")[2] for s in self.submissions if (s.path, s.digest) != used]
        return format_names(names, ", ", MAX_LISTED_FILES)


class Cohort(NamedTuple):
    """`unmatched_students` have submissions but are not on the `roster`."""

    course: Course
    roster: Roster | None
    students: list[Student]
    unmatched_students: list[Student]


def validate_file_paths(paths: Sequence[str], roster: Roster | None) -> None:
    """Raise InputError, ahead of the slow grading, if `paths` contradict `roster`."""
    if roster and roster.lms == "moodle":
        validate_participants((found[0] for found in map(parse_submitters, paths) if found), roster)


def build_cohort(
    submissions: Sequence[GradedSubmission], course: Course, roster: Roster | None
) -> Cohort:
    """Return `course`'s `submissions` by student; raise InputError if none matches `roster`."""
    lms = roster.lms if roster else detect_lms([submission.path for submission in submissions])
    entries = roster.students if roster else {}
    submissions = [
        replace(submission, submitter=_find_submitter(submission.path, lms, entries))
        for submission in submissions
        if (lms, submission.path) != ("brightspace", BRIGHTSPACE_INDEX)
    ]
    keys_by_id = defaultdict(set)
    for key, entry in entries.items():
        for alias in entry.aliases:
            keys_by_id[alias].add(key)
    for submission in () if roster else submissions:
        if submission.submitter and (student_id := normalise_roster_id(submission.student_id)):
            keys_by_id[student_id].add(submission.submitter.key)

    groups = defaultdict(list)
    for submission in submissions:
        submitter = submission.submitter
        keys = keys_by_id[normalise_roster_id(submission.student_id)]
        is_matched_by_id = len(keys) == 1 and (not submitter or (roster and submitter.is_anonymous))
        groups[min(keys) if is_matched_by_id else list_own_keys(submission)[0]].append(submission)
    if roster and not groups.keys() & entries.keys():
        raise InputError(
            f"No student on this roster matches the {format_count(len(submissions), 'file')}, such "
            f"as {quote_value(submissions[0].path)}. Is it another course's or assignment's?"
        )

    students = {key: _make_student(key, group) for key, group in groups.items()}
    enrolled = [
        replace(students.pop(key, Student(key, "")), name=entry.name, roster_entry=entry)
        for key, entry in entries.items()
    ]
    others = sorted(students.values(), key=lambda student: (student.name.casefold(), student.key))
    return Cohort(course, roster, enrolled, others) if roster else Cohort(course, None, others, [])


def list_own_keys(submission: GradedSubmission) -> list[str]:
    """Return the student keys that `submission` can get if its ID matches no other student."""
    if submission.submitter:
        return [submission.submitter.key]
    if student_id := normalise_id(submission.student_id):
        return [f"id-{student_id}"]
    return [f"file-{submission.file}", f"file-{submission.path}"]


def _find_submitter(
    path: str, lms: Lms | None, entries: dict[str, RosterEntry]
) -> Submitter | None:
    """Return the outermost submitter in `path`, preferring one who is on the roster."""
    submitters = (submitter for submitter in parse_submitters(path) if submitter.lms == lms)
    return max(submitters, key=lambda submitter: submitter.key in entries, default=None)


def _make_student(key: str, submissions: list[GradedSubmission]) -> Student:
    submissions = sorted(submissions, key=_get_priority, reverse=True)
    candidates = _find_candidates(submissions)
    first = candidates[0]
    name = first.submitter.name if first.submitter else first.student_id or first.file
    return Student(key, name, None, submissions, candidates)


def _get_upload_number(submission: GradedSubmission) -> int:
    return int(submission.submitter.upload_id or 0) if submission.submitter else 0


def _parse_copy_number(name: str) -> tuple[str, int]:
    """A browser saves a second download of "a.zip" as "a (1).zip"."""
    match = COPY_SUFFIX.fullmatch(name)
    return (match["stem"], int(match["number"] or 0)) if match else (name, 0)


def _get_priority(submission: GradedSubmission) -> tuple[object, ...]:
    """Return a sort key, free of ties, that is higher the likelier `submission` is to count."""
    quality = (submission.is_readable, bool(submission.submitter), len(submission.content_digests))
    recency = (_get_upload_number(submission), _parse_copy_number(submission.file)[1])
    return *quality, *recency, submission.file, submission.digest


def _is_resubmission(later: GradedSubmission, earlier: GradedSubmission) -> bool:
    """An LMS's archive holds only each student's current submission, so a later one replaces it."""
    new, old = later.archive, earlier.archive
    if not (later.submitter and earlier.submitter and new and old) or new == old:
        return False
    if _get_upload_number(later) and _get_upload_number(earlier):
        return _get_upload_number(later) > _get_upload_number(earlier)
    (new_stem, new_copy), (old_stem, old_copy) = map(_parse_copy_number, (new.name, old.name))
    copy_difference = new_copy - old_copy if new_stem == old_stem else 0
    if new.timestamp == old.timestamp:
        return copy_difference > 0
    return new.timestamp > old.timestamp and copy_difference >= 0


def _is_superset(full: GradedSubmission, part: GradedSubmission) -> bool:
    """Return whether `full` has all the graded content of `part`, and its submitter, if any."""
    is_trusted = not part.submitter or (full.submitter and full.submitter.key) == part.submitter.key
    return is_trusted and full.content_digests.items() >= part.content_digests.items()


def _find_candidates(submissions: Sequence[GradedSubmission]) -> list[GradedSubmission]:
    """Return those of `submissions`, given by descending priority, that no other supersedes."""
    readable = [submission for submission in submissions if submission.is_readable]
    candidates: list[GradedSubmission] = []
    for submission in readable:
        if not any(_is_superset(other, submission) for other in candidates):
            candidates.append(submission)
    if len(candidates) < 2:
        return candidates or [submissions[0]]
    # A file that is also in the later archive has not been replaced by it.
    current = [old for old in readable if not any(_is_resubmission(new, old) for new in readable)]
    return [c for c in candidates if any(_is_superset(c, other) for other in current)] or candidates
