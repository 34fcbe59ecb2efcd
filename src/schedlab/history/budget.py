"""The budget: the compute usage of every run, recorded or not.

Usage is counted per session (one page load), so that a merge counts nothing twice.
"""

from collections.abc import Iterable, Mapping
from typing import Any, cast

from schedlab.training.run import Run, WorkCounts

from .records import Budget, RunRecord

UsageCounts = Mapping[str, Any]

USAGE_KEYS = tuple(key for key in Budget.__annotations__ if key != "sittings")
PAGE_SESSION_PREFIX = "page-"


def sum_usage(usages: Iterable[UsageCounts]) -> dict[str, float]:
    """Return the total of `usages` under each of `USAGE_KEYS`."""
    totals: dict[str, float] = dict.fromkeys(USAGE_KEYS, 0)
    for usage in usages:
        for key in USAGE_KEYS:
            totals[key] += usage.get(key, 0)
    return totals


def make_budget(sessions: Mapping[str, UsageCounts]) -> Budget:
    """Return a budget with the totals of `sessions`, which maps session ids to usage."""
    return cast(Budget, {**sum_usage(sessions.values()), "sittings": dict(sessions)})


def get_page_session_ids(budget: Budget) -> list[str]:
    """Return the ids of the browser sessions in `budget`."""
    return [name for name in budget["sittings"] if name.startswith(PAGE_SESSION_PREFIX)]


def add_usage(budget: Budget, session_id: str, usage: UsageCounts) -> Budget:
    """Return a copy of `budget` with `usage` added to the session `session_id`."""
    sessions = budget["sittings"]
    return make_budget({**sessions, session_id: sum_usage([sessions.get(session_id, {}), usage])})


def merge_budgets(first: Budget, second: Budget) -> Budget:
    """Return the sessions of `first` and `second`. Counts only grow, so the larger is the later."""
    sessions = dict(first["sittings"])
    for session_id, usage in second["sittings"].items():
        if (known := sessions.get(session_id, usage)) != usage:
            usage = {key: max(known.get(key, 0), usage.get(key, 0)) for key in USAGE_KEYS}
        sessions[session_id] = usage
    return make_budget(sessions)


def sum_recorded_usage(runs: Iterable[RunRecord]) -> dict[str, float]:
    """Return the usage that the records `runs` state, without their time."""
    return sum_usage({"runs": 1, **run["work"]} for run in runs)


def add_missing_usage(budget: Budget, runs: Iterable[RunRecord]) -> Budget:
    """Return `budget` with any usage of `runs` that it lacks added to the session "file"."""
    counted, required = sum_usage([budget]), sum_recorded_usage(runs)
    missing = {key: max(required[key] - counted[key], 0) for key in ("runs", *WorkCounts._fields)}
    return add_usage(budget, "file", missing) if any(missing.values()) else budget


def measure_usage(runs: Iterable[Run]) -> dict[str, float]:
    """Return the total usage of `runs`."""
    return sum_usage(
        {"runs": 1, **run.work._asdict(), "worker_ms": 1000 * run.elapsed_seconds} for run in runs
    )


def to_unrecorded_usage(usage: UsageCounts) -> UsageCounts:
    """Return `usage` under the keys for runs that were shown but not recorded."""
    return {f"looked_at_{key}": usage[key] for key in ("runs", "fitting_visits", "dev_evaluations")}
