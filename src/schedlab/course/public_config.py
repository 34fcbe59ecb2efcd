"""The course as published in the site. Fields are allow-listed, so no answer key can leak."""

from typing import TypedDict

from schedlab.formatting.markdown import render_block, render_inline
from schedlab.validation import InputError

from .config import Course, GuidedDefaults
from .tasks import Task, TaskKind


class PublicChoice(TypedDict):
    value: str  # what the page records as the answer
    html: str


class PublicTask(TypedDict):
    """`html` is sanitised. `text` is its source, which is recorded with the answer."""

    id: str
    kind: TaskKind
    label: str
    points: float
    text: str
    html: str
    choices: list[PublicChoice]
    exercise: str | None


class PublicData(TypedDict):
    """The file at `path`, relative to the page, holds the data's `id` and `record` as JSON."""

    name: str
    path: str


class PublicCourse(TypedDict):
    title: str
    introduction: str
    chapters: list[str]
    seed: int | str
    storage: str
    defaults: GuidedDefaults
    tasks: list[PublicTask]
    data: PublicData | None


def _to_public_task(task: Task) -> PublicTask:
    try:
        if task.model_answer:  # never published, but its TeX is validated here too
            render_block(task.model_answer)
        return {
            "id": task.id,
            "kind": task.kind,
            "label": task.label,
            "points": task.points,
            "text": task.text,
            "html": render_block(task.text, task.is_plain_text),
            "choices": [{"value": text, "html": render_inline(text)} for text in task.choices],
            "exercise": task.exercise or None,
        }
    except InputError as error:
        raise InputError(f"Task {task.id}: {error}") from None


def to_public_course(course: Course, data: PublicData | None = None) -> PublicCourse:
    """Return `course` with `data` and no answer keys; raise InputError if any TeX is invalid."""
    return {
        "title": course.title,
        "introduction": course.introduction,
        "chapters": list(course.chapters),
        "seed": course.seed,
        "storage": course.storage,
        "defaults": course.defaults,
        "tasks": [_to_public_task(task) for task in course.tasks],
        "data": data,
    }
