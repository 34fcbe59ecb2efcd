"""The metrics that a number task can ask for, which depend on each student's data."""

from collections.abc import Callable
from operator import attrgetter

from schedlab.models.registry import generate
from schedlab.training.run import Run
from schedlab.training.settings import Settings, create_settings

from .tasks import NumberAnswerKey

RUN_METRICS: dict[str, Callable[[Run], float]] = {
    "updates": lambda run: run.updates,
    "best-update": lambda run: run.best.update,
    "best-dev-loss": lambda run: run.best.dev_loss,
    "final-dev-loss": lambda run: run.checks[-1].dev_loss,
    "final-train-loss": lambda run: run.checks[-1].train_loss,
    "fitting-visits": lambda run: run.work.fitting_visits,
}
CHECK_METRICS = {"dev-loss": attrgetter("dev_loss"), "train-loss": attrgetter("train_loss")}
UPDATE_METRICS = (*CHECK_METRICS, "rate")
HISTORY_METRICS = {
    "selected-dev-loss": attrgetter("selected_dev_loss"),
    "sealed-loss": attrgetter("first_sealed_loss"),
}
ALL_METRICS = (*RUN_METRICS, *UPDATE_METRICS, *HISTORY_METRICS)
INTEGER_METRICS = ("updates", "best-update", "fitting-visits")


def get_run_settings(key: NumberAnswerKey) -> Settings:
    """Return the settings of the run in `key`; raise InputError if they are invalid."""
    options = dict(key.run)
    return create_settings(options.pop("method"), options)


def compute_metric(key: NumberAnswerKey, seed: int) -> float | None:
    """Train the run of `key` on data `seed`; return its metric, or None if it stops too early."""
    settings = get_run_settings(key)
    run = Run(settings, generate(seed, model=settings.model)).finish()
    if key.update is None:
        return RUN_METRICS[key.measure](run)
    if key.measure == "rate":
        return run.rates[key.update - 1] if key.update <= run.updates else None
    checks = (check for check in run.checks if check.update == key.update)
    return next(map(CHECK_METRICS[key.measure], checks), None)
