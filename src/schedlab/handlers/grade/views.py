"""The responses to the Grade page. Only the fields named html are markup."""

from collections import Counter, defaultdict
from statistics import mode
from string import ascii_lowercase
from typing import TypedDict

from schedlab.course.tasks import TOTAL_ID, Task, TaskKind
from schedlab.grading.holds import Hold
from schedlab.grading.html_reports import render_markdown
from schedlab.grading.notices import list_notices
from schedlab.grading.scores import ScoreStatus, StudentResult, TaskScore
from schedlab.grading.session import GradingSession, StoredMarks
from schedlab.grading.tables import format_points

SHORTCUT_KEYS = ascii_lowercase[:10]
TITLE_CONFLICT_NOTICE = (
    "Marks are kept under this title for files that are not here. If they are this assignment's, "
    "add the earlier zip, or press Use for this class under Marks on this device."
)


class OpenedClass(TypedDict):
    job_count: int
    worker_count: int


class ColumnChoice(TypedDict):
    """The marker must choose the grade column from `columns`, and open the class again."""

    columns: list[str]
    cause: str


class TaskRow(TypedDict):
    id: str
    kind: TaskKind
    label: str
    points: float
    html: str
    model_html: str
    unmarked_count: int


class StudentRow(TypedDict):
    student: str
    name: str
    id: str
    verdict: str
    detail: str
    total: float | None
    unmarked_tasks: list[str]
    is_late: bool
    is_held: bool
    is_overridden: bool


class HoldOptionRow(TypedDict):
    student: str
    version: str
    label: str
    evidence: str
    is_chosen: bool


class HoldRow(TypedDict):
    name: str
    student: str | None  # None if it holds several
    reason: str
    options: list[HoldOptionRow]


class ClassView(TypedDict):
    """`total` is marked like one of the `tasks`, but has no text."""

    title: str
    has_roster: bool
    tasks: list[TaskRow]
    total: TaskRow
    students: list[StudentRow]
    holds: list[HoldRow]
    warnings: list[str]


class MarksUpdate(TypedDict):
    """The page stores `stored` under `key`, and removes the other `replaced_keys`."""

    view: ClassView
    key: str
    replaced_keys: list[str]
    stored: StoredMarks | None


class MarksImport(MarksUpdate):
    match_count: int
    mark_count: int


class EarlierMark(TypedDict):
    answer: str
    points: float | None
    comment: str


class MarkFields(TypedDict):
    """The text in the fields of the marking form."""

    points: str
    comment: str


class AnswerRow(TypedDict):
    student: str
    version: str
    name: str
    answer: str
    expected: str
    note: str
    status: ScoreStatus
    needs_marking: bool
    points: float | None
    automatic_points: float | None
    saved: MarkFields
    earlier: EarlierMark | None
    override_note: str


class CommentShortcut(TypedDict):
    """`points` are those most often given with `comment`. `key` is empty if none was free."""

    comment: str
    points: float | None
    key: str


class TaskAnswers(TypedDict):
    answers: list[AnswerRow]
    shortcuts: list[CommentShortcut]


def make_marks_update(session: GradingSession) -> MarksUpdate:
    """Return the view of the class in `session`, and the marks for the browser to store."""
    grades, course = session.grades, session.cohort.course
    open_ids = set(map(id, grades.open_holds))
    unmarked = Counter(task for result in grades.results for task in result.unmarked_tasks)
    conflicts = [TITLE_CONFLICT_NOTICE] if session.has_title_conflict else []
    view: ClassView = {
        "title": course.title,
        "has_roster": bool(session.cohort.roster),
        "tasks": [_make_task_row(task, unmarked) for task in course.tasks],
        "total": _make_task_row(Task(TOTAL_ID, "written", "Total", course.points, ""), unmarked),
        "students": list(map(_make_student_row, grades.results)),
        "holds": [_make_hold_row(h) for h in grades.holds if h.chosen or id(h) in open_ids],
        "warnings": conflicts + list_notices(grades),
    }
    key, stored = session.storage_key, session.serialise_marks()
    return {"view": view, "key": key, "replaced_keys": session.loaded_keys, "stored": stored}


def _make_task_row(task: Task, unmarked_counts: Counter[str]) -> TaskRow:
    return {
        "id": task.id,
        "kind": task.kind,
        "label": task.label,
        "points": task.points,
        "html": render_markdown(task.text, task.is_plain_text),
        "model_html": render_markdown(task.model_answer),
        "unmarked_count": unmarked_counts[task.id],
    }


def _make_student_row(result: StudentResult) -> StudentRow:
    return {
        "student": result.student.key,
        "name": result.student.name,
        "id": result.student.id,
        "verdict": result.student.verdict,
        "detail": result.detail,
        "total": result.total.points,
        "unmarked_tasks": result.unmarked_tasks,
        "is_late": result.student.is_late,
        "is_held": result.is_held,
        "is_overridden": bool(result.override_note),
    }


def _make_hold_row(hold: Hold) -> HoldRow:
    options: list[HoldOptionRow] = [
        {
            "student": option.key.student,
            "version": option.key.version,
            "label": option.label,
            "evidence": option.evidence,
            "is_chosen": option == hold.chosen,
        }
        for option in hold.options
    ]
    student = hold.students[0].key if len(hold.students) == 1 else None
    return {"name": hold.name, "student": student, "reason": hold.reason, "options": options}


def _make_answer_row(score: TaskScore, result: StudentResult) -> AnswerRow:
    old = score.earlier
    return {
        "student": score.key.student,
        "version": score.key.version,
        "name": score.hand.name,
        "answer": score.automatic.answer,
        "expected": score.automatic.expected,
        "note": score.automatic.note,
        "status": score.status,
        "needs_marking": score.needs_marking,
        "points": score.points,
        "automatic_points": score.automatic.points,
        "saved": {"points": format_points(score.hand.points), "comment": score.hand.comment},
        "earlier": old and {"answer": old.answer, "points": old.points, "comment": old.comment},
        "override_note": "" if score is result.total else result.override_note,
    }


def make_task_answers(session: GradingSession, task: str) -> TaskAnswers:
    """Return the answers to `task` in `session`, and the comments already used on them."""
    points_by_comment = defaultdict(list)
    for key, mark in session.grades.marks.items():
        if key.task == task:
            points_by_comment[mark.comment].append(mark.points)
    shortcuts: list[CommentShortcut] = [
        {"comment": text, "points": mode(points_by_comment[text]), "key": SHORTCUT_KEYS[i : i + 1]}
        for i, text in enumerate(session.shortcuts.get(task, []))
        if text
    ]
    results = session.grades.results
    answers = [_make_answer_row(score, r) for r in results if (score := r.all_scores.get(task))]
    return {"answers": answers, "shortcuts": shortcuts}
