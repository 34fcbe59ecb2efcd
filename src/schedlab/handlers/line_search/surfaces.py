"""The two test functions: their contours, and each line search's trajectory on them."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypedDict

from schedlab.handlers.inputs import SettingsInput
from schedlab.models.test_functions import Bowl, Rosenbrock
from schedlab.optim.line_function import Objective
from schedlab.optim.vectors import Vector
from schedlab.training.loop import DescentPath, StopReason, run_descent
from schedlab.training.progress import ProgressGenerator
from schedlab.training.run import count_cumulative_evaluations
from schedlab.training.settings import METHOD_LABELS, Settings, create_settings
from schedlab.validation import NumberField

SURFACE_UPDATES = 100
CONTOUR_GRID_SIZE = 140


class Surface(NamedTuple):
    """A test function, with the defaults of its figures. `a` and `b` are its two weights."""

    label: str
    objective: Objective
    a: NumberField
    b: NumberField
    minimum: Vector
    fixed_rate: float
    levels: list[float]
    methods: tuple[str, ...]  # the line searches that the chapter compares
    optimiser_rates: dict[str, float]  # its keys are the optimisers that the chapter compares
    optimiser_momentum: float
    optimiser_updates: int


SURFACES = {
    "bowl": Surface(
        "Stretched bowl",
        Bowl(),
        NumberField("Start a", -9, -10, 10),
        NumberField("Start b", 1.2, -6, 6),
        minimum=(0, 0),
        fixed_rate=0.05,
        levels=[radius * radius / 2 for radius in range(2, 22, 2)],
        methods=("exact", "bisection", "backtracking", "interpolation"),
        optimiser_rates={"sgd": 0.19, "momentum": 0.19, "nesterov": 0.1, "adam": 1.0},
        optimiser_momentum=0.5,
        optimiser_updates=300,
    ),
    "rosenbrock": Surface(
        "Rosenbrock's valley",
        Rosenbrock(),
        NumberField("Start a", -1.2, -2.5, 2.5),
        NumberField("Start b", 1, -1, 2),
        minimum=(1, 1),
        fixed_rate=0.001,
        levels=[0.3 * 3**power for power in range(9)],
        methods=("bisection", "backtracking", "interpolation"),  # "exact" needs a quadratic
        optimiser_rates={"sgd": 0.001, "momentum": 0.001, "nesterov": 0.0005, "adam": 0.5},
        optimiser_momentum=0.9,
        optimiser_updates=1000,
    ),
}


# Scrubbing through a descent's updates requests the same descent many times.
run_cached_descent: Callable[..., DescentPath] = lru_cache(8)(run_descent)


class ContourGrid(TypedDict):
    size: int
    heights: list[float]
    levels: list[float]


class Trajectory(TypedDict):
    """The weights and the loss after each update. A loss that overflows is None."""

    id: str
    label: str
    a: list[float]
    b: list[float]
    losses: list[float | None]
    evaluations: list[int]
    stop_reason: StopReason
    unstable: bool


@lru_cache
def compute_curvatures(surface: str) -> tuple[float, float]:
    """Return the Hessian's eigenvalues at the minimum of `surface`, the lower first."""
    (a, b), gradient, h = SURFACES[surface].minimum, SURFACES[surface].objective.gradient, 2**-20
    (aa, ab), (_, bb) = (
        [(upper - lower) / (2 * h) for upper, lower in zip(gradient(above), gradient(below))]
        for above, below in (((a + h, b), (a - h, b)), ((a, b + h), (a, b - h)))
    )
    mean, radius = (aa + bb) / 2, math.hypot((aa - bb) / 2, ab)
    return mean - radius, mean + radius


def get_contours(surface: str) -> ContourGrid:
    """Return √loss of `surface` at the centre of each grid cell, row by row from the bottom."""
    spec, size = SURFACES[surface], CONTOUR_GRID_SIZE
    a_values, b_values = (
        [field.low + (field.high - field.low) * (i + 0.5) / size for i in range(size)]
        for field in (spec.a, spec.b)
    )
    # The square root is almost linear across a cell, which makes the contours smooth.
    losses = (spec.objective.value((a, b)) for b in b_values for a in a_values)
    heights = [round(math.sqrt(loss), 3) for loss in losses]
    return {"size": size, "heights": heights, "levels": list(map(math.sqrt, spec.levels))}


def make_trajectory(id: str, label: str, objective: Objective, path: DescentPath) -> Trajectory:
    """Return the series `id`, named `label`, of the descent `path` on `objective`."""
    descent, points = path
    losses = [objective.value(point) for point in points]
    return {
        "id": id,
        "label": label,
        "a": [a for a, _ in points],
        "b": [b for _, b in points],
        "losses": [loss if math.isfinite(loss) else None for loss in losses],
        "evaluations": count_cumulative_evaluations(descent),
        "stop_reason": descent.stop_reason,
        "unstable": losses[-1] > losses[0],
    }


def get_descent_paths(
    surface: str, start: Vector, fixed_rate: float, settings: SettingsInput
) -> ProgressGenerator[list[Trajectory]]:
    """Return the descents of `surface` from `start`: at `fixed_rate`, and by each line search.

    The searches use `settings`. Raise InputError for a bad setting.
    """
    spec = SURFACES[surface]
    options = {**settings, "allowance": SURFACE_UPDATES}
    settings_by_label = {
        "Fixed rate": Settings("constant", fixed_rate, SURFACE_UPDATES),
        **{METHOD_LABELS[method]: create_settings(method, options) for method in spec.methods},
    }
    trajectories = []
    for label, run_settings in settings_by_label.items():
        path = run_cached_descent(spec.objective, tuple(start), run_settings)
        trajectories.append(make_trajectory(run_settings.method, label, spec.objective, path))
        yield len(trajectories) / len(settings_by_label)
    return trajectories
