"""The interface between a model and the training loop."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any, Protocol

from schedlab.data.dataset import Split
from schedlab.optim.early_stopping import DEFAULT_CHECK_INTERVAL
from schedlab.optim.line_function import Objective
from schedlab.optim.vectors import FloatVector, Layout, Tensor, Vector
from schedlab.validation import ALLOWANCE, BATCH_SIZE, WARMUP

MAX_ABS_WEIGHT = 1e100


class Loss(Objective, Protocol):
    """A model's loss on some rows, as a function of the weights."""

    def select_rows(self, indices: Any, /) -> Loss:
        """Return the loss on the mini-batch of rows at `indices`."""


class Model(ABC):
    """A configured model, without weights. A subclass is a frozen dataclass of its options."""

    label: str
    generator = "generated"  # its default data: a key of GENERATORS
    input_size = 1
    check_interval = DEFAULT_CHECK_INTERVAL
    default_allowance = int(ALLOWANCE.default)
    default_batch_size = int(BATCH_SIZE.default)
    max_abs_weight = MAX_ABS_WEIGHT  # a run diverges above it
    is_quadratic = False  # has the linear model's loss, so its spectrum and exact search apply
    saves_all_weights = False  # at every check in a history file, not only the best and the last
    supports_stacking = False  # implements stack_losses

    @property
    @abstractmethod
    def layout(self) -> Layout:
        """The name and shape of each parameter, in the order of the flat weights."""

    @abstractmethod
    def init_weights(self, seed: int) -> Tensor:
        """Return the initial flat weights for `seed`."""

    @abstractmethod
    def build_loss(self, split: Split) -> Loss:
        """Return a new loss on `split`."""

    @abstractmethod
    def predict(self, weights: Tensor, x: Any) -> Tensor:
        """Return the output of `weights` at `x`: one number, or rows if `input_size` is above 1."""

    @cached_property
    def parameter_count(self) -> int:
        return sum(math.prod(shape) for _, shape in self.layout)

    def get_loss(self, split: Split) -> Loss:
        """Return the loss on `split`, built on first use."""
        loss: Loss = split.loss_cache.get(self) or self.build_loss(split)
        split.loss_cache[self] = loss
        return loss

    def to_vector(self, values: Vector) -> Tensor:
        """Return `values` in the type of this model's weights."""
        return FloatVector(values)

    def get_default_warmup(self, allowance: int) -> int:
        """Return the default warmup length for a run of `allowance` updates."""
        return int(WARMUP.default)

    def match_parameter_count(self, count: int) -> Model | None:
        """Return the configuration of this model that has `count` weights, or None."""
        return self if count == self.parameter_count else None

    def suppress_fp_warnings(self) -> AbstractContextManager[Any]:
        """Return a context without floating-point warnings, since overflow is a valid result."""
        return nullcontext()

    def stack_losses(self, losses: Sequence[Any]) -> Loss:
        """Return one loss of stacked weights from the runs' `losses`, if `supports_stacking`."""
        raise NotImplementedError
