"""One line search, trial by trial, with h(α) and the Armijo line.

Losses are given as the change h(α) - h(0), because late in a run h(α) varies too little to draw.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NotRequired, TypedDict

from schedlab.handlers.inputs import DatasetInput, SettingsInput, load_dataset
from schedlab.models.linear import ZERO_WEIGHTS
from schedlab.optim.line_function import LineFunction, Trial
from schedlab.optim.line_search import (
    MAX_TRIALS,
    compute_armijo_bound,
    find_parabola_minimum,
    has_overshot,
    is_loss_higher,
    is_stationary,
    satisfies_armijo,
)
from schedlab.optim.vectors import FloatVector, Vector
from schedlab.training.settings import Settings, create_settings

from .surfaces import SURFACE_UPDATES, SURFACES, run_cached_descent

CURVE_SEGMENTS = 160
STOP_MESSAGES = {
    "converged": "The run has converged: no step can lower the loss by more than rounding.",
    "search-failed": "The search failed: it found no step that lowers the loss.",
    "diverged": "The step would take a weight past 1e100, so the run ends as diverged.",
}


class TrialStep(TypedDict):
    """`action` says how the search chose `rate`, and `finding` what the trial showed."""

    rate: float
    change: float | None
    slope: float | None
    action: str
    finding: str
    bracket: NotRequired[tuple[float, float]]
    parabola: NotRequired[list[float]]
    parabola_minimum: NotRequired[tuple[float, float]]


class SearchTrace(TypedDict):
    """`changes` samples the curve at `rates`, which end at `max_rate`; `depth` is its largest fall.

    `tangent_end` and `armijo_end` are the values of those lines at `max_rate`.
    """

    update: int
    search_count: int
    value: float
    slope: float
    max_rate: float
    rates: list[float]
    changes: list[float | None]
    depth: float
    tangent_end: float
    armijo_end: float
    armijo_ranges: list[tuple[float, float]]
    trials: list[TrialStep]
    conclusion: str


class NoSearch(TypedDict):
    conclusion: str


def get_search_trials(
    surface: str,
    start: Vector,
    data: DatasetInput,
    method: str,
    settings: SettingsInput,
    update: int,
) -> SearchTrace | NoSearch:
    """Return the search of `method` at `update`; raise InputError for bad `settings`.

    It descends `surface` from `start` or, if that is not a test function, the loss on `data`.
    """
    if spec := SURFACES.get(surface):
        objective, point = spec.objective, tuple(start)
    else:
        objective, point = load_dataset(data)[1].train.loss, ZERO_WEIGHTS
    run_settings = create_settings(method, {**settings, "allowance": SURFACE_UPDATES})
    descent, points = run_cached_descent(objective, point, run_settings)
    search_count = sum(bool(search.trials) for search in descent.searches)
    if not search_count:
        return {"conclusion": "The gradient is zero here: the run has converged before any search."}
    index = min(update, search_count) - 1
    search, weights = descent.searches[index], FloatVector(points[index])
    line = LineFunction(objective, weights, FloatVector(objective.gradient(weights)), search.value)
    max_rate, is_accepted = _find_max_rate(line, search.trials), index < descent.updates
    rates = [max_rate * step / CURVE_SEGMENTS for step in range(CURVE_SEGMENTS + 1)]
    samples = [line.evaluate(rate) for rate in rates]
    changes = [_get_change(line, sample) for sample in samples]
    return {
        "update": index + 1,
        "search_count": search_count,
        "value": line.value,
        "slope": line.slope,
        "max_rate": rates[-1],
        "rates": rates,
        "changes": changes,
        "depth": -min(change or 0.0 for change in changes) or -line.slope * max_rate,
        "tangent_end": line.slope * max_rate,
        "armijo_end": compute_armijo_bound(line, max_rate, run_settings.c1) - line.value,
        "armijo_ranges": _find_armijo_ranges(line, samples, run_settings.c1),
        "trials": [
            _describe_last_trial(line, run_settings, search.trials[: count + 1], rates, index)
            for count in range(len(search.trials))
        ],
        "conclusion": "Accepted." if is_accepted else STOP_MESSAGES[descent.stop_reason],
    }


def _get_change(line: LineFunction, trial: Trial) -> float | None:
    return None if trial.value is None else trial.value - line.value


def _bisect_boundary(predicate: Callable[[float], bool], inside: float, outside: float) -> float:
    for _ in range(20):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if predicate(middle) else (inside, middle)
    return inside


def _find_max_rate(line: LineFunction, trials: Sequence[Trial]) -> float:
    """Return a rate beyond the interval where h(α) ≤ h(0), and beyond any trial near it."""
    upper = trials[-1].rate
    for _ in range(10 * MAX_TRIALS):
        if is_loss_higher(line, line.evaluate(upper)):
            break
        upper *= 2
    root = _bisect_boundary(lambda rate: not is_loss_higher(line, line.evaluate(rate)), 0.0, upper)
    boundary = root or upper
    nearby = [trial.rate for trial in trials if trial.rate <= 2.1 * boundary]
    return 1.08 * max(boundary, trials[-1].rate, *nearby)


def _find_armijo_ranges(
    line: LineFunction, samples: Sequence[Trial], c1: float
) -> list[tuple[float, float]]:
    def is_accepted(rate: float) -> bool:
        return satisfies_armijo(line, line.evaluate(rate), c1)

    # The condition always holds just above 0, though not at 0 itself.
    accepted = [True, *(satisfies_armijo(line, sample, c1) for sample in samples[1:])]
    boundaries = [0.0]
    for (left, is_left_accepted), (right, is_right_accepted) in pairwise(zip(samples, accepted)):
        if is_left_accepted != is_right_accepted:
            inside, outside = (left, right) if is_left_accepted else (right, left)
            boundaries.append(_bisect_boundary(is_accepted, inside.rate, outside.rate))
    boundaries.append(samples[-1].rate)
    return list(zip(boundaries[::2], boundaries[1::2]))


def _describe_last_trial(
    line: LineFunction, settings: Settings, trials: Sequence[Trial], rates: Vector, index: int
) -> TrialStep:
    *earlier, trial = trials
    step: TrialStep = {
        "rate": trial.rate,
        "change": _get_change(line, trial),
        "slope": trial.slope,
        "action": "",
        "finding": _format_finding(line, settings, trials),
    }
    if not earlier and settings.method == "exact":
        action = "Solve h′(α) = 0"
    elif not earlier:
        action = f"Start from the rate that update {index} accepted" if index else "Start"
    elif trial.rate == 2 * earlier[-1].rate:
        action = "Double"
    elif settings.method == "bisection":
        action = "Halve the bracket"
    elif trial.slope is not None:
        action = "Probe for the rounding floor"
    elif settings.method == "interpolation":
        vertex = find_parabola_minimum(line, earlier[-1])
        note = "" if vertex == trial.rate else ", within limits"
        action = f"Move to the parabola's minimum{note}"
        if 0 < vertex < 1e300:
            step["parabola"] = [line.slope * rate * (1 - rate / vertex / 2) for rate in rates]
            step["parabola_minimum"] = (vertex, line.slope * vertex / 2)
    else:
        action = "Halve"
    if settings.method == "bisection":
        lower = [other.rate for other in trials if not has_overshot(line, other)]
        if upper := [other.rate for other in trials if has_overshot(line, other)]:
            step["bracket"] = (max(lower, default=0.0), min(upper))
    return {**step, "action": action}


def _format_finding(line: LineFunction, settings: Settings, trials: Sequence[Trial]) -> str:
    *earlier, trial = trials
    if trial.value is None:
        return "the loss is not finite: too far"
    if is_loss_higher(line, trial):
        return "the loss is above h(0): too far"
    if settings.method == "bisection":
        if any(has_overshot(line, other) for other in earlier) and is_stationary(line, trial):
            return "the slope is under a millionth of the slope at 0, which is flat enough"
        return "the slope is uphill" if has_overshot(line, trial) else "the slope is downhill"
    if settings.method == "exact":
        return "the lowest point on this line"
    if settings.doubling and not any(is_loss_higher(line, other) for other in earlier):
        return "the loss is not above h(0), so a longer step may do better"
    is_accepted = satisfies_armijo(line, trial, settings.c1)
    return "Armijo holds" if is_accepted else "not low enough for Armijo"
