"""Combine automatic marks, hand marks and holds into each student's scores and total."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from schedlab.course.tasks import TOTAL_ID

from .automatic_marks import AutomaticMark
from .cohort import Cohort, Student, list_own_keys
from .hand_marks import HandMark, HandMarks, MarkKey, make_version
from .holds import Hold, apply_holds
from .tables import format_points

ScoreStatus = Literal["changed", "to mark", "held", "marked", "automatic"]  # most urgent first


class TaskScore(NamedTuple):
    key: MarkKey
    automatic: AutomaticMark
    hand: HandMark
    status: ScoreStatus
    points: float | None
    comment_keys: Sequence[MarkKey]  # of other versions whose comment, without points, carries over
    earlier: HandMark | None = None  # given to another version of the answer, so it does not count

    @property
    def needs_marking(self) -> bool:
        return self.status in ("changed", "to mark")


class StudentResult(NamedTuple):
    """`scores` is by task ID, and is empty if the student has no readable file."""

    student: Student
    scores: dict[str, TaskScore]
    total: TaskScore

    @property
    def all_scores(self) -> dict[str, TaskScore]:
        return {**self.scores, TOTAL_ID: self.total}

    @property
    def unmarked_tasks(self) -> list[str]:
        """The tasks that need a hand mark before there is a total."""
        if self.total.points is not None:
            return []
        return [task for task, score in self.all_scores.items() if score.needs_marking]

    @property
    def is_held(self) -> bool:
        return self.total.status == "held"

    @property
    def override_note(self) -> str:
        """Empty unless a hand mark for the total overrides the sum of the tasks."""
        if not (self.scores and self.total.status == "marked"):
            return ""
        return f"a total entered by hand overrules the sum; {self.total.automatic.note}"

    @property
    def detail(self) -> str:
        student, entry = self.student, self.student.roster_entry
        parts = [
            *(student.hold_reasons if self.is_held else ()),
            self.override_note,
            student.submission.detail,
            "it is still a draft in Moodle" if entry and entry.is_draft else "",
            "the roster's mark cannot be changed" if entry and entry.is_locked else "",
            student.unused_files and f"not used: {student.unused_files}",
        ]
        return "; ".join(part.removesuffix(".") for part in parts if part)


class Grades(NamedTuple):
    """`cohort` has the chosen files, and `marks` are under its students' current keys."""

    cohort: Cohort
    marks: HandMarks
    holds: list[Hold]
    results: list[StudentResult]

    @property
    def open_holds(self) -> list[Hold]:
        """The holds that still withhold a total. A hand mark for the total also resolves them."""
        held = {result.student.key for result in self.results if result.is_held}
        return [h for h in self.holds if not h.chosen and any(s.key in held for s in h.students)]


def rekey_marks(cohort: Cohort, marks: HandMarks) -> HandMarks:
    """Return `marks` under the student keys of `cohort`, which a roster or a new zip can change."""
    new_keys = defaultdict(set)
    for student in cohort.students:
        for submission in student.submissions:
            for old_key in list_own_keys(submission):
                new_keys[old_key].add(student.key)
    current_keys = {student.key for student in cohort.students}
    rekeyed = {}
    for key, mark in marks.items():
        students = set() if key.student in current_keys else new_keys[key.student]
        target = key._replace(student=min(students)) if len(students) == 1 else key
        rekeyed[key if target in marks or target in rekeyed else target] = mark
    return rekeyed


def compute_grades(cohort: Cohort, marks: HandMarks) -> Grades:
    """Return the grades of `cohort`, with the hand `marks` applied."""
    marks = rekey_marks(cohort, marks)
    cohort, holds = apply_holds(cohort, marks)
    keys_by_answer = defaultdict(list)
    for key in marks:
        keys_by_answer[key.student, key.task].append(key)

    def score_task(
        student: Student, task: str, out_of: float, mark: AutomaticMark, *version_parts: object
    ) -> TaskScore:
        key = MarkKey(student.key, task, make_version(float(out_of), *version_parts))
        hand = marks.get(key, HandMark(None, "", out_of))
        other_keys = [k for k in keys_by_answer.get((student.key, task), ()) if k != key]
        comment_keys = [k for k in other_keys if marks[k].points is None and marks[k].comment]
        for comment_key in comment_keys:
            hand = marks[comment_key].merge(hand, join_comments=True)
        hand = hand._replace(out_of=out_of, name=student.name, answer=mark.answer)
        if hand.points is not None and hand.points <= out_of:
            return TaskScore(key, mark, hand, "marked", hand.points, comment_keys)
        if earlier := [marks[k] for k in other_keys if marks[k].points is not None]:
            return TaskScore(key, mark, hand, "changed", None, comment_keys, earlier[-1])
        status: ScoreStatus = "to mark" if mark.points is None else "automatic"
        return TaskScore(key, mark, hand, status, mark.points, comment_keys)

    results = []
    for student in cohort.students:
        submission, scores = student.submission, {}
        for task in cohort.course.tasks if submission.is_readable else ():
            mark = submission.marks[task.id]
            version_parts = (mark.answer.split(), mark.expected, mark.points)
            scores[task.id] = score_task(student, task.id, task.points, mark, *version_parts)
        points = [score.points for score in scores.values()]
        subtotal = round(sum(filter(None, points)), 2)
        mark = AutomaticMark(
            subtotal if submission.is_readable and not student.hold_reasons else None,
            answer="\n".join([student.verdict, *student.hold_reasons]),
            note=f"the tasks so far add up to {format_points(subtotal)}" if scores else "",
        )
        total = score_task(student, TOTAL_ID, cohort.course.points, mark, submission.digest or None)
        if student.hold_reasons and total.status != "marked":
            total = total._replace(status="held")
        if total.status == "automatic" and None in points:
            total = total._replace(points=None)
        results.append(StudentResult(student, scores, total))
    return Grades(cohort, marks, holds, results)
