"""Execute a learner's code and report errors by line. The page uses a disposable worker for it."""

import io
import random
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from typing import Any, NotRequired, TypedDict

from schedlab.training.settings import validate_rate
from schedlab.validation import InputError

from .base import Solution
from .memory_guard import MemoryGuard

FILENAME = "<your code>"
MAX_STDOUT_LENGTH = 4000
OUT_OF_MEMORY = "The code ran out of memory. Look for a loop that never ends, or a huge list."


class CodeReport(TypedDict):
    """`needs_restart` requests a new worker, since WebAssembly never releases memory."""

    stdout: str
    error_message: NotRequired[str]
    line: NotRequired[int]
    success: NotRequired[str]
    rates: NotRequired[list[float]]
    needs_restart: NotRequired[bool]


Callback = Callable[[Solution, CodeReport], None]


class _BoundedStringIO(io.StringIO):
    def write(self, text: str) -> int:
        """Append `text` up to a limit, so that a loop cannot fill memory; return its length."""
        super().write(text[: MAX_STDOUT_LENGTH - self.tell()])
        return len(text)


def run_code(code: str, function_name: str, callback: Callback) -> CodeReport:
    """Execute `code`, and pass its function `function_name` and the report to `callback`.

    Return that report, with any exception recorded in it.
    """
    report: CodeReport = {"stdout": ""}
    random.seed()  # the worker's memory snapshot restores the same generator state every time
    with redirect_stdout(_BoundedStringIO()) as stdout:
        try:
            _run_guarded(code, function_name, callback, report)
        except InputError as error:
            report["error_message"] = str(error)
        except BaseException as error:  # SystemExit too must not end the worker
            _record_exception(report, error)
    report["stdout"] = stdout.getvalue()
    return report


def _run_guarded(code: str, function_name: str, callback: Callback, report: CodeReport) -> None:
    namespace: dict[str, Any] = {"__name__": "learner"}
    with MemoryGuard(FILENAME) as guard, suppress(MemoryError):
        exec(compile(code, FILENAME, "exec", optimize=0), namespace)
        if not callable(namespace.get(function_name)):
            raise InputError(f"The code must define a function named {function_name}.")
        callback(namespace[function_name], report)
        return
    line = guard.frames[0].f_lineno if guard.frames else None
    guard.free_variables(namespace)
    report["needs_restart"] = True
    _record_error(report, OUT_OF_MEMORY, line)


def _record_exception(report: CodeReport, error: BaseException) -> None:
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == FILENAME]
    line, message = lines[-1] if lines else None, str(error)
    if isinstance(error, SyntaxError) and error.filename == FILENAME:
        line, message = error.lineno, error.msg
    _record_error(report, f"{type(error).__name__}: {message[:300]}", line)


def _record_error(report: CodeReport, message: str, line: int | None) -> None:
    report["error_message"] = f"Line {line}: {message}" if line else message
    if line:
        report["line"] = line


def evaluate_custom_schedule(code: str, allowance: int, peak: float) -> CodeReport:
    """Return a report with `rate(t, allowance, peak)`, as `code` defines it, for every update t."""

    def collect_rates(rate: Solution, report: CodeReport) -> None:
        report["rates"] = [
            validate_rate(rate(t, allowance, float(peak)), t) for t in range(allowance)
        ]

    return run_code(code, "rate", collect_rates)
