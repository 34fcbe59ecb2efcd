"""Verify a challenge record by retraining every attempt and the recipe on the ID's problem."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import batched
from math import isclose
from random import Random
from statistics import median
from typing import NamedTuple

from schedlab.course.challenge.runs import (
    compute_sealed_loss,
    create_attempt_record,
    create_attempt_run,
    create_recipe_run,
    create_submission_record,
)
from schedlab.course.challenge_rules import (
    LOSS_DIGITS,
    SCORING_SEEDS,
    UPDATE_BUDGET,
    Problem,
    RerunScore,
    compute_score,
    get_band,
    own_problem,
)
from schedlab.history.challenge import count_updates_spent
from schedlab.history.records import Attempt, ChallengeRecord, RecipeSubmission
from schedlab.training.progress import ProgressGenerator, train_in_chunks
from schedlab.training.run import Run
from schedlab.validation import InputError

from .rerun import PERTURBATION, PERTURBED_RUN_COUNT, SAFETY_FACTOR
from .tolerance import MismatchError, require_equal

_LOG_TOLERANCE = 2 * 10.0 ** (1 - LOSS_DIGITS)  # two logs of one loss may differ in the last digit
_PERTURBATION_INTERVAL = 10  # updates; each perturbation is larger to compensate
_MAX_SPREADS = 2  # an equivalent score's log distance from the rerun's, over any perturbed run's
_RANGE_PADDING = 0.5  # of the perturbed runs' log range, at each end: four runs underestimate it


class _Claim(NamedTuple):
    """The `recorded` values of one field, and how to recompute them."""

    field: str
    recorded: Sequence[float]
    create_run: Callable[[], Run]
    read_values: Callable[[Run], list[float]]


def _get_attempt_values(attempt: Attempt, run: Run | None = None) -> list[float]:
    """The losses and suggested rate of `attempt`: as recorded, or as its rerun `run` gives them."""
    record = attempt if run is None else create_attempt_record(attempt, run)
    return [*record["losses"], record.get("suggested", 0.0)]


def _iter_claims(problem: Problem, record: ChallengeRecord) -> Iterator[_Claim]:
    """The attempts, then the recipe's scoring runs, then the reference's."""
    for index, attempt in enumerate(record["attempts"]):
        create_run = partial(create_attempt_run, problem, attempt)
        read_values = partial(_get_attempt_values, attempt)
        yield _Claim(f"attempts[{index}]", read_values(), create_run, read_values)
    if (submission := record.get("handed_in")) is None:
        return
    for field, losses, recipe in (
        ("handed_in.losses", submission["losses"], submission["recipe"]),
        ("handed_in.reference", submission["reference"], problem.reference),
    ):
        require_equal(f"{field} length", len(losses), len(SCORING_SEEDS))
        for index, (loss, seed) in enumerate(zip(losses, SCORING_SEEDS)):
            create_run = partial(create_recipe_run, problem, recipe, seed=seed)
            path = f"{field}[{index}]"
            yield _Claim(path, [loss], create_run, lambda run: [compute_sealed_loss(run)])


def _create_runs(claims: Sequence[_Claim]) -> ProgressGenerator[list[Run]]:
    runs = []
    for claim in claims:
        try:
            runs.append(claim.create_run())
        except InputError as error:
            cause = str(error).rstrip(".")
            raise MismatchError(f"{claim.field} breaks the rules: {cause}") from None
        yield 0.0
    return runs


def _compute_perturbed_values(claims: list[_Claim]) -> ProgressGenerator[list[list[list[float]]]]:
    """For each of `claims`, the values of several runs with exaggerated rounding.

    `train_perturbed_runs` takes one run, one update at a time, which is too slow for a class.
    """
    if not claims:
        return []
    runs = yield from _create_runs([claim for claim in claims for _ in range(PERTURBED_RUN_COUNT)])
    model, random, limit = runs[0].model, Random(0), PERTURBATION * SAFETY_FACTOR
    indices = range(model.parameter_count)
    noises = [model.to_vector([random.uniform(-limit, limit) for _ in indices]) for _ in range(7)]

    def perturb_weights() -> None:
        for index, run in enumerate(runs):
            if not run.finished:
                noise = noises[(run.updates + index % PERTURBED_RUN_COUNT // 2) % len(noises)]
                run.weights = run.weights * (1 + (-1) ** index * noise)

    perturb_weights()
    for progress in train_in_chunks(runs, _PERTURBATION_INTERVAL):
        perturb_weights()
        yield progress
    groups = batched(runs, PERTURBED_RUN_COUNT, strict=True)
    return [list(map(claim.read_values, group)) for claim, group in zip(claims, groups)]


def verify_challenge(
    student_id: str, record: ChallengeRecord, notes: list[str]
) -> ProgressGenerator[RerunScore | None]:
    """Return the score of any recipe in `student_id`'s `record`, appending remarks to `notes`.

    Raise MismatchError if retraining contradicts `record`.
    """
    problem, attempt_count = own_problem(student_id), len(record["attempts"])
    if (spent := count_updates_spent(record)) > UPDATE_BUDGET:
        detail = f"spend {spent:,} updates, but the budget is {UPDATE_BUDGET:,}"
        raise MismatchError(f"attempts {detail}")
    claims = list(_iter_claims(problem, record))
    runs = yield from _create_runs(claims)
    yield from train_in_chunks(runs)
    samples = []  # for each claim, the rerun's values and then those of any perturbed runs
    differences = {}  # by claim index, the position of the first value that differs
    for index, (claim, run) in enumerate(zip(claims, runs)):
        values = claim.read_values(run)
        require_equal(f"{claim.field}.losses length", len(claim.recorded) - 1, len(values) - 1)
        samples.append([values])
        matches = [isclose(a, b, rel_tol=_LOG_TOLERANCE) for a, b in zip(claim.recorded, values)]
        if not all(matches):
            differences[index] = matches.index(False)
        yield 1.0
    extra_samples = yield from _compute_perturbed_values([claims[index] for index in differences])
    for (index, position), perturbed in zip(differences.items(), extra_samples):
        claim, values = claims[index], samples[index][0]
        # The file may differ from the rerun only from where a perturbed run differs too.
        if all(each[: position + 1] == values[: position + 1] for each in perturbed):
            actual, expected = claim.recorded[position], values[position]
            raise MismatchError(f"{claim.field} holds {actual}, but training gives {expected}")
        samples[index] += perturbed
    if fields := [claims[index].field for index in differences if index < attempt_count]:
        notes.append(f"rounding decides the later losses of the challenge's {', '.join(fields)}")
    if "handed_in" not in record:
        return None
    losses = [[values[0] for values in each] for each in samples[attempt_count:]]
    rerun = _score_rerun(record["handed_in"], losses)
    computed, recorded = f"{rerun.score.score:.3g}", f"{rerun.recorded.score:.3g}"
    if computed != recorded:
        notes.append(f"the challenge's recipe scores {computed} here, and {recorded} in the file")
    return rerun


def _score_rerun(submission: RecipeSubmission, losses: list[list[float]]) -> RerunScore:
    """`losses` has, for each scoring run, the rerun's loss and then those of any perturbed runs."""
    recipe_losses, reference_losses = losses[: len(SCORING_SEEDS)], losses[len(SCORING_SEEDS) :]
    rerun_record = create_submission_record(submission["recipe"], [each[0] for each in losses])
    score, recorded = compute_score(rerun_record), compute_score(submission)
    lowest = median(map(min, recipe_losses)) / median(map(max, reference_losses))
    highest = median(map(max, recipe_losses)) / median(map(min, reference_losses))
    if recorded.band == score.band:
        spread = max(score.score / lowest, highest / score.score)
        tolerance = spread**_MAX_SPREADS * (1 + 3 * _LOG_TOLERANCE)
        is_equivalent = 1 / tolerance <= recorded.score / score.score <= tolerance
        return RerunScore(score, recorded, is_equivalent, is_band_uncertain=False)
    padding = (highest / lowest) ** _RANGE_PADDING * (1 + 3 * _LOG_TOLERANCE)
    is_reachable = get_band(lowest / padding) <= recorded.band <= get_band(highest * padding)
    return RerunScore(score, recorded, is_equivalent=False, is_band_uncertain=is_reachable)
