"""Sweeps of the four schedules: over peak rates, and over seeds of the noise."""

from typing import TypedDict

import numpy as np

from schedlab.analysis.sweeps import many_draws, rate_map
from schedlab.formatting.labels import format_setting
from schedlab.formatting.summaries import format_data_source, format_list
from schedlab.handlers.inputs import (
    BudgetResponse,
    DatasetInput,
    UsageContext,
    charge_budget,
    load_dataset,
)
from schedlab.handlers.summary import DatasetSummary, summarise_dataset
from schedlab.history.budget import to_unrecorded_usage
from schedlab.training.settings import METHOD_LABELS

QUANTILES = (0.1, 0.5, 0.9)


class RateMapCurve(TypedDict):
    method: str
    final: list[float]
    best: list[float]
    unstable: list[bool]
    rounding_sensitive: list[bool]


class RateMapResult(BudgetResponse):
    settings: str
    data: DatasetSummary
    peaks: list[float]
    limit: float | None
    rounding_bands: list[tuple[float, float]]
    curves: list[RateMapCurve]


class LossDistribution(TypedDict):
    method: str
    final: list[float]
    unstable: list[bool]
    wins: int
    clear_wins: int
    quantiles: tuple[float, float, float]


class NoiseSweep(BudgetResponse):
    settings: str
    seeds: list[int]
    distributions: list[LossDistribution]
    findings: list[str]


def _format_stopping(allowance: int, patience: int) -> str:
    return f"allowance {allowance}, {format_setting('patience', patience)}"


def get_rate_map(
    allowance: int, patience: int, data: DatasetInput, usage_context: UsageContext
) -> RateMapResult:
    """Return each schedule's losses on `data` at each peak, with `allowance` and `patience`.

    Charge `usage_context`. Raise InputError for a bad value.
    """
    _, dataset = load_dataset(data)
    sweep = rate_map(allowance=allowance, patience=patience, data=dataset)
    mask = np.concatenate([[False], sweep.rounding_decides.any(axis=0), [False]])
    starts, ends = np.flatnonzero(np.diff(mask)).reshape(-1, 2).T
    # A band extends halfway to the neighbouring peaks, so that a single peak has a width.
    half_step = (sweep.peaks[-1] / sweep.peaks[0]) ** (0.5 / (len(sweep.peaks) - 1))
    bands = np.column_stack([sweep.peaks[starts] / half_step, sweep.peaks[ends - 1] * half_step])
    source = format_data_source(dataset.source)
    return {
        "settings": f"{_format_stopping(allowance, patience)}, {source}",
        "data": summarise_dataset(dataset),
        "peaks": sweep.peaks.tolist(),
        "limit": sweep.limit,
        "rounding_bands": bands.tolist(),
        "curves": [
            {
                "method": method,
                "final": sweep.outcomes.final[index].tolist(),
                "best": sweep.outcomes.best[index].tolist(),
                "unstable": sweep.outcomes.unstable[index].tolist(),
                "rounding_sensitive": sweep.rounding_decides[index].tolist(),
            }
            for index, method in enumerate(sweep.methods)
        ],
        "budget": charge_budget(usage_context, to_unrecorded_usage(sweep.outcomes.cost)),
    }


def run_noise_sweep(
    peak: float, allowance: int, patience: int, usage_context: UsageContext
) -> NoiseSweep:
    """Return each schedule's final loss on each seed, with `peak`, `allowance` and `patience`.

    Charge `usage_context`. Raise InputError for a bad value.
    """
    sweep = many_draws(peak=peak, allowance=allowance, patience=patience)
    final, wins, clear_wins = sweep.outcomes.final, sweep.wins, sweep.clear_wins
    low, median, high = np.quantile(final, QUANTILES, axis=1)
    max_wins = max(wins.values(), default=0)
    winners = [METHOD_LABELS[method] for method in sweep.methods if wins[method] == max_wins]
    verb = "ends" if len(winners) == 1 else "each end"
    return {
        "settings": f"peak {peak:.15g}, {_format_stopping(allowance, patience)}",
        "seeds": sweep.seeds,
        "distributions": [
            {
                "method": method,
                "final": final[index].tolist(),
                "unstable": sweep.outcomes.unstable[index].tolist(),
                "wins": wins[method],
                "clear_wins": clear_wins[method],
                "quantiles": (low[index], median[index], high[index]),
            }
            for index, method in enumerate(sweep.methods)
        ],
        "findings": [
            f"{format_list(winners)} {verb} lowest in {max_wins} of {len(sweep.seeds)} draws."
            if max_wins
            else "Every plan blows up in every draw.",
            f"The schedules' medians lie within {np.ptp(median):.2g} of each other; the middle 80% "
            f"of one schedule's draws spans {np.median(high - low):.2g}.",
        ],
        "budget": charge_budget(usage_context, to_unrecorded_usage(sweep.outcomes.cost)),
    }
