"""Create and train runs on a challenge problem, and convert their results to history records."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, cast

from schedlab.analysis.range_test import create_sweep_settings, read_range_test
from schedlab.course import challenge_rules as rules
from schedlab.course.challenge_rules import FIELDS, MAX_LOGGED_LOSS, RECIPE_UPDATES, Problem
from schedlab.data.dataset import Split
from schedlab.data.synthetic import generate_sealed_split
from schedlab.history.records import Attempt, ChallengeRecipe, RangeTestRecord, RecipeSubmission
from schedlab.models.registry import generate
from schedlab.optim.optimisers import OPTIMISERS
from schedlab.training.progress import ProgressGenerator, train_in_chunks
from schedlab.training.run import Run, set_check_interval
from schedlab.training.schedulers import PrecomputedScheduler
from schedlab.training.settings import Settings
from schedlab.validation import InputError, validate_choice

BATCH_SIZE = 32
ATTEMPT_SEED = 0
LOG_INTERVAL = 50  # updates between the logged losses of a run
RANGE_TEST_LOG_LENGTH = 50
RECIPE_KEYS = tuple(ChallengeRecipe.__annotations__)

AttemptRequest = Mapping[str, Any]  # an Attempt, with or without its results


def get_rate_scale(problem: Problem, optimiser: str) -> float:
    """Return the factor by which the unit u of `problem` multiplies the rate of `optimiser`.

    Both the gradient and the effect of a step grow by u. Adam normalises the first away.
    """
    return problem.unit * math.pow(problem.unit, OPTIMISERS[optimiser].gradient_scale_power)


def _create_run(problem: Problem, settings: Settings) -> Run:
    """Emulate the scaled network with the standard one, by rescaling the rates and the clip."""
    run = Run(settings, generate(problem.seed, model="network"))
    scale = get_rate_scale(problem, settings.optimiser)
    run.scheduler = PrecomputedScheduler([scale * rate for rate in settings.planned_rates or ()])
    run.optimiser_config = run.optimiser_config._replace(clip=settings.clip / problem.unit)
    return run


def _create_settings(recipe: Mapping[str, Any], updates: int, seed: int = ATTEMPT_SEED) -> Settings:
    options = {name: value for name, value in recipe.items() if name in RECIPE_KEYS}
    validate_choice("schedule", options.get("method"), rules.ALLOWED_SCHEDULES)
    validate_choice("optimiser", options.get("optimiser", "sgd"), rules.ALLOWED_OPTIMISERS)
    options["allowance"] = FIELDS["updates"].validate(updates)
    options |= {"batch_size": BATCH_SIZE, "start_seed": seed, "batch_seed": seed}
    return Settings(model="network", **options)


def validate_recipe(recipe: ChallengeRecipe, updates: int = RECIPE_UPDATES) -> ChallengeRecipe:
    """Return `recipe` for `updates`, with defaults and no unused option, or raise InputError."""
    active = {"optimiser": "sgd", **_create_settings(recipe, updates).get_active_settings()}
    return cast(ChallengeRecipe, {name: active[name] for name in RECIPE_KEYS if name in active})


def validate_range(span: RangeTestRecord) -> RangeTestRecord:
    """Return the optimiser and rate limits in `span`; raise InputError if any is invalid."""
    low, high = FIELDS["low"].validate(span["low"]), FIELDS["high"].validate(span["high"])
    optimiser = validate_choice("optimiser", span["optimiser"], rules.ALLOWED_OPTIMISERS)
    return {"optimiser": optimiser, "low": low, "high": high}


def create_recipe_run(
    problem: Problem,
    recipe: ChallengeRecipe,
    updates: int = RECIPE_UPDATES,
    seed: int = ATTEMPT_SEED,
) -> Run:
    """Return a new run of `recipe` on `problem`, for `updates` and `seed`, or raise InputError."""
    run = _create_run(problem, _create_settings(recipe, updates, seed))
    return set_check_interval(LOG_INTERVAL, run)


def create_attempt_run(problem: Problem, request: AttemptRequest) -> Run:
    """Return a new run of `request` on `problem`; raise InputError if it breaks the rules."""
    if ("run" in request) == ("range" in request):
        raise InputError("An attempt is either a run or a range test.")
    if "run" in request:
        return create_recipe_run(problem, request["run"], request["updates"])
    span = validate_range(request["range"])
    updates = int(FIELDS["range_updates"].validate(request["updates"]))
    settings = _create_settings({"optimiser": span["optimiser"], "method": "constant"}, updates)
    settings = create_sweep_settings(settings, span["low"], span["high"])
    return set_check_interval(1, _create_run(problem, settings))


def _round_loss(loss: float) -> float:
    return float(f"{loss:.{rules.LOSS_DIGITS}g}") if loss < MAX_LOGGED_LOSS else MAX_LOGGED_LOSS


def get_logged_updates(request: AttemptRequest) -> list[int]:
    """Return the updates after which the losses of `request` are logged."""
    updates = int(request["updates"])
    stride = LOG_INTERVAL if "run" in request else math.ceil(updates / RANGE_TEST_LOG_LENGTH)
    return [*range(0 if "run" in request else 1, updates, stride), updates]


def create_attempt_record(request: AttemptRequest, run: Run) -> Attempt:
    """Return the history record of `request`, with the results of its finished `run`."""
    kind, updates = "run" if "run" in request else "range", get_logged_updates(request)
    losses = {c.update: c.dev_loss if kind == "run" else c.train_loss for c in run.checks}
    record = {"updates": updates[-1], kind: request[kind]}
    record["losses"] = [_round_loss(losses.get(update, math.inf)) for update in updates]
    if kind == "range":
        result = read_range_test(run)
        record["reason"] = result.reason
        if result.suggested:
            record["suggested"] = float(f"{result.suggested:.3g}")
    return cast(Attempt, record)


def train_attempt(
    problem: Problem, request: AttemptRequest
) -> ProgressGenerator[tuple[Attempt, Run]]:
    """Train `request` on `problem`, and return its record and run, or raise InputError."""
    run = create_attempt_run(problem, request)
    yield from train_in_chunks([run])
    return create_attempt_record(request, run), run


def train_recipes(
    problem: Problem, recipes: Sequence[ChallengeRecipe], seeds: Sequence[int] = (ATTEMPT_SEED,)
) -> ProgressGenerator[list[Run]]:
    """Return a finished run on `problem` for each of `recipes` × `seeds`, or raise InputError."""
    runs = []
    for recipe, seed in product(recipes, seeds):
        runs.append(create_recipe_run(problem, recipe, seed=seed))
        yield 0.0
    yield from train_in_chunks(runs)
    return runs


def get_final_loss(run: Run) -> float:
    """Return the last development loss of `run`, rounded and clamped as in a record."""
    return _round_loss(math.inf if run.stop_reason == "diverged" else run.checks[-1].dev_loss)


@lru_cache(maxsize=4)
def _get_sealed_split(seed: int) -> Split:
    return cast(Split, generate_sealed_split(generate(seed, model="network")))


def compute_sealed_loss(run: Run) -> float:
    """Return the loss of `run` on the sealed split, rounded and clamped as in a record."""
    if run.stop_reason == "diverged":
        return MAX_LOGGED_LOSS
    with run.model.suppress_fp_warnings():
        loss = run.model.get_loss(_get_sealed_split(run.dataset.source["seed"]))
        return _round_loss(float(loss.value(run.weights)))


def create_submission_record(recipe: ChallengeRecipe, losses: Sequence[float]) -> RecipeSubmission:
    """Return the record of `recipe`. `losses` has its loss for each seed, then the reference's."""
    count = len(rules.SCORING_SEEDS)
    return {"recipe": recipe, "losses": list(losses[:count]), "reference": list(losses[count:])}


def score_recipe(
    problem: Problem, recipe: ChallengeRecipe
) -> ProgressGenerator[tuple[RecipeSubmission, list[Run]]]:
    """Score `recipe` on `problem`, and return its record and runs, or raise InputError."""
    recipe = validate_recipe(recipe)
    runs = yield from train_recipes(problem, [recipe, problem.reference], rules.SCORING_SEEDS)
    return create_submission_record(recipe, [compute_sealed_loss(run) for run in runs]), runs
