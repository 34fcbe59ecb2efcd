"""The stability figure: the four schedules, and one run's loss along each eigendirection."""

from schedlab.analysis.spectrum import (
    DEVIATION_FRACTION,
    DirectionSplit,
    spectrum,
    split_by_direction,
)
from schedlab.formatting.summaries import format_list
from schedlab.handlers.guided.comparisons import ComparisonPreview, make_preview, train_comparison
from schedlab.handlers.inputs import DatasetInput, UsageContext, load_dataset
from schedlab.handlers.summary import is_overfitting
from schedlab.optim.schedules import DEFAULT_SCHEDULES
from schedlab.training.progress import ProgressGenerator
from schedlab.training.run import Run
from schedlab.training.settings import METHOD_LABELS


class StabilityResult(ComparisonPreview):
    """`measured` and `predicted` are indexed [direction, check], the slowest first."""

    limit: float
    is_stable: bool
    deviation_update: int | None
    eigenvalues: list[float]
    contraction_factors: list[float]
    updates: list[int]
    measured: list[list[float]]
    predicted: list[list[float]]
    dev_with_slowest_frozen: list[float]
    findings: list[str]


def get_stability(
    method: str, peak: float, allowance: int, data: DatasetInput, usage_context: UsageContext
) -> ProgressGenerator[StabilityResult]:
    """Train the four schedules with `peak` and `allowance` on `data`, and charge `usage_context`.

    Return their summary, and the loss of `method` by direction. Raise InputError for a bad value.
    """
    _, dataset = load_dataset(data)
    runs = yield from train_comparison(
        DEFAULT_SCHEDULES, {"peak": peak, "allowance": allowance}, dataset
    )
    run = runs[DEFAULT_SCHEDULES.index(method)]
    hessian, split = spectrum(dataset), split_by_direction(run)
    is_stable = peak <= hessian.limit
    format_run = _format_overfitting if is_stable else _format_rounding
    return {
        **make_preview(runs, usage_context),
        "limit": hessian.limit,
        "is_stable": is_stable,
        "deviation_update": split.parts_at,
        "eigenvalues": hessian.eigenvalues.tolist(),
        "contraction_factors": (1 - peak * hessian.eigenvalues).tolist(),
        "updates": split.updates,
        "measured": split.measured.T.tolist(),
        "predicted": split.predicted.T.tolist(),
        "dev_with_slowest_frozen": split.dev_with_slowest_held.tolist(),
        "findings": [_format_limit(runs, hessian.limit), format_run(run, split)],
    }


def _format_limit(runs: list[Run], limit: float) -> str:
    peak = runs[0].settings.peak
    # Enough decimal places that the rounded limit stays on the same side of the peak.
    digits = next((n for n in range(4, 17) if (round(limit, n) - peak) * (limit - peak) > 0), 17)
    side = "below" if peak <= limit else "above"
    text = f"Peak {peak:.15g} is {side} the limit {limit:.{digits}f}"
    if peak <= limit:
        return f"{text}, so every direction shrinks."
    for is_unstable, heading in ((True, "Blown up"), (False, "Survived")):
        methods = [run.settings.method for run in runs if run.unstable == is_unstable]
        if methods:
            text += f". {heading}: {format_list([METHOD_LABELS[method] for method in methods])}"
    return f"{text}."


def _format_rounding(run: Run, split: DirectionSplit) -> str:
    label = METHOD_LABELS[run.settings.method]
    if split.parts_at is None:
        return f"{label} follows its prediction in every direction."
    max_weight = max(abs(weight) for check in run.checks for weight in check.weights)
    cause = (
        f"{label}'s weights grow as large as {max_weight:.1e}, and their rounding errors spill "
        f"into every direction: the dots leave the lines from update {split.parts_at}."
    )
    measured, predicted = split.measured[-1], split.predicted[-1]
    if abs(measured.sum() - predicted.sum()) <= DEVIATION_FRACTION * run.checks[-1].train_loss:
        return f"{cause} That is too little to change how it ends."
    index = int(measured.argmax())
    names = {0: "the slowest direction", len(measured) - 1: "the fastest direction"}
    return (
        f"{cause} At the end {names.get(index, f'direction {index + 1}')} holds the most, "
        f"{measured[index]:.2g}, where the prediction is {predicted[index]:.2g}."
    )


def _format_overfitting(run: Run, split: DirectionSplit) -> str:
    label, best, last = METHOD_LABELS[run.settings.method], run.best, run.checks[-1]
    if not is_overfitting(run):
        return (
            f"On these data {label} does not overfit late: its development loss ends at "
            f"{last.dev_loss:.4f}, and its best check is {best.dev_loss:.4f}."
        )
    return (
        f"After update {best.update}, {label}'s development loss rises from "
        f"{best.dev_loss:.4f} to {last.dev_loss:.4f}. With the slowest direction held still "
        f"from there, it would end at {split.dev_with_slowest_held[-1]:.4f}."
    )
