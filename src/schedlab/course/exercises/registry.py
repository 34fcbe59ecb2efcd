"""The exercises, keyed by the name of the function that the learner writes."""

from . import adam, early_stopping, finite_difference, gradient, warmup

EXERCISES = {
    "warmup_cosine": warmup.EXERCISE,
    "gradient": gradient.EXERCISE,
    "finite_difference": finite_difference.EXERCISE,
    "stop_check": early_stopping.EXERCISE,
    "adam_update": adam.EXERCISE,
}
