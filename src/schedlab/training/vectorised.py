"""Many runs trained as one stack of weights, so that each numpy call serves them all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import batched
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from schedlab.data.batching import BatchSampler, shuffle_indices
from schedlab.models.base import Loss, Model
from schedlab.optim.optimisers import State
from schedlab.optim.update import OptimiserConfig, apply_gradient
from schedlab.optim.vectors import Tensor

from .run import Run

Array = NDArray[np.float64]

# A larger stack no longer fits in the CPU cache.
MAX_STACK_RUNS = 64
MAX_STACK_WEIGHTS = 2**16


@lru_cache(maxsize=512)  # every schedule and peak on one dataset uses the same batches
def _get_permutation(row_count: int, seed: int, epoch: int) -> NDArray[np.intp]:
    return np.array(shuffle_indices(row_count, seed, epoch))


class VectorisedTrainer:
    """`GradientDescent` for `weights` indexed [..., run, weight], with rates known in advance.

    `groups` has an optimiser for each slice of the first axis, and `states` has its state.
    """

    def __init__(
        self,
        model: Model,
        loss: Loss,
        samplers: Sequence[BatchSampler],
        weights: Array,
        groups: Sequence[tuple[OptimiserConfig, slice]],
        states: Sequence[State],
    ) -> None:
        self.max_abs_weight, self.loss, self.sampler = model.max_abs_weight, loss, samplers[0]
        self.weights, self.groups, self.states = weights, groups, states
        self.seeds = [sampler.seed for sampler in samplers]
        if len(set(self.seeds)) == 1:
            del self.seeds[1:]
        self.epoch = -1

    def advance(self, start: int, rates: Array) -> Tensor:
        """Make an update for each row of `rates`, from index `start`; return each run's count.

        A run that diverges keeps its last weights, and its remaining `rates` are set to 0.
        """
        counts, limit = np.full(rates.shape[1:], len(rates)), self.max_abs_weight
        for index, rate in enumerate(rates[..., None]):
            grad = self._get_batch_loss(start + index).gradient(self.weights)
            weights = self._apply_gradient(grad, rate, start + index + 1)
            if not np.vdot(weights, weights) <= limit * limit:
                diverged_mask = ~(np.abs(weights) <= limit).all(axis=-1)
                weights[diverged_mask] = self.weights[diverged_mask]
                counts[diverged_mask & (counts > index)] = index
                rates[index:, diverged_mask] = 0
            self.weights = weights
        return counts

    def _get_batch_loss(self, t: int) -> Loss:
        if self.sampler.batches_per_epoch == 1:
            return self.loss
        epoch, batch = self.sampler.locate_batch(t)
        if epoch != self.epoch:
            orders = [_get_permutation(self.sampler.row_count, seed, epoch) for seed in self.seeds]
            self.epoch, self.permutation = epoch, np.array(orders) if orders[1:] else orders[0]
        return self.loss.select_rows(self.permutation[..., batch])

    def _apply_gradient(self, grad: Array, rate: Array, step: int) -> Tensor:
        if len(self.groups) == 1:  # the usual case, which needs no slicing or concatenation
            config, state = self.groups[0][0], self.states[0]
            weights, state = apply_gradient(config, self.weights, grad, state, rate, step)
            self.states = [state]
            return weights
        results = [
            apply_gradient(config, self.weights[group], grad[group], state, rate[group], step)
            for (config, group), state in zip(self.groups, self.states)
        ]
        self.states = [state for _, state in results]
        return np.concatenate([weights for weights, _ in results])


def split_into_stacks(runs: Iterable[Run], model: Model) -> Iterator[tuple[Run, ...]]:
    """Yield `runs` of `model` lazily, as many at a time as one stack holds."""
    size = min(MAX_STACK_RUNS, MAX_STACK_WEIGHTS // model.parameter_count)
    return batched(runs, max(size, 1), strict=False)


def advance_stacked(runs: Sequence[Run], count: int) -> None:
    """Make `count` updates in each of `runs`. Those whose arrays have equal shapes are stacked."""
    by_shape = defaultdict(list)
    for run in runs:
        sizes = (run.sampler.batch_size, run.sampler.row_count, len(run.dataset.dev.y))
        by_shape[run.model, run.updates, run.check_interval, sizes].append(run)
    for (model, start, *_), group in by_shape.items():
        end = start + count
        for stack in split_into_stacks(group, model):
            while active_runs := [run for run in stack if not run.finished and run.updates < end]:
                start_time = perf_counter()
                with model.suppress_fp_warnings():
                    _advance_stack(active_runs, end)
                for run in active_runs:
                    run.elapsed_seconds += (perf_counter() - start_time) / len(active_runs)


def _advance_stack(active_runs: Sequence[Run], end: int) -> None:
    """Train `active_runs`, which are at the same update, until update `end` or until one stops."""
    by_optimiser = defaultdict(list)
    for run in active_runs:
        by_optimiser[run.optimiser_config].append(run)
    runs: list[Run] = []
    groups, states = [], []
    for config, members in by_optimiser.items():
        groups.append((config, slice(len(runs), len(runs) + len(members))))
        states.append(tuple(map(np.array, zip(*(run.optimiser_state for run in members)))))
        runs += members
    model, interval = runs[0].model, runs[0].check_interval
    train = model.stack_losses([run.train_objective for run in runs])
    dev = model.stack_losses([run.dev_objective for run in runs])
    samplers, weights = [run.sampler for run in runs], np.array([run.weights for run in runs])
    trainer = VectorisedTrainer(model, train, samplers, weights, groups, states)

    end = min(end, *(run.settings.allowance for run in runs))
    while (t := runs[0].updates) < end and not any(run.finished for run in runs):
        count = min(end - t, interval - t % interval)
        rates = [run.scheduler.get_next_rates(run, count) for run in runs]
        counts = trainer.advance(t, np.array(rates).T).tolist()
        for index, run in enumerate(runs):
            run.weights = trainer.weights[index]
            run.rates += rates[index][: counts[index]]
            if counts[index] < count:
                run.stop_reason = "diverged"
            elif run.updates == run.settings.allowance:
                run.stop_reason = "allowance"
        if any(run.is_check_due for run in runs):
            losses = (np.asarray(loss.value(trainer.weights)).tolist() for loss in (train, dev))
            for run, train_loss, dev_loss in zip(runs, *losses):
                if run.is_check_due:
                    run.record_check(train_loss, dev_loss)
    for (_, group), state in zip(groups, trainer.states):
        for index, run in enumerate(runs[group]):
            run.optimiser_state = tuple(buffer[index] for buffer in state)
