"""The methods, and the validated settings of one run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import InitVar, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from schedlab import validation as fields
from schedlab.models.base import Model
from schedlab.models.registry import MODEL_OPTIONS, MODEL_REGISTRY, get_model
from schedlab.optim.line_search import LINE_SEARCHES
from schedlab.optim.optimisers import OPTIMISERS
from schedlab.optim.schedules import SCHEDULES, ScheduleConfig, tabulate_factors
from schedlab.optim.update import OptimiserConfig
from schedlab.validation import InputError, quote_value, validate_choice

PLATEAU_METHOD = "reduce-on-plateau"
CUSTOM_METHOD = "custom"

METHOD_LABELS = {
    **{name: schedule.label for name, schedule in SCHEDULES.items()},
    PLATEAU_METHOD: "Reduce on plateau",
    **{name: search.label for name, search in LINE_SEARCHES.items()},
    CUSTOM_METHOD: "Your schedule",
}
METHOD_OPTIONS = {
    **{name: schedule.options for name, schedule in SCHEDULES.items()},
    PLATEAU_METHOD: ("floor",),
    **{name: search.options for name, search in LINE_SEARCHES.items()},
    CUSTOM_METHOD: (),
}
SETTING_FIELDS = {
    "peak": fields.PEAK,
    "allowance": fields.ALLOWANCE,
    "patience": fields.PATIENCE,
    "warmup": fields.WARMUP,
    "floor": fields.FLOOR,
    "c1": fields.C1,
    "batch_size": fields.BATCH_SIZE,
    "batch_seed": fields.BATCH_SEED,
    "start_seed": fields.START_SEED,
    "momentum": fields.MOMENTUM,
    "weight_decay": fields.WEIGHT_DECAY,
    "clip": fields.CLIP,
}
_MODEL_DEFAULT: Any = ...
_CUSTOM_RATE = fields.NumberField("A rate", 0, 0, 1e100)

RateFunction = Callable[[int, int, float], float]


def _add_model_options[T](cls: type[T]) -> type[T]:
    """Declare a dataclass field for each option of a registered model."""
    for name in MODEL_OPTIONS:
        cls.__annotations__[name] = float | None
        setattr(cls, name, None)
    return cls


@dataclass(frozen=True)
@_add_model_options
class Settings:
    """Everything that determines a run, except its data. Bad values raise InputError."""

    method: str
    peak: float = fields.PEAK.default
    allowance: int = _MODEL_DEFAULT
    patience: int = int(fields.PATIENCE.default)
    warmup: int = _MODEL_DEFAULT
    floor: float = fields.FLOOR.default
    c1: float = fields.C1.default
    doubling: bool = True
    batch_size: int = _MODEL_DEFAULT
    batch_seed: int = int(fields.BATCH_SEED.default)
    custom_rates: Sequence[float] | None = None
    model: str = "linear"
    start_seed: int = int(fields.START_SEED.default)
    optimiser: str = "sgd"
    momentum: float = fields.MOMENTUM.default
    weight_decay: float = fields.WEIGHT_DECAY.default
    clip: float = fields.CLIP.default
    name: str = ""  # for tables and legends
    optimizer: InitVar[str | None] = None
    if TYPE_CHECKING:  # _add_model_options declares it; it is None for a model without it
        width: int | None = None

    def __post_init__(self, optimizer: str | None) -> None:
        values = vars(self)  # writable, although the dataclass is frozen
        if not (isinstance(self.method, str) and self.method == CUSTOM_METHOD):
            validate_choice("method", self.method, [m for m in METHOD_LABELS if m != CUSTOM_METHOD])
        validate_choice("model", self.model, MODEL_REGISTRY)
        validate_choice("optimiser", self.optimiser, OPTIMISERS)
        if optimizer is not None:
            if self.optimiser not in ("sgd", validate_choice("optimizer", optimizer, OPTIMISERS)):
                raise InputError("optimiser and optimizer are one setting; give it once.")
            values["optimiser"] = optimizer
        values["doubling"] = fields.validate_bool("Doubling", self.doubling)
        self._resolve_numbers(values)
        fields.validate_type("name", self.name, str, "text")
        self._validate_combination()
        if (rates := self.custom_rates) is not None:
            rates = fields.validate_sequence("custom_rates", rates, "rates", ordered=True)
            values["custom_rates"] = tuple(rates)
        if self.method == CUSTOM_METHOD:
            if rates is None or len(rates) != self.allowance:
                raise InputError(
                    f"A custom schedule needs one rate for each of its {self.allowance:,} updates; "
                    "give it as a function rate(t, allowance, peak) in Python or in the page."
                )
            values["custom_rates"] = tuple(map(validate_rate, rates, range(self.allowance)))

    def _resolve_numbers(self, values: dict[str, Any]) -> None:
        model = self.configured_model
        for name in MODEL_OPTIONS:
            if name in MODEL_REGISTRY[self.model].options:
                values[name] = getattr(model, name)
            elif values[name] is not None:
                value = quote_value(values[name])
                raise InputError(f"The {self.model} model does not accept {name}={value}.")
        if self.allowance is _MODEL_DEFAULT:
            values["allowance"] = model.default_allowance
        if self.warmup is _MODEL_DEFAULT:
            allowance = int(fields.ALLOWANCE.validate(self.allowance))
            values["warmup"] = model.get_default_warmup(allowance)
        if self.batch_size is _MODEL_DEFAULT:
            values["batch_size"] = 0 if self.uses_line_search else model.default_batch_size
        for name, field in SETTING_FIELDS.items():
            values[name] = field.validate(values[name])

    def _validate_combination(self) -> None:
        validate_warmup(self.method, self.warmup, self.allowance)
        if self.method == "exponential" and self.floor == 0:
            raise InputError("Exponential decay never reaches 0, so it needs a floor above 0.")
        if self.uses_line_search and self.batch_size:
            raise InputError("A line search uses the whole training loss, so batch size must be 0.")
        if self.uses_line_search and not self.optimiser_config.is_plain_sgd:
            raise InputError(
                "A line search moves along the plain gradient, "
                "so it takes sgd with no clipping or weight decay."
            )
        if self.method == "exact" and not self.configured_model.is_quadratic:
            raise InputError("The exact search needs a quadratic loss; choose bisection.")

    @cached_property
    def configured_model(self) -> Model:
        return get_model(self.model, vars(self))

    @property
    def uses_line_search(self) -> bool:
        return self.method in LINE_SEARCHES

    @property
    def optimiser_config(self) -> OptimiserConfig:
        optimiser, layout = OPTIMISERS[self.optimiser], self.configured_model.layout
        return OptimiserConfig(optimiser, self.momentum, self.weight_decay, self.clip, layout)

    @cached_property
    def planned_rates(self) -> Sequence[float] | None:
        """One rate for every allowed update, or None if the method is adaptive."""
        if self.method not in SCHEDULES:
            return self.custom_rates if self.method == CUSTOM_METHOD else None
        peak, config = self.peak, ScheduleConfig(self.allowance, self.warmup, self.floor)
        factors = tabulate_factors(SCHEDULES[self.method].lr_factor, config)
        return [peak * factor for factor in factors]

    def get_active_settings(self) -> dict[str, Any]:
        """Return the settings that affect this run. An absent one is unused or at its default."""
        names = ["method", "peak", "allowance", "patience", *METHOD_OPTIONS[self.method]]
        if self.model != "linear":
            options = MODEL_REGISTRY[self.model].options.items()
            changed = [name for name, field in options if getattr(self, name) != field.default]
            names += ["model", *changed, "start_seed", "batch_size"]
        if self.batch_size:
            names += ["batch_size", "batch_seed"]
        if self.optimiser != "sgd":
            names += ["optimiser", "momentum"]
        names += [name for name in ("weight_decay", "clip", "name") if getattr(self, name)]
        return {name: getattr(self, name) for name in names}


_OPTION_NAMES = [name for name in Settings.__annotations__ if name not in ("method", "optimizer")]


def create_settings(method: str, options: Mapping[str, Any]) -> Settings:
    """Return Settings(`method`, **`options`); raise InputError for an unknown option too."""
    for name in options.keys() - {"optimizer"}:
        validate_choice("setting", name, _OPTION_NAMES)
    return Settings(method, **options)


def validate_warmup(method: str, warmup: int, allowance: int) -> None:
    """Raise InputError if `method` has a `warmup` longer than half of `allowance`."""
    if "warmup" in METHOD_OPTIONS[method] and warmup > allowance // 2:
        raise InputError(
            f"Warmup length must be at most half the allowance ({allowance // 2:,}), "
            f"not {warmup:,}."
        )


def evaluate_rates(function: RateFunction, allowance: int, peak: float) -> Iterator[float]:
    """Yield `function`(t, `allowance`, `peak`) for each update t.

    Raise InputError for a wrong signature or a bad rate. An error inside `function` propagates.
    """
    for t in range(allowance):
        try:
            rate = function(t, allowance, peak)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:
                raise
            raise InputError(
                "method must be a function rate(t, allowance, peak), "
                f"not {quote_value(function)}: {error}."
            ) from None
        yield validate_rate(rate, t)


def validate_rate(rate: object, t: int) -> float:
    """Return a custom `rate` as a float; raise InputError, naming update `t`, if it is invalid."""
    if type(rate) is float and 0 <= rate <= _CUSTOM_RATE.high:  # the fast path
        return rate
    try:
        return _CUSTOM_RATE.validate(None if isinstance(rate, str) else rate)
    except InputError:
        raise InputError(
            f"The rate for update {t + 1} (t = {t}) is {quote_value(rate)}; "
            "it must be a finite number, 0 or more."
        ) from None
