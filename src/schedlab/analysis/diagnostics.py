"""A network's sharpness and dead units, and the stability limit of a run."""

from random import Random
from types import EllipsisType

import numpy as np

from schedlab.models.mlp import MLP, Array, MLPLoss
from schedlab.optim.early_stopping import MISSING_WEIGHTS_HINT
from schedlab.optim.vectors import Tensor, Vector, l2_norm
from schedlab.training.run import Run
from schedlab.validation import InputError, quote_value, validate_numbers

from .spectrum import spectrum

POWER_ITERATIONS = 20

OptionalWeights = Vector | EllipsisType | None


def _run_forward_pass(run: Run, weights: OptionalWeights) -> tuple[MLP, list[Array], list[Array]]:
    """Return the model, its matrices at `weights`, and its activations on the training rows."""
    if not isinstance(run, Run) or not isinstance(loss := run.train_objective, MLPLoss):
        raise InputError(f'run must be a Run with model="network", not {quote_value(run)}.')
    if weights is None:  # as in a loaded check, for which the last weights would be wrong
        raise InputError(f"weights is None. {MISSING_WEIGHTS_HINT}")
    model = loss.model
    values = run.weights if weights is ... else validate_numbers("weights", weights)
    if len(values) != model.parameter_count:
        raise InputError(
            f"weights must have {model.parameter_count:,} entries for width {model.width}, "
            f"not {len(values):,}."
        )
    matrices = model.split_layers(model.to_vector(values))
    with model.suppress_fp_warnings():
        return model, matrices, model.forward(matrices, loss.inputs)[0]


def sharpness(run: Run, weights: OptionalWeights = ...) -> float:
    """Return the top eigenvalue of the Gauss-Newton matrix (2/n) JᵀJ on the training rows.

    `weights` default to the last of `run`. Raise InputError unless they are its network's.
    """
    model, matrices, activations = _run_forward_pass(run, weights)
    random, row_count = Random(0), len(activations[0])
    vector: Tensor = np.array([random.uniform(-1, 1) for _ in range(model.parameter_count)])
    with model.suppress_fp_warnings():
        for _ in range(POWER_ITERATIONS):
            tangents = model.split_layers(vector / l2_norm(vector))
            jvp = activations[0] @ tangents[0]  # the Jacobian-vector product, layer by layer
            for inputs, matrix, tangent in zip(activations[1:], matrices[1:], tangents[1:]):
                jvp = inputs @ tangent + (jvp * (inputs[:, :-1] > 0)) @ matrix[:-1]
            vector = model.backward(matrices, activations, 2 / row_count * jvp)
            scale = np.abs(vector).max()
            vector = vector / scale  # its squares could otherwise overflow
        return float(scale * l2_norm(vector))


def find_dead_units(run: Run, weights: OptionalWeights = ...) -> list[list[bool]]:
    """Return, by hidden layer, whether each unit is inactive on every training row of `run`.

    `weights` default to its last. Raise InputError unless they are its network's.
    """
    _, _, activations = _run_forward_pass(run, weights)
    return [(hidden[:, :-1].max(axis=0) <= 0).tolist() for hidden in activations[1:]]


def dead_units(run: Run, weights: OptionalWeights = ...) -> int:
    """Return how many hidden units are inactive on every training row of `run`.

    `weights` default to its last. Raise InputError unless they are its network's.
    """
    return sum(map(sum, find_dead_units(run, weights)))


def compute_stability_limit(run: Run) -> float | None:
    """Return the highest stable full-batch rate at the weights of `run`, or None if unknown."""
    config, is_quadratic = run.optimiser_config, run.model.is_quadratic
    if not (bound := config.optimiser.stability_bound):
        return None
    if not (is_quadratic or isinstance(run.model, MLP)):
        return None
    curvature = spectrum(run.dataset).eigenvalues[-1] if is_quadratic else sharpness(run)
    return float(bound(config.beta) / (curvature + config.weight_decay))
