"""Sweeps of each schedule over peak rates or over seeds, reduced to the runs' outcomes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from schedlab.data.batching import BatchSampler
from schedlab.data.dataset import Dataset
from schedlab.models.linear_vectorised import VectorisedLinearLoss
from schedlab.models.registry import generate, resolve_dataset
from schedlab.optim.early_stopping import has_improved, is_patience_exhausted
from schedlab.optim.schedules import DEFAULT_SCHEDULES, SCHEDULES
from schedlab.training.run import Run, finish_runs
from schedlab.training.settings import Settings, create_settings
from schedlab.training.vectorised import Array, VectorisedTrainer, split_into_stacks
from schedlab.validation import GUIDED_PEAK, PEAK, SEED, InputError, quote_value, validate_sequence

from .diagnostics import compute_stability_limit
from .ranking import Ranking, rank_losses

LINEAR_PEAK_COUNT = 256
NETWORK_PEAK_COUNT = 32
PERTURBATIONS = (1 + 2**-51, 1 - 2**-51)
ROUNDING_THRESHOLD = 1e-4  # a relative change in the final loss


class _SweepCase(NamedTuple):
    peak: float
    dataset: Dataset
    start_seed: int
    batch_seed: int


class Outcomes(NamedTuple):
    """`final` and `best` are development losses. Every array is indexed [method, case]."""

    final: Array
    best: Array
    updates: NDArray[np.int64]
    unstable: NDArray[np.bool_]
    cost: dict[str, float]


def _create_templates(methods: object, options: Mapping[str, Any]) -> list[Settings]:
    """Return settings with `options` and peak 1 for each of `methods`, or for a single name.

    Raise InputError unless they are one or more schedules.
    """
    names = (
        [methods] if isinstance(methods, str) else validate_sequence("methods", methods, "names")
    )
    templates = [create_settings(name, {**options, "peak": 1.0}) for name in names]
    if not names or not set(names) <= set(SCHEDULES):
        raise InputError(
            f"methods must be one or more of {', '.join(SCHEDULES)}, not {quote_value(methods)}."
        )
    return templates


def _run_sweep(templates: Sequence[Settings], cases: Sequence[_SweepCase]) -> Outcomes:
    """Return the outcome of each of `templates` on each of `cases`."""
    model, dataset = templates[0].configured_model, cases[0].dataset
    sampler = Run(templates[0], dataset).sampler  # also validates the data against the model
    train = _train_linear_arrays if model.is_quadratic else _train_runs
    with np.errstate(all="ignore"):
        final, best, updates, unstable = train(templates, cases)
    check_count = int((1 + np.ceil(updates / model.check_interval)).sum())
    cost: dict[str, float] = {
        "runs": updates.size,
        "fitting_visits": sum(map(sampler.count_visits, updates.ravel().tolist())),
        "dev_evaluations": check_count * len(dataset.dev.y),
    }
    return Outcomes(final, best, updates, unstable, cost)


def _train_runs(templates: Sequence[Settings], cases: Sequence[_SweepCase]) -> list[NDArray[Any]]:
    runs = (  # lazy, so that only one stack's checks are in memory
        Run(replace(template, peak=peak, start_seed=start_seed, batch_seed=batch_seed), dataset)
        for peak, dataset, start_seed, batch_seed in cases
        for template in templates
    )
    rows = []
    for stack in split_into_stacks(runs, templates[0].configured_model):
        finish_runs(stack)
        rows += [(r.checks[-1].dev_loss, r.best.dev_loss, r.updates, r.unstable) for r in stack]
    return [np.array(column).reshape(len(cases), len(templates)).T for column in zip(*rows)]


def _train_linear_arrays(
    templates: Sequence[Settings], cases: Sequence[_SweepCase]
) -> list[NDArray[Any]]:
    """As `_train_runs`, without a Run object, which would cost more than the linear training."""
    settings, dataset, shape = templates[0], cases[0].dataset, (len(templates), len(cases))
    model, config = settings.configured_model, settings.optimiser_config
    is_shared = all(case.dataset is dataset for case in cases)
    datasets = [dataset] if is_shared else [case.dataset for case in cases]
    train = VectorisedLinearLoss([each.train for each in datasets])
    dev = VectorisedLinearLoss([each.dev for each in datasets])
    samplers = [BatchSampler(train.row_count, settings.batch_size, c.batch_seed) for c in cases]
    weights = np.zeros((*shape, model.parameter_count))
    groups, states = [(config, slice(None))], [config.init_state(weights)]
    trainer = VectorisedTrainer(model, train, samplers, weights, groups, states)
    factors = np.column_stack([np.array(each.planned_rates) for each in templates])[..., None]
    peaks, is_active = np.array([case.peak for case in cases]), np.ones(shape, dtype=np.bool_)
    loss = lowest_loss = best_loss = dev.value(weights)
    bad_check_count, updates = np.zeros((2, *shape), dtype=np.int64)
    for t in range(0, settings.allowance, model.check_interval):
        # A stopped run has rate 0, so checking it again changes nothing.
        rates = factors[t : t + model.check_interval] * peaks * is_active
        counts = trainer.advance(t, rates)
        updates += counts * is_active
        loss = dev.value(trainer.weights)
        lowest_loss = np.minimum(lowest_loss, loss)
        is_better = has_improved(best_loss, loss, dataset.tolerance)
        best_loss = np.where(is_better, loss, best_loss)
        bad_check_count = np.where(is_better, 0, bad_check_count + 1)
        is_active &= counts == len(rates)
        is_active &= np.logical_not(is_patience_exhausted(bad_check_count, settings.patience))
        if not is_active.any():
            break
    return [loss, lowest_loss, updates, train.value(trainer.weights) > train.value(weights)]


class RateMap(NamedTuple):
    """`outcomes` and `rounding_decides` are indexed [method, peak]."""

    methods: Sequence[str]
    peaks: Array
    limit: float | None
    outcomes: Outcomes
    rounding_decides: NDArray[np.bool_]


def rate_map(
    peaks: Sequence[float] | None = None,
    *,
    methods: Sequence[str] = DEFAULT_SCHEDULES,
    data: Dataset | None = None,
    **options: Any,
) -> RateMap:
    """Return the outcome of each of `methods` at each of `peaks`; raise InputError if invalid.

    `data` and `options` are those of `run`. Peaks that may be unstable are trained again with their
    last bits perturbed; `rounding_decides` where that changes the final loss in its fourth digit.
    """
    if "peak" in options:
        peak = quote_value(options["peak"])
        raise InputError(f"rate_map() does not accept peak={peak}; pass peaks=[…].")
    data = resolve_dataset(data, options)
    templates = _create_templates(methods, options)
    settings, is_quadratic = templates[0], templates[0].configured_model.is_quadratic
    if peaks is None:
        count = LINEAR_PEAK_COUNT if is_quadratic else NETWORK_PEAK_COUNT
        spaced = np.geomspace(GUIDED_PEAK.low, GUIDED_PEAK.high, count)
        peaks = [float(f"{peak:.3g}") for peak in spaced]  # three digits, so a user can type one
    grid = np.array([PEAK.validate(peak) for peak in validate_sequence("peaks", peaks, "rates")])
    if not grid.size:
        raise InputError("peaks must have at least one rate.")

    def train_at(peaks: Array) -> Outcomes:
        seeds = settings.start_seed, settings.batch_seed
        return _run_sweep(templates, [_SweepCase(peak, data, *seeds) for peak in peaks.tolist()])

    outcomes, limit = train_at(grid), compute_stability_limit(Run(settings, data))
    rounding_decides = np.zeros(outcomes.final.shape, dtype=np.bool_)
    is_limit_exact = is_quadratic and not (settings.batch_size or settings.clip)
    if (risky := grid > (limit if is_limit_exact and limit else 0)).any():
        perturbed = train_at(np.minimum(np.outer(PERTURBATIONS, grid[risky]).ravel(), PEAK.high))
        final = outcomes.final[:, None, risky]
        change = np.abs(perturbed.final.reshape(len(templates), len(PERTURBATIONS), -1) - final)
        rounding_decides[:, risky] = (change > ROUNDING_THRESHOLD * final).any(axis=1)
    return RateMap([each.method for each in templates], grid, limit, outcomes, rounding_decides)


class SeedSweep(NamedTuple):
    """`outcomes` are indexed [method, seed]; `rankings` rank each seed's final losses."""

    methods: Sequence[str]
    seeds: list[int]
    outcomes: Outcomes
    rankings: list[Ranking]

    @property
    def wins(self) -> Counter[str]:
        """How often each method had the lowest final loss. A tie counts for each."""
        return Counter(name for ranking in self.rankings for name in ranking.leaders)

    @property
    def clear_wins(self) -> Counter[str]:
        """How often each method won without a tie or a near tie."""
        return Counter(each.leaders[0] for each in self.rankings if len(each.contenders) == 1)


def many_draws(
    seeds: Iterable[int] = range(200),
    *,
    methods: Sequence[str] = DEFAULT_SCHEDULES,
    peak: float = PEAK.default,
    noise: float | None = None,
    **options: Any,
) -> SeedSweep:
    """Return the outcome of each of `methods` on each of `seeds`; raise InputError if invalid.

    `peak`, `noise` and `options` are those of `run`. Each seed is the data seed, and also
    `start_seed` and `batch_seed` unless `options` fix them.
    """
    seeds = validate_sequence("seeds", seeds, "data seeds, such as range(10)")
    seeds = [int(SEED.validate(seed)) for seed in seeds]
    if not seeds:
        raise InputError("seeds must have at least one seed.")
    templates, peak = _create_templates(methods, options), PEAK.validate(peak)
    settings, methods = templates[0], [template.method for template in templates]
    cases = [
        _SweepCase(
            peak,
            generate(seed, noise, model=settings.model),
            settings.start_seed if "start_seed" in options else seed,
            settings.batch_seed if "batch_seed" in options else seed,
        )
        for seed in seeds
    ]
    outcomes, rankings = _run_sweep(templates, cases), []
    for losses, flags in zip(outcomes.final.T.tolist(), outcomes.unstable.T.tolist()):
        stable = {
            name: loss for name, loss, unstable in zip(methods, losses, flags) if not unstable
        }
        rankings.append(rank_losses(stable, cases[0].dataset.tolerance))
    return SeedSweep(methods, seeds, outcomes, rankings)
