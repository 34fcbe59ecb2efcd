"""Build a Dataset from a user's x and y: split the rows, scale x and centre y."""

import math
from collections.abc import Sequence
from random import Random
from typing import Any

from schedlab.optim.early_stopping import DEFAULT_TOLERANCE
from schedlab.validation import (
    SEED,
    InputError,
    NumberField,
    quote_value,
    validate_bool,
    validate_sequence,
    validate_type,
)

from .dataset import INPUT_FIELD, MAX_ABS_X, MAX_ABS_Y, MAX_ROWS, Dataset, Split
from .dates import convert_to_days

MIN_ROWS = 4
DEV_FRACTION = 0.25
MIN_Y_SPREAD = 1e-12
SYNTHETIC_VARIANCE = 0.2  # roughly that of the generated y, which DEFAULT_TOLERANCE suits
TARGET_FIELD = NumberField("y", 0, -int(MAX_ABS_Y), int(MAX_ABS_Y))


def compute_tolerance(train: Split) -> float:
    """Return the patience threshold, scaled by the variance of `train` and rounded to one digit."""
    return float(f"{DEFAULT_TOLERANCE * train.variance / SYNTHETIC_VARIANCE:.0e}")


def check_x(name: str, value: object, *, dates: bool) -> float:
    """Return `value` as a number, or with `dates` in days; raise InputError naming `name`."""
    days = convert_to_days(value)
    if not dates and days is None:
        return INPUT_FIELD._replace(label=name).validate(value)
    if not dates or days is None:
        expected = "a date such as '2024-01-31'" if dates else "a number"
        raise InputError(f"{name} must be {expected}, as in the data, not {quote_value(value)}.")
    return days


def scale_x(x: float, low: float, high: float) -> float:
    """Return `x` under the linear map from the training range [`low`, `high`] to [-1, 1]."""
    return 2 * (x - low) / (high - low) - 1


def own_dataset(
    x: Sequence[Any],
    y: Sequence[float],
    is_dev: Sequence[bool] | None = None,
    *,
    seed: int = int(SEED.default),
    name: str = "own data",
) -> Dataset:
    """Return the dataset `name`, with `x` scaled to [-1, 1] and `y` centred by the training rows.

    `is_dev` marks development rows; by default `seed` draws them. Raise InputError for bad data.
    """
    x = validate_sequence("x", x, "numbers or dates", ordered=True)
    y = validate_sequence("y", y, "numbers", ordered=True)
    if is_dev is not None:
        flags = validate_sequence("is_dev", is_dev, "booleans", ordered=True)
        is_dev = [validate_bool(f"is_dev[{index}]", flag) for index, flag in enumerate(flags)]
    for label, column in (("y", y), ("is_dev", is_dev)):
        if column is not None and len(column) != len(x):
            raise InputError(
                f"x and {label} must have the same length, not {len(x):,} and {len(column):,}."
            )
    if not MIN_ROWS <= len(x) <= MAX_ROWS:
        raise InputError(f"The data must have {MIN_ROWS} to {MAX_ROWS:,} rows, not {len(x):,}.")
    source: dict[str, Any] = {"kind": "own", "name": validate_type("name", name, str, "text")}
    if is_dev is None:
        source["split_seed"] = int(SEED.validate(seed))
        is_dev = _draw_split(len(x), source["split_seed"])
    if convert_to_days(x[0]) is not None:
        source["x_dates"] = True
        x = [check_x(f"x[{index}]", value, dates=True) for index, value in enumerate(x)]
    rows = [
        (INPUT_FIELD.validate_item(i, a), TARGET_FIELD.validate_item(i, b))
        for i, (a, b) in enumerate(zip(x, y))
    ]
    train = [row for row, dev in zip(rows, is_dev) if not dev]
    dev = [row for row, dev in zip(rows, is_dev) if dev]
    if not train or not dev:
        raise InputError(f"The split has no {'dev' if train else 'train'} rows; it needs both.")
    low, high = min(train)[0], max(train)[0]
    if low == high:
        raise InputError(f"Every training row has x = {low:g}, so x cannot be scaled.")
    y_offset = math.fsum(b for _, b in train) / len(train)

    def make_split(pairs: list[tuple[float, float]]) -> Split:
        return Split(
            tuple(scale_x(a, low, high) for a, _ in pairs),
            tuple(b - y_offset for _, b in pairs),
        )

    train_split, dev_split = make_split(train), make_split(dev)
    if max(map(abs, dev_split.x)) > MAX_ABS_X:
        raise InputError("A development row's x lies too far outside the training rows' range.")
    if max(train_split.y) - min(train_split.y) < MIN_Y_SPREAD:
        raise InputError(f"The training rows' y varies by less than {MIN_Y_SPREAD:g}.")
    if max(map(abs, train_split.y + dev_split.y)) > MAX_ABS_Y:
        raise InputError(
            f"y must stay within {MAX_ABS_Y:g} of the training rows' mean. Use a larger unit."
        )
    source["x_range"] = [low, high]
    source["y_offset"] = y_offset
    return Dataset(train_split, dev_split, compute_tolerance(train_split), source)


def _draw_split(row_count: int, seed: int) -> list[bool]:
    random = Random(seed).random
    keys = [random() for _ in range(row_count)]
    cutoff = sorted(keys)[round(DEV_FRACTION * row_count)]
    return [key < cutoff for key in keys]
