"""A split of inputs and targets, and a dataset of a training and a development split."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, cast

from schedlab.optim.early_stopping import DEFAULT_TOLERANCE
from schedlab.validation import (
    InputError,
    NumberField,
    quote_value,
    validate_numbers,
    validate_sequence,
    validate_type,
)

if TYPE_CHECKING:
    from schedlab.models.linear import LinearLoss

MAX_ROWS = 10_000
MAX_ABS_X = 1e6
MAX_ABS_Y = 1e12
INPUT_FIELD = NumberField("x", 0, -1e100, 1e100)
_TOLERANCE_FIELD = NumberField("tolerance", DEFAULT_TOLERANCE, 0, 1e30)


def _is_finite_tuple(values: Any) -> bool:
    """The fast path for rows that are generated or loaded."""
    is_numeric = isinstance(values, tuple) and set(map(type, values)) <= {float, int}
    return is_numeric and all(abs(value) <= INPUT_FIELD.high for value in values)


def _is_tuple_of_pairs(rows: Any) -> bool:
    is_pairs = isinstance(rows, tuple) and all(type(row) is tuple and len(row) == 2 for row in rows)
    return is_pairs and _is_finite_tuple(tuple(chain.from_iterable(rows)))


def _validate_inputs(x: object) -> tuple[Any, ...]:
    rows = validate_sequence("x", x, "numbers or of pairs", ordered=True)
    if not (rows and hasattr(rows[0], "__len__")) or isinstance(rows[0], str):
        return tuple(validate_numbers("x", rows))
    pairs = tuple(tuple(validate_numbers(f"x[{index}]", row)) for index, row in enumerate(rows))
    for index, (pair, row) in enumerate(zip(pairs, rows)):
        if len(pair) != 2:
            raise InputError(f"x[{index}] must be a number or a pair, not {quote_value(row)}.")
    return pairs


@dataclass(frozen=True)
class Split:
    """Inputs `x`, each a number or a pair, and their targets `y`. Bad values raise InputError."""

    x: tuple[Any, ...]
    y: tuple[float, ...]

    def __post_init__(self) -> None:
        x, y = self.x, self.y
        if not (_is_finite_tuple(y) and (_is_finite_tuple(x) or _is_tuple_of_pairs(x))):
            # A split must be hashable and JSON-serialisable, so lists and arrays become tuples.
            vars(self).update(x=_validate_inputs(x), y=tuple(validate_numbers("y", y)))
        if len(self.x) != len(self.y) or len(self.y) == 0:
            raise InputError(
                "A split needs one target for each input, and at least one row; "
                f"x has {len(self.x):,} and y has {len(self.y):,}."
            )

    @property
    def input_size(self) -> int:
        return len(self.x[0]) if hasattr(self.x[0], "__len__") else 1

    @cached_property
    def mean_square_target(self) -> float:
        """The loss of predicting zero."""
        return math.fsum(y * y for y in self.y) / len(self.y)

    @cached_property
    def variance(self) -> float:
        mean = math.fsum(self.y) / len(self.y)
        return math.fsum((y - mean) ** 2 for y in self.y) / len(self.y)

    @cached_property
    def loss_cache(self) -> dict[Any, Any]:
        """Storage for `Model.get_loss`, so that a cached loss lives as long as its split."""
        return {}

    @cached_property
    def loss(self) -> LinearLoss:
        """The linear model's loss. It is public API, and the one exception to the layers."""
        from schedlab.models.linear import Linear

        return cast("LinearLoss", Linear().get_loss(self))


@dataclass(frozen=True)
class Dataset:
    """Two splits, the early-stopping `tolerance` and provenance. Bad values raise InputError."""

    train: Split
    dev: Split
    tolerance: float = DEFAULT_TOLERANCE
    source: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        train_size = validate_type("train", self.train, Split, "a Split").input_size
        dev_size = validate_type("dev", self.dev, Split, "a Split").input_size
        if train_size != dev_size:
            raise InputError(f"train has {train_size} input(s) a row, but dev has {dev_size}.")
        validate_type("source", self.source, cast(type, Mapping), "a mapping")
        vars(self)["tolerance"] = _TOLERANCE_FIELD.validate(self.tolerance)

    @cached_property
    def loss_ceiling(self) -> float:
        """The loss charts' y-axis maximum. It depends only on the data, so no run changes it."""
        return _round_up(1.05 * max(self.train.mean_square_target, self.dev.mean_square_target))

    @cached_property
    def zoom_ceiling(self) -> float:
        """The zoomed charts' y-axis maximum: 0.3 times the loss of predicting the mean."""
        return _round_up(0.3 * self.train.variance)


def validate_dataset(name: str, value: object) -> Dataset:
    """Return `value`; raise InputError, naming the parameter `name`, if it is not a Dataset."""
    return validate_type(name, value, Dataset, "a Dataset from generate, own_dataset or read_csv")


def _round_up(value: float) -> float:
    """Round up to 1, 1.5, 2, 2.5… times a power of ten. A value too small to plot gives 1."""
    if value < 1e-30:
        return 1.0
    exponent = math.floor(math.log10(value))
    return float(f"{math.ceil(2 * value / 10**exponent) / 2}e{exponent}")
