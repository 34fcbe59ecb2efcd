"""The challenge's rules: problems, budget, input fields and score bands."""

import zlib
from random import Random
from statistics import median
from typing import NamedTuple

from schedlab.history.records import ChallengeRecipe, RecipeSubmission
from schedlab.history.student_id import normalise_id
from schedlab.validation import ALLOWANCE, PEAK, SEED, WARMUP, InputError

UPDATE_BUDGET = 8000
RECIPE_UPDATES = 1000
SCORING_SEEDS = (1, 2, 3, 4, 5)
UNIT_RANGE = (0.1, 30.0)
REFERENCE_SCHEDULE = "warmup-cosine"
REFERENCE_PEAK = 0.12  # at unit 1
MAX_LOGGED_LOSS = 100.0  # higher losses, and those of diverged runs, are clamped to this
LOSS_DIGITS = 5

# Listed here and not read from the registries, so that a new entry there changes no score.
ALLOWED_OPTIMISERS = ("sgd", "momentum", "nesterov", "adam")
ALLOWED_SCHEDULES = (
    "constant",
    "step",
    "cosine",
    "warmup-cosine",
    "linear",
    "exponential",
    "one-cycle",
    "cosine-restarts",
    "warmup-stable-decay",
)
DEFAULT_RECIPE: ChallengeRecipe = {"optimiser": "adam", "method": "constant", "peak": 0.001}
FIELDS = {
    "updates": ALLOWANCE._replace(default=RECIPE_UPDATES, high=UPDATE_BUDGET),
    "range_updates": ALLOWANCE._replace(default=200, high=RECIPE_UPDATES),
    "low": PEAK._replace(label="Lowest rate", default=1e-5),
    "high": PEAK._replace(label="Highest rate", default=100),
    "warmup": WARMUP._replace(default=RECIPE_UPDATES // 10, high=UPDATE_BUDGET // 2),
    "practice": SEED._replace(label="Practice problem", default=1),
}


class Band(NamedTuple):
    label: str
    max_score: float | None


BANDS = (
    Band("Well tuned", 1.75),
    Band("Close", 3.0),
    Band("Learning, but not tuned", 10.0),
    Band("Far from tuned", None),
)


class Score(NamedTuple):
    """`score` is the ratio to the reference's loss, so lower is better. `band` indexes BANDS."""

    score: float
    band: int
    band_count: int
    label: str


class RerunScore(NamedTuple):
    """`score` comes from retraining the recipe, and `recorded` from the file's losses."""

    score: Score
    recorded: Score
    is_equivalent: bool  # they share a band, and differ only by rounding
    is_band_uncertain: bool  # their bands differ, and rounding can explain that


def get_band(score: float) -> int:
    """Return the index in BANDS of the band that contains `score`."""
    return next(k for k, (_, limit) in enumerate(BANDS) if limit is None or score <= limit)


def compute_score(submission: RecipeSubmission) -> Score:
    """Return the ratio of the median losses in `submission`, with its band."""
    score = median(submission["losses"]) / median(submission["reference"])
    band = get_band(score)
    return Score(score, band, len(BANDS), BANDS[band].label)


class Problem(NamedTuple):
    """The data `seed`, and the `unit` by which the network's weights are multiplied."""

    seed: int
    unit: float

    @property
    def reference(self) -> ChallengeRecipe:
        peak = REFERENCE_PEAK / self.unit
        return {"optimiser": "adam", "method": REFERENCE_SCHEDULE, "peak": peak}


def _sample_problem(key: int) -> Problem:
    random, (low, high) = Random(key).random, UNIT_RANGE
    seed, unit = int(random() * 2**32), low * (high / low) ** random()
    return Problem(seed, float(f"{unit:.4g}"))  # platforms differ in the last bit of a power


def own_problem(student_id: str) -> Problem:
    """Return the problem assigned to `student_id`; raise InputError if it is blank."""
    if not (normalised_id := normalise_id(student_id)):
        raise InputError(
            "Enter your name or student ID first: your own problem is drawn from it. "
            "A practice problem needs no ID."
        )
    return _sample_problem(2**35 + zlib.crc32(normalised_id.encode(errors="replace")))


def get_practice_problem(number: int) -> Problem:
    """Return practice problem `number`, which is no ID's; raise InputError if out of range."""
    return _sample_problem(2**36 + int(FIELDS["practice"].validate(number)))
