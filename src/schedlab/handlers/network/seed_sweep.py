"""Repeat a figure on many seeds, and count the seeds on which each of its claims holds."""

import math
from collections import Counter
from collections.abc import Generator
from statistics import median
from typing import TypedDict

from schedlab.analysis.diagnostics import sharpness
from schedlab.course.figures.outcomes import CLAIMS, EVALUATORS
from schedlab.course.figures.runs import FigureRuns, get_final_loss, prepare_runs
from schedlab.course.figures.specs import FIGURES, SWEEP_SEEDS, FigureSpec
from schedlab.formatting.summaries import format_count
from schedlab.handlers.dispatch import PartialResult
from schedlab.history.budget import measure_usage, sum_usage, to_unrecorded_usage
from schedlab.models.registry import generate
from schedlab.training.progress import (
    MAX_GROUP_SIZE,
    ProgressGenerator,
    scale_progress,
    train_in_chunks,
)
from schedlab.training.run import set_check_interval

from .chart_data import to_chart_value

METRIC_TITLES = {
    "peak-sweep": "Best peak rate",
    "sharpness": "Final sharpness divided by the limit",
}


class SeedDistribution(TypedDict):
    """One series' value on each seed: None if its run diverged, or if it had no run."""

    id: str
    label: str
    values: list[float | None]
    median: float | None


class SeedSweep(TypedDict):
    """A partial result holds fewer `seeds` than `seed_count`.

    The page passes `cost` to `record_usage` afterwards, so that other requests need not wait.
    """

    seeds: list[int]
    seed_count: int
    metric_title: str
    distributions: list[SeedDistribution]
    findings: list[str]
    cost: dict[str, float]


def run_seed_sweep(
    id: str, params: dict[str, float]
) -> Generator[float | PartialResult[SeedSweep], None, SeedSweep]:
    """Train figure `id` on each seed with the controls at `params`, and return the distributions.

    Raise InputError if a control is out of range.
    """
    spec, seed_count = FIGURES[id], len(SWEEP_SEEDS)
    claims, claim_counts, usage = CLAIMS.get(id, {}), Counter[str](), sum_usage([])
    values: dict[str, list[float]] = {run_id: [] for run_id in spec.labels}
    # Enough seeds to fill one vectorised group, and few enough to keep memory small.
    batch_size = max(1, MAX_GROUP_SIZE // len(spec.runs))
    for start in range(0, seed_count, batch_size):
        end = min(start + batch_size, seed_count)
        training = _train_seeds(spec, SWEEP_SEEDS[start:end], params)
        for result in (yield from scale_progress(training, start / seed_count, end / seed_count)):
            answer = EVALUATORS[spec.view](spec, result).answers[:1]
            for text, claim in claims.items():
                claim_counts[text] += claim(result) if callable(claim) else [claim] == answer
            for run_id in values:
                values[run_id].append(_measure_series(spec, result, run_id))
            usage = sum_usage([usage, measure_usage([*result.range_runs, *result.runs])])
            yield end / seed_count
        total = format_count(end, "seed")
        sweep: SeedSweep = {
            "seeds": list(SWEEP_SEEDS[:end]),
            "seed_count": seed_count,
            "metric_title": METRIC_TITLES.get(spec.view, "Final development loss"),
            "distributions": [
                {
                    "id": run_id,
                    "label": label,
                    "values": list(map(to_chart_value, values[run_id])),
                    "median": to_chart_value(median(values[run_id])),
                }
                for run_id, label in spec.labels.items()
            ],
            "findings": [f"True for {claim_counts[text]} of {total}: {text}" for text in claims],
            "cost": dict(to_unrecorded_usage(usage)),
        }
        yield PartialResult(end / seed_count, sweep)
    return sweep


def _train_seeds(
    spec: FigureSpec, seeds: range, params: dict[str, float]
) -> ProgressGenerator[list[FigureRuns]]:
    datasets = []
    for seed in seeds:
        datasets.append(generate(seed, model="network"))
        yield 0.0
    results = yield from prepare_runs(spec, datasets, params)
    runs = [run for result in results for run in result.runs]
    if spec.view == "peak-sweep":  # its outcome reads only the last check
        runs = [set_check_interval(run.settings.allowance, run) for run in runs]
    yield from scale_progress(train_in_chunks(runs), spec.setup_progress, 1)
    return results


def _measure_series(spec: FigureSpec, result: FigureRuns, run_id: str) -> float:
    """Return the metric that the question of `spec` is about, for series `run_id`."""
    if not result.get_series(run_id):
        return math.inf
    run = result.find_best_run(run_id)
    if spec.view == "peak-sweep":
        return run.settings.peak
    if spec.view == "sharpness" and run.stop_reason != "diverged":
        return sharpness(run) * run.settings.peak / 2
    return get_final_loss(run)
