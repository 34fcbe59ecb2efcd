"""A comparison as a table: typed rows for the page, and text cells for everything else."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from schedlab.analysis.ranking import (
    Ranking,
    find_early_check,
    get_early_update,
    rank_early_losses,
    rank_final_losses,
)
from schedlab.training.loop import StopReason
from schedlab.training.run import Run

from .labels import format_run_labels

Rank = Literal["leads", "tied", "close"] | None


class ComparisonRow(TypedDict):
    """`early`, `final` and `best` are development losses. `final_train` is the training loss."""

    id: str
    label: str
    early: float | None
    early_rank: Rank
    final: float
    final_rank: Rank
    final_train: float
    best: float
    best_update: int
    updates: int
    stop_reason: StopReason
    unstable: bool
    fitting_visits: int
    dev_evaluations: int
    value_evaluations: int
    slope_evaluations: int


def _get_rank(run_id: str, ranking: Ranking) -> Rank:
    if run_id in ranking.leaders:
        return "tied" if len(ranking.leaders) > 1 else "leads"
    return "close" if run_id in ranking.near_ties else None


def build_comparison_rows(runs: Sequence[Run]) -> list[ComparisonRow]:
    """Return a row for each of `runs`. A single run has no rank."""
    early, final, labels = rank_early_losses(runs), rank_final_losses(runs), format_run_labels(runs)
    return [
        {
            "id": run.id,
            "label": labels[run.id],
            "early": check.dev_loss if (check := find_early_check(run)) else None,
            "early_rank": _get_rank(run.id, early) if len(runs) > 1 else None,
            "final": run.checks[-1].dev_loss,
            "final_rank": _get_rank(run.id, final) if len(runs) > 1 else None,
            "final_train": run.checks[-1].train_loss,
            "best": (best := run.best).dev_loss,
            "best_update": best.update,
            "updates": run.updates,
            "stop_reason": run.stop_reason,
            "unstable": run.unstable,
            "fitting_visits": (work := run.work).fitting_visits,
            "dev_evaluations": work.dev_evaluations,
            "value_evaluations": work.value_evaluations,
            "slope_evaluations": work.slope_evaluations,
        }
        for run in runs
    ]


def format_comparison_cells(runs: Sequence[Run]) -> list[list[str]]:
    """Return the table of `runs` as text cells, with its header row first."""
    header = ["Method", f"Dev at {get_early_update(runs)}", "Final dev", "Final train", "Best dev"]
    header += ["at", "Updates", "Stop", "Fitting", "Dev evals", "Trials"]
    table = [header]
    for row in build_comparison_rows(runs):
        losses = (row["early"], row["final"], row["final_train"], row["best"])
        counts = (row["fitting_visits"], row["dev_evaluations"], row["value_evaluations"])
        stop = row["stop_reason"] + (", unstable" if row["unstable"] else "")
        cells = [row["label"], *("-" if loss is None else f"{loss:#.5g}" for loss in losses)]
        cells += [f"{row['best_update']:,}", f"{row['updates']:,}", stop]
        table.append([*cells, *(f"{count:,}" for count in counts)])
    return table


def format_comparison_lines(runs: Sequence[Run]) -> list[str]:
    """Return the table of `runs` as lines with aligned columns."""
    rows = format_comparison_cells(runs)
    widths = [max(map(len, column)) for column in zip(*rows)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    ]
