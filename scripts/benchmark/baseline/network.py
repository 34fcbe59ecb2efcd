"""The network's first figure as a numpy user would write it. The benchmark checks its answer."""

import json
import math
from random import Random
from typing import Any

import numpy as np

SEED, ROWS, BATCH = 18, 256, 32


def spirals(seed: int) -> tuple[Any, Any]:
    random, points = Random(seed), []
    for i in range(ROWS):
        r = math.sqrt(random.uniform(0.02, 1))
        angle = 2.5 * math.pi * r + math.pi * (i % 2)
        points.append([2 * r * f(angle) + random.uniform(-0.2, 0.2) for f in (math.cos, math.sin)])
    return np.array(points), 2.0 * (np.arange(ROWS)[:, None] % 2) - 1


def start() -> list[Any]:
    random, weights = Random(2**34 + SEED), []
    for inputs, units in ((2, 16), (16, 16), (16, 1)):
        drawn = [random.uniform(-1, 1) * math.sqrt(6 / inputs) for _ in range(inputs * units)]
        biases = [random.uniform(-0.5, 0.5) if inputs == 2 else 0.0 for _ in range(units)]
        weights += [np.reshape(drawn, (inputs, units)), np.array(biases)]
    return weights


def forward(w: list[Any], x: Any) -> tuple[Any, Any, Any]:
    first = np.maximum(x @ w[0] + w[1], 0)
    second = np.maximum(first @ w[2] + w[3], 0)
    return first, second, second @ w[4] + w[5]


def gradient(w: list[Any], x: Any, y: Any) -> list[Any]:
    first, second, output = forward(w, x)
    d3 = 2 / len(y) * (output - y)
    d2 = d3 @ w[4].T * (second > 0)
    d1 = d2 @ w[2].T * (first > 0)
    return [x.T @ d1, d1.sum(0), first.T @ d2, d2.sum(0), second.T @ d3, d3.sum(0)]


def dev_losses() -> str:
    (x, y), dev, t = spirals(2 * SEED), spirals(2 * SEED + 1), np.arange(1000)
    epochs = (Random(epoch << 40 | SEED) for epoch in range(1, 126))
    order = np.argsort([[random.random() for _ in x] for random in epochs]).reshape(-1, BATCH)
    cosine, late_cosine = (0.1 + 0.45 * (1 + np.cos(np.pi * p)) for p in (t / 999, (t - 99) / 900))
    warmup = np.where(t < 100, (t + 1) / 100, late_cosine)
    curves = []
    for shares in (np.ones(1000), np.where(t < 500, 1, 0.1), cosine, warmup):
        w, checks = start(), []
        for update, (share, rows) in enumerate(zip(shares, order), start=1):
            w = [
                each - 0.2 * share * slope for each, slope in zip(w, gradient(w, x[rows], y[rows]))
            ]
            if update % 25 == 0:
                checks.append([np.mean((forward(w, a)[2] - b) ** 2) for a, b in ((x, y), dev)])
        curves.append([float(dev_loss) for _, dev_loss in checks])
    return json.dumps(curves)
