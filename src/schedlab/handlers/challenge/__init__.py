"""Requests of the Challenge chapter."""

from collections.abc import Iterable

from schedlab.handlers.inputs import UsageContext, charge_budget
from schedlab.history.budget import measure_usage, to_unrecorded_usage
from schedlab.history.records import Budget
from schedlab.training.run import Run


def charge_runs(usage_context: UsageContext, runs: Iterable[Run]) -> Budget:
    """Return the budget of `usage_context` with `runs` added as unrecorded usage."""
    return charge_budget(usage_context, to_unrecorded_usage(measure_usage(runs)))
