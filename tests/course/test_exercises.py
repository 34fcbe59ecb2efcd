import json
import random
import re
import subprocess
from copy import deepcopy
from itertools import combinations

import pytest
from learner_solutions import (
    ALTERNATIVE_SOLUTIONS,
    CORRECT_SOLUTIONS,
    GRADIENT_EXPRESSION,
    INCORRECT_SOLUTIONS,
)
from support import ROOT, call_handler

from schedlab.course.exercises.checker import is_close, normalise_output
from schedlab.course.exercises.registry import EXERCISES

FAILING_CASE = re.compile(r"With (.*), it returned (.*); the right answer is (.*)\.$")


def check_code(exercise, code, seed=0):
    return call_handler("check_solution", exercise=exercise, code=code, seed=seed)


def evaluate_schedule(code):
    return call_handler("evaluate_custom_schedule", code=code, allowance=20, peak=0.2)


def load_function(code, name):
    namespace = {}
    exec(code, namespace)
    return namespace[name]


@pytest.mark.parametrize("exercise", EXERCISES)
@pytest.mark.parametrize("seed", range(2))
def test_solution_passes_and_starter_fails_without_hint(exercise, seed):
    assert "success" in check_code(exercise, CORRECT_SOLUTIONS[exercise], seed)
    message = check_code(exercise, EXERCISES[exercise].starter_code, seed)["error_message"]
    assert re.match(r"Wrong on \d+ of \d+ cases\. With ", message)


@pytest.mark.parametrize("solution", ALTERNATIVE_SOLUTIONS, ids=str)
def test_alternative_solution_passes(solution):
    assert check_code(solution.exercise, solution.code)["success"].endswith("unseen cases.")


def assert_failing_case_reproduces(name, message):
    arguments, actual, expected = FAILING_CASE.search(message).groups()
    output = load_function(CORRECT_SOLUTIONS[name], name)(**eval(f"dict({arguments})"))
    assert eval(expected) == (None if output is None else pytest.approx(output, rel=1e-5))
    assert actual != expected
    assert len(arguments) < 250


def assert_mistake_generalises(solution, mistake):
    function, generator = load_function(solution.code, solution.exercise), random.Random("held out")
    for _ in range(100):
        case = EXERCISES[solution.exercise].sample_general_case(generator)
        assert is_close(normalise_output(function(**deepcopy(case))), mistake.solution(**case))


@pytest.mark.parametrize(("seed", "solution"), list(enumerate(INCORRECT_SOLUTIONS)), ids=str)
def test_incorrect_solution_gets_expected_hint_and_case(seed, solution):
    name, code, expected_hint = solution.exercise, solution.code, solution.expected_hint
    message = check_code(name, code, seed)["error_message"]
    assert message.startswith("Wrong on")
    assert_failing_case_reproduces(name, message)
    if expected_hint is None:
        assert "what you would get if" not in message
    else:
        known = EXERCISES[name].known_mistakes
        [mistake] = [each for each in known if f"if {each.hint}. {each.explanation}" in message]
        assert expected_hint in f"{mistake.hint}."
        assert_mistake_generalises(solution, mistake)


@pytest.mark.parametrize("exercise", EXERCISES)
def test_every_known_mistake_is_covered(exercise):
    hints = [each.expected_hint for each in INCORRECT_SOLUTIONS if each.exercise == exercise]
    for mistake in EXERCISES[exercise].known_mistakes:
        assert any(hint and hint in f"{mistake.hint}." for hint in hints), mistake.hint


def test_mutated_argument_is_reported():
    code = CORRECT_SOLUTIONS["finite_difference"].replace("list(weights), list", "weights, list")
    assert "changes the caller's weights" in check_code("finite_difference", code)["success"]


def test_exception_names_line_and_case():
    code = CORRECT_SOLUTIONS["gradient"].replace(GRADIENT_EXPRESSION, "(g / 0 for g in total)")
    report = check_code("gradient", code)
    assert report["line"] == 8
    pattern = r"Line 8: ZeroDivisionError.*called with weights = .*rows = "
    assert re.match(pattern, report["error_message"])


def test_cases_avoid_patience_threshold():
    generator, exercise = random.Random(0), EXERCISES["stop_check"]
    for sample_case in (exercise.sample_simple_case, exercise.sample_general_case) * 500:
        losses = sample_case(generator)["losses"]
        assert all(abs(abs(a - b) - 0.0005) > 9e-5 for a, b in combinations(losses, 2))


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def rate(t, allowance, peak)\n    return 1", "Line 1: SyntaxError"),
        ("def rate(t, allowance, peak):\n    x = 1\n    return x / t", "Line 3: ZeroDivisionError"),
        ("def rate(t, allowance, peak):\n    raise SystemExit", "Line 2: SystemExit"),
        ("def rate(t, h, peak):\n    return rate(t, h, peak)", "Line 2: RecursionError"),
        ("def rate(t, allowance, peak):\n    return 1 - t / 10", "update 12 (t = 11)"),
        ("x = 1", "must define a function named rate"),
    ],
)
def test_schedule_error_names_line_or_update(code, message):
    assert message in evaluate_schedule(code)["error_message"]


def test_stdout_is_truncated():
    report = evaluate_schedule(
        "def rate(t, allowance, peak):\n    print('x' * 1000)\n    return peak"
    )
    assert (report["rates"], len(report["stdout"])) == ([0.2] * 20, 4000)


def test_random_is_reseeded_after_snapshot_restore():
    code = "import random\ndef rate(t, allowance, peak):\n    return random.random()"
    snapshot = random.getstate()

    def evaluate_from_snapshot(code):
        random.setstate(snapshot)
        return evaluate_schedule(code)["rates"]

    assert evaluate_from_snapshot(code) != evaluate_from_snapshot(code)
    seeded_code = f"{code}\nrandom.seed(1)"
    assert evaluate_from_snapshot(seeded_code) == evaluate_from_snapshot(seeded_code)


UNBOUNDED_ALLOCATIONS = [
    "def rate(*_):\n    items = []\n    while True: items.append(0.5)\n",
    "items = []\ndef rate(*_):\n    while True: items.append([len(items)])\n",
    "def rate(*_):\n    items = []\n    while True: items.append([items])\n",
    "def rate(*_):\n    items = None\n    while True: items = (items, 1)\n",
    "items = []\nwhile True:\n    items.append(str(len(items)))\n",
]
OUT_OF_MEMORY_SCRIPT = f"""
import json
from schedlab.course.exercises.checker import check_solution
from schedlab.course.exercises.execution import evaluate_custom_schedule

LARGE = "items = [bytes(1000) for _ in range(12_000)]\\nrate = lambda t, allowance, peak: peak"
for allocation in {UNBOUNDED_ALLOCATIONS!r}:
    code = "print('before')\\n" + allocation
    schedule_report = evaluate_custom_schedule(code, 20, 0.2)
    exercise_report = check_solution("warmup_cosine", code + "warmup_cosine = rate", 0)
    print(json.dumps([schedule_report, exercise_report, evaluate_custom_schedule(LARGE, 20, 0.2)]))
"""
MAX_WASM_PAGES = 896  # 56 MiB, of which Pyodide starts with about 32


# In Pyodide, where learners' code runs. CPython 3.15.1 frees an item twice when list.append
# runs out of memory (python/cpython#151818), which no Python code can recover from.
def test_out_of_memory_is_reported_and_memory_is_freed(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(OUT_OF_MEMORY_SCRIPT)
    runner, limit = ROOT / "tests/platforms/pyodide.mjs", f"--wasm-max-mem-pages={MAX_WASM_PAGES}"
    command = ["node", limit, runner, script, f"src={ROOT / 'src'}"]
    lines = subprocess.check_output(command, text=True, timeout=60).splitlines()
    assert len(lines) == len(UNBOUNDED_ALLOCATIONS)
    for *reports, next_report in map(json.loads, lines):
        for report in reports:
            assert "ran out of memory" in report["error_message"]
            assert (report["line"], report["needs_restart"], report["stdout"]) == (
                4,
                True,
                "before\n",
            )
        assert next_report == {"stdout": "", "rates": [0.2] * 20}
