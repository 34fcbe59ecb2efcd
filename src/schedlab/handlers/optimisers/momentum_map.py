"""The convergence speed of momentum at each rate and β."""

import math
from typing import TypedDict

from schedlab.handlers.line_search.surfaces import SURFACES, compute_curvatures
from schedlab.optim.optimisers import OPTIMISERS
from schedlab.optim.update import OptimiserConfig, apply_gradient
from schedlab.optim.vectors import Vector
from schedlab.training.progress import ProgressGenerator

MOMENTUM_OPTIMISERS = ("momentum", "nesterov")
BETAS = [k / 50 for k in range(50)]
RATE_COUNT = 60
RATE_RANGE = (0.01, 2.5)  # as multiples of SGD's stability limit
DISTANCE_RATIO = 100


class MapPoint(TypedDict):
    rate: float
    beta: float
    updates: float


class MomentumMap(TypedDict):
    """`updates[row][column]` is for `betas[row]` and `rates[column]`, which rise geometrically.

    It is the asymptotic number of updates that divide the distance to the minimum by
    `distance_ratio`, or None if they diverge. `limits` has the highest stable rate for each β.
    """

    rates: list[float]
    betas: list[float]
    updates: list[list[float | None]]
    distance_ratio: int
    limits: list[float]
    best: MapPoint
    findings: list[str]


def _compute_spectral_radius(config: OptimiserConfig, rate: float, curvature: float) -> float:
    """Return the asymptotic factor by which an update scales the distance along one direction."""
    # The update is linear in the weight w and the velocity v, so two basis vectors give its matrix.
    ww, (vw,) = apply_gradient(config, 1.0, curvature, (0.0,), rate, 1)
    wv, (vv,) = apply_gradient(config, 0.0, 0.0, (1.0,), rate, 1)
    half_trace, determinant = float(ww + vv) / 2, float(ww * vv - wv * vw)
    discriminant = half_trace * half_trace - determinant
    if discriminant < 0:
        return math.sqrt(determinant)
    return abs(half_trace) + math.sqrt(discriminant)


def _count_updates(config: OptimiserConfig, rate: float, curvatures: Vector) -> float | None:
    radius = max(_compute_spectral_radius(config, rate, curvature) for curvature in curvatures)
    return round(math.log(DISTANCE_RATIO) / -math.log(radius), 1) if radius < 1 else None


def get_momentum_map(surface: str, optimiser: str = "momentum") -> ProgressGenerator[MomentumMap]:
    """Return the map of `optimiser`, one of MOMENTUM_OPTIMISERS, on `surface`."""
    spec = OPTIMISERS[optimiser]
    _, steepest = curvatures = compute_curvatures(surface)
    assert spec.stability_bound
    low, high = (2 / steepest * multiple for multiple in RATE_RANGE)
    exponents = (k / (RATE_COUNT - 1) for k in range(RATE_COUNT))
    rates = [float(f"{low * (high / low) ** exponent:.3g}") for exponent in exponents]
    rows: list[list[float | None]] = []
    for beta in BETAS:
        config = OptimiserConfig(spec, beta, 0, 0)
        rows.append([_count_updates(config, rate, curvatures) for rate in rates])
        yield len(rows) / len(BETAS)
    updates, beta, rate = min(
        (count, beta, rate)
        for beta, row in zip(BETAS, rows)
        for rate, count in zip(rates, row)
        if count is not None
    )
    limits = [spec.stability_bound(beta) / steepest for beta in BETAS]
    findings = [
        f"The fastest point on the map is rate {rate:g} with β {beta:g}: about {updates:,.0f} "
        f"updates to get {DISTANCE_RATIO} times closer to the minimum. With β 0, which is SGD, "
        f"the best rate needs about {min(filter(None, rows[0])):,.0f}.",
        f"The highest curvature λ is {steepest:.4g}. The limit on the rate is {limits[0]:.3g} at "
        f"β 0, and {limits[-1]:.3g} at β {BETAS[-1]:g}.",
    ]
    if not hasattr(SURFACES[surface].objective, "curvature"):
        findings.append("Here the curvature varies, so the map holds only near the minimum.")
    return {
        "rates": rates,
        "betas": BETAS,
        "updates": rows,
        "distance_ratio": DISTANCE_RATIO,
        "limits": limits,
        "best": {"rate": rate, "beta": beta, "updates": updates},
        "findings": findings,
    }
