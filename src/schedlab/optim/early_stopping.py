"""Checks (evaluations during training) and early stopping."""

from typing import NamedTuple

from .vectors import Tensor

DEFAULT_CHECK_INTERVAL = 5
DEFAULT_TOLERANCE = 0.0005
MISSING_WEIGHTS_HINT = "A file keeps a network's weights only for its best and its last check."


class Check(NamedTuple):
    """Both losses and the weights after `update` updates. A loaded check's weights may be None."""

    update: int
    train_loss: float
    dev_loss: float
    weights: Tensor


def has_improved(best_loss: Tensor, loss: Tensor, tolerance: float) -> Tensor:
    """Return whether `loss` is more than `tolerance` below `best_loss`."""
    return best_loss - loss > tolerance


def is_patience_exhausted(bad_check_count: Tensor, patience: int) -> Tensor:
    """Return whether `bad_check_count` has reached `patience`. A patience of 0 never stops."""
    return patience > 0 and bad_check_count >= patience


class EarlyStopping:
    """Counts the checks since the loss last improved on `best_loss` by more than `tolerance`."""

    def __init__(self, best_loss: float, tolerance: float = DEFAULT_TOLERANCE) -> None:
        self.best_loss = best_loss
        self.tolerance = tolerance
        self.bad_check_count = 0

    def record_loss(self, loss: float) -> None:
        """Take `loss` as the best if it is an improvement, and otherwise count a bad check."""
        if has_improved(self.best_loss, loss, self.tolerance):
            self.best_loss, self.bad_check_count = loss, 0
        else:
            self.bad_check_count += 1
