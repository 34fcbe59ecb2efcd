"""Lists with numpy's element-wise arithmetic, so that one formula serves both types."""

import math
from collections.abc import Callable, Mapping, Sequence
from operator import add, mul, sub, truediv
from typing import Any

Vector = Sequence[float]
# A scalar, a FloatVector, a numpy vector, or a stack: a numpy array indexed [..., run, weight].
Tensor = Any
# The name and shape of each parameter, in the order of the flat weights.
Layout = tuple[tuple[str, tuple[int, ...]], ...]

dot = math.sumprod


class FloatVector(list[float]):
    """A list whose operators are element-wise. The other operand is a list or a scalar."""

    __slots__ = ()

    def __add__(self, other: Tensor) -> FloatVector:  # type: ignore[override]
        if not isinstance(other, list):
            return FloatVector([entry + other for entry in self])
        if len(other) != len(self):  # an intended concatenation must not give a truncated sum
            raise TypeError("Weights add element-wise; to concatenate them, use list(weights).")
        return FloatVector(map(add, self, other))

    def __sub__(self, other: Vector) -> FloatVector:
        return FloatVector(map(sub, self, other))

    def __mul__(self, other: Tensor) -> FloatVector:
        factors = other if isinstance(other, list) else [other] * len(self)
        return FloatVector(map(mul, self, factors))

    def __truediv__(self, other: Tensor) -> FloatVector:
        divisors = other if isinstance(other, list) else [other] * len(self)
        return FloatVector(map(truediv, self, divisors))

    def __pow__(self, exponent: float) -> FloatVector:
        return FloatVector([entry**exponent for entry in self])

    def __rmul__(self, scalar: Tensor) -> FloatVector:
        return FloatVector([scalar * entry for entry in self])

    __imul__ = __mul__
    __iadd__ = __add__


def _propagate_source(operation: Callable[..., Vector]) -> Any:
    return lambda self, *operands: FittedWeights(operation(self, *operands), self.source)


class FittedWeights(FloatVector):
    """Weights fitted to scaled data, with the dataset's `source`, which records the scaling.

    Arithmetic propagates it, so that an average of checkpoints predicts in the same units.
    """

    def __init__(self, values: Vector, source: Mapping[str, Any]) -> None:
        super().__init__(values)
        self.source = source

    __add__ = __iadd__ = _propagate_source(FloatVector.__add__)
    __sub__ = _propagate_source(FloatVector.__sub__)
    __mul__ = __imul__ = _propagate_source(FloatVector.__mul__)
    __rmul__ = _propagate_source(FloatVector.__rmul__)
    __truediv__ = _propagate_source(FloatVector.__truediv__)
    copy = _propagate_source(FloatVector.copy)


def apply_update(weights: Tensor, rate: Tensor, direction: Tensor) -> Tensor:
    """Return `weights` - `rate` × `direction`."""
    if not isinstance(weights, list):
        return weights - rate * direction
    updated = FloatVector()  # one pass, where the operators would take two
    for w, d in zip(weights, direction):
        updated.append(w - rate * d)
    return updated


def l2_norm(vector: Tensor) -> Tensor:
    """Return the Euclidean norm of `vector`; for a stack, a column with one norm per run."""
    if isinstance(vector, list):
        return math.hypot(*vector)
    return (vector * vector).sum(axis=-1, keepdims=vector.ndim > 1) ** 0.5


def is_bounded(vector: Tensor, limit: float) -> bool:
    """Return whether every entry of `vector` is finite and at most `limit` in magnitude."""
    # The norm bounds every entry and is NaN if any is, so it decides the usual case quickly.
    norm = math.hypot(*vector) if isinstance(vector, list) else math.sqrt(vector.dot(vector))
    return norm <= limit or all(abs(entry) <= limit for entry in vector)


def split_parameters(flat: Tensor, layout: Layout) -> dict[str, Tensor]:
    """Return a view of the numpy vector or stack `flat` for each parameter in `layout`, by name."""
    views, end = {}, 0
    for name, shape in layout:
        start, end = end, end + math.prod(shape)
        views[name] = flat[..., start:end].reshape(flat.shape[:-1] + shape)
    return views
