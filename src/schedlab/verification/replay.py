"""Replay plain SGD on the linear model, restarting from the weights of each recorded check.

Platforms round differently, and a large rate amplifies the difference. So nothing is compared
across more than one check interval, and within it a bound on rounding error is added to
`RELATIVE_TOLERANCE`.
"""

import math
from typing import cast, override

from schedlab.models.linear import LinearLoss
from schedlab.optim.line_function import LineFunction, Objective, SearchResult, Trial
from schedlab.optim.vectors import Vector, dot
from schedlab.training.loop import GradientDescent, StopReason
from schedlab.training.run import Run
from schedlab.training.schedulers import LineSearchScheduler, TrainingState

from .tolerance import (
    RELATIVE_TOLERANCE,
    LinearErrorBounds,
    MismatchError,
    require_all_close,
    require_close,
    require_equal,
)

_OVERFLOW_THRESHOLD = 1e300
_UPDATE_ERROR_FRACTION = 0.1  # of `bound_weight_error`, for one update


def _bound_max_eigenvalue(loss: LinearLoss) -> float:
    """A tight upper bound on the Hessian's λmax: the eighth root of the sum of every λ⁸."""
    matrix = [[2 / loss.row_count * dot(a, b) for b in loss.columns] for a in loss.columns]
    for _ in range(2):
        matrix = [[dot(a, b) for b in matrix] for a in matrix]
    return math.pow(math.hypot(*(entry for row in matrix for entry in row)), 1 / 4)


class Replay(GradientDescent):
    """Repeats the updates of the `recorded` run, and compares each with the record."""

    def __init__(self, recorded: Run) -> None:
        settings, dataset = recorded.settings, recorded.dataset
        weights = recorded.model.init_weights(settings.start_seed)
        super().__init__(settings, weights, dataset.tolerance)
        self.recorded = recorded
        self.train_bounds = bounds = LinearErrorBounds(dataset.train)
        self.max_curvature = bounds.max_curvature
        if recorded.sampler.batches_per_epoch == 1:
            self.max_curvature = _bound_max_eigenvalue(bounds.loss)
        self.weight_error = 0.0  # bounds the rounding error accumulated since the last check
        if settings.uses_line_search:
            self.scheduler = _RecordedSearchScheduler(settings)

    def verify_updates(self) -> None:
        """Replay every accepted update; raise MismatchError at the first field that differs."""
        dev_bounds = LinearErrorBounds(self.recorded.dataset.dev)
        for index, check in enumerate(self.recorded.checks):
            field = f"checks[{index}]"
            self._verify_interval(check.update, f"{field}.weights", check.weights)
            self.train_bounds.require_loss(f"{field}.train_loss", check.train_loss, check.weights)
            dev_bounds.require_loss(f"{field}.dev_loss", check.dev_loss, check.weights)
            self.checks.append(check)
            self.weights, self.weight_error = check.weights, 0.0
        self._verify_interval(self.recorded.updates, "last_weights", self.recorded.weights)

    def attempt_rejected_update(self) -> StopReason:
        """Attempt the update that the file says was rejected, and return the stop reason."""
        is_accepted = self.step(self.recorded.get_batch_loss(self.updates))
        return "unfinished" if is_accepted else self.stop_reason

    def _verify_interval(self, last_update: int, field: str, recorded_weights: Vector) -> None:
        recorded, bounds = self.recorded, self.train_bounds
        for t in range(self.updates, last_update):
            old_weights = self.weights
            if not self.step(recorded.get_batch_loss(t)):
                raise MismatchError(f"rates[{t}] follows the end of the run ({self.stop_reason})")
            rate = self.rates[t]
            if recorded.rates[t] != rate:
                require_close(f"rates[{t}]", recorded.rates[t], rate, 1e-15 * self.settings.peak)
            gain = rate * self.max_curvature
            error = _UPDATE_ERROR_FRACTION * (1 + gain) * bounds.bound_weight_error(old_weights)
            self.weight_error = max(1.0, gain - 1) * self.weight_error + error
        abs_tol = RELATIVE_TOLERANCE * math.hypot(*self.weights) + self.weight_error
        require_all_close(field, recorded_weights, self.weights, abs_tol)


class _RecordedSearchScheduler(LineSearchScheduler):
    """Searches on the recorded values, so that it takes every branch that the original took."""

    @override
    def create_line(
        self, run: TrainingState, objective: Objective, weights: Vector, gradient: Vector
    ) -> LineFunction:
        return _RecordedLine(cast(Replay, run), gradient)


class _RecordedLine(LineFunction):
    """Returns the next search's recorded trials, each verified against the exact parabola."""

    def __init__(self, replay: Replay, gradient: Vector) -> None:
        index, bounds, weights = len(replay.searches), replay.train_bounds, replay.weights
        self.field = field = f"searches[{index}]"
        if index >= len(replay.recorded.searches):
            raise MismatchError(f"{field} is missing")
        super().__init__(bounds.loss, weights, gradient, bounds.loss.value(weights))
        self.bounds, self.recorded = bounds, replay.recorded.searches[index]
        self.exact_value, self.exact_slope = self.value, self.slope
        self.exact_curvature = bounds.loss.curvature(gradient)
        self.weight_error = replay.weight_error + 10 * bounds.bound_weight_error(weights)
        gradient_error = bounds.max_curvature * self.weight_error
        self.slope_error = gradient_error * (2 * math.sqrt(-self.slope) + gradient_error)
        value_error = bounds.bound_loss_error(self.value, self.weight_error)
        require_close(f"{field}.value", self.recorded.value, self.value, value_error)
        require_close(f"{field}.slope", self.recorded.slope, self.slope, self.slope_error)
        self.value, self.slope = self.recorded.value, self.recorded.slope

    @override
    def measure_curvature(self) -> float:
        self.curvature = self.recorded.curvature
        abs_tol = self.bounds.max_curvature * self.slope_error
        require_close(f"{self.field}.curvature", self.curvature, self.exact_curvature, abs_tol)
        return self.curvature or 0.0

    @override
    def evaluate(self, rate: float, *, with_slope: bool = False) -> Trial:
        index = len(self.trials)
        if index == len(self.recorded.trials):
            raise MismatchError(f"{self.field}.trials[{index}] is missing")
        trial = self.recorded.trials[index]
        try:
            self._verify_trial(trial, rate, with_slope)
        except MismatchError as error:  # formats the path only on failure
            raise MismatchError(f"{self.field}.trials[{index}].{error}") from None
        self.trials.append(trial)
        return trial

    def _verify_trial(self, trial: Trial, rate: float, with_slope: bool) -> None:
        require_close("rate", trial.rate, rate)
        linear_term, slope_change = rate * self.exact_slope, rate * self.exact_curvature
        quadratic_term = rate * slope_change / 2
        magnitude = self.exact_value - linear_term + quadratic_term
        if magnitude > _OVERFLOW_THRESHOLD:
            return
        gain = 1 + rate * self.bounds.max_curvature
        loss_error = self.bounds.bound_loss_error(magnitude, gain * self.weight_error)
        expected = self.exact_value + linear_term + quadratic_term
        require_close("value", trial.value, expected, RELATIVE_TOLERANCE * magnitude + loss_error)
        if with_slope:
            abs_tol = RELATIVE_TOLERANCE * slope_change + gain * self.slope_error
            require_close("slope", trial.slope, self.exact_slope + slope_change, abs_tol)
        else:
            require_equal("slope", trial.slope, None)

    @override
    def get_result(self) -> SearchResult:
        require_equal(f"{self.field}.trials length", len(self.recorded.trials), len(self.trials))
        require_equal(f"{self.field}.curvature", self.recorded.curvature, self.curvature)
        return self.recorded
