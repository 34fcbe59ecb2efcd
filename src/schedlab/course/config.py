"""The course configuration, and its parser for lab.toml."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, TypedDict, cast

from schedlab import validation
from schedlab.optim.line_search import LINE_SEARCHES
from schedlab.optim.schedules import DEFAULT_SCHEDULES
from schedlab.validation import SEED, InputError, quote_value, validate_choice

from .chapters import CHAPTERS, OPTIONAL_CHAPTERS
from .seeds import PER_STUDENT
from .task_parser import parse_tasks
from .tasks import DEFAULT_TASKS, Task
from .toml_reader import parse_toml, validate_names, validate_table, validate_text, validate_texts

STORAGE_MODES = ("device", "tab")
GUIDED_METHODS = (*DEFAULT_SCHEDULES, *LINE_SEARCHES)
GUIDED_FIELDS = {
    "peak": validation.GUIDED_PEAK,
    "allowance": validation.GUIDED_ALLOWANCE,
    "patience": validation.PATIENCE,
}
MAX_CONFIG_BYTES = 1_000_000
CONFIG_TOO_LARGE = "The file is over 1 MB, the limit."


class GuidedDefaults(TypedDict):
    method: str
    peak: float
    allowance: int
    patience: int


class ClassDataConfig(NamedTuple):
    """A CSV `file`, relative to lab.toml, and the names of its `x` and `y` columns."""

    file: str
    x: str | None = None
    y: str | None = None


@dataclass(frozen=True)
class Course:
    title: str = "How to choose a learning rate"
    introduction: str = (
        "Four plans train the same small model, in real Python, in your browser. "
        "Predict which one wins, then find out."
    )
    chapters: tuple[str, ...] = OPTIONAL_CHAPTERS
    seed: int | str = int(SEED.default)
    storage: str = STORAGE_MODES[0]
    defaults: GuidedDefaults = field(default_factory=lambda: _parse_defaults({}))
    tasks: tuple[Task, ...] = DEFAULT_TASKS
    data: ClassDataConfig | None = None

    @property
    def questions(self) -> dict[str, str]:
        return {task.id: task.text for task in self.tasks if task.kind == "written"}

    @property
    def points(self) -> float:
        return round(sum(task.points for task in self.tasks), 2)


def decode_course(content: bytes) -> Course:
    """Return the course in the lab.toml `content`; raise InputError if it is invalid."""
    text = content.decode("utf-8-sig", errors="replace")
    if "\N{REPLACEMENT CHARACTER}" in text or "\0" in text:  # UTF-16 may have only the NULs
        raise InputError("It is not UTF-8 text. Save it as UTF-8 and try again.")
    return parse_course(text)


def parse_course(text: str) -> Course:
    """Return the course in the lab.toml `text`; raise InputError naming any invalid key."""
    table = parse_toml(text)
    parsers: dict[str, Callable[[object], Any]] = {
        "title": partial(validate_text, "title"),
        "introduction": partial(validate_text, "introduction"),
        "chapters": _parse_chapters,
        "seed": _parse_seed,
        "storage": lambda value: validate_choice("storage", value, STORAGE_MODES),
        "defaults": _parse_defaults,
        "data": _parse_data,
    }
    validate_names("key", table, [*parsers, "tasks", "questions"])
    course = Course(**{key: parse(table[key]) for key, parse in parsers.items() if key in table})
    tasks = parse_tasks(table["tasks"], course.defaults) if "tasks" in table else [*DEFAULT_TASKS]
    for number, question in enumerate(validate_texts("questions", table.get("questions", [])), 1):
        id, label = f"question-{number}", f"Question {number}"
        tasks.append(Task(id, "written", label, 2, question, is_plain_text=True))
    for id, count in Counter(task.id for task in tasks).items():
        if count > 1:
            raise InputError(f"{count} tasks have the id {quote_value(id)}; give each its own.")
    if "challenge" not in course.chapters and any(task.kind == "challenge" for task in tasks):
        raise InputError('A task marks the challenge, so chapters must include "challenge".')
    return replace(course, tasks=tuple(tasks))


def _parse_chapters(value: object) -> tuple[str, ...]:
    names = validate_texts("chapters", value)
    validate_names("chapter", names, [chapter.id for chapter in CHAPTERS])
    return tuple(name for name in OPTIONAL_CHAPTERS if name in names)


def _parse_seed(value: object) -> int | str:
    try:
        return PER_STUDENT if value == PER_STUDENT else int(SEED.validate(value))
    except InputError:
        requirement = f'{SEED.requirement} or "{PER_STUDENT}"'
        raise InputError(f"seed: {requirement}, not {quote_value(value)}.") from None


def _parse_defaults(value: object) -> GuidedDefaults:
    if not isinstance(value, dict):
        raise InputError("defaults must be a table: put its keys under [defaults].")
    validate_names("key under [defaults]", value, ["method", *GUIDED_FIELDS])
    defaults = {"method": value.get("method", "cosine")}
    validate_choice("method", validate_text("defaults.method", defaults["method"]), GUIDED_METHODS)
    for name, number_field in GUIDED_FIELDS.items():
        try:
            defaults[name] = number_field.validate(value.get(name, number_field.default))
        except InputError as error:
            raise InputError(f"defaults.{name}: {error}") from None
    return cast(GuidedDefaults, defaults)


def _parse_data(value: object) -> ClassDataConfig:
    table = {"file": "", **validate_table("data", value)}
    validate_names("key under [data]", table, ClassDataConfig._fields)
    return ClassDataConfig(**{key: validate_text(f"data.{key}", table[key]) for key in table})
