"""Parse and validate a history file."""

import json
from collections.abc import Callable
from functools import cache
from pkgutil import get_data

import fastjsonschema

from schedlab.data.synthetic import GENERATORS
from schedlab.validation import InputError, quote_value

from .constants import FORMAT, HISTORY_TOO_LARGE, MAX_HISTORY_BYTES, VERSION
from .deserialise import deserialise_model
from .records import History, RunDefinition, list_checkpoints
from .upgrade import upgrade_history

_EXPECTED = "A history is a .json file, not a PDF, zip or CSV."


def read_history(content: str | bytes) -> History:
    """Return the history in `content`, upgraded to `VERSION`; raise InputError if it is invalid."""
    if len(content) > MAX_HISTORY_BYTES:
        raise InputError(HISTORY_TOO_LARGE)
    document = _parse_json(content)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'This is not a schedlab history: it has no "format": "{FORMAT}".')
    version = document.get("version")
    if isinstance(version, int | float) and version > VERSION:
        raise InputError(
            f"The file is history version {version:g}, newer than this schedlab reads "
            f"({VERSION}). Update schedlab."
        )
    try:
        _compile_schema()(document)
    except fastjsonschema.JsonSchemaValueException as error:
        cause = error.message.removeprefix("data").lstrip(". ")
        raise InputError(f"The file breaks the history format or its limits: {cause}.") from None
    history = upgrade_history(document)
    _validate_consistency(history)
    return history


@cache
def _compile_schema() -> Callable[[object], object]:
    schema = json.loads(get_data(__package__, "schema.json") or b"")
    validate: Callable[[object], object] = fastjsonschema.compile(schema)
    return validate


def _parse_json(content: str | bytes) -> object:
    def reject_constant(name: str) -> None:
        raise InputError(f"The file is not strict JSON: it contains {name}.")

    def parse_integer(digits: str) -> float:
        # JavaScript writes large floats without a decimal point.
        return int(digits) if len(digits) < 16 else float(digits)

    if not content.strip():
        raise InputError("The file is empty.")
    try:
        return json.loads(content, parse_constant=reject_constant, parse_int=parse_integer)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        raise InputError(f"The file is truncated or is not JSON ({cause}). {_EXPECTED}") from None
    except UnicodeDecodeError:
        raise InputError(f"The file is not UTF-8 text. {_EXPECTED}") from None
    except RecursionError:
        raise InputError("The file is nested too deeply to be a history.") from None


def _validate_consistency(history: History) -> None:
    """Enforce the rules that a JSON Schema cannot state."""
    for name, dataset in history["datasets"].items():
        train, dev, source = dataset["train"], dataset["dev"], dataset["source"]
        if len(train["x"]) != len(train["y"]) or len(dev["x"]) != len(dev["y"]):
            raise InputError(f"In dataset {quote_value(name)}, x and y differ in length.")
        if len({isinstance(x, list) for x in (*train["x"], *dev["x"])}) > 1:
            raise InputError(f"In dataset {quote_value(name)}, x mixes numbers and pairs.")
        if source.get("kind") in GENERATORS and not {"seed", "noise"} <= source.keys():
            raise InputError(f"The file's dataset {quote_value(name)} lacks its seed or noise.")
    runs = history["runs"]
    for index, run in enumerate(runs):
        weights = [check["weights"] for check in run["checks"] if "weights" in check]
        weights += [run["last_weights"], run["best"]["weights"]]
        _validate_definition(history, f"runs[{index}]", run, weights)
    for checkpoint in list_checkpoints(history["student"]):
        _validate_definition(history, "A selection or look", checkpoint, [checkpoint["weights"]])
    if len({(run["comparison"], run["comparison"] and run["id"]) for run in runs}) < len(runs):
        raise InputError("The file has two individual runs, or one id twice in a comparison.")
    numbers = {run["comparison"] for run in runs}
    if len({(run["comparison"], run["dataset"]) for run in runs}) > len(numbers):
        raise InputError("The file has a comparison whose runs are on different data.")


def _validate_definition(
    history: History, field: str, definition: RunDefinition, weights: list[list[float]]
) -> None:
    if (dataset_id := definition["dataset"]) not in history["datasets"]:
        raise InputError(f"The file refers to dataset {quote_value(dataset_id)} but lacks it.")
    try:
        model = deserialise_model(definition)
    except InputError as error:
        raise InputError(f"{field}: {error}") from None
    input_size = 2 if isinstance(history["datasets"][dataset_id]["train"]["x"][0], list) else 1
    if model.input_size != input_size:
        raise InputError(f"{field}: its input size is {input_size}, expected {model.input_size}.")
    if sizes := set(map(len, weights)) - {model.parameter_count}:
        raise InputError(f"{field}: expected {model.parameter_count} weights, got {min(sizes)}.")
