"""The learning-rate range test: one short run at geometrically rising rates suggests a peak."""

import math
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from schedlab.data.dataset import Dataset
from schedlab.training.run import Run, set_check_interval
from schedlab.training.settings import CUSTOM_METHOD, Settings
from schedlab.validation import PEAK, SEED, InputError

from .diagnostics import compute_stability_limit

RANGE_TEST_UPDATES = 200
LOW_RATE = PEAK._replace(label="The lowest rate", default=1e-4)
HIGH_RATE = PEAK._replace(label="The highest rate", default=10)
MEDIAN_RADIUS = 4  # of the running median that removes spikes
DIP_RATIO = 0.95  # of the initial loss
DIVERGENCE_RATIO = 4  # of the lowest loss so far
SAFETY_FACTOR = 3  # the rate at the lowest loss is often too high
# Below this batch size, gradient noise decides where one sweep's lowest loss falls.
SMALL_BATCH_SIZE = 32
SMALL_BATCH_SWEEPS = 9
SMALL_BATCH_RADIUS_FRACTION = 0.1  # of the updates


class RangeTestResult(NamedTuple):
    """`losses[k]` is the training loss after the update at `rates[k]`, or inf once diverged."""

    rates: list[float]
    losses: list[float]
    suggested: float | None
    reason: str


def create_geometric_rates(low: float, high: float, count: int) -> list[float]:
    """Return `count` rates in geometric progression from `low` to `high`."""
    return [low * (high / low) ** (t / (count - 1)) for t in range(count)]


def read_range_test(run: Run, radius: int = MEDIAN_RADIUS) -> RangeTestResult:
    """Return the result of a finished `run` that was checked at every update, for `radius`."""
    rates = list(run.settings.planned_rates or ())
    initial_loss, *losses = (check.train_loss for check in run.checks)
    losses += [math.inf] * (len(rates) - len(losses))
    return RangeTestResult(rates, losses, *suggest_peak(rates, losses, initial_loss, radius))


def create_sweep_settings(settings: Settings, low: float, high: float) -> Settings:
    """Return `settings` with rates rising from `low` to `high`; raise InputError if invalid."""
    low, high = LOW_RATE.validate(low), HIGH_RATE.validate(high)
    if low >= high:
        raise InputError(f"The lowest rate must be below the highest, {high:g}, not {low:g}.")
    rates = create_geometric_rates(low, high, settings.allowance)
    return replace(settings, method=CUSTOM_METHOD, custom_rates=rates)


def run_range_test(
    settings: Settings, dataset: Dataset, low: float, high: float
) -> RangeTestResult:
    """Return the test of `settings` on `dataset`; raise InputError unless 0 < `low` < `high`."""
    settings = create_sweep_settings(settings, low, high)
    # The test reads no development loss, and this saves evaluating one at every update.
    run = Run(settings, replace(dataset, dev=dataset.train))
    if run.sampler.batches_per_epoch > 1 and run.sampler.batch_size < SMALL_BATCH_SIZE:
        result = _find_median_sweep(settings, run.dataset)
    else:
        result = read_range_test(set_check_interval(1, run).finish())
    # On a quadratic the sharpest direction decays so fully that the loss falls far past its limit.
    limit = compute_stability_limit(run) if run.model.is_quadratic else None
    if result.suggested and limit and SAFETY_FACTOR * result.suggested > limit:
        reason = f"A third of {limit:.4g}, the stability limit."
        return result._replace(suggested=limit / SAFETY_FACTOR, reason=reason)
    return result


def _find_median_sweep(settings: Settings, dataset: Dataset) -> RangeTestResult:
    """Repeat the sweep with several batch seeds, and return the median by suggested peak."""
    radius = max(MEDIAN_RADIUS, round(SMALL_BATCH_RADIUS_FRACTION * settings.allowance))
    sweeps = []
    for index in range(SMALL_BATCH_SWEEPS):
        seed = (SMALL_BATCH_SWEEPS * settings.batch_seed + index) % (int(SEED.high) + 1)
        run = set_check_interval(1, Run(replace(settings, batch_seed=seed), dataset))
        sweeps.append(read_range_test(run.finish(), radius))
    usable = sorted((sweep for sweep in sweeps if sweep.suggested), key=attrgetter("suggested"))
    if 2 * len(usable) < len(sweeps):
        return next(sweep for sweep in sweeps if not sweep.suggested)
    middle = usable[len(usable) // 2]
    return middle._replace(reason=f"{middle.reason} It is the median of {len(usable)} sweeps.")


def suggest_peak(
    rates: Sequence[float], losses: Sequence[float], initial_loss: float, radius: int
) -> tuple[float | None, str]:
    """Return a peak among `rates` or None, and the reason.

    `losses` are smoothed by a running median of `radius`, and compared with `initial_loss`.
    """
    losses = [loss if math.isfinite(loss) else math.inf for loss in losses]
    smooth = [median(losses[max(k - radius, 0) : k + radius + 1]) for k in range(len(losses))]
    best, dip_loss = 0, DIP_RATIO * initial_loss
    for k, loss in enumerate(smooth):
        if loss < smooth[best]:
            best = k
        elif smooth[best] < dip_loss and loss > max(DIVERGENCE_RATIO * smooth[best], initial_loss):
            break  # a low loss after divergence, such as a dead network's, is not a minimum
    if not smooth[best] < dip_loss:
        advice = "lower" if smooth[-1] > initial_loss / DIP_RATIO else "higher"
        return None, f"The loss never fell clearly below its start. Try {advice} rates."
    if max(smooth[:best], default=0) > DIVERGENCE_RATIO * initial_loss and smooth[0] > initial_loss:
        return None, "The loss rose from the first updates on. Try lower rates."
    if max(smooth[best:]) * DIP_RATIO <= smooth[best]:
        return None, "The loss had not turned upward by the highest rate. Try higher rates."
    return rates[best] / SAFETY_FACTOR, f"A third of {rates[best]:.3g}, where the loss was lowest."
