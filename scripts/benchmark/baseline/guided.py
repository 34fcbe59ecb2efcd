"""The default comparison as a numpy user would write it. The benchmark checks its answer."""

import json
from random import Random
from typing import Any

import numpy as np


def split(offset: float, seed: int) -> tuple[Any, Any]:
    x, random = -1 + (np.arange(16) + offset) / 8, Random(seed)
    waves = [wave(k * np.pi * x) for k in (1, 2, 3) for wave in (np.sin, np.cos)]
    noise = np.array([random.uniform(-0.3, 0.3) for _ in x])
    return np.column_stack([np.ones(16), x, *waves]), 0.7 * x - 0.25 + noise


def dev_losses() -> str:
    (rows, y), (dev_rows, dev_y), t = split(0.25, 36), split(0.75, 37), np.arange(200)
    cosine, late_cosine = (0.1 + 0.45 * (1 + np.cos(np.pi * p)) for p in (t / 199, (t - 9) / 190))
    warmup = np.where(t < 10, (t + 1) / 10, late_cosine)
    curves = []
    for shares in (np.ones(200), np.where(t < 100, 1, 0.1), cosine, warmup):
        w, checks = np.zeros(8), []
        for update, share in enumerate(shares, start=1):
            w = w - 0.2 * share * (2 / 16) * rows.T @ (rows @ w - y)
            if update % 5 == 0:
                checks.append((np.mean((rows @ w - y) ** 2), np.mean((dev_rows @ w - dev_y) ** 2)))
        curves.append([float(dev_loss) for _, dev_loss in checks])
    return json.dumps(curves)
