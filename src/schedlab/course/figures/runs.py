"""Create the runs of a figure. One seed gives the data, the initial weights and the batches."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from schedlab.analysis.range_test import (
    HIGH_RATE,
    LOW_RATE,
    RANGE_TEST_UPDATES,
    RangeTestResult,
    create_geometric_rates,
    read_range_test,
)
from schedlab.data.dataset import Dataset
from schedlab.training.progress import ProgressGenerator, scale_progress, train_in_chunks
from schedlab.training.run import Run, set_check_interval
from schedlab.training.settings import CUSTOM_METHOD, Settings

from .specs import FigureSpec, RunConfig


class FigureRuns(NamedTuple):
    """A figure's runs on one dataset. `range_tests` are read from `range_runs`, by run id."""

    runs: list[Run]
    range_runs: list[Run]
    range_tests: dict[str, RangeTestResult]

    def get_series(self, id: str) -> list[Run]:
        """Return the full runs whose id is `id`."""
        return [run for run in self.runs if run.id == id]

    def find_best_run(self, id: str) -> Run:
        """Return the run of series `id` with the lowest final loss."""
        return min(self.get_series(id), key=get_final_loss)


def get_final_loss(run: Run) -> float:
    """Return the last development loss of `run`, or infinity if it diverged."""
    return math.inf if run.stop_reason == "diverged" else run.checks[-1].dev_loss


def create_run(config: RunConfig, dataset: Dataset, **overrides: Any) -> Run:
    """Return an untrained network run of `config` on `dataset`, with `overrides` applied."""
    seed = dataset.source.get("seed", 0)
    settings = {"method": config.method, "start_seed": seed, "batch_seed": seed, **config.settings}
    run = Run(Settings(model="network", **{**settings, **overrides}), dataset)
    run.id = config.id
    return run


def create_range_run(config: RunConfig, dataset: Dataset) -> Run:
    """Return the untrained range test of `config` on `dataset`."""
    rates = create_geometric_rates(LOW_RATE.default, HIGH_RATE.default, RANGE_TEST_UPDATES)
    overrides = {"method": CUSTOM_METHOD, "allowance": RANGE_TEST_UPDATES, "custom_rates": rates}
    return set_check_interval(1, create_run(config, dataset, **overrides))


def prepare_runs(
    spec: FigureSpec, datasets: Sequence[Dataset], params: Mapping[str, float]
) -> ProgressGenerator[list[FigureRuns]]:
    """Return the untrained runs of `spec` on each of `datasets`, after any range tests.

    `params` holds the controls' values. Raise InputError if one is out of range.
    """
    values = {
        name: field.validate(params.get(name, field.default))
        for name, field in spec.controls.items()
    }
    progress, results = spec.setup_progress, [FigureRuns([], [], {}) for _ in datasets]
    if spec.view == "range-test":
        for result, dataset in zip(results, datasets):
            result.range_runs.extend(create_range_run(config, dataset) for config in spec.runs)
            yield 0.0
        range_runs = [run for result in results for run in result.range_runs]
        yield from scale_progress(train_in_chunks(range_runs), 0, progress)
    for result, dataset in zip(results, datasets):
        result.range_tests.update({run.id: read_range_test(run) for run in result.range_runs})
        for config in spec.runs:
            test = result.range_tests.get(config.id)
            if not test or test.suggested:
                overrides = {**values, "peak": test.suggested} if test else values
                result.runs.append(create_run(config, dataset, **overrides))
                yield progress
    return results
