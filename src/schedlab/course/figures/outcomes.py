"""Evaluate a figure's trained runs: the answer to its question, its findings and its claims."""

import math
from collections.abc import Callable
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from schedlab.analysis.diagnostics import dead_units, find_dead_units, sharpness
from schedlab.analysis.range_test import DIP_RATIO
from schedlab.analysis.ranking import rank_losses
from schedlab.formatting.summaries import format_list
from schedlab.training.run import Run

from .runs import FigureRuns, get_final_loss
from .specs import FigureSpec, View

NOT_LEARNED_LOSS = 0.9  # predicting zero has a loss of 1
LEARNED_LOSS = 0.2
EDGE_RANGE = (0.8, 1.2)  # of sharpness / limit, at the edge of stability
JITTER_CHECK_COUNT = 8


class Outcome(NamedTuple):
    """`answers` holds the correct choice, then any near ties. It is empty if no run learned."""

    answers: list[str]
    findings: list[str]


def _has_learned(run: Run) -> bool:
    return get_final_loss(run) <= NOT_LEARNED_LOSS


def _format_ending(run: Run) -> str:
    if run.stop_reason == "diverged":
        return f"diverged at update {run.updates + 1}"
    note = "" if _has_learned(run) else ", so it learned almost nothing"
    return f"ends at a development loss of {get_final_loss(run):.3g}{note}"


def _format_loss(run: Run) -> str:
    if run.stop_reason == "diverged":
        return _format_ending(run)
    note = "" if _has_learned(run) else " (it learned almost nothing)"
    return f"{get_final_loss(run):#.3g}{note}"


def _evaluate_losses(spec: FigureSpec, result: FigureRuns) -> Outcome:
    runs = result.runs
    endings = (f"{spec.labels[run.id]} {_format_loss(run)}" for run in runs)
    findings = [f"Final development loss: {'; '.join(endings)}."]
    if "dead_units" in spec.metrics:
        counts = format_list([str(dead_units(run)) for run in runs])
        findings.append(f"Dead units: {counts}, of {sum(map(len, find_dead_units(runs[0])))}.")
    losses = {run.id: get_final_loss(run) for run in runs if _has_learned(run)}
    return Outcome(rank_losses(losses, runs[0].dataset.tolerance).contenders, findings)


def _evaluate_sharpness(spec: FigureSpec, result: FigureRuns) -> Outcome:
    (run,) = result.runs
    limit, initial = 2 / run.settings.peak, sharpness(run, run.checks[0].weights)
    start = f"The limit 2/rate is {limit:.3g}. The sharpness starts at {initial:.3g}."
    ending = f"The run {_format_ending(run)}."
    if not _has_learned(run):
        return Outcome([], [start, ending])
    final, (low, high) = sharpness(run), EDGE_RANGE
    answer = "below" if final < low * limit else "edge" if final <= high * limit else "above"
    end = f"It ends at {final:.3g}, which is {final / limit:.2f} times the limit."
    return Outcome([answer], [start, end, ending])


def _evaluate_peak_sweep(spec: FigureSpec, result: FigureRuns) -> Outcome:
    best = {id: result.find_best_run(id) for id in spec.labels}
    peaks = (
        f"{spec.labels[id]} at {run.settings.peak:g} (loss {_format_loss(run)})"
        for id, run in best.items()
    )
    peak, baseline = (best[id].settings.peak for id in spec.compared)
    answer = "lower" if peak < baseline else "higher" if peak > baseline else "same"
    return Outcome([answer], [f"Best peaks: {'; '.join(peaks)}."])


def _evaluate_range_test(spec: FigureSpec, result: FigureRuns) -> Outcome:
    findings = []
    for id, test in result.range_tests.items():
        if runs := result.get_series(id):
            peak = f"suggested peak {test.suggested:.3g}"
            finding = f"{peak}; a full run there {_format_ending(runs[0])}."
        else:
            finding = f"no peak is suggested. {test.reason}"
        findings.append(f"{spec.labels[id]}: {finding}")
    losses = result.range_tests[spec.runs[0].id].losses
    if min(losses) >= DIP_RATIO * result.range_runs[0].checks[0].train_loss:
        return Outcome(["stays"], findings)
    return Outcome(["dips" if min(losses) < DIP_RATIO * losses[-1] else "falls"], findings)


EVALUATORS: dict[View, Callable[[FigureSpec, FigureRuns], Outcome]] = {
    "losses": _evaluate_losses,
    "sharpness": _evaluate_sharpness,
    "peak-sweep": _evaluate_peak_sweep,
    "range-test": _evaluate_range_test,
}


def format_verdict(spec: FigureSpec, answers: list[str], prediction: str) -> str:
    """Return whether `prediction` is among `answers`, worded with the choices of `spec`."""
    prefix = f"You picked “{spec.choices[prediction]}”"
    if not answers:
        return f"{prefix}, but no run learned the spirals, so there is no answer. Try another peak."
    if prediction in answers:
        return f"{prefix}: {'too close to call, so right' if answers[1:] else 'right'}."
    labels = format_list([f"“{spec.choices[answer]}”" for answer in answers])
    return f"{prefix}: not this time. Here the result is {labels}."


def _measure_jitter(run: Run) -> float:
    """Return the median change in the training loss between the last checks."""
    losses = [check.train_loss for check in run.checks[-JITTER_CHECK_COUNT - 1 :]]
    changes = (abs(after - before) for before, after in pairwise(losses))
    return math.inf if run.stop_reason == "diverged" else median(changes)


def _has_fewer_dead_units(result: FigureRuns) -> bool:
    return dead_units(result.runs[1]) < dead_units(result.runs[0])


def _has_less_jitter(result: FigureRuns) -> bool:
    return _measure_jitter(result.runs[1]) < _measure_jitter(result.runs[0])


def _is_flatter_after_warmup(result: FigureRuns) -> bool:
    run = result.runs[1]
    weights = [check.weights for check in run.checks if check.update in (0, run.settings.warmup)]
    return len(weights) == 2 and sharpness(run, weights[1]) < sharpness(run, weights[0])


def _has_all_learned(result: FigureRuns) -> bool:
    return sum(get_final_loss(run) < LEARNED_LOSS for run in result.runs) == len(result.range_tests)


# By figure id: the lesson's claims, which a seed sweep counts. Each maps its text to the answer
# that it asserts, or to a predicate of the runs.
CLAIMS: dict[str, dict[str, str | Callable[[FigureRuns], bool]]] = {
    "plans": {"Warmup-cosine ends lowest.": "warmup-cosine"},
    "warmup": {
        "The run with warmup learns, and ends lower.": "warmup-cosine",
        "The run with warmup has fewer dead units.": _has_fewer_dead_units,
        "The sharpness is lower after the warmup than at the start.": _is_flatter_after_warmup,
    },
    "clipping": {
        "The clipped run learns, and ends lower.": "clipped",
        "The clipped run has fewer dead units.": _has_fewer_dead_units,
    },
    "sharpness": {"The sharpness ends within 20% of the limit 2/rate.": "edge"},
    "noise": {
        "The run with decay ends lower.": "cosine",
        "With decay, the loss changes less between the last checks.": _has_less_jitter,
    },
    "low-peak": {"The constant rate ends lower than the decay.": "constant"},
    "optimisers": {"Momentum's best peak is lower than SGD's.": "lower"},
    "batches": {"The smallest batch has a lower best peak than the largest.": "lower"},
    "range": {
        "With SGD, the loss falls and then rises.": "dips",
        f"All three suggested peaks train to a loss below {LEARNED_LOSS}.": _has_all_learned,
    },
}
