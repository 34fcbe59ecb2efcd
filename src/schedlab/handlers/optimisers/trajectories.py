"""Compare optimisers on a test function, each at its own constant rate."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TypedDict

from schedlab import validation as fields
from schedlab.formatting.summaries import format_list
from schedlab.handlers.line_search.surfaces import (
    SURFACES,
    Trajectory,
    compute_curvatures,
    make_trajectory,
)
from schedlab.optim.optimisers import OPTIMISERS
from schedlab.optim.vectors import Vector
from schedlab.training.loop import run_descent
from schedlab.training.progress import ProgressGenerator
from schedlab.training.settings import Settings

OPTIMISER_RATE = fields.PEAK._replace(label="Rate", low=1e-5, high=10, open_low=False)
OPTIMISER_MOMENTUM = fields.MOMENTUM._replace(default=0.5, high=0.99)
OPTIMISER_UPDATES = fields.ALLOWANCE._replace(default=100, high=1000)
CONVERGED_LOSS = 1e-4
MIN_CONVERGED_UPDATES = 20  # fewer may be an oscillation through the minimum


class OptimiserTrajectory(Trajectory):
    """`rate_limit` is the highest rate that is stable at the minimum. Adam has no fixed one."""

    rate: float
    rate_limit: float | None


class OptimiserComparison(TypedDict):
    trajectories: list[OptimiserTrajectory]
    findings: list[str]


def compare_optimisers(
    surface: str, start: Vector, rates: dict[str, float], momentum: float, updates: int
) -> ProgressGenerator[OptimiserComparison]:
    """Return each optimiser's `updates` steps on `surface` from `start`, with β = `momentum`.

    `rates` overrides the surface's default rates. Raise InputError for a bad setting.
    """
    spec = SURFACES[surface]
    rates = spec.optimiser_rates | rates
    trajectories: list[OptimiserTrajectory] = []
    for name in rates:
        rate = OPTIMISER_RATE.validate(rates[name])
        settings = Settings("constant", rate, updates, optimiser=name, momentum=momentum)
        path, bound = run_descent(spec.objective, start, settings), OPTIMISERS[name].stability_bound
        yield len(trajectories) / len(rates)
        trajectory = make_trajectory(name, OPTIMISERS[name].label, spec.objective, path)
        limit = bound(momentum) / compute_curvatures(surface)[1] if bound else None
        trajectories.append({**trajectory, "rate": rate, "rate_limit": limit})
    findings = [_format_winner(trajectories), *map(_format_trajectory, trajectories)]
    return {"trajectories": trajectories, "findings": findings}


def _get_losses(trajectory: Trajectory) -> list[float]:
    return [math.inf if loss is None else loss for loss in trajectory["losses"]]


def find_convergence_update(trajectory: Trajectory) -> int | None:
    """Return the update from which the loss of `trajectory` stays converged, or None."""
    losses = _get_losses(trajectory)
    update = max((t + 1 for t, loss in enumerate(losses) if loss > CONVERGED_LOSS), default=0)
    return update if update < len(losses) else None


def count_reversals(trajectory: Trajectory) -> int:
    """Return how many steps of `trajectory` oppose the step before, ignoring tiny ones."""
    points = zip(trajectory["a"], trajectory["b"])
    steps = [(a1 - a0, b1 - b0) for (a0, b0), (a1, b1) in pairwise(points)]
    return sum(a0 * a1 + b0 * b1 < -CONVERGED_LOSS for (a0, b0), (a1, b1) in pairwise(steps))


def _format_winner(trajectories: Sequence[Trajectory]) -> str:
    updates = {path["label"]: find_convergence_update(path) for path in trajectories}
    earliest = min((update for update in updates.values() if update is not None), default=None)
    goal = f"a loss that stays below {CONVERGED_LOSS:g}"
    if earliest is None:
        return f"No optimiser reaches {goal}."
    labels = [label for label, update in updates.items() if update == earliest]
    verb = "are" if labels[1:] else "is"
    return f"{format_list(labels)} {verb} first to {goal}: update {earliest}."


def _format_rebound(losses: Sequence[float]) -> str:
    converged_count = 0
    for update, loss in enumerate(losses):
        if loss > CONVERGED_LOSS and converged_count >= MIN_CONVERGED_UPDATES:
            return (
                f" It does not stay at rest: the loss falls to {min(losses[:update]):.2g}, "
                f"but from update {update} it rises again, as high as {max(losses[update:]):.2g}."
            )
        converged_count = converged_count + 1 if loss <= CONVERGED_LOSS else 0
    return ""


def _format_trajectory(trajectory: OptimiserTrajectory) -> str:
    losses, limit, label = _get_losses(trajectory), trajectory["rate_limit"], trajectory["label"]
    if trajectory["stop_reason"] == "diverged":
        text = f"{label} diverges at update {len(losses)}."
    elif trajectory["unstable"]:
        text = f"{label} ends with a higher loss than at the start."
    else:
        update = find_convergence_update(trajectory)
        arrival = "" if update is None else f" arrives at update {update} and"
        text = f"{label}{arrival} ends at a loss of {losses[-1]:.2g}."
        text += f" Sharp turns: {count_reversals(trajectory)}.{_format_rebound(losses)}"
    if limit and trajectory["rate"] >= limit:
        text += f" Its rate is not below its limit at the minimum, {limit:.3g}."
    return text
