"""The linear model ŷ = wᵀφ(x) on eight fixed features, with mean squared error. No numpy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from schedlab.data.dataset import Split
from schedlab.optim.vectors import FloatVector, Vector, dot
from schedlab.validation import InputError, quote_value

from .base import Model

FEATURE_NAMES = ("1", "x", "sin πx", "cos πx", "sin 2πx", "cos 2πx", "sin 3πx", "cos 3πx")
ZERO_WEIGHTS = (0.0,) * len(FEATURE_NAMES)


def compute_features(x: float) -> tuple[float, ...]:
    """Return φ(`x`), in the order of FEATURE_NAMES."""
    waves = (wave(k * math.pi * x) for k in (1, 2, 3) for wave in (math.sin, math.cos))
    return (1.0, x, *waves)


def predict(weights: Vector, x: float) -> float:
    """Return ŷ = Σ_j w_j φ_j(`x`), for w = `weights`."""
    return dot(weights, compute_features(x))


@dataclass(frozen=True)
class Linear(Model):
    label = "Linear model"
    layout = (("weight", (len(FEATURE_NAMES),)),)
    is_quadratic = True
    saves_all_weights = True
    predict = staticmethod(predict)

    def init_weights(self, seed: int) -> FloatVector:
        """Return zeros, for any `seed`."""
        return FloatVector(ZERO_WEIGHTS)

    def build_loss(self, split: Split) -> LinearLoss:
        """Return the mean squared error on `split`, computed from at most nine rows."""
        rows = [compute_features(x) for x in split.x]
        loss_class = _ReducedLoss if len(rows) > len(FEATURE_NAMES) + 1 else LinearLoss
        return loss_class(rows, split.y, len(rows))


class LinearLoss:
    """The mean squared error of feature `rows` Φ against `targets` y, for n = `row_count`."""

    def __init__(self, rows: Sequence[Vector], targets: Vector, row_count: int) -> None:
        self.rows = self.data_rows = rows
        self.targets = self.data_targets = targets
        self.columns = list(zip(*rows))
        self.row_count = row_count

    def compute_residuals(self, weights: Vector) -> list[float]:
        """Return ŷ_i - y_i for each row; raise InputError unless `weights` has one per column."""
        try:
            return [dot(row, weights) - y for row, y in zip(self.rows, self.targets)]
        except TypeError, ValueError:
            message = f"weights must be {len(self.columns)} numbers, not {quote_value(weights)}."
            raise InputError(message) from None

    def value(self, weights: Vector) -> float:
        """Return L = (1/n) Σ_i (ŷ_i - y_i)² at `weights`."""
        residuals = self.compute_residuals(weights)
        return dot(residuals, residuals) / self.row_count

    def gradient(self, weights: Vector) -> FloatVector:
        """Return g_j = (2/n) Σ_i (ŷ_i - y_i) φ_j(x_i) at `weights`."""
        residuals, scale = self.compute_residuals(weights), 2 / self.row_count
        return FloatVector([scale * dot(residuals, column) for column in self.columns])

    def curvature(self, direction: Vector) -> float:
        """Return dᵀAd for d = `direction` and the Hessian A = (2/n) ΦᵀΦ."""
        projections = [dot(row, direction) for row in self.rows]
        return 2 / self.row_count * dot(projections, projections)

    def select_rows(self, indices: Sequence[int]) -> LinearLoss:
        """Return the loss on the data's rows at `indices`."""
        rows, targets = self.data_rows, self.data_targets
        return LinearLoss([rows[i] for i in indices], [targets[i] for i in indices], len(indices))


class _ReducedLoss(LinearLoss):
    """The same loss from nine rows, so that a full-batch update costs the same for any n.

    The loss is ‖Φw - y‖²/n and orthogonal maps preserve norms, so the triangle [R | r] of the QR
    factorisation of [Φ | y] can replace the data. Unrolled, the products are nearly twice as fast.
    """

    def __init__(self, rows: Sequence[Vector], targets: Vector, row_count: int) -> None:
        self.triangle = triangle = _reduce_rows_qr([*zip(*rows), targets])
        super().__init__([row[:-1] for row in triangle], [row[-1] for row in triangle], row_count)
        self.data_rows, self.data_targets = rows, targets
        columns, scale = [*self.columns, self.targets], 2 / row_count
        self.normal_equations = [tuple(scale * dot(a, b) for b in columns) for a in self.columns]

    def compute_residuals(self, weights: Vector) -> list[float]:
        """Return Rw - r at `weights`, skipping the zeros of R."""
        w0, w1, w2, w3, w4, w5, w6, w7 = weights
        a, b, c, d, e, f, g, h, last = self.triangle
        return [
            a[0]*w0 + a[1]*w1 + a[2]*w2 + a[3]*w3 + a[4]*w4 + a[5]*w5 + a[6]*w6 + a[7]*w7 - a[8],
                      b[1]*w1 + b[2]*w2 + b[3]*w3 + b[4]*w4 + b[5]*w5 + b[6]*w6 + b[7]*w7 - b[8],
                                c[2]*w2 + c[3]*w3 + c[4]*w4 + c[5]*w5 + c[6]*w6 + c[7]*w7 - c[8],
                                          d[3]*w3 + d[4]*w4 + d[5]*w5 + d[6]*w6 + d[7]*w7 - d[8],
                                                    e[4]*w4 + e[5]*w5 + e[6]*w6 + e[7]*w7 - e[8],
                                                              f[5]*w5 + f[6]*w6 + f[7]*w7 - f[8],
                                                                        g[6]*w6 + g[7]*w7 - g[8],
                                                                                  h[7]*w7 - h[8],
            -last[8],
        ]  # fmt: skip

    def gradient(self, weights: Vector) -> FloatVector:
        """Return g = Aw - b at `weights`, with A = (2/n) ΦᵀΦ and b = (2/n) Φᵀy."""
        w0, w1, w2, w3, w4, w5, w6, w7 = weights
        grad = FloatVector()
        for a0, a1, a2, a3, a4, a5, a6, a7, b in self.normal_equations:
            grad.append(
                a0 * w0 + a1 * w1 + a2 * w2 + a3 * w3 + a4 * w4 + a5 * w5 + a6 * w6 + a7 * w7 - b
            )
        return grad


def _reduce_rows_qr(columns: list[Vector]) -> list[Vector]:
    """Return R by modified Gram-Schmidt, whose R stays accurate even for dependent `columns`."""
    triangle: list[Vector] = []
    for j in range(len(columns)):
        row = [0.0] * len(columns)
        row[j] = norm = math.hypot(*columns[j])
        if norm > 0:
            unit = [entry / norm for entry in columns[j]]
            for k in range(j + 1, len(columns)):
                row[k] = projection = dot(unit, columns[k])
                columns[k] = [entry - projection * u for entry, u in zip(columns[k], unit)]
        triangle.append(tuple(row))
    return triangle
