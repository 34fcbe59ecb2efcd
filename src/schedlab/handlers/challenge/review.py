"""Requests that are allowed only after submission: random search and the sweep over peaks."""

from random import Random

from schedlab.course import challenge_rules as rules
from schedlab.course.challenge import runs as training
from schedlab.course.challenge_rules import ALLOWED_OPTIMISERS, FIELDS, Problem, compute_score
from schedlab.course.work_summary import format_challenge_loss, format_recipe
from schedlab.handlers.inputs import BudgetResponse, UsageContext
from schedlab.handlers.network.chart_data import PeakSweep, make_peak_sweep, round_for_chart
from schedlab.history.records import ChallengeRecipe, ChallengeRecord, RecipeSubmission
from schedlab.optim.optimisers import OPTIMISERS
from schedlab.training.progress import ProgressGenerator, scale_progress
from schedlab.validation import PEAK, InputError

from . import charge_runs
from .tuning import ProblemChoice, resolve_problem

SWEEP_PEAKS = [0.001 * 2**k for k in range(12)]  # at unit 1


class RandomSearchResult(BudgetResponse):
    score: float
    label: str
    summary: str
    comparison: str


class ChallengeMap(BudgetResponse):
    sweeps: list[PeakSweep]
    findings: list[str]


def _require_submission(record: ChallengeRecord) -> RecipeSubmission:
    if "handed_in" not in record:
        raise InputError("Hand in a recipe first: this would show you where the best peak is.")
    return record["handed_in"]


def _create_recipe(optimiser: str, peak: float) -> ChallengeRecipe:
    return {"optimiser": optimiser, "method": rules.REFERENCE_SCHEDULE, "peak": peak}


def sample_recipes(problem: Problem) -> list[ChallengeRecipe]:
    """Return a budget's worth of recipes for `problem`, with random optimisers and peaks."""
    random, recipes = Random(2**39 + problem.seed).random, []
    low, high = FIELDS["low"].default, FIELDS["high"].default
    for _ in range(rules.UPDATE_BUDGET // rules.RECIPE_UPDATES):
        optimiser = ALLOWED_OPTIMISERS[int(random() * len(ALLOWED_OPTIMISERS))]
        recipes.append(_create_recipe(optimiser, round_for_chart(low * (high / low) ** random())))
    return recipes


def run_random_search(
    problem: ProblemChoice, record: ChallengeRecord, usage_context: UsageContext
) -> ProgressGenerator[RandomSearchResult]:
    """Return the score of random search on `problem`, charged to `usage_context`.

    Raise InputError if `record` has no submission.
    """
    own_score, instance = compute_score(_require_submission(record)).score, resolve_problem(problem)
    recipes = sample_recipes(instance)
    runs = yield from scale_progress(training.train_recipes(instance, recipes), 0, 0.5)
    losses = list(map(training.get_final_loss, runs))
    scoring = training.score_recipe(instance, recipes[losses.index(min(losses))])
    submission, scoring_runs = yield from scale_progress(scoring, 0.5, 1)
    score, _, _, label = compute_score(submission)
    relation = "lower than" if own_score < score else "higher than" if own_score > score else ""
    return {
        "score": score,
        "label": label,
        "summary": f"Random search spent the same budget on {len(runs)} runs, and chose "
        f"{format_recipe(submission['recipe'])}. It scores {score:.3g}: {label}.",
        "comparison": f"Your score, {own_score:.3g}, is {relation or 'the same as'} that. "
        "Lower is better.",
        "budget": charge_runs(usage_context, runs + scoring_runs),
    }


def get_challenge_map(
    problem: ProblemChoice, record: ChallengeRecord, usage_context: UsageContext
) -> ProgressGenerator[ChallengeMap]:
    """Return each optimiser's final loss against peak on `problem`, charged to `usage_context`.

    The runs use the attempts' seeds. Raise InputError if `record` has no submission.
    """
    _require_submission(record)
    instance, sweeps, all_runs, findings = resolve_problem(problem), [], [], []
    for index, name in enumerate(ALLOWED_OPTIMISERS):
        label, scale = OPTIMISERS[name].label, training.get_rate_scale(instance, name)
        scaled_peaks = (round_for_chart(peak / scale) for peak in SWEEP_PEAKS)
        peaks = [peak for peak in scaled_peaks if peak <= PEAK.high]
        recipes = [_create_recipe(name, peak) for peak in peaks]
        start, end = index / len(ALLOWED_OPTIMISERS), (index + 1) / len(ALLOWED_OPTIMISERS)
        runs = yield from scale_progress(training.train_recipes(instance, recipes), start, end)
        losses = list(map(training.get_final_loss, runs))
        sweeps.append(make_peak_sweep(name, label, peaks, losses))
        findings.append(
            f"{label} does best at peak {sweeps[-1]['best_peak']:g}, "
            f"with a final development loss of {format_challenge_loss(min(losses))}."
        )
        all_runs += runs
    return {"sweeps": sweeps, "findings": findings, "budget": charge_runs(usage_context, all_runs)}
