"""Exercise: early stopping with patience."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate
from operator import itemgetter
from random import Random

from schedlab.optim.early_stopping import DEFAULT_TOLERANCE, EarlyStopping, has_improved
from schedlab.optim.vectors import Vector

from .base import Case, Exercise, MistakeTable, Solution

STARTER_CODE = '''def stop_check(losses, patience):
    """The index of the check that stops the run.

    losses[0] is the check at update 0. The threshold
    is 0.0005. Return None if patience never runs out.
    """
    return None
'''

# In units of 0.0001. All are even, so no two losses differ by exactly the threshold.
LOSS_DELTAS = (-20, -8, -6, -4, -4, -4, -2, -2, 0, 2, 8)


def _sample_random_walk(random: Random, start: int, check_count: int, patience: int) -> Case:
    losses = accumulate(random.choices(LOSS_DELTAS, k=check_count - 1), initial=start)
    return {"losses": [loss / 10_000 for loss in losses], "patience": patience}


def _sample_simple(random: Random) -> Case:
    return _sample_random_walk(random, 5000, random.randint(3, 7), random.randint(1, 3))


def _sample_general(random: Random) -> Case:
    start = 2 * random.randint(500, 4500)
    return _sample_random_walk(random, start, random.randint(7, 14), random.randint(2, 4))


def _find_stop(
    losses: Vector,
    patience: int,
    tolerance: float = DEFAULT_TOLERANCE,
    resets: bool = True,
    offset: int = 0,
) -> int | None:
    stopping, total_bad_checks = EarlyStopping(losses[0], tolerance), 0
    for index, loss in enumerate(losses[1:], start=1):
        stopping.record_loss(loss)
        total_bad_checks += stopping.bad_check_count > 0
        if (stopping.bad_check_count if resets else total_bad_checks) >= patience:
            return index + offset
    return None


def _replace_reference(select_reference: Callable[[Vector], float]) -> Solution:
    def find_stop(losses: Vector, patience: int) -> int | None:
        bad_check_count = 0
        for index in range(1, len(losses)):
            reference = select_reference(losses[:index])
            is_better = has_improved(reference, losses[index], DEFAULT_TOLERANCE)
            bad_check_count = 0 if is_better else bad_check_count + 1
            if bad_check_count >= patience:
                return index
        return None

    return find_stop


MISTAKES: MistakeTable = {
    "The reference starts as losses[0]. Only a loss more than 0.0005 below it "
    "replaces it and sets the count back to 0.": {
        "the count never went back to 0": partial(_find_stop, resets=False),
        "each loss were compared with the best so far": _replace_reference(min),
        "each loss were compared with the one before": _replace_reference(itemgetter(-1)),
        "each loss were compared with losses[0]": _replace_reference(itemgetter(0)),
        "a new best reset the count even after a fall of only 0.0002": (
            partial(_find_stop, tolerance=0)
        ),
    },
    "It only sets the reference; counting starts at losses[1].": {
        "losses[0] itself counted as a check without improvement": (
            lambda losses, patience: _find_stop([losses[0], *losses], patience, offset=-1)
        ),
    },
    "The run stops as soon as the count equals the patience.": {
        "the patience were one higher": lambda losses, patience: _find_stop(losses, patience + 1),
    },
    "Return the index in losses of the check at which the count reaches the patience.": {
        "1 were taken from the right index": partial(_find_stop, offset=-1),
        "1 were added to the right index": partial(_find_stop, offset=1),
        "the index were that of the reference": (
            lambda losses, patience: _find_stop(losses, patience, offset=-patience)
        ),
    },
}

EXERCISE = Exercise("Patience", STARTER_CODE, _sample_simple, _sample_general, _find_stop, MISTAKES)
