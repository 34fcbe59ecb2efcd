"""Assertions that a file's numbers match recomputed ones, and bounds on rounding error."""

import math

from schedlab.data.dataset import Split
from schedlab.models.base import Model
from schedlab.optim.vectors import Tensor, Vector

RELATIVE_TOLERANCE = 1e-9
_RELATIVE_ROUNDING_ERROR = 1e-14


class MismatchError(Exception):
    """A field of a file differs from its recomputed value. The message starts with its path."""


def require_equal(field: str, actual: object, expected: object) -> None:
    """Raise MismatchError for `field` unless `actual` equals `expected`."""
    if actual != expected:
        raise MismatchError(f"{field} is {actual}, expected {expected}")


def require_close(field: str, actual: float | None, expected: float, abs_tol: float = 0.0) -> None:
    """Raise MismatchError for `field` unless `actual` is `expected`, up to 1e-9 and `abs_tol`."""
    if actual is None or not abs(actual - expected) <= RELATIVE_TOLERANCE * abs(expected) + abs_tol:
        raise MismatchError(f"{field} is {actual}, expected {expected:.12g}")


def require_all_close(field: str, actual: Vector, expected: Vector, abs_tol: float = 0.0) -> None:
    """Apply `require_close` with `abs_tol` to each element of `field`, `actual` and `expected`."""
    if list(actual) != list(expected):
        require_equal(f"{field} length", len(actual), len(expected))
        for index, (a, b) in enumerate(zip(actual, expected)):
            require_close(f"{field}[{index}]", a, b, abs_tol)


class LinearErrorBounds:
    """Bounds on the rounding error of the linear model on one split."""

    def __init__(self, split: Split) -> None:
        self.loss = split.loss
        self.target_rms = math.sqrt(split.mean_square_target)
        # |φ(x)|² = 4 + x², which also bounds the curvature of any batch.
        self.max_feature_norm = math.sqrt(4 + max(x * x for x in split.x))
        self.max_curvature = 2 * self.max_feature_norm**2

    def bound_weight_error(self, weights: Vector) -> float:
        """Return the error that rounding can leave in `weights` or in their predictions."""
        return _RELATIVE_ROUNDING_ERROR * (self.target_rms + math.hypot(*weights))

    def bound_loss_error(self, loss: float, weight_error: float) -> float:
        """Return how much `loss` can change when the weights are off by `weight_error`."""
        prediction_error = self.max_feature_norm * weight_error
        return prediction_error * (2 * math.sqrt(abs(loss)) + prediction_error)

    def require_loss(self, field: str, actual: float, weights: Vector) -> None:
        """Raise MismatchError for `field` unless `actual` is the loss of `weights`."""
        loss = self.loss.value(weights)
        abs_tol = self.bound_loss_error(loss, 10 * self.bound_weight_error(weights))
        require_close(field, actual, loss, abs_tol)


def require_loss(field: str, actual: float, model: Model, split: Split, weights: Tensor) -> None:
    """Raise MismatchError for `field` unless `actual` is `model`'s loss on `split` at `weights`."""
    if model.is_quadratic:
        LinearErrorBounds(split).require_loss(field, actual, weights)
        return
    loss = model.get_loss(split)
    with model.suppress_fp_warnings():
        expected = float(loss.value(weights))
        # When huge weights cancel, their last bits determine the loss.
        sensitivity = math.hypot(*(weights * loss.gradient(weights)))
    if not math.isfinite(expected):
        raise MismatchError(f"{field} is {actual}, but the loss of its weights is not finite")
    require_close(field, actual, expected, 100 * _RELATIVE_ROUNDING_ERROR * sensitivity)
