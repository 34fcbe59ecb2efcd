"""Models by name, with their options and their default data."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from schedlab.data.dataset import Dataset, validate_dataset
from schedlab.data.synthetic import GENERATORS, generate_dataset
from schedlab.validation import NOISE, SEED, WIDTH, InputError, NumberField, validate_choice

from .base import Model


class ModelEntry(NamedTuple):
    """A class in this package, imported on first use so that only its own runs need numpy."""

    module: str
    class_name: str
    options: dict[str, NumberField]


MODEL_REGISTRY = {
    "linear": ModelEntry("linear", "Linear", {}),
    "network": ModelEntry("mlp", "MLP", {"width": WIDTH}),
}
# Each is a field of Settings, a flag of `schedlab run` and a key in history files.
MODEL_OPTIONS = {
    name: field for entry in MODEL_REGISTRY.values() for name, field in entry.options.items()
}


def get_model(name: str, settings: Mapping[str, Any] = {}) -> Model:
    """Return the model `name`, configured by those of its options that are in `settings`.

    Raise InputError if one is out of range.
    """
    options = {
        option: field.default if settings.get(option) is None else field.validate(settings[option])
        for option, field in MODEL_REGISTRY[name].options.items()
    }
    return _create_model(name, **options)


@cache
def _create_model(name: str, /, **options: float) -> Model:
    module, class_name, _ = MODEL_REGISTRY[name]
    model: Model = getattr(import_module(f".{module}", __package__), class_name)(**options)
    return model


def generate(
    seed: int = int(SEED.default), noise: float | None = None, *, model: str = "linear"
) -> Dataset:
    """Return the generated data of `model` for `seed` and `noise`; raise InputError if invalid."""
    kind = get_model(validate_choice("model", model, MODEL_REGISTRY)).generator
    noise = GENERATORS[kind].default_noise if noise is None else NOISE.validate(noise)
    return generate_dataset(kind, int(SEED.validate(seed)), noise)


def resolve_dataset(data: Dataset | None, options: dict[str, Any]) -> Dataset:
    """Return `data`, or generate it from the seed and noise, which this pops from `options`.

    Raise InputError if both are given.
    """
    data_options = {name: options.pop(name) for name in ("seed", "noise") if name in options}
    if data is None:
        return generate(**data_options, model=options.get("model", "linear"))
    if data_options:
        raise InputError("Give either seed and noise, or data from generate() or read_csv().")
    return validate_dataset("data", data)
