"""Measure the challenge's score bands by simulating students who use several tuning strategies.

Fails unless the recipe reaches the top band for 85% of the IDs, and untuned Adam for at most 5%.
"""

import sys
from collections import defaultdict
from itertools import batched
from statistics import median

from schedlab.course import challenge_rules as rules
from schedlab.course.challenge import runs as training
from schedlab.course.challenge_rules import BANDS, DEFAULT_RECIPE, FIELDS, Problem
from schedlab.handlers.challenge.review import sample_recipes
from schedlab.history.records import ChallengeRecipe
from schedlab.training.progress import run_to_completion

STUDENT_IDS = [f"s{number:07}" for number in range(1, 101)]
# The procedure of web/lesson/recipe.md.
OPTIMISER, SCHEDULE = "adam", "warmup-cosine"
PEAK_MULTIPLIERS = (0.5, 1, 2, 4, 8, 16)  # of the range test's suggestion


def create_recipe(peak: float) -> ChallengeRecipe:
    """Return the Recipe chapter's settings, with `peak`."""
    return {"optimiser": OPTIMISER, "method": SCHEDULE, "peak": peak}


def suggest_peak(problem: Problem) -> float:
    """Return the peak that the default range test suggests on `problem`."""
    span = {"optimiser": OPTIMISER, "low": FIELDS["low"].default, "high": FIELDS["high"].default}
    request = {"range": span, "updates": FIELDS["range_updates"].default}
    return run_to_completion(training.train_attempt(problem, request))[0]["suggested"]


def compute_final_losses(problem: Problem, recipes: list[ChallengeRecipe]) -> list[float]:
    """Return the final loss of an attempt with each of `recipes` on `problem`."""
    runs = run_to_completion(training.train_recipes(problem, recipes))
    return list(map(training.get_final_loss, runs))


def follow_recipe(problem: Problem) -> ChallengeRecipe:
    """Return what a student who follows the Recipe chapter submits for `problem`."""
    peak = suggest_peak(problem)
    recipes = [create_recipe(multiplier * peak) for multiplier in PEAK_MULTIPLIERS]
    losses = compute_final_losses(problem, recipes)
    return recipes[min(range(1, len(recipes) - 1), key=lambda k: sum(losses[k - 1 : k + 2]))]


def compute_scores(problem: Problem, recipes: list[ChallengeRecipe]) -> list[float]:
    """Return the score of each of `recipes` on `problem`, training the reference only once."""
    scoring = training.train_recipes(problem, [*recipes, problem.reference], rules.SCORING_SEEDS)
    losses = map(training.compute_sealed_loss, run_to_completion(scoring))
    *medians, reference = map(median, batched(losses, len(rules.SCORING_SEEDS), strict=True))
    return [loss / reference for loss in medians]


def apply_strategies(problem: Problem) -> dict[str, ChallengeRecipe]:
    """Return the recipe that each tuning strategy submits for `problem`."""
    random_recipes = sample_recipes(problem)
    losses = compute_final_losses(problem, random_recipes)
    return {
        "the recipe": follow_recipe(problem),
        "untuned Adam": DEFAULT_RECIPE,
        "untuned Adam, warmup-cosine": create_recipe(DEFAULT_RECIPE["peak"]),
        "the lesson's peak, 0.2": create_recipe(0.2),
        "the range test alone": create_recipe(suggest_peak(problem)),
        "random search": random_recipes[losses.index(min(losses))],
    }


def main() -> int:
    """Print the band counts of each strategy, and return the exit code."""
    scores_by_strategy, top_fraction = defaultdict(list), {}
    for problem in map(rules.own_problem, STUDENT_IDS):
        recipes = apply_strategies(problem)
        for strategy, score in zip(recipes, compute_scores(problem, list(recipes.values()))):
            scores_by_strategy[strategy].append(score)
    print(" | ".join(["way to tune", *(band.label for band in BANDS), "median score"]))
    for strategy, scores in scores_by_strategy.items():
        bands = list(map(rules.get_band, scores))
        counts = [str(bands.count(band)) for band in range(len(BANDS))]
        print(" | ".join([strategy, *counts, f"{median(scores):.2f}"]))
        top_fraction[strategy] = bands.count(0) / len(bands)
    return 0 if top_fraction["the recipe"] >= 0.85 and top_fraction["untuned Adam"] <= 0.05 else 1


if __name__ == "__main__":
    sys.exit(main())
