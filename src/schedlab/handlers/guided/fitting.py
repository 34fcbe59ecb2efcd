"""The data, the true line and the fitted curve."""

from typing import TypedDict

from schedlab.data.synthetic import evaluate_true_line
from schedlab.handlers.inputs import DatasetInput, load_dataset
from schedlab.handlers.summary import DatasetSummary, summarise_dataset
from schedlab.models.linear import ZERO_WEIGHTS, predict

CURVE_SEGMENTS = 120


class Points(TypedDict):
    x: list[float]
    y: list[float]


class FitData(TypedDict):
    """x is scaled, as the model receives it. y is in the units of the data."""

    data: DatasetSummary
    train: Points
    dev: Points
    fitted: Points
    truth: Points | None
    x_range: tuple[float, float]
    y_range: tuple[float, float]


def get_fit(data: DatasetInput, weights: list[float] | None) -> FitData:
    """Return the points of `data` and the curve of `weights`, which are zero if None."""
    _, dataset = load_dataset(data)
    offset = dataset.source.get("y_offset", 0.0)
    train, dev = (
        Points(x=list(split.x), y=[y + offset for y in split.y])
        for split in (dataset.train, dataset.dev)
    )
    targets = dataset.train.y + dataset.dev.y
    margin = 0.15 * (max(targets) - min(targets)) or 1.0
    low, high = min(-1.0, *dataset.dev.x), max(1.0, *dataset.dev.x)
    xs = [low + (high - low) * step / CURVE_SEGMENTS for step in range(CURVE_SEGMENTS + 1)]
    is_generated = dataset.source.get("kind") == "generated"
    return {
        "data": summarise_dataset(dataset),
        "train": train,
        "dev": dev,
        "fitted": {"x": xs, "y": [predict(weights or ZERO_WEIGHTS, x) + offset for x in xs]},
        "truth": {"x": xs, "y": list(map(evaluate_true_line, xs))} if is_generated else None,
        "x_range": (low, high),
        "y_range": (min(targets) + offset - margin, max(targets) + offset + margin),
    }
