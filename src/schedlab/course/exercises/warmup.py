"""Exercise: the warmup-cosine schedule."""

import math
from collections.abc import Callable
from random import Random

from schedlab.optim.schedules import ScheduleConfig, anneal_cosine, warmup_cosine

from .base import Case, Exercise, MistakeTable, Solution

WARMUP, FLOOR = 10, 0.1

STARTER_CODE = '''import math

def warmup_cosine(t, allowance, peak):
    """The rate at zero-based update t.

    Ten warmup updates climb to the peak. Half a
    cosine then ends at a tenth of the peak.
    """
    return peak
'''


def _sample_case(random: Random, allowance: int, peak: float) -> Case:
    boundary_t = random.choice([0, WARMUP - 1, WARMUP, allowance - 1])
    warmup_t, decay_t = random.randrange(1, WARMUP - 1), random.randrange(WARMUP + 1, allowance - 1)
    t = random.choice([boundary_t, boundary_t, boundary_t, warmup_t, decay_t])
    return {"t": t, "allowance": allowance, "peak": peak}


def _sample_simple(random: Random) -> Case:
    return _sample_case(random, random.choice([14, 16, 20]), random.choice([0.2, 0.5]))


def _sample_general(random: Random) -> Case:
    return _sample_case(random, random.randint(30, 400), random.randint(10, 900) / 1000)


def _get_rate(t: int, allowance: int, peak: float, floor: float = FLOOR) -> float:
    return peak * warmup_cosine(t, ScheduleConfig(allowance, WARMUP, floor))


def _replace_warmup(divisor: int) -> Solution:
    return lambda t, allowance, peak: (
        peak * (t / divisor) if t < WARMUP else _get_rate(t, allowance, peak)
    )


def _replace_decay(
    get_factor: Callable[[float], float], start: int = WARMUP - 1, offset: int = WARMUP
) -> Solution:
    """Return a schedule that decays by `get_factor`((t - `start`) / (allowance - `offset`))."""

    def get_rate(t: int, allowance: int, peak: float) -> float:
        progress = (t - start) / (allowance - offset)
        return _get_rate(t, allowance, peak) if t < WARMUP else peak * get_factor(progress)

    return get_rate


def _replace_progress(start: int, offset: int) -> Solution:
    return _replace_decay(lambda p: anneal_cosine(p, FLOOR), start, offset)


WARMUP_RULE = "t starts at zero, so the warmup's share of the peak is (t + 1)/10."
PROGRESS_RULE = (
    "The decay leaves the peak at t = 9 and ends at t = allowance - 1, "
    "so its progress is (t - 9)/(allowance - 10)."
)

MISTAKES: MistakeTable = {
    WARMUP_RULE: {
        "the warmup's share were t/10": _replace_warmup(10),
        "the warmup's share were t/9": _replace_warmup(9),
    },
    f"{WARMUP_RULE} {PROGRESS_RULE}": {
        "the whole schedule ran one update late": lambda t, **case: _get_rate(t - 1, **case),
        "the whole schedule ran one update early": lambda t, **case: _get_rate(t + 1, **case),
    },
    PROGRESS_RULE: {
        "the decay's progress were (t - 10)/(allowance - 10)": _replace_progress(10, 10),
        "the decay's progress were (t - 10)/(allowance - 11)": _replace_progress(10, 11),
        "the decay's progress were (t - 9)/(allowance - 9)": _replace_progress(9, 9),
        "the decay's progress were t/allowance": _replace_progress(0, 0),
        "the decay's progress were t/(allowance - 1)": _replace_progress(0, 1),
    },
    "As progress p goes from 0 to 1, the share of the peak is 0.1 + 0.9 × (1 + cos πp)/2.": {
        "the decay were a straight line": _replace_decay(lambda p: 1 - (1 - FLOOR) * p),
        "the rate stayed at the peak after the warmup": _replace_decay(lambda p: 1),
        "the cosine ended at zero": _replace_decay(lambda p: anneal_cosine(p, 0)),
        "the cosine headed for zero and were cut off at a tenth of the peak": (
            _replace_decay(lambda p: max(FLOOR, anneal_cosine(p, 0)))
        ),
        "the cosine's angle were p, without π": (
            _replace_decay(lambda p: anneal_cosine(p / math.pi, FLOOR))
        ),
    },
    "It should end at 0.1 × peak.": {
        "the decay ended at a rate of 0.1, whatever the peak": (
            lambda t, allowance, peak: _get_rate(t, allowance, peak, FLOOR / peak)
        ),
    },
    "The rate is that share times the peak.": {
        "the peak were always 1": lambda t, allowance, peak: _get_rate(t, allowance, 1),
    },
}

EXERCISE = Exercise(
    "Warmup-cosine", STARTER_CODE, _sample_simple, _sample_general, _get_rate, MISTAKES
)
