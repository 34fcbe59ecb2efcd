"""The request of the Recipe chapter, which generates PyTorch code."""

from schedlab.course.challenge_rules import RECIPE_UPDATES
from schedlab.formatting.pytorch_code import STEP_COUNT_FIELD, format_pytorch_code
from schedlab.history.records import ChallengeRecipe
from schedlab.validation import NumberField

RECIPE_STEP_COUNT = STEP_COUNT_FIELD._replace(label="Steps", default=RECIPE_UPDATES)
WARMUP_FRACTION = NumberField("Warmup", 0.1, 0, 0.5, open_low=True)


def get_recipe_code(
    recipe: ChallengeRecipe,
    steps: int = RECIPE_UPDATES,
    warmup_fraction: float = WARMUP_FRACTION.default,
) -> str:
    """Return code for `recipe` with `warmup_fraction` × `steps` of warmup, or raise InputError."""
    step_count = int(RECIPE_STEP_COUNT.validate(steps))
    warmup = round(step_count * WARMUP_FRACTION.validate(warmup_fraction))
    options = {name: value for name, value in recipe.items() if name != "method"}
    options |= {"allowance": step_count, "warmup": min(max(warmup, 1), step_count // 2)}
    return format_pytorch_code(recipe["method"], options)
