"""A training run: gradient descent on mini-batches, with checks and early stopping."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from operator import attrgetter
from time import perf_counter
from typing import Any, NamedTuple

from schedlab.data.batching import BatchSampler
from schedlab.data.dataset import Dataset, validate_dataset
from schedlab.models.base import Loss
from schedlab.models.registry import MODEL_REGISTRY
from schedlab.optim.early_stopping import Check, EarlyStopping, is_patience_exhausted
from schedlab.optim.line_function import SearchResult
from schedlab.optim.optimisers import State
from schedlab.optim.vectors import FittedWeights, Tensor
from schedlab.validation import InputError, NumberField, escape_controls, validate_type

from .loop import GradientDescent
from .schedulers import PrecomputedScheduler
from .settings import Settings

_UPDATE_COUNT = NumberField("count", 1, 0, 10**18, is_integer=True)


class Update(NamedTuple):
    """The weights `before` and `after` one update. For plain SGD, after = before - ηg."""

    before: Tensor
    gradient: Tensor
    rate: float
    after: Tensor


class WorkCounts(NamedTuple):
    """A run's cost, in counts that are the same on every machine."""

    fitting_visits: int
    dev_evaluations: int
    value_evaluations: int
    slope_evaluations: int


def _count_search_evaluations(searches: Iterable[SearchResult]) -> tuple[int, int]:
    """Return the value and slope evaluations. A curvature gᵀAg counts as one slope."""
    value_count = slope_count = 0
    for search in searches:
        value_count += len(search.trials)
        slope_count += sum(trial.slope is not None for trial in search.trials)
        slope_count += search.curvature is not None
    return value_count, slope_count


def count_cumulative_evaluations(descent: GradientDescent) -> list[int]:
    """Return the gradient and trial evaluations of `descent` up to each update, from update 0."""
    costs = [sum(_count_search_evaluations([each])) for each in descent.searches[: descent.updates]]
    return list(accumulate((1 + cost for cost in costs or [0] * descent.updates), initial=0))


class Run(GradientDescent, Mapping[str, Any]):
    """A run of `settings` on `dataset`. Raises InputError if the model does not fit the data.

    `weights` are the last, not the `best`. As a mapping, it is one row of a pandas DataFrame.
    """

    def __init__(self, settings: Settings, dataset: Dataset) -> None:
        model = validate_type("settings", settings, Settings, "a Settings").configured_model
        self.dataset = validate_dataset("dataset", dataset)
        if dataset.train.input_size != model.input_size:
            raise InputError(
                f"The {settings.model} model takes {model.input_size} input(s) a row, "
                f"but these data have {dataset.train.input_size}."
            )
        super().__init__(settings, model.init_weights(settings.start_seed), dataset.tolerance)
        self.weights = self.attach_scaling(self.weights)
        self.id = settings.method  # made unique when the run joins a comparison
        self.comparison_key: object = None  # equal for the runs of one comparison
        self.origin: Any = None  # the (history, record) that it was loaded from
        self.train_objective = model.get_loss(dataset.train)
        self.dev_objective = model.get_loss(dataset.dev)
        self.sampler = BatchSampler(len(dataset.train.y), settings.batch_size, settings.batch_seed)
        self.check_interval = model.check_interval
        self.checks.append(Check(0, *self._evaluate_losses(), self.weights))
        self.early_stopping = EarlyStopping(self.checks[0].dev_loss, dataset.tolerance)
        self.elapsed_seconds = 0.0

    def attach_scaling(self, weights: Tensor) -> Tensor:
        """Return `weights`, tagged with the scaling of a user's data, which `predict` inverts."""
        source = self.dataset.source
        is_scaled = "x_range" in source and isinstance(weights, list)
        return FittedWeights(weights, source) if is_scaled else weights

    def get_batch_loss(self, t: int) -> Loss:
        """Return the training loss on the batch of the zero-based update `t`."""
        if self.sampler.batches_per_epoch == 1:
            return self.train_objective
        return self.train_objective.select_rows(self.sampler.get_indices(t))

    def advance(self, count: int) -> None:
        """Make `count` updates, or fewer if the run stops; raise InputError if it is invalid."""
        count = int(_UPDATE_COUNT.validate(count))
        start_time, interval = perf_counter(), self.check_interval
        # Saves one call per update.
        full_batch_loss = self.train_objective if self.sampler.batches_per_epoch == 1 else None
        with self.model.suppress_fp_warnings():
            for t in range(self.updates, self.updates + count):
                if self.stop_reason != "unfinished":
                    break
                if self.step(full_batch_loss or self.get_batch_loss(t)) and (t + 1) % interval == 0:
                    self.record_check(*self._evaluate_losses())
            if self.is_check_due:
                self.record_check(*self._evaluate_losses())
        self.weights = self.attach_scaling(self.weights)
        self.elapsed_seconds += perf_counter() - start_time

    def finish(self) -> Run:
        """Train until the run stops, and return it."""
        self.advance(self.settings.allowance)
        return self

    def _evaluate_losses(self) -> tuple[float, float]:
        train, dev = self.train_objective, self.dev_objective
        train_loss = float(train.value(self.weights))
        return train_loss, train_loss if dev is train else float(dev.value(self.weights))

    @property
    def is_check_due(self) -> bool:
        is_check_update = self.finished or self.updates % self.check_interval == 0
        return is_check_update and self.checks[-1].update != self.updates

    def record_check(self, train_loss: float, dev_loss: float) -> None:
        """Record `train_loss` and `dev_loss` at the current weights, and apply early stopping."""
        weights, stopping = self.attach_scaling(self.weights), self.early_stopping
        self.checks.append(Check(len(self.rates), train_loss, dev_loss, weights))
        stopping.record_loss(dev_loss)
        is_exhausted = is_patience_exhausted(stopping.bad_check_count, self.settings.patience)
        if is_exhausted and not self.finished:
            self.stop_reason = "patience"

    def replay_updates(self) -> tuple[Update | None, State]:
        """Return the last update, if any, and the optimiser's state, recomputed from the rates."""
        # A check stores no optimiser state, so only a stateless optimiser can resume from one.
        settings, checks = self.settings, self.checks[:1] if self.optimiser_state else self.checks
        usable = (c for c in reversed(checks) if c.update < self.updates and c.weights is not None)
        start, *_, weights = next(usable, None) or (0, self.model.init_weights(settings.start_seed))
        replay = GradientDescent(settings, weights)
        replay.optimiser_config, replay.rates = self.optimiser_config, self.rates[:start]
        replay.scheduler = PrecomputedScheduler(self.rates)
        if not self.updates:
            return None, replay.optimiser_state
        with self.model.suppress_fp_warnings():
            for t in range(start, self.updates):
                weights, loss = replay.weights, self.get_batch_loss(t)
                replay.step(loss)
            before, after = map(self.attach_scaling, (weights, replay.weights))
            update = Update(before, loss.gradient(weights), self.rates[-1], after)
        return update, replay.optimiser_state

    def last_update(self) -> Update | None:
        """Return the last update, or None before the first."""
        return self.replay_updates()[0]

    @property
    def best(self) -> Check:
        """The check with the lowest development loss; of equals, the earliest."""
        return min(self.checks, key=attrgetter("dev_loss"))

    @property
    def unstable(self) -> bool:
        """Whether the current training loss is above the initial one."""
        update, loss, _, _ = self.checks[-1]
        if update != self.updates:
            loss = self.train_objective.value(self.weights)
        return bool(loss > self.checks[0].train_loss)

    @property
    def work(self) -> WorkCounts:
        visits = self.sampler.count_visits(self.updates)
        dev_evaluations = len(self.checks) * len(self.dataset.dev.y)
        return WorkCounts(visits, dev_evaluations, *_count_search_evaluations(self.searches))

    def _build_row(self) -> dict[str, Any]:
        last, best, settings = self.checks[-1], self.best, self.settings
        return {
            "id": escape_controls(self.id),
            "method": settings.method,
            "model": settings.model,
            **{name: getattr(settings, name) for name in MODEL_REGISTRY[settings.model].options},
            "optimiser": settings.optimiser,
            "batch_size": settings.batch_size,
            **settings.get_active_settings(),
            **({"name": escape_controls(settings.name)} if settings.name else {}),
            "updates": self.updates,
            "stop_reason": self.stop_reason,
            "unstable": self.unstable,
            "train_loss": last.train_loss,
            "dev_loss": last.dev_loss,
            "best_dev_loss": best.dev_loss,
            "best_update": best.update,
            **self.work._asdict(),
        }

    def __getitem__(self, column: str) -> Any:
        return self._build_row()[column]

    def __iter__(self) -> Iterator[str]:
        return iter(self._build_row())

    def __len__(self) -> int:
        return len(self._build_row())

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return (
            f"<Run {escape_controls(self.id)}: {self.updates} updates, {self.stop_reason}, "
            f"best development loss {self.best.dev_loss:.5g} at update {self.best.update}>"
        )


def set_check_interval(interval: int, run: Run) -> Run:
    """Return `run`, checked every `interval` updates. A history file cannot hold such a run."""
    run.check_interval = interval
    return run


def is_stackable(run: Run) -> bool:
    """Return whether the vectorised trainer can train `run`."""
    return run.model.supports_stacking and not run.settings.uses_line_search


def advance_runs(runs: Sequence[Run], count: int) -> None:
    """Make `count` updates in each of `runs`, vectorised where the model allows it."""
    stackable = []
    for run in runs:
        if is_stackable(run):
            stackable.append(run)
        else:
            run.advance(count)
    if stackable:
        from .vectorised import advance_stacked  # imports numpy

        advance_stacked(stackable, count)


def finish_runs(runs: Sequence[Run]) -> None:
    """Train each of `runs` until it stops."""
    advance_runs(runs, max((run.settings.allowance for run in runs), default=0))
