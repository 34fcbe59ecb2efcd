"""The causes in the diagnosis quiz, and their order for each seed."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from schedlab.validation import SEED, InputError, validate_choice


class Cause(NamedTuple):
    label: str
    symptom: str
    fix: str


CAUSES = {
    "too-low": Cause(
        "The peak is too low",
        "The loss falls smoothly but slowly, and is still high at the end.",
        "Raise the peak, by 3 to 10 times.",
    ),
    "too-high": Cause(
        "The peak is too high",
        "The loss falls while the rate is low. Then it jumps up and does not recover.",
        "Lower the peak, by about 3 times.",
    ),
    "no-warmup": Cause(
        "There is no warmup",
        "The loss jumps up in the first few updates. Then it stays near 1, the loss of guessing.",
        "Add a warmup, or clip the gradient.",
    ),
    "too-noisy": Cause(
        "The updates are too noisy",
        "The loss falls, but it keeps jumping up and down until the end.",
        "Let the rate decay, or use a larger batch.",
    ),
    "healthy": Cause(
        "Nothing is wrong",
        "The loss falls far, and is calm at the end.",
        "Keep these settings.",
    ),
}


def shuffle_causes(seed: int) -> list[str]:
    """Return the causes in the order of the curves for `seed`; raise InputError if invalid."""
    random = Random(2**37 + int(SEED.validate(seed))).random
    return sorted(CAUSES, key=lambda _: random())


def check_diagnosis(seed: int, answers: Sequence[str]) -> list[bool]:
    """Return which `answers` are correct for `seed`; raise InputError if any is no cause."""
    if len(answers) != len(CAUSES):
        raise InputError(f"Choose a cause for each of the {len(CAUSES)} curves.")
    pairs = zip(answers, shuffle_causes(seed))
    return [validate_choice("cause", answer, CAUSES) == cause for answer, cause in pairs]
