"""Mark the tasks of one verified history automatically."""

import math
import re
import unicodedata
from typing import NamedTuple

from schedlab.course.task_metrics import HISTORY_METRICS, INTEGER_METRICS, compute_metric
from schedlab.course.tasks import NumberAnswerKey, Task
from schedlab.validation import InputError, NumberField
from schedlab.verification.history import VerificationResult
from schedlab.verification.task_checks import TASK_CHECKS, TaskResult, check_exercise

from .gradebook import DOES_NOT_REPRODUCE, REPRODUCES

MAX_TEXT_LENGTH = 30_000  # just under the capacity of a spreadsheet cell
ALTERNATIVES_NOTE = "The student did not choose between this answer and another version of it:"
ANSWER = NumberField("An answer", 0, -1e300, 1e300)
GROUPED_DIGITS = re.compile(r"[+-]?[1-9][0-9]{0,2}([,. ])[0-9]{3}(\1[0-9]{3})*")
# These decompositions change only a glyph. The others change the value: NFKC turns 10³ into 103.
GLYPH_VARIANTS = ("<wide>", "<small>", "<font>")


class AutomaticMark(NamedTuple):
    """`points` is None if the task needs a hand mark. `mistake` classifies a wrong answer."""

    points: float | None
    answer: str = ""
    expected: str = ""
    note: str = ""
    mistake: str = ""
    first_answer: str = ""
    first_mistake: str = ""
    try_count: int = 0


def truncate_text(text: str, limit: int = MAX_TEXT_LENGTH) -> str:
    """Return `text` cut at `limit`, without NULs or the lone surrogates that JSON can hold."""
    text = text if len(text) <= limit else f"{text[:limit]}… (cut short; the file has the rest)"
    return text.encode(errors="replace").decode().replace("\0", "?")


def mark_task(task: Task, verification: VerificationResult) -> AutomaticMark:
    """Return the mark for `task` of the history in `verification`."""
    if task.kind in TASK_CHECKS:
        return _mark_check(task, verification)
    student = verification.history["student"]
    value = _compute_expected_value(task.answer_key, verification)

    def mark_answer(answer: str) -> AutomaticMark:
        if task.kind == "choice":
            return _mark_choice(task, answer)
        if task.kind == "number":
            return _mark_number(task, answer, value)
        if task.kind == "exercise":
            outputs = student.get("outputs", {}).get(task.id, "")
            result = check_exercise(task.exercise, answer, outputs, student["id"])
            return _convert_result(result, task.points)
        return AutomaticMark(None if task.points else 0)

    answers = (record["answer"] for record in student["answers"] if record["id"] == task.id)
    answer = next(answers, "")
    mark = mark_answer(answer) if answer.strip() else AutomaticMark(0, note="No answer.")
    points, note = mark.points, mark.note
    if alternatives := student.get("alternatives", {}).get(f"answers/{task.id}"):
        note = "\n".join([note, ALTERNATIVES_NOTE, *alternatives]).strip()
        # An exercise's outputs come from the current code, so its alternatives cannot count.
        if task.kind != "exercise" and any(mark_answer(a).points != points for a in alternatives):
            points = None
    if tries := student.get("tries", {}).get(task.id):
        mark = mark._replace(try_count=int(tries["count"]))
        if task.kind in ("choice", "number") and (first := tries["first"]).strip():
            mistake = mark_answer(first).mistake
            mark = mark._replace(first_answer=truncate_text(first, 300), first_mistake=mistake)
    answer, note = truncate_text(answer), truncate_text(note)
    expected = _format_expected(task, value)
    return mark._replace(points=points, answer=answer, expected=expected, note=note)


def _mark_choice(task: Task, answer: str) -> AutomaticMark:
    choice = next((choice for choice in task.choices if choice.split() == answer.split()), None)
    if choice is None:
        return AutomaticMark(None, note="The answer is not one of the task's present choices.")
    is_correct = choice in task.correct_choices
    return AutomaticMark(task.points) if is_correct else AutomaticMark(0, mistake=choice)


def _compute_expected_value(key: NumberAnswerKey, verification: VerificationResult) -> float | None:
    if key.measure in HISTORY_METRICS:
        loss: float | None = HISTORY_METRICS[key.measure](verification)
        return loss
    if key.measure:
        seed = verification.seed_policy.seed
        return None if seed is None else compute_metric(key, seed)
    return key.value


def _get_margin(key: NumberAnswerKey, expected: float) -> float:
    return key.tolerance * (abs(expected) if key.is_relative else 1)


def _format_expected(task: Task, expected: float | None) -> str:
    if expected is None:
        return " or ".join(task.correct_choices)
    key = task.answer_key
    if not _get_margin(key, expected):
        return f"{expected:.10g}"
    tolerance = f"{100 * key.tolerance:g}%" if key.is_relative else f"{key.tolerance:g}"
    return f"{expected:.{6 if key.measure else 10}g} (within {tolerance})"


def _mark_number(task: Task, answer: str, expected: float | None) -> AutomaticMark:
    if expected is None:
        return AutomaticMark(None, note="The right value cannot be worked out for this file.")
    key = task.answer_key
    values, is_ambiguous = _parse_number_answer(answer)
    if not values:
        return AutomaticMark(None, note="The answer is not a plain number.")
    margin = _get_margin(key, expected) + 1e-9 * abs(expected)
    matches = [abs(value - expected) <= margin for value in values]
    if not any(matches):
        return AutomaticMark(0, mistake=_describe_mistake(values[0], expected, key))
    # For an integer metric, the comma in 3,200 cannot be a decimal separator.
    if key.measure in INTEGER_METRICS or (all(matches) if is_ambiguous else matches[0]):
        return AutomaticMark(task.points)
    return AutomaticMark(None, note="The answer can be read as two different numbers.")


def _describe_mistake(value: float, expected: float, key: NumberAnswerKey) -> str:
    """A metric's value differs between students, so only the deviation from it is comparable."""
    if not key.measure:
        return f"{value:g}"
    direction = "high" if value > expected else "low"
    if key.measure in INTEGER_METRICS:
        return f"{abs(value - expected):g} too {direction}"
    return f"{value / expected:.2g} times the right value" if expected else f"too {direction}"


def _mark_check(task: Task, verification: VerificationResult) -> AutomaticMark:
    result, points = TASK_CHECKS[task.kind](verification), task.points
    if task.kind == "reproduces" and result.state != "missing":
        verdict = DOES_NOT_REPRODUCE if verification.mismatches else REPRODUCES
        result = result._replace(answer=verdict)
    if task.kind == "challenge" and (score := verification.challenge_score):
        fractions = task.band_fractions
        fraction = fractions[score.band] if fractions else 1 - score.band / score.band_count
        points = round(fraction * points, 2)
    return _convert_result(result, points)


def _convert_result(result: TaskResult, points_if_done: float) -> AutomaticMark:
    points = {"done": points_if_done, "held": None, "missing": 0, "failed": 0}[result.state]
    answer, note = truncate_text(result.answer), truncate_text(result.note)
    return AutomaticMark(points, answer, result.expected, note, result.mistake)


def _normalise_character(character: str) -> str:
    if character.isspace():
        return " "
    if unicodedata.decomposition(character).startswith(GLYPH_VARIANTS):
        return unicodedata.normalize("NFKC", character)
    return "-" if character == "\N{MINUS SIGN}" else character


def _parse_number_answer(answer: str) -> tuple[list[float], bool]:
    """Return the possible values of `answer`, a decimal one first, and whether it is ambiguous.

    1,250 is ambiguous. 1.250 also has two values but is not, since the lab writes decimals so.
    """
    text = "".join(map(_normalise_character, answer)).strip()
    grouped = [float(re.sub("[,. ]", "", text))] if GROUPED_DIGITS.fullmatch(text) else []
    try:
        return [ANSWER.validate(text), *grouped], bool(grouped) and "," in text
    except InputError:
        return list(filter(math.isfinite, grouped)), False
