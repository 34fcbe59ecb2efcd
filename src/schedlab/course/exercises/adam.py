"""Exercise: Adam's update for one weight."""

import math
from functools import partial
from random import Random

from schedlab.optim.optimisers import ADAM_BETA2, ADAM_EPSILON, OPTIMISERS
from schedlab.optim.update import OptimiserConfig, apply_gradient

from .base import Case, Exercise, MistakeTable, sample_decimals

BETA1 = 0.9
CONFIG = OptimiserConfig(OPTIMISERS["adam"], BETA1, 0, 0)

STARTER_CODE = f'''def adam_update(w, g, m, v, k, rate):
    """Update number k = 1, 2, ... of Adam, for one weight w with gradient g.

    m and v are the running averages of g and of g squared, before this update.
    Use beta1 = {BETA1}, beta2 = {ADAM_BETA2} and epsilon = {ADAM_EPSILON}.
    Return the new w, m and v.
    """
    return w, m, v
'''


def _sample_simple(random: Random) -> Case:
    w, g = float(random.randint(-2, 2)), random.choice([-2.0, -1.0, 1.0, 2.0, 10.0])
    return {"w": w, "g": g, "m": 0.0, "v": 0.0, "k": 1, "rate": random.choice([0.1, 0.5, 1.0])}


def _sample_general(random: Random) -> Case:
    w, g, m = sample_decimals(random, 3)
    exponent = random.choice([0, 0, 0, -6])  # only a tiny gradient reveals a misplaced epsilon
    return {
        "w": w,
        "g": float(f"{g}e{exponent}"),
        "m": float(f"{m}e{exponent}"),
        "v": float(f"{random.randint(1, 99)}e{2 * exponent - 3}"),
        "k": random.randint(2, 40),
        "rate": random.randint(1, 50) / 100,
    }


def _update(w: float, g: float, m: float, v: float, k: int, rate: float) -> list[float]:
    new_w, state = apply_gradient(CONFIG, w, g, (m, v), rate, k)
    return [new_w, *state]


def _update_with_bug(bug: str, w: float, k: int, rate: float, **case: float) -> list[float]:
    """Compute the correct moments, then apply them with the named `bug`."""
    _, m, v = _update(w=w, k=k, rate=rate, **case)
    power = {"k + 1": k + 1, "no power": 1}.get(bug, k)
    m_hat = m if bug in ("biased", "biased m") else m / (1 - BETA1**power)
    v_hat = v if bug in ("biased", "biased v") else v / (1 - ADAM_BETA2**power)
    denominators = {
        "no sqrt": v_hat + ADAM_EPSILON,
        "no epsilon": math.sqrt(v_hat),
        "epsilon in sqrt": math.sqrt(v_hat + ADAM_EPSILON),
        "sign": -(math.sqrt(v_hat) + ADAM_EPSILON),
    }
    new_w = w - rate * m_hat / denominators.get(bug, math.sqrt(v_hat) + ADAM_EPSILON)
    return [new_w, m_hat, v_hat] if bug == "debiased state" else [new_w, m, v]


BIAS_RULE = "Both averages start at zero, so the move uses m/(1 - beta1^k) and v/(1 - beta2^k)."
STEP_RULE = "The new w is w - rate × m/(√v + epsilon), using the corrected m and v."

MISTAKES: MistakeTable = {
    BIAS_RULE: {
        "neither average were corrected": partial(_update_with_bug, "biased"),
        "only v were corrected": partial(_update_with_bug, "biased m"),
        "only m were corrected": partial(_update_with_bug, "biased v"),
        "the corrections had no power k": partial(_update_with_bug, "no power"),
    },
    f"{BIAS_RULE} k already starts at 1.": {
        "the corrections used k + 1": partial(_update_with_bug, "k + 1"),
    },
    "The correction is only for this move. The next update needs the averages without it.": {
        "the corrected averages were returned": partial(_update_with_bug, "debiased state"),
    },
    STEP_RULE: {
        "the square root were left out": partial(_update_with_bug, "no sqrt"),
        "epsilon were inside the square root": partial(_update_with_bug, "epsilon in sqrt"),
        "the move were added to w": partial(_update_with_bug, "sign"),
    },
    f"{STEP_RULE} Epsilon matters when v is tiny.": {
        "epsilon were left out": partial(_update_with_bug, "no epsilon"),
    },
}

EXERCISE = Exercise(
    "Adam's update", STARTER_CODE, _sample_simple, _sample_general, _update, MISTAKES
)
