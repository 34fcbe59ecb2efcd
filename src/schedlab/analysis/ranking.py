"""The leaders of a comparison, with ties and near ties. An unstable run never leads."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from schedlab.optim.early_stopping import Check
from schedlab.training.run import Run

NEAR_TIE_FRACTION = 0.05  # of the lowest loss, since on clean data the tolerance can exceed it


class Ranking(NamedTuple):
    """Run ids: `leaders` share the lowest loss exactly, and `near_ties` are within the margin."""

    leaders: list[str]
    near_ties: list[str]

    @property
    def contenders(self) -> list[str]:
        return self.leaders + self.near_ties


def rank_losses(losses: Mapping[str, float], tolerance: float) -> Ranking:
    """Return the ranking of `losses` by id, with a margin of at most `tolerance`."""
    lowest = min(losses.values(), default=0.0)
    margin = min(tolerance, NEAR_TIE_FRACTION * lowest)
    return Ranking(
        [name for name, loss in losses.items() if loss == lowest],
        [name for name, loss in losses.items() if 0 < loss - lowest <= margin],
    )


def get_early_update(runs: Sequence[Run]) -> int:
    """Return the update of the first check of `runs` after update 0."""
    return runs[0].check_interval


def find_early_check(run: Run) -> Check | None:
    """Return the first check of `run` after update 0, or None if it stopped before that."""
    return next((check for check in run.checks[:2] if check.update == run.check_interval), None)


def _rank_checks(runs: Sequence[Run], checks: Sequence[Check | None]) -> Ranking:
    losses = {
        run.id: check.dev_loss
        for run, check in zip(runs, checks)
        if check and check.train_loss <= run.checks[0].train_loss
    }
    return rank_losses(losses, runs[0].dataset.tolerance)


def rank_early_losses(runs: Sequence[Run]) -> Ranking:
    """Return the ranking of `runs` by development loss at the early check."""
    return _rank_checks(runs, [find_early_check(run) for run in runs])


def rank_final_losses(runs: Sequence[Run]) -> Ranking:
    """Return the ranking of `runs` by development loss at the last check."""
    return _rank_checks(runs, [run.checks[-1] for run in runs])
