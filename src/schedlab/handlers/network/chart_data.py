"""Chart data that the Network chapter and the challenge share."""

import math
from typing import TypedDict

from schedlab.analysis.decision_surface import GRID_EXTENT, GRID_SIZE
from schedlab.data.dataset import Split


class SpiralData(TypedDict):
    """The training rows (`a`, `b`), and a decision surface's grid: `size`² cells in ±`extent`."""

    a: list[float]
    b: list[float]
    targets: list[float]
    extent: float
    size: int


class PeakSweep(TypedDict):
    """The final development loss at each peak. None marks a run that diverged."""

    id: str
    label: str
    peaks: list[float]
    losses: list[float | None]
    best_peak: float


def round_for_chart(value: float) -> float:
    """Return `value` to four significant digits."""
    return float(f"{value:.4g}")


def to_chart_value(value: float) -> float | None:
    """Return `value` to four significant digits, or None if it is not finite."""
    return round_for_chart(value) if math.isfinite(value) else None


def get_spiral_data(split: Split) -> SpiralData:
    """Return the rows of `split`, with inputs rounded for drawing."""
    a, b = ([round(point[axis], 3) for point in split.x] for axis in (0, 1))
    return {"a": a, "b": b, "targets": list(split.y), "extent": GRID_EXTENT, "size": GRID_SIZE}


def make_peak_sweep(id: str, label: str, peaks: list[float], losses: list[float]) -> PeakSweep:
    """Return the series `id`, named `label`, of `losses` against `peaks`."""
    rounded, (_, best_peak) = list(map(to_chart_value, losses)), min(zip(losses, peaks))
    return PeakSweep(id=id, label=label, peaks=peaks, losses=rounded, best_peak=best_peak)
