"""Exercise: the gradient of the mean squared error."""

from collections.abc import Callable
from functools import partial
from random import Random

from schedlab.models.linear import LinearLoss, compute_features
from schedlab.optim.vectors import Vector

from .base import Case, Exercise, MistakeTable, Solution, sample_decimals

WEIGHT_COUNT = 8

STARTER_CODE = '''def gradient(weights, rows, targets):
    """The gradient of the mean squared error.

    rows[i] holds the eight features of row i.
    Return one number for each weight.
    """
    return [0.0 for w in weights]
'''


def _create_case(weights: Vector, inputs: Vector, targets: Vector) -> Case:
    # Adding 0.0 turns -0.0 into 0.0.
    rows = [[round(feature, 2) + 0.0 for feature in compute_features(x)] for x in inputs]
    return {"weights": weights, "rows": rows, "targets": targets}


def _sample_simple(random: Random) -> Case:
    # At multiples of 0.5, every sinusoidal feature is 0, 1 or -1.
    inputs = random.sample([-1, -0.5, 0, 0.5, 1], random.randint(1, 3))
    weights = [0.0] * WEIGHT_COUNT
    for j in random.sample(range(WEIGHT_COUNT), 2):
        weights[j] = random.choice([-1.0, 1.0, 2.0])
    return _create_case(weights, inputs, [float(random.randint(-3, 3)) for _ in inputs])


def _sample_general(random: Random) -> Case:
    row_count = random.randint(3, 7)
    weights, inputs = sample_decimals(random, WEIGHT_COUNT), sample_decimals(random, row_count)
    return _create_case(weights, inputs, sample_decimals(random, row_count))


def _compute_gradient(weights: Vector, rows: list[Vector], targets: Vector) -> list[float]:
    return LinearLoss(rows, targets, len(rows)).gradient(weights)


def _scale_gradient(get_factor: Callable[[int], float]) -> Solution:
    return lambda weights, rows, targets: [
        get_factor(len(rows)) * g for g in _compute_gradient(weights, rows, targets)
    ]


def _use_one_row(index: int, weights: Vector, rows: list[Vector], targets: Vector) -> list[float]:
    return [g / len(rows) for g in _compute_gradient(weights, [rows[index]], [targets[index]])]


def _omit_features(weights: Vector, rows: list[Vector], targets: Vector) -> list[float]:
    residuals = LinearLoss(rows, targets, len(rows)).compute_residuals(weights)
    return [2 / len(rows) * sum(residuals)] * WEIGHT_COUNT


MISTAKES: MistakeTable = {
    "The factor is 2/n for n rows: 2 from the square, and n from the mean.": {
        "the factor 2/n were left out": _scale_gradient(lambda n: n / 2),
        "the factor were 1/n": _scale_gradient(lambda n: 0.5),
        "the factor were 2": _scale_gradient(lambda n: n),
        "the factor were 2/8, for the eight weights": _scale_gradient(lambda n: n / WEIGHT_COUNT),
    },
    "Entry j is 2/n times the sum, over all rows, of (prediction - target) × feature j.": {
        "the sign were reversed": _scale_gradient(lambda n: -1),
        "the sum held only the first row": partial(_use_one_row, 0),
        "the sum held only the last row": partial(_use_one_row, -1),
        "the errors were not multiplied by the features": _omit_features,
        "every target were zero": (
            lambda weights, rows, targets: _compute_gradient(weights, rows, [0.0] * len(rows))
        ),
    },
}

EXERCISE = Exercise(
    "Gradient", STARTER_CODE, _sample_simple, _sample_general, _compute_gradient, MISTAKES
)
