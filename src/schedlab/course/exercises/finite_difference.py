"""Exercise: a central finite difference."""

from collections.abc import Callable
from random import Random

from schedlab.optim.vectors import Vector

from .base import Case, Exercise, MistakeTable, Solution, sample_decimals

STARTER_CODE = '''def finite_difference(loss, weights, j, step):
    """The slope of loss(weights) along weight j.

    Look one step to each side of weights[j].
    """
    return None
'''


class _CubicLoss:
    """A loss with a short repr. On a quadratic, any step size would give the same slope."""

    def __init__(self, coefficients: list[int]) -> None:
        self.coefficients = coefficients

    def __call__(self, weights: Vector) -> float:
        cubic_terms = (scale * weights[k] ** 3 for k, scale in enumerate(self.coefficients))
        return sum(cubic_terms) + weights[0] * weights[1]

    def __repr__(self) -> str:
        cubic_terms = (f"{scale}*w[{k}]**3" for k, scale in enumerate(self.coefficients))
        return f"(lambda w: {' + '.join(cubic_terms)} + w[0]*w[1])"


def _sample_case(random: Random, weights: list[float], step: float) -> Case:
    loss = _CubicLoss([random.randint(2, 4) for _ in weights])
    return {"loss": loss, "weights": weights, "j": random.randrange(len(weights)), "step": step}


def _sample_simple(random: Random) -> Case:
    weights = [float(weight) for weight in random.sample(range(4), 2)]
    return _sample_case(random, weights, random.choice([0.5, 1.0]))


def _sample_general(random: Random) -> Case:
    weights = sample_decimals(random, random.randint(3, 8))
    return _sample_case(random, weights, random.choice([0.01, 0.1]))


def _make_solution(
    forward_steps: float = 1,
    backward_steps: float = -1,
    get_divisor: Callable[[float], float] = lambda step: 2 * step,
    perturbs_all: bool = False,
) -> Solution:
    def estimate_slope(loss: _CubicLoss, weights: Vector, j: int, step: float) -> float:
        forward_loss, backward_loss = (
            loss([w + steps * step * (perturbs_all or k == j) for k, w in enumerate(weights)])
            for steps in (forward_steps, backward_steps)
        )
        return (forward_loss - backward_loss) / get_divisor(step)

    return estimate_slope


DIFFERENCE_RULE = "Take the loss one step ahead of weights[j], minus the loss one step behind."

MISTAKES: MistakeTable = {
    "The two points are 2 × step apart, so divide by (2 * step), in brackets.": {
        "the difference were divided by step": _make_solution(get_divisor=lambda step: step),
        "the difference were not divided": _make_solution(get_divisor=lambda step: 1),
        "the difference were halved and then multiplied by step": (
            _make_solution(get_divisor=lambda step: 2 / step)
        ),
    },
    DIFFERENCE_RULE: {
        "the slope were taken ahead only": _make_solution(1, 0, lambda step: step),
        "the slope were taken behind only": _make_solution(0, -1, lambda step: step),
        "the points were half a step away": _make_solution(0.5, -0.5, lambda step: step),
        "the sign were reversed": _make_solution(-1, 1),
    },
    f"{DIFFERENCE_RULE} Remember that b = a names the same list; b = list(a) copies it.": {
        "the point behind were the starting point": _make_solution(1, 0),
        "both points were the same": _make_solution(0, 0),
    },
    "Only weights[j] should move.": {
        "every weight moved by the step": _make_solution(perturbs_all=True),
    },
}

EXERCISE = Exercise(
    "Finite difference", STARTER_CODE, _sample_simple, _sample_general, _make_solution(), MISTAKES
)
