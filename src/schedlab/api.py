"""The functions behind `import schedlab`. Bad input raises InputError."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike, fsencode
from pathlib import Path
from typing import TYPE_CHECKING, Any

from schedlab.data.dataset import INPUT_FIELD, Dataset
from schedlab.formatting.labels import group_as_comparison
from schedlab.formatting.pytorch_code import format_pytorch_code
from schedlab.history.file_io import read_bytes, read_history_file
from schedlab.history.save import save_runs
from schedlab.models.linear import compute_features
from schedlab.models.registry import MODEL_OPTIONS, resolve_dataset
from schedlab.optim.line_function import Objective
from schedlab.optim.schedules import DEFAULT_SCHEDULES
from schedlab.training.loop import DescentPath, run_descent
from schedlab.training.run import Run, finish_runs
from schedlab.training.settings import (
    CUSTOM_METHOD,
    PLATEAU_METHOD,
    RateFunction,
    Settings,
    create_settings,
    evaluate_rates,
)

from .comparison import Comparison, LoadedComparison
from .validation import (
    BATCH_SEED,
    SEED,
    START_SEED,
    InputError,
    quote_value,
    validate_numbers,
    validate_sequence,
)

if TYPE_CHECKING:
    from schedlab.analysis.range_test import RangeTestResult

Method = str | RateFunction
Entry = Method | Mapping[str, Any]
FilePath = str | PathLike[str]


def _validate_path(path: FilePath) -> Path:
    with suppress(TypeError, UnicodeEncodeError):
        if b"\0" not in fsencode(path):
            return Path(path)
    raise InputError(f"path must be a file's path, as a str or a Path, not {quote_value(path)}.")


def _resolve_settings(method: Method, options: Mapping[str, Any]) -> Settings:
    if not callable(method):
        return create_settings(method, options)
    settings = create_settings("constant", options)
    rates = list(evaluate_rates(method, settings.allowance, settings.peak))
    name = getattr(method, "__name__", "")
    name = settings.name or (name if name.isidentifier() and name != "rate" else "")
    return replace(settings, method=CUSTOM_METHOD, custom_rates=rates, name=name)


def _normalise_spelling(options: Mapping[str, Any]) -> dict[str, Any]:
    if "optimiser" in options:
        return dict(options)  # given both spellings, Settings validates that they agree
    return {"optimiser" if name == "optimizer" else name: options[name] for name in options}


def _expand_entry(entry: Entry, shared_options: Mapping[str, Any]) -> list[Settings]:
    """An entry's options override `shared_options`. A list of optimisers gives one run for each."""
    overrides = _normalise_spelling(entry) if isinstance(entry, Mapping) else {"method": entry}
    if "method" not in overrides or overrides.keys() & {"model", "data", "seed", "noise"}:
        raise InputError(
            'A run\'s own options need a "method", and share the model and the data; '
            f"methods has {quote_value(entry)}."
        )
    method = overrides.pop("method")
    options = _normalise_spelling(shared_options) | overrides
    if isinstance(optimisers := options.get("optimiser"), list | tuple) and optimisers:
        return [_resolve_settings(method, {**options, "optimiser": name}) for name in optimisers]
    return [_resolve_settings(method, options)]


def run(method: Method, *, data: Dataset | None = None, **options: Any) -> Run:
    """Return a finished run of `method`, a name or a function rate(t, allowance, peak), on `data`.

    `options` are those of Settings, plus seed and noise for generated data. Raises InputError.
    """
    dataset = resolve_dataset(data, options)
    return Run(_resolve_settings(method, options), dataset).finish()


def compare(
    methods: Entry | Iterable[Entry] = DEFAULT_SCHEDULES,
    *,
    data: Dataset | None = None,
    **options: Any,
) -> Comparison:
    """Return a finished run for each of `methods`, on the same `data`. Raises InputError.

    `options` are those of `run`. A method may be a dict with options that override them.
    """
    dataset = resolve_dataset(data, options)
    if isinstance(methods, Mapping) and all(value is None for value in methods.values()):
        methods = list(methods)  # dict.fromkeys(names), an ordered set
    is_single = isinstance(methods, str | Mapping) or not isinstance(methods, Iterable)
    entries: Any = [methods] if is_single else validate_sequence("methods", methods, "methods")
    runs = [Run(each, dataset) for entry in entries for each in _expand_entry(entry, options)]
    group_as_comparison(runs)
    finish_runs(runs)
    return Comparison(runs)


def range_test(
    *,
    data: Dataset | None = None,
    low: float | None = None,
    high: float | None = None,
    start_seed: int = int(START_SEED.default),
    batch_seed: int = int(BATCH_SEED.default),
    **options: Any,
) -> RangeTestResult:
    """Return the losses and suggested peak of a run on `data` from rate `low` to `high`.

    `options` are those of `run`, but the default model is the network unless `data` has one input.
    The option seed draws only the data; `start_seed` and `batch_seed` draw the initial weights and
    the batches. The page's figure sets all three to its data seed. Raises InputError.
    """
    from schedlab.analysis.range_test import HIGH_RATE, LOW_RATE, RANGE_TEST_UPDATES, run_range_test

    if unused := sorted(options.keys() & {"peak", "patience", "warmup", "floor"}):
        raise InputError(f"A range test runs from `low` to `high`, so it takes no {unused[0]}.")
    has_one_input = isinstance(data, Dataset) and data.train.input_size == 1
    options.setdefault("model", "linear" if has_one_input else "network")
    dataset = resolve_dataset(data, options)
    options |= {"start_seed": start_seed, "batch_seed": batch_seed}
    settings = create_settings("constant", {"allowance": RANGE_TEST_UPDATES, **options})
    low = LOW_RATE.default if low is None else low
    return run_range_test(settings, dataset, low, HIGH_RATE.default if high is None else high)


def features(x: float) -> tuple[float, ...]:
    """Return the linear model's eight features at `x`; raise InputError unless it is a number."""
    return compute_features(INPUT_FIELD.validate(x))


def planned_rates(method: Method, **options: Any) -> Sequence[float] | None:
    """Return every rate of `method` with `options`, or None if adaptive. Raises InputError."""
    return _resolve_settings(method, options).planned_rates


def pytorch_snippet(method: Method, **options: Any) -> str:
    """Return a PyTorch loop for `method` with `options`; raise InputError if it is adaptive."""
    return format_pytorch_code(method, options)


def minimise(
    objective: Objective, start: Iterable[float], method: Method, **options: Any
) -> DescentPath:
    """Return the descent of `objective` from `start` by `method` with `options`, and its points.

    Raise InputError if it lacks value(w) or gradient(w), or an option needs a model or a dataset.
    """
    if options.keys() & {"model", "start_seed", *MODEL_OPTIONS}:
        raise InputError("minimise takes an objective and a start in place of a model.")
    settings = _resolve_settings(method, options)
    if settings.method == PLATEAU_METHOD or settings.patience or settings.batch_size:
        raise InputError("Plateaus, patience and batches need a dataset; use run() for them.")
    required = ["gradient", "value"] if settings.uses_line_search else ["gradient"]
    has_methods = all(callable(getattr(objective, name, None)) for name in required)
    if isinstance(objective, type) or not has_methods:
        expected = "an object with value(w) and gradient(w)"
        raise InputError(f"objective must be {expected}, not {quote_value(objective)}.")
    return run_descent(objective, validate_numbers("start", start), settings)


def read_csv(
    path: FilePath, *, seed: int = int(SEED.default), x: str | None = None, y: str | None = None
) -> Dataset:
    """Return the dataset in columns `x` and `y` of the CSV at `path`; raise InputError if invalid.

    `seed` draws the split, unless the file has a column for it.
    """
    # Imported here, because they would slow the start of every other call.
    from schedlab.data.csv_dataset import CSV_TOO_LARGE, MAX_CSV_BYTES, parse_dataset
    from schedlab.data.csv_reader import decode_csv

    path = _validate_path(path)
    text = decode_csv(read_bytes(path, MAX_CSV_BYTES, CSV_TOO_LARGE))
    notes: list[str] = []
    dataset = parse_dataset(text, path.name, seed, x, y, notes)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return dataset


def save(runs: Run | Iterable[Run], path: FilePath) -> None:
    """Write `runs` to a history file at `path`; raise InputError if that would lose work."""
    source_history = runs.history if isinstance(runs, LoadedComparison) else None
    is_single = isinstance(runs, Run | str) or not isinstance(runs, Iterable)
    run_list: list[Any] = [runs] if is_single else validate_sequence("runs", runs, "runs")
    if not all(isinstance(each, Run) for each in run_list):
        raise InputError(f"runs must be a run or one flat list of runs, not {quote_value(runs)}.")
    save_runs(run_list, _validate_path(path), source_history)


def load(path: FilePath) -> LoadedComparison:
    """Return the runs recorded in the history file at `path`; raise InputError if it is invalid."""
    return LoadedComparison(read_history_file(_validate_path(path)))


def verify(path: FilePath) -> str | None:
    """Return the first mismatch in the history at `path`, or None. Raises InputError as `load`."""
    from schedlab.verification.history import verify_history

    return next(iter(verify_history(read_history_file(_validate_path(path))).mismatches), None)
