"""Generate the diagnosis quiz's runs, by rejection sampling until each shows its symptom."""

from collections.abc import Mapping
from itertools import pairwise
from random import Random
from statistics import median
from typing import Any, NamedTuple

from schedlab.course.figures.outcomes import NOT_LEARNED_LOSS
from schedlab.models.registry import generate
from schedlab.training.progress import ProgressGenerator, scale_progress, train_in_chunks
from schedlab.training.run import Run, set_check_interval
from schedlab.training.settings import Settings
from schedlab.validation import InputError

CHECK_INTERVAL = 5  # short enough to show a spike in the first updates
MAX_SAMPLES = 60
LATE_CHECK_COUNT = 40
MAX_FIXED_LOSS_RATIO = 0.5  # of the faulty run's late loss


class Fault(NamedTuple):
    """`settings` produce the fault, and `fix` holds the overrides that remove it."""

    settings: Mapping[str, Any]
    fix: Mapping[str, Any] | None = None
    fix_label: str = ""


FAULTS = {
    "too-low": Fault({"peak": 0.008}, {"peak": 0.08}, "a peak 10 times higher"),
    "too-high": Fault({"peak": 1.2, "warmup": 400}, {"peak": 0.3}, "a quarter of the peak"),
    "no-warmup": Fault({"method": "cosine", "peak": 0.35}, {"method": "warmup-cosine"}, "a warmup"),
    "too-noisy": Fault(
        {"method": "constant", "optimiser": "adam", "peak": 0.03, "batch_size": 4},
        {"batch_size": 64},
        "batch 64",
    ),
    "healthy": Fault({"peak": 0.2, "floor": 0}),
}


class DiagnosisCase(NamedTuple):
    run: Run
    fixed_run: Run | None
    trained_runs: list[Run]  # the rejected samples too


def get_late_loss(run: Run) -> float:
    """Return the median training loss over the last checks of `run`."""
    return median(check.train_loss for check in run.checks[-LATE_CHECK_COUNT:])


def detect_causes(run: Run) -> list[str]:
    """Return each cause whose symptom is in the training loss of the finished `run`."""
    losses, late_loss = [check.train_loss for check in run.checks], get_late_loss(run)
    jitter = median(abs(b - a) for a, b in pairwise(losses[-LATE_CHECK_COUNT:])) / late_loss
    is_falling = losses[-1] < losses[len(losses) // 2] < losses[0]
    has_early_spike = losses[1] > 2 * losses[0]
    symptoms = {
        "too-low": is_falling and 0.3 < losses[-1] < 0.8 and jitter < 0.01,
        "too-high": min(losses) < 0.5 and late_loss > NOT_LEARNED_LOSS,
        "no-warmup": has_early_spike and min(losses) > 0.8 and NOT_LEARNED_LOSS < late_loss < 1.1,
        "too-noisy": late_loss < 0.3 and jitter > 0.2,
        "healthy": late_loss < 0.05 and jitter < 0.05,
    }
    return [cause for cause, is_present in symptoms.items() if is_present]


def _train_run(seed: int, options: Mapping[str, Any], runs: list[Run]) -> ProgressGenerator[Run]:
    """Append the run to `runs`. Their final count is unknown, so each halves the progress left."""
    options = {"method": "warmup-cosine", "start_seed": seed, "batch_seed": seed, **options}
    run = Run(Settings(model="network", **options), generate(seed, model="network"))
    remaining = 0.5 ** len(runs)
    runs.append(set_check_interval(CHECK_INTERVAL, run))
    yield from scale_progress(train_in_chunks([run]), 1 - remaining, 1 - remaining / 2)
    return run


def sample_case(cause: str, seed: int) -> ProgressGenerator[DiagnosisCase]:
    """Return a run for `seed` that shows `cause` and responds to its fix, or raise InputError."""
    fault, random, runs = FAULTS[cause], Random(2**38 + seed).random, list[Run]()
    for _ in range(MAX_SAMPLES):
        run_seed = int(random() * 2**32)
        run = yield from _train_run(run_seed, fault.settings, runs)
        if run.stop_reason == "diverged" or cause not in detect_causes(run):
            continue
        if fault.fix is None:
            return DiagnosisCase(run, None, runs)
        fixed_run = yield from _train_run(run_seed, {**fault.settings, **fault.fix}, runs)
        max_loss = MAX_FIXED_LOSS_RATIO * get_late_loss(run)
        if fixed_run.stop_reason != "diverged" and get_late_loss(fixed_run) < max_loss:
            return DiagnosisCase(run, fixed_run, runs)
    raise InputError("No run showed its cause clearly this time. Ask for new curves.")
