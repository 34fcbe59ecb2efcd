"""Learning-rate schedules. Each returns rate/peak at the zero-based update `t`, as LambdaLR's do.

In the formulas, H, W and f are the `config`'s allowance, warmup length and floor.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple


class ScheduleConfig(NamedTuple):
    allowance: int
    warmup: int
    floor: float


LRFactor = Callable[[int, ScheduleConfig], float]


class Schedule(NamedTuple):
    label: str
    lr_factor: LRFactor
    options: tuple[str, ...]


SCHEDULES: dict[str, Schedule] = {}
DEFAULT_SCHEDULES = ("constant", "step", "cosine", "warmup-cosine")

ONE_CYCLE_INITIAL_FACTOR = 1 / 25
ONE_CYCLE_WARMUP_FRACTION = 0.3


def register_schedule(name: str, label: str, *options: str) -> Callable[[LRFactor], LRFactor]:
    """Return a decorator that registers a schedule's `name`, `label` and the `options` it reads."""

    def register(lr_factor: LRFactor) -> LRFactor:
        SCHEDULES[name] = Schedule(label, lr_factor, options)
        return lr_factor

    return register


@lru_cache(maxsize=16)  # sweeps, sliders and grading repeat one config at many peaks
def tabulate_factors(lr_factor: LRFactor, config: ScheduleConfig) -> tuple[float, ...]:
    """Return `lr_factor` at every update that `config` allows."""
    return tuple([lr_factor(t, config) for t in range(config.allowance)])


def anneal_cosine(progress: float, end: float) -> float:
    """Return end + (1 - end)(1 + cos(π progress))/2: 1 at `progress` 0, and `end` at 1."""
    return end + (1 - end) * (1 + math.cos(math.pi * progress)) / 2


@register_schedule("constant", "Constant")
def constant(t: int, config: ScheduleConfig) -> float:
    """Return 1, for any `t` and `config`."""
    return 1.0


@register_schedule("step", "Step", "floor")
def step(t: int, config: ScheduleConfig) -> float:
    """Return 1 while `t` < H/2, then the floor f of `config`."""
    return 1.0 if t < config.allowance / 2 else config.floor


@register_schedule("cosine", "Cosine", "floor")
def cosine(t: int, config: ScheduleConfig) -> float:
    """Return f + (1 - f)(1 + cos(π `t`/(H - 1)))/2, for the H and f of `config`."""
    return anneal_cosine(t / (config.allowance - 1), config.floor)


@register_schedule("warmup-cosine", "Warmup-cosine", "warmup", "floor")
def warmup_cosine(t: int, config: ScheduleConfig) -> float:
    """Return (`t` + 1)/W while t < W, then anneal((t + 1 - W)/(H - W), f), for `config`."""
    if t < config.warmup:
        return (t + 1) / config.warmup
    return anneal_cosine((t + 1 - config.warmup) / (config.allowance - config.warmup), config.floor)


@register_schedule("linear", "Linear", "floor")
def linear(t: int, config: ScheduleConfig) -> float:
    """Return f + (1 - f)(1 - `t`/(H - 1)), for the H and f of `config`."""
    return config.floor + (1 - config.floor) * (1 - t / (config.allowance - 1))


@register_schedule("exponential", "Exponential", "floor")
def exponential(t: int, config: ScheduleConfig) -> float:
    """Return f^(`t`/(H - 1)), for the H and f of `config`."""
    return math.pow(config.floor, t / (config.allowance - 1))


@register_schedule("one-cycle", "One-cycle", "floor")
def one_cycle(t: int, config: ScheduleConfig) -> float:
    """Return anneal(1 - `t`/T, 1/25) until T = 0.3H - 1, then anneal((t - T)/(H - 1 - T), f).

    H and f are those of `config`.
    """
    peak_update = ONE_CYCLE_WARMUP_FRACTION * config.allowance - 1
    if t <= peak_update:
        return anneal_cosine(1 - t / peak_update, ONE_CYCLE_INITIAL_FACTOR)
    return anneal_cosine((t - peak_update) / (config.allowance - 1 - peak_update), config.floor)


@register_schedule("cosine-restarts", "Cosine with restarts", "floor")
def cosine_restarts(t: int, config: ScheduleConfig) -> float:
    """Return anneal((`t` mod P)/P, f) with the period P = ⌈H/4⌉, for the H and f of `config`."""
    period = math.ceil(config.allowance / 4)
    return anneal_cosine(t % period / period, config.floor)


@register_schedule("warmup-stable-decay", "Warmup-stable-decay", "warmup", "floor")
def warmup_stable_decay(t: int, config: ScheduleConfig) -> float:
    """Return min((`t` + 1)/W, 1, f + (1 - f)(H - 1 - t)/⌊H/5⌋), for the H, W and f of `config`."""
    remaining = (config.allowance - 1 - t) / (config.allowance // 5)
    return min((t + 1) / config.warmup, 1.0, config.floor + (1 - config.floor) * remaining)
