"""The result that the grader will give for the page's work, from the grader's own checks."""

from typing import TypedDict

from schedlab.history.read import read_history
from schedlab.history.records import Checkpoint, DatasetSource
from schedlab.training.progress import ProgressGenerator
from schedlab.verification.history import verify_history_in_steps
from schedlab.verification.seed_policy import make_seed_policy
from schedlab.verification.task_checks import TASK_CHECKS, SealedLooks, TaskState, check_exercise


class TaskReport(TypedDict):
    state: TaskState
    message: str


class ExerciseAnswer(TypedDict):
    """`outputs` is the task's entry in `student.outputs`, or empty."""

    exercise: str
    code: str
    outputs: str


class SealReport(TypedDict):
    """`repeat_flags` has, for each look, whether an earlier look used the same sealed rows.

    `would_repeat` says the same of a new look at `selection`, and `would_forfeit` that it would
    fail the sealed-look task. `abandoned_look` is the look that `selection` would invalidate.
    """

    repeat_flags: list[bool]
    would_repeat: bool
    would_forfeit: bool
    abandoned_look: Checkpoint | None


def check_tasks(text: str, seed: int | str) -> ProgressGenerator[dict[str, TaskReport]]:
    """Return reports by task kind for the history `text` and course `seed`, or raise InputError."""
    result = yield from verify_history_in_steps(read_history(text), seed)
    results = {kind: check_task(result) for kind, check_task in TASK_CHECKS.items()}
    return {kind: {"state": each.state, "message": each.message} for kind, each in results.items()}


def check_exercises(answers: dict[str, ExerciseAnswer], student_id: str) -> dict[str, TaskReport]:
    """Return a report for each task id in `answers`, on the test cases of `student_id`."""
    results = {key: check_exercise(**each, student_id=student_id) for key, each in answers.items()}
    return {key: {"state": each.state, "message": each.message} for key, each in results.items()}


def check_seal(
    selection: Checkpoint | None,
    looks: list[Checkpoint],
    sources: dict[str, DatasetSource],
    student_id: str,
    seed: int | str,
) -> SealReport:
    """Return the effect of `selection` after `looks`, for `student_id` under the course's `seed`.

    `sources` maps the `dataset` of `selection` and of each look to its source.
    """
    before = SealedLooks(looks, sources, make_seed_policy(student_id, seed))
    after = before._replace(looks=[*looks, selection] if selection else looks)
    other_look = before.find_other_look(selection) if selection else None
    return {
        "repeat_flags": [before.is_repeat(index) for index in range(len(looks))],
        "would_repeat": selection is not None and after.is_repeat(len(looks)),
        "would_forfeit": bool(after.own_looks) and after.count_looks() > 1,
        "abandoned_look": other_look if before.count_looks() == 1 else None,
    }
