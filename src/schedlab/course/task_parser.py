"""Parse the [[tasks]] of a lab.toml."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from schedlab.course.exercises.registry import EXERCISES
from schedlab.validation import InputError, NumberField, quote_value, validate_choice

from . import task_metrics as metrics
from .challenge_rules import BANDS
from .tasks import BUILT_IN_TASKS, TOTAL_ID, WARMUP_QUESTION_ID, NumberAnswerKey, Task, TaskKind
from .toml_reader import (
    validate_list,
    validate_names,
    validate_table,
    validate_text,
    validate_texts,
)

COMMON_KEYS = ("id", "kind", "label", "points", "text", "model_answer")
KEYS_BY_KIND = {
    "written": (),
    "choice": ("choices", "answer"),
    "number": ("answer", "measure", "run", "update", "tolerance"),
    "exercise": ("exercise",),
    "challenge": ("shares",),
    "reproduces": (),
    "selection": (),
    "sealed-look": (),
}
POINTS_FIELD = NumberField("points", 0, 0, 1000)
ANSWER_FIELD = NumberField("answer", 0, -1e30, 1e30)
TOLERANCE_FIELD = NumberField("tolerance", 0, 0, 10**9)
BAND_FRACTION_FIELD = NumberField("Each of shares", 0, 0, 1)


class _Table(dict[str, Any]):
    """A TOML table in which a missing key is an InputError."""

    def __missing__(self, key: str) -> Any:
        raise InputError(f"{key} is missing.")


def parse_tasks(value: object, defaults: Mapping[str, Any]) -> list[Task]:
    """Return the tasks in the TOML `value`; raise InputError naming the invalid task and key.

    A number task's run starts from the settings in `defaults`, as the student's page does.
    """
    if not isinstance(value, list):
        raise InputError("tasks must be a list: start each task with [[tasks]], in two brackets.")
    tasks = []
    for number, item in enumerate(value, start=1):
        table = _Table(validate_table(f"Task {number}", item))
        try:
            tasks.append(_parse_task(table, defaults))
        except InputError as error:
            name = f" ({quote_value(table['id'])})" if "id" in table else ""
            raise InputError(f"Task {number}{name}: {error}") from None
    return tasks


def _parse_task(table: _Table, defaults: Mapping[str, Any]) -> Task:
    task = _get_default_task(table)
    validate_names(f"key for a {task.kind} task", table, COMMON_KEYS + KEYS_BY_KIND[task.kind])
    if "text" in table or not task.text:
        task = replace(task, text=validate_text("text", table["text"]), is_plain_text=False)
    label = validate_text("label", table.get("label", task.label))
    task = replace(task, label=label, points=round(POINTS_FIELD.validate(table["points"]), 2))
    if "model_answer" in table:
        task = replace(task, model_answer=validate_text("model_answer", table["model_answer"]))
    if "shares" in table:
        return replace(task, band_fractions=_parse_band_fractions(table["shares"]))
    if task.kind == "number":
        return replace(task, answer_key=_parse_answer_key(table, defaults))
    return _add_choices(task, table) if task.kind == "choice" else task


def _get_default_task(table: _Table) -> Task:
    """Return the task with the defaults that its id and kind imply."""
    id = validate_text("id", table["id"])
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,39}", id):
        raise InputError("id must start with a letter, and have up to 40 letters, digits, - or _.")
    if id in (TOTAL_ID, WARMUP_QUESTION_ID):
        raise InputError("schedlab itself uses this id; choose another.")
    built_in = BUILT_IN_TASKS.get(id)
    default_kind = built_in.kind if built_in else "exercise" if "exercise" in table else "written"
    kind = cast(TaskKind, validate_choice("kind", table.get("kind", default_kind), KEYS_BY_KIND))
    if built_in and built_in.kind == kind:
        return built_in
    if kind in BUILT_IN_TASKS:
        return replace(BUILT_IN_TASKS[kind], id=id)
    if kind == "exercise":
        name = validate_choice("exercise", table["exercise"], EXERCISES)
        text = f"Complete the function {name}."
        return Task(id, kind, EXERCISES[name].label, 0, text, is_plain_text=True, exercise=name)
    return Task(id, kind, re.sub("[-_]", " ", id[0].upper() + id[1:]), 0, "")


def _parse_band_fractions(value: object) -> tuple[float, ...]:
    fractions = tuple(map(BAND_FRACTION_FIELD.validate, validate_list("shares", value)))
    if len(fractions) != len(BANDS):
        raise InputError(f"shares must be {len(BANDS)} numbers, one for each band from the best.")
    return fractions


def _add_choices(task: Task, table: _Table) -> Task:
    choices = validate_texts("choices", table["choices"])
    if len(set(choices)) < max(len(choices), 2):
        raise InputError("choices must be two or more, and all different.")
    answer = table["answer"]
    answers = answer if isinstance(answer, list) and answer else [answer]
    correct = (
        validate_choice("answer", validate_text("answer", each), choices) for each in answers
    )
    return replace(task, choices=tuple(choices), correct_choices=tuple(correct))


def _parse_answer_key(table: _Table, defaults: Mapping[str, Any]) -> NumberAnswerKey:
    if ("answer" in table) == ("measure" in table):
        raise InputError("Give either answer, for a fixed number, or measure.")
    metric = table.get("measure", "")
    if "measure" in table:
        validate_choice("measure", metric, metrics.ALL_METRICS)
    is_exact = not metric or metric in metrics.INTEGER_METRICS
    tolerance = table.get("tolerance", 0 if is_exact else "1%")
    is_relative = isinstance(tolerance, str) and tolerance.endswith("%")
    validate = TOLERANCE_FIELD.validate
    tolerance = validate(tolerance[:-1]) / 100 if is_relative else validate(tolerance)
    key = NumberAnswerKey(measure=metric, tolerance=tolerance, is_relative=is_relative)
    needs_run = bool(metric) and metric not in metrics.HISTORY_METRICS
    for name, is_used in {"run": needs_run, "update": metric in metrics.UPDATE_METRICS}.items():
        if name in table and not is_used:
            raise InputError(f"{name} does not apply to {metric or 'a fixed answer'}.")
    if not needs_run:
        return key if metric else replace(key, value=ANSWER_FIELD.validate(table["answer"]))
    run = validate_table("run", table["run"])
    validate_text("run.method", _Table(run)["method"])
    key = replace(key, run={**defaults, **run} if run.get("model", "linear") == "linear" else run)
    settings = metrics.get_run_settings(key)
    if metric not in metrics.UPDATE_METRICS:
        return key
    needs_check = metric in metrics.CHECK_METRICS
    field = NumberField("update", 0, 0 if needs_check else 1, settings.allowance, is_integer=True)
    update = int(field.validate(table["update"]))
    interval = settings.configured_model.check_interval
    if needs_check and update % interval and update != settings.allowance:
        raise InputError(f"update must be that of a check; they come every {interval} updates.")
    return replace(key, update=update)
