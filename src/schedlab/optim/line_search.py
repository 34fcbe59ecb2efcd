"""Line searches on h(α) = f(w - αg). Each returns the trial that it accepts, or None."""

import math
import sys
from collections.abc import Callable
from typing import Literal, NamedTuple

from .line_function import LineFunction, Trial

MAX_TRIALS = 100
FLAT_SLOPE_RATIO = 1e-6  # a slope or gradient norm below this fraction of the first counts as zero
ROUNDING_ERROR = 1e-13  # a relative decrease in the loss that rounding can hide

SearchStopReason = Literal["converged", "search-failed"]


class SearchConfig(NamedTuple):
    initial_rate: float
    c1: float  # the Armijo constant
    doubling: bool  # whether to double the rate until the loss increases, before shrinking it


SearchFunction = Callable[[LineFunction, SearchConfig], Trial | None]


class LineSearch(NamedTuple):
    label: str
    search: SearchFunction
    options: tuple[str, ...]


LINE_SEARCHES: dict[str, LineSearch] = {}


def register_search(
    name: str, label: str, *options: str
) -> Callable[[SearchFunction], SearchFunction]:
    """Return a decorator that registers a search's `name`, `label` and `options` besides c1."""

    def register(search: SearchFunction) -> SearchFunction:
        LINE_SEARCHES[name] = LineSearch(label, search, ("c1", *options))
        return search

    return register


def _is_loss_lower(line: LineFunction, trial: Trial) -> bool:
    return trial.value is not None and trial.value < line.value


def is_loss_higher(line: LineFunction, trial: Trial) -> bool:
    """Return whether h(α) > h(0), or h(α) is not finite, for `trial` on `line`."""
    return trial.value is None or trial.value > line.value


def has_overshot(line: LineFunction, trial: Trial) -> bool:
    """Return whether h(α) > h(0) or h'(α) > 0, for `trial` on `line`."""
    return is_loss_higher(line, trial) or (trial.slope is not None and trial.slope > 0)


def is_stationary(line: LineFunction, trial: Trial) -> bool:
    """Return whether |h'(α)| ≤ 10⁻⁶|h'(0)| and h(α) < h(0), for `trial` on `line`."""
    is_flat = trial.slope is not None and abs(trial.slope) <= FLAT_SLOPE_RATIO * -line.slope
    return is_flat and _is_loss_lower(line, trial)


def compute_armijo_bound(line: LineFunction, rate: float, c1: float) -> float:
    """Return h(0) + `c1` α h'(0) on `line`, at α = `rate`."""
    return line.value + c1 * rate * line.slope


def satisfies_armijo(line: LineFunction, trial: Trial, c1: float) -> bool:
    """Return whether h(α) < h(0) and h(α) ≤ h(0) + `c1` α h'(0), for `trial` on `line`."""
    bound = compute_armijo_bound(line, trial.rate, c1)
    return trial.value is not None and trial.value < line.value and trial.value <= bound


def find_parabola_minimum(line: LineFunction, trial: Trial) -> float:
    """Return -h'(0)α² / 2(h(α) - h(0) - h'(0)α), which minimises the fit to `line` and `trial`."""
    if trial.value is None:
        return 0.0
    above_tangent = trial.value - line.value - line.slope * trial.rate
    if above_tangent <= 0:
        return math.inf
    return -line.slope * trial.rate * trial.rate / (2 * above_tangent)


@register_search("exact", "Exact")
def search_exact(line: LineFunction, config: SearchConfig) -> Trial | None:
    """Solve h'(α) = 0 on a quadratic `line`: α = gᵀg / gᵀAg. It needs no `config`."""
    curvature = line.measure_curvature()
    if not curvature > 0:
        return None
    trial = line.evaluate(-line.slope / curvature)
    return trial if _is_loss_lower(line, trial) else None


@register_search("bisection", "Bisection")
def search_bisection(line: LineFunction, config: SearchConfig) -> Trial | None:
    """From the rate in `config`, α ← 2α until it overshoots on `line`; then bisect to h'(α) ≈ 0."""
    low, high = 0.0, config.initial_rate
    for _ in range(MAX_TRIALS):
        if has_overshot(line, line.evaluate(high, with_slope=True)):
            break
        low, high = high, 2 * high
    else:
        return None
    for _ in range(MAX_TRIALS):
        trial = line.evaluate((low + high) / 2, with_slope=True)
        if is_stationary(line, trial):
            return trial
        if trial.rate in (low, high):
            return None
        low, high = (low, trial.rate) if has_overshot(line, trial) else (trial.rate, high)
    return None


@register_search("backtracking", "Backtracking", "doubling")
def search_backtracking(line: LineFunction, config: SearchConfig) -> Trial | None:
    """α ← α/2 until h(α) ≤ h(0) + c1 α h'(0) on `line`, for the c1 of `config`."""
    return _shrink_until_armijo(line, config, lambda trial: trial.rate / 2)


@register_search("interpolation", "Interpolation", "doubling")
def search_interpolation(line: LineFunction, config: SearchConfig) -> Trial | None:
    """α ← clamp(the parabola's minimum, 0.1α, 0.5α) until Armijo holds on `line` for `config`."""

    def shrink(trial: Trial) -> float:
        return min(max(find_parabola_minimum(line, trial), 0.1 * trial.rate), 0.5 * trial.rate)

    return _shrink_until_armijo(line, config, shrink)


def _shrink_until_armijo(
    line: LineFunction, config: SearchConfig, shrink: Callable[[Trial], float]
) -> Trial | None:
    trial = line.evaluate(config.initial_rate)
    while config.doubling and not is_loss_higher(line, trial):
        if len(line.trials) == MAX_TRIALS:
            return None
        trial = line.evaluate(2 * trial.rate)
    trial_limit = len(line.trials) + MAX_TRIALS
    while not satisfies_armijo(line, trial, config.c1):
        if len(line.trials) == trial_limit:
            return None
        trial = line.evaluate(shrink(trial))
    return trial


def find_rate(
    method: str, line: LineFunction, config: SearchConfig, initial_slope: float
) -> float | SearchStopReason:
    """Return the rate that `method` accepts on `line` with `config`, or why there is none.

    `initial_slope` is h'(0) at the run's first update.
    """
    if not (math.isfinite(line.value) and math.isfinite(line.slope)):
        return "search-failed"
    gradient_norm = math.sqrt(-line.slope)
    if gradient_norm <= FLAT_SLOPE_RATIO * math.sqrt(-initial_slope):
        return "converged"
    if accepted := LINE_SEARCHES[method].search(line, config):
        return accepted.rate
    # It has converged if h turns upward before it can decrease by more than rounding hides. Slopes
    # stay accurate after values stop differing, and the test is invariant to the loss's scale.
    hidden_decrease = ROUNDING_ERROR * abs(line.value) / (1 - config.c1)
    min_effective_rate = 4 * sys.float_info.epsilon * math.hypot(*line.weights) / gradient_norm
    probe = line.evaluate(max(hidden_decrease / -line.slope, min_effective_rate), with_slope=True)
    return "converged" if probe.slope is not None and probe.slope >= 0 else "search-failed"
