"""Record an exercise's outputs on per-student cases, so that grading runs no learner's code."""

import json
import math
import zlib
from copy import deepcopy
from random import Random
from typing import NamedTuple

from schedlab.history.student_id import normalise_id
from schedlab.validation import quote_value

from .base import Case, Solution
from .checker import find_failure, normalise_output, sample_cases
from .execution import CodeReport, run_code
from .registry import EXERCISES

SIMPLE_CASE_COUNT = 50


class OutputsReport(CodeReport):
    outputs: str  # RecordedOutputs as JSON, for `student.outputs`


class RecordedOutputs(NamedTuple):
    """`cases` and `code` are the checksums of what produced `values`."""

    cases: str
    code: str
    values: list[object]
    error: str


def generate_student_cases(exercise: str, student_id: str) -> list[Case]:
    """Return the cases of `exercise` that are seeded by `student_id`."""
    random = Random(f"{exercise} {normalise_id(student_id)}".encode(errors="replace"))
    return sample_cases(EXERCISES[exercise], random, SIMPLE_CASE_COUNT)


def compute_text_checksum(source: object) -> str:
    """Return the CRC-32 of str(`source`) without whitespace, which an LMS text box may change."""
    return f"{zlib.crc32(''.join(str(source).split()).encode(errors='replace')):08x}"


def record_outputs(exercise: str, code: str, student: str) -> OutputsReport:
    """Run `code` on the cases of `exercise` for the ID `student`, and return the report."""
    cases = generate_student_cases(exercise, student)
    values: list[object] = []

    def collect_values(function: Solution, report: CodeReport) -> None:
        for case in cases:
            values.append(_to_json_value(normalise_output(function(*deepcopy(case).values()))))

    report = run_code(code, exercise, collect_values)
    if not (error := report.get("error_message", "")):
        if failure := find_failure(EXERCISES[exercise], cases, values):
            report["error_message"] = failure.message
        else:
            report["success"] = f"Right on all {len(cases)} of your cases."
    outputs = RecordedOutputs(
        compute_text_checksum(cases), compute_text_checksum(code), values, error
    )
    return {**report, "outputs": json.dumps(outputs._asdict(), separators=(",", ":"))}


def _to_json_value(value: object) -> object:
    if isinstance(value, list):
        return [_to_json_value(item) for item in value[:100]]
    if isinstance(value, float) and math.isfinite(value):
        return float(f"{value:.11g}")
    return value if value is None or isinstance(value, bool) else quote_value(value)


def parse_outputs(text: str) -> RecordedOutputs | None:
    """Return the outputs in the JSON `text`, or None if it is malformed."""
    try:
        outputs = RecordedOutputs(**json.loads(text, parse_int=float))
    except ValueError, TypeError, RecursionError:
        return None
    return outputs if list(map(type, outputs)) == [str, str, list, str] else None
