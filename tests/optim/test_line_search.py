import math
from itertools import pairwise
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import schedlab
from schedlab import Bowl, Dataset, InputError, Rosenbrock, Split, generate, minimise
from schedlab.optim.line_search import LINE_SEARCHES, MAX_TRIALS

GENERAL_SEARCHES = ["bisection", "backtracking", "interpolation"]


def make_objective(value, gradient):
    return SimpleNamespace(value=value, gradient=gradient)


def make_random_objective(random):
    """Smooth, bounded below, and neither quadratic nor always convex."""
    generator = np.random.default_rng(random.randrange(2**32))
    matrix, centre = (
        generator.normal(size=(4, 3)) * 10 ** random.uniform(-1, 1),
        generator.normal(size=3),
    )
    ripple = random.uniform(0, 2)

    def value(w):
        return float(np.hypot(1, matrix @ (w - centre)).sum() + ripple * np.sin(w).sum())

    def gradient(w):
        along = matrix @ (w - centre)
        return (matrix.T @ (along / np.hypot(1, along)) + ripple * np.cos(w)).tolist()

    return make_objective(value, gradient)


def find_line_minimum(f, point):
    gradient = np.array(f.gradient(point))
    return minimize_scalar(lambda rate: f.value(point - rate * gradient), (0, 1e-3), tol=1e-12).x


@pytest.mark.parametrize(("method", "tolerance"), [("exact", 1e-6), ("bisection", 3e-6)])
@pytest.mark.parametrize("seed", range(5))
def test_exact_and_bisection_match_scipy(method, tolerance, seed):
    for f, start in ((generate(seed).train.loss, [0.0] * 8), (Bowl(), [3.0 + seed, 1.0])):
        descent, points = minimise(f, start, method)
        for rate, point in zip(descent.rates[:4], points):
            assert rate == pytest.approx(find_line_minimum(f, np.array(point)), rel=tolerance)


def test_bisection_matches_scipy_on_non_quadratic():
    f = make_objective(
        lambda w: math.cosh(w[0]) + w[1] ** 4, lambda w: [math.sinh(w[0]), 4 * w[1] ** 3]
    )
    descent, points = minimise(f, [2, 1], "bisection")
    for rate, point in zip(descent.rates[:3], points):
        assert rate == pytest.approx(find_line_minimum(f, np.array(point)), rel=1e-4)


def test_bisection_descends_rosenbrock():
    random, rosenbrock = Random(0), Rosenbrock()
    for _ in range(60):
        descent, points = minimise(
            rosenbrock, [random.uniform(-2, 2), random.uniform(-1, 3)], "bisection", allowance=20
        )
        assert descent.stop_reason in ("allowance", "converged")
        assert len(points) > 1
        assert all(a > b for a, b in pairwise(map(rosenbrock.value, points)))


def test_exact_gradients_are_orthogonal():
    loss = generate().train.loss
    gradients = [
        np.array(loss.gradient(point)) for point in minimise(loss, [0] * 8, "exact").points[:40]
    ]
    for a, b in pairwise(gradients):
        assert abs(a @ b) < 1e-9 * np.linalg.norm(a) * np.linalg.norm(b)


@pytest.mark.parametrize("method", ["backtracking", "interpolation"])
@pytest.mark.parametrize("c1", [1e-4, 0.3, 0.5, 0.99])
@pytest.mark.parametrize("peak", [1e-9, 1e-3, 1, 100])
@pytest.mark.parametrize("doubling", [True, False])
def test_accepted_steps_satisfy_armijo(method, c1, peak, doubling):
    random = Random(f"{method} {c1} {peak}")
    for _ in range(2):
        f, start = make_random_objective(random), [random.uniform(-3, 3) for _ in range(3)]
        descent, points = minimise(
            f, start, method, c1=c1, peak=peak, doubling=doubling, allowance=20
        )
        assert descent.rates
        assert descent.stop_reason in ("allowance", "converged")
        for rate, (before, after) in zip(descent.rates, pairwise(points)):
            slope = -sum(g * g for g in f.gradient(before))
            assert f.value(after) <= f.value(before) + c1 * rate * slope + 1e-14
            assert f.value(after) < f.value(before)


def test_doubling_option():
    def get_trial_rates(**options):
        return [trial.rate for trial in schedlab.run("backtracking", **options).searches[0].trials]

    assert get_trial_rates() == [0.2, 0.4, 0.8, 1.6, 0.8]
    assert get_trial_rates(doubling=False) == [0.2]


def test_search_starts_from_last_rate():
    run = schedlab.run("interpolation", peak=3)
    assert [search.trials[0].rate for search in run.searches[:30]] == [3, *run.rates[:29]]


def test_interpolation_is_clamped():
    rates = [trial.rate for trial in schedlab.run("interpolation", peak=100).searches[0].trials]
    assert rates == pytest.approx([100, 10, 1, 0.5])


@pytest.mark.parametrize("method", list(LINE_SEARCHES))
def test_loss_decreases_and_trials_are_counted(method):
    run = schedlab.run(method, allowance=2000)
    assert run.stop_reason == "converged"
    assert all(a.train_loss > b.train_loss for a, b in pairwise(run.checks))
    assert run.work.fitting_visits == 16 * run.updates
    assert run.work.value_evaluations == sum(len(search.trials) for search in run.searches)
    assert (run.work.slope_evaluations > 0) == (method in ("exact", "bisection"))


@pytest.mark.parametrize("method", GENERAL_SEARCHES)
@pytest.mark.parametrize(
    ("f", "reason"),
    [
        (make_objective(lambda w: 1.0, lambda w: [0.0]), "converged"),
        (make_objective(lambda w: -w[0], lambda w: [-1.0]), "search-failed"),
        (make_objective(lambda w: math.nan, lambda w: [1.0]), "search-failed"),
        (make_objective(lambda w: 1.0, lambda w: [math.nan]), "search-failed"),
        (
            make_objective(lambda w: 1.0 if w[0] == 1 else math.nan, lambda w: [1.0]),
            "search-failed",
        ),
        (make_objective(lambda w: w[0] ** 2, lambda w: [-2 * w[0]]), "search-failed"),
    ],
    ids=["zero gradient", "unbounded", "NaN value", "NaN gradient", "NaN nearby", "wrong gradient"],
)
def test_degenerate_objective_stops_with_reason(method, f, reason):
    descent = minimise(f, [1.0], method).descent
    assert (descent.stop_reason, descent.updates) == (reason, 0)
    assert len(descent.searches[0].trials) <= 2 * MAX_TRIALS + 1


@pytest.mark.parametrize("method", GENERAL_SEARCHES)
def test_overflow_counts_as_overshoot(method):
    f = make_objective(lambda w: math.cosh(w[0]), lambda w: [math.sinh(w[0])])
    descent = minimise(f, [6.0], method, peak=100).descent
    assert descent.searches[0].trials[0].value is None
    assert descent.stop_reason == "converged"


@pytest.mark.parametrize("method", GENERAL_SEARCHES)
@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_rounding_floor_is_convergence(method, scale):
    f = make_objective(lambda w: scale**2 * 1e12 + Bowl().value(w), Bowl().gradient)
    descent = minimise(f, [3 * scale, scale], method).descent
    assert descent.stop_reason == "converged"
    assert descent.searches[-1].trials


@pytest.mark.parametrize("method", list(LINE_SEARCHES))
def test_stop_reason_is_scale_invariant(method):
    data, outcomes = generate(), set()
    for scale in (2.0**-40, 1, 2.0**30):
        train = Split(data.train.x, tuple(scale * y for y in data.train.y))
        run = schedlab.run(method, data=Dataset(train, data.dev))
        outcomes.add((run.stop_reason, run.updates))
    assert len(outcomes) == 1


def test_exact_rejects_non_quadratic():
    with pytest.raises(InputError, match="quadratic"):
        minimise(Rosenbrock(), [0, 0], "exact")
