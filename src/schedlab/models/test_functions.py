"""Two-dimensional test functions for optimisation, whose descents can be plotted."""

from schedlab.optim.vectors import Vector
from schedlab.validation import InputError, quote_value


def _validate_pair(weights: Vector) -> Vector:
    try:
        a, b = weights
        return a + 0.0, b + 0.0
    except TypeError, ValueError:
        raise InputError(f"weights must be 2 numbers, not {quote_value(weights)}.") from None


class Bowl:
    """f(a, b) = (a² + 10b²)/2. Each method raises InputError unless its argument is a pair."""

    CONDITION_NUMBER = 10.0

    def value(self, weights: Vector) -> float:
        """Return f at `weights`."""
        return self.curvature(weights) / 2

    def gradient(self, weights: Vector) -> Vector:
        """Return ∇f at `weights`."""
        a, b = _validate_pair(weights)
        return [a, self.CONDITION_NUMBER * b]

    def curvature(self, direction: Vector) -> float:
        """Return dᵀAd for d = `direction` and the Hessian A."""
        a, b = _validate_pair(direction)
        return a * a + self.CONDITION_NUMBER * b * b


class Rosenbrock:
    """f(a, b) = (1 - a)² + 100(b - a²)². Each method raises InputError unless given a pair."""

    def value(self, weights: Vector) -> float:
        """Return f at `weights`."""
        a, b = _validate_pair(weights)
        residual = b - a * a
        return (1 - a) * (1 - a) + 100 * residual * residual

    def gradient(self, weights: Vector) -> Vector:
        """Return ∇f at `weights`."""
        a, b = _validate_pair(weights)
        residual = b - a * a
        return [-2 * (1 - a) - 400 * a * residual, 200 * residual]
