"""List the rows of hand-marks.csv for a graded class, and validate those that are read back."""

import re
from collections import defaultdict
from typing import get_args

from schedlab.course.tasks import TOTAL_ID
from schedlab.validation import NUMBER_PATTERN, InputError, quote_value

from .hand_marks import HandMark, HandMarks, MarkRow
from .scores import Grades, ScoreStatus, TaskScore
from .tables import format_points

NUMBER = re.compile(NUMBER_PATTERN)
NUMBER_LIKE = re.compile(r"(?=.*\d)[\d\W_eE]+", re.DOTALL)
STATUS_ORDER = get_args(ScoreStatus)
UNUSED_STATUS = "not counted: for an earlier answer, or one that is not here"


def _format_status(score: TaskScore) -> str:
    automatic, note = f"automatic: {format_points(score.automatic.points)}", score.automatic.note
    if score.status == "automatic":
        return "automatic: waits for the tasks" if score.points is None else automatic
    if score.status == "held":
        return "held: see the first rows"
    if score.status == "marked":
        is_override = score.key.task == TOTAL_ID and note
        return f"marked: it overrules the sum; {note}" if is_override else "marked"
    reasons = [note.removesuffix(".") if score.automatic.points is None else automatic]
    if score.earlier:
        reasons.insert(0, f"changed since it was given {format_points(score.earlier.points)}")
    return f"to mark: {'; '.join(filter(None, reasons))}".removesuffix(": ")


def list_hold_rows(grades: Grades) -> list[MarkRow]:
    """Return a row for each option of each hold in `grades`."""
    rows = []
    for hold in grades.holds:
        scope = "one of these rows" if len(hold.options) > 1 else "this row to agree"
        status = "settled" if hold.chosen else f"held: put 1 in the points of {scope}"
        for key, label, evidence in hold.options:
            answer = "\n".join(filter(None, [hold.reason, f"{label}?", evidence]))
            mark = grades.marks.get(key, HandMark(None, "", 1))
            rows.append((key, mark._replace(name=hold.name, answer=answer), status))
    return rows


def list_mark_rows(grades: Grades) -> list[MarkRow]:
    """Return the holds of `grades`, its scores by status and task, and then its unused marks."""
    by_task = defaultdict(list)
    for result in grades.results:
        for task, score in result.all_scores.items():
            by_task[task].append(score)
    by_task[TOTAL_ID] = by_task.pop(TOTAL_ID, [])
    scores = [score for task_scores in by_task.values() for score in task_scores]
    scores.sort(key=lambda score: STATUS_ORDER.index(score.status))
    rows = list_hold_rows(grades) + [(s.key, s.hand, _format_status(s)) for s in scores]
    used = {key for key, _, _ in rows}.union(*(score.comment_keys for score in scores))
    return rows + [(k, mark, UNUSED_STATUS) for k, mark in grades.marks.items() if k not in used]


def validate_hand_mark_columns(rows: HandMarks, grades: Grades) -> None:
    """Raise InputError if `rows` have a mark in a column that `grades` would overwrite."""
    for key, expected, _ in list_mark_rows(grades):
        if (row := rows.get(key)) is None or row.points is not None:
            continue
        if row.out_of != expected.out_of:
            column, value = "out_of", format_points(row.out_of)
        # A spreadsheet reformats numbers, so only a number in place of text counts as a change.
        elif NUMBER.match(row.answer) and not NUMBER_LIKE.fullmatch(expected.answer):
            column, value = "answer", row.answer
        elif NUMBER.match(row.name) and not NUMBER.match(expected.name):
            column, value = "name", row.name
        else:
            continue
        raise InputError(
            f"In the row of {quote_value(expected.name)} for {key.task!r}, {column} was changed "
            f"to {quote_value(value)}. A mark belongs in points."
        )
