import math

import pytest
from support import call_handler

import schedlab
from schedlab.optim.line_search import LINE_SEARCHES


def get_search(method, update, surface="rosenbrock", **settings):
    problem = {"surface": surface, "start": [-1.2, 1], "data": {"seed": 18}}
    return call_handler(
        "get_search_trials", **problem, method=method, settings=settings, update=update
    )


def get_paths(surface, start, fixed_rate):
    return call_handler(
        "get_descent_paths", surface=surface, start=start, fixed_rate=fixed_rate, settings={}
    )


@pytest.mark.parametrize("method", list(LINE_SEARCHES))
@pytest.mark.parametrize("surface", ["lab", "bowl", "rosenbrock"])
@pytest.mark.parametrize(
    ("peak", "c1", "doubling"),
    [(1e-9, 0.99, True), (100, 1e-4, True), (0.2, 0.3, False), (1e-300, 0.3, False)],
)
def test_accepted_rate_is_in_armijo_range(method, surface, peak, c1, doubling):
    for update in (1, 100):
        search = get_search(method, update, surface, peak=peak, c1=c1, doubling=doubling)
        if (method, surface) == ("exact", "rosenbrock"):
            assert "quadratic" in search["error"]
            continue
        assert search["depth"] > 0
        if search["conclusion"] == "Accepted." and method in ("backtracking", "interpolation"):
            rate = search["trials"][-1]["rate"]
            assert any(low <= rate <= high * 1.001 for low, high in search["armijo_ranges"])


@pytest.mark.parametrize("update", range(1, 7))
def test_bisection_states_acceptance_rule(update):
    *rejected, accepted = get_search("bisection", update)["trials"]
    assert "flat enough" in accepted["finding"]
    assert not any("flat enough" in trial["finding"] for trial in rejected)


def test_search_starts_from_last_accepted_rate():
    first, second = (get_search("backtracking", update)["trials"] for update in (1, 2))
    assert first[0]["action"] == "Start"
    assert second[0]["action"] == "Start from the rate that update 1 accepted"
    assert second[0]["rate"] == first[-1]["rate"]


def test_searches_converge_from_minimum():
    stop_reasons = [path["stop_reason"] for path in get_paths("bowl", [0, 0], 0.1)]
    assert stop_reasons == ["allowance"] + ["converged"] * 4


def test_diverged_path_reports_overflow_as_none():
    path = get_paths("rosenbrock", [2, -1], 100)[0]
    assert (path["stop_reason"], path["unstable"]) == ("diverged", True)
    expected = [schedlab.Rosenbrock().value(point) for point in zip(path["a"], path["b"])]
    assert path["losses"] == [loss if math.isfinite(loss) else None for loss in expected]
