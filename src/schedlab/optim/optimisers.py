"""Optimisers, as PyTorch defines them. Each maps the gradient g to the direction d of w ← w - ηd.

They are element-wise arithmetic, so one definition serves a scalar, a vector and a stack of runs.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from .vectors import Layout, Tensor

State = tuple[Tensor, ...]
StepOutput = tuple[Tensor, State]  # the direction and the new state
# Its arguments are the gradient, the state, the momentum β, the one-based step and the layout.
DirectionFunction = Callable[[Tensor, State, float, int, Layout], StepOutput]

ADAM_BETA2 = 0.999
ADAM_EPSILON = 1e-8


class Optimiser(NamedTuple):
    name: str
    label: str
    compute_direction: DirectionFunction
    buffer_count: int  # vectors in the state, each initialised to zero
    gradient_scale_power: int  # p such that scaling every gradient by c scales the direction by cᵖ
    pytorch_template: str  # the call in torch.optim
    stability_bound: Callable[[float], float] | None = None  # of rate × curvature, given β
    decouples_weight_decay: bool = False  # shrinks the weights instead of adding to the gradient

    def __reduce__(self) -> tuple[Any, ...]:
        return _get_optimiser, (self.name,)  # a lambda cannot be pickled


OPTIMISERS: dict[str, Optimiser] = {}


def _get_optimiser(name: str) -> Optimiser:
    return OPTIMISERS[name]


def register_optimiser(
    name: str, label: str, **properties: Any
) -> Callable[[DirectionFunction], DirectionFunction]:
    """Return a decorator that registers an Optimiser with this `name`, `label` and `properties`."""

    def register(function: DirectionFunction) -> DirectionFunction:
        OPTIMISERS[name] = Optimiser(name, label, function, **properties)
        return function

    return register


@register_optimiser(
    "sgd",
    "SGD",
    buffer_count=0,
    gradient_scale_power=1,
    pytorch_template="SGD({arguments})",
    stability_bound=lambda beta: 2,
)
def sgd(grad: Tensor, state: State, beta: float, step: int, layout: Layout) -> StepOutput:
    """Return d = g = `grad`, and the empty `state`. It ignores `beta`, `step` and `layout`."""
    return grad, state


@register_optimiser(
    "momentum",
    "Momentum",
    buffer_count=1,
    gradient_scale_power=1,
    pytorch_template="SGD({arguments}, momentum={beta})",
    stability_bound=lambda beta: 2 * (1 + beta),
)
def momentum(grad: Tensor, state: State, beta: float, step: int, layout: Layout) -> StepOutput:
    """Return d = v and the `state` v ← `beta` v + `grad`. It ignores `step` and `layout`."""
    velocity = beta * state[0] + grad
    return velocity, (velocity,)


@register_optimiser(
    "nesterov",
    "Nesterov",
    buffer_count=1,
    gradient_scale_power=1,
    pytorch_template="SGD({arguments}, momentum={beta}, nesterov={has_momentum})",
    stability_bound=lambda beta: 2 * (1 + beta) / (1 + 2 * beta),
)
def nesterov(grad: Tensor, state: State, beta: float, step: int, layout: Layout) -> StepOutput:
    """Return d = g + βv and the `state` v ← `beta` v + `grad`. It ignores `step` and `layout`."""
    velocity = beta * state[0] + grad
    return grad + beta * velocity, (velocity,)


@register_optimiser(
    "adam",
    "Adam",
    buffer_count=2,
    gradient_scale_power=0,
    pytorch_template=f"AdamW({{arguments}}, betas=({{beta}}, {ADAM_BETA2}), eps={ADAM_EPSILON})",
    decouples_weight_decay=True,
)
def adam(grad: Tensor, state: State, beta: float, step: int, layout: Layout) -> StepOutput:
    """Return d and the `state` (m, v), for g = `grad`, β₁ = `beta`, k = `step` and any `layout`.

    m ← β₁m + (1 - β₁)g
    v ← β₂v + (1 - β₂)g²
    d = m/(1 - β₁ᵏ) / (√(v/(1 - β₂ᵏ)) + ε), where 1 - βᵏ corrects the bias of starting at zero.
    """
    first_moment = beta * state[0] + (1 - beta) * grad
    second_moment = ADAM_BETA2 * state[1] + (1 - ADAM_BETA2) * grad * grad
    rms = (second_moment / (1 - ADAM_BETA2**step)) ** 0.5
    return first_moment / (1 - beta**step) / (rms + ADAM_EPSILON), (first_moment, second_moment)
