"""Requests of the diagnosis quiz, in which the learner matches loss curves to their causes."""

from typing import TypedDict

from schedlab.analysis.diagnostics import dead_units
from schedlab.course.challenge.causes import CAUSES, check_diagnosis, shuffle_causes
from schedlab.course.challenge.diagnosis import FAULTS, DiagnosisCase, get_late_loss, sample_case
from schedlab.formatting.labels import format_method
from schedlab.formatting.summaries import format_settings
from schedlab.handlers.inputs import BudgetResponse, UsageContext
from schedlab.handlers.network.chart_data import round_for_chart
from schedlab.handlers.summary import PredictionVerdict
from schedlab.history.constants import MAX_DIAGNOSES
from schedlab.history.records import Diagnosis
from schedlab.training.progress import ProgressGenerator, scale_progress
from schedlab.training.run import Run

from . import charge_runs

HIDDEN_SETTINGS = ("model", "patience", "allowance", "start_seed", "batch_seed")


class LossCurve(TypedDict):
    updates: list[int]
    losses: list[float]


class DiagnosisQuestion(BudgetResponse):
    curves: list[LossCurve]


class CurveExplanation(PredictionVerdict):
    cause_label: str
    fixed_curve: LossCurve | None


class DiagnosisResult(TypedDict):
    explanations: list[CurveExplanation]
    summary: str
    diagnoses: list[Diagnosis]


# Holds only the latest seed, so that checking the answers trains nothing.
_case_cache: dict[int, list[DiagnosisCase]] = {}


def _get_cases(seed: int) -> ProgressGenerator[list[DiagnosisCase]]:
    if not (cases := _case_cache.get(seed, [])):
        for index, cause in enumerate(shuffle_causes(seed)):
            start, end = index / len(CAUSES), (index + 1) / len(CAUSES)
            cases.append((yield from scale_progress(sample_case(cause, seed), start, end)))
        _case_cache.clear()
        _case_cache[seed] = cases
    return cases


def _get_training_curve(run: Run) -> LossCurve:
    losses = [round_for_chart(check.train_loss) for check in run.checks]
    return {"updates": [check.update for check in run.checks], "losses": losses}


def get_diagnosis_question(
    seed: int, usage_context: UsageContext
) -> ProgressGenerator[DiagnosisQuestion]:
    """Return unlabelled curves for `seed`, charged to `usage_context`, or raise InputError."""
    cases = yield from _get_cases(seed)
    budget = charge_runs(usage_context, (run for case in cases for run in case.trained_runs))
    return {"curves": [_get_training_curve(case.run) for case in cases], "budget": budget}


def _explain_curve(cause: str, case: DiagnosisCase, answer: str) -> CurveExplanation:
    (label, symptom, fix), (run, fixed_run, _) = CAUSES[cause], case
    verdict = "Right."
    if answer != cause:
        verdict = f"Not this time. Your choice looks like this: {CAUSES[answer].symptom}"
        verdict += " Here the answer is:"
    settings = format_settings(run.settings.get_active_settings(), HIDDEN_SETTINGS)
    text = (
        f"{verdict} {label}. {symptom} "
        f"This run was {', '.join([format_method(run.settings), *settings])}. "
        f"Its late loss is about {get_late_loss(run):.2g}. Dead units: {dead_units(run)}."
    )
    if fixed_run:
        text += f" With {FAULTS[cause].fix_label}, the loss is {get_late_loss(fixed_run):.2g}."
    return {
        "is_correct": answer == cause,
        "text": f"{text} {fix}",
        "cause_label": label,
        "fixed_curve": _get_training_curve(fixed_run) if fixed_run else None,
    }


def explain_diagnosis(
    seed: int, answers: list[str], diagnoses: list[Diagnosis]
) -> ProgressGenerator[DiagnosisResult]:
    """Explain the `answers` for `seed`, and return the new `diagnoses`, or raise InputError.

    Only the first answers for a seed are recorded, because this response reveals the correct ones.
    """
    results = check_diagnosis(seed, answers)
    cases = yield from _get_cases(seed)
    if all(diagnosis["seed"] != seed for diagnosis in diagnoses):
        diagnoses = [*diagnoses, {"seed": seed, "answers": answers}]
    if len(diagnoses) > MAX_DIAGNOSES:
        diagnoses = [diagnoses[0], *diagnoses[1 - MAX_DIAGNOSES :]]
    return {
        "explanations": list(map(_explain_curve, shuffle_causes(seed), cases, answers)),
        "summary": f"You matched {sum(results)} of {len(results)} curves.",
        "diagnoses": diagnoses,
    }
