"""The warnings that an instructor should read before importing the grades."""

from collections.abc import Iterator

from schedlab.course.tasks import TOTAL_ID
from schedlab.formatting.summaries import format_count

from .cohort import format_names
from .holds import WHOLE_CLASS
from .lms import get_scale_factor, scale_totals
from .moodle import MODIFIED_COLUMN, MODIFIED_HEADING
from .roster import ROUNDED_NUMBER, Roster, normalise_roster_id
from .scores import Grades
from .submitters import make_feedback_file_name
from .tables import format_points

MAX_LISTED_NAMES = 3
MAX_LISTED_HOLDS = 10


def list_hold_notices(grades: Grades) -> list[str]:
    """Return a notice for each of the first open holds of `grades`, and a count of the others."""
    holds = grades.open_holds
    notices = [f"Held, {hold.name}: {hold.reason}" for hold in holds[:MAX_LISTED_HOLDS]]
    overflow = len(holds) - len(notices)
    return [*notices, f"And {format_count(overflow, 'more hold')}."] if overflow else notices


def list_notices(grades: Grades) -> list[str]:
    """Return every notice about `grades` other than its holds."""
    results, roster = grades.results, grades.cohort.roster
    all_keys = {result.student.key for result in results}
    graded_keys = {result.student.key for result in results if result.scores}
    orphan_names = {
        mark.name: None
        for key, mark in grades.marks.items()
        if key.student not in (all_keys if key.task == TOTAL_ID else graded_keys)
        and key.student != WHOLE_CLASS
    }
    scores = [(result.student.name, result.all_scores.values()) for result in results]
    groups = {
        "Marks are kept for students whose files are not here; add their zip too": [*orphan_names],
        "Marked before, but changed since, so to mark again": [
            name for name, own in scores if any(score.status == "changed" for score in own)
        ],
        "A comment on an earlier version of an answer is still in the feedback of": [
            name for name, own in scores if any(score.comment_keys for score in own)
        ],
        "A total entered by hand overrules the tasks of": [
            result.student.name for result in results if result.override_note
        ],
        "Not on the roster, so not marked": [
            student.submission.file for student in grades.cohort.unmatched_students
        ],
        **(_group_roster_notices(grades, roster) if roster else {}),
    }
    notices = [
        f"{text}: {format_names(names, '; ', MAX_LISTED_NAMES)}."
        for text, names in groups.items()
        if names
    ]
    return [*notices, *_list_import_notices(grades)]


def _group_roster_notices(grades: Grades, roster: Roster) -> dict[str, list[str]]:
    replaced = []
    for key, total in scale_totals(grades, roster).items():
        entry, new = roster.students[key], format_points(total)
        old = entry.cells[roster.grade_column].strip()
        if old.replace(",", ".") not in ("", new, f"{total:.1f}", f"{total:.2f}"):
            replaced.append(f"{entry.name} ({old} by {new})")
    submitted = [(s, roster.students[s.key]) for s in grades.cohort.students if s.submissions]
    return {
        "import.csv replaces the roster's mark for": replaced,
        "Excused or locked in the course system, so import.csv has no mark for": [
            entry.name for _, entry in submitted if entry.is_locked
        ],
        "Marked, but still a draft in Moodle": [
            entry.name for _, entry in submitted if entry.is_draft
        ],
        "The ID in the file is not one that the roster has for": [
            entry.name
            for student, entry in submitted
            if normalise_roster_id(student.submission.student_id) not in ("", *entry.aliases)
            and not student.hold_reasons
        ],
        "A spreadsheet rounded the roster's ID, so it is not used, for": [
            e.name for e in roster.students.values() if any(map(ROUNDED_NUMBER.match, e.cells))
        ],
        "The course system takes feedback only for an uploaded file, so send it yourself to": [
            entry.name
            for student, entry in submitted
            if not (
                (recipient := student.feedback_recipient) and make_feedback_file_name(recipient)
            )
        ],
    }


def _list_import_notices(grades: Grades) -> Iterator[str]:
    course, roster, students, _ = grades.cohort
    if roster is None:
        yield "With no roster there is no import.csv, and no row for anyone who sent nothing."
        return
    if not roster.max_points:
        yield "The roster gives the assignment no maximum, so import.csv is not scaled."
    elif get_scale_factor(grades, roster) != 1:
        source, target = format_points(course.points), format_points(roster.max_points)
        yield f"import.csv scales the tasks' {source} points to the assignment's {target}."
    if roster.lms == "moodle" and MODIFIED_COLUMN not in roster.column_names:
        heading = repr(MODIFIED_HEADING)
        yield f"The worksheet lacks {heading}, so import.csv adds that column, in English."
    if any((recipient := s.feedback_recipient) and recipient.is_anonymous for s in students):
        yield "Canvas imports no marks for an anonymous assignment until its grades are posted."
