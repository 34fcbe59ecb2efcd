"""Test a learner's function on random cases, and report the simplest failure."""

import math
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from schedlab.validation import quote_value

from .base import Case, Exercise, KnownMistake, Solution
from .execution import CodeReport, run_code
from .registry import EXERCISES

# Several incorrect patience rules agree on most cases, so distinguishing them takes this many.
SIMPLE_CASE_COUNT = 100
MAX_ITEMS = 20  # more than any correct output has; a generator may be infinite


class CheckFailure(NamedTuple):
    message: str
    mistake: KnownMistake | None


def check_solution(exercise: str, code: str, seed: int) -> CodeReport:
    """Run `code` on the cases of `exercise` that `seed` generates, and return the report."""
    cases = sample_cases(EXERCISES[exercise], Random(seed), SIMPLE_CASE_COUNT)
    outputs: list[object] = []
    started_cases: list[Case] = []

    def test_function(function: Solution, report: CodeReport) -> None:
        mutated: set[str] = set()
        for case in cases:
            started_cases.append(case)
            arguments = deepcopy(case)
            outputs.append(normalise_output(function(*arguments.values())))
            mutated.update(name for name in case if not _is_unchanged(arguments[name], case[name]))
        if failure := find_failure(EXERCISES[exercise], cases, outputs):
            report["error_message"] = failure.message
            return
        report["success"] = f"Right on all {len(cases)} unseen cases."
        if mutated:
            names = " and ".join(sorted(mutated))
            report["success"] += f" But it changes the caller's {names}; work on a copy."

    report = run_code(code, exercise, test_function)
    if len(started_cases) > len(outputs):
        report["error_message"] += f" (called with {_format_case(started_cases[-1])})"
    return report


def sample_cases(exercise: Exercise, random: Random, count: int) -> list[Case]:
    """Return `count` simple, then 2 × `count` general cases of `exercise`, drawn from `random`.

    Each group is sorted by printed length, so the first failing case is the easiest to read.
    """
    simple = [exercise.sample_simple_case(random) for _ in range(count)]
    general = [exercise.sample_general_case(random) for _ in range(2 * count)]
    for group in (simple, general):
        group.sort(key=lambda case: len(_format_case(case)))
    return simple + general


def _format_case(case: Case) -> str:
    return ", ".join(f"{name} = {value!r}" for name, value in case.items())


def _is_unchanged(after: object, before: object) -> bool:
    """Only lists are mutable. Adding and then subtracting a step may leave a rounding error."""
    if not isinstance(before, list):
        return not isinstance(before, float) or is_close(normalise_output(after), before)
    if not isinstance(after, list) or len(after) != len(before):
        return False
    return all(map(_is_unchanged, after, before))


def find_failure(
    exercise: Exercise, cases: list[Case], outputs: list[object]
) -> CheckFailure | None:
    """Return why the `outputs` for `cases` do not solve `exercise`, or None if they do."""
    results = list(zip(cases, outputs))
    failures = [
        (case, output)
        for case, output in results
        if not is_close(output, exercise.solution(**case))
    ]
    if not failures:
        return None
    case, output = failures[0]
    summary = f"Wrong on {len(failures)} of {len(cases)} cases."
    pair = output, normalise_output(exercise.solution(**case))
    digits = 12 if len({_format_output(each, 6) for each in pair}) == 1 else 6
    actual, expected = (_format_output(each, digits) for each in pair)
    example = f"With {_format_case(case)}, it returned {actual}; the right answer is {expected}."
    # A mistake is reported only if it alone reproduces every output, the correct ones included.
    mistakes = [
        mistake
        for mistake in exercise.known_mistakes
        if all(is_close(output, mistake.solution(**case)) for case, output in results)
    ]
    if len(mistakes) != 1:
        return CheckFailure(f"{summary} {example}", None)
    hint = f"Every answer is what you would get if {mistakes[0].hint}. {mistakes[0].explanation}"
    return CheckFailure(f"{summary} {hint} {example}", mistakes[0])


class _HugeInteger:
    """Placeholder for an int that overflows a float, and may exceed the digit limit of `repr`."""

    def __repr__(self) -> str:
        return "a number of over 300 digits"


def normalise_output(output: Any) -> object:
    """Return `output` with any number as a float, and any array or iterator as a new list."""
    output = _unwrap_array(output)
    if isinstance(output, Sequence | Iterator) and not isinstance(output, str | bytes):
        return [_coerce_float(_unwrap_array(item)) for item in islice(output, MAX_ITEMS + 1)]
    return _coerce_float(output)


def _unwrap_array(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _coerce_float(value: Any) -> object:
    if isinstance(value, bool) or not hasattr(type(value), "__float__"):
        return value
    try:
        return float(value)
    except OverflowError:
        return _HugeInteger()


def is_close(actual: object, expected: Any) -> bool:
    """Return whether the normalised output `actual` equals `expected`, up to rounding."""
    if isinstance(expected, list):
        if not isinstance(actual, list) or len(actual) != len(expected):
            return False
        return all(map(is_close, actual, expected))
    if expected is None:
        return actual is None
    return isinstance(actual, float) and math.isclose(actual, expected, rel_tol=1e-7, abs_tol=1e-10)


def _format_output(output: object, digits: int) -> str:
    def format_item(item: object) -> str:
        return f"{item + 0.0:.{digits}g}" if isinstance(item, float) else quote_value(item)

    if not isinstance(output, list):
        return format_item(output)
    suffix = ", ..." if len(output) > MAX_ITEMS else ""
    return f"[{', '.join(map(format_item, output[:MAX_ITEMS]))}{suffix}]"
