"""Input validation, and the range and default of every number that a user can set."""

import re
from collections.abc import Collection, Mapping, Set
from typing import Any, NamedTuple

# The page applies this same pattern, so it uses only syntax that JavaScript shares.
NUMBER_PATTERN = r"^[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?$"
# In an integer field, "1,000" and "1.000" would otherwise be read as 1.
INTEGER_PATTERN = r"^[+-]?[0-9]+(\.0)?$"


class InputError(ValueError):
    """Invalid input. The message names the cause, and can be shown to a user."""


def quote_value(value: object) -> str:
    """Return the repr of `value` on one line of at most 60 characters, for an error message."""
    text = re.sub(r"\s*\n\s*", " ", repr(value))  # an array's repr has several lines
    return text if len(text) <= 60 else text[:57] + "..."


def escape_controls(text: str) -> str:
    """Return `text` with control characters and lone surrogates (not encodable) escaped."""
    pattern = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"
    return re.sub(pattern, lambda match: ascii(match[0])[1:-1], text)


def validate_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value`; raise InputError, naming the parameter `name`, unless it is in `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"Unknown {name} {quote_value(value)}; choose from {', '.join(choices)}.")
    return value


def validate_type[T](name: str, value: object, expected: type[T], description: str) -> T:
    """Return `value` if of type `expected`; else raise InputError: `name` must be `description`."""
    if not isinstance(value, expected):
        raise InputError(f"{name} must be {description}, not {quote_value(value)}.")
    return value


def validate_sequence(
    name: str, value: Any, description: str, *, ordered: bool = False
) -> list[Any]:
    """Return the items of `value`, or raise InputError: `name` must be a sequence of `description`.

    Text and mappings are invalid, and so are sets if `ordered`.
    """
    invalid = (str, bytes, Mapping, *([Set] if ordered else []))
    try:
        # A DataFrame is not a Mapping, but also iterates over its keys.
        items = None if isinstance(value, invalid) or hasattr(value, "columns") else iter(value)
    except TypeError:
        items = None
    if items is None:
        raise InputError(f"{name} must be a sequence of {description}, not {quote_value(value)}.")
    return list(items)


def validate_numbers(name: str, value: object) -> list[float]:
    """Return the sequence `value` as floats; raise InputError, naming `name`, for a bad item."""
    field = NumberField(name, 0, -1e100, 1e100)
    items = validate_sequence(name, value, "numbers", ordered=True)
    return [field.validate_item(index, item) for index, item in enumerate(items)]


def validate_bool(name: str, value: Any) -> bool:
    """Return `value` as a bool; raise InputError, naming `name`, unless it is a boolean, 0 or 1."""
    scalar = value.item() if getattr(value, "shape", None) == () else value  # numpy's too
    if not (isinstance(scalar, int | float) and scalar in (0, 1)):
        raise InputError(f"{name} must be true or false, not {quote_value(value)}.")
    return bool(scalar)


class NumberField(NamedTuple):
    """A numeric input's default and range. `low` and `high` are inclusive unless marked open."""

    label: str
    default: float
    low: float
    high: float
    is_integer: bool = False
    open_low: bool = False
    open_high: bool = False
    choices: tuple[int, ...] = ()

    @property
    def pattern(self) -> str:
        return INTEGER_PATTERN if self.is_integer else NUMBER_PATTERN

    @property
    def requirement(self) -> str:
        if self.choices:
            return f"{self.label} must be {' or '.join(map(str, self.choices))}"
        kind = "a whole number" if self.is_integer else "a number"
        if self.open_low:
            upper = "below" if self.open_high else "at most"
            return f"{self.label} must be {kind} above {self.low:,} and {upper} {self.high:,}"
        return f"{self.label} must be {kind} from {self.low:,} to {self.high:,}"

    def validate(self, value: object) -> float:
        """Return `value`, a number or text, as an int or float; raise InputError if invalid."""
        number = self._parse_float(value)
        if (
            number is None
            or not (self.low < number if self.open_low else self.low <= number)
            or not (number < self.high if self.open_high else number <= self.high)
            or (self.is_integer and not number.is_integer())
            or (self.choices and number not in self.choices)
        ):
            raise InputError(f"{self.requirement}, not {quote_value(value)}.")
        return int(number) if self.is_integer else number

    def validate_item(self, index: int, value: object) -> float:
        """As `validate`, for the `value` at `index` of a sequence, which the InputError names."""
        try:
            return self.validate(value)
        except InputError as error:
            message = f"{self.label}[{index}]{str(error).removeprefix(self.label)}"
            raise InputError(message) from None

    def _parse_float(self, value: object) -> float | None:
        if isinstance(value, str):
            text = value.strip()  # it may have a decimal comma
            return float(text.replace(",", ".")) if re.match(self.pattern, text) else None
        if isinstance(value, bool | complex) or not hasattr(value, "__float__"):
            return None
        try:
            return float(value)
        except OverflowError, TypeError, ValueError:
            return None


PEAK = NumberField("Peak rate", 0.2, 0, 100, open_low=True)
ALLOWANCE = NumberField("Allowance", 200, 20, 10_000, is_integer=True)
PATIENCE = NumberField("Patience", 0, 0, 1_000, is_integer=True)
WARMUP = NumberField("Warmup length", 10, 1, 5_000, is_integer=True)
FLOOR = NumberField("Floor", 0.1, 0, 1)
C1 = NumberField("c1", 0.3, 0, 1, open_low=True, open_high=True)
BATCH_SIZE = NumberField("Batch size", 0, 0, 256, is_integer=True)
SEED = NumberField("Data seed", 18, 0, 2**32 - 1, is_integer=True)
BATCH_SEED = SEED._replace(label="Batch seed", default=0)
START_SEED = SEED._replace(label="Start seed", default=0)
MOMENTUM = NumberField("Momentum", 0.9, 0, 0.999)
WEIGHT_DECAY = NumberField("Weight decay", 0, 0, 100)
CLIP = NumberField("Clip", 0, 0, 10**15)
NOISE = NumberField("Noise", 0.3, 0, 3)
WIDTH = NumberField("Width", 16, 8, 256, is_integer=True)

# The guided chapter has narrower ranges than the API.
GUIDED_PEAK = PEAK._replace(low=0.001, high=2, open_low=False)
GUIDED_ALLOWANCE = ALLOWANCE._replace(choices=(100, 200))
