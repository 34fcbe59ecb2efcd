"""An objective f restricted to the negative gradient: h(α) = f(w - αg)."""

import math
from typing import NamedTuple, Protocol

from schedlab.validation import InputError

from .vectors import Tensor, apply_update, dot


class Objective(Protocol):
    """A differentiable function. A quadratic may add `curvature(direction)`, which is dᵀAd."""

    def value(self, weights: Tensor, /) -> float:
        """Return the function's value at `weights`."""

    def gradient(self, weights: Tensor, /) -> Tensor:
        """Return the function's gradient at `weights`."""


class Trial(NamedTuple):
    """α, h(α) and h'(α). `value` is None if not finite, and `slope` also if not evaluated."""

    rate: float
    value: float | None
    slope: float | None


class SearchResult(NamedTuple):
    """h(0), h'(0), h'' if it was evaluated, and the trials in order."""

    value: float
    slope: float
    curvature: float | None
    trials: list[Trial]


class LineFunction:
    """h, with `value` h(0) and `slope` h'(0). It records every trial, since each counts as work."""

    def __init__(
        self, objective: Objective, weights: Tensor, gradient: Tensor, value: float
    ) -> None:
        self.objective = objective
        self.weights = weights
        self.gradient = gradient
        self.value = value
        self.slope = -float(dot(gradient, gradient))
        self.curvature: float | None = None
        self.trials: list[Trial] = []

    def evaluate(self, rate: float, *, with_slope: bool = False) -> Trial:
        """Return the trial h(α) at α = `rate`; if `with_slope`, with h'(α) = -gᵀ∇f(w - αg)."""
        point, slope = apply_update(self.weights, rate, self.gradient), None
        try:
            value = float(self.objective.value(point))
            if with_slope and math.isfinite(value):
                slope = -float(dot(self.gradient, self.objective.gradient(point)))
        except OverflowError:
            value = math.inf
        is_finite = math.isfinite(value) and math.isfinite(slope or 0.0)
        self.trials.append(Trial(rate, value, slope) if is_finite else Trial(rate, None, None))
        return self.trials[-1]

    def measure_curvature(self) -> float:
        """Return h'' = gᵀAg; raise InputError if the objective is not quadratic."""
        if not hasattr(self.objective, "curvature"):
            raise InputError("The exact search needs a quadratic objective; choose bisection.")
        self.curvature = float(self.objective.curvature(self.gradient))
        return self.curvature

    def get_result(self) -> SearchResult:
        """Return the record of the search so far."""
        return SearchResult(self.value, self.slope, self.curvature, self.trials)
