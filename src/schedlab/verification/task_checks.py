"""Decide the tasks that need no answer key. The grader and the Hand in chapter both call these."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from schedlab.course.exercises.checker import find_failure
from schedlab.course.exercises.outputs import (
    compute_text_checksum,
    generate_student_cases,
    parse_outputs,
)
from schedlab.course.exercises.registry import EXERCISES
from schedlab.formatting.summaries import format_checkpoint, format_checkpoint_name
from schedlab.history.records import Checkpoint, DatasetSource
from schedlab.history.student_id import normalise_id

from .history import VerificationResult
from .rerun import MAX_DEVIATION, compute_weight_deviation
from .seed_policy import SeedPolicy

# "done" earns the points, "held" needs manual review, and the other two earn 0.
TaskState = Literal["done", "held", "missing", "failed"]


class TaskResult(NamedTuple):
    """`message` is for the student before handing in. The other texts go into the mark."""

    state: TaskState
    message: str
    note: str = ""
    answer: str = ""
    expected: str = ""
    mistake: str = ""


def _check_mismatches(result: VerificationResult, answer: str = "") -> TaskResult | None:
    if not result.mismatches:
        return None
    mismatch, *others = result.mismatches
    if result.has_id_mismatch and not others:  # a mistyped ID and a classmate's file look alike
        message = "Your runs are not on this ID's data. Check your ID, or run a comparison again"
        return TaskResult("held", message, f"Check whose work this is: {mismatch}.", answer)
    note = "It cannot be confirmed, since the file does not reproduce."
    return TaskResult("failed", f"Your file does not reproduce: {mismatch}", note, answer)


def _check_reproduces(result: VerificationResult) -> TaskResult:
    if failure := _check_mismatches(result):
        return failure if failure.state == "held" else failure._replace(note=result.mismatches[0])
    if not (run_count := len(result.runs)):
        return TaskResult("missing", "No run is in your history", "The file holds no runs.")
    message = "Your run reproduces" if run_count == 1 else f"Your {run_count} runs reproduce"
    return TaskResult("done", message)


def _check_selection(result: VerificationResult) -> TaskResult:
    history, policy = result.history, result.seed_policy
    if not (selection := history["student"]["selection"]):
        return TaskResult("missing", "None is selected", "No checkpoint is selected.")
    answer = format_checkpoint(selection, history)
    if failure := _check_mismatches(result, answer):
        return failure
    if (loss := result.selected_dev_loss) is not None:
        note = f"Its development loss is {loss:.4g}."
        return TaskResult("done", format_checkpoint_name(selection), note, answer)
    if policy.accepts_data(history["datasets"][selection["dataset"]]["source"]):
        message = "Select again: training does not confirm this checkpoint"
        return TaskResult("held", message, "Its development loss could not be confirmed.", answer)
    required_data = "this ID's data" if policy.is_per_student else "the course's data"
    message = f"Select again: this checkpoint is not from {required_data}"
    return TaskResult("held", message, f"The checkpoint is not from {required_data}.", answer)


class SealedLooks(NamedTuple):
    """The rule for looks (sealed evaluations): one per sealed split, and one at the selection.

    `sources` maps the `dataset` of each look, and of any selection, to its source.
    """

    looks: Sequence[Checkpoint]
    sources: Mapping[str, DatasetSource]
    policy: SeedPolicy

    @property
    def own_looks(self) -> list[Checkpoint]:
        """A look at data from another seed reveals nothing of the student's sealed rows."""
        looks, sources, policy = self
        return [look for look in looks if policy.matches_seed(sources[look["dataset"]])]

    def count_looks(self) -> int:
        """Return the most own looks at one sealed split (each model has one), else all looks."""
        kinds = [self.sources[look["dataset"]].get("kind") for look in self.own_looks]
        return max(map(kinds.count, kinds), default=len(self.looks))

    def is_repeat(self, index: int) -> bool:
        """Return whether an earlier look used the same sealed rows as the look at `index`."""
        *earlier_keys, key = map(self._get_split_key, self.looks[: index + 1])
        return key in earlier_keys

    def find_other_look(self, selection: Checkpoint) -> Checkpoint | None:
        """Return the first own look, if there is one and none is at `selection`."""
        looks = self.own_looks
        is_at_selection = any(self._is_same_checkpoint(look, selection) for look in looks)
        return looks[0] if looks and not is_at_selection else None

    def _get_split_key(self, checkpoint: Checkpoint) -> tuple[str | None, int | None]:
        source = self.sources[checkpoint["dataset"]]
        return source.get("kind"), source.get("seed")

    def _is_same_checkpoint(self, a: Checkpoint, b: Checkpoint) -> bool:
        # Compares weights, since a repeated run has another comparison number.
        return (
            self._get_split_key(a) == self._get_split_key(b)
            and (a["update"], len(a["weights"])) == (b["update"], len(b["weights"]))
            and compute_weight_deviation(a["weights"], b["weights"]) <= MAX_DEVIATION
        )


def _check_sealed_look(result: VerificationResult) -> TaskResult:
    history, student = result.history, result.history["student"]
    sources = {name: dataset["source"] for name, dataset in history["datasets"].items()}
    looks = SealedLooks(student["frozen_looks"], sources, result.seed_policy)
    if (look_count := looks.count_looks()) == 0:
        return TaskResult("missing", "Still sealed", "", "No looks", "One look", "no look")
    other_data_message = "Select a checkpoint and look again: you have only looked at other data"
    if look_count > 1:
        details = ("", f"{look_count} looks", "One look", "more than one look")
        if looks.own_looks:
            return TaskResult("failed", f"{look_count} looks, and only one is allowed", *details)
        return TaskResult("missing", other_data_message, *details)
    if failure := _check_mismatches(result, "One look"):
        return failure
    if student["selection"] and (look := looks.find_other_look(student["selection"])):
        return TaskResult(
            "failed",
            f"Your look belongs to {format_checkpoint_name(look)}, not to your selection",
            f"The look is at {format_checkpoint(look, history)}, not at the selected checkpoint.",
            "One look",
            mistake="another checkpoint was selected after the look",
        )
    if (loss := result.first_sealed_loss) is not None:
        return TaskResult("done", "One look", f"Its sealed loss is {loss:.4g}.", "One look")
    message = "Its loss cannot be confirmed" if looks.own_looks else other_data_message
    return TaskResult("held", message, "Its sealed loss could not be confirmed.", "One look")


def _check_challenge(result: VerificationResult) -> TaskResult:
    student = result.history["student"]
    records = student.get("challenges", {})
    if not any("handed_in" in record for record in records.values()):
        return TaskResult("missing", "No recipe is handed in", "No recipe was handed in.")
    record = records.get(normalise_id(student["id"]), {"attempts": []})
    failure = _check_mismatches(result)
    if failure and ("handed_in" in record or failure.state == "failed"):
        return failure
    if (rerun := result.challenge_rerun) is None:
        note = "The recipe was handed in under another ID."
        return TaskResult("held", "Your recipe is under another ID", note)
    score, recorded = rerun.score, rerun.recorded
    # Hand marks are keyed by the answer, so it must not depend on the grader's rounding.
    reported = recorded if rerun.is_equivalent or rerun.is_band_uncertain else score
    answer = f"{reported.score:.3g} times the reference's loss"
    if record.get("excess_attempts") or record.get("other_hand_ins"):
        note = "Work merged from two devices is over the budget, or has a second hand-in."
        return TaskResult("held", note, note, answer)
    if rerun.is_band_uncertain:
        note = (
            f"Rounding can change its band: it scores {score.score:.3g} here ({score.label}) "
            f"and {recorded.score:.3g} in the file ({recorded.label})."
        )
        return TaskResult("held", note, note, answer)
    band = f"{score.label} (band {score.band + 1} of {score.band_count})"
    return TaskResult("done", f"Your recipe is handed in: {band}", score.label, answer)


# By task kind, the function that decides the task from a verified history.
TASK_CHECKS: dict[str, Callable[[VerificationResult], TaskResult]] = {
    "reproduces": _check_reproduces,
    "selection": _check_selection,
    "sealed-look": _check_sealed_look,
    "challenge": _check_challenge,
}


def check_exercise(exercise: str, code: str, outputs: str, student_id: str) -> TaskResult:
    """Return the result of `exercise` for `student_id`, without running `code`.

    `outputs` is the JSON that `record_outputs` stored for `code`.
    """
    spec = EXERCISES[exercise]
    if code.split() in ([], spec.starter_code.split()):
        return TaskResult("missing", "No code yet", "The starting code is unchanged.")
    stored, message = parse_outputs(outputs), "No outputs yet"
    if stored is None or stored.code != compute_text_checksum(code):
        return TaskResult("held", message, "The file has no outputs from this version of the code.")
    cases = generate_student_cases(exercise, student_id)
    if stored.cases != compute_text_checksum(cases):
        return TaskResult("held", message, "The outputs are for the cases of another ID.")
    if stored.error:
        mistake = "the code raises an error"
        return TaskResult("failed", "Raises an error", stored.error, mistake=mistake)
    if len(stored.values) != len(cases):
        return TaskResult("held", message, "The file has outputs for only some of the cases.")
    if failure := find_failure(spec, cases, stored.values):
        mistake = f"as if {failure.mistake.hint}" if failure.mistake else "wrong in some other way"
        return TaskResult("failed", "Wrong outputs", failure.message, mistake=mistake)
    return TaskResult("done", "Its outputs are in your file", f"Right on all {len(cases)} cases.")
