"""The exported rate function is plain Python. scripts/check_pytorch.py runs the rest in PyTorch."""

import ast
import math

import pytest

import schedlab
from schedlab import InputError
from schedlab.handlers.guided.snippets import get_pytorch_code
from schedlab.handlers.recipe import get_recipe_code
from schedlab.optim.schedules import SCHEDULES, Schedule
from schedlab.training.settings import METHOD_LABELS, METHOD_OPTIONS


def evaluate_rates(code, count):
    """Execute the code above the first class, without its import of torch."""
    ast.parse(code)
    names = {}
    exec(code.partition("\nclass ")[0].replace("import torch\n", ""), names)
    return [names["peak"] * names["lr_factor"](t) for t in range(count)]


def assert_follows_then_holds(code, expected):
    held = [*expected, *[expected[-1]] * 2 * len(expected)]
    assert evaluate_rates(code, len(held)) == pytest.approx(held, rel=1e-12, abs=1e-15)


@pytest.mark.parametrize("method", SCHEDULES)
@pytest.mark.parametrize(("steps", "floor"), [(200, 0.1), (30, 0.37), (110, 1.0), (20, 1e-9)])
def test_export_follows_the_schedule_then_holds(method, steps, floor):
    options = {"peak": 0.3, "floor": floor, "allowance": steps, "warmup": steps // 10}
    recipe = {"optimiser": "adam", "method": method, "peak": 0.3, "floor": floor}
    expected = schedlab.planned_rates(method, **options)
    assert_follows_then_holds(schedlab.pytorch_snippet(method, **options), expected)
    assert_follows_then_holds(get_pytorch_code(method, options), expected)
    assert_follows_then_holds(get_recipe_code(recipe, steps), expected)


@pytest.mark.parametrize("steps", [5, 200, 20_000])
def test_function_export_keeps_its_closure(steps):
    scale = 7

    def decay(t, allowance, peak):
        return peak / math.sqrt(1 + scale * t / allowance)

    code = schedlab.pytorch_snippet(decay, peak=0.5, allowance=steps, optimiser="adam")
    assert_follows_then_holds(code, [decay(t, steps, 0.5) for t in range(steps)])
    assert max(len(line) for line in code.splitlines() if "AdamW" not in line) <= 88


def test_custom_run_is_exported_from_its_settings():
    run = schedlab.run(lambda t, allowance, peak: peak / (1 + t), allowance=20)
    code = schedlab.pytorch_snippet(**run.settings.get_active_settings(), custom_rates=run.rates)
    assert_follows_then_holds(code, run.rates)


def test_schedule_without_a_formula_is_exported_as_a_table(monkeypatch):
    monkeypatch.setitem(SCHEDULES, "new", Schedule("New", lambda t, shape: 1 / (1 + t), ()))
    monkeypatch.setitem(METHOD_LABELS, "new", "New")
    monkeypatch.setitem(METHOD_OPTIONS, "new", ())
    code = schedlab.pytorch_snippet("new", peak=1, allowance=300)
    assert_follows_then_holds(code, [1 / (1 + t) for t in range(300)])


@pytest.mark.parametrize(
    ("function", "steps", "cause"),
    [
        (lambda t, allowance, peak: peak, 10**12, "at most 100,000, not 1,000,000,000,000"),
        (lambda t, allowance, peak: 3 - t, 20, r"update 5 \(t = 4\) is -1"),
    ],
)
def test_invalid_function_export_names_the_value(function, steps, cause):
    with pytest.raises(InputError, match=cause):
        schedlab.pytorch_snippet(function, allowance=steps)


@pytest.mark.parametrize(
    ("steps", "fraction", "expected"), [(20_000, 0.05, 1000), (5, 0.01, 1), (7, 0.5, 3)]
)
def test_recipe_warmup_is_a_fraction_of_the_steps(steps, fraction, expected):
    recipe = {"optimiser": "adam", "method": "warmup-cosine", "peak": 0.001}
    assert f"\nwarmup = {expected}\n" in get_recipe_code(recipe, steps, fraction)
