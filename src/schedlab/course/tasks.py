"""A course's tasks with their answer keys. `public_config` selects what students see."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

TaskKind = Literal[
    "written", "choice", "number", "exercise", "challenge", "reproduces", "selection", "sealed-look"
]
TOTAL_ID = "total"  # reserved for the sum of a student's tasks
WARMUP_QUESTION_ID = "warmup-answer"


@dataclass(frozen=True)
class NumberAnswerKey:
    """A fixed `value`, or a `measure` of the student's file or of a `run` on their data."""

    value: float | None = None
    measure: str = ""
    run: Mapping[str, Any] = field(default_factory=dict)
    update: int | None = None
    tolerance: float = 0
    is_relative: bool = False


@dataclass(frozen=True)
class Task:
    """`text` and `choices` are Markdown with TeX, unless `is_plain_text`."""

    id: str
    kind: TaskKind
    label: str
    points: float
    text: str
    is_plain_text: bool = False
    choices: tuple[str, ...] = ()
    exercise: str = ""
    correct_choices: tuple[str, ...] = ()
    answer_key: NumberAnswerKey = field(default_factory=NumberAnswerKey)
    band_fractions: tuple[float, ...] = ()
    model_answer: str = ""


_BUILT_IN_TEXTS = {
    "experiment": "Experiment. Why can the early and final rankings differ, and did they here? "
    "Which checkpoint would you select? Give its rate, allowance and stopping rule, the work "
    "you actually spent, and the limits of your evidence.",
    "implementation": "Implementation. From your download, reproduce one run's rates. Check the "
    "ends of the warmup and of the decay.",
    "implementation-update": "Implementation. Reproduce one simultaneous update, and list the "
    "check times.",
    "implementation-gradient": "Implementation. Check one gradient by hand, and by finite "
    "difference.",
    "implementation-stop": "Implementation. Reproduce a stopped run, without fitting to any "
    "development label.",
    "management": "Management. Set the work spent on all candidates against what the selected "
    "checkpoint gained. What frozen evaluation and operating evidence would you require before "
    "shipping a model? The timings here predict no production cost.",
    "reproduces": "Training again gives the runs in your file.",
    "selection": "Select a checkpoint of a run on your own data.",
    "sealed-look": "Score on the sealed split just once.",
    "challenge": "Hand in a recipe for the challenge.",
}


def _create_built_in(id: str, kind: TaskKind, label: str, points: float) -> Task:
    return Task(id, kind, label, points, _BUILT_IN_TEXTS[id], is_plain_text=True)


# A task whose id has the previous task's id as a prefix is a subtask of it.
DEFAULT_TASKS = (
    _create_built_in("experiment", "written", "Experiment", 4),
    _create_built_in("implementation", "written", "Implementation: rates", 2),
    _create_built_in("implementation-update", "written", "Implementation: one update", 2),
    _create_built_in("implementation-gradient", "written", "Implementation: one gradient", 2),
    _create_built_in("implementation-stop", "written", "Implementation: a stopped run", 2),
    _create_built_in("management", "written", "Management", 4),
    _create_built_in("reproduces", "reproduces", "Reproduces", 2),
    _create_built_in("selection", "selection", "Selection", 1),
    _create_built_in("sealed-look", "sealed-look", "One sealed look", 1),
)
_CHALLENGE_TASK = _create_built_in("challenge", "challenge", "Challenge", 4)
BUILT_IN_TASKS = {task.id: task for task in (*DEFAULT_TASKS, _CHALLENGE_TASK)}
