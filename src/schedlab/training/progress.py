"""Training in chunks that are short enough for the page to cancel between them."""

from collections import defaultdict
from collections.abc import Generator, Sequence

from .run import Run, advance_runs, is_stackable

type ProgressGenerator[Result] = Generator[float, None, Result]

MAX_GROUP_SIZE = 24  # runs in one stack
# Costs are in rows, not in seconds, so that the chunks are the same on every machine.
CHUNK_COST = 20_000  # about 15 ms in Pyodide
UPDATE_OVERHEAD = 24
CHECK_COST = 250
TRIALS_PER_SEARCH = 20


def _estimate_update_cost(run: Run) -> float:
    evaluation_count = TRIALS_PER_SEARCH if run.settings.uses_line_search else 1
    evaluation_cost = run.sampler.batch_size + UPDATE_OVERHEAD
    return evaluation_cost * evaluation_count + CHECK_COST / run.check_interval


def train_in_chunks(runs: Sequence[Run], max_chunk_updates: int = 50) -> ProgressGenerator[None]:
    """Finish `runs`, at most `max_chunk_updates` at a time, and yield the fraction completed."""
    by_shape = defaultdict(list)
    for index, run in enumerate(runs):
        key = (run.check_interval, run.sampler.batch_size) if is_stackable(run) else index
        by_shape[key].append(run)
    size = MAX_GROUP_SIZE
    groups = [each[k : k + size] for each in by_shape.values() for k in range(0, len(each), size)]
    for index, group in enumerate(groups):
        max_allowance = max(run.settings.allowance for run in group)
        while active_runs := [run for run in group if not run.finished]:
            count = max_chunk_updates
            if active_runs[0].model.supports_stacking:
                update_cost = sum(map(_estimate_update_cost, active_runs))
                count = max(1, min(count, int(CHUNK_COST / update_cost)))
            advance_runs(active_runs, count)
            yield (index + max(run.updates for run in group) / max_allowance) / len(groups)


def scale_progress[Result](
    steps: ProgressGenerator[Result], start: float, end: float
) -> ProgressGenerator[Result]:
    """Yield the progress of `steps` mapped onto [`start`, `end`], and return its result."""
    while True:
        try:
            yield start + (end - start) * next(steps)
        except StopIteration as stop:
            result: Result = stop.value
            return result


def run_to_completion[Result](steps: ProgressGenerator[Result]) -> Result:
    """Exhaust `steps`, and return its result."""
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            result: Result = stop.value
            return result
