"""The records of a history file. Its JSON Schema and the page's types are generated from these."""

import sys
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from schedlab import validation as fields
from schedlab.data.dataset import MAX_ABS_X, MAX_ABS_Y, MAX_ROWS
from schedlab.models.base import MAX_ABS_WEIGHT
from schedlab.models.registry import MODEL_OPTIONS
from schedlab.optim.early_stopping import DEFAULT_CHECK_INTERVAL
from schedlab.optim.line_search import MAX_TRIALS
from schedlab.training.loop import StopReason
from schedlab.validation import NumberField

from .constants import MAX_ATTEMPTS, MAX_DIAGNOSES, MAX_RUNS


class _Schema:
    """JSON Schema keywords for an annotation. pydantic reads them when the types are generated."""

    def __init__(self, **keywords: object) -> None:
        self.keywords = keywords

    def __get_pydantic_json_schema__(self, core_schema: Any, handler: Any) -> Any:
        return {**handler(core_schema), **self.keywords}


def _bound_magnitude(limit: float) -> _Schema:
    return _Schema(minimum=-limit, maximum=limit)


def _bound_range(field: NumberField) -> _Schema:
    low = "exclusiveMinimum" if field.open_low else "minimum"
    high = "exclusiveMaximum" if field.open_high else "maximum"
    return _Schema(**{low: field.low, high: field.high})


_MAX_UPDATES = int(fields.ALLOWANCE.high)
_ROW_LIMITS = _Schema(minItems=1, maxItems=MAX_ROWS)
_DEFAULTED = _Schema(filled=True)  # a file may omit the field; the upgrade fills it in

Number = Annotated[float, _bound_magnitude(sys.float_info.max)]
NonNegative = Annotated[float, _Schema(minimum=0, maximum=1e30)]
Count = Annotated[int, _Schema(minimum=0, maximum=1e30)]
UpdateNumber = Annotated[int, _Schema(minimum=0, maximum=_MAX_UPDATES)]
ComparisonNumber = Annotated[int, _Schema(minimum=1, maximum=10**9)]
Seed = Annotated[int, _bound_range(fields.SEED)]
Weights = list[Annotated[float, _bound_magnitude(MAX_ABS_WEIGHT)]]
Rates = Annotated[list[Number], _Schema(maxItems=_MAX_UPDATES)]
Input = Annotated[float, _bound_magnitude(MAX_ABS_X)]


class SplitRecord(TypedDict):
    x: Annotated[list[Input | Annotated[list[Input], _Schema(minItems=2, maxItems=2)]], _ROW_LIMITS]
    y: Annotated[list[Annotated[float, _bound_magnitude(MAX_ABS_Y)]], _ROW_LIMITS]


class DatasetSource(TypedDict, total=False):
    kind: Literal["generated", "spirals", "own"]
    seed: Seed
    noise: Annotated[float, _bound_range(fields.NOISE)]
    assigned: bool
    name: str
    columns: list[str]
    left_out: Count
    split_seed: Seed
    x_range: Annotated[list[Number], _Schema(minItems=2, maxItems=2)]
    x_dates: bool
    y_offset: Annotated[float, _bound_magnitude(MAX_ABS_Y)]


class DatasetRecord(TypedDict):
    train: SplitRecord
    dev: SplitRecord
    tolerance: Annotated[NonNegative, _DEFAULTED]
    source: Annotated[DatasetSource, _DEFAULTED]


class OptionalSettings(TypedDict, total=False):
    warmup: Annotated[int, _bound_range(fields.WARMUP)]
    floor: Annotated[float, _bound_range(fields.FLOOR)]
    c1: Annotated[float, _bound_range(fields.C1)]
    doubling: bool
    batch_size: Annotated[int, _bound_range(fields.BATCH_SIZE)]
    batch_seed: Seed
    model: str
    width: Annotated[int, _bound_range(fields.WIDTH)]
    start_seed: Seed
    optimiser: str
    momentum: Annotated[float, _bound_range(fields.MOMENTUM)]
    weight_decay: Annotated[float, _bound_range(fields.WEIGHT_DECAY)]
    clip: Annotated[float, _bound_range(fields.CLIP)]
    name: str


REQUIRED_SETTINGS = ("method", "peak", "allowance", "patience")
OPTIONAL_SETTINGS = tuple({**OptionalSettings.__annotations__, **MODEL_OPTIONS})
SETTING_NAMES = REQUIRED_SETTINGS + OPTIONAL_SETTINGS


class RunDefinition(OptionalSettings):
    """The settings and dataset id that reproduce a run, and its comparison number."""

    method: str
    peak: Annotated[float, _bound_range(fields.PEAK)]
    allowance: Annotated[int, _bound_range(fields.ALLOWANCE)]
    patience: Annotated[int, _bound_range(fields.PATIENCE)]
    dataset: str
    comparison: Annotated[ComparisonNumber | None, _DEFAULTED]


class CheckRecord(TypedDict):
    update: UpdateNumber
    train_loss: Number
    dev_loss: Number
    weights: NotRequired[Weights]


class ScoredWeights(TypedDict):
    update: UpdateNumber
    dev_loss: Number
    weights: Weights


class TrialRecord(TypedDict):
    rate: Number
    value: Number | None
    slope: Number | None


class SearchRecord(TypedDict):
    value: Number
    slope: Annotated[Number, _Schema(maximum=0)]
    curvature: Number | None
    trials: Annotated[list[TrialRecord], _Schema(maxItems=2 * MAX_TRIALS + 1)]


class WorkRecord(TypedDict):
    fitting_visits: Count
    dev_evaluations: Count
    value_evaluations: NotRequired[Count]
    slope_evaluations: NotRequired[Count]


class RunRecord(RunDefinition):
    id: Annotated[str, _DEFAULTED]
    chapter: Annotated[str, _DEFAULTED]
    code: NotRequired[str]
    updates: UpdateNumber
    stop_reason: StopReason
    unstable: NotRequired[bool]
    work: WorkRecord
    worker_ms: Annotated[NonNegative, _DEFAULTED]
    last_weights: Weights
    best: ScoredWeights
    planned_rates: Rates | None
    rates: Rates
    checks: Annotated[
        list[CheckRecord], _Schema(minItems=1, maxItems=_MAX_UPDATES // DEFAULT_CHECK_INTERVAL + 2)
    ]
    searches: Annotated[list[SearchRecord], _Schema(maxItems=_MAX_UPDATES), _DEFAULTED]


class Checkpoint(RunDefinition, ScoredWeights):
    """Reproducible without its run, unless `incomplete`: version 1 omitted some settings."""

    run: Annotated[str, _DEFAULTED]
    planned_rates: NotRequired[Rates]
    incomplete: NotRequired[bool]


class SealedEvaluation(Checkpoint):
    sealed_loss: Number
    sitting: str


class PredictedLeaders(TypedDict, total=False):
    early: str
    final: str


class Prediction(PredictedLeaders):
    comparison: ComparisonNumber


class Answer(TypedDict):
    id: str
    question: str
    answer: str


class AnswerLog(TypedDict):
    """A task's first and latest answers, and how many were given."""

    first: str
    last: str
    count: Count


class Diagnosis(TypedDict):
    """The cause chosen for each curve of the set that `seed` generates."""

    seed: Seed
    answers: Annotated[list[str], _Schema(maxItems=20)]


class ChallengeRecipe(TypedDict):
    """A recipe for the challenge. An absent option has its default value."""

    optimiser: str
    method: str
    peak: Annotated[float, _bound_range(fields.PEAK)]
    warmup: NotRequired[Annotated[int, _bound_range(fields.WARMUP)]]
    floor: NotRequired[Annotated[float, _bound_range(fields.FLOOR)]]
    clip: NotRequired[Annotated[float, _bound_range(fields.CLIP)]]


class RangeTestRecord(TypedDict):
    """The optimiser and the bounds on the rate of a range test."""

    optimiser: str
    low: Annotated[float, _bound_range(fields.PEAK)]
    high: Annotated[float, _bound_range(fields.PEAK)]


Loss = Annotated[float, _Schema(minimum=1e-30, maximum=1e30)]  # never 0: a score divides by one
Losses = Annotated[list[Loss], _Schema(minItems=1, maxItems=1000)]


class Attempt(TypedDict):
    """A `run` with its development losses, or a `range` test with its training losses."""

    updates: Annotated[int, _bound_range(fields.ALLOWANCE)]
    run: NotRequired[ChallengeRecipe]
    range: NotRequired[RangeTestRecord]
    losses: Losses
    suggested: NotRequired[NonNegative]
    reason: NotRequired[Annotated[str, _Schema(maxLength=200)]]


class RecipeSubmission(TypedDict):
    """The sealed losses, one for each scoring seed, of the recipe and of the reference."""

    recipe: ChallengeRecipe
    losses: Losses
    reference: Losses


class ChallengeRecord(TypedDict):
    """Only merging work from two devices gives `excess_attempts` or `other_hand_ins`."""

    attempts: Annotated[list[Attempt], _Schema(maxItems=MAX_ATTEMPTS)]
    handed_in: NotRequired[RecipeSubmission]
    excess_attempts: NotRequired[Annotated[list[Attempt], _Schema(maxItems=MAX_ATTEMPTS)]]
    other_hand_ins: NotRequired[list[RecipeSubmission]]


class Student(TypedDict):
    id: Annotated[str, _DEFAULTED]
    answers: Annotated[list[Answer], _DEFAULTED]
    predictions: Annotated[list[Prediction], _DEFAULTED]
    selection: Annotated[Checkpoint | None, _DEFAULTED]
    frozen_looks: Annotated[list[SealedEvaluation], _DEFAULTED]
    drafts: Annotated[dict[str, str], _DEFAULTED]
    tries: NotRequired[dict[str, AnswerLog]]
    outputs: NotRequired[dict[str, str]]
    scenes: NotRequired[dict[str, AnswerLog]]  # the predictions, by figure id
    diagnoses: NotRequired[Annotated[list[Diagnosis], _Schema(maxItems=MAX_DIAGNOSES)]]
    challenges: NotRequired[dict[str, ChallengeRecord]]  # by normalised student ID
    alternatives: NotRequired[dict[str, list[str]]]  # conflicting texts, by revision key


class Budget(TypedDict):
    runs: NonNegative
    fitting_visits: NonNegative
    dev_evaluations: NonNegative
    value_evaluations: NonNegative
    slope_evaluations: NonNegative
    worker_ms: NonNegative
    looked_at_runs: NonNegative
    looked_at_fitting_visits: NonNegative
    looked_at_dev_evaluations: NonNegative
    sittings: Annotated[dict[str, dict[str, NonNegative]], _DEFAULTED]


class CourseRecord(TypedDict):
    """The site that saved the file: its seed or "per-student", and each task's text by id."""

    title: str
    seed: Seed | str
    questions: dict[str, str]


class ComparisonId(TypedDict):
    """A comparison's number is local to one history. Its `id` is the same in every copy."""

    comparison: ComparisonNumber
    id: str


class History(TypedDict):
    format: Literal["schedlab-history"]
    version: Literal[1, 2, 3]
    course: NotRequired[CourseRecord]
    student: Annotated[Student, _DEFAULTED]
    budget: Annotated[Budget, _DEFAULTED]
    last_comparison: Annotated[int, _Schema(minimum=0, maximum=10**9), _DEFAULTED]
    comparison_ids: NotRequired[list[ComparisonId]]
    revisions: NotRequired[dict[str, dict[str, Count]]]  # a version vector for each editable value
    datasets: Annotated[dict[str, DatasetRecord], _Schema(maxProperties=MAX_RUNS)]
    runs: Annotated[list[RunRecord], _Schema(maxItems=MAX_RUNS)]


def list_checkpoints(student: Student) -> list[Checkpoint]:
    """Return the sealed evaluations of `student`, then the selection."""
    return [*student["frozen_looks"], *filter(None, [student["selection"]])]


def list_run_definitions(history: History) -> list[RunDefinition]:
    """Return the records of `history` that name a dataset: its runs and checkpoints."""
    return [*history["runs"], *list_checkpoints(history["student"])]


def get_used_datasets(history: History) -> dict[str, DatasetRecord]:
    """Return the datasets of `history` that a run or checkpoint refers to, by id."""
    used_ids = {definition["dataset"] for definition in list_run_definitions(history)}
    return {name: record for name, record in history["datasets"].items() if name in used_ids}
