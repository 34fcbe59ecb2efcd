"""The network: a multilayer perceptron 2 → width → width → 1 with ReLU and mean squared error.

Weights are one flat vector, or a stack with one row per run. Every layer's input ends in a constant
1, so a layer's weight and bias form one augmented matrix, with the bias as its last row.
"""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import accumulate, pairwise
from random import Random
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from schedlab.data.dataset import Split
from schedlab.optim.vectors import Layout, Vector
from schedlab.validation import WIDTH

from .base import Model

Array = NDArray[np.float64]

_UNITS, _CONSTANT = np.s_[..., :-1], np.s_[..., -1]  # the two parts of a layer's input
_ZERO = np.zeros(())  # numpy would otherwise convert 0.0 to an array at every call


@dataclass(frozen=True)
class MLP(Model):
    width: int = int(WIDTH.default)

    label = "Network"
    generator = "spirals"
    input_size = 2
    check_interval = 25
    default_allowance = 1000
    default_batch_size = 32
    max_abs_weight = 1e40  # the loss grows as the sixth power of the weights, and must stay finite
    supports_stacking = True

    @cached_property
    def layer_sizes(self) -> tuple[int, ...]:
        return self.input_size, self.width, self.width, 1

    @cached_property
    def layout(self) -> Layout:
        return tuple(
            (f"layers.{index}.{name}", shape)
            for index, (fan_in, fan_out) in enumerate(pairwise(self.layer_sizes))
            for name, shape in (("weight", (fan_in, fan_out)), ("bias", (fan_out,)))
        )

    def init_weights(self, seed: int) -> Array:
        """Return He-uniform weights for `seed`. Biases are U(-½, ½) in the first layer, else 0."""
        return _sample_weights(self.layer_sizes, seed).copy()

    def split_layers(self, weights: Array) -> list[Array]:
        """Return each layer's augmented matrix, as a view of `weights`."""
        slices = _get_layer_slices(self.layer_sizes, weights.shape[:-1])
        return [weights[index].reshape(shape) for index, shape in slices]

    def forward(self, matrices: Sequence[Array], inputs: Array) -> tuple[list[Array], Array]:
        """Return each layer's input a, from a₀ = `inputs` by a ← ReLU(aW), and the output aW.

        W is each of `matrices` in turn.
        """
        activations = [inputs]
        batch_shape = matrices[0].shape[:-2] + inputs.shape[-2:-1]
        for matrix in matrices[:-1]:
            hidden = np.empty((*batch_shape, matrix.shape[-1] + 1))
            hidden[_CONSTANT] = 1.0
            np.matmul(activations[-1], matrix, hidden[_UNITS])
            activations.append(np.maximum(hidden, _ZERO, out=hidden))
        return activations, activations[-1] @ matrices[-1]

    def backward(
        self, matrices: Sequence[Array], activations: Sequence[Array], grad_output: Array
    ) -> Array:
        """Backpropagate δ = `grad_output`, and return the gradient of the flat weights.

        For each W of `matrices` and a of `activations`, last first: ∇W = aᵀδ and δ ← δWᵀ ⊙ [a > 0].
        """
        grad_weights = np.empty((*grad_output.shape[:-2], self.parameter_count))
        grad_matrices = self.split_layers(grad_weights)
        for layer in range(len(matrices) - 1, -1, -1):
            np.matmul(activations[layer].swapaxes(-1, -2), grad_output, grad_matrices[layer])
            if layer:
                grad_input = grad_output @ matrices[layer].swapaxes(-1, -2)
                grad_input *= np.sign(activations[layer])
                grad_output = grad_input[_UNITS]
        return grad_weights

    def predict(self, weights: Array, x: ArrayLike) -> Array:
        """Return the output of `weights` for each row of `x`."""
        return self.forward(self.split_layers(weights), append_ones(x))[1][..., 0]

    def build_loss(self, split: Split) -> MLPLoss:
        """Return the mean squared error on `split`."""
        return MLPLoss(self, np.column_stack([append_ones(split.x), split.y]))

    def stack_losses(self, losses: Sequence[MLPLoss]) -> MLPLoss:
        """Return one loss of stacked weights from the runs' `losses`."""
        if all(loss is losses[0] for loss in losses):
            return losses[0]
        return MLPLoss(self, np.stack([loss.table for loss in losses]))

    def to_vector(self, values: Vector) -> Array:
        """Return `values` as a numpy array."""
        return np.array(values, dtype=np.float64)

    def get_default_warmup(self, allowance: int) -> int:
        """Return a tenth of `allowance`."""
        return allowance // 10

    def match_parameter_count(self, count: int) -> MLP | None:
        """Return the network with `count` = width² + 5 width + 1 weights, or None."""
        model = MLP(math.isqrt(count) - 2)
        is_valid = WIDTH.low <= model.width <= WIDTH.high and model.parameter_count == count
        return model if is_valid else None

    def suppress_fp_warnings(self) -> AbstractContextManager[Any]:
        """Return a context without numpy's floating-point warnings."""
        return np.errstate(all="ignore")


DEFAULT_MLP = MLP()


class MLPLoss:
    """The mean squared error of `model`. Each row of `table` is an input, a 1 and a target."""

    def __init__(self, model: MLP, table: Array) -> None:
        self.model, self.table = model, table
        self.inputs, self.targets = table[_UNITS], table[..., -1:]
        self.row_count = table.shape[-2]

    def value(self, weights: Array) -> Any:
        """Return L = (1/n) Σ_i (ŷ_i - y_i)² at `weights`."""
        _, outputs = self.model.forward(self.model.split_layers(weights), self.inputs)
        residuals = outputs - self.targets
        return (residuals * residuals).sum(axis=(-2, -1)) / self.row_count

    def gradient(self, weights: Array) -> Array:
        """Return ∇L at `weights`, by backpropagating ∂L/∂ŷ = (2/n)(ŷ - y)."""
        matrices = self.model.split_layers(weights)
        activations, outputs = self.model.forward(matrices, self.inputs)
        grad_output = 2 / self.row_count * (outputs - self.targets)
        return self.model.backward(matrices, activations, grad_output)

    def select_rows(self, indices: Any) -> MLPLoss:
        """Return the loss on the rows at `indices`: one list for all runs, or one for each."""
        if self.table.ndim == 2 or np.ndim(indices) == 1:
            return MLPLoss(self.model, self.table.take(indices, axis=-2))
        return MLPLoss(self.model, self.table[np.arange(len(indices))[:, None], indices])


def append_ones(x: ArrayLike) -> Array:
    """Return the rows of `x`, each followed by the constant 1 that multiplies the bias."""
    rows = np.asarray(x, dtype=np.float64)
    return np.concatenate([rows, np.ones((*rows.shape[:-1], 1))], axis=-1)


@lru_cache(maxsize=32)
def _sample_weights(layer_sizes: tuple[int, ...], seed: int) -> Array:
    random, weights = Random(2**34 + seed), []
    for layer, (fan_in, fan_out) in enumerate(pairwise(layer_sizes)):
        weights += [random.uniform(-1, 1) * math.sqrt(6 / fan_in) for _ in range(fan_in * fan_out)]
        weights += [random.uniform(-0.5, 0.5) if layer == 0 else 0.0 for _ in range(fan_out)]
    return np.array(weights)


@cache
def _get_layer_slices(layer_sizes: tuple[int, ...], stack_shape: tuple[int, ...]) -> list[Any]:
    shapes = [(fan_in + 1, fan_out) for fan_in, fan_out in pairwise(layer_sizes)]
    spans = pairwise(accumulate(map(math.prod, shapes), initial=0))
    return [((..., slice(*span)), stack_shape + shape) for span, shape in zip(spans, shapes)]
