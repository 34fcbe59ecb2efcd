"""Generated datasets: a noisy straight line, and two spirals."""

import math
from collections.abc import Callable
from functools import lru_cache
from random import Random
from typing import NamedTuple

from schedlab.validation import NOISE, SEED

from .dataset import Dataset, Split

TRAIN_X = tuple(-1 + (i + 0.25) / 8 for i in range(16))
DEV_X = tuple(-1 + (i + 0.75) / 8 for i in range(16))
SEALED_X = tuple(-1 + (i + 0.5) / 32 for i in range(64))
SPIRAL_ROW_COUNTS = {"train": 256, "dev": 256, "sealed": 1024}


def evaluate_true_line(x: float) -> float:
    """Return the noise-free target at `x`."""
    return 0.7 * x - 0.25


def _sample_line(split_name: str, random: Random, noise: float) -> Split:
    inputs = {"train": TRAIN_X, "dev": DEV_X, "sealed": SEALED_X}[split_name]
    targets = tuple(evaluate_true_line(x) + random.uniform(-noise, noise) for x in inputs)
    return Split(inputs, targets)


def _sample_spirals(split_name: str, random: Random, noise: float) -> Split:
    """Even rows lie on one arm and have target -1; odd rows lie on the other and have +1."""
    points = []
    for i in range(SPIRAL_ROW_COUNTS[split_name]):
        radius = math.sqrt(random.uniform(0.02, 1))
        angle = 2.5 * math.pi * radius + math.pi * (i % 2)
        x1 = 2 * radius * math.cos(angle) + random.uniform(-noise, noise)
        points.append((x1, 2 * radius * math.sin(angle) + random.uniform(-noise, noise)))
    return Split(tuple(points), tuple(2.0 * (i % 2) - 1 for i in range(len(points))))


class DataGenerator(NamedTuple):
    sample_split: Callable[[str, Random, float], Split]
    default_noise: float


GENERATORS = {
    "generated": DataGenerator(_sample_line, NOISE.default),
    "spirals": DataGenerator(_sample_spirals, 0.2),
}


@lru_cache(maxsize=32)
def generate_dataset(kind: str, seed: int, noise: float) -> Dataset:
    """Return the dataset that the generator named `kind` samples with `seed` and `noise`."""
    sample_split = GENERATORS[kind].sample_split
    return Dataset(
        sample_split("train", Random(2 * seed), noise),
        sample_split("dev", Random(2 * seed + 1), noise),
        source={"kind": kind, "seed": seed, "noise": noise},
    )


def generate_sealed_split(dataset: Dataset) -> Split | None:
    """Return the held-out test split of `dataset`, or None if it was not generated."""
    source = dataset.source
    if source.get("kind") not in GENERATORS:
        return None
    random = Random(2 * (int(SEED.high) + 1) + int(source["seed"]))  # above every other split's
    return GENERATORS[source["kind"]].sample_split("sealed", random, source["noise"])
