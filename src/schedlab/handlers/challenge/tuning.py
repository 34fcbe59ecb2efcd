"""Requests for tuning a problem on a budget. All rates here are in the student's units."""

from statistics import median
from typing import NotRequired, TypedDict

from schedlab.analysis.range_test import create_geometric_rates
from schedlab.course import challenge_rules as rules
from schedlab.course import work_summary as summary
from schedlab.course.challenge import runs as training
from schedlab.course.challenge_rules import FIELDS, UPDATE_BUDGET, Problem
from schedlab.handlers.inputs import BudgetResponse, UsageContext
from schedlab.handlers.network.chart_data import SpiralData, get_spiral_data, round_for_chart
from schedlab.history.challenge import count_updates_spent, get_attempt_key
from schedlab.history.records import Attempt, ChallengeRecipe, ChallengeRecord, RangeTestRecord
from schedlab.history.student_id import normalise_id
from schedlab.models.registry import generate
from schedlab.training.progress import ProgressGenerator
from schedlab.validation import InputError

from . import charge_runs


class ProblemChoice(TypedDict):
    """A `practice` problem's number, or else the ID of the `student`."""

    student: NotRequired[str]
    practice: NotRequired[int]


class AttemptView(Attempt):
    label: str
    result: str
    x: list[float]  # of each logged loss: the update in a run, or the rate in a range test


class ScoreView(TypedDict):
    score: float
    label: str
    peak: float
    reference_peak: float
    summary: str
    comparison: str
    unit_explanation: str


class ChallengeView(TypedDict):
    """The page stores `record` under `key`."""

    key: str
    is_own: bool
    record: ChallengeRecord
    spirals: SpiralData
    remaining_updates: int
    attempts: list[AttemptView]
    best_index: int | None  # of the run with the lowest final loss
    findings: list[str]
    score: ScoreView | None


class SubmissionResult(ChallengeView, BudgetResponse):
    pass


class AttemptResult(ChallengeView, BudgetResponse):
    attempt_index: int
    is_repeat: bool  # a repeated attempt is not trained or charged again


def resolve_problem(choice: ProblemChoice) -> Problem:
    """Return the problem for `choice`; raise InputError for a blank ID or an invalid number."""
    if "practice" in choice:
        return rules.get_practice_problem(choice["practice"])
    return rules.own_problem(choice.get("student", ""))


def get_challenge(problem: ProblemChoice, record: ChallengeRecord) -> ChallengeView:
    """Return the view of `record`; raise InputError if `problem` is invalid."""
    instance, is_own = resolve_problem(problem), "practice" not in problem
    attempts, spent = record["attempts"], count_updates_spent(record)
    final_losses = {k: each["losses"][-1] for k, each in enumerate(attempts) if "run" in each}
    best_index = min(final_losses, key=final_losses.__getitem__, default=None)
    findings = [f"You have spent {spent:,} of your {UPDATE_BUDGET:,} updates."]
    if best_index is not None:
        loss = summary.format_challenge_loss(final_losses[best_index])
        label = summary.format_attempt_label(attempts[best_index])
        findings.append(f"The lowest final development loss so far is {loss}: {label}.")
    return {
        # The keys cannot collide, since a normalised ID has no spaces.
        "key": normalise_id(problem["student"]) if is_own else f"practice {problem['practice']}",
        "is_own": is_own,
        "record": record,
        "spirals": get_spiral_data(generate(instance.seed, model="network").train),
        "remaining_updates": max(UPDATE_BUDGET - spent, 0),
        "attempts": list(map(_get_attempt_view, attempts)),
        "best_index": best_index,
        "findings": findings,
        "score": _get_score_view(instance, record),
    }


def _get_attempt_view(attempt: Attempt) -> AttemptView:
    updates = training.get_logged_updates(attempt)
    x: list[float] = list(updates)
    if span := attempt.get("range"):
        rates = create_geometric_rates(span["low"], span["high"], updates[-1])
        x = [round_for_chart(rates[update - 1]) for update in updates]
    label, result = summary.format_attempt_label(attempt), summary.format_attempt_result(attempt)
    return {**attempt, "label": label, "result": result, "x": x}


def _get_score_view(problem: Problem, record: ChallengeRecord) -> ScoreView | None:
    if not (submission := record.get("handed_in")):
        return None
    score = rules.compute_score(submission)
    loss = summary.format_challenge_loss(median(submission["losses"]))
    reference_loss = summary.format_challenge_loss(median(submission["reference"]))
    recipe, reference = map(summary.format_recipe, (submission["recipe"], problem.reference))
    return {
        "score": score.score,
        "label": score.label,
        "peak": submission["recipe"]["peak"],
        "reference_peak": problem.reference["peak"],
        "summary": summary.format_score(score),
        "comparison": f"Yours ({recipe}) has a median sealed loss of {loss}. "
        f"The reference ({reference}) has {reference_loss}.",
        "unit_explanation": f"This network multiplies its weights by {problem.unit:g}. That "
        "divides Adam's best peak by this number, and the other optimisers' by its square.",
    }


def _resolve_open_problem(problem: ProblemChoice, record: ChallengeRecord) -> Problem:
    if "handed_in" in record:
        raise InputError("You have handed in a recipe for this problem. Try a practice problem.")
    return resolve_problem(problem)


def _add_attempt(
    problem: ProblemChoice,
    record: ChallengeRecord,
    request: training.AttemptRequest,
    usage_context: UsageContext,
) -> ProgressGenerator[AttemptResult]:
    instance, budget = _resolve_open_problem(problem, record), usage_context["budget"]
    keys = list(map(get_attempt_key, [*record["attempts"], request]))
    index = keys.index(keys[-1])
    if not (is_repeat := index < len(record["attempts"])):
        updates, remaining = request["updates"], max(UPDATE_BUDGET - count_updates_spent(record), 0)
        if updates > remaining:
            raise InputError(f"This needs {updates:,} updates, but you have {remaining:,} left.")
        attempt, run = yield from training.train_attempt(instance, request)
        record = {**record, "attempts": [*record["attempts"], attempt]}
        budget = charge_runs(usage_context, [run])
    view = get_challenge(problem, record)
    return {**view, "attempt_index": index, "is_repeat": is_repeat, "budget": budget}


def run_attempt(
    problem: ProblemChoice,
    record: ChallengeRecord,
    recipe: ChallengeRecipe,
    usage_context: UsageContext,
    updates: int = rules.RECIPE_UPDATES,
) -> ProgressGenerator[AttemptResult]:
    """Train `recipe` on `problem`, charge `usage_context`, and return `record` with the attempt.

    It costs all its `updates`, even if it diverges. Raise InputError if it breaks the rules.
    """
    request = {"run": training.validate_recipe(recipe, updates), "updates": updates}
    return (yield from _add_attempt(problem, record, request, usage_context))


def run_range_attempt(
    problem: ProblemChoice,
    record: ChallengeRecord,
    span: RangeTestRecord,
    usage_context: UsageContext,
    updates: int = int(FIELDS["range_updates"].default),
) -> ProgressGenerator[AttemptResult]:
    """Run a range test of `updates` over `span` on `problem`, and charge `usage_context`.

    Return `record` with the attempt. Raise InputError if it breaks the rules.
    """
    request = {"range": training.validate_range(span), "updates": updates}
    return (yield from _add_attempt(problem, record, request, usage_context))


def submit_recipe(
    problem: ProblemChoice,
    record: ChallengeRecord,
    recipe: ChallengeRecipe,
    usage_context: UsageContext,
) -> ProgressGenerator[SubmissionResult]:
    """Score `recipe` on `problem`, charge `usage_context`, and return `record` with the result.

    It costs none of the update budget. Raise InputError if it is invalid, or a second submission.
    """
    instance = _resolve_open_problem(problem, record)
    submission, runs = yield from training.score_recipe(instance, recipe)
    view = get_challenge(problem, {**record, "handed_in": submission})
    return {**view, "budget": charge_runs(usage_context, runs)}
