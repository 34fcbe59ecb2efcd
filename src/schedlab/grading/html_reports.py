"""Render the feedback pages and summary.html. All but the instructor's Markdown is escaped."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pkgutil import get_data
from statistics import fmean, median

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup, escape

from schedlab.course.config import Course
from schedlab.course.tasks import Task
from schedlab.formatting.markdown import render_block, render_inline
from schedlab.validation import InputError

from .cohort import Cohort, Student
from .gradebook import group_similar_entries
from .notices import list_hold_notices, list_notices
from .scores import Grades, StudentResult
from .submission import GradedSubmission
from .tables import format_points

MAX_LISTED_VALUES = 5


@cache
def render_markdown(text: str, is_plain_text: bool = False, is_inline: bool = False) -> Markup:
    """Return `text` as HTML: unparsed if `is_plain_text`, and with no paragraph if `is_inline`."""
    try:
        return Markup(render_inline(text) if is_inline else render_block(text, is_plain_text))
    except InputError:  # TeX that an earlier release's site accepted must not stop grading
        return escape(text)


_templates = Environment(
    loader=FunctionLoader(lambda name: (get_data(__name__, f"templates/{name}") or b"").decode()),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(points=format_points, markdown=render_markdown)


def render_feedback(course: Course, result: StudentResult) -> bytes:
    """Return the feedback page for one student's `result` in `course`."""
    html = _templates.get_template("feedback.html").render(result._asdict(), course=course)
    return html.encode(errors="replace")


def render_summary(grades: Grades, links: dict[str, str]) -> bytes:
    """Return summary.html for `grades`. `links` maps student keys to pages, or is empty."""
    cohort, results = grades.cohort, grades.results
    submissions = [student.submission for student in cohort.students]
    totals = [result.total.points for result in results if result.total.points is not None]
    html = _templates.get_template("summary.html").render(
        cohort._asdict(),
        results=results,
        links=links,
        warnings=[*list_hold_notices(grades), *list_notices(grades)],
        verdicts=Counter(submission.verdict for submission in submissions).most_common(),
        total_count=len(totals),
        median=median(totals) if totals else None,
        task_statistics=[_summarise_task(task, results) for task in cohort.course.tasks],
        predictions={phase: _count_predictions(submissions, phase) for phase in ("early", "final")},
        warmup_answers=_count_most_common(s.first_warmup_answer.strip() for s in submissions),
        challenge_bands=_group_challenge_scores(submissions, cohort.course.tasks),
        similarity_matches=_find_similarity_matches(cohort),
    )
    return html.encode(errors="replace")


def _count_most_common(values: Iterable[str]) -> list[tuple[str, int]]:
    """Break ties alphabetically, and ignore empty values."""
    return Counter(sorted(filter(None, values))).most_common(MAX_LISTED_VALUES)


def _summarise_task(task: Task, results: Sequence[StudentResult]) -> dict[str, object]:
    scores = [result.scores[task.id] for result in results if result.scores]
    points = [score.points for score in scores if score.points is not None]
    full, none = points.count(task.points), points.count(0) if task.points else 0
    part, unmarked = len(points) - full - none, len(scores) - len(points)
    marks = [score.automatic for score in scores]
    first_mistakes = (mark.first_mistake if mark.first_answer else mark.mistake for mark in marks)
    has_first_tries = any(mark.first_answer for mark in marks)
    return {
        "task": task,
        "mean": fmean(points) if points else None,
        "counts": {"full": full, "part": part, "none": none, "waiting": unmarked},  # CSS classes
        "mistakes": _count_most_common(mark.mistake for mark in marks),
        "first_mistakes": _count_most_common(first_mistakes) if has_first_tries else [],
    }


def _count_predictions(
    submissions: list[GradedSubmission], phase: str
) -> list[tuple[str, int, int]]:
    """Return each predicted leader, with the number of predictions and of correct ones."""
    picks = [s.predictions[phase] for s in submissions if phase in s.predictions]
    counts = _count_most_common(label for label, _ in picks)
    return [(label, count, picks.count((label, True))) for label, count in counts]


def _group_challenge_scores(
    submissions: list[GradedSubmission], tasks: Sequence[Task]
) -> dict[str, list[float]]:
    task_id = next((task.id for task in tasks if task.kind == "challenge"), "")
    bands = defaultdict(list)
    for score, band in sorted(
        (submission.challenge_score, submission.marks[task_id].note)
        for submission in submissions
        if task_id and submission.challenge_score is not None
    ):
        bands[band].append(score)
    return bands


def _find_similarity_matches(cohort: Cohort) -> list[tuple[list[Student], dict[str, str]]]:
    """Return each group of students with what they share and its text, most evidence first."""
    labels = {task.id: task.label for task in cohort.course.tasks}
    students = [*cohort.students, *cohort.unmatched_students]
    groups: dict[tuple[int, ...], dict[str, str]] = defaultdict(dict)
    for key, indices in group_similar_entries([s.submission for s in students]).items():
        evidence, example = groups[tuple(indices)], students[indices[-1]].submission
        match key.kind:
            case "identical_file":
                evidence["The same runs and answers"] = ""
            case "same_sitting":
                evidence["Work from the same visit to the page"] = ""
            case "same_id":
                evidence["The same ID"] = example.student_id
            case "identical_answer":
                evidence[f"The same answer to “{labels[key.task]}”"] = example.answers[key.task]
    ranked = sorted(groups.items(), key=lambda group: (-len(group[1]), len(group[0])))
    return [([students[index] for index in indices], evidence) for indices, evidence in ranked]
