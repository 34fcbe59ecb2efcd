"""The linear loss in its Hessian's eigenbasis, where an update scales each error by 1 - ηλ."""

from typing import NamedTuple

import numpy as np

from schedlab.data.dataset import Dataset, validate_dataset
from schedlab.models.linear_vectorised import VectorisedLinearLoss
from schedlab.models.registry import generate
from schedlab.training.run import Run
from schedlab.training.vectorised import Array
from schedlab.validation import InputError, validate_type

RANK_THRESHOLD = 1e-12  # of the largest eigenvalue; the data do not determine a smaller direction
DEVIATION_FRACTION = 0.01
ROUNDING_FLOOR = 1e-14  # of the initial loss; a smaller component is only rounding error


class Spectrum(NamedTuple):
    """The Hessian's eigenvalues in ascending order, its eigenvectors as columns, the minimiser."""

    eigenvalues: Array
    directions: Array
    optimum: Array

    @property
    def limit(self) -> float:
        """2/λmax, the highest stable rate of plain SGD."""
        return float(2 / self.eigenvalues[-1])


class DirectionSplit(NamedTuple):
    """Training loss above its minimum, indexed [check, direction].

    `dev_with_slowest_held` is the development loss with the slowest direction frozen at the best
    check. `parts_at` is the first checked update where a direction is 1% off its prediction.
    """

    updates: list[int]
    measured: Array
    predicted: Array
    dev_with_slowest_held: Array
    parts_at: int | None


def spectrum(data: Dataset | None = None) -> Spectrum:
    """Return the spectrum of A = (2/n) ΦᵀΦ on `data`; raise InputError if its inputs are pairs."""
    data = generate() if data is None else validate_dataset("data", data)
    if data.train.input_size != 1:
        raise InputError("Only the linear model has one spectrum; for the network, use sharpness.")
    loss = VectorisedLinearLoss([data.train])
    eigenvalues, directions = np.linalg.eigh(loss.hessian)
    is_nonzero = eigenvalues > RANK_THRESHOLD * eigenvalues[-1]
    coordinates = np.zeros_like(eigenvalues)
    np.divide(loss.linear_term[0] @ directions, eigenvalues, out=coordinates, where=is_nonzero)
    return Spectrum(np.where(is_nonzero, eigenvalues, 0.0), directions, directions @ coordinates)


def split_by_direction(run: Run) -> DirectionSplit:
    """Return each direction's loss at each check of `run`, measured and predicted from its rates.

    Raise InputError unless it is full-batch, plain SGD on the linear model.
    """
    is_full_batch = validate_type("run", run, Run, "a Run").sampler.batches_per_epoch == 1
    if not (is_full_batch and run.model.is_quadratic and run.optimiser_config.is_plain_sgd):
        raise InputError(
            "The split is predicted only for full-batch, plain sgd on the linear model."
        )
    eigenvalues, directions, optimum = spectrum(run.dataset)
    updates = [check.update for check in run.checks]
    weights = np.array([check.weights for check in run.checks])
    errors = (weights - optimum) @ directions
    factors = 1 - np.outer([0.0, *run.rates], eigenvalues)
    measured = eigenvalues / 2 * errors**2
    predicted = eigenvalues / 2 * (errors[0] * np.cumprod(factors, axis=0)[updates]) ** 2

    best = updates.index(run.best.update)
    late_change = np.where(np.arange(len(updates)) > best, errors[:, 0] - errors[best, 0], 0.0)
    frozen_weights = weights - np.outer(late_change, directions[:, 0])
    frozen_loss = VectorisedLinearLoss([run.dataset.dev]).value(frozen_weights)

    tolerance = DEVIATION_FRACTION * predicted + ROUNDING_FLOOR * run.checks[0].train_loss
    deviating = np.flatnonzero((np.abs(measured - predicted) > tolerance).any(axis=1))
    parts_at = updates[deviating[0]] if deviating.size else None
    return DirectionSplit(updates, measured, predicted, frozen_loss, parts_at)
