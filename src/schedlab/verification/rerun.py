"""Compare a recorded run with its rerun, and estimate how much deviation rounding explains."""

import math
from collections.abc import Sequence
from itertools import zip_longest
from random import Random
from typing import NamedTuple

from schedlab.optim.early_stopping import Check
from schedlab.optim.vectors import l2_norm
from schedlab.training.run import Run, advance_runs

from .tolerance import RELATIVE_TOLERANCE

MAX_DEVIATION = 1e-5  # beyond it, a number does not count as reproduced
# At every update, a perturbed run's weights move by this fraction of their norm: about 100 times
# the rounding error. A file may deviate SAFETY_FACTOR times as much as any perturbed run does.
PERTURBATION = 1e-14
SAFETY_FACTOR = 100
PERTURBED_RUN_COUNT = 4  # in pairs with opposite signs
REJECTION_REASONS = ("diverged", "converged", "search-failed")
# Of the perturbed runs' final deviation: far less than another platform's rounding leaves.
_SAME_PLATFORM_FRACTION = 1e-6


class Deviation(NamedTuple):
    """A run's largest relative difference from its rerun at one `update`. `size` is in [0, 1]."""

    size: float
    update: int
    field: str
    actual: object
    expected: object


def count_attempted_updates(run: Run) -> int:
    """Return the updates of `run`, including a last one that was rejected."""
    return run.updates + (run.stop_reason in REJECTION_REASONS)


def compute_loss_deviation(a: float, b: float, initial_loss: float) -> float:
    """Return the relative difference of `a` and `b`, damped far below `initial_loss`."""
    a, b, noise_floor = math.sqrt(abs(a)), math.sqrt(abs(b)), 1e-5 * math.sqrt(initial_loss)
    return 0.0 if a == b else min(1.0, 2 * abs(a - b) / (max(a, b) + noise_floor))


def compute_weight_deviation(a: Sequence[float], b: Sequence[float]) -> float:
    """Return the distance from `a` to `b` relative to the larger norm, at most 1."""
    distance = math.dist(a, b)
    return distance and min(1.0, distance / max(math.hypot(*a), math.hypot(*b)))


def _make_weight_deviation(size: float, update: int, field: str) -> Deviation:
    return Deviation(size, update, field, f"off by {size:.2g} of its length", "what training gives")


def _compare_checks(
    field: str, actual: Check | None, expected: Check | None, initial_loss: float
) -> Deviation:
    if actual is None or expected is None or actual.update != expected.update:
        update = min(check.update for check in (actual, expected) if check)
        updates = (check.update if check else "missing" for check in (actual, expected))
        return Deviation(1.0, update, f"{field}.update", *updates)
    deviations = []
    for name in ("train_loss", "dev_loss"):
        a, b = getattr(actual, name), getattr(expected, name)
        size = 1.0 if a < 0 else compute_loss_deviation(a, b, initial_loss)
        deviations.append(Deviation(size, actual.update, f"{field}.{name}", a, b))
    weights = actual.weights
    if weights is not None and (size := compute_weight_deviation(weights, expected.weights)):
        deviations.append(_make_weight_deviation(size, actual.update, f"{field}.weights"))
    return max(deviations, key=lambda deviation: deviation.size)


def list_deviations(run: Run, rerun: Run) -> list[Deviation]:
    """Return the deviation of `run` from `rerun` at each check, then that of its final state."""
    deviations = [
        _compare_checks(f"checks[{index}]", actual, expected, rerun.checks[0].train_loss)
        for index, (actual, expected) in enumerate(zip_longest(run.checks, rerun.checks))
    ]
    if (run.stop_reason, run.updates) != (rerun.stop_reason, rerun.updates):
        final = Deviation(1.0, run.updates, "stop_reason", run.stop_reason, rerun.stop_reason)
    else:
        size = compute_weight_deviation(run.weights, rerun.weights)
        final = _make_weight_deviation(size, run.updates, "last_weights")
    return [*deviations, final]


def train_perturbed_runs(rerun: Run, update_count: int) -> list[Run]:
    """Return copies of `rerun`, trained for `update_count` updates with exaggerated rounding."""
    model, random, size = rerun.model, Random(0), rerun.model.parameter_count
    std = PERTURBATION / math.sqrt(size)
    noises = [model.to_vector([random.gauss(0, std) for _ in range(size)]) for _ in range(31)]
    runs = [Run(rerun.settings, rerun.dataset) for _ in range(PERTURBED_RUN_COUNT)]
    for run in runs:
        run.sampler = rerun.sampler  # so that each epoch is shuffled once
    for t in range(update_count):
        for index, run in enumerate(runs):
            if not run.finished:
                noise = noises[(t + 11 * (index // 2)) % len(noises)]
                run.weights = run.weights - (-1) ** index * l2_norm(run.weights) * noise
        advance_runs(runs, 1)
    return runs


def find_excess_deviation(run: Run, rerun: Run, deviations: list[Deviation]) -> Deviation | None:
    """Return the first of the `deviations` of `run` from `rerun` that rounding cannot explain."""
    perturbed_runs = train_perturbed_runs(rerun, count_attempted_updates(run))
    min_size = min(compute_weight_deviation(each.weights, rerun.weights) for each in perturbed_runs)
    threshold = min(RELATIVE_TOLERANCE / SAFETY_FACTOR, _SAME_PLATFORM_FRACTION * min_size)
    if min_size > RELATIVE_TOLERANCE and deviations[-1].size < threshold:
        # A run this sensitive never returns once it deviates, so it must match at every check.
        return next((each for each in deviations if each.size > RELATIVE_TOLERANCE), None)
    perturbed_deviations = [list_deviations(each, rerun) for each in perturbed_runs]
    max_size = 0.0
    for index, deviation in enumerate(deviations):
        tolerance = RELATIVE_TOLERANCE
        if index <= len(rerun.checks):
            max_size = max(max_size, *(each[index].size for each in perturbed_deviations))
            tolerance += SAFETY_FACTOR * max_size
        if max_size <= MAX_DEVIATION and deviation.size > tolerance:
            return deviation
    return None
