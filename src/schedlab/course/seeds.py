"""Find data seeds whose results match the lesson, and assign one to each student ID."""

import zlib
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from schedlab.analysis.ranking import rank_early_losses, rank_final_losses
from schedlab.history.student_id import normalise_id
from schedlab.models.registry import generate
from schedlab.optim.schedules import DEFAULT_SCHEDULES
from schedlab.training.run import Run
from schedlab.training.settings import Settings
from schedlab.validation import SEED, InputError

PER_STUDENT = "per-student"
SEEDS_PER_STUDENT = 256


def find_lesson_violation(seed: int, **settings: Any) -> str | None:
    """Return the lesson's first claim that fails for `seed` and `settings`, or None."""
    dataset = generate(seed)
    constant = Run(Settings("constant", **settings), dataset).finish()
    previous, last = constant.checks[-2:]
    if last.dev_loss < 1.2 * constant.best.dev_loss or last.train_loss >= previous.train_loss:
        return "the constant run does not end 20% above its best check"
    runs = [constant]
    runs += [Run(Settings(name, **settings), dataset).finish() for name in DEFAULT_SCHEDULES[1:]]
    final_losses = [run.checks[-1].dev_loss for run in runs]
    if max(final_losses) < 1.1 * min(final_losses):
        return "the final development losses differ by less than 10%"
    if set(rank_early_losses(runs).leaders) & set(rank_final_losses(runs).leaders):
        return "an early leader still leads at the end"
    return None


def iter_lesson_seeds(start: int) -> Iterator[int]:
    """Yield the seeds that match the lesson, from `start` upward, wrapping around to 0."""
    seed_count = int(SEED.high) + 1
    candidates = ((start + offset) % seed_count for offset in range(seed_count))
    return (seed for seed in candidates if find_lesson_violation(seed) is None)


def get_student_seed_range(student_id: str) -> range:
    """Return the range of seeds reserved for `student_id`."""
    checksum = zlib.crc32(normalise_id(student_id).encode(errors="replace"))
    first = checksum - checksum % SEEDS_PER_STUDENT
    return range(first, first + SEEDS_PER_STUDENT)


@lru_cache(maxsize=8)
def get_student_seed(student_id: str) -> int:
    """Return the first lesson seed reserved for `student_id`; raise InputError if it is blank."""
    if not student_id.strip():
        raise InputError("Enter your name or student ID first: your data are drawn from it.")
    return next(iter_lesson_seeds(get_student_seed_range(student_id).start))
