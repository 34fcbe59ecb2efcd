"""Gradient descent on any objective: one gradient, one rate and one update per step."""

from typing import Any, Literal, NamedTuple

from schedlab.optim.early_stopping import DEFAULT_TOLERANCE, Check
from schedlab.optim.line_function import Objective, SearchResult
from schedlab.optim.update import apply_gradient
from schedlab.optim.vectors import FloatVector, Tensor, Vector, is_bounded
from schedlab.validation import InputError, validate_sequence

from .schedulers import LRScheduler, create_scheduler
from .settings import Settings

StopReason = Literal[
    "allowance", "patience", "diverged", "converged", "search-failed", "unfinished"
]


class GradientDescent:
    """Optimisation state: `weights`, `optimiser_state`, and each update's rate and search."""

    def __init__(
        self, settings: Settings, weights: Tensor, tolerance: float = DEFAULT_TOLERANCE
    ) -> None:
        self.settings = settings
        self.model = settings.configured_model
        self.max_abs_weight = self.model.max_abs_weight
        self.optimiser_config = settings.optimiser_config
        self.optimiser_state = self.optimiser_config.init_state(weights)
        self.scheduler: LRScheduler = create_scheduler(settings, tolerance)
        self.weights = weights
        self.rates: list[float] = []
        self.searches: list[SearchResult] = []
        self.checks: list[Check] = []
        self.stop_reason: StopReason = "unfinished"

    @property
    def updates(self) -> int:
        return len(self.rates)

    @property
    def finished(self) -> bool:
        return self.stop_reason != "unfinished"

    def step(self, objective: Objective) -> bool:
        """Make one update on `objective` and return True, or set `stop_reason` and return False."""
        grad = objective.gradient(self.weights)
        rate = self.scheduler.get_next_rate(self, objective, self.weights, grad)
        if isinstance(rate, str):
            self.stop_reason = rate
            return False
        step = len(self.rates) + 1
        weights, state = apply_gradient(
            self.optimiser_config, self.weights, grad, self.optimiser_state, rate, step
        )
        if not is_bounded(weights, self.max_abs_weight):
            self.stop_reason = "diverged"
            return False
        self.weights, self.optimiser_state = weights, state
        self.rates.append(rate)
        if step == self.settings.allowance:
            self.stop_reason = "allowance"
        return True


class DescentPath(NamedTuple):
    """A finished descent and its iterates, from the initial weights on."""

    descent: GradientDescent
    points: list[Vector]


class _ObjectiveAdapter:
    """Validates the gradients of a user's objective, and converts them to FloatVector."""

    def __init__(self, objective: Objective) -> None:
        self.objective = objective

    def gradient(self, weights: Vector) -> FloatVector:
        grad = self.objective.gradient(weights)
        if not isinstance(grad, list):
            grad = validate_sequence("objective.gradient(w)", grad, "numbers", ordered=True)
        if len(grad) != len(weights):
            raise InputError(f"The gradient has {len(grad)} entries, not {len(weights)}.")
        return FloatVector(grad)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.objective, name)


def run_descent(objective: Objective, start: Vector, settings: Settings) -> DescentPath:
    """Return the path down `objective` from `start` with `settings`, without early stopping.

    Raise InputError if a gradient is not a sequence as long as `start`.
    """
    descent, points = GradientDescent(settings, FloatVector(start)), [start]
    layout = (("weight", (len(start),)),)
    descent.optimiser_config = descent.optimiser_config._replace(layout=layout)
    objective = _ObjectiveAdapter(objective)
    while not descent.finished and descent.step(objective):
        points.append(descent.weights)
    return DescentPath(descent, points)
