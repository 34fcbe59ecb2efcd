"""Verify a whole history from the file alone: its data, runs, budget and the student's work."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain

from schedlab.course.challenge.causes import check_diagnosis
from schedlab.course.challenge_rules import RerunScore, Score
from schedlab.course.figures.specs import FIGURES
from schedlab.course.work_summary import format_challenge_summary
from schedlab.data.dataset import Dataset, Split
from schedlab.data.synthetic import GENERATORS, generate_dataset
from schedlab.data.user_data import compute_tolerance
from schedlab.history.budget import USAGE_KEYS, measure_usage, sum_usage
from schedlab.history.deserialise import deserialise_dataset, deserialise_runs
from schedlab.history.records import Budget, Checkpoint, History, Student, get_used_datasets
from schedlab.history.student_id import normalise_id
from schedlab.training.progress import ProgressGenerator, run_to_completion
from schedlab.training.run import Run, WorkCounts, advance_runs
from schedlab.training.settings import Settings
from schedlab.validation import InputError, quote_value

from .checkpoints import verify_checkpoint
from .rerun import count_attempted_updates
from .run import verify_run
from .seed_policy import CourseSeed, SeedPolicy, get_seed_policy
from .tolerance import MismatchError, require_all_close, require_close

_CHUNK_UPDATES = 100  # between two cancellation points


@dataclass
class VerificationResult:
    """Any of `mismatches` fails the file; `notes` are remarks for an instructor.

    The two losses are set only if training on the student's own data reproduces them, and
    `challenge_rerun` only if the recipe was handed in on the ID's problem and the file verifies.
    `has_id_mismatch` says that one of `mismatches` is that the data are not the ID's.
    """

    history: History
    seed_policy: SeedPolicy
    runs: list[Run]
    mismatches: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    invalid_records: list[object] = field(default_factory=list)
    confirmed_checkpoints: list[Checkpoint] = field(default_factory=list)
    selected_dev_loss: float | None = None
    first_sealed_loss: float | None = None
    challenge_rerun: RerunScore | None = None
    has_id_mismatch: bool = False

    @property
    def challenge_score(self) -> Score | None:
        """The rerun's score, unless rounding leaves its band uncertain."""
        rerun = self.challenge_rerun
        return rerun.score if rerun and not rerun.is_band_uncertain else None

    @contextmanager
    def collect_mismatch(self, prefix: str, record: object, suffix: str = "") -> Iterator[None]:
        """Catch a MismatchError, list it between `prefix` and `suffix`, and invalidate `record`."""
        try:
            yield
        except MismatchError as error:
            self.mismatches.append(f"{prefix}{error}{suffix}")
            self.invalid_records.append(record)

    def is_valid(self, record: object) -> bool:
        """Return whether no mismatch was collected for the object `record`."""
        return all(record is not each for each in self.invalid_records)


def verify_history(history: History, course_seed: CourseSeed = None) -> VerificationResult:
    """Return the result for `history`. Without `course_seed`, its recorded seed rule applies."""
    return run_to_completion(verify_history_in_steps(history, course_seed))


def verify_history_in_steps(
    history: History, course_seed: CourseSeed
) -> ProgressGenerator[VerificationResult]:
    """Yield the progress of `verify_history(history, course_seed)`, and return its result."""
    policy, student = get_seed_policy(history, course_seed), history["student"]
    result = VerificationResult(history, policy, deserialise_runs(history))
    datasets = {name: deserialise_dataset(record) for name, record in history["datasets"].items()}
    for name, dataset in datasets.items():
        _verify_dataset(result, name, dataset)
    verified_runs = yield from _verify_runs(result)
    source_notes = _verify_data_sources(result)
    with result.collect_mismatch("budget.", history["budget"]):
        _verify_budget(history["budget"], result.runs)
    with result.collect_mismatch("student.", student):
        _verify_answers(student)
    challenge_rerun = yield from _verify_own_challenge(result)
    _verify_checkpoints(result, datasets, verified_runs)
    result.challenge_rerun = None if result.mismatches else challenge_rerun
    if not history["runs"]:
        summary = format_challenge_summary(student, result.challenge_score)
        result.notes.insert(0, summary or "it holds no runs")
    result.notes[:0] = source_notes
    return result


def _verify_dataset(result: VerificationResult, name: str, dataset: Dataset) -> None:
    prefix, record = f"datasets[{quote_value(name)}].", result.history["datasets"][name]
    source = dataset.source
    if source.get("kind") == "own":
        with result.collect_mismatch(prefix, record):
            require_close("tolerance", dataset.tolerance, compute_tolerance(dataset.train))
    elif source.get("kind") in GENERATORS:
        generated = generate_dataset(source["kind"], int(source["seed"]), source["noise"])
        suffix = f": the data are not the lab's own for seed {source['seed']}"
        with result.collect_mismatch(prefix, record, suffix):
            for split in ("train", "dev"):
                actual, expected = getattr(dataset, split), getattr(generated, split)
                require_all_close(f"{split}.x", _flatten_x(actual), _flatten_x(expected), 1e-14)
                require_all_close(f"{split}.y", actual.y, expected.y, 1e-15)
            require_close("tolerance", dataset.tolerance, generated.tolerance)


def _flatten_x(split: Split) -> list[float]:
    return list(split.x if split.input_size == 1 else chain.from_iterable(split.x))


def _verify_runs(result: VerificationResult) -> ProgressGenerator[list[tuple[Run, Run]]]:
    """Return each valid run with its rerun."""
    pairs = [(run, Run(run.settings, run.dataset)) for run in result.runs]
    for update_count in sorted(set(map(count_attempted_updates, result.runs))):
        reruns = [rerun for run, rerun in pairs if count_attempted_updates(run) == update_count]
        for start in range(0, update_count, _CHUNK_UPDATES):
            advance_runs(reruns, min(_CHUNK_UPDATES, update_count - start))
            completed_updates = sum(min(run.updates, rerun.updates) for run, rerun in pairs)
            yield completed_updates / (1 + sum(run.updates for run in result.runs))
    verified_runs = []
    for index, (record, pair) in enumerate(zip(result.history["runs"], pairs)):
        with result.collect_mismatch(f"runs[{index}].", record, f" ({record['method']})"):
            if (update := verify_run(record, *pair)) is not None:
                result.notes.append(
                    f"runs[{index}] ({record['method']}) is unchecked from update {update}, "
                    "where rounding takes it away from the same run trained here"
                )
            verified_runs.append(pair)
        yield 1.0
    return verified_runs


def _verify_data_sources(result: VerificationResult) -> list[str]:
    """Add a mismatch if no data match a required ID. Return notes on data from other sources."""
    policy, quoted_id = result.seed_policy, quote_value(result.history["student"]["id"])
    sources = [dataset["source"] for dataset in get_used_datasets(result.history).values()]
    has_only_other_data = bool(sources) and not any(map(policy.matches_seed, sources))
    if policy.is_per_student and (policy.seed is None or has_only_other_data):
        result.has_id_mismatch = True
        result.mismatches.append(
            "student.id is missing, but each student's data are drawn from their ID"
            if policy.seed is None
            else f"student.id is {quoted_id}, but the data are another ID's or no one's"
        )
    kinds = {source.get("kind") for source in sources}
    generated = [source for source in sources if source.get("kind") in GENERATORS]
    seeds = sorted({source["seed"] for source in generated if not policy.matches_seed(source)})
    owner = "this student's" if policy.is_per_student else "the course's"
    notes = {
        "some data are not the lab's own": "own" in kinds,
        "some data name no seed, so they may not be the lab's own": None in kinds,
        f"some work is on a seed that is not {owner} ({', '.join(map(str, seeds))})": seeds,
    }
    return [note for note, applies in notes.items() if applies]


def _verify_budget(budget: Budget, runs: list[Run]) -> None:
    totals, required = sum_usage([budget]), measure_usage(runs)
    for key in ("runs", *WorkCounts._fields):
        if totals[key] < required[key]:
            raise MismatchError(f"{key} is below the {required[key]} that the runs hold")
    sums = sum_usage(budget["sittings"].values())
    for key in USAGE_KEYS:
        if key != "worker_ms" and totals[key] != sums[key]:
            raise MismatchError(f"{key} is {totals[key]}, but its sittings add up to {sums[key]}")


def _verify_answers(student: Student) -> None:
    """A file holds only the choices, never whether they are right. Each must be on offer."""
    for figure_id, log in student.get("scenes", {}).items():
        field, predictions = f"scenes[{quote_value(figure_id)}]", {log["first"], log["last"]}
        if figure_id not in FIGURES:
            raise MismatchError(f"{field} is not a scene of this lab")
        if not predictions <= FIGURES[figure_id].choices.keys():
            raise MismatchError(f"{field} holds a prediction that the scene does not offer")
        if log["count"] < len(predictions):
            raise MismatchError(f"{field}.count is below the predictions that it holds")
    for index, diagnosis in enumerate(student.get("diagnoses", ())):
        try:
            check_diagnosis(diagnosis["seed"], diagnosis["answers"])
        except InputError:
            raise MismatchError(f"diagnoses[{index}] does not give each curve one cause") from None


def _verify_own_challenge(result: VerificationResult) -> ProgressGenerator[RerunScore | None]:
    student = result.history["student"]
    own_id, records = normalise_id(student["id"]), student.get("challenges", {})
    if other_ids := [quote_value(key) for key in records if key != own_id or not own_id]:
        result.notes.append(f"challenge work under another ID is left out ({other_ids[0]})")
    if own_id and (record := records.get(own_id)):
        from .challenge import verify_challenge  # only a file with a challenge needs numpy

        with result.collect_mismatch(f"student.challenges[{quote_value(own_id)}].", record):
            return (yield from verify_challenge(own_id, record, result.notes))
    return None


def _verify_checkpoints(
    result: VerificationResult, datasets: dict[str, Dataset], verified_runs: list[tuple[Run, Run]]
) -> None:
    policy, student = result.seed_policy, result.history["student"]
    rerun_cache: dict[tuple[Settings, str], Run] = {}

    def find_omission_reason(field: str, checkpoint: Checkpoint) -> str | None:
        dataset, reason = datasets[checkpoint["dataset"]], None
        with result.collect_mismatch(f"student.{field}.", checkpoint):
            if not (reason := verify_checkpoint(checkpoint, dataset, verified_runs, rerun_cache)):
                result.confirmed_checkpoints.append(checkpoint)
        return reason if policy.accepts_data(dataset.source) else "it is not on the course's data"

    selection, looks = student["selection"], student["frozen_looks"]
    reasons = [find_omission_reason(f"frozen_looks[{i}]", look) for i, look in enumerate(looks)]
    selection_reason = find_omission_reason("selection", selection) if selection else None
    if result.mismatches:
        return
    if selection_reason:
        result.notes.append(f"the selected loss is left out, as {selection_reason}")
    elif selection:
        result.selected_dev_loss = selection["dev_loss"]
    # A look at data from another seed reveals nothing of this student's sealed rows.
    is_own = [policy.matches_seed(datasets[look["dataset"]].source) for look in looks]
    index = is_own.index(True) if any(is_own) else 0
    if looks and reasons[index]:
        result.notes.append(f"the sealed loss is left out, as {reasons[index]}")
    elif looks:
        result.first_sealed_loss = looks[index]["sealed_loss"]
