"""Schedulers choose each update's rate: from a table, from the checks, or by a line search."""

import math
from collections.abc import Sequence
from typing import Protocol

from schedlab.optim.early_stopping import Check, EarlyStopping
from schedlab.optim.line_function import LineFunction, Objective, SearchResult
from schedlab.optim.line_search import SearchConfig, SearchStopReason, find_rate
from schedlab.optim.vectors import Tensor

from .settings import Settings

PLATEAU_PATIENCE = 2
PLATEAU_FACTOR = 0.5


class TrainingState(Protocol):
    """The part of a run that a scheduler may read."""

    rates: list[float]
    searches: list[SearchResult]
    checks: list[Check]


class LRScheduler:
    def get_next_rate(
        self, run: TrainingState, objective: Objective, weights: Tensor, gradient: Tensor
    ) -> float | SearchStopReason:
        """Return the next rate of `run`, or why there is none.

        `gradient` is that of `objective` at `weights`.
        """
        return self.get_next_rates(run, 1)[0]

    def get_next_rates(self, run: TrainingState, count: int) -> list[float]:
        """Return the next `count` rates of `run`, which must not extend past its next check."""
        raise NotImplementedError("A line search cannot compute its rates in advance.")


class PrecomputedScheduler(LRScheduler):
    def __init__(self, planned_rates: Sequence[float]) -> None:
        self.planned_rates = planned_rates

    def get_next_rate(
        self, run: TrainingState, objective: Objective, weights: Tensor, gradient: Tensor
    ) -> float:
        """Return the next planned rate of `run`, for any `objective`, `weights` and `gradient`."""
        return self.planned_rates[len(run.rates)]

    def get_next_rates(self, run: TrainingState, count: int) -> list[float]:
        """Return the next `count` planned rates of `run`."""
        return list(self.planned_rates[len(run.rates) : len(run.rates) + count])


class PlateauScheduler(LRScheduler):
    """η ← max(η/2, peak × floor) after every two checks without improvement."""

    def __init__(self, settings: Settings, tolerance: float) -> None:
        self.rate = settings.peak
        self.min_rate = settings.peak * settings.floor
        self.plateau = EarlyStopping(math.inf, tolerance)
        self.check_count = 0

    def get_next_rates(self, run: TrainingState, count: int) -> list[float]:
        """Read the new checks of `run`, and return `count` copies of the resulting rate."""
        for check in run.checks[self.check_count :]:
            self.plateau.record_loss(check.dev_loss)
            if self.plateau.bad_check_count == PLATEAU_PATIENCE:
                self.rate = max(self.rate * PLATEAU_FACTOR, self.min_rate)
                self.plateau.bad_check_count = 0
        self.check_count = len(run.checks)
        return [self.rate] * count


class LineSearchScheduler(LRScheduler):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def get_next_rate(
        self, run: TrainingState, objective: Objective, weights: Tensor, gradient: Tensor
    ) -> float | SearchStopReason:
        """Search `objective` from `weights` along -`gradient`, starting at the last rate of `run`.

        Record the search in `run`, and return the accepted rate or why there is none.
        """
        settings, line = self.settings, self.create_line(run, objective, weights, gradient)
        initial_rate = run.rates[-1] if run.rates else settings.peak
        initial_slope = run.searches[0].slope if run.searches else line.slope
        config = SearchConfig(initial_rate, settings.c1, settings.doubling)
        rate = find_rate(settings.method, line, config, initial_slope)
        run.searches.append(line.get_result())
        return rate

    def create_line(
        self, run: TrainingState, objective: Objective, weights: Tensor, gradient: Tensor
    ) -> LineFunction:
        """Return `objective` from `weights` along -`gradient`; h(0) is the last trial of `run`."""
        last_value = run.searches[-1].trials[-1].value if run.searches else None
        value = float(objective.value(weights)) if last_value is None else last_value
        return LineFunction(objective, weights, gradient, value)


def create_scheduler(settings: Settings, tolerance: float) -> LRScheduler:
    """Return the scheduler for `settings`. A plateau is no improvement by `tolerance`."""
    if settings.planned_rates is not None:
        return PrecomputedScheduler(settings.planned_rates)
    if settings.uses_line_search:
        return LineSearchScheduler(settings)
    return PlateauScheduler(settings, tolerance)
