"""The linear model's loss in numpy, for stacks of weights indexed [..., case, feature]."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from schedlab.data.dataset import Split
from schedlab.optim.vectors import Tensor


def _multiply(vectors: Tensor, matrix: Tensor) -> Tensor:
    return vectors @ matrix if matrix.ndim == 2 else (vectors[..., None, :] @ matrix)[..., 0, :]


class _ArrayLoss:
    """On `rows` [case, row, feature] and `targets` [case, row]. All cases may share either."""

    def __init__(self, rows: Tensor, targets: Tensor, row_count: int) -> None:
        self.rows, self.targets, self.row_count = rows, targets, row_count

    def _compute_residuals(self, weights: Tensor) -> Tensor:
        return _multiply(weights, self.rows.swapaxes(-1, -2)) - self.targets

    def value(self, weights: Tensor) -> Tensor:
        """Return ‖Φw - y‖²/n for each w in `weights`."""
        residuals = self._compute_residuals(weights)
        return np.einsum("...i,...i", residuals, residuals) / self.row_count

    def gradient(self, weights: Tensor) -> Tensor:
        """Return (2/n) Φᵀ(Φw - y) for each w in `weights`."""
        return _multiply(2 / self.row_count * self._compute_residuals(weights), self.rows)


class VectorisedLinearLoss(_ArrayLoss):
    """On `splits` with the same inputs: one for each case, or one for all."""

    def __init__(self, splits: Sequence[Split]) -> None:
        self.splits, loss = splits, splits[0].loss
        reduced = (np.array(loss.rows), np.array([loss.targets]))
        rows, targets = reduced if len(splits) == 1 else self._data
        super().__init__(rows, targets, loss.row_count)
        self.hessian = 2 / self.row_count * rows.T @ rows
        self.linear_term = 2 / self.row_count * targets @ rows

    @cached_property
    def _data(self) -> tuple[Tensor, Tensor]:
        return np.array(self.splits[0].loss.data_rows), np.array([each.y for each in self.splits])

    def gradient(self, weights: Tensor) -> Tensor:
        """Return Aw - b for each w in `weights`, with A = `hessian` and b = `linear_term`."""
        return weights @ self.hessian - self.linear_term

    def select_rows(self, indices: Tensor) -> Any:
        """Return the loss on the rows at `indices`: one vector for all cases, or one for each."""
        rows, targets = self._data
        targets = np.take_along_axis(targets, np.atleast_2d(indices), axis=-1)
        return _ArrayLoss(rows[indices], targets, indices.shape[-1])
