"""Runs of the linear model with plain SGD, which are verified by a replay."""

import json
import math
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    find_mismatch,
    make_default_history,
    make_history,
    make_measurements,
    perturb_fourth_digit,
    set_at_path,
)

import schedlab
from schedlab import Dataset, Run, Settings, Split, generate
from schedlab.models.linear import Linear, LinearLoss, compute_features
from schedlab.optim.line_search import LINE_SEARCHES
from schedlab.training.settings import CUSTOM_METHOD, METHOD_LABELS

METHODS = [name for name in METHOD_LABELS if name != CUSTOM_METHOD]


class OtherPlatformLoss(LinearLoss):
    """Unreduced rows with every feature off by one ulp, as another maths library may give."""

    def __init__(self, split, seed):
        random = Random(seed)
        rows = [
            [math.nextafter(value, random.choice([-9, 9])) for value in row]
            for row in map(compute_features, split.x)
        ]
        super().__init__(rows, split.y, len(rows))


def simulate_other_platform(data):
    splits = [Split(split.x, split.y) for split in (data.train, data.dev)]
    for index, split in enumerate(splits):
        split.loss_cache[Linear()] = OtherPlatformLoss(split, index)
    return Dataset(*splits, data.tolerance, data.source)


@settings(max_examples=250)
@given(
    st.sampled_from(METHODS),
    st.floats(0.9, 2.5) | st.floats(-9, 2).map(lambda power: 10**power),
    st.integers(20, 330),
    st.sampled_from([0, 0, 1, 4]),
    st.sampled_from([1e-4, 0.3, 0.5, 0.99]),
    st.booleans(),
    st.builds(generate, st.integers(0, 999), st.sampled_from([0, 0.3, 3]))
    | st.builds(
        lambda count, scale: schedlab.own_dataset(*make_measurements(count, scale)),
        st.integers(4, 60),
        st.sampled_from([1e-6, 1, 1e9]),
    ),
)
def test_valid_file_from_any_platform_passes(method, peak, allowance, patience, c1, doubling, data):
    run_settings = Settings(method, peak, allowance, patience, c1=c1, doubling=doubling)
    assert (
        find_mismatch(make_history([Run(run_settings, simulate_other_platform(data)).finish()]))
        is None
    )


@pytest.mark.parametrize("method", list(LINE_SEARCHES))
@pytest.mark.parametrize("signal", [0, 1e-9, 1e-5])
@pytest.mark.parametrize("c1", [0.3, 0.99])
def test_search_at_the_rounding_floor_passes(method, signal, c1):
    data = generate()
    fit = schedlab.spectrum().optimum.tolist()
    y = [y - (1 - signal) * schedlab.predict(fit, x) for x, y in zip(data.train.x, data.train.y)]
    noise = Dataset(Split(data.train.x, tuple(y)), data.dev)
    run = schedlab.run(method, data=simulate_other_platform(noise), c1=c1, allowance=2000)
    assert (run.stop_reason, bool(run.searches[-1].trials)) == ("converged", True)
    assert find_mismatch(make_history([run])) is None


def test_simulated_platform_deviates_at_a_large_rate():
    native, simulated = (
        schedlab.run("cosine", peak=1.7, data=data)
        for data in (generate(), simulate_other_platform(generate()))
    )
    assert native.checks[-1].dev_loss != pytest.approx(simulated.checks[-1].dev_loss, rel=1e-3)
    assert find_mismatch(make_history([simulated])) is None


def test_unfinished_batched_and_custom_runs_pass():
    unfinished = Run(Settings("bisection"), generate())
    unfinished.advance(7)
    custom = schedlab.run(lambda t, allowance, peak: 1e100 if t == 12 else peak * (t % 2))
    batched = schedlab.compare(batch_size=3, batch_seed=7, peak=0.9)
    assert find_mismatch(make_history([unfinished, custom, *batched])) is None


@pytest.mark.parametrize(
    ("path", "change", "field"),
    [
        (("peak",), 0.21, "planned_rates[0]"),
        (("planned_rates", 150), perturb_fourth_digit, "planned_rates[150]"),
        (("planned_rates",), None, "planned_rates"),
        (("rates", 7), perturb_fourth_digit, "rates[7]"),
        (("updates",), 49, "updates"),
        (("checks", 3, "weights", 2), perturb_fourth_digit, "checks[3].weights[2]"),
        (("checks", 3, "train_loss"), perturb_fourth_digit, "checks[3].train_loss"),
        (("checks", 0, "dev_loss"), perturb_fourth_digit, "checks[0].dev_loss"),
        (("checks", 3, "update"), 16, "checks[3].update"),
        (("checks",), lambda checks: checks[:-1], "checks length"),
        (("last_weights", 0), perturb_fourth_digit, "last_weights[0]"),
        (("best", "update"), 50, "best.update"),
        (("best", "dev_loss"), perturb_fourth_digit, "best.dev_loss"),
        (("best", "weights", 1), perturb_fourth_digit, "best.weights[1]"),
        (("stop_reason",), "allowance", "stop_reason"),
        (("stop_reason",), "diverged", "stop_reason"),
        (("patience",), 2, "stop_reason"),
        (("patience",), 0, "stop_reason"),
        (("unstable",), True, "unstable"),
        (("work", "fitting_visits"), 16, "work.fitting_visits"),
        (("work", "dev_evaluations"), 16, "work.dev_evaluations"),
    ],
)
def test_mismatch_names_the_edited_field(path, change, field):
    history = set_at_path(make_default_history(patience=3), ("runs", 2, *path), change)
    assert find_mismatch(history).startswith(f"runs[2].{field} ")


@pytest.mark.parametrize("method", ["constant", "cosine", *LINE_SEARCHES])
@pytest.mark.parametrize("peak", [0.001, 0.2, 1.52, 2, 100])
def test_loss_edited_in_its_fourth_digit_fails(method, peak):
    run = schedlab.run(method, peak=peak, allowance=30 if method in LINE_SEARCHES else 200)
    text = json.dumps(make_history([run]))
    for index in (1, len(run.checks) // 2, len(run.checks) - 1):
        for loss in ("train_loss", "dev_loss"):
            path = ("runs", 0, "checks", index, loss)
            history = set_at_path(json.loads(text), path, perturb_fourth_digit)
            assert f"checks[{index}].{loss}" in find_mismatch(history)


@pytest.mark.parametrize("method", list(LINE_SEARCHES))
@pytest.mark.parametrize(
    ("path", "change"),
    [
        (("rates", 3), perturb_fourth_digit),
        (("searches", 3, "value"), perturb_fourth_digit),
        (("searches", 3, "slope"), perturb_fourth_digit),
        (("searches", 3, "trials", 0, "rate"), perturb_fourth_digit),
        (("searches", 3, "trials", 0, "value"), perturb_fourth_digit),
        (("searches", 3, "trials"), lambda trials: trials[:-1]),
        (("searches", 3, "trials"), lambda trials: [*trials, trials[0]]),
        (("searches",), []),
        (("work", "value_evaluations"), 1),
    ],
)
def test_edited_search_fails(method, path, change):
    history = set_at_path(
        make_history([schedlab.run(method, allowance=20)]), ("runs", 0, *path), change
    )
    assert find_mismatch(history).startswith(f"runs[0].{path[0]}")


def test_false_convergence_fails():
    run = Run(Settings("exact"), generate())
    run.advance(10)
    history = set_at_path(make_history([run]), ("runs", 0, "stop_reason"), "converged")
    assert "searches[10] is missing" in find_mismatch(history)


def test_edited_dataset_fails():
    data = generate()
    edited = Dataset(data.train, Split(data.dev.x, data.train.y), source=data.source)
    assert "not the lab's own for seed 18" in find_mismatch(make_default_history(data=edited))


def test_budget_below_the_runs_fails():
    assert find_mismatch(set_at_path(make_default_history(), ("budget", "runs"), 1)).startswith(
        "budget.runs"
    )
