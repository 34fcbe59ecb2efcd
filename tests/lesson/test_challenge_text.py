"""The Challenge and Recipe chapters are static text; check their numbers against the code."""

import runpy

from support import ROOT, read_lesson

from schedlab.course import challenge_rules as rules
from schedlab.course.challenge.causes import CAUSES
from schedlab.handlers.challenge.review import sample_recipes
from schedlab.handlers.recipe import get_recipe_code
from schedlab.models.mlp import DEFAULT_MLP

BANDS_SCRIPT = runpy.run_path(str(ROOT / "scripts" / "challenge_bands.py"))
MULTIPLIERS = BANDS_SCRIPT["PEAK_MULTIPLIERS"]
MULTIPLIERS_TEXT = f"at {', '.join(map(str, MULTIPLIERS[:-1]))} and {MULTIPLIERS[-1]} times"
RANGE_UPDATES = rules.FIELDS["range_updates"].default


def find_missing(chapter, phrases):
    text = read_lesson(chapter)
    return [phrase for phrase in phrases if " ".join(phrase.split()) not in text]


def test_challenge_text_matches_rules():
    submission = {"recipe": rules.DEFAULT_RECIPE, "losses": [0.06], "reference": [0.04]}
    phrases = [
        f"of {rules.UPDATE_BUDGET:,} [[updates",
        f"costs {RANGE_UPDATES} updates",
        f"Make {len(MULTIPLIERS)} runs of {rules.RECIPE_UPDATES:,} updates",
        MULTIPLIERS_TEXT,
        f"the plan {BANDS_SCRIPT['SCHEDULE']}",
        f"for {rules.RECIPE_UPDATES:,} updates on {len(rules.SCORING_SEEDS)} new seeds",
        f"you score {rules.compute_score(submission).score:g}",
        f"on {len(sample_recipes(rules.get_practice_problem(1)))} runs",
    ]
    assert find_missing("challenge", phrases) == []


def test_recipe_text_matches_measured_procedure():
    low, high = rules.FIELDS["low"].default, rules.FIELDS["high"].default
    phrases = [
        f"for {RANGE_UPDATES} updates, with the rate rising from {low:.5f} to {high}.",
        f"Make {len(MULTIPLIERS)} runs of the full length, {MULTIPLIERS_TEXT}",
        *(f"**{cause.label}.** {cause.symptom} _{cause.fix}_" for cause in CAUSES.values()),
        get_recipe_code(BANDS_SCRIPT["create_recipe"](rules.DEFAULT_RECIPE["peak"])),
        f"costs {RANGE_UPDATES + len(MULTIPLIERS) * rules.RECIPE_UPDATES:,} updates",
        f"{DEFAULT_MLP.parameter_count} weights",
    ]
    assert find_missing("recipe", phrases) == []
