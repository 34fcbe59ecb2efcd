import math
import subprocess
import sys

import pytest
from support import call_handler

import schedlab
from schedlab.handlers.line_search.surfaces import SURFACES, compute_curvatures
from schedlab.handlers.optimisers.trajectories import count_reversals, find_convergence_update
from schedlab.optim.optimisers import OPTIMISERS


def compare_optimisers(surface="bowl", **rates):
    """Return the trajectories by optimiser, and the whole response."""
    spec = SURFACES[surface]
    response = call_handler(
        "compare_optimisers",
        surface=surface,
        start=[spec.a.default, spec.b.default],
        rates=rates,
        momentum=spec.optimiser_momentum,
        updates=spec.optimiser_updates,
    )
    return {path["id"]: path for path in response.get("trajectories", ())}, response


def test_momentum_damps_oscillation_and_adam_rebounds():
    paths, response = compare_optimisers()
    sgd, momentum = paths["sgd"], paths["momentum"]
    assert sgd["rate"] == momentum["rate"]
    assert count_reversals(momentum) < count_reversals(sgd) / 10
    assert find_convergence_update(momentum) < find_convergence_update(sgd)
    rebounds = [text.split()[0] for text in response["findings"] if "not stay at rest" in text]
    assert rebounds == ["Adam"]


def test_momentum_beats_sgd_on_rosenbrock():
    paths, _ = compare_optimisers("rosenbrock")
    assert paths["momentum"]["losses"][-1] < paths["sgd"]["losses"][-1] / 1000


@pytest.mark.parametrize("name", ["sgd", "momentum", "nesterov"])
def test_rate_limit_separates_convergence_from_divergence(name):
    limit = compare_optimisers()[0][name]["rate_limit"]
    assert find_convergence_update(compare_optimisers(**{name: 0.97 * limit})[0][name])
    paths, response = compare_optimisers(**{name: 1.03 * limit})
    assert paths[name]["unstable"]
    assert sum("not below its limit" in text for text in response["findings"]) == 1


def test_high_rates_diverge_and_invalid_rates_fail():
    paths, _ = compare_optimisers("rosenbrock", sgd=10, momentum=10, nesterov=10, adam=10)
    assert paths["sgd"]["stop_reason"] == "diverged"
    assert "Rate must be" in compare_optimisers(sgd=-1)[1]["error"]
    assert "Unknown optimiser" in compare_optimisers(unregistered=1)[1]["error"]


def test_new_optimiser_is_not_compared(monkeypatch):
    monkeypatch.setitem(OPTIMISERS, "new", OPTIMISERS["sgd"])
    assert list(compare_optimisers()[0]) == ["sgd", "momentum", "nesterov", "adam"]


def test_curvatures_are_hessian_eigenvalues():
    assert compute_curvatures("bowl") == pytest.approx((1, 10))
    low, high = compute_curvatures("rosenbrock")
    assert (low + high, low * high) == pytest.approx((802 + 200, 802 * 200 - 400**2))


@pytest.mark.parametrize("optimiser", ["momentum", "nesterov"])
def test_momentum_map_matches_limits_and_descents(optimiser):
    result = call_handler("get_momentum_map", surface="bowl", optimiser=optimiser)
    for row, limit in zip(result["updates"], result["limits"]):
        for rate, count in zip(result["rates"], row):
            assert math.isclose(rate, limit) or (count is not None) == (rate < limit)
    for row, column in [(0, 30), (25, 20), (45, 35)]:
        settings = {"peak": result["rates"][column], "momentum": result["betas"][row]}
        path = schedlab.minimise(
            schedlab.Bowl(), (1, 1), "constant", allowance=1000, optimiser=optimiser, **settings
        )
        distance = math.hypot(*path.points[-1])
        measured = 1000 * math.log(result["distance_ratio"]) / -math.log(distance)
        assert measured == pytest.approx(result["updates"][row][column], rel=0.1)


def test_handlers_do_not_import_numpy():
    code = """
import sys
from schedlab.handlers.optimisers.momentum_map import get_momentum_map
from schedlab.handlers.optimisers.trajectories import compare_optimisers
from schedlab.handlers.recipe import get_recipe_code
assert list(compare_optimisers("bowl", (1, 1), {}, 0.5, 20))
assert list(get_momentum_map("rosenbrock"))
assert "AdamW" in get_recipe_code({"optimiser": "adam", "method": "cosine", "peak": 1})
print("numpy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
