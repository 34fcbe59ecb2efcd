"""The update rule: gradient clipping, weight decay, the optimiser's direction, and w ← w - ηd."""

from typing import NamedTuple

from .optimisers import Optimiser, State
from .vectors import Layout, Tensor, apply_update, l2_norm

CLIP_EPSILON = 1e-6  # as in PyTorch's clip_grad_norm_


class OptimiserConfig(NamedTuple):
    """An optimiser with its hyperparameters, except the rate, and the parameters' layout."""

    optimiser: Optimiser
    beta: float
    weight_decay: float
    clip: float
    layout: Layout = ()

    @property
    def is_plain_sgd(self) -> bool:
        """Whether the update is w ← w - ηg."""
        return self.optimiser.name == "sgd" and not (self.weight_decay or self.clip)

    def init_state(self, weights: Tensor) -> State:
        """Return the optimiser's buffers, as zeros shaped like `weights`."""
        return (0.0 * weights,) * self.optimiser.buffer_count


def apply_gradient(
    config: OptimiserConfig, weights: Tensor, grad: Tensor, state: State, rate: Tensor, step: int
) -> tuple[Tensor, State]:
    """Return `weights` and `state` after the one-based `step` of `config` on `grad` at `rate`.

    g ← g min(1, clip/(‖g‖ + ε))
    g ← g + λw, or with decoupled weight decay w ← (1 - ηλ)w
    w ← w - ηd
    """
    optimiser, beta, weight_decay, clip, layout = config
    if clip:
        scale = clip / (l2_norm(grad) + CLIP_EPSILON)
        grad = grad * scale ** (scale < 1)  # min(1, scale), for a scalar and for a stack
    if weight_decay:
        if optimiser.decouples_weight_decay:
            weights = (1 - rate * weight_decay) * weights
        else:
            grad = grad + weight_decay * weights
    direction, state = optimiser.compute_direction(grad, state, beta, step, layout)
    return apply_update(weights, rate, direction), state
