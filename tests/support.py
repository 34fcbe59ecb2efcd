"""Helpers that several test files share."""

import json
import math
from functools import reduce
from operator import getitem
from pathlib import Path
from random import Random

import schedlab
from schedlab.handlers.dispatch import Job
from schedlab.history.budget import make_budget
from schedlab.history.build import build_history, dump_history
from schedlab.history.read import read_history
from schedlab.verification.history import verify_history

ROOT = Path(__file__).parent.parent
SAMPLE_V1 = ROOT / "tests" / "samples" / "history-v1.json"
SAMPLE_V2 = SAMPLE_V1.with_name("history-v2.json")
USAGE_CONTEXT = {"budget": make_budget({}), "sitting": "page-test"}


def make_history(runs):
    return json.loads(dump_history(build_history(runs)))


def make_default_history(**options):
    return make_history(schedlab.compare(**options))


def get_verification(history, course_seed=None):
    return verify_history(read_history(json.dumps(history)), course_seed)


def find_mismatch(history, course_seed=None):
    return next(iter(get_verification(history, course_seed).mismatches), None)


def set_at_path(history, path, change):
    """`history`, with the value at `path` set to `change`, or passed through it."""
    *parents, key = path
    parent = reduce(getitem, parents, history)
    parent[key] = change(parent[key]) if callable(change) else change
    return history


def perturb_fourth_digit(value):
    return value + 10 ** (math.floor(math.log10(abs(value))) - 3)


def assert_input_error(result, cause):
    """A command's `result` is exit code 2 and one line that names the cause."""
    status, out, err = result
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def collect_responses(name, /, **arguments):
    """Every response that the worker would send for one request."""
    job = Job(name, json.dumps(arguments))
    responses = [json.loads(job.resume())]
    while "progress" in responses[-1]:
        assert 0 <= responses[-1]["progress"] <= 1
        responses.append(json.loads(job.resume()))
    return responses


def call_handler(name, /, **arguments):
    """Make a request as the worker does. Returns its result, or {"error": message}."""
    response = collect_responses(name, **arguments)[-1]
    return response.get("result", response)


def read_lesson(chapter):
    """A chapter's Markdown, on one line."""
    return " ".join((ROOT / "web" / "lesson" / f"{chapter}.md").read_text(encoding="utf-8").split())


def make_measurements(count, scale=1.0):
    random = Random(count)
    inputs = [round(random.uniform(3, 40), 4) for _ in range(count)]
    return inputs, [
        scale * round(math.sin(x / 5) + x / 9 + random.gauss(0, 0.2), 4) for x in inputs
    ]


def make_csv_text(count):
    return "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(*make_measurements(count)))
