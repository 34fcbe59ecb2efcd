"""The Grade page's requests: open a class, mark its answers by hand, and write the outputs.

The class stays in the worker between requests, and any request that needs one raises InputError
if none is open. Files are passed as paths in the worker's file system.
"""

import pickle
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import FileIO
from pathlib import Path
from typing import IO, NamedTuple

from schedlab.course.config import CONFIG_TOO_LARGE, MAX_CONFIG_BYTES, Course, decode_course
from schedlab.formatting.summaries import format_count
from schedlab.grading.archives import InputFile, extract_files, list_file_paths
from schedlab.grading.cohort import build_cohort, validate_file_paths
from schedlab.grading.hand_marks import HandMarks, merge_marks, parse_points, read_hand_marks
from schedlab.grading.html_reports import render_feedback
from schedlab.grading.lms import read_roster
from schedlab.grading.mark_rows import list_hold_rows, validate_hand_mark_columns
from schedlab.grading.outputs import FEEDBACK_DIRECTORY, write_outputs
from schedlab.grading.roster import AmbiguousColumnError, Roster
from schedlab.grading.scores import compute_grades, rekey_marks
from schedlab.grading.session import GradingSession, StoredMarks
from schedlab.grading.submission import grade_submission
from schedlab.grading.tables import format_points, read_table_file
from schedlab.grading.workers import get_worker_count
from schedlab.history.file_io import read_bytes
from schedlab.training.progress import ProgressGenerator
from schedlab.validation import InputError, quote_value

from . import views


class _PendingClass(NamedTuple):
    course: Course
    roster: Roster | None
    file_count: int
    jobs: Iterator[str]


_pending: _PendingClass | None = None
_session: GradingSession | None = None


def _require_open[State](state: State | None) -> State:
    if state is None:
        raise InputError("No class is open. Open its files again; your marks are kept.")
    return state


@contextmanager
def _prefix_errors(path: str) -> Iterator[Path]:
    try:
        yield Path(path)
    except AmbiguousColumnError:
        raise
    except InputError as error:
        raise InputError(f"{Path(path).name}: {error}") from None


def _serialise_payload(*values: object) -> str:
    """Only this function's output is ever unpickled. A student's file is plain bytes inside it."""
    return b64encode(pickle.dumps(values)).decode()


def open_class(
    submissions: list[str], config: str | None, roster: str | None, column: str | None, cores: int
) -> views.OpenedClass | views.ColumnChoice:
    """Return the job and worker counts for `submissions` on `cores`, or raise InputError.

    `config` and `roster` are paths too, and all must exist until `collect_results`.
    `column` names the roster's grade column. If that is ambiguous, return the choices.
    """
    global _pending
    parsed_config = parsed_roster = None
    if config:
        with _prefix_errors(config) as path:
            parsed_config = decode_course(read_bytes(path, MAX_CONFIG_BYTES, CONFIG_TOO_LARGE))
    course = parsed_config or Course()
    if roster:
        try:
            with _prefix_errors(roster) as path:
                parsed_roster = read_roster(read_table_file(path), course.title, column)
        except AmbiguousColumnError as error:
            return {"columns": error.choices, "cause": error.cause}
    inputs = [InputFile(p.name, partial(FileIO, p), True) for p in map(Path, submissions)]
    validate_file_paths(paths := list_file_paths(inputs), parsed_roster)
    files = enumerate(extract_files(inputs))
    jobs = (_serialise_payload(index, file, parsed_config) for index, file in files)
    _pending = _PendingClass(course, parsed_roster, len(paths), jobs)
    return {"job_count": len(paths), "worker_count": get_worker_count(len(paths), cores)}


def get_next_job() -> str | None:
    """Return the payload of the next file for any worker's `grade_job`, or None after the last."""
    return next(_require_open(_pending).jobs, None)


def grade_job(payload: str) -> ProgressGenerator[str]:
    """Grade the file in `payload`, and return the payload of its result."""
    index, file, config = pickle.loads(b64decode(payload))
    return _serialise_payload(index, (yield from grade_submission(file, config)))


def collect_results(payloads: list[str]) -> None:
    """Open the class from `grade_job`'s `payloads`, in any order; raise InputError for a gap."""
    global _pending, _session
    course, roster, file_count, _ = _require_open(_pending)
    results = dict(pickle.loads(b64decode(payload)) for payload in payloads)
    if results.keys() != set(range(file_count)):
        raise InputError("Not every file was graded. Grade again.")
    cohort = build_cohort([results[index] for index in range(file_count)], course, roster)
    _pending, _session = None, GradingSession(cohort)


def restore_marks(stored: dict[str, StoredMarks], chosen_keys: list[str]) -> views.MarksUpdate:
    """Load the marks in `stored` for this assignment or under `chosen_keys`; return the class."""
    session = _require_open(_session)
    session.restore_marks(stored, chosen_keys)
    return views.make_marks_update(session)


def get_class_answers(task: str) -> views.TaskAnswers:
    """Return every answer to `task`, which may be the total."""
    return views.make_task_answers(_require_open(_session), task)


def _update_marks(session: GradingSession, marks: HandMarks) -> views.MarksUpdate:
    session.set_marks(marks)
    return views.make_marks_update(session)


def enter_mark(
    student: str, task: str, version: str, edited: views.MarkFields, original: views.MarkFields
) -> views.MarksUpdate:
    """Store the change from `original` to `edited` for `student` and `task`; return the class.

    Raise InputError if `version` is stale, or the points are invalid or conflict with another tab.
    """
    session = _require_open(_session)
    score = session.get_score(student, task)
    if score.key.version != version:
        raise InputError("Another file counts for this student now. Read its answer first.")
    mark = score.hand  # it includes other tabs' edits, which stay
    if edited["points"] != original["points"]:
        points = parse_points(edited["points"], mark.out_of)
        if mark.points not in (None, points, parse_points(original["points"], mark.out_of)):
            conflict = f"Another tab gave this answer {format_points(mark.points)}."
            raise InputError(f"{conflict} Save again to replace that.")
        mark = mark._replace(points=points)
    if edited["comment"] != original["comment"]:
        concurrent = "" if mark.comment == original["comment"].strip() else mark.comment
        newer = mark._replace(comment=edited["comment"].strip())
        mark = mark._replace(comment=concurrent).merge(newer, join_comments=True)
    marks = {key: m for key, m in session.grades.marks.items() if key not in score.comment_keys}
    return _update_marks(session, marks | {score.key: mark})


def drop_earlier_marks(student: str, task: str) -> views.MarksUpdate:
    """Remove the marks for `student`'s earlier answers to `task`, and return the class."""
    session = _require_open(_session)
    score = session.get_score(student, task)
    marks = {key: mark for key, mark in session.grades.marks.items() if key[:2] != (student, task)}
    return _update_marks(session, marks | {score.key: score.hand})


def resolve_hold(student: str, version: str, is_chosen: bool) -> views.MarksUpdate:
    """Set `is_chosen` for the option of `student` and `version`, or raise InputError if none."""
    session = _require_open(_session)
    marks = {key: mark for key, mark, _ in list_hold_rows(session.grades)}
    for hold in session.grades.holds:
        keys = {(option.key.student, option.key.version): option.key for option in hold.options}
        if target := keys.get((student, version)):
            choices = {key: marks[key]._replace(points=None) for key in keys.values()}
            choices[target] = marks[target]._replace(points=1 if is_chosen else None)
            return _update_marks(session, session.grades.marks | choices)
    raise InputError("This hold no longer applies.")


def add_hand_marks(path: str) -> views.MarksImport:
    """Merge the hand-marks.csv at `path` over the marks; return the class or raise InputError."""
    session = _require_open(_session)
    with _prefix_errors(path) as file:
        rows = read_hand_marks(read_table_file(file))
        if not (added := rekey_marks(session.cohort, merge_marks({}, rows))):
            raise InputError("It holds no points and no comments.")
        grades = compute_grades(session.cohort, merge_marks(session.grades.marks, added))
        validate_hand_mark_columns(rows, grades)
        answers = {option.key[:2] for hold in grades.holds for option in hold.options}
        answers |= {(r.student.key, task) for r in grades.results for task in r.all_scores}
        if not (match_count := sum(key[:2] in answers for key in added)):
            name = quote_value(next(iter(added.values())).name)
            marks = f"{format_count(len(added), 'mark')}, such as that for {name}"
            raise InputError(f"No student and task of this class match its {marks}.")
    update = _update_marks(session, grades.marks)
    return {**update, "match_count": match_count, "mark_count": len(added)}


def get_feedback_page(student: str) -> str:
    """Return the feedback HTML for `student`; raise InputError if they are not in the class."""
    session = _require_open(_session)
    return render_feedback(session.cohort.course, session.get_result(student)).decode()


def get_class_downloads(output_directory: str) -> ProgressGenerator[None]:
    """Write the output files into `output_directory`, for the page to read by name."""

    def open_file(name: str) -> IO[bytes]:
        return Path(output_directory, name).open("wb")

    Path(output_directory, FEEDBACK_DIRECTORY).mkdir(parents=True, exist_ok=True)
    yield from write_outputs(_require_open(_session).grades, open_file, link_pages=False)
