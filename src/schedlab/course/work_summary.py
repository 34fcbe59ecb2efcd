"""Format a student's predictions, diagnoses and challenge work for the page and the report."""

from schedlab.course.challenge.causes import check_diagnosis
from schedlab.course.figures.specs import FIGURES
from schedlab.formatting.summaries import format_count
from schedlab.history.challenge import count_updates_spent
from schedlab.history.records import Attempt, ChallengeRecipe, Student
from schedlab.history.student_id import normalise_id
from schedlab.optim.optimisers import OPTIMISERS
from schedlab.training.settings import METHOD_LABELS
from schedlab.validation import InputError

from .challenge_rules import MAX_LOGGED_LOSS, UPDATE_BUDGET, Score


def _format_optimiser(name: str) -> str:
    return OPTIMISERS[name].label if name in OPTIMISERS else name[:40]


def format_recipe(recipe: ChallengeRecipe) -> str:
    """Return the settings of `recipe` on one line. It may come from an unverified file."""
    method = METHOD_LABELS.get(recipe["method"], recipe["method"][:40])
    names = [name for name in ("peak", "warmup", "floor", "clip") if name in recipe]
    values = [f"{name} {recipe.get(name):.4g}" for name in names]
    return ", ".join([_format_optimiser(recipe["optimiser"]), method, *values])


def format_challenge_loss(loss: float) -> str:
    """Return the logged `loss` to three digits, or as a lower bound if it was clamped."""
    return f"{loss:.3g}" if loss < MAX_LOGGED_LOSS else f"{MAX_LOGGED_LOSS:g} or more"


def format_attempt_label(attempt: Attempt) -> str:
    """Return the settings and update count of `attempt` on one line."""
    if span := attempt.get("range"):
        optimiser = _format_optimiser(span["optimiser"])
        settings = f"Range test: {optimiser}, {span['low']:g} to {span['high']:g}"
    else:
        settings = format_recipe(attempt["run"]) if "run" in attempt else "Unknown"
    return f"{settings}, {attempt['updates']:,} updates"


def format_attempt_result(attempt: Attempt) -> str:
    """Return the suggested peak or the final loss of `attempt`, as a sentence."""
    if "suggested" in attempt:
        return f"It suggests a peak of {attempt['suggested']:g}. {attempt.get('reason', '')}"
    if "range" in attempt:
        return attempt.get("reason", "")
    return f"Final development loss {format_challenge_loss(attempt['losses'][-1])}."


def format_score(score: Score) -> str:
    """Return a sentence with `score` and its band."""
    return (
        f"The recipe's sealed loss is {score.score:.3g} times the reference's: {score.label} "
        f"(band {score.band + 1} of {score.band_count}; band 1 is the best)."
    )


def format_challenge_summary(student: Student, score: Score | None) -> str:
    """Return a clause on the challenge work of `student`, with the verified `score`, or ""."""
    if not (record := student.get("challenges", {}).get(normalise_id(student["id"]))):
        return ""
    if score:
        recipe = f"a recipe that scores {score.score:.3g} ({score.label})"
    else:
        recipe = "a recipe with no confirmed score" if "handed_in" in record else "no recipe"
    return f"it holds {format_count(len(record['attempts']), 'challenge attempt')} and {recipe}"


def format_prediction_lines(student: Student) -> list[str]:
    """Return one line for each Network figure for which `student` made a prediction."""
    lines = []
    for name, spec in FIGURES.items():
        if tries := student.get("scenes", {}).get(name):
            first, last = (spec.choices.get(each, "?") for each in (tries["first"], tries["last"]))
            latest = f" Latest of {tries['count']}: {last}." if tries["count"] > 1 else ""
            lines.append(f"{spec.title}. First prediction: {first}.{latest}")
    return lines


def _format_diagnosis_lines(student: Student) -> list[str]:
    diagnoses = student.get("diagnoses", ())
    try:
        results = [check_diagnosis(each["seed"], each["answers"]) for each in diagnoses]
    except InputError:
        return ["The diagnoses are not answers to this lab's curves."]
    counts = ", ".join(f"{sum(result)} of {len(result)}" for result in results)
    return [f"Curves matched to their causes, set by set: {counts}."] if results else []


def format_challenge_lines(student: Student, score: Score | None, max_attempts: int) -> list[str]:
    """Return lines on the diagnoses, first `max_attempts` and verified `score` of `student`."""
    lines = _format_diagnosis_lines(student)
    if record := student.get("challenges", {}).get(normalise_id(student["id"])):
        lines.append(f"Spent {count_updates_spent(record):,} of {UPDATE_BUDGET:,} updates.")
        for number, each in enumerate(record["attempts"][:max_attempts], start=1):
            lines.append(f"{number}. {format_attempt_label(each)}. {format_attempt_result(each)}")
        if submission := record.get("handed_in"):
            lines.append(f"Handed in: {format_recipe(submission['recipe'])}.")
            lines.append(format_score(score) if score else "Its score is not confirmed.")
        else:
            lines.append("No recipe was handed in.")
    return lines
